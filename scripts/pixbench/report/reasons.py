"""The figures that stand beside a difference in time. The rows cannot say which one causes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pixbench.plotting import ranking, words
from pixbench.profiling import stored
from pixbench.report.row_pairs import RowPair
from pixbench.results import Row
from pixbench.text import NONE, Table, figure, percent


def _occupancy(row: Row) -> float | None:
    """For rows that do not count their warps."""
    return None if row.number("warps_per_sm") else row.number("occupancy")


def _next_step(row_pair: RowPair) -> str:
    """The command for the counters that the rows lack. A user's kernel would need its file."""
    if all(map(stored.has_counters, row_pair)) or any(row.role != "ladder" for row in row_pair):
        return ""
    p = row_pair.base.problem
    variables = {
        "OP": [p.op],
        "VARIANT": [row.variant for row in row_pair],
        "BLOCK": [row.case.block for row in row_pair if ranking.shape(row)],
        "RADIUS": [str(p.radius)] * bool(p.radius),
        "SIZE": [p.size],
        "CHANNELS": [str(p.channels)],
    }
    given = (f"{name}={','.join(dict.fromkeys(each))}" for name, each in variables.items() if each)
    return f"For counters, give this run's LABEL to: make profile {' '.join(given)}"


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
    "achieved occupancy": _shown(stored.ACHIEVED, percent),
}
NOTES = {
    "blocks": "Blocks and warps are those that fit on one SM together.",
    "occupancy": "These rows give occupancy, but not the blocks and warps on an SM.",
    "halo": "Halo is the extra pixels loaded for each one written.",
    "instructions": "From the profile: instructions a pixel, and the barrier's share of stalls.",
}


def table(row_pairs: Sequence[RowPair]) -> Table:
    """Both rows of each, in the columns that some row fills."""
    rows = list(dict.fromkeys(row for row_pair in row_pairs for row in row_pair))
    names = [name for name, cell in COLUMNS.items() if any(cell(row) != NONE for row in rows)]
    telling = words.varying(row.problem for row in rows if row.op == rows[0].op)

    def title(row: Row) -> str:
        more = words.only(row.problem, *{*telling} - {"radius"})
        return ", ".join(filter(None, (words.kernel(row.problem), more, row.case.name)))

    return Table(
        ["", *names],
        [[title(row), *(COLUMNS[name](row) for name in names)] for row in rows],
        [
            " ".join(NOTES[name] for name in names if name in NOTES),
            *[*filter(None, map(_next_step, row_pairs))][:1],
        ],
    )
