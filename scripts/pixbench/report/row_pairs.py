"""Two rows of one problem, and what a finding says about many such pairs."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from pixbench.plotting import ranking, words
from pixbench.results import Row
from pixbench.text import NONE, Table, listed, plural

LEVEL = 1.02  # times closer than this are called level


class RowPair(NamedTuple):
    """Two rows of one problem."""

    base: Row
    rival: Row

    @property
    def speed_up(self) -> float:
        return self.base.us / self.rival.us

    @property
    def saving(self) -> float:
        return 1 - self.rival.us / self.base.us

    @property
    def noisy(self) -> bool:
        return any(map(ranking.noisy, self))

    @property
    def outcome(self) -> int | None:
        """1 where the rival is faster, -1 where slower and 0 where level. None where the samples
        cannot tell."""
        fast, slow = sorted(self, key=lambda row: row.us)
        if self.noisy or fast.contended or slow.contended:
            return None
        if slow.us < LEVEL * fast.us:
            return 0
        gap = (slow.number("p25_us") or slow.us) - (fast.number("p75_us") or fast.us)
        if gap <= 1.01 * max(fast.tick, slow.tick):
            return None
        return 1 if fast is self.rival else -1

    @property
    def place(self) -> str:
        problem = self.base.problem
        return f"{problem.op}, {words.brief(problem)}"


class Finding(NamedTuple):
    title: str
    text: str
    table: Table


def between(rows: Sequence[Row], base: dict[str, str], rival: dict[str, str]) -> list[RowPair]:
    """One for each problem that has both. `base` and `rival` name a role or a variant."""
    pairs = (
        (ranking.fastest(each, **base), ranking.fastest(each, **rival))
        for each in ranking.by_problem(rows).values()
    )
    return [RowPair(first, second) for first, second in pairs if first and second]


def steady(row_pairs: Sequence[RowPair]) -> list[RowPair]:
    return [row_pair for row_pair in row_pairs if not row_pair.noisy]


def extremes(row_pairs: Sequence[RowPair]) -> list[RowPair]:
    """Of the steady ones, the rival's best, and its worst if that is another."""
    ranked = sorted(steady(row_pairs), key=lambda row_pair: row_pair.speed_up)
    return list(dict.fromkeys([*ranked[-1:], *ranked[:1]]))


def tally(row_pairs: Sequence[RowPair]) -> str:
    kinds = {"faster": 1, "level": 0, "slower": -1, words.TOO_NOISY: None}
    counts = {
        word: sum(row_pair.outcome == kind for row_pair in row_pairs)
        for word, kind in kinds.items()
    }
    first, *rest = (f"{word} in {count:,}" for word, count in counts.items() if count)
    return listed([f"{first} of {plural(len(row_pairs), 'case')}", *rest])


def mean(row_pairs: Sequence[RowPair]) -> str:
    ratios = [row_pair.speed_up for row_pair in steady(row_pairs)]
    return words.factor(statistics.geometric_mean(ratios)) if ratios else NONE
