"""The rows of pixbench-frames: streams of whole frames, from the host and resident."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from pixbench.plotting import ranking, words
from pixbench.results import Problem, Row, Run
from pixbench.text import NONE, Table, capital, figure, listed, percent, plural, side_by_side

VIDEO_RATE = 60  # frames a second, of one stream
USUAL_SIZE = "4k"
# Where frames come from, by `from_host`.
SOURCES = {True: "from the host", False: "resident"}


def rate(row: Row) -> float:
    """Frames a second."""
    return 1e6 / row.us


def streams(row: Row) -> int:
    return math.floor(rate(row) / VIDEO_RATE)


def cost(row: Row, price: float) -> float:
    """Of a million frames, on a card that is kept busy at this price an hour."""
    return price * row.us / 3600


def by_size(rows: Iterable[Row]) -> list[Row]:
    """Each chain from its smallest frames up, and each problem from the plainest variant on."""
    return sorted(
        ranking.in_order(rows), key=lambda r: (r.problem.chain, r.problem.pixels, r.problem)
    )


def best(run: Run, problem: Problem, from_host: bool) -> Row | None:
    return ranking.fastest(
        r for r in run.frames if (r.problem, r.from_host) == (problem, from_host)
    )


def winners(run: Run) -> list[Row]:
    """The fastest variant of each problem, from the host and resident."""
    kinds = dict.fromkeys((row.problem, row.from_host) for row in run.frames)
    return [row for kind in kinds if (row := best(run, *kind))]


def source(row: Row) -> str:
    return SOURCES[row.from_host]


def focus(runs: Sequence[Run]) -> Problem | None:
    """The problem that most runs timed, at 4k or else the largest, with the most variants."""
    rows = ranking.by_problem(row for run in runs for row in run.frames if row.timed)

    def merit(problem: Problem) -> tuple[int, bool, int, int]:
        having = sum(any(r.timed and r.problem == problem for r in run.frames) for run in runs)
        return having, problem.size == USUAL_SIZE, problem.pixels, len(rows[problem])

    return max(rows, key=merit, default=None)


def _telling(rows: Iterable[Row]) -> list[str]:
    """The aspects that name a line. The rest are the same in all."""
    return ["size", *words.varying(row.problem for row in rows)]


def lines(
    runs: Sequence[Run],
    columns: Sequence[str],
    cells: Callable[[Run], dict[Row, Sequence[str]]],
    note: str,
    name: Callable[[Row], str] = lambda row: row.variant,
) -> Table:
    """A table with the columns for each run, and a line for each row that `cells` gives."""
    found = [(run, cells(run)) for run in runs]
    rows = by_size(row for _, each in found for row in each)
    telling = _telling(rows)
    names = {row: f"{words.only(row.problem, *telling)}, {name(row)}" for row in rows}
    absent = dict.fromkeys(names.values(), [NONE] * len(columns))
    sides = [(run.name, {**absent, **{names[r]: each[r] for r in each}}) for run, each in found]
    common = words.setting(rows[0].problem, "cache", *telling) if rows else ""
    return side_by_side("frames", columns, sides, [f"{common}. {note}".lstrip(". ")])


def _cells(row: Row) -> list[str]:
    if not row.timed:
        return [row.status if row.status != "ok" else NONE, *[NONE] * 4]
    latencies = (figure(row.number(column)) for column in ("latency_us", "latency_p99_us"))
    return [figure(rate(row)), percent(row.share), row.text("floor_kind") or NONE, *latencies]


def table(runs: Sequence[Run]) -> Table:
    return lines(
        runs,
        ["frames/s", "of the floor", "floor from", "latency, µs", "p99"],
        lambda run: {row: _cells(row) for row in run.frames},
        "Latency is one frame's, from the host back to the host, or on the card for resident: "
        "the median and the 99th percentile. Frames from the host measure its memory and PCIe "
        "as much as the card. Decoding and encoding are left out.",
    )


def standings(runs: Sequence[Run], from_host: bool) -> list[tuple[Run, Row]]:
    """Each run that has timed the frames in focus, with its fastest variant."""
    problem = focus(runs)
    return [(run, row) for run in runs if problem and (row := best(run, problem, from_host))]


def capacity(runs: Sequence[Run], from_host: bool) -> str:
    found = standings(runs, from_host)
    if not found:
        return ""
    (first, row), *others = found
    counts = [
        f"{first.name if len(runs) > 1 else 'this card'} holds {plural(streams(row), 'stream')} "
        f"of {row.problem.size} at {VIDEO_RATE} frames a second",
        *(f"{run.name} holds {streams(own):,}" for run, own in others),
    ]
    return f"{capital(SOURCES[from_host])}, {listed(counts)}."
