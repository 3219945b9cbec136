"""Every operation in NumPy, in the precision that a real kernel works in: float32, float64 or integers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from math import pi, sqrt
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.python import Quant

Quants = Mapping[str, Quant]

DECLARATIONS = {"validates": True, "large_offsets": True}


def _check(condition: bool, complaint: str) -> None:
    """For what NumPy would let pass."""
    if not condition:
        raise ValueError(complaint)


def _along(values: Any, axis: int | None, rank: int) -> Array:
    return np.reshape(values, () if axis is None else (-1, *(1,) * (rank - axis - 1)))


def _steps(x: Array, q: Quant) -> Array:
    return np.asarray(x.astype(np.int32) - _along(q.zero_point, q.axis, x.ndim).astype(np.int32))


def _load(x: Array, q: Quant | None = None) -> Array:
    if q:
        return np.asarray(_steps(x, q).astype(np.float32) * _along(np.float32(q.scale), q.axis, x.ndim))
    return x if x.dtype.kind in "iu" or x.itemsize >= 4 else x.astype(np.float32)


def _saturate(steps: Array, q: Quant, dtype: Any) -> Array:
    shifted = np.nan_to_num(steps + _along(q.zero_point, q.axis, np.ndim(steps)))
    return np.asarray(np.clip(shifted, np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)


def _store(y: Array, dtype: Any, q: Quant | None = None) -> Array:
    if q:
        return _saturate(np.rint(y / _along(np.float32(q.scale), q.axis, np.ndim(y))), q, dtype)
    return np.asarray(y).astype(dtype)


def _requantize(sums: Array, scale: Array, q: Quant, dtype: Any) -> Array:
    """Integer sums times `scale / q.scale`, by a 31-bit fixed-point multiplier."""
    fraction, exponent = np.frexp(np.float64(scale) / q.scale)
    shift = np.minimum(31 - exponent.astype(np.int64), 62)
    product = sums.astype(np.int64) * np.rint(fraction * 2**31).astype(np.int64)
    return _saturate((product + (1 << (shift - 1))) >> shift, q, dtype)


def _unary(function: Callable[[Array], Any], x: Array, quant: Quants) -> Array:
    return _store(function(_load(x, quant.get("x"))), x.dtype, quant.get("out"))


def _binary(ufunc: np.ufunc, a: Array, b: Array, overflow: str, quant: Quants) -> Array:
    if overflow == "saturate" and a.dtype.kind in "iu" and not quant:
        wide, limits = np.int64 if a.itemsize < 4 else object, np.iinfo(a.dtype)
        return np.asarray(np.clip(ufunc(a.astype(wide), b.astype(wide)), limits.min, limits.max, dtype=wide), a.dtype)
    return _store(ufunc(_load(a, quant.get("a")), _load(b, quant.get("b"))), a.dtype, quant.get("out"))


def fill(*, shape: Shape, value: float, dtype: Any) -> Array:
    return np.full(shape, value, dtype)


def add(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return _binary(np.add, a, b, overflow, quant)


def mul(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return _binary(np.multiply, a, b, overflow, quant)


def relu(x: Array, *, quant: Quants) -> Array:
    return _unary(lambda x: np.where(x < 0, 0, x), x, quant)


def exp(x: Array, *, quant: Quants) -> Array:
    return _unary(np.exp, x, quant)


def sigmoid(x: Array, *, quant: Quants) -> Array:
    return _unary(lambda x: 1 / (1 + np.exp(-x)), x, quant)


def tanh(x: Array, *, quant: Quants) -> Array:
    return _unary(np.tanh, x, quant)


def gelu(x: Array, *, approximate: str, quant: Quants) -> Array:
    from scipy.special import erfc  # slow to import

    if approximate == "tanh":
        return _unary(lambda x: x / (1 + np.exp(-sqrt(8 / pi) * x * (1 + 0.044715 * x * x))), x, quant)
    return _unary(lambda x: x / 2 * erfc(x / -sqrt(2)), x, quant)


def matmul(a: Array, b: Array, *, quant: Quants) -> Array:
    if not quant:
        return _store(_load(a) @ _load(b), a.dtype)
    qa, qb = quant["a"], quant["b"]
    if qb.axis not in (None, b.ndim - 1):
        raise NotImplementedError("scales that vary along the summed axis")
    return _requantize(_products(_steps(a, qa), _steps(b, qb)), qa.scale * qb.scale, quant["out"], a.dtype)


def _products(a: Array, b: Array) -> Array:
    # NumPy has no fast integer product, and float64 holds these sums exactly.
    return np.asarray((a.astype(np.float64) @ b.astype(np.float64)).astype(a.dtype) if a.dtype.kind == "i" else a @ b)


def gemm(
    a: Array, b: Array, c: Array | None, *, alpha: float, beta: float, transpose_a: bool, transpose_b: bool
) -> Array:
    _check(a.ndim == b.ndim == 2, "a and b must be matrices")
    y = alpha * (_load(a.T if transpose_a else a) @ _load(b.T if transpose_b else b))
    return _store(y if c is None or beta == 0 else y + beta * np.broadcast_to(_load(c), y.shape), a.dtype)


def _taps(
    image: Array,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape = (1, 1),
    ceil_mode: bool = False,
    pad: Any = 0,
    past: Any = 0,
) -> Iterator[Array]:
    """For each place in the kernel, the pixels of an NHWC image that it meets."""
    counts, reach = [], []
    for size, taps, step, gap, before, after in zip(
        image.shape[1:3], kernel, stride, dilation, padding[::2], padding[1::2], strict=True
    ):
        _check(min(taps, step, gap) > 0 and (taps - 1) * gap < before + size + after, "the window does not fit")
        count = (size + before + after - (taps - 1) * gap - 1 + (step - 1) * ceil_mode) // step + 1
        counts.append(count - (ceil_mode and (count - 1) * step >= size + before))
        reach.append((0, step * ceil_mode))
    image = np.pad(image, [(0, 0), (padding[0], padding[1]), (padding[2], padding[3]), (0, 0)], constant_values=pad)
    image = np.pad(image, [(0, 0), *reach, (0, 0)], constant_values=past) if ceil_mode else image
    for row, column in np.ndindex(*kernel):
        yield image[:, row * dilation[0] :: stride[0], column * dilation[1] :: stride[1]][:, : counts[0], : counts[1]]


def _to_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, 1, 3)


def _from_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, 3, 1)


def conv2d(
    x: Array,
    w: Array,
    bias: Array | None,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    layout: str,
    quant: Quants,
) -> Array:
    image, weights = (_steps(x, quant["x"]), _steps(w, quant["w"])) if quant else (_load(x), _load(w))
    image, weights = _to_nhwc(image, layout), _to_nhwc(weights, layout)
    filters, height, width, channels = weights.shape
    weights = weights.reshape(groups, filters // groups, height * width, channels).transpose(2, 0, 3, 1)
    y: Any = 0 if bias is None else _load(bias)
    for pixels, tap in zip(_taps(image, (height, width), stride, padding, dilation), weights, strict=True):
        places = pixels.shape[:3]
        grouped = pixels.reshape(np.prod(places), groups, channels).swapaxes(0, 1)
        y = y + _products(grouped, tap).swapaxes(0, 1).reshape(*places, filters)
    y = _requantize(y, quant["x"].scale * quant["w"].scale, quant["out"], x.dtype) if quant else _store(y, x.dtype)
    return _from_nhwc(y, layout)


def max_pool2d(
    x: Array, *, kernel: Shape, stride: Shape, padding: Shape, ceil_mode: bool, layout: str, quant: Quants
) -> Array:
    def pool(image: Array) -> Array:
        lowest = np.iinfo(image.dtype).min if image.dtype.kind in "iu" else -np.inf
        taps = _taps(_to_nhwc(image, layout), kernel, stride, padding, ceil_mode=ceil_mode, pad=lowest, past=lowest)
        return _from_nhwc(reduce(np.maximum, taps), layout)

    return _unary(pool, x, quant)


def avg_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    quant: Quants,
) -> Array:
    image = _to_nhwc(_load(x, quant.get("x")), layout)
    sums: Any = sum(_taps(image, kernel, stride, padding, ceil_mode=ceil_mode))
    cells = sum(
        _taps(np.ones_like(image[:1, ..., :1]), kernel, stride, padding, ceil_mode=ceil_mode, pad=count_include_pad)
    )
    return _store(_from_nhwc(sums / cells, layout), x.dtype, quant.get("out"))


def softmax(x: Array, *, axis: int, beta: float, quant: Quants) -> Array:
    scores = _load(x, quant.get("x"))
    peak = scores.max(axis, keepdims=True) if beta >= 0 else scores.min(axis, keepdims=True)
    weights = np.exp((scores - peak) * beta)
    return _store(weights / weights.sum(axis, keepdims=True), x.dtype, quant.get("out"))


def layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float) -> Array:
    _check(x.shape[-1] > 0, "the rows are empty")
    centred = _load(x) - _load(x).mean(-1, keepdims=True)
    deviation = np.sqrt(np.square(centred).mean(-1, keepdims=True) + epsilon)
    return _store(centred * (1 / deviation) * _load(scale) + _load(bias), x.dtype)


def reduce_sum(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return _unary(lambda x: x.sum(axes, keepdims=keepdims), x, quant)


def reduce_max(x: Array, *, axes: Shape, keepdims: bool, quant: Quants) -> Array:
    return _unary(lambda x: x.max(axes, keepdims=keepdims), x, quant)


def argmax(x: Array, *, axis: int, quant: Quants) -> Array:
    return np.asarray(_load(x).argmax(axis), np.int64)


def top_k(x: Array, *, k: int, axis: int, largest: bool, quant: Quants) -> tuple[Array, Array]:
    _check(0 <= k <= x.shape[axis], "k is out of range")
    keys = _load(x)
    if largest:
        keys = ~keys if keys.dtype.kind in "iu" else -keys
    indices = np.moveaxis(np.moveaxis(keys, axis, -1).argsort()[..., :k], -1, axis)
    return _moved(np.take_along_axis(x, indices, axis), "x", quant), indices


def _moved(y: Array, source: str, quant: Quants) -> Array:
    return y if quant.get(source) == quant.get("out") else _store(_load(y, quant[source]), y.dtype, quant["out"])


def transpose(x: Array, *, perm: Shape, quant: Quants) -> Array:
    return _moved(x.transpose(perm), "x", quant)


def concat(tensors: Sequence[Array], *, axis: int, quant: Quants) -> Array:
    return _moved(np.concatenate(tensors, axis), "tensors", quant)


def quantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return _store(_load(x), dtype, quant["out"])


def dequantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return _store(_load(x, quant["x"]), dtype)
