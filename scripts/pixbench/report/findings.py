"""Answers to the usual questions, computed from the rows. Each function yields what it can."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.report.blocks import best_shapes, blocks
from pixbench.report.duels import Duel, Finding, between, extremes, mean, profiled, steady, tally
from pixbench.results import Row
from pixbench.text import NONE, Table, percent, plural

CLAIM = 1 / 3  # the most time that shared memory is usually said to save


def _saving(duel: Duel) -> str:
    if duel.noisy:
        return words.TOO_NOISY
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
        f"{op.name}, {op.focus.size}": between(
            op.along("radius"), {"variant": base}, {"variant": rival}
        )
        for op in ops
    }
    return {name: each for name, each in duels.items() if each}


def _examples(ops: Sequence[Operation], duels: Sequence[Duel]) -> list[Duel]:
    """The best and the worst of two variants' duels, and those whose rows have counters."""
    names = ({"variant": row.variant} for row in duels[0])
    return list(dict.fromkeys([*extremes(duels), *between(profiled(ops), *names)]))


def _extremes(duels: Sequence[Duel]) -> str:
    def effect(duel: Duel) -> str:
        verb = "saves" if duel.saving >= 0 else "adds"
        change = f"{verb} {percent(abs(duel.saving))}" if duel.outcome else "shows no difference"
        return f"{change} ({duel.place})"

    ends = [*map(effect, extremes(duels))]
    return ("", " It {}.", " At best it {}; at worst it {}.")[len(ends)].format(*ends)


def _lead(op: str, names: str, duels: Sequence[Duel]) -> list[str]:
    if not (ends := extremes(duels)):
        return [op, names, str(len(duels)), NONE, NONE, NONE, words.TOO_NOISY]
    most, least = ends[0], ends[-1]
    leads = [words.factor(least.speed_up), mean(duels), words.factor(most.speed_up)]
    return [op, names, str(len(duels)), *leads, words.setting(least.base.problem, "cache", "mask")]


def peers(ops: Sequence[Operation]) -> Iterator[Finding]:
    """Not every peer runs in every case, so a lead counts only among cases with the same peers."""
    duels: dict[tuple[str, str], list[Duel]] = {}
    for op in ops:
        for rows in ranking.by_problem(op.rows).values():
            for duel in between(rows, {"role": "peer"}, {"role": "tuned"}):
                duels.setdefault((op.name, ranking.peers(rows)), []).append(duel)
    every = [duel for each in duels.values() for duel in each]
    if not every:
        return
    yield Finding(
        "Tuned against the peers",
        "Each line sets tuned against the fastest of the peers that it names. It says nothing of a "
        "peer that did not run in its cases.",
        Table(
            ["", "peers timed", "cases", "least", "mean", "most", "where least"],
            [_lead(*key, each) for key, each in duels.items()],
            [
                "The peer's time over tuned's. The mean is geometric.",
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
    text = f"Against naive{scope}, shared is {tally(judged)}.{_extremes(judged)}"
    if stencils:
        beyond = sum(duel.saving > CLAIM for duel in steady(stencils))
        text += " The usual claim is that it saves up to a third of the time; it saves more than "
        text += f"that in {beyond or 'none'} of these cases."
    note = "Time saved by shared over naive, each at its faster block. Below 0 it is slower."
    table = _by_radius(duels, _saving, note)
    yield Finding("Does shared memory pay?", text, table, _examples(ops, judged))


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
        f"Against shared, constant is {tally(every)}.{_extremes(every)}",
        _by_radius(duels, _saving, note),
        _examples(ops, every),
    )


def _may_swap(row: Row, other: Row) -> bool:
    """Whether the intervals of their medians overlap."""
    reach = sum(each.us * (each.number("ci_pct") or 0) / 100 for each in (row, other))
    return row is not other and abs(row.us - other.us) < reach


def _standing(row: Row, rivals: Sequence[Row]) -> list[str]:
    """A line of the table of users' kernels."""
    exact = [each for each in rivals if not each.approximate]
    place = f"{1 + sum(each.us < row.us for each in exact)} of {len(exact)}"
    if any(Duel(row, each).noisy for each in exact if _may_swap(row, each)):
        place = words.TOO_NOISY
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
        *(words.ratio(other, row) if other else NONE for other in others),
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
    questions = (users, peers, shared_memory, constant_memory, blocks, best_shapes)
    return [finding for question in questions for finding in question(ops)]
