"""The library's operations. docs/python.md has the rules that they share.

An image is (height, width) or (height, width, channels), and a batch (batch, height, width,
channels). With order="chw" the channels come before the height. A keyword that is None has the
operation's usual value.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import index
from typing import Any

from pixbench.arrays import plans
from pixbench.arrays.frameworks import is_on_card, is_traced, numbers_of
from pixbench.arrays.plans import Array

TYPES = {"u8": "uint8", "u16": "uint16", "f16": "float16", "bf16": "bfloat16", "f32": "float32"}


def blur(
    x: Array,
    radius: int,
    *,
    border: str | None = None,
    rounding: str | None = None,
    like: str | None = None,
    order: str | None = None,
    out: Array | None = None,
) -> Array:
    """The mean of a square window, by default over the pixels inside. uint8 is rounded down."""
    return plans.run(x, out, ("blur", index(radius), order, like, border, rounding))


def gauss(
    x: Array,
    radius: int | None = None,
    *,
    sigma: Any = None,
    border: str | None = None,
    like: str | None = None,
    order: str | None = None,
    out: Array | None = None,
) -> Array:
    """A Gaussian blur. Either of radius and sigma follows from the other, by 3 sigma.

    Beside a radius, `sigma` may be an array of float32 on the card, with one for each image.
    """
    if radius is None and sigma is None:
        raise TypeError("gauss needs a radius, a sigma or both")
    if getattr(sigma, "ndim", 0) and (sigma.shape[0] != 1 or (radius and is_on_card(sigma))):
        if radius is None:
            raise TypeError("a sigma for each image needs a radius")
        return plans.run(x, out, ("gauss", index(radius), order, like, border), sigma)
    if sigma is not None:
        numbers_of("sigma", sigma)
        sigma = float(sigma)
        if not sigma > 0:
            raise ValueError(f"sigma={sigma} is not positive")
    radius = 0 if radius is None else index(radius)
    return plans.run(x, out, ("gauss", radius, order, like, border, None, None, None, sigma))


def conv(
    x: Array,
    mask: Any,
    *,
    border: str | None = None,
    clamp: bool | str | None = None,
    like: str | None = None,
    order: str | None = None,
    out: Array | None = None,
) -> Array:
    """Filters floats with an odd square mask, not flipped. `clamp` limits it to [0, 1]."""
    clamp = clamp if clamp is None or isinstance(clamp, str) else ("off", "on")[bool(clamp)]
    rows = mask if (traced := is_traced(mask)) else numbers_of("mask", mask)
    if len(rows) % 2 == 0 or any(isinstance(r, (int, float)) or len(r) != len(rows) for r in rows):
        raise ValueError("the mask is not a square with an odd number of rows")
    weights = None if traced else tuple([float(weight) for row in rows for weight in row])
    what = ("conv", index(len(rows)) // 2, order, like, border, None, weights, clamp)
    return plans.run(x, out, what, mask if traced else None)


def gray(
    x: Array,
    *,
    weights: Sequence[float] | None = None,
    rounding: str | None = None,
    like: str | None = None,
    order: str | None = None,
    out: Array | None = None,
) -> Array:
    """RGB or RGBA to grey, by default BT.601. An interleaved image loses its last axis."""
    three = None if weights is None else tuple(map(float, numbers_of("weights", weights)))
    if three is not None and len(three) != 3:
        raise ValueError("gray takes three weights: red, green and blue")
    return plans.run(x, out, ("gray", 0, order, like, None, rounding, three))


def _three(name: str, values: Any) -> tuple[float, ...] | None:
    listed = None if values is None else numbers_of(name, values)
    if isinstance(listed, (int, float)):
        listed = [listed]
    if listed is not None and len(listed) not in (1, 3):
        raise ValueError(f"`{name}` takes one number, or three: red, green and blue")
    return None if listed is None else tuple([float(n) for n in listed] * (3 // len(listed)))


def resize(
    x: Array,
    to: Sequence[int] | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    filter: str | None = None,
    like: str | None = None,
    order: str | None = None,
    yuv: str | int | None = None,
    uv: Array | None = None,
    boxes: Any = None,
    out_type: Any = None,
    out_order: str | None = None,
    mean: Any = None,
    std: Any = None,
    out: Array | None = None,
) -> Array:
    """Resizes to (width, height), and on the way converts, crops and normalises.

    Under order="nv12" a frame is (height * 3 / 2, width), or Y alone beside `uv`. `boxes` is int32
    on the card, with (image, left, top, width, height) for each image of the result.
    """
    size: Any = (width, height) if to is None else to
    named = width is not None or height is not None
    if (
        not isinstance(size, (tuple, list))
        or len(size) != 2
        or size[0] is None
        or size[1] is None
        or named == (to is not None)
    ):
        raise TypeError("resize needs to=(width, height), or else both width= and height=")
    if boxes is not None and len(getattr(boxes, "shape", ())) != 2:
        raise TypeError("`boxes` must be an array on the card, with five numbers in each row")
    if (uv is not None or yuv is not None) and order != "nv12":
        raise ValueError('`uv` and `yuv` go with order="nv12"')
    scales = _three("std", std)
    if scales is not None and not all(scale > 0 for scale in scales):
        raise ValueError("`std` is not positive")
    kind = None if out_type is None else getattr(out_type, "__name__", None) or str(out_type)
    kind = kind and TYPES.get(kind, kind.rpartition(".")[2])
    colours = None if yuv is None else str(yuv)
    result = (
        tuple(map(index, size)),
        filter,
        kind,
        out_order,
        _three("mean", mean),
        scales,
        colours,
    )
    return plans.run(x, out, ("resize", 0, order, like, *[None] * 5, *result), boxes, uv)


def histogram(x: Array, *, out: Array | None = None) -> Array:
    """256 int32 counts an image, of one channel: uint8, or float32 in [0, 1]. NaN has no bin."""
    return plans.run(x, out, ("histogram", 0, None))


def histeq(x: Array, *, like: str | None = None, out: Array | None = None) -> Array:
    """Histogram equalization of uint8, with 1 or 3 channels. `out` may be `x`."""
    return plans.run(x, out, ("histeq", 0, None, like))


def radial(x: Array, radius: int, *, out: Array | None = None) -> Array:
    """A zoom blur of uint8, over `radius` percent of the way to the centre."""
    return plans.run(x, out, ("radial", index(radius), None))
