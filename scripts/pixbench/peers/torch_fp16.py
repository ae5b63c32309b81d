"""PyTorch's box blur for those who accept NPP's and CV-CUDA's error of one level. The sums between
its two matrix products can then stay in FP16. It is a variant of its own, so that `torch` is still
held to the exact result."""

from __future__ import annotations

from pixbench.hosting import interface
from pixbench.hosting.variant import Variant
from pixbench.peers import banded, inductor

VARIANTS = [
    Variant(
        "blur",
        "torch_fp16",
        "two of PyTorch's bmm with banded matrices in FP16",
        "torch",
        lambda case: banded.weighted_mean(case, [1] * (2 * case.radius + 1)),
        refuses=inductor.too_old,
        note="rounds differently: within 1 level",
        tolerance=1,
        follows=interface.ANY_LAYOUT | interface.ANY_BORDER | interface.ANY_ROUNDING,
    )
]
