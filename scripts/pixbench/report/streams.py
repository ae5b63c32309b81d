"""Sentences on the streams of frames that one card holds, or each of several."""

from __future__ import annotations

from collections.abc import Sequence

from pixbench.plotting import frames
from pixbench.plotting.energy import millijoules, reading
from pixbench.results import Row, Run
from pixbench.text import capital, listed, plural


def standings(runs: Sequence[Run], from_host: bool) -> list[tuple[Run, Row]]:
    """Each run that has timed the frames in focus, with its fastest variant."""
    problem = frames.focus(runs)
    return [(r, row) for r in runs if problem and (row := frames.best(r, problem, from_host))]


def capacity(runs: Sequence[Run], from_host: bool) -> str:
    found = standings(runs, from_host)
    if not found:
        return ""
    (first, row), *others = found
    holder = first.label if len(runs) > 1 else "this card"
    counts = [
        f"{holder} holds {plural(frames.streams(row), 'stream')} of {row.problem.size} at "
        f"{frames.VIDEO_RATE} frames a second",
        *(f"{run.label} holds {frames.streams(own):,}" for run, own in others),
    ]
    return f"{capital(frames.SOURCES[from_host])}, {listed(counts)}."


def energy(runs: Sequence[Run], from_host: bool) -> str:
    found = [(run, row) for run, row in standings(runs, from_host) if reading(row)]
    if not found:
        return ""
    each = listed(f"{millijoules(row)} mJ on {run.label}" for run, row in found)
    source, size = capital(frames.SOURCES[from_host]), found[0][1].problem.size
    return f"{source}, a frame of {size} takes {each}."
