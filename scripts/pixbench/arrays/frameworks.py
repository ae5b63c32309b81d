"""What DLPack leaves to each framework: its current stream, and a new array."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Callable, NamedTuple

CUDA = 2  # in DLPack's list of devices
LEGACY_STREAM, NO_STREAM = 1, -1


class Framework(NamedTuple):
    name: str
    device: Callable[[Any], int]  # negative: no CUDA device
    stream: Callable[[int], int]
    export: Callable[[Any], object]  # a capsule, for use on that stream
    empty: Callable[[Any, Any, Any], Any]  # from an array of that device, a shape and a type
    dtype: Callable[[str], Any]
    # Its arrays are values, and its stream is hidden. So a call takes no `out`, and waits.
    functional: bool = False


def _torch(torch: Any) -> Framework:
    # torch.cuda.current_stream and Tensor.__dlpack__ take longer than all the rest of a call.
    return Framework(
        "torch",
        lambda x: x.get_device() if x.is_cuda else -1,
        lambda device: torch._C._cuda_getCurrentRawStream(device),
        torch.utils.dlpack.to_dlpack,
        lambda x, shape, dtype: x.new_empty(shape, dtype=dtype),
        lambda name: getattr(torch, name),
    )


def _cupy(cupy: Any) -> Framework:
    return Framework(
        "cupy",
        lambda x: x.device.id,
        lambda device: cupy.cuda.get_current_stream(device).ptr,
        lambda x: x.__dlpack__(stream=NO_STREAM),
        lambda _, shape, dtype: cupy.ndarray(shape, dtype),
        cupy.dtype,
    )


def _jax(jax: Any) -> Framework:
    def device(x: Any) -> int:
        if isinstance(x, jax.core.Tracer):
            raise TypeError("pixbench needs a concrete array, and cannot be traced as by jax.jit")
        kind, number = x.__dlpack_device__()
        return int(number) if kind == CUDA else -1

    return Framework(
        "jax",
        device,
        lambda _: 0,
        lambda x: x.__dlpack__(stream=LEGACY_STREAM),
        lambda x, shape, dtype: jax.numpy.zeros(shape, dtype, device=x.device),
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
