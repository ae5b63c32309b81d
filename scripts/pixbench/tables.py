"""Regenerates the tables in README.md and docs/ from the published results.

A table stands between `<!-- table: KIND -->` and `<!-- end table -->`, each on a line of its own.
KIND is `headline`, `ladder OP [channels=N]`, `floor-share`, `library`, `range`, `ceilings`,
`frames` or `energy`. The first two, and the pages' charts, show the card that was run last.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from pixbench import catalogue, publishing
from pixbench.places import TOOLS
from pixbench.plotting import card, energy, frames, library, operation, ranking, span, words
from pixbench.plotting.headlines import FULL_SIZE, cold, full_size, headlines
from pixbench.results import Problem, Row, Run
from pixbench.text import NONE, Table, figure, percent, side_by_side, times
from pixbench.tool import InputError, warn

ODD_SIZE = "7679x4319"
LIBRARY_COLUMNS = {
    "packed": "layout=packed",
    "crop": "layout=crop",
    "border": "border=",
    "batch": "batch=",
}
NO_ROWS = "The published runs have no such rows."
MARKED = re.compile(r"^<!-- table: (.*) -->\n((?:(?!<!--).*\n)*<!-- end table -->)?", re.M)
CHART = re.compile(rf"\bplots/(?:{'|'.join(publishing.LABELS)})(?=/[\w-]+\.png\))")


def _time(row: Row | None) -> str:
    return figure(row.us) if row else NONE


def _ratio(slow: Row | None, fast: Row | None) -> str:
    return words.ratio(slow, fast, lambda r: times(r).replace("x", "×")) if slow and fast else NONE


def _headline_line(rows: Sequence[Row]) -> list[str]:
    p = rows[0].problem
    textbook = ranking.textbook(rows)
    peer, tuned = (ranking.fastest(rows, role) for role in ("peer", "tuned"))
    other = f" ({textbook.variant})" if textbook and textbook.variant != "naive" else ""
    return [
        words.case(p) + f", {p.size}" * (p.size != FULL_SIZE),
        _time(textbook) + other,
        f"{_time(peer)} ({peer.variant})" if peer else NONE,
        _time(tuned),
        _ratio(peer, tuned),
        percent(tuned.share if tuned else None),
        ranking.peers(row for row in rows if not peer or row.variant != peer.variant) or NONE,
    ]


def headline(run: Run) -> list[Table]:
    lines, peers = [], []
    for case in headlines(run):
        rows = [row for row in case if row.problem.size == full_size(case)]
        lines.append(_headline_line(rows))
        peers += [peer] if (peer := ranking.fastest(rows, "peer")) else []
    header = ["case", "naive, µs", "best peer, µs", "tuned, µs", "over the peer", "of the floor"]
    note = f"Medians on {run.device} with a cold L2, at 7680×4320 unless a size is named."
    return [
        Table([*header, "slower peers"], lines, [note, *words.differences(peers, with_op=True)])
    ]


def _ladder_rows(run: Run, op: str, channels: int) -> list[Row]:
    """The problems that the ladder ran in these channels, at the largest size that it did."""
    rows = [row for row in cold(run, op) if row.problem.channels == channels]
    if not rows:
        raise InputError(f"{run.label} has no cold rows of {op!r}")
    size = full_size([row for row in rows if row.role == "ladder"] or rows)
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
    notes = [f"Medians in µs on {run.device}: {words.setting(rows[0].problem, *free)}."]
    if usual:
        notes.append(f"Each is the faster block shape, which is {usual} unless another is named.")
    return [Table([op, *_columns(list(problems))], lines, notes + words.differences(rows))]


def _tuned(run: Run, op: str) -> dict[Problem, Row]:
    rows = [row for row in cold(run, op) if row.role == "tuned"]
    sizes = (full_size([row for row in rows if row.problem.size != ODD_SIZE]), ODD_SIZE)
    return {row.problem: row for row in rows if row.problem.size in sizes}


def _share(row: Row | None) -> str:
    if row and row.share:
        return f"{100 * row.share:.1f}%"
    return row.status if row and row.status != "ok" else NONE


def _scene(problem: Problem) -> str:
    plain = problem.input == "noise"
    return words.setting(problem, "radius", "size", "cache", *["input"] * plain)


def _shares_by_radius(runs: Sequence[Run], op: str) -> Table:
    found = [(run, _tuned(run, op)) for run in runs]
    windows = {p.radius: words.window(p) for _, rows in found for p in rows}
    radii, lines = sorted(windows), []
    for run, rows in found:
        for scene in sorted({p._replace(radius=0) for p in rows}, key=lambda p: (-p.pixels, p)):
            cells = (_share(rows.get(scene._replace(radius=radius))) for radius in radii)
            lines.append([_scene(scene), run.label, scene.size, *cells])
    return Table([op, "card", "size", *(windows[radius] for radius in radii)], lines)


def _shares_by_card(runs: Sequence[Run], ops: Sequence[str]) -> Table:
    sizes = {p.size: p.pixels for run in runs for op in ops for p in _tuned(run, op)}
    columns = [(run, size) for run in runs for size in sorted(sizes, key=lambda s: -sizes[s])]
    lines = []
    for op in ops:
        rows = {(r.label, p.size, _scene(p)): row for r in runs for p, row in _tuned(r, op).items()}
        for scene in sorted({key[2] for key in rows}):
            cells = (_share(rows.get((run.label, size, scene))) for run, size in columns)
            lines.append([f"{op}, {scene}", *cells])
    return Table(["case", *(f"{run.label}, {size}" for run, size in columns)], lines)


def floor_share(runs: Sequence[Run]) -> list[Table]:
    """A table for each operation that has a radius, and one for the rest."""
    known = dict.fromkeys(op.name for run in runs for op in operation.operations(run))
    problems = {op: [p for run in runs for p in _tuned(run, op)] for op in known}
    ops = [op for op in known if problems[op]]
    windowed = [op for op in ops if any(p.radius for p in problems[op])]
    tables = [_shares_by_radius(runs, op) for op in windowed]
    if rest := [op for op in ops if op not in windowed]:
        tables.append(_shares_by_card(runs, rest))
    cards = "; ".join(f"{run.label} is {run.device}" for run in runs)
    tables[-1].notes.append(f"The floor's time over tuned's, with a cold L2. {cards}.")
    return tables


def _library_cells(kernel: library.Kernel) -> list[str]:
    costs = kernel.costs
    worst = (
        max((cost for p, cost in costs.items() if p.choices.startswith(kind)), default=None)
        for kind in LIBRARY_COLUMNS.values()
    )
    return [_time(kernel.usual), *(f"{c:.2f}" if c else NONE for c in worst)]


def library_costs(runs: Sequence[Run]) -> list[Table]:
    cards = [
        (
            run.label,
            {words.case(each.problem): _library_cells(each) for each in library.kernels(run)},
        )
        for run in runs
    ]
    return [side_by_side("case", ["µs", *LIBRARY_COLUMNS], cards)]


def _span_cells(own: span.Span) -> list[str]:
    step, lead = own.steepest(), own.least_lead()
    return [
        f"{_time(own.tuned[-1])} at {words.window(own.tuned[-1].problem)}",
        f"{words.factor(step[0])} to r={step[1]}" if step else NONE,
        f"{words.factor(lead[0])} at r={lead[1].problem.radius} ({lead[1].variant})"
        if lead
        else NONE,
    ]


def ranges(runs: Sequence[Run]) -> list[Table]:
    lines = [
        [words.case(own.problem._replace(radius=0)), run.label, own.problem.size, *_span_cells(own)]
        for run in runs
        for own in span.spans(run)
    ]
    header = ["case", "card", "size", "largest window, µs", "steepest step", "least lead"]
    note = (
        f"A step is one more unit of radius, from {span.SMALL_RADIUS} on, where tuned changes "
        "kernel. The lead is the time of the best peer in C over tuned's, in runs of the latest "
        "published commit."
    )
    return [Table(header, lines, [note])]


OF_ALL_CARDS: dict[str, Callable[[Sequence[Run]], list[Table]]] = {
    "floor-share": floor_share,
    "library": library_costs,
    "range": ranges,
    "ceilings": lambda runs: [card.table(runs, [run.device for run in runs])],
    "frames": lambda runs: [frames.table(runs)],
    "energy": lambda runs: [energy.of_frames(runs), energy.of_kernels(runs)],
}


def render(kind: str, runs: Sequence[Run]) -> str:
    if asked := re.fullmatch(r"ladder (\w+)(?: channels=(\d+))?", kind):
        tables = ladder(publishing.latest(runs), asked[1], asked[2])
    elif kind == "headline":
        tables = headline(publishing.latest(runs))
    elif kind in OF_ALL_CARDS:
        tables = OF_ALL_CARDS[kind](runs)
    else:
        raise InputError(f"there is no table {kind!r}; see --help")
    return "\n\n".join(table.markdown() for table in tables if table.rows) or NO_ROWS


def fill(page: Path, runs: Sequence[Run]) -> str:
    def table(match: re.Match[str]) -> str:
        if not match[2]:
            raise InputError(f"{page}: the table {match[1]!r} has no <!-- end table -->")
        return f"<!-- table: {match[1]} -->\n\n{render(match[1], runs)}\n\n<!-- end table -->"

    text = MARKED.sub(table, page.read_text(encoding="utf-8"))
    return CHART.sub(f"plots/{publishing.latest(runs).label}", text)


def main() -> int:
    root = TOOLS.parent
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pages", type=Path, nargs="*", metavar="PAGE", help="(README.md and docs/**/*.md)")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--check", action="store_true", help="change nothing; exit 1 if a table is out of date")
    mode("--print", metavar="KIND", help="show one table, such as 'ladder blur'")
    mode("--draw", action="store_true", help="also redraw plots/ and docs/cards/, beside DIR")
    add("--results", type=Path, default=root / "results", metavar="DIR", help="holds the runs")
    args = parser.parse_args()
    runs = publishing.read(args.results)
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
    return 1 if args.check and stale else 0
