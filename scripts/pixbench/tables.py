"""Regenerates the tables in README.md and docs/ from the published results.

A table stands between `<!-- table: KIND -->` and `<!-- end table -->`, each on a line of its own.
KIND is `headline`, `ladder OP [channels=N]`, `floor-share`, `library`, `range`, `frames`,
`energy`, `scoreboard`, `speed-ups` or `ceilings`. The first five, and the pages' charts, show the
latest featured run. The next two show all the featured runs, and the last three every run.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import catalogue, published, publishing
from pixbench.comparing import limits
from pixbench.comparing.scoreboard import Board
from pixbench.places import TOOLS
from pixbench.plotting import (
    ceilings,
    energy,
    frames,
    headlines,
    library,
    operation,
    ranking,
    words,
)
from pixbench.plotting.headlines import at_full_size, cold
from pixbench.results import RANGE, Problem, Row, Run
from pixbench.text import NONE, Table, figure, percent
from pixbench.tool import InputError, warn

SMALL_RADIUS = 4  # up to here, one more is a large share of the window
NO_ROWS = "The published runs have no such rows."
MARKED = re.compile(r"^<!-- table: (.*) -->\n((?:(?!<!--).*\n)*<!-- end table -->)?", re.M)
CHART = re.compile(rf"\bplots/(?:{'|'.join(published.FEATURED)})(?=/[\w-]+\.png\))")


def _ladder_rows(run: Run, op: str, channels: int) -> list[Row]:
    """The problems that the ladder ran in these channels, at the largest size that it did."""
    rows = [row for row in cold(run, op) if row.problem.channels == channels]
    if not rows:
        raise InputError(f"{run.label} has no cold rows of {op!r}")
    size = at_full_size([row for row in rows if row.role == "ladder"] or rows)[0].problem.size
    rows = [row for row in rows if row.problem.size == size]
    climbed = {row.problem for row in rows if row.role == "ladder"}
    return [row for row in rows if row.problem in climbed] or rows


def _variant_cell(rows: Sequence[Row], usual_block: str) -> str:
    best = next(iter(ranking.best_blocks(rows)), None)
    if best is None:
        return rows[0].status if rows else NONE
    block = [] if best.case.block in ("auto", usual_block) else [best.case.block]
    quality = [f"{best.number('psnr_db'):.0f} dB"] if best.approximate else []
    return figure(best.us) + (f" ({', '.join(block + quality)})" if block or quality else "")


def _columns(problems: Sequence[Problem]) -> list[str]:
    """Each problem by what sets it apart from the others."""
    radii, inputs, masks = ({getattr(p, f) for p in problems} for f in ("radius", "input", "mask"))
    parts = (
        [words.window(p)] * (radii != {0})
        + [p.input] * (len(inputs) > 1)
        + [p.mask] * (len(masks) > 1)
        for p in problems
    )
    return [", ".join(each) or "time" for each in parts]


def ladder(run: Run, op: str, channels: str) -> list[Table]:
    rows = _ladder_rows(run, op, int(channels or catalogue.facts(op).channels[0]))
    problems = ranking.by_problem(rows)
    blocks = Counter(r.case.block for r in ranking.best_blocks(rows) if r.case.block != "auto")
    usual = max(sorted(blocks), key=lambda block: blocks[block], default="")
    lines = []
    for variant, own in ranking.group(ranking.in_order(rows), lambda row: row.variant).items():
        name = variant + words.APPROXIMATE * any(row.approximate for row in own)
        cells = (_variant_cell([row for row in own if row.problem == p], usual) for p in problems)
        lines.append([name, *cells])
    lines.append(["floor", *(figure(ranking.floor(each)) for each in problems.values())])
    free = ("radius", "mask", *["input"] * (len({p.input for p in problems}) > 1))
    notes = [f"Medians in µs on {run.card}: {words.setting(rows[0].problem, *free)}."]
    if usual:
        notes.append(f"Each is the faster block shape, which is {usual} unless another is named.")
    return [Table([op, *_columns(list(problems))], lines, notes + words.differences(rows))]


def _share(row: Row) -> str:
    return percent(row.share) if row.status == "ok" else row.status


def _shares(run: Run, ops: Sequence[str]) -> Table:
    """Of the usual definitions on noise: a line for each image, and a column for each window."""
    lines: dict[str, dict[int, str]] = {}
    windows = {}
    for op in ops:
        tuned = [row for row in cold(run, op) if row.role == "tuned" and not row.problem.choices]
        noise = [row for row in tuned if row.problem.input == "noise"]
        for p, (row, *_) in ranking.by_problem(at_full_size(noise)).items():
            image = f"{op}, {words.channels(p)}" + f", {p.size}" * (p.size != headlines.FULL_SIZE)
            lines.setdefault(image, {})[p.radius] = _share(row)
            windows[p.radius] = words.window(p) if p.radius else "share"
    radii = sorted(windows)
    cells = [[key, *(line.get(radius, NONE) for radius in radii)] for key, line in lines.items()]
    return Table(["case", *(windows[radius] for radius in radii)], cells)


def _chosen(run: Run, ops: Sequence[str]) -> Table:
    """A line for each case of the default sweep that has a choice, such as a type or a filter."""
    lines = []
    for op in ops:
        chosen = (row for row in cold(run, op) if row.problem.choices)
        for p, rows in ranking.by_problem(chosen).items():
            if tuned := next((row for row in rows if row.role == "tuned"), None):
                peer = ranking.fastest(rows, "peer")
                rival = f"{figure(peer.us)} ({peer.variant})" if peer else NONE
                time = figure(tuned.us) if tuned.timed else NONE
                lines.append([f"{op}, {words.brief(p)}", time, _share(tuned), rival])
    return Table(["case", "tuned, µs", "share", "best peer, µs"], lines)


def floor_share(run: Run) -> list[Table]:
    """A table for each operation that has a radius, one for the rest, and one for the choices."""
    ops = {op.name: op.focus.radius for op in operation.operations(run)}
    groups = [*([op] for op in ops if ops[op]), [op for op in ops if not ops[op]]]
    return [*(_shares(run, group) for group in groups), _chosen(run, list(ops))]


def streams(runs: Sequence[Run]) -> list[Table]:
    """At one size. The reports have the others."""
    focus = frames.focus(runs)
    kept = [replace(run, rows=[row for row in run.frames if row.problem == focus]) for run in runs]
    return [frames.table(kept)]


def scoreboard(runs: Sequence[Run]) -> list[Table]:
    board = Board(runs)
    return [board.cards()] if board.scores else []


def speed_ups(runs: Sequence[Run]) -> list[Table]:
    board = Board(runs)
    table = board.cases()
    table.notes += filter(None, (limits.accuracy(board.base, run) for run in board.others))
    return [table]


def _range_cells(rows: Sequence[Row]) -> list[str]:
    """Of one image's rows at every radius."""
    radii = {p.radius: each for p, each in ranking.by_problem(rows).items()}
    own, peers = (
        {radius: row for radius, each in radii.items() if (row := ranking.fastest(each, role))}
        for role in ("tuned", "peer")
    )
    steps = [(own[r].us / own[r - 1].us, r) for r in own if r > SMALL_RADIUS and r - 1 in own]
    leads = [(peers[r].us / own[r].us, r, peers[r].variant) for r in own if r in peers]
    return [
        f"{figure(own[max(own)].us)} at {words.window(own[max(own)].problem)}",
        f"{words.factor(max(steps)[0])} to r={max(steps)[1]}" if steps else NONE,
        "{} at r={} ({})".format(words.factor(min(leads)[0]), *min(leads)[1:]) if leads else NONE,
    ]


