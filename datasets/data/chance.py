"""Chance that comes out the same on every machine, and with every version of Python and NumPy."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from math import prod
from typing import Any, TypeVar

import numpy as np

from kernelproof.core.blocks import BLOCK, SMALL
from kernelproof.core.dtypes import Array, Shape

T = TypeVar("T")


def stable_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=16).digest(), "little")


class Random:
    """NumPy's `Generator` may change its streams between versions; a bit generator's raw output does not."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(seed)

    def bits(self, shape: Shape) -> Array:
        return np.asarray(self._bits.random_raw(prod(shape))).reshape(shape)

    def uniform(self, low: Any, high: Any, shape: Shape = ()) -> Array:
        if prod(shape) > SMALL and not (np.ndim(low) or np.ndim(high)):
            return _in_blocks(partial(self.uniform, low, high), shape, np.float64)
        whole = (self.bits(shape) >> 11).view(np.int64)  # which converts faster than an unsigned integer
        return np.asarray(whole * 2.0**-53 * (high - low) + low)

    def below(self, limit: int, shape: Shape = ()) -> Array:
        if prod(shape) > SMALL:
            return _in_blocks(partial(self.below, limit), shape, np.int64)
        bits, divisor = self.bits(shape), np.uint64(limit)
        return np.asarray(bits - bits // divisor * divisor).view(np.int64)  # NumPy vectorises `//`, and not `%`

    def pick(self, values: Sequence[float], shape: Shape = ()) -> Array:
        if prod(shape) > SMALL:
            return _in_blocks(partial(self.pick, values), shape, np.float64)
        return np.asarray(np.array(values, np.float64)[self.below(len(values), shape)])


def _in_blocks(draw: Callable[[Shape], Array], shape: Shape, dtype: type) -> Array:
    """The same values, with temporaries that stay in the cache."""
    values: Array = np.empty(prod(shape), dtype)
    for start in range(0, len(values), BLOCK):
        block = values[start : start + BLOCK]
        block[:] = draw(block.shape)
    return values.reshape(shape)


class Picker:
    """For one choice at a time. Of Python's generator, only `random()` is promised to stay the same."""

    def __init__(self, seed: str) -> None:
        self._fraction = random.Random(stable_hash(seed)).random

    def chance(self, probability: float) -> bool:
        return self._fraction() < probability

    def below(self, limit: int) -> int:
        return int(self._fraction() * limit)

    def pick(self, values: Sequence[T]) -> T:
        return values[self.below(len(values))]

    def shuffled(self, values: Iterable[T]) -> list[T]:
        return sorted(values, key=lambda _: self._fraction())

    def in_turn(self, values: Sequence[T]) -> Iterator[T]:
        """Each of `values`, and then each again in another order, without end."""
        while values:
            yield from self.shuffled(values)
