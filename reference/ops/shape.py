"""Data movement. It keeps bits, the sign of zero included."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from math import ceil, isfinite, prod
from operator import mul
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import EVERY_DTYPE, FLOAT, FLOAT8, INTEGER, QUANTIZED, Array, DType, Shape
from kernelproof.core.errors import BadInput, require
from kernelproof.reference.algebra.arithmetic import Arithmetic
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import concatenate, padded, scan, take
from kernelproof.reference.operation import operation
from kernelproof.reference.shapes import axes_of, axis_of, broadcast, require_held, same_shape, with_axis, with_new_axis

PLAIN = (*FLOAT, *FLOAT8, *INTEGER, "bool")
MAX_OUTPUT = 1 << 26
MAX_PARTS = 1 << 12
Integers = tuple[int, ...]
Number = bool | int | float

moves = partial(operation, EVERY_DTYPE, fidelity="copies")


def constant(value: Number, dtype: DType) -> Array:
    """`value` as `dtype` holds it, in the form that a ball does."""
    stored = dtype.round(value)
    return stored.astype(np.float64) if dtype.kind == "float" else stored


def _fill_shape(shape: Shape, value: Number, dtype: DType) -> Shape:
    require(min(shape, default=0) >= 0, "a size cannot be negative")
    require_held(value, dtype)
    return tuple(shape)


@operation(PLAIN, fidelity="copies", infer=_fill_shape)
def fill(*, shape: Shape, value: bool | int | float, dtype: DType) -> Array:
    """A tensor of `shape`, with `value` in every element.

    Bound: exact, once `value` is rounded to the dtype.
    Known as: NEFill | Fill | ConstantOfShape
    """
    return np.full(shape, constant(value, dtype))


def _range_shape(start: float, limit: float, delta: float, dtype: DType) -> Shape:
    require(delta != 0 and all(map(isfinite, (start, limit, delta))), "the arguments must be finite, and delta not 0")
    whole = dtype.kind == "integer"
    steps = (Fraction(limit) - Fraction(start)) / Fraction(delta) if whole else (limit - start) / delta
    require(steps <= MAX_OUTPUT, "the output is too large")
    count = ceil(max(steps, 0))
    require(not whole or delta == int(delta), "integers need a whole delta")
    require_held(start, dtype)
    require_held(start + max(count - 1, 0) * delta, dtype)
    return (count,)


@operation((*FLOAT, *INTEGER, *QUANTIZED), infer=_range_shape)
def range_(
    *, start: int | float, limit: int | float, delta: int | float = 1, dtype: DType, arithmetic: Arithmetic
) -> Ball | Array:
    """`start`, `start + delta` and so on, short of `limit`: `ceil((limit - start) / delta)` elements, or none.

    Bound: that of a sum, since a kernel may add `delta` again and again. `start` and `delta` may be rounded first.
    Known as: NERange | - | Range
    """
    (count,) = _range_shape(start, limit, delta, dtype)
    if dtype.kind == "integer":
        return np.array(range(int(start), int(start) + count * int(delta), int(delta)), dtype.storage)
    terms = Ball(np.where(np.arange(count), float(delta), start), 0.0, arithmetic, pending=True)  # it has no operand
    return scan(terms.stored(), 0)


@moves(infer=same_shape)
def copy(x: Ball) -> Ball:
    """`x` itself, between any two arrangements in memory.

    Bound: exact.
    Known as: NECopy | MemCopy | Identity
    """
    return x


def _reshaped(x: Shape, shape: Integers, allow_zero: bool) -> Shape:
    require(min(shape, default=0) >= -1 and shape.count(-1) <= 1, "one size may be -1, and no other negative")
    require(allow_zero or 0 not in shape[len(x) :], "a 0 needs an axis of x to stand for")
    sizes = tuple(size if size or allow_zero else x[axis] for axis, size in enumerate(shape))
    if -1 in sizes and (known := -prod(sizes)):
        sizes = with_axis(sizes, sizes.index(-1), prod(x) // known)
    require(-1 not in sizes and prod(sizes) == prod(x), f"{x} cannot become {shape}")
    return sizes


@moves(infer=_reshaped)
def reshape(x: Ball, *, shape: Integers, allow_zero: bool = False) -> Ball:
    """The elements, in row-major order, in another shape. One size may be -1, for whatever is left. As in ONNX, 0
    stands for the size of that axis of `x`, unless `allow_zero`, which is NumPy's meaning.

    Bound: exact.
    Known as: NEReshapeLayer | Reshape | Reshape
    """
    return x.reshape(*_reshaped(x.shape, shape, allow_zero))


def _flattened(x: Shape, axis: int) -> Shape:
    require(abs(axis) <= len(x), "the axis is outside the shape")
    return prod(x[:axis]), prod(x[axis:])


@moves(infer=_flattened)
def flatten(x: Ball, *, axis: int = 1) -> Ball:
    """A matrix whose rows are the axes before `axis`, and whose columns are the rest.

    Bound: exact.
    Known as: NEFlattenLayer | Reshape | Flatten
    """
    return x.reshape(*_flattened(x.shape, axis))


def _transposed(x: Shape, perm: Integers) -> Shape:
    require(len(perm) == len(x), "perm names every axis")
    return tuple(x[axis] for axis in axes_of(perm, len(x)))


@moves(infer=_transposed)
def transpose(x: Ball, *, perm: tuple[int, ...]) -> Ball:
    """Axis `i` of the output is axis `perm[i]` of `x`. Arm NN's `Permute` takes the inverse permutation.

    Bound: exact.
    Known as: NEPermute | Transpose | Transpose
    """
    return x.transpose(*perm)


def _concat_shape(tensors: list[Shape], axis: int) -> Shape:
    require(len({with_axis(each, axis, 0) for each in tensors}) == 1, "there must be tensors, alike but for the axis")
    return with_axis(tensors[0], axis, sum(each[axis] for each in tensors))


@moves(infer=_concat_shape)
def concat(tensors: Sequence[Ball], *, axis: int) -> Ball:
    """The tensors joined along `axis`.

    Bound: exact; a quantized output with another scale or zero point is rounded.
    Known as: NEConcatenateLayer | Concat | Concat
    """
    return concatenate(tensors, axis)


def _split_shapes(x: Shape, axis: int, sizes: Integers, count: int) -> list[Shape]:
    length = x[axis_of(axis, len(x))]
    require(count == 0 if sizes else 0 < count <= MAX_PARTS, "give either sizes or a positive count")
    if count:
        each = -(-length // count)
        sizes = (*(each,) * (count - 1), length - each * (count - 1))
    require(min(sizes) >= 0 and sum(sizes) == length, "the parts must add up to the axis")
    return [with_axis(x, axis, size) for size in sizes]


@moves(parts=lambda sizes, count: len(sizes) or count, infer=_split_shapes)
def split(x: Ball, *, axis: int = 0, sizes: Integers = (), count: int = 0) -> list[Ball]:
    """`x` cut along `axis`, into parts of `sizes` or into `count` equal parts, of which the last may be smaller.

    Bound: exact.
    Known as: NESplit | Splitter | Split
    """
    lengths = (shape[axis] for shape in _split_shapes(x.shape, axis, sizes, count))
    return [take(x, slice(*ends), axis) for ends in pairwise(accumulate(lengths, initial=0))]


def _stack_shape(tensors: list[Shape], axis: int) -> Shape:
    require(len(set(tensors)) == 1, "there must be tensors, of one shape")
    return with_new_axis(tensors[0], axis, len(tensors))


@moves(infer=_stack_shape)
def stack(tensors: Sequence[Ball], *, axis: int = 0) -> Ball:
    """Tensors of one shape, joined along a new axis.

    Bound: exact.
    Known as: NEStackLayer | Stack | ConcatFromSequence
    """
    return concatenate([x.reshape(*with_new_axis(x.shape, axis, 1)) for x in tensors], axis)


def _unstack_shapes(x: Shape, axis: int) -> list[Shape]:
    shape = with_axis(x, axis)
    require(0 < x[axis] <= MAX_PARTS, f"there must be from 1 to {MAX_PARTS} outputs")
    return [shape] * x[axis]


@moves(parts=lambda x, axis: x[axis], infer=_unstack_shapes)
def unstack(x: Ball, *, axis: int = 0) -> list[Ball]:
    """One output for each index along `axis`, which they lack.

    Bound: exact.
    Known as: NEUnstack | - | SplitToSequence
    """
    return [take(x, index, axis) for index in range(x.shape[axis])]


def _slices(x: Shape, starts: Integers, ends: Integers, axes: Integers, steps: Integers) -> list[slice]:
    axes, steps = axes_of(axes or range(len(starts)), len(x)), steps or (1,) * len(starts)
    require(len(axes) == len(starts) == len(ends) == len(steps), "each axis needs a start, an end and a step")
    require(all(steps), "a step cannot be 0")
    parts = [slice(None)] * len(x)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        parts[axis] = slice(max(start, -x[axis]), end, step)
    return parts


def _slice_shape(x: Shape, starts: Integers, ends: Integers, axes: Integers, steps: Integers) -> Shape:
    return tuple(len(range(size)[part]) for size, part in zip(x, _slices(x, starts, ends, axes, steps), strict=True))


@moves(infer=_slice_shape)
def slice_(x: Ball, *, starts: Integers, ends: Integers, axes: Integers = (), steps: Integers = ()) -> Ball:
    """`x[start:end:step]` along each of `axes`, by default the leading ones. Negative places count from the end, and
    all are clamped. As in ONNX, and unlike in Python, a backward slice that starts before the axis starts at 0.

    Bound: exact.
    Known as: NESlice | Slice | Slice
    """
    return x[*_slices(x.shape, starts, ends, axes, steps), ...]


def _numpy_index(begin: Integers, end: Integers, strides: Integers, *masks: int) -> tuple[Any, ...]:
    require(len(begin) == len(end) == len(strides), "each item needs a begin, an end and a stride")
    require(all(0 <= mask < 1 << len(begin) for mask in masks), "a mask has one bit for each item")
    require(all(strides), "a stride cannot be 0")

    def item(place: int, first: int, last: int, step: int) -> Any:
        open_start, open_end, single, ellipsis, new_axis = (mask >> place & 1 for mask in masks)
        if ellipsis or new_axis:
            return ... if ellipsis else None
        require(not single or (step > 0 and not open_start), "a single index needs its `begin` and a positive stride")
        return first if single else slice(None if open_start else first, None if open_end else last, step)

    return tuple(map(item, range(len(begin)), begin, end, strides))


def _strided_shape(
    x: Shape,
    begin: Integers,
    end: Integers,
    strides: Integers,
    begin_mask: int,
    end_mask: int,
    shrink_axis_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
) -> Shape:
    index = _numpy_index(begin, end, strides, begin_mask, end_mask, shrink_axis_mask, ellipsis_mask, new_axis_mask)
    try:
        return tuple(np.empty(x, dtype=[])[index].shape)  # its elements take no memory
    except IndexError as error:
        raise BadInput(str(error)) from None


@moves(infer=_strided_shape)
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
    return x[_numpy_index(begin, end, strides, begin_mask, end_mask, shrink_axis_mask, ellipsis_mask, new_axis_mask)]


def _amounts(rank: int, padding: Integers, axes: Integers) -> list[tuple[int, int]]:
    """Before and after each axis."""
    axes = axes_of(axes or range(rank), rank)
    require(len(padding) == 2 * len(axes), "each axis needs two amounts")
    amounts = dict(zip(axes, zip(padding[::2], padding[1::2], strict=True), strict=True))
    return [amounts.get(axis, (0, 0)) for axis in range(rank)]


def _pad_shape(x: Shape, padding: Integers, axes: Integers, mode: str, value: Number, dtype: DType) -> Shape:
    shape = []
    for size, (before, after) in zip(x, _amounts(len(x), padding, axes), strict=True):
        kept = size + min(before, 0) + min(after, 0)
        require(kept >= 0, "more is cropped than there is")
        require(kept or mode == "constant" or max(before, after) <= 0, "only a constant can extend an empty axis")
        shape.append(size + before + after)
    require(prod(shape) <= MAX_OUTPUT, "the output is too large")
    if x and mode == "constant":
        require_held(value, dtype)
    return tuple(shape)


@moves(infer=_pad_shape)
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
    if not x.ndim:
        return x
    widths = []
    for axis, (before, after) in enumerate(_amounts(x.ndim, padding, axes)):
        x = take(x, slice(max(-before, 0), x.shape[axis] + min(after, 0)), axis)
        widths.append((max(before, 0), max(after, 0)))
    if mode == "constant":
        return padded(x, widths, value)
    return x.rearranged(lambda array: np.pad(array, widths, mode))


def _tile_shape(x: Shape, repeats: Integers) -> Shape:
    require(len(repeats) == len(x) and min(repeats, default=0) >= 0, "each axis needs a count that is not negative")
    require(prod(x) * prod(repeats) <= MAX_OUTPUT, "the output is too large")
    return tuple(map(mul, x, repeats))


@moves(infer=_tile_shape)
def tile(x: Ball, *, repeats: Integers) -> Ball:
    """The whole of `x`, repeated along each axis.

    Bound: exact.
    Known as: NETile | Tile | Tile
    """
    return x.rearranged(lambda array: np.tile(array, repeats))


def _reverse_shape(x: Shape, axes: Integers) -> Shape:
    axes_of(axes, len(x))
    return x


@moves(infer=_reverse_shape)
def reverse(x: Ball, *, axes: Integers) -> Ball:
    """`x`, backwards along each of `axes`.

    Bound: exact.
    Known as: NEReverse | ReverseV2 | -
    """
    return x.rearranged(lambda array: np.flip(array, axes))


def _broadcast_shape(x: Shape, shape: Shape) -> Shape:
    require(min(shape, default=0) >= 0, "a size cannot be negative")
    return broadcast(x, shape)


@moves(infer=_broadcast_shape)
def broadcast_to(x: Ball, *, shape: Shape) -> Ball:
    """`x`, broadcast with `shape`. As in ONNX, `shape` too may have sizes of 1, or the lower rank.

    Bound: exact.
    Known as: - | BroadcastTo (after 23.08) | Expand
    """
    return x.rearranged(lambda array: np.broadcast_to(array, np.broadcast_shapes(x.shape, shape)))


@operation(EVERY_DTYPE, outputs={"out": ("int64", "int32")}, infer=lambda x, start, end: (len(x[start:end]),))
def shape_(x: Ball, *, start: int = 0, end: int | None = None, dtype: DType) -> Array:
    """The sizes of the axes from `start` to before `end`, which count and clamp as in a Python slice.

    Bound: exact.
    Known as: - | Shape | Shape
    """
    return np.array(x.shape[start:end], np.int64)


@operation(EVERY_DTYPE, outputs={"out": ("int32", "int64")}, infer=lambda: ())
def rank(x: Ball, *, dtype: DType) -> Array:
    """The number of axes, as a scalar.

    Bound: exact.
    Known as: - | Rank | -
    """
    return np.array(x.ndim)
