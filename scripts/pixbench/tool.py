"""What the tools share as programs: messages and exit statuses."""

from __future__ import annotations

import contextlib
import itertools
import shlex
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn


class FailureError(Exception):
    """Something went wrong while running."""

    status = 1


class InputError(FailureError):
    """Bad usage or bad input."""

    status = 2


def warn(message: str) -> None:
    print(f"{Path(sys.argv[0]).name}: {message}", file=sys.stderr)


def _command_line() -> list[str]:
    """Make passes ARGS as --args=TEXT. Quotes group its words, and nothing is expanded."""
    words = []
    for word in sys.argv[1:]:
        try:
            words += shlex.split(word[len("--args=") :]) if word.startswith("--args=") else [word]
        except ValueError as error:
            raise InputError(f"ARGS: {str(error).lower()} in {word.partition('=')[2]}") from error
    for flag, _, value in (word.partition("=") for word in words):
        if flag.startswith("--") and value == "--":  # an empty list to argparse before Python 3.13
            raise InputError(f"{flag} needs a value, and -- is none")
    return words


def run(main: Callable[[], int]) -> NoReturn:
    """Exits with main's status, or with a message for an expected failure."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.argv[1:] = _command_line()
        status = main()
        sys.stdout.flush()
    except FailureError as error:
        warn(str(error))
        status = error.status
    except BrokenPipeError:
        sys.stdout = sys.stderr  # so that nothing is flushed into the closed pipe on the way out
        status = 128 + signal.SIGPIPE
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        status = 1
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    sys.exit(status)


@contextlib.contextmanager
def drafts(folder: Path) -> Iterator[Path]:
    """A folder whose files move into `folder` once all are written. A failure moves none."""
    try:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            yield Path(scratch)
            for path in list(Path(scratch).iterdir()):
                path.replace(folder / path.name)
    except OSError as error:
        raise FailureError(f"cannot write to {folder}: {error.strerror}") from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from error


def create_unique(parent: Path, name: str) -> Path:
    """Makes NAME, or NAME-2 and so on. mkdir is atomic, so two runs never get the same one."""
    for count in itertools.count(1):
        folder = parent / (name if count == 1 else f"{name}-{count}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder
