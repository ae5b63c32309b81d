"""Filters as products with banded matrices, which torch.bmm runs on the tensor cores.

One compiled kernel converts the image to FP16, and another converts the sums back. The matrices and
the scratch memory are made beforehand."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, Callable

from pixbench.hosting.variant import Case, Launch
from pixbench.peers.inductor import allow_native_matmul, compiled

ALIGNED = 8  # samples of FP16: cuBLAS has its fast kernels for multiples of 16 bytes
TILES = (64, 128)  # results along the axis from one matrix; each size is raced
# FP16 holds every integer up to 2048. That is a sum of 16 centred bytes, or of 256 centred nibbles.
BYTE_RADII, EXACT_RADII = range(8), range(128)
STRIP, TILE_ROWS = 32, 8  # a convolution's tile: its width with the halo, and its height
# The tensor cores truncate as they add, so a sum's error grows with its taps and with its size.
# This many taps of one sign stay within the tolerance, or twice as many whose signs are balanced.
MOST_TAPS = 128


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _pixels(case: Case) -> Any:
    return case.image.view(case.height, case.width, -1)


def sources(at: Any, extent: int, border: str) -> Any:
    """The pixel that stands for each position. Where none does, it is the nearest."""
    if not border.startswith("reflect") or extent == 1:
        return at.clamp(0, extent - 1)
    repeats_edge = int(border == "reflect")
    period = 2 * (extent - 1 + repeats_edge)
    return (at % period).minimum(period - repeats_edge - at % period)


def _band(case: Case, taps: Sequence[float], extent: int) -> Any:
    """Row i weighs the pixels from i - radius to i + radius. The border is folded into the weights,
    so that the image needs no padding but zeros."""
    import torch

    r, device = case.radius, case.image.device
    centres = torch.arange(extent, device=device)[:, None]
    at = centres + torch.arange(-r, r + 1, device=device)
    stand_ins = sources(at, extent, case.border)
    weights = torch.tensor(taps, dtype=torch.float32, device=device).expand_as(at)
    if case.border in ("zero", "clip"):
        weights = weights * (stand_ins == at)
    return torch.zeros_like(weights).scatter_add_(1, stand_ins - centres + r, weights)


def _matrices(band: Any, length: int, tile: int, halo: int) -> Any:
    """For each tile of an axis of `length`, the matrix (tile + 2 * halo, tile)."""
    extent, side = band.shape
    rows = band.new_zeros(length, side)
    rows[:extent] = band
    window = tile + 2 * halo
    matrices = band.new_zeros(length // tile, tile, window)
    diagonals = matrices.as_strided(
        (length // tile, tile, side), (tile * window, window + 1, 1), halo - side // 2
    )
    diagonals.copy_(rows.view(-1, tile, side))
    return matrices.mT


def _product(left: Any, right: Any, out: Any) -> Launch:
    import torch

    wider = {} if out.dtype == left.dtype else {"out_dtype": out.dtype}
    return functools.partial(torch.bmm, left, right, out=out, **wider)


def _pass(image: Any, matrices: Any, step: int, out: Any) -> Launch:
    """Filters down the columns of `image`, and writes them as the rows of `out`."""
    count, window, tile = matrices.shape
    windows = image.unfold(0, window, step)
    return _product(windows, matrices.half(), out.view(-1, count, tile).transpose(0, 1))


def in_turn(*steps: Launch) -> Launch:
    return lambda: [step() for step in steps][-1]


def bound(function: Callable[..., Any], *arguments: Any) -> Launch:
    return functools.partial(compiled(function, *arguments), *arguments)


def _separable(
    case: Case,
    bands: Sequence[Any],
    widen: Callable[[Any, Any], None],
    places: Sequence[int],
    sum_type: Any,
    narrow: Callable[[Any], Launch],
) -> dict[str, Launch]:
    """`widen` writes each sample as digits, (height, width, digit, channel), and `places` has their
    values. `narrow` gives the launch that makes the result of the sums."""
    import torch

    zeros = functools.partial(torch.zeros, dtype=torch.float16, device=case.image.device)
    halo, columns = _round_up(case.radius, ALIGNED), _round_up(case.width, ALIGNED)
    digits = len(places)
    height, width = (_round_up(extent, max(TILES)) for extent in (case.height, case.width))
    wide = zeros(height + 2 * halo, columns, digits, case.channels)
    transposed = zeros((width + 2 * halo) * digits, case.channels * height)
    sums = zeros(case.channels, height, width, dtype=sum_type)
    # Detached, so that the compiled kernel does not depend on the halo around the view.
    first = bound(widen, wide[halo : halo + case.height, : case.width].detach(), _pixels(case))
    last = narrow(sums[:, : case.height, : case.width].permute(1, 2, 0))
    inner = transposed[halo * digits : (halo + columns) * digits]

    def launch(tile: int) -> Launch:
        down, across = (_matrices(b, n, tile, halo) for b, n in zip(bands, (height, width)))
        across = torch.stack([place * across for place in places], 2).flatten(1, 2)
        return in_turn(
            first,
            _pass(wide.flatten(1), down, tile, inner),
            _pass(transposed, across, tile * digits, sums),
            last,
        )

    return {f"bmm in tiles of {tile}": launch(tile) for tile in TILES}


def _as_fp16(wide: Any, pixels: Any) -> None:
    wide.copy_(pixels[:, :, None])


def _rounded(sums: Any) -> Any:
    return (sums.float() + 0.5).byte().contiguous()


def _fused(case: Case, bands: Sequence[Any]) -> dict[str, Launch]:
    """Inductor's own products, which hold the conversions and so need no passes for them."""
    import torch

    if not (options := allow_native_matmul()):
        return {}
    pad, tile, halo = torch.nn.functional.pad, TILES[0], _round_up(case.radius, 16)
    height, width = case.height, case.width
    rows, columns, window = _round_up(height, tile), _round_up(width, tile), tile + 2 * halo
    down, across = (_matrices(b, n, tile, halo).half() for b, n in zip(bands, (rows, columns)))

    def both(pixels: Any) -> Any:
        x = pad(pixels.flatten(1), (0, 0, halo, rows - height + halo)).half()
        x = torch.bmm(down.mT, x.unfold(0, window, tile).mT).flatten(0, 1)[:height]
        x = x.view(height, width, -1).transpose(1, 2).flatten(0, 1)
        x = pad(x, (halo, columns - width + halo)).unfold(1, window, tile).transpose(0, 1)
        x = _rounded(torch.bmm(x, across).transpose(0, 1)).view(height, -1, columns)
        return x[:, :, :width].transpose(1, 2).contiguous()

    pixels = _pixels(case)
    return {"fused bmm": functools.partial(compiled(both, pixels, options=options), pixels)}


