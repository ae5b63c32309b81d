"""What the operations are. The binaries know, and the scripts ask."""

from __future__ import annotations

import functools
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pixbench import places
from pixbench.tool import FailureError, InputError

# A copy of what the binaries say, so that results open where nothing is built.
STORED = Path(__file__).with_name("catalogue.json")
FLOOR_COMMAND = "device"


class Facts(NamedTuple):
    """The fields of --describe. The defaults serve an unknown operation, or an older binary."""

    name: str
    command: str = ""
    probe: bool = False
    on_host: bool = False
    mask: bool = False
    radius: int = 2
    radius_unit: str = "pixels"
    channels: Sequence[int] = (1,)
    channel_names: Sequence[str] = ()
    baseline: str = "naive"
    stage: str = ""
    headline: Sequence[int] = ()
    usual: Mapping[str, str] = {}  # of the choices, by column
    params: Mapping[str, str] = {}  # their kinds, by name
    types: Sequence[str] = ("u8", "u8")  # of the input and the output

    @classmethod
    def of(cls, described: Mapping[str, Any]) -> Facts:
        return cls(**{field: described[field] for field in cls._fields if field in described})


def ask(folder: Path, *flags: str) -> Any:
    """The answer of the pixbench in `folder` to --describe. It also checks the flags and files."""
    program = folder.absolute() / "pixbench"
    if not os.access(program, os.X_OK):
        raise InputError(f"no binaries in {folder}: run `make`, or name their folder with --bin")
    return ask_program([str(program)], *flags)


def ask_program(command: Sequence[str], *flags: str) -> Any:
    done = subprocess.run([*command, *flags, "--describe"], capture_output=True, check=False)
    if done.returncode:
        error = InputError if done.returncode == InputError.status else FailureError
        raise error(done.stderr.decode(errors="replace").replace("pixbench: ", "", 1).strip())
    return json.loads(done.stdout)


@functools.lru_cache(maxsize=None)
def _description() -> Any:
    try:
        return ask(places.binaries())
    except (FailureError, OSError):
        return json.loads(STORED.read_bytes())


@functools.lru_cache(maxsize=None)
def operations() -> dict[str, Facts]:
    """In the order in which they run. `frames` only streams the others, so it is not one."""
    every = [op for op in _description()["operations"] if op["name"] != "frames"]
    return {op["name"]: Facts.of(op) for op in every}


def facts(op: str) -> Facts:
    return operations().get(op) or Facts(op)


@functools.lru_cache(maxsize=None)
def ladder(op: str) -> Sequence[str]:
    """Its steps, where they come in another order than the charts' usual one."""
    return list(json.loads(STORED.read_bytes())["ladders"].get(op, ()))


@functools.lru_cache(maxsize=None)
def choices() -> tuple[str, ...]:
    """The columns of the definitions and layouts that a user can choose."""
    return tuple(dict.fromkeys(name for op in operations().values() for name in op.usual))
