"""What a frame costs in energy, where the card's counter was read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pixbench.plotting import frames, ranking, words
from pixbench.plotting.headlines import at_full_size, headlines
from pixbench.results import Row, Run
from pixbench.text import Table, figure, side_by_side

WHOLE_CARD = "Energy is the whole card's for one frame, idle power included."


class Meters(NamedTuple):
    """Of one problem, the fastest row of each kind that has joules."""

    textbook: Row | None
    peer: Row | None
    tuned: Row | None


def reading(row: Row | None, column: str = "joules") -> float | None:
    """Only --energy reads the counter for 2 s. Stored rows may hold shorter readings, which can
    exceed the card's power limit."""
    return row.number(column) if row and "--energy" in row.text("command").split() else None


def metered(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.timed and reading(row)]


def watts(row: Row | None) -> str:
    return figure(reading(row, "watts"))


def millijoules(row: Row | None) -> str:
    """Of one frame, without the unit."""
    joules = reading(row)
    return figure(1e3 * joules if joules else None)


def kernels(run: Run) -> Iterator[tuple[str, Meters]]:
    """Each headline case by name, at the fullest size that has joules."""
    for case in map(metered, headlines(run)):
        rows = at_full_size(case)
        meters = Meters(
            ranking.textbook(rows), *(ranking.fastest(rows, r) for r in ("peer", "tuned"))
        )
        if any(meters):
            yield f"{words.case(rows[0].problem)}, {rows[0].problem.size}", meters


def of_kernels(runs: Sequence[Run]) -> Table:
    """The peers have a column only where one was metered."""
    found = [(run.name, dict(kernels(run))) for run in runs]
    peers = any(meters.peer for _, each in found for meters in each.values())

    def cells(meters: Meters) -> list[str]:
        rows = (meters.textbook, *[meters.peer] * peers, meters.tuned)
        return [*map(millijoules, rows), watts(meters.tuned)]

    return side_by_side(
        "case",
        ["textbook, mJ", *["best peer, mJ"] * peers, "tuned, mJ", "tuned, W"],
        [(label, {name: cells(each[name]) for name in each}) for label, each in found],
        [f"{WHOLE_CARD} Launches run back to back."],
    )


def of_frames(runs: Sequence[Run]) -> Table:
    return frames.lines(
        runs,
        ["mJ", "W"],
        lambda run: {row: [millijoules(row), watts(row)] for row in metered(run.frames)},
        f"{WHOLE_CARD} The host's is not counted.",
    )
