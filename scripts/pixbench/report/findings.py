"""Answers to the usual questions, computed from the rows. Each function yields what it can."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation, block_pairs
from pixbench.report.row_pairs import (
    Finding,
    RowPair,
    between,
    extremes,
    mean,
    steady,
    tally,
)
from pixbench.results import Row
from pixbench.text import NONE, Table, percent, plural

CLAIM = 1 / 3  # the most time that shared memory is usually said to save


def _saving(row_pair: RowPair) -> str:
    if row_pair.noisy:
        return words.TOO_NOISY
    if row_pair.saving > 0.99:  # nothing saves 100%
        return f"{math.floor(1000 * row_pair.saving) / 10:+}%"
    return f"{round(100 * row_pair.saving):+}%".replace("+0%", "0%")


def _by_radius(
    row_pairs: dict[str, list[RowPair]], cell: Callable[[RowPair], str], note: str
) -> Table:
    """A line for each name, and a column for each radius."""
    radii = sorted(
        {row_pair.base.problem.radius for each in row_pairs.values() for row_pair in each}
    )
    cells = {
        name: {row_pair.base.problem.radius: cell(row_pair) for row_pair in each}
        for name, each in row_pairs.items()
    }
    return Table(
        ["", *(f"r={radius}" if radius else "no radius" for radius in radii)],
        [[name, *(each.get(r, "") for r in radii)] for name, each in cells.items() if each],
        [note],
    )


def _technique(ops: Sequence[Operation], base: str, rival: str) -> dict[str, list[RowPair]]:
    """The pairs of rows of two variants on each operation's charted image."""
    row_pairs = {
        f"{op.name}, {op.focus.size}": between(
            op.along("radius"), {"variant": base}, {"variant": rival}
        )
        for op in ops
    }
    return {name: each for name, each in row_pairs.items() if each}


def _extremes(row_pairs: Sequence[RowPair]) -> str:
    def effect(row_pair: RowPair) -> str:
        verb = "saves" if row_pair.saving >= 0 else "adds"
        change = (
            f"{verb} {percent(abs(row_pair.saving))}" if row_pair.outcome else "shows no difference"
        )
        return f"{change} ({row_pair.place})"

    ends = [*map(effect, extremes(row_pairs))]
    return ("", " It {}.", " At best it {}; at worst it {}.")[len(ends)].format(*ends)


def _lead(op: str, names: str, row_pairs: Sequence[RowPair]) -> list[str]:
    if not (ends := extremes(row_pairs)):
        return [op, names, str(len(row_pairs)), NONE, NONE, NONE, words.TOO_NOISY]
    most, least = ends[0], ends[-1]
    leads = [words.factor(least.speed_up), mean(row_pairs), words.factor(most.speed_up)]
    return [
        op,
        names,
        str(len(row_pairs)),
        *leads,
        words.brief(least.base.problem),
    ]


def peers(ops: Sequence[Operation]) -> Iterator[Finding]:
    """Not every peer runs in every case, so a lead counts only among cases with the same peers."""
    row_pairs: dict[tuple[str, str], list[RowPair]] = {}
    for op in ops:
        for rows in ranking.by_problem(op.rows).values():
            for row_pair in between(rows, {"role": "peer"}, {"role": "tuned"}):
                row_pairs.setdefault((op.name, ranking.peers(rows)), []).append(row_pair)
    every = [row_pair for each in row_pairs.values() for row_pair in each]
    if not every:
        return
    yield Finding(
        "Tuned against the peers",
        "Each line sets tuned against the fastest of the peers that it names. It says nothing of a "
        "peer that did not run in its cases.",
        Table(
            ["", "peers timed", "cases", "least", "mean", "most", "where least"],
            [_lead(*key, each) for key, each in row_pairs.items()],
            [
                "The peer's time over tuned's. The mean is geometric.",
                *words.differences((row_pair.base for row_pair in every), with_op=True),
            ],
        ),
    )


