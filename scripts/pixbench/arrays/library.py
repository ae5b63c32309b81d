"""kernels/lib/pixbench.h, for ctypes."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from typing import NoReturn

from pixbench import places

BLUR, GAUSS, CONV, GRAY, HISTOGRAM, HISTEQ, RADIAL = range(1, 8)
# In the order of their enumerations, after the default.
NAMES = {
    "type": ("uint8", "float32"),
    "border": ("zero", "replicate", "reflect", "reflect101", "clip"),
    "rounding": ("down", "nearest"),
    "clamp": ("on", "off"),
    "like": ("opencv",),
}
SCRATCH_PER_RUN = 1
ERRORS = {1: ValueError, 2: ValueError, 3: MemoryError}


class Description(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int) for name in ("op", "width", "height", "channels", "batch", "type")),
        *((name, c_int) for name in ("radius", "border", "rounding", "clamp", "like")),
        ("sigma", c_double),
        ("weights", POINTER(c_float)),
        *((name, c_int) for name in ("planning", "choice", "scratch", "reserved")),
    )


@functools.lru_cache(maxsize=None)
def load() -> ctypes.CDLL:
    """Its calls release the GIL, which a Python callback that is queued on the card may need."""
    path = places.libraries(places.binaries()) / "libpixbench.so.1"
    if not path.exists():
        raise RuntimeError(f"there is no {path}: pixbench was not built, or built without nvcc")
    library = ctypes.CDLL(str(path))
    library.pix_run_dlpack_with_scratch.argtypes = [*[c_void_p] * 4, c_size_t, c_void_p]
    library.pix_plan_destroy.argtypes = library.pix_plan_scratch.argtypes = [c_void_p]
    library.pix_plan_scratch.restype = c_size_t
    library.pix_last_message.restype = c_char_p
    return library


def fail(status: int) -> NoReturn:
    raise ERRORS.get(status, RuntimeError)(load().pix_last_message().decode())


# The DLTensor in a capsule that nobody has taken over.
tensor_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
