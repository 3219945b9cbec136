"""Arithmetic on each element, with NumPy's broadcasting."""

import math
import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import EVERY_DTYPE, FLOAT, INTEGER, QUANTIZED, Array, DType, Shape, as_dtype
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.arithmetic import FLOAT32, FLOAT64
from kernelproof.reference.algebra.ball import Ball, is_power_of_two, power
from kernelproof.reference.algebra.primitives import dropped_nan, isfinite, isinf, isnan, where
from kernelproof.reference.operation import Extra, Given, pointwise
from kernelproof.reference.shapes import broadcast, require_held

Overflow = Literal["wrap", "saturate"]
ProductRounding = Literal["zero", "half_up", "half_even"]
NUMBERS = (*FLOAT, *INTEGER, *QUANTIZED, "qsymm16")
REAL = (*FLOAT, *QUANTIZED)

# A processor traps on a divisor of 0, and on -1 under the lowest integer.
_DIVISOR = {"b": Given(integers=lambda b: np.select([b == 0, b == -1], [3, -3], b))}


def alike(a: Shape) -> dict[str, Shape]:
    return {"b": a}


def overflowing(combine: Callable[..., Any], *operands: Ball, overflow: Overflow) -> Ball:
    wrapped: Ball = combine(*operands)
    if overflow == "wrap" or not wrapped.is_integer:
        return wrapped
    dtype = as_dtype(wrapped.value.dtype)
    low, high = map(dtype.storage.type, dtype.limits)
    # Wrapping moves a result by a multiple of the whole range, which even a float64 estimate cannot miss.
    estimate = combine(*(each.as_real().value for each in operands))
    fits = np.abs(estimate - wrapped.value) < 2.0 ** (8 * dtype.size - 1)
    return wrapped.result(np.where(fits, wrapped.value, np.where(estimate < 0, low, high)))