def weighted_mean(case: Case, taps: Sequence[float]) -> dict[str, Launch]:
    """Of bytes, to the nearest level. In each pass FP16 costs at most 1/8 level in the weights and
    1/16 in the sum. So the result is within 1 level of the true one, however that is rounded, and
    a flat image stays as it is."""
    import torch

    bands = [_band(case, taps, extent) for extent in (case.height, case.width)]
    bands = [b / (b.sum(1, keepdim=True) if case.border == "clip" else sum(taps)) for b in bands]
    cublas = _separable(case, bands, _as_fp16, [1], torch.float16, lambda s: bound(_rounded, s))
    return {**cublas, **_fused(case, bands)}


def _as_centred_bytes(wide: Any, pixels: Any) -> None:
    wide.copy_(pixels[:, :, None].int() - 128)


def _as_centred_nibbles(wide: Any, pixels: Any) -> None:
    import torch

    shifts = 4 - 4 * torch.arange(2, dtype=torch.int32, device=pixels.device)[:, None]
    wide.copy_((pixels[:, :, None].int() >> shifts & 15) - 8)


def _divided(sums: Any, down: Any, across: Any, centre: Any, least: Any) -> Any:
    """`down` and `across` count the pixels that were added, and `least` is the smallest divisor."""
    added = down[:, None, None] * across[:, None]
    total = sums.int() + centre * added
    return total.div(added.maximum(least), rounding_mode="trunc").byte().contiguous()


