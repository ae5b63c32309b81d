"""The few cases that stand for all: those that the catalogue calls an operation's headline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench import catalogue
from pixbench.plotting import ranking, words
from pixbench.results import Problem, Row, Run
from pixbench.text import NONE, Table, figure, percent

FULL_SIZE = "8k"


def cold(run: Run, op: str) -> list[Row]:
    """The card's rows of the main sweep, of any status."""
    rows = (row for row in run.rows if row.op == op and row.problem.cache == "cold")
    return ranking.comparable(
        row for row in rows if row.is_kernel and row.role != "cpu" and not row.problem.sweep
    )


def at_full_size(rows: Sequence[Row]) -> list[Row]:
    """Those at 8k, or at the largest size of an operation that was not swept there."""
    ranks = ((row.problem.size == FULL_SIZE, row.problem.pixels, row.problem.size) for row in rows)
    size = max(ranks, default=(False, 0, ""))[2]
    return [row for row in rows if row.problem.size == size]


def cases() -> list[tuple[str, int]]:
    """Each one's operation and radius."""
    ops = sorted(catalogue.operations().values(), key=lambda op: not op.radius)
    return [(op.name, radius) for op in ops for radius in op.headline]


def is_usual(problem: Problem) -> bool:
    """Whether it is the operation as usually defined, on its usual image of any size."""
    facts = catalogue.facts(problem.op)
    setting = problem.channels, problem.input, problem.cache, problem.choices
    return setting == (facts.channels[0], "noise", "cold", "") and problem.mask in ("", "seeded")


def name(problem: Problem) -> str:
    return words.kernel(problem) + f", {problem.size}" * (problem.size != FULL_SIZE)


def headlines(run: Run) -> Iterator[list[Row]]:
    """The rows of each case that the run has, at every size, as it is usually defined."""
    for op, radius in cases():
        if rows := [r for r in cold(run, op) if r.problem.radius == radius and is_usual(r.problem)]:
            yield rows


def _line(rows: Sequence[Row]) -> dict[str, str]:
    p, textbook = rows[0].problem, ranking.textbook(rows)
    peer, tuned = (ranking.fastest(rows, role) for role in ("peer", "tuned"))
    other = f" ({textbook.variant})" if textbook and textbook.variant != "naive" else ""
    return {
        "case": words.case(p) + f", {p.size}" * (p.size != FULL_SIZE),
        "naive, µs": figure(textbook.us if textbook else None) + other,
        "best peer, µs": f"{figure(peer.us)} ({peer.variant})" if peer else NONE,
        "tuned, µs": figure(tuned.us if tuned else None),
        "over the peer": words.ratio(peer, tuned, words.precise) if peer and tuned else NONE,
        "of the floor": percent(tuned.share if tuned else None),
        "limit, naive": (textbook and textbook.text("limit")) or NONE,
        "limit, tuned": (tuned and tuned.text("limit")) or NONE,
        "slower peers": ranking.peers(r for r in rows if not peer or r.variant != peer.variant)
        or NONE,
    }


def table(run: Run, in_full: bool = False) -> Table:
    """`in_full` adds which peers ran, and how the best ones differ."""
    every = [*map(at_full_size, headlines(run))]
    lines = [*map(_line, every)]
    unwanted = ["limit, naive", "limit, tuned"] * (not run.values("limit"))
    unwanted += ["slower peers"] * (not in_full)
    header = [column for line in lines[:1] for column in line if column not in unwanted]
    notes = [f"Medians on {run.card} with a cold L2, at 7680×4320 unless a size is named."]
    peers = filter(None, (ranking.fastest(rows, "peer") for rows in every))
    notes += words.differences(peers, with_op=True) * in_full
    return Table(header, [[line[column] for column in header] for line in lines], notes)
