"""What approximate variants give up, against what they gain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from pixbench.drawing import lines
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.lines import Point
from pixbench.plotting import ranking
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import Row

NO_DIFFERENCE_DB = 99


def _psnr(row: Row) -> float | None:
    """None for a result as good as an exact variant's."""
    psnr = row.number("psnr_db")
    return None if psnr is None or psnr >= NO_DIFFERENCE_DB else psnr


def quality(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    rows = ranking.best_blocks(op.along("radius"))
    rough = [row for row in rows if row.approximate]
    if not rough:
        return
    rivals = ranking.by_problem(rows)
    winners = (
        ranking.fastest(rivals[problem], role)
        for problem in ranking.by_problem(rough)
        for role in ("ladder", "peer", "user", "tuned")
    )
    exact = list(filter(None, winners))
    top = 10 * math.ceil(max(_psnr(row) or 0 for row in rough) / 10) + 10

    def point(row: Row) -> Point:
        psnr = _psnr(row)
        text = f"r={row.problem.radius}" if row.problem.radius else ""
        return Point(row.us, top if psnr is None else psnr, text)

    series = [replace(each, joined=False) for each in plotter.series(rough + exact, point)]
    ticks = [*(Tick(db, str(db)) for db in range(0, top, 10)), Tick(top, "exact")]
    extra = "Up and to the left is better."
    heading = plotter.heading(op, "quality", "quality against time", "radius", extra=extra)
    yield Exhibit(
        lines.chart(heading, Axis("time (µs)", log=True), Axis("PSNR (dB)", ticks=ticks), series),
        "The top row holds exact results at the same radii: the fastest variant of the ladder, the "
        "best peer and tuned. An approximation gains only on the points of its radius that lie to "
        "its right.",
    )
