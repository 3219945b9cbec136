"""Reductions."""

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, moved, unary


def reduce_sum(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: x.sum(axes, keepdims=keepdims), x, quant)


def reduce_max(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return unary(lambda x: x.max(axes, keepdims=keepdims), x, quant)


def argmax(x: Array, *, axis: int, quant: Quants) -> Array:
    return np.asarray(load(x).argmax(axis), np.int64)


def top_k(x: Array, *, k: int, axis: int, largest: bool, quant: Quants) -> tuple[Array, Array]:
    check(0 <= k <= x.shape[axis], "k is out of range")
    keys = load(x)
    if largest:
        keys = ~keys if keys.dtype.kind in "iu" else -keys
    indices = np.moveaxis(np.moveaxis(keys, axis, -1).argsort()[..., :k], -1, axis)
    return moved(np.take_along_axis(x, indices, axis), "x", quant), indices
