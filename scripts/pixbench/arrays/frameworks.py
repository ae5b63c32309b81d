"""What DLPack leaves to each framework: its current stream, and a new array."""

from __future__ import annotations

import functools
import importlib
import operator
from typing import Any, Callable, NamedTuple

CUDA = 2  # in DLPack's list of devices
LEGACY_STREAM, NO_STREAM = 1, -1


class Framework(NamedTuple):
    device: Callable[[Any], int]  # negative: no CUDA device
    stream: Callable[[int], int]
    export: Callable[[Any], object]  # a capsule, for use on that stream
    # From the result's shape and type, and whether they are the input's: what makes it of an input.
    maker: Callable[[tuple[int, ...], Any, bool], Callable[[Any], Any]]
    dtype: Callable[[str], Any]
    # Its arrays are values, and its stream is hidden. So a call takes no `out`, and waits.
    functional: bool = False


def _torch(torch: Any) -> Framework:
    def maker(shape: tuple[int, ...], dtype: Any, alike: bool) -> Callable[[Any], Any]:
        return torch.empty_like if alike else lambda x: x.new_empty(shape, dtype=dtype)

    # torch.cuda.current_stream and Tensor.__dlpack__ take longer than all the rest of a call.
    return Framework(
        operator.methodcaller("get_device"),
        getattr(torch._C, "_cuda_getCurrentRawStream", int),  # A build for the CPU has none.
        torch.utils.dlpack.to_dlpack,
        maker,
        lambda name: getattr(torch, name),
    )


def _cupy(cupy: Any) -> Framework:
    current, new = cupy.cuda.get_current_stream, cupy.ndarray
    return Framework(
        operator.attrgetter("data.device_id"),
        lambda device: current(device).ptr,
        operator.methodcaller("__dlpack__", stream=NO_STREAM),
        lambda shape, dtype, _: lambda _: new(shape, dtype),
        cupy.dtype,
    )


def _jax(jax: Any) -> Framework:
    def device(x: Any) -> int:
        if isinstance(x, jax.core.Tracer):
            raise TypeError("pixbench needs a concrete array, and cannot be traced as by jax.jit")
        kind, number = x.__dlpack_device__()
        return int(number) if kind == CUDA else -1

    return Framework(
        device,
        lambda _: 0,
        lambda x: x.__dlpack__(stream=LEGACY_STREAM),
        lambda shape, dtype, _: jax.jit(lambda _: jax.numpy.zeros(shape, dtype), keep_unused=True),
        jax.numpy.dtype,
        functional=True,
    )


MAKERS = {"torch": _torch, "cupy": _cupy, "jax": _jax}


@functools.lru_cache(maxsize=None)
def _named(name: str) -> Framework:
    return MAKERS[name](importlib.import_module(name))


@functools.lru_cache(maxsize=None)
def of(kind: type) -> Framework:
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0].replace("jaxlib", "jax")
        if package in MAKERS:
            return _named(package)
    raise TypeError(
        f"expected a PyTorch, CuPy or JAX array on a GPU, not {kind.__module__}.{kind.__name__}"
    )
