"""Result rows and runs. docs/results.md defines the columns."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pixbench import catalogue, peers, sheet
from pixbench.tool import InputError, warn

FORMAT = 3
STATUSES = ("ok", "wrong", "error", "skipped")
SIZE_NAMES = {(1280, 720): "720p", (1920, 1080): "1080p", (3840, 2160): "4k", (7680, 4320): "8k"}
# For a file whose `role` column was deleted.
PEERS = ("npp", "cub", "thrust", "cudnn", *peers.NAMES)
ROLE_BY_NAME = {"cpu": "cpu", "tuned": "tuned", **dict.fromkeys(PEERS, "peer")}

WHOLE = ("radius", "width", "height", "channels")
REQUIRED = ("op", "variant", "block", *WHOLE, "input", "cache", "status", "median_us")
NUMERIC = (
    *WHOLE,
    *("psnr_db", "median_us", "p25_us", "p75_us", "samples", "ci_pct", "floor_us"),
    *("bytes", "flops", "kernels", "registers", "shared_bytes", "occupancy", "halo_overhead"),
    *("fits_l2", "sm_clock_mhz", "joules", "format", "sms", "l2_bytes", "memory_bytes"),
    *("min_us", "tick_us", "contended", "includes_host"),
    *("half_sms_us", "half_sms", "card_sms", "max_clock_mhz", "power_limit_w", "latency_ns"),
    *("blocks_per_sm", "warps_per_sm", "watts", "frames_per_s", "latency_us", "latency_p99_us"),
)
UNFINISHED = "unfinished.txt"  # in a run's folder, until its last binary has run
# The `sweep` of the rows of --library and --range, and their folders in a run's. Only format 2's
# columns tell them apart, so they keep out of the way of a program that reads the run's *.csv.
SWEEPS = LIBRARY, RANGE = "library", "range"
FRAMES = "frames"  # the operation and the role of the rows of pixbench-frames
COARSE_TICK = 1.024  # µs, of the timer of GeForce cards


class Problem(NamedTuple):
    """What is computed, on what: the rows that share a problem compete with each other."""

    op: str
    radius: int
    width: int
    height: int
    channels: int
    input: str
    mask: str
    cache: str
    choices: str = ""  # as NAME=VALUE: a user's parameters, and the choices that are not the usual
    sweep: str = ""
    chain: str = ""  # the operations that a frame passes through

    @property
    def chosen(self) -> dict[str, str]:
        return dict(choice.split("=", 1) for choice in self.choices.split())

    @property
    def batch(self) -> int:
        return int(match[1]) if (match := re.search(r"(?<!\S)batch=(\d+)", self.choices)) else 1

    @property
    def pixels(self) -> int:
        return self.width * self.height * self.batch

    @property
    def size(self) -> str:
        return SIZE_NAMES.get((self.width, self.height), f"{self.width}x{self.height}")


class Case(NamedTuple):
    """What identifies a row."""

    problem: Problem
    variant: str
    block: str

    @property
    def name(self) -> str:
        return self.variant if self.block in ("auto", "") else f"{self.variant} {self.block}"

    def __str__(self) -> str:
        p = self.problem
        radius = f"r={p.radius}" if p.radius else ""
        mask = f"mask {p.mask}" if p.mask not in ("", "seeded") else ""
        parts = (
            p.op,
            p.chain,
            self.name,
            radius,
            p.size,
            f"{p.channels}ch",
            p.input,
            mask,
            p.choices,
            p.cache,
            f"({p.sweep})" if p.sweep else "",
        )
        return " ".join(filter(None, parts))


@dataclass(frozen=True, eq=False)
class Row:
    case: Case
    role: str
    status: str
    record: sheet.Record

    def text(self, column: str) -> str:
        return self.record.text.get(column, "")

    def number(self, column: str) -> float | None:
        return self.record.numbers.get(column)

    @property
    def problem(self) -> Problem:
        return self.case.problem

    @property
    def op(self) -> str:
        return self.case.problem.op

    @property
    def variant(self) -> str:
        return self.case.variant

    @property
    def card(self) -> str:
        """The device's name, which says so where only some of its SMs were used."""
        used, all_sms = self.number("sms") or 0, self.number("card_sms") or 0
        return self.text("device") + f" ({used:g} of {all_sms:g} SMs)" * (0 < used < all_sms)

    @property
    def is_kernel(self) -> bool:
        """Whether it is one image operation, and neither a ceiling nor a stream of frames."""
        return self.role not in ("probe", FRAMES)

    @property
    def from_host(self) -> bool:
        """Whether it is a stream whose frames cross PCIe."""
        return self.role == FRAMES and self.text("variant").lower() != "resident"

    @property
    def timed(self) -> bool:
        return self.status == "ok" and bool(self.number("median_us"))

    @property
    def failed(self) -> bool:
        return self.status in ("wrong", "error")

    @property
    def us(self) -> float:
        """The median of a row that is `timed`."""
        return self.record.numbers["median_us"]

    @property
    def floor(self) -> float | None:
        return self.number("floor_us") or None

    @property
    def share(self) -> float | None:
        return self.floor / self.us if self.floor and self.timed else None

    @property
    def approximate(self) -> bool:
        return self.number("psnr_db") is not None

    @property
    def walks_image(self) -> bool:
        """False for work that does not grow with the image, such as the scan of a table."""
        return (self.number("bytes") or self.problem.pixels) >= self.problem.pixels

    @property
    def contended(self) -> bool:
        return bool(self.number("contended"))

    @property
    def tick(self) -> float:
        """Of the timer. Where the row does not store it, a coarse one shows in the times."""
        if stored := self.number("tick_us"):
            return stored
        ticks = (self.number("min_us") or self.us) / COARSE_TICK, 2 * self.us / COARSE_TICK
        return COARSE_TICK if all(abs(n - round(n)) < 0.002 for n in ticks) else 0

    def rate(self, column: str) -> float:
        """Billions of the column's unit a second; 0 where the column is empty."""
        return (self.number(column) or 0) / self.us / 1e3


