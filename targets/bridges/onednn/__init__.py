"""oneDNN 3, on the CPU, in floating point. Options: `library` and `threads`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges.onednn.primitives import (
    BIAS,
    DST,
    MEAN,
    SCALE,
    SHIFT,
    SRC,
    SRC_1,
    TYPES,
    VARIANCE,
    VERSION,
    WEIGHTS,
    reorder,
    run,
)

DETAILS = {"version": VERSION}
DTYPES = [*TYPES]
INFERENCE, DIRECT, GIVEN_STATISTICS, SCALED, SHIFTED = 0x60, 1, 1, 2, 4
Kernel = Callable[..., None]


def _eltwise(algorithm: int, x: Array, out: Array, alpha: float = 0, beta: float = 0) -> None:
    run("eltwise_forward", [INFERENCE, algorithm, x, out, float(alpha), float(beta)], {SRC: x, DST: out})


def _unary(algorithm: int, alpha: float = 0, beta: float = 0) -> Kernel:
    return lambda x, *, out: _eltwise(algorithm, x, out, alpha, beta)


def _ranked(like: Array, *tensors: Array) -> list[Array]:
    return [each[(None,) * (like.ndim - each.ndim) + (...,)] for each in tensors]


def _binary(algorithm: int) -> Kernel:
    def kernel(a: Array, b: Array, *, out: Array) -> None:
        a, b = _ranked(out, a, b)
        run("binary", [algorithm, a, b, out], {SRC: a, SRC_1: b, DST: out})

    return kernel


def _reduction(algorithm: int) -> Kernel:
    def kernel(x: Array, *, axes: tuple[int, ...], keepdims: bool, out: Array) -> None:
        out = out if keepdims else np.expand_dims(out, axes)
        run("reduction", [algorithm, x, out, 0.0, 0.0], {SRC: x, DST: out})

    return kernel


def _softmax(algorithm: int) -> Kernel:
    return lambda x, *, axis, out: run(
        "softmax_forward", [INFERENCE, algorithm, x, out, axis % x.ndim], {SRC: x, DST: out}
    )


def _channels_first(layout: str, *tensors: Array) -> list[Array]:
    return [np.moveaxis(each, -1, 1) if layout == "NHWC" else each for each in tensors]


def _gaps(dilation: Any) -> tuple[int, ...]:
    return tuple(each - 1 for each in dilation)


def _convolve(
    x: Array, w: Array, bias: Any, *, stride: Any, padding: Any, dilation: Any, groups: int, layout: str, out: Array
) -> None:
    x, w, out = _channels_first(layout, x, w, out)
    w = w.reshape(groups, len(w) // groups, *w.shape[1:]) if groups > 1 else w
    arguments = [INFERENCE, DIRECT, x, w, bias, out, stride, _gaps(dilation), padding[::2], padding[1::2]]
    run("convolution_forward", arguments, {SRC: x, WEIGHTS: w, BIAS: bias, DST: out}, (SRC, WEIGHTS, DST))


def _pool(
    algorithm: int, x: Array, out: Array, kernel: Any, stride: Any, padding: Any, dilations: Any, layout: str
) -> None:
    x, out = _channels_first(layout, x, out)
    arguments = [INFERENCE, algorithm, x, out, stride, kernel, _gaps(dilations), padding[::2], padding[1::2]]
    run("pooling_forward", arguments, {SRC: x, DST: out})


def _max_pool(x: Array, *, kernel: Any, stride: Any, padding: Any, dilations: Any, layout: str, out: Array) -> None:
    _pool(0x1FF, x, out, kernel, stride, padding, dilations, layout)


def _avg_pool(
    x: Array,
    *,
    kernel: Any,
    stride: Any,
    padding: Any,
    dilations: Any,
    count_include_pad: bool,
    layout: str,
    out: Array,
) -> None:
    _pool(0x2FF if count_include_pad else 0x3FF, x, out, kernel, stride, padding, dilations, layout)


def _matmul(a: Array, b: Array, *, out: Array) -> None:
    a, b = _ranked(out, a, b)
    run("matmul", [a, b, None, out], {SRC: a, WEIGHTS: b, DST: out})


def _fully_connected(x: Array, w: Array, bias: Any, *, weights: str, out: Array) -> None:
    only(x.ndim == 2, "an inner product takes rows")
    w = w.T if weights == "KN" else w
    run(
        "inner_product_forward",
        [INFERENCE, x, w, bias, out],
        {SRC: x, WEIGHTS: w, BIAS: bias, DST: out},
        (SRC, WEIGHTS, DST),
    )


def _parameters(*tensors: Any) -> None:
    fit = (each is None or (each.dtype == np.float32 and each.ndim == 1 and each.flags.contiguous) for each in tensors)
    only(all(fit), "scales, biases and statistics are dense vectors of float32")


def _layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float, out: Array) -> None:
    _parameters(scale, bias)
    only(scale.shape == bias.shape == x.shape[-1:], "scales and biases do not broadcast")
    arguments = [INFERENCE, x, out, None, epsilon, SCALED | SHIFTED]
    run("layer_normalization_forward", arguments, {SRC: x, DST: out, SCALE: scale, SHIFT: bias})


def _batch_norm(
    x: Array, mean: Array, variance: Array, scale: Any, bias: Any, *, epsilon: float, layout: str, out: Array
) -> None:
    _parameters(mean, variance, scale, bias)
    x, out = _channels_first(layout, x, out)
    flags = GIVEN_STATISTICS | SCALED * (scale is not None) | SHIFTED * (bias is not None)
    tensors = {SRC: x, DST: out, MEAN: mean, VARIANCE: variance, SCALE: scale, SHIFT: bias}
    run("batch_normalization_forward", [INFERENCE, x, out, epsilon, flags], tensors)


def _clip(x: Array, *, low: float | None, high: float | None, out: Array) -> None:
    _eltwise(0x2F, x, out, -np.inf if low is None else low, np.inf if high is None else high)


# The numbers are those of dnnl_alg_kind_t.
_KERNELS: dict[str, Kernel] = {
    "relu": _unary(0x20),
    "leaky_relu": lambda x, *, alpha, out: _eltwise(0x20, x, out, alpha),
    "tanh": _unary(0x21),
    "elu": lambda x, *, alpha, out: _eltwise(0x22, x, out, alpha),
    "square": _unary(0x23),
    "abs": _unary(0x24),
    "sqrt": _unary(0x25),
    "linear": lambda x, *, alpha, beta, out: _eltwise(0x26, x, out, alpha, beta),
    "softplus": _unary(0x27, 1),
    "hard_sigmoid": lambda x, *, alpha, beta, out: _eltwise(0x28, x, out, alpha, beta),
    "sigmoid": _unary(0x29),
    "exp": _unary(0x2A),
    "gelu": lambda x, *, approximate, out: _eltwise(0x2B if approximate == "tanh" else 0x31, x, out),
    "silu": lambda x, *, alpha, out: _eltwise(0x2C, x, out, alpha),
    "log": _unary(0x2D),
    "clip": _clip,
    "round": _unary(0x32),
    "mish": _unary(0x33),
    "hard_swish": _unary(0x34, 1 / 6, 0.5),
    **{op: _binary(0x1FFF0 + at) for at, op in enumerate(("add", "mul", "maximum", "minimum", "div", "sub"))},
    **{f"reduce_{op}": _reduction(0x2FFF2 + at) for at, op in enumerate(("max", "min", "sum", "prod", "mean"))},
    "softmax": _softmax(0x30000),
    "log_softmax": _softmax(0x30001),
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), _convolve),
    **dict.fromkeys(("max_pool2d", "max_pool3d"), _max_pool),
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), _avg_pool),
    "matmul": _matmul,
    "fully_connected": _fully_connected,
    "layer_norm": _layer_norm,
    "batch_norm": _batch_norm,
    "transpose": lambda x, *, perm, out: reorder(x.transpose(perm), out),
    "cast": lambda x, *, dtype, out: reorder(x, out),
}
__all__ = [*_KERNELS]
globals().update(_KERNELS)
