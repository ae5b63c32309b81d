"""What each step of the ladder tries, and the page of the manual that says more."""

from __future__ import annotations

import os
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

from pixbench import catalogue, places
from pixbench.plotting import ranking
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
MANUALS = (places.TOOLS / "docs", places.TOOLS.parent / "docs")  # installed, and in a checkout


def _link(command: str, folder: Path) -> str:
    """Relative, and only from inside the checkout: any other link would name the user's folders."""
    page = f"operations/{command}.md"
    for manual in MANUALS:
        if (manual / page).is_file() and manual.parent in folder.resolve().parents:
            address = quote(os.fsencode(os.path.relpath(manual / page, folder.resolve())))
            return f'<a href="{address}">{escape(command)}</a>'
    return escape(f"docs/{page}")


def listing(rows: Iterable[Row], folder: Path) -> str:
    """HTML for a page in `folder`."""
    steps = ranking.in_order(row for row in rows if row.role == "ladder" and row.variant in IDEAS)
    items = []
    for name, own in ranking.group(steps, lambda row: row.variant).items():
        commands = sorted({catalogue.facts(row.op).command for row in own} - {""})
        links = ", ".join(_link(command, folder) for command in commands)
        items.append(f"<li><b>{name}</b>: {IDEAS[name]}{links and f' See {links}.'}</li>\n")
    return f'<ul class="note">\n{"".join(items)}</ul>\n' if items else ""
