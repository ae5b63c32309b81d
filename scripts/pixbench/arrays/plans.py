"""Makes, caches and runs the library's plans.

A plan holds no scratch memory, so it serves every stream and thread. It may leave the cache at any
time, since the library keeps its tables for the runs and graphs that still need them.
"""

from __future__ import annotations

import ctypes
import functools
import sys
import weakref
from typing import Any, NamedTuple, TypeVar

from pixbench import driver
from pixbench.arrays import frameworks, library
from pixbench.arrays.library import tensor_in

Array = TypeVar("Array")
CACHED_PLANS = 1024


class Definition(NamedTuple):
    """Callers pass a plain tuple of its first fields, which is quicker to make.

    It is a key of the cache, so it holds plain values and nothing that can change.
    """

    op: str
    radius: int = 0
    order: str | None = None
    like: str | None = None
    border: str | None = None
    rounding: str | None = None
    weights: tuple[float, ...] | None = None
    clamp: str | None = None
    sigma: float | None = None
    to: tuple[int, ...] | None = None
    filter: str | None = None
    out_type: str | None = None
    out_order: str | None = None
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    yuv: str | None = None


def _value(op: int, field: str, name: str | None) -> int:
    known = library.values(field, op)
    if name is not None and name not in known:
        raise ValueError(f"{field}={name!r} is not one of {', '.join(known)}")
    return 0 if name is None else known[name]


def _whole(name: str, value: int) -> int:
    if abs(value) >= 2**31:
        raise ValueError(f"the {name} is too large")
    return value


def _extents(shape: tuple[Any, ...], order: str | None, has_uv: bool = False) -> dict[str, Any]:
    """Nothing unless it has the axes of an image or of a batch."""
    if order == "nv12":
        shape = shape[:-1] if len(shape) > 2 and shape[-1] == 1 and not has_uv else shape
        if len(shape) not in (2, 3):
            return {}
        height = shape[-2] if has_uv else 2 * shape[-2] // 3
        shape = (*shape[:-2], height, shape[-1], 3)
    image = ("channels", "height", "width") if order == "chw" else ("height", "width", "channels")
    names = {2: ("height", "width"), 3: image, 4: ("batch", *image)}.get(len(shape), ())
    return dict(zip(names, shape))


def _described(
    extents: dict[str, int], dtype: Any, what: Definition, each: int | None
) -> tuple[library.Description, int]:
    op, name = library.values("op")[what.op], str(dtype).rpartition(".")[2]
    types = library.values("type", op)
    if name not in types:
        raise TypeError(f"{what.op} takes {' or '.join(types)}, not {name}")
    fields = (
        "order",
        "border",
        "rounding",
        "clamp",
        "like",
        "filter",
        "out_type",
        "out_order",
        "yuv",
    )
    sizes = {"channels": 1, **extents, **dict(zip(("out_width", "out_height"), what.to or ()))}
    if each is not None:
        sizes.update({"boxes": max(each, 1)} if what.to else {"per_image": 1})
    description = library.Description(
        size=ctypes.sizeof(library.Description),
        op=op,
        type=types[name],
        radius=_whole("radius", what.radius),
        sigma=what.sigma or 0,
        weights=what.weights and (ctypes.c_float * len(what.weights))(*what.weights),
        mean=tuple(what.mean or ()),
        std=tuple(what.std or ()),
        scratch=_value(op, "scratch", "per_run"),
        **{n: _whole(n, extent) for n, extent in sizes.items()},
        **{n: _value(op, n, getattr(what, n)) for n in fields},
    )
    return description, library.load().pix_fill_defaults(ctypes.byref(description))


