"""The tables that a page can ask for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from pixbench.plotting import card, operation, ranking, words
from pixbench.results import Problem, Row, Run
from pixbench.text import NONE, Table, byte_size, figure, percent, times
from pixbench.tool import InputError

FULL_SIZE, ODD_SIZE = "8k", "7679x4319"
# Operation, radius and channels.
HEADLINE = (
    *(("blur", 1, 1), ("blur", 4, 1), ("blur", 32, 1), ("conv", 2, 3), ("conv", 7, 3)),
    *(("gauss", 4, 1), ("radial", 8, 1), ("gray", 0, 3), ("histogram", 0, 1), ("histeq", 0, 3)),
)


def _cold(run: Run, op: str) -> list[Row]:
    """The card's rows, of any status."""
    rows = (row for row in run.rows if row.op == op and row.problem.cache == "cold")
    return [row for row in rows if row.role not in ("cpu", "probe")]


def _full_size(rows: Sequence[Row]) -> str:
    """8k, or the largest size of an operation that was not swept there."""
    ranks = ((row.problem.size == FULL_SIZE, row.problem.pixels, row.problem.size) for row in rows)
    return max(ranks, default=(False, 0, FULL_SIZE))[2]


def _window(problem: Problem) -> str:
    side = 2 * problem.radius + 1
    return f"{side}×{side}" if problem.op == "conv" else f"r={problem.radius}"


def _time(row: Row | None) -> str:
    return figure(row.us) if row else NONE


def _ratio(slow: Row | None, fast: Row | None) -> str:
    return times(slow.us / fast.us).replace("x", "×") if slow and fast else NONE


def _headline_line(rows: Sequence[Row]) -> list[str]:
    p = rows[0].problem
    textbook = ranking.textbook(rows)
    peer, tuned = (ranking.fastest(rows, role) for role in ("peer", "tuned"))
    name = f"{p.op} {_window(p)}" if p.radius else p.op
    other = f" ({textbook.variant})" if textbook and textbook.variant != "naive" else ""
    return [
        f"{name}, {words.channels(p)}" + f", {p.size}" * (p.size != FULL_SIZE),
        _time(textbook) + other,
        f"{_time(peer)} ({peer.variant})" if peer else NONE,
        _time(tuned),
        _ratio(peer, tuned),
        percent(tuned.share if tuned else None),
    ]


def headline(run: Run) -> list[Table]:
    lines, peers = [], []
    for op, radius, channels in HEADLINE:
        rows = [row for row in _cold(run, op) if row.problem.input == "noise"]
        wanted = (radius, _full_size(rows), channels)
        rows = [r for r in rows if (r.problem.radius, r.problem.size, r.problem.channels) == wanted]
        lines += [_headline_line(rows)] if rows else []
        peers += [peer] if (peer := ranking.fastest(rows, "peer")) else []
    if not lines:
        raise InputError(f"{run.label} has none of the headline cases")
    header = ["case", "naive, µs", "best peer, µs", "tuned, µs", "over the peer", "of the floor"]
    note = f"Medians on {run.device} with a cold L2, at 7680×4320 unless a size is named."
    return [Table(header, lines, [note, *words.differences(peers, with_op=True)])]


def _ladder_rows(run: Run, op: str, size: str, channels: str) -> list[Row]:
    """The problems that the rungs ran, at one size and channel count."""
    rows = _cold(run, op)
    if not rows:
        raise InputError(f"{run.label} has no cold rows of {op!r}")
    counts = [row.problem.channels for row in rows]
    channels = channels or str((max if op == "histeq" else min)(counts))
    rows = [row for row in rows if str(row.problem.channels) == channels]
    # The sweep runs the rungs in colour at the smaller sizes only.
    size = size or _full_size([row for row in rows if row.role == "ladder"] or rows)
    rows = [row for row in rows if row.problem.size == size]
    if not rows:
        raise InputError(f"{run.label} has no rows of {op} at size={size} channels={channels}")
    climbed = {row.problem for row in rows if row.role == "ladder"}
    return [row for row in rows if row.problem in climbed] or rows


def _rung_cell(rows: Sequence[Row], usual_block: str) -> str:
    best = next(iter(ranking.best_blocks(rows)), None)
    if best is None:
        return rows[0].status if rows else NONE
    block = [] if best.case.block in ("auto", usual_block) else [best.case.block]
    quality = [f"{best.number('psnr_db'):.0f} dB"] if best.approximate else []
    return figure(best.us) + (f" ({', '.join(block + quality)})" if block or quality else "")


def _columns(problems: Sequence[Problem]) -> list[str]:
    """Each problem by what sets it apart from the others."""
    radii, inputs, masks = ({getattr(p, f) for p in problems} for f in ("radius", "input", "mask"))
    parts = (
        [_window(p)] * (radii != {0}) + [p.input] * (len(inputs) > 1) + [p.mask] * (len(masks) > 1)
        for p in problems
    )
    return [", ".join(each) or "time" for each in parts]


