"""Filters over the neighbourhood of each pixel, on every plane of the last two axes. The output has the input's size.

Windows have odd sizes, as (rows, columns). Outside the image, `border` gives the nearest pixel (`replicate`) or a
`constant`. With `undefined`, the valid region shrinks by half a window, and the rest is free. An integer result is
saturated, and rounded to `nearest` (OpenCV) or by `truncate` (OpenVX, Compute Library).
"""

from math import comb
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import INTEGER, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear
from kernelproof.reference.algebra.primitives import isfinite, isnan
from kernelproof.reference.algebra.window import Pair
from kernelproof.reference.operation import SAME, Given, operation
from kernelproof.reference.ops.sampling import Border, pixels_at, require_pixels
from kernelproof.reference.shapes import Specs

Rounding = Literal["nearest", "truncate"]
Axis = Literal["x", "y"]

PIXELS = ("uint8", "float32")
GRADIENTS = {"out": ("int16", "int32")}


def _filter_shape(x: Shape, constant: float, specs: Specs, size: Shape = (3, 3), rounding: str = "nearest") -> Shape:
    require_pixels(x, specs["x"].dtype, constant)
    require(len(size) == 2 and all(each > 0 and each % 2 for each in size), "windows have odd sizes")
    require(
        rounding != "truncate" or all(each.dtype in INTEGER for each in specs.values()), "only integers are truncated"
    )
    return x


