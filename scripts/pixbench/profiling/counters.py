"""Gives each case its launches, and sets the cases' counters side by side."""

from __future__ import annotations

import re
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from pixbench.profiling import ncu
from pixbench.results import Row
from pixbench.text import NONE, Table, byte_size, figure, percent, times
from pixbench.tool import FailureError

REPEATS = 3  # runs of each case under --profile
DURATION = "gpu__time_duration.sum"
STALL = re.compile(r"smsp__average_warps_issue_stalled_(\w+)_per_issue_active\.ratio")
STALL_MEANINGS = {
    "long_scoreboard": "waiting for data from global or texture memory",
    "short_scoreboard": "waiting for shared memory, a shuffle or a special function",
    "mio_throttle": "the queue for shared memory and shuffles is full",
    "lg_throttle": "the queue for global loads and stores is full",
    "tex_throttle": "the texture unit's queue is full",
    "math_pipe_throttle": "an arithmetic unit is busy",
    "barrier": "waiting at a barrier for the rest of the block",
    "not_selected": "ready, but another warp had the turn: the instruction count is the limit",
    "wait": "the fixed latency of the instruction before",
    "imc_miss": "a miss in the constant cache",
    "no_instruction": "waiting for the next instruction to be fetched",
    "branch_resolving": "waiting for a branch's target",
    "drain": "finished, and waiting for its stores to leave",
    "membar": "waiting at a memory fence",
}


@dataclass(frozen=True)
class Profile:
    """Some kernels of one case. Each holds the medians of its repeats."""

    row: Row
    kernels: list[ncu.Launch]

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

    def main_stall(self) -> tuple[str, float] | None:
        """Why warps most often could not issue, and that reason's share of their cycles."""
        cycles: dict[str, float] = {}
        for kernel in self.kernels:
            stalls = {m[1]: v for name, v in kernel.metrics.items() if (m := STALL.fullmatch(name))}
            for reason, value in stalls.items():
                part = value / (sum(stalls.values()) or 1) * kernel.metrics.get(DURATION, 0)
                cycles[reason] = cycles.get(reason, 0) + part
        whole = sum(cycles.values())
        cycles.pop("selected", None)  # the cycles in which the warp did issue
        if not whole or not cycles:
            return None
        reason = max(cycles, key=lambda name: cycles[name])
        return reason, cycles[reason] / whole


def range_name(row: Row) -> str:
    p = row.problem
    return f"{p.op}_{row.variant}_{row.case.block}_r{p.radius}_{p.width}x{p.height}_c{p.channels}"


def _by_range(rows: list[Row], launches: list[ncu.Launch]) -> list[list[ncu.Launch]]:
    """Cases that differ only in their input share a range name, and split its launches evenly."""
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


def assign(rows: list[Row], launches: list[ncu.Launch]) -> list[Profile]:
    parts = _by_range(rows, launches)
    if sum(map(len, parts)) != len(launches) or not all(map(_repeats_itself, parts)):
        raise FailureError(
            f"the {len(launches)} launches in the report are not {REPEATS} runs of each of the "
            f"{len(rows)} cases; open the report in ncu-ui"
        )
    steps = [len(part) // REPEATS for part in parts]
    return [
        Profile(row, [_median(part[i::step]) for i in range(step)])
        for row, part, step in zip(rows, parts, steps)
        if step
    ]


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


def _bytes(count: float | None) -> str:
    return NONE if count is None else byte_size(count)


def _dram(direction: str) -> Callable[[Profile], str]:
    """Blackwell renamed these counters."""
    old, new = f"dram__bytes_{direction}.sum", f"dram__bytes_op_{direction}.sum"
    return lambda p: _bytes(p.total(old) if old in p.kernels[0].metrics else p.total(new))


def _percent(metric: str) -> Callable[[Profile], str]:
    return lambda p: percent(_ratio(p.mean(metric), 100))


def _conflicts(p: Profile) -> str:
    count = p.total(ncu.BANK_CONFLICTS)
    return NONE if count is None else f"{count:,.0f}"


def _stall(p: Profile) -> str:
    stall = p.main_stall()
    return f"{stall[0]} {percent(stall[1])}" if stall else NONE


SHARED_MEMORY = ("launch__shared_mem_per_block_static", "launch__shared_mem_per_block_dynamic")
LINES: dict[str, Callable[[Profile], str]] = {
    "kernels": lambda p: str(len(p.kernels)),
    "duration under ncu, us": lambda p: figure(_ratio(p.total(DURATION), 1e3), 4),
    "DRAM read": _dram("read"),
    "DRAM written": _dram("write"),
    "DRAM in all": lambda p: _bytes(p.total(ncu.DRAM_BYTES)),
    "compulsory": lambda p: _bytes(p.row.number("bytes")),
    "DRAM / compulsory": lambda p: times(_ratio(p.total(ncu.DRAM_BYTES), p.row.number("bytes"))),
    "L1 hit rate": _percent("l1tex__t_sector_hit_rate.pct"),
    "L2 hit rate": _percent("lts__t_sector_hit_rate.pct"),
    "bank conflicts": _conflicts,
    "  of shared wavefronts": lambda p: percent(
        _ratio(p.total(ncu.BANK_CONFLICTS), p.total(ncu.SHARED_WAVEFRONTS))
    ),
    "DRAM busy": _percent("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"),
    "L1 and shared busy": _percent("l1tex__throughput.avg.pct_of_peak_sustained_active"),
    "issue slots busy": _percent("smsp__issue_active.avg.pct_of_peak_sustained_active"),
    "instructions a pixel": lambda p: figure(
        _ratio(p.total("smsp__inst_executed.sum"), p.row.problem.pixels / 32)
    ),
    "registers a thread": lambda p: f"{p.most('launch__registers_per_thread'):.0f}",
    "shared memory a block": lambda p: byte_size(p.most(*SHARED_MEMORY)),
    "theoretical occupancy": _percent("sm__maximum_warps_per_active_cycle_pct"),
    "achieved occupancy": _percent("sm__warps_active.avg.pct_of_peak_sustained_active"),
    "main stall": _stall,
}
KERNEL_LINES = ("duration under ncu, us", "DRAM in all", "achieved occupancy", "main stall")


def side_by_side(profiles: list[Profile]) -> Table:
    stalls = sorted({stall[0] for p in profiles if (stall := p.main_stall())})
    return Table(
        ["", *(p.row.case.name for p in profiles)],
        [[name, *map(cell, profiles)] for name, cell in LINES.items()],
        [f"{name}: {STALL_MEANINGS[name]}." for name in stalls if name in STALL_MEANINGS],
    )


def kernel_by_kernel(profile: Profile) -> Table:
    def line(kernel: ncu.Launch) -> list[str]:
        name = re.sub(r"^void |(<unnamed>|\w+)::", "", kernel.kernel).split("(")[0]
        return [name[:40], *(LINES[n](Profile(profile.row, [kernel])) for n in KERNEL_LINES)]

    return Table(
        [f"kernels of {profile.row.case.name}", *KERNEL_LINES], [*map(line, profile.kernels)]
    )
