"""--check --quick on the emulated device, which runs the kernels' own sources on the processor."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from pixbench.suite import checks
from pixbench.suite.plan import make_plan
from pixbench.suite.process import Ending, Runner
from pixbench.tool import InputError

LIMITS = """The kernels ran on the CPU, one thread at a time, so races can still hide.
On a GPU, run `make test sanitize`."""


def verify(
    runner: Runner, args: argparse.Namespace, folders: list[Path], flags: list[str]
) -> Ending:
    """Each folder has binaries with cards of their own. Only the library chooses its kernels by the
    card, so on the later folders' cards it runs alone."""
    wanted = []
    for folder in folders:
        only = ["--variant=tuned"] * (folder != folders[0] and not args.variant)
        try:
            commands = make_plan(args, folder, [*flags, *only, "--check", "--quick"]).commands
        except InputError:
            if not only:
                raise
            continue  # The flags passed without `only`, so they choose nothing of the library's.
        for card in runner.run([str(folder / "pixbench"), "--cards"]).out.splitlines():
            number, name = card.split("\t")
            wanted += [
                checks.Check(f"{each.title} on the {name}", [*each.words, "--device", number])
                for each in commands
            ]
    if not wanted:
        raise InputError("no case ran: no operation takes all of these flags")
    ending = checks.verify(runner, args, wanted, args.jobs or len(os.sched_getaffinity(0)))
    print(LIMITS)
    return ending
