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
from pixbench.results import Row, Run


class Exhibit(NamedTuple):
    chart: Chart
    caption: str  # how to read it


def file_name(name: str) -> str:
    return re.sub(r"[^a-z0-9_]", "_", name)[:40]


class Plotter:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.operations = operations(run)
        self._styles = look.styles(row.variant for row in run.rows if row.is_kernel)
        self._stems: dict[str, str] = {}
        for op in self.operations:
            stem = file_name(op.name)
            taken = stem in self._stems.values()
            self._stems[op.name] = f"{stem}.{len(self._stems)}" if taken else stem

    def stem(self, op: Operation) -> str:
        """The operation's name, fit for a file."""
        return self._stems[op.name]

    def anchor(self, op: Operation) -> str:
        return f"op-{self.stem(op)}"

    def style(self, row: Row) -> look.Style:
        style = self._styles[row.variant]
        return style._replace(dash=look.DOTTED) if row.approximate else style

    def heading(
        self, op: Operation, kind: str, subject: str, rows: Sequence[Row], extra: str
    ) -> Heading:
        """For a chart of these rows, of any status. It names what they have in common."""
        problems = [row.problem for row in rows if (row.role == "cpu") == op.on_cpu]
        same = (
            c for c in problems[0].choices.split() if all(c in p.choices.split() for p in problems)
        )
        free = set(words.varying(problems)) - {"choices"}
        common = words.setting(problems[0]._replace(choices=" ".join(same)), *free)
        return Heading(
            f"{self.stem(op)}-{kind}",
            f"{op.name}: {subject} on {words.device(op.rows)}",
            f"{common}. {extra}",
            words.caveats(rows, with_op=any(row.op != op.name for row in rows)),
        )

    def series(self, rows: Sequence[Row], point: Callable[[Row], Point]) -> list[Series]:
        """A line for each variant, at its best block."""
        variants = ranking.group(ranking.best_blocks(rows), words.name)
        return [
            Series(name, self.style(each[0]), [*map(point, each)])
            for name, each in variants.items()
        ]
