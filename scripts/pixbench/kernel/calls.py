"""What a CUDA file and a Python function share: the operation, the name, and what is not told."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Container
from pathlib import Path
from typing import Any

from pixbench import catalogue
from pixbench.tool import InputError

# As in kernels/variant.h.
UNTOLD_CHANNELS, UNTOLD_RADIUS, UNTOLD_PITCH = 1, 2, 4
LONGEST_NAME = 40
# What a function gets of a parameter's text, by its kind. Any other stays text.
READERS: dict[str, Callable[[str], Any]] = {
    "whole": int,
    "real": float,
    "triple": lambda text: tuple(map(float, text.split(","))),
}


def image_operations() -> list[str]:
    return [name for name, op in catalogue.operations().items() if not op.probe]


def require_operation(op: str) -> catalogue.Facts:
    if op not in image_operations():
        problem = f"{op!r} is not one operation" if op else "say what it computes, with OP or --op"
        raise InputError(
            f"{problem}: {', '.join(image_operations())}. For any other, give a REFERENCE"
        )
    return catalogue.facts(op)


def operation_in(description: Any, op: str) -> catalogue.Facts:
    """From the answer to --describe: the user's own operation, or else the one that is named."""
    every = [catalogue.Facts.of(each) for each in description["operations"]]
    own = [each for each in every if each.name not in (*catalogue.operations(), "frames")]
    return (
        own[0] if own else next(each for each in every if each.name == require_operation(op).name)
    )


def file_and_function(place: str) -> tuple[Path, str]:
    """Of FILE, or of FILE.py:FUNCTION."""
    named = re.fullmatch(r"(.*\.py):(\w+)", place)
    file = Path(os.path.expanduser(named[1] if named else place)).resolve()
    if not (file.is_file() and os.access(file, os.R_OK)):
        raise InputError(f"cannot read the file {named[1] if named else place}")
    return file, named[2] if named else ""


def split(call: str, between: str = "|") -> list[str]:
    """At each mark that is outside any brackets."""
    parts, depth = [""], 0
    for mark in call:
        depth += (mark in "([{") - (mark in ")]}")
        parts[-1:] = [parts[-1], ""] if mark == between and not depth else [parts[-1] + mark]
    return parts


def variant_name(function: str, taken: Container[str]) -> str:
    name = "_".join(re.findall("[A-Z]*[a-z0-9]+|[A-Z]+", function)).lower()[:LONGEST_NAME] or "mine"
    return f"my_{name}" if name in taken else name


def untold(told: Collection[str]) -> int:
    return (
        UNTOLD_CHANNELS * ("channels" not in told)
        | UNTOLD_RADIUS * ("radius" not in told)
        | UNTOLD_PITCH * ("in_pitch" not in told and "out_pitch" not in told)
    )
