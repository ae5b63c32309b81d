"""torch.compile, for the peers in PyTorch."""

from __future__ import annotations

import importlib
import sys
from typing import Any, Callable

from pixbench.hosting.bridge import describe
from pixbench.tool import warn

# The first whose products of FP16 can give FP32. It also has the names of the limits below.
OLDEST = "2.8"


def too_old(_job: object) -> str:
    """For a variant's `refuses`, before which the bridge has imported the framework."""
    version = getattr(sys.modules.get("torch"), "__version__", OLDEST)
    found, oldest = ([int(n) for n in v.split(".")[:2]] for v in (version, OLDEST))
    return f"it needs PyTorch {OLDEST}, and this is {version}" if found < oldest else ""


def allow_native_matmul() -> dict[str, bool]:
    """The options that let Inductor write a product's kernel itself, where this PyTorch can. Of
    its shapes of block two are left, since each takes a second to compile."""
    if not hasattr(importlib.import_module("torch._inductor.config").triton, "native_matmul"):
        return {}
    heuristics = importlib.import_module("torch._inductor.runtime.triton_heuristics")
    for shapes in (
        heuristics.triton_native_bmm_configs,
        heuristics.triton_native_persistent_bmm_configs,
    ):
        shapes[:] = [
            (block, warps, stages)
            for block, warps, stages in shapes
            if (block["x"], block["y"], block.get("r", 32), warps)
            in ((64, 64, 32, 4), (128, 64, 32, 4))
        ][:2]
    return {"triton.native_matmul": True}


def compiled(
    function: Callable[..., Any], *arguments: Any, options: Any = None
) -> Callable[..., Any]:
    """Compiles by one call with these arguments. Where that fails, it is the function itself."""
    import torch

    try:
        options = {"assert_indirect_indexing": False, **(options or {})}
        fused: Callable[..., Any] = torch.compile(
            function, dynamic=False, fullgraph=True, options=options
        )
        # Each case is a new shape, of which Dynamo would compile only the first few. And a pool of
        # workers takes longer to start than one kernel does to compile.
        limits = {"recompile_limit": 2**16, "accumulated_recompile_limit": 2**16}
        inductor = importlib.import_module("torch._inductor.config")
        with torch._dynamo.config.patch(limits), inductor.patch(compile_threads=1):
            fused(*arguments)
    except Exception as error:
        warn(f"left out torch.compile: {describe(error).splitlines()[0]}")
        return function
    return fused
