"""Runs a user's kernel again under the flags that its diagnosis found it to be right under."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import Callable

from pixbench.suite.process import FAILED, Ending

MOST_RUNS = 3


def _found(folder: Path | None) -> list[str]:
    """Nothing unless all the diagnoses agree."""
    texts = [
        path.read_text(errors="replace")
        for path in (folder.glob("diagnosis-*.txt") if folder else ())
    ]
    found = {"".join(re.findall(r"(?m)^  cause: it matches( --.*)", text)) for text in texts}
    return shlex.split(found.pop()) if len(found) == 1 else []


def until_right(attempt: Callable[[list[str]], Ending]) -> tuple[int, int, list[str]]:
    """`attempt` takes more flags. The answer is the first status, the last, and its flags."""
    more: list[str] = []
    first = last = attempt(more)
    for _ in range(MOST_RUNS - 1):
        if last.status != FAILED or not (found := _found(last.diagnoses)):
            break
        more = [*more, *found]
        last = attempt(more)
    return first.status, last.status, more
