"""Child processes, exit statuses and interruption."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pixbench.tool import FailureError, InputError, warn

OK, FAILED, USAGE = 0, FailureError.status, InputError.status


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str = ""
    err: str = ""


class Ending(NamedTuple):
    status: int
    diagnoses: Path | None = None  # their folder


class Runner:
    """Runs commands until a signal asks to stop. It passes that signal on and starts no more."""

    def __init__(self) -> None:
        self.stopped_by = 0
        self._children: set[subprocess.Popen[str]] = set()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._stop)

    def _stop(self, number: int, _frame: object) -> None:
        self.stopped_by = number
        for child in list(self._children):
            child.send_signal(number)

    def run(
        self,
        command: Sequence[str],
        *,
        show: bool = False,
        anyway: bool = False,
        crowded: bool = False,
    ) -> Outcome:
        """`show` leaves the output on our own streams; `anyway` runs even after a signal."""
        if self.stopped_by and not anyway:
            return Outcome(FAILED)
        pipe = None if show else subprocess.PIPE
        # OpenMP's threads spin while they wait, which is very slow where they outnumber the cores.
        env = {**os.environ, "OMP_NUM_THREADS": "1"} if crowded else None
        with subprocess.Popen(
            command, env=env, stdout=pipe, stderr=pipe, text=True, errors="replace"
        ) as child:
            self._children.add(child)
            if self.stopped_by and not anyway:
                child.send_signal(self.stopped_by)
            out, err = child.communicate()
            self._children.discard(child)
        if child.returncode < 0 and not self.stopped_by:
            warn(f"{os.path.basename(command[0])}: {signal.strsignal(-child.returncode)}")
        status = child.returncode if child.returncode in (OK, USAGE) else FAILED
        return Outcome(status, out or "", err or "")

    def run_all(self, commands: Sequence[Sequence[str]], jobs: int) -> Iterator[Outcome]:
        """Runs `jobs` commands at a time, and yields their outcomes in order."""
        with ThreadPoolExecutor(jobs) as pool:
            yield from pool.map(partial(self.run, crowded=jobs != 1), commands)
