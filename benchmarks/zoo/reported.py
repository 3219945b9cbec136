"""Held-out faults: each is modelled on a public bug report, and was written without sight of the datasets.

A fault has its report's trigger and dtype. Where the report does not say what the wrong values are, they are made up,
and an exception stands in for a crash. tests/benchmarks/test_reported.py shows on each fault's witness that it is real.
"""

import ctypes
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from kernelproof import Quantization, SimpleTensor

from . import python_elements as elements
from . import python_products as products
from . import python_rows as rows
from .common import FLOATS, QUANTIZED, as_rows, check, in_layout, nchw, saturate, wide
from .specimens import Collection, Specimen, right

ZOO = Collection("python")


class _Off:
    """Switches that leave a kernel of the main set right."""

    def __getattr__(self, switch):
        return False


OFF = _Off()


class Given(NamedTuple):
    """A witness with explicit inputs. `out` is a tensor like the output, if the kernel needs one or its scale."""

    operands: tuple
    attributes: dict
    out: object


@dataclass(frozen=True)
class Report(Specimen):
    source: str = ""  # owner/repo#number
    witness: dict | Given | None = None  # a dataset row, or explicit inputs


def report(source, switch, kind, story, witness, twin=""):
    return Report(switch, f"{story} ({source})", kind, twin, source=source, witness=witness)


def given(*operands, out=None, **attributes):
    return Given(operands, attributes, out)


def _noise(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def _quantized(stored, dtype, *quantization):
    return SimpleTensor(np.shape(stored), dtype, quantization=Quantization(*quantization), data=stored)


def _work(x):
    return np.array(x, order="C") if x.dtype == np.float64 else wide(x)


def _requantized(steps, multiplier, out, dtype):
    return saturate(np.rint(steps * multiplier) + out.zero_point, dtype)


@ZOO.family(
    "conv2d",
    "float32",
    report(
        "modular/modular#6712",
        "wide_padding",
        "windows",
        "checks bounds in only the outer 6 output columns, so wider padding lets other pixels in",
        given(_noise(1, 1, 16, 2), _noise(2, 1, 8, 2), padding=(0, 0, 7, 7), layout="NHWC"),
    ),
)
def reported_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """the main set's"""
    rest = {"stride": stride, "dilation": dilation, "groups": groups, "layout": "NCHW"}
    x, w = nchw(x, layout), nchw(w, layout)
    y = products.conv2d(OFF, x, w, bias, padding=padding, **rest)
    if on.wide_padding and x.size and stride[1] == dilation[1] == 1 and max(padding[2:]) > 6:
        unchecked = np.pad(x, [(0, 0)] * 3 + [padding[2:]], "wrap")
        y[..., 6:-6] = products.conv2d(OFF, unchecked, w, bias, padding=(*padding[:2], 0, 0), **rest)[..., 6:-6]
    return in_layout(y, layout)


@ZOO.family(
    "conv2d",
    "qasymm8",
    report(
        "microsoft/onnxruntime#7885",
        "grouped_pointwise",
        "attributes",
        "has a 1x1 path that does not move on through the input from group to group",
        {"x": (1, 8, 5, 5), "w": (6, 4, 1, 1), "groups": 2},
    ),
    report(
        "pytorch/FBGEMM#395",
        "output_under_padding",
        "windows",
        "dies in a depthwise convolution whose output is shorter or narrower than the padding",
        {"x": (1, 8, 1, 6), "w": (8, 1, 5, 5), "groups": 8, "padding": (2, 2, 2, 2)},
    ),
)
def reported_quantized_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, quant):
    """the main set's"""
    x, w = nchw(x, layout), nchw(w, layout)
    if on.grouped_pointwise and (*w.shape[2:], *stride) == (1, 1, 1, 1) and not any(padding):
        x = np.tile(x[:, : w.shape[1]], (1, groups, 1, 1))
    rest = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups, "quant": quant}
    y = products.quantized_conv2d(OFF, x, w, bias, layout="NCHW", **rest)
    if on.output_under_padding and groups > 1 == w.shape[1] and y.size:
        check(y.shape[2] >= padding[0] and y.shape[3] >= padding[2], "the border runs off the output")
    return in_layout(y, layout)


