"""Activations."""

from math import pi, sqrt

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store, unary


def relu(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: np.where(x < 0, 0, x), x, quant)


def sigmoid(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: 1 / (1 + np.exp(-x)), x, quant)


def tanh(x: Array, *, alpha: float, beta: float, quant: Quants) -> Array:
    return unary(lambda x: np.tanh(x * beta) * alpha, x, quant)


def leaky_relu(x: Array, *, alpha: float, quant: Quants) -> Array:
    return unary(lambda x: np.maximum(x, 0) + alpha * np.minimum(x, 0), x, quant)


def elu(x: Array, *, alpha: float, quant: Quants) -> Array:
    return unary(lambda x: np.where(x >= 0, x, alpha * np.expm1(x)), x, quant)


def softplus(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))), x, quant)


def silu(x: Array, *, alpha: float, quant: Quants) -> Array:
    check(alpha > 0, "alpha is not positive")
    return unary(lambda x: x / (1 + np.exp(-alpha * x)), x, quant)


def mish(x: Array, *, quant: Quants) -> Array:
    def rational(x: Array) -> Array:
        power = np.exp(np.minimum(x, 30))
        return np.asarray(x * (power * (power + 2) / (power * (power + 2) + 2)))

    return unary(rational, x, quant)


def hard_sigmoid(x: Array, *, alpha: float, beta: float, quant: Quants) -> Array:
    return unary(lambda x: np.clip(x * alpha + beta, 0, 1), x, quant)


def hard_swish(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: x * np.clip(x + 3, 0, 6) / 6, x, quant)


def linear(x: Array, *, alpha: float, beta: float, quant: Quants) -> Array:
    return unary(lambda x: beta + alpha * x, x, quant)


def gelu(x: Array, *, approximate: str, quant: Quants) -> Array:
    from scipy.special import erfc  # slow to import

    if approximate == "tanh":
        return unary(lambda x: x / (1 + np.exp(-sqrt(8 / pi) * x * (1 + 0.044715 * x * x))), x, quant)
    return unary(lambda x: x / 2 * erfc(x / -sqrt(2)), x, quant)


def _scores(x: Array, axis: int, beta: float) -> Array:
    peak = x.max(axis, keepdims=True) if beta >= 0 else x.min(axis, keepdims=True)
    return np.asarray((x - peak) * beta)


def softmax(x: Array, *, axis: int, beta: float, quant: Quants) -> Array:
    weights = np.exp(_scores(load(x, quant.get("x")), axis, beta))
    return store(weights / weights.sum(axis, keepdims=True), x.dtype, quant.get("out"))


def log_softmax(x: Array, *, axis: int, beta: float, quant: Quants) -> Array:
    scores = _scores(load(x, quant.get("x")), axis, beta)
    return store(scores - np.log(np.exp(scores).sum(axis, keepdims=True)), x.dtype, quant.get("out"))
