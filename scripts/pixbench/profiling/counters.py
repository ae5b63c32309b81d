"""Gives each case its launches and their counters."""

from __future__ import annotations

import re
import statistics
from collections import Counter
from dataclasses import dataclass

from pixbench.profiling import ncu
from pixbench.results import Row
from pixbench.tool import FailureError

REPEATS = 3  # runs of each case under --profile
DURATION = "gpu__time_duration.sum"
STALL = re.compile(r"smsp__average_warps_issue_stalled_(\w+)_per_issue_active\.ratio")
BLOCK_LIMIT = "launch__occupancy_limit_"  # and a resource: the blocks that it allows on an SM


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


@dataclass(frozen=True)
class Profile:
    """Some kernels of one case. Each holds the medians of its repeats."""

    row: Row
    kernels: list[ncu.Launch]
    floor_us: float | None = None
    timed: Row | None = None  # the same case and algorithm, without the profiler

    def total(self, metric: str) -> float | None:
        values = [kernel.metrics[metric] for kernel in self.kernels if metric in kernel.metrics]
        return sum(values) if len(values) == len(self.kernels) else None

    def mean(self, metric: str) -> float | None:
        """Weighted by the kernels' durations."""
        known = [k.metrics for k in self.kernels if metric in k.metrics]
        weight = sum(metrics.get(DURATION, 0) for metrics in known)
        return sum(m[metric] * m.get(DURATION, 0) for m in known) / weight if weight else None

    def most(self, *metrics: str) -> float:
        return max(sum(kernel.metrics.get(m, 0) for m in metrics) for kernel in self.kernels)

    @property
    def instructions(self) -> float | None:
        """Of a thread, for each pixel."""
        return ratio(self.total("smsp__inst_executed.sum"), self.row.problem.pixels / 32)

    @property
    def achieved_occupancy(self) -> float | None:
        return ratio(self.mean("sm__warps_active.avg.pct_of_peak_sustained_active"), 100)

    def residency(self) -> tuple[float, list[str]] | None:
        """The blocks of the longest kernel that fit on an SM, and the resources that limit them."""
        metrics = max((k.metrics for k in self.kernels), key=lambda m: m.get(DURATION, 0))
        limits = {n[len(BLOCK_LIMIT) :]: v for n, v in metrics.items() if n.startswith(BLOCK_LIMIT)}
        least = min(filter(None, limits.values()), default=None)
        return (least, sorted(name for name in limits if limits[name] == least)) if least else None

    def stalls(self) -> dict[str, float]:
        """Each reason why a warp could not issue, and its share of the warps' cycles."""
        cycles: dict[str, float] = {}
        for kernel in self.kernels:
            stalls = {m[1]: v for name, v in kernel.metrics.items() if (m := STALL.fullmatch(name))}
            for reason, value in stalls.items():
                part = value / (sum(stalls.values()) or 1) * kernel.metrics.get(DURATION, 0)
                cycles[reason] = cycles.get(reason, 0) + part
        whole = sum(cycles.values())
        cycles.pop("selected", None)  # the cycles in which the warp did issue
        return {reason: part / whole for reason, part in cycles.items() if whole}

    def main_stall(self) -> tuple[str, float] | None:
        return max(self.stalls().items(), key=lambda stall: stall[1], default=None)

    @property
    def barrier(self) -> float | None:
        """Its share of the cycles in which a warp could not issue."""
        stalls = self.stalls()
        return ratio(stalls.get("barrier"), sum(stalls.values()))


def range_name(row: Row) -> str:
    """Rows from before the column have a name that follows from the case."""
    p = row.problem
    older = f"{p.op}_{row.variant}_{row.case.block}_r{p.radius}_{p.width}x{p.height}_c{p.channels}"
    return row.text("nvtx_range") or older


def timed_twin(row: Row, timed: list[Row]) -> tuple[float | None, Row | None]:
    """The case's floor, and its timed row if that ran the same algorithm."""
    twin = next((each for each in timed if each.case == row.case), None)
    same = twin and twin.text("way") == row.text("way")
    return twin.number("floor_us") if twin else None, twin if same else None


def _by_range(rows: list[Row], launches: list[ncu.Launch]) -> list[list[ncu.Launch]]:
    """Cases that share a range name split its launches evenly."""
    names = [range_name(row) for row in rows]
    parts = {}
    for name, count in Counter(names).items():
        own = [launch for launch in launches if name in re.findall(r"\w+", launch.ranges)]
        step = len(own) // count
        parts[name] = [own[i * step : (i + 1) * step] for i in range(count)]
    return [parts[name].pop(0) for name in names]


def _median(repeats: list[ncu.Launch]) -> ncu.Launch:
    names = set.intersection(*(set(launch.metrics) for launch in repeats))
    medians = {n: statistics.median(launch.metrics[n] for launch in repeats) for n in names}
    return ncu.Launch(repeats[0].kernel, repeats[0].ranges, medians)


def _repeats_itself(launches: list[ncu.Launch]) -> bool:
    names = [launch.kernel for launch in launches]
    return names == names[: len(names) // REPEATS] * REPEATS


def assign(rows: list[Row], launches: list[ncu.Launch], timed: list[Row]) -> list[Profile]:
    rows = [row for row in rows if row.status == "ok"]
    parts = _by_range(rows, launches)
    if sum(map(len, parts)) != len(launches) or not all(map(_repeats_itself, parts)):
        raise FailureError(
            f"the {len(launches)} launches in the report are not {REPEATS} runs of each of the "
            f"{len(rows)} cases; open the report in ncu-ui"
        )
    steps = [len(part) // REPEATS for part in parts]
    return [
        Profile(row, [_median(part[i::step]) for i in range(step)], *timed_twin(row, timed))
        for row, part, step in zip(rows, parts, steps)
        if step
    ]
