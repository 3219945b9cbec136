"""Every operation on an OpenCL device. This side only arranges views and launches kernels.cl."""

from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path
from struct import pack
from typing import Any, NamedTuple

import numpy as np

from kernelproof.core.dtypes import MAX_RANK, Array, Shape
from kernelproof.targets.opencl import OpenCLProgram
from kernelproof.targets.python import Quant
from kernelproof.targets.views import allocation

Quants = Mapping[str, Quant]

GROUP, TILE = 32, 8  # fixed, since PoCL compiles again for each work-group size
TYPES = ["float32", "float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
TYPES += [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
TYPE_CODES = {np.dtype(name): code for code, name in enumerate(TYPES)} | {np.dtype(bool): TYPES.index("uint8")}
COPY, RELU, EXP, SIGMOID, TANH, GELU, GELU_BY_TANH = range(7)


def _build(work: str) -> OpenCLProgram:
    flags = f"-DT={work} -DGROUP={GROUP} -DTILE={TILE}" + " -DINTEGER" * (work == "long")
    return OpenCLProgram(Path(__file__).with_name("kernels.cl"), flags)


PROGRAMS: dict[Any, OpenCLProgram] = {np.float32: _build("float"), np.int64: _build("long")}
if PROGRAMS[np.float32].device.double_fp_config:
    PROGRAMS[np.float64] = _build("double")
DETAILS = {"device": PROGRAMS[np.float32].device_name}


class _Tensor(NamedTuple):
    array: Array
    quant: Quant | None = None
    order: Sequence[int] | None = None  # the axes as the kernel should see them


def _arguments(tensor: _Tensor) -> tuple[Array, Array]:
    """A TENSOR of kernels.cl."""
    array, quant, order = tensor
    scales, zero_points, axis = (quant.scale, quant.zero_point, quant.axis) if quant else (1, 0, None)
    if order is not None:
        array, axis = (
            array.transpose(order),
            None if axis is None else [each % array.ndim for each in order].index(axis),
        )
    memory, first = allocation(array)
    spare = (0,) * (MAX_RANK - array.ndim)
    fields = (
        TYPE_CODES[array.dtype],
        array.ndim,
        first,
        -1 if axis is None else axis,
        *array.shape,
        *spare,
        *array.strides,
        *spare,
    )
    affine = b"".join(pack("fi", *pair) for pair in zip(np.ravel(scales), np.ravel(zero_points), strict=True))
    return memory, np.frombuffer(pack("20q", *fields) + affine + bytes(8), np.uint8)


def _work(tensor: _Tensor) -> Any:
    if tensor.array.dtype.kind in "iub" and not tensor.quant:
        return np.int64
    if tensor.array.dtype == np.float64 and np.float64 not in PROGRAMS:
        raise NotImplementedError("the device has no float64")
    return np.float64 if tensor.array.dtype == np.float64 else np.float32


def _launch(name: str, items: Shape, group: Shape, *arguments: Any) -> None:
    """Covers `items` with whole groups. The first tensor decides the working type, in which floats pass."""
    work = _work(next(each for each in arguments if isinstance(each, _Tensor)))
    flat = [
        part
        for each in arguments
        for part in (_arguments(each) if isinstance(each, _Tensor) else [work(each) if type(each) is float else each])
    ]
    PROGRAMS[work].launch(name, [size + -size % step for size, step in zip(items, group, strict=True)], group, *flat)


def _each(name: str, count: int, *arguments: Any) -> None:
    _launch(name, (count,), (GROUP,), np.int64(count), *arguments)


def _each_row(name: str, rows: int, *arguments: Any) -> None:
    _launch(name, (rows * GROUP,), (GROUP,), *arguments)


def _vector(values: Shape) -> np.void:
    return np.void(pack(f"{len(values)}i", *values))


def _last(x: Array, *axes: int) -> list[int]:
    return [*(axis for axis in range(x.ndim) if axis not in axes and axis - x.ndim not in axes), *axes]


def _nchw(layout: str) -> Shape:
    return (0, 3, 1, 2) if layout == "NHWC" else (0, 1, 2, 3)


def _spread(x: Array, quant: Quant | None, shape: Shape) -> _Tensor:
    if quant and quant.axis is not None:
        axis = quant.axis + len(shape) - x.ndim
        quant = Quant(np.broadcast_to(quant.scale, shape[axis]), np.broadcast_to(quant.zero_point, shape[axis]), axis)
    return _Tensor(np.broadcast_to(x, shape), quant)


def _unary(function: int, x: Array, out: Array, quant: Quants, name: str = "x") -> None:
    _each("unary", out.size, _Tensor(x, quant.get(name)), _Tensor(out, quant.get("out")), function)


def relu(x: Array, *, out: Array, quant: Quants) -> None:
    _unary(RELU, x, out, quant)


def exp(x: Array, *, out: Array, quant: Quants) -> None:
    _unary(EXP, x, out, quant)


def sigmoid(x: Array, *, out: Array, quant: Quants) -> None:
    _unary(SIGMOID, x, out, quant)


def tanh(x: Array, *, out: Array, quant: Quants) -> None:
    _unary(TANH, x, out, quant)


def gelu(x: Array, *, approximate: str, out: Array, quant: Quants) -> None:
    _unary(GELU_BY_TANH if approximate == "tanh" else GELU, x, out, quant)


def quantize(x: Array, *, dtype: Any, out: Array, quant: Quants) -> None:
    _unary(COPY, x, out, quant)


dequantize = quantize


def transpose(x: Array, *, perm: Shape, out: Array, quant: Quants) -> None:
    _unary(COPY, x.transpose(perm), out, quant)


def concat(tensors: Sequence[Array], *, axis: int, out: Array, quant: Quants) -> None:
    ends = np.cumsum([x.shape[axis] for x in tensors])
    for x, window in zip(tensors, np.split(out, ends[:-1], axis), strict=True):
        _unary(COPY, x, window, quant, "tensors")


def fill(*, shape: Shape, value: float, dtype: Any, out: Array) -> None:
    integral = _work(_Tensor(out)) is np.int64
    _each("fill", out.size, _Tensor(out), np.uint64(int(value) % 2**64) if integral else float(value))


def _binary(multiplying: bool, a: Array, b: Array, overflow: str, out: Array, quant: Quants) -> None:
    tensors = (_spread(x, quant.get(name), out.shape) for name, x in (("a", a), ("b", b)))
    _each("binary", out.size, *tensors, _Tensor(out, quant.get("out")), multiplying, overflow == "saturate")


def add(a: Array, b: Array, *, overflow: str, out: Array, quant: Quants) -> None:
    _binary(False, a, b, overflow, out, quant)


def mul(a: Array, b: Array, *, overflow: str, out: Array, quant: Quants) -> None:
    _binary(True, a, b, overflow, out, quant)


def _product(a: Array, b: Array, c: Array, out: Array, quant: Quants, alpha: float, beta: float) -> None:
    *batch, m, n = out.shape
    factors = (_spread(x, quant.get(name), (*batch, *x.shape[-2:])) for name, x in (("a", a), ("b", b)))
    rest = _Tensor(np.broadcast_to(c, out.shape)), _Tensor(out, quant.get("out"))
    sizes = map(np.int64, (m, n, a.shape[-1]))
    _launch("gemm", (n, m, prod(batch)), (TILE, TILE, 1), *factors, *rest, *sizes, float(alpha), float(beta))


def matmul(a: Array, b: Array, *, out: Array, quant: Quants) -> None:
    _product(a, b, out, out, quant, 1, 0)


def gemm(
    a: Array, b: Array, c: Array | None, *, alpha: float, beta: float, transpose_a: bool, transpose_b: bool, out: Array
) -> None:
    addend, beta = (out, 0) if c is None else (c, beta)
    _product(a.T if transpose_a else a, b.T if transpose_b else b, addend, out, {}, alpha, beta)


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
    out: Array,
    quant: Quants,
) -> None:
    image, weights, y = (
        _Tensor(each, quant.get(name), _nchw(layout)) for name, each in (("x", x), ("w", w), ("out", out))
    )
    batch, filters, rows, columns = (out.shape[axis] for axis in _nchw(layout))
    tensors = image, weights, y if bias is None else _Tensor(bias, quant.get("bias")), y
    items = rows * columns, filters // groups, batch * groups
    _launch(
        "conv2d", items, (TILE, TILE, 1), *tensors, *map(_vector, (stride, padding, dilation)), groups, bias is not None
    )


def _pool(x: Array, out: Array, quant: Quants, layout: str, window: Sequence[Shape], *flags: bool) -> None:
    tensors = _Tensor(x, quant.get("x"), _nchw(layout)), _Tensor(out, quant.get("out"), _nchw(layout))
    _each("pool", out.size, *tensors, *map(_vector, window), *flags)


def max_pool2d(
    x: Array, *, kernel: Shape, stride: Shape, padding: Shape, ceil_mode: bool, layout: str, out: Array, quant: Quants
) -> None:
    _pool(x, out, quant, layout, (kernel, stride, padding), False, False)


def avg_pool2d(
    x: Array,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    out: Array,
    quant: Quants,
) -> None:
    _pool(x, out, quant, layout, (kernel, stride, padding), True, count_include_pad)


def softmax(x: Array, *, axis: int, beta: float, out: Array, quant: Quants) -> None:
    tensors = _Tensor(x, quant.get("x"), _last(x, axis)), _Tensor(out, quant.get("out"), _last(x, axis))
    _each_row("softmax", x.size // x.shape[axis], *tensors, np.int64(x.shape[axis]), float(beta))


def layer_norm(x: Array, scale: Array, bias: Array, *, epsilon: float, out: Array) -> None:
    _each_row(
        "layer_norm", x.size // scale.size, *map(_Tensor, (x, scale, bias, out)), np.int64(scale.size), float(epsilon)
    )


def _reduce(summing: bool, x: Array, axes: Shape, out: Array, quant: Quants) -> None:
    tensors = _Tensor(x, quant.get("x"), _last(x, *axes)), _Tensor(out, quant.get("out"))
    _each_row("reduce", out.size, *tensors, np.int64(prod(x.shape[axis] for axis in axes)), summing)


def reduce_sum(x: Array, *, axes: Shape, keepdims: bool, out: Array, quant: Quants) -> None:
    _reduce(True, x, axes, out, quant)


def reduce_max(x: Array, *, axes: Shape, keepdims: bool, out: Array, quant: Quants) -> None:
    _reduce(False, x, axes, out, quant)


def argmax(x: Array, *, axis: int, out: Array, quant: Quants) -> None:
    tensors = _Tensor(x, quant.get("x"), _last(x, axis)), _Tensor(out), _Tensor(out)
    _each("top_k", out.size, *tensors, np.int64(x.shape[axis]), np.int64(1), True, False)


def top_k(x: Array, *, k: int, axis: int, largest: bool, out: tuple[Array, Array], quant: Quants) -> None:
    order = _last(x, axis)
    tensors = _Tensor(x, quant.get("x"), order), _Tensor(out[0], quant.get("out"), order), _Tensor(out[1], None, order)
    _each("top_k", out[0].size // max(k, 1), *tensors, np.int64(x.shape[axis]), np.int64(k), largest, True)