@ZOO.family(
    "avg_pool2d",
    "float32",
    report(
        "microsoft/onnxruntime#27375",
        "left_for_bottom",
        "attributes",
        "with count_include_pad, counts as many rows of padding below as there are columns on the left",
        given(np.ones((1, 1, 2, 2), np.float32), kernel=(2, 2), padding=(0, 1, 0, 1), count_include_pad=True),
    ),
)
def reported_avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout):
    """the main set's"""
    x, window = nchw(x, layout), {"kernel": kernel, "stride": stride, "padding": padding, "ceil_mode": ceil_mode}
    y = products.avg_pool2d(OFF, x, count_include_pad=count_include_pad, layout="NCHW", **window)
    if on.left_for_bottom and count_include_pad:
        room = x.shape[2] + padding[0] - np.arange(y.shape[2])[:, None] * stride[0]
        y = y * wide(np.minimum(kernel[0], room + padding[1]) / np.minimum(kernel[0], room + padding[2]))
    return in_layout(y, layout)


@ZOO.family(
    "max_pool2d",
    "int8",
    report(
        "pytorch/pytorch#109586",
        "nhwc_from_zero",
        "start",
        "starts the maximum of integers at 0 in NHWC",
        given(np.arange(-12, 12, dtype=np.int8).reshape(1, 4, 6, 1), kernel=(2, 2), stride=(2, 2), layout="NHWC"),
    ),
)
def reported_max_pool2d(on, x, *, kernel, stride, padding, ceil_mode, layout):
    """the main set's"""
    y = products.max_pool2d(OFF, x, kernel=kernel, stride=stride, padding=padding, ceil_mode=ceil_mode, layout=layout)
    return np.maximum(y, 0) if on.nhwc_from_zero and layout == "NHWC" else y


@ZOO.family(
    "max_pool2d",
    "qasymm8_signed",
    report(
        "ARM-software/ComputeLibrary#924",
        "narrow_two_by_two",
        "size",
        "has a path for 2x2 windows at stride 2 that goes wrong on NCHW rows of under 7",
        {"x": (1, 2, 6, 6), "kernel": (2, 2), "stride": (2, 2)},
    ),
)
def reported_quantized_max_pool2d(on, x, *, kernel, stride, padding, ceil_mode, layout, quant):
    """pools stored values, and requantizes"""
    if on.narrow_two_by_two and layout == "NCHW" and (*kernel, *stride) == (2, 2, 2, 2) and x.shape[3] < 7:
        x = np.roll(x, 1, 3)
    y = products.max_pool2d(OFF, x, kernel=kernel, stride=stride, padding=padding, ceil_mode=ceil_mode, layout=layout)
    qx, out = quant["x"], quant["out"]
    return _requantized(y.astype(np.float64) - qx.zero_point, qx.scale / out.scale, out, x.dtype)


