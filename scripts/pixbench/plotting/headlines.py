"""The few cases that stand for all: those that the catalogue calls an operation's headline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench import catalogue
from pixbench.plotting import ranking
from pixbench.results import Row, Run

FULL_SIZE = "8k"


def cold(run: Run, op: str) -> list[Row]:
    """The card's rows of the main sweep, of any status."""
    rows = (row for row in run.rows if row.op == op and row.problem.cache == "cold")
    return ranking.comparable(
        row for row in rows if row.is_kernel and row.role != "cpu" and not row.problem.sweep
    )


def full_size(rows: Sequence[Row]) -> str:
    """8k, or the largest size of an operation that was not swept there."""
    ranks = ((row.problem.size == FULL_SIZE, row.problem.pixels, row.problem.size) for row in rows)
    return max(ranks, default=(False, 0, FULL_SIZE))[2]


def headlines(run: Run) -> Iterator[list[Row]]:
    """The rows of each case that the run has, at every size, as it is usually defined."""
    for op in sorted(catalogue.operations().values(), key=lambda op: not op.radius):
        usual = (op.channels[0], "noise", "seeded" * op.mask, "")
        rows = [
            row
            for row in cold(run, op.name)
            if ((p := row.problem).channels, p.input, p.mask or "seeded" * op.mask, p.choices)
            == usual
        ]
        by_radius = ranking.group(rows, lambda row: row.problem.radius)
        yield from (by_radius[radius] for radius in op.headline if radius in by_radius)
