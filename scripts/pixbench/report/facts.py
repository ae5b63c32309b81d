"""What the run was, and which of its rows need care."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pixbench.plotting import card, ranking, words
from pixbench.report.row_pairs import Finding
from pixbench.results import STATUSES, Row, Run
from pixbench.text import Table, figure, plural


def _largest(run: Run, column: str, show: Callable[[float], str]) -> str:
    value = max(row.number(column) or 0 for row in run.rows)
    return show(value) if value else ""


def machine(run: Run) -> dict[str, str]:
    """Only what the rows tell."""
    copy = card.ceiling(card.probes(run, "copy"))
    fma, halves = card.arithmetic(run, "fma"), card.arithmetic(run, "tensor")
    started = min(filter(None, (row.text("started") for row in run.rows)), default="")
    statuses = Counter(row.status for row in run.rows)
    facts = {
        "architecture": run.values("arch"),
        "multiprocessors": _largest(run, "sms", "{:.0f}".format),
        "memory": _largest(run, "memory_bytes", lambda count: f"{figure(count / 2**30)} GiB"),
        "L2 cache": _largest(run, "l2_bytes", lambda count: f"{count / 2**20:.4g} MiB"),
        "copy bandwidth": f"{figure(copy)} GB/s" if copy else "",
        "FP32 rate": f"{figure(fma / 1e3)} TFLOP/s" if fma else "",
        "FP16 tensor rate": f"{figure(halves / 1e3)} TFLOP/s" if halves else "",
        "empty launch": words.micros(run.launch) if run.launch else "",
        "driver": run.values("driver"),
        "CUDA": run.values("toolkit"),
        "commit": run.values("commit"),
        "started": started.replace("T", " ").replace("Z", " UTC"),
        "rows": ", ".join(f"{statuses[s]:,}\xa0{s}" for s in STATUSES if statuses[s]),
    }
    return {name: value for name, value in facts.items() if value}


def _listing(rows: Sequence[Row], column: str, why: str = "") -> Table:
    """A line for each variant and cause. Of failures, the first stands for all."""

    def kind(row: Row) -> str:
        return row.status if row.failed else row.text(column)

    groups = ranking.group(ranking.in_order(rows), lambda row: (row.op, row.variant, kind(row)))
    lines = [
        [
            f"{op} {words.name(each[0])}",
            str(len(each)),
            words.setting(each[0].problem, "cache", "mask"),
            why or each[0].text(column) or each[0].status,
        ]
        for (op, _, _), each in sorted(groups.items())
    ]
    return Table(["", "cases", "such as", "why"], lines)


def failures(run: Run) -> Iterator[Finding]:
    rows = [row for row in run.rows if row.failed]
    if rows:
        yield Finding(
            "Wrong or failed",
            f"{plural(len(rows), 'case')} gave a wrong result or an error, and got no time.",
            _listing(rows, "reason"),
        )


def caveats(run: Run) -> Iterator[Finding]:
    timed = [row for row in run.rows if row.timed]
    skipped = [row for row in run.rows if row.status == "skipped"]
    throttled = [row for row in timed if row.text("throttle") not in ("", "none")]
    if contended := [row for row in timed if row.contended]:
        text = "Another process was on the card while these cases or their floors were timed."
        yield Finding("Contended", text, _listing(contended, "contended", "may be too slow"))
    if waiting := [row for row in timed if row.number("includes_host")]:
        text = "These wait for the card, or launch too slowly to be queued ahead of it."
        yield Finding("Host time", text, _listing(waiting, "includes_host", "includes the host's"))
    if noisy := [row for row in timed if ranking.noisy(row)]:
        text = f"These medians are not known to {ranking.NOISY_PCT}%."
        yield Finding("Noisy", text, _listing(noisy, "status", words.TOO_NOISY))
    differing = [row for row in timed if row.text("differs")]
    unsure = [row for row in timed if row.text("reason")]
    for title, text, rows, column in (
        ("Weak inputs", "On these inputs a wrong kernel could pass too.", unsure, "reason"),
        ("Skipped", "These cases could not run here.", skipped, "reason"),
        ("Throttled", "The card held its clock back during these cases.", throttled, "throttle"),
        (
            "Differences",
            "These results depart from the definition as stated.",
            differing,
            "differs",
        ),
    ):
        if rows:
            yield Finding(title, text, _listing(rows, column))
