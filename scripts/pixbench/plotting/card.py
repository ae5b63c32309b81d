"""Charts of the ceilings: each level of memory on any number of cards, and the roofline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pixbench.drawing import lines, look
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.lines import Point, Series
from pixbench.drawing.page import Heading
from pixbench.plotting import ceilings, ranking, words
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import Row, Run
from pixbench.text import figure, listed

SLOPES, LEVELS = {"copy": "DRAM", "l2": "L2"}, {"fma": "FP32", "tensor": "FP16 tensor"}
LEVEL = look.Style("#8a949e", look.NO_MARKER, width=2)


def _levels(
    runs: Sequence[Run], probe: str, value: Callable[[Row], float], heading: Heading, axis: str
) -> Iterator[Exhibit]:
    series = []
    for run, style in zip(runs, look.cards()):
        rows = ceilings.by_working_set(ceilings.probes(run, probe))
        series.append(Series(run.name, style, [Point(n, value(row)) for n, row in rows.items()]))
    if sizes := [point.x for each in series for point in each.points]:
        ticks = [
            Tick(4**n, f"{4 ** (n % 5)} {('B', 'KiB', 'MiB', 'GiB')[n // 5]}")
            for n in range(20)
            if min(sizes) <= 4**n <= max(sizes)
        ]
        x_axis = Axis("working set", log=True, ticks=ticks)
        if lacking := [each.name for each in series if not each.points]:
            heading = replace(heading, notes=[f"Not measured in {listed(lacking)}."])
        yield Exhibit(lines.chart(heading, x_axis, Axis(axis), series), "")


def memory(runs: Sequence[Run]) -> Iterator[Exhibit]:
    """Runs from before the probe `l2` have only reads with a cold cache."""
    cards = f" on {words.device(runs[0].rows)}" * (len(runs) == 1)
    probe, how = "l2", "Repeated reads that bypass L1. The fall is where the data outgrows L2."
    if not any(run.probes(probe) for run in runs):
        probe, how = "read", "One read from a cold cache. The launch slows the small ones."
    heading = Heading("bandwidth", f"Bandwidth by working set{cards}", f"{how} Higher is faster.")
    yield from _levels(runs, probe, ceilings.rate_of, heading, "bandwidth (GB/s)")
    how = "One load that waits for the last. The steps are L1, L2 and DRAM. Lower is faster."
    heading = Heading("latency", f"Latency by working set{cards}", how)
    yield from _levels(
        runs, "latency global", lambda row: row.number("latency_ns") or 0, heading, "latency (ns)"
    )


def _roofs(run: Run, intensities: Sequence[float]) -> Iterator[Series]:
    """Each ends where it meets the highest roof of the other kind."""
    slopes, levels = (
        {name: rate / 1e3 for probe, name in kind.items() if (rate := ceilings.rate(run, probe))}
        for kind in (SLOPES, LEVELS)
    )
    if not slopes or not levels:
        return
    ridges = [level / slope for level in levels.values() for slope in slopes.values()]
    left, right = min(*intensities, *ridges) / 2, max(*intensities, *ridges) * 2
    top, steepest = max(levels.values()), max(slopes.values())
    for (name, slope), dash in zip(slopes.items(), (look.SOLID, look.DASHED)):
        ends = [Point(left, left * slope), Point(top / slope, top)]
        yield Series(f"{name}, {figure(slope)} TB/s", look.FLOOR._replace(dash=dash), ends)
    for (name, level), dash in zip(levels.items(), (look.DASH_DOT, look.SOLID)):
        ends = [Point(level / steepest, level), Point(right, level)]
        yield Series(f"{name}, {figure(level)} TFLOP/s", LEVEL._replace(dash=dash), ends)


def roofline(plotter: Plotter) -> Iterator[Exhibit]:
    """With the finalists of the operations that count their flops."""
    series, settings = [], []
    for op in plotter.operations:
        rows = [r for r in op.along("radius") if r.number("flops") and r.number("bytes")]
        names = {row.variant for row in ranking.finalists(op.along())}
        rows = [row for row in rows if row.variant in names and not op.on_cpu]

        def point(row: Row) -> Point:
            text = words.window(row.problem) * (row.role == "tuned")
            return Point(row.rate("flops") / row.rate("bytes"), row.rate("flops") / 1e3, text)

        series += [
            each._replace(name=f"{op.name} {each.name}") for each in plotter.series(rows, point)
        ]
        settings += [f"{op.name}: {words.setting(op.focus, 'radius')}."] * bool(rows)
    if roofs := list(_roofs(plotter.run, [1, *(p.x for each in series for p in each.points)])):
        title = f"Roofline of {words.device(plotter.run.rows)}"
        axes = (
            Axis("arithmetic intensity (FLOP per compulsory byte)", log=True),
            Axis("rate (TFLOP/s)", log=True),
        )
        yield Exhibit(
            lines.chart(Heading("roofline", title, " ".join(settings)), *axes, roofs + series),
            "Points count the operations of the definition. A kernel passes the FP32 roof only on "
            "the tensor cores, where FP32's accuracy takes three FP16 products, or by an algorithm "
            "that needs fewer operations.",
        )
