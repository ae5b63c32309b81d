"""Runs every pixbench binary into RESULTS/LABEL and plots it in PLOTS/LABEL."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import sys
from pathlib import Path

from pixbench import catalogue, places, results
from pixbench.kernel import building
from pixbench.places import as_typed
from pixbench.suite import checks, emulation, folders, matching, submissions
from pixbench.suite.plan import Command, Plan, make_plan
from pixbench.suite.process import FAILED, OK, USAGE, Ending, Outcome, Runner
from pixbench.tool import FailureError, InputError, warn

MODES = {
    "check": "no timing: verify every variant on awkward shapes",
    "test": "--check, but it is no failure to have no GPU",
    "sanitize": "--check --quick under compute-sanitizer's memcheck and racecheck",
}


def parse() -> tuple[argparse.Namespace, list[str]]:
    epilog = "Any other flag, such as --radius or --quick, goes to the binaries: see their --help."
    parser = argparse.ArgumentParser("pixbench-bench", None, __doc__, epilog, allow_abbrev=False)
    add = parser.add_argument
    add("--label", default="", help="the run's name (default: the card and the time)")
    add("--device", default="", metavar="N|all", help="the card (default: 0)")
    add("--results", type=Path, default="results", metavar="DIR", help="default: results")
    add("--plots", type=Path, default="plots", metavar="DIR", help="default: plots")
    building.add_options(parser)
    for mode, text in MODES.items():
        add(f"--{mode}", dest="mode", action="store_const", const=mode, default="bench", help=text)
    # From make: the emulated device's binaries, and why it found no GPU to build for.
    add("--emulated", type=Path, action="append", help=argparse.SUPPRESS)
    add("--no-gpu", default="", help=argparse.SUPPRESS)
    add("--jobs", type=int, default=0, metavar="N", help="binaries to check at a time")
    add(
        "--op", default="", metavar="LIST", help="operations; with --call, the one that it computes"
    )
    add(
        "--variant",
        default="",
        metavar="LIST",
        help="variants (default: all, or yours and its rivals)",
    )
    args, flags = parser.parse_known_args()
    folders.check_label(args.label)
    if args.jobs < 0:
        raise InputError("--jobs cannot be negative")
    args.device = args.device.strip().lower()
    # No shell has seen ARGS, so a file's ~ is still there.
    return args, ["--op", args.op] * bool(args.op) + [
        re.sub(r"(^|(?<==))~[^/]*(?=/)", lambda m: os.path.expanduser(m[0]), word, count=1)
        for word in flags
    ]


def choose_cards(runner: Runner, args: argparse.Namespace) -> tuple[dict[str, str], str]:
    """Names by number, or none and the reason. A broken driver is an error."""
    answer = Outcome(OK, err=args.no_gpu)
    if not args.no_gpu:
        answer = runner.run([as_typed(args.bin / "pixbench"), "--cards"])
    reason = re.sub(r"^pixbench: (no GPU: )?", "", answer.err).strip().rstrip(".")
    if answer.status != OK:
        raise FailureError(reason)
    cards = dict(line.split("\t", 1) for line in answer.out.splitlines())
    if args.device not in ("", "all", *cards):
        there = ", ".join(f"{number} ({name})" for number, name in cards.items())
        advice = f"choose all or one of {there}" if cards else reason
        raise InputError(f"there is no device {args.device!r}: {advice}")
    return {n: name for n, name in cards.items() if (args.device or "0") in ("all", n)}, reason


def explain_no_gpu(args: argparse.Namespace, plan: Plan, reason: str) -> None:
    """Says what happens instead, or refuses where nothing else would answer the request."""
    if args.mode in ("check", "sanitize"):
        raise FailureError(f"no GPU to check the kernels on: {reason}")
    if args.variant and not any("cpu" in roles for roles in plan.roles.values()):
        raise FailureError(f"no GPU to run the chosen variants on: {reason}")
    unrun = f"{args.kernel} is built but not run" if args.kernel else "no kernel is run"
    instead = " A short sweep of the CPU references follows." if args.mode == "bench" else ""
    print(f"No GPU, so {unrun} ({reason}).{instead}")


def has_every_row(command: Command, rows: Path) -> bool:
    try:
        return bool(len(results.read_file(rows)) == catalogue.ask_program(command.words)["cases"])
    except (FailureError, OSError):
        return False


def time_all(runner: Runner, plan: Plan, device: list[str], folder: Path) -> tuple[int, bool]:
    """The status, and whether every case has its row. A wrong kernel or a crash spoils one binary's
    run; bad usage or a full disk would spoil them all."""
    status, whole = OK, True
    for command in plan.commands:
        print(f"\n{command.title}")
        rows = folder / f"{command.file}.csv"
        words = [*command.words, *device, f"--csv={rows}", f"--diagnosis={folder}"]
        outcome = runner.run(words, show=True)
        if runner.stopped_by:
            return FAILED, False
        if outcome.status != OK:
            try:
                folders.require_writable(folder)
            except FailureError as error:
                warn(str(error))
                return FAILED, False
            if outcome.status == USAGE:
                return USAGE, False
            status = FAILED
            whole = whole and has_every_row(command, rows)
    return status, whole


def bench(runner: Runner, args: argparse.Namespace, plan: Plan, number: str, card: str) -> Ending:
    """One run: rows, previews and charts for one card or, without a name, for the processor."""
    suffix = f"-gpu{number}" if card and args.device == "all" else ""
    slug = "-".join(re.findall(r"[a-z0-9]+", card.lower().replace("nvidia", ""))) or "cpu"
    folder = folders.RunFolder(
        args.results, args.plots, args.label and args.label + suffix, slug + suffix
    )
    print(f"Running on {card or 'the CPU'}. Rows go to {folder.path}.")
    status, whole = time_all(runner, plan, ["--device", number] * (number != "0"), folder.path)
    if whole:
        folder.finish()
    if not folder.keep_if_it_has_rows():
        warn("no case ran")
        return Ending(status or USAGE)
    previews = [
        as_typed(plan.binaries / "pixbench"),
        *plan.definition,
        "--lenient",
        "--variant=cpu",
    ]
    previews += [f"--op={','.join(plan.roles)}", f"--previews={folder.path}/pictures"]
    if cause := runner.run(previews).err.strip():
        warn(f"left out before and after images: {cause}")
    if status == OK:
        folder.take_label()
        print(f"\nThe rows are in {folder.path}.")
    else:
        failure = "had failures" if whole else "had failures and is partial"
        ending = "was interrupted" if runner.stopped_by else failure
        warn(f"the run {ending}; its rows are in {folder.path}")
    plot = [sys.executable, str(places.TOOLS / "plot"), str(folder.path), str(folder.plots)]
    # A user's own kernel, or a failure, keeps the last screen.
    plot += ["--summary"] * (status == OK and not args.kernel)
    plotted = runner.run(plot, show=True, anyway=True).status
    return Ending(max(status, min(plotted, FAILED)), folder.path)


def run_built(runner: Runner, args: argparse.Namespace, yours: Path, flags: list[str]) -> Ending:
    timed = args.mode == "bench"
    modes = ["--yours"] * bool(args.kernel) + ["--check"] * (not timed)
    # A benchmark with no GPU was built without kernels, so its binaries know only `cpu`.
    if timed and args.no_gpu and args.variant and not args.kernel:
        if "cpu" not in re.findall(r"[^,\s]+", args.variant.lower()):
            raise FailureError(f"no GPU to run the chosen variants on: {args.no_gpu}")
        args.variant = "cpu" * (args.variant.strip().lower() == "cpu")
    plan = make_plan(args, yours, [*flags, *modes])
    cards: dict[str, str] = {}
    if not (timed and args.variant and all(r == ["cpu"] for r in plan.roles.values())):
        cards, reason = choose_cards(runner, args)
        if args.kernel and (building.emulated_beside(yours) / "pixbench").exists():
            print(f"No GPU ({reason}), so {args.kernel} runs on the emulated device.")
            emulated = [building.emulated_beside(yours)]
            return emulation.verify(runner, args, emulated, [*flags, "--yours"])
        if not cards:
            explain_no_gpu(args, plan, reason)
            if not timed:
                return Ending(OK)
            ops = ["--op", ",".join(plan.roles)] * bool(args.kernel)
            args.kernel, args.variant = "", "cpu"
            plan = make_plan(args, yours, [*flags, *ops, "--quick"])
    if not plan.commands:
        raise InputError("no case ran: no operation takes all of these flags")
    if not timed:
        wanted = checks.on_gpus(plan.commands, list(cards), args.mode == "sanitize")
        # Processes take turns on a card, so more are seldom faster.
        return checks.verify(runner, args, wanted, args.jobs or 1)
    folders.require_writable(args.results)
    folders.require_writable(args.plots)
    ending = Ending(OK)
    for number, card in (cards or {"0": ""}).items():
        if ending.status != USAGE and not runner.stopped_by:
            ending = max(bench(runner, args, plan, number, card), ending, key=lambda e: e.status)
    return ending


def run(runner: Runner, args: argparse.Namespace, flags: list[str]) -> int:
    if args.emulated:
        return emulation.verify(runner, args, args.emulated, flags).status
    if args.kernel and os.path.isdir(os.path.expanduser(args.kernel)):
        return submissions.run(
            runner, args, flags, min(choose_cards(runner, args)[0], default=None)
        )
    built = building.binaries_for(args, args.op, flags, args.mode == "test" and bool(args.no_gpu))
    label = args.label

    def attempt(more: list[str]) -> Ending:
        if more:
            print(f"\nIt matches {shlex.join(more)}, so it now runs under that.")
            args.label = label and f"{label}-matched"
        return run_built(runner, args, built.folder, [*flags, *built.flags, *more])

    if not args.kernel:
        return attempt([]).status
    asked, last, more = matching.until_right(attempt)
    if more and last == OK:
        print(f"\nIt is not right as asked, but it is with ARGS={shlex.quote(shlex.join(more))}.")
    return asked


def main() -> int:
    # Our lines must come out in turn with the binaries'.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    args, flags = parse()
    os.environ["PIXBENCH_BIN"] = str(args.bin)
    runner = Runner()
    try:
        status = run(runner, args, flags)
    except FailureError:
        if not runner.stopped_by:
            raise
    return 128 + runner.stopped_by if runner.stopped_by else status
