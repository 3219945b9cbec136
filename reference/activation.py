"""Activations and normalizations."""

from math import pi, sqrt
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT, FLOAT8, QUANTIZED
from kernelproof.core.errors import require
from kernelproof.reference import functions
from kernelproof.reference.ball import Ball
from kernelproof.reference.functions import approximated, erf, maximum, minimum
from kernelproof.reference.operation import operation
from kernelproof.reference.sums import mean, total

REAL = (*FLOAT, *QUANTIZED)


@operation((*REAL, *FLOAT8, "int8", "int16", "int32", "int64"))
def relu(x: Ball) -> Ball:
    """The larger of `x` and 0."""
    return maximum(x, 0)


@operation(REAL, span=5, out_range=(0, 1))
def sigmoid(x: Ball) -> Ball:
    """`1 / (1 + exp(-x))`."""
    y = functions.sigmoid(x)
    return approximated(y, y)


@operation(REAL, span=4, out_range=(-1, 1))
def tanh(x: Ball) -> Ball:
    """The hyperbolic tangent."""
    y = functions.tanh(x)
    return approximated(y, y)


@operation(REAL, span=3.25)
def gelu(x: Ball, *, approximate: Literal["none", "tanh"] = "none") -> Ball:
    """`x` times the normal distribution function of `x`, or its approximation by `tanh`."""
    if approximate == "none":
        gate = erf(x * sqrt(0.5))
    else:
        z = minimum(maximum(x, -20), 20)  # tanh is 1 to every digit long before the cube overflows
        gate = functions.tanh(sqrt(2 / pi) * (z + 0.044715 * (z * z * z)))
    return approximated(0.5 * x * (1 + gate), x).free_where(x.value == -np.inf)


def _below_peak(x: Ball, axis: int, beta: float) -> Ball:
    """`beta * x` less its maximum. One step, since overflow to -inf is harmless here and must not free the element."""
    x = x.rounded()
    peak = (x if beta >= 0 else -x).max(axis, keepdims=True)
    score = Ball(beta * (x.value - (peak.value if beta >= 0 else -peak.value)), 0.0, x.arithmetic)
    working, storage = x.arithmetic.working, x.arithmetic.storage
    # A kernel that scales before it subtracts rounds at the size of x.
    error = abs(beta) * (x.error + peak.error + working.eps * x.magnitude + working.eps * peak.magnitude)
    error += 3 * working.eps * score.magnitude
    if storage and x.arithmetic.declared.narrow_intermediates:
        error += storage.eps * (abs(beta) * (x.magnitude + peak.magnitude) + 3 * score.magnitude)
    elif storage and not x.arithmetic.declared.strict:
        error += np.minimum(storage.widen(score.magnitude, 0.0), storage.eps * score.magnitude + storage.tiny)
    return score.widened(error).free_where(abs(beta) * peak.magnitude > working.largest / 2)


@operation(REAL, rows=lambda axis: {"x": axis}, span=4, out_range=(0, 1))
def softmax(x: Ball, *, axis: int = -1, beta: float = 1.0) -> Ball:
    """Exponentials of `beta * x`, normalized along `axis`."""
    weights = functions.exp(_below_peak(x, axis, beta)).stored()
    fully_masked = (x.value == -np.inf).all(axis, keepdims=True)
    return (weights / total(weights, axis, keepdims=True).stored()).free_where(fully_masked)


@operation(sizes=lambda x: {"scale": x[-1:], "bias": x[-1:]}, rows=lambda: {"x": -1}, weight="scale", bias="bias")
def layer_norm(x: Ball, scale: Ball, bias: Ball, *, epsilon: float = 1e-5) -> Ball:
    """Each row along the last axis, brought to mean 0 and variance 1, then scaled and shifted."""
    require(x.ndim and x.shape[-1] and scale.shape == bias.shape == x.shape[-1:], "scale and bias must match the rows")
    centre = mean(x, -1).rounded()  # complete before it is subtracted: x is no term of its sum
    centred = x - centre
    variance = mean(centred * centred, -1)
    # Folded into `x * a + b`, the subtraction rounds at the size of x.
    working, size = x.arithmetic.working, x.magnitude + centre.magnitude
    deviation = functions.sqrt(variance.rounded() + epsilon)
    y = (centred.widened(2 * working.eps * size) / deviation * scale + bias).through(working)
    # That form's `a`, the scale over the deviation, and its two products can each leave the range of the type.
    reach = np.abs(scale.value) / np.maximum(deviation.value - deviation.error, 0) * np.maximum(size, 1)
    return y.widened(working.tiny * size).free_where(reach + bias.magnitude > working.largest)