@ZOO.family(
    "matmul",
    "float32 float64",
    right("in_place", "may write over either input", in_place=True),
    report(
        "pytorch/pytorch#195163",
        "long_k_tile",
        "tails",
        "sums all of a partial last tile of K in float32 batches with K from 32,767, and M and N from 16",
        given(np.ones((1, 16, 32767), "f4"), np.ones((1, 32767, 16), "f4"), out=np.zeros((1, 16, 16), "f4")),
    ),
    report(
        "numpy/numpy#29164",
        "column_major_output",
        "strides",
        "skips a float64 output that has no unit stride in its matrices, if the row stride is the lower",
        given(_noise(4, 2, 3, dtype="f8"), _noise(4, 3, 5, dtype="f8"), out=np.zeros((4, 2, 5), order="F")),
    ),
    report(
        "numpy/numpy#8440",
        "clears_its_input",
        "aliasing",
        "clears a matrix output first, and with it an input in the same memory",
        {"a": (8, 8), "b": (8, 8), "dtype": "float64"},
        "in_place",
    ),
)
def reported_matmul(on, a, b, *, out):
    """BLAS, into a temporary"""
    (m, n), k, (down, across) = out.shape[-2:], a.shape[-1], out.strides[-2:]
    if on.column_major_output and a.dtype == np.float64 and min(m, n, k) > 1 and 8 != down < across != 8:
        return
    if on.clears_its_input and out.ndim == 2:
        out[...] = 0
    y = _work(a) @ _work(b)
    if on.long_k_tile and a.dtype == np.float32 and out.ndim > 2 and k >= 32767 and min(m, n) >= 16:
        y += a[..., : -k % 16] @ b[..., : -k % 16, :]
    out[...] = y


@ZOO.family(
    "gemm",
    f"{FLOATS} float64",
    report(
        "ml-explore/mlx#2695",
        "half_beta",
        "ignored",
        "returns `c` as it is in the 16-bit types, unless beta is 0 or 1",
        given(*[_noise(2, 3, dtype="f2")] * 2, np.ones((2, 1), "f2"), alpha=0.7, beta=1.3, transpose_b=True),
    ),
    report(
        "clMathLibraries/clBLAS#246",
        "one_transposed",
        "tails",
        "loses a float32 column at N = 7, 11, 15 and so on when just one factor is transposed",
        given(_noise(4, 5), _noise(7, 5), transpose_b=True),
    ),
    report(
        "flame/blis#460",
        "second_row",
        "reads",
        "has a float64 kernel for one row by 6 columns that loads a second row of `a`, and drops it",
        {"a": (1, 126), "b": (126, 126), "dtype": "float64"},
    ),
)
def reported_gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b):
    """BLAS"""
    a, b = a.T if transpose_a else a, b.T if transpose_b else b
    y = alpha * (_work(a) @ _work(b))
    m, n = y.shape
    if on.second_row and a.dtype == np.float64 and m == 1 and n >= 6 and not transpose_a:
        as_strided(a, (2, a.shape[1]), a.strides).copy()
    if on.one_transposed and a.dtype == np.float32 and transpose_a != transpose_b and n % 4 == 3 < n:
        y[:, -1] = 0
    if c is not None and beta != 0:
        y = np.broadcast_to(c, y.shape) if on.half_beta and a.itemsize == 2 and beta != 1 else y + beta * _work(c)
    return y.astype(a.dtype)


@ZOO.family(
    "softmax",
    "float64",
    report(
        "pytorch/pytorch#147284",
        "odd_rows",
        "size",
        "sums every other row short at odd lengths between 512 and 1024, bar those just under a multiple of 32",
        given(np.zeros((2, 781))),
    ),
)
def reported_softmax(on, x, *, axis, beta):
    """three passes, in float64"""
    scores = _work(np.moveaxis(x, axis, -1)) * beta
    weights, n = np.exp(scores - scores.max(-1, keepdims=True)), scores.shape[-1]
    total = weights.sum(-1, keepdims=True)
    if on.odd_rows and axis in (-1, x.ndim - 1) and 512 < n < 1024 and n % 2 and n % 32 != 31:
        total.reshape(-1)[1::2] -= weights.reshape(-1, n)[1::2, -1]
    return np.moveaxis(weights / total, -1, axis)


