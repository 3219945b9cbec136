"""Work on large arrays, in the order that a processor likes."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array

BLOCK = 1 << 14  # elements: a dozen float64 temporaries of this size stay in the cache
SMALL = 4 * BLOCK  # up to here, one pass is quicker

Walk = Callable[..., Sequence[Any]]  # `blockwise`, or `slabwise` with its axis and the elements of a piece


class _Gathered:
    """One result, from its blocks. While those are all false, it takes no memory."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._array: Array | None = None

    def put(self, place: Any, part: Any) -> None:
        part = np.asarray(part)
        if self._array is None:
            if part.dtype == bool and not part.any():
                return
            self._array = (np.zeros if part.dtype == bool else np.empty)(self._shape, part.dtype)
        self._array[place] = part

    @property
    def whole(self) -> Array:
        return np.broadcast_to(False, self._shape) if self._array is None else self._array


def blockwise(function: Callable[..., Sequence[Any]], first: Array, *others: Any) -> Sequence[Any]:
    """What `function`, which works element by element, returns. Arrays among `others` broadcast to `first`."""
    if first.size <= SMALL:
        return function(first, *others)
    arguments = [first, *(each.flat[0] if np.ndim(each) and not any(each.strides) else each for each in others)]
    places = [at for at, each in enumerate(arguments) if np.ndim(each)]
    results: list[_Gathered] = []
    walk = np.nditer([arguments[at] for at in places], ["external_loop", "buffered"], order="C", buffersize=BLOCK)
    for blocks in walk:
        for at, block in zip(places, blocks if len(places) > 1 else [blocks], strict=True):
            arguments[at] = block
        parts = function(*arguments)
        results = results or [_Gathered((first.size,)) for _ in parts]
        for result, part in zip(results, parts, strict=True):
            result.put(slice(walk.iterindex, walk.iterindex + len(arguments[0])), part)
    return [result.whole.reshape(first.shape) for result in results]


def slabwise(axis: int, elements: int, function: Callable[[Array], Sequence[Any]], array: Array) -> Sequence[Any]:
    """What `function` returns, if it takes each index of `axis` by itself. That is counted from the end."""
    length = array.shape[axis]
    step = max(1, elements * length // array.size)
    if step >= length:
        return function(array)
    results: list[_Gathered] = []
    for start in range(0, length, step):
        place: Any = (..., slice(start, start + step), *[slice(None)] * (-1 - axis))
        parts = function(array[place])
        shape = [*parts[0].shape]
        shape[axis] = length
        results = results or [_Gathered(tuple(shape)) for _ in parts]
        for result, part in zip(results, parts, strict=True):
            result.put(place, part)
    return [result.whole for result in results]


def count_of(mask: Any) -> int:
    """Of its true elements. The mask from a walk is most often one value, broadcast, over which NumPy crawls."""
    if isinstance(mask, np.ndarray) and mask.size > SMALL and not any(mask.strides):
        return mask.size * bool(mask.flat[0])
    return int(np.count_nonzero(mask))


def unequal(a: Array, b: Any) -> Array:
    """`a != b`, which takes no memory if they are equal."""
    return np.asarray(a != b if a.size <= SMALL else blockwise(lambda x, y: [x != y], a, b)[0])


def same_bits(a: Array, b: Array) -> bool:
    if a.size <= SMALL:
        return a.tobytes() == b.tobytes()
    return a is b or not count_of(unequal(a.view(f"u{a.itemsize}"), b.view(f"u{b.itemsize}")))


def reduced(ufunc: np.ufunc, array: Array, axes: int | tuple[int, ...], keepdims: bool = False) -> Any:
    """`ufunc.reduce`, which by itself crawls over the short last axes of a sliding window."""
    last = isinstance(axes, tuple) and axes and axes == tuple(range(-len(axes), 0))
    if keepdims or not last or array.size <= SMALL or prod(taps := array.shape[min(np.atleast_1d(axes)) :]) > 64:
        return ufunc.reduce(array, axes, keepdims=keepdims)
    first, *rest = (array[..., *tap] for tap in np.ndindex(taps))
    result = first.copy()
    for each in rest:
        ufunc(result, each, out=result)
    return result
