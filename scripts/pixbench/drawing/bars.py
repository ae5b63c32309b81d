"""Horizontal bars, in groups. Their length is always a speed, so longer is faster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pixbench.drawing.axes import Axis, Scale, Tick
from pixbench.drawing.gnuplot import WIDTH, Chart
from pixbench.drawing.look import FLOOR, GRID, INK, MUTED, Style, ink_on
from pixbench.drawing.page import MARGIN, SMALL, Heading, Page, shorten, text_width

PITCH, THICKNESS, GAP = 19, 16, 14
GROUP_SIZE = 16


@dataclass(frozen=True)
class Bar:
    name: str
    style: Style
    length: float
    text: str = ""  # at its end
    hollow: bool = False


@dataclass(frozen=True)
class Group:
    bars: Sequence[Bar]
    left: Sequence[str] = ()  # a name, then smaller lines
    right: Sequence[str] = ()  # the same, in the colour of the last bar

    @property
    def height(self) -> int:
        return PITCH * max(len(self.bars), len(self.left), len(self.right)) + GAP


def _column_width(blocks: Sequence[Sequence[str]]) -> float:
    return max(
        (
            text_width(shorten(line), SMALL if index else GROUP_SIZE) + 12
            for lines in blocks
            for index, line in enumerate(lines)
        ),
        default=0,
    )


def _block(page: Page, lines: Sequence[str], x: float, middle: float, colour: str) -> None:
    for index, line in enumerate(map(shorten, lines)):
        y = middle + (PITCH - 1) * (index - (len(lines) - 1) / 2)
        if index:
            page.text(line, x, y, MUTED, SMALL)
        else:
            page.text(line, x, y, colour, GROUP_SIZE, bold=True)


def text_edge(start: float, end: float, width: float, line: float) -> tuple[float, bool]:
    """Where a bar's text goes so that the upright `line` does not run through it.

    Gives its right edge and True if it fits in the bar, else its left edge and False.
    """
    edge = line if end - width < line < end else end
    if edge - start > width:
        return edge, True
    return line if end < line < end + width else end, False


@dataclass(frozen=True)
class _Plot:
    page: Page
    scale: Scale
    left: float
    right: float

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * self.scale.fraction(value)

    def stroke(self, start: tuple[float, float], end: tuple[float, float], pen: str) -> None:
        ends = f"from {self.page.at(*start)} to {self.page.at(*end)}"
        self.page.commands.append(f"set arrow {ends} nohead {pen}")

    def bar(self, bar: Bar, y: float, reference: Tick | None) -> tuple[str, list[str]]:
        colour, bold = bar.style.colour, bar.style.width > 2
        start, end = self.left, self.x(bar.length)
        self.page.text(shorten(bar.name), self.left - 8, y, INK, SMALL, bold=bold, align="right")
        line = self.x(reference.value if reference else 0)
        edge, inside = text_edge(start, end, text_width(bar.text, SMALL) + 12, line)
        if inside:
            ink = INK if bar.hollow else ink_on(colour)
            self.page.text(bar.text, edge - 6, y, ink, SMALL, bold=bold, align="right")
        else:
            self.page.text(bar.text, edge + 6, y, INK, SMALL, bold=bold)
        fill = "empty" if bar.hollow else "solid noborder"
        # However small its value, a bar stays visible.
        stop = max(bar.length, self.scale.high / 400)
        box = (0, y, 0, stop, y - THICKNESS / 2, y + THICKNESS / 2)
        clause = f"using 1:2:3:4:5:6 with boxxyerror linecolor rgb '{colour}' fillstyle {fill}"
        return clause, [" ".join(f"{value:.6g}" for value in box)]

    def reference(self, line: Tick) -> None:
        x, page = self.x(line.value), self.page
        pen = f"front linecolor rgb '{FLOOR.colour}' linewidth {FLOOR.width} dashtype {FLOOR.dash}"
        self.stroke((x, page.top), (x, page.bottom), pen)
        page.text(shorten(line.text), x, page.top - 9, INK, SMALL, bold=True, align="center")


def chart(
    heading: Heading,
    axis: Axis,
    groups: Sequence[Group],
    reference: Tick | None = None,
    zoom: int = 1,
) -> Chart:
    """Every group must have a bar, and the axis is linear. `reference` is a line across all."""
    bars = [bar for group in groups for bar in group.bars]
    scale = Scale(axis, [*(bar.length for bar in bars), reference.value if reference else 0], 0.02)
    page = Page(heading, sum(group.height for group in groups), 12 if reference else 0)
    names = max(text_width(shorten(bar.name), SMALL) for bar in bars) + 10
    left = MARGIN + _column_width([group.left for group in groups]) + names
    right = WIDTH - MARGIN - max(10, _column_width([group.right for group in groups]))
    plot = _Plot(page, scale, left, max(right, left + 100))
    page.frame(plot.left, plot.right, axis.label)
    scale.thin(plot.right - plot.left)
    page.commands += [*scale.commands("x"), f"set yrange [{page.bottom}:{page.top}]", "unset ytics"]
    top, plots = page.top, []
    for group in groups:
        middle = top + group.height / 2
        if top > page.top:
            plot.stroke((MARGIN, top), (WIDTH - MARGIN, top), f"linecolor rgb '{GRID}'")
        _block(page, group.left, MARGIN, middle, INK)
        _block(page, group.right, plot.right + 12, middle, group.bars[-1].style.colour)
        for index, bar in enumerate(group.bars):
            y = middle + PITCH * (index - (len(group.bars) - 1) / 2)
            plots.append(plot.bar(bar, y, reference))
        top += group.height
    if reference:
        plot.reference(reference)
    return page.finish(plots, zoom)
