"""PyTorch: its own operators one by one, torch.compile of plain arithmetic on shifted views, which
it fuses, banded matrix products, and for wide windows running sums or an FFT. It is given the
interleaved image, as every variant is."""

from __future__ import annotations

import functools
import importlib
import itertools
from typing import Any, Callable

from pixbench.hosting import interface
from pixbench.hosting.variant import Case, Launch, Variant
from pixbench.peers import banded, inductor, planar, resampling

# Of a compiled function. At 130 it takes half a minute to compile, and is slower than eager.
MOST_TERMS = 64
# Below these radii only the taps are worth racing, and above them only the other way.
WIDE = range(16, 128)
# Below this, converting a convolution's image alone takes longer than its taps.
LEAST_TRANSFORMED_MASK_RADIUS = 3
FORMATS = interface.ANY_TYPE | interface.ANY_ORDER | interface.ANY_BATCH


def _functional() -> Any:
    return importlib.import_module("torch.nn.functional")


def _planes(case: Case) -> Any:
    """A view as (1, channels, height, width), which PyTorch calls channels-last."""
    return case.image.view(case.height, case.width, -1).permute(2, 0, 1)[None]


def _pixels(planes: Any) -> Any:
    return planes[0].permute(1, 2, 0)


def _ways(
    eager: Launch, fusable: Callable[[Any], Any], terms: int, image: Any
) -> dict[str, Launch]:
    fused = inductor.compiled(fusable, image) if terms <= MOST_TERMS else fusable
    if fused is fusable:
        return {"eager": eager}
    return {"eager": eager, "compiled": functools.partial(fused, image)}


def _or_wide(radius: int, taps: dict[str, Launch], name: str, wide: Launch) -> dict[str, Launch]:
    if radius < WIDE.start:
        return taps
    return {**taps, name: wide} if radius in WIDE else {name: wide}


