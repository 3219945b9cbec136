"""The mappings that take more than a line: quantized forms, layouts and windows."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bridges import only, range_arguments
from kernelproof.targets.bridges._onnx import (
    MICROSOFT,
    Value,
    as_attribute,
    element_type,
    fixed,
    in_layout,
    ms,
    op,
    pads,
)
from kernelproof.targets.bridges.onnxruntime.graph import Graph
from kernelproof.targets.python import Quant

Build = Callable[..., Any]
Quants = dict[str, Quant]


def scaling(quant: Quant, like: Array) -> tuple[Any, Any]:
    return fixed(quant.scale, np.float32), fixed(quant.zero_point, like.dtype)


def linear_inputs(quant: Quants, out: Array, **operands: Any) -> list[Any]:
    """Each operand with its scale and zero point, and then the output's: the inputs of most QLinear operators."""
    triples = ((x, *scaling(quant[name], getattr(x, "array", x))) for name, x in operands.items())
    return [*(each for triple in triples for each in triple), *scaling(quant["out"], out)]


def unary(kind: str, x: Array, quant: Quants, out: Array, **attributes: Any) -> Value:
    if quant:
        return Value(MICROSOFT, f"QLinear{kind}", *linear_inputs(quant, out, x=x), **attributes)
    return Value("", kind, x, **attributes)


def binary(kind: str) -> Build:
    return lambda a, b, *, quant, out: (
        getattr(ms, f"QLinear{kind}")(*linear_inputs(quant, out, a=a, b=b)) if quant else getattr(op, kind)(a, b)
    )


def softmax(x: Array, *, axis: int, quant: Quants, out: Array) -> Value:
    return unary("Softmax", x, quant, out, axis=axis, opset=13 if quant else None)  # from which `axis` is a single axis


def select(a: Array, b: Array, condition: Array, *, quant: Quants, out: Array) -> Value:
    return ms.QLinearWhere(condition, *linear_inputs(quant, out, a=a, b=b)) if quant else op.Where(condition, a, b)


def concat(tensors: Sequence[Array], *, axis: int, quant: Quants, out: Array) -> Value:
    if not quant:
        return op.Concat(*tensors, axis=axis)
    inputs = (each for x in tensors for each in (x, *scaling(quant["tensors"], x)))
    return ms.QLinearConcat(*scaling(quant["out"], out), *inputs, axis=axis)


def quantized(x: Any, quant: Quant, out: Array) -> Value:
    return op.QuantizeLinear(x, *scaling(quant, out), axis=quant.axis, block_size=quant.block_size)


def dequantized(x: Array, quant: Quant, dtype: Any = np.float32) -> Value:
    y = op.DequantizeLinear(x, *scaling(quant, x), axis=quant.axis, block_size=quant.block_size)
    return y if dtype == np.float32 else op.Cast(y, to=element_type(dtype))  # a narrower scale would be another scale


def fake_quantize(
    x: Array, scale: Array, zero_point: Array | None, *, low: int, high: int, axis: int, block_size: int, grid: str
) -> Value:
    ranges = {(-128, 127): "int8", (0, 255): "uint8", (-32768, 32767): "int16", (0, 65535): "uint16"}
    stored = (ranges | {(-8, 7): "int4", (0, 15): "uint4"}).get((low, high)) if grid == "integer" else grid
    only(stored, "no type has that range")
    only(x.dtype == scale.dtype, "the scale has the tensor's type")
    how = fixed(scale), fixed(np.zeros(scale.shape) if zero_point is None else zero_point, stored)
    along = {"axis": axis, "block_size": block_size}
    return op.DequantizeLinear(op.QuantizeLinear(x, *how, **along), *how, **along)


def cast(x: Array, *, overflow: str, dtype: Any) -> Value:
    only(overflow == "wrap" or dtype.kind not in "iu", "Cast does not saturate integers")
    return op.Cast(x, to=element_type(dtype), saturate=overflow == "saturate" if "float8" in dtype.name else None)


def fill(*, shape: Shape, value: float, dtype: Any) -> Value:
    return op.ConstantOfShape(np.array(shape, np.int64), value=as_attribute(np.array([value]).astype(dtype)))


def range_(*, start: float, limit: float, delta: float, dtype: Any, out: Array) -> Value:
    return op.Range(*range_arguments(start, limit, delta, out))


def clip(x: Array, *, low: float | None, high: float | None) -> Value:
    if x.dtype.kind not in "iu":  # ONNX's default limits are finite
        low, high = -np.inf if low is None else low, np.inf if high is None else high
    return op.Clip(x, given(low, x), given(high, x))


