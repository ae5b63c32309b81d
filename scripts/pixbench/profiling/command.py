"""Profiles an operation's variants with Nsight Compute, and prints them side by side."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path

from pixbench import catalogue, results
from pixbench.kernel import building
from pixbench.places import as_typed
from pixbench.profiling import counters, ncu, stored, summary
from pixbench.results import Row
from pixbench.tool import FailureError, InputError, create_unique, make_folder, warn

EPILOG = """Any other flag goes to the binary: --variant, --radius, --size, --block, --channels,
--pattern, --input, --mask, --device. Unless they are named, each variant is profiled on the one
case of --showcase. $NCU names another ncu."""


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, epilog=EPILOG, allow_abbrev=False)
    building.add_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the report")
    parser.add_argument("--op", required=True, help="one operation, such as blur")
    return parser.parse_known_args()


def choose_ways(program: list[str]) -> list[str]:
    """Under ncu a launch takes so long that a race, or a plan that measures, picks almost at
    random. So they pick in a run without it. What goes wrong there, the profiled run reports."""
    warn("finding each variant's fastest way, without the profiler")
    with tempfile.TemporaryDirectory() as scratch:
        cases = Path(scratch, stored.CASES)
        command = [*program, f"--diagnosis={scratch}", f"--csv={cases}"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        rows = results.read_file(cases) if cases.exists() else []
    ways = ["" if "|" in row.text("way") else row.text("way") for row in rows]
    return [f"--ways={'|'.join(ways)}"] if any(ways) else []


def find_program(folder: Path, op: str, flags: list[str]) -> tuple[list[str], bool]:
    """The command that launches the cases, and whether it names their ways. pixbench checks the
    flags first."""
    words = ["--op", op, *flags, "--showcase", "--profile"]
    answer = catalogue.ask(folder, *words)
    if "--csv" in answer["given"]:
        raise InputError("--csv cannot be used while profiling")
    commands = [each["command"] for each in answer["operations"] if each["planned"]]
    if not commands:
        raise FailureError("this build has no CUDA, and so no kernel to profile")
    if len(commands) > 1:
        raise InputError("--op: name one operation")
    return [as_typed(folder / f"pixbench-{commands[0]}"), *words], "--ways" in answer["given"]


def describe(rows: list[Row], launches: list[ncu.Launch]) -> str:
    blocks = []
    for title, (cases, *kernels) in summary.tables(counters.assign(rows, launches)):
        blocks += [title, cases.plain(flush_right=True), *(each.plain() for each in kernels)]
    return "\n\n".join(blocks)


def profile(tool: str, program: list[str], folder: Path, op: str) -> int:
    report, raw, cases = (folder / name for name in (f"{op}.ncu-rep", stored.RAW, stored.CASES))
    status = ncu.collect(tool, [*program, f"--csv={cases}"], report)
    rows = results.read_file(cases) if cases.exists() else []
    for row in rows:
        if row.status != "ok":
            warn(f"{row.case}: {row.status}: {row.text('reason')}")
    if not report.exists():
        # ncu passes its program's exit status on.
        raise (InputError if status == 2 else FailureError)("no kernel was profiled")
    try:
        ncu.export(tool, report, raw)
        text = describe(rows, ncu.read_export(raw))
        print(text, end="\n\n")
        (folder / "summary.txt").write_text(text + "\n", encoding="utf-8")
    finally:
        print(report)
    return 1 if status else 0


def main() -> int:
    args, flags = parse()
    op = args.op.strip().lower()
    program, names_ways = find_program(building.binaries_for(args, op), op, flags)
    tool = ncu.find()
    make_folder(args.out)
    program += [] if names_ways else choose_ways(program)
    folder = create_unique(args.out, op)
    try:
        return profile(tool, program, folder, op)
    finally:
        if not any(folder.iterdir()):
            folder.rmdir()
