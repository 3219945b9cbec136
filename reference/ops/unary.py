"""Functions of one element."""

import operator

import numpy as np

from kernelproof.core.dtypes import FLOAT, INTEGER
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.functions import ROUNDINGS, Halves, approximated, stepped
from kernelproof.reference.algebra.primitives import isnan
from kernelproof.reference.operation import pointwise
from kernelproof.reference.ops.elementwise import REAL, Overflow, overflowing

SIGNED = (*REAL, "int8", "int16", "int32", "int64")


def _fitted(y: Ball) -> Ball:
    return approximated(y, y)


@pointwise(SIGNED)
def abs_(x: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """The magnitude of `x`. That of the lowest integer wraps to itself, or saturates as with Arm's `SQABS`.

    Bound: exact.
    Known as: NEAbsLayer | ElementwiseUnary | Abs
    """
    return overflowing(abs, x, overflow=overflow)


@pointwise(SIGNED)
def neg(x: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`-x`, with `overflow` as in `abs`.

    Bound: exact.
    Known as: NENegLayer | ElementwiseUnary | Neg
    """
    return overflowing(operator.neg, x, overflow=overflow)


@pointwise((*FLOAT, *INTEGER))
def sign(x: Ball) -> Ball:
    """-1, 0 or 1.

    Bound: exact. Free for NaN, which NumPy keeps and PyTorch takes to 0.
    Known as: - | - | Sign
    """
    return stepped(np.sign, x).free_where(isnan(x))


@pointwise((*REAL, *INTEGER), span=4)
def square(x: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`x * x`, with `overflow` as in `add`.

    Bound: correctly rounded.
    Known as: NEActivationLayer | Activation | -
    """
    return overflowing(operator.mul, x, x, overflow=overflow)


@pointwise(REAL, span=4)
def sqrt(x: Ball) -> Ball:
    """The square root; NaN below 0.

    Bound: 3 ULP. In `strict`, float64 is correctly rounded.
    Known as: NEActivationLayer | ElementwiseUnary | Sqrt
    """
    return functions.sqrt(x)


@pointwise(REAL, span=4)
def rsqrt(x: Ball) -> Ball:
    """`1 / sqrt(x)`.

    Bound: 2 ULP; `inference` allows 8, for a root and a division, and may store the root in a 16-bit type.
    Known as: NERsqrtLayer | ElementwiseUnary | -
    """
    y, storage = functions.rsqrt(x), x.arithmetic.storage
    return y.widened(storage.eps * y.magnitude) if storage and not x.arithmetic.declared.strict else y


@pointwise(REAL, span=4)
def reciprocal(x: Ball) -> Ball:
    """`1 / x`.

    Bound: 3 ULP.
    Known as: - | - | Reciprocal
    """
    return 1 / x


@pointwise(REAL, span=4)
def exp(x: Ball) -> Ball:
    """e to the power `x`.

    Bound: 3 ULP; `inference` adds `2 abs(x)`.
    Known as: NEExpLayer | ElementwiseUnary | Exp
    """
    return functions.exp(x)


@pointwise(FLOAT, span=4)
def expm1(x: Ball) -> Ball:
    """`exp(x) - 1`, without cancellation near 0.

    Bound: 3 ULP; `inference` adds `2 x` above 0.
    Known as: - | - | Expm1
    """
    return functions.expm1(x)


@pointwise(REAL, span=8)
def log(x: Ball) -> Ball:
    """The natural logarithm; `-inf` at 0, and NaN below.

    Bound: 3 ULP; `inference` adds `4 eps max(1, abs(v))`.
    Known as: NELogLayer | ElementwiseUnary | Log
    """
    return _fitted(functions.log(x))


@pointwise(FLOAT)
def log1p(x: Ball) -> Ball:
    """`log(1 + x)`, without rounding the sum.

    Bound: 2 ULP.
    Known as: - | - | Log1p
    """
    return functions.log1p(x)


@pointwise(REAL, span=7)
def sin(x: Ball) -> Ball:
    """The sine of `x` radians, however large.

    Bound: 4 ULP; `inference` adds `4 eps`.
    Known as: NESinLayer | ElementwiseUnary | Sin
    """
    return _fitted(functions.sin(x))


@pointwise(REAL, span=7)
def cos(x: Ball) -> Ball:
    """The cosine of `x` radians, however large.

    Bound: 4 ULP; `inference` adds `4 eps`.
    Known as: - | - | Cos
    """
    return _fitted(functions.cos(x))


@pointwise(FLOAT, span=7)
def tan(x: Ball) -> Ball:
    """The tangent of `x` radians, however large.

    Bound: 5 ULP; `inference` adds `4 eps max(1, abs(v))`.
    Known as: - | - | Tan
    """
    return _fitted(functions.tan(x))


@pointwise(REAL, span=3)
def erf(x: Ball) -> Ball:
    """The error function.

    Bound: 16 ULP; `inference` adds `4 eps`.
    Known as: - | - | Erf
    """
    return _fitted(functions.erf(x))


@pointwise(REAL, span=20)
def floor(x: Ball) -> Ball:
    """The largest whole number that is not above `x`.

    Bound: exact.
    Known as: NEFloor | Floor | Floor
    """
    return stepped(np.floor, x)


@pointwise(REAL, span=20)
def ceil(x: Ball) -> Ball:
    """The smallest whole number that is not below `x`.

    Bound: exact.
    Known as: - | ElementwiseUnary | Ceil
    """
    return stepped(np.ceil, x)


@pointwise(REAL, span=20)
def round_(x: Ball, *, rounding: Halves = "half_even") -> Ball:
    """The nearest whole number. Halves go to the even one (ONNX, PyTorch, C's `rint`), away from 0 (C's `round`) or up.

    Bound: exact.
    Known as: NERoundLayer | - | Round
    """
    return stepped(ROUNDINGS[rounding], x)
