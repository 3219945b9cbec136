"""What convolution, pooling and rearranging share: layouts, and a window that slides over any number of axes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod
from operator import mul
from typing import Any, Literal

import numpy as np

from kernelproof.core.blocks import SMALL, reduced
from kernelproof.core.dtypes import Array, Shape, as_dtype
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear, summed_by
from kernelproof.reference.algebra.primitives import isfinite

Pair = tuple[int, int]
Triple = tuple[int, int, int]
Sides = tuple[int, int, int, int]  # top, bottom, left, right
Faces = tuple[int, int, int, int, int, int]  # front, back, and then the sides
Layout = Literal["NCHW", "NHWC"]  # at any rank: the channels before the spatial axes, or after them


def _last(parts: Iterable[int | slice]) -> Any:
    """An index of the last axes."""
    return (..., *parts)


@dataclass(frozen=True)
class Window:
    """`padding` holds what goes before and what goes after, for each spatial axis in turn."""

    kernel: Shape
    stride: Shape
    padding: Shape
    dilation: Shape
    ceil_mode: bool = False

    def __post_init__(self) -> None:
        positive = min(*self.kernel, *self.stride, *self.dilation) > 0
        require(positive and min(self.padding) >= 0, "window sizes must be positive")

    @cached_property
    def spans(self) -> Shape:
        return tuple((size - 1) * gap + 1 for size, gap in zip(self.kernel, self.dilation, strict=True))

    @cached_property
    def axes(self) -> Shape:
        """Those of the kernel, in the result of a call."""
        return tuple(range(-len(self.kernel), 0))

    def places(self, image: Shape) -> Shape:
        """How many the window takes along each axis. With `ceil_mode`, none starts past the image."""
        counts = []
        for part, size, span, step in zip(*self._frame(image), self.spans, self.stride, strict=True):
            require(size >= span, "the kernel is larger than the padded input")
            steps, rest = divmod(size - span, step)
            one_more = self.ceil_mode and rest > 0 and (steps + 1) * step < part.stop
            counts.append(steps + 1 + one_more)
        return tuple(counts)

    def always_touches(self, image: Shape) -> bool:
        """Whether it holds part of the image at every place."""
        for axis, (size, count) in enumerate(zip(image, self.places(image), strict=True)):
            before, after = self.padding[2 * axis : 2 * axis + 2]
            if not size or max(before, after) >= self.spans[axis]:
                return False
            # From a start in the padding, a dilated window can step over a small image. The pattern repeats.
            gap = self.dilation[axis]
            starts = range(-before, 0, self.stride[axis])[: min(count, gap)]
            if gap > size and any(start % gap >= size for start in starts):
                return False
        return True

    def covered(self, places: Shape) -> Shape:
        """The smallest image on which it takes so many places."""
        sides = zip(places, self.stride, self.spans, self.padding[::2], self.padding[1::2], strict=True)
        return tuple((count - 1) * step + span - before - after for count, step, span, before, after in sides)

    def __call__(self, x: Array, padded_with: Any = 0, beyond: Any = 0) -> Array:
        """(N, C, *image) as (N, C, *places, *kernel). `ceil_mode` reaches `beyond` the padding."""
        inside, padded = self._frame(x.shape[2:])
        places = self.places(x.shape[2:])
        ends = ((count - 1) * step + span for count, step, span in zip(places, self.stride, self.spans, strict=True))
        shape = (*x.shape[:2], *map(max, padded, ends))
        if shape == x.shape:
            canvas = np.ascontiguousarray(x)
        else:
            canvas = np.full(shape, beyond, x.dtype)
            if padded_with != beyond:
                canvas[_last(map(slice, padded))] = padded_with
            canvas[_last(inside)] = x
        steps = map(mul, canvas.strides[2:] * 2, (*self.stride, *self.dilation))
        return np.ndarray((*x.shape[:2], *places, *self.kernel), x.dtype, canvas, strides=(*canvas.strides[:2], *steps))

    def cells(self, image: Shape, count_padding: bool = False) -> Array:
        """How many lie in the image at each place, as (1, 1, *places)."""
        return np.asarray(reduced(np.add, self(np.ones((1, 1, *image)), count_padding), self.axes))

    def fold(self, patches: Array, image: Shape) -> Array:
        """The other way: (N, C, *places, *kernel), each added to the pixel that it lies on."""
        inside, padded = self._frame(image)
        canvas, places = np.zeros((*patches.shape[:2], *padded), patches.dtype), patches.shape[2 : -len(image)]
        for tap in np.ndindex(*self.kernel):
            met = zip(np.multiply(tap, self.dilation), places, self.stride, strict=True)
            canvas[_last(slice(at, at + count * step, step) for at, count, step in met)] += patches[_last(tap)]
        return np.asarray(canvas[_last(inside)])

    def _frame(self, image: Shape) -> tuple[list[slice], list[int]]:
        """Where the image lies in its padding, and the sizes of both together."""
        inside = [slice(before, before + size) for before, size in zip(self.padding[::2], image, strict=True)]
        return inside, [part.stop + after for part, after in zip(inside, self.padding[1::2], strict=True)]


def convolution(x: Ball, w: Ball, window: Window, groups: int) -> tuple[Ball, Array | bool]:
    """The cross-correlation of (N, C, *image) and (O, I, *kernel), and where a non-finite weight lies over padding."""
    filters, channels = w.shape[:2]
    taps = channels * prod(window.kernel)

    def correlate(image: Array, weights: Array, padded_with: int = 0) -> Array:
        patches = window(image, padded_with).transpose(0, 1, *window.axes, *range(2, x.ndim))
        batch, places = len(image), patches.shape[x.ndim :]
        sums = weights.reshape(groups, filters // groups, taps) @ patches.reshape(batch, groups, taps, prod(places))
        return np.asarray(sums).reshape(batch, filters, *places)

    terms = channels * window.cells(x.shape[2:]) if x.size + w.size > SMALL else None
    y, finite = bilinear(correlate, x, w, terms), isfinite(w)
    return y, not finite.all() and correlate(np.zeros(x.shape), 1.0 - finite, padded_with=1) > 0


def window_sums(x: Ball, window: Window) -> Ball:
    terms = window.cells(x.shape[2:]) if x.size > SMALL else None
    return summed_by(lambda image: reduced(np.add, window(image), window.axes), x, terms)


def contenders(x: Ball, window: Window) -> Ball:
    """The elements of each window, with padding that never wins a maximum."""
    x = x.rounded()
    lowest = as_dtype(x.value.dtype).limits[0] if x.is_integer else -np.inf
    return Ball(window(x.value, lowest, lowest), 0.0 if x.is_exact else x.rearranged(window).error, x.arithmetic)


def channels_first(x: Ball, layout: Layout) -> Ball:
    return x.transpose(0, -1, *range(1, x.ndim - 1)) if layout == "NHWC" else x


def in_layout(x: Ball, layout: Layout) -> Ball:
    return x.transpose(0, *range(2, x.ndim), 1) if layout == "NHWC" else x


def image_sizes(image: Shape, channels: int, layout: Layout, batch: int = 1) -> dict[str, Shape]:
    return {"x": image_shape(batch, channels, image, layout)}


def image_shape(count: int, channels: int, extent: Shape, layout: Layout) -> Shape:
    return (count, *extent, channels) if layout == "NHWC" else (count, channels, *extent)


def image_parts(shape: Shape, layout: Layout, spatial: int = 2) -> tuple[int, int, Shape]:
    """The count, channels and extent that `image_shape` takes."""
    require(len(shape) == spatial + 2, f"images and filters have rank {spatial + 2}")
    return (shape[0], shape[-1], shape[1:-1]) if layout == "NHWC" else (shape[0], shape[1], shape[2:])


def channel_axis(layout: Layout) -> int:
    return -1 if layout == "NHWC" else 1


def spatial_axes(layout: Layout, rank: int) -> tuple[int, ...]:
    return tuple(range(1, rank - 1) if layout == "NHWC" else range(2, rank))


def along(vector: Ball, axis: int, rank: int) -> Ball:
    """So that it broadcasts along `axis` of a tensor of `rank`."""
    return vector[:, *(None for _ in range(axis % rank + 1, rank))]
