"""Ranks runs on the headline cases, or compares each later run with the first, case by case."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import published, results
from pixbench.comparing import charts, costs, export, gate, guide, listing, pairs
from pixbench.comparing.pairs import Comparison
from pixbench.comparing.scoreboard import Board
from pixbench.drawing import gnuplot
from pixbench.report import layout
from pixbench.results import Row, Run
from pixbench.text import one_line
from pixbench.tool import InputError, drafts, make_folder, warn

EPILOG = """Exit status: 0, or 1 where --fail-slower or --strict finds a fault, or 2 for bad
usage, bad input or runs that share no case."""
FORMATS = {"table": listing.plain, "markdown": listing.markdown, "csv": export.as_csv}
# The names under which each filter knows a row.
FILTERS: dict[str, Callable[[Row], tuple[str, ...]]] = {
    "op": lambda row: (row.op,),
    "variant": lambda row: (row.variant,),
    "size": lambda row: (row.problem.size, f"{row.problem.width}x{row.problem.height}"),
}


def _percent(text: str) -> float:
    try:
        value = float(text.strip().rstrip("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage of 0 or more, such as 2.5")
    return value


def _names(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names:
        raise argparse.ArgumentTypeError("the list is empty")
    return names


def _two_names(text: str) -> list[str]:
    names = _names(text)
    if len(names) != 2:
        raise argparse.ArgumentTypeError("name two variants, the baseline first, as in npp,tuned")
    return names


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=EPILOG, allow_abbrev=False)
    add = parser.add_argument
    add(
        "first",
        type=Path,
        metavar="A",
        help="the baseline: a folder of results, one CSV, or a published run",
    )
    add(
        "later",
        type=Path,
        metavar="B",
        nargs="*",
        help="the other runs; `published` is all of those",
    )
    add("--format", type=str.lower, choices=FORMATS, default="table", help="(table)")
    detail = parser.add_mutually_exclusive_group().add_argument
    detail("--all", action="store_true", help="a line for each case, instead of the scoreboard")
    detail("--summary", action="store_true", help="each variant's geometric mean, and the totals")
    add(
        "--fail-slower",
        type=_percent,
        metavar="PERCENT",
        help="exit 1 if a case is slower by this much or more, or was right and is now wrong",
    )
    add(
        "--strict",
        action="store_true",
        help="exit 1 if a case that A timed is skipped or missing in B, or any row of B is wrong",
    )
    add(
        "--versus",
        type=_two_names,
        metavar="OLD,NEW",
        help="set variant NEW of B against variant OLD of A; without B, both are from A",
    )
    add("--plots", type=Path, metavar="DIR", help="write the page, charts and comparison.md there")
    add(
        "--price",
        type=costs.parse,
        action="extend",
        default=[],
        metavar="LABEL=PRICE",
        help="what an hour of a run's card costs, as in h100=2.50, for the cost of frames",
    )
    for name in FILTERS:
        add(f"--{name}", type=_names, action="extend", metavar="LIST", help=f"only these {name}s")
    args = parser.parse_intermixed_args()
    if not args.later and not args.versus:
        parser.error("name a run to compare with the first, or two variants with --versus")
    if args.price and (args.versus or (args.format == "csv" and not args.plots)):
        parser.error(
            "--price shows in tables and pages of whole runs, not under --versus or in CSV"
        )
    return args


def read_runs(paths: Sequence[Path]) -> list[Run]:
    """Each under a label of its own: its name, or else a relative path, or else its place too."""
    paths = published.resolve(paths)
    runs = [results.read_run(path) for path in paths]
    choices = (
        [run.label for run in runs],
        [run.label if path.is_absolute() else str(path) for run, path in zip(runs, paths)],
        [f"{run.label} ({place})" for place, run in enumerate(runs, 1)],
    )
    labels = next(labels for labels in choices if len(set(labels)) == len(runs))
    return [Run(label, run.rows) for label, run in zip(labels, runs)]


def select(runs: Sequence[Run], axis: str, wanted: Sequence[str]) -> list[Run]:
    names_of = FILTERS[axis]
    known = {names_of(row) for run in runs for row in run.rows}
    for name in wanted:
        if not any(name in names for names in known):
            choices = ", ".join(sorted(names[0] for names in known))
            raise InputError(f"--{axis}: no row has {name!r}; the rows have {choices}")
    kept = ([row for row in run.rows if {*wanted} & {*names_of(row)}] for run in runs)
    return [replace(r, rows=rows, unfiltered=r.unfiltered or r) for r, rows in zip(runs, kept)]


def why_empty(comparison: Comparison) -> str | None:
    """A comparison of nothing must not pass for one that found nothing."""
    if comparison.pairs or comparison.gaps_of(pairs.BROKEN):
        return None
    old, new = runs = comparison.before, comparison.after
    firsts = (next((str(row.case) for row in run.rows if row.timed), "none") for run in runs)
    return (
        f"no case is timed in both {old.name} and {new.name}; "
        f"their first timed cases are: {'; '.join(firsts)}"
    )


def versus(runs: Sequence[Run], old: str, new: str) -> list[Run]:
    """The first run's `old`, and each later run's `new`, in the operations that have both."""
    first, *later = runs
    later = later or [first]
    sides = select([first], "variant", [old]), select(later, "variant", [new])
    old_ops, new_ops = ({row.op for run in side for row in run.rows} for side in sides)
    if not (ops := old_ops & new_ops):
        raise InputError(f"--versus: no operation has both {old} and {new}")
    name = f"{new} vs {old}"
    return [
        pairs.stand_in(first, old, name, ops),
        *(pairs.stand_in(r, new, name, ops) for r in later),
    ]


def publish(comparisons: Sequence[Comparison], board: Board | None, folder: Path) -> None:
    """Two variants have no scoreboard, and so no page."""
    summary = _markdown(board) + listing.markdown(comparisons, summary=True)
    with drafts(folder) as scratch:
        (scratch / "comparison.md").write_text(summary, encoding="utf-8", errors="backslashreplace")
    if board is None:
        return
    drawn = list(charts.exhibits(board)) if gnuplot.installed() else []
    if drawn:
        gnuplot.draw([each.chart for each in drawn], folder)
    elif not gnuplot.installed():
        warn(gnuplot.MISSING)
    if guide.may_replace(folder / layout.FILE):
        page = guide.page(board, comparisons, drawn, folder)
        warn(f"the page is in {layout.write(page, folder)}")
    else:
        warn(f"left out the page: {folder / layout.FILE} is another page, such as a run's report")


def _markdown(board: Board | None) -> str:
    if not (board and board.scores):
        return ""
    return f"## Scoreboard\n\n{board.cards().markdown()}\n\n{board.cases().markdown()}\n\n"


def _output(
    args: argparse.Namespace, comparisons: Sequence[Comparison], board: Board | None
) -> str:
    """Runs that share no case of the scoreboard get the summary in its place."""
    if args.format == "table" and board and not (args.all or args.summary):
        return (
            guide.terminal(board, comparisons) if board.scores else listing.plain(comparisons, True)
        )
    first = _markdown(board) if args.format == "markdown" else ""
    return first + FORMATS[args.format](comparisons, args.summary)


def main() -> int:
    args = parse()
    runs = costs.priced(read_runs([args.first, *args.later]), args.price)
    for axis in FILTERS:
        if wanted := getattr(args, axis):
            runs = select(runs, axis, wanted)
    if args.versus:
        runs = versus(runs, *args.versus)
    comparisons = [pairs.join(runs[0], run) for run in runs[1:]]
    if args.plots:
        make_folder(args.plots)
    board = None if args.versus else Board(runs)
    sys.stdout.write(_output(args, comparisons, board))
    sys.stdout.flush()
    empty = list(filter(None, map(why_empty, comparisons)))
    if args.plots and len(empty) < len(comparisons):
        publish(comparisons, board, args.plots)
    gated = comparisons if args.strict or args.fail_slower is not None else []
    failing = [each for each in gated if not gate.passes(each, args.fail_slower, args.strict)]
    if empty and not (args.strict and failing):
        raise InputError(one_line(empty[0]))
    return 1 if failing else 0
