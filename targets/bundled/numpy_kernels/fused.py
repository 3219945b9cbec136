"""The end of a convolution or a dense layer: from the sums to the output, through an activation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels import activation as curves
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, in_steps, load, requantize, store

_ACTIVATIONS: dict[str, Callable[..., Array]] = {
    "none": lambda y: y,
    "relu": lambda y: np.maximum(y, 0),
    "clip": lambda y, low, high: np.minimum(np.maximum(y, low), high),
    "leaky_relu": lambda y, alpha: curves.leaky_relu(y, alpha=alpha, quant={}),
    "sigmoid": lambda y: curves.sigmoid(y, quant={}),
    "tanh": np.tanh,
    "gelu": lambda y: curves.gelu(y, approximate="none", quant={}),
    "silu": lambda y: curves.silu(y, alpha=1.0, quant={}),
    "hard_swish": lambda y: curves.hard_swish(y, quant={}),
}


def factors(x: Array, w: Array, quant: Quants) -> tuple[Array, Array]:
    return (in_steps(x, quant["x"]), in_steps(w, quant["w"])) if quant else (load(x), load(w))


def output_stage(
    sums: Array, bias: Array | None, dtype: Any, activation: str, arguments: tuple[float, ...], quant: Quants
) -> Array:
    """The filters are along the last axis."""
    if bias is not None:
        check(bias.shape == sums.shape[-1:], "the bias needs one element for each filter")
        sums = sums + load(bias)
    if not quant:
        return store(_ACTIVATIONS[activation](sums, *arguments), dtype)
    check(activation in ("none", "relu", "clip"), "this activation needs floats")
    y = requantize(sums, quant["x"].scale * quant["w"].scale, quant["out"], dtype)
    if activation == "none":
        return y
    return y.clip(*store(_ACTIVATIONS[activation](np.array([-np.inf, np.inf]), *arguments), dtype, quant["out"]))
