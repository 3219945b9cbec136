"""Pooling: reductions over a sliding window."""

from collections.abc import Container
from functools import partial
from math import prod
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape, as_dtype
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, summed_by
from kernelproof.reference.algebra.functions import root_of_squares
from kernelproof.reference.algebra.primitives import isnan
from kernelproof.reference.algebra.window import (
    Faces,
    Layout,
    Pair,
    Sides,
    Triple,
    Window,
    channels_first,
    contenders,
    image_parts,
    image_shape,
    image_sizes,
    in_layout,
    spatial_axes,
    window_sums,
)
from kernelproof.reference.operation import Extra, Given, operation
from kernelproof.reference.ops.elementwise import REAL
from kernelproof.reference.ops.indexing import INDEX_DTYPES, distinct
from kernelproof.reference.shapes import require_values

Indexing = Literal["tensor", "image", "plane", "column_major"]
_ORDERED = (*REAL, "int8", "uint8")


def _planes(x: Shape, layout: Layout) -> dict[str, Shape]:
    return {"x": spatial_axes(layout, len(x))}


def _shape(
    x: Shape, kernel: Shape, stride: Shape, padding: Shape, dilations: Shape, ceil_mode: bool, layout: Layout
) -> Shape:
    batch, channels, image = image_parts(x, layout, len(kernel))
    window = Window(kernel, stride, padding, dilations, ceil_mode)
    require(window.always_touches(image), "every window must hold part of the input")
    return image_shape(batch, channels, window.places(image), layout)


_pooling = partial(operation, sizes=image_sizes, rows=_planes, infer=_shape)
_selects = _pooling(_ORDERED, fidelity="selects")
_averages = _pooling(REAL)


def _largest(x: Ball, window: Window, layout: Layout) -> Ball:
    return in_layout(contenders(channels_first(x, layout), window).max(window.axes), layout)


def _average(x: Ball, window: Window, count_include_pad: bool, layout: Layout) -> Ball:
    x = channels_first(x, layout)
    return in_layout(window_sums(x, window) / window.cells(x.shape[2:], count_include_pad), layout)


