"""The map of block shapes, for the variants and cases that were timed in many."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from pixbench.drawing import heat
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


def _panel(rows: Sequence[Row]) -> heat.Panel:
    best = ranking.best_blocks(rows)[0]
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


def maps(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    steps = [(_level(step), f"{step:g}×") for step in STEPS]
    key = heat.Key("time, over that of the variant's best shape", steps)
    mapped = ranking.by_problem(row for rows in op.maps for row in rows)

    def distance(problem: Problem) -> tuple[int, int]:
        unlike = len(words.varying([problem._replace(radius=op.focus.radius), op.focus]))
        return unlike, abs(problem.radius - op.focus.radius)

    for index, problem in enumerate(sorted(mapped, key=distance)[:MOST_MAPS], 1):
        rows, cases = mapped[problem], len(mapped)
        classic = [b for b in ranking.CLASSIC_BLOCKS if any(row.case.block == b for row in rows)]
        marks = f", and black ones {listed(classic)}" if classic else ""
        extra = f"Times in µs; lighter is faster. The blue frame is the best{marks}."
        kind = "map" + f"-{index}" * (index > 1)
        heading = plotter.heading(op, kind, "time by block shape", rows, extra)
        panels = [*map(_panel, ranking.maps(rows))]
        more = f" Of {cases} cases with a map, {MOST_MAPS} are drawn." * (cases > MOST_MAPS)
        yield Exhibit(
            heat.chart(heading, ("block width", "block height"), panels, key),
            "Shapes of as many threads lie on a diagonal. A block narrower than 32 spreads each "
            "warp over several rows, and a flat or thin tile loads more halo than a square one."
            + more,
        )
