"""scripts/plot."""

from __future__ import annotations

import argparse
from pathlib import Path

from pixbench import published, results, tool
from pixbench.drawing import gnuplot
from pixbench.plotting import gallery
from pixbench.plotting.plotter import Plotter
from pixbench.report import document, layout, summary


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Draws a run's charts as SVG and PNG, and writes its report, index.html."
    )
    parser.add_argument(
        "results", metavar="RESULTS_DIR", type=Path, help="a run's folder, or one of its CSV files"
    )
    parser.add_argument("plots", metavar="PLOTS_DIR", type=Path, help="made if it is not there")
    parser.add_argument(
        "--summary",
        action="store_true",
        help="also print the ceilings, the headline cases, and the card beside the published ones",
    )
    return parser.parse_args()


def _draw(charts: list[gnuplot.Chart], folder: Path) -> tuple[str, int]:
    """Why there are no charts, if there are none, and the exit status."""
    if not gnuplot.installed():
        return gnuplot.MISSING, 0
    try:
        gnuplot.draw(charts, folder)
    except tool.FailureError as error:
        return f"left out the charts: {error}", error.status
    return "", 0


def report(run: results.Run, source: Path, folder: Path, last_screen: str = "") -> int:
    """Of a run that was read from `source`. Returns the exit status."""
    plotter = Plotter(run)
    tool.make_folder(folder)
    exhibits = gallery.exhibits(plotter)
    excuse, status = _draw([each.chart for part in exhibits.values() for each in part], folder)
    if excuse:
        tool.warn(excuse)
    page = document.page(plotter, {} if excuse else exhibits, excuse, source, folder)
    print(f"{last_screen}The report is in {layout.write(page, folder)}")
    return status


def main() -> int:
    args = _arguments()
    run = results.read_run(args.results)
    wanted = args.summary and any(row.role != "cpu" for row in run.rows)
    screen = summary.screen(run, published.beside(args.results, run)) if wanted else ""
    return report(run, args.results, args.plots, screen)
