"""How the charts and the report name things."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pixbench import catalogue
from pixbench.plotting import ranking
from pixbench.results import Problem, Row
from pixbench.text import figure, plural, times

APPROXIMATE = " (approx.)"
TOO_NOISY = "too noisy to rank"
LIMITS = {"sm": "the SMs", "l2": "L2", "launch": "the launch", "pcie": "PCIe"}
VERBS = {"wrong": "was wrong", "error": "failed", "skipped": "was skipped"}


def micros(value: float) -> str:
    return f"{figure(value)} µs"


def factor(ratio: float) -> str:
    return (f"{ratio:.2f}" if 0.1 <= ratio < 2 else figure(ratio, 2)) + "×"


def precise(ratio: float) -> str:
    return times(ratio).replace("x", "×")


def following(ceilings: str, count: int) -> str:
    """As in: 3 follow the SMs or L2."""
    names = (LIMITS.get(name, name) for name in ceilings.split(" or "))
    what = "no one ceiling" if ceilings == "mixed" else " or ".join(names)
    return f"{count} follow{'s' * (count == 1)} {what}"


def ratio(slow: Row, fast: Row, show: Callable[[float], str] = factor) -> str:
    return TOO_NOISY if ranking.noisy(slow) or ranking.noisy(fast) else show(slow.us / fast.us)


def between(values: Iterable[float], show: Callable[[float], str]) -> str:
    """From the least to the largest."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys((show(ordered[0]), show(ordered[-1]))))


def name(row: Row, block: bool = False) -> str:
    return (row.case.name if block else row.variant) + APPROXIMATE * row.approximate


def device(rows: Sequence[Row]) -> str:
    """What the rows ran on: the card, unless all are the processor's."""
    on_card = [row for row in rows if row.role != "cpu"]
    text = min(filter(None, (row.card for row in on_card or rows)), default="")
    if on_card:
        return text or "an unnamed card"
    processor = text.partition("CPU:")[2].strip() or text
    return f"the CPU ({processor})" if processor else "the CPU"


def channels(problem: Problem) -> str:
    facts = catalogue.facts(problem.op)
    names = dict(zip(facts.channels, facts.channel_names))
    return names.get(problem.channels) or plural(problem.channels, "channel")


def window(problem: Problem) -> str:
    side = 2 * problem.radius + 1
    return f"{side}×{side}" if catalogue.facts(problem.op).mask else f"r={problem.radius}"


def kernel(problem: Problem) -> str:
    return f"{problem.op} {window(problem)}" if problem.radius else problem.op


def case(problem: Problem) -> str:
    return f"{kernel(problem)}, {channels(problem)}"


def aspects(problem: Problem) -> dict[str, str]:
    return {
        "chain": problem.chain.replace(",", " → "),
        "radius": f"r={problem.radius}" if problem.radius else "",
        "size": problem.size,
        "channels": channels(problem),
        "input": problem.input,
        "mask": f"mask {problem.mask}" if problem.mask not in ("", "seeded") else "",
        "choices": problem.choices,
        "cache": f"{problem.cache} cache" if problem.cache else "",
    }


def setting(problem: Problem, *free: str) -> str:
    """The problem, less the aspects that a chart varies."""
    return ", ".join(text for key, text in aspects(problem).items() if text and key not in free)


def brief(problem: Problem) -> str:
    """The setting, less what is usual."""
    return setting(problem, "cache", "mask", *["input"] * (problem.input == "noise"))


def varying(problems: Iterable[Problem]) -> list[str]:
    """The aspects that set some of the problems apart."""
    every = [aspects(problem) for problem in problems]
    return list(dict.fromkeys(key for each in every for key in each if each[key] != every[0][key]))


def only(problem: Problem, *keys: str) -> str:
    return ", ".join(text for key, text in aspects(problem).items() if text and key in keys)


def differences(rows: Iterable[Row], with_op: bool = False) -> list[str]:
    """A note for each exact variant whose result departs from the definition as it declares."""
    notes = (
        f"{row.op} " * with_op + f"{row.text('variant')} differs: {row.text('differs')}."
        for row in rows
        if row.timed and row.text("differs") and not row.approximate
    )
    return list(dict.fromkeys(notes))


def caveats(rows: Sequence[Row], with_op: bool = False) -> list[str]:
    """Notes on the rows that a chart cannot show, and on those that it shows with a reservation."""
    missing = ranking.group(
        (row for row in rows if row.status != "ok"),
        lambda row: (f"{row.op} " * with_op + row.variant, row.status),
    )
    parts = [
        f"{variant} {VERBS[status]} in {plural(len(each), 'case')}"
        for (variant, status), each in missing.items()
    ]
    notes = [f"Not timed: {'; '.join(parts)}."] if parts else []
    if contended := sum(row.contended for row in rows):
        notes.append(f"Another process was on the card during {plural(contended, 'case')}.")
    noisy = (f"{row.op} " * with_op + row.variant for row in rows if ranking.noisy(row))
    if names := ", ".join(dict.fromkeys(noisy)):
        notes.append(f"Some times are {TOO_NOISY}: {names}.")
    cached = (row for row in rows if row.timed and row.walks_image and row.number("fits_l2"))
    images = (
        f"{row.op} " * with_op + row.problem.size
        for row in sorted(cached, key=lambda row: row.problem.pixels)
        if row.role != "cpu"
    )
    if listed := ", ".join(dict.fromkeys(images)):
        notes.append(f"Fits in L2, and so may outrun DRAM: {listed}.")
    return notes + differences(rows, with_op)
