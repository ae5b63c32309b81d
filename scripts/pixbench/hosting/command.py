"""scripts/py. It takes the flags of pixbench."""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import os
import signal
import socket
import sys
from pathlib import Path
from typing import NoReturn

from pixbench import tool
from pixbench.hosting import files, harness


def _serve(args: argparse.Namespace, connection: socket.socket) -> int:
    """Ctrl-C lets the harness finish its case, which may need the reference."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    files.reference_in(args.reference, args.params).serve(connection)
    return 0


def _become(args: argparse.Namespace, words: list[str]) -> NoReturn:
    """This process becomes the program, so that signals and profilers reach it."""
    ours, theirs = socket.socketpair()
    if os.fork() == 0:
        ours.close()
        sys.argv[1:] = []
        tool.run(lambda: _serve(args, theirs))
    ours.set_inheritable(True)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    os.execve(args.become, words, {**os.environ, "PIXBENCH_REFERENCE": str(ours.fileno())})


def main() -> int:
    """The options here come from the program that kernel/building.py writes for a file."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in (
        "--bin",
        "--kernel",
        "--computes",
        "--call",
        "--reference",
        "--params",
        "--become",
    ):
        parser.add_argument(flag, default="")
    parser.add_argument("--as", dest="program", default="pixbench-py")
    args, flags = parser.parse_known_args()
    if args.bin:
        os.environ["PIXBENCH_BIN"] = args.bin
    sys.argv[0] = "pixbench"
    if args.become:
        _become(args, [args.program, *flags])
    reference = None
    if args.reference.endswith(".so"):
        ctypes.CDLL(args.reference)  # It registers its operation.
    elif args.reference:
        reference = files.reference_in(args.reference, args.params)
    with harness.serving(reference), contextlib.redirect_stdout(sys.stderr):
        yours = (
            files.variants_in(Path(args.kernel), args.computes, args.call, reference)
            if args.kernel
            else []
        )
        return harness.run([args.program, *flags], yours)
