"""RAPIDS cuCIM, whose copy of CuPy's filters has kernels with a tile in shared memory."""

from __future__ import annotations

import functools
import importlib

from pixbench.hosting.variant import Case
from pixbench.peers import ndimage

# Its public filters call these, but convert to floats first.
MODULE = "cucim.skimage._vendored.ndimage"


def _passes(case: Case) -> dict[str, ndimage.Pass]:
    correlate1d = importlib.import_module(MODULE).correlate1d
    algorithms = ["shared_memory", "elementwise"][: 2 if case.channels > 1 else 1]
    return {each: functools.partial(correlate1d, algorithm=each) for each in algorithms}


VARIANTS = ndimage.blurs("cucim", MODULE, "two passes of cuCIM's correlate1d", _passes)
