"""The rows of --range: tuned beside its best peer, from the least radius to the largest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pixbench import catalogue
from pixbench.drawing import lines, look
from pixbench.drawing.axes import Axis
from pixbench.drawing.lines import Point, Series
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import RANGE, Problem, Row, Run

SMALL_RADIUS = 4  # up to here, one more is a large share of the window
DASHES = (look.SOLID, look.DASHED, look.DASH_DOT)


class Span(NamedTuple):
    """One operation, size and channel count. Both lists go by radius."""

    tuned: list[Row]
    peers: list[Row]  # the best at each radius

    @property
    def problem(self) -> Problem:
        return self.tuned[0].problem

    def steepest(self) -> tuple[float, int] | None:
        """The most that one more unit of radius costs, and the radius that it leads to."""
        return max(
            (
                (after.us / before.us, after.problem.radius)
                for before, after in zip(self.tuned, self.tuned[1:])
                if before.problem.radius + 1 == after.problem.radius > SMALL_RADIUS
            ),
            default=None,
        )

    def least_lead(self) -> tuple[float, Row] | None:
        own = {row.problem: row.us for row in self.tuned}
        leads = [(peer.us / own[peer.problem], peer) for peer in self.peers if peer.problem in own]
        return min(leads, key=lambda lead: lead[0], default=None)


def spans(run: Run) -> list[Span]:
    rows = (row for row in run.kernels if row.problem.sweep == RANGE and row.problem.radius)
    found = []
    for _, own in sorted(ranking.group(rows, lambda row: row.problem._replace(radius=0)).items()):
        rivals = ranking.by_problem(own).values()
        best = ([ranking.fastest(each, role) for each in rivals] for role in ("tuned", "peer"))
        found.append(Span(*(list(filter(None, each)) for each in best)))
    return [s for op in catalogue.operations() for s in found if s.tuned and s.problem.op == op]


def _series(plotter: Plotter, rows: list[Row], dash: str) -> Series:
    names = " or ".join(dict.fromkeys(row.variant for row in rows))
    return Series(
        f"{names}, {words.channels(rows[0].problem)}",
        plotter.style(rows[0])._replace(dash=dash, width=1.6),
        [Point(row.problem.radius, row.us) for row in rows],
    )


def times(plotter: Plotter) -> Iterator[Exhibit]:
    every = spans(plotter.run)
    for op in dict.fromkeys(span.problem.op for span in every):
        pixels = max(span.problem.pixels for span in every if span.problem.op == op)
        own = [span for span in every if (span.problem.op, span.problem.pixels) == (op, pixels)]
        series = [
            _series(plotter, rows, dash) for span, dash in zip(own, DASHES) for rows in span if rows
        ]
        scenes = {span.problem._replace(radius=0) for span in own}
        asked = (row for row in plotter.run.rows if row.problem._replace(radius=0) in scenes)
        drawn = [row for span in own for rows in span for row in rows]
        heading = Heading(
            f"{op}-range",
            f"{op}: every radius on {words.device(own[0].tuned)}",
            f"{words.setting(own[0].problem, 'radius', 'channels')}. Lower is faster.",
            words.caveats([*drawn, *(row for row in asked if not row.timed)]),
        )
        axes = (
            Axis(f"radius ({catalogue.facts(op).radius_unit})", log=True),
            Axis("time (µs)", log=True, least_span=10),
        )
        yield Exhibit(
            lines.chart(heading, *axes, series),
            "Points stand on both sides of every radius at which tuned changes kernel, so a cliff "
            "would show as a step. The other lines are the fastest peer in C at each radius. "
            "The Python peers, which can be faster on wide windows, are not in this sweep.",
        )
