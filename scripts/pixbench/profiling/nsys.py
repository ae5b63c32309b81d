"""Runs Nsight Systems, and reads what the card did in each NVTX range."""

from __future__ import annotations

import contextlib
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from pixbench.profiling import nsight
from pixbench.tool import FailureError

RANGES = """
SELECT coalesce(value, text), start, end FROM NVTX_EVENTS LEFT JOIN StringIds ON id = textId
WHERE end IS NOT NULL ORDER BY start"""
# Work belongs to the range in which the host enqueued it, whenever it ran.
WORK = """
SELECT {name}, work.start, work.end, min(call.start) FROM CUPTI_ACTIVITY_KIND_{kind} AS work
JOIN CUPTI_ACTIVITY_KIND_RUNTIME AS call USING (correlationId) GROUP BY work.rowid"""
NAMES = {
    "KERNEL": "(SELECT value FROM StringIds WHERE id = shortName)",
    "MEMSET": "'memset'",
    "MEMCPY": "'memcpy'",
}


class Span(NamedTuple):
    """A range on the host, or a kernel, memset or copy on the card. In nanoseconds."""

    name: str
    start: int
    end: int
    enqueued: int = 0


def collect(nsys: str, program: list[str], report: Path) -> int:
    """Traces the program into the report. Returns its exit status."""
    options = ["--trace=cuda,nvtx", "--cuda-graph-trace=node", "--sample=none", "--cpuctxsw=none"]
    output = f"--output={nsight.literal(report.with_suffix(''))}"
    status, _ = nsight.run([nsys, "profile", *options, output, *program], progress="[1/1]")
    if not report.exists() and (raw := report.with_suffix(".qdstrm")).exists():
        raise FailureError(
            f"{nsys} recorded {raw}, but lacks the importer that makes a report of it. "
            "Install all of Nsight Systems, or convert the file with its QdstrmImporter."
        )
    return status


def read(nsys: str, report: Path) -> tuple[list[Span], list[Span]]:
    """The ranges and the card's work, each in the host's order."""
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "export.sqlite")
        command = [nsys, "export", "--type=sqlite", f"--output={export}", str(report.absolute())]
        done = subprocess.run(command, capture_output=True, errors="replace", check=False)
        if done.returncode:
            raise FailureError(f"nsys could not export {report}: {done.stderr.strip()}")
        with contextlib.closing(sqlite3.connect(export)) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            if not tables >= {"NVTX_EVENTS", "CUPTI_ACTIVITY_KIND_KERNEL"}:
                raise FailureError(f"{report} holds no kernels; is nsys older than the driver?")
            work = [
                Span(*found)
                for kind, name in NAMES.items()
                if f"CUPTI_ACTIVITY_KIND_{kind}" in tables
                for found in database.execute(WORK.format(kind=kind, name=name))
            ]
            ranges = [Span(*found) for found in database.execute(RANGES)]
    return ranges, sorted(work, key=lambda each: (each.enqueued, each.start))
