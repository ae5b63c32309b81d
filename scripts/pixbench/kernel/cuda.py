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

from pixbench import places
from pixbench.kernel import calls, translate
from pixbench.tool import InputError

# The parameters of kernels/call.cuh.
ARGUMENTS = (
    *("in", "out", "aux", "width", "height", "channels", "radius", "mask", "host_mask"),
    *("in_pitch", "out_pitch", "stream"),
)
C_TYPES = {"u8": "unsigned char", "f32": "float", "u32": "unsigned"}
ONE_CALL = re.compile(r"\s*([\w:]+\s*(?:<[^()]*>)?)\s*(\(.*\))[\s;]*", re.DOTALL)


class Call(NamedTuple):
    op: str
    name: str
    text: str
    setup: str

    @classmethod
    def of(cls, args: argparse.Namespace, op: str) -> Call:
        calls.require_operation(op)
        function = re.search(r"(\w+)\s*(<[^()]*>)?\s*(<<<|\()", args.call)
        if not function:
            raise InputError(
                "CALL names a function and its arguments, as in 'to_grey(out, in, width, height)'. "
                f"They may use: {', '.join(ARGUMENTS)}"
            )
        listed = subprocess.run([args.bin / "pixbench", "--list"], capture_output=True, text=True)
        taken = re.findall(rf"(?m)^{op} +(\w+)", listed.stdout)
        return cls(op, calls.variant_name(function[1], taken), args.call, args.setup)

    @property
    def parts(self) -> tuple[str, str] | None:
        """The function and its arguments, unless the call has its own <<<grid, block>>>."""
        match = None if "<<<" in self.text else ONE_CALL.fullmatch(self.text)
        return (match[1], match[2]) if match else None

    def around(self, source: bytes, dimensions: int) -> bytes:
        types = calls.require_operation(self.op).types
        settings = {
            "OP": f'"{self.op}"',
            "NAME": f'"{self.name}"',
            "IN": C_TYPES[types[0]],
            "OUT": C_TYPES[types[1]],
            "UNTOLD": calls.untold(re.findall(r"\w+", f"{self.text} {self.setup}")),
            "DIMENSIONS": dimensions,
        }
        launch = self.text
        if dimensions and self.parts:
            launch = "<<<pb_blocks, pb_threads, 0, stream>>>".join(self.parts)
        before = [f"#define PB_CALL_{name} {value}" for name, value in settings.items()]
        before += ['#include "kernels/call.cuh"', ""]
        after = ["", "", *(f"#undef {name}" for name in ARGUMENTS)]
        for function, label, body in (("setup", "SETUP", self.setup), ("launch", "CALL", launch)):
            after += [f"static void pb_call_{function}(PB_CALL_PARAMETERS) {{"]
            after += [f'#line 1 "{label}"', f"{body};", "}"]
        return "\n".join(before).encode() + source + "\n".join([*after, ""]).encode()


def _run(command: list[str]) -> tuple[bool, str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return done.returncode == 0, done.stdout + done.stderr


class Compiler:
    """Works in `scratch`. nvcc cannot take just any name, so it sees a copy of the file, and a link
    to the folder that holds its headers."""

    def __init__(self, kit: Path, file: Path, scratch: Path) -> None:
        self.scratch, self.object = scratch, scratch / "kernel.o"
        self.code, self.warnings = map(shlex.split, (kit / "compile").read_text().splitlines())
        headers = kit / "include" if (kit / "include").is_dir() else places.TOOLS.parent
        (scratch / "pixbench").symlink_to(headers)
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

    def compile_call(self, call: Call) -> tuple[bool, str]:
        """The compiler tells a __global__ function from one for the host, and its code tells
        whether it expects a grid of one dimension."""
        flags = ["-diag-suppress=940", "-Xcompiler", "-Wno-return-type"]  # main need not return
        if call.parts:
            keep = ["--keep", "--keep-dir", str(self.scratch)]
            done, said = self.compile(call.around(self.source, 2), [*flags, *keep])
            if done and not self._reads_y(call.parts[0]):
                return self.compile(call.around(self.source, 1), flags)
            if "cannot be configured" not in said:
                return done, said
        return self.compile(call.around(self.source, 0), flags)


def _link(kit: Path, parts: list[Path], program: Path) -> tuple[bool, str]:
    linker, libraries = map(shlex.split, (kit / "link").read_text().splitlines())
    harness = ["-Wl,--whole-archive", str(kit / "harness.a"), "-Wl,--no-whole-archive"]
    files = [str(parts[0]), *harness, *map(str, parts[1:]), *libraries]
    return _run([*linker, "-Wl,--gc-sections", *files, "-o", str(program)])


def _emulate(kit: Path, compiler: Compiler, program: Path) -> tuple[bool, str]:
    """Builds the source that nvcc compiled last."""
    shim = compiler.scratch / "pixbench/bench/device/emulated"
    command = [sys.executable, translate.__file__, *shlex.split((kit / "compile").read_text())]
    command += ["-ffunction-sections", f"-I{shim}/include", "-include", f"{shim}/cuda.cuh"]
    done, said = _run([*command, *compiler.files])
    return _link(kit, [compiler.object], program) if done else (done, said)


def build(kit: Path, file: Path, call: Call | None, program: Path, emulated: Path | None) -> None:
    """`emulated` is the same program for the emulated device, if the file allows one."""
    if not (kit / "compile").exists():
        raise InputError("a CUDA file needs a pixbench that was built with nvcc, and this is none")
    print(f"  NVCC  {file}", flush=True)
    with tempfile.TemporaryDirectory(prefix="pixbench-") as scratch:
        compiler = Compiler(kit, file, Path(scratch))
        if call:
            done, said = compiler.compile_call(call)
        else:
            done, said = compiler.compile(compiler.source, compiler.warnings)
        sys.stderr.write(said)
        if not done:
            advice = f". A call may use {', '.join(ARGUMENTS)}, and casts such as (uchar3 *)in"
            raise InputError(f"{file} does not compile{advice * ('CALL(' in said)}")
        done, said = _link(kit, [compiler.object, kit.parent / "libpixbench.a"], program)
        sys.stderr.write(said)
        if not done:
            raise InputError(f"{file} does not link; make takes its libraries in LDLIBS")
        if emulated:
            print(f"  EMU80 {file}", flush=True)
            done, said = _emulate(kit / "emulated", compiler, emulated)
            if not done:
                cause = re.search(r"(?:error: |undefined reference).*", said)
                print(f"The emulated device cannot run this file: {cause[0] if cause else said}")
