"""Which card is faster, and why: the scoreboard for the terminal, and the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from pixbench.comparing import charts, costs, limits, listing
from pixbench.comparing.pairs import Comparison
from pixbench.comparing.scoreboard import WITH_WORDS, Board
from pixbench.plotting import ceilings, energy, frames
from pixbench.plotting.plotter import Exhibit
from pixbench.report import layout
from pixbench.report.layout import Part, element
from pixbench.results import Run
from pixbench.text import listed, wrapped

LABEL = "Choosing a card"
MOST_LINES = 60
TERMS = (
    "Textbook kernels have one thread a pixel, a peer is a library such as NPP or PyTorch, and "
    "tuned is pixbench's own. Only peers that the runs share compete, and across commits only by "
    "the same algorithm. Images are noise, at 8k unless a size is named, on the card, with cold L2."
)
WORDS = (
    "Beside a time stands its limit, where a run on half of the SMs found it. Beside a speed-up "
    "stands the ceiling that it follows: at this case's size that ceiling gains as much, to within "
    f"{limits.FOLLOWS:.0%}. sm is the multiprocessors, memory is DRAM, and mixed means none does."
)


def may_replace(path: Path) -> bool:
    """Not a run's report, which has the same name."""
    return not path.is_file() or element("p", LABEL, "label").encode() in path.read_bytes()


def warnings(runs: Sequence[Run]) -> Iterator[str]:
    for text, has in (("wrong or failed", "failed"), ("timed beside another process", "contended")):
        counts = {run.name: sum(getattr(row, has) for row in run.rows) for run in runs}
        if those := [f"{count:,} in {name}" for name, count in counts.items() if count]:
            yield f"Cases that were {text}: {listed(those)}."
    yield from listing.provenance(runs).notes


def _accuracy(board: Board) -> list[str]:
    return [limits.accuracy(board.base, run) for run in board.others]


def _totals(comparisons: Sequence[Comparison]) -> list[str]:
    return [f"{listing.title(each)}, {listing.totals(each)}" for each in comparisons]


def _streams(runs: Sequence[Run]) -> list[str]:
    return [frames.capacity(runs, from_host) for from_host in frames.SOURCES]


def terminal(board: Board, comparisons: Sequence[Comparison]) -> str:
    """After the board come as many of the lesser answers as fit."""
    runs = board.given
    lines = [*wrapped(board.answer()), "", *board.cards().plain().splitlines(), ""]
    lines += [*board.cases().plain().splitlines(), ""]
    lines += wrapped([*warnings(runs), *(costs.sentence(runs, host) for host in frames.SOURCES)])
    lesser = [*_accuracy(board), *_totals(comparisons)] if len(runs) <= WITH_WORDS else []
    for more in (wrapped([text]) for text in (*lesser, *_streams(runs))):
        lines += more if len(lines) + len(more) < MOST_LINES else []
    return "\n".join([*lines, "--all lists every case, and --summary each variant's mean.\n"])


def _costs(runs: Sequence[Run]) -> str:
    if table := layout.table(costs.table(runs)):
        prices = (
            f"{run.price:,.{2 if round(run.price, 2) == run.price else 4}f} on {run.name}"
            for run in runs
            if run.price
        )
        return element("p", f"An hour costs {listed(prices)}. A million frames then cost:") + table
    hint = "For the cost of a million frames, give each card's price an hour: --price LABEL=2.50."
    return element("p", hint) if frames.focus(runs) else ""


def page(
    board: Board, comparisons: Sequence[Comparison], drawn: Sequence[Exhibit], folder: Path
) -> str:
    """The charts have been drawn in `folder`."""
    runs = board.given
    figures = {each.chart.name: layout.figure(each, folder) for each in drawn}
    heat = charts.heat_map(board)
    scores = layout.bullets(board.answer()) + layout.table(board.cards())
    scores += layout.alerts(warnings(runs)) + figures.pop("comparison", "")
    why = element("p", WORDS, "note") + layout.bullets(_accuracy(board))
    streams = [*_streams(runs), *(costs.sentence(runs, host) for host in frames.SOURCES)]
    joules = energy.of_frames(runs), energy.of_kernels(runs)
    totals = layout.table(listing.provenance(runs)) + layout.bullets(_totals(comparisons))
    parts = [
        Part("scoreboard", "Scoreboard", scores + element("p", TERMS, "note"), True),
        Part("cases", "Case by case", heat and heat + why, True),
        Part(
            "ceilings",
            "Ceilings",
            layout.table(ceilings.table(runs)) + "".join(figures.values()),
            True,
        ),
        Part("streams", "Streams", layout.bullets(streams) + layout.table(frames.table(runs))),
        Part("cost", "Cost", _costs(runs)),
        Part("energy", "Energy", "".join(map(layout.table, joules))),
        Part("runs", "Runs", totals, not board.scores),
    ]
    title = listed((run.name for run in runs), "or") + "?"
    return layout.page(LABEL, title if len(runs) <= WITH_WORDS else f"{len(runs)} runs", "", parts)
