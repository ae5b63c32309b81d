"""Why a case gains on another card: the ceiling that its speed-up follows, and a test of that."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence

from pixbench.plotting import ceilings, ranking
from pixbench.results import Row, Run
from pixbench.text import plural

FOLLOWS = 0.05  # how near to a ceiling's gain a speed-up must come
PREDICTED, SHORTEST_US = 0.10, 20
MIXED = "mixed"
# The probe of each. Runs from before `issue` have only FP32 for their SMs.
CEILINGS = {"sm": "issue", "memory": "copy", "l2": "l2", "pcie": "upload pinned"}
ATOMICS = "atomic global"  # what holds back a cold case whose limit is L2
UNITS = {"FP32": "fma", "tensor": "tensor", "shared": "shared", "texture": "texture"}  # of an SM


def _interpolate(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Along straight lines through two points or more, which go on beyond the ends."""
    at = min(max(bisect.bisect(xs, x), 1), len(xs) - 1)
    return ys[at - 1] + (ys[at] - ys[at - 1]) * (x - xs[at - 1]) / (xs[at] - xs[at - 1])


def _curve(run: Run, probe: str) -> tuple[list[float], list[float]]:
    """Bytes, and the time to move them. Both rise, so either gives the other."""
    sizes, times = [0.0], [0.0]
    for row in ceilings.by_working_set(ceilings.probes(run, probe)).values():
        if (size := row.number("bytes") or 0) > sizes[-1] and row.us > times[-1]:
            sizes.append(size)
            times.append(row.us)
    return sizes, times


class Transfer:
    """Carries times from one card to another by their ceilings. It sees no other row of `after`."""

    def __init__(self, before: Run, after: Run) -> None:
        self._launches = (before.launch, after.launch) if before.launch and after.launch else (0, 0)
        self.gains = {
            name: new / old
            for name, probe in (("sm", "fma"), *{**CEILINGS, **UNITS, ATOMICS: ATOMICS}.items())
            if (old := ceilings.rate(before, probe)) and (new := ceilings.rate(after, probe))
        }
        curves = ((_curve(before, p), _curve(after, p)) for p in ("copy", "read", "write"))
        self._curves = [pair for pair in curves if all(len(sizes) > 1 for sizes, _ in pair)]
        self.differ = before.card != after.card

    def time(self, ceiling: str, row: Row, us: float) -> float | None:
        """What becomes of a time that this ceiling sets. The launch does not scale with it."""
        old, new = self._launches
        if ceiling == "launch":
            return us - old + new if old else None
        if ceiling == "memory" and self._curves:
            # Bandwidth depends on the size, and on the mix of reads and writes that the floor has.
            size, floor = row.number("bytes") or 0, row.floor or us
            (sizes, times), after = min(
                self._curves, key=lambda pair: abs(_interpolate(size, *pair[0]) - floor)
            )
            return _interpolate(_interpolate(us, times, sizes), *after)
        gain = self.gains.get(
            ATOMICS if (ceiling, row.problem.cache) == ("l2", "cold") else ceiling
        )
        return new + max(us - old, 0) / gain if gain else None

    def predict(self, row: Row) -> float | None:
        """The slowest of what limits the case now, its time on half of the SMs, and its floor."""
        times = [self.time(row.text("limit"), row, row.us)]
        if times[0] is None:
            return None
        if (half := row.number("half_sms_us")) and (sms := row.number("sms")):
            launch, part = self._launches[0], (row.number("half_sms") or sms / 2) / sms
            times.append(self.time("sm", row, min(row.us, launch + (half - launch) * part)))
        if row.floor and row.text("floor_kind") == "memory":
            times.append(self.time("memory", row, min(row.us, row.floor)))
        return max(filter(None, times))

    def follows(self, before: Row, after: Row) -> str:
        """The ceilings that gain as much as this case. A measured limit decides among them."""
        known = self.differ and {"sm", "memory"} <= self.gains.keys() and before.is_kernel
        if not (known and ranking.steady(before, after)) or before.role == "cpu":
            return ""
        limits = [before.text("limit"), after.text("limit")]
        times = [(name, self.time(name, before, before.us)) for name in (*self.gains, "launch")]
        if before.floor and after.floor and after.text("floor_kind") == "memory":
            times.append(("memory", before.us * after.floor / before.floor))
        near = [name for name, us in times if us and math.isclose(us, after.us, rel_tol=FOLLOWS)]
        near += ["sm"] * (UNITS.keys() <= set(near))  # where every unit fits, none stands out
        usual = ["sm", "memory", *["launch"] * (before.us < 2 * self._launches[0])]
        for names in (limits[:1], limits[1:], list(UNITS) * ("sm" in limits), usual):
            if found := " or ".join(name for name in names if name in near):
                return found
        return MIXED


def accuracy(before: Run, after: Run) -> str:
    """How well the limits explain a card that was measured. A case whose ceiling a run lacks is a
    miss. No predicted time is ever shown."""
    transfer, later = Transfer(before, after), {row.case: row for row in after.kernels}
    cases = [
        ((transfer.predict(row) or 0) / other.us, row.us / other.us)
        for row in before.kernels
        if row.us > SHORTEST_US and (other := later.get(row.case)) and ranking.steady(row, other)
        if transfer.differ and row.text("limit")
    ]
    if not (cases and transfer.gains):
        return ""
    hits, unchanged = (sum(abs(ratio - 1) <= PREDICTED for ratio in each) for each in zip(*cases))
    return (
        f"From {before.name}'s rows and {after.name}'s ceilings alone, {hits} of the "
        f"{plural(len(cases), 'case')} above {SHORTEST_US} µs that have a limit "
        f"({hits / len(cases):.0%}) are predicted to within {PREDICTED:.0%}. "
        f"Assuming no change gets {unchanged}."
    )
