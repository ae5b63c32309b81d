"""Gives each run a folder of its own. No run writes to, or deletes, the files of another."""

from __future__ import annotations

import errno
import fcntl
import os
import re
import shutil
import tempfile
import time
from pathlib import Path

from pixbench.results import UNFINISHED
from pixbench.tool import FailureError, InputError, create_unique

# Leaves room, in a file name of 255 bytes, for a card's number and a time.
LONGEST_LABEL = 200


def check_label(label: str) -> None:
    if label in (".", "..") or re.search(r"[/\x00-\x1f]", label):
        raise InputError(f"the label {label!r} cannot be the name of one folder")
    if len(os.fsencode(label)) > LONGEST_LABEL:
        raise InputError(f"the label is longer than {LONGEST_LABEL} bytes")


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y%m%d-%H%M%S", time.localtime(seconds))


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        cause = "Not a directory" if isinstance(error, FileExistsError) else error.strerror
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        kind = FailureError if is_full else InputError
        raise kind(f"cannot write to {folder}: {cause}") from error


def _claim(folder: Path) -> bool:
    """Marks a folder as in use until this process ends. False where it is not ours to take."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError, NotADirectoryError, PermissionError):
        return False
    except OSError:
        pass  # A cluster's file system may have no locks.
    return True


class RunFolder:
    """RESULTS/LABEL where that is free. Otherwise a folder beside it, until `take_label`."""

    def __init__(self, results: Path, plots: Path, label: str, default: str) -> None:
        self._plots = plots
        self._wanted = results / label if label else None
        if self._wanted is None:
            self.path = create_unique(results, f"{default}-{timestamp()}")
        else:
            try:
                self._wanted.mkdir()
                self.path = self._wanted
            except FileExistsError:
                self.path = create_unique(results, f"{label}-{timestamp()}")
        _claim(self.path)
        (self.path / UNFINISHED).write_text("This run ended early, or is still going.\n")

    def finish(self) -> None:
        (self.path / UNFINISHED).unlink()

    @property
    def plots(self) -> Path:
        return self._plots / self.path.name

    def keep_if_it_has_rows(self) -> bool:
        if any(path.read_bytes().count(b"\n") > 1 for path in self.path.rglob("*.csv")):
            return True
        shutil.rmtree(self.path)
        return False

    def take_label(self) -> None:
        """For a run that succeeded: renames the label's earlier run and charts, and moves in."""
        wanted = self._wanted
        if wanted is None or wanted == self.path:
            return
        if not _claim(wanted):
            print(f"{wanted} is in use, so this run stays in {self.path}.")
            return
        aside = create_unique(wanted.parent, f"{wanted.name}-{timestamp(wanted.stat().st_mtime)}")
        wanted.replace(aside)
        self.path = self.path.rename(wanted)
        if self.plots.is_dir() and not (self._plots / aside.name).exists():
            self.plots.rename(self._plots / aside.name)
        print(f"The earlier run of this label is kept in {aside}.")
