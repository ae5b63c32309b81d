"""Compiles a user's CUDA file and links it with the harness."""

from __future__ import annotations

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from pixbench import catalogue, places
from pixbench.kernel import calls, translate
from pixbench.tool import InputError

# The parameters of kernels/call.cuh.
ARGUMENTS = (
    *("in", "out", "aux", "width", "height", "out_width", "out_height", "channels", "radius"),
    *("mask", "host_mask", "in_pitch", "out_pitch", "stream"),
)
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
            name = calls.variant_name(function[1], taken)
            name += f"_{len(found) + 1}" * any(name == each.name for each in found)
            found.append(cls(op, name, text, args.setup))
        return found

    @property
    def parts(self) -> tuple[str, str] | None:
        """The function and its arguments, unless the call has its own <<<grid, block>>>."""
        match = None if "<<<" in self.text else ONE_CALL.fullmatch(self.text)
        return (match[1], match[2]) if match else None

    @property
    def params(self) -> dict[str, str]:
        """As C expressions. Those of a built-in operation would hide a file's own names."""
        readers = {"whole": "(int)pb_number", "real": "pb_number"}
        own = {} if self.op.name in catalogue.operations() else self.op.params
        return {n: f'{readers.get(kind, "pb_value")}(pb_params, "{n}")' for n, kind in own.items()}

    def definitions(self, index: int) -> list[str]:
        launch = self.text
        if self.dimensions and self.parts:
            launch = "<<<pb_blocks, pb_threads, 0, stream>>>".join(self.parts)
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
        untold = calls.untold(re.findall(r"\w+", f"{call.text} {call.setup}"))
        before += [f'PB_CALL({index}, "{op.name}", "{call.name}", {call.dimensions}, {untold})']
        after += call.definitions(index)
    return "\n".join([*before, ""]).encode() + source + "\n".join([*after, ""]).encode()


def _run(command: list[str]) -> tuple[bool, str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return done.returncode == 0, done.stdout + done.stderr


class Compiler:
    """Works in `scratch`. nvcc cannot take just any name, so it sees a copy of the file, and a link
    to the folder that holds its headers."""

    def __init__(self, kit: Path, file: Path, scratch: Path) -> None:
        self.scratch, self.object = scratch, scratch / "kernel.o"
        self.code, self.warnings = map(shlex.split, (kit / "compile").read_text().splitlines())
        (scratch / "pixbench").symlink_to(_headers(kit))
        (scratch / "folder").symlink_to(file.parent)
        self.files = [f"-I{scratch / name}" for name in ("pixbench", "folder")]
        self.files += ["-c", str(scratch / "kernel.cu"), "-o", str(self.object)]
        # The compiler's messages and the profiler's source view then name the user's own file.
        label = re.sub(rb'[\n"\\]', b"?", bytes(file))
        text = re.sub(rb"\A\xef\xbb\xbf", b"", file.read_bytes())
        self.source = b'#define main pb_unused_main\n#line 1 "%s"\n%s' % (label, text)

    def compile(self, source: bytes, flags: list[str]) -> tuple[bool, str]:
        (self.scratch / "kernel.cu").write_bytes(source)
        # The linker then drops the file's own main, and whatever libraries that needs.
        return _run([*self.code, "-Xcompiler", "-ffunction-sections", *flags, *self.files])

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
            call = call._replace(dimensions=2)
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


def build_reference(kit: Path, file: Path, folder: Path) -> None:
    """Of a C file: reference.o, reference.so for Python, and a program without kernels of yours."""
    _require_kit(kit)
    print(f"  CC    {file}", flush=True)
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
        sys.stderr.write(said)
        if not done:
            raise InputError(f"{file} does not build")


def _emulate(kit: Path, compiler: Compiler, more: list[Path], program: Path) -> tuple[bool, str]:
    """Builds the source that nvcc compiled last."""
    shim = compiler.scratch / "pixbench/bench/device/emulated"
    command = [sys.executable, translate.__file__, *shlex.split((kit / "compile").read_text())]
    command += ["-ffunction-sections", f"-I{shim}/include", "-include", f"{shim}/cuda.cuh"]
    done, said = _run([*command, *compiler.files])
    return _run(_linking(kit, [compiler.object, *more], program)) if done else (done, said)


def _advice(call: Call) -> str:
    given, wanted = (C_TYPES[name] for name in call.op.types)
    return (
        f". A call may use {', '.join([*ARGUMENTS, *call.params])}, and casts such as "
        f"(uchar3 *)in. Here `in` points to {given} and `out` to {wanted}; --type "
        "chooses the input's type"
    )


def build(
    kit: Path, file: Path, every: list[Call], more: list[Path], program: Path, emulated: Path | None
) -> None:
    """`more` are objects to link. `emulated` is the same program for the emulated device, if the
    file allows one."""
    _require_kit(kit)
    print(f"  NVCC  {file}", flush=True)
    with tempfile.TemporaryDirectory(prefix="pixbench-") as scratch:
        compiler = Compiler(kit, file, Path(scratch))
        if every:
            done, said = compiler.compile_calls(every)
        else:
            done, said = compiler.compile(compiler.source, compiler.warnings)
        sys.stderr.write(said)
        if not done:
            raise InputError(
                f"{file} does not compile{_advice(every[0]) if 'CALL(' in said else ''}"
            )
        done, said = _run(_linking(kit, [compiler.object, *more], program))
        sys.stderr.write(said)
        if not done:
            raise InputError(f"{file} does not link; make takes its libraries in LDLIBS")
        if emulated:
            print(f"  EMU80 {file}", flush=True)
            done, said = _emulate(kit / "emulated", compiler, more, emulated)
            if not done:
                cause = re.search(r"(?:error: |undefined reference).*", said)
                print(f"The emulated device cannot run this file: {cause[0] if cause else said}")
