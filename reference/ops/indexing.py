"""Reading and writing at places that a tensor of indices names."""

from collections.abc import Callable, Container
from math import prod
from operator import le
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import EVERY_DTYPE, FLOAT, INTEGER, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, summed_by
from kernelproof.reference.algebra.primitives import accumulated_in_memory, concatenate, dropped_nan, exact_where, isinf
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.shape import Number, constant
from kernelproof.reference.shapes import Specs, axis_of, require_held, require_values, with_axis, with_new_axis

INDEX_DTYPES = ("int64", "int32", "uint32")
IndexRange = Literal["signed", "nonnegative", "any"]


def _drawn(u: Array, sizes: Any, index_range: IndexRange) -> Array:
    low, high = {"signed": (-1, 1), "nonnegative": (0, 1), "any": (-0.25, 1.25)}[index_range]
    return np.asarray(np.floor((low + (high - low) * u) * np.asarray(sizes)))


def distinct(u: Array, limit: int) -> Array:
    """Whole numbers below `limit`, all different along the last axis if there is room."""
    ranks = u.argsort(-1, kind="stable").argsort(-1)
    return np.asarray((u * max(limit - u.shape[-1] + 1, 0)).astype(np.int64) + ranks)


def _indices(draw: Callable[..., Array]) -> dict[str, Given]:
    return {"indices": Given(INDEX_DTYPES, draw)}


_ALONG_AXIS = _indices(lambda u, x, axis, index_range: _drawn(u, x[axis], index_range))


def _resolved(indices: Ball, sizes: Any, index_range: IndexRange) -> tuple[Array, Array]:
    """Places from 0, and which of them are inside. Those outside become 0."""
    places, sizes = indices.value.astype(np.int64), np.asarray(sizes, np.int64)
    if index_range == "signed":
        places = np.where(places < 0, places + sizes, places)
    inside = (places >= 0) & (places < sizes)
    require_values(inside.all() or index_range == "any", "an index is outside its axis")
    return np.where(inside, places, 0), inside


def _batched(shape: Shape, batch_dims: int) -> tuple[Array, ...]:
    """For an array of `shape`, each element's index along each of the batch axes."""
    return tuple(np.indices(shape, sparse=True)[:batch_dims])


def _read(x: Ball, places: tuple[Any, ...], inside: Array) -> Ball:
    """`x[places]`, with 0 where the leading axes are not `inside`."""

    def read(array: Array) -> Array:
        found = np.asarray(array[places])
        return np.where(inside.reshape(inside.shape + (1,) * (found.ndim - inside.ndim)), found, array.dtype.type(0))

    return x.rearranged(read)


def _require_places(indices: Shape, sizes: Shape) -> None:
    require(all(sizes) or not prod(indices), "an empty axis has no index")


def _gather_shape(x: Shape, indices: Shape, axis: int, batch_dims: int) -> Shape:
    axis = axis_of(axis, len(x))
    require(0 <= batch_dims <= axis and x[:batch_dims] == indices[:batch_dims], "the batch axes differ")
    _require_places(indices, (x[axis],))
    return with_axis(x, axis, *indices[batch_dims:])


@operation(EVERY_DTYPE, given=_ALONG_AXIS, fidelity="copies", infer=_gather_shape)
def gather(x: Ball, indices: Ball, *, axis: int = 0, batch_dims: int = 0, index_range: IndexRange = "signed") -> Ball:
    """The slices of `x` along `axis` that `indices` name. The first `batch_dims` axes are common to both.
    `signed` indices count from the end if negative, as in ONNX; LiteRT's are `nonnegative`. With `any`, as in Compute
    Library, an index that is negative or too large reads 0.

    Bound: exact.
    Known as: NEGather | Gather | Gather
    """
    axis = axis_of(axis, x.ndim)
    places, inside = _resolved(indices, x.shape[axis], index_range)
    x = x.rearranged(lambda array: np.moveaxis(array, axis, batch_dims))
    y = _read(x, (*_batched(places.shape, batch_dims), places), inside)
    outer = range(axis - batch_dims)  # the axes of `x` between the batch and `axis` go back before the indices'
    return y.rearranged(lambda a: np.moveaxis(a, [indices.ndim + i for i in outer], [batch_dims + i for i in outer]))


