"""Elementary functions of balls, and the accuracy that each class demands of them."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.arithmetic import DIVISION_ULPS, STRICT_ULPS
from kernelproof.reference.algebra.ball import Ball, Operand, evaluated, spanning

Halves = Literal["half_even", "half_away", "half_up"]
Rounding = Literal[Halves, "zero", "down", "up"]


def _half_up(value: Array) -> Array:
    below = np.floor(value)  # adding a half first would itself round
    return np.asarray(below + (value - below >= 0.5))


ROUNDINGS: dict[Rounding, Callable[[Array], Array]] = {
    "half_even": np.rint,
    "half_away": lambda value: np.copysign(_half_up(np.abs(value)), value),
    "half_up": _half_up,
    "zero": np.trunc,
    "down": np.floor,
    "up": np.ceil,
}


def _carried(function: Callable[[Array], Any], x: Ball) -> Ball:
    """`function`, which is monotonic and has no error of its own, of the rounded ball `x`."""
    y = x.result(function(x.value))
    if x.is_exact:
        return y
    return spanning(y, function(x.value - x.error), function(x.value + x.error)).free_where(~np.isfinite(x.error))


def _monotonic(name: str, function: Callable[[Array], Any], x: Ball, extra_ulps: Array | float = 0) -> Ball:
    return evaluated(name, _carried(function, x.rounded()), extra_ulps)


def approximated(y: Ball, size: Ball) -> Ball:
    """`inference` kernels fit activations with polynomials, whose error is absolute: 4 eps max(1, |size|)."""
    if y.arithmetic.declared.strict:
        return y
    return y.widened(4 * y.arithmetic.working.eps * np.maximum(1, size.magnitude))


def exp(x: Ball) -> Ball:
    # `inference` kernels round x * log2(e), an error that grows with x.
    return _monotonic("exp", np.exp, x, 2 * x.magnitude)


def tanh(x: Ball) -> Ball:
    return _monotonic("tanh", np.tanh, x)


def sqrt(x: Ball) -> Ball:
    return _monotonic("sqrt", np.sqrt, x)


def squares_for_root(x: Ball) -> Ball:
    """Where float64 overflows, the reference knows nothing of the root, which a kernel that scales first may find."""
    squares = x**2
    return squares.free_where(np.isfinite(x.value) & np.isinf(squares.value))


def root_of_squares(x: Ball) -> Ball:
    """The square root of what no kernel can make negative, however wide its ball."""
    return _monotonic("sqrt", lambda value: np.sqrt(np.maximum(value, 0)), x)


def rsqrt(x: Ball) -> Ball:
    # `inference` kernels may take a root and divide.
    return _monotonic("rsqrt", lambda value: 1 / np.sqrt(value), x, STRICT_ULPS["sqrt"] + DIVISION_ULPS)


def expm1(x: Ball) -> Ball:
    return _monotonic("expm1", np.expm1, x, 2 * np.where(x.value > 0, x.magnitude, 0))


def log(x: Ball) -> Ball:
    return _monotonic("log", np.log, x)


def log1p(x: Ball) -> Ball:
    return _monotonic("log1p", np.log1p, x)


def softplus(x: Ball) -> Ball:
    return _monotonic("softplus", lambda value: np.logaddexp(value, 0), x)


def _wave(name: str, function: np.ufunc, x: Ball) -> Ball:
    x = x.rounded()  # whose error passes through a slope of at most 1
    return evaluated(name, x.result(function(x.value), x.error))


def sin(x: Ball) -> Ball:
    return _wave("sin", np.sin, x)


def cos(x: Ball) -> Ball:
    return _wave("cos", np.cos, x)


def tan(x: Ball) -> Ball:
    x = x.rounded()
    holds_a_pole = (x.error > 1) | (np.tan(x.value - x.error) > np.tan(x.value + x.error))
    return _monotonic("tan", np.tan, x).free_where(holds_a_pole)


def erf(x: Ball) -> Ball:
    import scipy.special  # slow to import, and few operations need it

    return _monotonic("erf", scipy.special.erf, x)


def sigmoid(x: Ball) -> Ball:
    y = _monotonic("sigmoid", lambda value: np.exp(np.minimum(value, 0)) / (1 + np.exp(-np.abs(value))), x)
    return y.widened(x.arithmetic.dtype.smallest_normal)  # 1 / (1 + exp(-x)) is 0 once the exponential overflows


def maximum(a: Ball, other: Operand) -> Ball:
    b = a.operand(other)
    larger = np.fmax if a.arithmetic.declared.max_drops_nan else np.maximum
    value = larger(a.value, b.value)
    if a.is_exact and b.is_exact:
        return Ball(value, 0.0, a.arithmetic, pending=a.pending)
    # An operand that is certain to lose passes on none of its error.
    contenders = (np.where(x.value + x.error < value - y.error, 0, x.error) for x, y in ((a, b), (b, a)))
    return Ball(value, np.maximum(*contenders), a.arithmetic, pending=a.pending)


def minimum(a: Ball, other: Operand) -> Ball:
    b = a.operand(other)
    if a.is_integer:  # negation wraps
        return a.result(np.minimum(a.value, b.value), a.error + b.error)
    return -maximum(-a, -b)


def stepped(function: Callable[[Array], Array], x: Ball) -> Ball:
    """A step function that never falls. Where the ball holds a step, either side of it is right."""
    return _carried(function, x.rounded())


def by_sign(x: Ball, negative: Ball) -> Ball:
    """`negative` where `x` is below 0, and elsewhere `x`."""
    x = x.rounded()
    below = x.value < 0
    # A comparison that takes a subnormal for 0 chooses `x`, which is then copied and so not flushed.
    in_doubt = (np.abs(x.value) < x.error) | (below & (x.arithmetic.flushed(x.value) == 0))
    # Rounded outward: beside a large `negative`, float64 would lose a tiny `x` from the difference.
    either = (x.error + negative.error + np.abs(x.value - negative.value)) * (1 + 2.0**-50)
    error = np.where(in_doubt, either, np.where(below, negative.error, x.error))
    return x.result(np.where(below, negative.value, x.value), error)
