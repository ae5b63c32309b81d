"""A median filter in Triton, beside its reference in NumPy.

    make bench KERNEL=examples/operations/median.py REFERENCE=examples/operations/median.py \
        PARAMS='radius=1,2'
"""

import numpy as np
import torch
import triton
import triton.language as tl
from numpy.typing import NDArray


def reference(image: NDArray[np.uint8], radius: int) -> NDArray[np.uint8]:
    """the median of a square window, with edge pixels repeated"""
    side = 2 * radius + 1
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, radius, "edge"), (side, side))
    return np.partition(windows.reshape(*image.shape, -1), side**2 // 2)[..., side**2 // 2]


@triton.jit
def _select(
    image: tl.tensor,
    out: tl.tensor,
    width: int,
    height: int,
    radius: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """Builds the median a bit at a time: a bit stays if most of the window is still no darker."""
    at = tl.program_id(0) * block + tl.arange(0, block)
    x, y = at % width, at // width
    median = tl.zeros((block,), tl.int32)
    for bit in tl.static_range(7, -1, -1):
        trial = median | (1 << bit)
        lead = tl.zeros((block,), tl.int32)
        for j in tl.static_range(-radius, radius + 1):
            for i in tl.static_range(-radius, radius + 1):
                row = tl.minimum(tl.maximum(y + j, 0), height - 1)
                column = tl.minimum(tl.maximum(x + i, 0), width - 1)
                lead += tl.where(tl.load(image + row * width + column).to(tl.int32) >= trial, 1, -1)
        median = tl.where(lead > 0, trial, median)
    tl.store(out + at, median.to(tl.uint8), mask=y < height)


def triton_median(image: torch.Tensor, out: torch.Tensor, radius: int) -> None:
    height, width = image.shape
    _select[(triton.cdiv(width * height, 256),)](image, out, width, height, radius, 256)
