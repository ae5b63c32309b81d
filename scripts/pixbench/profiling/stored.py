"""The profiles that `make profile LABEL=...` has left in a run's folder."""

from __future__ import annotations

import csv
from pathlib import Path

from pixbench import results
from pixbench.profiling import counters, ncu
from pixbench.profiling.counters import Profile
from pixbench.results import Case, Row, Run
from pixbench.tool import FailureError, warn

RAW, CASES, TIMED = "raw.csv", "cases.csv", "timed.csv"


def _case(row: Row) -> Case:
    """ncu empties the caches, whatever the row says."""
    return row.case._replace(problem=row.problem._replace(cache="cold"))


def timed_rows(folder: Path) -> list[Row]:
    """Of the run without the profiler."""
    return results.read_file(folder / TIMED) if (folder / TIMED).exists() else []


def _read(folder: Path, run: Run) -> list[Profile]:
    try:
        rows, launches = results.read_file(folder / CASES), ncu.read_export(folder / RAW)
        profiles = counters.assign(rows, launches, timed_rows(folder))
    except (FailureError, OSError, csv.Error) as error:
        warn(f"left out the profile in {folder}: {error}")
        return []
    if others := {profile.row.text("device") for profile in profiles} - {run.device}:
        warn(f"left out the profile in {folder}: it is of {min(others)}, not of {run.device}")
        return []
    return profiles


def find(path: Path, run: Run) -> list[Profile]:
    """The latest of each case. Their folders are OP, OP-2 and so on."""
    folders = sorted((raw.parent for raw in path.glob(f"*/{RAW}")), key=lambda f: (len(f.name), f))
    return list({_case(each.row): each for f in folders for each in _read(f, run)}.values())
