"""The card's own ceilings, and the roofline that they make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench.drawing import lines, look
from pixbench.drawing.axes import Axis
from pixbench.drawing.lines import Point, Series
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter, floor_line
from pixbench.results import Problem, Row, Run
from pixbench.text import Table, byte_size, figure, side_by_side

# Greys, because a colour means a variant.
MEMORY = {
    "copy": look.Style(look.INK, look.CIRCLE, width=2),
    "read": look.Style(look.MUTED, look.UP - 1, look.DASHED),
    "write": look.Style(look.MUTED, look.SQUARE - 1, look.DOTTED),
}
SPLIT_PRODUCTS = 3  # of halves, for one with the accuracy of FP32
BUS = {"upload": (look.INK, look.UP), "download": (look.MUTED, look.DOWN)}


def probes(run: Run, op: str, column: str = "bytes") -> list[Row]:
    """The rows that measure `column`, cold where there is a choice."""
    rows = ranking.in_order(row for row in run.probes(op) if row.number(column))
    return [row for row in rows if row.problem.cache == "cold"] or rows


def ceiling(rows: Sequence[Row], column: str = "bytes") -> float | None:
    """The best rate at the largest size, where the cache helps least."""
    return max(((row.number(column) or 0, row.rate(column)) for row in rows), default=(0, None))[1]


def arithmetic(run: Run, op: str) -> float | None:
    """The ceiling of `fma` or `tensor`, in GFLOP/s."""
    return ceiling(probes(run, op, "flops"), "flops")


def _ceilings(run: Run) -> Iterator[tuple[str, float | None]]:
    for op in MEMORY:
        if rows := probes(run, op):
            moved = byte_size(max(row.number("bytes") or 0 for row in rows))
            yield f"{op}, moving {moved}, GB/s", ceiling(rows)
    for op, name in (("fma", "FP32 multiply-add"), ("tensor", "FP16 on the tensor cores")):
        if rate := arithmetic(run, op):
            yield f"{name}, TFLOP/s", rate / 1e3
    if run.launch:
        yield "empty launch, µs", run.launch
    for op in BUS:
        for variant, rows in ranking.group(probes(run, op), lambda row: row.variant).items():
            yield f"{op}, {variant}, GB/s", ceiling(rows)


def table(runs: Sequence[Run], names: Sequence[str]) -> Table:
    cards = [{name: [figure(value)] for name, value in _ceilings(run)} for run in runs]
    note = "The fastest launch shape at the largest size. A copy counts bytes read and written."
    return side_by_side("ceiling", [""], list(zip(names, cards)), [note])


def _rates(rows: Sequence[Row]) -> list[Point]:
    sizes = ranking.group(rows, lambda row: row.number("bytes") or 0)
    return [Point(size / 1e6, max(r.rate("bytes") for r in each)) for size, each in sizes.items()]


def _bandwidth_chart(
    plotter: Plotter, heading: Heading, series: Sequence[Series], caption: str
) -> Iterator[Exhibit]:
    if any(each.points for each in series):
        title = f"{heading.title} on {words.device(plotter.run.rows)}"
        heading = Heading(heading.name, title, heading.subtitle)
        axes = Axis("bytes moved (MB)", log=True), Axis("bandwidth (GB/s)")
        yield Exhibit(lines.chart(heading, *axes, series), caption)


def bandwidth(plotter: Plotter) -> Iterator[Exhibit]:
    yield from _bandwidth_chart(
        plotter,
        Heading("bandwidth", "Memory bandwidth by size", "The best launch shape at each size."),
        [Series(op, style, _rates(probes(plotter.run, op))) for op, style in MEMORY.items()],
        "A small job ends before the memory is at full speed, which is why every case has a floor "
        "measured at its own size. Writes that are still in L2 when the clock stops count as done.",
    )


def transfers(plotter: Plotter) -> Iterator[Exhibit]:
    series = []
    for op, (colour, marker) in BUS.items():
        for kind, rows in ranking.group(probes(plotter.run, op), lambda row: row.variant).items():
            style = look.Style(colour, marker)
            if kind != "pinned":
                style = look.Style(colour, marker - 1, look.DASHED)
            series.append(Series(f"{op}, {kind}", style, _rates(rows)))
    yield from _bandwidth_chart(
        plotter,
        Heading("transfers", "Host transfers by size", "Between the host's memory and the card's."),
        series,
        "No kernel's time includes these copies. Set them beside the card's own bandwidth to see "
        "what it costs to fetch an image for a single operation.",
    )


def _roof(plotter: Plotter, intensities: Sequence[float]) -> tuple[Series, str] | None:
    memory = ceiling(probes(plotter.run, "copy"))
    fma, halves = arithmetic(plotter.run, "fma"), arithmetic(plotter.run, "tensor")
    if not memory or not fma:
        return None
    rate = max(fma, (halves or 0) / SPLIT_PRODUCTS)
    ridge = rate / memory
    corners = (min(*intensities, ridge) / 1.5, ridge, max(*intensities, ridge) * 1.5)
    roof = Series("roof", look.FLOOR, [Point(x, min(rate, x * memory) / 1e3) for x in corners])
    unit = "" if rate == fma else ", a third of the tensor cores' rate"
    return roof, f"The roof: {figure(memory)} GB/s copied, {figure(rate / 1e3)} TFLOP/s{unit}."


def roofline(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    """For an operation that counts its flops. Without the card's ceilings, floors are the roof."""
    rows = [r for r in op.along("radius") if r.timed and r.number("flops") and r.number("bytes")]
    if not rows or op.on_cpu:
        return
    work = {row.problem: row.record.numbers for row in rows}

    def point(problem: Problem, us: float, text: str = "") -> Point:
        flops = work[problem]["flops"]
        return Point(flops / work[problem]["bytes"], flops / us / 1e6, text)

    tops = [min(each, key=lambda row: row.us) for each in ranking.by_problem(rows).values()]
    series = plotter.series(
        rows, lambda r: point(r.problem, r.us, f"r={r.problem.radius}" * (r in tops))
    )
    intensities = [p.x for each in series for p in each.points]
    roof, extra = _roof(plotter, intensities) or (floor_line(rows, point), "")
    heading = plotter.heading(op, "roofline", "roofline", "radius", extra=extra)
    x_axis = Axis("arithmetic intensity (FLOP per compulsory byte)", log=True)
    yield Exhibit(
        lines.chart(
            heading, x_axis, Axis("rate at FP32's accuracy (TFLOP/s)", log=True), [roof, *series]
        ),
        "Each point is one radius. Under the slope of the dashed roof, memory sets the floor; "
        "under its level part, arithmetic.",
    )
