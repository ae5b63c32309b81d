"""Cards against the headline cases, ranked by the geometric mean of their speed-ups."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pixbench.comparing.limits import Transfer
from pixbench.plotting import ceilings, headlines, operation, ranking, words
from pixbench.results import Row, Run
from pixbench.text import NONE, Table, figure, listed, plural

# Each kind of kernel, and its name in a sentence. The first that a board has ranks its runs.
KINDS = {
    "tuned": "the tuned kernels",
    "best peer": "the best peers",
    "textbook": "the textbook kernels",
    "yours": "your kernels",
}
WITH_WORDS = 4  # the most runs that get a sentence each, and words beside their speed-ups


class Line(NamedTuple):
    kind: str
    case: str
    rows: dict[str, Row]  # by the run's label


class Score(NamedTuple):
    mean: float
    whole: bool  # whether it covers all cases of its kind

    def __str__(self) -> str:
        return words.precise(self.mean) + "*" * (not self.whole)


def _line(kind: str, case: str, rivals: dict[str, list[Row]]) -> Line:
    """Each run's fastest row, or else one that failed."""
    picks = {
        label: ranking.fastest(rows) or next((row for row in rows if row.failed), None)
        for label, rows in rivals.items()
    }
    rows = {label: row for label, row in picks.items() if row}
    peers = {row.variant for row in rows.values() if row.role == "peer"}
    return Line(kind, case + "".join(f" ({name})" for name in peers if len(peers) == 1), rows)


def _common_peers(runs: Iterable[Sequence[Row]]) -> set[str]:
    """A peer that only some runs have, or that takes another algorithm in another commit, would
    compare the software and not the cards."""
    peers = [own for rows in runs if (own := [r for r in rows if r.timed and r.role == "peer"])]
    changed = len({row.text("commit") for own in peers for row in own}) > 1
    kinds = [{(row.variant, row.text("way") * changed) for row in own} for own in peers]
    return {variant for variant, _ in set.intersection(*kinds)} if kinds else set()


def _headlines(runs: Sequence[Run]) -> Iterator[Line]:
    """Each case at the size that most runs have timed."""
    found: dict[tuple[str, int], dict[str, list[Row]]] = {key: {} for key in headlines.cases()}
    for run in runs:
        for rows in headlines.headlines(run):
            found[rows[0].op, rows[0].problem.radius][run.label] = rows
    for cases in found.values():
        timed = [[row for row in rows if row.timed] for rows in cases.values()]
        counts = Counter(size for rows in timed for size in {row.problem.size for row in rows})
        most = max(counts.values(), default=0)
        common = [row for rows in timed for row in rows if counts[row.problem.size] == most]
        for first in headlines.at_full_size(common)[:1]:
            problem, name = first.problem, headlines.name(first.problem)
            own = {
                n: [r for r in rows if r.problem.size == problem.size] for n, rows in cases.items()
            }
            variants = {
                "tuned": {r.variant for rows in own.values() for r in rows if r.role == "tuned"},
                "best peer": _common_peers(own.values()),
                "textbook": {ranking.baseline(problem.op)},
            }
            for kind, names in variants.items():
                yield _line(kind, name, {n: [r for r in own[n] if r.variant in names] for n in own})


def _users(runs: Sequence[Run]) -> Iterator[Line]:
    """Each kernel at one problem that most runs have."""
    own = {run.label: [row for row in run.rows if row.role == "user"] for run in runs}
    counts = Counter(key for rows in own.values() for key in {(r.variant, r.problem) for r in rows})
    shared = (row for rows in own.values() for row in rows if counts[row.variant, row.problem] > 1)
    for (op, variant), rows in sorted(ranking.group(shared, lambda r: (r.op, r.variant)).items()):
        if any(row.timed for row in rows):
            problem = operation.focus(rows)
            same = {n: [r for r in own[n] if r.case[:2] == (problem, variant)] for n in own}
            yield _line("yours", f"{op} {variant}, {words.brief(problem)}", same)


