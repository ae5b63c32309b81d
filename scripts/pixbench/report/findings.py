"""Answers to the usual questions, computed from the rows. Each function yields what it can."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation, block_pairs
from pixbench.results import Row
from pixbench.text import NONE, Table, figure, percent, plural

LEVEL = 1.02  # times closer than this are called level
CLAIM = 1 / 3  # the most time that shared memory is usually said to save


class Finding(NamedTuple):
    title: str
    text: str
    table: Table


class Duel(NamedTuple):
    """Two rows of one problem."""

    base: Row
    rival: Row

    @property
    def speed_up(self) -> float:
        return self.base.us / self.rival.us

    @property
    def saving(self) -> float:
        return 1 - self.rival.us / self.base.us

    @property
    def outcome(self) -> int:
        """1 where the rival is faster and -1 where slower; 0 where close, or the quartiles meet."""
        fast, slow = sorted(self, key=lambda row: row.us)
        gap = (slow.number("p25_us") or slow.us) - (fast.number("p75_us") or fast.us)
        apart = gap > 1.01 * max(fast.tick, slow.tick)
        if slow.us < LEVEL * fast.us or not apart or fast.contended or slow.contended:
            return 0
        return 1 if fast is self.rival else -1

    @property
    def place(self) -> str:
        problem = self.base.problem
        return f"{problem.op}, {words.setting(problem, 'cache', 'mask')}"


def _duels(rows: Sequence[Row], base: dict[str, str], rival: dict[str, str]) -> list[Duel]:
    """One for each problem that has both. `base` and `rival` name a role or a variant."""
    pairs = (
        (ranking.fastest(each, **base), ranking.fastest(each, **rival))
        for each in ranking.by_problem(rows).values()
    )
    return [Duel(first, second) for first, second in pairs if first and second]


def _tally(duels: Sequence[Duel]) -> str:
    wins, level, losses = (sum(duel.outcome == kind for duel in duels) for kind in (1, 0, -1))
    counts = {"faster": wins, "level": level, "slower": losses}
    first, *rest = (f"{word} in {count:,}" for word, count in counts.items() if count)
    parts = [f"{first} of {plural(len(duels), 'case')}", *rest]
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _mean(duels: Sequence[Duel]) -> str:
    return words.factor(statistics.geometric_mean(duel.speed_up for duel in duels))


def _saving(duel: Duel) -> str:
    if duel.saving > 0.99:  # nothing saves 100%
        return f"{math.floor(1000 * duel.saving) / 10:+}%"
    return f"{round(100 * duel.saving):+}%".replace("+0%", "0%")


def _by_radius(duels: dict[str, list[Duel]], cell: Callable[[Duel], str], note: str) -> Table:
    """A line for each name, and a column for each radius."""
    radii = sorted({duel.base.problem.radius for each in duels.values() for duel in each})
    cells = {
        name: {duel.base.problem.radius: cell(duel) for duel in each}
        for name, each in duels.items()
    }
    return Table(
        ["", *(f"r={radius}" if radius else "no radius" for radius in radii)],
        [[name, *(each.get(r, "") for r in radii)] for name, each in cells.items() if each],
        [note],
    )


def _technique(ops: Sequence[Operation], base: str, rival: str) -> dict[str, list[Duel]]:
    """The duels of two variants on each operation's charted image."""
    duels = {
        f"{op.name}, {op.focus.size}": _duels(
            op.along("radius"), {"variant": base}, {"variant": rival}
        )
        for op in ops
    }
    return {name: each for name, each in duels.items() if each}


def _extremes(duels: Sequence[Duel]) -> str:
    def effect(duel: Duel) -> str:
        verb = "saves" if duel.saving >= 0 else "adds"
        return f"{verb} {percent(abs(duel.saving))} ({duel.place})"

    best, worst = max(duels, key=lambda d: d.saving), min(duels, key=lambda d: d.saving)
    if best is worst:
        return f"It {effect(best)}."
    return f"At best it {effect(best)}; at worst it {effect(worst)}."


def peers(ops: Sequence[Operation]) -> Iterator[Finding]:
    duels = {op.name: _duels(op.rows, {"role": "peer"}, {"role": "tuned"}) for op in ops}
    every = [duel for each in duels.values() for duel in each]
    if not every:
        return
    lines = []
    for name, each in duels.items():
        if each:
            least, most = min(each, key=lambda d: d.speed_up), max(each, key=lambda d: d.speed_up)
            names = ", ".join(sorted({duel.base.variant for duel in each}))
            ends = [words.factor(least.speed_up), _mean(each), words.factor(most.speed_up)]
            closest = words.setting(least.base.problem, "cache", "mask")
            lines.append([name, names, str(len(each)), *ends, closest])
    yield Finding(
        "Tuned against the best peer",
        f"Against the fastest vendor library of each case, tuned is {_tally(every)}. "
        f"Its speed is {_mean(every)} the peer's, as a geometric mean.",
        Table(
            ["", "best peers", "cases", "least", "mean", "most", "where least"],
            lines,
            [
                "The peer's time over tuned's, in every case that has both.",
                *words.differences((duel.base for duel in every), with_op=True),
            ],
        ),
    )


