"""Sums, with a bound that holds for any order of summation, any blocking, and with or without FMA."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.reference.arithmetic import Arithmetic
from kernelproof.reference.ball import DIVISION_ULPS, Ball, is_power_of_two


class Sum(Ball):
    """A ball that remembers its terms, since a later bias or scale may be applied at any point of the summation.

    `weight` is the sum of the terms' magnitudes, and `steps` counts the roundings that a term can pass through.
    Every term is a multiple of `grid`. `inherited` is the error that the terms came with.
    """

    def __init__(self, value: Any, arithmetic: Arithmetic, weight: Any, steps: Any, grid: Any, inherited: Any) -> None:
        working = arithmetic.working
        reach = weight + inherited
        rounding = (steps + 1) * (working.eps * reach + np.minimum(reach, working.tiny))
        if np.any(grid):  # multiples of the grid add without rounding for as long as they fit the mantissa
            fits = (weight < grid * 2 / arithmetic.dtype.eps) & (grid >= arithmetic.dtype.smallest_normal)
            rounding = np.where(fits & (inherited == 0), 0, rounding)
        if np.any(may_overflow := reach + rounding > working.largest):
            inherited = np.where(may_overflow, np.inf, inherited)
        super().__init__(value, inherited + rounding, arithmetic, pending=True)
        self.weight, self.steps, self.grid, self.inherited = weight, steps, grid, inherited

    def rearranged(self, move: Callable[[Array], Array]) -> Ball:
        def moved(part: Any) -> Any:
            return move(np.broadcast_to(part, self.shape)) if np.ndim(part) else part

        parts = (self.weight, self.steps, self.grid, self.inherited)
        return Sum(move(self.value), self.arithmetic, *map(moved, parts))

    def _continued(self) -> Any:
        """The error that it brings to a further step, which an unfused kernel takes from memory."""
        storage = self.arithmetic.storage
        if storage and self.arithmetic.declared.narrow_intermediates:
            return self.inherited + (self.through(storage).error - self.error)
        return self.inherited

    def __add__(self, other: Ball | float) -> Ball:
        term = other if isinstance(other, Sum) else _summed(lambda array: array, self.operand(other))
        inherited = self._continued() + (term._continued() if term is other else term.inherited)
        weight, steps, grid = self.weight + term.weight, self.steps + term.steps, np.minimum(self.grid, term.grid)
        return Sum(self.value + term.value, self.arithmetic, weight, steps, grid, inherited)

    def __neg__(self) -> Ball:
        return Sum(-self.value, self.arithmetic, self.weight, self.steps, self.grid, self.inherited)

    def __radd__(self, other: Ball | float) -> Ball:
        return self + other

    def __mul__(self, other: Ball | float) -> Ball:
        if isinstance(other, Ball):
            return super().__mul__(other)
        if other == 1:
            return self
        factor = self.operand(other)
        inherited = self._continued() * (abs(other) + factor.error) + self.weight * factor.error
        weight, grid = self.weight * abs(other), self.grid * _grid(factor)
        return Sum(self.value * other, self.arithmetic, weight, self.steps + 1, grid, inherited)

    def __truediv__(self, other: Ball | Array | float) -> Ball:
        if isinstance(other, Ball):
            return super().__truediv__(other)
        size = np.abs(other)
        grid = np.where(is_power_of_two(size), self.grid / size, 0)
        steps = self.steps + DIVISION_ULPS
        return Sum(self.value / other, self.arithmetic, self.weight / size, steps, grid, self._continued() / size)


def _grid(x: Ball) -> float:
    """The largest power of two that divides every element, or 0 if the kernel's elements are not known exactly."""
    if not x.is_exact:
        return 0.0
    bits = x.magnitude.reshape(-1).view(np.int64)
    # Clearing the lowest set bit takes off its worth. A power of two has none in its mantissa, and is its own.
    lowest = bits.view(np.float64) - ((bits & bits - 1) * (bits << 12 != 0)).view(np.float64)
    return float(np.where(bits, lowest, np.inf).min(initial=2.0**500))


def _counted(x: Ball) -> Array:
    """1 for each element that can cause a rounding. A zero cannot, nor can the residue of an underflow."""
    return np.asarray((x.value != 0) | (x.error > 2.0**-120), np.float64)


def _errors(x: Ball) -> Array:
    return np.broadcast_to(x.error, x.shape)


def _summed(add_up: Callable[[Array], Array], x: Ball) -> Sum:
    inherited = 0.0 if x.is_exact else add_up(_errors(x))
    return Sum(add_up(x.value), x.arithmetic, add_up(x.magnitude), add_up(_counted(x)), _grid(x), inherited)


def linear(add_up: Callable[[Array], Array], x: Ball) -> Ball:
    """`add_up(x)`, where each output of `add_up` is a plain sum of some of the elements."""
    return x.result(add_up(x.value)) if x.is_integer else _summed(add_up, x.rounded())


def bilinear(contract: Callable[[Array, Array], Array], a: Ball, b: Ball) -> Ball:
    """`contract(a, b)`, where each output of `contract` is a plain sum of products of an element of each."""
    if a.is_integer:
        return a.result(contract(a.value, b.value))
    a, b = (x.rounded().through(x.arithmetic.products) for x in (a, b))
    inherited: Any = 0.0
    if not (a.is_exact and b.is_exact):
        inherited = contract(np.abs(a.value), _errors(b)) + contract(_errors(a), np.abs(b.value) + b.error)
    weight, steps = contract(a.magnitude, b.magnitude), contract(_counted(a), _counted(b))
    return Sum(contract(a.value, b.value), a.arithmetic, weight, steps, _grid(a) * _grid(b), inherited)


def total(x: Ball, axes: int | tuple[int, ...], keepdims: bool = False) -> Ball:
    return linear(lambda array: np.sum(array, axes, keepdims=keepdims), x)


def mean(x: Ball, axes: int | tuple[int, ...]) -> Ball:
    """Keeps the axes. A running mean, such as Welford's, rounds at every element, even at zeros and small integers."""
    terms = _summed(lambda array: np.sum(array, axes, keepdims=True), x.rounded())
    count = prod(x.shape[axis] for axis in np.atleast_1d(axes))
    steps = count + DIVISION_ULPS
    return Sum(terms.value / count, x.arithmetic, terms.weight / count, steps, 0.0, terms.inherited / count)
