"""The report of one run: which parts it has, and in which order."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from pixbench.plotting import ceilings, energy, frames, headlines, library, ranking, words
from pixbench.plotting.operation import wholes
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.profiling import stored, summary
from pixbench.report import facts, ideas, layout
from pixbench.report.findings import findings, users
from pixbench.report.layout import Part, element
from pixbench.report.row_pairs import LEVEL, Finding
from pixbench.report.summary import answer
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
LIBRARY_NOTE = (
    "The time of tuned on one pitched image, then the most that each kind of choice multiplies it "
    "by. A batch is set against one image of as many pixels."
)
# The parts that a run may lack, and how to get them.
OPTIONAL = {
    "frames": "Whole frames: it has no rows of pixbench-frames.",
    "energy": "Energy: --energy reads it, through NVML.",
    "counters": "Counters: make profile, with this run's LABEL, adds those of Nsight Compute.",
}


def _findings(every: Iterable[Finding]) -> str:
    return "".join(
        element("h3", each.title) + element("p", each.text) + layout.table(each.table)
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
    return (
        layout.definitions(ceilings.specification(run))
        + layout.alerts(alerts)
        + layout.bullets(answer(run))
    )


def _counters(run: Run, results: Path) -> str:
    profiles = stored.find(results, run)
    commits = {each.row.text("commit") for each in profiles} - {r.text("commit") for r in run.rows}
    text = layout.alerts(
        f"Some counters are of commit {commit}, and the times are not."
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
    exhibits: Mapping[str, Sequence[Exhibit]],
    excuse: str,
    results: Path,
    folder: Path,
) -> str:
    """The charts have been drawn in `folder`. `excuse` says why there are none."""
    run, ops = plotter.run, plotter.operations

    def charts(anchor: str) -> str:
        return "".join(layout.figure(each, folder) for each in exhibits.get(anchor, ()))

    answers, choices = _findings(findings(ops)), library.table([run])
    choices.notes.append(LIBRARY_NOTE)
    streams = layout.bullets(frames.capacity([run], from_host) for from_host in frames.SOURCES)
    joules = energy.of_kernels([run]), energy.of_frames([run])
    parts = [
        Part("failures", "Failures", _findings(facts.failures(run)) + _diagnoses(results), True),
        Part("yours", "Yours", _findings(users(ops)), True),
        Part("overview", "Overview", charts("overview"), True),
        Part("headlines", "Headline cases", layout.table(headlines.table(run, in_full=True))),
        *(
            Part(
                plotter.anchor(op),
                op.name,
                charts(plotter.anchor(op))
                + layout.table(facts.variants(op))
                + ideas.listing(op.rows),
                len(ops) == 1,
            )
            for op in wholes(ops)
        ),
        Part("ceilings", "Ceilings", layout.table(ceilings.table([run])) + charts("ceilings")),
        Part("findings", "Findings", answers and answers + element("p", LEVEL_RULE, "note")),
        Part("library", "Layouts and batches", layout.table(choices)),
        Part("counters", "Counters", _counters(run, results)),
        Part("frames", "Whole frames", streams + layout.table(frames.table([run]))),
        Part("energy", "Energy", "".join(map(layout.table, joules))),
        Part("pictures", "Before and after", _images(results)),
    ]
    caveats = layout.definitions(facts.provenance(run)) + _findings(facts.caveats(run))
    parts.append(Part("caveats", "Caveats", caveats + _absences(run, parts)))
    title = f"pixbench on {words.device(run.rows)}"
    return layout.page(run.label, title, _header(run, excuse, results), parts)