def shared_memory(ops: Sequence[Operation]) -> Iterator[Finding]:
    """The claim is about stencils, so operations without a radius stay out of the verdict."""
    row_pairs = _technique(ops, "naive", "shared")
    every = [row_pair for each in row_pairs.values() for row_pair in each]
    if not every:
        return
    stencils = [row_pair for row_pair in every if row_pair.base.problem.radius]
    scope = " and where there is a radius" * (0 < len(stencils) < len(every))
    judged = stencils or every
    text = f"Against naive{scope}, shared is {tally(judged)}.{_extremes(judged)}"
    if stencils:
        beyond = sum(row_pair.saving > CLAIM for row_pair in steady(stencils))
        text += " The usual claim is that it saves up to a third of the time; it saves more than "
        text += f"that in {beyond or 'none'} of these cases."
    note = "Time saved by shared over naive, each at its faster block. Below 0 it is slower."
    table = _by_radius(row_pairs, _saving, note)
    yield Finding("Does shared memory pay?", text, table)


def constant_memory(ops: Sequence[Operation]) -> Iterator[Finding]:
    row_pairs = _technique(ops, "shared", "constant")
    every = [row_pair for each in row_pairs.values() for row_pair in each]
    if not every:
        return
    for name, each in _technique(ops, "shared", "restrict").items():
        row_pairs[f"{name}, restrict instead"] = each
    note = "Time saved by constant over shared, each at its faster block. Below 0 it is slower."
    yield Finding(
        "What constant memory buys",
        f"Against shared, constant is {tally(every)}.{_extremes(every)}",
        _by_radius(row_pairs, _saving, note),
    )


def blocks(ops: Sequence[Operation]) -> Iterator[Finding]:
    pairs = block_pairs([row for op in ops for row in op.along("radius")])
    if not pairs:
        return
    first, second = (row.case.block for row in pairs[0])
    lines: dict[str, list[RowPair]] = {}
    for rival, base in pairs:
        lines.setdefault(f"{base.op} {words.name(base)}", []).append(RowPair(base, rival))
    every = [row_pair for each in lines.values() for row_pair in each]
    yield Finding(
        f"{first} against {second}",
        f"Against {second}, {first} is {tally(every)}.",
        _by_radius(lines, _saving, f"Time saved by {first} over {second}. Below 0 it is slower."),
    )


def _may_swap(row: Row, other: Row) -> bool:
    """Whether the intervals of their medians overlap."""
    reach = sum(each.us * (each.number("ci_pct") or 0) / 100 for each in (row, other))
    return row is not other and abs(row.us - other.us) < reach


def _standing(row: Row, rivals: Sequence[Row]) -> list[str]:
    """A line of the table of users' kernels."""
    exact = [each for each in rivals if not each.approximate]
    place = f"{1 + sum(each.us < row.us for each in exact)} of {len(exact)}"
    if any(RowPair(row, each).noisy for each in exact if _may_swap(row, each)):
        place = words.TOO_NOISY
    others = (
        ranking.textbook(rivals),
        ranking.fastest(rivals, "peer"),
        ranking.fastest(rivals, "tuned"),
    )
    return [
        f"{row.op} {words.name(row, block=True)}",
        words.brief(row.problem),
        words.micros(row.us),
        NONE if row.approximate else place,
        *(words.ratio(other, row) if other else NONE for other in others),
        percent(row.share),
        row.text("limit") or NONE,
    ]


def users(ops: Sequence[Operation]) -> Iterator[Finding]:
    lines = [
        _standing(row, rivals)
        for op in ops
        for rivals in ranking.by_problem(
            ranking.best_blocks({*op.along("radius"), *op.along("choices")})
        ).values()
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
            ["", "case", "time", "place", "naive", "best peer", "tuned", "floor", "limit"],
            lines,
            [
                "Under a rival or the floor stands your speed over theirs: above 1× is faster.",
                *words.differences(rivals, with_op=True),
            ],
        ).filled(),
    )


def findings(ops: Sequence[Operation]) -> list[Finding]:
    questions = (peers, shared_memory, constant_memory, blocks)
    return [finding for question in questions for finding in question(ops)]
