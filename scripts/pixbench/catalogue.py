"""What the operations are. The binaries know, and the scripts ask."""

from __future__ import annotations

import functools
import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pixbench.tool import SCRIPTS, FailureError, InputError

BUILT = SCRIPTS.parent / "build/bin"
# As the first release described itself, so that its results open where nothing is built.
FORMAT_1 = Path(__file__).with_name("format-1.json")


class Facts(NamedTuple):
    """The fields of --describe. The defaults serve an operation that no binary here knows."""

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


def ask(folder: Path, *flags: str) -> Any:
    """The answer of the pixbench in `folder` to --describe. It also checks the flags and files."""
    program = folder.absolute() / "pixbench"
    if not os.access(program, os.X_OK):
        raise InputError(f"no binaries in {folder}: run `make`, or name their folder with --bin")
    done = subprocess.run([program, *flags, "--describe"], capture_output=True, check=False)
    if done.returncode:
        error = InputError if done.returncode == InputError.status else FailureError
        raise error(done.stderr.decode(errors="replace").replace("pixbench: ", "", 1).strip())
    return json.loads(done.stdout)


@functools.lru_cache(maxsize=None)
def _description() -> Any:
    try:
        return ask(Path(os.environ.get("PIXBENCH_BIN", BUILT)))
    except (FailureError, OSError):
        return json.loads(FORMAT_1.read_bytes())


@functools.lru_cache(maxsize=None)
def operations() -> dict[str, Facts]:
    """In the order in which they run."""
    every = _description()["operations"]
    return {op["name"]: Facts(*(op[field] for field in Facts._fields)) for op in every}


def facts(op: str) -> Facts:
    return operations().get(op) or Facts(op)


def choices() -> dict[str, str]:
    """The columns of the axes that format 1 lacks, and the value of a row without them."""
    return dict(_description()["choices"])