def prelu(x: Array, slope: Array, *, out: Array) -> Value:
    only(x.shape == out.shape, "only the slope broadcasts")
    return op.PRelu(x, slope)


def one_hot(indices: Array, *, depth: int, axis: int, on: float, off: float, dtype: Any) -> Value:
    only(indices.ndim, "OneHot takes no scalar")
    return op.OneHot(indices, [depth], fixed([off, on], dtype), axis=axis)


def given(value: Any, like: Array) -> Any:
    return fixed(value, like.dtype)


def int64(indices: Array) -> Any:
    return indices if indices.dtype == np.int64 else op.Cast(indices, to=element_type(np.int64))


def indexed(index_range: str, node: Value) -> Value:
    only(index_range != "any", "an index must be in range")
    return node


def scatter_nd(x: Array, indices: Array, updates: Array, *, reduction: str, index_range: str) -> Value:
    only(reduction not in ("last", "sub"), "ScatterND has no such reduction")
    return indexed(index_range, op.ScatterND(x, int64(indices), updates, reduction=reduction))


def pad(x: Array, *, padding: Shape, axes: Shape, mode: str, value: float) -> Value:
    only(x.ndim, "Pad takes no scalar")
    only(mode != "symmetric", "Pad has no symmetric mode")
    return op.Pad(x, pads(padding), given(value, x), axes or None, mode=mode)


def activated(y: Value, like: Array, activation: str, arguments: Sequence[float]) -> Value:
    """The optimizer fuses what it can."""
    if activation == "clip":
        return op.Clip(y, *(given(limit, like) for limit in arguments))
    if activation == "leaky_relu":
        return op.LeakyRelu(y, alpha=float(arguments[0]))
    if activation == "silu":
        return ms.QuickGelu(y, alpha=1.0)
    return y if activation == "none" else Value("", activation.title().replace("_", ""), y)


def matmul(a: Array, b: Array, *, quant: Quants, out: Array) -> Value:
    only(not quant or b.ndim == 2 or quant["b"].axis is None, "a vector of scales needs a matrix")
    right = fixed(b) if b.ndim == 2 else b  # only a matrix is packed
    return op.QLinearMatMul(*linear_inputs(quant, out, a=a, b=right)) if quant else op.MatMul(a, right)


def fully_connected(
    x: Array, w: Array, bias: Any, *, weights: str, flatten: bool, quant: Quants, out: Array, **fused: Any
) -> Value:
    rows = op.Reshape(x, (prod(out.shape[:-1]), w.shape[weights.index("K")]), allowzero=1)
    if quant:
        only(fused["activation"] == "none", "QGemm has no activation")
        *inputs, scale, zero_point = linear_inputs(quant, out, x=x, w=fixed(w))
        y = ms.QGemm(rows, *inputs[1:], fixed(bias), scale, zero_point, transB=weights == "NK")
    else:
        y = op.Gemm(rows, fixed(w), fixed(bias), transB=weights == "NK")
    return op.Reshape(activated(y, x, fused["activation"], fused["activation_args"]), out.shape, allowzero=1)


def matmul_integer(a: Array, b: Array, a_zero_point: Any, b_zero_point: Any) -> Value:
    only(a_zero_point is None or a_zero_point.size == 1, "MatMulInteger has one zero point for `a`")
    return op.MatMulInteger(a, fixed(b), a_zero_point, b_zero_point)


def matmul_block_quantized(
    a: Array, b: Array, scales: Array, zero_points: Any, bias: Any, *, bits: int, block_size: int
) -> Value:
    constants = map(fixed, (b, scales, zero_points, None, bias))
    return ms.MatMulNBits(a, *constants, K=a.shape[-1], N=len(b), bits=bits, block_size=block_size)


def convolution(
    x: Array,
    w: Array,
    bias: Any,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    layout: str,
    activation: str,
    activation_args: Sequence[float],
    quant: Quants,
    out: Array,
) -> Value:
    window = {"strides": stride, "pads": pads(padding), "dilations": dilation, "group": groups}
    filters = fixed(w if layout == "NCHW" else np.moveaxis(w, -1, 1))
    if not quant:
        return in_layout(
            layout,
            x,
            lambda image: activated(op.Conv(image, filters, fixed(bias), **window), x, activation, activation_args),
        )
    only(activation == "none", "QLinearConv has no activation")
    inputs = linear_inputs(quant, out, x=x, w=filters)[1:]
    return in_layout(layout, x, lambda image: op.QLinearConv(image, *inputs, fixed(bias), **window))


