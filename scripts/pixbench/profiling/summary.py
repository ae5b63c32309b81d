"""Sets the counters of a problem's cases side by side."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from pixbench.profiling import ncu
from pixbench.profiling.counters import DURATION, Profile, ratio
from pixbench.results import Case
from pixbench.text import NONE, Table, byte_size, figure, percent, times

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

# Each unit's load, under the first of these names that a report has. The first five get a line.
ELAPSED, ACTIVE = ".pct_of_peak_sustained_elapsed", ".pct_of_peak_sustained_active"
UNITS = {
    "DRAM": [f"gpu__dram_throughput.avg{ELAPSED}"],
    "L2": [f"lts__throughput.avg{ELAPSED}"],
    "L1 and shared": [ncu.L1_LOAD, f"l1tex__throughput.avg{ACTIVE}"],
    "tensor cores": [f"sm__pipe_tensor_cycles_active{ada}.avg{ELAPSED}" for ada in ("", "_v2")],
    "issue slots": [f"sm__issue_active.avg{ELAPSED}", f"smsp__issue_active.avg{ACTIVE}"],
    "one slice of L2": [f"lts__throughput.max{ELAPSED}"],
    "ALU pipe": [f"sm__pipe_alu_cycles_active.avg{ELAPSED}"],
    "FMA pipe": [f"sm__pipe_fma{part}_cycles_active.avg{ELAPSED}" for part in ("heavy", "")],
    "XU pipe": [f"sm__inst_executed_pipe_xu.avg{ELAPSED}"],
    "FP64 pipe": [f"sm__pipe_fp64_cycles_active.avg{ELAPSED}"],
}


def _bytes(count: float | None) -> str:
    return NONE if count is None else byte_size(count)


def _dram(direction: str) -> Callable[[Profile], str]:
    """Blackwell renamed these counters."""
    old, new = f"dram__bytes_{direction}.sum", f"dram__bytes_op_{direction}.sum"
    return lambda p: _bytes(p.total(old) if old in p.kernels[0].metrics else p.total(new))


def _percent(metric: str) -> Callable[[Profile], str]:
    return lambda p: percent(ratio(p.mean(metric), 100))


def _loads(p: Profile) -> dict[str, float]:
    found = {unit: [p.mean(name) for name in names] for unit, names in UNITS.items()}
    return {u: load / 100 for u, each in found.items() for load in each[::-1] if load is not None}


def _load(unit: str) -> Callable[[Profile], str]:
    return lambda p: percent(_loads(p).get(unit))


def busiest(p: Profile) -> str:
    """A slice of L2 counts only where it has far more than its share, as under atomics."""
    loads = _loads(p)
    if loads.get("one slice of L2", 0) < 2 * loads.get("L2", 0):
        loads.pop("one slice of L2", None)
    unit = max(loads, key=loads.__getitem__, default=None)
    return f"{unit} {percent(loads[unit])}" if unit else NONE


def _conflicts(p: Profile) -> str:
    count = p.total(ncu.BANK_CONFLICTS)
    return NONE if count is None else f"{count:,.0f}"


def _stall(p: Profile) -> str:
    stall = p.main_stall()
    return f"{stall[0]} {percent(stall[1])}" if stall else NONE


SHARED_MEMORY = ("launch__shared_mem_per_block_static", "launch__shared_mem_per_block_dynamic")
LINES: dict[str, Callable[[Profile], str]] = {
    "time by events, us": lambda p: figure(p.timed.number("median_us"), 4) if p.timed else NONE,
    "floor, us": lambda p: figure(p.floor_us, 4),
    "limit, by experiment": lambda p: (p.timed.text("limit") if p.timed else "") or NONE,
    "busiest unit": busiest,
    "kernels": lambda p: str(len(p.kernels)),
    "duration under ncu, us": lambda p: figure(ratio(p.total(DURATION), 1e3), 4),
    "DRAM read": _dram("read"),
    "DRAM written": _dram("write"),
    "DRAM in all": lambda p: _bytes(p.total(ncu.DRAM_BYTES)),
    "compulsory": lambda p: _bytes(p.row.number("bytes")),
    "DRAM / compulsory": lambda p: times(ratio(p.total(ncu.DRAM_BYTES), p.row.number("bytes"))),
    "L1 hit rate": _percent("l1tex__t_sector_hit_rate.pct"),
    "L2 hit rate": _percent("lts__t_sector_hit_rate.pct"),
    "bank conflicts": _conflicts,
    "  of shared wavefronts": lambda p: percent(
        ratio(p.total(ncu.BANK_CONFLICTS), p.total(ncu.SHARED_WAVEFRONTS))
    ),
    **{f"{unit} busy": _load(unit) for unit in list(UNITS)[:5]},
    "instructions a pixel": lambda p: figure(p.instructions),
    "registers a thread": lambda p: f"{p.most('launch__registers_per_thread'):.0f}",
    "shared memory a block": lambda p: byte_size(p.most(*SHARED_MEMORY)),
    "blocks on an SM": lambda p: f"{found[0]:.0f}" if (found := p.residency()) else NONE,
    "  limited by": lambda p: "+".join(found[1]) if (found := p.residency()) else NONE,
    "theoretical occupancy": _percent("sm__maximum_warps_per_active_cycle_pct"),
    "achieved occupancy": lambda p: percent(p.achieved_occupancy),
    "main stall": _stall,
    "barrier's share of stalls": lambda p: percent(p.barrier),
}
KERNEL_LINES = (
    "duration under ncu, us",
    "DRAM in all",
    "achieved occupancy",
    "busiest unit",
    "main stall",
)


def _side_by_side(profiles: list[Profile]) -> Table:
    stalls = sorted({stall[0] for p in profiles if (stall := p.main_stall())})
    return Table(
        ["", *(p.row.case.name for p in profiles)],
        [[name, *map(cell, profiles)] for name, cell in LINES.items()],
        [
            *(f"{p.row.case.name} ran as: {way}." for p in profiles if (way := p.row.text("way"))),
            *(f"{name}: {STALL_MEANINGS[name]}." for name in stalls if name in STALL_MEANINGS),
        ],
    )


def _kernel_by_kernel(profile: Profile) -> Table:
    def line(kernel: ncu.Launch) -> list[str]:
        name = re.sub(r"^void |(<unnamed>|\w+)::", "", kernel.kernel).split("(")[0]
        return [name[:40], *(LINES[n](Profile(profile.row, [kernel])) for n in KERNEL_LINES)]

    return Table(
        [f"kernels of {profile.row.case.name}", *KERNEL_LINES], [*map(line, profile.kernels)]
    )


def tables(profiles: Sequence[Profile]) -> Iterator[tuple[str, list[Table]]]:
    """Each problem's name and tables."""
    for problem in dict.fromkeys(profile.row.problem for profile in profiles):
        rivals = [profile for profile in profiles if profile.row.problem == problem]
        case = Case(problem._replace(cache=""), "", "")
        parts = (_kernel_by_kernel(each) for each in rivals if len(each.kernels) > 1)
        yield f"{case} on {rivals[0].row.text('device')}", [_side_by_side(rivals), *parts]
