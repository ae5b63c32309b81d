"""A comparison for people: plain text or Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pixbench import text
from pixbench.comparing import costs, pairs, verdicts
from pixbench.comparing.pairs import Comparison, Gap, Pair
from pixbench.plotting import energy, frames, words
from pixbench.results import Row, Run
from pixbench.text import NONE, Table, figure, plural, times

APPROXIMATE = "approximate"


def state(row: Row | None) -> str:
    """A row's time, or else its status."""
    if row is None:
        return "absent"
    if row.timed:
        return f"{figure(row.us, 4)} us"
    return "no time" if row.status == "ok" else row.status


def caveats(pair: Pair, comparison: Comparison) -> str:
    rows = ((pair.before, comparison.before), (pair.after, comparison.after))
    held = [run.name for row, run in rows if row.text("throttle") not in ("", "none")]
    notes = [APPROXIMATE] * pair.approximate + [f"throttled in {name}" for name in held]
    notes += [words.TOO_NOISY] * pair.noisy
    return "; ".join(notes + [f"contended in {run.name}" for row, run in rows if row.contended])


def _differences(comparison: Comparison) -> list[str]:
    rows = (row for pair in comparison.pairs for row in (pair.before, pair.after))
    return words.differences(rows, with_op=True)


def provenance(runs: Sequence[Run]) -> Table:
    columns = ("commit", "driver", "toolkit")
    lines = [[r.name, r.card, *(r.values(name) or NONE for name in columns)] for r in runs]
    _, other_device, other_commit, *_ = (len(set(column)) > 1 for column in zip(*lines))
    notes = ["The device and the commit both differ, so a change may come from either."]
    return Table(["run", "device", *columns], lines, notes * (other_device and other_commit))


def _cases(comparison: Comparison) -> Table:
    labels = [f"{run.name}, us" for run in (comparison.before, comparison.after)]
    lines = [
        [
            str(pair.case),
            *(figure(pair.before.us, 4), figure(pair.after.us, 4)),
            *map(times, (pair.speed_up, pair.floor_ratio, pair.energy_ratio)),
            *(pair.follows or NONE, pair.verdict, caveats(pair, comparison)),
        ]
        for pair in comparison.pairs
    ]
    outcome = ["speed-up", "floor ratio", "energy ratio", "follows", "verdict", "note"]
    return Table(["case", *labels, *outcome], lines, _differences(comparison)).filled()


def _gaps(comparison: Comparison, gaps: Sequence[Gap]) -> Table:
    def line(gap: Gap) -> list[str]:
        case = f"{gap.row.case} ({APPROXIMATE})" if gap.row.approximate else str(gap.row.case)
        reasons = (row.text("reason") for row in (gap.after, gap.before) if row)
        return [
            case,
            gap.kind,
            state(gap.before),
            state(gap.after),
            next(filter(None, reasons), ""),
        ]

    labels = comparison.before.name, comparison.after.name
    return Table(["case", "outcome", *labels, "reason"], [line(gap) for gap in gaps])


def _means(comparison: Comparison) -> Table:
    lines = [
        [
            mean.op,
            f"{mean.variant} ({APPROXIMATE})" if mean.approximate else mean.variant,
            *(times(mean.speed_up), times(mean.floor_ratio)),
            *map(str, pairs.tally(mean.pairs).values()),
        ]
        for mean in pairs.means(comparison.pairs)
    ]
    old, new = comparison.before.name, comparison.after.name
    return Table(
        ["op", "variant", "speed-up", "floor ratio", *verdicts.VERDICTS],
        lines,
        [
            f"Speed-up and floor ratio are {old} over {new}: above 1, {new} is the faster.",
            *_differences(comparison),
        ],
    )


def totals(comparison: Comparison) -> str:
    counts = ", ".join(f"{n:,} {verdict}" for verdict, n in pairs.tally(comparison.pairs).items())
    unmatched = comparison.gaps_of(pairs.UNMATCHED)
    others = {
        **{k: len(comparison.gaps_of(k)) for k in (pairs.BROKEN, pairs.MENDED, pairs.UNTIMED)},
        f"only in {comparison.before.name}": sum(gap.after is None for gap in unmatched),
        f"only in {comparison.after.name}": sum(gap.before is None for gap in unmatched),
    }
    rest = ", ".join(f"{count:,} {kind}" for kind, count in others.items() if count)
    compared = f"{plural(len(comparison.pairs), 'case')} compared: {counts}."
    return f"{compared} Not compared: {rest}." if rest else compared


def _sections(comparison: Comparison, summary: bool) -> Iterator[tuple[str, Table]]:
    """The longest come first, so that a terminal ends on what matters most."""
    if not summary:
        yield "Cases", _cases(comparison)
        rest = [gap for gap in comparison.gaps if gap.kind != pairs.BROKEN]
        yield "Not compared", _gaps(comparison, rest)
    yield "Geometric means", _means(comparison)
    runs = comparison.before, comparison.after
    yield "Whole frames", frames.table(runs)
    yield "Energy of the headline cases", energy.of_kernels(runs)
    yield "Energy of whole frames", energy.of_frames(runs)
    yield "Cost of a million frames", costs.table(runs)
    yield "Right before, and wrong now", _gaps(comparison, comparison.gaps_of(pairs.BROKEN))
    yield "Runs", provenance(runs)


def title(comparison: Comparison) -> str:
    return f"{comparison.after.name} against {comparison.before.name}"


def plain(comparisons: Sequence[Comparison], summary: bool) -> str:
    blocks = []
    for each in comparisons:
        heading = text.one_line(title(each))
        tables = (f"{name}\n{t.plain()}" for name, t in _sections(each, summary) if t.rows)
        blocks += [f"{heading}\n{'=' * len(heading)}", *tables, text.one_line(totals(each))]
    return "\n\n".join(blocks) + "\n"


def markdown(comparisons: Sequence[Comparison], summary: bool) -> str:
    blocks = []
    for each in comparisons:
        blocks += [f"## {text.markdown(title(each))}", text.markdown(totals(each))]
        sections = reversed(list(_sections(each, summary)))
        blocks += [f"### {name}\n\n{table.markdown()}" for name, table in sections if table.rows]
    return "\n\n".join(blocks) + "\n"
