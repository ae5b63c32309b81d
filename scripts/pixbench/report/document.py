"""The report of one run: which parts it has, and in which order."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from pixbench.plotting import energy, frames, ranking, words
from pixbench.plotting.gallery import Section
from pixbench.plotting.plotter import Plotter
from pixbench.profiling import summary
from pixbench.profiling.counters import Profile
from pixbench.report import facts, ideas, layout, reasons, streams
from pixbench.report.findings import findings
from pixbench.report.layout import Part, element
from pixbench.report.row_pairs import LEVEL, Finding
from pixbench.results import UNFINISHED, Run
from pixbench.text import capital, plural
from pixbench.tool import warn

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PANELS = (
    "Its output, the expected one, and the difference: red is too high, blue too low, and yellow "
    "was never written."
)
LEVEL_RULE = (
    f"Two times are level when they are within {LEVEL - 1:.0%} of each other. They are too noisy "
    f"to rank when a median is not known to {ranking.NOISY_PCT}%, when another process was on the "
    "card, or when they are not level and the middle halves of their samples come within a tick "
    "of the timer."
)
# The parts that a run may lack, and how to get them.
OPTIONAL = {
    "frames": "Whole frames: it has no rows of pixbench-frames.",
    "energy": "Energy: --energy reads it, through NVML.",
    "counters": "Counters: make profile, with this run's LABEL, adds those of Nsight Compute.",
}


def _finding(finding: Finding, folder: Path) -> str:
    text = element("h3", finding.title) + element("p", finding.text) + layout.table(finding.table)
    if not (row_pairs := finding.examples):
        return text
    rows = (row for row_pair in row_pairs for row in row_pair)
    cases = layout.table(reasons.table(row_pairs)) + ideas.listing(rows, folder)
    return f'{text}<div class="why">\n{element("h4", "Some cases in figures")}{cases}</div>\n'


def _findings(every: Iterable[Finding], folder: Path) -> str:
    return "".join(_finding(each, folder) for each in every)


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


def _header(run: Run, excuse: str, results: Path) -> str:
    alerts = [capital(excuse) + "."] if excuse else []
    if (results / UNFINISHED).exists():
        alerts.append("This run is partial: it was interrupted, so cases are missing.")
    if not any(row.timed for row in run.rows):
        alerts.append("No row of this run has a time, so there is nothing to chart.")
    elif all(row.role == "cpu" for row in run.rows):
        alerts.append("No GPU took part in this run. These are the times of the C references.")
    if contended := sum(row.contended for row in run.rows):
        alerts.append(
            f"Another process was on the card during {plural(contended, 'case')}, whose times may "
            "be too long. They are listed under Caveats, and are not ranked."
        )
    return layout.definitions(facts.machine(run)) + layout.alerts(alerts)


def _frames(run: Run, chart: str) -> str:
    sentences = [streams.capacity([run], from_host) for from_host in frames.SOURCES]
    return (
        element("p", " ".join(filter(None, sentences))) + chart + layout.table(frames.table([run]))
    )


def _counters(run: Run, profiles: Sequence[Profile]) -> str:
    commits = {each.row.text("commit") for each in profiles} - {r.text("commit") for r in run.rows}
    text = layout.alerts(
        f"Some counters are of commit {commit}, and the times are not, so no finding uses those."
        for commit in sorted(commits)
    )
    for title, tables in summary.tables(profiles):
        text += element("h3", title) + "".join(table.html() for table in tables)
    return text


def _absences(run: Run, parts: Sequence[Part]) -> str:
    if all(row.role == "cpu" for row in run.rows):
        return ""
    have = {part.anchor for part in parts if part.body}
    absent = [text for anchor, text in OPTIONAL.items() if anchor not in have]
    return element("h3", "Not in this run") + layout.bullets(absent) if absent else ""


def page(
    plotter: Plotter,
    sections: Sequence[Section],
    excuse: str,
    results: Path,
    folder: Path,
    profiles: Sequence[Profile] = (),
) -> str:
    """The charts of `sections` are in `folder`. `excuse` says why there are none."""
    run = plotter.run
    charts = {s.anchor: "".join(layout.figure(e, folder) for e in s.exhibits) for s in sections}
    answers = _findings(findings(plotter.operations), folder)
    joules = energy.of_kernels([run]), energy.of_frames([run])
    parts = [
        Part("failures", "Failures", _findings(facts.failures(run), folder) + _diagnoses(results)),
        Part("overview", "Overview", charts.pop("overview", "")),
        Part("findings", "Findings", answers and answers + element("p", LEVEL_RULE, "note")),
        Part("counters", "Counters", _counters(run, profiles)),
        Part("frames", "Whole frames", _frames(run, charts.pop("frames", ""))),
        Part("energy", "Energy", "".join(map(layout.table, joules))),
        Part("pictures", "Before and after", _images(results)),
        *(Part(s.anchor, s.title, charts[s.anchor]) for s in sections if s.anchor in charts),
    ]
    caveats = _findings(facts.caveats(run), folder) + _absences(run, parts)
    title, header = f"pixbench on {words.device(run.rows)}", _header(run, excuse, results)
    return layout.page(run.label, title, header, [*parts, Part("caveats", "Caveats", caveats)])
