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


def _value(op: int, field: str, name: str | None) -> int:
    known = library.values(field, op)
    if name is not None and name not in known:
        raise ValueError(f"{field}={name!r} is not one of {', '.join(known)}")
    return 0 if name is None else known[name]


def _whole(name: str, value: int) -> int:
    if abs(value) >= 2**31:
        raise ValueError(f"the {name} is too large")
    return value


def _extents(shape: tuple[Any, ...], planar: bool) -> dict[str, Any]:
    """Nothing unless it has two to four axes."""
    image = ("channels", "height", "width") if planar else ("height", "width", "channels")
    names = {2: ("height", "width"), 3: image, 4: ("batch", *image)}.get(len(shape), ())
    return dict(zip(names, shape))


def _described(
    shape: tuple[int, ...], dtype: Any, what: Definition, each: bool
) -> tuple[library.Description, int]:
    op, name = library.values("op")[what.op], str(dtype).rpartition(".")[2]
    types, extents = library.values("type", op), _extents(shape, what.order == "chw")
    if name not in types:
        raise TypeError(f"{what.op} takes {' or '.join(types)}, not {name}")
    if not extents or 0 in [n for axis, n in extents.items() if axis != "batch"]:
        raise ValueError(f"the shape {shape} is not that of an image or a batch of images")
    fields = ("order", "border", "rounding", "clamp", "like")
    description = library.Description(
        size=ctypes.sizeof(library.Description),
        op=op,
        type=types[name],
        radius=_whole("radius", what.radius),
        sigma=what.sigma or 0,
        weights=what.weights and (ctypes.c_float * len(what.weights))(*what.weights),
        scratch=_value(op, "scratch", "per_run"),
        per_image=each,
        **{n: _whole(n, extent) for n, extent in {"channels": 1, **extents}.items()},
        **{n: _value(op, n, getattr(what, n)) for n in fields},
    )
    return description, library.load().pix_fill_defaults(ctypes.byref(description))


def describe(
    shape: tuple[int, ...], dtype: Any, what: Definition, each: bool = False
) -> library.Description:
    """With the defaults filled in."""
    description, status = _described(shape, dtype, what, each)
    if status:
        message = library.load().pix_last_message().decode()
        other = "hwc" if what.order == "chw" else "chw"
        has_other = other in library.values("order", description.op)
        if has_other and not _described(shape, dtype, what._replace(order=other), each)[1]:
            message += f'. The shape {shape} would fit order="{other}"'
        raise ValueError(message)
    return description


def result_of(
    shape: tuple[Any, ...], description: library.Description
) -> tuple[tuple[Any, ...], str]:
    """Its shape and type. Of `shape`, only the channels need be those of the description."""
    out = library.Format()
    library.load().pix_output_format(ctypes.byref(description), ctypes.byref(out))
    name = library.name_of("type", out.type)
    if out.type != description.type:  # Counts have one axis an image.
        return (*shape[:-3], out.width), name
    planar = description.order == library.values("order")["chw"]
    extents = _extents(shape, planar)
    extents["height"] -= description.height - out.height
    extents["width"] -= description.width - out.width
    channels = out.channels * out.images // description.batch
    if channels != description.channels:
        extents["channels"] = channels
        if len(shape) == 3 and not planar:
            del extents["channels"]
    return tuple(extents.values()), name


class Plan:
    def __init__(
        self, kind: type, shape: tuple[int, ...], dtype: Any, what: Definition, each: bool
    ) -> None:
        description = describe(shape, dtype, what, each)
        self.shape, name = result_of(shape, description)
        self.dtype = frameworks.of(kind).dtype(name)
        alike = (self.shape, self.dtype) == (shape, dtype)
        self.new_result = frameworks.of(kind).maker(self.shape, self.dtype, alike)
        self.handle, calls = ctypes.c_void_p(), library.load()
        if status := calls.pix_plan_create(ctypes.byref(self.handle), ctypes.byref(description)):
            library.fail(status)
        weakref.finalize(self, calls.pix_plan_destroy, self.handle).atexit = False
        self.is_empty = 0 in shape
        self.run = calls.pix_run_dlpack_each
        self.scratch_bytes = calls.pix_plan_scratch(self.handle)


@functools.lru_cache(maxsize=CACHED_PLANS)
def _plan(
    kind: type, device: int, shape: Any, dtype: Any, what: tuple[Any, ...], each: bool
) -> Plan:
    with driver.on_device(device):
        return Plan(kind, tuple(shape), dtype, Definition(*what), each)


def _check_out(plan: Plan, on: frameworks.Framework, device: int, out: Any) -> None:
    if out.dtype != plan.dtype:
        raise TypeError(f"`out` has the type {out.dtype}, and the result has {plan.dtype}")
    if [n for n in out.shape if n != 1] != [n for n in plan.shape if n != 1]:
        raise ValueError(f"`out` has the shape {tuple(out.shape)}, and the result has {plan.shape}")
    if on.device(out) != device:
        raise ValueError(f"`out` is not on the input's device, GPU {device}")


def _check_sigmas(x: Any, on: frameworks.Framework, sigmas: Any) -> None:
    count = x.shape[0] if len(x.shape) == 4 else 1
    if on.device(sigmas) != on.device(x) or tuple(sigmas.shape) != (count,):
        raise ValueError(f"`sigma` must have {count} values, and be on the image's device")
    if sigmas.dtype != on.dtype("float32"):
        raise TypeError(f"`sigma` has the type {sigmas.dtype}, not float32")


def run(image: Array, out: Array | None, what: tuple[Any, ...], values: Any = None) -> Array:
    """A tensor goes through its operator only where it must, as that costs the host more."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(image, torch.Tensor):
        return enqueue(image, out, what, values)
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
        return enqueue(image, out, what, values)
    from pixbench.arrays import operators

    result: Array = (
        operators.call(x, values, what)
        if traced
        else operators.compute(what[0], x, values, *what[1:])
    )
    return result if out is None else target.copy_(result)


def enqueue(
    image: Array, out: Array | None, what: tuple[Any, ...], sigmas: Any, on_device: bool = False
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
            finished = enqueue(image, None, what, sigmas, on_device=True)
            driver.wait_for_default_stream()
        return finished
    plan = _plan(kind, device, x.shape, x.dtype, what, sigmas is not None)
    result: Array = plan.new_result(x) if out is None else out
    if type(result) is not kind and frameworks.of(type(result)) is not on:  # type: ignore[arg-type]
        raise TypeError("`out` is an array of another framework than the input")
    if plan.is_empty:
        _check_out(plan, on, device, result)
        return result
    source, target = export(x), export(result)
    other: Any = kind if sigmas is None else type(sigmas)
    if other is not kind and frameworks.of(other) is not on:
        raise TypeError("`sigma` is an array of another framework than the input")
    each = None if sigmas is None else export(sigmas)
    scratch = new_scratch(x, plan.scratch_bytes) if plan.scratch_bytes and new_scratch else None
    status = plan.run(
        plan.handle,
        tensor_in(source, b"dltensor"),
        tensor_in(target, b"dltensor"),
        None if each is None else tensor_in(each, b"dltensor"),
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
    if sigmas is not None:
        _check_sigmas(x, on, sigmas)
    if on_device:
        library.fail(status)
    with driver.on_device(device):  # Another one may be current.
        return enqueue(image, out, what, sigmas, on_device=True)
