"""What a CUDA file and a Python function share: the operation, the name, and what is not told."""

from __future__ import annotations

import re
from collections.abc import Collection, Container

from pixbench import catalogue
from pixbench.tool import InputError

# As in kernels/variant.h.
UNTOLD_CHANNELS, UNTOLD_RADIUS, UNTOLD_PITCH = 1, 2, 4
LONGEST_NAME = 40


def image_operations() -> list[str]:
    return [name for name, op in catalogue.operations().items() if not op.probe]


def require_operation(op: str) -> catalogue.Facts:
    if op not in image_operations():
        problem = f"{op!r} is not one operation" if op else "say what it computes, with OP or --op"
        raise InputError(f"{problem}: {', '.join(image_operations())}")
    return catalogue.facts(op)


def variant_name(function: str, taken: Container[str]) -> str:
    name = "_".join(re.findall("[A-Z]*[a-z0-9]+|[A-Z]+", function)).lower()[:LONGEST_NAME] or "mine"
    return f"my_{name}" if name in taken else name


def untold(told: Collection[str]) -> int:
    return (
        UNTOLD_CHANNELS * ("channels" not in told)
        | UNTOLD_RADIUS * ("radius" not in told)
        | UNTOLD_PITCH * ("in_pitch" not in told and "out_pitch" not in told)
    )
