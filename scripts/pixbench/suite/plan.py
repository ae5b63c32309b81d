"""The commands that a run of the suite consists of."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from pixbench import catalogue, peers, places
from pixbench.kernel import calls
from pixbench.places import as_typed
from pixbench.results import SWEEPS
from pixbench.tool import InputError

# With one of these a binary would write somewhere else, or do something other than a sweep.
FOR_ONE_BINARY = re.compile(
    "--(csv|json|output|previews|profile|grid|list|cards|version|diagnosis)"
)
SWEEP_FLAGS = {f"--{sweep}": sweep for sweep in SWEEPS}


class Command(NamedTuple):
    title: str
    file: str  # of its rows, without .csv
    words: list[str]


class Plan(NamedTuple):
    roles: dict[str, list[str]]  # of the variants that will run, by operation
    commands: list[Command]
    definition: list[str]  # the flags, but for those that choose who runs
    binaries: Path


def _definition(flags: list[str]) -> list[str]:
    return [flag for flag in flags if flag not in ("--yours", *SWEEP_FLAGS)]


def _planned(answer: Any) -> list[Any]:
    for flag in answer["given"]:
        if FOR_ONE_BINARY.fullmatch(flag):
            raise InputError(f"{flag} does not fit a run of the whole suite: give it to one binary")
    return [op for op in answer["operations"] if op["planned"]]


def _binaries(args: argparse.Namespace, folder: Path, flags: list[str]) -> Plan:
    """pixbench checks the flags against all operations. Each binary then takes what applies."""
    planned = _planned(catalogue.ask(folder, *flags))
    program = as_typed(folder / "pixbench")
    commands = [
        Command(f"pixbench-{n}", n, [as_typed(folder / f"pixbench-{n}"), "--lenient", *flags])
        for n in dict.fromkeys(op["command"] for op in planned)
    ]
    for flag, sweep in SWEEP_FLAGS.items():
        own = Command(f"pixbench {flag}", f"{sweep}/tuned", [program, *(flags or [flag])])
        commands = [own] if flag in flags else commands + [own] * (not flags)
    if args.kernel and not planned:
        known = ", ".join(calls.image_operations())
        raise InputError(
            f"{args.kernel} registers no variant that these flags choose. Say what it computes and "
            "perhaps how to call it, as in OP=gray CALL='to_grey(out, in, width, height)'; or "
            "end it with "
            "PB_VARIANT(.op = ..., .name = ..., .launch = ...) and no .role, as "
            f"examples/my_blur.cu does. The operations are: {known}"
        )
    return Plan({op["name"]: op["planned"] for op in planned}, commands, _definition(flags), folder)


def _python_peers(names: list[str], flags: list[str], strict: bool) -> Plan:
    host = [sys.executable, str(places.TOOLS / "py")]
    flags = [*flags, "--variant", ",".join(names)]
    planned = _planned(catalogue.ask_program(host, *flags, *["--lenient"] * (not strict)))
    commands = [Command("pixbench-py", "py", [*host, "--lenient", *flags])] * bool(planned)
    return Plan(
        {op["name"]: op["planned"] for op in planned},
        commands,
        _definition(flags),
        places.binaries(),
    )


def make_plan(args: argparse.Namespace, folder: Path, flags: list[str]) -> Plan:
    """The Python peers run in a process of their own, so that no framework disturbs the rest."""
    named = re.findall(r"[^,\s]+", args.variant.lower())
    hosted = [name for name in named if name in peers.NAMES and not args.kernel.endswith(".py")]
    if absent := set(peers.NAMES).intersection(named).difference(peers.installed()):
        raise InputError(f"--variant: {sys.executable} has no {', '.join(sorted(absent))}")
    if hosted and hosted == named and not args.kernel:
        return _python_peers(hosted, flags, strict=True)
    others = ",".join(name for name in named if name not in hosted) if hosted else args.variant
    plan = _binaries(args, folder, [*flags, *["--variant", others] * bool(others)])
    short = args.kernel or args.mode == "sanitize" or {"--quick", *SWEEP_FLAGS}.intersection(flags)
    if not named and not short and (places.kit(folder) / "harness.so").exists():
        hosted = peers.installed()
    if hosted:
        ops = ["--op", ",".join(plan.roles)] * bool(args.kernel)
        plan.commands.extend(
            _python_peers(hosted, [*_definition(flags), *ops], strict=False).commands
        )
    return plan
