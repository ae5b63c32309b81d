"""Who is who among the rows of a run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from pixbench import catalogue
from pixbench.drawing.look import STREAMS, VARIANTS
from pixbench.results import Problem, Row

Key = TypeVar("Key")
ROLES = ("cpu", "ladder", "peer", "user", "tuned")
CLASSIC_BLOCKS = ("16x16", "32x32")
MAP_SHAPES = 6  # the fewest that make a map
NOISY_PCT = 25  # as in the terminal's tables


def _place(name: str, names: Iterable[str]) -> int:
    known = list(names)
    return known.index(name) if name in known else len(known)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """Up the ladder, whatever their order in the files."""
    return sorted(
        rows,
        key=lambda row: (
            _place(row.role, ROLES),
            _place(row.variant, catalogue.ladder(row.op)),
            _place(row.variant, VARIANTS if row.is_kernel else STREAMS),
            row.variant,
            row.problem,
            len(row.case.block),
            row.case.block,
        ),
    )


def group(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def by_problem(rows: Iterable[Row]) -> dict[Problem, list[Row]]:
    return dict(sorted(group(rows, lambda row: row.problem).items()))


def best_blocks(rows: Iterable[Row]) -> list[Row]:
    """The timed rows, each variant with only its fastest block for each problem."""
    timed = in_order(row for row in rows if row.timed)
    blocks = group(timed, lambda row: (row.variant, row.problem))
    return [min(each, key=lambda row: row.us) for each in blocks.values()]


def shape(row: Row) -> tuple[int, int] | None:
    match = re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", row.case.block)
    return (int(match[1]), int(match[2])) if match else None


def maps(rows: Iterable[Row]) -> list[list[Row]]:
    """The rows, of any status, of each variant and problem that was timed in many shapes."""
    shaped = group(filter(shape, rows), lambda row: (row.variant, row.problem))
    return [each for each in shaped.values() if sum(row.timed for row in each) >= MAP_SHAPES]


def comparable(rows: Iterable[Row]) -> list[Row]:
    """Without the shapes that a step tried only for a map, which would flatter that one case."""
    rows = list(rows)
    cases = Counter((row.op, row.variant, row.case.block) for row in rows)
    extra: set[Row] = set()
    for each in maps(row for row in rows if row.role != "user"):
        counts = {row: cases[row.op, row.variant, row.case.block] for row in each}
        extra.update(row for row in each if 2 * counts[row] <= max(counts.values()))
    return [row for row in rows if row not in extra or row.case.block in CLASSIC_BLOCKS]


def landmarks(rows: Iterable[Row]) -> list[Row]:
    """The rows, with only the classic blocks and the fastest of each map."""
    rows = list(rows)
    mapped = [row for each in maps(rows) for row in each]
    rest = {row for row in mapped if row.case.block not in CLASSIC_BLOCKS} - {*best_blocks(mapped)}
    return [row for row in rows if row not in rest]


def noisy(row: Row) -> bool:
    """Whether its median is known too roughly for a rank or a ratio."""
    return (row.number("ci_pct") or 0) > NOISY_PCT


def steady(*rows: Row) -> bool:
    """Whether all have times that can give a ratio."""
    return all(row.timed and not (noisy(row) or row.contended) for row in rows)


def peers(rows: Iterable[Row]) -> str:
    """Those that a lead is over."""
    exact = (row for row in rows if row.timed and row.role == "peer" and not row.approximate)
    return ", ".join(dict.fromkeys(row.variant for row in in_order(exact)))


def fastest(rows: Iterable[Row], role: str = "", variant: str = "") -> Row | None:
    """The winner among those of a role or a variant, or among all. It is never approximate."""
    rivals = [
        row
        for row in best_blocks(row for row in rows if not row.approximate)
        if role in ("", row.role) and variant in ("", row.variant)
    ]
    return min(rivals, key=lambda row: row.us, default=None)


def baseline(op: str) -> str:
    """The name of its textbook kernel."""
    return catalogue.facts(op).baseline


def textbook(rows: Iterable[Row]) -> Row | None:
    """Of one problem's rows, the one that speed-ups are measured from."""
    rows = list(rows)
    return fastest(rows, variant=baseline(rows[0].op)) if rows else None


def finalists(rows: Iterable[Row]) -> list[Row]:
    """Of one problem's rows: the textbook kernel, the best peer, the winner, users' and tuned."""
    best = best_blocks(rows)
    picks = (textbook(best), fastest(best, "peer"), fastest(best))
    return [row for row in best if row in picks or row.role in ("user", "tuned")] or best


def floor(rows: Iterable[Row]) -> float | None:
    """Of one problem's rows. A Python peer has one of its own process, which comes last."""
    floors = ((row.role == "peer", row.floor) for row in rows if row.floor)
    return min(floors, default=(False, None))[1]
