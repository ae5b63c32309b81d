"""--kernel: each file gets a folder of binaries, which hold it beside the built-in variants."""

from __future__ import annotations

import argparse
import hashlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from pixbench import catalogue, places
from pixbench.kernel import cuda
from pixbench.tool import InputError, drafts, make_folder


def add_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "pixbench"
    add = parser.add_argument
    add("--bin", type=Path, default=places.binaries(), metavar="DIR", help="the binaries")
    add("--kernel", default="", metavar="FILE", help="your own: a .cu or a .py file")
    add("--call", default="", help="how to call it, such as 'to_grey(out, in, width, height)'")
    add("--setup", default="", help="CUDA only: an untimed statement before the call")
    add("--build", type=Path, default=cache, metavar="DIR", help="for its binaries (%(default)s)")


def _write_host(args: argparse.Namespace, file: Path, op: str, program: Path) -> None:
    if args.setup:
        raise InputError("--setup is for CUDA files; Python runs the file itself once, untimed")
    words = [sys.executable, str(places.TOOLS / "py"), f"--bin={args.bin.resolve()}"]
    words += [f"--kernel={file}", f"--computes={op}", f"--call={args.call}"]
    program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} --as="$0" "$@"\n'))
    program.chmod(0o755)


def binaries_for(args: argparse.Namespace, op: str, emulate: bool = False) -> Path:
    """Their folder: without --kernel, that of --bin. With `emulate`, a CUDA file that the emulated
    device can run has its binaries for that in `emulated_beside` them."""
    if not args.kernel:
        if args.call or args.setup:
            raise InputError("a call needs the file that it is in: KERNEL=FILE, or --kernel FILE")
        return Path(args.bin)
    file, op = Path(os.path.expanduser(args.kernel)).resolve(), op.strip().lower()
    if not (file.is_file() and os.access(file, os.R_OK)):
        raise InputError(f"cannot read the file {args.kernel}")
    identity = os.fsencode(repr((args.bin.resolve(), file, op, args.call, args.setup)))
    folder: Path = args.build / hashlib.sha256(identity).hexdigest()[:12]
    make_folder(folder / "bin")
    emulated = emulated_beside(folder / "bin")
    shutil.rmtree(emulated, ignore_errors=True)
    with drafts(folder / "bin") as draft:
        if file.suffix == ".py":
            _write_host(args, file, op, draft / "pixbench")
        else:
            kit = places.kit(args.bin)
            call = cuda.Call.of(args, op) if args.call or args.setup else None
            if emulate := emulate and (kit / "emulated").is_dir():
                make_folder(emulated)
            cuda.build(
                kit, file, call, draft / "pixbench", emulated / "pixbench" if emulate else None
            )
        for program in filter(Path.exists, (draft / "pixbench", emulated / "pixbench")):
            for command in {each.command for each in catalogue.operations().values()}:
                os.link(program, f"{program}-{command}")
    return folder / "bin"


def emulated_beside(binaries: Path) -> Path:
    return binaries.parent / "emulated"
