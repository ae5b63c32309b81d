"""Turns charts into SVG and PNG files."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pixbench.text import one_line
from pixbench.tool import FailureError, drafts

WIDTH = 860  # of every chart, in pixels
FONT, FONT_SIZE = "Arial", 14
MISSING = "left out the charts: gnuplot is not installed (`make setup` installs it)"
MARKER_SIZE = "marker_size"  # a gnuplot variable, because each terminal has its own unit
MAX_PROCESSES = 4
ENDINGS = {".svg": b"</svg>", ".png": b"IEND\xaeB`\x82"}


@dataclass(frozen=True)
class Chart:
    name: str  # of its files, without the extension
    title: str
    height: int
    commands: Sequence[str]
    zoom: int = 1  # pixels of the PNG to one of the chart


def quote(text: str) -> str:
    """A string that gnuplot shows as it is, on one line.

    Backticks would run a command, @ expand a macro and a backslash start an escape, so they go in
    octal. The SVG terminal would pass `&#x` and `]]>` on as markup, so a word joiner parts them.
    """
    text = re.sub(r"&(?=#)|\](?=>)", "\\g<0>\u2060", one_line(text))
    text = re.sub(r"[`@\\]", lambda special: f"\\{ord(special[0]):o}", text)
    return '"' + text.replace('"', '\\"') + '"'


def _script(chart: Chart, stem: str) -> str:
    zoom, font = chart.zoom, f"noenhanced font '{FONT},{FONT_SIZE}' background 'white'"
    # Cairo takes a font's size in points, and SVG in pixels.
    terminals = {
        "svg": f"svg size {WIDTH},{chart.height} dynamic {font}; {MARKER_SIZE} = 0.85",
        "png": f"pngcairo size {WIDTH * zoom},{chart.height * zoom} {font} "
        f"fontscale {0.75 * zoom} linewidth {zoom} pointscale {zoom} dashlength 2; "
        f"{MARKER_SIZE} = 1.25",
    }
    lines = []
    for extension, terminal in terminals.items():
        lines += ["reset", "set encoding utf8", f"set terminal {terminal}"]
        lines += [f"set output '{stem}.{extension}'", *chart.commands, "unset output"]
    return "\n".join(lines) + "\n"


def _run(script: str, folder: Path) -> None:
    done = subprocess.run(
        ["gnuplot", "--default-settings", "/dev/stdin"],
        input=script.encode(),
        cwd=folder,
        env={**os.environ, "LC_ALL": "C"},
        capture_output=True,
        check=False,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = signal.strsignal(-done.returncode) if done.returncode < 0 else said
        raise FailureError(f"gnuplot failed: {cause or f'exit status {done.returncode}'}")


def installed() -> bool:
    return shutil.which("gnuplot") is not None


def draw(charts: Sequence[Chart], folder: Path) -> None:
    """Writes NAME.svg and NAME.png for each chart. Where gnuplot fails, no file is touched."""
    scripts = [_script(chart, str(index)) for index, chart in enumerate(charts)]
    count = max(1, min(MAX_PROCESSES, os.cpu_count() or 1, len(charts)))
    batches = ["".join(scripts[first::count]) for first in range(count)]
    with drafts(folder) as scratch:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda batch: _run(batch, scratch), batches))
        for path in scratch.iterdir():
            # gnuplot reports success even where it could not write all of a file.
            if not path.read_bytes().rstrip().endswith(ENDINGS[path.suffix]):
                raise FailureError(f"gnuplot's output in {folder} was cut short; is the disk full?")
        for index, chart in enumerate(charts):
            for extension in ("svg", "png"):
                (scratch / f"{index}.{extension}").rename(scratch / f"{chart.name}.{extension}")
