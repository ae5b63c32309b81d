"""The operations as operators of PyTorch, with gradients. Only this module imports it.

All of torch.ops.pixbench have one schema: the image, `values`, the rest of a Definition, and `uv`.
`values` is the sigma of each image for gauss, the mask for conv, or the boxes for resize.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

from pixbench.arrays import library, plans
from pixbench.arrays.plans import Definition

if not hasattr(torch.library, "register_autograd"):
    raise RuntimeError(f"pixbench's operators need PyTorch 2.4 or later, not {torch.__version__}")

SCHEMA = (
    "(Tensor x, Tensor? values=None, int radius=0, str? order=None, str? like=None, "
    "str? border=None, str? rounding=None, float[]? weights=None, str? clamp=None, "
    "float? sigma=None, int[]? to=None, str? filter=None, str? out_type=None, str? out_order=None, "
    "float[]? mean=None, float[]? std=None, str? yuv=None, Tensor? uv=None) -> Tensor"
)


def call(x: Any, values: Any, what: Sequence[Any], uv: Any = None) -> Any:
    return getattr(torch.ops.pixbench, what[0])(x, values, *what[1:], uv=uv)


def _arguments(op: str, rest: Sequence[Any]) -> tuple[Definition, Any]:
    """The definition, in values that can be a key, and `uv`."""
    fields: list[Any] = [
        op,
        *(tuple(value) if isinstance(value, list) else value for value in rest),
    ]
    uv = fields.pop() if len(fields) > len(Definition._fields) else None
    return Definition(*fields), uv


def _is_channels_last(x: Any, what: Definition) -> bool:
    return bool(what.order == "chw" and x.dim() == 4 and x.stride(1) == 1 and x.shape[1] in (3, 4))


def _describe(x: Any, values: Any, what: Definition) -> library.Description:
    """Of a large image like `x`, whose own extents may be symbols."""
    shape = [4096] * (2 if what.order == "nv12" else x.dim())
    if len(shape) > 2:
        channels = -3 if what.order == "chw" else -1
        shape[: x.dim() - 3], shape[channels] = [1] * (x.dim() - 3), int(x.shape[channels])
    if what.op == "conv" and values is not None:
        what = what._replace(weights=(0.0,) * (2 * what.radius + 1) ** 2)
    return plans.describe(tuple(shape), x.dtype, what)


def _empty(op: str, x: Any, values: Any = None, *rest: Any) -> Any:
    what, uv = _arguments(op, rest)
    each = None if values is None else values.shape[0]
    shape, name = plans.result_of(
        tuple(x.shape), what, _describe(x, values, what), each, uv is not None
    )
    stays_last = _is_channels_last(x, what) and not what.out_order
    layout = torch.channels_last if stays_last else torch.contiguous_format
    return torch.empty(shape, dtype=getattr(torch, name), device=x.device, memory_format=layout)


def compute(op: str, x: Any, values: Any = None, *rest: Any) -> Any:
    what, uv = _arguments(op, rest)
    if op == "conv" and values is not None:
        what, values = what._replace(weights=tuple(values.flatten().tolist())), None
    values = values if values is None else values.contiguous()
    if _is_channels_last(x, what):
        pixels = x.permute(0, 2, 3, 1).contiguous()
        result = plans.enqueue(pixels, None, (*what[:2], None, *what[3:]), values)
        return result if what.out_order else result.permute(0, 3, 1, 2)
    return plans.enqueue(x.contiguous(), None, what, values, uv if uv is None else uv.contiguous())


def _remember(op: str, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
    x, values, *rest = inputs
    if values is not None and values.requires_grad:
        raise RuntimeError("pixbench has gradients only for the image, not for a sigma or a mask")
    what, _ = _arguments(op, rest)
    if op not in ("gray", "resize") and not (what.radius and what.border):
        filled = _describe(x, values, what)
        what = what._replace(radius=filled.radius, border=library.name_of("border", filled.border))
    ctx.what, ctx.shape, ctx.dtype = what, x.shape, x.dtype
    ctx.save_for_backward(x if what.clamp == "on" else None, values)


def _along(line: Any, axis: int) -> Any:
    return line.view(-1, *[1] * (-1 - axis))


def _fold(padded: Any, axis: int, radius: int, border: str | None) -> Any:
    """The gradient of padding: each position outside is added to the one that it repeats."""
    extent = padded.shape[axis] - 2 * radius
    before = torch.arange(-radius, 0, device=padded.device)
    at = torch.cat([before, before + radius + extent])
    outside = padded.index_select(axis, at + radius)
    if border == "replicate" or extent == 1:
        at = at.clamp(0, extent - 1)
    else:
        again = int(border == "reflect")
        period = 2 * (extent - 1 + again)
        at = torch.minimum(at % period, period - again - at % period)
    return padded.narrow(axis, radius, extent).index_add(axis, at, outside)


def _filter_gradient(gradient: Any, x: Any, values: Any, what: Definition) -> Any:
    """The same filter, flipped and with zeros outside, between the gradients of its other steps."""
    radius, dtype = what.radius, gradient.dtype
    axes = (-2, -1) if what.order == "chw" or gradient.dim() == 2 else (-3, -2)
    if what.clamp == "on":
        unclamped = call(x.detach(), values, what._replace(clamp=None))
        gradient = gradient * ((unclamped >= 0) & (unclamped <= 1))
    if what.op == "conv" and values is not None:
        values = values.flip(0, 1)
    flipped = what._replace(border="zero", clamp=None, weights=what.weights and what.weights[::-1])
    if what.border == "clip":
        for axis in axes:
            at = torch.arange(gradient.shape[axis], device=gradient.device)
            inside = at.clamp(max=radius) + 1 + at.flip(0).clamp(max=radius)
            gradient = gradient * _along((2 * radius + 1) / inside, axis)
    if what.border in ("zero", "clip"):
        return call(gradient, values, flipped).to(dtype)
    padded = torch.nn.functional.pad(gradient, (0, 0) * (-1 - axes[1]) + (radius,) * 4)
    if what.border == "valid":
        return call(padded, values, flipped)
    spread = call(padded.float(), values, flipped)
    for axis in axes:
        spread = _fold(spread, axis, radius, what.border)
    return spread.to(dtype)


def _resize_gradient(gradient: Any, shape: Any, boxes: Any, what: Definition) -> Any:
    """Products with the transposed matrices of the two axes. Resizing an identity gives those."""
    planar = what.order == "chw" or len(shape) == 2
    height, width = shape[-2:] if planar else shape[-3:-1]
    images = shape[0] if len(shape) == 4 else 1
    if gradient.dim() > 2 and (what.out_order or what.order) != "chw":
        gradient = gradient.movedim(-1, -3)
    gradient = gradient.float()[(None,) * (4 - gradient.dim())]
    if what.std:
        gradient = gradient / _along(gradient.new_tensor([*what.std, 1][: gradient.shape[1]]), -3)

    def matrix(extent: int, results: int, some: Any, start: int) -> Any:
        identity = torch.eye(extent, device=gradient.device)[None, None]
        if some is not None:
            zeros = torch.zeros_like(some[:, 0])
            some = torch.stack(
                [zeros, some[:, start], zeros, some[:, start + 2], zeros + extent], 1
            )
        axis = Definition(
            "resize", order="chw", like=what.like, to=(results, extent), filter=what.filter
        )
        return call(identity, some, axis)

    def spread(part: Any, some: Any) -> Any:
        down, across = matrix(height, part.shape[2], some, 2), matrix(width, part.shape[3], some, 1)
        return down @ part @ across.mT

    if boxes is None:
        total = spread(gradient, None)
    else:  # A few at a time, since each has a gradient as large as its image.
        total = gradient.new_zeros(images, gradient.shape[1], height, width)
        for part, some in zip(gradient.split(max(images, 8)), boxes.split(max(images, 8))):
            total = total.index_add(0, some[:, 0].clamp(0, images - 1), spread(part, some))
    return (total if planar else total.movedim(1, -1)).reshape(shape)


def _backward(ctx: Any, gradient: Any) -> tuple[Any, ...]:
    what, (x, values) = ctx.what, ctx.saved_tensors
    if what.op == "gray":
        axis = -3 if what.order == "chw" else -1
        colours = torch.eye(ctx.shape[axis], device=gradient.device)[None]
        weights = call(colours, None, what._replace(order=None))
        gradient = gradient if gradient.dim() == len(ctx.shape) else gradient[..., None]
        gradient = (gradient * _along(weights, axis)).to(gradient.dtype)
    elif what.op == "resize":
        gradient = _resize_gradient(gradient, ctx.shape, values, what).to(ctx.dtype)
    else:
        gradient = _filter_gradient(gradient, x, values, what)
    return (gradient, *[None] * (len(what) + 1))


for _op in ("blur", "gauss", "conv", "gray", "histogram", "histeq", "radial", "resize"):
    _name = f"pixbench::{_op}"
    torch.library.define(_name, SCHEMA, tags=[torch.Tag.pt2_compliant_tag])
    torch.library.impl(_name, "default", functools.partial(compute, _op))
    torch.library.register_fake(_name, functools.partial(_empty, _op))
    torch.library.register_autograd(
        _name, _backward, setup_context=functools.partial(_remember, _op)
    )


class GaussianBlur(torch.nn.Module):  # type: ignore[misc]
    """As torchvision's, on (..., channels, height, width), but each image draws its own sigma."""

    def __init__(
        self, kernel_size: int | Sequence[int], sigma: float | Sequence[float] = (0.1, 2.0)
    ) -> None:
        super().__init__()
        sides = set(kernel_size) if isinstance(kernel_size, Sequence) else {kernel_size}
        sigmas = list(sigma) if isinstance(sigma, Sequence) else [sigma]
        if len(sides) != 1 or min(sides) < 1 or min(sides) % 2 == 0:
            raise ValueError(f"kernel_size={kernel_size} is not one odd, positive size")
        if len(sigmas) not in (1, 2) or not 0 < sigmas[0] <= sigmas[-1]:
            raise ValueError(f"sigma={sigma} is neither positive nor a range (least, most)")
        self.radius, self.sigma = min(sides) // 2, (float(sigmas[0]), float(sigmas[-1]))

    def forward(self, x: Any) -> Any:
        images = x.flatten(0, -4) if x.dim() > 4 else x
        count = images.shape[0] if images.dim() == 4 else 1
        sigmas = torch.empty(count, dtype=torch.float32, device=x.device).uniform_(*self.sigma)
        what = ("gauss", self.radius, "chw", None, "reflect101")
        return plans.run(images, None, what, sigmas).view(x.shape)