def ranges(run: Run) -> list[Table]:
    swept = (row for row in run.kernels if row.problem.sweep == RANGE and row.problem.radius)
    images = ranking.group(swept, lambda row: row.problem._replace(radius=0))
    lines = [
        [words.case(image), image.size, *_range_cells(rows)]
        for image, rows in sorted(images.items())
        if ranking.fastest(rows, "tuned")
    ]
    header = ["case", "size", "largest window, µs", "steepest step", "least lead"]
    note = (
        f"A step is one more unit of radius, from {SMALL_RADIUS} on, where tuned changes "
        "kernel. The lead is the time of the best peer in C over tuned's."
    )
    return [Table(header, lines, [note])]


OF_ALL: dict[str, Callable[[Sequence[Run]], list[Table]]] = {
    "scoreboard": scoreboard,
    "speed-ups": speed_ups,
    "ceilings": lambda runs: [ceilings.table(runs)],
}
OF_FEATURED: dict[str, Callable[[Sequence[Run]], list[Table]]] = {
    "frames": streams,
    "energy": lambda runs: [energy.of_frames(runs), energy.of_kernels(runs)],
}
OF_LATEST: dict[str, Callable[[Run], list[Table]]] = {
    "floor-share": floor_share,
    "library": lambda run: [library.table([run])],
    "range": ranges,
}


