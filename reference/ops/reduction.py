"""Reductions along axes."""

from math import prod
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT, INTEGER, QUANTIZED, Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear
from kernelproof.reference.algebra.expected import Choice
from kernelproof.reference.algebra.functions import root_of_squares
from kernelproof.reference.algebra.primitives import isinf, isnan, scan, take
from kernelproof.reference.algebra.ties import ways_to_pick
from kernelproof.reference.operation import Extra, Given, operation
from kernelproof.reference.shapes import axes_of, axis_of, with_axis

ORDERED = (*FLOAT, *INTEGER, *QUANTIZED)
SUMMED = (*FLOAT, "int32", "int64", *QUANTIZED)
Ties = Literal["first", "last"]


def _over(axes: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
    return {"x": axes}


def _along(axis: int) -> dict[str, int]:
    return {"x": axis}


def _shape(x: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    axes = axes_of(axes, len(x))
    return tuple(1 if axis in axes else size for axis, size in enumerate(x) if keepdims or axis not in axes)


def _nonempty_shape(x: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    """Of a reduction that has no answer for no elements."""
    require(_count(x, axes), "there is nothing to reduce")
    return _shape(x, axes, keepdims)


def _count(x: Shape, axes: tuple[int, ...]) -> int:
    return prod(x[axis] for axis in axes_of(axes, len(x)))


def _reversed(x: Ball) -> Ball:
    """In the opposite order. Integers are complemented, since negation wraps."""
    opposite = ~x if x.is_integer else -x
    opposite.is_input = x.is_input
    return opposite


def _fixed_point(x: Ball) -> tuple[Array, Array] | None:
    """The scale and zero point of an input, if its kernel may work on the stored integers and narrow each step."""
    if x.source is None or not x.source.quantization or not x.arithmetic.declared.narrow_intermediates:
        return None
    return x.source.quantization.broadcast(x.shape)


@operation(SUMMED, rows=_over, infer=_shape)
def reduce_sum(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The sum over `axes`, in the input's dtype. Integers wrap.

    Bound: that of a sum, in any order. With `narrow_intermediates`, the sum of the stored integers and that of the zero
    points may each be scaled in float32.
    Known as: NEReductionOperation | Reduce | ReduceSum
    """
    y = x.sum(axes, keepdims)
    if stored := _fixed_point(x):
        offsets = np.broadcast_to(np.abs(np.multiply(*stored)), x.shape).sum(axes, keepdims=keepdims)
        return y.widened(2 * x.arithmetic.working.eps * offsets)
    return y


@operation((*FLOAT, *QUANTIZED), rows=_over, infer=_nonempty_shape)
def reduce_mean(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The mean over `axes`, which must not be empty.

    Bound: that of a sum and a division, in any order.
    Known as: NEReduceMean | Mean | ReduceMean
    """
    return x.sum(axes, keepdims) / _count(x.shape, axes)


@operation((*FLOAT, "int32", "int64"), rows=_over, infer=_shape)
def reduce_sum_square(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The sum of squares over `axes`. Integers wrap.

    Bound: that of a sum of products, in any order.
    Known as: NEReductionOperation | - | ReduceSumSquare
    """
    return bilinear(lambda a, b: np.sum(a * b, axes, keepdims=keepdims), x, x)


@operation(SUMMED, rows=_over, span=2.5, infer=_shape)
def reduce_prod(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The product over `axes`. Integers wrap.

    Bound: a rounding for each factor, and underflow, in any order. Free where some order overflows. With
    `narrow_intermediates`, a quantized running product may be rounded to the input's step after each factor.
    Known as: NEReductionOperation | Reduce | ReduceProd
    """

    def product(array: Array) -> Array:
        return np.asarray(np.prod(array, axes, keepdims=keepdims))

    x, working, stored = x.rounded(), x.arithmetic.working, _fixed_point(x)
    y = x.result(product(x.value))
    if x.is_integer:
        return y
    count, reach = _count(x.shape, axes), x.magnitude + x.error
    growth = np.expm1(max(count - 1, 0) * working.eps)
    # No partial product is above that of the factors over 1, nor below that of the others.
    most = product(np.maximum(reach, 1)) * (1 + growth)
    least = product(np.where(x.magnitude > 0, np.minimum(x.magnitude, 1), 1))
    underflows = least < x.arithmetic.dtype.smallest_normal * 2
    error = product(reach) - product(x.magnitude) + growth * product(reach) + underflows * working.tiny * count * most
    vanishes = underflows & isinf(x).any(axes, keepdims=keepdims)
    drift = 0.0
    if stored and count > 1:  # each rounding is multiplied by the factors after it
        last = np.moveaxis(reach, sorted(axes_of(axes, x.ndim)), range(-len(axes), 0)).reshape(*y.shape, count)
        drift = stored[0].max() * (1 + np.cumprod(last[..., :1:-1], -1).sum(-1))
    y = y.widened(error + drift).free_where((most > working.largest) | vanishes)
    y.extra_steps = drift  # the integers' unit grows with the output's scale, if that is above 1
    return y


@operation(ORDERED, rows=_over, fidelity="selects", infer=_nonempty_shape)
def reduce_max(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The largest value over `axes`. NaN wins, unless the target declares `max_drops_nan`.

    Bound: exact.
    Known as: NEReductionOperation | Reduce | ReduceMax
    """
    return x.max(axes, keepdims)


@operation(ORDERED, rows=_over, fidelity="selects", infer=_nonempty_shape)
def reduce_min(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """The smallest value over `axes`, with NaN as in `reduce_max`.

    Bound: exact.
    Known as: NEReductionOperation | Reduce | ReduceMin
    """
    return x.min(axes, keepdims)


def _lone(u: Array, axes: tuple[int, ...]) -> Array:
    """True in at most one place of each row, so that it decides: the last, the first, anywhere or nowhere."""
    place, least = np.arange(u.size).reshape(u.shape), u.min(axes, keepdims=True)
    ends = (place == extreme(axes, keepdims=True) for extreme in (place.max, place.min))
    return np.asarray(np.choose((least * 2**40 % 5).astype(int), (*ends, u == least, False, False)))


@operation(["bool"], given={"x": Given(draw=_lone)}, infer=_shape)
def reduce_any(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """Whether any element over `axes` holds; false if there are none.

    Bound: exact.
    Known as: - | - | ReduceMax
    """
    return x.any(axes, keepdims)


@operation(["bool"], given={"x": Given(draw=lambda u, axes: _lone(u, axes) == 0)}, infer=_shape)
def reduce_all(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False) -> Ball:
    """Whether every element over `axes` holds; true if there are none.

    Bound: exact.
    Known as: - | - | ReduceMin
    """
    return x.all(axes, keepdims)


def _running_shape(x: Shape, axis: int) -> Shape:
    axis_of(axis, len(x))
    return x


@operation((*FLOAT, "int32", "int64"), rows=_along, infer=_running_shape)
def cumsum(x: Ball, *, axis: int, exclusive: bool = False, reverse: bool = False) -> Ball:
    """Running sums along `axis`, from its end with `reverse`. With `exclusive`, each leaves out its own element.

    Bound: each output has that of a sum, in any order.
    Known as: - | - | CumSum
    """
    return scan(x, axis, exclusive=exclusive, reverse=reverse)


def _moments_shapes(x: Shape, axes: tuple[int, ...], keepdims: bool, correction: int) -> list[Shape]:
    shape = _shape(x, axes, keepdims)
    require(axes and 0 <= correction < _count(x, axes), "there must be more elements than the correction")
    return [shape, shape]


@operation(
    ("float32", "float16", "bfloat16", "uint8"),
    rows=_over,
    outputs={"mean": ("float32",), "stddev": ("float32",)},
    infer=_moments_shapes,
)
def mean_stddev(x: Ball, *, axes: tuple[int, ...], keepdims: bool = False, correction: int = 0) -> tuple[Ball, Ball]:
    """The mean and the standard deviation over `axes`. Squares are summed and divided by their number less
    `correction`, which is 0 in Compute Library, OpenCV and NumPy, and 1 in PyTorch.

    Bound: carried through the centred formula. One-pass variance is a fault.
    Known as: NEMeanStdDev (removed in 21.05) | - | -
    """
    x, count = x.as_real(), _count(x.shape, axes)
    centre = x.mean(axes, keepdims=True)
    variance = ((x - centre.rounded()) ** 2).mean(axes, keepdims) * (count / (count - correction))
    # A running mean takes infinity from infinity.
    return centre.free_where(isinf(centre)).reshape(*variance.shape), root_of_squares(variance)


def _ends(x: Ball) -> tuple[Array, Array]:
    """The least and the most that a kernel may hold. Integers stay integers."""
    return (x.value, x.value) if x.is_exact else (x.value - x.error, x.value + x.error)


def _unordered(x: Ball, axis: int) -> Array:
    return np.asarray((isnan(x) | ~np.isfinite(x.error)).any(axis, keepdims=True))


def _first_largest(x: Ball, axis: int) -> Ball:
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
    return x.exactly(index).free_where(undefined)


def _index_shape(x: Shape, axis: int, keepdims: bool) -> Shape:
    return _nonempty_shape(x, (axis,), keepdims)


@operation(ORDERED, rows=_along, outputs={"out": ("int64",)}, infer=_index_shape)
def argmax(x: Ball, *, axis: int, keepdims: Extra[bool] = False, ties: Extra[Ties] = "first") -> Ball:
    """The index of the largest value along `axis`: on a tie the first, or the last (ONNX's `select_last_index`).

    Bound: exact. A row with NaN is free.
    Known as: NEArgMinMaxLayer | ArgMinMax | ArgMax
    """
    if ties == "first":
        index = _first_largest(x, axis)
    else:
        backwards = x.rearranged(lambda array: np.flip(array, axis))
        backwards.is_input = x.is_input
        index = (x.shape[axis] - 1) - _first_largest(backwards, axis)
    return index if keepdims else take(index, 0, axis)


@operation(ORDERED, rows=_along, outputs={"out": ("int64",)}, infer=_index_shape)
def argmin(x: Ball, *, axis: int, keepdims: bool = False, ties: Ties = "first") -> Ball:
    """The index of the smallest value along `axis`, with ties as in `argmax`.

    Bound: exact. A row with NaN is free.
    Known as: NEArgMinMaxLayer | ArgMinMax | ArgMin
    """
    return argmax(_reversed(x), axis=axis, keepdims=keepdims, ties=ties)


def _top_shapes(x: Shape, k: int, axis: int) -> list[Shape]:
    shape = with_axis(x, axis, k)
    require(0 <= k <= x[axis], f"k must be from 0 to {x[axis]}")
    return [shape, shape]


@operation(ORDERED, rows=_along, fidelity="selects", outputs={"out": (), "indices": ("int64",)}, infer=_top_shapes)
def top_k(x: Ball, *, k: int, axis: int = -1, largest: bool = True) -> tuple[Ball, Choice]:
    """The `k` largest values along `axis` (or the smallest), best first, and their indices. Ties go in any order.

    Bound: exact. A row with NaN is free.
    Known as: - | - | TopK
    """
    x, length = x.rounded(), x.shape[axis]
    ranks = length - 1 - np.arange(k) if largest else np.arange(k)
    indices = x.value.argsort(axis, kind="stable").take(ranks, axis)
    values = x.exactly(np.take_along_axis(x.value, indices, axis))
    unordered = _unordered(x, axis)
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

    def tied() -> Array:
        below, above = (np.moveaxis(each, axis, -1)[..., None, :] for each in (low, high))
        floor, ceiling = (np.moveaxis(each, axis, -1)[..., None] for each in (least, most))
        return np.moveaxis(np.asarray(((below <= ceiling) & (above >= floor)).sum(-1) > 1), -1, axis)

    usual = x.exactly(indices).free_where(unordered)

    def ways() -> list[Ball]:
        flipped = (np.invert if x.is_integer else np.negative)(np.stack([high, low]))
        below, above = (each.swapaxes(axis, -1) for each in ((low, high) if largest else flipped))
        rows = np.asarray((tied() & ~unordered).swapaxes(axis, -1).any(-1))
        return [
            way.swapaxes(axis, -1) for way in ways_to_pick(usual.swapaxes(axis, -1), below, above, rows, ordered=True)
        ]

    return values.free_where(unordered), Choice(usual, accepts, tied, ways)
