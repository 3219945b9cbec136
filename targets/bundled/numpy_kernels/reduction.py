"""Reductions."""

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, moved, store, unary


def reduce_sum(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: x.sum(axes, keepdims=keepdims), x, quant)


def reduce_max(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: x.max(axes, keepdims=keepdims), x, quant)


def reduce_min(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: x.min(axes, keepdims=keepdims), x, quant)


def reduce_mean(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    check(all(x.shape[axis] for axis in axes), "an axis is empty")
    return unary(lambda x: x.mean(axes, keepdims=keepdims), x, quant)


def reduce_prod(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: np.flip(x, axes).prod(axes, keepdims=keepdims), x, quant)


def reduce_sum_square(x: Array, *, axes: Shape, keepdims: bool) -> Array:
    return unary(lambda x: np.square(x).sum(axes, keepdims=keepdims), x, {})


def reduce_any(x: Array, *, axes: Shape, keepdims: bool) -> Array:
    return np.asarray(x.sum(axes, keepdims=keepdims) > 0)


def reduce_all(x: Array, *, axes: Shape, keepdims: bool) -> Array:
    return np.asarray(x.min(axes, keepdims=keepdims, initial=True))


def cumsum(x: Array, *, axis: int, exclusive: bool, reverse: bool) -> Array:
    order = slice(None, None, -1 if reverse else 1)
    terms = np.moveaxis(load(x), axis, 0)[order]
    sums = np.zeros_like(terms)
    sums[int(exclusive) :] = terms[: -1 if exclusive else None]
    for level in range(len(sums).bit_length()):  # a parallel scan
        sums[1 << level :] = sums[1 << level :] + sums[: -(1 << level)]
    return store(np.moveaxis(sums[order], 0, axis), x.dtype)


def mean_stddev(x: Array, *, axes: Shape, keepdims: bool, correction: int) -> tuple[Array, Array]:
    check(len(axes) > 0 and 0 <= correction < np.take(x.shape, axes).prod(), "too few elements")
    values = x.astype(np.float32)
    return values.mean(axes, keepdims=keepdims), values.std(axes, ddof=correction, keepdims=keepdims)


def _index_of(extreme: np.ufunc, x: Array, axis: int, keepdims: bool, ties: str) -> Array:
    rows = np.moveaxis(load(x), axis, -1)
    found, places = rows == extreme.reduce(rows, -1, keepdims=True), np.arange(rows.shape[-1], dtype=np.int64)
    index = np.where(found, places, 0).max(-1) if ties == "last" else np.where(found, places, places[-1]).min(-1)
    return np.asarray(np.expand_dims(index, axis) if keepdims else index)


def argmax(x: Array, *, axis: int, keepdims: bool, ties: str, quant: Quants) -> Array:
    return _index_of(np.maximum, x, axis, keepdims, ties)


def argmin(x: Array, *, axis: int, keepdims: bool, ties: str, quant: Quants) -> Array:
    return _index_of(np.minimum, x, axis, keepdims, ties)


def top_k(x: Array, *, k: int, axis: int, largest: bool, quant: Quants) -> tuple[Array, Array]:
    check(0 <= k <= x.shape[axis], "k is out of range")
    keys = load(x)
    if largest:
        keys = ~keys if keys.dtype.kind in "iu" else -keys
    indices = np.moveaxis(np.moveaxis(keys, axis, -1).argsort()[..., :k], -1, axis)
    return moved(np.take_along_axis(x, indices, axis), "x", quant), indices
