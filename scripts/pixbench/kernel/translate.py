"""Compiles a CUDA file for the emulated device: translate.py CXX FLAG... -c FILE -o OBJECT.

It preprocesses the file, rewrites the three things that are not C++ (launches, __shared__ and
inline PTX) into calls of bench/device/emulated/, and compiles that. Every line keeps its number.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

STRING = r'"(?:[^"\\\n]|\\.)*"'
LITERAL = rf"{STRING}|'(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"
HINTS = r"\.(sync|aligned|volatile|nc|c[ags]|L[12](::\w+)?)\b"
SPECIAL_REGISTERS = {
    "%%tid": "threadIdx",
    "%%laneid": "emulated::lane()",
    "%%globaltimer": "emulated::ticks()",
}


def _outermost(text: str, start: int, marks: str) -> Iterator[int]:
    """Where the marks occur outside any brackets or literals that open from `start` on."""
    depth = 0
    for match in re.compile(rf"{LITERAL}|{marks}|[][(){{}}]").finditer(text, start):
        if depth == 0 and re.fullmatch(marks, match[0]):
            yield match.start()
        depth += (match[0] in "([{") - (match[0] in ")]}")


def _split(text: str, mark: str) -> list[str]:
    cuts = [-1, *_outermost(text, 0, mark), len(text)]
    return [text[a + 1 : b].strip() for a, b in zip(cuts, cuts[1:])]


def _callee_start(text: str, end: int) -> int:
    """Of an expression such as space::kernel<3>, kernels[i] or (*kernel) that ends at `end`."""
    at, depth = len(text[:end].rstrip()), 0
    while at > 0:
        last = text[at - 1]
        if depth == 0 and text.endswith(("::", "->"), 0, at):
            at -= 1
        elif last in ">]" or (last == ")" and (depth > 0 or not text[at:end].strip())):
            depth += 1
        elif depth > 0:
            depth -= last in "<[("
        elif not (re.match(r"[\w.]", last) or (last == " " and text[at] == "<")):
            break
        at -= 1
    return at


def _launch(text: str, match: re.Match[str]) -> tuple[int, int, str]:
    start = _callee_start(text, match.start())
    close = next(_outermost(text, match.end(), ">>>(?!>)"))
    first = text.index("(", close) + 1
    end = next(_outermost(text, first, r"\)"))
    kernel = " ".join(text[start : match.start()].split())
    address = f"emulated::address_of(pb_zero, {kernel})"
    parts = [
        f"[&](auto pb_zero) -> decltype({address}) {{ return {address}; }}",
        f"[&](auto &...pb_arguments) {{ {kernel}(pb_arguments...); }}",
        *filter(str.strip, [text[first:end].replace("__null", "nullptr")]),
    ]
    return start, end, f"emulated::Chevrons({text[match.end() : close]})({', '.join(parts)}"


def _shared(text: str, match: re.Match[str]) -> tuple[int, int, str]:
    start = max(text.rfind(mark, 0, match.start()) for mark in ";{}\n") + 1
    end = next(_outermost(text, match.end(), ";"))
    words = re.sub(r"\b(static|__shared__)\b", "", text[start:end])
    words = re.sub(r"\balignas\s*(\([^()]*\))", r"__attribute__((aligned\1))", words)
    bare = re.sub(r"__attribute__\s*\(\(aligned\(.*?\)\)\)", "", words)
    if dynamic := re.fullmatch(r"(?s)(.*)\bextern\b(.*?)(\w+)\s*\[\s*\](.*)", bare):
        before, kind, name, rest = dynamic.groups()
        value = f"(decltype({name}))emulated::dynamic_shared"
        return start, end, f"static {before} {kind} (*const {name}){rest} = {value}"
    count = 1
    while count:  # leaves the types' names and the variables'
        bare, count = re.subn(r"\[[^][]*\]|<[^][<>]*>", " ", bare)
    names = [re.findall(r"\w+", each)[-1] for each in bare.split(",")]
    marks = ", ".join(f"pb_shared_{name}(&{name}, sizeof {name})" for name in names)
    return start, end, f"static {words}; const emulated::Shared {marks}"


def _instruction(statement: str, known: set[str]) -> str:
    opcode, _, rest = statement.partition(" ")
    if opcode == ".reg" and rest.startswith(".pred "):
        return f"bool {rest[len('.pred ') :]};"
    name = re.sub(r"\W+", "_", re.sub(HINTS, "", opcode))
    if name not in known:
        raise KeyError(name)
    for register, value in SPECIAL_REGISTERS.items():
        rest = rest.replace(register, value)
    operands = re.sub(r"[][{}]", "", re.sub(r"%(\d+)", r"pb_operand\1", rest))
    return f"emulated::ptx::{name}({operands});"


def _assembly(text: str, match: re.Match[str], known: set[str]) -> tuple[int, int, str]:
    end = next(_outermost(text, match.end(), r"\)"))
    template, *lists = _split(text[match.end() : end], ":")
    code = "".join(each[1:-1] for each in re.findall(STRING, template))
    code = re.sub(r"\\[nt]", " ", code)
    operands = [
        (kind, re.sub(STRING, "", each, count=1))
        for kind, operands in zip(("auto &", "const auto "), lists)
        for each in _split(operands, ",")
        if each
    ]
    lines = [f"{kind}pb_operand{i} = {value};" for i, (kind, value) in enumerate(operands)]
    try:
        statements = filter(None, (each.lstrip("{} ").strip() for each in code.split(";")))
        lines += [_instruction(statement, known) for statement in statements]
    except KeyError as error:
        lacking = f"ptx_{error.args[0]}_is_not_emulated()"
        lines = [f"void {lacking}; {lacking};"]
    return match.start(), end + 1, f"do {{ {' '.join(lines)} }} while (false)"


def _rewrite(
    text: str, pattern: str, rule: Callable[[str, re.Match[str]], tuple[int, int, str]]
) -> str:
    pieces, done = [], 0
    for match in re.finditer(rf"{LITERAL}|({pattern})", text):
        if match[1] and match.start() >= done:
            start, end, new = rule(text, match)
            lines = "\n" * text.count("\n", start, end)
            pieces += [text[done:start], " ".join(re.sub(r"(?m)^#.*", "", new).split("\n")), lines]
            done = end
    return "".join([*pieces, text[done:]])


def translate(text: str) -> str:
    """`text` is preprocessed. What system headers put there stays as it is."""
    instructions = text.partition("namespace ptx {")[2].partition("\n}\n}")[0]
    known = set(re.findall(r"\bvoid (\w+)\(", instructions))

    def own_code(part: str) -> str:
        part = re.sub(r"(?m)^\s*?#pragma unroll.*", lambda m: "\n" * m[0].count("\n"), part)
        # Some editors part the chevrons, and nvcc takes that.
        part = re.sub(r"<< <(.*?)>> >", r"<<<\1>>>", part)
        part = _rewrite(part, r"(?<!operator)<<<", _launch)
        part = _rewrite(part, r"\b__shared__\b", _shared)
        keyword = r"\b(?:asm|__asm__)\s*(?:volatile|__volatile__)?\s*\("
        return _rewrite(part, keyword, lambda text, match: _assembly(text, match, known))

    # A line marker that ends in 3 or 3 4 begins the text of a system header.
    parts = re.split(r'(?m)(^# \d+ ".*" (?:\d )?3(?: 4)?\n(?:(?!# \d).*\n)*)', text)
    return "".join(part if i % 2 else own_code(part) for i, part in enumerate(parts))


def main(words: list[str]) -> int:
    *command, _, source, _, target = words
    preprocessed = Path(f"{target}.ii")
    try:
        first = [*command, "-E", "-fno-working-directory", "-x", "c++", source]
        if status := subprocess.run([*first, "-o", preprocessed], check=False).returncode:
            return status
        preprocessed.write_text(translate(preprocessed.read_text("latin-1")), "latin-1")
        # These belong to the first step, and each takes the next word.
        skipped = {i + 1 for i, word in enumerate(command) if word in ("-include", "-MT", "-MF")}
        flags = [w for i, w in enumerate(command) if not {i, i + 1} & skipped and w[:2] != "-M"]
        return subprocess.run([*flags, "-c", preprocessed, "-o", target], check=False).returncode
    finally:
        preprocessed.unlink(missing_ok=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
