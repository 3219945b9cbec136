"""Loops, since PyTorch has no asymmetric padding. test_oracles.py compares with it where the padding is symmetric."""

import itertools
import math
from functools import partial

import numpy as np
import torch.nn.functional as F

from oracles.common import channels_first, in_torch


def windows(size, kernel, stride, gap, before, after, ceil_mode):
    """Along one axis: each window's places in the input, and its number of cells with the padding."""
    span = (kernel - 1) * gap + 1
    count = (math.ceil if ceil_mode else math.floor)((before + size + after - span) / stride) + 1
    starts = [index * stride - before for index in range(count) if index * stride - before < size]
    cells = [range(start, min(start + span, size + after), gap) for start in starts]
    return [([place for place in each if 0 <= place < size], len(each)) for each in cells]


def pool(reduce, x, *, kernel, stride, padding, dilations, ceil_mode, count_include_pad=False):
    settings = zip(x.shape[2:], kernel, stride, dilations, padding[::2], padding[1::2], strict=True)
    axes = [windows(*each, ceil_mode) for each in settings]
    y = np.empty((*x.shape[:2], *map(len, axes)), x.dtype)
    for place in itertools.product(*map(range, y.shape[2:])):
        inside, padded = zip(*(axis[index] for axis, index in zip(axes, place, strict=True)), strict=True)
        cells = math.prod(map(len, inside))
        window = x[:, :, *np.ix_(*inside)].reshape(*x.shape[:2], cells)
        y[:, :, *place] = reduce(window, math.prod(padded) if count_include_pad else cells)
    return y


largest = partial(pool, lambda window, cells: window.max(2))
average = partial(pool, lambda window, cells: window.sum(2) / cells)


def l2_pool(x, divisor, **window):
    def norm(window, cells):
        return np.linalg.norm(window, axis=2) / math.sqrt(1 if divisor == "none" else cells)

    return pool(norm, x, count_include_pad=divisor == "padded_cells", **window)


def numbered(shape, indexing, layout):
    """The index of each element, by NumPy's own flat indices."""
    axes = {"tensor": "nchw", "image": "chw", "plane": "hw", "column_major": "ncwh"}[indexing]
    axes = axes.replace("c", "") + "c" if layout == "NHWC" and "c" in axes else axes
    order = ["nchw".index(axis) for axis in axes]
    return np.ravel_multi_index(np.indices(shape)[order], [max(shape[axis], 1) for axis in order])


def with_indices(x, indexing, layout, **window):
    x = np.moveaxis(x, 3, 1) if layout == "NHWC" else x
    serials, values = np.arange(x.size).reshape(x.shape), x.ravel()

    def first(places, cells):
        return np.take_along_axis(places, values[places].argmax(2)[..., None], 2)[..., 0]

    chosen = pool(first, serials, **window)
    chosen = np.moveaxis(chosen, 1, 3) if layout == "NHWC" else chosen
    return values[chosen], numbered(x.shape, indexing, layout).ravel()[chosen]


def unpool(x, indices, *, kernel, stride, padding, output_size, indexing, layout):
    x, indices = (np.moveaxis(each, 3, 1) if layout == "NHWC" else each for each in (x, indices))
    least = [(x.shape[2 + i] - 1) * stride[i] + kernel[i] - sum(padding[2 * i : 2 * i + 2]) for i in (0, 1)]
    y = np.zeros((*x.shape[:2], *(output_size or least)), x.dtype)
    numbers = numbered(y.shape, indexing, layout)
    for plane in np.ndindex(x.shape[:2]):
        values = dict(zip(indices[plane].flat, x[plane].flat, strict=True))
        y[plane].flat = [values.get(number, 0) for number in numbers[plane].flat]
    return np.moveaxis(y, 1, 3) if layout == "NHWC" else y


def adaptive(x, output_size):
    return F.adaptive_avg_pool2d(x.flatten(0, 1)[:, None], output_size).reshape(*x.shape[:2], *output_size)


ORACLES = {
    **dict.fromkeys(("max_pool2d", "max_pool3d"), channels_first(largest)),
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), channels_first(average)),
    "l2_pool2d": channels_first(l2_pool),
    "max_pool2d_with_indices": with_indices,
    "max_unpool2d": unpool,
    "adaptive_avg_pool2d": channels_first(in_torch(adaptive)),
}
