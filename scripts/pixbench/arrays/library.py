"""kernels/lib/pixbench.h, for ctypes."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from typing import NoReturn

from pixbench import places

ERRORS = {1: ValueError, 2: ValueError, 3: MemoryError}


class Description(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int) for name in ("op", "width", "height", "channels", "batch", "type")),
        *((name, c_int) for name in ("radius", "border", "rounding", "clamp", "like")),
        ("sigma", c_double),
        ("weights", POINTER(c_float)),
        *((name, c_int) for name in ("planning", "choice", "scratch", "order", "per_image")),
        *((name, c_int) for name in ("out_width", "out_height", "filter", "out_type", "out_order")),
        ("yuv", c_int),
        *((name, c_float * 3) for name in ("mean", "std")),
        ("boxes", c_int),
    )


class Format(ctypes.Structure):
    _fields_ = tuple((name, c_int) for name in ("type", "width", "height", "channels", "images"))


@functools.lru_cache(maxsize=None)
def load() -> ctypes.CDLL:
    """Its calls release the GIL, which a Python callback that is queued on the card may need."""
    path = places.libraries(places.binaries()) / "libpixbench.so.1"
    if not path.exists():
        raise RuntimeError(f"there is no {path}: pixbench was not built, or built without nvcc")
    library = ctypes.CDLL(str(path))
    library.pix_run_tensors.argtypes = [*[c_void_p] * 6, c_size_t, c_void_p]
    library.pix_plan_destroy.argtypes = library.pix_plan_scratch.argtypes = [c_void_p]
    library.pix_plan_scratch.restype = c_size_t
    library.pix_last_message.restype = library.pix_name_of.restype = c_char_p
    return library


@functools.lru_cache(maxsize=None)
def values(field: str, op: int = 0) -> dict[str, int]:
    """One of the description's enumerations, by name: all of it, or what an operation takes."""
    names = (load().pix_name_of(op, field.encode(), value) for value in range(32))
    return {name.decode(): value for value, name in enumerate(names) if name}


def name_of(field: str, value: int) -> str:
    return next(name for name, known in values(field).items() if known == value)


def fail(status: int) -> NoReturn:
    raise ERRORS.get(status, RuntimeError)(load().pix_last_message().decode())


# The DLTensor in a capsule that nobody has taken over.
tensor_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