def exact_mean(case: Case) -> dict[str, Launch]:
    """Of bytes, rounded down, for EXACT_RADII. Every sum is an integer that its type holds."""
    import torch

    side = 2 * case.radius + 1
    bands = [_band(case, [1] * side, extent) for extent in (case.height, case.width)]
    widen, places, centre = (
        (_as_centred_bytes, [1], 128)
        if case.radius in BYTE_RADII
        else (_as_centred_nibbles, [16, 1], 16 * 8 + 8)
    )
    counts = [band.sum(1).int() for band in bands]
    # As tensors, so that all radii share one compiled kernel.
    numbers = [counts[0].new_tensor([n]) for n in (centre, side**2 * (case.border != "clip"))]
    return _separable(
        case, bands, widen, places, torch.float32, lambda s: bound(_divided, s, *counts, *numbers)
    )


def convolution(case: Case) -> dict[str, Launch]:
    """Of floats from 0 to 1 with zeros outside, clamped; nothing for a mask beyond MOST_TAPS.
    Samples and weights are each split into a high and a low part in FP16, and three of the four
    products are kept. The image is stored in strips, so that a tile's samples lie side by side."""
    import torch

    pad, device = torch.nn.functional.pad, case.image.device
    r, side, height, width = case.radius, 2 * case.radius + 1, case.height, case.width
    weights = [weight for row in case.host_mask for weight in row]
    magnitude = sum(map(abs, weights))
    if len(weights) * (magnitude + abs(sum(weights))) / 2 >= MOST_TAPS * magnitude:
        return {}
    tile = STRIP - 2 * r
    rows, columns = _round_up(height, TILE_ROWS), _round_up(width, tile)

    def split(pixels: Any) -> Any:
        """(strip, channel, row, part, column)."""
        padded = pad(pixels, (0, 0, r, columns - width + r, r, rows - height + r)) * 2.0**14
        strips = padded.unfold(1, STRIP, tile).permute(1, 2, 0, 3)[:, :, :, None]
        # Rounded to FP16's 11 bits by hand, since the compiler would drop a cast there and back.
        high = ((strips.view(torch.int32) + 2**12) & -(2**13)).view(torch.float32)
        is_low = torch.arange(3, device=pixels.device)[:, None] == 1
        return torch.where(is_low, strips - high, high).half().contiguous()

    # Powers of two keep the low parts of both within FP16's range.
    scale = 2.0 ** (10 - math.frexp(max(map(abs, weights)))[1])
    mask = torch.tensor(case.host_mask, dtype=torch.float64, device=device) * scale
    parts = torch.stack([mask.half(), mask.half(), (mask - mask.half()).half()], 1)
    matrix = parts.new_zeros(TILE_ROWS + 2 * r, 3, STRIP, TILE_ROWS, tile)
    for y in range(TILE_ROWS):
        for x in range(tile):
            matrix[y : y + side, :, x : x + side, y, x] = parts
    matrices = matrix.view(-1, TILE_ROWS * tile).expand(rows // TILE_ROWS, -1, -1)
    shape = (len(matrices), columns // tile, case.channels, TILE_ROWS, tile)
    sums = torch.zeros(shape, dtype=torch.float32, device=device)

    def join(tiles: Any) -> Any:
        image = tiles.permute(0, 3, 1, 4, 2).reshape(rows, columns, -1)[:height, :width]
        return (image / (scale * 2.0**14)).clamp(0, 1).contiguous()

    first, out = bound(split, _pixels(case)), sums.flatten(3).flatten(1, 2)

    def multiply() -> Any:
        strips = first().flatten(2).flatten(0, 1)
        windows = strips.unfold(1, matrices.shape[1], TILE_ROWS * 3 * STRIP).transpose(0, 1)
        return _product(windows, matrices, out)()

    return {"bmm in split FP16": in_turn(multiply, bound(join, sums))}
