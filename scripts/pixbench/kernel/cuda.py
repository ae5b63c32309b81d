"""Compiles a user's CUDA file and links it with the harness."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from pixbench import catalogue, places
from pixbench.kernel import calls, signatures, translate, trimming
from pixbench.tool import InputError

# The parameters of kernels/call.cuh.
ARGUMENTS = (
    *("in", "out", "aux", "width", "height", "out_width", "out_height", "channels", "radius"),
    *("sigma", "mask", "host_mask", "taps", "host_taps", "scratch"),
    *("in_pitch", "out_pitch", "stream"),
)
NEEDS_WEIGHTS, NEEDS_SCRATCH, NEEDS_SHARED = 1, 2, 4
STATEMENTS = ("for", "while", "if", "switch", "do")
MOST_TRIMS = 8
LONGEST_COMPILE_S = 600
C_TYPES = {"u8": "unsigned char", "u16": "unsigned short", "u32": "unsigned", "i16": "short"}
C_TYPES.update(i32="int", f16="__half", bf16="__nv_bfloat16", f32="float")
HEADERS = {"f16": "cuda_fp16.h", "bf16": "cuda_bf16.h"}
CALL_FLAGS = ["-diag-suppress=940", "-Xcompiler", "-Wno-return-type"]  # main need not return
ONE_CALL = re.compile(r"\s*([\w:]+\s*(?:<[^()]*>)?)\s*(\(.*\))[\s;]*", re.DOTALL)


class Call(NamedTuple):
    op: catalogue.Facts
    name: str
    text: str
    setup: str
    dimensions: int = 0  # of the grid that a __global__ function gets
    sizes_shared: bool = False  # and whether it has `extern __shared__`

    @classmethod
    def all_of(cls, args: argparse.Namespace, op: catalogue.Facts) -> list[Call]:
        listed = subprocess.run([args.bin / "pixbench", "--list"], capture_output=True, text=True)
        taken = ["cpu", *re.findall(rf"(?m)^{op.name} +(\w+)", listed.stdout)]
        found: list[Call] = []
        for text in calls.split(args.call):
            function = re.search(r"(\w+)\s*(<[^()]*>)?\s*(<<<|\()", text)
            if not function:
                raise InputError(
                    "CALL names a function and its arguments, as in 'to_grey(out, in, width, "
                    f"height)'. They may use: {', '.join(ARGUMENTS)}"
                )
            is_named = function[1] not in STATEMENTS
            name = calls.variant_name(function[1] if is_named else Path(args.kernel).stem, taken)
            name += f"_{len(found) + 1}" * any(name == each.name for each in found)
            found.append(cls(op, name, text, args.setup))
        return found

    @property
    def parts(self) -> tuple[str, str] | None:
        """The function and its arguments, unless the call has its own <<<grid, block>>>."""
        match = None if "<<<" in self.text else ONE_CALL.fullmatch(self.text)
        return (match[1], match[2]) if match and match[1].strip() not in STATEMENTS else None

    @property
    def params(self) -> dict[str, str]:
        """As C expressions. Those of a built-in operation would hide a file's own names."""
        readers = {"whole": "(int)pb_number", "real": "pb_number"}
        own = {} if self.op.name in catalogue.operations() else self.op.params
        return {n: f'{readers.get(kind, "pb_value")}(pb_params, "{n}")' for n, kind in own.items()}

    def definitions(self, index: int) -> list[str]:
        launch = self.text
        if self.dimensions and self.parts:
            launch = "<<<pb_blocks, pb_threads, pb_shared, stream>>>".join(self.parts)
        lines = [f"#undef {name}" for name in (*ARGUMENTS, *self.params)]
        for function, label, body in (("setup", "SETUP", self.setup), ("launch", "CALL", launch)):
            lines += [f"static void pb_call_{function}_{index}(PB_CALL_PARAMETERS) {{"]
            lines += [
                f"[[maybe_unused]] const auto {n} = {code};" for n, code in self.params.items()
            ]
            lines += [f'#line 1 "{label}"', f"{body};", "}"]
        return lines


def around(source: bytes, every: list[Call]) -> bytes:
    op = every[0].op
    before = [f"#include <{HEADERS[name]}>" for name in op.types if name in HEADERS]
    for side, name in zip(("IN", "OUT"), op.types):
        before += [
            f"#define PB_CALL_{side} {C_TYPES[name]}",
            f"#define PB_CALL_{side}_TYPE PB_{name.upper()}",
        ]
    before += ['#include "kernels/call.cuh"']
    after = ["", ""]
    for index, call in enumerate(every):
        words = re.findall(r"\w+", f"{call.text} {call.setup}")
        needs = NEEDS_WEIGHTS * any(word.endswith(("mask", "taps")) for word in words)
        needs |= NEEDS_SCRATCH * ("scratch" in words) | NEEDS_SHARED * call.sizes_shared
        numbers = f"{call.dimensions}, {calls.untold(words)}, {needs}"
        before += [f'PB_CALL({index}, "{op.name}", "{call.name}", {numbers})']
        after += call.definitions(index)
    return "\n".join([*before, ""]).encode() + source + "\n".join([*after, ""]).encode()


