"""Line charts of one operation: against the radius, any other swept number, and the size."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pixbench.drawing import lines, look
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.lines import Point, Series
from pixbench.plotting import ranking
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter, file_name
from pixbench.results import RANGE, SIZE_NAMES, Problem, Row

TIME = Axis("time (µs)", log=True, least_span=10)
EVERY_RADIUS = (
    "Points stand on both sides of every radius at which tuned changes kernel, so a cliff would "
    "show as a step. The Python peers, which can be faster on wide windows, are not in this sweep."
)
TWINS = 0.02  # sizes this close would be drawn at one place


def _series(
    plotter: Plotter, rows: Sequence[Row], point: Callable[[Problem, float], Point]
) -> list[Series]:
    """The floor, and each variant."""
    floors = {problem: ranking.floor(each) for problem, each in ranking.by_problem(rows).items()}
    return [
        Series("floor", look.FLOOR, [point(p, us) for p, us in floors.items() if us]),
        *plotter.series(rows, lambda row: point(row.problem, row.us)),
    ]


def _by_value(
    plotter: Plotter, op: Operation, name: str, values: dict[Row, float], kind: str, caption: str
) -> Exhibit:
    """The axis is logarithmic, unless a value is 0 or less: then they stand at equal steps."""
    order = sorted(set(values.values()))
    log = order[0] > 0
    place = {row.problem: value if log else order.index(value) + 1 for row, value in values.items()}
    counts = Counter(Tick(place[row.problem], f"{value:g}") for row, value in values.items())
    unit = f" ({op.facts.radius_unit})" * (name == "radius")
    axis = Axis(name + unit, log=log, ticks=sorted(counts, key=lambda t: (-counts[t], t)))
    subject = "every radius" if kind == "range" else f"time by {name}"
    heading = plotter.heading(op, kind, subject, [*values], "Lower is faster.")
    series = _series(plotter, [*values], lambda problem, us: Point(place[problem], us))
    return Exhibit(lines.chart(heading, axis, TIME, series), caption)


def times(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    for name, values in op.swept().items():
        kind = "time" if name == "radius" else f"by-{file_name(name)}"
        yield _by_value(plotter, op, name, values, kind, "Each variant is at its fastest block.")


def every_radius(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    """Of the rows of --range, on one image."""
    rows = [row for row in plotter.run.rows if (row.op, row.problem.sweep) == (op.name, RANGE)]
    if op.focus.sweep != RANGE and any(row.timed for row in rows):
        for values in Operation(rows).swept().values():
            yield _by_value(plotter, op, "radius", values, "range", EVERY_RADIUS)


def throughput(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    rows = [*op.along("size"), *op.along("size", cpu=True) * (not op.on_cpu)]
    timed = {row.problem for row in rows if row.timed and row.walks_image}
    sizes: dict[str, int] = {}
    for p in sorted(timed, key=lambda p: ((p.width, p.height) not in SIZE_NAMES, p)):
        if not any(math.isclose(p.pixels, other, rel_tol=TWINS) for other in sizes.values()):
            sizes[p.size] = p.pixels
    if len(sizes) < 2:
        return
    rows = [row for row in rows if row.problem.size in sizes or not row.timed]
    ticks = [Tick(pixels, f"{size} ({pixels / 1e6:.2g})") for size, pixels in sizes.items()]
    yield Exhibit(
        lines.chart(
            plotter.heading(op, "size", "throughput by size", rows, "Higher is faster."),
            Axis("image size (megapixels)", log=True, ticks=ticks),
            Axis("throughput (gigapixels/s)", log=True, least_span=5),
            _series(plotter, rows, lambda p, us: Point(p.pixels, p.pixels / us / 1e3)),
        ),
        "A level line means that time grows in proportion to the pixels. A line that climbs is "
        "still paying off the fixed cost of starting the work.",
    )