def depthwise_conv2d(x: Array, w: Array, bias: Any, *, layout: str, quant: Quants, out: Array, **rest: Any) -> Value:
    w, groups = (w, x.shape[1]) if layout == "NCHW" else (w.swapaxes(0, 3), x.shape[3])
    return convolution(x, w, bias, groups=groups, layout=layout, quant=quant, out=out, **rest)


def conv_transpose2d(x: Array, w: Array, bias: Any, *, groups: int, layout: str, **rest: Any) -> Value:
    if layout == "NHWC":
        w = np.concatenate([part.transpose(3, 0, 1, 2) for part in np.split(w, groups)])
    window = {"strides": rest["stride"], "pads": pads(rest["padding"]), "dilations": rest["dilation"], "group": groups}

    def build(image: Any) -> Value:
        y = op.ConvTranspose(image, fixed(w), fixed(bias), output_padding=rest["output_padding"], **window)
        return activated(y, x, rest["activation"], rest["activation_args"])

    return in_layout(layout, x, build)


def pool(kind: Build, x: Array, kernel: Shape, stride: Shape, padding: Shape, layout: str, **rest: Any) -> Value:
    window = {"kernel_shape": kernel, "strides": stride, "pads": pads(padding)}
    return in_layout(layout, x, lambda image: kind(image, **window, **rest))


def max_pool(x: Array, *, kernel: Shape, stride: Shape, padding: Shape, dilations: Shape, **rest: Any) -> Value:
    return pool(op.MaxPool, x, kernel, stride, padding, dilations=dilations, **rest)


def max_pool_with_indices(x: Array, *, indexing: str, layout: str, out: Any, **window: Any) -> Value:
    only(out[1].dtype == np.int64, "indices are int64")
    only(layout == "NCHW" and indexing in ("tensor", "column_major"), "indices count through an NCHW tensor")
    return max_pool(x, layout=layout, storage_order=indexing == "column_major", **window)


def avg_pool(x: Array, *, dilations: Shape, layout: str, quant: Quants, out: Array, **window: Any) -> Value:
    if not quant:
        return pool(op.AveragePool, x, layout=layout, dilations=dilations, **window)
    only(max(dilations) == 1, "QLinearAveragePool has no dilations")
    scales = linear_inputs(quant, out, x=x)[1:]
    return pool(
        lambda image, **rest: ms.QLinearAveragePool(image, *scales, channels_last=layout == "NHWC", **rest),
        x,
        layout="NCHW",
        **window,
    )


def adaptive_avg_pool2d(x: Array, *, output_size: Shape, layout: str, quant: Quants, out: Array) -> Value:
    only(output_size == (1, 1), "only global pooling")
    if quant:
        return unary("GlobalAveragePool", x, quant, out, channels_last=layout == "NHWC")
    return in_layout(layout, x, op.GlobalAveragePool)


def local_response_norm(x: Array, *, size: int, alpha: float, beta: float, kappa: float, layout: str) -> Value:
    only(x.ndim == 4 and size % 2 and alpha > 0 and beta > 0, "LRN takes images, an odd size and positive factors")
    return in_layout(layout, x, lambda image: op.LRN(image, size=size, alpha=alpha, beta=beta, bias=kappa))


def batch_norm(x: Array, mean: Array, variance: Array, scale: Any, bias: Any, *, epsilon: float, layout: str) -> Value:
    scale, bias = np.ones_like(mean) if scale is None else scale, np.zeros_like(mean) if bias is None else bias
    constants = [fixed(each) for each in (scale, bias, mean, variance)]
    return in_layout(layout, x, lambda image: op.BatchNormalization(image, *constants, epsilon=epsilon))


def group_norm(x: Array, scale: Array, bias: Array, *, groups: int, epsilon: float, layout: str) -> Value:
    how = {"num_groups": groups, "epsilon": epsilon, "stash_type": element_type("f8" if x.itemsize == 8 else "f4")}
    return in_layout(layout, x, lambda image: op.GroupNormalization(image, scale, bias, **how))


def recurrent(kind: Build, x: Array, w: Array, r: Array, bias: Any, *states: Any, gate_clip: float, **rest: Any) -> Any:
    only(r.shape[2], "the hidden state must not be empty")
    return kind(
        x, fixed(w), fixed(r), fixed(bias), None, *states, hidden_size=r.shape[2], clip=gate_clip or None, **rest
    )