def _blur(case: Case) -> dict[str, Launch]:
    import torch

    products = banded.exact_mean(case) if case.radius in banded.EXACT_RADII else {}
    if case.border != "clip":
        return products
    r, side, pool = case.radius, 2 * case.radius + 1, _functional().avg_pool2d
    pad, planes = _functional().pad, _planes(case)

    def inside(extent: int) -> Any:
        at = torch.arange(extent, dtype=torch.int32, device=planes.device)
        return (at + r).clamp(max=extent - 1) - (at - r).clamp(min=0) + 1

    down, across = inside(case.height)[:, None, None], inside(case.width)[:, None]

    def eager() -> Any:
        rows = pool(planes.float(), (1, side), 1, (0, r), divisor_override=1)
        sums = _pixels(pool(rows, (side, 1), 1, (r, 0), divisor_override=1))
        return (sums.int() // (down * across)).byte()

    def fusable(x: Any) -> Any:
        rows = sum(planar.shifted(pad(x.int(), (0, 0, r, r)), 1, side))
        return (
            sum(planar.shifted(pad(rows, (0, 0, 0, 0, r, r)), 0, side)) // (down * across)
        ).byte()

    def running() -> Any:
        """A total may wrap around, and the differences are still right."""
        x = _pixels(planes)
        for axis, padding in ((1, (0, 0, r + 1, r)), (0, (0, 0, 0, 0, r + 1, r))):
            totals = pad(x, padding).cumsum(axis, dtype=torch.int32)
            x = totals.narrow(axis, side, x.shape[axis]) - totals.narrow(axis, 0, x.shape[axis])
        return (x // (down * across)).byte()

    taps = _ways(eager, fusable, 2 * side, _pixels(planes))
    return {**_or_wide(r, taps, "running sums", running), **products}


def _refuses_blur(job: interface.Job) -> str:
    if job.radius in banded.EXACT_RADII or interface.BORDERS[job.choices.border] == "clip":
        return inductor.too_old(job)
    return f"it has this border only up to radius {banded.EXACT_RADII[-1]}"


def _correlate(planes: Any, weights: Any, padding: int = 0) -> Any:
    """TF32, which is cuDNN's default, would miss the tolerance."""
    import torch

    with torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=False):
        return _functional().conv2d(planes, weights, padding=padding, groups=planes.shape[1])


def _for_channels(case: Case, weights: Any) -> Any:
    return weights.expand(case.channels, 1, *weights.shape).contiguous()


def _smooth(least: int) -> int:
    """A length whose prime factors are all 2, 3 or 5, which cuFFT is fastest at."""
    return next(length for length in itertools.count(least) if 30**32 % length == 0)


def _is_plain(case: Case) -> bool:
    return (case.type, case.order, len(case.sigmas)) == ("u8", "hwc", 1)


def _refuses(job: interface.Job) -> str:
    if interface.TYPES[job.image.type] == "bf16":
        return "the array interface, through which it gets the image, has no bf16"
    return inductor.too_old(job)


def _gauss(case: Case) -> dict[str, Launch]:
    import torch

    if not _is_plain(case):
        return planar.gauss(case)
    products = banded.weighted_mean(case, case.bell())
    if case.border != "replicate":
        return products
    r, bell, pad, planes = case.radius, case.bell(), _functional().pad, _planes(case)
    weights = planes.new_empty(0).float().new_tensor([bell])
    across, down = _for_channels(case, weights), _for_channels(case, weights.T)

    def eager() -> Any:
        padded = pad(planes.float(), (r, r, r, r), "replicate")
        return _pixels(_correlate(_correlate(padded, across), down)).round().byte()

    def fusable(x: Any) -> Any:
        for axis, padding in ((3, (r, r, 0, 0)), (2, (0, 0, r, r))):
            x = planar.weighted(pad(x.float(), padding, "replicate"), axis, bell)
        return _pixels(x).round().byte()

    def spectrum(length: int) -> Any:
        """Of the bell, centred on the first sample."""
        return torch.fft.fft(pad(weights[0], (0, length - len(bell))).roll(-r)).real

    rows, columns = (_smooth(extent + 2 * r) for extent in (case.height, case.width))

    @functools.lru_cache(None)
    def gains() -> Any:
        return spectrum(rows)[:, None] * spectrum(columns)[: columns // 2 + 1]

    def transformed() -> Any:
        margins = (r, columns - case.width - r, r, rows - case.height - r)
        waves = torch.fft.rfft2(pad(planes.float(), margins, "replicate")).mul_(gains())
        whole = torch.fft.irfft2(waves, (rows, columns))
        return _pixels(whole[:, :, r : r + case.height, r : r + case.width]).round().byte()

    taps = _ways(eager, fusable, 2 * len(bell), planes)
    return {**_or_wide(r, taps, "FFT", transformed), **products}


def _conv_by_fft(case: Case) -> Launch:
    import torch

    r, planes = case.radius, _planes(case)
    size = [_smooth(extent + 2 * r) for extent in (case.height, case.width)]
    centred = _functional().pad(case.mask, (0, size[1] - 2 * r - 1, 0, size[0] - 2 * r - 1))
    gains = torch.fft.rfft2(centred.roll((-r, -r), (0, 1)), norm="forward").conj().resolve_conj()
    padded = planes.new_zeros(1, case.channels, *size)

    def launch() -> Any:
        padded[:, :, : case.height, : case.width] = planes
        whole = torch.fft.irfft2(torch.fft.rfft2(padded).mul_(gains), size, norm="forward")
        return _pixels(whole[:, :, : case.height, : case.width]).clamp(0, 1)

    return launch


def _conv(case: Case) -> dict[str, Launch]:
    r, side, pad, planes = case.radius, 2 * case.radius + 1, _functional().pad, _planes(case)
    weights, flat = _for_channels(case, case.mask), [w for row in case.host_mask for w in row]

    def eager() -> Any:
        return _pixels(_correlate(planes, weights, r)).clamp_(0, 1)

    def fusable(x: Any) -> Any:
        rows = planar.shifted(pad(x, (0, 0, r, r, r, r)), 0, side)
        views = [view for row in rows for view in planar.shifted(row, 1, side)]
        total: Any = sum([weight * view for weight, view in zip(flat, views)])
        return total.clamp(0, 1)

    taps = _ways(eager, fusable, side * side, _pixels(planes))
    if r < LEAST_TRANSFORMED_MASK_RADIUS:
        return taps
    return {**taps, "FFT": _conv_by_fft(case), **banded.convolution(case)}


def _gray(case: Case) -> dict[str, Launch]:
    def luma(x: Any) -> Any:
        red, green, blue = x.int().unbind(2)
        return ((299 * red + 587 * green + 114 * blue) // 1000).byte()

    if not _is_plain(case) or case.channels != 3:
        return planar.gray(case)
    return _ways(functools.partial(luma, case.image), luma, 3, case.image)


VARIANTS = [
    Variant(
        op,
        "torch",
        f"the fastest of PyTorch's {operators} and torch.compile",
        "torch",
        setup,
        refuses=_refuses_blur if op == "blur" else _refuses,
        follows=interface.ANY_LAYOUT | more,
    )
    for op, operators, setup, more in (
        ("blur", "avg_pool2d, cumsum, bmm", _blur, interface.ANY_BORDER),
        (
            "gauss",
            "conv2d, rfft2, bmm",
            _gauss,
            interface.ANY_BORDER | interface.ANY_SIGMA | interface.SIGMA_RANGE | FORMATS,
        ),
        ("conv", "conv2d, rfft2, bmm", _conv, 0),
        ("gray", "arithmetic", _gray, FORMATS),
        ("resize", "interpolate, bmm", resampling.resize, FORMATS | interface.ANY_LIKE),
    )
]
