"""scripts/plot."""

from __future__ import annotations

import argparse
from pathlib import Path

from pixbench import results, tool
from pixbench.drawing import gnuplot
from pixbench.plotting import gallery
from pixbench.plotting.plotter import Plotter
from pixbench.profiling import stored
from pixbench.report import document, layout


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Draws a run's charts as SVG and PNG, and writes its report, index.html."
    )
    parser.add_argument(
        "results", metavar="RESULTS_DIR", type=Path, help="a run's folder, or one of its CSV files"
    )
    parser.add_argument("plots", metavar="PLOTS_DIR", type=Path, help="made if it is not there")
    return parser.parse_args()


def _draw(sections: list[gallery.Section], folder: Path) -> tuple[str, int]:
    """Why there are no charts, if there are none, and the exit status."""
    if not gnuplot.installed():
        return gnuplot.MISSING, 0
    try:
        gnuplot.draw([each.chart for section in sections for each in section.exhibits], folder)
    except tool.FailureError as error:
        return f"left out the charts: {error}", error.status
    return "", 0


def report(run: results.Run, source: Path, folder: Path) -> int:
    """Of a run that was read from `source`. Returns the exit status."""
    profiles = stored.find(source, run)
    plotter = Plotter(stored.with_counters(run, profiles))
    tool.make_folder(folder)
    sections = gallery.sections(plotter)
    excuse, status = _draw(sections, folder)
    if excuse:
        tool.warn(excuse)
    drawn = [] if excuse else sections
    page = document.page(plotter, drawn, excuse, source, folder, profiles)
    print(f"The report is in {layout.write(page, folder)}")
    return status


def main() -> int:
    arguments = _arguments()
    return report(results.read_run(arguments.results), arguments.results, arguments.plots)