def ladder(run: Run, op: str, size: str = "", channels: str = "") -> list[Table]:
    rows = _ladder_rows(run, op, size, channels)
    problems = ranking.by_problem(rows)
    blocks = Counter(r.case.block for r in ranking.best_blocks(rows) if r.case.block != "auto")
    usual = max(sorted(blocks), key=lambda block: blocks[block], default="")
    lines = []
    for variant, own in ranking.group(ranking.in_order(rows), lambda row: row.variant).items():
        name = variant + words.APPROXIMATE * any(row.approximate for row in own)
        cells = (_rung_cell([row for row in own if row.problem == p], usual) for p in problems)
        lines.append([name, *cells])
    lines.append(["floor", *(figure(ranking.floor(each)) for each in problems.values())])
    free = ("radius", "mask", *["input"] * (len({p.input for p in problems}) > 1))
    notes = [f"Medians in µs on {run.device}: {words.setting(rows[0].problem, *free)}."]
    if usual:
        notes.append(f"Each is the faster block shape, which is {usual} unless another is named.")
    return [Table([op, *_columns(list(problems))], lines, notes + words.differences(rows))]


def _tuned(run: Run, op: str) -> dict[Problem, Row]:
    rows = [row for row in _cold(run, op) if row.role == "tuned"]
    sizes = (_full_size([row for row in rows if row.problem.size != ODD_SIZE]), ODD_SIZE)
    return {row.problem: row for row in rows if row.problem.size in sizes}


def _share(row: Row | None) -> str:
    if row and row.share:
        return f"{100 * row.share:.1f}%"
    return row.status if row and row.status != "ok" else NONE


def _scene(problem: Problem) -> str:
    plain = problem.input == "noise" and problem.op != "histogram"
    return words.setting(problem, "radius", "size", "cache", *["input"] * plain)


def _shares_by_radius(runs: Sequence[Run], op: str) -> Table:
    found = [(run, _tuned(run, op)) for run in runs]
    windows = {p.radius: _window(p) for _, rows in found for p in rows}
    radii, lines = sorted(windows), []
    for run, rows in found:
        for scene in sorted({p._replace(radius=0) for p in rows}, key=lambda p: (-p.pixels, p)):
            cells = (_share(rows.get(scene._replace(radius=radius))) for radius in radii)
            lines.append([_scene(scene), run.label, scene.size, *cells])
    return Table([op, "card", "size", *(windows[radius] for radius in radii)], lines)


def _shares_by_card(runs: Sequence[Run], ops: Sequence[str]) -> Table:
    sizes = {p.size: p.pixels for run in runs for op in ops for p in _tuned(run, op)}
    columns = [(run, size) for run in runs for size in sorted(sizes, key=lambda s: -sizes[s])]
    lines = []
    for op in ops:
        rows = {(r.label, p.size, _scene(p)): row for r in runs for p, row in _tuned(r, op).items()}
        for scene in sorted({key[2] for key in rows}):
            cells = (_share(rows.get((run.label, size, scene))) for run, size in columns)
            lines.append([f"{op}, {scene}", *cells])
    return Table(["case", *(f"{run.label}, {size}" for run, size in columns)], lines)


def _cards(runs: Sequence[Run]) -> str:
    return "; ".join(f"{run.label} is {run.device}" for run in runs)


def floor_share(runs: Sequence[Run], ops: Sequence[str]) -> list[Table]:
    """A table for each operation that has a radius, and one for the rest."""
    known = dict.fromkeys(op.name for run in runs for op in operation.operations(run))
    problems = {op: [p for run in runs for p in _tuned(run, op)] for op in ops or known}
    ops = ops or [op for op in known if problems[op]]
    lacking = [op for op in ops if not problems[op]] if ops else ["any operation"]
    if lacking:
        raise InputError(f"there is no cold tuned row of {lacking[0]}")
    windowed = [op for op in ops if any(p.radius for p in problems[op])]
    tables = [_shares_by_radius(runs, op) for op in windowed]
    if rest := [op for op in ops if op not in windowed]:
        tables.append(_shares_by_card(runs, rest))
    tables[-1].notes.append(f"The floor's time over tuned's, with a cold L2. {_cards(runs)}.")
    return tables


def _ceilings(run: Run) -> Iterator[tuple[str, float | None]]:
    for op in ("copy", "read", "write"):
        if rows := card.probes(run, op):
            moved = byte_size(max(row.number("bytes") or 0 for row in rows))
            yield f"{op}, moving {moved}, GB/s", card.ceiling(rows)
    if fma := card.ceiling(card.probes(run, "fma", "flops"), "flops"):
        yield "FP32 multiply-add, TFLOP/s", fma / 1e3
    if launches := run.probes("launch"):
        yield "empty launch, µs", min(row.us for row in launches)
    for op in ("upload", "download"):
        for variant, rows in ranking.group(card.probes(run, op), lambda row: row.variant).items():
            yield f"{op}, {variant}, GB/s", card.ceiling(rows)


def ceilings(runs: Sequence[Run]) -> list[Table]:
    cards = [dict(_ceilings(run)) for run in runs]
    names = dict.fromkeys(name for each in cards for name in each)
    if not names:
        raise InputError("there are no rows of pixbench-device")
    lines = [[name, *(figure(each.get(name)) for each in cards)] for name in names]
    note = "The fastest launch shape at the largest size. A copy counts bytes read and written."
    return [Table(["ceiling", *(run.device for run in runs)], lines, [note])]
