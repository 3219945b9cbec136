"""Activations."""

import math
from collections.abc import Callable
from math import pi, sqrt
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT8, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.arithmetic import DIVISION_ULPS
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.functions import approximated, by_sign, erf, maximum, minimum
from kernelproof.reference.algebra.primitives import dropped_nan, isfinite, isneginf
from kernelproof.reference.operation import Extra, operation, pointwise
from kernelproof.reference.ops.elementwise import REAL, clip
from kernelproof.reference.shapes import axis_of


def _gated(x: Ball, gate: Ball) -> Ball:
    """`x` times a gate that is 0 at -inf, where kernels give either 0 or NaN."""
    return approximated(x * gate, x).free_where(isneginf(x))


@pointwise((*REAL, *FLOAT8, "int8", "int16", "int32", "int64"))
def relu(x: Ball) -> Ball:
    """The larger of `x` and 0. For the bounded forms, see `clip`.

    Bound: exact.
    Known as: NEActivationLayer | Activation | Relu
    """
    return maximum(x, 0)


@pointwise(REAL, span=4)
def leaky_relu(x: Ball, *, alpha: float = 0.01) -> Ball:
    """`alpha * x` where `x` is negative, and elsewhere `x`.

    Bound: `alpha` is rounded, and then the product. With an `alpha` of 0, `-inf` is free: a kernel may be ReLU's.
    Known as: NEActivationLayer | Activation | LeakyRelu
    """
    return by_sign(x, x * alpha).free_where(dropped_nan(x)).free_where(np.isneginf(x.value) & (alpha == 0))


@pointwise(REAL, span=4)
def elu(x: Ball, *, alpha: float = 1.0) -> Ball:
    """`alpha * (exp(x) - 1)` where `x` is negative, and elsewhere `x`.

    Bound: that of `expm1` and a product; `inference` adds `4 eps max(1, abs(alpha))` below 0.
    Known as: NEActivationLayer | Activation | Elu
    """
    negative = approximated(functions.expm1(minimum(x, 0)) * alpha, x.operand(alpha))
    return by_sign(x, negative).free_where(dropped_nan(x))


@pointwise(REAL, span=5, out_range=(0, 1))
def sigmoid(x: Ball) -> Ball:
    """`1 / (1 + exp(-x))`, which Compute Library calls `LOGISTIC`.

    Bound: 10 ULP; `inference` adds `4 eps`.
    Known as: NEActivationLayer | Activation | Sigmoid
    """
    y = functions.sigmoid(x)
    return approximated(y, y)


@pointwise(REAL, span=4, out_range=(-1, 1))
def tanh(x: Ball, *, alpha: Extra[float] = 1.0, beta: Extra[float] = 1.0) -> Ball:
    """`alpha * tanh(beta * x)`. Compute Library and Arm NN call the factors `a` and `b`.

    Bound: 5 ULP, and the rounding of each product; `inference` adds `4 eps abs(alpha)`.
    Known as: NEActivationLayer | Activation | Tanh
    """
    y = functions.tanh(x if beta == 1 else x * beta)
    y = approximated(y, y)
    return y if alpha == 1 else y * alpha


@pointwise(REAL, span=3.25)
def gelu(x: Ball, *, approximate: Literal["none", "tanh"] = "none") -> Ball:
    """`x` times the normal distribution function of `x`, or its approximation by `tanh`.

    Bound: carried through the formula; `inference` adds `4 eps max(1, abs(x))`. Free at `-inf`.
    Known as: NEActivationLayer | Activation (after 23.08) | Gelu
    """
    if approximate == "none":
        gate = erf(x * sqrt(0.5))
    else:
        z = minimum(maximum(x, -20), 20)  # tanh is 1 to every digit long before the cube overflows
        gate = functions.tanh(sqrt(2 / pi) * (z + 0.044715 * (z * z * z)))
    return approximated(0.5 * x * (1 + gate), x).free_where(isneginf(x))


