"""The steps that are no operator of a ball: choosing, joining, gathering and scanning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from kernelproof.core.dtypes import DTYPES, Array, Shape
from kernelproof.reference.algebra.ball import Ball, Operand, Sum, is_power_of_two, summed_by


def where(condition: Ball | Array, a: Operand, b: Operand) -> Ball:
    """`a` where `condition` holds, and elsewhere `b`. Free where the condition is in doubt."""
    like = a if isinstance(a, Ball) else b
    if not isinstance(like, Ball):
        if not isinstance(condition, Ball):
            raise TypeError("`where` needs a ball")
        like = condition.as_real()
    a, b = like.operand(a), like.operand(b)
    holds = condition.value if isinstance(condition, Ball) else condition
    chosen = Ball(np.where(holds, a.value, b.value), np.where(holds, a.error, b.error), like.arithmetic)
    return chosen.free_where(~np.isfinite(condition.error)) if isinstance(condition, Ball) else chosen


def concatenate(parts: Sequence[Ball], axis: int = 0) -> Ball:
    parts = [x.rounded() for x in parts]
    value = np.concatenate([x.value for x in parts], axis)
    error = np.concatenate([np.broadcast_to(x.error, x.shape) for x in parts], axis)
    return Ball(value, error, parts[0].arithmetic)


class Assembly:
    """A step's result, put together from pieces: `assembly[index] = ball`. What gets no piece is 0."""

    def __init__(self, shape: Shape, like: Ball) -> None:
        self.ball = Ball(np.zeros(shape), errors := np.zeros(shape), like.arithmetic, pending=True)
        self._errors = errors

    def __setitem__(self, index: Any, piece: Ball) -> None:
        self.ball.value[index], self._errors[index] = piece.value, piece.error


def padded(x: Ball, widths: Sequence[Shape], value: float | Array = 0) -> Ball:
    """With a number of elements before and after each axis, which are exactly `value`."""
    y = x.rearranged(lambda array: np.pad(array, widths))
    inside = np.pad(np.ones(x.shape, bool), widths)
    border = np.asarray(value).astype(x.value.dtype)
    return Ball(np.where(inside, y.value, border), y.error, x.arithmetic, pending=x.pending)


def take(x: Ball, index: Ball | Array | int | slice, axis: int) -> Ball:
    """`x[index]` along `axis`."""
    before = [slice(None) for _ in range(normalize_axis_index(axis, x.ndim))]
    return x[*before, index, ...]


def scan(x: Ball, axis: int, *, exclusive: bool = False, reverse: bool = False) -> Ball:
    """Running sums along `axis`, from its end with `reverse`. With `exclusive`, each leaves out its own element."""

    def running(array: Array) -> Array:
        sums = np.cumulative_sum(np.flip(array, axis) if reverse else array, axis=axis, include_initial=True)
        sums = np.delete(sums, -1 if exclusive else 0, axis)
        return np.flip(sums, axis) if reverse else sums

    return summed_by(running, x)


def total(x: Ball, axes: int | tuple[int, ...], keepdims: bool = False) -> Ball:
    return x.sum(axes, keepdims)


def mean(x: Ball, axes: int | tuple[int, ...]) -> Ball:
    """Keeps the axes."""
    return x.mean(axes, keepdims=True)


def accumulated_in_memory(y: Ball, count: Array) -> Ball:
    """A sum of `count` terms, whose partial sums may each be stored in the tensors' 16-bit type."""
    storage = y.arithmetic.storage
    if not (storage and storage.dtype and isinstance(y, Sum)):
        return y
    weight, grid = y.terms.weight, y.terms.grid
    reach, stores = weight + y.error, np.maximum(count - 2, 0)
    fits = (y.error == 0) & (weight < grid * 2 / storage.dtype.eps) & (grid >= storage.tiny)
    lost = np.where(fits, 0, np.expm1(stores * storage.eps) * reach + stores * np.minimum(reach, storage.tiny))
    return y.widened(lost).free_where((stores > 0) & (reach + lost > storage.largest))


def storing(x: Ball) -> Array | float:
    """What `inference` may lose if it keeps `x` in the tensors' 16-bit type."""
    return x.stored().error - x.rounded().error


def stored_times(x: Ball, factor: Ball) -> Ball:
    """`x * factor`, where `x` may be stored first, or else its own factors may be taken in any order."""
    return (x * factor).widened(storing(x) * factor.magnitude)


def moved_by_int8(x: Ball, block_size: int) -> Array:
    """How far each element moves if it is rounded to int8, with the largest of its block of a row as 127."""
    length, half = x.shape[-1], DTYPES["float16"]
    largest = np.maximum.reduceat(x.magnitude, np.arange(0, length, block_size), -1)
    step = np.where(largest > 0, largest / 127, 1)
    # The step may be held in float16, as in ggml. A power of two comes through that unchanged.
    is_held = is_power_of_two(step) & (half.round(step) == step)
    doubt = np.where(is_held, 0, half.spacing(step))
    step, doubt = (each[..., np.arange(length) // block_size] for each in (step, doubt))
    steps = np.rint(x.magnitude / step)
    return np.asarray(np.abs(steps * step - x.magnitude) + np.minimum(steps + 1, 2 * x.magnitude / step) * doubt)


def exact_where(exact: Array, y: Ball) -> Ball:
    """For elements that take one step on exact operands, and so are correctly rounded."""
    return y.result(y.value, np.where(exact, 0, y.error))


# Masks of the true values, for `free_where`: kernels disagree most on infinity and NaN.


def isnan(x: Ball) -> Array:
    return np.asarray(np.isnan(x.value))


def isinf(x: Ball) -> Array:
    return np.asarray(np.isinf(x.value))


def isneginf(x: Ball) -> Array:
    return np.asarray(x.value == -np.inf)


def isfinite(x: Ball) -> Array:
    return np.asarray(np.isfinite(x.value))


def dropped_nan(x: Ball) -> Array:
    """Where a kernel that is made of maxima may lose a NaN."""
    return np.asarray(isnan(x) & x.arithmetic.declared.max_drops_nan)
