"""Every chart that a run's rows allow, by the part of the report that shows it."""

from __future__ import annotations

from pixbench.plotting import card, curves, ladders, shapes
from pixbench.plotting.operation import wholes
from pixbench.plotting.plotter import Exhibit, Plotter

MAKERS = (ladders.ladder, curves.times, curves.every_radius, curves.throughput, shapes.maps)


def exhibits(plotter: Plotter) -> dict[str, list[Exhibit]]:
    return {
        "overview": list(ladders.overview(plotter)),
        **{
            plotter.anchor(op): [each for make in MAKERS for each in make(plotter, op)]
            for op in wholes(plotter.operations)
        },
        "ceilings": [*card.memory([plotter.run]), *card.roofline(plotter)],
    }
