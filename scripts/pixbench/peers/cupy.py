"""CuPy: SciPy's filters, and arithmetic on arrays fused into one kernel."""

from __future__ import annotations

import importlib
from typing import Any

from pixbench.hosting import interface
from pixbench.hosting.variant import Case, Launch, Variant
from pixbench.peers import ndimage

MODULE = "cupyx.scipy.ndimage"


def _passes(_: Case) -> dict[str, ndimage.Pass]:
    return {"": importlib.import_module(MODULE).correlate1d}


def _conv(case: Case) -> dict[str, Launch]:
    correlate = importlib.import_module(MODULE).correlate
    mask = case.mask[:, :, None] if case.channels > 1 else case.mask

    def launch() -> None:
        correlate(case.image, mask, case.out, "constant")

    return {"": launch}


def _gray(case: Case) -> dict[str, Launch]:
    import cupy

    def luma(red: Any, green: Any, blue: Any) -> Any:
        weighted = red.astype("u4") * 299 + green.astype("u4") * 587 + blue.astype("u4") * 114
        return (weighted // 1000).astype("u1")

    fused, channels = cupy.fuse(luma), [case.image[:, :, c] for c in range(3)]
    return {"": lambda: fused(*channels)}


VARIANTS = [
    *ndimage.blurs("cupy", MODULE, "two passes of CuPy's correlate1d", _passes),
    Variant(
        "conv",
        "cupy",
        "CuPy's ndimage.correlate",
        "cupy",
        _conv,
        note="does not clamp",
        unclamped=True,
        follows=interface.ANY_LAYOUT | interface.ANY_CLAMP,
        module=MODULE,
    ),
    Variant("gray", "cupy", "integer arithmetic on arrays, through cupy.fuse", "cupy", _gray),
]
