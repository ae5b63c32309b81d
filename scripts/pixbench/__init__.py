"""Verified GPU benchmarks of image kernels, and the tuned kernels on PyTorch, CuPy and JAX arrays.

The interface is __all__, and GaussianBlur, which needs PyTorch. docs/python.md is its manual.
"""

import importlib
import sys
from typing import TYPE_CHECKING

OLDEST = (3, 8)
if sys.version_info < OLDEST:
    sys.exit("pixbench needs Python 3.8 or later. Name one to make, as in PYTHON=python3.11")

__all__ = [
    "Result",
    "bench",
    "blur",
    "conv",
    "gauss",
    "gray",
    "histeq",
    "histogram",
    "radial",
    "resize",
]

if TYPE_CHECKING:
    from pixbench.arrays.operations import (
        blur,
        conv,
        gauss,
        gray,
        histeq,
        histogram,
        radial,
        resize,
    )
    from pixbench.arrays.operators import GaussianBlur as GaussianBlur
    from pixbench.hosting.bench import Result, bench
else:

    def __getattr__(name: str) -> object:
        """At first use, so that the tools start without them."""
        modules = {
            "Result": "hosting.bench",
            "bench": "hosting.bench",
            "GaussianBlur": "arrays.operators",
        }
        if name not in __all__ and name not in modules:
            raise AttributeError(f"module 'pixbench' has no attribute {name!r}")
        module = modules.get(name, "arrays.operations")
        globals()[name] = getattr(importlib.import_module(f"pixbench.{module}"), name)
        return globals()[name]

    def __dir__() -> "list[str]":
        return __all__
