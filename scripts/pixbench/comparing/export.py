"""A comparison for programs: CSV, under the conventions of the result files."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Union

from pixbench import sheet
from pixbench.comparing import pairs, verdicts
from pixbench.comparing.pairs import Comparison
from pixbench.results import Case, Problem, Row

Field = Union[str, float, None]

# The problem's fields from here on come last, so the first release's columns keep their places.
LATER = Problem._fields.index("choices")
CASE_COLUMNS = (
    *("run_a", "run_b", "op", "variant", "block", *Problem._fields[1:LATER]),
    *("status_a", "median_us_a", "status_b", "median_us_b"),
    *("speed_up", "floor_ratio", "verdict", "approximate", *Problem._fields[LATER:]),
    *("joules_a", "joules_b", "limit_a", "limit_b", "follows"),
)
MEAN_COLUMNS = (
    *("run_a", "run_b", "op", "variant"),
    *("speed_up", "floor_ratio", *verdicts.VERDICTS, "approximate"),
)


def _line(case: Case, sides: Sequence[Row | None], follows: str, *outcome: Field) -> list[Field]:
    fields: list[Field] = [case.problem.op, case.variant, case.block, *case.problem[1:LATER]]
    for row in sides:
        fields += [row.status if row else None, row.us if row and row.timed else None]
    joules = (row.number("joules") if row else None for row in sides)
    limits = (row.text("limit") if row else None for row in sides)
    return [*fields, *outcome, *case.problem[LATER:], *joules, *limits, follows]


def _cases(comparison: Comparison) -> Iterator[list[Field]]:
    for pair in comparison.pairs:
        outcome = pair.speed_up, pair.floor_ratio, pair.verdict, pair.approximate
        yield _line(pair.case, (pair.before, pair.after), pair.follows, *outcome)
    for gap in comparison.gaps:
        yield _line(
            gap.row.case, (gap.before, gap.after), "", None, None, gap.kind, gap.row.approximate
        )


def _means(comparison: Comparison) -> Iterator[list[Field]]:
    for mean in pairs.means(comparison.pairs):
        counts = pairs.tally(mean.pairs).values()
        yield [mean.op, mean.variant, mean.speed_up, mean.floor_ratio, *counts, mean.approximate]


def _stored(field: Field) -> str:
    if isinstance(field, str):
        return sheet.guard(field)
    if isinstance(field, int):
        return f"{field:d}"
    return "" if field is None else f"{field:.7g}"


def as_csv(comparisons: Sequence[Comparison], summary: bool) -> str:
    columns, lines = (MEAN_COLUMNS, _means) if summary else (CASE_COLUMNS, _cases)
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(columns)
    for each in comparisons:
        for line in lines(each):
            writer.writerow(map(_stored, [each.before.name, each.after.name, *line]))
    return buffer.getvalue()