def describe(
    shape: tuple[int, ...],
    dtype: Any,
    what: Definition,
    each: int | None = None,
    has_uv: bool = False,
) -> library.Description:
    """With the defaults filled in. `each` counts the sigmas or the boxes that a run brings."""
    extents = _extents(shape, what.order, has_uv)
    if not extents or 0 in [n for axis, n in extents.items() if axis != "batch"]:
        raise ValueError(f"the shape {shape} is not that of an image or a batch of images")
    description, status = _described(extents, dtype, what, each)
    if status:
        message = library.load().pix_last_message().decode()
        other = what._replace(order="hwc" if what.order == "chw" else "chw")
        has_other = what.order != "nv12" and other.order in library.values("order", description.op)
        if has_other and not _described(_extents(shape, other.order), dtype, other, each)[1]:
            message += f'. The shape {shape} would fit order="{other.order}"'
        raise ValueError(message)
    return description


def _resized(extents: dict[str, Any], what: Definition, boxes: Any) -> tuple[Any, ...]:
    extents = {**extents, **dict(zip(("width", "height"), what.to or ()))}
    if boxes is not None:
        extents = {"channels": 1, **extents, "batch": boxes}
    planar = (what.out_order or what.order) == "chw"
    axes = "batch channels height width" if planar else "batch height width channels"
    return tuple(extents[axis] for axis in axes.split() if axis in extents)


def result_of(
    shape: tuple[Any, ...],
    what: Definition,
    description: library.Description,
    each: Any = None,
    has_uv: bool = False,
) -> tuple[tuple[Any, ...], str]:
    """Its shape and type. Of `shape`, only the channels need be those of the description."""
    out = library.Format()
    library.load().pix_output_format(ctypes.byref(description), ctypes.byref(out))
    name, extents = library.name_of("type", out.type), _extents(shape, what.order, has_uv)
    if what.to:
        return _resized(extents, what, each), name
    if out.type != description.type:  # Counts have one axis an image.
        return (*shape[:-3], out.width), name
    extents["height"] -= description.height - out.height
    extents["width"] -= description.width - out.width
    channels = out.channels * out.images // description.batch
    if channels != description.channels:
        extents["channels"] = channels
        if len(shape) == 3 and what.order != "chw":
            del extents["channels"]
    return tuple(extents.values()), name


class Plan:
    def __init__(
        self,
        kind: type,
        shape: tuple[int, ...],
        dtype: Any,
        what: Definition,
        each: int | None,
        has_uv: bool,
    ) -> None:
        description = describe(shape, dtype, what, each, has_uv)
        self.shape, name = result_of(shape, what, description, each, has_uv)
        self.dtype = frameworks.of(kind).dtype(name)
        alike = (self.shape, self.dtype) == (shape, dtype)
        self.new_result = frameworks.of(kind).maker(self.shape, self.dtype, alike)
        self.handle, calls = ctypes.c_void_p(), library.load()
        if status := calls.pix_plan_create(ctypes.byref(self.handle), ctypes.byref(description)):
            library.fail(status)
        weakref.finalize(self, calls.pix_plan_destroy, self.handle).atexit = False
        self.is_empty = 0 in self.shape
        self.run = calls.pix_run_tensors
        self.scratch_bytes = calls.pix_plan_scratch(self.handle)


@functools.lru_cache(maxsize=CACHED_PLANS)
def _plan(
    kind: type,
    device: int,
    shape: Any,
    dtype: Any,
    what: tuple[Any, ...],
    each: int | None,
    has_uv: bool,
) -> Plan:
    with driver.on_device(device):
        return Plan(kind, tuple(shape), dtype, Definition(*what), each, has_uv)


def _check_out(plan: Plan, on: frameworks.Framework, device: int, out: Any) -> None:
    if out.dtype != plan.dtype:
        raise TypeError(f"`out` has the type {out.dtype}, and the result has {plan.dtype}")
    if [n for n in out.shape if n != 1] != [n for n in plan.shape if n != 1]:
        raise ValueError(f"`out` has the shape {tuple(out.shape)}, and the result has {plan.shape}")
    if on.device(out) != device:
        raise ValueError(f"`out` is not on the input's device, GPU {device}")