@pointwise(REAL, span=6)
def softplus(x: Ball) -> Ball:
    """`log(1 + exp(x))`, without overflow. Compute Library calls it `SOFT_RELU`.

    Bound: 10 ULP; `inference` adds `4 eps max(1, abs(v))`.
    Known as: NEActivationLayer | Activation | Softplus
    """
    y = functions.softplus(x)
    return approximated(y, y)


def _silu_shape(x: Shape, alpha: float) -> Shape:
    require(alpha > 0, "alpha must be positive")
    return x


@pointwise(REAL, span=6, infer=_silu_shape)
def silu(x: Ball, *, alpha: float = 1.0) -> Ball:
    """`x * sigmoid(alpha * x)`, also called swish, for a positive `alpha`.

    Bound: carried through the formula; `inference` adds `4 eps max(1, abs(x))`. Free at `-inf`.
    Known as: NEActivationLayer | - | Swish
    """
    return _gated(x, functions.sigmoid(x if alpha == 1 else x * alpha))


@pointwise(REAL, span=6)
def mish(x: Ball) -> Ball:
    """`x * tanh(softplus(x))`.

    Bound: carried through the formula; `inference` adds `4 eps max(1, abs(x))`. Free at `-inf`.
    Known as: - | - | Mish
    """
    return _gated(x, functions.tanh(functions.softplus(x)))


def _ramp(x: Ball, alpha: float, beta: float) -> Ball:
    y = minimum(maximum(x * alpha + beta, 0), 1)
    # Kernels also clamp `x + 3`, and then divide by 6.
    y = y.widened((1 + DIVISION_ULPS) * x.arithmetic.working.eps * y.magnitude)
    fitting = np.where(y.value == 0, 0, approximated(y, y).error - y.error)  # 0 comes from the clamp, and is exact
    return y.widened(fitting).free_where(dropped_nan(x))


@pointwise(REAL, span=4, out_range=(0, 1))
def hard_sigmoid(x: Ball, *, alpha: float = 0.2, beta: float = 0.5) -> Ball:
    """`alpha * x + beta`, clipped to 0 and 1. The defaults are ONNX's; PyTorch's `alpha` is 1/6.

    Bound: carried through the formula, with a division for a product; `inference` adds `4 eps` except to 0.
    Known as: - | - | HardSigmoid
    """
    return _ramp(x, alpha, beta)


@pointwise(REAL, span=4)
def hard_swish(x: Ball) -> Ball:
    """`x * clip(x + 3, 0, 6) / 6`.

    Bound: that of `hard_sigmoid` and a product. Free at `-inf`, and where `6 x` overflows.
    Known as: NEActivationLayer | Activation | HardSwish
    """
    overflows = (x.value > x.arithmetic.working.largest / 6) & isfinite(x)
    y = x * _ramp(x, 1 / 6, 0.5)
    underflow = np.where(x.value > -3, x.arithmetic.working.tiny, 0)
    return y.widened(underflow).free_where(overflows | isneginf(x))


@pointwise(REAL, span=4)
def linear(x: Ball, *, alpha: float = 1.0, beta: float = 0.0) -> Ball:
    """`alpha * x + beta`. Compute Library and Arm NN call the constants `a` and `b`.

    Bound: the constants are rounded, and then the product and the sum, fused or not.
    Known as: NEActivationLayer | Activation | -
    """
    return x * alpha + beta


def _below_peak(x: Ball, axis: int, beta: float) -> Ball:
    """`beta * x` less its maximum. One step, since overflow to -inf is harmless here and must not free the element."""
    x = x.rounded()
    peak = (x if beta >= 0 else -x).max(axis, keepdims=True)
    score = x.exactly(beta * (x.value - (peak if beta >= 0 else -peak).value))
    working, storage = x.arithmetic.working, x.arithmetic.storage
    # A kernel that scales before it subtracts rounds at the size of x.
    error = abs(beta) * (x.error + peak.error + working.eps * x.magnitude + working.eps * peak.magnitude)
    error += 3 * working.eps * score.magnitude
    if storage and x.arithmetic.declared.narrow_intermediates:
        error += storage.eps * (abs(beta) * (x.magnitude + peak.magnitude) + 3 * score.magnitude)
    elif storage and not x.arithmetic.declared.strict:
        error += np.minimum(storage.widen(score.magnitude, 0.0), storage.eps * score.magnitude + storage.tiny)
    return score.widened(error).free_where(abs(beta) * peak.magnitude > working.largest / 2)


