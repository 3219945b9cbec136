"""MindSpore Lite's converter and CPU runtime, on ONNX models. Option: `python`, an interpreter that has the library."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges._onnx import Value, fixed, in_layout, op, pads
from kernelproof.targets.bridges.mindspore_lite import runtime

Build = Callable[..., Any]

DETAILS = runtime.DETAILS
DECLARATIONS = {"conv2d": {"transforms": True}}  # it picks Winograd's algorithm for square kernels
DTYPES = ["float32"]  # the converter turns float16 into this


def _named(names: str, adapt: Build) -> dict[str, Build]:
    """Operations that are called as in ONNX, or are given as `ours:Theirs`."""
    pairs = (name.partition(":") for name in names.split())
    return {ours: adapt(getattr(op, theirs or ours.title().replace("_", ""))) for ours, _, theirs in pairs}


def _reduction(kind: Build) -> Build:
    def build(x: Array, *, axes: Shape, keepdims: bool) -> Any:
        only(axes, "no axes would mean all of them")
        return kind(x, axes=axes, keepdims=keepdims)

    return build


def _softmax(kind: Build) -> Build:
    def build(x: Array, *, axis: int) -> Any:
        only(x.ndim <= 5, "softmax takes at most 5 axes")
        return kind(x, axis=axis)

    return build


def _conv2d(x: Array, w: Array, bias: Any, *, stride: Shape, padding: Shape, layout: str, **rest: Any) -> Value:
    filters = w if layout == "NCHW" else np.moveaxis(w, -1, 1)
    window = {
        "kernel_shape": filters.shape[2:],
        "strides": stride,
        "pads": pads(padding),
        "dilations": rest["dilation"],
    }
    return in_layout(
        layout, x, lambda image: op.Conv(image, fixed(filters), fixed(bias), group=rest["groups"], **window)
    )


def _depthwise_conv2d(
    x: Array, w: Array, bias: Any, *, stride: Shape, padding: Shape, dilation: Shape, layout: str
) -> Value:
    w, groups = (w, x.shape[1]) if layout == "NCHW" else (w.swapaxes(0, 3), x.shape[3])
    return _conv2d(x, w, bias, stride=stride, padding=padding, dilation=dilation, groups=groups, layout=layout)


def _pool(kind: Build, x: Array, *, kernel: Shape, stride: Shape, padding: Shape, layout: str, **rest: Any) -> Value:
    window = {"kernel_shape": kernel, "strides": stride, "pads": pads(padding)}
    return in_layout(layout, x, lambda image: kind(image, **window, **rest))


TABLE: dict[str, Build] = {
    **_named(
        "abs ceil cos erf exp floor log neg reciprocal round sin sqrt relu sigmoid tanh softplus",
        lambda kind: lambda x: kind(x),
    ),
    **_named("add sub mul div maximum:Max minimum:Min equal greater less", lambda kind: lambda a, b: kind(a, b)),
    **_named("elu leaky_relu", lambda kind: lambda x, *, alpha: kind(x, alpha=alpha)),
    **_named("softmax log_softmax", _softmax),
    **_named("reduce_sum reduce_mean reduce_max reduce_min", _reduction),
    "transpose": lambda x, *, perm: op.Transpose(x, perm=[axis % x.ndim for axis in perm]),
    "concat": lambda tensors, *, axis: op.Concat(*tensors, axis=axis),
    "matmul": lambda a, b: op.MatMul(a, fixed(b) if b.ndim == 2 else b),
    "conv2d": _conv2d,
    "depthwise_conv2d": _depthwise_conv2d,
    "max_pool2d": lambda x, **window: _pool(op.MaxPool, x, **window),
    "avg_pool2d": lambda x, **window: _pool(op.AveragePool, x, **window),
}

__all__ = [*TABLE]
globals().update({name: runtime.as_kernel(build) for name, build in TABLE.items()})
