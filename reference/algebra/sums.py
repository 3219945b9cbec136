"""Sums, with a bound that holds for any order of summation, any blocking, and with or without FMA."""

from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import Any, NamedTuple, Protocol

import numpy as np

from kernelproof.core.blocks import BLOCK, SMALL
from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.arithmetic import Arithmetic

Contraction = Callable[[Array, Array], Array]
GRID_SAMPLE = 4096  # elements


class Summands(Protocol):
    """What this module reads of a ball."""

    value: Array
    error: Array | float
    arithmetic: Arithmetic

    @cached_property
    def magnitude(self) -> Array: ...

    @property
    def is_exact(self) -> bool: ...


class Terms(NamedTuple):
    """What is known of the terms of each sum."""

    weight: Any  # the sum of their magnitudes
    steps: Any  # the roundings that one can pass through
    grid: Any  # each is a multiple of this
    inherited: Any  # the error that they came with


def sum_error(arithmetic: Arithmetic, weight: Array, steps: Any, grid: Any, inherited: Any) -> Any:
    working, is_fresh = arithmetic.working, not np.ndim(inherited) and inherited == 0
    reach = weight if is_fresh else weight + inherited
    rounding = (steps + 1) * (working.eps * reach + np.minimum(reach, working.tiny))
    if np.any(grid):  # multiples of the grid add without rounding for as long as they fit the mantissa
        fits = (weight < grid * 2 / arithmetic.dtype.eps) & (grid >= arithmetic.dtype.smallest_normal)
        rounding = np.where(fits & (inherited == 0), 0, rounding)
    return rounding if is_fresh else inherited + rounding


def may_overflow(arithmetic: Arithmetic, terms: Terms) -> Any:
    """For each sum. Most often the largest of each part shows that none can."""
    weight, steps, inherited = (np.max(part, initial=0) for part in (terms.weight, terms.steps, terms.inherited))
    if weight + sum_error(arithmetic, weight, steps, 0.0, inherited) <= arithmetic.working.largest:
        return False
    return terms.weight + sum_error(arithmetic, *terms) > arithmetic.working.largest


def magnitude_of(values: Array) -> Array:
    size = np.asarray(np.abs(values))
    return size if size.max(initial=0) < np.inf else np.where(np.isfinite(size), size, 0)


def grid_of(values: Array) -> float:
    """The largest power of two that divides every one of these finite magnitudes."""
    bits = values.reshape(-1).view(np.int64)
    if len(bits) > 4 * BLOCK:
        return min(grid_of(bits[start : start + BLOCK]) for start in range(0, len(bits), BLOCK))
    # Clearing the lowest set bit takes off its worth. A power of two has none in its mantissa, and is its own.
    lowest = bits.view(np.float64) - ((bits & bits - 1) * (bits << 12 != 0)).view(np.float64)
    return float(np.where(bits, lowest, np.inf).min(initial=2.0**500))


def common_grid(x: Summands) -> float:
    """0 if the kernel's elements are not known exactly."""
    return grid_of(x.magnitude) if x.is_exact else 0.0


def _counted(x: Summands) -> Array:
    """1 for each element that can cause a rounding. A zero cannot, nor can the residue of an underflow."""
    return np.asarray((x.value != 0) | (x.error > 2.0**-120), np.float64)


def _errors(x: Summands) -> Array:
    return np.broadcast_to(x.error, x.value.shape)


def summed_terms(add_up: Callable[[Array], Array], x: Summands, count: Any = None) -> Terms:
    inherited = 0.0 if x.is_exact else add_up(_errors(x))
    weight = add_up(x.magnitude)
    if count is None or not x.magnitude.min(initial=1):
        count = add_up(_counted(x))
    return Terms(weight, count, _grid_of_terms(weight, x), inherited)


def _dense_weight(contract: Contraction, a: Summands, b: Summands, terms: Any) -> Array | None:
    """In float32, at half the cost, if no factor is 0 or far from 1. The bound's spare step covers that rounding."""
    if terms is None or a.value.size + b.value.size <= SMALL or np.max(terms) > 4000 or a.arithmetic.dtype.size > 4:
        return None
    sizes = [np.abs(x.value, dtype=np.float32) for x in (a, b)]
    moderate = all(each.size and 2.0**-50 < each.min() <= each.max() < 2.0**50 for each in sizes)
    return contract(*sizes).astype(np.float64) if moderate else None


def _grid_of_terms(weight: Array, *factors: Summands) -> float:
    """Most data is too fine for any of its sums to be exact, and its first elements show that."""
    if sum(x.value.size for x in factors) > SMALL:
        at_most = prod(grid_of(magnitude_of(x.value.flat[:GRID_SAMPLE])) for x in factors)
        if np.min(weight, initial=np.inf) >= at_most * 2 / factors[0].arithmetic.dtype.eps:
            return 0.0
    return prod(map(common_grid, factors))


def product_terms(contract: Contraction, a: Summands, b: Summands, count: Any) -> Terms:
    inherited: Any = 0.0
    if not b.is_exact:
        inherited = contract(np.abs(a.value), _errors(b)) + contract(_errors(a), np.abs(b.value) + b.error)
    elif not a.is_exact:  # an infinity or NaN in `a` times no error is still in doubt
        inherited = contract(np.where(np.isfinite(a.value), a.error, np.nan), np.abs(b.value))
    if (weight := _dense_weight(contract, a, b, count)) is None:
        weight, count = contract(a.magnitude, b.magnitude), contract(_counted(a), _counted(b))
    return Terms(weight, count, _grid_of_terms(weight, a, b), inherited)