def _fully_masked(x: Ball, axis: int) -> Array:
    return np.asarray(isneginf(x).all(axis, keepdims=True))


def _softmax_shape(x: Shape, axis: int) -> Shape:
    require(x[axis_of(axis, len(x))], "there is nothing to normalize")
    return x


@operation(REAL, rows=lambda axis: {"x": axis}, span=4, out_range=(0, 1), separable=True, infer=_softmax_shape)
def softmax(x: Ball, *, axis: int = -1, beta: float = 1.0) -> Ball:
    """Exponentials of `beta * x`, normalized along `axis`.

    Bound: carried through the formula, which may scale before it subtracts the maximum. `inference` may store scores,
    exponentials and their sum in a 16-bit type. A row of nothing but `-inf` is free.
    Known as: NESoftmaxLayer | Softmax | Softmax
    """
    weights = functions.exp(_below_peak(x, axis, beta)).stored()
    return (weights / weights.sum(axis, keepdims=True).stored()).free_where(_fully_masked(x, axis))


@operation(REAL, rows=lambda axis: {"x": axis}, span=4, out_range=(-16, 0), separable=True, infer=_softmax_shape)
def log_softmax(x: Ball, *, axis: int = -1, beta: float = 1.0) -> Ball:
    """The logarithm of `softmax`, which stays finite where that underflows.

    Bound: as for `softmax`, and `inference` may store the sum's logarithm too.
    Known as: NELogSoftmaxLayer | LogSoftmax | LogSoftmax
    """
    scores = _below_peak(x, axis, beta)
    weights = functions.exp(scores).stored()
    logarithm = functions.log(weights.sum(axis, keepdims=True).stored())
    y = scores - approximated(logarithm, logarithm).stored()
    # The distance from the peak can overflow before `beta` brings it back.
    overflows = scores.magnitude > abs(beta) * x.arithmetic.working.largest
    return y.free_where(_fully_masked(x, axis) | overflows)


# What a convolution or a dense layer may apply to its own result.
Activation = Literal["none", "relu", "clip", "leaky_relu", "sigmoid", "tanh", "gelu", "silu", "hard_swish"]
Arguments = tuple[float, ...]

_CURVES: dict[str, Callable[..., Ball]] = {
    each.__name__: each for each in (leaky_relu, sigmoid, tanh, gelu, silu, hard_swish)
}
_ARGUMENTS = {"clip": ("low", "high"), "leaky_relu": ("alpha",)}


def require_fusable(activation: Activation, arguments: Arguments, dtype: DType) -> None:
    names = _ARGUMENTS.get(activation, ())
    require(len(arguments) == len(names), f"{activation} takes {' and '.join(names) or 'no arguments'}")
    require(activation != "clip" or not any(map(math.isnan, arguments)), "a limit cannot be NaN")
    # Libraries apply a curve to the stored sum, whose scale, if it were quantized, would be their own choice.
    fusable = dtype.kind != "quantized" or activation not in _CURVES
    require(fusable, "only relu and clip can be fused with a quantized operation")


def activated(y: Ball, activation: Activation, arguments: Arguments) -> Ball:
    keywords = dict(zip(_ARGUMENTS.get(activation, ()), arguments, strict=True))
    if activation in _CURVES:
        return _CURVES[activation](y.stored(), **keywords)
    if activation == "clip":
        return clip(y, **keywords)
    return relu(y) if activation == "relu" else y
