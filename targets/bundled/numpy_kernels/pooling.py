"""Pooling, one place in the kernel at a time."""

from functools import reduce
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import (
    Quants,
    check,
    from_nhwc,
    load,
    moved,
    store,
    to_nhwc,
    unary,
)
from kernelproof.targets.bundled.numpy_kernels.window import taps


def _lowest(image: Array) -> Any:
    return np.iinfo(image.dtype).min if image.dtype.kind in "iu" else -np.inf


def max_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilations: Shape,
    ceil_mode: bool,
    layout: str,
    quant: Quants,
) -> Array:
    def pool(image: Array) -> Array:
        met = taps(to_nhwc(image, layout), kernel, stride, padding, dilations, ceil_mode, *[_lowest(image)] * 2)
        return from_nhwc(reduce(np.maximum, met), layout)

    return unary(pool, x, quant)


def _pooled(x: Array, window: tuple[Shape, Shape, Shape, Shape, bool], divisor: str, layout: str) -> Array:
    image = to_nhwc(x, layout)
    sums: Any = sum(taps(image, *window))
    if divisor != "none":
        ones = np.ones((1, *image.shape[1:-1], 1), image.dtype)
        sums = sums / reduce(np.add, taps(ones, *window, pad=divisor == "padded_cells"))
    return from_nhwc(sums, layout)


def avg_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilations: Shape,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    quant: Quants,
) -> Array:
    window, divisor = (kernel, stride, padding, dilations, ceil_mode), "padded_cells" if count_include_pad else "cells"
    return unary(lambda x: _pooled(x, window, divisor, layout), x, quant)


max_pool3d, avg_pool3d = max_pool2d, avg_pool2d


def l2_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilations: Shape,
    ceil_mode: bool,
    divisor: str,
    layout: str,
    quant: Quants,
) -> Array:
    window = kernel, stride, padding, dilations, ceil_mode
    return unary(lambda x: np.sqrt(_pooled(x * x, window, divisor, layout)), x, quant)


def _serials(shape: Shape, indexing: str, layout: str) -> tuple[Array, int]:
    """A number for each element of an NHWC tensor, and how many of them an index counts through."""
    order: Shape = (0, 3, 1, 2) if layout == "NCHW" or indexing == "plane" else (0, 1, 2, 3)
    order = tuple(3 - axis if indexing == "column_major" and axis in (1, 2) else axis for axis in order)
    serials = np.arange(prod(shape)).reshape([shape[axis] for axis in order]).transpose(np.argsort(order))
    return serials, max(prod({"plane": shape[1:3], "image": shape[1:]}.get(indexing, shape)), 1)


def max_pool2d_with_indices(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilations: Shape,
    ceil_mode: bool,
    indexing: str,
    layout: str,
    quant: Quants,
    out: tuple[Array, Array],
) -> None:
    image, window = to_nhwc(load(x, quant.get("x")), layout), (kernel, stride, padding, dilations, ceil_mode)
    serials, scope = _serials(image.shape, indexing, layout)
    best, where = _lowest(image), np.array(0)
    for pixels, places in zip(taps(image, *window, best, best), taps(serials, *window), strict=True):
        best, where = np.maximum(pixels, best), np.where(pixels > best, places, where)
    np.copyto(out[0], from_nhwc(store(best, x.dtype, quant.get("out")), layout))
    np.copyto(out[1], from_nhwc(where % scope, layout), "unsafe")


def max_unpool2d(
    x: Array,
    indices: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    output_size: Shape,
    indexing: str,
    layout: str,
    quant: Quants,
) -> Array:
    check(x.shape == indices.shape and min(*kernel, *stride) > 0 <= min(padding), "a size is out of range")
    image, indices = to_nhwc(x, layout), to_nhwc(indices, layout).astype(np.int64)
    sides = zip(image.shape[1:-1], kernel, stride, padding[::2], padding[1::2], strict=True)
    height, width = output_size or [(size - 1) * step + span - start - end for size, span, step, start, end in sides]
    serials, scope = _serials((len(image), height, width, image.shape[3]), indexing, layout)
    y = np.full(serials.size, quant["x"].zero_point if quant else 0, x.dtype)
    y[serials[:, :1, :1] // scope * scope + indices] = image
    return moved(from_nhwc(y[serials], layout), "x", quant)


def adaptive_avg_pool2d(x: Array, *, output_size: Shape, layout: str, quant: Quants) -> Array:
    image = to_nhwc(load(x, quant.get("x")), layout)
    for axis, size, count in zip((1, 2), image.shape[1:-1], output_size, strict=True):
        check(min(size, count) > 0, "the input and the output need a pixel")
        windows = (range(index * size // count, ((index + 1) * size - 1) // count + 1) for index in range(count))
        image = np.stack([image.take(window, axis).sum(axis) / len(window) for window in windows], axis)
    return store(from_nhwc(image, layout), x.dtype, quant.get("out"))
