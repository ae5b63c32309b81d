"""Draws each speed-up beside the ratio of the floors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pixbench.comparing import pairs
from pixbench.comparing.pairs import Comparison
from pixbench.drawing import bars, look
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.gnuplot import Chart
from pixbench.drawing.page import Heading
from pixbench.plotting import frames, operation, ranking, words
from pixbench.plotting.operation import Operation
from pixbench.results import Row, Run
from pixbench.text import figure

MARK_NOTE = "The black stroke is the ratio of the two floors: what a kernel at the floor gains."
BOUNDS = {"fma": "FMA floor", "tensor": "tensor floor"}


class Panel(NamedTuple):
    """A group of bars, one for each variant among some of the baseline's rows."""

    caption: Sequence[str]
    rows: Sequence[Row]


def _typical(op: Operation) -> Iterator[Panel]:
    """The operation's usual problem, and its largest radius too if another floor binds there."""
    usual, widest = op.along(), list(ranking.by_problem(op.along("radius")).values())[-1]
    differs = widest[0].text("floor_kind") != usual[0].text("floor_kind")
    for rows in (usual, widest) if differs else (usual,):
        p = rows[0].problem
        name = f"{p.op} r={p.radius}" if p.radius else p.op
        plain = ("input",) * (p.input == "noise") + ("cache",) * (p.cache == "cold")
        bound = [name for kind, name in BOUNDS.items() if kind == rows[0].text("floor_kind")]
        yield Panel([name, words.setting(p, "radius", *plain), *bound], ranking.finalists(rows))


def _every_variant(op: Operation) -> Panel:
    rows = op.along("radius", "channels", "input", "mask")
    return Panel([op.name, op.focus.size], rows)


def _bars(panel: Panel, comparisons: Sequence[Comparison]) -> list[bars.Bar]:
    styles = look.styles(row.variant for row in comparisons[0].before.rows)
    variants, wanted = [row.variant for row in panel.rows], set(panel.rows)
    means = [
        (mean, f", {each.after.label}" if len(comparisons) > 1 else "")
        for each in comparisons
        for mean in pairs.means(pair for pair in each.pairs if pair.before in wanted)
    ]
    return [
        bars.Bar(
            mean.variant + words.APPROXIMATE * mean.approximate + run,
            styles[mean.variant],
            mean.speed_up,
            words.factor(mean.speed_up),
            mark=mean.floor_ratio,
            hollow=mean.approximate,
        )
        for mean, run in sorted(means, key=lambda each: variants.index(each[0].variant))
    ]


def _chart(
    name: str, subtitle: str, panels: Sequence[Panel], comparisons: Sequence[Comparison], zoom: int
) -> Chart:
    runs = [comparisons[0].before, *(each.after for each in comparisons)]
    devices = list(dict.fromkeys(run.device for run in runs))
    old, *new = devices if len(devices) == len(runs) else [run.label for run in runs]
    if len(devices) < len(runs):
        subtitle += f" On {' and '.join(devices)}."
    groups = [bars.Group(_bars(panel, comparisons), panel.caption) for panel in panels]
    notes = [MARK_NOTE] * any(bar.mark for group in groups for bar in group.bars)
    heading = Heading(name, f"{' and '.join(new)} against {old}", subtitle, notes)
    axis = Axis(f"speed-up over {runs[0].label} (ratio of median times)", suffix="×")
    return bars.chart(heading, axis, groups, Tick(1, "no gain"), zoom)


def charts(comparisons: Sequence[Comparison]) -> list[Chart]:
    """Empty where no image operation is timed in two runs. The comparisons share one baseline."""
    shared = dict.fromkeys(pair.before for each in comparisons for pair in each.pairs)
    ops = operation.operations(Run("", list(shared)))
    if not ops:
        return []
    typical = [panel for op in operation.headliners(ops) for panel in _typical(op)]
    everything = [_every_variant(op) for op in ops]
    return [
        _chart("comparison", "Which kernels gain, and which do not.", typical, comparisons, 2),
        _chart(
            "comparison-variants",
            "Every variant: the geometric mean of its cases at one size.",
            everything,
            comparisons,
            1,
        ),
    ]


def streams(runs: Sequence[Run]) -> Iterator[Chart]:
    """How many streams each card holds, where some run has timed frames."""
    problem = frames.focus(runs)
    if problem is None:
        return
    groups = []
    for from_host, source in frames.SOURCES.items():
        own = [
            bars.Bar(
                run.label,
                frames.style(row),
                frames.rate(row) / frames.VIDEO_RATE,
                f"{frames.streams(row):,} ({figure(frames.rate(row))} frames/s)",
            )
            for run in runs
            if (row := frames.best(run, problem, from_host))
        ]
        groups += [bars.Group(own, [source])] if own else []
    heading = Heading(
        "streams",
        f"{problem.size} streams at {frames.VIDEO_RATE} frames a second",
        f"{words.setting(problem, 'size', 'cache')}. Each card at its fastest variant.",
    )
    yield bars.chart(heading, Axis("streams"), groups)
