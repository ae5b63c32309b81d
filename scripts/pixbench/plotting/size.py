"""Throughput by the size of the image."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pixbench.drawing import lines
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.lines import Point
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter, floor_line
from pixbench.results import SIZE_NAMES, Problem, Row

TWIN_TOLERANCE = 0.02


def _point(problem: Problem, us: float) -> Point:
    return Point(problem.pixels, problem.pixels / us / 1e3)


def _tick(problem: Problem) -> Tick:
    return Tick(problem.pixels, f"{problem.size} ({problem.pixels / 1e6:.2g})")


def _twins(problems: Sequence[Problem]) -> dict[Problem, Problem]:
    """Each problem with nearly the pixels of an earlier one of another shape, and that one."""
    twins: dict[Problem, Problem] = {}
    for earlier, later in itertools.combinations(problems, 2):
        close = math.isclose(earlier.pixels, later.pixels, rel_tol=TWIN_TOLERANCE)
        if close and earlier.size != later.size and earlier not in twins:
            twins.setdefault(later, earlier)
    return twins


def _twin_notes(rows: Sequence[Row], twins: dict[Problem, Problem]) -> Iterator[str]:
    """In the lines, two points at one place would hide which size each belongs to."""
    best = {(row.problem, row.variant): row for row in ranking.best_blocks(rows)}
    for twin, other in twins.items():
        ratios = [
            f"{words.name(row)} {words.factor(row.us / best[other, variant].us)}"
            for (problem, variant), row in best.items()
            if problem == twin and (other, variant) in best
        ]
        if ratios:
            yield f"Time at {twin.size} over time at {other.size}: {', '.join(ratios)}."


def throughput(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    timed = [row for row in {*op.along("size"), *op.along("size", cpu=True)} if row.timed]
    problems = sorted(
        {row.problem for row in timed}, key=lambda p: ((p.width, p.height) not in SIZE_NAMES, p)
    )
    twins = _twins(problems)
    rows = [row for row in timed if row.problem not in twins]
    if len({row.problem.size for row in rows}) < 2 or not any(row.walks_image for row in rows):
        return
    series = [floor_line(rows, _point), *plotter.series(rows, lambda r: _point(r.problem, r.us))]
    heading = plotter.heading(op, "size", "throughput by size", "size", extra="Higher is faster.")
    heading = replace(heading, notes=[*_twin_notes(timed, twins), *heading.notes])
    ticks = [_tick(problem) for problem in problems if problem not in twins]
    x_axis = Axis("image size (megapixels)", log=True, ticks=ticks)
    y_axis = Axis("throughput (gigapixels/s)", log=True, least_span=5)
    yield Exhibit(
        lines.chart(heading, x_axis, y_axis, series),
        "A level line means that time grows in proportion to the pixels. A line that climbs is "
        "still paying off the fixed cost of starting the work.",
    )
