"""The activation that a convolution or a dense layer may apply to its own result."""

from collections.abc import Callable
from typing import Literal

from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.ops.activation import gelu, hard_swish, leaky_relu, relu, sigmoid, silu, tanh
from kernelproof.reference.ops.elementwise import clip

Activation = Literal["none", "relu", "clip", "leaky_relu", "sigmoid", "tanh", "gelu", "silu", "hard_swish"]
Arguments = tuple[float, ...]

_CURVES: dict[str, Callable[..., Ball]] = {
    each.__name__: each for each in (leaky_relu, sigmoid, tanh, gelu, silu, hard_swish)
}
_ARGUMENTS = {"clip": ("low", "high"), "leaky_relu": ("alpha",)}


def activated(y: Ball, activation: Activation, arguments: Arguments, quantized: bool) -> Ball:
    names = _ARGUMENTS.get(activation, ())
    require(len(arguments) == len(names), f"{activation} takes {' and '.join(names) or 'no arguments'}")
    keywords = dict(zip(names, arguments, strict=True))
    if activation in _CURVES:
        # Libraries apply these to the stored sum, whose scale, if it were quantized, would be their own choice.
        require(not quantized, "only relu and clip can be fused with a quantized operation")
        return _CURVES[activation](y.stored(), **keywords)
    return y if activation == "none" else relu(y) if activation == "relu" else clip(y, **keywords)


def require_scales_along(w: Ball, axis: int) -> None:
    quantization = w.source.quantization if w.source is not None else None
    require(not quantization or quantization.axis in (None, axis), f"the weights' scales must lie along axis {axis}")
