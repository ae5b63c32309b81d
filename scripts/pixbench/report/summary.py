"""A run in short: the first screen of its report, and the last screen of `make bench`."""

from __future__ import annotations

import itertools
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from pixbench.comparing.scoreboard import KINDS, Board
from pixbench.plotting import ceilings, headlines, ranking, words
from pixbench.results import Run
from pixbench.text import Table, listed, percent, plural


def answer(run: Run) -> Iterator[str]:
    cases = [headlines.at_full_size(rows) for rows in headlines.headlines(run)]
    tuned = [ranking.fastest(rows, "tuned") for rows in cases]
    textbook = [*map(ranking.textbook, cases)]
    peers = [ranking.fastest(rows, "peer") for rows in cases]
    if shares := [row.share for row in tuned if row and row.share and ranking.steady(row)]:
        yield (
            f"In {plural(len(shares), 'headline case')}, the tuned kernels reach a median of "
            f"{percent(statistics.median(shares))} of the floor ({words.between(shares, percent)})."
            " At 100% a kernel takes only the time to move its bytes, or to do its multiply-adds."
        )
    leads = []
    for name, rivals in (("the textbook kernel", textbook), ("the best peer library", peers)):
        pairs = [(a, b) for a, b in zip(rivals, tuned) if a and b and ranking.steady(a, b)]
        if ratios := [rival.us / own.us for rival, own in pairs]:
            count = plural(len(ratios), "case")
            leads.append(f"{words.between(ratios, words.factor)} as fast as {name} ({count})")
    if leads:
        yield f"The tuned kernels are {listed(leads)}."
    for kind, rows in (("tuned", tuned), ("textbook", textbook)):
        found = (row.text("limit") for row in rows if row and ranking.steady(row))
        if limits := Counter(filter(None, found)):
            each = (f"{words.LIMITS.get(name, name)} in {n}" for name, n in limits.most_common())
            yield f"What limits {KINDS[kind]}, by a run on half of the SMs: {listed(each)}."


def screen(run: Run, published: Sequence[Run]) -> str:
    """Empty for a run with neither ceilings nor headline cases."""
    figures = list(ceilings.figures(run).items())
    half = (len(figures) + 1) // 2
    pairs = itertools.zip_longest(figures[:half], figures[half:], fillvalue=("", ""))
    board = Board([run, *published])
    cards = board.cards()
    tables = (
        Table(["ceiling", "", "", ""], [[*left, *right] for left, right in pairs]),
        headlines.table(run),
        cards if run.label in next(iter(board.scores.values()), ()) else Table([], []),
    )
    text = "\n\n".join(table.plain() for table in tables if table.rows)
    return text and f"\n{words.device(run.rows)}\n\n{text}\n\n"
