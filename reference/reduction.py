"""Reductions along axes."""

import numpy as np

from kernelproof.core.dtypes import FLOAT, INTEGER, QUANTIZED, Array
from kernelproof.core.errors import require
from kernelproof.reference.ball import Ball
from kernelproof.reference.expected import Choice
from kernelproof.reference.operation import operation
from kernelproof.reference.sums import total

ORDERED = (*FLOAT, *INTEGER, *QUANTIZED)


@operation((*FLOAT, "int32", "int64", *QUANTIZED), rows=lambda axes: {"x": axes})
def reduce_sum(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The sum over `axes`, in the input's dtype. Integers wrap."""
    return total(x, axes, keepdims)


@operation(ORDERED, rows=lambda axes: {"x": axes}, fidelity="selects")
def reduce_max(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The largest value over `axes`."""
    return x.max(axes, keepdims)


@operation(ORDERED, rows=lambda axis: {"x": axis}, outputs={"out": ("int64",)})
def argmax(x: Ball, *, axis: int) -> Ball:
    """The index of the largest value along `axis`; the first on a tie."""
    return Ball(x.value.argmax(axis), 0.0, x.arithmetic).free_where(np.isnan(x.value).any(axis))


@operation(ORDERED, rows=lambda axis: {"x": axis}, fidelity="selects", outputs={"out": (), "indices": ("int64",)})
def top_k(x: Ball, *, k: int, axis: int = -1, largest: bool = True) -> tuple[Ball, Choice]:
    """The `k` largest values along `axis` (or the smallest), best first, and their indices. Ties go in any order."""
    length = x.shape[axis]
    require(0 <= k <= length, f"k must be from 0 to {length}")
    ascending = x.value.argsort(axis, kind="stable")
    indices = (np.flip(ascending, axis) if largest else ascending).take(np.arange(k), axis)
    unordered = np.isnan(x.value).any(axis, keepdims=True)
    values = x.rearranged(lambda array: np.take_along_axis(array, indices, axis))

    def accepts(got: Array) -> Array:
        inside = (got >= 0) & (got < length)
        pointed = np.take_along_axis(x.value, np.where(inside, got, 0), axis)
        order = got.argsort(axis, kind="stable")
        repeats = np.diff(np.take_along_axis(got, order, axis), axis=axis, prepend=-1) == 0
        return np.asarray(inside & (pointed == values.value) & ~np.take_along_axis(repeats, order.argsort(axis), axis))

    return values.free_where(unordered), Choice(Ball(indices, 0.0, x.arithmetic).free_where(unordered), accepts)