def _check_values(x: Any, on: frameworks.Framework, values: Any, op: str) -> None:
    name, dtype, shape = (
        ("boxes", "int32", (values.shape[0], 5))
        if op == "resize"
        else ("sigma", "float32", (x.shape[0] if len(x.shape) == 4 else 1,))
    )
    if on.device(values) != on.device(x) or tuple(values.shape) != shape:
        raise ValueError(f"`{name}` must have the shape {shape}, and be on the image's device")
    if values.dtype != on.dtype(dtype):
        raise TypeError(f"`{name}` has the type {values.dtype}, not {dtype}")


def _exported(on: frameworks.Framework, array: Any) -> object:
    kind: Any = type(array)
    if frameworks.of(kind) is not on:
        raise TypeError("an argument is an array of another framework than the input")
    return on.export(array)


def run(
    image: Array, out: Array | None, what: tuple[Any, ...], values: Any = None, uv: Any = None
) -> Array:
    """A tensor goes through its operator only where it must, as that costs the host more."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(image, torch.Tensor):
        return enqueue(image, out, what, values, uv)
    x: Any = image
    target: Any = out
    tracked = x.requires_grad or (values is not None and getattr(values, "requires_grad", False))
    if out is not None and (tracked or target.requires_grad) and torch.is_grad_enabled():
        raise RuntimeError("`out` cannot be used where it or the input requires a gradient")
    if torch.autograd.forward_ad._current_level >= 0:
        frameworks.refuse_tangent(torch, x, out, values)
    traced = frameworks.is_compiling(torch) or (tracked and torch.is_grad_enabled())
    if not traced and (
        what[2] != "chw" or out is not None or x.is_contiguous() or x.stride(-1) == 1
    ):
        return enqueue(image, out, what, values, uv)
    from pixbench.arrays import operators

    result: Array = (
        operators.call(x, values, what, uv)
        if traced
        else operators.compute(what[0], x, values, *what[1:])
    )
    return result if out is None else target.copy_(result)


def enqueue(
    image: Array,
    out: Array | None,
    what: tuple[Any, ...],
    values: Any,
    uv: Any = None,
    on_device: bool = False,
) -> Array:
    """Every step here is a noticeable part of a call, so all that can wait is left to a failure."""
    x: Any = image
    kind: Any = type(x)
    on = frameworks.of(kind)
    device_of, stream_of, export, _, _, functional, new_scratch, mark_changed = on
    device = device_of(x)
    if device < 0:
        raise ValueError("the array is not on a CUDA device; move it to one first")
    if functional and not on_device:
        if out is not None:
            raise TypeError("JAX's arrays cannot change, so there is no `out`")
        with driver.on_device(device):
            finished = enqueue(image, None, what, values, uv, on_device=True)
            driver.wait_for_default_stream()
        return finished
    plan = _plan(
        kind,
        device,
        x.shape,
        x.dtype,
        what,
        None if values is None else values.shape[0],
        uv is not None,
    )
    result: Array = plan.new_result(x) if out is None else out
    if type(result) is not kind and frameworks.of(type(result)) is not on:  # type: ignore[arg-type]
        raise TypeError("`out` is an array of another framework than the input")
    if plan.is_empty:
        _check_out(plan, on, device, result)
        return result
    source, target = export(x), export(result)
    each = None if values is None else _exported(on, values)
    chroma = None if uv is None else _exported(on, uv)
    scratch = new_scratch(x, plan.scratch_bytes) if plan.scratch_bytes and new_scratch else None
    status = plan.run(
        plan.handle,
        tensor_in(source, b"dltensor"),
        tensor_in(target, b"dltensor"),
        None if each is None else tensor_in(each, b"dltensor"),
        None if chroma is None else tensor_in(chroma, b"dltensor"),
        None if scratch is None else scratch.data_ptr(),
        plan.scratch_bytes,
        stream_of(device),
    )
    if not status:
        if out is not None:
            mark_changed(out)
        return result
    if out is not None:
        _check_out(plan, on, device, out)
    if values is not None:
        _check_values(x, on, values, what[0])
    if on_device:
        library.fail(status)
    with driver.on_device(device):  # Another one may be current.
        return enqueue(image, out, what, values, uv, on_device=True)