@dataclass(frozen=True)
class Run:
    label: str
    rows: list[Row]
    price: float | None = None  # of an hour of its card, where the user gave one
    unfiltered: Run | None = None  # which keeps its ceilings when the user selects some rows

    @cached_property
    def device(self) -> str:
        """The card, or the processor where no card was used."""
        rows = sorted(self.rows, key=lambda row: row.role == "cpu")
        return next((row.text("device") for row in rows if row.text("device")), self.label)

    @property
    def card(self) -> str:
        return next(
            (row.card for row in self.rows if row.text("device") == self.device), self.device
        )

    @cached_property
    def name(self) -> str:
        """The label, made to say so where only some of the card's SMs were used."""
        used = self.largest("sms")
        said = re.search(rf"(?<!\d){used:g}[ _-]?sms", self.label, re.IGNORECASE)
        return self.label + f" ({used:g} SMs)" * (0 < used < self.largest("card_sms") and not said)

    @property
    def kernels(self) -> list[Row]:
        """The timed rows of image operations."""
        return [row for row in self.rows if row.timed and row.is_kernel]

    @property
    def frames(self) -> list[Row]:
        """Of any status."""
        return [row for row in self.rows if row.role == FRAMES]

    @property
    def launch(self) -> float | None:
        """The time of an empty kernel."""
        return min((row.us for row in self.probes("launch")), default=None)

    def values(self, column: str) -> str:
        """All that the rows have there."""
        return ", ".join(sorted({row.text(column) for row in self.rows} - {""}))

    def largest(self, column: str) -> float:
        """0 where no row has it."""
        return max((row.number(column) or 0 for row in self.rows), default=0)

    def probes(self, op: str) -> list[Row]:
        rows = (self.unfiltered or self).rows
        return [row for row in rows if row.role == "probe" and row.op == op and row.timed]


def _usual(op: str, name: str) -> str | None:
    """An operation that no catalogue has takes the value on which all the others agree."""
    known = catalogue.operations()
    if op in known:
        return known[op].usual.get(name)
    if (op, name) == (FRAMES, "type"):  # A chain takes only bytes.
        return "u8"
    values = {each.usual.get(name) for each in known.values()} - {"", None}
    return values.pop() if len(values) == 1 else None