def _run(command: list[str]) -> tuple[bool, str]:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=LONGEST_COMPILE_S
        )
    except subprocess.TimeoutExpired as error:
        return False, f"error: {error}\n"
    return done.returncode == 0, done.stdout + done.stderr


class Compiler:
    """Works in `scratch`. nvcc cannot take just any name, so it sees a copy of the file, and a link
    to each folder that holds its headers."""

    def __init__(self, kit: Path, file: Path, scratch: Path, includes: Sequence[Path] = ()) -> None:
        _require_kit(kit)
        self.kit, self.file, self.scratch, self.object = kit, file, scratch, scratch / "kernel.o"
        self.code, self.warnings = map(shlex.split, (kit / "compile").read_text().splitlines())
        folders = {"pixbench": _headers(kit), "folder": file.parent}
        folders.update({f"include{n}": folder for n, folder in enumerate(includes, 1)})
        for name, folder in folders.items():
            (scratch / name).symlink_to(folder)
        # An #include "../name.h" starts from each of these too, so the stand-ins lie deep.
        self.stand_ins = scratch / "absent/a/b/c/d"
        self.files = [*(f"-I{scratch / name}" for name in folders), f"-I{self.stand_ins}"]
        self.files += ["-c", str(scratch / "kernel.cu"), "-o", str(self.object)]
        # The compiler's messages and the profiler's source view then name the user's own file.
        self.label = re.sub(rb'[\n"\\]', b"?", bytes(file))
        self.text = re.sub(rb"\A\xef\xbb\xbf", b"", file.read_bytes())
        # Of headers. PyTorch's load_inline adds its own to a file that has none.
        is_inline = b"torch::" in self.text and not re.search(rb"#\s*include", self.text)
        self.absent = ["torch/extension.h"] * is_inline

    @property
    def source(self) -> bytes:
        return b'#define main pb_unused_main\n#line 1 "%s"\n%s' % (self.label, self.text)

    def compile(self, source: bytes, flags: list[str]) -> tuple[bool, str]:
        (self.scratch / "kernel.cu").write_bytes(source)
        # The linker then drops the file's own main, and whatever libraries that needs.
        return _run([*self.code, "-Xcompiler", "-ffunction-sections", *flags, *self.files])

    def _stand_in(self, said: str) -> bool:
        """Gives an empty file for the header that was not found, if that is the error."""
        found = re.search(r"fatal error: (.+?): No such file", said)
        path = Path(os.path.normpath(self.stand_ins / found[1])) if found else self.scratch
        if found and self.scratch / "absent" in path.parents and found[1] not in self.absent:
            for folder in (self.stand_ins, path.parent):
                folder.mkdir(parents=True, exist_ok=True)
            path.write_text("#include <stdint.h>\n#include <stdio.h>\n")
            self.absent.append(found[1])
            return True
        return False

    def inspect(self) -> tuple[signatures.Contents | None, str]:
        """Compiles the file alone. Host code that fails for want of a header is left out."""
        (kept := self.scratch / "inspected").mkdir()
        flags, trims = [*CALL_FLAGS, *signatures.FLAGS, "--keep-dir", str(kept)], 0
        while not (answer := self.compile(self.source, flags))[0]:
            if self._stand_in(answer[1]):
                continue
            lines = re.findall(
                re.escape(os.fsdecode(self.label)) + r"[(:](\d+)[):\d]*: error", answer[1]
            )
            text, trims = trimming.without(self.text, set(map(int, lines))), trims + 1
            if not self.absent or text == self.text or trims > MOST_TRIMS:
                return None, answer[1]
            self.text = text
        return signatures.read(kept, self.object), ""

    def _reads_y(self, function: str) -> bool:
        ptx = "".join(path.read_text(errors="replace") for path in self.scratch.glob("*.ptx"))
        name = re.findall(r"\w+", function.partition("<")[0])[-1]
        own = re.findall(rf"(?s)(?:\.entry \w*{name}|\.func).*?\n}}", ptx)
        return not own or any(re.search(r"%(ctaid|tid)\.y", body) for body in own)

    def _compile_one(self, call: Call) -> tuple[Call, bool, str]:
        """The compiler tells a __global__ function from one for the host, and its code tells
        whether it expects a grid of one dimension."""
        if call.parts:
            keep = ["--keep", "--keep-dir", str(self.scratch)]
            call = call._replace(
                dimensions=2, sizes_shared=bool(re.search(rb"extern\s+__shared__", self.text))
            )
            done, said = self.compile(around(self.source, [call]), [*CALL_FLAGS, *keep])
            is_flat = done and call.parts and not self._reads_y(call.parts[0])
            if not is_flat and "cannot be configured" not in said:
                return call, done, said
            call = call._replace(dimensions=1 if is_flat else 0)
        return (call, *self.compile(around(self.source, [call]), CALL_FLAGS))

    def compile_calls(self, every: list[Call]) -> tuple[bool, str]:
        settled = []
        for each in every:
            call, done, said = self._compile_one(each)
            if not done or len(every) == 1:
                return done, said
            settled.append(call)
        return self.compile(around(self.source, settled), CALL_FLAGS)


