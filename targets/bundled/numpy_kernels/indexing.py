"""Gathers and scatters, through flat offsets."""

from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, moved


def _offsets(coordinates: Array, sizes: Shape, index_range: str) -> Array:
    """Row-major offsets for coordinates along the last axis; -1 for those that are outside."""
    check(0 < len(sizes) == coordinates.shape[-1], "the indices name too many axes, or none")
    offsets, inside = np.zeros(coordinates.shape[:-1], np.int64), np.True_
    for places, size in zip(np.moveaxis(coordinates.astype(np.int64), -1, 0), sizes, strict=True):
        inside = inside & (-size * (index_range == "signed") <= places) & (places < size)
        offsets = offsets * size + places % max(size, 1)
    check(index_range == "any" or bool(inside.all()), "an index is outside its axis")
    return np.where(inside, offsets, -1)


def _with_zeros(x: Array, axis: int, quant: Quants) -> Array:
    """With a last slice of real zeros, for an offset of -1 to read."""
    return np.insert(x, x.shape[axis], quant["x"].zero_point if quant else 0, axis)


def _lookup(x: Array, offsets: Array, batch_dims: int, first: int, last: int, quant: Quants) -> Array:
    """With the axes from `first` to before `last` read as one."""
    check(0 <= batch_dims <= first and x.shape[:batch_dims] == offsets.shape[:batch_dims], "the batch axes differ")
    batch, outer, picks, inner = (
        x.shape[:batch_dims],
        x.shape[batch_dims:first],
        offsets.shape[batch_dims:],
        x.shape[last:],
    )
    table = _with_zeros(x.reshape(prod(batch), prod(outer), prod(x.shape[first:last]), prod(inner)), 2, quant)
    y = np.take_along_axis(table, offsets.reshape(prod(batch), 1, prod(picks), 1), 2)
    return moved(y.reshape((*batch, *outer, *picks, *inner)), "x", quant)


def gather(x: Array, indices: Array, *, axis: int, batch_dims: int, index_range: str, quant: Quants) -> Array:
    axis = normalize_axis_index(axis, x.ndim)
    return _lookup(x, _offsets(indices[..., None], (x.shape[axis],), index_range), batch_dims, axis, axis + 1, quant)


def gather_nd(x: Array, indices: Array, *, batch_dims: int, index_range: str, quant: Quants) -> Array:
    last = batch_dims + indices.shape[-1]
    return _lookup(x, _offsets(indices, x.shape[batch_dims:last], index_range), batch_dims, batch_dims, last, quant)


def gather_elements(x: Array, indices: Array, *, axis: int, index_range: str, quant: Quants) -> Array:
    axis = normalize_axis_index(axis, x.ndim)
    x = x[tuple(slice(None if each == axis else size) for each, size in enumerate(indices.shape))]
    offsets = _offsets(indices[..., None], (x.shape[axis],), index_range)
    return moved(np.take_along_axis(_with_zeros(x, axis, quant), offsets, axis), "x", quant)


def scatter_nd(x: Array, indices: Array, updates: Array, *, reduction: str, index_range: str) -> Array:
    sizes, inner = x.shape[: indices.shape[-1]], x.shape[indices.shape[-1] :]
    offsets = _offsets(indices, sizes, index_range).ravel()
    check(updates.shape == indices.shape[:-1] + inner, "each index needs a slice of updates")
    kept = offsets[offsets >= 0]
    check(reduction != "none" or len(set(kept)) == len(kept), "an index repeats")
    ufunc = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "min": np.minimum, "max": np.maximum}.get(reduction)
    y = x.reshape(prod(sizes), prod(inner)).copy()
    for offset, update in zip(kept, updates.reshape(len(offsets), prod(inner))[offsets >= 0], strict=True):
        y[offset] = ufunc(y[offset], update) if ufunc else update
    return y.reshape(x.shape)


def one_hot(
    indices: Array, *, depth: int, axis: int, on: float, off: float, negative_indices: bool, dtype: Any
) -> Array:
    check(depth > 0, "depth must be positive")
    places = indices.astype(np.int64).ravel()
    (rows,) = np.nonzero((-depth * negative_indices <= places) & (places < depth))
    y = np.full((indices.size, depth), off, dtype)
    y[rows, places[rows]] = on
    return np.moveaxis(y.reshape(*indices.shape, depth), -1, axis)
