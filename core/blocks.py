"""Work on large arrays, in the order that a processor likes."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array

BLOCK = 1 << 14  # elements: a dozen float64 temporaries of this size stay in the cache
SMALL = 4 * BLOCK  # up to here, one pass is quicker

Walk = Callable[..., Sequence[Any]]  # `blockwise`, or `slabwise` with its axis


def blockwise(function: Callable[..., Sequence[Any]], first: Array, *others: Any) -> Sequence[Any]:
    """What `function`, which works element by element, returns. Arrays among `others` broadcast to `first`."""
    if first.size <= SMALL:
        return function(first, *others)
    arrays = [first, *(each for each in others if np.ndim(each))]
    results: list[Array] = []
    walk = np.nditer(arrays, ["external_loop", "buffered"], order="C", buffersize=BLOCK)
    for blocks in walk:
        taken = iter(blocks if len(arrays) > 1 else [blocks])
        block = next(taken)
        parts = function(block, *(next(taken) if np.ndim(each) else each for each in others))
        results = results or [np.empty(first.size, np.asarray(part).dtype) for part in parts]
        for result, part in zip(results, parts, strict=True):
            result[walk.iterindex : walk.iterindex + len(block)] = part
    return [result.reshape(first.shape) for result in results]


def slabwise(axis: int, function: Callable[[Array], Sequence[Any]], array: Array) -> Sequence[Any]:
    """What `function` returns, if that has the shape of `array` and takes each index of `axis` by itself."""
    step = max(1, BLOCK * array.shape[axis] // array.size)
    results: list[Array] = []
    for start in range(0, array.shape[axis], step):
        place = (*[slice(None)] * axis, slice(start, start + step))
        parts = function(array[place])
        results = results or [np.empty(array.shape, np.asarray(part).dtype) for part in parts]
        for result, part in zip(results, parts, strict=True):
            result[place] = part
    return results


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
