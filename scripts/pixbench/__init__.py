"""Verified GPU benchmarks of image kernels, and the tuned kernels on PyTorch, CuPy and JAX arrays.

The names in __all__ are the interface; docs/python.md is their manual. The modules serve the tools.
"""

import importlib
import sys
from typing import TYPE_CHECKING

OLDEST = (3, 8)
if sys.version_info < OLDEST:
    sys.exit("pixbench needs Python 3.8 or later. Name one to make, as in PYTHON=python3.11")

__all__ = ["Result", "bench", "blur", "conv", "gauss", "gray", "histeq", "histogram", "radial"]

if TYPE_CHECKING:
    from pixbench.arrays.operations import blur, conv, gauss, gray, histeq, histogram, radial
    from pixbench.hosting.bench import Result, bench
else:

    def __getattr__(name: str) -> object:
        """At first use, so that the tools start without them."""
        if name not in __all__:
            raise AttributeError(f"module 'pixbench' has no attribute {name!r}")
        module = "hosting.bench" if name in ("Result", "bench") else "arrays.operations"
        globals()[name] = getattr(importlib.import_module(f"pixbench.{module}"), name)
        return globals()[name]

    def __dir__() -> "list[str]":
        return __all__
