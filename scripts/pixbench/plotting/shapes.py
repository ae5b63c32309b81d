"""The map of block shapes, for the variants and cases that were timed in many."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from pixbench.drawing import heat
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import Problem, Row
from pixbench.text import NONE, figure, listed

MOST_MAPS = 6  # for one operation, as a whole sweep under --block all has dozens of cases
STEPS = (1, 1.1, 1.25, 1.5, 2, 3)  # times the best; the last is the darkest


def _level(ratio: float) -> float:
    """Steepest near the best, where the choice is made."""
    return math.pow(math.log(ratio, STEPS[-1]), 0.75)


def fastest(rows: Sequence[Row]) -> Row:
    """Of one map."""
    return ranking.best_blocks(rows)[0]


def _panel(rows: Sequence[Row]) -> heat.Panel:
    best = fastest(rows)
    cells = [
        heat.Cell(
            *shape,
            _level(row.us / best.us) if row.timed else None,
            figure(row.us) if row.timed else row.status if row.failed else NONE,
            framed=row.case.block in ranking.CLASSIC_BLOCKS,
            best=row is best,
        )
        for row in rows
        if (shape := ranking.shape(row))
    ]
    return heat.Panel(words.name(best), f"best: {best.case.block}, {words.micros(best.us)}", cells)


def shown(op: Operation) -> dict[Problem, list[list[Row]]]:
    """The maps of the problems that are most like the focus."""
    problems: dict[Problem, list[list[Row]]] = {}
    for rows in op.maps:
        problems.setdefault(rows[0].problem, []).append(rows)

    def distance(problem: Problem) -> tuple[int, int, Problem]:
        unlike = len(words.varying([problem._replace(radius=op.focus.radius), op.focus]))
        return unlike, abs(problem.radius - op.focus.radius), problem

    return {problem: problems[problem] for problem in sorted(problems, key=distance)[:MOST_MAPS]}


def maps(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    steps = [(_level(step), f"{step:g}×") for step in STEPS]
    key = heat.Key("time, over that of the variant's best shape", steps)
    cases = len({rows[0].problem for rows in op.maps})
    for index, (problem, variants) in enumerate(shown(op).items(), 1):
        rows = [row for each in variants for row in each]
        classic = [b for b in ranking.CLASSIC_BLOCKS if any(row.case.block == b for row in rows)]
        marks = f", and black ones {listed(classic)}" if classic else ""
        heading = Heading(
            f"{plotter.stem(op)}-map" + f"-{index}" * (index > 1),
            f"{op.name}: time by block shape on {words.device(rows)}",
            f"{words.setting(problem)}. Times in µs; lighter is faster. "
            f"The blue frame is the best{marks}.",
            words.caveats(rows),
        )
        more = f" Of {cases} cases with a map, {MOST_MAPS} are drawn." * (cases > MOST_MAPS)
        yield Exhibit(
            heat.chart(heading, ("block width", "block height"), [*map(_panel, variants)], key),
            "Shapes of as many threads lie on a diagonal. A block narrower than 32 spreads each "
            "warp over several rows, and a flat or thin tile loads more halo than a square one."
            + more,
        )
