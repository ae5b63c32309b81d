"""The page for choosing a card. Its sentences are computed from the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from pixbench.comparing import costs, kernels, listing, verdicts
from pixbench.drawing.gnuplot import Chart
from pixbench.plotting import card, energy, frames, ranking, words
from pixbench.plotting.plotter import Exhibit
from pixbench.report import layout, streams
from pixbench.report.layout import Part, element
from pixbench.results import Row, Run
from pixbench.text import NONE, Table, figure, listed, percent, plural

LABEL = "Choosing a card"
STREAMS_NOTE = (
    f"A stream is {frames.VIDEO_RATE} frames a second. The count is what the fastest variant gets "
    "through, and leaves out decoding and encoding. Resident frames stay on the card, as after a "
    "hardware decoder. The speed of the link also depends on the machine that the card is in."
)
KERNELS_NOTE = "Medians of the tuned kernels, on noise that is already on the card, with a cold L2."


def may_replace(path: Path) -> bool:
    """Not a run's report, which has the same name."""
    return not path.is_file() or element("p", LABEL, "label").encode() in path.read_bytes()


def _lead(runs: Sequence[Run], from_host: bool) -> str:
    """Of the fastest card over the next."""
    ranked = sorted(streams.standings(runs, from_host), key=lambda each: each[1].us)
    if len(ranked) < 2:
        return ""
    (leader, fastest), (second, slower) = ranked[:2]
    if ranking.noisy(fastest) or ranking.noisy(slower):
        return f"{leader.label} and {second.label} are {words.TOO_NOISY}."
    text = f"{leader.label} is {words.factor(slower.us / fastest.us)} as fast as {second.label}"
    if verdicts.judge(slower, fastest) != verdicts.FASTER:
        text += ", too small a lead for one run of each to confirm"
    return text + "."


def _summary(runs: Sequence[Run]) -> Iterator[str]:
    for from_host in frames.SOURCES:
        yield f"{streams.capacity(runs, from_host)} {_lead(runs, from_host)}".strip()
    for sentence in (costs.sentence, streams.energy):
        yield " ".join(filter(None, (sentence(runs, from_host) for from_host in frames.SOURCES)))
    yield from kernels.overall(runs)


def _absences(runs: Sequence[Run]) -> Iterator[str]:
    problem = frames.focus(runs)
    named = f" ({words.setting(problem, 'cache')})" if problem else ""
    streaming = [run for source in frames.SOURCES for run, _ in streams.standings(runs, source)]
    lacking = {
        f"No times of whole frames{named}, and so no streams or costs": [
            run for run in runs if not any(run is each for each in streaming)
        ],
        "No energy, which --energy reads": [run for run in runs if not energy.metered(run.rows)],
        "No times of the tuned kernels' headline cases": [
            r for r in runs if not kernels.sizes([r])
        ],
        "No price": [run for run in runs if not run.price and any(r.price for r in runs)],
    }
    for text, those in lacking.items():
        if those:
            yield f"{text}: {listed(run.label for run in those)}."


def _warnings(runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        if failed := sum(row.failed for row in run.rows):
            yield f"In {run.label}, {plural(failed, 'case')} gave a wrong result or an error."
        if contended := sum(row.contended for row in run.rows):
            cases = plural(contended, "case")
            yield f"In {run.label}, another process was on the card during {cases}."


def _streams(runs: Sequence[Run]) -> Table:
    def cells(run: Run) -> dict[Row, Sequence[str]]:
        return {
            row: [
                f"{frames.streams(row):,}",
                figure(frames.rate(row)),
                percent(row.share),
                row.text("floor_kind") or NONE,
            ]
            for row in frames.winners(run)
        }

    columns = ["streams", "frames/s", "of the floor", "floor from"]
    return frames.lines(runs, columns, cells, STREAMS_NOTE, frames.source)


def _costs(runs: Sequence[Run]) -> str:
    if table := layout.table(costs.table(runs)):
        prices = (
            f"{run.price:,.{2 if round(run.price, 2) == run.price else 4}f} on {run.label}"
            for run in runs
            if run.price
        )
        return element("p", f"An hour costs {listed(prices)}. A million frames then cost:") + table
    hint = "For the cost of a million frames, give each card's price an hour: --price LABEL=2.50."
    return element("p", hint) if frames.focus(runs) else ""


def _kernels(runs: Sequence[Run]) -> str:
    text = "".join(
        element("h3", size) + layout.table(kernels.table(runs, size))
        for size in kernels.sizes(runs)
    )
    return text and element("p", KERNELS_NOTE, "note") + text


def page(runs: Sequence[Run], drawn: Sequence[Chart], folder: Path) -> str:
    """The charts have been drawn in `folder`."""
    charts = {chart.name: layout.figure(Exhibit(chart, ""), folder) for chart in drawn}
    labels = [run.label for run in runs]
    variants = layout.table(frames.table(runs))
    joules = energy.of_frames(runs), energy.of_kernels(runs)
    parts = [
        Part("summary", "In short", layout.bullets(_summary(runs))),
        Part(
            "streams",
            "Streams",
            charts.get("streams", "")
            + layout.table(_streams(runs))
            + (variants and element("h3", "Every variant, with its latency") + variants),
        ),
        Part("cost", "Cost", _costs(runs)),
        Part("energy", "Energy", "".join(map(layout.table, joules))),
        Part("kernels", "Kernels", _kernels(runs)),
        Part("speed-ups", "Speed-ups", charts.get("comparison", "")),
        Part("ceilings", "Ceilings", layout.table(card.table(runs, labels))),
    ]
    header = layout.table(listing.provenance(runs)) + layout.alerts(
        [*_warnings(runs), " ".join(_absences(runs))]
    )
    return layout.page(LABEL, listed(labels, "or") + "?", header, parts)
