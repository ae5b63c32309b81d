"""The profiles that `make profile LABEL=...` has left in a run's folder."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import results
from pixbench.profiling import counters, ncu
from pixbench.profiling.counters import Profile
from pixbench.results import Case, Row, Run
from pixbench.tool import FailureError, warn

RAW, CASES, TIMED = "raw.csv", "cases.csv", "timed.csv"
# The columns that a row gains from its profile.
INSTRUCTIONS, BARRIER, ACHIEVED = "ncu_instructions", "ncu_barrier", "ncu_occupancy"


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


def _code(row: Row) -> tuple[str, str]:
    return row.text("commit"), row.text("way")


def with_counters(run: Run, profiles: Sequence[Profile]) -> Run:
    """Counters of another commit or way may be those of another kernel, and join no row."""
    by_case = {(_case(each.row), _code(each.row)): each for each in profiles}

    def joined(row: Row) -> Row:
        profile = by_case.get((row.case, _code(row)))
        if profile is None:
            return row
        found = {
            INSTRUCTIONS: profile.instructions,
            BARRIER: profile.barrier,
            ACHIEVED: profile.achieved_occupancy,
        }
        numbers = {name: value for name, value in found.items() if value is not None}
        return replace(row, record=replace(row.record, numbers={**row.record.numbers, **numbers}))

    return replace(run, rows=[*map(joined, run.rows)])


def has_counters(row: Row) -> bool:
    return any(row.number(name) is not None for name in (INSTRUCTIONS, BARRIER, ACHIEVED))
