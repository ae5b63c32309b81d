"""What a card is, and the most that each of its parts can do."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from pixbench.plotting import ranking
from pixbench.results import Row, Run
from pixbench.text import Table, figure, side_by_side

# By probe, or by probe and variant: its line in the table, and the billions in that line's unit.
RATES = {
    "copy": ("DRAM copy, GB/s", 1),
    "read": ("DRAM read, GB/s", 1),
    "write": ("DRAM write, GB/s", 1),
    "l2": ("L2 read, GB/s", 1),
    "shared": ("shared memory, GB/s", 1),
    "fma": ("FP32 multiply-add, TFLOP/s", 1e3),
    "tensor": ("FP16 on the tensor cores, TFLOP/s", 1e3),
    "int8": ("INT8 on the tensor cores, TOP/s", 1e3),
    "issue": ("warp instructions, billion/s", 1),
    "atomic global": ("global atomics, billion/s", 1),
    "atomic shared": ("shared atomics, billion/s", 1),
    "texture": ("bilinear fetches, billion/s", 1),
    **{
        f"{probe} {memory}": (f"PCIe {probe}, {memory}, GB/s", 1)
        for probe in ("upload", "download")
        for memory in ("pinned", "pageable")
    },
}
IN_L2 = 0.25  # of its size: a working set that stays in L2, also where L2 has two partitions


def probes(run: Run, name: str) -> list[Row]:
    """Of a probe, or of a probe and variant. They are cold where there is a choice."""
    op, _, variant = name.partition(" ")
    rows = [row for row in run.probes(op) if variant in ("", row.variant)]
    return [row for row in rows if row.problem.cache == "cold"] or rows


def rate_of(row: Row) -> float:
    """Billions of operations a second, or else of bytes."""
    return row.rate("flops") or row.rate("bytes")


def rate(run: Run, name: str) -> float | None:
    """The best at the largest size, where caches help least. L2's is the largest that it holds."""
    most = run.largest("l2_bytes") * IN_L2 if name == "l2" else math.inf
    rates = ((r.problem.pixels, rate_of(r)) for r in probes(run, name) if r.problem.pixels <= most)
    return max(rates, default=(0, None))[1] or None


def by_working_set(rows: Iterable[Row]) -> dict[int, Row]:
    """The fastest row of each, from the smallest."""
    sizes = ranking.group(rows, lambda row: row.problem.pixels)
    return {size: min(sizes[size], key=lambda row: row.us) for size in sorted(sizes)}


def _latencies(run: Run) -> Iterator[tuple[str, Row]]:
    """L1 is the smallest working set, and DRAM the largest if it is far beyond L2."""
    yield from (("shared memory", row) for row in probes(run, "latency shared")[:1])
    if rows := by_working_set(probes(run, "latency global")):
        l2, least, most = run.largest("l2_bytes"), min(rows), max(rows)
        held = max((size for size in rows if least < size <= l2 * IN_L2), default=0)
        sizes = {"L1": least, "L2": held, "DRAM": most * (most >= 2 * l2)}
        yield from ((level, rows[size]) for level, size in sizes.items() if size)


def figures(run: Run) -> dict[str, str]:
    found = {line: (rate(run, name) or 0) / unit for name, (line, unit) in RATES.items()}
    found.update({f"{n} latency, ns": row.number("latency_ns") or 0 for n, row in _latencies(run)})
    found["empty launch, µs"] = run.launch or 0
    return {line: figure(value) for line, value in found.items() if value}


def table(runs: Sequence[Run]) -> Table:
    cards = [(run.name, {line: [text] for line, text in figures(run).items()}) for run in runs]
    return side_by_side("ceiling", [""], cards, ["A copy counts the bytes read and written."])


def specification(run: Run) -> dict[str, str]:
    """Empty where the rows do not tell."""

    def shown(value: float | None, unit: str) -> str:
        return f"{value:,.{0 if value >= 10 else 1}f} {unit}" if value else ""

    used, all_sms = run.largest("sms"), run.largest("card_sms")
    return {
        "arch": run.values("arch"),
        "SMs": f"{used:g}" * bool(used) + f" of {all_sms:g}" * (used < all_sms),
        "clock": shown(run.largest("max_clock_mhz") or run.largest("sm_clock_mhz"), "MHz"),
        "L2": shown(run.largest("l2_bytes") / 2**20, "MiB"),
        "DRAM copy": shown(rate(run, "copy"), "GB/s"),
        "PCIe": run.values("pcie"),
        "power limit": shown(run.largest("power_limit_w"), "W"),
    }
