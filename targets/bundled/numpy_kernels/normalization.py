"""Normalizations."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store, unary
from kernelproof.targets.python import Quant


def _standardized(x: Array, axes: Shape, epsilon: float) -> Array:
    check(
        axes != () and all(x.shape[axis] for axis in axes) and epsilon >= 0,
        "the rows are empty, or epsilon is negative",
    )
    centred = x - x.mean(axes, keepdims=True)
    return np.asarray(centred * (1 / np.sqrt(np.square(centred).mean(axes, keepdims=True) + epsilon)))


def _trailing(x: Array, axis: int, *parameters: Array) -> Shape:
    check(all(each.shape == x.shape[axis:] for each in parameters), "scale or bias does not match the rows")
    return tuple(range(normalize_axis_index(axis, x.ndim), x.ndim))


def _channels_last(x: Array, layout: str, *vectors: Array | None) -> Array:
    moved = np.moveaxis(load(x), 1 if layout == "NCHW" else -1, -1)
    check(x.ndim > 1 and all(each is None or each.shape == moved.shape[-1:] for each in vectors), "channels differ")
    return moved


def _restored(y: Array, like: Array, layout: str, q: Quant | None = None) -> Array:
    return store(np.moveaxis(y, -1, 1 if layout == "NCHW" else -1), like.dtype, q)


def batch_norm(
    x: Array,
    mean: Array,
    variance: Array,
    scale: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float,
    layout: str,
    low: float | None,
    high: float | None,
    quant: Quants,
) -> Array:
    check(epsilon >= 0, "epsilon is negative")
    y = _channels_last(load(x, quant.get("x")), layout, mean, variance, scale, bias)
    gain = 1 if scale is None else load(scale, quant.get("scale"))
    shift = 0 if bias is None else load(bias, quant.get("bias"))
    factor = gain / np.sqrt(load(variance, quant.get("variance")) + epsilon)
    y = y * factor + (shift - load(mean, quant.get("mean")) * factor)
    return _restored(np.clip(y, low, high), x, layout, quant.get("out"))


def layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float, first_axis: int) -> Array:
    return store(
        _standardized(load(x), _trailing(x, first_axis, scale, bias), epsilon) * load(scale) + load(bias), x.dtype
    )


def rms_norm(x: Array, scale: Array, *, epsilon: float, first_axis: int) -> Array:
    check(scale.size > 0 and epsilon >= 0, "the rows are empty, or epsilon is negative")
    inverse = 1 / np.sqrt(np.square(load(x)).mean(_trailing(x, first_axis, scale), keepdims=True) + epsilon)
    return store(load(x) * (inverse * load(scale)), x.dtype)


def group_norm(x: Array, scale: Array, bias: Array, *, groups: int, epsilon: float, layout: str) -> Array:
    y = _channels_last(x, layout, scale, bias)
    check(groups > 0 and len(scale) % groups == 0, "groups do not divide the channels")
    grouped = y.reshape(len(y), int(np.prod(y.shape[1:-1])), groups, len(scale) // groups)
    return _restored(_standardized(grouped, (1, 3), epsilon).reshape(y.shape) * load(scale) + load(bias), x, layout)


def instance_norm(x: Array, scale: Array, bias: Array, *, epsilon: float, layout: str) -> Array:
    y = _standardized(_channels_last(x, layout, scale, bias), tuple(range(1, x.ndim - 1)), epsilon)
    return _restored(y * load(scale) + load(bias), x, layout)


def mean_stddev_norm(x: Array, *, axes: Shape, epsilon: float, quant: Quants) -> Array:
    return unary(lambda x: _standardized(x, axes, epsilon), x, quant)


def l2_normalize(x: Array, *, axis: int, epsilon: float, quant: Quants) -> Array:
    check(x.shape[axis] > 0 and epsilon >= 0, "the rows are empty, or epsilon is negative")
    return unary(lambda x: x * (1 / np.sqrt(np.square(x).sum(axis, keepdims=True).clip(epsilon))), x, quant)


def local_response_norm(
    x: Array,
    *,
    size: int,
    alpha: float,
    beta: float,
    kappa: float,
    scaled: bool,
    region: str,
    layout: str,
    quant: Quants,
) -> Array:
    axes = {"channels": [-1], "width": [-2], "plane": [-2, -3]}[region]
    check(size > 0 and kappa > 0 and alpha >= 0 and x.ndim > -min(axes), "the window or its constants are invalid")
    y = _channels_last(load(x, quant.get("x")), layout)
    sums: Any = np.square(y)
    for axis in axes:
        terms, sums = np.moveaxis(sums, axis, 0), np.zeros_like(y)
        for shift in range(max(-((size - 1) // 2), -len(terms)), min(size // 2, len(terms)) + 1):
            start, stop = max(-shift, 0), len(terms) - max(shift, 0)
            np.moveaxis(sums, axis, 0)[start:stop] += terms[start + shift : stop + shift]
    return _restored(
        y * (kappa + alpha / (size ** len(axes) if scaled else 1) * sums) ** -beta, x, layout, quant.get("out")
    )
