"""The tuned kernels of the headline cases, card beside card."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench.comparing import verdicts
from pixbench.plotting import ranking, words
from pixbench.plotting.headlines import headlines
from pixbench.results import Problem, Row, Run
from pixbench.text import NONE, Table, figure, percent, side_by_side

SIZES = ("1080p", "4k", "8k")


def _tuned(run: Run) -> list[Row]:
    return [row for case in headlines(run) for row in case if row.role == "tuned"]


def _timed(run: Run, size: str) -> dict[Problem, Row]:
    steady = (row for row in _tuned(run) if row.timed and not ranking.noisy(row))
    return {row.problem: row for row in steady if row.problem.size == size}


def sizes(runs: Sequence[Run]) -> list[str]:
    """The usual ones that some run has timed, or else the three largest."""
    rows = sorted(
        (r for run in runs for r in _tuned(run) if r.timed), key=lambda r: r.problem.pixels
    )
    timed = list(dict.fromkeys(row.problem.size for row in rows))
    return [size for size in timed if size in SIZES] or timed[-len(SIZES) :]


def table(runs: Sequence[Run], size: str) -> Table:
    def cells(row: Row) -> list[str]:
        if not row.timed:
            return [row.status if row.failed else figure(None), percent(None), figure(None)]
        return [figure(row.us), percent(row.share), row.text("floor_kind") or NONE]

    sides = [
        (
            run.label,
            {words.case(r.problem): cells(r) for r in _tuned(run) if r.problem.size == size},
        )
        for run in runs
    ]
    return side_by_side("case", ["µs", "of the floor", "floor from"], sides)


def _speed(label: str, pairs: Sequence[tuple[Row, Row]]) -> str:
    ratios = words.between((base.us / row.us for base, row in pairs), words.factor)
    if any(verdicts.judge(*pair) in (verdicts.FASTER, verdicts.SLOWER) for pair in pairs):
        return f"{label} is {ratios} as fast"
    return f"{label} is within the noise ({ratios})"


def overall(runs: Sequence[Run]) -> Iterator[str]:
    """One for each later run, at the largest size, where the launch hides least."""
    first, *later = runs
    for run in later:
        for size in reversed(sizes(runs)):
            bases, own = _timed(first, size), _timed(run, size)
            if not (pairs := [(bases[p], own[p]) for p in bases if p in own]):
                continue
            text = f"In the tuned kernels at {size}, against {first.label}, "
            text += f"{_speed(run.label, pairs)}."
            base, best = max(pairs, key=lambda pair: pair[0].us / pair[1].us)
            if len(pairs) > 1 and verdicts.judge(base, best) == verdicts.FASTER:
                text += f" It gains most in {words.kernel(best.problem)}."
            yield text
            break
