"""Whether two times differ by more than their noise. docs/comparing.md gives the rule."""

from __future__ import annotations

import math
from typing import NamedTuple

from pixbench import catalogue
from pixbench.results import Row

FASTER, SLOWER, SAME, UNCLEAR = VERDICTS = ("faster", "slower", "same", "unclear")


class Drift(NamedTuple):
    """How far a median may move between two runs of the same code, which no one run can see."""

    share: float
    microseconds: float

    def at(self, us: float, launches: float) -> float:
        return math.hypot(self.share * us, max(self.microseconds, LAUNCH_DRIFT * launches))


# The card's speed moves in steps of about 1%, and the cost of a launch with the host's load.
CARD_DRIFT, LAUNCH_DRIFT = Drift(0.02, 0.5), 0.35
# The host's other work, its clocks and where its pages lie all change from run to run.
HOST_DRIFT = Drift(0.5, 5.0)


def on_host(row: Row) -> bool:
    """Whether the host's processor or memory sets the row's time."""
    return row.role == "cpu" or row.from_host or catalogue.facts(row.op).on_host


def _median_error(row: Row) -> float:
    return (row.number("ci_pct") or 0) / 100 * row.us


def _scatter(row: Row) -> float:
    """Half the distance between the quartiles."""
    low, high = row.number("p25_us"), row.number("p75_us")
    return 0 if low is None or high is None else (high - low) / 2


def judge(before: Row, after: Row) -> str:
    """The verdict on `after`. Both rows are timed; swapping them swaps faster and slower."""
    if before.contended or after.contended:
        return UNCLEAR
    gap, shorter = abs(after.us - before.us), min(before.us, after.us)
    error = math.hypot(_median_error(before), _median_error(after))
    spread = max(error, math.hypot(_scatter(before), _scatter(after)))
    drift = HOST_DRIFT if on_host(before) or on_host(after) else CARD_DRIFT
    launches = max(row.number("kernels") or 1 for row in (before, after))
    tick = max(before.tick, after.tick)
    if gap > math.hypot(drift.at(shorter, launches), spread) + tick:
        return FASTER if after.us < before.us else SLOWER
    # A noisy row earns no wider claim to be the same than a steady one.
    return SAME if max(gap, error, tick) <= CARD_DRIFT.at(shorter, 1) else UNCLEAR
