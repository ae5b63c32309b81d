"""Loads the harness, and runs a command line in it."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from pixbench import peers, places
from pixbench.hosting.bridge import Bridge
from pixbench.hosting.variant import Variant
from pixbench.tool import FailureError

_busy = threading.Lock()  # The harness holds one card and one list of variants.


@functools.lru_cache(maxsize=None)
def _load(path: Path) -> ctypes.CDLL:
    if not path.exists():
        raise FailureError(f"there is no {path}: run `make`, or install pixbench with pip")
    library = ctypes.CDLL(str(path))
    library.pb_find_variant.restype = ctypes.c_void_p
    return library


def _library() -> ctypes.CDLL:
    return _load(places.kit(places.binaries()) / "harness.so")


class TakenNames:
    def __init__(self, op: str) -> None:
        self.op = op

    def __contains__(self, name: object) -> bool:
        found = _library().pb_find_variant(self.op.encode(), str(name).encode())
        return bool(found) or name in ("cpu", *peers.NAMES)


def run(words: Sequence[str], yours: Iterable[Variant], log: Path | None = None) -> int:
    """With the peers that are installed, and the user's variants. Returns the exit status."""
    library = _library()
    bridges = [Bridge(variant) for variant in (*peers.variants(), *yours)]
    argv = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words))
    sys.stdout.flush()
    with _busy:
        try:
            for bridge in bridges:
                library.pb_register(ctypes.byref(bridge.c))
            return int(library.pb_hosted_main(len(words), argv, log and bytes(log)))
        finally:
            for bridge in bridges:
                library.pb_unregister(ctypes.byref(bridge.c))
