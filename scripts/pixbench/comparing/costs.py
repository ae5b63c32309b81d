"""The prices that the user gives, and what frames cost at them."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace

from pixbench.plotting import frames
from pixbench.results import Row, Run
from pixbench.text import Table, capital, figure, listed, one_line
from pixbench.tool import InputError

# A label may hold commas and equals signs, and a price holds neither.
ITEM = re.compile(
    r"\s*(.+?)\s*=\s*(\d{1,12}(?:\.\d{0,12})?|\.\d{1,12})\s*(?:,(?=.*=)|\Z)", re.ASCII
)
LEAST_SAVING = 0.02  # of a card that is called cheaper
NOTE = "In the currency of the prices, on a card that is busy for all of each hour."


def parse(text: str) -> list[tuple[str, float]]:
    """One LABEL=PRICE, or several with commas."""
    items = [(match[1], float(match[2])) for match in ITEM.finditer(text)]
    if not items or ITEM.sub("", text) or not all(price for _, price in items):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a run's label and a price above 0, such as h100=2.50; "
            "write the price with a decimal point and no currency"
        )
    return items


def priced(runs: Sequence[Run], prices: Sequence[tuple[str, float]]) -> list[Run]:
    labels, known = [run.label for run in runs], dict(prices)
    for label, price in prices:
        if label not in labels:
            raise InputError(f"--price: no run is {label!r}; they are {listed(map(repr, labels))}")
        if price != known[label]:
            raise InputError(one_line(f"--price: {label} has two prices"))
    return [replace(run, price=known.get(run.label)) for run in runs]


def table(runs: Sequence[Run]) -> Table:
    """Without lines where no run has both a price and frames."""

    def cells(run: Run) -> dict[Row, Sequence[str]]:
        price = run.price
        return {row: [figure(frames.cost(row, price))] for row in frames.winners(run) if price}

    return frames.lines(runs, [""], cells, NOTE, frames.source)


def sentence(runs: Sequence[Run], from_host: bool) -> str:
    found = {
        run.name: frames.cost(row, run.price)
        for run, row in frames.standings(runs, from_host)
        if run.price
    }
    problem = frames.focus(runs)
    if not found or problem is None:
        return ""
    cheapest, *dearer = sorted(found, key=lambda label: found[label])
    each = listed(f"{figure(cost)} on {label}" for label, cost in found.items())
    text = f"{capital(frames.SOURCES[from_host])}, a million frames of {problem.size} cost {each}."
    if dearer and (saving := 1 - found[cheapest] / found[dearer[0]]) >= LEAST_SAVING:
        text += f" {cheapest} is {saving:.0%} cheaper than {dearer[0]}."
    return text
