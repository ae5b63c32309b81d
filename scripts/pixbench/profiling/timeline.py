"""Traces an operation's variants with Nsight Systems, and prints a line for each case."""

from __future__ import annotations

import statistics
from pathlib import Path

from pixbench.profiling import command, counters, nsys, stored
from pixbench.profiling.nsys import Span
from pixbench.results import Row
from pixbench.text import NONE, Table, figure
from pixbench.tool import FailureError

HEADER = ("case", "work, us", "gaps, us", "by events, us", "floor, us", "kernels and copies, us")


def _gaps(run: list[Span]) -> int:
    """The time from its first start to its last end in which none of its work ran."""
    idle, busy_until = 0, min(each.start for each in run)
    for each in sorted(run, key=lambda each: each.start):
        idle += max(0, each.start - busy_until)
        busy_until = max(busy_until, each.end)
    return idle


def _runs(row: Row, own: Span, ranges: list[Span], work: list[Span]) -> list[list[Span]]:
    """The work of each launch of a case, or of each of its frames."""
    work = [each for each in work if own.start <= each.enqueued <= own.end]
    frames = sum(each.name == "frame" and own.start <= each.start <= own.end for each in ranges)
    count = frames or counters.REPEATS
    step, names = len(work) // count, [each.name for each in work]
    if not work or names != names[:step] * count:
        raise FailureError(f"{row.case}: its range does not hold {count} runs of the same kernels")
    return [work[at : at + step] for at in range(0, len(work), step)]


def _line(row: Row, timed: list[Row], runs: list[list[Span]]) -> list[str]:
    parts: dict[str, float] = {}
    for repeats in zip(*runs):
        us = statistics.median(each.end - each.start for each in repeats) / 1e3
        parts[repeats[0].name] = parts.get(repeats[0].name, 0) + us
    floor, twin = counters.timed_twin(row, timed)
    return [
        str(row.case),
        figure(sum(parts.values()), 4),
        figure(statistics.median(map(_gaps, runs)) / 1e3, 2),
        figure(twin.number("median_us"), 4) if twin else NONE,
        figure(floor, 4),
        " + ".join(f"{name[:40]} {figure(us)}" for name, us in parts.items()),
    ]


def describe(tool: str, report: Path, rows: list[Row]) -> str:
    ranges, work = nsys.read(tool, report)
    timed, unclaimed, lines = stored.timed_rows(report.parent), list(ranges), []
    for row in (row for row in rows if row.status == "ok"):
        own = next((each for each in unclaimed if each.name == counters.range_name(row)), None)
        if own is None:
            raise FailureError(f"{row.case}: the report has no range {counters.range_name(row)}")
        unclaimed.remove(own)
        lines.append(_line(row, timed, _runs(row, own, ranges, work)))
    return Table(HEADER, lines).plain()


def main() -> int:
    return command.run(command.Profiler("nsys", __doc__, "-timeline", nsys.collect, describe))
