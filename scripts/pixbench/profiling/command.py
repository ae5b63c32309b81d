"""Profiles an operation's variants with Nsight Compute, and prints them side by side."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pixbench import catalogue, results
from pixbench.kernel import building
from pixbench.places import as_typed
from pixbench.profiling import counters, ncu, nsight, stored, summary
from pixbench.results import Row
from pixbench.tool import FailureError, InputError, create_unique, make_folder, warn

EPILOG = """Any other flag goes to the binary: --variant, --radius, --size, --block, --channels,
--pattern, --input, --mask, --device. Unless they are named, each variant is profiled on the one
case of --showcase. ${variable} names another {tool}."""


class Profiler(NamedTuple):
    tool: str
    purpose: str
    folder_suffix: str
    collect: Callable[[str, list[str], Path], int]  # the tool, the program and the report
    describe: Callable[[str, Path, list[Row]], str]


def parse(profiler: Profiler) -> tuple[argparse.Namespace, list[str]]:
    epilog = EPILOG.format(variable=profiler.tool.upper(), tool=profiler.tool)
    parser = argparse.ArgumentParser(
        description=profiler.purpose, epilog=epilog, allow_abbrev=False
    )
    building.add_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the report")
    parser.add_argument("--op", default="", help="one operation, such as blur")
    parser.add_argument("--ways", metavar="A|B", help="each case's algorithm (the fastest)")
    return parser.parse_known_args()


def time_cases(program: list[str], folder: Path) -> str:
    """Under a profiler a launch takes so long that a race, or a plan that measures, picks almost at
    random. So a run without it finds each algorithm, time and floor. What goes wrong there, the
    profiled run reports. Returns the algorithms, as --ways takes them."""
    warn("timing the cases and their floors, without the profiler")
    with tempfile.TemporaryDirectory() as scratch:
        command = [*program, f"--diagnosis={scratch}", f"--csv={folder / stored.TIMED}"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    rows = (row for row in stored.timed_rows(folder) if row.role != "cpu")
    ways = ["" if "|" in row.text("way") else row.text("way") for row in rows]
    return "|".join(ways) if any(ways) else ""


def find_program(folder: Path, op: str, flags: list[str]) -> list[str]:
    """The command that launches the cases. pixbench checks the flags first."""
    words = [*(["--op", op] if op else ["--yours"]), *flags, "--showcase"]
    answer = catalogue.ask(folder, *words, "--profile")
    if "--csv" in answer["given"]:
        raise InputError("--csv cannot be used while profiling")
    commands = [each["command"] for each in answer["operations"] if each["planned"]]
    if not commands:
        raise FailureError("this build has no CUDA, and so no kernel to profile")
    if len(commands) > 1:
        raise InputError("--op: name one operation")
    return [as_typed(folder / f"pixbench-{commands[0]}"), *words]


def describe(tool: str, report: Path, rows: list[Row]) -> str:
    raw, timed, blocks = report.with_name(stored.RAW), stored.timed_rows(report.parent), []
    ncu.export(tool, report, raw)
    profiles = counters.assign(rows, ncu.read_export(raw), timed)
    for title, (cases, *kernels) in summary.tables(profiles):
        blocks += [title, cases.plain(flush_right=True), *(each.plain() for each in kernels)]
    return "\n\n".join(blocks)


def profile(profiler: Profiler, tool: str, program: list[str], report: Path) -> int:
    cases = report.with_name(stored.CASES)
    status = profiler.collect(tool, [*program, f"--csv={cases}"], report)
    rows = results.read_file(cases) if cases.exists() else []
    for row in rows:
        if row.status != "ok":
            warn(f"{row.case}: {row.status}: {row.text('reason')}")
    if not (rows and report.exists()):
        # Both tools pass their program's exit status on.
        raise (InputError if status == 2 else FailureError)("no kernel was profiled")
    try:
        text = profiler.describe(tool, report, rows)
        print(text, end="\n\n")
        report.with_name("summary.txt").write_text(text + "\n", encoding="utf-8")
    finally:
        print(report)
    return 1 if status else 0


def run(profiler: Profiler) -> int:
    args, flags = parse(profiler)
    op = args.op.strip().lower()
    if not (op or args.kernel):
        raise InputError("--op: name one operation")
    built = building.binaries_for(args, op, flags)
    program = find_program(built.folder, op, [*flags, *built.flags])
    op = op or program[0].rpartition("pixbench-")[2]
    tool = nsight.find(profiler.tool)
    make_folder(args.out)
    folder = create_unique(args.out, op + profiler.folder_suffix)
    try:
        fastest = time_cases(program, folder)
        ways = fastest if args.ways is None else args.ways
        program += ["--profile", f"--ways={ways}"] if ways else ["--profile"]
        return profile(profiler, tool, program, folder / f"{op}.{profiler.tool}-rep")
    finally:
        if {path.name for path in folder.iterdir()} <= {stored.TIMED}:
            (folder / stored.TIMED).unlink(missing_ok=True)
            folder.rmdir()


def main() -> int:
    return run(Profiler("ncu", __doc__, "", ncu.collect, describe))