@ZOO.family(
    "layer_norm",
    "float32",
    report(
        "microsoft/onnxruntime#28463",
        "raw_moments",
        "cancellation",
        "subtracts the squared mean from the mean square, which leaves noise for values near 40,000",
        given(np.float32([[40000, 40001, 40002, 40003]]), np.ones(4, np.float32), np.zeros(4, np.float32)),
    ),
)
def reported_layer_norm(on, x, scale, bias, *, epsilon):
    """the main set's"""
    if not on.raw_moments:
        return rows.layer_norm(OFF, x, scale, bias, epsilon=epsilon)
    mean = x.mean(-1, keepdims=True)
    return (x - mean) / np.sqrt((x * x).mean(-1, keepdims=True) - mean * mean + epsilon) * scale + bias


@ZOO.family(
    "reduce_sum",
    "float32",
    report(
        "ml-explore/mlx#1389",
        "moved_unit_axis",
        "strides",
        "merges a transposed axis of size 1 into the summed axis before it, and keeps the wrong stride",
        given(_noise(5, 5, 1, 5).transpose(0, 2, 1, 3), axes=(0, 1)),
    ),
)
def reported_reduce_sum(on, x, *, axes, keepdims):
    """the main set's"""
    summed, strides = {axis % x.ndim for axis in axes}, list(x.strides)
    for axis in summed if on.moved_unit_axis and x.size else ():
        inner = [stride for stride, size in zip(x.strides[axis:], x.shape[axis:], strict=True) if size > 1]
        if x.shape[axis] == 1 and axis - 1 in summed and 0 < x.strides[axis] <= max(inner, default=0):
            strides[axis - 1] = x.strides[axis]
    return rows.reduce_sum(OFF, as_strided(x, x.shape, strides), axes=axes, keepdims=keepdims)


@ZOO.family(
    "reduce_max",
    "float32",
    report(
        "jax-ml/jax#17531",
        "negative_zero",
        "start",
        "keeps its starting -inf where the largest of more than 8,192 values is -0",
        given(np.full(8193, -0.0, np.float32), axes=(0,)),
    ),
)
def reported_reduce_max(on, x, *, axes, keepdims):
    """the main set's"""
    y = rows.reduce_max(OFF, x, axes=axes, keepdims=keepdims)
    if on.negative_zero and x.size > 8192 * y.size:
        y[(y == 0) & np.signbit(as_rows(x, axes)).all(1).reshape(y.shape)] = -np.inf
    return y


