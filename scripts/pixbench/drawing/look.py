"""The colour and marker of each variant and card.

The colours come from the palettes that Okabe and Ito, and Paul Tol, made for colour-blind readers.
No chart relies on them alone: lines also differ in their markers, and bars carry names.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

INK, MUTED, GRID = "#1b1f24", "#59636e", "#e3e6ea"

# gnuplot's point types. One less than a filled shape is its outline.
NO_MARKER, PLUS, CROSS, STAR = 0, 1, 2, 3
SQUARE, CIRCLE, UP, DOWN, DIAMOND, PENTAGON = 5, 7, 9, 11, 13, 15
SOLID, DASHED, DOTTED, DASH_DOT = "solid", "(6,4)", "(1,4)", "(8,4,1,4)"


class Style(NamedTuple):
    colour: str
    marker: int = CIRCLE
    dash: str = SOLID
    width: float = 1.6


FLOOR = Style(INK, NO_MARKER, DASHED)
# In the order of the ladder, which is also the order in which charts list them.
VARIANTS = {
    "cpu": Style("#707070", CROSS),
    "naive": Style("#0072b2", SQUARE),
    "shared": Style("#56b4e9", UP),
    "restrict": Style("#332288", UP - 1),
    "constant": Style("#cc79a7", DOWN),
    "tensor": Style("#8c510a", PENTAGON),
    "separable": Style("#e69f00", PENTAGON),
    "shuffle": Style("#882255", SQUARE - 1),
    "cluster": Style("#999933", PLUS),
    "linear": Style("#661100", DOWN - 1),
    "downsample": Style("#aa4499", CIRCLE - 1),
    "staged": Style("#004488", PENTAGON - 1),
    "npp": Style("#009e73", DIAMOND),
    "cub": Style("#117733", DIAMOND - 1),
    "thrust": Style("#44aa99", PLUS),
    "cudnn": Style("#225555", STAR),
    "cvcuda": Style("#76b900", SQUARE - 1),
    "cucim": Style("#7400ff", DOWN - 1),
    "cupy": Style("#6b8e6b", UP - 1),
    "torch": Style("#b2182b", PENTAGON - 1),
    "torch_fp16": Style("#e7298a", DIAMOND - 1),
    "tuned": Style("#d55e00", CIRCLE, width=3),
}
STREAMS = ("pageable", "pinned", "overlapped", "graph", "resident")
CARD_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #332288 #56b4e9 #882255 #999933 #707070"
SPARE_COLOURS = ("#000000", "#7b3fe4", "#997700", "#ee3377", "#6699cc")
SPARE_MARKERS = (DIAMOND - 1, PENTAGON - 1, CROSS, STAR, PLUS, UP - 1, SQUARE - 1)


def styles(names: Iterable[str]) -> dict[str, Style]:
    """A style for each name: a variant's own, or else a spare, dealt out in alphabetical order."""
    spares = zip(itertools.cycle(SPARE_COLOURS), itertools.cycle(SPARE_MARKERS))
    return {
        name: VARIANTS.get(name) or Style(*next(spares), width=2.4) for name in sorted(set(names))
    }


def cards() -> Iterator[Style]:
    """For runs, in the order in which they were named."""
    markers = itertools.cycle((CIRCLE, SQUARE, UP, DIAMOND, DOWN, PENTAGON, CROSS))
    return map(Style, itertools.cycle(CARD_COLOURS.split()), markers)


def ink_on(colour: str) -> str:
    """The colour of text that stands on `colour`."""
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"
