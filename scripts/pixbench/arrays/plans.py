"""Makes, caches and runs the library's plans.

A plan holds no scratch memory, so it serves every stream and thread. It may leave the cache at any
time, since the library keeps its tables for the runs and graphs that still need them.
"""

from __future__ import annotations

import ctypes
import functools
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


def _extents(shape: tuple[int, ...]) -> dict[str, int]:
    full = {2: (1, *shape, 1), 3: (1, *shape), 4: shape}.get(len(shape))
    if full is None or full[3] not in (1, 3, 4) or 0 in full:
        raise ValueError(
            f"the shape {shape} is not (height, width), (height, width, channels) or (batch, "
            "height, width, channels), with 1, 3 or 4 channels and no extent of 0. For planes, "
            "such as (channels, height, width), pass x[..., None]"
        )
    return {n: _whole(n, e) for n, e in zip(("batch", "height", "width", "channels"), full)}


def describe(shape: tuple[int, ...], dtype: Any, what: Definition) -> library.Description:
    op, name = library.values("op")[what.op], str(dtype).rpartition(".")[2]
    types = library.values("type", op)
    if name not in types:
        raise TypeError(f"{what.op} takes {' or '.join(types)}, not {name}")
    return library.Description(
        size=ctypes.sizeof(library.Description),
        op=op,
        type=types[name],
        radius=_whole("radius", what.radius),
        sigma=what.sigma or 0,
        weights=what.weights and (ctypes.c_float * len(what.weights))(*what.weights),
        scratch=_value(op, "scratch", "per_run"),
        **_extents(shape),
        **{n: _value(op, n, getattr(what, n)) for n in ("border", "rounding", "clamp", "like")},
    )


def result_of(axes: int, description: library.Description) -> tuple[tuple[int, ...], str]:
    """The shape and the type, for an input of so many axes. Counts have one axis an image."""
    out = library.Format()
    if status := library.load().pix_output_format(ctypes.byref(description), ctypes.byref(out)):
        library.fail(status)
    [name] = (name for name, value in library.values("type").items() if value == out.type)
    batch = (description.batch,) if axes == 4 else ()
    if out.type != description.type:
        return (*batch, out.width), name
    has_channels = axes == 4 or (axes == 3 and out.channels == description.channels)
    return (*batch, out.height, out.width, *[out.channels] * has_channels), name


class Plan:
    def __init__(self, kind: type, shape: tuple[int, ...], dtype: Any, what: Definition) -> None:
        description = describe(shape, dtype, what)
        self.shape, name = result_of(len(shape), description)
        self.dtype = frameworks.of(kind).dtype(name)
        alike = (self.shape, self.dtype) == (shape, dtype)
        self.new_result = frameworks.of(kind).maker(self.shape, self.dtype, alike)
        self.handle, calls = ctypes.c_void_p(), library.load()
        if status := calls.pix_plan_create(ctypes.byref(self.handle), ctypes.byref(description)):
            library.fail(status)
        weakref.finalize(self, calls.pix_plan_destroy, self.handle).atexit = False
        self.run = calls.pix_run_dlpack_with_scratch
        self.scratch_bytes = calls.pix_plan_scratch(self.handle)


@functools.lru_cache(maxsize=CACHED_PLANS)
def _plan(kind: type, device: int, shape: Any, dtype: Any, what: tuple[Any, ...]) -> Plan:
    with driver.on_device(device):
        return Plan(kind, tuple(shape), dtype, Definition(*what))


def _check_out(plan: Plan, on: frameworks.Framework, device: int, out: Any) -> None:
    if out.dtype != plan.dtype:
        raise TypeError(f"`out` has the type {out.dtype}, and the result has {plan.dtype}")
    if [n for n in out.shape if n != 1] != [n for n in plan.shape if n != 1]:
        raise ValueError(f"`out` has the shape {tuple(out.shape)}, and the result has {plan.shape}")
    if on.device(out) != device:
        raise ValueError(f"`out` is not on the input's device, GPU {device}")


def run(image: Array, out: Array | None, what: tuple[Any, ...], on_device: bool = False) -> Array:
    """Every step here is a noticeable part of a call, so all that can wait is left to a failure."""
    x: Any = image
    kind: Any = type(x)
    on = frameworks.of(kind)
    device_of, stream_of, export, _, _, functional, new_scratch, _, mark_changed = on
    device = device_of(x)
    if device < 0:
        raise ValueError("the array is not on a CUDA device; move it to one first")
    if functional and not on_device:
        if out is not None:
            raise TypeError("JAX's arrays cannot change, so there is no `out`")
        with driver.on_device(device):
            finished = run(image, None, what, on_device=True)
            driver.wait_for_default_stream()
        return finished
    plan = _plan(kind, device, x.shape, x.dtype, what)
    result: Array = plan.new_result(x) if out is None else out
    if type(result) is not kind and frameworks.of(type(result)) is not on:  # type: ignore[arg-type]
        raise TypeError("`out` is an array of another framework than the input")
    source, target = export(x), export(result)
    scratch = new_scratch(x, plan.scratch_bytes) if plan.scratch_bytes and new_scratch else None
    status = plan.run(
        plan.handle,
        tensor_in(source, b"dltensor"),
        tensor_in(target, b"dltensor"),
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
    if on_device:
        library.fail(status)
    with driver.on_device(device):  # Another one may be current.
        return run(image, out, what, on_device=True)
