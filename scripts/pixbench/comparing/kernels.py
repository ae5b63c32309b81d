"""The tuned kernels of the headline cases, card beside card, and what limits each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench.comparing import verdicts
from pixbench.plotting import limits, ranking, words
from pixbench.plotting.headlines import headlines
from pixbench.results import Problem, Row, Run
from pixbench.text import Table, figure, listed, percent, side_by_side

SIZES = ("1080p", "4k", "8k")


def _tuned(run: Run) -> list[Row]:
    return [row for case in headlines(run) for row in case if row.role == "tuned"]


def _timed(run: Run, size: str) -> dict[Problem, Row]:
    return {row.problem: row for row in _tuned(run) if row.timed and row.problem.size == size}


def sizes(runs: Sequence[Run]) -> list[str]:
    """The usual ones that some run has timed, or else the three largest."""
    rows = sorted(
        (r for run in runs for r in _tuned(run) if r.timed), key=lambda r: r.problem.pixels
    )
    timed = list(dict.fromkeys(row.problem.size for row in rows))
    return [size for size in timed if size in SIZES] or timed[-len(SIZES) :]


def table(runs: Sequence[Run], size: str) -> Table:
    def cells(run: Run, row: Row) -> list[str]:
        if not row.timed:
            return [row.status if row.failed else figure(None), percent(None), figure(None)]
        return [figure(row.us), percent(row.share), limits.limit(row, run.launch)]

    sides = [
        (
            run.label,
            {words.case(r.problem): cells(run, r) for r in _tuned(run) if r.problem.size == size},
        )
        for run in runs
    ]
    return side_by_side("case", ["µs", "of the floor", "limit"], sides)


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
                why = limits.explain([(first, base), (run, best)])
                text += f" It gains most in {words.kernel(best.problem)}: {why}."
            yield text
            break


def sentences(runs: Sequence[Run], size: str) -> Iterator[str]:
    """One for each set of cases that have the same limits on the same runs."""
    timed = [_timed(run, size) for run in runs]

    def kind(row: Row) -> tuple[str, ...]:
        return tuple(
            limits.limit(own[row.problem], run.launch) if row.problem in own else ""
            for run, own in zip(runs, timed)
        )

    cases = {problem: row for own in timed for problem, row in own.items()}
    for alike in ranking.group(cases.values(), kind).values():
        having = [
            (run, [own[row.problem] for row in alike])
            for run, own in zip(runs, timed)
            if alike[0].problem in own
        ]
        (first, bases), *later = having
        speeds = [_speed(run.label, list(zip(bases, rows))) for run, rows in later]
        verdict = f"Against {first.label}, {listed(speeds)}" if later else f"Only on {first.label}"
        why = limits.explain([(run, row) for run, rows in having for row in rows])
        yield f"{listed(words.kernel(row.problem) for row in alike)} at {size}: {why}. {verdict}."
