"""A box blur of one channel in Triton. It fills `out`.

make bench KERNEL=examples/python/triton_blur.py
"""

import torch
import triton
import triton.language as tl

TILE = 32


@triton.jit
def tile_kernel(
    image: tl.tensor, out: tl.tensor, width: int, height: int, radius: int, tile: tl.constexpr
) -> None:
    across = tl.cdiv(width, tile)
    ys = (tl.program_id(0) // across * tile + tl.arange(0, tile))[:, None]
    xs = (tl.program_id(0) % across * tile + tl.arange(0, tile))[None, :]
    total = tl.zeros((tile, tile), tl.int32)
    for j in range(-radius, radius + 1):
        for i in range(-radius, radius + 1):
            inside = (ys + j >= 0) & (ys + j < height) & (xs + i >= 0) & (xs + i < width)
            total += tl.load(image + (ys + j) * width + xs + i, inside, other=0).to(tl.int32)
    rows = tl.minimum(ys + radius, height - 1) - tl.maximum(ys - radius, 0) + 1
    columns = tl.minimum(xs + radius, width - 1) - tl.maximum(xs - radius, 0) + 1
    mean = total // tl.maximum(rows * columns, 1)
    tl.store(out + ys * width + xs, mean.to(tl.uint8), (ys < height) & (xs < width))


def triton_blur(image: torch.Tensor, out: torch.Tensor, radius: int) -> None:
    height, width = image.shape
    tiles = triton.cdiv(width, TILE) * triton.cdiv(height, TILE)
    tile_kernel[(tiles,)](image, out, width, height, radius, TILE)
