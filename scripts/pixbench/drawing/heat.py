"""Heat maps, several to a chart, on the same two axes of whole numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pixbench.drawing.gnuplot import WIDTH, Chart
from pixbench.drawing.look import GRID, INK, MUTED, ink_on
from pixbench.drawing.page import MARGIN, SMALL, Heading, Page, shorten, text_width

# Light to dark in one direction, so that it reads in grey and to the colour-blind.
RAMP = ("#ffffe5", "#fee391", "#fe9929", "#cc4c02", "#662506")
ROW, WIDEST_CELL, CELL_TEXT = 28, 72, 12
ABOVE, BELOW, BESIDE = 48, 52, 52  # a panel's cells: for its title, and its two axes
KEY_STEP = 52
OUTLINE = "#0072b2"  # of the best cell


class Cell(NamedTuple):
    x: int
    y: int
    level: float | None  # 0 is lightest and 1 darkest; None is grey
    text: str
    framed: bool = False
    best: bool = False


class Panel(NamedTuple):
    title: str
    subtitle: str
    cells: Sequence[Cell]


class Key(NamedTuple):
    label: str
    steps: Sequence[tuple[float, str]]  # a level and its meaning


def colour(level: float | None) -> str:
    if level is None:
        return GRID
    place = min(max(level, 0), 1) * (len(RAMP) - 1)
    index = min(int(place), len(RAMP) - 2)
    low, high = (bytes.fromhex(each[1:]) for each in RAMP[index : index + 2])
    return "#" + bytes(round(a + (b - a) * (place - index)) for a, b in zip(low, high)).hex()


class _Canvas:
    """Boxes in the page's pixels."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.fills: list[str] = []
        self.frames: dict[str, list[str]] = {}

    def box(self, x: float, y: float, width: float, cell: Cell) -> None:
        fill = colour(cell.level)

        def edges(inset: float) -> str:
            box = (x, y, x + inset, x + width - inset, y + inset, y + ROW - inset)
            return " ".join(f"{value:.1f}" for value in box)

        self.fills.append(f"{edges(1)} {int(fill[1:], 16)}")
        if cell.best:
            self.frames.setdefault(OUTLINE, []).append(edges(1))
        if cell.framed:
            self.frames.setdefault(INK, []).append(edges(4 if cell.best else 1))
        middle = x + width / 2, y + ROW / 2
        self.page.text(cell.text, *middle, ink_on(fill), CELL_TEXT, bold=cell.best, align="center")

    def plots(self) -> list[tuple[str, list[str]]]:
        boxes = "with boxxyerror linecolor rgb"
        return [
            (f"using 1:2:3:4:5:6:7 {boxes} variable fillstyle solid noborder", self.fills),
            *(
                (f"using 1:2:3:4:5:6 {boxes} '{pen}' linewidth {width} fillstyle empty", data)
                for pen, width in ((INK, 1.6), (OUTLINE, 3.5))
                if (data := self.frames.get(pen))
            ),
        ]


def chart(heading: Heading, labels: tuple[str, str], panels: Sequence[Panel], key: Key) -> Chart:
    """Every panel must have a cell. `labels` are those of x and y."""
    cells = [cell for panel in panels for cell in panel.cells]
    xs, ys = sorted({cell.x for cell in cells}), sorted({cell.y for cell in cells}, reverse=True)
    narrowest = max(text_width(cell.text, CELL_TEXT) for cell in cells) + 8
    room = WIDTH - 2 * MARGIN
    across = max(1, min(len(panels), int(room / max(BESIDE + narrowest * len(xs), 260))))
    width = min(WIDEST_CELL, (room / across - BESIDE) / len(xs))
    height = ABOVE + ROW * len(ys) + BELOW
    page = Page(heading, height * math.ceil(len(panels) / across) - 10)
    page.commands += ["unset border", "unset tics", "set margins 0, 0, 0, 0"]
    page.commands += [f"set xrange [0:{WIDTH}]", f"set yrange [{page.height}:0]"]
    canvas = _Canvas(page)
    for index, panel in enumerate(panels):
        left = MARGIN + room / across * (index % across) + BESIDE
        top = page.top + height * (index // across) + ABOVE
        bottom = top + ROW * len(ys)
        page.text(shorten(panel.title), left, top - 34, size=16, bold=True)
        page.text(panel.subtitle, left, top - 14, MUTED, SMALL)
        for cell in panel.cells:
            canvas.box(left + width * xs.index(cell.x), top + ROW * ys.index(cell.y), width, cell)
        for place, x in enumerate(xs):
            page.text(
                str(x), left + width * (place + 0.5), bottom + 12, MUTED, SMALL, align="center"
            )
        for place, y in enumerate(ys):
            page.text(str(y), left - 6, top + ROW * (place + 0.5), MUTED, SMALL, align="right")
        page.text(labels[0], left + width * len(xs) / 2, bottom + 32, size=SMALL, align="center")
        page.text(
            labels[1], left - 38, (top + bottom) / 2, size=SMALL, align="center", upright=True
        )
    for place, (level, text) in enumerate(key.steps):
        canvas.box(MARGIN + KEY_STEP * place, page.bottom + 16, KEY_STEP, Cell(0, 0, level, text))
    page.text(
        key.label, MARGIN + KEY_STEP * len(key.steps) + 10, page.bottom + 16 + ROW / 2, size=SMALL
    )
    return page.finish(canvas.plots())
