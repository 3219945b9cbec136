"""Arithmetic on each element, with NumPy's broadcasting."""

from collections.abc import Callable
from operator import add as plus
from operator import mul as times
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT, INTEGER, QUANTIZED, Shape, as_dtype
from kernelproof.reference import functions
from kernelproof.reference.ball import Ball
from kernelproof.reference.operation import operation

Overflow = Literal["wrap", "saturate"]
NUMBERS = (*FLOAT, *INTEGER, *QUANTIZED, "qsymm16")


def _alike(a: Shape) -> dict[str, Shape]:
    return {"b": a}


def _overflowing(combine: Callable[[Any, Any], Any], a: Ball, b: Ball, overflow: Overflow) -> Ball:
    wrapped: Ball = combine(a, b)
    if overflow == "wrap" or not wrapped.is_integer:
        return wrapped
    dtype = as_dtype(wrapped.value.dtype)
    low, high = map(dtype.storage.type, dtype.limits)
    # Wrapping moves a result by a multiple of the whole range, which even a float64 estimate cannot miss.
    estimate = combine(a.value.astype(np.float64), b.value.astype(np.float64))
    fits = np.abs(estimate - wrapped.value) < 2.0 ** (8 * dtype.size - 1)
    return wrapped.result(np.where(fits, wrapped.value, np.where(estimate < 0, low, high)))


@operation(NUMBERS, sizes=_alike)
def add(a: Ball, b: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`a + b`. `overflow` applies to integers; quantized results always saturate."""
    return _overflowing(plus, a, b, overflow)


@operation(NUMBERS, sizes=_alike)
def mul(a: Ball, b: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`a * b`. `overflow` applies to integers; quantized results always saturate."""
    return _overflowing(times, a, b, overflow)


@operation((*FLOAT, *QUANTIZED), span=4)
def exp(x: Ball) -> Ball:
    """e to the power `x`."""
    return functions.exp(x)
