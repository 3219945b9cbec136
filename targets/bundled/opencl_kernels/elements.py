"""Operations on each element: elements.cl."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.targets.bundled.opencl_kernels.launching import Tensor, check, constant, each_element

__all__ = [
    *("relu", "sqrt", "rsqrt", "exp", "log", "erf", "sigmoid", "tanh", "hard_swish", "abs_", "neg", "clip"),
    *("leaky_relu", "silu", "gelu", "quantize", "dequantize", "requantize", "cast", "add", "sub", "mul", "div", "pow_"),
    *("minimum", "maximum", "equal", "batch_norm"),
]

# In the order of the enums of elements.cl.
FUNCTIONS = ["none", "relu", "clip", "abs", "neg", "sqrt", "rsqrt", "exp", "log", "erf", "sigmoid", "tanh", "gelu"]
FUNCTIONS += ["gelu_by_tanh", "leaky_relu", "silu", "hard_swish"]
OPERATORS = ["add", "sub", "mul", "div", "pow", "minimum", "maximum", "equal"]
ROUNDINGS = ["zero", "half_even", "half_away", "half_up"]


def unary(function: str, x: Tensor, out: Tensor, alpha: float = 0, beta: float = 0, overflow: str = "wrap") -> None:
    """In row-major order, so the shapes may differ."""
    check(x.size == out.size, "the output has another number of elements")
    constants = x.scalar(alpha), x.scalar(beta)
    each_element("unary", out.size, x, out, FUNCTIONS.index(function), *constants, overflow == "saturate")


def _plain(function: str) -> Callable[..., None]:
    def kernel(x: Tensor, *, out: Tensor) -> None:
        unary(function, x, out)

    return kernel


relu, sqrt, rsqrt, exp, log, erf = map(_plain, ("relu", "sqrt", "rsqrt", "exp", "log", "erf"))
sigmoid, tanh, hard_swish = map(_plain, ("sigmoid", "tanh", "hard_swish"))


def abs_(x: Tensor, *, overflow: str, out: Tensor) -> None:
    unary("abs", x, out, overflow=overflow)


def neg(x: Tensor, *, overflow: str, out: Tensor) -> None:
    unary("neg", x, out, overflow=overflow)


def _limits(x: Tensor, low: float | None, high: float | None) -> tuple[float, float]:
    check(low == low and high == high, "a limit is NaN")
    return x.limits[0] if low is None else low, x.limits[1] if high is None else high


def clip(x: Tensor, *, low: float | None, high: float | None, out: Tensor) -> None:
    unary("clip", x, out, *_limits(x, low, high))


def leaky_relu(x: Tensor, *, alpha: float, out: Tensor) -> None:
    unary("leaky_relu", x, out, alpha)


def silu(x: Tensor, *, alpha: float, out: Tensor) -> None:
    check(alpha > 0, "alpha must be positive")
    unary("silu", x, out, alpha)


def gelu(x: Tensor, *, approximate: str, out: Tensor) -> None:
    unary("gelu_by_tanh" if approximate == "tanh" else "gelu", x, out)


def quantize(x: Tensor, *, dtype: Any, out: Tensor) -> None:
    unary("none", x, out)


dequantize = requantize = quantize


def cast(x: Tensor, *, overflow: str, rounding: str, dtype: Any, out: Tensor) -> None:
    out.expect(*x.shape)
    each_element("cast", out.size, x, out, overflow == "saturate", ROUNDINGS.index(rounding), real=True)


def broadcast(out: Tensor, *operands: Tensor) -> list[Tensor]:
    out.expect(*np.broadcast_shapes(*(each.shape for each in operands)))
    return [each.spread(out.shape) for each in operands]


def _binary(operator: str) -> tuple[Callable[..., None], Callable[..., None]]:
    """The kernel with `overflow`, and the one without."""

    def overflowing(a: Tensor, b: Tensor, *, overflow: str, out: Tensor) -> None:
        each_element("binary", out.size, *broadcast(out, a, b), out, OPERATORS.index(operator), overflow == "saturate")

    def plain(a: Tensor, b: Tensor, *, out: Tensor) -> None:
        overflowing(a, b, overflow="wrap", out=out)

    return overflowing, plain


add, sub, mul = (_binary(operator)[0] for operator in OPERATORS[:3])
div, pow_, minimum, maximum, equal = (_binary(operator)[1] for operator in OPERATORS[3:])


def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    *,
    epsilon: float,
    layout: str,
    low: float | None,
    high: float | None,
    out: Tensor,
) -> None:
    check(len(x.shape) > 1 and epsilon >= 0, "x needs channels, and epsilon must not be negative")
    out.expect(*x.shape)
    x, out = (each.last(1) if layout == "NCHW" else each for each in (x, out))
    for vector in filter(None, (mean, variance, scale, bias)):
        vector.expect(x.shape[-1])
    operands = broadcast(out, x, mean, variance, scale or constant(1), bias or constant(0))
    each_element("batch_norm", out.size, *operands, out, *map(float, (epsilon, *_limits(x, low, high))))
