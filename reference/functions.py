"""Elementary functions of balls, and the accuracy that each class demands of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.reference.arithmetic import FLOAT64
from kernelproof.reference.ball import Ball

# OpenCL's full profile. Sigmoid is an exponential, a sum and a division, each error up to twice as many ULPs of it.
STRICT_ULPS = {"exp": 3, "tanh": 5, "erf": 16, "sqrt": 3, "sigmoid": 10}
REFERENCE_ULPS = 4  # of float64: what NumPy's and SciPy's own functions may be off by


def _rising(name: str, function: Callable[[Array], Any], x: Ball, extra_ulps: Array | float = 0) -> Ball:
    """`function`, which never falls, of the rounded ball `x`."""
    y = x.result(function(x.value))
    if not x.is_exact:
        low, high = function(x.value - x.error), function(x.value + x.error)
        # Infinity or NaN is certain only if no part of the ball gives a number.
        numeric = np.isfinite(low) | np.isfinite(high) | np.isfinite(y.value)
        y = y.widened(np.where(numeric, np.maximum(high - y.value, y.value - low), 0)).free_where(~np.isfinite(x.error))
    reach = y.magnitude + y.error
    ulp = x.arithmetic.dtype.spacing(reach)
    # The extra is relative, and so vanishes with the result.
    own = STRICT_ULPS[name] * ulp + extra_ulps * np.minimum(ulp, x.arithmetic.working.eps * reach)
    return y.widened(own + REFERENCE_ULPS * FLOAT64.eps * reach + x.arithmetic.working.tiny)


def approximated(y: Ball, size: Ball) -> Ball:
    """`inference` kernels fit activations with polynomials, whose error is absolute: 4 eps max(1, |size|)."""
    if y.arithmetic.declared.strict:
        return y
    return y.widened(4 * y.arithmetic.working.eps * np.maximum(1, size.magnitude))


def exp(x: Ball) -> Ball:
    # `inference` kernels round x * log2(e), an error that grows with x.
    return _rising("exp", np.exp, x.rounded(), 0 if x.arithmetic.declared.strict else 2 * x.magnitude)


def tanh(x: Ball) -> Ball:
    return _rising("tanh", np.tanh, x.rounded())


def sqrt(x: Ball) -> Ball:
    return _rising("sqrt", np.sqrt, x.rounded())


def erf(x: Ball) -> Ball:
    import scipy.special  # slow to import, and few operations need it

    return _rising("erf", scipy.special.erf, x.rounded())


def sigmoid(x: Ball) -> Ball:
    y = _rising("sigmoid", lambda value: np.exp(np.minimum(value, 0)) / (1 + np.exp(-np.abs(value))), x.rounded())
    return y.widened(x.arithmetic.dtype.smallest_normal)  # 1 / (1 + exp(-x)) is 0 once the exponential overflows


def maximum(a: Ball, other: Ball | float) -> Ball:
    b = a.operand(other)
    larger = np.fmax if a.arithmetic.declared.max_drops_nan else np.maximum
    value = larger(a.value, b.value)
    if a.is_exact and b.is_exact:
        return Ball(value, 0.0, a.arithmetic, pending=a.pending)
    # An operand that is certain to lose passes on none of its error.
    contenders = (np.where(x.value + x.error < value - y.error, 0, x.error) for x, y in ((a, b), (b, a)))
    return Ball(value, np.maximum(*contenders), a.arithmetic, pending=a.pending)


def minimum(a: Ball, other: Ball | float) -> Ball:
    if a.is_integer:  # negation wraps
        return a.result(np.minimum(a.value, a.operand(other).value))
    return -maximum(-a, -other)
