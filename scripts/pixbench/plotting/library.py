"""The rows of --library: what a layout, a batch or another choice costs the tuned kernels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pixbench import catalogue
from pixbench.plotting import ranking, words
from pixbench.results import LIBRARY, Problem, Row, Run
from pixbench.text import NONE, Table, figure, side_by_side


class Kernel(NamedTuple):
    """One operation, radius and channel count."""

    usual: Row  # pitched, with the usual choices
    costs: dict[Problem, float]  # of each choice: its time over that of as many pixels without it

    @property
    def problem(self) -> Problem:
        return self.usual.problem


def kernels(run: Run) -> list[Kernel]:
    rows = (row for row in run.kernels if row.problem.sweep == LIBRARY)
    found = []
    for own in ranking.group(
        ranking.in_order(rows), lambda row: (row.op, row.problem.radius, row.problem.channels)
    ).values():
        plain = {row.problem.pixels: row for row in own if not row.problem.choices}
        costs = {
            row.problem: row.us / plain[pixels].us
            for row in own
            for pixels in plain
            if row.problem.choices and math.isclose(row.problem.pixels, pixels, rel_tol=0.01)
        }
        if costs:
            found.append(Kernel(plain[max(plain)], costs))
    return [each for op in catalogue.operations() for each in found if each.problem.op == op]


def _column(problem: Problem) -> str:
    """The size of a batch's images, a layout's own name, or else the choice's."""
    if problem.batch > 1:
        return problem.size
    return problem.chosen.get("layout") or next(iter(problem.chosen))


def table(runs: Sequence[Run]) -> Table:
    """Of each kind of choice, the one that costs most."""
    found = [(run.name, kernels(run)) for run in runs]
    problems = sorted(
        (p for _, each in found for kernel in each for p in kernel.costs),
        key=lambda p: (p.batch, _column(p)),
    )
    columns = list(dict.fromkeys(["packed", "crop", *map(_column, problems)]))

    def cells(kernel: Kernel) -> list[str]:
        costs = ([c for p, c in kernel.costs.items() if _column(p) == name] for name in columns)
        return [figure(kernel.usual.us), *(f"{max(each):.2f}" if each else NONE for each in costs)]

    sides = [(name, {words.case(k.problem): cells(k) for k in each}) for name, each in found]
    return side_by_side("case", ["µs", *columns], sides)
