"""What holds a case back: the link, memory, arithmetic, the launch, or none of them."""

from __future__ import annotations

from collections.abc import Sequence

from pixbench.plotting import words
from pixbench.results import Row, Run
from pixbench.text import listed, percent

LINK, MEMORY, ARITHMETIC, LAUNCH = "the link", "memory", "arithmetic", "the launch"
UNEXPLAINED, UNKNOWN = "other", "unknown"
FLOORS = {
    "upload": LINK,
    "download": LINK,
    "memory": MEMORY,
    "fma": ARITHMETIC,
    "tensor": ARITHMETIC,
}
NEAR = 0.7  # the share of its floor from which a case counts as held by it
RULE = (
    f"A case that reaches {NEAR:.0%} of its floor is limited by what sets that floor: the link, "
    "memory or arithmetic. It is limited by the launch where an empty kernel takes half of its "
    "time, or half of such a floor of memory. The rest have some other limit, such as the "
    "kernel's own instructions."
)


def limit(row: Row, launch: float | None) -> str:
    """Of a timed row. `launch` is the time of an empty kernel, which a memory floor includes."""
    kind, launch = FLOORS.get(row.text("floor_kind")), launch or 0
    if 2 * launch >= row.us:
        return LAUNCH
    if not (kind and row.floor):
        return UNKNOWN
    if row.floor < NEAR * row.us:
        return UNEXPLAINED
    return LAUNCH if kind == MEMORY and 2 * launch >= row.floor else kind


def _clause(name: str, found: Sequence[tuple[Run, Row]]) -> str:
    if name == UNKNOWN:
        return "no floor was measured, so the limit is unknown"
    if name == LAUNCH:
        parts = words.between(((run.launch or 0) / row.us for run, row in found), percent)
        return f"the limit is the launch, as an empty kernel takes {parts} of the time"
    reached = f"at {words.between((row.share or 0 for _, row in found), percent)} of the floor"
    if name == UNEXPLAINED:
        return f"no measured ceiling is the limit, {reached}"
    return f"the limit is {name}, {reached}"


def explain(found: Sequence[tuple[Run, Row]]) -> str:
    """A clause on timed rows and their runs. The runs are named where their limits differ."""
    kinds: dict[str, list[tuple[Run, Row]]] = {}
    for run, row in found:
        kinds.setdefault(limit(row, run.launch), []).append((run, row))
    clauses = (
        f"on {listed(dict.fromkeys(run.label for run, _ in each))}, " * (len(kinds) > 1)
        + _clause(name, each)
        for name, each in kinds.items()
    )
    return "; ".join(clauses)
