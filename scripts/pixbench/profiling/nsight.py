"""Finds and runs Nsight's command-line tools."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from pixbench.tool import FailureError, warn

PRODUCTS = {"ncu": "Nsight Compute", "nsys": "Nsight Systems"}


def find(name: str) -> str:
    """$NCU or $NSYS, or else the tool on the PATH or in the toolkit."""
    homes = filter(None, (os.environ.get("CUDA_HOME"), "/usr/local/cuda"))
    named = os.environ.get(name.upper())
    for candidate in [named] if named else [name, *(f"{home}/bin/{name}" for home in homes)]:
        if path := shutil.which(candidate):
            return path
    raise FailureError(
        f"{named or name} was not found. {PRODUCTS[name]} comes with the CUDA toolkit: "
        f"put its {name} on the PATH, or set {name.upper()} to it."
    )


def literal(path: Path) -> str:
    """Both tools expand % in the name of a file that they write."""
    return str(path.absolute()).replace("%", "%%")


def run(command: list[str], progress: str) -> tuple[int, list[str]]:
    """Its status and its lines. Those that start with `progress` show only on a terminal."""
    warn(shlex.join(command))
    lines = []
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if not line.startswith(progress) or sys.stderr.isatty():
                sys.stderr.write(line)
    return process.returncode, lines
