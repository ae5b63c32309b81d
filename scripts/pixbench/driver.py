"""The few calls of the CUDA driver that Python makes itself."""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Iterator


@functools.lru_cache(maxsize=None)
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    if status := getattr(_driver(), name)(*arguments):
        raise RuntimeError(f"the CUDA driver's {name} failed with error {status}")


@contextlib.contextmanager
def on_device(device: int) -> Iterator[None]:
    """Makes the device current for every framework and library, and then whichever was."""
    context = ctypes.c_void_p()
    _call("cuInit", 0)
    _call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    _call("cuCtxPushCurrent_v2", context)
    try:
        yield
    finally:
        _call("cuCtxPopCurrent_v2", ctypes.byref(context))


def current_device() -> int | None:
    """None on a machine without a GPU."""
    device = ctypes.c_int()
    try:
        _call("cuInit", 0)
    except (OSError, RuntimeError):
        return None
    _driver().cuCtxGetDevice(ctypes.byref(device))  # leaves 0 where no context is current
    return device.value


def wait_for_default_stream() -> None:
    _call("cuStreamSynchronize", None)