def _choices(record: sheet.Record, op: str) -> str:
    """A column that is empty, or absent as in format 1, has the usual value."""
    params = sorted(set(sheet.names(record.text.get("params", "").split())) - set(WHOLE))
    values = {name: record.setting(name) for name in (*params, *catalogue.choices())}
    unknown = [] if op in catalogue.operations() else params
    return " ".join(
        f"{name}={value}"
        for name, value in values.items()
        if value and (name in unknown or value != _usual(op, name))
    )


def _row(path: Path, record: sheet.Record) -> Row:
    place, text = f"{path}, line {record.line}", record.text
    needed = (*REQUIRED, *sheet.names(text.get("params", "").split()))
    missing = [name for name in needed if name not in text]
    if missing:
        raise InputError(f"{place}: no column {', '.join(missing)}")
    op, variant, status, cache = (text[n].lower() for n in ("op", "variant", "status", "cache"))
    if not (op and variant and status):
        raise InputError(
            f"{place}: op, variant and status must not be empty; remove any row of totals"
        )
    if record.numbers.get("format", FORMAT) > FORMAT:
        raise InputError(f"{place}: format {text['format']} needs a later release of pixbench")
    if status not in STATUSES:
        raise InputError(f"{place}: status is {status!r}, not one of {', '.join(STATUSES)}")
    for name in WHOLE:
        if record.numbers.get(name, 0) % 1:
            raise InputError(f"{place}: {name} is {text[name]!r}, not a whole number")
    radius, width, height, channels = (int(record.numbers.get(name, 0)) for name in WHOLE)
    facts = catalogue.facts(op)
    mask = text.get("mask", "seeded" if facts.mask else "")
    later = _choices(record, op), text.get("sweep", "").lower(), text.get("chain", "").lower()
    problem = Problem(op, radius, width, height, channels, text["input"], mask, cache, *later)
    role = text.get("role", "").lower() or FRAMES * (op == FRAMES)
    role = role or ("probe" if facts.probe else ROLE_BY_NAME.get(variant, "ladder"))
    if role != "probe" and status == "ok" and not problem.pixels:
        raise InputError(f"{place}: width and height must be 1 or more")
    return Row(Case(problem, variant, text["block"].lower()), role, status, record)


def read_file(path: Path) -> list[Row]:
    """Every row, in the file's order."""
    return [_row(path, record) for record in sheet.read(path, ("op", "variant"), NUMERIC)]


def _read_folder(folder: Path) -> list[Row]:
    rows = []
    for path in sorted(folder.iterdir()):
        # Names that start with a dot or ~$ are editors' locks and files still being written.
        if path.suffix.lower() == ".csv" and not re.match(r"\.|~\$", path.name):
            try:
                rows += read_file(path)
            except sheet.NoHeaderError as error:
                warn(f"{error}; left out")
        elif path.name in SWEEPS and path.is_dir():
            rows += _read_folder(path)
        elif path.name == UNFINISHED:
            warn(f"{folder} is a partial run: it was interrupted, or is still going")
        elif re.search(r"\.csv\.partial(-\d+)?$", path.name):
            warn(f"{path} holds the rows of a run that failed or is still going; left out")
    return rows


def read_run(path: Path) -> Run:
    """A folder of result files, or one file. Where a case stands twice, its last row counts."""
    rows = _read_folder(path) if path.is_dir() else read_file(path)
    if not rows:
        raise InputError(f"{path} holds no result rows")
    cards = sorted({row.card for row in rows if row.role != "cpu"} - {""})
    if len(cards) > 1:
        raise InputError(f"{path} mixes cards ({', '.join(cards)}); give each its own folder")
    last = {row.case: row for row in rows}
    replaced = [row for row in rows if row.record.text != last[row.case].record.text]
    if replaced:
        warn(
            f"{path}: {len(replaced)} row(s) left out for a later row of the same case, "
            f"such as {replaced[0].case}"
        )
    return Run(path.resolve().name if path.is_dir() else path.stem, list(last.values()))
