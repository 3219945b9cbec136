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


def _ends(x: Ball) -> tuple[Array, Array]:
    """The least and the most that a kernel may hold. Integers stay integers."""
    return (x.value, x.value) if x.is_exact else (x.value - x.error, x.value + x.error)


def _unordered(x: Ball, axis: int) -> Array:
    return np.asarray((np.isnan(x.value) | ~np.isfinite(x.error)).any(axis, keepdims=True))


@operation(ORDERED, rows=lambda axis: {"x": axis}, outputs={"out": ("int64",)})
def argmax(x: Ball, *, axis: int) -> Ball:
    """The index of the largest value along `axis`; the first on a tie."""
    held = x.rounded()
    index, undefined = held.value.argmax(axis, keepdims=True), _unordered(held, axis)
    if not held.is_exact:
        low, high = _ends(held)
        best_low, best_high = (np.take_along_axis(end, index, axis) for end in (low, high))
        # A tie is certain between exact values, and between equal elements of a quantized input.
        tied = (low == best_low) & (high == best_high) & ((low == high) | x.is_input)
        rivals = (high >= best_low) & ~tied
        np.put_along_axis(rivals, index, False, axis)
        undefined = undefined | rivals.any(axis, keepdims=True)
    return Ball(index.squeeze(axis), 0.0, x.arithmetic).free_where(undefined.squeeze(axis))


@operation(ORDERED, rows=lambda axis: {"x": axis}, fidelity="selects", outputs={"out": (), "indices": ("int64",)})
def top_k(x: Ball, *, k: int, axis: int = -1, largest: bool = True) -> tuple[Ball, Choice]:
    """The `k` largest values along `axis` (or the smallest), best first, and their indices. Ties go in any order."""
    x, length = x.rounded(), x.shape[axis]
    require(0 <= k <= length, f"k must be from 0 to {length}")
    ranks = length - 1 - np.arange(k) if largest else np.arange(k)
    indices = x.value.argsort(axis, kind="stable").take(ranks, axis)
    values, unordered = Ball(np.take_along_axis(x.value, indices, axis), 0.0, x.arithmetic), _unordered(x, axis)
    low, high = _ends(x)
    least = most = values.value
    if not x.is_exact:  # the value at a rank never falls when an element rises, so the ends are ranked on their own
        least, most = (np.sort(end, axis).take(ranks, axis) for end in (low, high))
        values = values.widened(np.where(least == most, 0, np.maximum(most - values.value, values.value - least)))

    def accepts(got: Array) -> Array:
        inside = (got >= 0) & (got < length)
        got_low, got_high = (np.take_along_axis(end, np.where(inside, got, 0), axis) for end in (low, high))
        order = got.argsort(axis, kind="stable")
        repeats = np.diff(np.take_along_axis(got, order, axis), axis=axis, prepend=-1) == 0
        fits = (got_low <= most) & (got_high >= least)
        return np.asarray(inside & fits & ~np.take_along_axis(repeats, order.argsort(axis), axis))

    return values.free_where(unordered), Choice(Ball(indices, 0.0, x.arithmetic).free_where(unordered), accepts)
