"""Whether a later run passes against the baseline."""

from __future__ import annotations

from pixbench.comparing import listing, pairs
from pixbench.comparing.pairs import Comparison, Gap
from pixbench.text import one_line, plural
from pixbench.tool import warn

MOST_NAMED = 10  # of each kind, on standard error; the output has them all


def _change(gap: Gap) -> str:
    reason = gap.after.text("reason") if gap.after else ""
    change = f"{gap.row.case}: was {listing.state(gap.before)}, now {listing.state(gap.after)}"
    return f"{change}: {reason}" if reason else change


def _slower(pair: pairs.Pair) -> str:
    times = f"{listing.state(pair.before)} to {listing.state(pair.after)}"
    ways = {pair.before.text("way"), pair.after.text("way")} - {""}
    cause = ", by another algorithm" if len(ways) > 1 else ""
    return f"{pair.case}: {pair.extra_percent:.1f}% slower, {times}{cause}"


def passes(comparison: Comparison, percent: float | None, strict: bool) -> bool:
    """Says why not. Without a percentage, times are not judged."""
    failures = comparison.failures if strict else comparison.gaps_of(pairs.BROKEN)
    faults = {"wrong or failed" if strict else "broken": [*map(_change, failures)]}
    if strict:
        faults["no longer timed"] = [*map(_change, comparison.lost)]
    if percent is not None:
        faults[f"slower by {percent:g}% or more"] = [*map(_slower, comparison.regressions(percent))]
        if blind := sum(pair.contended for pair in comparison.pairs):
            warn(f"{plural(blind, 'case')} could not be judged: another process was on the card")
    if not any(faults.values()):
        return True
    counts = ", ".join(
        f"{plural(len(each), 'case')} {kind}" for kind, each in faults.items() if each
    )
    verdict = f"{comparison.after.name} fails against {comparison.before.name}: {counts}"
    for line in (*(line for each in faults.values() for line in each[:MOST_NAMED]), verdict):
        warn(one_line(line))
    return False
