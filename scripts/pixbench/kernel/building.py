"""--kernel: each file gets a folder of binaries, which hold it beside the built-in variants."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from pixbench import catalogue, places
from pixbench.kernel import calls, cuda
from pixbench.tool import InputError, drafts, make_folder


def add_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "pixbench"
    add = parser.add_argument
    add("--bin", type=Path, default=places.binaries(), metavar="DIR", help="the binaries")
    add("--kernel", default="", metavar="FILE", help="your own: a .cu or a .py file")
    add("--call", default="", help="how to call it, such as 'to_grey(out, in, width, height)'")
    add("--setup", default="", help="CUDA only: an untimed statement before the call")
    add("--reference", default="", metavar="FILE", help="defines your own operation: .py or .c")
    add("--params", default="", help="of a Python reference, such as 'amount=0.5,1 size=3'")
    add("--build", type=Path, default=cache, metavar="DIR", help="for its binaries (%(default)s)")


def _host(args: argparse.Namespace, *options: str) -> list[str]:
    """The command that runs the harness from Python."""
    words = [sys.executable, str(places.TOOLS / "py"), f"--bin={args.bin.resolve()}"]
    return [*words, f"--params={args.params}", *options]


def _write_script(program: Path, words: list[str]) -> None:
    program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} --as="$0" "$@"\n'))
    program.chmod(0o755)


def _check(args: argparse.Namespace, op: str) -> None:
    if not args.kernel and (args.call or args.setup or args.reference):
        what = (
            "a reference needs a kernel to judge"
            if args.reference
            else "a call needs the file that it is in"
        )
        raise InputError(f"{what}: KERNEL=FILE, or --kernel FILE")
    if args.setup and args.kernel.endswith(".py"):
        raise InputError("--setup is for CUDA files; Python runs the file itself once, untimed")
    if args.reference and op:
        raise InputError("a reference defines the operation, so leave out OP or --op")
    if args.reference and not re.search(r"\.(c|py(:\w+)?)$", args.reference):
        raise InputError(f"{args.reference}: a reference is a .py or a .c file")
    if args.params and (not args.reference or args.reference.endswith(".c")):
        raise InputError("PARAMS are for a reference in Python. Choose others with flags, in ARGS")


def _define(
    args: argparse.Namespace, op: str, flags: Sequence[str], folder: Path
) -> tuple[catalogue.Facts, str]:
    """The operation under these flags, and its reference as the host takes it."""
    program, reference = [str(args.bin.absolute() / "pixbench")], ""
    if args.reference:
        file, function = calls.file_and_function(args.reference)
        reference = f"{file}:{function}" if function else str(file)
        if args.reference.endswith(".c"):
            cuda.build_reference(places.kit(args.bin), file, folder)
            program, reference = [str(folder / "reference")], str(folder / "reference.so")
        else:
            program = _host(args, f"--reference={reference}", f"--become={program[0]}")
    described = catalogue.ask_program(program, *flags, "--lenient", "--variant=cpu")
    if args.reference and len(described["operations"]) <= len(catalogue.operations()) + 1:
        raise InputError(f"{args.reference} must end in PB_OPERATION(...): see docs/operations.md")
    return calls.operation_in(described, op), reference


def binaries_for(
    args: argparse.Namespace, op: str, flags: Sequence[str] = (), emulate: bool = False
) -> Path:
    """Their folder: without --kernel, that of --bin. With `emulate`, a CUDA file that the emulated
    device can run has its binaries for that in `emulated_beside` them."""
    _check(args, op := op.strip().lower())
    if not args.kernel:
        return Path(args.bin)
    file, kit = calls.file_and_function(args.kernel)[0], places.kit(args.bin)
    given = [args.bin.resolve(), file, op, args.call, args.setup]
    identity = os.fsencode(repr([*given, os.path.abspath(args.reference), args.params]))
    folder: Path = args.build.absolute() / hashlib.sha256(identity).hexdigest()[:12]
    make_folder(folder / "bin")
    emulated = emulated_beside(folder / "bin")
    shutil.rmtree(emulated, ignore_errors=True)
    is_called = file.suffix != ".py" and (args.call or args.setup)
    facts, reference = (
        _define(args, op, flags, folder) if args.reference or is_called else (None, "")
    )
    commands = {each.command for each in (*catalogue.operations().values(), facts) if each}
    with drafts(folder / "bin") as draft:
        programs = {draft / "pixbench": folder / "bin/served"}
        if file.suffix == ".py":
            options = [
                f"--kernel={file}",
                f"--computes={facts.name if facts else op}",
                f"--call={args.call}",
            ]
            _write_script(draft / "pixbench", _host(args, *options, f"--reference={reference}"))
        else:
            if emulate := emulate and (kit / "emulated").is_dir():
                make_folder(emulated)
                programs[emulated / "pixbench"] = emulated / "served"
            every = cuda.Call.all_of(args, facts) if facts and is_called else []
            more = [folder / "reference.o"] * reference.endswith(".so")
            cuda.build(
                kit,
                file,
                every,
                more,
                draft / "pixbench",
                emulated / "pixbench" if emulate else None,
            )
            commands |= {each["command"] for each in catalogue.ask(draft)["operations"]}
        for program in filter(Path.exists, programs):
            if file.suffix != ".py" and reference and not reference.endswith(".so"):
                program.rename(program.with_name("served"))
                _write_script(
                    program,
                    _host(args, f"--reference={reference}", f"--become={programs[program]}"),
                )
            for command in commands:
                os.link(program, f"{program}-{command}")
    return folder / "bin"


def emulated_beside(binaries: Path) -> Path:
    return binaries.parent / "emulated"
