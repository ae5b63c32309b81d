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
from pixbench.plotting.studio import Exhibit, Studio


class Section(NamedTuple):
    anchor: str
    title: str
    exhibits: list[Exhibit]


def _operation(studio: Studio, op: Operation) -> Section:
    makers = [ladders.ladder, stages.stages, ladders.inputs, ladders.choices]
    if op.varies("radius"):
        makers += [radius.time, radius.speed_up, radius.share, radius.blocks]
    makers.append(shapes.maps)
    if op.on_cpu or op in headliners(studio.operations):
        makers.append(size.throughput)
    makers += [quality.quality, card.roofline]
    exhibits = [exhibit for make in makers for exhibit in make(studio, op)]
    return Section(f"op-{studio.stem(op)}", op.name, exhibits)


def sections(studio: Studio) -> list[Section]:
    every = [
        Section("overview", "Overview", list(ladders.overview(studio))),
        Section("frames", "Whole frames", list(frames.rates(studio))),
        *(_operation(studio, op) for op in studio.operations),
        Section("range", "Every radius", list(span.times(studio))),
        Section("library", "Layouts, borders and batches", list(library.costs(studio))),
        Section("ceilings", "Ceilings", [*card.bandwidth(studio), *card.transfers(studio)]),
    ]
    return [section for section in every if section.exhibits]
