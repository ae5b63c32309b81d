"""One operation's rows, and the problem that stands for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pixbench import catalogue
from pixbench.plotting import ranking
from pixbench.results import Problem, Row, Run


def _coverage(rows: Sequence[Row]) -> tuple[int, int]:
    """A wrong row counts, so that a failure does not make the charts look elsewhere."""
    roles = {row.variant: row.role for row in rows if row.status != "skipped"}
    return list(roles.values()).count("user"), len(roles)


def _focus(rows: Sequence[Row]) -> Problem:
    """The problem that most variants ran, users' kernels first.

    Among equals it is cold, has the most radii beside it, is the largest, and is on noise. It has
    the operation's usual channels, or else the fewest, and the fewest choices. Its radius is the
    nearest to the usual one, also where some variant skips that.
    """
    facts = catalogue.facts(rows[0].op)

    def merit(scene: Problem) -> tuple[object, ...]:
        radii = {row.problem.radius for row in scenes[scene] if row.timed}
        channels = scene.channels == facts.channels[0], -scene.channels
        cold, noise = scene.cache == "cold", scene.input == "noise"
        usual = channels, -len(scene.choices.split())
        return _coverage(scenes[scene]), cold, len(radii), scene.pixels, noise, usual, scene

    scenes = ranking.group(rows, lambda row: row.problem._replace(radius=0))
    scene = max((each for each in scenes if any(row.timed for row in scenes[each])), key=merit)
    coverage = {
        problem: (_coverage(rivals)[0], len({row.variant for row in rivals}))
        for problem, rivals in ranking.by_problem(scenes[scene]).items()
        if any(row.timed for row in rivals)
    }
    covered = (problem for problem in coverage if coverage[problem] == max(coverage.values()))
    return min(covered, key=lambda problem: abs(problem.radius - facts.radius))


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
        self.focus = _focus(self.rows)

    def along(self, *free: str, cpu: bool = False) -> list[Row]:
        """The rows, of any status, that differ from the focus in the `free` fields only."""
        rows, free = (self.cpu_rows, (*free, "cache")) if cpu else (self.rows, free)
        if "size" in free:
            free = (*free, "width", "height")
        fixed = [index for index, name in enumerate(Problem._fields) if name not in free]
        return [row for row in rows if all(row.problem[i] == self.focus[i] for i in fixed)]

    def varies(self, field: str) -> bool:
        """Whether there are times for more than one value of a field."""
        return len({getattr(row.problem, field) for row in self.along(field) if row.timed}) > 1


def operations(run: Run) -> list[Operation]:
    swept = (row for row in run.rows if row.is_kernel and not row.problem.sweep)
    rows = ranking.group(swept, lambda row: row.op)
    known = sorted(catalogue.operations().values(), key=lambda op: (not op.radius, bool(op.stage)))
    names = dict.fromkeys([*(op.name for op in known if op.name in rows), *sorted(rows)])
    return [Operation(rows[name]) for name in names if any(row.timed for row in rows[name])]


def headliners(ops: Sequence[Operation]) -> list[Operation]:
    """Those of one device. Beside a whole, only those of its stages that have a headline."""
    ops = [op for op in ops if not op.on_cpu] or ops
    wholes = {op.facts.command for op in ops if not op.facts.stage}
    return [
        op
        for op in ops
        if not op.facts.stage or op.facts.headline or op.facts.command not in wholes
    ]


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
