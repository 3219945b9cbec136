"""Sums, with a bound that holds for any order of summation, any blocking, and with or without FMA."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.blocks import SMALL, blockwise
from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.arithmetic import Arithmetic
from kernelproof.reference.algebra.ball import DIVISION_ULPS, Ball, is_power_of_two

Contraction = Callable[[Array, Array], Array]


class Sum(Ball):
    """A ball that remembers its terms, since a later bias or scale may be applied at any point of the summation.

    `weight` is the sum of the terms' magnitudes, and `steps` counts the roundings that a term can pass through.
    Every term is a multiple of `grid`. `inherited` is the error that the terms came with.
    """

    def __init__(self, value: Any, arithmetic: Arithmetic, weight: Any, steps: Any, grid: Any, inherited: Any) -> None:
        def errors(weight: Array, steps: Any, grid: Any, inherited: Any) -> tuple[Any, ...]:
            reach = weight + inherited
            rounding = (steps + 1) * (working.eps * reach + np.minimum(reach, working.tiny))
            if np.any(grid):  # multiples of the grid add without rounding for as long as they fit the mantissa
                fits = (weight < grid * 2 / arithmetic.dtype.eps) & (grid >= arithmetic.dtype.smallest_normal)
                rounding = np.where(fits & (inherited == 0), 0, rounding)
            return inherited + rounding, reach + rounding > working.largest

        working = arithmetic.working
        error, may_overflow = blockwise(errors, np.broadcast_to(weight, np.shape(value)), steps, grid, inherited)
        if may_overflow.any():
            inherited, error = (np.where(may_overflow, np.inf, each) for each in (inherited, error))
        super().__init__(value, error, arithmetic, pending=True)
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


def _dense_weight(contract: Contraction, a: Ball, b: Ball, terms: Any) -> Array | None:
    """In float32, at half the cost, if no factor is 0 or far from 1. The bound's spare step covers that rounding."""
    if terms is None or a.value.size + b.value.size <= SMALL or np.max(terms) > 4000 or a.arithmetic.dtype.size > 4:
        return None
    sizes = [np.abs(x.value, dtype=np.float32) for x in (a, b)]
    moderate = all(each.size and 2.0**-50 < each.min() <= each.max() < 2.0**50 for each in sizes)
    return contract(*sizes).astype(np.float64) if moderate else None


def _common_grid(a: Ball, b: Ball, weight: Array) -> float:
    """Most data is too fine for any of its sums to be exact, and its first few elements show that."""
    if a.value.size + b.value.size > SMALL:
        at_most = prod(_grid(Ball(x.value.flat[:16], 0.0, x.arithmetic)) for x in (a, b))
        if weight.min(initial=np.inf) >= at_most * 2 / a.arithmetic.dtype.eps:
            return 0.0
    return _grid(a) * _grid(b)


def bilinear(contract: Contraction, a: Ball, b: Ball, terms: Any = None) -> Ball:
    """`contract(a, b)`, where each output of `contract` is a plain sum of products of an element of each.

    `terms`, the number of products in each output, only saves time.
    """
    if a.is_integer:
        return a.result(contract(a.value, b.value))
    a, b = (x.rounded().through(x.arithmetic.products) for x in (a, b))
    inherited: Any = 0.0
    if not b.is_exact:
        inherited = contract(np.abs(a.value), _errors(b)) + contract(_errors(a), np.abs(b.value) + b.error)
    elif not a.is_exact:  # an infinity or NaN in `a` times no error is still in doubt
        inherited = contract(np.where(np.isfinite(a.value), a.error, np.nan), np.abs(b.value))
    if (weight := _dense_weight(contract, a, b, terms)) is None:
        weight, terms = contract(a.magnitude, b.magnitude), contract(_counted(a), _counted(b))
    return Sum(contract(a.value, b.value), a.arithmetic, weight, terms, _common_grid(a, b, weight), inherited)


def total(x: Ball, axes: int | tuple[int, ...], keepdims: bool = False) -> Ball:
    return linear(lambda array: np.sum(array, axes, keepdims=keepdims), x)


def mean(x: Ball, axes: int | tuple[int, ...]) -> Ball:
    """Keeps the axes. A running mean, such as Welford's, rounds at every element, even at zeros and small integers."""
    terms = _summed(lambda array: np.sum(array, axes, keepdims=True), x.rounded())
    count = prod(x.shape[axis] for axis in np.atleast_1d(axes))
    steps = count + DIVISION_ULPS
    return Sum(terms.value / count, x.arithmetic, terms.weight / count, steps, 0.0, terms.inherited / count)
