"""The figures behind a difference in time, and which side each of them favours."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pixbench import catalogue
from pixbench.plotting import ranking, words
from pixbench.profiling import stored
from pixbench.report.duels import Duel
from pixbench.results import Row
from pixbench.text import NONE, Table, figure, listed, percent

WARP = 32
APART = 1.05  # figures closer than this explain nothing
LEAST_STALL = 0.02  # a smaller difference in the share of stalls explains nothing either
MORE, FEWER = 1, -1


class Measure(NamedTuple):
    """A figure of which, other things being equal, more or less is better."""

    name: str
    better: int
    value: Callable[[Row], float | None]
    show: Callable[[float], str] = "{:g}".format
    least_gap: float = 0


def _column(name: str) -> Callable[[Row], float | None]:
    return lambda row: row.number(name)


def _occupancy(row: Row) -> float | None:
    """For rows that do not count their warps."""
    return None if row.number("warps_per_sm") else row.number("occupancy")


def _loads(row: Row) -> float | None:
    """A tile loads itself and its halo, and the textbook stencil its whole window."""
    if (halo := row.number("halo_overhead")) is not None:
        return 1 + halo
    stencil = row.variant == "naive" and catalogue.facts(row.op).radius_unit == "pixels"
    return (2 * row.problem.radius + 1) ** 2 if stencil and row.problem.radius else None


def _rows_of_warp(row: Row) -> float | None:
    shape = ranking.shape(row)
    return min(math.ceil(WARP / shape[0]), shape[1]) if shape else None


def _load_count(count: float) -> str:
    return figure(count) if count % 1 else f"{count:,.0f}"


# Among as many warps, more blocks leave more to run while one block waits or ends.
BLOCKS = Measure("blocks on an SM", MORE, _column("blocks_per_sm"))
MEASURES = (
    Measure("pixels loaded for each one written", FEWER, _loads, _load_count),
    Measure("warps on an SM", MORE, _column("warps_per_sm")),
    Measure("occupancy", MORE, _occupancy, percent),
    BLOCKS,
    Measure("image rows under a warp", FEWER, _rows_of_warp),
    Measure("instructions a pixel", FEWER, _column(stored.INSTRUCTIONS), figure),
    Measure("achieved occupancy", MORE, _column(stored.ACHIEVED), percent),
    Measure("stalls at a barrier", FEWER, _column(stored.BARRIER), percent, LEAST_STALL),
)


def _favouring(row: Row, other: Row) -> Iterator[str]:
    """The figures in which `row` is the better, with its value first."""
    for measure in MEASURES:
        if measure is BLOCKS and row.number("warps_per_sm") != other.number("warps_per_sm"):
            continue
        own, others = measure.value(row), measure.value(other)
        if own is None or others is None or max(own, others) < APART * min(own, others):
            continue
        if (own - others) * measure.better > measure.least_gap:
            yield f"{measure.name} ({measure.show(own)} against {measure.show(others)})"


def _held_back(fast: Row, slow: Row) -> str:
    own, others = fast.number("warps_per_sm"), slow.number("warps_per_sm")
    cause = slow.text("occupancy_limit")
    if not (own and others and cause and own > others):
        return ""
    names = {"shared": "shared memory", "blocks": "count of blocks", "warps": "count of warps"}
    limits = listed(names.get(each, each) for each in cause.split("+"))
    return f"What limits {slow.case.name} is the SM's {limits}."


def _next_step(duel: Duel) -> str:
    """The command for the counters that the rows lack. A user's kernel would need its file."""
    if all(map(stored.has_counters, duel)) or any(row.role != "ladder" for row in duel):
        return ""
    p = duel.base.problem
    variables = {
        "OP": [p.op],
        "VARIANT": [row.variant for row in duel],
        "BLOCK": [row.case.block for row in duel if ranking.shape(row)],
        "RADIUS": [str(p.radius)] * bool(p.radius),
        "SIZE": [p.size],
        "CHANNELS": [str(p.channels)],
    }
    given = (f"{name}={','.join(dict.fromkeys(each))}" for name, each in variables.items() if each)
    return f"For counters, give this run's LABEL to: make profile {' '.join(given)}"


def sentence(duel: Duel) -> str:
    """It names the figures that differ, and does not say how much of the time each accounts for."""
    fast, slow = sorted(duel, key=lambda row: row.us)
    if not duel.outcome:
        return f"{duel.place}: {duel.rival.case.name} is level with {duel.base.case.name}."
    lead = words.factor(slow.us / fast.us)
    parts = [f"{duel.place}: {fast.case.name} is {lead} as fast as {slow.case.name}."]
    if favours := list(_favouring(fast, slow)):
        parts += [f"In its favour: {listed(favours)}.", _held_back(fast, slow)]
    else:
        parts.append("No figure here explains that.")
    if against := list(_favouring(slow, fast)):
        parts.append(f"In favour of {slow.case.name}: {listed(against)}.")
    if not favours:
        parts.append(_next_step(duel))
    return " ".join(filter(None, parts))


def _shown(column: str, show: Callable[[float], str]) -> Callable[[Row], str]:
    return lambda row: NONE if (value := row.number(column)) is None else show(value)


COLUMNS: dict[str, Callable[[Row], str]] = {
    "µs": lambda row: figure(row.us),
    "of the floor": lambda row: percent(row.share),
    "blocks": _shown("blocks_per_sm", "{:g}".format),
    "warps": _shown("warps_per_sm", "{:g}".format),
    "limited by": lambda row: row.text("occupancy_limit") or NONE,
    "occupancy": lambda row: percent(_occupancy(row)),
    "halo": _shown("halo_overhead", lambda value: figure(value, 2)),
    "instructions": _shown(stored.INSTRUCTIONS, figure),
    "barrier": _shown(stored.BARRIER, percent),
}
NOTES = {
    "blocks": "Blocks and warps are those that fit on one SM together.",
    "occupancy": "These rows give occupancy, but not the blocks and warps on an SM.",
    "halo": "Halo is the extra pixels loaded for each one written.",
    "instructions": "From the profile: instructions a pixel, and the barrier's share of stalls.",
}


def table(duels: Sequence[Duel]) -> Table:
    """Both rows of each, in the columns that some row fills."""
    rows = list(dict.fromkeys(row for duel in duels for row in duel))
    names = [name for name, cell in COLUMNS.items() if any(cell(row) != NONE for row in rows)]
    telling = words.varying(row.problem for row in rows if row.op == rows[0].op)

    def title(row: Row) -> str:
        more = words.only(row.problem, *{*telling} - {"radius"})
        return ", ".join(filter(None, (words.kernel(row.problem), more, row.case.name)))

    return Table(
        ["", *names],
        [[title(row), *(COLUMNS[name](row) for name in names)] for row in rows],
        [" ".join(NOTES[name] for name in names if name in NOTES)],
    )
