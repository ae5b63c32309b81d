"""The peers that Python users pick, one module each. None imports its library until it runs."""

from __future__ import annotations

import importlib
import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pixbench.hosting.variant import Variant

NAMES = ("cvcuda", "cucim", "cupy", "torch")


def installed() -> list[str]:
    return [name for name in NAMES if importlib.util.find_spec(name)]


def variants() -> list[Variant]:
    modules = (importlib.import_module(f"{__name__}.{name}") for name in installed())
    return [variant for module in modules for variant in module.VARIANTS]
