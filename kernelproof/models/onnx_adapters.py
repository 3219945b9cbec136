"""From an ONNX node to a call of one of our operations, or to several.

An adapter may rearrange tensors and compute attributes. It never computes an answer, and never gives a tolerance.
"""

from collections.abc import Callable, Iterable, Iterator
from math import floor, prod
from typing import Any

import numpy as np
from onnx import TensorProto

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.models.network import Step
from kernelproof.models.onnx_node import Node

Adapter = Callable[[Node], Step | Iterable[Step]]


def direct(op: str, **attributes: Any) -> Adapter:
    """The node's inputs are our operands. Each of our attributes is given by ONNX's name for it."""
    return lambda n: n.call(op, *n.inputs, **{ours: n[theirs] for ours, theirs in attributes.items()})


def translated(value: Any, **words: Any) -> Any:
    require(value in words, f"we have nothing for {value}")
    return words[value]


def binary(op: str) -> Adapter:
    def adapter(n: Node) -> Step:
        require(len(n.inputs) == 2, f"{op} has two operands")
        return n.call(op, *n.inputs)

    return adapter


def recast(array: Array, dtype: Any) -> Array:
    """The same values in another dtype."""
    converted = array.astype(dtype)
    require(np.array_equal(converted, array), f"the values do not fit {dtype}")
    return converted


def by_axis(pads: Any) -> list[int]:
    """ONNX lists what goes before every axis, and then what goes after. We list both for each axis in turn."""
    return np.reshape(pads, (2, -1)).T.ravel().tolist()


# Reductions and normalization


def reduction(op: str, of_bool: Any = None) -> Adapter:
    def adapter(n: Node) -> Step:
        axes = n.get(1) or n["axes"] or (() if n["noop_with_empty_axes"] else range(n[0].ndim))
        chosen = of_bool if n[0].dtype == bool else op
        return n.call(chosen, n[0], axes=tuple(axes), keepdims=bool(n["keepdims"]))

    return adapter


def arg(op: str) -> Adapter:
    return lambda n: n.call(
        op, n[0], axis=n["axis"], keepdims=bool(n["keepdims"]), ties="last" if n["select_last_index"] else "first"
    )


def softmax(op: str) -> Adapter:
    def adapter(n: Node) -> Step:
        if n.version >= 13 or n["axis"] in (-1, n[0].ndim - 1):
            return n.call(op, n[0], axis=n["axis"])
        x, out = (each.reshape(prod(each.shape[: n["axis"]]), -1) for each in (n[0], n.output()))  # as it once was
        return n.call(op, x, out=out)

    return adapter


def batch_norm(n: Node) -> Step:
    n.implied("momentum")
    return n.call("batch_norm", n[0], n[3], n[4], n[1], n[2], epsilon=n["epsilon"])


def layer_norm(n: Node) -> Iterator[Step]:
    yield n.call("layer_norm", *n.inputs, epsilon=n["epsilon"], first_axis=n["axis"])
    if n.output(1) is not None:
        yield n.call("reduce_mean", n[0], axes=tuple(range(n[0].ndim)[n["axis"] :]), keepdims=True, out=n.output(1))


def lp_norm(n: Node) -> Step:
    require(n["p"] == 2, "we have only the 2-norm")
    least = float(np.finfo(n[0].dtype).smallest_normal)  # ONNX has no epsilon, yet takes zeros to zeros
    return n.call("l2_normalize", n[0], axis=n["axis"], epsilon=least)


# Conversion

QUANTIZED = {"uint8": "qasymm8", "int8": "qasymm8_signed", "uint16": "qasymm16", "int16": "qsymm16", "int32": "qsymm32"}


def quantized(stored: Array, scale: Array, zero_point: Any, axis: Any = None, block_size: Any = None) -> SimpleTensor:
    dtype = translated(stored.dtype.name, **QUANTIZED)
    zero_point = np.zeros(scale.shape, int) if zero_point is None else zero_point
    if scale.size == 1:
        return SimpleTensor.of(stored, dtype, Quantization(scale.item(), zero_point.item()))
    scales, zero_points = (tuple(each.ravel().tolist()) for each in (scale, zero_point))
    return SimpleTensor.of(stored, dtype, Quantization(scales, zero_points, axis % stored.ndim, block_size or None))


