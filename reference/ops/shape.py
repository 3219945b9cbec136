"""Data movement. It keeps bits, the sign of zero included."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil, isfinite, prod
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from kernelproof.core.dtypes import EVERY_DTYPE, FLOAT, FLOAT8, INTEGER, QUANTIZED, Array, DType, Shape, as_dtype
from kernelproof.core.errors import require
from kernelproof.reference.algebra.arithmetic import Arithmetic
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.sums import linear
from kernelproof.reference.operation import operation

PLAIN = (*FLOAT, *FLOAT8, *INTEGER, "bool")
MAX_OUTPUT = 1 << 26
Integers = tuple[int, ...]
Number = bool | int | float


def constant(value: Number, dtype: DType) -> Array:
    """`value` as `dtype` holds it, in the form that a ball does."""
    stored = dtype.round(value)
    require(dtype.kind == "float" or stored.item() == value, f"{dtype} cannot hold {value}")
    return stored.astype(np.float64) if dtype.kind == "float" else stored


def _along(x: Ball, axis: int, part: int | slice) -> Ball:
    return x[(*(slice(None),) * normalize_axis_index(axis, x.ndim), part, ...)]


@operation(PLAIN, fidelity="copies")
def fill(*, shape: Shape, value: bool | int | float, dtype: DType) -> Array:
    """A tensor of `shape`, with `value` in every element.

    Bound: exact, once `value` is rounded to the dtype.
    Known as: NEFill | Fill | ConstantOfShape
    """
    return np.full(shape, constant(value, dtype))


@operation((*FLOAT, *INTEGER, *QUANTIZED))
def range_(
    *, start: int | float, limit: int | float, delta: int | float = 1, dtype: DType, arithmetic: Arithmetic
) -> Ball | Array:
    """`start`, `start + delta` and so on, short of `limit`: `ceil((limit - start) / delta)` elements, or none.

    Bound: that of a sum, since a kernel may add `delta` again and again. `start` and `delta` may be rounded first.
    Known as: NERange | - | Range
    """
    require(delta != 0 and all(map(isfinite, (start, limit, delta))), "the arguments must be finite, and delta not 0")
    whole = dtype.kind == "integer"
    count = max(ceil((Fraction(limit) - Fraction(start)) / Fraction(delta) if whole else (limit - start) / delta), 0)
    require(count <= MAX_OUTPUT, "the output is too large")
    if whole:
        require(delta == int(delta), "integers need a whole delta")
        for end in (start, start + max(count - 1, 0) * delta):
            constant(end, dtype)
        return np.array(range(int(start), int(start) + count * int(delta), int(delta)), dtype.storage)
    terms = Ball(np.where(np.arange(count), float(delta), start), 0.0, arithmetic, pending=True)
    return linear(np.cumsum, terms.stored())


@operation(EVERY_DTYPE, fidelity="copies")
def copy(x: Ball) -> Ball:
    """`x` itself, between any two arrangements in memory.

    Bound: exact.
    Known as: NECopy | MemCopy | Identity
    """
    return x


@operation(EVERY_DTYPE, fidelity="copies")
def reshape(x: Ball, *, shape: Integers, allow_zero: bool = False) -> Ball:
    """The elements, in row-major order, in another shape. One size may be -1, for whatever is left. As in ONNX, 0
    stands for the size of that axis of `x`, unless `allow_zero`, which is NumPy's meaning.

    Bound: exact.
    Known as: NEReshapeLayer | Reshape | Reshape
    """
    require(min(shape, default=0) >= -1, "no size can be below -1")
    return x.reshape(*(size if size or allow_zero else x.shape[axis] for axis, size in enumerate(shape)))


@operation(EVERY_DTYPE, fidelity="copies")
def flatten(x: Ball, *, axis: int = 1) -> Ball:
    """A matrix whose rows are the axes before `axis`, and whose columns are the rest.

    Bound: exact.
    Known as: NEFlattenLayer | Reshape | Flatten
    """
    require(abs(axis) <= x.ndim, "the axis is outside the shape")
    return x.reshape(prod(x.shape[:axis]), prod(x.shape[axis:]))


@operation(EVERY_DTYPE, fidelity="copies")
def transpose(x: Ball, *, perm: tuple[int, ...]) -> Ball:
    """Axis `i` of the output is axis `perm[i]` of `x`. Arm NN's `Permute` takes the inverse permutation.

    Bound: exact.
    Known as: NEPermute | Transpose | Transpose
    """
    return x.transpose(*perm)


@operation(EVERY_DTYPE, fidelity="copies")
def concat(tensors: Sequence[Ball], *, axis: int) -> Ball:
    """The tensors joined along `axis`.

    Bound: exact; a quantized output with another scale or zero point is rounded.
    Known as: NEConcatenateLayer | Concat | Concat
    """
    parts = [x.rounded() for x in tensors]
    value = np.concatenate([x.value for x in parts], axis)
    error = np.concatenate([np.broadcast_to(x.error, x.shape) for x in parts], axis)
    return Ball(value, error, parts[0].arithmetic)


@operation(EVERY_DTYPE, fidelity="copies", parts=lambda sizes, count: len(sizes) or count)
def split(x: Ball, *, axis: int = 0, sizes: Integers = (), count: int = 0) -> list[Ball]:
    """`x` cut along `axis`, into parts of `sizes` or into `count` equal parts, of which the last may be smaller.

    Bound: exact.
    Known as: NESplit | Splitter | Split
    """
    length = x.shape[normalize_axis_index(axis, x.ndim)]
    require(count == 0 if sizes else count > 0, "give either sizes or a positive count")
    if count:
        each = -(-length // count)
        sizes = (*(each,) * (count - 1), length - each * (count - 1))
    require(min(sizes) >= 0 and sum(sizes) == length, "the parts must add up to the axis")
    return [_along(x, axis, slice(*ends)) for ends in pairwise(accumulate(sizes, initial=0))]


@operation(EVERY_DTYPE, fidelity="copies")
def stack(tensors: Sequence[Ball], *, axis: int = 0) -> Ball:
    """Tensors of one shape, joined along a new axis.

    Bound: exact.
    Known as: NEStackLayer | Stack | ConcatFromSequence
    """
    return concat([x.rearranged(lambda array: np.expand_dims(array, axis)) for x in tensors], axis=axis)


@operation(EVERY_DTYPE, fidelity="copies", parts=lambda x, axis: x[axis])
def unstack(x: Ball, *, axis: int = 0) -> list[Ball]:
    """One output for each index along `axis`, which they lack.

    Bound: exact.
    Known as: NEUnstack | - | SplitToSequence
    """
    require(x.shape[axis] > 0, "there must be an output")
    return [_along(x, axis, index) for index in range(x.shape[axis])]


@operation(EVERY_DTYPE, fidelity="copies")
def slice_(x: Ball, *, starts: Integers, ends: Integers, axes: Integers = (), steps: Integers = ()) -> Ball:
    """`x[start:end:step]` along each of `axes`, by default the leading ones. Negative places count from the end, and
    all are clamped. As in ONNX, and unlike in Python, a backward slice that starts before the axis starts at 0.

    Bound: exact.
    Known as: NESlice | Slice | Slice
    """
    axes = normalize_axis_tuple(axes or range(len(starts)), x.ndim)
    for axis, start, end, step in zip(axes, starts, ends, steps or (1,) * len(starts), strict=True):
        x = _along(x, axis, slice(max(start, -x.shape[axis]), end, step))
    return x


@operation(EVERY_DTYPE, fidelity="copies")
def strided_slice(
    x: Ball,
    *,
    begin: Integers,
    end: Integers,
    strides: Integers,
    begin_mask: int = 0,
    end_mask: int = 0,
    shrink_axis_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
) -> Ball:
    """TensorFlow's encoding of a NumPy index. Item `i` is `begin[i]:end[i]:strides[i]`, unless bit `i` of a mask
    makes it `...`, a new axis or the single index `begin[i]` (in that order of precedence), or leaves out an end.

    Bound: exact.
    Known as: NEStridedSlice | StridedSlice | -
    """
    masks = begin_mask, end_mask, shrink_axis_mask, ellipsis_mask, new_axis_mask
    require(all(0 <= mask < 1 << len(begin) for mask in masks), "a mask has one bit for each item")
    require(all(strides), "a stride cannot be 0")

    def item(place: int, first: int, last: int, step: int) -> Any:
        open_start, open_end, single, ellipsis, new_axis = (mask >> place & 1 for mask in masks)
        if ellipsis or new_axis:
            return ... if ellipsis else None
        require(not single or (step > 0 and not open_start), "a single index needs its `begin` and a positive stride")
        return first if single else slice(None if open_start else first, None if open_end else last, step)

    return x[tuple(item(place, *each) for place, each in enumerate(zip(begin, end, strides, strict=True)))]


@operation(EVERY_DTYPE, fidelity="copies")
def pad(
    x: Ball,
    *,
    padding: Integers,
    axes: Integers = (),
    mode: Literal["constant", "reflect", "symmetric", "edge", "wrap"] = "constant",
    value: Number = 0,
) -> Ball:
    """`padding` holds, for each of `axes` (by default all), the elements to add before it and then after it; ONNX
    lists every start first. Negative amounts crop, before anything is added. `symmetric` repeats the edge, and
    `reflect` does not. For a quantized tensor, `value` is real.

    Bound: exact, once `value` is rounded to the dtype.
    Known as: NEPadLayer | Pad | Pad
    """
    widths = [(0, 0)] * x.ndim
    chosen = normalize_axis_tuple(axes or range(x.ndim), x.ndim)
    for axis, before, after in zip(chosen, padding[::2], padding[1::2], strict=True):
        start, stop = max(-before, 0), x.shape[axis] + min(after, 0)
        require(start <= stop, "more is cropped than there is")
        x, widths[axis] = _along(x, axis, slice(start, stop)), (max(before, 0), max(after, 0))
    require(prod(size + sum(ends) for size, ends in zip(x.shape, widths, strict=True)) <= MAX_OUTPUT, "too large")
    if not x.ndim:
        return x
    if mode != "constant":
        return x.rearranged(lambda array: np.pad(array, widths, mode))
    y = x.rearranged(lambda array: np.pad(array, widths))
    inside = np.pad(np.ones(x.shape, bool), widths)
    border = constant(value, as_dtype(x.value.dtype))
    return Ball(np.where(inside, y.value, border), y.error, x.arithmetic, pending=x.pending)


@operation(EVERY_DTYPE, fidelity="copies")
def tile(x: Ball, *, repeats: Integers) -> Ball:
    """The whole of `x`, repeated along each axis.

    Bound: exact.
    Known as: NETile | Tile | Tile
    """
    require(len(repeats) == x.ndim and min(repeats, default=0) >= 0, "each axis needs a count that is not negative")
    require(x.value.size * prod(repeats) <= MAX_OUTPUT, "the output is too large")
    return x.rearranged(lambda array: np.tile(array, repeats))


@operation(EVERY_DTYPE, fidelity="copies")
def reverse(x: Ball, *, axes: Integers) -> Ball:
    """`x`, backwards along each of `axes`.

    Bound: exact.
    Known as: NEReverse | ReverseV2 | -
    """
    return x.rearranged(lambda array: np.flip(array, axes))


@operation(EVERY_DTYPE, fidelity="copies")
def broadcast_to(x: Ball, *, shape: Shape) -> Ball:
    """`x`, broadcast with `shape`. As in ONNX, `shape` too may have sizes of 1, or the lower rank.

    Bound: exact.
    Known as: - | BroadcastTo (after 23.08) | Expand
    """
    return x.rearranged(lambda array: np.broadcast_to(array, np.broadcast_shapes(x.shape, shape)))


@operation(EVERY_DTYPE, outputs={"out": ("int64", "int32")})
def shape_(x: Ball, *, start: int = 0, end: int | None = None, dtype: DType) -> Array:
    """The sizes of the axes from `start` to before `end`, which count and clamp as in a Python slice.

    Bound: exact.
    Known as: - | Shape | Shape
    """
    return np.array(x.shape[start:end], np.int64)


@operation(EVERY_DTYPE, outputs={"out": ("int32", "int64")})
def rank(x: Ball, *, dtype: DType) -> Array:
    """The number of axes, as a scalar.

    Bound: exact.
    Known as: - | Rank | -
    """
    return np.array(x.ndim)
