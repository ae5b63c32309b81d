"""index.html. It holds its styles and images, and runs no script."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from pixbench.drawing.gnuplot import WIDTH
from pixbench.plotting import words
from pixbench.plotting.gallery import Section
from pixbench.plotting.studio import Exhibit, Studio
from pixbench.report import facts
from pixbench.report.findings import LEVEL, Finding, findings
from pixbench.results import UNFINISHED
from pixbench.text import Table, plural
from pixbench.tool import warn

LONG_TABLE = 14  # lines; a longer one starts folded
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PANELS = (
    "Its output, the expected one, and the difference: red is too high, blue too low, and yellow "
    "was never written."
)
SVG_UNQUOTED = " !$'()*+,/:;<=>?@"  # in a data URL between double quotes


def _figure(exhibit: Exhibit, folder: Path) -> str:
    chart = exhibit.chart
    svg = quote((folder / f"{chart.name}.svg").read_bytes(), SVG_UNQUOTED)
    return (
        f'<figure class="chart"><img alt="{escape(chart.title)}" '
        f'width="{WIDTH}" height="{chart.height}" src="data:image/svg+xml,{svg}">'
        f"<figcaption>{escape(exhibit.caption)}</figcaption></figure>\n"
    )


def _table(table: Table) -> str:
    if len(table.rows) <= LONG_TABLE:
        return table.html()
    return f"<details><summary>Table of {len(table.rows)} lines</summary>{table.html()}</details>"


def _findings(every: Iterable[Finding]) -> str:
    return "".join(
        f"<h3>{escape(each.title)}</h3>\n<p>{escape(each.text)}</p>\n{_table(each.table)}\n"
        for each in every
    )


def _image(path: Path, caption: str) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        warn(f"left out {path}: {error.strerror}")
        return ""
    if not data.startswith(PNG_SIGNATURE):
        warn(f"left out {path}: not a PNG file")
        return ""
    name = escape(caption)
    source = "data:image/png;base64," + base64.b64encode(data).decode()
    return f'<figure><img alt="{name}" src="{source}"><figcaption>{name}</figcaption></figure>\n'


def _images(results: Path) -> str:
    paths = (results / "pictures").glob("[!.]*.png")
    figures = "".join(
        _image(path, path.stem if path.stem == "before" else f"after {path.stem}")
        for path in sorted(paths, key=lambda p: (p.stem != "before", p.name))
    )
    return figures and f'<div class="pictures">\n{figures}</div>\n'


def _diagnoses(results: Path) -> str:
    parts = []
    for path in sorted(results.glob("diagnosis-*.txt")):
        title, _, text = path.read_text(errors="replace").partition("\n")
        text = re.sub(r"(?m)^  (image: .*\n)?", "", text)
        image = path.with_name(path.stem.replace("diagnosis", "difference", 1) + ".png")
        parts += [f"<h3>{escape(title.rstrip(':'))}</h3>\n<pre>{escape(text)}</pre>\n"]
        parts += [_image(image, PANELS)] if image.exists() else []
    return "".join(parts)


def _header(studio: Studio, excuse: str, results: Path) -> str:
    run = studio.run
    cells = "".join(
        f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>\n"
        for name, value in facts.machine(run).items()
    )
    alerts = [excuse[:1].upper() + excuse[1:] + "."] if excuse else []
    if (results / UNFINISHED).exists():
        alerts.append("This run is partial: it was interrupted, so cases are missing.")
    if not any(row.timed for row in run.rows):
        alerts.append("No row of this run has a time, so there is nothing to chart.")
    elif all(row.role == "cpu" for row in run.rows):
        alerts.append("No GPU took part in this run. These are the times of the C references.")
    if contended := sum(row.contended for row in run.rows):
        alerts.append(
            f"Another process was on the card during {plural(contended, 'case')}, whose times may "
            "be too long. They are listed under Caveats, and count as level."
        )
    return (
        f'<p class="label">{escape(run.label)}</p>\n<h1>{_title(studio)}</h1>\n<dl>\n{cells}</dl>\n'
        + "".join(f'<p class="alert">{escape(alert)}</p>\n' for alert in alerts)
    )


def _title(studio: Studio) -> str:
    return f"pixbench on {escape(words.device(studio.run.rows))}"


def _parts(
    studio: Studio, sections: Sequence[Section], results: Path, folder: Path
) -> list[tuple[str, str, str]]:
    """The anchor, title and body of each part that has a body."""
    charts = [
        (each.anchor, each.title, "".join(_figure(exhibit, folder) for exhibit in each.exhibits))
        for each in sections
    ]
    opening = [part for part in charts if part[0] == "overview"]
    answers = _findings(findings(studio.operations))
    rule = (
        f'<p class="note">Two times are level when they are within {LEVEL - 1:.0%} of each '
        "other, or when the middle halves of their samples come within a tick of the timer.</p>\n"
    )
    parts = [
        ("failures", "Failures", _findings(facts.failures(studio.run)) + _diagnoses(results)),
        *opening,
        ("findings", "Findings", answers and answers + rule),
        ("pictures", "Before and after", _images(results)),
        *charts[len(opening) :],
        ("caveats", "Caveats", _findings(facts.caveats(studio.run))),
    ]
    return [part for part in parts if part[2]]


def page(
    studio: Studio, sections: Sequence[Section], excuse: str, results: Path, folder: Path
) -> str:
    """The charts of `sections` are in `folder`. `excuse` says why there are none."""
    parts = _parts(studio, sections, results, folder)
    links = "".join(f'<a href="#{anchor}">{escape(title)}</a>\n' for anchor, title, _ in parts)
    body = "".join(
        f'<section id="{anchor}">\n<h2>{escape(title)}</h2>\n{inner}</section>\n'
        for anchor, title, inner in parts
    )
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_title(studio)}</title>\n<style>\n{style}</style>\n</head>\n<body>\n"
        f"<header>\n{_header(studio, excuse, results)}</header>\n<nav>\n{links}</nav>\n"
        f"<main>\n{body}</main>\n</body>\n</html>\n"
    )
