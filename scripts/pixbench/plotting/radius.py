"""Charts whose x axis is the radius. Each function yields its chart where the rows allow one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pixbench.drawing import lines, look
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.lines import Point, Series
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation, block_pairs
from pixbench.plotting.plotter import Exhibit, Plotter, floor_line
from pixbench.results import Row

BEST_BLOCK = "Each variant at its faster block."


def _x(radius: int) -> float:
    """Radius 0 stands one step left of radius 1 on the logarithmic axis."""
    return radius or 0.5


def _axis(op: Operation, series: Sequence[Series]) -> Axis:
    counts = Counter(point.x for each in series for point in each.points)
    ticks = [Tick(x, str(int(x))) for x in sorted(counts, key=lambda x: (-counts[x], x))]
    return Axis(f"radius ({op.facts.radius_unit})", log=True, ticks=ticks)


def _level(name: str, style: look.Style, y: float, series: Sequence[Series]) -> Series:
    return Series(name, style, [Point(min(p.x for each in series for p in each.points), y)])


def _remark(op: Operation, direction: str) -> str:
    blocks = BEST_BLOCK if block_pairs(op.along("radius")) else ""
    return f"{direction} is faster. {blocks}"


def time(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    rows = op.along("radius")
    series = [
        floor_line(rows, lambda problem, us: Point(_x(problem.radius), us)),
        *plotter.series(rows, lambda row: Point(_x(row.problem.radius), row.us)),
    ]
    heading = plotter.heading(op, "time", "time by radius", "radius", extra=_remark(op, "Lower"))
    yield Exhibit(
        lines.chart(heading, _axis(op, series), Axis("time (µs)", log=True, least_span=10), series),
        "Both axes are logarithmic, so the slope tells the method: a kernel that visits the whole "
        "window climbs twice as steeply as one that visits a row and a column, and a level line "
        "does not feel the radius at all.",
    )


def speed_up(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    rows = op.along("radius")
    bases = {problem: ranking.textbook(each) for problem, each in ranking.by_problem(rows).items()}
    base = next(filter(None, bases.values()), None)

    def point(row: Row) -> Point | None:
        start = bases[row.problem]
        if start is None or start.variant == row.variant:
            return None
        return Point(_x(row.problem.radius), start.us / row.us)

    series = plotter.series(rows, point)
    if base is None or not any(each.points for each in series):
        return
    level = _level(base.variant, plotter.style(base)._replace(marker=look.NO_MARKER), 1, series)
    subject = f"speed-up over {base.variant}"
    heading = plotter.heading(op, "speedup", subject, "radius", extra=_remark(op, "Higher"))
    y_axis = Axis(f"speed-up ({base.variant}'s time / time)", log=True, suffix="×")
    yield Exhibit(
        lines.chart(heading, _axis(op, series), y_axis, [level, *series]),
        "Above the level line a technique pays for itself; below it, the textbook kernel wins.",
    )


def _share(row: Row) -> Point | None:
    return Point(_x(row.problem.radius), 100 * row.share) if row.share else None


def _other_channels(plotter: Plotter, op: Operation) -> Iterator[Series]:
    rows = [row for row in op.along("radius", "channels") if row.role == "tuned"]
    counts = ranking.group(rows, lambda row: row.problem.channels)
    others = [counts[count] for count in sorted(counts) if count != op.focus.channels]
    for each, dash in zip(others, (look.DASHED, look.DASH_DOT)):
        for line in plotter.series(each, _share):
            name = f"{line.name}, {words.channels(each[0].problem)}"
            yield Series(name, line.style._replace(dash=dash, width=1.4), line.points)


def share(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    series = [*_other_channels(plotter, op), *plotter.series(op.along("radius"), _share)]
    if not any(each.points for each in series):
        return
    heading = plotter.heading(
        op, "share", "share of the floor", "radius", extra=_remark(op, "Higher")
    )
    y_axis = Axis("share of the floor (floor's time / time)", suffix="%")
    yield Exhibit(
        lines.chart(
            heading, _axis(op, series), y_axis, [_level("floor", look.FLOOR, 100, series), *series]
        ),
        "At 100% a kernel is as fast as the compulsory work alone, so the gap above a line is all "
        "that tuning could still win. This score compares across cards.",
    )


def blocks(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    pairs = dict(block_pairs(op.along("radius")))
    if not pairs:
        return
    first, second = (row.case.block for row in next(iter(pairs.items())))
    series = plotter.series(
        list(pairs), lambda row: Point(_x(row.problem.radius), pairs[row].us / row.us)
    )
    extra = f"Above the dashed line {first} is faster; below it, {second}."
    heading = plotter.heading(op, "blocks", f"{first} against {second}", "radius", extra=extra)
    blocked = [row for row in op.along("radius") if row.case.block in (first, second)]
    heading = replace(heading, notes=words.caveats(blocked))
    y_axis = Axis(f"time with {second} / time with {first}", log=True, suffix="×")
    level = _level("same time", look.FLOOR, 1, series)
    yield Exhibit(
        lines.chart(heading, _axis(op, series), y_axis, [level, *series]),
        "A larger block loads less halo for each pixel, which counts for more as the radius grows. "
        "It also leaves fewer blocks on a multiprocessor to work while one waits at a barrier.",
    )
