"""Where the time of an operation in stages goes."""

from __future__ import annotations

from collections.abc import Iterator

from pixbench import catalogue
from pixbench.drawing import bars
from pixbench.drawing.axes import Axis
from pixbench.drawing.bars import Bar, Group
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import Row
from pixbench.text import percent


def _stage(plotter: Plotter, whole: Row, stage: catalogue.Facts) -> Row | None:
    """The stage's row for the same image, at its best block."""
    every = (row for op in plotter.operations if op.name == stage.name for row in op.rows)
    rows = [row for row in every if row.timed and row.variant == stage.stage]
    same = [row for row in rows if row.problem == whole.problem._replace(op=stage.name)]
    alike = [
        row for row in rows if row.problem.cache == whole.problem.cache and not row.walks_image
    ]
    return ranking.fastest(same or alike)


def stages(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    rows = ranking.best_blocks(op.along())
    staged = ranking.textbook(rows)
    chain = [
        s for s in catalogue.operations().values() if s.stage and s.command == op.facts.command
    ]
    if op.facts.stage or not chain or staged is None:
        return
    parts = [row for row in (_stage(plotter, staged, stage) for stage in chain) if row]
    if len(parts) < len(chain):
        return
    total, start, steps = sum(row.us for row in parts), 0.0, []
    for row in parts:
        text = f"{words.micros(row.us)}, {percent(row.us / total)}"
        steps.append(Bar(f"{row.op} {row.variant}", plotter.style(row), row.us, text, start))
        start += row.us
    wholes = [
        Bar(words.name(r), plotter.style(r), r.us, words.micros(r.us), 0, r.floor, r.approximate)
        for r in rows
    ]
    fused = ["tuned is fused"] if ranking.fastest(rows, "tuned") else []
    groups = [
        Group(steps, ["the stages", "each timed alone", f"sum {words.micros(total)}"]),
        Group(wholes, ["the whole", *fused]),
    ]
    extra = "Shorter is faster." + " The black stroke is the floor." * bool(staged.floor)
    heading = plotter.heading(op, "stages", "where the time goes", extra=extra)
    yield Exhibit(
        bars.chart(heading, Axis("time (µs)"), groups),
        "The stages are laid end to end, above the chain timed as one. The fused kernel, "
        "tuned, never stores what the stages hand to each other. The sum need not "
        "equal the chain, in which a stage finds part of its input still in L2.",
    )
