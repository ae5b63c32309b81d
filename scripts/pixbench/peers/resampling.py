"""PyTorch's resize: its own operator, products with banded matrices, and compiled sums of taps.

Each route ends with (batch, channels, height, width) in levels of the input. One compiled function
takes the route's last step and converts that."""

from __future__ import annotations

import functools
import math
from typing import Any, Callable, NamedTuple

from pixbench.hosting.variant import Case, Launch
from pixbench.peers import banded
from pixbench.peers.inductor import compiled

LEAST_TILE = 32  # results along the axis from one matrix
MOST_TAPS = 20  # of a compiled sum


class Route(NamedTuple):
    start: Launch
    end: Callable[[Any], Any] = lambda x: x


def boxes_of(case: Case) -> list[tuple[slice, slice]]:
    """The rows and columns of each box of an image, as ref/resize.h has them."""

    def side(extent: int, share: int, place: int) -> slice:
        count = max(extent * (2 + share % 15) // 32, 1)
        first = (extent - count) * (place % 17) // 16
        return slice(first, first + count)

    return [
        (side(case.height, 7 * n + 8, 13 * n + 5), side(case.width, 4 * n + 3, 11 * n + 2))
        for n in range(int(case.params.get("boxes", 0)))
    ]


def _matrix(case: Case, extent: int, results: int) -> Any:
    """Row i has the weights of result i."""
    import torch

    name, scale, opencv = case.params["filter"], extent / results, "like" in case.params
    at = torch.arange(-2, extent + 2, device=case.image.device)
    halves = 2 * torch.arange(results, device=at.device)[:, None] + 1
    away = ((2 * at + 1) * results - halves * extent).abs().double() / (2 * results)
    x, a = away / (1 if opencv else max(scale, 1)), -0.75 if opencv else -0.5
    weights = {
        "linear": lambda: (1 - x).clamp(min=0),
        "cubic": lambda: torch.where(
            x < 1, ((a + 2) * x - a - 3) * x * x + 1, a * (x - 1) * (x - 2) ** 2 * (x < 2)
        ),
        "lanczos": lambda: x.sinc() * (x / 3).sinc() * (x < 3),
        "area": lambda: ((scale + 1) / 2 - away).clamp(0, min(scale, 1)),
        "nearest": lambda: (at == halves * extent // (2 * results)).double(),
    }[name]()
    inside = at.clamp(0, extent - 1)
    matrix = x.new_zeros(results, extent).index_add_(1, inside, weights * ((inside == at) | opencv))
    return matrix / matrix.sum(1, keepdim=True)


def _tiles(matrix: Any, repeats: int) -> tuple[Any, int, int]:
    """For so many images on top of each other: (tile, window, results), and the step and halo of
    the windows. A tile is whole periods of the ratio, so that the windows are evenly spaced."""
    import torch

    results, extent = matrix.shape
    period = results // math.gcd(results, extent)
    sizes = [
        n for n in range(period, results, period) if results % n == 0 and n % banded.ALIGNED == 0
    ]
    size = min([n for n in sizes if n >= LEAST_TILE] + [results])
    step = size * extent // results
    rows, columns = matrix.nonzero().unbind(1)
    offsets = columns - rows // size * step
    halo = (
        -(-max(-int(offsets.min()), int(offsets.max()) + 1 - step, 0) // banded.ALIGNED)
        * banded.ALIGNED
    )
    padded = torch.nn.functional.pad(matrix.half(), (halo, halo))
    tiles = [
        part[:, i * step :][:, : step + 2 * halo].T for i, part in enumerate(padded.split(size))
    ]
    return torch.stack(tiles).repeat(repeats, 1, 1), step, halo


def _products(case: Case, x: Any) -> Route:
    """Each pass filters the columns and writes the transpose."""
    import torch

    n, height, width, channels = x.shape
    down = _tiles(_matrix(case, height, case.out_height), n)
    across = _tiles(_matrix(case, width, case.out_width), 1)
    zeros = functools.partial(torch.zeros, dtype=torch.float16, device=x.device)
    wide = zeros(n * height + 2 * down[2], width * channels)
    turned = zeros(width + 2 * across[2], channels * n * case.out_height)
    sums = zeros(channels * n * case.out_height, case.out_width)

    def product(source: Any, tiles: Any, step: int, out: Any) -> Launch:
        windows = source.unfold(0, tiles.shape[1], step)
        return functools.partial(
            torch.bmm, windows, tiles, out=out.unflatten(1, (len(tiles), -1)).transpose(0, 1)
        )

    start = banded.in_turn(
        banded.bound(
            lambda to, x: to.copy_(x), wide[down[2] :][: n * height].view(x.shape).detach(), x
        ),
        product(wide, *down[:2], turned[across[2] :][:width].view(width * channels, -1)),
        product(turned, *across[:2], sums),
        lambda: sums.view(channels, n, case.out_height, -1).transpose(0, 1),
    )
    return Route(start)


def _precise_enough(case: Case) -> Any:
    import torch

    return torch.float16 if case.type == "u8" else torch.float32


def _taps(case: Case, x: Any) -> Route:

    def along(axis: int, x: Any, results: int) -> Callable[[Any], Any]:
        matrix = _matrix(case, x.shape[axis], results)
        used = matrix != 0
        count = int(used.sum(1).max())
        at = used.int().argsort(dim=1, descending=True, stable=True)[:, :count]
        weights = matrix.gather(1, at).float().T.contiguous().view(-1, results, *[1] * (3 - axis))
        at = at.T.int().contiguous()
        return lambda x: sum([w * x.index_select(axis, i) for w, i in zip(weights, at)])

    down, across = along(1, x, case.out_height), along(2, x, case.out_width)
    between = _precise_enough(case)
    return Route(
        banded.bound(lambda x: down(x).to(between), x), lambda x: across(x).permute(0, 3, 1, 2)
    )


def _interpolated(case: Case, x: Any) -> Route:
    import torch

    name, size = case.params["filter"], (case.out_height, case.out_width)
    mode = "nearest-exact" if name == "nearest" else f"bi{name}"
    smooths = "like" not in case.params and name != "nearest"
    return Route(
        lambda: torch.nn.functional.interpolate(
            x.permute(0, 3, 1, 2).to(_precise_enough(case)), size, mode=mode, antialias=smooths
        )
    )


def finishing(case: Case) -> Callable[..., Any]:
    """From the resized planes, or Y and UV, to the result."""
    import torch

    full = {"u8": 255, "u16": 65535}.get(case.type, 1)
    mean, std = (
        [*map(float, case.params.get(name, f"{n},{n},{n}").split(",")), n]
        for name, n in (("mean", 0), ("std", 1))
    )
    yuv = case.params.get("yuv", "709")
    kr, kb = (0.2126, 0.0722) if "709" in yuv else (0.299, 0.114)
    black, luma, chroma = (0, 255, 255) if "full" in yuv else (16, 219, 224)
    dtype, axis = case.out.dtype, 1 if case.params.get("out_order", case.order) == "chw" else 3

    def finish(first: Any, uv: Any = None) -> Any:
        planes = [plane / full for plane in first.float().unbind(1)]
        if uv is not None:
            y, (u, v) = (255 * planes[0] - black) / luma, ((uv.float() - 128) / chroma).unbind(1)
            red, blue = y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u
            planes = [
                p.clamp(0, 1) for p in (red, (y - kr * red - kb * blue) / (1 - kr - kb), blue)
            ]
        if dtype.is_floating_point:
            return torch.stack(
                [((p - m) / s).to(dtype) for p, m, s in zip(planes, mean, std)], axis
            )
        return (torch.stack(planes, axis).clamp(0, 1) * torch.iinfo(dtype).max + 0.5).to(dtype)

    return finish


def sources_of(case: Case) -> list[Any]:
    """Views as (batch, height, width, channels): the image, or Y and UV."""
    x, n = case.image, len(case.sigmas)
    if case.order == "nv12":
        return [x[:, : case.height, : case.width, None], x[:, case.height :].unflatten(2, (-1, 2))]
    if case.order == "chw":
        return [x.view(n, -1, case.height, case.width).permute(0, 2, 3, 1)]
    return [x.view(n, case.height, case.width, -1)]


def _cropped(case: Case, route: Callable[[Case, Any], Route], x: Any) -> Route:
    """A box of one shape is one call for all images."""
    import torch

    half = 1 if x.shape[1:3] == (case.height, case.width) else 2
    boxes = [[slice(s.start // half, -(-s.stop // half)) for s in box] for box in boxes_of(case)]
    if not boxes:
        return route(case, x)
    starts, ends = zip(*(route(case, x[:, rows, columns]) for rows, columns in boxes))
    return Route(
        lambda: [start() for start in starts],
        lambda begun: torch.stack([end(each) for end, each in zip(ends, begun)], 1).flatten(0, 1),
    )


def resize(case: Case) -> dict[str, Launch]:
    """Compiling takes seconds, so a route runs only where it may be the fastest."""
    name, scale = (
        case.params["filter"],
        max(case.width / case.out_width, case.height / case.out_height),
    )
    has_operator, has_boxes = name in ("linear", "cubic", "nearest"), "boxes" in case.params
    routes = {
        "bmm": (
            _products,
            case.type == "u8" and name != "nearest" and not (has_boxes and has_operator),
        ),
        "compiled taps": (
            _taps,
            not has_boxes
            and name == "linear"
            and 2 * scale < MOST_TAPS
            and case.out.is_floating_point(),
        ),
        "interpolate": (
            _interpolated,
            has_operator and case.type in ("u8", "f16") and (has_boxes or name == "nearest"),
        ),
    }
    usable = {way: route for way, (route, suits) in routes.items() if suits} or {
        "compiled taps": _taps
    }

    def launch(route: Callable[[Case, Any], Route]) -> Launch:
        starts, ends = zip(*(_cropped(case, route, x) for x in sources_of(case)))
        finish = finishing(case)

        def rest(*begun: Any) -> Any:
            return finish(*(end(each) for end, each in zip(ends, begun)))

        last = compiled(rest, *(start() for start in starts))
        return lambda: last(*(start() for start in starts))

    return {way: launch(route) for way, route in usable.items()}
