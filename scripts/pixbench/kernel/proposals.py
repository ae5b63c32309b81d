"""How to call a function that came without a CALL, by the types and names of its parameters."""

from __future__ import annotations

import math
import re
import shlex
from typing import NamedTuple

from pixbench import catalogue
from pixbench.kernel import calls
from pixbench.kernel.signatures import Contents, Function, Parameter
from pixbench.tool import InputError

# What a pointer's type says of --type. Vectors such as uchar3 end in their channels.
SAMPLES = {"unsigned char": "u8", "uchar": "u8", "char": "u8", "float": "f32", "__half": "f16"}
SAMPLES.update({"__nv_bfloat16": "bf16", "unsigned short": "u16", "short unsigned int": "u16"})
WINDOW = r"(mask|kern|kernel|filter|flt|k|f|window|win|blur|conv)"
SIDE = r"(width|w|size|sz|dim|len|length|cols|rows|height|h)"
# The first that matches a whole name, in lower case with a space between its words.
NUMBERS = (
    (r"(.* )?(r|rad|radius|half.*|halo)( .*)?|blur size", "radius"),
    (rf"(n |num )?{WINDOW} ?{SIDE}|{SIDE} {WINDOW}|k|kernel|diameter", "2 * radius + 1"),
    (r"(.* )?(c|ch|cn|n?chan\w*|comp\w*|depth|bpp)", "channels"),
    (r"(.* )?(sigma|sd|std ?dev)", "sigma"),
    (
        r".*(out|dst|dest|gr[ae]y).*(pitch|step|stride).*|.*(pitch|step|stride) (out|dst|o)",
        "out_pitch",
    ),
    (r".*(pitch|step|stride).*", "in_pitch"),
    (r"(out|dst|dest|new|target).*(width|w|cols)", "out_width"),
    (r"(out|dst|dest|new|target).*(height|h|rows)", "out_height"),
    (r".*(width|cols?|columns)|(.* )?(w|nx|x size|size x|dim x|x dim)", "width"),
    (r".*(height|rows?)|(.* )?(h|ny|y size|size y|dim y|y dim)", "height"),
    (r"(.* )?(n?bins|levels)", "256"),
    (r"(.* )?(n|size|len|length|count|total|n?pixels|elements|elems|numel)", "width * height"),
)
POINTERS = (
    (r".*(mask|kern|filter|weight|coef|taps|gauss).*|m|f|k|w", "mask"),
    (r".*(tmp|temp|scratch|intermediate).*", "scratch"),
    (r"(.* )?(p?in|input|src|source|orig\w*|idata)( .*)?", "in"),
    (r".*(out|dst|dest|res|odata|blurred|gr[ae]y|hist|bins).*", "out"),
)
# Words that tell a file's function for an operation from its others.
HINTS = {"gray": "gr[ae]y|luma", "blur": "blur|box|mean", "gauss": "gauss|blur|conv|filter"}
UNKNOWN = "?"


class Proposal(NamedTuple):
    call: str
    setup: str
    flags: dict[str, str]  # that the types imply

    def __str__(self) -> str:
        return (
            f"SETUP={shlex.quote(self.setup)} " * bool(self.setup)
            + f"CALL={shlex.quote(self.call)}"
        )


def _meaning(name: str, rules: tuple[tuple[str, str], ...]) -> str:
    words = " ".join(
        re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.sub("^(d|dev|g|gpu)_", "", name))
    ).lower()
    return next((meaning for rule, meaning in rules if re.fullmatch(rule, words)), "")


def _format(parameter: Parameter) -> dict[str, str]:
    sample, channels = parameter.type.rstrip("34"), parameter.type[-1:]
    known = {"type": SAMPLES[sample]} if sample in SAMPLES else {}
    return {**known, "channels": channels} if known and channels in "34" else known