def _require_kit(kit: Path) -> None:
    if not (kit / "compile").exists():
        raise InputError(
            "a CUDA or C file needs a pixbench that was built with nvcc, and this is none"
        )


def _headers(kit: Path) -> Path:
    return kit / "include" if (kit / "include").is_dir() else places.TOOLS.parent


def _linking(kit: Path, yours: list[Path], program: Path) -> list[str]:
    linker, libraries = map(shlex.split, (kit / "link").read_text().splitlines())
    harness = ["-Wl,--whole-archive", str(kit / "harness.a"), "-Wl,--no-whole-archive"]
    files = [*map(str, yours), *harness, *map(str, kit.parent.glob("libpixbench.a")), *libraries]
    return [*linker, "-Wl,--gc-sections", *files, "-o", str(program)]


def build_reference(kit: Path, file: Path, folder: Path, log: TextIO) -> None:
    """Of a C file: reference.o, reference.so for Python, and a program without kernels of yours."""
    _require_kit(kit)
    print(f"  CC    {file}", file=log, flush=True)
    compiler = shlex.split((kit / "link").read_text().splitlines()[0])
    made = folder / "reference.o"
    source = ["-fPIC", "-Dmain=pb_unused_main", f"-I{_headers(kit)}", "-c", str(file)]
    shared = [
        "-shared",
        str(made),
        str(kit / "harness.so"),
        "-lm",
        "-o",
        str(made.with_suffix(".so")),
    ]
    linking = _linking(kit, [made], folder / "reference")
    for command in ([*compiler, *source, "-o", str(made)], [*compiler, *shared], linking):
        done, said = _run(command)
        log.write(said)
        if not done:
            raise InputError(f"{file} does not build")


def _emulate(kit: Path, compiler: Compiler, more: list[Path], program: Path) -> tuple[bool, str]:
    """Builds the source that nvcc compiled last."""
    shim = compiler.scratch / "pixbench/bench/device/emulated"
    command = [sys.executable, translate.__file__, *shlex.split((kit / "compile").read_text())]
    command += ["-ffunction-sections", f"-I{shim}/include", "-include", f"{shim}/cuda.cuh"]
    done, said = _run([*command, *compiler.files])
    return _run(_linking(kit, [compiler.object, *more], program)) if done else (done, said)


def failure(compiler: Compiler, said: str, call: Call | None = None) -> InputError:
    """With what to pass."""
    advice = ""
    if absent := ", ".join(
        compiler.absent or re.findall(r"fatal error: (.+?): No such file", said)
    ):
        advice += f". It includes {absent}: name its folders in INCLUDES='DIR DIR', or --includes"
    if call and re.search(r"\b(CALL|SETUP)\(", said):
        given, wanted = (C_TYPES[name] for name in call.op.types)
        advice += (
            f". A call may use {', '.join([*ARGUMENTS, *call.params])}. Here `in` points to "
            f"{given} and `out` to {wanted}. For other samples give --type; a cast suits only a "
            "vector of these, such as (uchar3 *)in"
        )
    return InputError(f"{compiler.file} does not compile{advice}")


def build(
    compiler: Compiler, every: list[Call], more: list[Path], programs: list[Path], log: TextIO
) -> None:
    """`more` are objects to link. A second program is for the emulated device, and is made if the
    file allows it."""
    kit, file = compiler.kit, compiler.file
    done, said = (
        compiler.compile_calls(every)
        if every
        else compiler.compile(compiler.source, compiler.warnings)
    )
    log.write(said)
    if not done:
        raise failure(compiler, said, *every[:1])
    done, said = _run(_linking(kit, [compiler.object, *more], programs[0]))
    log.write(said)
    if not done:
        raise InputError(f"{file} does not link; make takes its libraries in LDLIBS")
    for emulated in programs[1:]:
        print(f"  EMU80 {file}", file=log, flush=True)
        done, said = _emulate(kit / "emulated", compiler, more, emulated)
        if not done:
            cause = re.search(r"(?:error: |undefined reference).*", said)
            print(
                f"The emulated device cannot run this file: {cause[0] if cause else said}", file=log
            )
