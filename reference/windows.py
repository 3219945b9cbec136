"""Convolution and pooling: reductions over a sliding window."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernelproof.core.dtypes import FLOAT, QUANTIZED, Array, Shape, as_dtype
from kernelproof.core.errors import require
from kernelproof.reference.ball import Ball
from kernelproof.reference.operation import operation
from kernelproof.reference.sums import bilinear, linear

Pair = tuple[int, int]
Sides = tuple[int, int, int, int]  # top, bottom, left, right
Layout = Literal["NCHW", "NHWC"]
REAL = (*FLOAT, *QUANTIZED)


@dataclass(frozen=True)
class Window:
    kernel: Shape
    stride: Pair
    padding: Sides
    dilation: Pair = (1, 1)
    ceil_mode: bool = False

    def __call__(self, x: Array, padded_with: Any = 0, beyond: Any = 0) -> Array:
        """NCHW `x` as (N, C, rows, columns, kernel rows, kernel columns). `ceil_mode` reaches `beyond` the padding."""
        require(
            min(*self.kernel, *self.stride, *self.dilation) > 0 <= min(self.padding), "window sizes must be positive"
        )
        spans = [(size - 1) * gap + 1 for size, gap in zip(self.kernel, self.dilation, strict=True)]
        top, bottom, left, right = self.padding
        height, width = top + x.shape[2] + bottom, left + x.shape[3] + right
        require(height >= spans[0] and width >= spans[1], "the kernel is larger than the padded input")
        extra_rows = self._overhang(height - spans[0], self.stride[0], height - bottom)
        extra_columns = self._overhang(width - spans[1], self.stride[1], width - right)
        canvas = np.full((*x.shape[:2], height + extra_rows, width + extra_columns), beyond, x.dtype)
        canvas[..., :height, :width] = padded_with
        canvas[..., top : height - bottom, left : width - right] = x
        (down, across), (row_gap, column_gap) = self.stride, self.dilation
        return sliding_window_view(canvas, tuple(spans), (2, 3))[..., ::down, ::across, ::row_gap, ::column_gap]

    def _overhang(self, room: int, stride: int, input_end: int) -> int:
        overhang = -room % stride
        return overhang if self.ceil_mode and room + overhang < input_end else 0


def _channels_first(x: Ball, layout: Layout) -> Ball:
    require(x.ndim == 4, "images and filters have rank 4")
    return x.transpose(0, 3, 1, 2) if layout == "NHWC" else x


def _in_layout(x: Ball, layout: Layout) -> Ball:
    return x.transpose(0, 2, 3, 1) if layout == "NHWC" else x


def _shape(count: int, channels: int, extent: Shape, layout: Layout) -> Shape:
    return (count, *extent, channels) if layout == "NHWC" else (count, channels, *extent)


def _conv_sizes(
    image: Pair,
    kernel: Pair,
    channels: int,
    filters: int,
    groups: int,
    layout: Layout,
    batch: int = 1,
    biased: bool = False,
) -> dict[str, Shape]:
    """`channels` and `filters` are counted within one group."""
    shapes = {
        "x": _shape(batch, groups * channels, image, layout),
        "w": _shape(groups * filters, channels, kernel, layout),
    }
    return {**shapes, "bias": (groups * filters,)} if biased else shapes


@operation(REAL, sizes=_conv_sizes, rows=lambda: {"x": (1, 2, 3), "w": (1, 2, 3)}, weight="w", bias="bias")
def conv2d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
    layout: Layout = "NCHW",
) -> Ball:
    """Cross-correlation over zero padding (top, bottom, left, right). `w` is OIHW, or OHWI with NHWC."""
    x, w = _channels_first(x, layout), _channels_first(w, layout)
    filters, channels, *kernel = w.shape
    require(groups > 0 and filters % groups == 0, "groups must divide the filters")
    require(x.shape[1] == channels * groups, "the input's channels must be the filters' times groups")
    require(bias is None or bias.shape == (filters,), "the bias needs one element for each filter")
    window, taps = Window(tuple(kernel), stride, padding, dilation), channels * kernel[0] * kernel[1]

    def correlate(image: Array, weights: Array, padded_with: int = 0) -> Array:
        patches = window(image, padded_with).transpose(0, 1, 4, 5, 2, 3)
        batch, *_, rows, columns = patches.shape
        sums = weights.reshape(groups, filters // groups, taps) @ patches.reshape(batch, groups, taps, rows * columns)
        return np.asarray(sums).reshape(batch, filters, rows, columns)

    y = bilinear(correlate, x, w)
    if bias is not None:
        y += bias.reshape(filters, 1, 1)
    if not np.isfinite(w.value).all():  # a kernel may multiply by the padding, or skip it
        y = y.free_where(correlate(np.zeros(x.shape), 1.0 - np.isfinite(w.value), padded_with=1) > 0)
    return _in_layout(y, layout)


def _pool_sizes(image: Pair, channels: int, layout: Layout, batch: int = 1) -> dict[str, Shape]:
    return {"x": _shape(batch, channels, image, layout)}


def _planes(layout: Layout) -> dict[str, Pair]:
    return {"x": (1, 2) if layout == "NHWC" else (2, 3)}


def _pool_window(x: Ball, kernel: Pair, stride: Pair, padding: Sides, ceil_mode: bool) -> Window:
    touches = min(x.shape[2:]) > 0 and max(padding[:2]) < kernel[0] and max(padding[2:]) < kernel[1]
    require(touches, "every window must hold part of the input")
    return Window(kernel, stride, padding, ceil_mode=ceil_mode)


@operation((*REAL, "int8", "uint8"), sizes=_pool_sizes, rows=_planes, fidelity="selects")
def max_pool2d(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    ceil_mode: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """The largest value in each window; padding never wins. `ceil_mode` adds a last window that starts in the input."""
    x = _channels_first(x, layout).rounded()
    window = _pool_window(x, kernel, stride, padding, ceil_mode)
    lowest = as_dtype(x.value.dtype).limits[0] if x.is_integer else -np.inf
    windows = Ball(window(x.value, lowest, lowest), x.rearranged(window).error if not x.is_exact else 0.0, x.arithmetic)
    return _in_layout(windows.max((4, 5)), layout)


@operation(REAL, sizes=_pool_sizes, rows=_planes)
def avg_pool2d(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """The mean of each window. Cells beyond the padding never count."""
    x = _channels_first(x, layout)
    window = _pool_window(x, kernel, stride, padding, ceil_mode)
    cells = window(np.ones((1, 1, *x.shape[2:])), padded_with=count_include_pad).sum((4, 5))
    return _in_layout(linear(lambda image: window(image).sum((4, 5)), x) / cells, layout)
