"""The ways in which a kernel may pick the largest of a row, where values tie or are too close to call."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.ball import Ball

MOST_WAYS = 12  # a row with more is free


def contenders(low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """Along the last axis: those that are sure to be among the `count` largest, and those that may be."""
    length = low.shape[-1]
    if count == 0 or count >= length:
        return (np.full(low.shape, count > 0),) * 2
    last_in = np.sort(low, -1)[..., length - count, None]
    first_out = np.sort(high, -1)[..., length - count - 1, None]
    return low > first_out, high >= last_in


def _sets(low: Array, high: Array, count: int) -> Iterator[tuple[int, ...]]:
    sure, possible = contenders(low, high, count)
    for rest in combinations(np.flatnonzero(possible & ~sure).tolist(), count - int(sure.sum())):
        yield *np.flatnonzero(sure).tolist(), *rest


def _sequences(low: Array, high: Array, count: int) -> Iterator[tuple[int, ...]]:
    waiting: list[tuple[int, ...]] = [()]
    while waiting:
        if len(picked := waiting.pop()) == count:
            yield picked
            continue
        left = np.delete(np.arange(len(low)), picked)
        waiting += [(*picked, each) for each in left[high[left] >= low[left].max()][: MOST_WAYS + 1]]


def ways_to_pick(usual: Ball, low: Array, high: Array, tied: Array, *, ordered: bool) -> list[Ball]:
    """Indices like `usual`, which picks along the last axis among values from `low` to `high`.

    Each row that is `tied` has each of its right answers in one of them. Unless `ordered`, an answer is a set.
    """
    ways, too_many = [usual.value.copy()], np.zeros(tied.shape, bool)
    for row in map(tuple, np.argwhere(tied)):
        found = [*islice((_sequences if ordered else _sets)(low[row], high[row], usual.shape[-1]), MOST_WAYS + 1)]
        too_many[row] = len(found) > MOST_WAYS
        for position, picked in enumerate(() if too_many[row] else found):
            if position == len(ways):
                ways.append(usual.value.copy())
            ways[position][row] = picked
    return [usual.exactly(way).widened(usual.error).free_where(too_many[..., None]) for way in ways]