def _elements_shape(x: Shape, indices: Shape, axis: int) -> Shape:
    require(len(indices) == len(x), "the indices have the rank of x")
    fits = all(map(le, with_axis(indices, axis), with_axis(x, axis)))
    require(fits, "the indices cannot be larger than x on another axis")
    _require_places(indices, (x[axis],))
    return indices


@operation(EVERY_DTYPE, given=_ALONG_AXIS, fidelity="copies", infer=_elements_shape)
def gather_elements(x: Ball, indices: Ball, *, axis: int = 0, index_range: IndexRange = "signed") -> Ball:
    """For each index, the element of `x` at the same place, but at that index along `axis`: PyTorch's `gather`.
    `index_range` is as in `gather`.

    Bound: exact.
    Known as: - | - | GatherElements
    """
    axis = axis_of(axis, x.ndim)
    places, inside = _resolved(indices, x.shape[axis], index_range)
    own = np.indices(indices.shape, sparse=True)
    return _read(x, (*own[:axis], places, *own[axis + 1 :]), inside)


def _coordinates(x: Ball, indices: Ball, batch_dims: int, index_range: IndexRange) -> tuple[tuple[Array, ...], Array]:
    places, inside = _resolved(indices, x.shape[batch_dims:][: indices.shape[-1]], index_range)
    return (*_batched(indices.shape[:-1], batch_dims), *np.moveaxis(places, -1, 0)), np.asarray(inside.all(-1))


def _slices_shape(x: Shape, indices: Shape, batch_dims: int = 0) -> Shape:
    require(0 <= batch_dims < len(indices) and x[:batch_dims] == indices[:batch_dims], "the batch axes differ")
    inner, depth = x[batch_dims:], indices[-1]
    require(0 < depth <= len(inner), "an index must name some of the axes of x")
    _require_places(indices, inner[:depth])
    return indices[:-1] + inner[depth:]


@operation(
    EVERY_DTYPE,
    given=_indices(lambda u, x, batch_dims, index_range: _drawn(u, x[batch_dims:][: u.shape[-1]], index_range)),
    fidelity="copies",
    infer=_slices_shape,
)
def gather_nd(x: Ball, indices: Ball, *, batch_dims: int = 0, index_range: IndexRange = "signed") -> Ball:
    """The last axis of `indices` holds coordinates in the axes of `x` that follow `batch_dims` common ones, and the
    output has the slice at each. `index_range` is as in `gather`.

    Bound: exact.
    Known as: - | GatherNd | GatherND
    """
    return _read(x, *_coordinates(x, indices, batch_dims, index_range))


def _scattered_places(u: Array, x: Shape, reduction: str, index_range: IndexRange) -> Array:
    sizes = x[: u.shape[-1]]
    drawn = _drawn(u, sizes, index_range)
    if reduction != "none":
        return drawn
    places = np.stack(np.unravel_index(distinct(u[..., 0].ravel(), prod(sizes)), sizes), -1).reshape(u.shape)
    odd = (u * 4096).astype(np.int64) % 2  # unrelated to the place
    outside = (drawn < 0) | (drawn >= sizes)
    return places - odd * sizes if index_range == "signed" else np.where(outside, drawn, places)


def _scatter_shape(
    x: Shape,
    indices: Shape,
    updates: Shape,
    reduction: str,
    index_range: IndexRange,
    specs: Specs,
    drawn: Container[str],
) -> Shape:
    require(updates == _slices_shape(x, indices), "each index needs a slice of updates")
    count = prod(indices[:-1])
    if reduction == "none" and "indices" in drawn and count > 1:
        require(count <= prod(x[: indices[-1]]), "there is no room for indices that differ")
        signed = specs["indices"].dtype != "uint32"
        require(signed or index_range == "nonnegative", "negative indices would all become 0 in uint32")
    return x


