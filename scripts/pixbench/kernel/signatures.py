"""The functions of a CUDA file, from the debugging information that nvcc wrote for it."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

FLAGS = ["-g", "-G", "-O0", "--keep"]
# A host function that calls one of these has its images on the host, or times itself.
NO_LAUNCHER = re.compile(r" (cudaMemcpy(2D)?|cudaEventCreate|cudaMallocManaged)\b")
_ENTRY = re.compile(r" <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
_ATTRIBUTE = re.compile(r" +<\w+> +DW_AT_(?:MIPS_)?(\w+) *: (?:\(.*?\): )?(.*)")


class Parameter(NamedTuple):
    name: str
    type: str  # without typedefs, `const` and stars
    stars: int = 0
    const: bool = False


class Function(NamedTuple):
    name: str
    parameters: list[Parameter]


class Contents(NamedTuple):
    kernels: list[Function]
    launchers: list[Function]  # on the host
    constants: dict[
        str, int
    ]  # the __constant__ arrays of floats that have no values, and their sizes


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def _demangled(symbols: list[str]) -> list[str]:
    names = _output("c++filt", "-p", *symbols).splitlines() if symbols else []
    return [name.replace("(anonymous namespace)::", "") for name in names]


class _Debugging:
    def __init__(self, file: Path) -> None:
        self.entries: dict[int, dict[str, str]] = {}
        self.functions: list[tuple[dict[str, str], list[dict[str, str]]]] = []
        entry: dict[str, str] = {}
        for line in _output("readelf", "--debug-dump=info", file).splitlines():
            if found := _ENTRY.match(line):
                entry = self.entries[int(found[2], 16)] = {"tag": found[3], "depth": found[1]}
                if found[3] == "subprogram":
                    self.functions.append((entry, []))
                elif found[3] == "formal_parameter" and self.functions:
                    function, parameters = self.functions[-1]
                    parameters += [entry] * (int(found[1]) == int(function["depth"]) + 1)
            elif found := _ATTRIBUTE.match(line):
                entry[found[1]] = found[2].strip()

    def typed(self, entry: dict[str, str]) -> Parameter:
        found = Parameter(entry.get("name", ""), "void")
        while "type" in entry:
            entry = self.entries.get(int(entry["type"].strip("<>"), 16), {})
            tag, name = entry.get("tag"), entry.get("name", "")
            if tag in ("base_type", "structure_type", "class_type", "enumeration_type"):
                return found._replace(type=name)
            stars = found.stars + (tag == "pointer_type")
            found = found._replace(
                stars=stars, const=found.const or (tag == "const_type" and stars > 0)
            )
        return found

    def named(self, key: str, names: dict[str, str]) -> list[Function]:
        """A declaration names no parameters, so a function's definition is the one that stays."""
        found = {
            entry[key]: Function(names[entry[key]], [self.typed(each) for each in parameters])
            for entry, parameters in self.functions
            if entry.get(key) in names and "declaration" not in entry
        }
        return list(found.values())


def read(kept: Path, host_object: Path) -> Contents:
    """Of a file that was compiled with FLAGS and -ffunction-sections. Its parts are in `kept`."""
    ptx = "".join(path.read_text(errors="replace") for path in sorted(kept.glob("*.ptx"))[:1])
    device = _Debugging(min(kept.glob("*.cubin"), default=host_object))
    entries = list(dict.fromkeys(re.findall(r"\.entry (\w+)", ptx)))
    sections = re.findall(
        r"(?s)'\.rela?\.text\.(\w+)'(.*?)\n\n", _output("readelf", "-rW", host_object)
    )
    launching = [
        s
        for s, uses in sections
        if "__cudaPushCallConfiguration" in uses and not NO_LAUNCHER.search(uses)
    ]
    hosts = {name: name for name in _demangled(launching) if name != "pb_unused_main"}
    floats = {
        e.get("name")
        for e in device.entries.values()
        if e["tag"] == "variable" and device.typed(e).type == "float"
    }
    empty = re.findall(r"\.const \.align \d+ \.b8 (\w+)\[(\d+)\];", ptx)
    return Contents(
        device.named("linkage_name", dict(zip(entries, _demangled(entries)))),
        _Debugging(host_object).named("name", hosts) if hosts else [],
        {name: int(size) // 4 for name, size in empty if name in floats},
    )