@_selects
def max_pool2d(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilations: Extra[Pair] = (1, 1),
    ceil_mode: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """The largest value in each window; padding never wins. `ceil_mode` adds a last, partial window unless it would
    start past the input, as in PyTorch and ONNX. Global pooling is a kernel of the image's size.

    Bound: exact.
    Known as: NEPoolingLayer | Pooling2d | MaxPool
    """
    return _largest(x, Window(kernel, stride, padding, dilations, ceil_mode), layout)


@_averages
def avg_pool2d(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilations: Extra[Pair] = (1, 1),
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """The mean of each of `max_pool2d`'s windows. Cells beyond the padding never count. `count_include_pad` is the
    opposite of Compute Library's `exclude_padding`, and Arm NN's `PaddingMethod::IgnoreValue`. With it and `ceil_mode`,
    ONNX also counts the cells beyond the padding; PyTorch does not.

    Bound: that of a sum and a division.
    Known as: NEPoolingLayer | Pooling2d | AveragePool
    """
    return _average(x, Window(kernel, stride, padding, dilations, ceil_mode), count_include_pad, layout)


@_averages
def l2_pool2d(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilations: Pair = (1, 1),
    ceil_mode: bool = False,
    divisor: Literal["none", "cells", "padded_cells"] = "none",
    layout: Layout = "NCHW",
) -> Ball:
    """The root of each window's sum of squares. ONNX and PyTorch have no `divisor`; Compute Library, Arm NN and LiteRT
    take the mean square, over the window's `cells` in the input or its `padded_cells`.

    Bound: that of a sum of products, a division and a square root.
    Known as: NEPoolingLayer | Pooling2d | LpPool
    """
    window = Window(kernel, stride, padding, dilations, ceil_mode)
    if divisor == "none":
        return root_of_squares(in_layout(window_sums(channels_first(x**2, layout), window), layout))
    return root_of_squares(_average(x**2, window, divisor == "padded_cells", layout))


@_selects
def max_pool3d(
    x: Ball,
    *,
    kernel: Triple,
    stride: Triple = (1, 1, 1),
    padding: Faces = (0, 0, 0, 0, 0, 0),
    dilations: Triple = (1, 1, 1),
    ceil_mode: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """`max_pool2d` with a depth axis before the height, whose padding comes first.

    Bound: exact.
    Known as: NEPooling3dLayer | Pooling3d | MaxPool
    """
    return _largest(x, Window(kernel, stride, padding, dilations, ceil_mode), layout)


@_averages
def avg_pool3d(
    x: Ball,
    *,
    kernel: Triple,
    stride: Triple = (1, 1, 1),
    padding: Faces = (0, 0, 0, 0, 0, 0),
    dilations: Triple = (1, 1, 1),
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    layout: Layout = "NCHW",
) -> Ball:
    """`avg_pool2d` with a depth axis before the height, whose padding comes first.

    Bound: that of a sum and a division.
    Known as: NEPooling3dLayer | Pooling3d | AveragePool
    """
    return _average(x, Window(kernel, stride, padding, dilations, ceil_mode), count_include_pad, layout)


def _numbering(shape: Shape, layout: Layout, indexing: Indexing) -> Array:
    """The index of each element of an (N, C, H, W) tensor."""
    batch, channels, height, width = shape
    n, c, row, column = np.indices(shape, sparse=True)
    pixel = row + column * height if indexing == "column_major" else row * width + column
    in_image = pixel * channels + c if layout == "NHWC" else c * height * width + pixel
    whole = n * channels * height * width + in_image
    return np.broadcast_to({"plane": pixel, "image": in_image}.get(indexing, whole), (batch, *shape[1:]))


def _lowest_finite(x: Ball) -> Any:
    if x.source is not None and x.source.quantization:
        return x.source.quantization.to_real(np.full((1,) * x.ndim, x.source.dtype.limits[0])).min()
    if x.is_integer:
        return as_dtype(x.value.dtype).limits[0]
    return -(x.arithmetic.storage or x.arithmetic.working).largest


def _indexed_shapes(
    x: Shape, kernel: Pair, stride: Pair, padding: Sides, dilations: Pair, ceil_mode: bool, layout: Layout
) -> list[Shape]:
    return [_shape(x, kernel, stride, padding, dilations, ceil_mode, layout)] * 2


@_pooling(_ORDERED, fidelity="selects", outputs={"out": (), "indices": INDEX_DTYPES}, infer=_indexed_shapes)
def max_pool2d_with_indices(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilations: Pair = (1, 1),
    ceil_mode: bool = False,
    indexing: Indexing = "tensor",
    layout: Layout = "NCHW",
) -> tuple[Ball, Ball]:
    """`max_pool2d`, and where each maximum is: the first, row by row, on a tie. An index is a row-major offset in the
    whole `tensor` (ONNX), in its `image` (TensorFlow) or in its `plane` (PyTorch). `column_major`, ONNX's
    `storage_order=1`, is `tensor` with the height and width exchanged.

    Bound: exact. The index is free in a window with NaN, or with nothing above the dtype's lowest value.
    Known as: NEPoolingLayer | - | MaxPool
    """
    window = Window(kernel, stride, padding, dilations, ceil_mode)
    lowest = _lowest_finite(x)
    x = channels_first(x, layout)
    cells = contenders(x, window)
    largest = cells.max(window.axes)
    flat = (*largest.shape, prod(kernel))
    first = cells.value.reshape(flat).argmax(-1, keepdims=True)
    indices = np.take_along_axis(window(_numbering(x.shape, layout, indexing)).reshape(flat), first, -1)[..., 0]
    # Kernels start from the lowest value and no index, and replace them with what is strictly larger.
    undefined = isnan(cells).any(window.axes) | (largest.value <= lowest)
    return in_layout(largest, layout), in_layout(x.exactly(indices).free_where(undefined), layout)


def _unpooled(x: Shape, kernel: Pair, stride: Pair, padding: Sides, output_size: Shape) -> Shape:
    """Both with their channels first."""
    window = Window(kernel, stride, padding, (1, 1))
    return (*x[:2], *(output_size or window.covered(x[2:])))


def _unpooled_places(
    u: Array, kernel: Pair, stride: Pair, padding: Sides, output_size: Shape, indexing: Indexing, layout: Layout
) -> Array:
    u = np.moveaxis(u, 3, 1) if layout == "NHWC" else u
    numbers = _numbering(_unpooled(u.shape, kernel, stride, padding, output_size), layout, indexing)
    numbers = numbers.reshape(*u.shape[:2], -1)
    places = np.take_along_axis(numbers, distinct(u.reshape(*u.shape[:2], -1), numbers.shape[2]), 2).reshape(u.shape)
    return np.moveaxis(places, 1, 3) if layout == "NHWC" else places


def _unpool_sizes(image: Pair, channels: int, layout: Layout, batch: int = 1) -> dict[str, Shape]:
    return dict.fromkeys(("x", "indices"), image_shape(batch, channels, image, layout))


def _unpool_shape(
    x: Shape,
    indices: Shape,
    kernel: Pair,
    stride: Pair,
    padding: Sides,
    output_size: Shape,
    layout: Layout,
    drawn: Container[str],
) -> Shape:
    require(x == indices, "each element needs an index")
    batch, channels, places = image_parts(x, layout)
    image = _unpooled((batch, channels, *places), kernel, stride, padding, output_size)[2:]
    require(len(image) == 2 and min(*places, *image) > 0, "the input and the output need a height and a width")
    if "indices" in drawn and all(x):
        require(prod(places) <= prod(image), "there is no room for indices that differ")
    return image_shape(batch, channels, image, layout)


@operation(
    _ORDERED,
    sizes=_unpool_sizes,
    given={"indices": Given(INDEX_DTYPES, _unpooled_places)},
    fidelity="copies",
    infer=_unpool_shape,
)
def max_unpool2d(
    x: Ball,
    indices: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    output_size: tuple[int, ...] = (),
    indexing: Indexing = "tensor",
    layout: Layout = "NCHW",
) -> Ball:
    """Zeros, with each element of `x` at its index in its own plane. Elements with the same index must be equal. The
    output is the smallest image that pools to `x`, or has `output_size`, in which, as in PyTorch, indices then count.

    Bound: exact.
    Known as: NEMaxUnpoolingLayer | - | MaxUnpool
    """
    x = channels_first(x, layout)
    wanted = channels_first(indices, layout).value.astype(np.int64)
    shape = _unpooled(x.shape, kernel, stride, padding, output_size)
    numbers = _numbering(shape, layout, indexing)
    # Within a plane, the numbers are evenly spaced in the order of its pixels.
    pixel = (wanted - numbers[..., :1, :1]) // (shape[1] if layout == "NHWC" and indexing != "plane" else 1)
    row, column = np.divmod(pixel, shape[2])[::-1] if indexing == "column_major" else np.divmod(pixel, shape[3])
    places: Any = (*np.indices(x.shape, sparse=True)[:2], row % shape[2], column % shape[3])
    require_values((numbers[places] == wanted).all(), "an index is outside its plane")

    def scattered(array: Array) -> Array:
        y = np.zeros(shape, array.dtype)
        y[places] = array
        return y

    y = x.rearranged(scattered)
    require_values(np.array_equal(y.value[places], x.value, equal_nan=True), "unequal elements have the same index")
    return in_layout(y, layout)


def _adaptive_shape(x: Shape, output_size: Pair, layout: Layout) -> Shape:
    batch, channels, image = image_parts(x, layout)
    require(min(*image, *output_size) > 0, "the input and the output need a pixel")
    return image_shape(batch, channels, output_size, layout)


@_pooling(REAL, infer=_adaptive_shape)
def adaptive_avg_pool2d(x: Ball, *, output_size: Pair, layout: Layout = "NCHW") -> Ball:
    """Means over windows that cover the image. As in PyTorch, window `i` of `n` along an axis of `size` goes from
    `floor(i * size / n)` to before `ceil((i + 1) * size / n)`. An `output_size` of (1, 1) is global pooling.

    Bound: that of a sum, and a division for each axis.
    Known as: - | - | GlobalAveragePool
    """
    x = channels_first(x, layout)
    rows, columns = (
        np.stack([np.arange(count) * size // count, -(np.arange(1, count + 1) * size // -count)], 1)
        for size, count in zip(x.shape[2:], output_size, strict=True)
    )

    def add_up(image: Array) -> Array:
        image = np.pad(image, [(0, 0), (0, 0), (0, 1), (0, 1)])  # so that the last window's end is an index
        return np.add.reduceat(np.add.reduceat(image, rows.ravel(), 2)[:, :, ::2], columns.ravel(), 3)[..., ::2]

    return in_layout(summed_by(add_up, x) / np.diff(rows) / np.diff(columns).T, layout)
