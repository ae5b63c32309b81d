"""Tells make what a goal needs, so that it compiles no more. What is not certain needs everything.

Usage: python3 -m pixbench.suite.needs gpu | commands OP ARGS KERNEL [own]
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import re
import shlex
import sys
from pathlib import Path

from pixbench import catalogue

CUDA_ERROR_NO_DEVICE = 100
# With one of these a user's file may call any operation.
CALLS_OTHERS = r"pixbench\.h|library\.cuh|pb_find_variant|(import|from) +pixbench"


def why_no_gpu() -> str:
    """Empty where there may be one. A driver that is broken is for the binaries to explain."""
    try:
        status = ctypes.CDLL("libcuda.so.1").cuInit(0)
    except OSError:
        return "" if os.path.exists("/dev/nvidiactl") else "this machine has no NVIDIA driver"
    return "the NVIDIA driver shows none" if status == CUDA_ERROR_NO_DEVICE else ""


def _with_headers(file: Path) -> str:
    """Its text, and that of the headers which it finds beside itself."""
    files, text = [file.resolve()], ""
    for each in files:
        with contextlib.suppress(OSError, ValueError):
            text += (own := each.read_text("latin-1"))
            named = re.findall(r'#\s*include\s*["<](.*?)[">]', own)
            files += {(each.parent / name).resolve() for name in named}.difference(files)
    return text


def commands(op: str, args: str, kernel: str, own: str = "") -> list[str]:
    """The folders of kernels/ whose operations are asked for. Empty: all of them. A user's own
    operation needs only the floor's."""
    source = _with_headers(Path(kernel)) if kernel else ""
    try:
        words = "\0".join(shlex.split(args))
    except ValueError:
        return []
    named = [op] * bool(op) + re.findall(r"(?:^|\0)--op[=\0]([^\0]*)", words)
    if not named and not kernel.endswith(".py"):
        named = re.findall(r'\.op\s*=\s*"?([^",]*)', source)
    known = {
        each["name"]: each["command"]
        for each in json.loads(catalogue.STORED.read_bytes())["operations"]
        if each["name"] != "frames"
    }
    ops = set(re.findall(r"[^,\s]+", ",".join(named).lower()))
    if re.search(CALLS_OTHERS, source):
        return []
    if own or "PB_OPERATION" in source:
        return [catalogue.FLOOR_COMMAND]
    return sorted({known[name] for name in ops}) if ops <= set(known) else []


if __name__ == "__main__":
    print(why_no_gpu() if sys.argv[1] == "gpu" else " ".join(commands(*sys.argv[2:])))
