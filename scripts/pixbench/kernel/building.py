"""--kernel: each file gets a folder of binaries, which hold it beside the built-in variants."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from pixbench import catalogue, places
from pixbench.kernel import calls, cuda, proposals
from pixbench.tool import InputError, drafts, make_folder


def add_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "pixbench"
    add = parser.add_argument
    add("--bin", type=Path, default=places.binaries(), metavar="DIR", help="the binaries")
    add("--kernel", default="", metavar="FILE", help="your own: a .cu or a .py file, or a folder")
    add("--includes", default="", metavar="DIRS", help="folders of its headers, as in a shell")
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


def check_options(args: argparse.Namespace, op: str) -> None:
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
    if args.kernel and os.path.isdir(os.path.expanduser(args.kernel)) and not args.reference:
        calls.require_operation(op.strip().lower())
    if args.params and (not args.reference or args.reference.endswith(".c")):
        raise InputError("PARAMS are for a reference in Python. Choose others with flags, in ARGS")


def _define(
    args: argparse.Namespace, op: str, flags: Sequence[str], folder: Path, log: TextIO
) -> tuple[catalogue.Facts, str]:
    """The operation under these flags, and its reference as the host takes it."""
    program, reference = [str(args.bin.absolute() / "pixbench")], ""
    if args.reference:
        file, function = calls.file_and_function(args.reference)
        reference = f"{file}:{function}" if function else str(file)
        if args.reference.endswith(".c"):
            cuda.build_reference(places.kit(args.bin), file, folder, log)
            program, reference = [str(folder / "reference")], str(folder / "reference.so")
        else:
            program = _host(args, f"--reference={reference}", f"--become={program[0]}")
    described = catalogue.ask_program(program, *flags, "--lenient", "--variant=cpu")
    if args.reference and len(described["operations"]) <= len(catalogue.operations()) + 1:
        raise InputError(f"{args.reference} must end in PB_OPERATION(...): see docs/operations.md")
    return calls.operation_in(described, op), reference


class Built(NamedTuple):
    folder: Path
    flags: list[str]  # that its signature implies
    call: str = ""


def _includes(text: str) -> list[Path]:
    try:
        whole = os.path.isdir(os.path.expanduser(text))
        words = [text] if whole else [re.sub("^-I", "", word) for word in shlex.split(text)]
    except ValueError as error:
        raise InputError(f"INCLUDES: {error}") from error
    folders = [Path(os.path.expanduser(word)).resolve() for word in words if word]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"INCLUDES: {folder} is no folder")
    return folders


def _read_signature(
    args: argparse.Namespace,
    compiler: cuda.Compiler,
    facts: catalogue.Facts,
    flags: Sequence[str],
    log: TextIO,
) -> list[str]:
    """Gives `args` a call if it has none. Returns the flags that the function's types imply."""
    contents, said = compiler.inspect()
    if contents is None:
        if args.call and not compiler.absent:  # It may need what pixbench includes before it.
            return []
        log.write(said)
        raise cuda.failure(compiler, said)
    if compiler.absent:
        print(
            f"Left out {', '.join(compiler.absent)}, which INCLUDES does not have, "
            "and the host code that needs it.",
            file=log,
        )
    implied = proposals.flags_of(contents, args.call)
    if not args.call:
        proposal = proposals.propose(contents, facts, args.kernel)
        args.call, args.setup, implied = proposal.call, args.setup or proposal.setup, proposal.flags
        print(f"By its signature: {proposal._replace(setup=args.setup)}", file=log)
    if implied.get("type") == facts.types[0]:
        del implied["type"]
    named = {flag.partition("=")[0] for flag in flags}
    more = [f"--{name}={value}" for name, value in implied.items() if f"--{name}" not in named]
    if more:
        print(f"Its types imply {shlex.join(more)}.", file=log)
    if more and not args.reference:
        try:
            catalogue.ask(args.bin, f"--op={facts.name}", "--variant=cpu", *more)
        except InputError as error:
            raise InputError(
                f"{args.kernel}: {error}. OP=gauss and OP=blur give `mask` to a "
                "filter of any type; any other operation needs a REFERENCE"
            ) from error
    return more


