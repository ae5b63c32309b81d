"""One operation's rows, and the problem that stands for it."""

from __future__ import annotations

import contextlib
import math
import statistics
from collections import Counter
from collections.abc import Sequence

from pixbench import catalogue
from pixbench.plotting import headlines, ranking
from pixbench.results import Problem, Row, Run


def _coverage(rows: Sequence[Row]) -> tuple[int, int]:
    """A wrong row counts, so that a failure does not make the charts look elsewhere."""
    roles = {row.variant: row.role for row in rows if row.status != "skipped"}
    return list(roles.values()).count("user"), len(roles)


def focus(rows: Sequence[Row]) -> Problem:
    """The problem that stands for an operation. docs/charts.md gives the order of the rules."""
    facts = catalogue.facts(rows[0].op)
    wanted = statistics.median_low(facts.headline or [facts.radius])
    problems = ranking.by_problem(rows)
    scenes = ranking.group(rows, lambda row: row.problem._replace(radius=0))

    def merit(problem: Problem) -> tuple[object, ...]:
        scene = problem._replace(radius=0)
        radii = {row.problem.radius for row in scenes[scene] if row.timed}
        usual = headlines.is_usual(problem) and problem.radius == wanted
        return (
            (_coverage(problems[problem])[0], usual and problem.size == headlines.FULL_SIZE),
            (_coverage(scenes[scene]), scene.cache == "cold", len(radii), scene.pixels),
            (scene.input == "noise", scene.channels == facts.channels[0], -scene.channels),
            (-len(scene.chosen), scene, -abs(problem.radius - wanted)),
        )

    return max((p for p in problems if any(row.timed for row in problems[p])), key=merit)


class Operation:
    """Needs a timed row. The processor's rows compete only where the card has none."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.name = rows[0].op
        self.facts = catalogue.facts(self.name)
        self.on_cpu = all(row.role == "cpu" for row in rows if row.timed)
        rivals = ranking.in_order(row for row in rows if (row.role == "cpu") == self.on_cpu)
        self.maps = ranking.maps(rivals)
        self.rows = ranking.comparable(rivals)
        self.cpu_rows = ranking.in_order(row for row in rows if row.role == "cpu")
        self.focus = focus(self.rows)

    def along(self, *free: str, cpu: bool = False) -> list[Row]:
        """The rows, of any status, that differ from the focus in the `free` fields only."""
        rows, free = (self.cpu_rows, (*free, "cache")) if cpu else (self.rows, free)
        if "size" in free:
            free = (*free, "width", "height")
        fixed = [index for index, name in enumerate(Problem._fields) if name not in free]
        return [row for row in rows if all(row.problem[i] == self.focus[i] for i in fixed)]

    def swept(self) -> dict[str, dict[Row, float]]:
        """Each number that has times for several values: the rows that differ from the focus in it
        alone, with their values. The numbers are the radius, and any choice or parameter."""
        found = {"radius": {row: float(row.problem.radius) for row in self.along("radius")}}
        for row in self.along("choices"):
            chosen = {"batch": "1", **self.facts.usual, **row.problem.chosen}
            differing = {
                name for name, _ in {*row.problem.chosen.items()} ^ {*self.focus.chosen.items()}
            }
            for name in (name for name in chosen if differing <= {name}):
                with contextlib.suppress(ValueError):
                    if math.isfinite(value := float(chosen[name])):
                        found.setdefault(name, {})[row] = value
        return {
            name: values
            for name, values in sorted(found.items())
            if len({value for row, value in values.items() if row.timed}) > 1
        }


def operations(run: Run) -> list[Operation]:
    """One that has only rows of the library's sweeps is known by those."""
    every = ranking.group((row for row in run.rows if row.is_kernel), lambda row: row.op)
    rows = {op: [r for r in own if not r.problem.sweep] or own for op, own in every.items()}
    known = sorted(catalogue.operations().values(), key=lambda op: (not op.radius, bool(op.stage)))
    names = dict.fromkeys([*(op.name for op in known if op.name in rows), *sorted(rows)])
    return [Operation(rows[name]) for name in names if any(row.timed for row in rows[name])]


def stages(whole: Operation, ops: Sequence[Operation]) -> list[Operation]:
    """Those that are shown with a whole, because they have no headline of their own."""
    own = (op for op in ops if op.facts.command == whole.facts.command and not whole.facts.stage)
    return [
        op for op in own if op.facts.stage and not op.facts.headline and op.on_cpu == whole.on_cpu
    ]


def wholes(ops: Sequence[Operation]) -> list[Operation]:
    shown = [stage for op in ops for stage in stages(op, ops)]
    return [op for op in ops if op not in shown]


def block_pairs(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """The same case under 16x16 and 32x32, or else under the two commonest blocks."""
    timed = {row.case: row for row in rows if row.timed and row.case.block not in ("auto", "")}
    counts = Counter(case.block for case in timed)
    blocks = sorted(
        counts, key=lambda block: (block not in ranking.CLASSIC_BLOCKS, -counts[block], block)
    )
    if len(blocks) < 2:
        return []
    first, second = sorted(blocks[:2], key=lambda block: (len(block), block))
    return [
        (row, timed[case._replace(block=second)])
        for case, row in timed.items()
        if case.block == first and case._replace(block=second) in timed
    ]
