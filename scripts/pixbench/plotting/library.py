"""The rows of --library: what a layout, a border or a batch costs the tuned kernels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pixbench import catalogue
from pixbench.drawing import bars
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.bars import Bar, Group
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import LIBRARY, Problem, Row, Run


class Kernel(NamedTuple):
    """One operation, radius and channel count."""

    usual: Row  # pitched, with the usual border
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
        chosen = (row for row in own if row.problem.choices and row.problem.pixels in plain)
        costs = {row.problem: row.us / plain[row.problem.pixels].us for row in chosen}
        if costs:
            found.append(Kernel(plain[max(plain)], costs))
    return [each for op in catalogue.operations() for each in found if each.problem.op == op]


def _name(choice: Problem, kernel: Kernel) -> str:
    return choice.choices + f" of {choice.size}" * (choice.size != kernel.problem.size)


def _group(plotter: Plotter, kernel: Kernel) -> Group:
    style = plotter.style(kernel.usual)
    return Group(
        [Bar(_name(p, kernel), style, cost, f"{cost:.2f}×") for p, cost in kernel.costs.items()],
        [words.setting(kernel.problem, "size", "input", "cache"), words.micros(kernel.usual.us)],
    )


def costs(plotter: Plotter) -> Iterator[Exhibit]:
    every = kernels(plotter.run)
    for op in dict.fromkeys(kernel.problem.op for kernel in every):
        own = [kernel for kernel in every if kernel.problem.op == op]
        heading = Heading(
            f"{op}-library",
            f"{op}: tuned on other buffers and borders on {words.device([own[0].usual])}",
            f"{words.setting(own[0].problem, 'radius', 'channels', 'size')}, at "
            f"{own[0].problem.size} unless a size is named. Shorter is faster.",
        )
        axis = Axis("time, over that of one pitched image with the usual border")
        chart = bars.chart(heading, axis, [_group(plotter, each) for each in own], Tick(1, "same"))
        yield Exhibit(chart, "A batch is set against one image of as many pixels.")
