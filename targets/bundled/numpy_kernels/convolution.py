"""Convolution, as a product for each place in the kernel."""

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
    products,
    store,
    to_nhwc,
)
from kernelproof.targets.bundled.numpy_kernels.fused import factors, output_stage
from kernelproof.targets.bundled.numpy_kernels.window import taps


def _sums(image: Array, weights: Array, stride: Shape, padding: Shape, dilation: Shape, groups: int) -> Array:
    filters, *kernel, channels = weights.shape
    weights = weights.reshape(groups, filters // groups, prod(kernel), channels).transpose(2, 0, 3, 1)
    y: Any = 0
    for pixels, tap in zip(taps(image, tuple(kernel), stride, padding, dilation), weights, strict=True):
        places = pixels.shape[:-1]
        grouped = pixels.reshape(prod(places), groups, channels).swapaxes(0, 1)
        y = y + products(grouped, tap).swapaxes(0, 1).reshape(*places, filters)
    return np.asarray(y)


def conv2d(
    x: Array,
    w: Array,
    bias: Array | None,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    layout: str,
    activation: str,
    activation_args: tuple[float, ...],
    quant: Quants,
) -> Array:
    image, weights = (to_nhwc(each, layout) for each in factors(x, w, quant))
    sums = _sums(image, weights, stride, padding, dilation, groups)
    return from_nhwc(output_stage(sums, bias, x.dtype, activation, activation_args, quant), layout)


conv1d = conv3d = conv2d


def depthwise_conv2d(
    x: Array,
    w: Array,
    bias: Array | None,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    layout: str,
    activation: str,
    activation_args: tuple[float, ...],
    quant: Quants,
) -> Array:
    image, weights = factors(x, w, quant)
    image, (weights,) = to_nhwc(image, layout), weights if layout == "NHWC" else weights.transpose(1, 2, 3, 0)
    height, width, filters = weights.shape
    check(filters % image.shape[3] == 0, "each channel needs as many filters")
    met = taps(image.repeat(filters // image.shape[3], 3), (height, width), stride, padding, dilation)
    sums: Any = sum(pixels * tap for pixels, tap in zip(met, weights.reshape(height * width, filters), strict=True))
    return from_nhwc(output_stage(sums, bias, x.dtype, activation, activation_args, quant), layout)


def conv_transpose2d(
    x: Array,
    w: Array,
    bias: Array | None,
    *,
    stride: Shape,
    padding: Shape,
    output_padding: Shape,
    dilation: Shape,
    groups: int,
    layout: str,
    activation: str,
    activation_args: tuple[float, ...],
    quant: Quants,
) -> Array:
    """For each place in the kernel, the pixels' products are added to the output, a stride apart."""
    image, weights = factors(x, w, quant)
    image = to_nhwc(image, layout)
    if layout == "NCHW":
        weights = np.concatenate([part.transpose(1, 2, 3, 0) for part in np.split(weights, groups)])
        if quant and quant["w"].axis is not None:  # the groups share their filters' scales
            quant = {**quant, "w": quant["w"]._replace(scale=np.tile(quant["w"].scale, groups))}
    batch, height, width, channels = image.shape
    check(min(*stride, *padding, *output_padding) >= 0 < min(height, width), "a size is out of range")
    check(bool((output_padding < np.maximum(stride, dilation)).all()), "output_padding is too large")
    filters, *kernel, _ = weights.shape
    reach = np.subtract((height, width), 1) * stride + 1
    sums = np.zeros((batch, *(reach + np.subtract(kernel, 1) * dilation + output_padding), filters), image.dtype)
    grouped = image.reshape(batch * height * width, groups, channels // groups).swapaxes(0, 1)
    weights = weights.reshape(groups, filters // groups, *weights.shape[1:])
    for row, column in np.ndindex(*kernel):
        top, left = row * dilation[0], column * dilation[1]
        added = products(grouped, weights[:, :, row, column].swapaxes(1, 2)).swapaxes(0, 1)
        met = sums[:, top : top + reach[0] : stride[0], left : left + reach[1] : stride[1]]
        met += added.reshape(met.shape)
    sums = sums[:, padding[0] : -padding[1] or None, padding[2] : -padding[3] or None]
    check(min(sums.shape[1:3]) > 0, "the padding leaves nothing")
    return from_nhwc(output_stage(sums, bias, x.dtype, activation, activation_args, quant), layout)


def im2col(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    layout: str,
    patches: str,
    append_one: bool,
    quant: Quants,
) -> Array:
    zero, one = store(np.array([0, 1]), x.dtype, quant.get("out"))
    met = taps(to_nhwc(moved(x, "x", quant), layout), kernel, stride, padding, dilation, pad=zero)
    y = np.stack(list(met), 3 if layout == "NHWC" else 4)
    y = y.reshape(len(y), prod(y.shape[1:3]), prod(y.shape[3:]))
    y = np.insert(y, y.shape[2], one, 2) if append_one else y
    return y if patches == "rows" else y.swapaxes(1, 2)


def col2im(
    x: Array,
    *,
    image: Shape,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    layout: str,
    patches: str,
    quant: Quants,
) -> Array:
    rows = load(x, quant.get("x"))
    rows, count = rows if patches == "rows" else rows.transpose(0, 2, 1), prod(kernel)
    batch, places, length = rows.shape
    channels = length // count
    if layout == "NCHW":
        rows = rows.reshape(batch, places, channels, count).swapaxes(2, 3)
    rows = rows.reshape(batch, places, count, channels)
    y = np.zeros((batch, prod(image) + 1, channels), rows.dtype)  # the padding goes to a last pixel
    serials = np.arange(prod(image)).reshape(1, *image, 1)
    for tap, pixels in enumerate(taps(serials, kernel, stride, padding, dilation, pad=-1)):
        y[:, pixels.reshape(places)] += rows[:, :, tap]
    return store(from_nhwc(y[:, :-1].reshape(batch, *image, channels), layout), x.dtype, quant.get("out"))


def fuse_batch_norm(
    w: Array,
    mean: Array,
    variance: Array,
    bias: Array | None,
    scale: Array | None,
    offset: Array | None,
    *,
    epsilon: float,
    axis: int,
) -> tuple[Array, Array]:
    vectors = (each for each in (mean, variance, bias, scale, offset) if each is not None)
    check(epsilon >= 0 and all(each.shape == (w.shape[axis],) for each in vectors), "bad statistics")
    factor = (1 if scale is None else load(scale)) / np.sqrt(load(variance) + epsilon)
    fused = (0 if bias is None else load(bias) * factor) - load(mean) * factor + (0 if offset is None else load(offset))
    return store(np.moveaxis(np.moveaxis(load(w), axis, -1) * factor, -1, axis), w.dtype), store(fused, w.dtype)
