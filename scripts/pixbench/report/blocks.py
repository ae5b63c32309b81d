"""The findings on the shape of a block."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator, Sequence

from pixbench.plotting import ranking, shapes, words
from pixbench.plotting.operation import Operation, block_pairs
from pixbench.report.row_pairs import Finding, RowPair, extremes, mean, profiled, tally
from pixbench.results import Row
from pixbench.text import NONE, Table, figure, percent


def _explanation(
    pairs: Sequence[tuple[Row, Row]], column: str, show: Callable[[float], str]
) -> str:
    """The column's mean under each block."""
    known = [pair for pair in pairs if all(row.number(column) is not None for row in pair)]
    means = (statistics.fmean(row.number(column) or 0 for row in side) for side in zip(*known))
    return " / ".join(map(show, means)) or NONE


def blocks(ops: Sequence[Operation]) -> Iterator[Finding]:
    pairs = block_pairs([row for op in ops for row in op.along("radius")])
    if not pairs:
        return
    first, second = (row.case.block for row in pairs[0])
    row_pairs = {rival: RowPair(base, rival) for rival, base in pairs}
    lines = []
    for (op, name), rows in ranking.group(row_pairs, lambda row: (row.op, words.name(row))).items():
        each = [row_pairs[row] for row in rows]
        wins = " / ".join(
            str(sum(row_pair.outcome == kind for row_pair in each)) for kind in (1, -1)
        )
        sides = [(row_pair.rival, row_pair.base) for row_pair in each]
        occupancy = _explanation(sides, "occupancy", percent)
        halo = _explanation(sides, "halo_overhead", lambda value: figure(value, 2))
        lines.append([f"{op} {name}", mean(each), wins, occupancy, halo])
    every = list(row_pairs.values())
    counted = (RowPair(base, rival) for rival, base in block_pairs(profiled(ops)))
    yield Finding(
        f"{first} against {second}",
        f"Against {second}, {first} is {tally(every)}.",
        Table(
            ["", f"speed of {first}", "wins", "occupancy", "halo"],
            lines,
            [
                f"Means over the radii. Pairs read {first} / {second}. Halo is the extra pixels "
                "loaded for each one written."
            ],
        ),
        list(dict.fromkeys([*extremes(every), *counted])),
    )


def _against_classic(rows: Sequence[Row]) -> list[RowPair | None]:
    """The best shape of a map against each classic block."""
    timed = {row.case.block: row for row in rows if row.timed}
    best = shapes.fastest(rows)
    return [
        RowPair(timed[block], best) if block in timed else None for block in ranking.CLASSIC_BLOCKS
    ]


def _spread(rows: Sequence[Row]) -> RowPair:
    """The best shape of a map against the worst."""
    return RowPair(
        max((row for row in rows if row.timed), key=lambda r: r.us), shapes.fastest(rows)
    )


def _shape_line(rows: Sequence[Row]) -> list[str]:
    worst, best = _spread(rows)
    return [
        f"{best.op} {words.name(best)}",
        words.setting(best.problem, "cache", "mask", *["input"] * (best.problem.input == "noise")),
        best.case.block,
        figure(best.us),
        *(words.ratio(*row_pair) if row_pair else NONE for row_pair in _against_classic(rows)),
        f"{words.ratio(worst, best)} ({worst.case.block})",
    ]


def best_shapes(ops: Sequence[Operation]) -> Iterator[Finding]:
    maps = [rows for op in ops for rows in op.maps]
    if not maps:
        return
    usual = [row_pair for rows in maps if (row_pair := _against_classic(rows)[0])]
    spread = [*map(_spread, maps)]
    text = f"Against {ranking.CLASSIC_BLOCKS[0]}, the best is {tally(usual)}." if usual else ""
    gains = [row_pair for row_pair in extremes(usual)[:1] if row_pair.outcome]
    yield Finding(
        "The best block shape",
        text,
        Table(
            ["", "case", "best", "µs", *ranking.CLASSIC_BLOCKS, "worst"],
            [*map(_shape_line, maps)],
            ["The last three columns give their time over that of the best shape."],
        ),
        list(dict.fromkeys([*gains, *extremes(spread)[:1]])),
    )
