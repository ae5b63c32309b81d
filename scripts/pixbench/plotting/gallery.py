"""Every chart that a run's rows allow, in the order of the report."""

from __future__ import annotations

from typing import NamedTuple

from pixbench.plotting import (
    card,
    frames,
    ladders,
    library,
    quality,
    radius,
    shapes,
    size,
    span,
    stages,
)
from pixbench.plotting.operation import Operation, headliners
from pixbench.plotting.plotter import Exhibit, Plotter


class Section(NamedTuple):
    anchor: str
    title: str
    exhibits: list[Exhibit]


def _operation(plotter: Plotter, op: Operation) -> Section:
    makers = [ladders.ladder, stages.stages, ladders.inputs, ladders.choices]
    if op.varies("radius"):
        makers += [radius.time, radius.speed_up, radius.share, radius.blocks]
    makers.append(shapes.maps)
    if op.on_cpu or op in headliners(plotter.operations):
        makers.append(size.throughput)
    makers += [quality.quality, card.roofline]
    exhibits = [exhibit for make in makers for exhibit in make(plotter, op)]
    return Section(f"op-{plotter.stem(op)}", op.name, exhibits)


def sections(plotter: Plotter) -> list[Section]:
    every = [
        Section("overview", "Overview", list(ladders.overview(plotter))),
        Section("frames", "Whole frames", list(frames.rates(plotter))),
        *(_operation(plotter, op) for op in plotter.operations),
        Section("range", "Every radius", list(span.times(plotter))),
        Section("library", "Layouts, borders and batches", list(library.costs(plotter))),
        Section("ceilings", "Ceilings", [*card.bandwidth(plotter), *card.transfers(plotter)]),
    ]
    return [section for section in every if section.exhibits]