@operation(
    (*FLOAT, *INTEGER),
    sizes=lambda x, indices: {"updates": (*indices[:-1], *x[sum(indices[-1:]) :])},
    given=_indices(_scattered_places),
    infer=_scatter_shape,
)
def scatter_nd(
    x: Ball,
    indices: Ball,
    updates: Ball,
    *,
    reduction: Literal["none", "last", "add", "sub", "mul", "min", "max"] = "none",
    index_range: IndexRange = "signed",
) -> Ball:
    """`x`, with `updates` applied to the slices that `gather_nd` would read. With `none` they replace them, and no
    place may repeat; with `last`, Compute Library's `Update`, the last one stays. Integers wrap. With
    `index_range="any"`, an update outside `x` is skipped.

    Bound: that of a sum or product in any order, with each partial result stored in the dtype. Otherwise exact.
    Known as: NEScatter | ScatterNd (after 23.08) | ScatterND
    """
    coordinates, inside = _coordinates(x, indices, 0, index_range)
    serials = np.arange(x.size)
    places = np.asarray(serials.reshape(x.shape)[coordinates])[inside].ravel()
    updates = updates.rounded()[inside].reshape(places.size)
    updates = -updates if reduction == "sub" else updates
    # Every element of the output combines some of these terms: its own, and then its updates in order.
    owners = np.concatenate([serials, places])
    terms = concatenate([x.reshape(serials.size), updates])

    def combined(ufunc: np.ufunc, values: Any) -> Array:
        values = np.broadcast_to(values, owners.shape)
        result = values[: serials.size].copy()
        ufunc.at(result, places, values[serials.size :])
        return np.asarray(result).reshape(x.shape)

    counts = combined(np.add, 1)
    if reduction in ("none", "last"):
        named = np.stack(coordinates, -1)[inside]
        require_values(reduction == "last" or len(np.unique(named, axis=0)) == len(named), "an index repeats")
        return terms[combined(np.maximum, np.arange(owners.size))]
    if reduction in ("min", "max"):
        value = combined(np.minimum if reduction == "min" else np.maximum, terms.value)
        y = x.exactly(value).widened(combined(np.maximum, terms.error))
        return y.free_where(dropped_nan(y))
    if reduction == "mul":
        y = _product(combined, terms, counts)
    else:
        y = accumulated_in_memory(summed_by(lambda values: combined(np.add, values), terms), counts)
    return exact_where((counts <= 2) & terms.is_exact, y)


def _product(combined: Callable[[np.ufunc, Any], Array], factors: Ball, counts: Array) -> Ball:
    y = factors.result(combined(np.multiply, factors.value))
    if y.is_integer:
        return y
    working = factors.arithmetic.working
    held = factors.arithmetic.storage or working
    size, tiny = factors.magnitude + factors.error, max(held.tiny, working.tiny)
    # In any order, a partial product lies between that of the factors below 1 and that of those above.
    most = combined(np.multiply, np.maximum(size, 1))
    least = combined(np.multiply, np.where(size > 0, np.minimum(size, 1), 1))
    reach = combined(np.multiply, size)
    growth = np.expm1((counts - 2) * held.eps + counts * working.eps)
    error = reach - y.magnitude + reach * growth + counts * most * tiny
    vanishes = isinf(y) & (least < 2 * tiny)
    return y.widened(error).free_where((most * (1 + growth) > held.largest) | vanishes)


def _one_hot_shape(indices: Shape, depth: int, axis: int, on: Number, off: Number, dtype: DType) -> Shape:
    require(depth > 0, "depth must be positive")
    require_held(on, dtype)
    require_held(off, dtype)
    return with_new_axis(indices, axis, depth)


@operation(
    ("int64", "int32", "uint8"),
    given={"indices": Given(draw=lambda u, depth: np.floor((3 * u - 1.5) * depth))},
    outputs={"out": (*FLOAT, *INTEGER, "bool")},
    fidelity="copies",
    infer=_one_hot_shape,
)
def one_hot(
    indices: Ball,
    *,
    depth: int,
    axis: int = -1,
    on: Number = 1,
    off: Number = 0,
    negative_indices: bool = True,
    dtype: DType,
) -> Array:
    """A new `axis` of `depth` elements, `on` at each index and `off` elsewhere: everywhere, if the index is outside it.
    With `negative_indices`, as in ONNX but not TensorFlow, these count from the end.

    Bound: exact, once `on` and `off` are rounded to the dtype.
    Known as: - | - | OneHot
    """
    places = indices.value.astype(np.int64)[..., None]
    hot = (places == np.arange(depth)) | (negative_indices & (places == np.arange(-depth, 0)))
    return np.moveaxis(np.where(hot, constant(on, dtype), constant(off, dtype)), -1, axis)
