"""Compares each later run with the first, case by case."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import results
from pixbench.comparing import charts, costs, export, gate, guide, listing, pairs
from pixbench.comparing.pairs import Comparison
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
    add("first", type=Path, metavar="A", help="the baseline: a folder of results, or one CSV")
    add("later", type=Path, metavar="B", nargs="*", help="the runs to compare with it")
    add("--format", type=str.lower, choices=FORMATS, default="table", help="(table)")
    add("--summary", action="store_true", help="only the geometric means and the totals")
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
    return [replace(r, rows=[row for row in r.rows if {*wanted} & {*names_of(row)}]) for r in runs]


def why_empty(comparison: Comparison) -> str | None:
    """A comparison of nothing must not pass for one that found nothing."""
    if comparison.pairs or comparison.gaps_of(pairs.BROKEN):
        return None
    old, new = runs = comparison.before, comparison.after
    firsts = (next((str(row.case) for row in run.rows if row.timed), "none") for run in runs)
    return (
        f"no case is timed in both {old.label} and {new.label}; "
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


def publish(comparisons: Sequence[Comparison], folder: Path, with_page: bool) -> None:
    summary = listing.markdown(comparisons, summary=True)
    with drafts(folder) as scratch:
        (scratch / "comparison.md").write_text(summary, encoding="utf-8", errors="backslashreplace")
    runs = [comparisons[0].before, *(each.after for each in comparisons)]
    drawn = [*charts.charts(comparisons), *charts.streams(runs if with_page else [])]
    if not gnuplot.installed():
        warn(gnuplot.MISSING)
        drawn = []
    elif drawn:
        gnuplot.draw(drawn, folder)
        warn(f"the chart is in {folder / drawn[0].name}.png")
    else:
        warn("left out the charts: no image operation is timed in two of the runs")
    if not with_page:
        return
    if guide.may_replace(folder / layout.FILE):
        warn(f"the page is in {layout.write(guide.page(runs, drawn, folder), folder)}")
    else:
        warn(f"left out the page: {folder / layout.FILE} is another page, such as a run's report")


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
    sys.stdout.write(FORMATS[args.format](comparisons, args.summary))
    sys.stdout.flush()
    empty = list(filter(None, map(why_empty, comparisons)))
    if args.plots and len(empty) < len(comparisons):
        publish(comparisons, args.plots, with_page=not args.versus)
    gated = comparisons if args.strict or args.fail_slower is not None else []
    failing = [each for each in gated if not gate.passes(each, args.fail_slower, args.strict)]
    if empty and not (args.strict and failing):
        raise InputError(one_line(empty[0]))
    return 1 if failing else 0
