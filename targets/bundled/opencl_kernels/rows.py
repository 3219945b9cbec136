"""Reductions and normalizations along rows: rows.cl."""

from collections.abc import Callable, Sequence

import numpy as np

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bundled.opencl_kernels.launching import Tensor, check, each_element, each_row

__all__ = [
    *("softmax", "log_softmax", "layer_norm", "rms_norm", "reduce_sum", "reduce_mean", "reduce_max", "argmax"),
    "top_k",
]


def _softmax(logarithmic: bool) -> Callable[..., None]:
    def kernel(x: Tensor, *, axis: int, beta: float, out: Tensor) -> None:
        check(length := x.extent(axis), "the axis is empty")
        out.expect(*x.shape)
        each_row("softmax", x.size // length, x.last(axis), out.last(axis), np.int64(length), float(beta), logarithmic)

    return kernel


softmax, log_softmax = _softmax(False), _softmax(True)


def layer_norm(x: Tensor, scale: Tensor, bias: Tensor | None, *, epsilon: float, first_axis: int, out: Tensor) -> None:
    """With no bias, as in `rms_norm`, rows are not centred either."""
    (first,) = x.axes(first_axis)
    for each in filter(None, (scale, bias)):
        each.expect(*x.shape[first:])
    out.expect(*x.shape)
    check(scale.size and epsilon >= 0, "rows must not be empty, nor epsilon negative")
    settings = np.int64(scale.size), float(epsilon), bias is not None
    each_row("row_norm", x.size // scale.size, x, scale, bias or scale, out, *settings)


def rms_norm(x: Tensor, scale: Tensor, *, epsilon: float, first_axis: int, out: Tensor) -> None:
    layer_norm(x, scale, None, epsilon=epsilon, first_axis=first_axis, out=out)


def _reduced(x: Tensor, axes: Shape, keepdims: bool) -> list[int]:
    axes = x.axes(*axes)
    return [1 if axis in axes else size for axis, size in enumerate(x.shape) if keepdims or axis not in axes]


def _reduction(summing: bool, averaging: bool) -> Callable[..., None]:
    def kernel(x: Tensor, *, axes: Shape, keepdims: bool, out: Tensor) -> None:
        check(x.extent(*axes) or (summing and not averaging), "there is nothing to reduce")
        out.expect(*_reduced(x, axes, keepdims))
        each_row("reduce", out.size, x.last(*axes), out, np.int64(x.extent(*axes)), summing, averaging)

    return kernel


reduce_sum, reduce_mean, reduce_max = _reduction(True, False), _reduction(True, True), _reduction(False, False)


def argmax(x: Tensor, *, axis: int, keepdims: bool, out: Tensor) -> None:
    check(x.extent(axis), "the axis is empty")
    out.expect(*_reduced(x, (axis,), keepdims))
    each_element("top_k", out.size, x.last(axis), out, out, np.int64(x.shape[axis]), np.int64(1), True, False)


def top_k(x: Tensor, *, k: int, axis: int, largest: bool, out: Sequence[Tensor]) -> None:
    check(0 <= k <= x.extent(axis), "k is outside the axis")
    x, values, places = (each.last(axis) for each in (x, *out))
    for each in (values, places):
        each.expect(*x.shape[:-1], k)
    sizes = np.int64(x.shape[-1]), np.int64(k)
    each_element("top_k", values.size // max(k, 1), x, values, places, *sizes, largest, True)