class Board:
    """Speed-ups are over `base`: the first run, unless another has more of the cases."""

    def __init__(self, runs: Sequence[Run]) -> None:
        lines = [line for line in (*_headlines(runs), *_users(runs)) if len(line.rows) > 1]
        steady = ([n for n, row in line.rows.items() if ranking.steady(row)] for line in lines)
        counts = Counter(label for labels in steady if len(labels) > 1 for label in labels)
        self.base = max(runs, key=lambda run: counts[run.label])
        self.lines = [line for line in lines if self.base.label in line.rows]
        kinds = {kind: [line for line in self.lines if line.kind == kind] for kind in KINDS}
        self.kinds = {kind: each for kind, each in kinds.items() if each}
        self.transfers = {run.label: Transfer(self.base, run) for run in runs}
        self.scores = {kind: self._scores(each, runs) for kind, each in self.kinds.items()}
        self.scores = {kind: scores for kind, scores in self.scores.items() if len(scores) > 1}
        self.given = runs
        self.runs = sorted(runs, key=self._merit, reverse=True)
        self.others = [run for run in self.runs if run is not self.base]

    def _merit(self, run: Run) -> list[float]:
        return [each[run.label].mean if run.label in each else 0 for each in self.scores.values()]

    def speed_up(self, line: Line, run: Run) -> float | None:
        old, new = line.rows[self.base.label], line.rows.get(run.label)
        return old.us / new.us if new and ranking.steady(old, new) else None

    def _scores(self, lines: Sequence[Line], runs: Sequence[Run]) -> dict[str, Score]:
        ratios = {run.label: [x for n in lines if (x := self.speed_up(n, run))] for run in runs}
        return {
            label: Score(statistics.geometric_mean(each), len(each) == len(lines))
            for label, each in ratios.items()
            if each
        }

    def score(self, kind: str, run: Run) -> str:
        return str(self.scores.get(kind, {}).get(run.label, NONE))

    def cell(self, line: Line, run: Run) -> tuple[str, str]:
        """The base's time and limit, or another run's speed-up and the ceiling that it follows."""
        old, row = line.rows[self.base.label], line.rows.get(run.label)
        if row is None or row.failed:
            return row.status if row else NONE, ""
        if run is self.base:
            return figure(row.us), row.text("limit")
        if ratio := self.speed_up(line, run):
            return words.precise(ratio), self.transfers[run.label].follows(old, row)
        return "noisy" if old.timed else NONE, ""

    def cards(self) -> Table:
        """The ranking, beside what each card is."""
        facts = [ceilings.specification(run) for run in self.runs]
        lines = [
            [
                f"{place}. {run.name}",
                *(self.score(kind, run) for kind in self.scores),
                run.device.replace("NVIDIA ", ""),
                *(text or NONE for text in each.values()),
            ]
            for place, (run, each) in enumerate(zip(self.runs, facts), 1)
        ]
        partial = any(not s.whole for scores in self.scores.values() for s in scores.values())
        note = f"Speed over {self.base.name}: the geometric mean of the shared headline cases."
        note += " * lacks some, so its place is unsure." * partial
        if len({run.values("commit") for run in self.runs}) > 1:
            note += " The runs are of different commits, whose kernels may differ."
        return Table(["run", *self.scores, "card", *facts[0]], lines, [note]).filled()

    def cases(self) -> Table:
        """As text. Among many runs, each is known by its place."""
        wordy = len(self.runs) <= WITH_WORDS
        header, lines = ["case", f"{self.base.name}, µs", "limit"], []
        for run in self.others:
            header += [run.name, "follows"] if wordy else [f"{self.runs.index(run) + 1}."]
        for kind, each in self.kinds.items():
            means = (text for run in self.others for text in (self.score(kind, run), ""))
            lines.append([kind, "", "", *means])
            for line in each:
                cells = (t for run in (self.base, *self.others) for t in self.cell(line, run))
                lines.append([f"  {line.case}", *cells])
        lines = lines if wordy else [[*line[:3], *line[3::2]] for line in lines]
        return Table(header, lines).filled()

    def _speeds(self, run: Run) -> str:
        own = {KINDS[k]: each[run.label] for k, each in self.scores.items() if run.label in each}
        if not own:
            return f"{run.name} shares no case of the scoreboard with {self.base.name}."
        (kind, score), *rest = own.items()
        first = f"{score} as fast as {self.base.name} in {kind}"
        return f"{run.name} is {listed([first, *(f'{s} in {k}' for k, s in rest)])}."

    def why(self, run: Run) -> str:
        """What its ceilings gain, and how many of the board's cases follow each."""
        gains = self.transfers[run.label].gains
        counts = Counter(filter(None, (self.cell(line, run)[1] for line in self.lines)))
        if not (counts and {"sm", "memory"} <= gains.keys()):
            return ""
        return (
            f"Its memory is {words.precise(gains['memory'])} as fast, and its SMs together "
            f"{words.precise(gains['sm'])}. Of {plural(sum(counts.values()), 'speed-up')}, "
            f"{listed(words.following(name, count) for name, count in counts.most_common())}."
        )

    def answer(self) -> list[str]:
        """Of each run, or among many of the first and the last in the ranking."""
        if len(self.runs) > WITH_WORDS:
            return [self._speeds(self.others[0]), self._speeds(self.others[-1])]
        return [f"{self._speeds(run)} {self.why(run)}".strip() for run in self.others]
