"""What the run was, what its variants are like, and which of its rows need care."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pixbench.plotting import ranking, words
from pixbench.plotting.operation import Operation
from pixbench.report.row_pairs import Finding
from pixbench.results import STATUSES, Row, Run
from pixbench.text import NONE, Table, figure, percent, plural


def provenance(run: Run) -> dict[str, str]:
    started = min(filter(None, (row.text("started") for row in run.rows)), default="")
    statuses = Counter(row.status for row in run.rows)
    memory = run.largest("memory_bytes") / 2**30
    return {
        "memory": f"{figure(memory)} GiB" * bool(memory),
        "driver": run.values("driver"),
        "CUDA": run.values("toolkit"),
        "commit": run.values("commit"),
        "started": started.replace("T", " ").replace("Z", " UTC"),
        "rows": ", ".join(f"{statuses[s]:,}\xa0{s}" for s in STATUSES if statuses[s]),
    }


def _shown(column: str, show: Callable[[float], str]) -> Callable[[Row], str]:
    return lambda row: NONE if (value := row.number(column)) is None else show(value)


COLUMNS: dict[str, Callable[[Row], str]] = {
    "µs": lambda row: figure(row.us),
    "of the floor": lambda row: percent(row.share),
    "limit": lambda row: row.text("limit") or NONE,
    "µs on half the SMs": _shown("half_sms_us", figure),
    "registers": _shown("registers", "{:g}".format),
    "occupancy": _shown("occupancy", percent),
    "occupancy set by": lambda row: row.text("occupancy_limit") or NONE,
    "extra loads for the halo": _shown("halo_overhead", percent),
}


def variants(op: Operation) -> Table:
    """Of the focus, in the columns that some row fills."""
    rows = [row for row in ranking.landmarks(op.along()) if row.timed]
    lines = [[words.name(row, True), *(cell(row) for cell in COLUMNS.values())] for row in rows]
    return Table([op.name, *COLUMNS], lines, [f"{words.setting(op.focus)}."]).filled()


def _listing(rows: Sequence[Row], column: str) -> Table:
    """A line for each variant and cause. Of failures, the first stands for all."""

    def kind(row: Row) -> str:
        return row.status if row.failed else row.text(column)

    groups = ranking.group(ranking.in_order(rows), lambda row: (row.op, row.variant, kind(row)))
    lines = [
        [
            f"{op} {words.name(each[0])}",
            str(len(each)),
            words.brief(each[0].problem),
            *[each[0].text(column) or each[0].status] * bool(column),
        ]
        for (op, _, _), each in sorted(groups.items())
    ]
    return Table(["", "cases", "such as", *["why"] * bool(column)], lines)


def failures(run: Run) -> Iterator[Finding]:
    rows = [row for row in run.rows if row.failed]
    if rows:
        yield Finding(
            "Wrong or failed",
            f"{plural(len(rows), 'case')} gave a wrong result or an error, and got no time.",
            _listing(rows, "reason"),
        )


def _marked(column: str) -> Callable[[Row], bool]:
    return lambda row: (
        row.timed and row.text(column) not in ("", "none") and row.number(column) != 0
    )


# Each title, what it means, which rows have it, and the column that says why.
CAVEATS: Sequence[tuple[str, str, Callable[[Row], bool], str]] = (
    ("Contended", "Another process was on the card.", lambda row: row.contended, ""),
    ("Host time", "These times include waits for the host.", _marked("includes_host"), ""),
    ("Noisy", f"These medians are not known to {ranking.NOISY_PCT}%.", ranking.noisy, ""),
    ("Weak inputs", "On these inputs a wrong kernel could pass too.", _marked("reason"), "reason"),
    ("Skipped", "These cases could not run here.", lambda row: row.status == "skipped", "reason"),
    ("Throttled", "The card held its clock back.", _marked("throttle"), "throttle"),
    ("Differences", "These depart from the definition as stated.", _marked("differs"), "differs"),
)


def caveats(run: Run) -> Iterator[Finding]:
    for title, text, has, column in CAVEATS:
        if rows := list(filter(has, run.rows)):
            yield Finding(title, text, _listing(rows, column))
