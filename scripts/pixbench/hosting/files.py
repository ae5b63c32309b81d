"""Finds the variants, or the reference, in a user's Python file."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib.util
import inspect
import re
import sys
from pathlib import Path
from typing import Any

from pixbench import catalogue
from pixbench.hosting import bridge, functions, harness
from pixbench.hosting.references import Reference, parse_params
from pixbench.hosting.variant import Variant
from pixbench.kernel import calls
from pixbench.tool import InputError

MODULE = "pixbench_kernel"  # The file's own name may be that of a module which it imports.


@functools.lru_cache(maxsize=None)
def _run(file: Path) -> dict[str, Any]:
    """As an import: what it guards with `if __name__ == "__main__"` does not run."""
    spec = importlib.util.spec_from_file_location(MODULE, file)
    assert spec and spec.loader
    module = sys.modules[MODULE] = importlib.util.module_from_spec(spec)
    sys.path.append(str(file.parent))
    sys.argv[1:] = []
    sys.dont_write_bytecode = True
    try:
        with contextlib.redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        said = re.sub(r'(?m)^  File "<frozen .*\n', "", bridge.describe(error))
        raise InputError(f"{file} fails when it is imported: {said.rstrip()}") from error
    return vars(module)


def _from_call(
    names: dict[str, Any], call: str, op: catalogue.Facts, reference: Reference | None
) -> Variant:
    """A function's name, or an expression like the CALL of a CUDA file."""
    text = re.sub(r"(^|[(,=])\s*in\b", r"\1image", call.strip().rstrip(";"))
    try:
        tree = ast.parse(text, "CALL", "eval")
    except SyntaxError as error:
        raise InputError(f"CALL is no Python expression: {error.msg}") from error
    words = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    fields = functions.names_for(op)
    first = re.findall(r"\w+", text)[0]
    if first not in names and first not in fields:
        raise InputError(f"the file has no `{first}`")
    used = [field for field in fields if field in words or field == "image"]
    source = text if isinstance(tree.body, ast.Name) else f"lambda {', '.join(used)}: {text}"
    return functions.variant_of(
        eval(compile(source, "CALL", "eval"), names), op, first, reference=reference
    )


def _is_plain(name: str, value: Any) -> bool:
    """Defined in the file, and neither private, nor its program, nor a kernel that needs a grid."""
    own = inspect.isfunction(value) and value.__module__ == MODULE
    return own and not re.match("_|main$|test", name)


def reference_in(place: str, params: str) -> Reference:
    """`place` is FILE.py, or FILE.py:FUNCTION."""
    file, named = calls.file_and_function(place)
    names = _run(file)
    plain = [name for name, value in names.items() if _is_plain(name, value)]
    likely = [name for name in ("reference", file.stem) if callable(names.get(name))] or plain
    if (named and not callable(names.get(named))) or not (
        named or likely is not plain or len(plain) == 1
    ):
        raise InputError(
            f"cannot tell which is the reference in {file}, which has: "
            f"{', '.join(plain) or 'no function'}. Choose as in REFERENCE={file.name}:my_function"
        )
    name = named if named and named != "reference" else file.stem
    return Reference(names[named or likely[0]], name, parse_params(params))


def variants_in(
    file: Path, op: str, call: str, reference: Reference | None = None
) -> list[Variant]:
    names = _run(file)
    if call:
        facts = harness.operation(op)
        return [_from_call(names, each, facts, reference) for each in calls.split(call)]
    plain = {name: value for name, value in names.items() if _is_plain(name, value)}
    plain = {
        name: value
        for name, value in plain.items()
        if value is not getattr(reference, "function", None)
    }
    ops = [harness.operation(op)] if op else list(map(catalogue.facts, calls.image_operations()))
    found = [(name, each) for each in ops for name in plain if each.name in name.lower()]
    if op and not found and len(plain) == 1:
        found = [(name, ops[0]) for name in plain]
    if len(found) != len({name for name, _ in found}) or not found:
        raise InputError(
            f"cannot tell what to run in {file}, which has: {', '.join(plain) or 'no function'}. "
            "Name a function after its operation, or choose as in OP=blur CALL=my_function"
        )
    return [
        functions.variant_of(plain[name], each, name, reference=reference) for name, each in found
    ]
