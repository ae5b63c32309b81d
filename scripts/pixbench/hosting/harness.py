"""Loads the harness, and runs a command line in it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import json
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pixbench import catalogue, peers, places
from pixbench.hosting.bridge import Bridge
from pixbench.hosting.references import Reference
from pixbench.hosting.variant import Variant
from pixbench.kernel import calls
from pixbench.tool import FailureError, InputError

_busy = threading.RLock()  # The harness holds one card and one list of variants.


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


@contextlib.contextmanager
def serving(reference: Reference | None) -> Iterator[None]:
    """Meanwhile the harness has its operation."""
    with _busy:
        library = _library()
        if reference:
            ours, theirs = socket.socketpair()
            threading.Thread(target=reference.serve, args=(theirs,), daemon=True).start()
            library.pb_connect_op(ours.detach())
        try:
            yield
        finally:
            library.pb_disconnect_op()


def operation(op: str) -> catalogue.Facts:
    """The user's own, or else the one of that name."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        if run(["pixbench", "--describe", "--variant=cpu"], [], Path(log.name)):
            raise InputError(log.read().replace("pixbench: ", "", 1).strip())
        return calls.operation_in(json.load(log), op)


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
