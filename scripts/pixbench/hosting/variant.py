"""A variant that is written in Python, and the case that it is given."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Callable, NamedTuple

from pixbench.hosting import interface
from pixbench.hosting.frameworks import Borrowed, Framework, Memory

# Enqueues the whole operation. It returns the result, or None after filling `out`.
Launch = Callable[[], Any]


def memory_of(image: interface.Image) -> Memory:
    """(height, width), and where there are several channels, those after them or under `chw`
    before. A batch has all four axes. A table of one row is (width,), or (batch, width)."""
    name, order = interface.TYPES[image.type], interface.ORDERS[image.order]
    sample = int(name.lstrip("biuf")) // 8
    if order == interface.NV12:  # one channel, with the rows of UV after those of Y
        rows, width = image.height + (image.height + 1) // 2, image.width + image.width % 2
        return Memory(
            image.data, "|u1", (image.batch, rows, width), (image.pitch * rows, image.pitch, 1)
        )
    plane = image.pitch * image.height
    pixel = sample * (1 if order == interface.CHW else image.channels)
    table, batch = order == interface.TABLE, image.batch > 1
    channels = image.channels > 1 or (batch and not table)
    axes = (
        (image.batch, plane * image.planes // image.batch, batch),
        (image.channels, plane, channels and order == interface.CHW),
        (image.height, image.pitch, image.height > 1 or not table),
        (image.width, pixel, True),
        (image.channels, sample, channels and order != interface.CHW),
    )
    shape, strides = zip(*(axis[:2] for axis in axes if axis[2]))
    # No framework does much with uint32, and counts stay below 2^31.
    return Memory(
        image.data,
        f"<{'i' if name == 'u32' else name[0]}{sample}".replace("<u1", "|u1"),
        shape,
        strides,
    )


class Case(NamedTuple):
    """A function may ask for any of these but the last by name, and for any parameter.
    Arrays and the stream are its framework's."""

    image: Any
    out: Any
    aux: Any
    mask: Any
    host_mask: list[list[float]]
    width: int
    height: int
    out_width: int
    out_height: int
    channels: int
    radius: int
    in_pitch: int  # bytes
    out_pitch: int
    stream: Any
    border: str
    rounding: str
    clamp: bool
    sigma: float
    weights: tuple[float, ...]
    type: str
    order: str
    sigmas: tuple[float, ...]  # of each image
    params: dict[str, str]  # those that have a value, as text

    @classmethod
    def of(cls, job: interface.Job, framework: Framework) -> Case:
        choices, side = job.choices, 2 * job.radius + 1
        arrays = [
            framework.view(Borrowed(memory_of(each))) if each.data else None
            for each in (job.image, job.out, job.aux)
        ]
        mask = job.mask and Borrowed(Memory(job.mask, "<f4", (side, side), (4 * side, 4)))
        parts = (choices.weights >> interface.WEIGHT_BITS * c for c in range(3))
        weights = tuple(part % 2**interface.WEIGHT_BITS / interface.WEIGHT_PARTS for part in parts)
        usual_sigma = 0.3 * (job.radius - 1) + 0.8 if choices.like else job.radius / 3
        sigma, batch = choices.sigma or usual_sigma, max(job.image.batch, 1)
        step = ((choices.last_sigma or sigma) - sigma) / max(batch - 1, 1)
        return cls(
            image=arrays[0],
            out=arrays[1],
            aux=arrays[2],
            mask=mask and framework.view(mask),
            host_mask=[job.host_mask[y * side : (y + 1) * side] for y in range(side * bool(mask))],
            width=job.image.width,
            height=job.image.height,
            out_width=job.out.width,
            out_height=job.out.height,
            channels=job.image.channels,
            radius=job.radius,
            in_pitch=job.image.pitch,
            out_pitch=job.out.pitch,
            stream=framework.stream(job.stream),
            border=interface.BORDERS[choices.border],
            rounding=interface.ROUNDINGS[choices.rounding],
            clamp=choices.clamp != interface.CLAMP_OFF,
            sigma=sigma,
            type=interface.TYPES[job.image.type],
            order=interface.ORDERS[job.image.order],
            sigmas=tuple(sigma + step * i for i in range(batch)),
            weights=weights if choices.weights else (0.299, 0.587, 0.114),
            params={p.name.decode(): p.value.decode() for p in job.params if p.value},
        )

    def bell(self) -> list[float]:
        """The Gaussian's weights along one axis."""
        taps = range(-self.radius, self.radius + 1)
        heights = [math.exp(-0.5 * (i / self.sigma) ** 2) if i else 1.0 for i in taps]
        return [height / sum(heights) for height in heights]


@dataclass(frozen=True)
class Variant:
    """The fields mean what those of pb_variant do."""

    op: str
    name: str
    idea: str
    framework: str
    # Untimed: the ways to do the job, by name. A single one needs no name.
    setup: Callable[[Case], Mapping[str, Launch]]
    role: int = interface.PEER
    refuses: Callable[[interface.Job], str] = lambda _: ""
    note: str = ""
    tolerance: float = 0
    own_border: str = ""  # where it has another than the operation's usual
    unclamped: bool = False
    other_border: bool = False  # one that no flag stands for
    follows: int = interface.ANY_LAYOUT
    untold: int = 0
    module: str = ""  # that a peer needs besides its framework