def shared_memory(ops: Sequence[Operation]) -> Iterator[Finding]:
    """The claim is about stencils, so operations without a radius stay out of the verdict."""
    duels = _technique(ops, "naive", "shared")
    every = [duel for each in duels.values() for duel in each]
    if not every:
        return
    stencils = [duel for duel in every if duel.base.problem.radius]
    scope = " and where there is a radius" * (0 < len(stencils) < len(every))
    judged = stencils or every
    text = f"Against naive{scope}, shared is {_tally(judged)}. {_extremes(judged)}"
    if stencils:
        beyond = sum(duel.saving > CLAIM for duel in stencils)
        text += " The usual claim is that it saves up to a third of the time; it saves more than "
        text += f"that in {beyond or 'none'} of these cases."
    note = "Time saved by shared over naive, each at its faster block. Below 0 it is slower."
    yield Finding("Does shared memory pay?", text, _by_radius(duels, _saving, note))


def constant_memory(ops: Sequence[Operation]) -> Iterator[Finding]:
    duels = _technique(ops, "shared", "constant")
    every = [duel for each in duels.values() for duel in each]
    if not every:
        return
    for name, each in _technique(ops, "shared", "restrict").items():
        duels[f"{name}, restrict instead"] = each
    note = "Time saved by constant over shared, each at its faster block. Below 0 it is slower."
    yield Finding(
        "What constant memory buys",
        f"Against shared, constant is {_tally(every)}. {_extremes(every)}",
        _by_radius(duels, _saving, note),
    )


def _explanation(
    pairs: Sequence[tuple[Row, Row]], column: str, show: Callable[[float], str]
) -> str:
    """The column's mean under each block."""
    known = [pair for pair in pairs if all(row.number(column) is not None for row in pair)]
    means = (statistics.fmean(row.number(column) or 0 for row in side) for side in zip(*known))
    return " / ".join(map(show, means)) or NONE


def blocks(ops: Sequence[Operation]) -> Iterator[Finding]:
    pairs = block_pairs([row for op in ops for row in op.along("radius")])
    if not pairs:
        return
    first, second = (row.case.block for row in pairs[0])
    duels = {rival: Duel(base, rival) for rival, base in pairs}
    lines = []
    for (op, name), rows in ranking.group(duels, lambda row: (row.op, words.name(row))).items():
        each = [duels[row] for row in rows]
        wins = " / ".join(str(sum(duel.outcome == kind for duel in each)) for kind in (1, -1))
        sides = [(duel.rival, duel.base) for duel in each]
        occupancy = _explanation(sides, "occupancy", percent)
        halo = _explanation(sides, "halo_overhead", lambda value: figure(value, 2))
        lines.append([f"{op} {name}", _mean(each), wins, occupancy, halo])
    every = list(duels.values())
    yield Finding(
        f"{first} against {second}",
        f"{first} is {_tally(every)}. "
        f"Its speed is {_mean(every)} that of {second}, as a geometric mean.",
        Table(
            ["", f"speed of {first}", "wins", "occupancy", "halo"],
            lines,
            [
                f"Means over the radii. Pairs read {first} / {second}. Halo is the extra pixels "
                "loaded for each one written."
            ],
        ),
    )


def _standing(row: Row, rivals: Sequence[Row]) -> list[str]:
    """A line of the table of users' kernels."""
    exact = [each for each in rivals if not each.approximate]
    place = f"{1 + sum(each.us < row.us for each in exact)} of {len(exact)}"
    others = (
        ranking.textbook(rivals),
        ranking.fastest(rivals, "peer"),
        ranking.fastest(rivals, "tuned"),
    )
    return [
        f"{row.op} {words.name(row, block=True)}",
        words.setting(row.problem, "cache", "mask"),
        words.micros(row.us),
        NONE if row.approximate else place,
        *(words.factor(other.us / row.us) if other else NONE for other in others),
        percent(row.share),
    ]


def users(ops: Sequence[Operation]) -> Iterator[Finding]:
    lines = [
        _standing(row, rivals)
        for op in ops
        for rivals in ranking.by_problem(ranking.best_blocks(op.along("radius"))).values()
        for row in rivals
        if row.role == "user"
    ]
    if not lines:
        return
    rows = [row for op in ops for row in op.rows if row.role == "user"]
    rivals = [row for op in ops if any(r.role == "user" for r in op.rows) for row in op.rows]
    failed, timed = sum(row.failed for row in rows), sum(row.timed for row in rows)
    yield Finding(
        "Your kernel",
        f"It was right in {plural(timed, 'case')}, and wrong or failed in {failed or 'none'}.",
        Table(
            ["", "case", "time", "place", "naive", "best peer", "tuned", "floor"],
            lines,
            [
                "The last four columns give its speed over theirs: above 1× it is the faster.",
                *words.differences(rivals, with_op=True),
            ],
        ),
    )


def findings(ops: Sequence[Operation]) -> list[Finding]:
    questions = (users, peers, shared_memory, constant_memory, blocks)
    return [finding for question in questions for finding in question(ops)]
