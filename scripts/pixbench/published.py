"""The published runs, which a checkout and an installed copy both have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import places, results
from pixbench.results import Run
from pixbench.tool import InputError, warn

LIST = "published.txt"  # beside their folders: a label a line
FEATURED = ("h100", "h200")  # those that the manual shows in detail


def labels(folder: Path) -> list[str]:
    listed = (folder / LIST).read_text("utf-8").split() if (folder / LIST).is_file() else FEATURED
    return [label for label in listed if (folder / label).is_dir()]


def resolve(paths: Sequence[Path]) -> list[Path]:
    """A path that does not exist may be a published label, or `published` for all the others."""
    known = {label: places.published() / label for label in labels(places.published())}
    own = [path if path.exists() else known.get(str(path), path) for path in paths]
    rest = [path for path in known.values() if path.resolve() not in {p.resolve() for p in own}]
    every = (rest if str(path) == "published" and not path.exists() else [path] for path in own)
    return [path for each in every for path in each]


def featured(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.label in FEATURED] or list(runs)


def _started(run: Run) -> str:
    return max(row.text("started") for row in run.rows)


def latest(runs: Sequence[Run]) -> Run:
    """The first featured run of the latest one's commit, which the single-card tables show."""
    commit = max(featured(runs), key=_started).values("commit")
    return next(run for run in featured(runs) if run.values("commit") == commit)


def read(folder: Path) -> list[Run]:
    """Peers get faster with the code that calls them, so a lead over those of an earlier commit may
    be false. Runs of such a commit lose theirs."""
    runs = [results.read_run(folder / label) for label in labels(folder)]
    if not runs:
        raise InputError(f"{folder} holds no published run")
    newest = latest(runs)
    return [
        run
        if run.values("commit") == newest.values("commit") or _started(run) > _started(newest)
        else replace(run, rows=[row for row in run.rows if row.role != "peer"])
        for run in runs
    ]


def beside(path: Path, run: Run) -> list[Run]:
    """To stand beside the run from `path`. Damage to them must not cost it its report."""
    folder = places.published()
    try:
        runs = read(folder) if labels(folder) else []
    except InputError as error:
        warn(f"left out the published runs: {error}")
        return []
    return [
        replace(each, label=each.label + " (published)" * (each.label == run.label))
        for each in runs
        if (folder / each.label).resolve() != path.resolve()
    ]
