"""Leaves out the host code that needs an absent header, such as a main that reads files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

# What may hold braces that do not count, what opens a scope of declarations, and the marks.
_TOKEN = re.compile(
    rb"//[^\n]*|/\*.*?\*/|(?m:^[ \t]*#)(?:\\\r?\n|[^\n])*"
    rb'|(?P<scope>\b(?:namespace\s*[\w:]*|extern\s*"C")\s*\{)'
    rb"|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])+'|(?P<mark>[{};])|(?P<word>\w+)",
    re.DOTALL,
)


def _declarations(text: bytes) -> Iterator[tuple[int, int]]:
    depth, start = 0, None
    for token in _TOKEN.finditer(text):
        if token["word"] and start is None:
            start = token.start()
        depth = max(depth + (token["mark"] == b"{") - (token["mark"] == b"}"), 0)
        if token["mark"] and depth == 0 and start is not None:
            yield start, token.end()
            start = None


def without(text: bytes, lines: Collection[int]) -> bytes:
    """Blanks the declarations that hold these lines, unless they are for the device. Every line
    keeps its number."""
    for start, end in list(_declarations(text)):
        own = range(text.count(b"\n", 0, start) + 1, text.count(b"\n", 0, end) + 2)
        if any(line in own for line in lines) and not re.search(
            rb"__(global|device|constant)__", text[start:end]
        ):
            blank = re.sub(
                rb"(?m)^(?![ \t]*#).+", lambda line: b" " * len(line[0]), text[start:end]
            )
            text = text[:start] + blank + text[end:]
    return text
