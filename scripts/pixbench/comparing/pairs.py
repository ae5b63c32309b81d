"""Joins two runs on the case."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from pixbench.comparing import verdicts
from pixbench.comparing.limits import Transfer
from pixbench.plotting import energy, ranking
from pixbench.results import Case, Problem, Row, Run

BROKEN, MENDED, UNTIMED, UNMATCHED = "broken", "mended", "untimed", "unmatched"


@dataclass(frozen=True)
class Pair:
    """A case that is timed in both runs."""

    before: Row
    after: Row
    verdict: str
    follows: str  # the ceiling that its speed-up does

    @property
    def case(self) -> Case:
        return self.before.case

    @property
    def speed_up(self) -> float:
        return self.before.us / self.after.us

    @property
    def floor_ratio(self) -> float | None:
        """The speed-up of a kernel that sits on the floor of both cards."""
        old, new = self.before.floor, self.after.floor
        return old / new if old and new else None

    @property
    def energy_ratio(self) -> float | None:
        old, new = energy.reading(self.before), energy.reading(self.after)
        return old / new if old and new else None

    @property
    def approximate(self) -> bool:
        return self.before.approximate or self.after.approximate

    @property
    def contended(self) -> bool:
        return self.before.contended or self.after.contended

    @property
    def noisy(self) -> bool:
        return ranking.noisy(self.before) or ranking.noisy(self.after)

    @property
    def extra_percent(self) -> float:
        return 100 * (self.after.us / self.before.us - 1)


@dataclass(frozen=True)
class Gap:
    """A case that lacks a time in one run or both. `row` is the later of those that exist."""

    row: Row
    before: Row | None
    after: Row | None

    @property
    def kind(self) -> str:
        if self.before is None or self.after is None:
            return UNMATCHED
        if self.before.status == "ok" and self.after.failed:
            return BROKEN
        return MENDED if self.before.failed and self.after.status == "ok" else UNTIMED


@dataclass(frozen=True)
class Mean:
    """The pairs of one operation and variant."""

    op: str
    variant: str
    pairs: Sequence[Pair]

    def _over_problems(self, ratio: Callable[[Pair], float]) -> float:
        """A problem counts once, in however many block shapes it was timed. Noisy pairs count only
        where there are no others."""
        ratios: dict[Problem, list[float]] = {}
        for pair in [pair for pair in self.pairs if not pair.noisy] or self.pairs:
            ratios.setdefault(pair.case.problem, []).append(ratio(pair))
        return statistics.geometric_mean(map(statistics.geometric_mean, ratios.values()))

    @property
    def speed_up(self) -> float:
        return self._over_problems(lambda pair: pair.speed_up)

    @property
    def floor_ratio(self) -> float | None:
        """None unless it covers the same cases as the speed-up."""
        if not all(pair.floor_ratio for pair in self.pairs):
            return None
        return self._over_problems(lambda pair: pair.floor_ratio or 1)

    @property
    def approximate(self) -> bool:
        return any(pair.approximate for pair in self.pairs)


def means(pairs: Iterable[Pair]) -> list[Mean]:
    """By operation, in the order of first appearance."""
    groups: dict[str, dict[str, list[Pair]]] = {}
    for pair in pairs:
        groups.setdefault(pair.before.op, {}).setdefault(pair.case.variant, []).append(pair)
    return [Mean(op, name, each) for op, group in groups.items() for name, each in group.items()]


def tally(pairs: Iterable[Pair]) -> dict[str, int]:
    counts = Counter(pair.verdict for pair in pairs)
    return {verdict: counts[verdict] for verdict in verdicts.VERDICTS}


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run
    pairs: list[Pair]
    gaps: list[Gap]

    def gaps_of(self, kind: str) -> list[Gap]:
        return [gap for gap in self.gaps if gap.kind == kind]

    @property
    def lost(self) -> list[Gap]:
        """The cases that the baseline timed and the later run skipped, or lacks."""
        timed = (gap for gap in self.gaps if gap.before and gap.before.timed)
        return [gap for gap in timed if gap.kind != BROKEN]

    @property
    def failures(self) -> list[Gap]:
        """The later run's wrong and failed cases, whatever they were before."""
        return [gap for gap in self.gaps if gap.after and gap.after.failed]

    def regressions(self, percent: float) -> list[Pair]:
        """The slower cases that take at least `percent` longer, worst first."""
        slower = [pair for pair in self.pairs if pair.verdict == verdicts.SLOWER]
        # Times are stored rounded, so exactly 5% longer may read as a little less.
        failing = [pair for pair in slower if round(pair.extra_percent, 1) >= percent]
        return sorted(failing, key=lambda pair: pair.speed_up)


def stand_in(run: Run, variant: str, name: str, ops: Collection[str]) -> Run:
    """One variant's rows under another name: for each problem a failure, or the fastest block."""
    own = (row for row in run.rows if row.variant == variant and row.op in ops)
    best = (
        min(rows, key=lambda row: (not row.failed, row.us if row.timed else math.inf))
        for rows in ranking.by_problem(own).values()
    )
    rows = [replace(row, case=Case(row.problem, name, "auto")) for row in best]
    return Run(f"{variant} in {run.name}", rows)


def join(before: Run, after: Run) -> Comparison:
    """By operation and up the ladder, whatever the files' order, with the ceilings last."""
    old, new = ({row.case: row for row in run.rows} for run in (before, after))
    comparison = Comparison(before, after, [], [])
    transfer = Transfer(before, after)
    rows = ranking.in_order({**old, **new}.values())
    for row in sorted(rows, key=lambda row: (row.role == "probe", row.op)):
        first, second = old.get(row.case), new.get(row.case)
        if first and second and first.timed and second.timed:
            comparison.pairs.append(
                Pair(first, second, verdicts.judge(first, second), transfer.follows(first, second))
            )
        else:
            comparison.gaps.append(Gap(row, first, second))
    return comparison
