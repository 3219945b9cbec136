"""Data movement."""

from collections.abc import Sequence
from math import ceil, prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, moved, store


def fill(*, shape: Shape, value: float, dtype: Any) -> Array:
    return np.full(shape, value, dtype)


def range_(*, start: float, limit: float, delta: float, dtype: Any, quant: Quants) -> Array:
    if dtype.kind in "iu" and not quant:
        check(start % 1 == delta % 1 == 0, "integers need whole arguments")
        return np.array([int(start) + int(delta) * index for index in range(int(-((start - limit) // delta)))], dtype)
    working: Any = np.float64 if dtype == np.float64 else np.float32
    places = np.arange(ceil((limit - start) / delta), dtype=working)
    return store(places * working(delta) + working(start), dtype, quant.get("out"))


def copy(x: Array, *, quant: Quants) -> Array:
    return moved(x.copy(), "x", quant)


def reshape(x: Array, *, shape: Shape, allow_zero: bool, quant: Quants) -> Array:
    sizes = [x.shape[axis] if size == 0 and not allow_zero else size for axis, size in enumerate(shape)]
    if -1 in sizes:
        sizes[sizes.index(-1)] = x.size // -prod(sizes)
    check(all(size >= 0 for size in sizes), "a size is negative")
    return moved(x.ravel().reshape(sizes), "x", quant)


def flatten(x: Array, *, axis: int, quant: Quants) -> Array:
    check(-x.ndim <= axis <= x.ndim, "no such axis")
    return moved(x.ravel().reshape(prod(x.shape[:axis]), prod(x.shape[axis:])), "x", quant)


def transpose(x: Array, *, perm: Shape, quant: Quants) -> Array:
    return moved(x.transpose(perm), "x", quant)


def concat(tensors: Sequence[Array], *, axis: int, quant: Quants) -> Array:
    return moved(np.concatenate(tensors, axis), "tensors", quant)


def split(x: Array, *, axis: int, sizes: Shape, count: int, quant: Quants) -> list[Array]:
    length = x.shape[axis]
    check(not count and sum(sizes) == length and min(sizes) >= 0 if sizes else count > 0, "the parts do not fit")
    cuts = np.cumsum(sizes[:-1], dtype=int) if sizes else np.arange(1, count) * ceil(length / count)
    check(bool((cuts <= length).all()), "too many parts")
    return [moved(part, "x", quant) for part in np.split(x, cuts, axis)]


def stack(tensors: Sequence[Array], *, axis: int, quant: Quants) -> Array:
    return moved(np.stack(tensors, axis), "tensors", quant)


def unstack(x: Array, *, axis: int, quant: Quants) -> list[Array]:
    check(x.shape[axis] > 0, "the axis is empty")
    return [moved(np.asarray(part), "x", quant) for part in np.moveaxis(x, axis, 0)]


def slice_(x: Array, *, starts: Shape, ends: Shape, axes: Shape, steps: Shape, quant: Quants) -> Array:
    axes = normalize_axis_tuple(axes or range(len(starts)), x.ndim)
    for axis, start, end, step in zip(axes, starts, ends, steps or [1] * len(axes), strict=True):
        size, backward = x.shape[axis], step < 0
        start, end = (place + size * (place < 0) for place in (start, end))
        places = range(min(max(start, 0), size - backward), min(max(end, -backward), size - backward), step)
        x = x.take(np.array(places, int), axis)
    return moved(x, "x", quant)


def strided_slice(
    x: Array,
    *,
    begin: Shape,
    end: Shape,
    strides: Shape,
    begin_mask: int,
    end_mask: int,
    shrink_axis_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    quant: Quants,
) -> Array:
    check(ellipsis_mask.bit_count() <= 1, "there can be only one ellipsis")
    axis = 0
    for place, (first, last, step) in enumerate(zip(begin, end, strides, strict=True)):
        bit = 1 << place
        if ellipsis_mask & bit:
            axis = x.ndim - sum(not new_axis_mask >> later & 1 for later in range(place + 1, len(begin)))
        elif new_axis_mask & bit:
            x, axis = np.expand_dims(x, axis), axis + 1
        elif shrink_axis_mask & bit:
            x = x.take([range(x.shape[axis])[first]], axis).squeeze(axis)
        else:
            kept = np.arange(x.shape[axis])[
                None if begin_mask & bit else first : None if end_mask & bit else last : step
            ]
            x, axis = x.take(kept, axis), axis + 1
    return moved(x, "x", quant)


def pad(x: Array, *, padding: Shape, axes: Shape, mode: str, value: float, quant: Quants) -> Array:
    border = store(np.array(value, np.float32), x.dtype, quant["out"]) if quant else np.array(value, x.dtype)
    x, axes = moved(x, "x", quant), normalize_axis_tuple(axes or range(x.ndim), x.ndim)
    for axis, before, after in zip(axes, padding[::2], padding[1::2], strict=True):
        first, size = max(-before, 0), x.shape[axis] + min(before, 0) + min(after, 0)
        places = np.arange(-max(before, 0), size + max(after, 0))
        check(size > 0 or (size == 0 and (mode == "constant" or not places.size)), "there is nothing to repeat")
        if mode == "constant":
            x = np.insert(x, x.shape[axis], border, axis)
            places = np.where((places >= 0) & (places < size), places, -1 - first)
        elif mode in ("reflect", "symmetric"):
            period = max(2 * size - 2 * (mode == "reflect"), 1)
            places = np.minimum(places % period, period - places % period - (mode == "symmetric"))
        else:
            places = places % max(size, 1) if mode == "wrap" else places.clip(0, size - 1)
        x = x.take(places + first, axis)
    return x


def tile(x: Array, *, repeats: Shape, quant: Quants) -> Array:
    for axis, (size, count) in enumerate(zip(x.shape, repeats, strict=True)):
        check(count >= 0, "a count is negative")
        x = x.take(np.arange(size * count) % max(size, 1), axis)
    return moved(x, "x", quant)


def reverse(x: Array, *, axes: Shape, quant: Quants) -> Array:
    for axis in normalize_axis_tuple(axes, x.ndim):
        x = x.take(-1 - np.arange(x.shape[axis]), axis)
    return moved(x, "x", quant)


def broadcast_to(x: Array, *, shape: Shape, quant: Quants) -> Array:
    return moved(np.where(np.ones(shape, bool), x, x), "x", quant)


def shape_(x: Array, *, start: int, end: int | None, dtype: Any, quant: Quants) -> Array:
    return np.array(x.shape, dtype)[start:end]


def rank(x: Array, *, dtype: Any, quant: Quants) -> Array:
    return np.array(len(x.shape), dtype)
