"""Figures and tables as text."""

from __future__ import annotations

import html
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

NONE = "-"
LONG_CELL = 24  # characters; a last column with more is prose, whatever it starts with


def figure(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits, and never an exponent: 0.512, 21.3, 43,793."""
    if value is None:
        return NONE
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def percent(share: float | None) -> str:
    return NONE if share is None else f"{100 * share:.{0 if abs(share) >= 0.0995 else 1}f}%"


def times(ratio: float | None) -> str:
    return (
        NONE if ratio is None else f"{ratio:.2f}x" if 0.1 <= ratio < 10 else figure(ratio, 2) + "x"
    )


def byte_size(count: float) -> str:
    """In decimal units, like the bandwidths."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{figure(count / scale)} {unit}"
    return f"{count:.0f} B"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], last_word: str = "and") -> str:
    """As in a sentence: a, b and c."""
    *most, last = items
    return f"{', '.join(most)} {last_word} {last}" if most else last


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str) -> str:
    """Without line breaks and control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)


def wrapped(sentences: Iterable[str]) -> list[str]:
    """Lines for a terminal."""
    return [line for each in sentences for line in textwrap.wrap(one_line(each), 100)]


def markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*\[\]<>|&$]|(?<!\w)_|_(?!\w)|~(?=.*~)", r"\\\g<0>", one_line(text))


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: list[str] = field(default_factory=list)
    groups: Sequence[str] = ()  # names over equal runs of the columns after the first

    @property
    def _run(self) -> int:
        return (len(self.header) - 1) // len(self.groups)

    def _flat_header(self) -> list[str]:
        """With each group's name in its first column."""
        header = list(self.header)
        for index, name in enumerate(self.groups):
            header[1 + index * self._run] = f"{name}, {header[1 + index * self._run]}"
        return header

    def _numeric(self) -> list[bool]:
        """The columns of figures, which are set flush right."""
        return [
            index > 0 and all(re.match(r"[~+-]?\d|-?$", row[index]) for row in self.rows)
            for index in range(len(self.header))
        ]

    def filled(self) -> Table:
        """Without the columns in which no line has anything."""
        kept = [at for at, cells in enumerate(zip(*self.rows)) if {*cells} - {"", NONE}]
        header, *rows = ([line[at] for at in kept] for line in (self.header, *self.rows))
        return Table(header, rows, self.notes)

    def plain(self, flush_right: bool = False) -> str:
        lines = [[one_line(cell) for cell in row] for row in (self._flat_header(), *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        right = [numeric or (flush_right and i > 0) for i, numeric in enumerate(self._numeric())]
        padded = (
            "  ".join(c.rjust(w) if r else c.ljust(w) for c, w, r in zip(line, widths, right))
            for line in lines
        )
        return "\n".join([*(line.rstrip() for line in padded), *map(one_line, self.notes)])

    def markdown(self) -> str:
        lines = [[markdown(cell) for cell in row] for row in (self._flat_header(), *self.rows)]
        lines.insert(1, ["---:" if numeric else "---" for numeric in self._numeric()])
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return grid + ("\n\n" + "\n".join(map(markdown, self.notes)) if self.notes else "")

    def html(self) -> str:
        classes = [' class="number"' if numeric else "" for numeric in self._numeric()]
        if any(len(row[-1]) > LONG_CELL for row in self.rows):
            classes[-1] = ' class="prose"'

        def line(tag: str, cells: Sequence[str]) -> str:
            inner = (f"<{tag}{c}>{html.escape(text)}</{tag}>" for c, text in zip(classes, cells))
            return f"<tr>{''.join(inner)}</tr>\n"

        names = (f'<th colspan="{self._run}">{html.escape(name)}</th>' for name in self.groups)
        above = f'<tr class="groups"><td></td>{"".join(names)}</tr>\n' * bool(self.groups)
        body = "".join(line("td", row) for row in self.rows)
        notes = "".join(f'<p class="note">{html.escape(note)}</p>' for note in self.notes)
        return (
            f'<div class="scroll"><table><thead>{above}{line("th", self.header)}</thead>'
            f"<tbody>{body}</tbody></table></div>{notes}"
        )


def side_by_side(
    corner: str,
    columns: Sequence[str],
    sides: Sequence[tuple[str, Mapping[str, Sequence[str]]]],
    notes: Iterable[str] = (),
) -> Table:
    """The columns once for each side, which is a name and its cells by the name of their line."""
    absent = [NONE] * len(columns)
    lines = [
        [name, *(cell for _, side in sides for cell in side.get(name, absent))]
        for name in dict.fromkeys(name for _, side in sides for name in side)
    ]
    names = [name for name, _ in sides]
    if len(columns) == 1:
        return Table([corner, *names], lines, list(notes))
    return Table([corner, *[*columns] * len(sides)], lines, list(notes), names * (len(sides) > 1))