def render(kind: str, runs: Sequence[Run]) -> str:
    latest, ending = published.latest(runs), ""
    if asked := re.fullmatch(r"ladder (\w+)(?: channels=(\d+))?", kind):
        tables = ladder(latest, asked[1], asked[2])
    elif kind == "headline":
        tables = [headlines.table(latest, in_full=True)]
    elif kind in OF_LATEST:
        tables, ending = OF_LATEST[kind](latest), f"\n\nMeasured on {latest.card}."
    elif kind in OF_ALL:
        tables = OF_ALL[kind](runs)
    elif kind in OF_FEATURED:
        tables = OF_FEATURED[kind](published.featured(runs))
    else:
        raise InputError(f"there is no table {kind!r}; see --help")
    text = "\n\n".join(table.markdown() for table in tables if table.rows)
    return text + ending if text else NO_ROWS


def fill(page: Path, runs: Sequence[Run]) -> str:
    def table(match: re.Match[str]) -> str:
        if not match[2]:
            raise InputError(f"{page}: the table {match[1]!r} has no <!-- end table -->")
        return f"<!-- table: {match[1]} -->\n\n{render(match[1], runs)}\n\n<!-- end table -->"

    text = MARKED.sub(table, page.read_text(encoding="utf-8"))
    return CHART.sub(f"plots/{published.latest(runs).label}", text)


def main() -> int:
    root = TOOLS.parent
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pages", type=Path, nargs="*", metavar="PAGE", help="(README.md and docs/**/*.md)")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--check", action="store_true", help="change nothing; exit 1 if a table is out of date")
    mode("--print", metavar="KIND", help="show one table, such as 'ladder blur'")
    mode("--draw", action="store_true", help="also redraw plots/ and docs/cards/, beside DIR")
    mode("--contribute", metavar="LABEL", help="check that run, publish it, and stage it in git")
    add("--results", type=Path, default=root / "results", metavar="DIR", help="holds the runs")
    args = parser.parse_args()
    if args.contribute is not None:
        publishing.contribute(args.results, args.contribute)
    runs = published.read(args.results)
    if args.print is not None:
        print(render(args.print, runs))
        return 0
    pages = args.pages or [root / "README.md", *sorted(root.glob("docs/**/*.md"))]
    filled = {page: fill(page, runs) for page in pages}
    stale = [page for page in pages if filled[page] != page.read_text(encoding="utf-8")]
    if args.draw:
        publishing.draw(runs, args.results, args.results.parent)
    for page in stale:
        if args.check:
            warn(f"{page} is out of date; run scripts/tables")
        else:
            page.write_text(filled[page], encoding="utf-8")
            print(f"updated {page}")
    if args.contribute is not None:
        publishing.stage(args.results, stale)
        print(f"The rows of {args.contribute} are staged. Commit them, and open a pull request.")
    return 1 if args.check and stale else 0
