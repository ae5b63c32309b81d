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


def histogram(x: Array, *, out: Array | None = None) -> Array:
    """256 int32 counts an image, of one channel: uint8, or float32 in [0, 1]. NaN has no bin."""
    return plans.run(x, out, ("histogram", 0, None))


def histeq(x: Array, *, like: str | None = None, out: Array | None = None) -> Array:
    """Histogram equalization of uint8, with 1 or 3 channels. `out` may be `x`."""
    return plans.run(x, out, ("histeq", 0, None, like))


def radial(x: Array, radius: int, *, out: Array | None = None) -> Array:
    """A zoom blur of uint8, over `radius` percent of the way to the centre."""
    return plans.run(x, out, ("radial", index(radius), None))
