"""The HTML of a report. It holds its styles and images, and runs no script."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pixbench import tool
from pixbench.drawing.gnuplot import WIDTH
from pixbench.plotting.plotter import Exhibit
from pixbench.text import Table, one_line

FILE = "index.html"
LONG_TABLE = 32  # lines; a longer one starts folded
SVG_UNQUOTED = " !$'()*+,/:;<=>?@"  # in a data URL between double quotes


class Part(NamedTuple):
    anchor: str
    title: str
    body: str  # HTML
    is_open: bool = False  # the rest are a click away


def element(tag: str, text: str, kind: str = "") -> str:
    """Nothing where there is no text."""
    opening = f'{tag} class="{kind}"' if kind else tag
    return text and f"<{opening}>{escape(one_line(text))}</{tag}>\n"


def bullets(sentences: Iterable[str]) -> str:
    items = "".join(element("li", each) for each in sentences)
    return items and f"<ul>\n{items}</ul>\n"


def alerts(sentences: Iterable[str]) -> str:
    return "".join(element("p", each, "alert") for each in sentences)


def definitions(facts: Mapping[str, str]) -> str:
    cells = (
        f"<div>{element('dt', name)}{element('dd', facts[name])}</div>\n"
        for name in facts
        if facts[name]
    )
    return f"<dl>\n{''.join(cells)}</dl>\n"


def table(content: Table) -> str:
    """Nothing where it has no lines."""
    count = len(content.rows)
    if count > LONG_TABLE:
        return f"<details><summary>Table of {count} lines</summary>{content.html()}</details>\n"
    return f"{content.html()}\n" if count else ""


def figure(exhibit: Exhibit, folder: Path) -> str:
    """Its chart has been drawn in `folder`."""
    chart = exhibit.chart
    svg = quote((folder / f"{chart.name}.svg").read_bytes(), SVG_UNQUOTED)
    return (
        f'<figure><div class="chart"><img alt="{escape(chart.title)}" '
        f'width="{WIDTH}" height="{chart.height}" src="data:image/svg+xml,{svg}"></div>'
        f"{element('figcaption', exhibit.caption)}</figure>\n"
    )


def page(label: str, title: str, header: str, parts: Sequence[Part]) -> str:
    """`header` is HTML. Parts without a body are left out. A link opens its part, because it
    points inside it."""
    parts = [part for part in parts if part.body]
    links = "".join(f'<a href="#{part.anchor}">{escape(part.title)}</a>\n' for part in parts)
    body = "".join(
        f'<details class="part"{" open" * part.is_open}><summary>{element("h2", part.title)}'
        f'</summary><div id="{part.anchor}">\n{part.body}</div></details>\n'
        for part in parts
    )
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{element('title', title)}<style>\n{style}</style>\n</head>\n<body>\n"
        f"<header>\n{element('p', label, 'label')}{element('h1', title)}{header}</header>\n"
        f"<nav>\n{links}</nav>\n<main>\n{body}</main>\n</body>\n</html>\n"
    )


def write(text: str, folder: Path) -> Path:
    with tool.drafts(folder) as scratch:
        (scratch / FILE).write_text(text, encoding="utf-8", errors="replace")
    return folder / FILE
