"""The peers that Python users pick, one module each. None imports its library until it runs."""

from __future__ import annotations

import importlib
import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pixbench.hosting.variant import Variant

# Up to an underscore, a name is that of the package.
NAMES = ("cvcuda", "cucim", "cupy", "torch", "torch_fp16")


def installed() -> list[str]:
    return [name for name in NAMES if importlib.util.find_spec(name.partition("_")[0])]


def variants() -> list[Variant]:
    modules = (importlib.import_module(f"{__name__}.{name}") for name in installed())
    return [variant for module in modules for variant in module.VARIANTS]
