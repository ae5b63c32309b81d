"""What the charts of one run have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pixbench.drawing import look
from pixbench.drawing.gnuplot import Chart
from pixbench.drawing.lines import Point, Series
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation, operations
from pixbench.results import Problem, Row, Run


class Exhibit(NamedTuple):
    chart: Chart
    caption: str  # how to read it


class Plotter:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.operations = operations(run)
        self._styles = look.styles(row.variant for row in run.rows if row.is_kernel)
        self._stems: dict[str, str] = {}
        for op in self.operations:
            stem = re.sub(r"[^a-z0-9_]", "_", op.name)[:40]
            taken = stem in self._stems.values()
            self._stems[op.name] = f"{stem}.{len(self._stems)}" if taken else stem

    def stem(self, op: Operation) -> str:
        """The operation's name, fit for a file."""
        return self._stems[op.name]

    def style(self, row: Row) -> look.Style:
        style = self._styles[row.variant]
        return style._replace(dash=look.DOTTED) if row.approximate else style

    def heading(
        self, op: Operation, kind: str, subject: str, *free: str, extra: str = ""
    ) -> Heading:
        """For a chart of `op.along(*free)`."""
        return Heading(
            f"{self.stem(op)}-{kind}",
            f"{op.name}: {subject} on {words.device(op.rows)}",
            f"{words.setting(op.focus, *free)}. {extra}".strip(),
            words.caveats(op.along(*free)),
        )

    def series(self, rows: Sequence[Row], point: Callable[[Row], Point | None]) -> list[Series]:
        """A line for each variant, at its best block."""
        variants = ranking.group(ranking.best_blocks(rows), words.name)
        return [
            Series(name, self.style(each[0]), [p for p in map(point, each) if p])
            for name, each in variants.items()
        ]


def floor_line(rows: Sequence[Row], point: Callable[[Problem, float], Point]) -> Series:
    floors = {problem: ranking.floor(each) for problem, each in ranking.by_problem(rows).items()}
    return Series("floor", look.FLOOR, [point(p, us) for p, us in floors.items() if us])
