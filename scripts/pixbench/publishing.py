"""The published runs, and their reports and comparison."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pixbench import results
from pixbench.comparing import command as compare
from pixbench.comparing import pairs
from pixbench.drawing import gnuplot
from pixbench.plotting import command as plot
from pixbench.results import Run
from pixbench.tool import FailureError, make_folder

LABELS = ("h100", "h200")


def latest(runs: Sequence[Run]) -> Run:
    """The run that the manual's single-card tables and charts show."""
    return max(runs, key=lambda run: max(row.text("started") for row in run.rows))


def _without_peers(run: Run) -> Run:
    return replace(run, rows=[row for row in run.rows if row.role != "peer"])


def read(folder: Path) -> list[Run]:
    """Peers get faster with the code that calls them, so a lead over those of an earlier commit may
    be false. Only runs of the latest run's commit keep theirs."""
    runs = [results.read_run(folder / label) for label in LABELS]
    commit = latest(runs).values("commit")
    return [run if run.values("commit") == commit else _without_peers(run) for run in runs]


def draw(runs: Sequence[Run], folder: Path, root: Path) -> None:
    """Of the runs in `folder`: root/plots/LABEL for each, and root/docs/cards for all."""
    if not gnuplot.installed():
        raise FailureError(gnuplot.MISSING)
    for run in runs:
        plots = root / "plots" / run.label
        for chart in (*plots.glob("*.png"), *plots.glob("*.svg")):
            chart.unlink()
        if plot.report(run, folder / run.label, plots):
            raise FailureError(f"{plots} has no charts")
    first, *later = map(_without_peers, runs)
    make_folder(root / "docs/cards")
    compare.publish([pairs.join(first, run) for run in later], root / "docs/cards", with_page=True)
