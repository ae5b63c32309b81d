"""Adds a run to the published ones, and draws their reports and their comparison."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from pixbench import published, results
from pixbench.comparing import command as compare
from pixbench.comparing import pairs
from pixbench.comparing.scoreboard import Board
from pixbench.drawing import gnuplot
from pixbench.plotting import command as plot
from pixbench.plotting import headlines, ranking
from pixbench.results import Run
from pixbench.text import listed, one_line, plural
from pixbench.tool import FailureError, InputError, make_folder

NEEDED_PROBES = ("copy", "fma", "launch")


def _sizes(run: Run) -> dict[tuple[str, int], set[str]]:
    """At which each headline case has steady times of its textbook kernel and of tuned."""
    return {
        (rows[0].op, rows[0].problem.radius): {
            problem.size
            for problem, own in ranking.by_problem(filter(ranking.steady, rows)).items()
            if ranking.textbook(own) and ranking.fastest(own, "tuned")
        }
        for rows in headlines.headlines(run)
    }


def _faults(run: Run, folder: Path, others: Sequence[Run]) -> Iterator[str]:
    if (folder / results.UNFINISHED).exists():
        yield "it is partial"
    kinds = {
        "gave a wrong result or an error": [row for row in run.rows if row.failed],
        "had another process on the card": [row for row in run.rows if row.contended],
        "ran a kernel of your own": [row for row in run.rows if row.role == "user"],
    }
    for text, rows in kinds.items():
        if rows:
            yield f"{plural(len(rows), 'case')} {text}, such as {rows[0].case}"
    if not re.fullmatch(r"[0-9a-f]{7,40}", commit := run.values("commit")):
        yield f"it is not of one clean commit, but of {commit or 'none'}"
    if lacking := [probe for probe in NEEDED_PROBES if not run.probes(probe)]:
        yield f"it lacks the ceiling of {listed(lacking)}"
    wanted = {
        (p.op, p.radius): p
        for other in others[:1]
        for rows in headlines.headlines(other)
        for p in [headlines.at_full_size(rows)[0].problem]
    }
    own = _sizes(run)
    if lacking := [
        headlines.name(p) for key, p in wanted.items() if p.size not in own.get(key, ())
    ]:
        yield f"it lacks steady times of the textbook kernel and tuned for {'; '.join(lacking)}"


def _git(folder: Path, *words: str) -> None:
    done = subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise FailureError(f"git failed: {one_line(done.stderr.strip())}")


def stage(folder: Path, paths: Sequence[Path]) -> None:
    """Git ignores the runs in `folder` until they are added by force."""
    _git(folder, "add", "--force", "--", *(str(path.absolute()) for path in paths))


def contribute(folder: Path, label: str) -> None:
    """Stages the rows alone: the pictures may be of the user's own images."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", label) or label == "published":
        raise InputError(f"{label!r} is no label to publish: name the card, as in a100 or rtx-4090")
    run, known = results.read_run(folder / label), published.labels(folder)
    others = [results.read_run(folder / other) for other in known if other != label]
    if faults := list(_faults(run, folder / label, others)):
        raise FailureError("\n  ".join([f"{label} cannot be published:", *map(one_line, faults)]))
    folders = [folder / label / name for name in ("", *results.SWEEPS)]
    stage(folder, [path for each in folders for path in each.glob("[!.~]*.csv")])
    (folder / published.LIST).write_text("\n".join(dict.fromkeys([*known, label])) + "\n")
    stage(folder, [folder / published.LIST])


def _emptied(folder: Path) -> Path:
    make_folder(folder)
    for chart in (*folder.glob("*.png"), *folder.glob("*.svg")):
        chart.unlink()
    return folder


def draw(runs: Sequence[Run], folder: Path, root: Path) -> None:
    """Of the runs in `folder`: root/plots/LABEL for the featured, and root/docs/cards for all."""
    if not gnuplot.installed():
        raise FailureError(gnuplot.MISSING)
    for run in published.featured(runs):
        if plot.report(run, folder / run.label, _emptied(root / "plots" / run.label)):
            raise FailureError(f"the report of {run.label} has no charts")
    comparisons = [pairs.join(runs[0], run) for run in runs[1:]]
    compare.publish(comparisons, Board(runs), _emptied(root / "docs/cards"))
