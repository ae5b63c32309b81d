"""What CuPy and cuCIM share: blurs as two passes of SciPy's correlate1d."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, Callable

from pixbench.hosting import interface
from pixbench.hosting.variant import Case, Launch, Variant

Pass = Callable[..., Any]


def _setup(passes: Callable[[Case], Mapping[str, Pass]], op: str, case: Case) -> dict[str, Launch]:
    """Their uniform_filter and gaussian_filter do the same, but allocate in every call."""
    import cupy

    side = 2 * case.radius + 1
    weights = cupy.asarray(case.bell() if op == "gauss" else [1 / side] * side, "float32")
    between = cupy.empty(case.image.shape, "uint8")
    # Down the columns, channels are just more columns.
    rows, more_rows = (each.reshape(case.height, -1) for each in (case.image, between))

    # cuCIM writes packed rows, whatever the strides of its output.
    out = case.out if case.out.flags.c_contiguous else cupy.empty_like(between)

    def launch(across: Pass, down: Pass) -> Any:
        down(rows, weights, 0, more_rows, "nearest")
        across(between, weights, 1, out, "nearest")
        return None if out is case.out else out

    ways = passes(case)
    return {
        n: functools.partial(launch, each, next(iter(ways.values()))) for n, each in ways.items()
    }


def blurs(
    name: str, module: str, idea: str, passes: Callable[[Case], Mapping[str, Pass]]
) -> list[Variant]:
    """`passes` gives the ways to make the pass across. The first also serves for the one down."""
    low = "rounds down after each pass: up to 2 levels low"
    return [
        Variant(
            op,
            name,
            idea,
            "cupy",
            functools.partial(_setup, passes, op),
            note=note,
            tolerance=2,
            own_border=border,
            follows=interface.ANY_LAYOUT | interface.ANY_SIGMA,
            module=module,
        )
        for op, note, border in (
            ("blur", f"repeats edge pixels; {low}", "replicate"),
            ("gauss", low, ""),
        )
    ]
