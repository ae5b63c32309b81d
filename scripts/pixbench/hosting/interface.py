"""kernels/variant.h, for ctypes."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p

USER, PEER = 0, 3
# In the order of their enumerations.
TYPES = ("u8", "f32", "u32", "u16", "f16", "bf16", "i16", "i32")
ORDERS = HWC, CHW, NV12, TABLE = "hwc", "chw", "nv12", "table"
BORDERS = ("", "zero", "replicate", "reflect", "reflect101", "clip", "valid")
ROUNDINGS = ("", "down", "nearest")
CLAMP_OFF = 2
ANY_BORDER, ANY_ROUNDING, ANY_CLAMP, ANY_LIKE, ANY_LAYOUT, ANY_BATCH, ANY_SIGMA = (
    1 << bit for bit in range(7)
)
KINDS = ("name", "whole", "real", "triple", "size", "block", "range")
ANY_TYPE, ANY_ORDER, SIGMA_RANGE = 1 << 8, 1 << 9, 1 << 11
MAX_PARAMS = 12
WEIGHT_PARTS, WEIGHT_BITS = 10**6, 20


def _each(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Image(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("pitch", c_size_t),
        *_each(c_int, "width height channels planes type order batch"),
    )


class Card(Structure):
    _fields_ = (
        *_each(c_int, "compute_capability multiprocessors"),
        *_each(c_size_t, "shared_bytes l2_bytes"),
    )


class Choices(Structure):
    _fields_ = (
        *_each(c_int, "border rounding clamp like layout batch"),
        ("sigma", c_double),
        ("weights", ctypes.c_uint64),
        ("last_sigma", c_double),
    )


class Setting(Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p))


class Job(Structure):
    _fields_ = (
        *_each(Image, "image aux out"),
        ("radius", c_int),
        ("mask", c_void_p),
        ("host_mask", POINTER(ctypes.c_float)),
        *_each(c_int, "block_x block_y"),
        ("stream", c_void_p),
        ("card", Card),
        ("state", c_void_p),
        ("way", c_int),
        ("choices", Choices),
        ("checking", ctypes.c_bool),
        ("params", Setting * MAX_PARAMS),
    )


class Copy(Structure):
    _fields_ = (("to", c_void_p), ("source", c_void_p), ("bytes", c_size_t))


class Deviation(Structure):
    _fields_ = (
        ("note", c_char_p),
        ("tolerance", c_double),
        *_each(c_bool, "border unclamped"),
        ("min_psnr", c_double),
    )


# Each returns the address of a message, or None.
Step = ctypes.CFUNCTYPE(c_void_p, POINTER(Job))
WayName = ctypes.CFUNCTYPE(c_void_p, POINTER(Job), c_int)
Keep = ctypes.CFUNCTYPE(c_void_p, POINTER(Job), POINTER(Copy))


class Variant(Structure):
    _fields_ = (
        *_each(c_char_p, "op name idea"),
        *_each(c_int, "role rung"),
        ("takes_block", c_bool),
        *_each(Step, "refuses setup launch teardown"),
        ("halo", c_void_p),
        ("differs", Deviation),
        ("collect", Step),
        ("way_name", WayName),
        ("follows", c_uint),
        ("own_border", c_int),
        ("untold", c_uint),
        *_each(c_bool, "uncaptured interpreted"),
        ("keep", Keep),
        ("last_radius", c_void_p),
    )
