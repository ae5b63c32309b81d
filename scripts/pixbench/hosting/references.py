"""Makes an operation of a NumPy function, and serves it to the harness. bench/cli/served.c has the
protocol. Nothing here verifies."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import numbers
import re
import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pixbench import catalogue
from pixbench.hosting import bridge
from pixbench.hosting.interface import CHW, HWC, KINDS, ORDERS, TABLE, TYPES
from pixbench.kernel import calls
from pixbench.tool import InputError

# NumPy's widest types are its default ones, and no kernel's.
NARROWED = {"f64": "f32", "i64": "i32", "u64": "u32", "b8": "u8"}
MOST_CHANNELS = 4
SMALL_SIDE = 256  # On a narrower image, an exception means that there is no result.
LONGEST_NAME = 16


class Format(NamedTuple):
    type: str
    order: str
    width: int
    height: int
    channels: int

    @property
    def dtype(self) -> str:
        return f"<{self.type[0]}{int(self.type[1:]) // 8}"

    @property
    def shape(self) -> tuple[int, ...]:
        planes = (self.channels,) * (self.channels > 1)
        size = (self.height, self.width)
        return (*planes, *size) if self.order == CHW else (*size, *planes)

    def __str__(self) -> str:
        return "\t".join(map(str, (TYPES.index(self.type), ORDERS.index(self.order), *self[2:])))


class Param(NamedTuple):
    kind: str
    values: dict[str, Any]  # by their text

    @classmethod
    def of(cls, name: str, given: Any) -> Param:
        many = isinstance(given, Iterable) and not isinstance(given, str)
        values = list(given) if many else [given]
        plain = not any(isinstance(value, bool) for value in values)
        kinds = (("whole", numbers.Integral), ("real", numbers.Real), ("name", object))
        kind = next(
            k for k, t in kinds if all(isinstance(v, t) for v in values) and (plain or t is object)
        )
        texts = {re.sub(r"[\s,]+", "_", str(value).lower()): value for value in values}
        if not values or len(texts) < len(set(map(str, values))):
            raise InputError(f"`{name}` needs values that differ in more than letter case")
        return cls(kind, texts)

    def read(self, text: str) -> Any:
        return self.values[text] if self.kind == "name" else calls.READERS[self.kind](text)


def parse_params(text: str) -> dict[str, list[Any]]:
    """As make takes them: 'amount=0.5,1 mode=fast'."""
    before, *parts = re.split(r"([A-Za-z_][\w-]*)\s*=", text)
    if before.strip():
        raise InputError(f"PARAMS takes NAME=VALUES, as in 'amount=0.5,1 size=3', not {text!r}")
    lists = (re.findall(r"[^\s,;]+", values) for values in parts[1::2])
    return {
        name.replace("-", "_"): list(map(_number, each)) for name, each in zip(parts[::2], lists)
    }


def _number(text: str) -> Any:
    for read in (int, float):
        with contextlib.suppress(ValueError):
            return read(text)
    return {"true": True, "false": False}.get(text.lower(), text)


class Reference:
    def __init__(self, function: Callable[..., Any], name: str, params: Mapping[str, Any]) -> None:
        try:
            self.numpy = importlib.import_module("numpy")
            accepted = list(inspect.signature(function).parameters.values())[1:]
        except ImportError as error:
            raise InputError("a reference in Python needs NumPy; or write it in C") from error
        except (TypeError, ValueError):  # as for a ufunc, which takes only the image
            accepted = []
        self.function = function
        known = [*catalogue.operations(), *(op.command for op in catalogue.operations().values())]
        name = re.sub(r"^\d", r"op\g<0>", calls.variant_name(name, ())[:LONGEST_NAME])
        self.name = calls.variant_name(name, (*known, "frames"))
        self.params = {name: Param.of(name, values) for name, values in params.items()}
        self.radii = self.params.pop("radius", Param("whole", {}))
        if self.radii.kind != "whole":
            raise InputError("`radius` is a window's, and so a whole number; choose another name")
        any_name = any(p.kind == p.VAR_KEYWORD for p in accepted)
        self.takes = [name for name in params if any_name or name in (p.name for p in accepted)]
        self.format_of = functools.lru_cache(maxsize=None)(self._format_of)
        self.channels = self._usual_channels()

    def _run(self, image: Any, values: Sequence[str]) -> Any:
        """`values` are the radius, and then those of the parameters."""
        given = {name: p.read(text) for (name, p), text in zip(self.params.items(), values[1:])}
        given["radius"] = int(values[0])
        with self.numpy.errstate(all="ignore"):
            result = self.numpy.asarray(self.function(image, **{n: given[n] for n in self.takes}))
        if result.ndim > 3 or _type_of(result) not in TYPES:
            raise TypeError(
                f"it returned {result.dtype} of the shape {result.shape}. A result has up to three "
                f"axes, and one of the types {', '.join(TYPES)}"
            )
        return result

    def _on_zeros(self, image: Format, values: Sequence[str]) -> Any:
        return self._run(self.numpy.zeros(image.shape, image.dtype), values)

    def _roomy(self, image: Format, values: Sequence[str]) -> Any:
        """The result on an image whose sides cannot be taken for channels."""
        reach = 2 * int(values[0])
        return self._on_zeros(image._replace(width=96 + reach, height=80 + reach), values)

    def _usual_channels(self) -> int:
        """The first count that it makes an image of, or else anything."""
        values = [next(iter(p.values), "0") for p in (self.radii, *self.params.values())]
        results, errors = [], []
        for image in (Format(t, HWC, 0, 0, c) for t in ("u8", "f32") for c in (1, 3, 4)):
            try:
                results.append((self._roomy(image, values).ndim < 2, image.channels))
            except Exception as error:
                errors.append(error)
            if results and not results[-1][0]:
                break
        if not results:
            raise InputError(
                f"the reference fails on a grey image: {bridge.describe(errors[0])}".rstrip()
            )
        return min(results)[1]

    def _format_of(self, image: Format, values: tuple[str, ...]) -> Format:
        result = self._on_zeros(image, values)
        usual = result.shape
        with contextlib.suppress(Exception):
            usual = self._roomy(image, values).shape
        if result.ndim != len(usual):
            raise ValueError(f"it returned the shape {result.shape}, and {usual} on a larger image")
        if result.ndim < 2:
            return Format(_type_of(result), TABLE, result.size, 1, 1)
        if result.ndim == 3 and usual[0] <= MOST_CHANNELS < usual[2]:
            return Format(_type_of(result), CHW, *result.shape[::-1])
        height, width, channels = (*result.shape, 1)[:3]
        return Format(_type_of(result), HWC, width, height, channels)

    def _answer(self, image: Format, values: tuple[str, ...], samples: bytes | None) -> list[Any]:
        try:
            out = self.format_of(image, values)
            if samples is None:
                return [f"{out}\n".encode()]
            given = self.numpy.frombuffer(samples, image.dtype).reshape(image.shape)
            result = self._run(given.copy(), values)
            if (_type_of(result), result.size) != (out.type, out.width * out.height * out.channels):
                raise ValueError("the type or the shape of its result depends on the pixels")
            stored = result.astype(out.dtype, order="C")
            if result.dtype.kind in "iu" and (stored != result).any():
                raise ValueError(f"its result does not fit in {out.type}")
            return [f"{out}\n".encode(), stored.tobytes()]
        except (Exception, SystemExit) as error:
            said = f"the reference fails: {bridge.describe(error)}".replace("\t", " ")
        if samples is None and min(image.width, image.height) >= SMALL_SIDE + 2 * int(values[0]):
            return [f"{image}\n".encode()]  # The computation fails too, and that is an error.
        return [("!" + said.replace("\n", "\t") + "\n").encode(errors="replace")]

    def serve(self, connection: socket.socket) -> None:
        """Until the harness closes its end."""
        summary = (inspect.getdoc(self.function) or "your reference").strip().splitlines()[0]
        fields = [
            self.name,
            summary.replace("\t", " "),
            str(self.channels),
            ",".join(self.radii.values),
        ]
        for name, param in self.params.items():
            fields += [name, str(KINDS.index(param.kind)), ",".join(param.values)]
        with connection, connection.makefile("rb") as requests, contextlib.suppress(OSError):
            connection.sendall(("\t".join(fields) + "\n").encode(errors="replace"))
            for line in requests:
                verb, kind, order, *rest = line.decode().rstrip("\n").split("\t")
                image = Format(TYPES[int(kind)], ORDERS[int(order)], *map(int, rest[:3]))
                size = image.width * image.height * image.channels * int(image.dtype[2:])
                samples = requests.read(size) if verb == "compute" else None
                for part in self._answer(image, tuple(rest[3:]), samples):
                    connection.sendall(part)


def _type_of(array: Any) -> str:
    name = f"{array.dtype.kind}{8 * array.dtype.itemsize}"
    return NARROWED.get(name, name)
