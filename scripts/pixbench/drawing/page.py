"""What every kind of chart has: a heading, notes at the foot, and the plot between them."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from pixbench.drawing.gnuplot import FONT, FONT_SIZE, WIDTH, Chart, quote
from pixbench.drawing.look import GRID, INK, MUTED

MARGIN = 20
TITLE_SIZE, SMALL = 20, 13
AXIS_HEIGHT = 54  # of the ticks and label under a plot


@dataclass(frozen=True)
class Heading:
    name: str  # of the files, without the extension
    title: str
    subtitle: str = ""
    notes: Sequence[str] = ()


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """An estimate in pixels, with room for a font wider than the one asked for."""
    return 0.58 * size * len(text)


def shorten(text: str, limit: int = 32) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _wrap(text: str, size: float) -> list[str]:
    columns = int((WIDTH - 2 * MARGIN) / text_width("x", size)) + 6
    return textwrap.wrap(text, columns, max_lines=3, placeholder=" …")


class Page:
    """Collects commands. Positions are pixels from the top left corner."""

    def __init__(self, heading: Heading, plot_height: int, headroom: int = 0) -> None:
        self._heading = heading
        title, subtitle = _wrap(heading.title, 1.08 * TITLE_SIZE), _wrap(heading.subtitle, SMALL)
        notes = [line for note in heading.notes for line in _wrap(note, SMALL)]
        self.top = 30 + 26 * len(title) + 18 * len(subtitle) + headroom
        self.bottom = self.top + plot_height
        self.height = self.bottom + AXIS_HEIGHT + 18 * len(notes) + (14 if notes else 6)
        self.commands = [
            "unset key",
            "set clip two",
            f"set border 1 back linecolor rgb '{MUTED}'",
            f"set tics nomirror scale 0 textcolor rgb '{MUTED}'",
            f"set style line 1 linecolor rgb '{GRID}' linewidth 1",
        ]
        for index, line in enumerate(title):
            self.text(line, MARGIN, 26 + 26 * index, size=TITLE_SIZE, bold=True)
        for index, line in enumerate(subtitle):
            self.text(line, MARGIN, 25 + 26 * len(title) + 18 * index, MUTED, SMALL)
        for index, line in enumerate(notes):
            self.text(line, MARGIN, self.bottom + AXIS_HEIGHT + 14 + 18 * index, MUTED, SMALL)

    def at(self, x: float, y: float) -> str:
        return f"screen {x / WIDTH:.5f}, screen {1 - y / self.height:.5f}"

    def text(
        self,
        text: str,
        x: float,
        y: float,
        colour: str = INK,
        size: int = FONT_SIZE,
        *,
        bold: bool = False,
        align: str = "left",
        upright: bool = False,
    ) -> None:
        """`y` is the middle of the line."""
        if text:
            self.commands.append(
                f"set label {quote(text)} at {self.at(x, y)} {align} front "
                f"font '{FONT}{' Bold' * bold},{size}' textcolor rgb '{colour}'"
                + " rotate by 90"
                * upright
            )

    def frame(self, left: float, right: float, x_label: str) -> None:
        """Places the plot."""
        self.commands += [
            f"set lmargin at screen {left / WIDTH:.5f}",
            f"set rmargin at screen {right / WIDTH:.5f}",
            f"set tmargin at screen {1 - self.top / self.height:.5f}",
            f"set bmargin at screen {1 - self.bottom / self.height:.5f}",
        ]
        self.text(x_label, (left + right) / 2, self.bottom + 40, align="center")

    def finish(self, plots: Sequence[tuple[str, Sequence[str]]], zoom: int = 1) -> Chart:
        """Each plot is a clause of gnuplot's `plot`, and its lines of data."""
        # gnuplot 6.0.5 cuts a long line, but not one that is continued.
        clauses = ", \\\n".join(f"'-' {clause}" for clause, _ in plots)
        commands = [*self.commands, f"plot {clauses}"]
        for _, data in plots:
            commands += [*data, "e"]
        return Chart(self._heading.name, self._heading.title, self.height, commands, zoom)