def quantize(n: Node) -> Step:
    n.implied("output_dtype")
    return n.call("quantize", n[0], out=quantized(n.output(), n[1], n[2], n["axis"], n["block_size"]))


def cast(n: Node) -> Step:
    n.implied("to", "input 1")
    saturates = n["saturate"] and n.output().dtype.name.startswith("float8")
    return n.call("cast", n[0], overflow="saturate" if saturates else "wrap")


# Shapes and indices


def pad(n: Node) -> Step:
    padding, value = by_axis(n.get(1, n["pads"] or n["paddings"])), np.ravel(n.get(2, n.get("value", 0)))[0].item()
    return n.call("pad", n[0], padding=padding, value=value, axes=n.get(3, ()), mode=n["mode"])


def slice_(n: Node) -> Step:
    """Before opset 10, the ranges were attributes."""
    ranges = {name: n.get(position, n.get(name, ())) for position, name in enumerate(("starts", "ends", "axes"), 1)}
    return n.call("slice", n[0], **ranges, steps=n.get(4, ()))


def top_k(n: Node) -> Step:
    k = np.ravel(n.get(1, n["k"]))[0].item()
    n.implied("sorted")  # which only allows an order
    return n.call("top_k", n[0], k=k, axis=n["axis"], largest=bool(n.get("largest", 1)), out=n.outputs)


def split(n: Node) -> Step:
    sizes = n.get(1, n["split"])
    how = {"sizes": sizes} if sizes else {"count": n.get("num_outputs", len(n.outputs))}
    return n.call("split", n[0], axis=n["axis"], **how, out=n.outputs)


def split_to_sequence(n: Node) -> Step:
    if n[1] is None and not n["keepdims"]:
        return n.call("unstack", n[0], axis=n["axis"])
    sizes = n.get(1, 1)
    if isinstance(sizes, int):
        length = n[0].shape[n["axis"]]
        sizes = [min(sizes, length - start) for start in range(0, length, sizes)]
    return n.call("split", n[0], axis=n["axis"], sizes=sizes)


def identity(n: Node) -> Step:
    require(isinstance(n[0], np.ndarray), "copy takes one tensor")
    return n.call("copy", n[0])


def one_hot(n: Node) -> Step:
    off, on = n.get(2)
    return n.call("one_hot", recast(n[0], np.int64), depth=int(n.get(1)), axis=n["axis"], on=on, off=off)


# Matrices


def matmul(n: Node) -> Step:
    """A vector is a row on the left, and a column on the right."""
    a, b, out = n[0], n[1], n.output()
    if b.ndim == 1:
        b, out = b[:, None], out[..., None]
    if a.ndim == 1:
        a, out = a[None], out[..., None, :]
    return n.call("matmul", a, b, out=out)


def as_rows(x: Array) -> Array:
    return x.reshape(prod(x.shape[:-1]), x.shape[-1])


def gemm(n: Node) -> Iterator[Step]:
    """At a rank other than 2, the leading axes of `a` are all rows. A plain layer is also `fully_connected`."""
    a, c, out, transpose_a = n[0], n[2], n.output(), bool(n["transA"])
    if not transpose_a and n["alpha"] == n["beta"] == 1 and (c is None or c.shape == out.shape[-1:]):
        yield n.call("fully_connected", a, n[1], c, weights="NK" if n["transB"] else "KN")
    if a.ndim != 2:
        a, transpose_a = as_rows(a.swapaxes(-1, -2) if transpose_a else a), False
        c, out = c if c is None else as_rows(np.broadcast_to(c, out.shape)), as_rows(out)
    transposes = {"transpose_a": transpose_a, "transpose_b": bool(n["transB"])}
    yield n.call("gemm", a, n[1], c, alpha=n["alpha"], beta=n["beta"], **transposes, out=out)


def quantized_matmul(n: Node) -> Step:
    a, b = quantized(n[0], n[1], n[2], -2), quantized(n[3], n[4], n[5], -1)
    return n.call("matmul", a, b, out=quantized(n.output(), n[6], n[7]))


# Convolution and pooling


