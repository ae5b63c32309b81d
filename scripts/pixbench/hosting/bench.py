"""pixbench.bench."""

from __future__ import annotations

import base64
import contextlib
import html
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pixbench import catalogue, driver, results
from pixbench.hosting import functions, harness
from pixbench.hosting.references import Reference
from pixbench.text import Table, figure, percent
from pixbench.tool import FailureError, InputError


@dataclass(frozen=True, repr=False)
class Result:
    """It prints as the terminal's tables, and shows as a table in a notebook."""

    ok: bool  # no case was wrong or failed
    rows: list[dict[str, Any]]  # the CSV's columns that are not empty, with numbers as floats
    text: str
    diagnosis: str
    images: dict[str, bytes]  # PNG files of wrong results, by name
    _table: Table

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        images = "".join(
            f'<img alt="{html.escape(name)}" style="max-width:100%" '
            f'src="data:image/png;base64,{base64.b64encode(data).decode()}">'
            for name, data in self.images.items()
        )
        if not any(row.get("median_us") for row in self.rows):
            return f"<pre>{html.escape(self.text)}</pre>{images}"
        return f"{self._table.html()}<pre>{html.escape(self.diagnosis)}</pre>{images}"


def _table(rows: list[results.Row]) -> Table:
    problems = list(dict.fromkeys(row.problem for row in rows))
    ranked = sorted(rows, key=lambda r: (problems.index(r.problem), not r.timed, r.timed and r.us))
    lines = []
    for row in ranked:
        marks = (("includes_host", "includes host time"), ("contended", "another process ran"))
        notes = [row.text("reason"), row.text("differs"), *(t for c, t in marks if row.number(c))]
        case = str(results.Case(row.problem, "", ""))
        times = [figure(row.number("median_us")), percent(row.share)]
        lines.append([case, row.case.name, row.status, *times, "; ".join(filter(None, notes))])
    return Table(["case", "variant", "status", "median µs", "of the floor", "note"], lines)


def _text(name: str, value: Any) -> str:
    if name in ("size", "block") and isinstance(value, tuple) and isinstance(value[0], int):
        return "x".join(map(str, value))
    if isinstance(value, (list, tuple, range)):
        return ",".join(_text(name, each) for each in value)
    return ("off", "on")[value] if isinstance(value, bool) else str(value)


def _flags(op: catalogue.Facts, keywords: dict[str, Any], scratch: Path) -> list[str]:
    flags = []
    for name, given in keywords.items():
        value = given.tolist() if hasattr(given, "tolist") else given
        if name == "mask" and isinstance(value, (list, tuple)):
            (scratch / "mask").write_text(str([list(row) for row in value]))
            value = scratch / "mask"
        if isinstance(value, bool) and name not in op.params:
            flags += [f"--{name}"] * value
        elif value is not None:
            flags.append(f"--{name}={_text(name, value)}")
    return flags


def _without_files(text: str) -> str:
    """The images are in the result, and there is no program to repeat a case with."""
    return re.sub(r"(?m)^  (image|repeat): .*\n", "", text).strip()


def _read(scratch: Path, status: int) -> Result:
    text = _without_files((scratch / "log").read_text(errors="replace"))
    if status == InputError.status or not (scratch / "rows.csv").exists():
        raise (ValueError if status == InputError.status else RuntimeError)(text)
    rows = results.read_file(scratch / "rows.csv")
    columns = [{**row.record.text, **row.record.numbers} for row in rows]
    diagnoses = (path.read_text(errors="replace") for path in sorted(scratch.glob("diagnosis-*")))
    return Result(
        status == 0,
        [{name: value for name, value in each.items() if value != ""} for each in columns],
        text,
        _without_files("\n".join(diagnoses)),
        {path.stem: path.read_bytes() for path in scratch.glob("difference-*.png")},
        _table(rows),
    )


def _name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).replace("<lambda>", "")


def _named(given: Any, name: str) -> list[tuple[str, functions.Function]]:
    if isinstance(given, Mapping):
        return list(given.items())
    each = given if isinstance(given, (list, tuple)) else [given]
    names = [name or _name_of(function) or "mine" for function in each]
    return [(f"{n}_{i + 1}" if names.count(n) > 1 else n, each[i]) for i, n in enumerate(names)]


def bench(
    function: functions.Function | Sequence[functions.Function] | Mapping[str, functions.Function],
    op: str = "",
    *,
    reference: functions.Function | None = None,
    params: Mapping[str, Any] | None = None,
    name: str = "",
    framework: str = "",
    device: int | None = None,
    csv: str | os.PathLike[str] | None = None,
    **flags: Any,
) -> Result:
    """Verifies and times a function, beside the textbook kernel, NVIDIA's and the tuned one.

    Its first parameter gets the image. It fills a parameter named `out`, or else returns the
    result, and may ask for `radius`, `mask` and more by name. Other keywords are the command line's
    flags: radius=[1, 4], size="4k", border="reflect101", check=True. See docs/python.md.

    In place of `op`, `reference` is a NumPy function that defines an operation, and `params` has
    its parameters' values. Several functions, in a list or by name, are ranked together.

    A wrong result or an exception of the function's is in the Result. Bad arguments raise.
    """
    current = driver.current_device()
    here = contextlib.nullcontext() if current is None else driver.on_device(current)
    with tempfile.TemporaryDirectory(prefix="pixbench-") as folder, here:
        scratch = Path(folder)
        try:
            if bool(op) == bool(reference) or (params and not reference):
                raise InputError("give either op, or a reference with any params")
            own = reference and Reference(reference, _name_of(reference), params or {})
            with harness.serving(own):
                facts = harness.operation(op)
                words = ["pixbench.bench", "--yours", f"--op={facts.name}"]
                words += [
                    *_flags(facts, flags, scratch),
                    f"--device={current or 0 if device is None else device}",
                ]
                words += [f"--csv={scratch / 'rows.csv'}", f"--diagnosis={scratch}"]
                yours = [
                    functions.variant_of(f, facts, n, framework, own)
                    for n, f in _named(function, name)
                ]
                result = _read(scratch, harness.run(words, yours, scratch / "log"))
        except FailureError as error:
            raise (ValueError if isinstance(error, InputError) else RuntimeError)(error) from None
        if csv is not None:
            shutil.copyfile(scratch / "rows.csv", csv)
    return result
