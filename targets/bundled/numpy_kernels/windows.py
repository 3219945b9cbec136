"""Convolution and pooling."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import (
    Quants,
    check,
    in_steps,
    load,
    products,
    requantize,
    store,
    unary,
)


def _taps(
    image: Array,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape = (1, 1),
    ceil_mode: bool = False,
    pad: Any = 0,
    past: Any = 0,
) -> Iterator[Array]:
    """For each place in the kernel, the pixels of an NHWC image that it meets."""
    counts, reach = [], []
    for size, taps, step, gap, before, after in zip(
        image.shape[1:3], kernel, stride, dilation, padding[::2], padding[1::2], strict=True
    ):
        check(min(taps, step, gap) > 0 and (taps - 1) * gap < before + size + after, "the window does not fit")
        count = (size + before + after - (taps - 1) * gap - 1 + (step - 1) * ceil_mode) // step + 1
        counts.append(count - (ceil_mode and (count - 1) * step >= size + before))
        reach.append((0, step * ceil_mode))
    image = np.pad(image, [(0, 0), (padding[0], padding[1]), (padding[2], padding[3]), (0, 0)], constant_values=pad)
    image = np.pad(image, [(0, 0), *reach, (0, 0)], constant_values=past) if ceil_mode else image
    for row, column in np.ndindex(*kernel):
        yield image[:, row * dilation[0] :: stride[0], column * dilation[1] :: stride[1]][:, : counts[0], : counts[1]]


def _to_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, 1, 3)


def _from_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, 3, 1)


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
    quant: Quants,
) -> Array:
    image, weights = (in_steps(x, quant["x"]), in_steps(w, quant["w"])) if quant else (load(x), load(w))
    image, weights = _to_nhwc(image, layout), _to_nhwc(weights, layout)
    filters, height, width, channels = weights.shape
    weights = weights.reshape(groups, filters // groups, height * width, channels).transpose(2, 0, 3, 1)
    y: Any = 0 if bias is None else load(bias)
    for pixels, tap in zip(_taps(image, (height, width), stride, padding, dilation), weights, strict=True):
        places = pixels.shape[:3]
        grouped = pixels.reshape(np.prod(places), groups, channels).swapaxes(0, 1)
        y = y + products(grouped, tap).swapaxes(0, 1).reshape(*places, filters)
    y = requantize(y, quant["x"].scale * quant["w"].scale, quant["out"], x.dtype) if quant else store(y, x.dtype)
    return _from_nhwc(y, layout)


def max_pool2d(
    x: Array, *, kernel: Shape, stride: Shape, padding: Shape, ceil_mode: bool, layout: str, quant: Quants
) -> Array:
    def pool(image: Array) -> Array:
        lowest = np.iinfo(image.dtype).min if image.dtype.kind in "iu" else -np.inf
        taps = _taps(_to_nhwc(image, layout), kernel, stride, padding, ceil_mode=ceil_mode, pad=lowest, past=lowest)
        return _from_nhwc(reduce(np.maximum, taps), layout)

    return unary(pool, x, quant)


def avg_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    quant: Quants,
) -> Array:
    image = _to_nhwc(load(x, quant.get("x")), layout)
    sums: Any = sum(_taps(image, kernel, stride, padding, ceil_mode=ceil_mode))
    cells = sum(
        _taps(np.ones_like(image[:1, ..., :1]), kernel, stride, padding, ceil_mode=ceil_mode, pad=count_include_pad)
    )
    return store(_from_nhwc(sums / cells, layout), x.dtype, quant.get("out"))