def _build_cuda(
    args: argparse.Namespace,
    op: str,
    flags: Sequence[str],
    folder: Path,
    programs: list[Path],
    log: TextIO,
) -> tuple[catalogue.Facts | None, str, list[str]]:
    """As _define, and the flags that the file implies."""
    file = calls.file_and_function(args.kernel)[0]
    print(f"  NVCC  {file}", file=log, flush=True)
    with tempfile.TemporaryDirectory(prefix="pixbench-") as scratch:
        compiler = cuda.Compiler(
            places.kit(args.bin), file, Path(scratch), _includes(args.includes)
        )
        registers = re.search(rb'PB_\w*VARIANT|pb_register|#\s*include\s*"kernels/', compiler.text)
        is_called = args.call or args.setup or ((op or args.reference) and not registers)
        facts, reference = (
            _define(args, op, flags, folder, log) if args.reference or is_called else (None, "")
        )
        implied = _read_signature(args, compiler, facts, flags, log) if facts and is_called else []
        if implied:
            facts, reference = _define(args, op, [*flags, *implied], folder, log)
        every = cuda.Call.all_of(args, facts) if facts and is_called else []
        more = [folder / "reference.o"] * reference.endswith(".so")
        cuda.build(compiler, every, more, programs, log)
    return facts, reference, implied


def binaries_for(
    args: argparse.Namespace,
    op: str,
    flags: Sequence[str] = (),
    emulate: bool = False,
    log: TextIO = sys.stderr,
) -> Built:
    """Without --kernel, they are those of --bin. With `emulate`, a CUDA file that the emulated
    device can run has its binaries for that in `emulated_beside` them."""
    check_options(args, op := op.strip().lower())
    if not args.kernel:
        return Built(Path(args.bin), [])
    file = calls.file_and_function(args.kernel)[0]
    given = [args.bin.resolve(), file, op, args.call, args.setup]
    identity = os.fsencode(repr([*given, os.path.abspath(args.reference), args.params]))
    folder: Path = args.build.absolute() / hashlib.sha256(identity).hexdigest()[:12]
    make_folder(folder / "bin")
    emulated = emulated_beside(folder / "bin")
    shutil.rmtree(emulated, ignore_errors=True)
    implied: list[str] = []
    with drafts(folder / "bin") as draft:
        programs = {draft / "pixbench": folder / "bin/served"}
        commands = {each.command for each in catalogue.operations().values()}
        if file.suffix == ".py":
            facts, reference = (
                _define(args, op, flags, folder, log) if args.reference else (None, "")
            )
            options = [
                f"--kernel={file}",
                f"--computes={facts.name if facts else op}",
                f"--call={args.call}",
            ]
            _write_script(draft / "pixbench", _host(args, *options, f"--reference={reference}"))
        else:
            if emulate and (places.kit(args.bin) / "emulated").is_dir():
                make_folder(emulated)
                programs[emulated / "pixbench"] = emulated / "served"
            facts, reference, implied = _build_cuda(args, op, flags, folder, [*programs], log)
            commands |= {each["command"] for each in catalogue.ask(draft)["operations"]}
        commands |= {facts.command} if facts else set()
        for program in filter(Path.exists, programs):
            if file.suffix != ".py" and reference and not reference.endswith(".so"):
                program.rename(program.with_name("served"))
                _write_script(
                    program,
                    _host(args, f"--reference={reference}", f"--become={programs[program]}"),
                )
            for command in commands:
                os.link(program, f"{program}-{command}")
    return Built(folder / "bin", implied, args.call)


def emulated_beside(binaries: Path) -> Path:
    return binaries.parent / "emulated"
