"""PyTorch on what it is usually given: any type, planes, a batch, and a sigma for each image."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from pixbench.hosting.variant import Case, Launch
from pixbench.peers import banded

MOST_COMPILED_RADIUS = 12  # Beyond it products are faster, and compiling takes long.
MARGIN = 16  # samples: at least that radius, and enough to keep rows aligned
# Results along the axis from one matrix. FP32 has no tensor cores to spend on the band's zeros.
FP16_TILE, FP32_TILES = 128, (32, 64)


def _planes(case: Case, x: Any) -> Any:
    """A view as (batch, channels, height, width)."""
    if case.order == "chw":
        return x.view(len(case.sigmas), -1, case.height, case.width)
    return x.view(len(case.sigmas), case.height, case.width, -1).permute(0, 3, 1, 2)


def _like(case: Case, planes: Any) -> Any:
    """In the image's type and order."""
    whole = planes if case.image.is_floating_point() else planes.float() + 0.5
    ordered = whole if case.order == "chw" else whole.permute(0, 2, 3, 1)
    return ordered.to(case.image.dtype).contiguous()


def _pass(source: Any, matrices: Any, radius: int, tile: int, out: Any) -> list[Launch]:
    """Filters the columns of each plane into the rows of `out`. `matrices` holds the border. Of
    one large plane, the tiles between the first and the last are one batch of products."""
    import torch

    length, halo = source.shape[1], -(-radius // banded.ALIGNED) * banded.ALIGNED
    count = (length - halo) // tile - 1
    if len(source) > 1 or count < 2 or halo > tile:
        return [functools.partial(torch.bmm, source.mT, matrices, out=out)]
    plane, matrix, end = source[0], matrices[0], (count + 1) * tile
    windows = plane[tile - halo : end + halo].unfold(0, tile + 2 * halo, tile)
    tiles = [matrix[at - halo : at + tile + halo, at : at + tile] for at in range(tile, end, tile)]
    inner = out[0, :, tile:end].unflatten(1, (count, tile)).transpose(0, 1)
    ends = ((slice(tile + halo), slice(tile)), (slice(end - halo, None), slice(end, None)))
    return [
        functools.partial(torch.bmm, windows, torch.stack(tiles), out=inner),
        *(
            functools.partial(
                torch.mm, plane[read].T, matrix[read, made].clone(), out=out[0, :, made]
            )
            for read, made in ends
        ),
    ]


def _products(case: Case, bells: Any, dtype: Any, tile: int) -> Launch:
    import torch

    planes, r = _planes(case, case.image), case.radius
    direct = planes.dtype == dtype and (case.order == "chw" or case.channels == 1)
    wide = planes if direct else planes.new_empty(planes.shape, dtype=dtype)
    steps: list[Launch] = [] if direct else [banded.bound(lambda to, x: to.copy_(x), wide, planes)]
    source = wide.flatten(0, 1)
    for extent in (case.height, case.width):
        at = torch.arange(extent, device=planes.device)[:, None] + torch.arange(-r, r + 1).to(
            planes.device
        )
        rows = banded.sources(at, extent, case.border).expand(len(bells), -1, -1)
        weights = bells[:, None] * ((rows == at) | (case.border != "zero"))
        matrices = (
            bells.new_zeros(len(bells), extent, extent).scatter_add_(2, rows, weights).to(dtype)
        )
        out = source.new_empty(source.mT.shape)
        steps += _pass(source, matrices.repeat_interleave(case.channels, 0).mT, r, tile, out)
        source = out
    sums = source.view(planes.shape)
    last = functools.partial(_like, case)
    return banded.in_turn(
        *steps, functools.partial(last, sums) if direct else banded.bound(last, sums)
    )


def shifted(padded: Any, axis: int, side: int) -> list[Any]:
    return [padded.narrow(axis, i, padded.shape[axis] - side + 1) for i in range(side)]


def weighted(padded: Any, axis: int, taps: Sequence[Any]) -> Any:
    return sum([tap * view for tap, view in zip(taps, shifted(padded, axis, len(taps)))])


def _gathered(case: Case, taps: Sequence[Any]) -> Launch:
    """Sums of shifted views, under any border."""
    import torch

    def both(x: Any) -> Any:
        for axis in (2, 3):
            at = torch.arange(-case.radius, x.shape[axis] + case.radius, device=x.device)
            rows = banded.sources(at, x.shape[axis], case.border)
            padded = x.float().index_select(axis, rows)
            if case.border == "zero":
                padded = padded * (rows == at).view(-1, *[1] * (3 - axis))
            x = weighted(padded, axis, taps)
        return _like(case, x)

    return banded.bound(both, _planes(case, case.image))


def _in_margins(case: Case, taps: Sequence[float]) -> Launch:
    """The same where edges repeat. The pass across finds them in aligned margins, and so needs no
    index arithmetic."""
    import torch

    r, planes, side = case.radius, _planes(case, case.image), MARGIN
    wide = planes.new_empty(*planes.shape[:3], case.width + 2 * side, dtype=torch.float32)
    left, middle, right = wide.split([side, case.width, side], 3)

    def down(to: Any, x: Any) -> None:
        to.copy_(weighted(torch.nn.functional.pad(x.float(), (0, 0, r, r), "replicate"), 2, taps))

    def across(x: Any) -> Any:
        return _like(case, weighted(x[..., side - r : side + case.width + r], 3, taps))

    return banded.in_turn(
        banded.bound(down, middle.detach(), planes),
        functools.partial(left.copy_, middle[..., :1]),
        functools.partial(right.copy_, middle[..., -1:]),
        banded.bound(across, wide),
    )


def gauss(case: Case) -> dict[str, Launch]:
    import torch

    r, planes = case.radius, _planes(case, case.image)
    listed = [case._replace(sigma=sigma).bell() for sigma in case.sigmas]
    bells = torch.tensor(listed, device=planes.device)
    if planes.dtype in (torch.uint8, torch.float16):  # FP16 is precise enough for these.
        return {"bmm": _products(case, bells, torch.float16, FP16_TILE)}
    tiles = FP32_TILES if planes.shape[:2] == (1, 1) else FP32_TILES[:1]
    products = {
        f"bmm in FP32, tiles of {n}": _products(case, bells, torch.float32, n) for n in tiles
    }
    if r > MOST_COMPILED_RADIUS:
        return products
    if len(set(case.sigmas)) > 1:
        return {"compiled": _gathered(case, bells.T[:, :, None, None, None].unbind()), **products}
    route = _in_margins if case.border == "replicate" else _gathered
    return {"compiled": route(case, listed[0]), **products}


def gray(case: Case) -> dict[str, Launch]:
    def luma(planes: Any) -> Any:
        red, green, blue = planes[:, :3, None].float().unbind(1)
        if case.type == "u8":
            return _like(case, ((299 * red + 587 * green + 114 * blue) // 1000))
        return _like(case, 0.299 * red + 0.587 * green + 0.114 * blue)

    return {"compiled": banded.bound(luma, _planes(case, case.image))}
