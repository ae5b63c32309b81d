"""How each framework takes memory and a stream that are not its own."""

from __future__ import annotations

import contextlib
import functools
import importlib
from typing import Any, Callable, ContextManager, NamedTuple


class Memory(NamedTuple):
    """An array in the terms of __cuda_array_interface__. Strides are in bytes."""

    address: int
    typestr: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, array: Any) -> Memory:
        described = array.__cuda_array_interface__
        shape, typestr = tuple(described["shape"]), described["typestr"]
        compact = [int(typestr[2:])]
        for extent in shape[:0:-1]:
            compact.insert(0, compact[0] * extent)
        return cls(described["data"][0], typestr, shape, tuple(described.get("strides") or compact))

    def squeezed(self) -> Memory:
        axes = [axis for axis in zip(self.shape, self.strides) if axis[0] != 1]
        shape, strides = zip(*axes or [(1, int(self.typestr[2:]))])
        return self._replace(shape=shape, strides=strides)

    def span(self) -> range:
        """From its lowest address to past its highest."""
        reaches = [(extent - 1) * stride for extent, stride in zip(self.shape, self.strides)]
        low, high = (sum(bound(reach, 0) for reach in reaches) for bound in (min, max))
        return range(self.address + low, self.address + high + int(self.typestr[2:]))


class Borrowed:
    def __init__(self, memory: Memory) -> None:
        self.__cuda_array_interface__ = {
            "version": 3,
            "data": (memory.address, False),
            "typestr": memory.typestr,
            "shape": memory.shape,
            "strides": memory.strides,
        }


def _assign(to: Any, source: Any) -> None:
    to[...] = source


class Framework(NamedTuple):
    view: Callable[[Borrowed], Any]  # without a copy
    stream: Callable[[int], Any]
    making_current: Callable[[Any], ContextManager[Any]]
    allocate: Callable[[int], Any]  # bytes
    copy: Callable[[Any, Any], None] = _assign


def _torch(torch: Any) -> Framework:
    if not torch.cuda.is_available():
        raise RuntimeError(f"PyTorch {torch.__version__} cannot use this GPU")
    return Framework(
        lambda borrowed: torch.as_tensor(borrowed, device="cuda"),
        torch.cuda.ExternalStream,
        torch.cuda.stream,
        lambda count: torch.empty(count, dtype=torch.uint8, device="cuda"),
    )


class _Stream(NamedTuple):
    handle: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


def _cupy(cupy: Any) -> Framework:
    adopt = getattr(cupy.cuda.Stream, "from_external", None)  # from CuPy 14 on
    return Framework(
        cupy.asarray,
        lambda handle: adopt(_Stream(handle)) if adopt else cupy.cuda.ExternalStream(handle),
        lambda stream: stream,
        lambda count: cupy.empty(count, "u1"),
    )


def _numba(cuda: Any) -> Framework:
    """It has no current stream. Its default one is ordered with the harness's."""
    return Framework(
        cuda.as_cuda_array,
        cuda.external_stream,
        contextlib.nullcontext,
        lambda count: cuda.device_array(count, "u1"),
        lambda to, source: to.copy_to_device(source),
    )


# The module that each needs, and what to make of it.
MAKERS: dict[str, tuple[str, Callable[[Any], Framework]]] = {
    "torch": ("torch", _torch),
    "cupy": ("cupy", _cupy),
    "numba": ("numba.cuda", _numba),
}


@functools.lru_cache(maxsize=None)
def named(name: str) -> Framework:
    module, make = MAKERS[name]
    return make(importlib.import_module(module))
