"""Activations and normalizations."""

from math import pi, sqrt

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store, unary


def relu(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: np.where(x < 0, 0, x), x, quant)


def sigmoid(x: Array, *, quant: Quants) -> Array:
    return unary(lambda x: 1 / (1 + np.exp(-x)), x, quant)


def tanh(x: Array, *, quant: Quants) -> Array:
    return unary(np.tanh, x, quant)


def gelu(x: Array, *, approximate: str, quant: Quants) -> Array:
    from scipy.special import erfc  # slow to import

    if approximate == "tanh":
        return unary(lambda x: x / (1 + np.exp(-sqrt(8 / pi) * x * (1 + 0.044715 * x * x))), x, quant)
    return unary(lambda x: x / 2 * erfc(x / -sqrt(2)), x, quant)


def softmax(x: Array, *, axis: int, beta: float, quant: Quants) -> Array:
    scores = load(x, quant.get("x"))
    peak = scores.max(axis, keepdims=True) if beta >= 0 else scores.min(axis, keepdims=True)
    weights = np.exp((scores - peak) * beta)
    return store(weights / weights.sum(axis, keepdims=True), x.dtype, quant.get("out"))


def layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float) -> Array:
    check(x.shape[-1] > 0, "the rows are empty")
    centred = load(x) - load(x).mean(-1, keepdims=True)
    deviation = np.sqrt(np.square(centred).mean(-1, keepdims=True) + epsilon)
    return store(centred * (1 / deviation) * load(scale) + load(bias), x.dtype)
