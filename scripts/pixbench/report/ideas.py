"""What each step of the ladder tries."""

from __future__ import annotations

from collections.abc import Iterable

from pixbench.report import layout
from pixbench.results import Row

# A name means one technique in every operation.
IDEAS = {
    "naive": "One thread a pixel, with everything read from global memory.",
    "shared": "What a block's threads share, such as its tile and halo, is kept in shared memory.",
    "constant": "shared, with the mask or the coefficients in constant memory.",
    "restrict": "shared, with the mask behind a const __restrict__ pointer.",
    "tensor": "Products with bands of the mask, on the tensor cores.",
    "separable": "A pass along the rows, then a pass down the columns.",
    "shuffle": "A warp's lanes exchange their values in registers.",
    "cluster": "shared, with the halo read from the shared memory of neighbouring blocks.",
    "linear": "The texture unit's bilinear filter reads and weighs neighbouring pixels.",
    "downsample": "Shrink with the texture unit, blur, and enlarge.",
    "staged": "The stages one after another, a launch each.",
}


def listing(rows: Iterable[Row]) -> str:
    names = {row.variant for row in rows if row.role == "ladder"}
    return layout.bullets(f"{name}: {idea}" for name, idea in IDEAS.items() if name in names)
