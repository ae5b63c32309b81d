"""A folder of submissions: each file is built, checked and timed, and gets one row of a table."""

from __future__ import annotations

import argparse
import copy
import csv
import io
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from pixbench import results, sheet, text
from pixbench.kernel import building
from pixbench.suite import folders, matching
from pixbench.suite.process import FAILED, OK, Ending, Runner
from pixbench.tool import FailureError, InputError, create_unique

CHECKS_ON_A_CARD = 4  # at a time: they take turns on it, but start and compute references apart
TIME_LIMIT = ["--time-limit", "20"]
LONGEST_CAUSE = 70  # in the table


class Verdict(NamedTuple):
    file: str
    builds: str = "yes"
    right: str = ""  # yes, no, or "with flags"
    cause: str = ""
    flags: str = ""
    call: str = ""
    median_us: float | None = None
    floor_share: float | None = None


def _cause(said: str) -> str:
    """The surest line of a diagnosis. Of a crash or a hang, the case says more than a guess."""
    for pattern in (
        r"  cause: (.*)",
        r"  (hint \(a guess\): (?!an access|a loop|it takes only).*)",
        r"(?:wrong|error): \w+ \w+,? (.*)",
        r"pixbench: (.*)",
    ):
        if found := re.search(pattern, said):
            return found[1]
    return ""


class Marking:
    def __init__(
        self, runner: Runner, args: argparse.Namespace, flags: list[str], card: str | None
    ) -> None:
        """Without a card's number, files run on the emulated device."""
        self.runner, self.args, self.flags, self.card = runner, args, flags, card
        self.root = Path(args.kernel).expanduser()
        folders.require_writable(args.results)
        self.folder = create_unique(
            args.results, args.label or f"submissions-{folders.timestamp()}"
        )

    def _place(self, name: str) -> Path:
        (place := self.folder / "files" / name).mkdir(parents=True, exist_ok=True)
        return place

    def build(self, name: str) -> tuple[Verdict, list[str]]:
        """And the command that runs it, if there is one."""
        args, log = copy.copy(self.args), io.StringIO()
        args.kernel = str(self.root / name)
        try:
            if self.runner.stopped_by:
                raise FailureError("interrupted")
            built = building.binaries_for(args, args.op, self.flags, self.card is None, log)
        except (FailureError, OSError) as error:
            first = re.search(r"error:? (.*)", log.getvalue())
            log.write(f"{error}\n")
            cause = first[1] if first else str(error).replace(args.kernel, name)
            return Verdict(name, "no", cause=text.one_line(cause)), []
        finally:
            (self._place(name) / "build.txt").write_text(log.getvalue(), errors="replace")
        program = (
            built.folder if self.card else building.emulated_beside(built.folder)
        ) / "pixbench"
        if not program.exists():
            return Verdict(
                name, cause="it needs a GPU: the emulated device cannot run it", call=built.call
            ), []
        where = ["--device", self.card, *TIME_LIMIT] if self.card else ["--quick"]
        return Verdict(name, call=built.call), [
            str(program),
            "--yours",
            *where,
            *self.flags,
            *built.flags,
        ]

    def check(self, verdict: Verdict, command: list[str]) -> Verdict:
        if not command:
            return verdict
        place = self._place(verdict.file)
        said: list[str] = []

        def attempt(more: list[str]) -> Ending:
            (diagnoses := place / f"check-{len(said) + 1}").mkdir()
            outcome = self.runner.run(
                [*command, *more, "--check", f"--diagnosis={diagnoses}"], crowded=True
            )
            said.append(outcome.err + outcome.out)
            (diagnoses / "output.txt").write_text(said[-1])
            ran = re.search(r"cases?: [1-9]\d* right", outcome.out)
            return Ending(outcome.status or (OK if ran else FAILED), diagnoses)

        asked, last, more = matching.until_right(attempt)
        right = "yes" if asked == OK else "with flags" if last == OK else "no"
        cause = (
            ""
            if asked == OK
            else _cause(said[-1])
            if last != OK
            else f"it is right under {shlex.join(more)}"
        )
        return verdict._replace(
            right=right, cause=cause, flags=shlex.join(more) if last == OK else ""
        )

    def time(self, verdict: Verdict, command: list[str]) -> Verdict:
        if verdict.right in ("", "no") or not self.card or self.args.mode != "bench":
            return verdict
        rows = self._place(verdict.file) / "rows.csv"
        more = [
            *shlex.split(verdict.flags),
            "--showcase",
            "--quick",
            "--variant=tuned",
            f"--csv={rows}",
        ]
        outcome = self.runner.run([*command, *more, f"--diagnosis={rows.parent}"])
        if outcome.status != OK:
            return verdict._replace(right="no", cause=_cause(outcome.err))
        timed = [row for row in results.read_file(rows) if row.role == "user" and row.timed]
        best = min(timed, key=lambda row: row.us, default=None)
        return verdict._replace(median_us=best.us, floor_share=best.share) if best else verdict


def _report(verdicts: list[Verdict], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        guarded = ([sheet.guard(f) if isinstance(f, str) else f for f in each] for each in verdicts)
        csv.writer(file).writerows([Verdict._fields, *guarded])
    rows = [
        [
            text.one_line(v.file),
            v.builds,
            v.right,
            text.figure(v.median_us),
            text.percent(v.floor_share),
            v.cause if len(v.cause) <= LONGEST_CAUSE else f"{v.cause[: LONGEST_CAUSE - 3]}...",
        ]
        for v in verdicts
    ]
    print(f"\n{text.Table(['file', 'builds', 'right', 'µs', 'of floor', 'cause'], rows).plain()}")
    print(
        f"\nThe table is in {path}, and each file's messages and diagnosis in {path.parent}/files."
    )


def run(runner: Runner, args: argparse.Namespace, flags: list[str], card: str | None) -> int:
    root = Path(args.kernel).expanduser()
    every = (
        path.relative_to(root)
        for path in root.rglob("*")
        if path.suffix == ".cu" and path.is_file()
    )
    names = sorted(
        str(path)
        for path in every
        if not any(part.startswith((".", "__MACOSX")) for part in path.parts)
    )
    if not names or args.mode == "sanitize":
        raise InputError(
            "sanitize takes one file at a time" if names else f"{root} has no .cu file"
        )
    building.check_options(args, args.op)
    marking, cores = Marking(runner, args, flags, card), args.jobs or len(os.sched_getaffinity(0))
    print(f"Building {text.plural(len(names), 'file')}.")
    with ThreadPoolExecutor(cores) as pool:
        verdicts, commands = zip(*pool.map(marking.build, names))
    where = "the GPU" if card else "the emulated device, where races can still hide"
    print(f"Checking them on {where}.")
    with ThreadPoolExecutor(min(cores, CHECKS_ON_A_CARD) if card else cores) as pool:
        checked = list(pool.map(marking.check, verdicts, commands))
    timed = list(map(marking.time, checked, commands))
    if runner.stopped_by:
        raise FailureError("interrupted")
    _report(timed, marking.folder / "submissions.csv")
    return OK if all(verdict.right == "yes" for verdict in timed) else FAILED
