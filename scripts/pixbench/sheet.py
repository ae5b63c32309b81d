"""Reads a CSV as pixbench wrote it, or as a spreadsheet saved it again."""

from __future__ import annotations

import csv
import functools
import io
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from pixbench.tool import InputError, warn

DELIMITERS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@", "'", "\t", "\r")
EMPTY = ("", "NA", "<NA>", "#N/A", "NaN")  # as R, pandas, Excel and MATLAB write an empty cell
LONGEST_TITLE = 4  # fields; a line above the header with more is a row, as after `sort`


class NoHeaderError(InputError):
    """The file is some other table."""


@dataclass(frozen=True)
class Record:
    line: int
    text: dict[str, str]
    numbers: dict[str, float]  # empty fields are absent
    decimal: str = "."  # the file's mark

    def setting(self, column: str) -> str:
        """One spelling of a value that may be a number or a word: 0,50 is 0.5, and Clip is clip."""
        text = self.text.get(column, "").lower()
        if re.fullmatch(rf"[+-]?\d+([{self.decimal}]\d*)?(e[+-]?\d+)?", text, re.ASCII):
            self.numbers[column] = float(text.replace(self.decimal, "."))
            return f"{self.numbers[column]:.15g}"
        return "_".join(text.split())


def guard(text: str) -> str:
    """Text as a CSV stores it, so that a spreadsheet does not take it for a formula."""
    return "'" + text if text.startswith(FORMULA_STARTS) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def names(fields: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", field.strip("\ufeff").strip().lower()) for field in fields]


def _split(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for fields in reader:
            yield reader.line_num, fields
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error


def _find_header(
    path: Path, text: str, marks: Collection[str]
) -> tuple[str, list[str], list[tuple[int, list[str]]]]:
    """The delimiter under which some line names the `marks`, that line, and the other rows."""
    for delimiter in DELIMITERS:
        lines = _split(path, text, delimiter)
        above: list[tuple[int, list[str]]] = []
        for line, fields in lines:
            if set(marks) <= set(names(fields)):
                return delimiter, names(fields), [*above, *lines]
            if sum(bool(field.strip()) for field in fields) > LONGEST_TITLE:
                above.append((line, fields))
    raise NoHeaderError(f"{path} is not a result file: no header names {' and '.join(marks)}")


@functools.lru_cache(maxsize=65536)
def _number(text: str, decimal: str) -> float | None:
    """Reads text whose decimal mark is `decimal`. Any other mark must stand between thousands."""
    group = r"[\s'\u2019" + ("," if decimal == "." else ".") + "]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    if not re.fullmatch(rf"\+?(?:{whole})(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?", text):
        return None
    try:
        value = float(re.sub(group, "", text).replace(decimal, "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _decimal_mark(path: Path, delimiter: str, cells: list[tuple[int, str, str]]) -> str:
    """The one mark under which every number in the file can be read."""
    only: dict[str, str] = {}
    ambiguous = ""
    for line, column, text in cells:
        if text.isascii() and text.isdigit() and len(text) < 300:
            continue
        dot, comma = _number(text, "."), _number(text, ",")
        place = f"line {line}: {column} is {text!r}"
        if dot is None and comma is None:
            raise InputError(f"{path}, {place}, which is not a number of 0 or more")
        if dot is None or comma is None:
            only.setdefault("," if dot is None else ".", place)
        elif dot != comma and (delimiter != "," or "," in text):
            ambiguous = ambiguous or place
    if len(only) > 1:
        raise InputError(
            f"{path} mixes decimal points ({only['.']}) with decimal commas ({only[',']}); "
            "import the original again with the point as its decimal mark"
        )
    if ambiguous and not only:
        raise InputError(
            f"{path}, {ambiguous}, whose mark may stand for decimals or for thousands; "
            "save it with commas between fields and a decimal point"
        )
    return next(iter(only), ".")


def _body(
    path: Path, header: list[str], lines: list[tuple[int, list[str]]], marks: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows by column name, without blank lines, comments and repeats of the header."""
    for line, fields in lines:
        filled = [field for field in fields if field.strip() not in EMPTY]
        if not filled or (len(filled) == 1 and filled[0][0] == "#"):
            continue
        if names(fields[:1]) == header[:1] and names(fields) == header:
            continue
        if any(field.strip() for field in fields[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(fields)} fields under {len(header)} column names"
            )
        row = {name: _unguard(field.strip()) for name, field in zip(header, fields)}
        # The marks are never empty, so there NA is a name.
        yield line, {n: "" if v in EMPTY and n not in marks else v for n, v in row.items()}


def read(path: Path, marks: Collection[str], numeric: Collection[str]) -> list[Record]:
    """The rows under the header that names all of `marks`, with the `numeric` columns parsed."""
    try:
        text = path.read_bytes().decode("utf-8-sig", errors="replace").replace("\xa0", " ")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV (UTF-8)")
    if not text.strip():
        return []
    delimiter, header, lines = _find_header(path, text, marks)
    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{path} has two columns named {name}")
    for line, fields in lines:
        if any("\n" in field and field.count(delimiter) >= len(header) - 1 for field in fields):
            raise InputError(
                f"{path}: a quote that is not closed swallows the rows up to line {line}"
            )
    if lines and not text.endswith(("\n", "\r")) and len(lines[-1][1]) < len(header):
        warn(f"{path}, line {lines.pop()[0]}: left out, because the file ends in the middle of it")
    rows = list(_body(path, header, lines, marks))
    cells = [(line, name, row[name]) for line, row in rows for name in numeric if row.get(name)]
    decimal = _decimal_mark(path, delimiter, cells)
    records = {line: Record(line, row, {}, decimal) for line, row in rows}
    for line, name, cell in cells:
        records[line].numbers[name] = _number(cell, decimal) or 0.0
    return list(records.values())
