"""Bar charts of the variants of one problem: the overview, and each operation's ladder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pixbench.drawing import bars
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.bars import Bar, Group
from pixbench.drawing.gnuplot import Chart
from pixbench.drawing.page import Heading
from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation, stages, wholes
from pixbench.plotting.plotter import Exhibit, Plotter
from pixbench.results import Row
from pixbench.text import percent


class Race(NamedTuple):
    """Timed rows of one problem."""

    rows: Sequence[Row]
    left: Sequence[str]


def _leads(rows: Sequence[Row]) -> list[str]:
    """The speed of `tuned` over its rivals'."""
    tuned = ranking.fastest(rows, "tuned")
    rivals = filter(None, (ranking.textbook(rows), ranking.fastest(rows, "peer")))
    if not tuned or ranking.noisy(tuned):
        return []
    return [f"{words.ratio(r, tuned)} {r.variant}" for r in rivals if not ranking.noisy(r)]


def _group(plotter: Plotter, race: Race, floor: float | None, blocks: bool) -> Group:
    """Lengths are speeds: shares of the floor where there is one."""

    def bar(row: Row) -> Bar:
        speed = 100 * floor / row.us if floor else row.problem.pixels / row.us
        name, style = words.name(row, blocks), plotter.style(row)
        share = f", {percent(speed / 100)}" if floor and row.role in ("tuned", "user") else ""
        share += f", {row.number('psnr_db'):.0f} dB" if row.approximate else ""
        return Bar(name, style, speed, words.micros(row.us) + share, row.approximate)

    left = [*filter(None, race.left), *([f"floor {words.micros(floor)}"] if floor else [])]
    return Group([bar(row) for row in race.rows], left, _leads(race.rows))


def _chart(
    plotter: Plotter, heading: Heading, races: Sequence[Race], blocks: bool = False, zoom: int = 1
) -> Chart:
    floors = [ranking.floor(race.rows) for race in races]
    scored = all(floors)
    groups = [
        _group(plotter, race, floor if scored else None, blocks)
        for race, floor in zip(races, floors)
    ]
    leads = " On the right, how many times as fast tuned is." * any(g.right for g in groups)
    heading = replace(
        heading, subtitle=f"{heading.subtitle.strip()} Longer is faster.{leads}".strip()
    )
    if not scored:
        return bars.chart(heading, Axis("throughput (megapixels/s)"), groups, zoom=zoom)
    axis = Axis("speed, as a share of the floor (floor's time / time)", suffix="%")
    return bars.chart(heading, axis, groups, Tick(100, "floor"), zoom)


def overview(plotter: Plotter) -> Iterator[Exhibit]:
    ops = wholes([op for op in plotter.operations if not op.on_cpu] or plotter.operations)
    if sum(len(ranking.finalists(op.along())) for op in ops) < 2:
        return
    shared = [
        field
        for field in ("size", "input", "cache")
        if len({getattr(op.focus, field) for op in ops}) == 1
    ]
    races = [
        Race(ranking.finalists(op.along()), [op.name, words.setting(op.focus, *shared)])
        for op in ops
    ]
    failed = [row for op in ops for row in op.along() if row.failed]
    notes = words.caveats([*failed, *(row for race in races for row in race.rows)], with_op=True)
    raced = any(ranking.peers(race.rows) for race in races)
    notes += ["Each peer is the fastest of those timed."] * raced
    device = words.device(ops[0].rows)
    title, caption = f"Image operations on {device}", "Each bar ends in its median time."
    if all(ranking.floor(race.rows) for race in races):
        title = f"From the textbook kernel to the floor on {device}"
        caption += " No kernel can do much better than to reach the dashed line."
        notes.append(
            "The floor is the time that this card takes just to move the bytes, or to do the "
            "multiply-adds."
        )
    common = ", ".join(filter(None, (words.aspects(ops[0].focus)[field] for field in shared)))
    heading = Heading(
        "overview", title, "; ".join(filter(None, ("Median times", common))) + ".", notes
    )
    yield Exhibit(_chart(plotter, heading, races, zoom=2), caption)


def ladder(plotter: Plotter, op: Operation) -> Iterator[Exhibit]:
    """Every variant and block on the focus. Then each variant at its fastest block under the other
    inputs and choices, at the other channel counts where there is no radius, and in each stage."""
    drawn = {row for values in op.swept().values() for row in values}
    fields = ["input", "choices", *["channels"] * (not op.focus.radius)]
    others = [r for f in fields for r in op.along(f) if r.problem != op.focus and r not in drawn]
    parts = [row for stage in stages(op, plotter.operations) for row in stage.along()]
    rows = [*op.along(), *others, *parts]
    telling = words.varying(row.problem for row in rows)
    timed = [row for row in ranking.landmarks(op.along()) if row.timed]
    timed += [*ranking.best_blocks(others), *ranking.best_blocks(parts)]
    problems = ranking.group(timed, lambda row: row.problem)
    order = [op.focus, *ranking.by_problem(others), *(row.problem for row in parts)]
    races = [
        Race(problems[p], [words.kernel(p), *words.only(p, *telling).split(", ")])
        for p in dict.fromkeys(order)
        if p in problems
    ]
    heading = plotter.heading(op, "ladder", "every variant", rows, "")
    caption = "Each bar ends in its median time. Each step of the ladder adds one idea."
    yield Exhibit(_chart(plotter, heading, races, blocks=True), caption * bool(op.facts.command))
