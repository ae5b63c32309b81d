"""Gives a Python variant the functions of a pb_variant. Nothing here verifies or times."""

from __future__ import annotations

import collections
import contextlib
import ctypes
import importlib
import traceback
from typing import Any, Callable

from pixbench import places
from pixbench.hosting import frameworks, interface
from pixbench.hosting.frameworks import Borrowed, Memory
from pixbench.hosting.variant import Case, Launch, Variant, memory_of

LONGEST_TRACEBACK = 2000  # bytes; the middle of a longer one is cut
MESSAGES_KEPT = 8  # the harness may still hold one when it is given the next
VECTOR = 16  # bytes, to which the harness's copy is aligned
KINDS = {"u": "uint", "i": "int", "f": "float", "b": "bool", "c": "complex"}


def describe(error: BaseException) -> str:
    """One line, and then the traceback without pixbench's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith(str(places.PACKAGE))]
    summary = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(": ")
    whole = "".join(report.format()).encode(errors="replace")
    if len(whole) > LONGEST_TRACEBACK:
        whole = (
            whole[: LONGEST_TRACEBACK // 3] + b"\n  ...\n" + whole[-2 * LONGEST_TRACEBACK // 3 :]
        )
    return summary + ("\n" + whole.decode(errors="ignore") if report.stack else "")


def _type_name(memory: Memory) -> str:
    return f"{KINDS.get(memory.typestr[1], 'type')}{8 * int(memory.typestr[2:])}"


def _check_result(result: Any, out: Memory) -> Memory:
    if not hasattr(result, "__cuda_array_interface__"):
        raise TypeError(f"it returned {type(result).__name__}, which is no array on the GPU")
    got = Memory.of(result)
    both_count = "i" in out.typestr and got.typestr[1] in "iu"
    if got.typestr[1:] != out.typestr[1:] and not both_count:
        raise TypeError(
            f"it returned {_type_name(got)}, and the result is {_type_name(out)}; "
            "converting is part of the work"
        )
    if got.squeezed().shape != out.squeezed().shape:
        raise ValueError(f"it returned the shape {got.shape}, and the result has {out.shape}")
    return got.squeezed()


class Bridge:
    """Must live for as long as `c` is registered."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self._texts: collections.deque[Any] = collections.deque(maxlen=MESSAGES_KEPT)
        self._forget()
        v = variant
        self.c = interface.Variant(
            op=v.op.encode(),
            name=v.name.encode(),
            idea=v.idea.encode(),
            role=v.role,
            refuses=interface.Step(self._guarded(self._refuses)),
            setup=interface.Step(self._guarded(self._setup)),
            launch=interface.Step(self._guarded(self._launch)),
            teardown=interface.Step(self._guarded(lambda _: self._forget())),
            differs=interface.Deviation(
                v.note.encode(), v.tolerance, v.other_border or bool(v.own_border), v.unclamped
            ),
            collect=interface.Step(self._guarded(self._collect)),
            way_name=interface.WayName(self._guarded(self._way_name)),
            follows=v.follows,
            own_border=interface.BORDERS.index(v.own_border),
            untold=v.untold,
            uncaptured=True,
            interpreted=True,
            keep=interface.Keep(self._guarded(self._keep)),
        )

    def _guarded(self, step: Callable[..., str | None]) -> Callable[..., int | None]:
        def call(job: Any, *more: Any) -> int | None:
            try:
                with self._on_stream():
                    text = step(job.contents, *more)
            except BaseException as error:  # none can pass through C
                full = isinstance(error, MemoryError) or "OutOfMemory" in type(error).__name__
                text = "out of memory" if full else describe(error)
            if text is None:
                return None
            self._texts.append(ctypes.create_string_buffer(text.encode(errors="replace")))
            return ctypes.addressof(self._texts[-1])

        return call

    def _forget(self) -> None:
        self._on_stream: Callable[[], Any] = contextlib.nullcontext
        self._ways: list[tuple[str, Launch]] = []
        self._result: Any = None
        self._scratch: Any = None
        self._kept: Memory | None = None

    def _refuses(self, job: interface.Job) -> str | None:
        """A peer that is installed but cannot run is skipped. A user's function fails."""
        if self.variant.role == interface.PEER:
            try:
                frameworks.named(self.variant.framework)
                importlib.import_module(self.variant.module or self.variant.framework)
            except Exception as error:
                return describe(error).partition("\n")[0]
        return self.variant.refuses(job) or None

    def _setup(self, job: interface.Job) -> None:
        self._framework = framework = frameworks.named(self.variant.framework)
        case = Case.of(job, framework)
        self._on_stream = lambda: framework.making_current(case.stream)
        with self._on_stream():
            self._ways = list(self.variant.setup(case).items())

    def _way_name(self, _job: interface.Job, way: int) -> str | None:
        return self._ways[way][0] if way < len(self._ways) else None

    def _launch(self, job: interface.Job) -> None:
        """The last result goes first, so that its memory is used again. Other memory might still
        hold a right one."""
        self._result = self._kept = None
        self._result = self._ways[job.way][1]()

    def _place(self, job: interface.Job) -> tuple[Memory, range]:
        """Of the result, with room for a copy. The first launch makes it, outside a sample."""
        result = _check_result(self._result, memory_of(job.out))
        span = range(result.span().start // VECTOR * VECTOR, result.span().stop)
        if self._scratch is None or len(self._scratch) < len(span):
            self._scratch = self._framework.allocate(len(span))
        return result, span

    def _keep(self, job: interface.Job, copy: Any) -> None:
        if self._result is not None:
            result, span = self._place(job)
            to = Memory.of(self._scratch).address
            copy[0] = interface.Copy(to, span.start, len(span))
            self._kept = result._replace(address=to + result.address - span.start)

    def _collect(self, job: interface.Job) -> None:
        if self._result is not None:
            out = memory_of(job.out).squeezed()
            to, source = (Borrowed(each) for each in (out, self._kept or self._place(job)[0]))
            self._framework.copy(self._framework.view(to), self._framework.view(source))
