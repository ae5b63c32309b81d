"""Runs Nsight Compute, and reads its raw export."""

from __future__ import annotations

import csv
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pixbench.profiling import nsight
from pixbench.tool import FailureError, warn

DRAM_BYTES = "dram__bytes.sum"
BANK_CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"
SHARED_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
L1_LOAD = "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"
# Not every release has these in a section, and their names differ between chips.
DRAM_DIRECTIONS = "regex:dram__bytes_[a-z_]*.sum$"
SM_SECTIONS = ("LaunchStats", "Occupancy", "SchedulerStats", "WarpStateStats", "SourceCounters")
SECTIONS = (
    *SM_SECTIONS,
    "SpeedOfLight",
    "ComputeWorkloadAnalysis",
    "MemoryWorkloadAnalysis",
    "MemoryWorkloadAnalysis_Chart",
)
SM_METRICS = (BANK_CONFLICTS, SHARED_WAVEFRONTS, L1_LOAD)
# A section passes over the counters that a chip lacks, but a metric named outright is an error.
# So each of these asks for less: Jetson and DGX Spark have no DRAM counters, and a MIG slice may
# not read those of the units that it shares.
REQUESTS = (
    ("", SECTIONS, (DRAM_BYTES, DRAM_DIRECTIONS, *SM_METRICS)),
    ("without the counters of DRAM", SECTIONS, SM_METRICS),
    (
        "with only those of the multiprocessors",
        SM_SECTIONS,
        ("gpu__time_duration.sum", *SM_METRICS),
    ),
)
UNAVAILABLE = re.compile(r"==ERROR==.*(?i:metric|shared|\bMIG\b)")

NO_PERMISSION = """this user may not read the card's performance counters (ERR_NVGPUCTRPERM).
The driver keeps them for administrators. Any one of these opens them:
  - run this command as root;
  - in a container, start it with --cap-add SYS_ADMIN;
  - have the host's administrator load the nvidia module with
    NVreg_RestrictProfilingToAdminUsers=0;
  - under WSL2, allow them for all users in Windows, in the NVIDIA Control Panel.
`make bench` needs no counters, and its rows have registers, shared memory and occupancy."""


@dataclass(frozen=True)
class Launch:
    kernel: str
    ranges: str  # the NVTX stack, as ncu prints it
    metrics: dict[str, float]  # in base units: bytes, nanoseconds, percent


def collect(ncu: str, program: list[str], report: Path) -> int:
    """Profiles the program's `profile` ranges into the report. Returns ncu's exit status."""
    for less, sections, metrics in REQUESTS:
        if less:
            warn(f"this card does not give all those counters; trying again {less}")
        command = [
            *(ncu, "--clock-control", "none", "--nvtx", "--nvtx-include", "pixbench@profile/"),
            *(word for section in sections for word in ("--section", section)),
            *("--metrics", ",".join(metrics)),
            *("--import-source", "yes", "--force-overwrite", "--export", nsight.literal(report)),
        ]
        status, lines = nsight.run([*command, *program], progress="==PROF==")
        errors = "".join(line for line in lines if line.startswith("==ERROR=="))
        if "ERR_NVGPUCTRPERM" in errors:
            raise FailureError(NO_PERMISSION)
        if not UNAVAILABLE.search(errors):
            break
    return status


def export(ncu: str, report: Path, raw: Path) -> None:
    """Writes every metric of every launch in the report as CSV."""
    command = [ncu, "--import", str(report.absolute()), "--csv", "--page", "raw"]
    done = subprocess.run(
        [*command, "--print-units", "base"],
        capture_output=True,
        env={**os.environ, "LC_ALL": "C"},
        check=False,
    )
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise FailureError(f"ncu could not export {report}: {said}")
    raw.write_bytes(done.stdout)


def _launch(header: list[str], fields: list[str]) -> Launch:
    row = dict(zip(header, fields))
    metrics = {}
    for name, text in row.items():
        digits = text.replace(",", "")  # some releases group thousands in any locale
        if "__" in name and digits.replace(".", "", 1).isdigit():
            metrics[name] = float(digits)
    ranges = " ".join(text for name, text in row.items() if "Push/Pop_Range" in name)
    return Launch(row.get("Kernel Name", ""), ranges, metrics)


def read_export(raw: Path) -> list[Launch]:
    """The launches, in order. Under its header the export has a line of units, with no ID."""
    with raw.open(newline="", encoding="utf-8", errors="replace") as file:
        lines = list(csv.reader(line for line in file if not line.startswith("==")))
    header = next((line for line in lines if "Kernel Name" in line), None)
    if header is None:
        raise FailureError(f"{raw} lists no kernels")
    return [_launch(header, line) for line in lines if line and line[0].isdigit()]
