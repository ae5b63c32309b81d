"""The scoreboard as a chart and as a heat map. A run has one colour in every chart."""

from __future__ import annotations

import math
from collections.abc import Iterator
from html import escape

from pixbench.comparing.scoreboard import Board
from pixbench.drawing import bars, look
from pixbench.drawing.axes import Axis, Tick
from pixbench.drawing.page import Heading
from pixbench.plotting import card
from pixbench.plotting.plotter import Exhibit
from pixbench.results import Run

FULL_COLOUR = 2  # the speed-up that gets it, unless the board has a larger one


def exhibits(board: Board) -> Iterator[Exhibit]:
    styles = dict(zip((run.label for run in board.given), look.cards()))
    names = {run.label: run.name for run in board.given}
    groups = [
        bars.Group(
            [
                bars.Bar(names[label], styles[label], score.mean, str(score), not score.whole)
                for label, score in sorted(scores.items(), key=lambda each: -each[1].mean)
            ],
            [kind],
        )
        for kind, scores in board.scores.items()
    ]
    if groups:
        cards = "; ".join(f"{run.name} is {run.card}" for run in board.runs) + "."
        subtitle = f"{board.cards().notes[0]} Longer is faster."
        heading = Heading("comparison", "Which card is faster?", subtitle, [cards])
        axis = Axis(f"speed, over that of {board.base.name}", suffix="×")
        yield Exhibit(bars.chart(heading, axis, groups, Tick(1, board.base.name), 2), "")
    yield from card.memory(board.given)


def heat_map(board: Board) -> str:
    """A table for each kind. Cells are bluer the faster they are, and more orange the slower."""
    ratios = [x for n in board.lines for run in board.others if (x := board.speed_up(n, run))]
    span = max(abs(math.log(ratio)) for ratio in (*ratios, FULL_COLOUR))

    def cell(ratio: float | None, text: str, word: str = "") -> str:
        level = math.log(ratio or 1) / span
        colour = f"rgba({'0,114,178' if level > 0 else '213,94,0'},{0.6 * abs(level):.2f})"
        return f'<td style="background:{colour}">{escape(text)} <small>{escape(word)}</small></td>'

    def mean(kind: str, run: Run) -> str:
        score = board.scores.get(kind, {}).get(run.label)
        return cell(score.mean if score else None, board.score(kind, run))

    names = f"<th>{escape(board.base.name)}, µs</th>"
    names += "".join(f"<th>{escape(run.name)}</th>" for run in board.others)
    text = ""
    for kind, each in board.kinds.items():
        text += f'<div class="scroll"><table><tr><th>{kind}</th>{names}</tr>\n'
        means = "".join(mean(kind, run) for run in board.others)
        text += f'<tr class="mean"><td>mean</td><td></td>{means}</tr>\n'
        for line in each:
            runs = (board.base, *board.others)
            cells = "".join(cell(board.speed_up(line, r), *board.cell(line, r)) for r in runs)
            text += f"<tr><td>{escape(line.case)}</td>{cells}</tr>\n"
        text += "</table></div>\n"
    return text and f'<div class="heat">\n{text}</div>\n'