def geometry(n: Node, kernel: Any) -> tuple[Array, Array, Array]:
    """The strides, the dilations, and how far the dilated kernel reaches."""
    stride, dilation = (np.array(n.get(key, [1] * len(kernel))) for key in ("strides", "dilations"))
    return stride, dilation, (np.array(kernel) - 1) * dilation + 1


def halved(total: Any, mode: str) -> list[int]:
    """Padding, with the odd element at the end for SAME_UPPER."""
    before = total // 2 if mode == "SAME_UPPER" else total - total // 2
    return by_axis([before, total - before])


def window(n: Node, kernel: Any, dilation_key: str = "dilation") -> dict[str, Any]:
    stride, dilation, span = geometry(n, kernel)
    padding = by_axis(n.get("pads", [0, 0] * len(kernel)))
    if n["auto_pad"] in ("SAME_UPPER", "SAME_LOWER"):
        image = np.array(n[0].shape[2:])
        padding = halved(((image - 1) // stride * stride + span - image).clip(0), n["auto_pad"])
    return {"stride": stride.tolist(), "padding": padding, dilation_key: dilation.tolist()}


def planar(call: Step) -> Step:
    """A call over one spatial axis, as a call over two with a height of 1."""
    if call.outputs[0].ndim != 3:
        return call
    heights = {"padding": [0, 0], "output_padding": [0]}
    attributes = {
        key: heights.get(key, [1]) + value if isinstance(value, list) else value
        for key, value in call.attributes.items()
    }
    operands, outputs = (
        [each[:, :, None] if np.ndim(each) == 3 else each for each in side] for side in (call.operands, call.outputs)
    )
    return call._replace(operands=operands, attributes=attributes, outputs=outputs)


def conv(n: Node) -> Step:
    n.implied("kernel_shape")
    kernel = n[1].shape[2:]
    return n.call(f"conv{len(kernel)}d", *n.inputs, groups=n["group"], **window(n, kernel))


def quantized_conv(n: Node) -> Step:
    n.implied("kernel_shape")
    x, w, out = quantized(n[0], n[1], n[2]), quantized(n[3], n[4], n[5], 0), quantized(n.output(), n[6], n[7])
    bias = None if n[8] is None else quantized(n[8], n[1] * n[4], None, 0)
    return n.call("conv2d", x, w, bias, groups=n["group"], **window(n, w.shape[2:]), out=out)


def conv_transpose(n: Node) -> Step:
    n.implied("kernel_shape")
    image, kernel = np.array(n[0].shape[2:]), n[1].shape[2:]
    require(len(kernel) < 3, "we transpose no convolution of a volume")
    stride, dilation, span = geometry(n, kernel)
    padding, more = by_axis(n.get("pads", [0, 0] * len(kernel))), np.array(n.get("output_padding", [0] * len(kernel)))
    if n["output_shape"] or n["auto_pad"].startswith("SAME"):
        excess = stride * (image - 1) + more + span - n.get("output_shape", image * stride)
        padding, more = halved(excess.clip(0), n["auto_pad"]), more - excess.clip(max=0)
    sizes = {"stride": stride.tolist(), "dilation": dilation.tolist(), "output_padding": more.tolist()}
    return planar(n.call("conv_transpose2d", *n.inputs, groups=n["group"], padding=padding, **sizes))


def col2im(n: Node) -> Step:
    require(len(n[1]) == 2, "col2im makes planes")
    return n.call("col2im", n[0], image=n.get(1), kernel=n.get(2), **window(n, n.get(2)))


def pool(n: Node, kind: str, suffix: str = "", **attributes: Any) -> Step:
    """Without `kernel_shape`, it is global."""
    kernel = n.get("kernel_shape", list(n[0].shape[2:]))
    attributes |= {"kernel": kernel, "ceil_mode": bool(n["ceil_mode"]), **window(n, kernel, "dilations")}
    return planar(n.call(f"{kind}_pool{max(len(kernel), 2)}d{suffix}", n[0], **attributes, out=n.outputs))


def max_pool(n: Node) -> Step:
    if n.output(1) is None:
        return pool(n, "max")
    return pool(n, "max", "_with_indices", indexing="column_major" if n["storage_order"] else "tensor")


def lp_pool(n: Node) -> Step:
    require(n["p"] == 2, "we have only the 2-norm")
    return pool(n, "l2")


def global_average_pool(n: Node) -> list[Step]:
    adaptive = [n.call("adaptive_avg_pool2d", n[0], output_size=(1, 1))] if n[0].ndim == 4 else []
    return [*adaptive, pool(n, "avg")]


def max_unpool(n: Node) -> Step:
    require(n[0].ndim < 5, "we unpool planes")
    sizes = {key: value for key, value in window(n, n["kernel_shape"]).items() if key != "dilation"}
    sizes |= {} if n[2] is None else {"output_size": n.get(2)[2:]}
    return planar(n.call("max_unpool2d", n[0], n[1], kernel=n["kernel_shape"], **sizes))


# Sequences


def recurrent(op: str, states: int, attributes: Any = lambda n: {}) -> Adapter:
    def adapter(n: Node) -> Step:
        x, out = n[0], n.output()
        first, last = [n[5 + each] for each in range(states)], [n.output(1 + each) for each in range(states)]
        if n["layout"]:  # the batch comes first
            x, out = x.swapaxes(0, 1), None if out is None else np.moveaxis(out, 0, 2)
            first, last = ([each if each is None else each.swapaxes(0, 1) for each in side] for side in (first, last))
        require(n[4] is None or (n[4] == len(x)).all(), "our sequences have one length")
        n.implied("hidden_size")
        usual = {"rnn": ["tanh"], "gru": ["sigmoid", "tanh"], "lstm": ["sigmoid", "tanh", "tanh"]}[op]
        stated = [each.decode().lower() for each in n.get("activations", ())]
        require(stated == usual * (len(stated) // len(usual)), f"we have no such cell with {', '.join(stated)}")
        operands = (x, n[1], n[2], n[3], *first, *n.inputs[7:])
        shared = {"direction": n["direction"], "gate_clip": n.get("clip", 0.0)}
        return n.call(op, *operands, **shared, **attributes(n), out=[out, *last])

    return adapter


def by_heads(x: Array, heads: int) -> Array:
    """(batch, length, heads * depth) as (batch, heads, length, depth)."""
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def rotary_embedding(n: Node) -> Step:
    x, out = (by_heads(each, n["num_heads"]) for each in (n[0], n.output()))
    n.implied("rotary_embedding_dim")
    return n.call("rotary_embedding", x, n[1], n[2], n[3], interleaved=bool(n["interleaved"]), out=out)


def attention(n: Node) -> Iterator[Step]:
    """A call for each sample, with the keys that are not padding. A sliding window is a mask."""
    q, out = (by_heads(each, n["q_num_heads"]) for each in (n[0], n.output()))
    k, v = (by_heads(each, n["kv_num_heads"]) for each in (n[1], n[2]))
    past, queries = 0, q.shape[2]
    if n[4] is not None:
        yield n.call("concat", [n[4], k], axis=2, out=n.output(1))
        yield n.call("concat", [n[5], v], axis=2, out=n.output(2))
        past, k, v = n[4].shape[2], n.output(1), n.output(2)
    left, right = n.get("left_window_size", -1), n.get("right_window_size", -1)
    require(n["softmax_precision"] in (None, TensorProto.FLOAT, TensorProto.DOUBLE), "softmax is in float32 or wider")
    for sample in range(len(q)):
        keys, offset = (k.shape[2], past) if n[6] is None else (n.get(6)[sample], n.get(6)[sample] - queries)
        causal, reach = "none", right
        if n["is_causal"] and offset == 0:
            causal = "top_left"
        elif n["is_causal"] and offset + queries <= keys:  # no query sees the keys after that
            causal, keys = "bottom_right", offset + queries
        elif n["is_causal"]:
            reach = 0
        bias = mask = None
        if n[3] is not None:
            given = np.broadcast_to(n[3], (*q.shape[:3], n[3].shape[-1]))[sample, None, ..., :keys]
            bias, mask = (None, given) if given.dtype == bool else (given, None)
        if left >= 0 or reach >= 0:
            ahead = np.arange(keys) - np.arange(queries)[:, None] - offset
            band = ((left < 0) | (ahead >= -left)) & ((reach < 0) | (ahead <= reach))
            mask = band if mask is None else band & mask
        operands = q[sample, None], k[sample, None, :, :keys], v[sample, None, :, :keys], bias, mask
        yield n.call(
            "attention", *operands, scale=n["scale"], softcap=n["softcap"], causal=causal, out=out[sample, None]
        )


def dft(n: Node) -> Step:
    axis = n.get(2, n.get("axis", -2))
    return n.call("ifft" if n["inverse"] else "fft", n[0], axes=(axis,))


# Images and boxes

NEAREST = {"round_prefer_floor": "half_down", "round_prefer_ceil": "half_up", "floor": "floor", "ceil": "ceil"}


def resized(n: Node, scales: Any, sizes: Any) -> list[int]:
    """Of the axes after the second."""
    shape, axes = list(n[0].shape), n.get("axes", range(n[0].ndim))
    require(len(shape) in (3, 4), "we resize rows and planes")
    if not sizes:
        sizes = [floor(shape[axis] * scale) for axis, scale in zip(axes, scales, strict=True)]
    elif (policy := n.get("keep_aspect_ratio_policy", "stretch")) != "stretch":
        ratios = [size / shape[axis] for axis, size in zip(axes, sizes, strict=True)]
        scales = [translated(policy, not_larger=min, not_smaller=max)(ratios)] * len(sizes)
        sizes = [floor(scales[0] * shape[axis] + 0.5) for axis in axes]
    if scales and n["coordinate_transformation_mode"] != "align_corners":  # which does not use the scale
        whole = np.allclose(np.take(shape, axes) * scales, sizes, rtol=1e-7, atol=0)
        require(whole, "its scale is not the ratio of the sizes, as ours is")
    for axis, size in zip(axes, sizes, strict=True):
        shape[axis] = size
    require(tuple(shape[:2]) == n[0].shape[:2], "we resize only the axes after the second")
    return shape[2:]


def resize(n: Node) -> Step:
    if n.version < 11:
        return upsample(n)
    size, mode = resized(n, n.get(2), n.get(3)), translated(n["mode"], nearest="nearest", linear="bilinear")
    if (coordinates := n["coordinate_transformation_mode"]) != "tf_crop_and_resize":
        n.implied("input 1", "cubic_coeff_a", "extrapolation_value")  # which only the other modes read
        how = {"mode": mode, "coordinates": coordinates, "rounding": NEAREST[n["nearest_mode"]]}
        return planar(n.call("resize", n[0], size=size, **how))
    region = n[1].reshape(2, -1)[:, [list(n.get("axes", range(4))).index(axis) for axis in (2, 3)]].reshape(1, 4)
    x, out = (np.moveaxis(each, 1, -1) for each in (n[0], n.output()))
    outside = n["extrapolation_value"]
    return n.call("crop_resize", x, region, np.zeros(1, np.int32), size=size, mode=mode, outside=outside, out=out)


def upsample(n: Node) -> Step:
    """And Resize at opset 10, which ONNX Runtime rounds up when it shrinks."""
    scales = n.get(1, n["scales"])
    size, mode = resized(n, scales, None), translated(n["mode"], nearest="nearest", linear="bilinear")
    require(mode != "nearest" or min(scales) >= 1 or max(scales) <= 1, "it both grows and shrinks")
    rounding = "floor" if min(scales) >= 1 else "ceil"
    return planar(n.call("resize", n[0], size=size, mode=mode, coordinates="asymmetric", rounding=rounding))


def grid_sample(n: Node) -> Iterator[Step]:
    """The grid runs from -1 to 1, and our maps are in pixels."""
    require(n[0].ndim == 4, "remap reads planes")
    sides, grid = np.array(n[0].shape[:1:-1]), n[1].astype(np.float64)
    maps = (grid + 1) / 2 * (sides - 1) if n["align_corners"] else ((grid + 1) * sides - 1) / 2
    mode = translated(n["mode"], linear="bilinear", bilinear="bilinear")
    border = translated(n["padding_mode"], zeros="constant", border="replicate")
    for x, at, out in zip(n[0], maps.astype(np.float32), n.output(), strict=True):
        yield n.call("remap", x, at[..., 0], at[..., 1], mode=mode, border=border, out=out)


def roi_align(n: Node) -> Step:
    return n.call(
        "roi_align",
        *n.inputs,
        size=(n["output_height"], n["output_width"]),
        spatial_scale=n["spatial_scale"],
        samples_per_side=n["sampling_ratio"],
        aligned=n["coordinate_transformation_mode"] == "half_pixel",
    )


def non_max_suppression(n: Node) -> Step:
    """ONNX lists (batch, class, box). We have a row for each batch and class, which ends in -1s."""
    capacity, iou, score = (np.ravel(n.get(at, usual))[0].item() for at, usual in ((2, 0), (3, 0.0), (4, -np.inf)))
    capacity = min(capacity, n[0].shape[1]) if capacity > 1 << 16 else capacity  # exporters write the largest integer
    out = np.full((*n[1].shape[:2], capacity), -1)
    for at in np.ndindex(out.shape[:2]):
        chosen = n.output()[(n.output()[:, :2] == at).all(1), 2]
        out[at][: len(chosen)] = chosen
    form = "centre" if n["center_point_box"] else "corners"
    limits = {"capacity": capacity, "iou_threshold": iou, "score_threshold": score}
    return n.call("non_max_suppression", n[0], n[1], **limits, form=form, out=out)


ADAPTERS: dict[str, Adapter] = {
    # Arithmetic
    "Add": direct("add"),
    "Clip": lambda n: n.call("clip", n[0], low=n.get(1, n["min"]), high=n.get(2, n["max"])),
    "Div": direct("div"),
    "Max": binary("maximum"),
    "Min": binary("minimum"),
    "Mod": lambda n: n.call("mod", *n.inputs, sign="dividend" if n["fmod"] else "divisor"),
    "Mul": direct("mul"),
    "Pow": lambda n: n.call("pow", n[0], recast(n[1], n[0].dtype)),
    "PRelu": direct("prelu"),
    "Sub": direct("sub"),
    "Where": lambda n: n.call("select", n[1], n[2], n[0]),
    # Comparison and logic
    "And": direct("logical_and"),
    "BitwiseAnd": direct("bitwise_and"),
    "BitwiseNot": direct("bitwise_not"),
    "BitwiseOr": direct("bitwise_or"),
    "BitwiseXor": direct("bitwise_xor"),
    "Equal": direct("equal"),
    "Greater": direct("greater"),
    "GreaterOrEqual": direct("greater_equal"),
    "Less": direct("less"),
    "LessOrEqual": direct("less_equal"),
    "Not": direct("logical_not"),
    "Or": direct("logical_or"),
    "Xor": direct("bitwise_xor"),
    # Unary
    "Abs": direct("abs"),
    "Ceil": direct("ceil"),
    "Cos": direct("cos"),
    "Erf": direct("erf"),
    "Exp": direct("exp"),
    "Expm1": direct("expm1"),
    "Floor": direct("floor"),
    "Log": direct("log"),
    "Log1p": direct("log1p"),
    "Neg": direct("neg"),
    "Reciprocal": direct("reciprocal"),
    "Round": direct("round"),
    "Sign": direct("sign"),
    "Sin": direct("sin"),
    "Sqrt": direct("sqrt"),
    "Tan": direct("tan"),
    # Activation
    "Elu": direct("elu", alpha="alpha"),
    "Gelu": direct("gelu", approximate="approximate"),
    "HardSigmoid": direct("hard_sigmoid", alpha="alpha", beta="beta"),
    "HardSwish": direct("hard_swish"),
    "LeakyRelu": direct("leaky_relu", alpha="alpha"),
    "LogSoftmax": softmax("log_softmax"),
    "Mish": direct("mish"),
    "Relu": direct("relu"),
    "Sigmoid": direct("sigmoid"),
    "Softmax": softmax("softmax"),
    "Softplus": direct("softplus"),
    "Swish": direct("silu", alpha="alpha"),
    "Tanh": direct("tanh"),
    # Conversion
    "Cast": cast,
    "CastLike": cast,
    "DequantizeLinear": lambda n: n.call("dequantize", quantized(n[0], n[1], n[2], n["axis"], n["block_size"])),
    "DynamicQuantizeLinear": lambda n: n.call("dynamic_quantize", n[0], out=n.outputs),
    "QuantizeLinear": quantize,
    # Normalization
    "BatchNormalization": batch_norm,
    "GroupNormalization": direct("group_norm", groups="num_groups", epsilon="epsilon"),
    "InstanceNormalization": direct("instance_norm", epsilon="epsilon"),
    "LayerNormalization": layer_norm,
    "LpNormalization": lp_norm,
    "LRN": direct("local_response_norm", size="size", alpha="alpha", beta="beta", kappa="bias"),
    "MeanVarianceNormalization": lambda n: n.call("mean_stddev_norm", n[0], axes=n["axes"], epsilon=0.0),
    "RMSNormalization": direct("rms_norm", epsilon="epsilon", first_axis="axis"),
    # Reduction
    "ArgMax": arg("argmax"),
    "ArgMin": arg("argmin"),
    "CumSum": lambda n: n.call(
        "cumsum", n[0], axis=n.get(1), exclusive=bool(n["exclusive"]), reverse=bool(n["reverse"])
    ),
    "ReduceMax": reduction("reduce_max", "reduce_any"),
    "ReduceMean": reduction("reduce_mean"),
    "ReduceMin": reduction("reduce_min", "reduce_all"),
    "ReduceProd": reduction("reduce_prod"),
    "ReduceSum": reduction("reduce_sum"),
    "ReduceSumSquare": reduction("reduce_sum_square"),
    "TopK": top_k,
    # Shape
    "Concat": lambda n: n.call("concat", n.inputs, axis=n["axis"]),
    "ConstantOfShape": lambda n: n.call("fill", shape=n.get(0), value=np.ravel(n.get("value", 0))[0].item()),
    "Expand": lambda n: n.call("broadcast_to", n[0], shape=n.get(1)),
    "Flatten": direct("flatten", axis="axis"),
    "Identity": identity,
    "Pad": pad,
    "Range": lambda n: n.call("range", start=n.get(0), limit=n.get(1), delta=n.get(2)),
    "Reshape": lambda n: n.call("reshape", n[0], shape=n.get(1), allow_zero=bool(n["allowzero"])),
    "Shape": direct("shape", start="start", end="end"),
    "Slice": slice_,
    "Split": split,
    "SplitToSequence": split_to_sequence,
    "Tile": lambda n: n.call("tile", n[0], repeats=n.get(1)),
    "Transpose": lambda n: n.call("transpose", n[0], perm=n.get("perm", list(range(n[0].ndim))[::-1])),
    # Rearranging and indexing
    "DepthToSpace": direct("depth_to_space", block_size="blocksize", mode="mode"),
    "Gather": direct("gather", axis="axis"),
    "GatherElements": direct("gather_elements", axis="axis"),
    "GatherND": direct("gather_nd", batch_dims="batch_dims"),
    "OneHot": one_hot,
    "ScatterND": direct("scatter_nd", reduction="reduction"),
    "SpaceToDepth": direct("space_to_depth", block_size="blocksize", mode="mode"),
    # Matrix
    "Gemm": gemm,
    "MatMul": matmul,
    "MatMulInteger": lambda n: n.call(
        "matmul_integer", n[0], n[1], *(each if each is None else each.squeeze() for each in (n[2], n[3]))
    ),
    "QLinearMatMul": quantized_matmul,
    # Convolution and pooling
    "AveragePool": lambda n: pool(n, "avg", count_include_pad=bool(n["count_include_pad"])),
    "Col2Im": col2im,
    "Conv": conv,
    "ConvTranspose": conv_transpose,
    "GlobalAveragePool": global_average_pool,
    "GlobalLpPool": lp_pool,
    "GlobalMaxPool": max_pool,
    "LpPool": lp_pool,
    "MaxPool": max_pool,
    "MaxUnpool": max_unpool,
    "QLinearConv": quantized_conv,
    # Recurrent, transformer and signal
    "Attention": attention,
    "DFT": dft,
    "GRU": recurrent("gru", 1, lambda n: {"linear_before_reset": bool(n["linear_before_reset"])}),
    "LSTM": recurrent("lstm", 2, lambda n: {"coupled": "forget" if n["input_forget"] else "none"}),
    "RNN": recurrent("rnn", 1),
    "RotaryEmbedding": rotary_embedding,
    "SwiGLU": direct("swiglu"),
    # Image and detection
    "GridSample": grid_sample,
    "NonMaxSuppression": non_max_suppression,
    "Resize": resize,
    "RoiAlign": roi_align,
    "Upsample": upsample,
}