def flags_of(contents: Contents, call: str) -> dict[str, str]:
    """The type of the parameter to which a call passes `in`. Only floats count: a cast to another
    type may be meant to load several bytes at once."""
    found = re.match(r"\s*([\w:]+)\s*(?:<<<.*>>>)?\s*\((.*)\)", call, re.DOTALL)
    for function in (*contents.kernels, *contents.launchers):
        if found and function.name == found[1]:
            for argument, parameter in zip(calls.split(found[2], ","), function.parameters):
                if re.search(r"\bin\b", argument) and re.fullmatch(
                    "float3?|__half|__nv_bfloat16", parameter.type
                ):
                    return _format(parameter)
    return {}


def _roles(pointers: list[Parameter]) -> dict[str, str]:
    """What the names leave open goes to a pointer to const, and then by order."""
    roles = {p.name: _meaning(p.name, POINTERS) for p in pointers}
    for role in ("in", "out"):
        claimed = [p for p in pointers if roles[p.name] == role]
        rest = [p for p in pointers if not roles[p.name] and not (p.const and role == "out")]
        if role == "in" and not claimed and not rest:  # as from `gray` to `hist`
            rest = [p for p in pointers if roles[p.name] == "out"][:-1]
        for extra in claimed[1:]:
            roles[extra.name] = ""
        if rest and not claimed:
            roles[min(rest, key=lambda p: not p.const).name] = role
    return roles


def _propose(function: Function, constants: dict[str, int], op: catalogue.Facts) -> Proposal:
    roles = _roles([p for p in function.parameters if p.stars == 1 and p.type != "CUstream_st"])
    arguments, flags = [], {}
    for p in function.parameters:
        role = (
            "stream"
            if p.type == "CUstream_st"
            else roles.get(p.name, "")
            if p.stars
            else _meaning(p.name, NUMBERS)
        )
        if role == "in":
            flags = _format(p)
        # A stride counts samples, and so does a pitch that is no size_t.
        if role.endswith("pitch") and re.search(
            r"stride|pitch\w* int$", f"{p.name.lower()} {p.type}"
        ):
            role += f" / sizeof *{role.partition('_')[0]}"
        plain = p.type in SAMPLES and p.type != "char" and (role != "scratch" or p.type == "float")
        fits = role != "mask" or p.type == "float"
        cast = f"({p.type} *)" * (role in ("in", "out", "scratch") and not plain)
        arguments.append(cast + role if role and fits else UNKNOWN + p.name)
    setup = ""
    if len(constants) == 1 and "mask" not in arguments and op.radius:
        ((name, count),) = constants.items()
        is_square = math.isqrt(count) ** 2 == count
        side, told = (
            math.isqrt(count) if is_square else count,
            any("radius" in each for each in arguments),
        )
        weights = "host_mask" if is_square or op.mask or told else "host_taps"
        # A call's own names, such as `mask` and `taps`, hide the file's.
        setup = f"cudaMemcpyToSymbol(::{name}, {weights}, sizeof ::{name})"
        flags.update({"radius": str(side // 2)} if side % 2 and not told else {})
    return Proposal(f"{function.name}({', '.join(arguments)})", setup, flags)


def propose(contents: Contents, op: catalogue.Facts, file: str) -> Proposal:
    """A host function comes first, since it knows its kernels' grids."""
    groups = [
        [_propose(f, contents.constants, op) for f in group]
        for group in (contents.launchers, contents.kernels)
    ]
    for group in groups:
        whole = [
            p
            for p in group
            if UNKNOWN not in p.call
            and re.search(r"\bin\b", p.call)
            and re.search(r"\bout\b", p.call)
        ]
        hint = HINTS.get(op.name, op.name[:4])
        fitting = [
            p for p in whole if re.search(hint, p.call.partition("(")[0], re.IGNORECASE)
        ] or whole
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            listed = "".join(f"\n  {each}" for each in fitting)
            raise InputError(
                f"{file} has several functions that may be meant. Give one, "
                f"or join their calls with |:{listed}"
            )
    if listed := "".join(f"\n  {each}" for group in groups for each in group):
        raise InputError(
            f"{file}: cannot tell how to call it. Give one of these, "
            f"with a value for each {UNKNOWN}:{listed}"
        )
    raise InputError(
        f"{file} has no __global__ function. For a template, give a CALL that names its arguments"
    )
