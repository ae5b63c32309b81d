"""Makes a variant of a user's function, from the names of its parameters."""

from __future__ import annotations

import inspect
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from pixbench import catalogue
from pixbench.hosting import frameworks, harness, interface
from pixbench.hosting.references import Reference
from pixbench.hosting.variant import Case, Launch, Variant
from pixbench.kernel import calls
from pixbench.tool import InputError

Function = Callable[..., Any]
SYNONYMS = {"dst": "out", "output": "out", "r": "radius", "w": "width", "h": "height"}
# Whose arrays a package's users pass.
ARRAYS_OF = {"triton": "torch", "torchvision": "torch", "cupyx": "cupy", "cucim": "cupy"}


def _framework_of(package: str) -> str:
    return ARRAYS_OF.get(package, package)


def _packages(values: Iterable[Any]) -> set[str]:
    names = (v.__name__ if inspect.ismodule(v) else getattr(v, "__module__", "") for v in values)
    return {_framework_of(name.partition(".")[0]) for name in names if isinstance(name, str)}


def _clues(function: Function, first: inspect.Parameter) -> Iterator[set[str]]:
    """The packages that it has to do with, the most telling first."""
    plain = inspect.unwrap(getattr(function, "func", function))
    annotation = first.annotation
    if isinstance(annotation, str):  # Its first name may be an alias, or imported only for mypy.
        name = annotation.strip("'\"").partition(".")[0]
        names = getattr(getattr(plain, "forward", plain), "__globals__", {})
        annotation = names.get(name, types.ModuleType(name))
    yield _packages([annotation, *type(function).__mro__])
    if inspect.isfunction(plain):
        used = inspect.getclosurevars(plain)
        yield _packages([*used.nonlocals.values(), *used.globals.values()])
        yield _packages(plain.__globals__.values())
    yield set(sys.modules)


def _guess_framework(function: Function, first: inspect.Parameter) -> str:
    for packages in _clues(function, first):
        found = packages.intersection(frameworks.MAKERS)
        found = found - {"numba"} or found  # whose kernels take the others' arrays too
        if len(found) == 1:
            return found.pop()
        if "jax" in packages and not found:
            raise InputError("JAX cannot be put on the harness's stream, so it cannot be timed")
        if found:
            break
    raise InputError(
        "cannot tell whose arrays the function takes: annotate its first parameter, as in "
        f"`x: torch.Tensor`, or give framework= one of {', '.join(frameworks.MAKERS)}"
    )


def _parameters(function: Function) -> list[inspect.Parameter]:
    try:
        signature = inspect.signature(getattr(function, "forward", function))
    except (TypeError, ValueError) as error:
        raise InputError(f"{error}; wrap it, as in `lambda x, radius: ...`") from error
    if not signature.parameters:
        raise InputError("the function needs a parameter for the image")
    return list(signature.parameters.values())


def names_for(op: catalogue.Facts) -> list[str]:
    """What a function can ask for."""
    return list(dict.fromkeys((*Case._fields[:-1], *op.params)))


def _bindings(
    parameters: list[inspect.Parameter], names: list[str]
) -> dict[inspect.Parameter, str]:
    """The name for each. The first that is not named for another gets the image."""
    bound = {}
    for p in parameters:
        field = p.name if p.name in names else SYNONYMS.get(p.name)
        if field:
            bound[p] = field
        elif "image" not in bound.values() and p.kind != p.VAR_KEYWORD:
            bound[p] = "image"
        elif p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            raise InputError(
                f"there is nothing to pass as `{p.name}`. After the image, parameters may be "
                f"named {', '.join(names[1:])}. Give others a default, or wrap the function"
            )
    return bound


def variant_of(
    function: Function,
    op: catalogue.Facts,
    name: str,
    framework: str = "",
    reference: Reference | None = None,
) -> Variant:
    if framework and _framework_of(framework) not in frameworks.MAKERS:
        raise InputError(f"framework={framework!r} is not one of {', '.join(frameworks.MAKERS)}")
    parameters = _parameters(function)
    bound = _bindings(parameters, names_for(op))
    told = set(bound.values())
    by_place = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL)
    readers = {name: calls.READERS.get(kind, str) for name, kind in op.params.items()}
    readers.update({name: p.read for name, p in reference.params.items()} if reference else {})

    def setup(case: Case) -> dict[str, Launch]:
        own = {name: readers[name](text) for name, text in case.params.items()}
        values = (
            {**own, **case._asdict()}
            if op.name in catalogue.operations()
            else {**case._asdict(), **own}
        )
        placed = [values.get(field) for p, field in bound.items() if p.kind in by_place]
        named = {p.name: values.get(field) for p, field in bound.items() if p.kind not in by_place}

        def launch() -> Any:
            result = function(*placed, **named)
            if "out" not in told and result is None:
                raise TypeError("it returned None; a function that fills an array names it `out`")
            return None if "out" in told else result

        return {"": launch}

    return Variant(
        op.name,
        calls.variant_name(name, harness.TakenNames(op.name)),
        "your function",
        _framework_of(framework) or _guess_framework(function, parameters[0]),
        setup,
        role=interface.USER,
        untold=calls.untold(told | {"radius"} if told & {"mask", "host_mask"} else told),
    )