def lstm(x: Array, w: Array, r: Array, bias: Any, h: Any, c: Any, peephole: Any, **given: Any) -> Any:
    only(given["coupled"] != "input", "only the forget gate can be coupled")
    only(not given["cell_clip"] and not given["projection_clip"], "only the gates can be clipped")
    shared = {name: given[name] for name in ("direction", "gate_clip")}
    return recurrent(op.LSTM, x, w, r, bias, h, c, peephole, input_forget=given["coupled"] == "forget", **shared)


def attention(q: Array, k: Array, v: Array, bias: Any, mask: Any, *, scale: Any, causal: str, softcap: float) -> Value:
    only(q.shape[1] >= k.shape[1], "each head of keys serves a head of queries")
    only(bias is None or mask is None, "Attention takes a bias or a mask")
    only(causal != "bottom_right", "without a cache, a causal mask starts at the top left")
    added = mask if bias is None else bias
    if added is not None and added.shape[-2:] != (q.shape[2], k.shape[2]):  # a short row would be padded, not repeated
        added = op.Expand(added, (q.shape[2], k.shape[2]))
    return op.Attention(q, k, v, added, scale=scale, softcap=softcap, is_causal=causal != "none")


def rotary_embedding(x: Array, cos: Array, sin: Array, positions: Any, *, interleaved: bool) -> Value:
    only(cos.shape[-1], "rotating no features would mean all of them")
    tables: list[Any]
    if positions is None:
        tables = [op.Expand(each, (len(x), 1, 1)) for each in (cos, sin)]
    else:
        tables = [cos, sin, op.Expand(int64(positions), (len(x), 1))]
    return op.RotaryEmbedding(x, *tables, interleaved=interleaved, rotary_embedding_dim=2 * cos.shape[-1])


def fourier(x: Any, axes: Shape, inverse: bool) -> Any:
    for axis in axes:
        x = op.DFT(x, None, fixed(axis, np.int64), inverse=inverse)
    return x


def resize(x: Array, *, size: Shape, mode: str, coordinates: str, rounding: str, layout: str, out: Array) -> Value:
    only(mode != "area", "Resize has no area mode")
    nearest = {"half_down": "round_prefer_floor", "half_up": "round_prefer_ceil"}.get(rounding, rounding)
    how = {"mode": mode.removeprefix("bi"), "coordinate_transformation_mode": coordinates, "nearest_mode": nearest}
    return op.Resize(x, None, None, out.shape, **how)


def roi_align(x: Array, regions: Array, batches: Array, *, size: Shape, aligned: bool, **rest: Any) -> Value:
    only(x.dtype == regions.dtype, "regions have the image's type")
    return op.RoiAlign(
        x,
        regions,
        int64(batches),
        output_height=size[0],
        output_width=size[1],
        spatial_scale=rest["spatial_scale"],
        sampling_ratio=rest["samples_per_side"],
        coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
    )


def roi_pool(x: Array, regions: Array, batches: Array, *, size: Shape, spatial_scale: float) -> Value:
    only(x.dtype == regions.dtype, "regions have the image's type")
    rows = op.Concat(op.Cast(batches[:, None], to=element_type(x.dtype)), regions, axis=1)
    return op.MaxRoiPool(x, rows, pooled_shape=size, spatial_scale=spatial_scale)


def crop_resize(x: Array, regions: Array, batches: Array, *, size: Shape, mode: str, outside: float) -> Value:
    only(x.dtype == regions.dtype, "regions have the image's type")
    sizes, batches = fixed(size, np.int32), batches.astype(np.int32)
    return in_layout(
        "NHWC",
        x,
        lambda image: ms.CropAndResize(image, regions, batches, sizes, mode=mode, extrapolation_value=outside),
    )


def non_max_suppression(boxes: Array, scores: Array, *, capacity: int, form: str, out: Array, **limits: float) -> None:
    thresholds = (fixed([limits[name]], np.float32) for name in ("iou_threshold", "score_threshold"))
    node = op.NonMaxSuppression(boxes, scores, [capacity], *thresholds, center_point_box=form == "centre")
    chosen = Graph(node, 1).evaluate()  # rows of (batch, class, box)
    out[...] = -1
    for place in np.ndindex(out.shape[:2]):
        kept = chosen[(chosen[:, :2] == place).all(1), 2]
        out[place][: len(kept)] = kept