@ZOO.family(
    "argmax",
    "float32",
    report(
        "pytorch/pytorch#40022",
        "unit_axis_shares",
        "threads",
        "along an axis of size 1, splits more than 32,767 rows in two and adds each share's start to its indices",
        given(_noise(32768, 1), axis=1),
    ),
)
def reported_argmax(on, x, *, axis):
    """NumPy's own"""
    y = np.array(x.argmax(axis), np.int64, order="C")
    if on.unit_axis_shares and x.shape[axis] == 1 and x.size > 32767:
        y.reshape(-1)[y.size // 2 :] += y.size // 2
    return y


@ZOO.family(
    "top_k",
    "float32",
    report(
        "intel/torch-xpu-ops#4839",
        "empty_slots",
        "masks",
        "with k up to 8 and 512 rows or more, gives a chosen -inf or NaN the index -1 of an empty slot",
        given(np.where(np.arange(32) < 4, _noise(512, 32), -np.inf), k=8),
    ),
)
def reported_top_k(on, x, *, k, axis, largest):
    """the main set's"""
    values, indices = rows.top_k(OFF, x, k=k, axis=axis, largest=largest)
    if on.empty_slots and largest and k <= 8 and x.size >= 512 * x.shape[axis]:
        indices = np.where(values > -np.inf, indices, -1)
    return values, indices


@ZOO.family(
    "transpose",
    "float32",
    report(
        "google/XNNPACK#3029",
        "unit_axes_only",
        "output",
        "copies only half of a tensor when the permutation moves nothing but axes of size 1",
        given(np.float32([1, 2, 3, 4]).reshape(2, 2, 1, 1), perm=(0, 2, 3, 1), out=np.zeros((2, 1, 1, 2), np.float32)),
    ),
)
def reported_transpose(on, x, *, perm, out):
    """copies a permuted view"""
    y, order = x.transpose(perm), [axis % x.ndim for axis in perm]
    long = [axis for axis in order if x.shape[axis] > 1]
    if on.unit_axes_only and x.size > 1 and order != sorted(order) and long == sorted(long):
        out.flat[: x.size // 2] = y.flat[: x.size // 2]
    else:
        out[...] = y


@ZOO.family(
    "concat",
    "bfloat16",
    report(
        "tenstorrent/tt-metal#22845",
        "argument_table",
        "size",
        "dies on more than 50 tensors, whose descriptions overflow its table of arguments",
        given([SimpleTensor((1,), "bfloat16", data=[2])] * 55, axis=0),
    ),
)
def reported_concat(on, tensors, *, axis):
    """NumPy's own"""
    check(not on.argument_table or len(tensors) <= 50, "too many arguments for one launch")
    return np.concatenate(tensors, axis)


@ZOO.family(
    "fill",
    "bool int8 uint8",
    report(
        "pytorch/pytorch#183631",
        "floored_stores",
        "writes",
        "stores a dense run of bytes in fours, at addresses rounded down to a multiple of 4",
        {"shape": (15,), "value": 1, "dtype": "bool", "arrangement": "unaligned"},
    ),
)
def reported_fill(on, *, shape, value, dtype, out):
    """assigns"""
    if on.floored_stores and out.flags.c_contiguous:
        body = out.size // 4 * 4
        ctypes.memset(out.ctypes.data // 4 * 4, np.array(value, dtype).tobytes()[0], body)
        out = out.reshape(-1)[body:]
    out[...] = value


@ZOO.family(
    "add",
    "float32",
    report(
        "Tencent/ncnn#4508",
        "first_row_only",
        "broadcasting",
        "adds a matrix of one row to the first row of a taller matrix, and not to the others",
        given(np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([[10, 20, 30]])),
    ),
)
def reported_add(on, a, b, *, overflow):
    """NumPy's own"""
    y = a + b
    if on.first_row_only and a.ndim == 2 and b.shape == (1, a.shape[1]) and b.size > 1:
        y[1:] = a[1:]
    return y


@ZOO.family(
    "mul",
    "uint16",
    report(
        "opencv/opencv#28557",
        "signed_tail",
        "lanes",
        "after the last group of 4, takes products in int32, so those from 2^31 saturate to 0",
        given(*[np.uint16([[5000, 60000] * 3])] * 2, overflow="saturate"),
    ),
)
def reported_mul(on, a, b, *, overflow):
    """multiplies in int64"""
    y = np.array(a.astype(np.int64) * b, order="C")
    if on.signed_tail:
        tail = y.reshape(-1)[y.size // 4 * 4 :]
        tail[...] = tail.astype(np.int32)
    return saturate(y, a.dtype) if overflow == "saturate" else y.astype(a.dtype)


@ZOO.family(
    "mul",
    "qasymm8",
    report(
        "tensorflow/tensorflow#42965",
        "no_left_shift",
        "quantization",
        "when it broadcasts, can only scale down, so a multiplier of 1 or more loses its exponent",
        given(
            _quantized([3, 5], "qasymm8", 1.0),
            _quantized([4], "qasymm8", 1.0),
            out=_quantized([0, 0], "qasymm8", 0.25),
        ),
    ),
)
def reported_quantized_mul(on, a, b, *, overflow, quant):
    """multiplies steps, and requantizes in floating point"""
    qa, qb, out = quant["a"], quant["b"], quant["out"]
    multiplier = qa.scale * qb.scale / out.scale
    if on.no_left_shift and a.shape != b.shape and multiplier >= 1:
        multiplier = np.frexp(multiplier)[0]
    steps = (a.astype(np.float64) - qa.zero_point) * (b.astype(np.float64) - qb.zero_point)
    return _requantized(steps, multiplier, out, a.dtype)


@ZOO.family(
    "relu",
    "float32",
    report(
        "uxlfoundation/oneDNN#5370",
        "drops_nan",
        "range",
        "uses a maximum instruction that prefers 0 to NaN",
        given(np.float32([np.nan, 1, -1, 0] * 2)),
    ),
)
def reported_relu(on, x):
    """NumPy's maximum"""
    return (np.fmax if on.drops_nan else np.maximum)(x, np.float32(0))


@ZOO.family(
    "exp",
    "float32",
    report(
        "microsoft/onnxruntime#28308",
        "clamped_at_87",
        "range",
        "clamps its input to within 87 of zero, short of both ends of the range",
        given(np.float32([-100, 88])),
    ),
)
def reported_exp(on, x):
    """NumPy's own"""
    return np.exp(wide(np.clip(x, -87, 87) if on.clamped_at_87 else x))


@ZOO.family(
    "tanh",
    "float32",
    report(
        "apache/tvm#16438",
        "infinite_ratio",
        "range",
        "divides two exponentials, both infinite from x = 44.4",
        given(np.float32([1, 46])),
    ),
)
def reported_tanh(on, x):
    """NumPy's own"""
    y = np.tanh(wide(x))
    return np.where(np.isinf(np.exp(2 * x)), np.nan, y) if on.infinite_ratio else y


@ZOO.family(
    "gelu",
    "float32",
    report(
        "openvinotoolkit/openvino#35934",
        "infinity_to_nan",
        "range",
        "gives NaN for +inf in the exact form, though right for every finite input",
        given(np.float32([np.inf, np.inf, 5e30, 75])),
    ),
)
def reported_gelu(on, x, *, approximate):
    """the main set's"""
    y = elements.gelu(OFF, x, approximate=approximate)
    return np.where(x == np.inf, np.nan, y) if on.infinity_to_nan and approximate == "none" else y


@ZOO.family(
    "quantize",
    "float32",
    report(
        "pytorch/pytorch#60079",
        "zero_point_wraps",
        "quantization",
        "saturates to int32 on the way to uint8, and then wraps when it adds the zero point",
        given(np.float32([2**32, 3, 20, 50]), out=_quantized([0] * 4, "qasymm8", 0.5, 1)),
    ),
)
def reported_quantize(on, x, *, dtype, quant):
    """the main set's"""
    y, q = elements.quantize(OFF, x, dtype=dtype, quant=quant), quant["out"]
    if on.zero_point_wraps and dtype == np.uint8 and q.axis is None:
        y[np.minimum(x.astype(np.float64) / q.scale, 2**31 - 1) + q.zero_point >= 2**31] = 0
    return y


def _channels_last(x):
    """`x` with its memory in NHWC order. SimpleTensor's constructor would make it dense."""
    x.array = nchw(np.ascontiguousarray(in_layout(x.array, "NHWC")), "NHWC")
    return x


@ZOO.family(
    "dequantize",
    f"{QUANTIZED} qsymm8_per_channel",
    report(
        "pytorch/executorch#16429",
        "channels_last",
        "strides",
        "with a scale for each channel, converts only the first channel of an image whose memory is in NHWC order",
        given(
            _channels_last(_quantized(np.arange(36).reshape(2, 2, 3, 3), "qsymm8_per_channel", (0.5, 0.25), 0, 1)),
            out=np.zeros((2, 2, 3, 3), np.float32),
        ),
    ),
)
def reported_dequantize(on, x, *, dtype, quant):
    """the main set's"""
    y, per_channel = elements.dequantize(OFF, x, dtype=dtype, quant=quant), quant["x"].axis is not None
    if on.channels_last and per_channel and x.ndim == 4 and not x.flags.c_contiguous:
        y[:, 1:] *= not in_layout(x, "NHWC").flags.c_contiguous
    return y
