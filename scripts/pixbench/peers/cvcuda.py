"""NVIDIA's CV-CUDA, through its Python operators that write into a given tensor."""

from __future__ import annotations

import functools
from typing import Any, Callable

from pixbench.hosting import interface
from pixbench.hosting.variant import Case, Launch, Variant
from pixbench.peers import resampling

# From the module and a case: an operator, and its arguments after the output and the input.
Operator = Callable[[Any, Case], "tuple[Any, ...]"]


def _launcher(case: Case, operator: Any, *arguments: Any) -> dict[str, Launch]:
    import cvcuda

    stream = cvcuda.as_stream(case.stream.ptr)

    def launch() -> None:
        operator(*arguments, stream=stream)

    return {"": launch}


def _three_axes(x: Any) -> Any:
    """It refuses the stride of 0 that a new axis has."""
    import cupy

    shape, strides = x.shape, x.strides
    if x.ndim == 1:
        shape, strides = (1, *shape), (x.nbytes, *strides)
    if x.ndim < 3:
        shape, strides = (*shape, 1), (*strides, x.itemsize)
    return cupy.ndarray(shape, x.dtype, x.data, strides)


def _on_tensors(choose: Operator) -> Callable[[Case], dict[str, Launch]]:
    def setup(case: Case) -> dict[str, Launch]:
        import cvcuda

        operator, *arguments = choose(cvcuda, case)
        tensors = [cvcuda.as_tensor(_three_axes(x), "HWC") for x in (case.out, case.image)]
        return _launcher(case, operator, *tensors, *arguments)

    return setup


def _window(case: Case) -> tuple[int, int]:
    return 2 * case.radius + 1, 2 * case.radius + 1


def _conv(case: Case) -> dict[str, Launch]:
    """It has conv2d only for batches of images."""
    import cupy
    import cvcuda

    out, image = (cvcuda.as_images([x], cvcuda.Format.RGBf32) for x in (case.out, case.image))
    mask = cvcuda.as_images([_three_axes(case.mask)], cvcuda.Format.F32)
    centre = cvcuda.as_tensor(cupy.full((1, 2), -1, "int32"), "NC")
    return _launcher(case, cvcuda.conv2d_into, out, image, mask, centre, cvcuda.Border.CONSTANT)


def _resize(case: Case) -> dict[str, Launch]:
    """Each of its four operators has this result for some filters and ratios only."""
    import cvcuda as cv

    name, smooths = case.params["filter"], "like" not in case.params
    sides = ((case.width, case.out_width), (case.height, case.out_height))
    enlarges, whole = all(a <= b for a, b in sides), all(a % b == 0 for a, b in sides)
    repeats = name == "area" and all(b % a == 0 for a, b in sides)
    mode = cv.Interp.NEAREST if repeats else getattr(cv.Interp, name.upper())
    if boxes := resampling.boxes_of(case):
        out, image = (x if x.ndim == 4 else [x] for x in (case.out, case.image))
        crops = [frame[rows, columns] for frame in image for rows, columns in boxes]
        pair, formats = [cv.as_images(list(x), cv.Format.RGB8) for x in (out, crops)], []
    else:
        pair = [cv.as_tensor(x, "NHWC" if x.ndim == 4 else "HWC") for x in (case.out, case.image)]
        formats = [cv.Format.RGB8]
    high_quality = functools.partial(cv.hq_resize_into, antialias=smooths, interpolation=mode)
    operators = {
        "resize": (
            name in ("area", "nearest") or not smooths or (name == "linear" and enlarges),
            cv.resize_into,
            mode,
        ),
        "pillowresize": (
            (name == "linear" and smooths) or (name == "area" and whole),
            cv.pillowresize_into,
            *formats,
            cv.Interp.BOX if name == "area" else mode,
        ),
        "tvresize": (name in ("linear", "cubic"), cv.tvresize_into, mode, smooths),
        "hq_resize": (
            name in ("linear", "cubic", "lanczos") and (smooths or name == "linear"),
            high_quality,
        ),
    }
    return {
        way: _launcher(case, operator, *pair, *arguments)[""]
        for way, (suits, operator, *arguments) in operators.items()
        if suits and not (boxes and way == "resize")
    }


def _refuses_resize(job: interface.Job) -> str:
    params = {p.name.decode(): p.value.decode() for p in job.params if p.value}
    if job.image.channels != 3 or job.out.type or job.out.order:
        return "it is called for RGB bytes, and does not convert"
    if "boxes" in params and (params["filter"] in ("area", "nearest") or "like" in params):
        return "it is called with boxes only for the antialiased filters"
    sides = ((job.image.width, job.out.width), (job.image.height, job.out.height))
    if params["filter"] == "nearest" and any(a % b and b % a for a, b in sides):
        return "it takes other pixels, unless the ratio is whole"
    if params["filter"] == "area" and len({a < b for a, b in sides}) > 1:
        return "its area is another filter where only one axis grows"
    return ""


def _only_grey(job: interface.Job) -> str:
    return "" if job.image.channels == 1 and job.image.type == 0 else "it takes only grey bytes"


def _only_like_opencv(job: interface.Job) -> str:
    return _only_grey(job) or ("" if job.choices.like else "it equalizes only --like opencv")


def _peer(
    op: str, operator: str, setup: Callable[[Case], dict[str, Launch]], **more: Any
) -> Variant:
    return Variant(op, "cvcuda", f"CV-CUDA's {operator}", "cupy", setup, module="cvcuda", **more)


WITHIN_ONE = "rounds differently: within 1 level"
VARIANTS = [
    _peer(
        "blur",
        "averageblur",
        _on_tensors(lambda cv, c: (cv.averageblur_into, _window(c), (-1, -1), cv.Border.REPLICATE)),
        note=f"repeats edge pixels; {WITHIN_ONE}",
        tolerance=1,
        own_border="replicate",
    ),
    _peer(
        "gauss",
        "gaussian",
        _on_tensors(
            lambda cv, c: (cv.gaussian_into, _window(c), (c.sigma,) * 2, cv.Border.REPLICATE)
        ),
        follows=interface.ANY_LAYOUT | interface.ANY_SIGMA,
    ),
    _peer(
        "conv",
        "conv2d",
        _conv,
        refuses=lambda job: "" if job.image.channels == 3 else "it is called for 3 channels",
        note="does not clamp",
        unclamped=True,
        follows=interface.ANY_LAYOUT | interface.ANY_CLAMP,
    ),
    _peer(
        "gray",
        "cvtcolor",
        _on_tensors(lambda cv, _: (cv.cvtcolor_into, cv.ColorConversion.RGB2GRAY)),
        note=WITHIN_ONE,
        tolerance=1,
    ),
    _peer(
        "histogram",
        "histogram",
        _on_tensors(lambda cv, _: (cv.histogram_into,)),
        refuses=_only_grey,
    ),
    _peer(
        "histeq",
        "histogrameq",
        _on_tensors(lambda cv, _: (cv.histogrameq_into,)),
        refuses=_only_like_opencv,
        follows=interface.ANY_LAYOUT | interface.ANY_LIKE,
    ),
    _peer(
        "resize",
        "resize, pillowresize, tvresize or hq_resize",
        _resize,
        refuses=_refuses_resize,
        note="hq_resize repeats edge pixels",
        other_border=True,
        follows=interface.ANY_LAYOUT | interface.ANY_LIKE | interface.ANY_BATCH,
    ),
]
