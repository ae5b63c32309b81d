"""--check for every binary, bare or under compute-sanitizer."""

from __future__ import annotations

import argparse
import contextlib
import re
import shutil
from typing import NamedTuple

from pixbench.suite import folders
from pixbench.suite.plan import Command
from pixbench.suite.process import FAILED, OK, Ending, Runner
from pixbench.tool import FailureError, create_unique

# What each tool prints when it found nothing. Demanding it also catches racecheck's warnings, and
# a tool that never attached, whatever the exit status.
CLEAN = {
    "memcheck": r"(?m)^=+ ERROR SUMMARY: 0 errors",
    "racecheck": r"(?m)^=+ RACECHECK SUMMARY: 0 hazards displayed \(0 errors, 0 warnings\)",
}
# They use no shared memory, which is all that racecheck looks at, and would take most of its time.
HARNESS_KERNELS = ("fill_decoy", "add_checksum", "copy_backwards", "flush_l2", "block_stream")


def _under(tool: str, command: list[str]) -> list[str]:
    if not tool:
        return command
    if not (sanitizer := shutil.which("compute-sanitizer")):
        raise FailureError("compute-sanitizer, from the CUDA toolkit, is not on the PATH")
    spared = [f"--kernel-name-exclude=kns={k}" for k in HARNESS_KERNELS] * (tool == "racecheck")
    return [
        sanitizer,
        "--tool",
        tool,
        *spared,
        "--error-exitcode",
        "1",
        *command,
        "--quick",
        "--time-limit=0",
    ]


class Check(NamedTuple):
    title: str
    words: list[str]
    tool: str = ""


def on_gpus(commands: list[Command], cards: list[str], sanitize: bool) -> list[Check]:
    return [
        Check(
            f"{command.title} on GPU {card}" + f" under {tool}" * sanitize,
            _under(tool, [*command.words, "--device", card]),
            tool,
        )
        for tool in (list(CLEAN) if sanitize else [""])
        for card in cards
        for command in commands
    ]


def verify(runner: Runner, args: argparse.Namespace, checks: list[Check], jobs: int) -> Ending:
    """One at a time with live output, or several with the output of each kept together."""
    folders.require_writable(args.results)
    folder = create_unique(args.results, f"check-{folders.timestamp()}")
    where, statuses = f"--diagnosis={folder}", {}
    outcomes = runner.run_all([[*check.words, where] for check in checks], jobs)
    for title, command, tool in checks:
        if not runner.stopped_by:
            print(f"\n{title}")
            live = jobs == 1 and not tool
            outcome = runner.run([*command, where], show=True) if live else next(outcomes)
            print(said := outcome.err + outcome.out, end="")
            clean = re.search(CLEAN.get(tool, ""), said)
            statuses[title] = outcome.status or (OK if clean else FAILED)
    with contextlib.suppress(OSError):
        folder.rmdir()
    if runner.stopped_by:
        raise FailureError("interrupted")
    failed = [title for title, status in statuses.items() if status != OK]
    print(f"\nFAILED: {', '.join(failed)}" if failed else "\nEvery check passed.")
    if folder.exists():
        print(f"The diagnoses, with their images, are in {folder}.")
    return Ending(max(statuses.values()), folder)