@pointwise(NUMBERS, sizes=alike)
def add(a: Ball, b: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`a + b`. `overflow`, Compute Library's `ConvertPolicy`, applies to integers; quantized results always saturate.

    Bound: correctly rounded.
    Known as: NEArithmeticAddition | Addition | Add
    """
    return overflowing(operator.add, a, b, overflow=overflow)


@pointwise(NUMBERS, sizes=alike)
def sub(a: Ball, b: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """`a - b`, with `overflow` as in `add`.

    Bound: correctly rounded.
    Known as: NEArithmeticSubtraction | Subtraction | Sub
    """
    return overflowing(operator.sub, a, b, overflow=overflow)


def _scaled_integers(a: Ball, b: Ball, scale: float, rounding: ProductRounding, overflow: Overflow) -> Ball:
    """In Python's integers, since the full product overflows every type that a ball holds."""
    dtype = as_dtype(a.value.dtype)
    low, high = dtype.limits
    products = np.atleast_1d(a.value).astype(object) * np.atleast_1d(b.value).astype(object)

    def scaled(factor: float) -> Array:
        numerator, denominator = factor.as_integer_ratio()
        whole, rest = products * numerator // denominator, products * numerator % denominator
        if rounding == "zero":
            whole = whole + ((whole < 0) & (rest != 0))
        else:
            tie_rises = (rounding == "half_up") | (whole % 2 == 1)
            whole = whole + ((2 * rest > denominator) | ((2 * rest == denominator) & tie_rises))
        whole = whole.clip(low, high) if overflow == "saturate" else (whole - low) % (high - low + 1) + low
        return np.asarray(whole.astype(dtype.storage).reshape(np.broadcast_shapes(a.shape, b.shape)))

    # A power of two is a shift. Any other scale may be applied in float32, which rounds it, the product and the result.
    doubt = 0 if is_power_of_two(scale) else 2 * FLOAT32.eps
    value = scaled(float(scale))
    return a.result(value).free_where((scaled(scale * (1 - doubt)) != value) | (scaled(scale * (1 + doubt)) != value))


def _mul_shape(a: Shape, b: Shape, scale: float) -> Shape:
    require(0 < scale <= 1, "scale must be above 0, and at most 1")
    return broadcast(a, b)


@pointwise(NUMBERS, sizes=alike, infer=_mul_shape)
def mul(
    a: Ball,
    b: Ball,
    *,
    overflow: Overflow = "wrap",
    scale: Extra[float] = 1.0,
    rounding: Extra[ProductRounding] = "zero",
) -> Ball:
    """`a * b * scale`, for a scale of at most 1. An integer product is scaled in full and rounded, and only then
    overflows as in `add`. Compute Library calls the roundings `TO_ZERO`, `TO_NEAREST_UP` and `TO_NEAREST_EVEN`.

    Bound: correctly rounded, and one more rounding with a scale. Integers are exact, but free where the scale is no
    power of two and applying it in float32 could give another result.
    Known as: NEPixelWiseMultiplication | Multiplication | Mul
    """
    if scale == 1:
        return overflowing(operator.mul, a, b, overflow=overflow)
    if a.is_integer:
        return _scaled_integers(a, b, scale, rounding, overflow)
    working = a.arithmetic.working
    y = (a * b).stored() * scale
    # Either factor may be scaled first, and be rounded or underflow.
    underflow = working.tiny * np.maximum(a.magnitude, b.magnitude)
    sizes = np.abs(a.value), np.abs(b.value)
    least, most = np.minimum(*sizes), np.maximum(*sizes)
    depends_on_order = isinf(y) & (np.isfinite(most) | (least * scale < working.tiny))
    return y.widened(working.eps * y.magnitude + underflow).free_where(depends_on_order)


def _traps(a: Ball, b: Ball) -> Array:
    return np.asarray((b.value == 0) | ((b.value == -1) & (a.value == np.iinfo(a.value.dtype).min)))


@pointwise((*REAL, *INTEGER), sizes=alike, given=_DIVISOR)
def div(a: Ball, b: Ball) -> Ball:
    """`a / b`. An integer quotient is rounded towards 0, as in C, ONNX and Compute Library.

    Bound: 3 ULP; in `strict`, float64 is correctly rounded. Integers are exact, and free for a divisor of 0 and for the
    lowest integer over -1.
    Known as: NEElementwiseDivision | Division | Div
    """
    if a.is_integer:
        return a.result((a.value - np.fmod(a.value, b.value)) // b.value).free_where(_traps(a, b))
    is_given = all(isinstance(each, Ball) and each.is_exact and not each.pending for each in (a, b))
    if a.arithmetic.declared.strict and a.arithmetic.dtype is FLOAT64 and is_given:
        return a.result(a.value / b.value)
    return a / b


@pointwise((*FLOAT, *INTEGER), sizes=alike, given=_DIVISOR, span=8)
def floor_div(a: Ball, b: Ball) -> Ball:
    """`a / b`, rounded down.

    Bound: the floor of a quotient within 3 ULP, which `inference` may store in a 16-bit type; exact if it is whole.
    Free with an infinite operand, on which Python and `floor(a / b)` disagree, and for integers as in `div`.
    """
    a, b = a.rounded(), b.rounded()
    if a.is_integer:
        return a.result(a.value // b.value).free_where(_traps(a, b))
    storage = None if a.arithmetic.declared.strict else a.arithmetic.storage
    held = (storage and storage.dtype) or FLOAT64  # the quotient may be stored before it is floored
    value = a.value // b.value
    floored = functions.stepped(lambda q: np.floor(held.round(q).astype(float)), a / b)
    whole = (np.fmod(a.value, b.value) == 0) & (np.abs(value) * a.arithmetic.working.eps < 1) & (a.error + b.error == 0)
    error = np.where(whole, 0, floored.error + np.where(np.isfinite(value), np.abs(floored.value - value), 0))
    return a.result(value, error).free_where(isinf(a) | isinf(b))


@pointwise((*FLOAT, *INTEGER), sizes=alike, given=_DIVISOR, span=8)
def mod(a: Ball, b: Ball, *, sign: Literal["divisor", "dividend"] = "divisor") -> Ball:
    """The remainder of `a / b`, with the sign of the divisor (Python's `%`, ONNX's `fmod=0`, LiteRT's `FLOOR_MOD`) or
    of the dividend (C's `%` and `fmod`).

    Bound: correctly rounded. Integers are free as in `div`. Where subnormals may be flushed, so is a subnormal
    remainder that needs the divisor added.
    Known as: - | - | Mod
    """
    a, b = a.rounded(), b.rounded()
    y = a.result((np.remainder if sign == "divisor" else np.fmod)(a.value, b.value))
    if a.is_integer:
        return y.free_where(_traps(a, b))
    # A kernel that takes a subnormal remainder for 0 does not add the divisor to it.
    rest = a.result(np.fmod(a.value, b.value))
    return y.free_where((a.error + b.error != 0) | ((a.arithmetic.flushed(rest.value) == 0) & (rest.value != y.value)))


@pointwise(
    (*REAL, "int32", "int64"),
    sizes=alike,
    given={  # 12^8 fits
        "a": Given(integers=lambda a: np.fmod(a, 13), in_steps=False),
        "b": Given(integers=lambda b: b % 9, in_steps=False),
    },
    span=4,
)
def pow_(a: Ball, b: Ball) -> Ball:
    """`a` to the power `b`, with C's special cases: a negative base needs a whole exponent, and `0^0` is 1.

    Bound: 16 ULP; `inference` adds `10 abs(log v) + 8 abs(b)`, for `exp(b log a)`. Integers are exact, and free on
    overflow or with a negative exponent.
    Known as: NEElementwisePower | ElementwiseBinary | Pow
    """
    if not (a.is_integer and b.is_integer):
        return power(a, b)
    overflows = np.abs(np.power(a.value, b.value, dtype=np.float64)) >= np.iinfo(a.value.dtype).max
    return a.result(np.power(a.value, np.maximum(b.value, 0))).free_where(overflows | (b.value < 0))


@pointwise(NUMBERS, sizes=alike)
def minimum(a: Ball, b: Ball) -> Ball:
    """The smaller of `a` and `b`. NaN wins, unless the target declares `max_drops_nan`.

    Bound: exact.
    Known as: NEElementwiseMin | Minimum | Min
    """
    return functions.minimum(a, b)


@pointwise(NUMBERS, sizes=alike)
def maximum(a: Ball, b: Ball) -> Ball:
    """The larger of `a` and `b`. NaN wins, unless the target declares `max_drops_nan`.

    Bound: exact.
    Known as: NEElementwiseMax | Maximum | Max
    """
    return functions.maximum(a, b)


@pointwise((*REAL, "int16", "int32", "int64"), sizes=alike)
def squared_difference(a: Ball, b: Ball) -> Ball:
    """The square of `a - b`. Integers wrap.

    Bound: the difference is rounded, in `inference` perhaps to a 16-bit type, and then the square.
    Known as: NEElementwiseSquaredDiff | ElementwiseBinary | -
    """
    difference = a - b if a.is_integer else (a - b).stored()
    return difference**2


@pointwise(NUMBERS, sizes=alike)
def absolute_difference(a: Ball, b: Ball, *, overflow: Overflow = "wrap") -> Ball:
    """The distance between `a` and `b`. It can overflow a signed integer, which Compute Library and OpenCV saturate.

    Bound: correctly rounded.
    Known as: NEAbsoluteDifference (removed in 21.05) | - | -
    """
    return sub(functions.maximum(a, b), functions.minimum(a, b), overflow=overflow) if a.is_integer else abs(a - b)


@pointwise(REAL, sizes=lambda x: {"slope": x[-1:]})
def prelu(x: Ball, slope: Ball) -> Ball:
    """`x * slope` where `x` is negative, and elsewhere `x`. Either may broadcast.

    Bound: correctly rounded. Free where the slope is not finite, which `max(x, 0) + slope * min(x, 0)` would spread.
    Known as: NEPReluLayer | Prelu | PRelu
    """
    return functions.by_sign(x, x * slope).free_where(~isfinite(slope) | dropped_nan(x))


@pointwise(
    EVERY_DTYPE,
    sizes=lambda a: {"b": a, "condition": a},
    given={"condition": Given(("bool",), lambda u: u < 0.5)},
    fidelity="copies",
)
def select(a: Ball, b: Ball, condition: Ball) -> Ball:
    """`a` where `condition` holds, and elsewhere `b`. All three broadcast. Compute Library's condition of rank 1 lies
    along the outermost axis, and so has the shape `(n, 1, ...)` here.

    Bound: exact.
    Known as: NESelect | - | Where
    """
    return where(condition, a, b)


def clip_shape(x: Shape, low: float | None, high: float | None, dtype: DType) -> Shape:
    for limit in (low, high):
        if limit is not None:
            require(not math.isnan(limit), "a limit cannot be NaN")
            require_held(limit, dtype)
    return x


@pointwise(NUMBERS, span=8, infer=clip_shape)
def clip(x: Ball, *, low: float | None = None, high: float | None = None) -> Ball:
    """`min(max(x, low), high)`, so `high` wins if they cross. A limit that is left out does not apply. This is also
    ReLU6, and Compute Library's `BOUNDED_RELU` and `LU_BOUNDED_RELU`.

    Bound: exact, but for the rounding of a limit to the dtype.
    Known as: NEActivationLayer | Activation | Clip
    """
    y = x
    for limit, bounded in ((low, functions.maximum), (high, functions.minimum)):
        if limit is not None:
            y = bounded(y, limit)
    return y.free_where(isnan(x)) if x.arithmetic.declared.max_drops_nan else y
