"""What DLPack leaves to each framework: its current stream, new memory, and gradients."""

from __future__ import annotations

import functools
import importlib
import operator
import sys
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
    # Bytes on an array's device that its allocator keeps in stream order and alive for a graph.
    # Without it the library provides them: CuPy's pool does neither.
    scratch: Callable[[Any, int], Any] | None = None
    # Called with an `out` that has been written.
    mark_changed: Callable[[Any], None] = lambda _: None


def _torch(torch: Any) -> Framework:
    def maker(shape: tuple[int, ...], dtype: Any, alike: bool) -> Callable[[Any], Any]:
        return torch.empty_like if alike else lambda x: x.new_empty(shape, dtype=dtype)

    def mark_changed(x: Any) -> None:
        """A backward pass that saved it then raises, as after any operation in place."""
        if not x.is_inference():
            torch.autograd.graph.increment_version(x)

    if not hasattr(torch.autograd.graph, "increment_version"):
        raise RuntimeError(f"pixbench needs PyTorch 2.1 or later, not {torch.__version__}")
    # torch.cuda.current_stream and Tensor.__dlpack__ take longer than all the rest of a call.
    return Framework(
        operator.methodcaller("get_device"),
        getattr(torch._C, "_cuda_getCurrentRawStream", int),  # A build for the CPU has none.
        torch.utils.dlpack.to_dlpack,
        maker,
        lambda name: getattr(torch, name),
        scratch=lambda x, size: x.new_empty(size, dtype=torch.uint8),
        mark_changed=mark_changed,
    )


def _cupy(cupy: Any) -> Framework:
    current, new = cupy.cuda.get_current_stream, cupy.ndarray
    return Framework(
        operator.attrgetter("data.device_id"),
        lambda _: current().ptr,  # A call runs only once its device is current.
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
def find(kind: type) -> Framework | None:
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0].replace("jaxlib", "jax")
        if package in MAKERS:
            return _named(package)
    return None


@functools.lru_cache(maxsize=None)
def of(kind: type) -> Framework:
    if framework := find(kind):
        return framework
    raise TypeError(
        f"expected a PyTorch, CuPy or JAX array on a GPU, not {kind.__module__}.{kind.__name__}"
    )


def is_on_card(x: Any) -> bool:
    return bool(x.is_cuda) if hasattr(x, "is_cuda") else hasattr(x, "__cuda_array_interface__")


def is_compiling(torch: Any) -> bool:
    return hasattr(torch.compiler, "is_compiling") and bool(torch.compiler.is_compiling())


def is_traced(value: object) -> bool:
    """Whether it is a tensor whose numbers cannot be read now."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor) and is_compiling(torch)


def refuse_tangent(torch: Any, *arrays: object) -> None:
    unpack = torch.autograd.forward_ad.unpack_dual
    if any(isinstance(x, torch.Tensor) and unpack(x).tangent is not None for x in arrays):
        raise RuntimeError("pixbench has no gradients in forward mode")


def numbers_of(name: str, value: Any) -> Any:
    """An array's, as lists. Autograd must not take them for constants in silence."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        refuse_tangent(torch, value)
        if value.requires_grad and torch.is_grad_enabled():
            raise RuntimeError(
                f"`{name}` requires a gradient, and pixbench has one only for the image. Pass "
                f"{name}.detach()"
            )
    return value.tolist() if hasattr(value, "tolist") else value