def _windows(x: Ball, size: Shape, border: Border, constant: float) -> tuple[Ball, Array]:
    """On a new last axis; and the pixels that are outside the valid region."""
    down, across = (offset.ravel() - each // 2 for offset, each in zip(np.indices(size), size, strict=True))
    rows = np.arange(x.shape[-2])[:, None, None] + down
    columns = np.arange(x.shape[-1])[:, None] + across
    windows = pixels_at(x.rounded(), rows, columns, "constant" if border == "constant" else "replicate", constant)
    outside = (rows < 0) | (rows >= x.shape[-2]) | (columns < 0) | (columns >= x.shape[-1])
    return windows, outside.any(-1) & (border == "undefined")


def _correlated(x: Ball, kernel: Ball, divisor: int, border: Border, constant: float, rounding: Rounding) -> Ball:
    windows, invalid = _windows(x, kernel.shape, border, constant)
    # A kernel may leave out the weights that are 0.
    invalid = invalid | (~isfinite(windows) & (kernel.value.ravel() == 0)).any(-1)
    y = bilinear(np.matmul, windows.as_real(), kernel.as_real().reshape(-1)) / divisor
    if rounding == "truncate":
        y = x.exactly(np.trunc(y.value))  # the kernel's sum is an integer
    return y.free_where(invalid)


def _separable(x: Ball, rows: list[int], columns: list[int]) -> Ball:
    return x.exactly(np.outer(rows, columns).astype(np.int64))


def _binomial(size: int) -> list[int]:
    return [comb(size - 1, each) for each in range(size)]


def _filter2d_shape(x: Shape, kernel: Shape, divisor: int, constant: float, rounding: str, specs: Specs) -> Shape:
    require(divisor > 0, "the divisor is positive")
    return _filter_shape(x, constant, specs, kernel, rounding)


@operation(
    PIXELS,
    weight="kernel",
    given={"kernel": Given(("int16", "float32"), lambda u: 12 * u - 4)},
    outputs={"out": (SAME, "int16")},
    infer=_filter2d_shape,
)
def filter2d(
    x: Ball,
    kernel: Ball,
    *,
    divisor: int = 1,
    border: Border = "replicate",
    constant: float = 0.0,
    rounding: Rounding = "nearest",
    dtype: DType,
) -> Ball:
    """The correlation with `kernel`, which is not flipped, over `divisor`.

    Bound: a sum of products.
    Known as: NEConvolutionSquare, NEConvolutionRectangle (removed in 21.05) | - | -
    """
    return _correlated(x, kernel, divisor, border, constant, rounding)


@operation(PIXELS, infer=_filter_shape)
def box_filter(
    x: Ball, *, size: Pair = (3, 3), border: Border = "replicate", constant: float = 0.0, rounding: Rounding = "nearest"
) -> Ball:
    """The mean of each window.

    Bound: a sum.
    Known as: NEBox3x3 (removed in 21.05) | - | -
    """
    return _correlated(x, _separable(x, [1] * size[0], [1] * size[1]), size[0] * size[1], border, constant, rounding)


def _gaussian_shape(x: Shape, size: Pair, constant: float, rounding: str, specs: Specs) -> Shape:
    require(max(size) <= 7, "sizes go up to 7")
    return _filter_shape(x, constant, specs, size, rounding)


@operation(PIXELS, infer=_gaussian_shape)
def gaussian_filter(
    x: Ball, *, size: Pair = (3, 3), border: Border = "replicate", constant: float = 0.0, rounding: Rounding = "nearest"
) -> Ball:
    """The mean of each window with binomial weights, such as 1, 2, 1.

    Bound: a sum of products.
    Known as: NEGaussian3x3, NEGaussian5x5 (removed in 21.05) | - | -
    """
    kernel = _separable(x, *map(_binomial, size))
    return _correlated(x, kernel, 2 ** (sum(size) - 2), border, constant, rounding)


def _gradient(x: Ball, smooth: list[int], slope: list[int], axis: Axis, border: Border, constant: float) -> Ball:
    kernel = _separable(x, smooth, slope) if axis == "x" else _separable(x, slope, smooth)
    return _correlated(x, kernel, 1, border, constant, "truncate")


def _gradient_shape(x: Shape, constant: float, specs: Specs, size: int = 3) -> Shape:
    require(size in (3, 5, 7), "the size is 3, 5 or 7")
    return _filter_shape(x, constant, specs)


@operation(["uint8"], outputs=GRADIENTS, infer=_gradient_shape)
def sobel(
    x: Ball, *, axis: Axis, size: int = 3, border: Border = "replicate", constant: float = 0.0, dtype: DType
) -> Ball:
    """The gradient along `axis`: binomial weights across it, and their differences, such as -1, 0, 1, along it.

    Bound: exact.
    Known as: NESobel3x3, NESobel5x5, NESobel7x7 (removed in 21.05) | - | -
    """
    return _gradient(x, _binomial(size), (-np.diff([0, *_binomial(size - 1), 0])).tolist(), axis, border, constant)


@operation(["uint8"], outputs=GRADIENTS, infer=_gradient_shape)
def scharr(x: Ball, *, axis: Axis, border: Border = "replicate", constant: float = 0.0, dtype: DType) -> Ball:
    """The gradient along `axis`, with weights 3, 10, 3 across it.

    Bound: exact.
    Known as: NEScharr3x3 (removed in 21.05) | - | -
    """
    return _gradient(x, [3, 10, 3], [-1, 0, 1], axis, border, constant)


def _ranked(x: Ball, rank: int, size: Pair, border: Border, constant: float) -> Ball:
    windows, invalid = _windows(x, size, border, constant)
    value = np.sort(windows.value)[..., rank]
    error = np.broadcast_to(windows.error, windows.shape).max(-1)  # no rank moves further than an element does
    return Ball(value, error, x.arithmetic).free_where(invalid | isnan(windows).any(-1))


@operation(PIXELS, fidelity="selects", infer=_filter_shape)
def median_filter(x: Ball, *, size: Pair = (3, 3), border: Border = "replicate", constant: float = 0.0) -> Ball:
    """The median of each window. One with a NaN is free.

    Bound: exact.
    Known as: NEMedian3x3 (removed in 21.05) | - | -
    """
    return _ranked(x, size[0] * size[1] // 2, size, border, constant)


@operation(PIXELS, fidelity="selects", infer=_filter_shape)
def dilate(x: Ball, *, size: Pair = (3, 3), border: Border = "replicate", constant: float = 0.0) -> Ball:
    """The largest value in each window. One with a NaN is free.

    Bound: exact.
    Known as: NEDilate (removed in 21.05) | - | -
    """
    return _ranked(x, -1, size, border, constant)


@operation(PIXELS, fidelity="selects", infer=_filter_shape)
def erode(x: Ball, *, size: Pair = (3, 3), border: Border = "replicate", constant: float = 0.0) -> Ball:
    """The smallest value in each window. One with a NaN is free.

    Bound: exact.
    Known as: NEErode (removed in 21.05) | - | -
    """
    return _ranked(x, 0, size, border, constant)
