"""Line charts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pixbench.drawing.axes import Axis, Scale
from pixbench.drawing.gnuplot import MARKER_SIZE, WIDTH, Chart
from pixbench.drawing.look import NO_MARKER, Style
from pixbench.drawing.page import MARGIN, SMALL, Heading, Page, shorten, text_width

PLOT_HEIGHT = 340
KEY_PITCH, KEY_SAMPLE = 23, 34


class Point(NamedTuple):
    x: float
    y: float
    text: str = ""  # written beside it


class Series(NamedTuple):
    name: str
    style: Style
    points: Sequence[Point]


def _pen(style: Style) -> str:
    return f"linecolor rgb '{style.colour}' linewidth {style.width} dashtype {style.dash}"


def _marker(style: Style) -> str:
    shape = f"pointtype {style.marker} pointsize {MARKER_SIZE}"
    return f"{shape} linecolor rgb '{style.colour}' linewidth 1.6"


def _key(page: Page, series: Sequence[Series], left: float) -> None:
    """In the order in which the lines end, from the top."""
    for index, each in enumerate(sorted(series, key=lambda each: -max(each.points).y)):
        y = page.top + 10 + KEY_PITCH * index
        ends = f"from {page.at(left, y)} to {page.at(left + KEY_SAMPLE, y)}"
        page.commands.append(f"set arrow {ends} nohead {_pen(each.style)}")
        if each.style.marker != NO_MARKER:
            middle = page.at(left + KEY_SAMPLE / 2, y)
            page.commands.append(f"set label '' at {middle} front point {_marker(each.style)}")
        page.text(shorten(each.name), left + KEY_SAMPLE + 8, y, bold=each.style.width > 2)


def _plots(series: Series, x: Scale) -> list[tuple[str, list[str]]]:
    points, plots = sorted(series.points), []
    data = [f"{point.x:.6g} {point.y:.6g}" for point in points]
    if series.style.marker == NO_MARKER and len(points) == 1:
        data = [f"{end:.9g} {points[0].y:.6g}" for end in (x.low, x.high)]
    plots.append((f"with lines {_pen(series.style)}", data))
    if series.style.marker != NO_MARKER:
        plots.append((f"with points {_marker(series.style)}", data))
    return plots


def _point_texts(
    page: Page, series: Sequence[Series], x: Callable[[Point], float], y: Callable[[Point], float]
) -> None:
    """Each on the first side of its point that is free of markers and texts, if one is."""
    taken = [(x(point), y(point), 4.0) for each in series for point in each.points]
    for each in series:
        for point in sorted(point for point in each.points if point.text):
            reach = text_width(point.text, SMALL) / 2
            for right, down in ((-reach / 2, -16), (reach + 9, 0), (0, 17), (-reach - 9, 0)):
                u, v = x(point) + right, y(point) + down
                if all(abs(u - s) > reach + r or abs(v - t) > SMALL - 2 for s, t, r in taken):
                    taken.append((u, v, reach))
                    page.text(point.text, u, v, each.style.colour, SMALL, align="center")
                    break


def chart(heading: Heading, x_axis: Axis, y_axis: Axis, series: Sequence[Series]) -> Chart:
    """Some series must have a point. A lone point without a marker becomes a level line."""
    series = [each for each in series if each.points]
    points = [point for each in series for point in each.points]
    x, y = Scale(x_axis, [p.x for p in points]), Scale(y_axis, [p.y for p in points], 0.06)
    page = Page(heading, max(PLOT_HEIGHT, KEY_PITCH * len(series)))
    left = MARGIN + 32 + max(text_width(tick.text) for tick in y.ticks)
    key = WIDTH - MARGIN - KEY_SAMPLE - 8 - max(text_width(shorten(s.name)) for s in series)
    page.frame(left, key - 20, x_axis.label)
    page.text(y_axis.label, MARGIN + 6, (page.top + page.bottom) / 2, align="center", upright=True)
    x.thin(key - 20 - left)
    page.commands += x.commands("x") + y.commands("y")
    _key(page, series, key)
    _point_texts(
        page,
        series,
        lambda p: left + x.fraction(p.x) * (key - 20 - left),
        lambda p: page.bottom - y.fraction(p.y) * (page.bottom - page.top),
    )
    return page.finish([plot for each in series for plot in _plots(each, x)])
