"""ONNX Runtime. Options: `provider` (`cpu` by default; no other falls back to it), `opsets` and `threads`."""

import numpy as np

from kernelproof.targets.bridges._onnx import fixed, in_layout, ms, op, pads
from kernelproof.targets.bridges.onnxruntime import graph, layers
from kernelproof.targets.bridges.onnxruntime.graph import as_kernel
from kernelproof.targets.bridges.onnxruntime.layers import Build, indexed, int64, unary

DETAILS = graph.DETAILS
DECLARATIONS = {
    "float64": {"float32_constants": True},  # ONNX has no other floating-point attributes
    "silu/float16": {"arithmetic": "float16"},  # QuickGelu holds its factor in the tensor's type
}


def _named(names: str, adapt: Build) -> dict[str, Build]:
    """Operations that are called as in ONNX, or are given as `ours:Theirs`."""
    pairs = (name.partition(":") for name in names.split())
    return {ours: adapt(getattr(op, theirs or ours.title().replace("_", ""))) for ours, _, theirs in pairs}


def _reduction(kind: Build) -> Build:
    return lambda x, *, axes, keepdims: kind(x, axes, keepdims=keepdims, noop_with_empty_axes=1)


def _arg(kind: Build) -> Build:
    return lambda x, *, axis, keepdims, ties: kind(x, axis=axis, keepdims=keepdims, select_last_index=ties == "last")


# These only move or choose elements, and so take quantized tensors as their stored integers.
ON_STORED: dict[str, Build] = {
    **_named("reduce_max reduce_min", _reduction),
    **_named("argmax:ArgMax argmin:ArgMin", _arg),
    "top_k": lambda x, *, k, axis, largest: op.TopK(x, [k], axis=axis, largest=largest),
    "copy": lambda x: op.Identity(x),
    "reshape": lambda x, *, shape, allow_zero: op.Reshape(x, shape, allowzero=allow_zero),
    "flatten": lambda x, *, axis: op.Flatten(x, axis=axis),
    "transpose": lambda x, *, perm: op.Transpose(x, perm=[axis % x.ndim for axis in perm]),
    "split": lambda x, *, axis, sizes, count: op.Split(x, sizes or None, axis=axis, num_outputs=count or None),
    "stack": lambda tensors, *, axis: op.Concat(*(op.Unsqueeze(x, [axis]) for x in tensors), axis=axis),
    "slice": lambda x, *, starts, ends, axes, steps: op.Slice(x, starts, ends, axes or None, steps or None),
    "reverse": lambda x, *, axes: op.Slice(x, [-1] * len(axes), [-(2**63)] * len(axes), axes, [-1] * len(axes)),
    "tile": lambda x, *, repeats: op.Tile(x, repeats),
    "broadcast_to": lambda x, *, shape: op.Expand(x, shape),
    "gather": lambda x, indices, *, axis, index_range: indexed(index_range, op.Gather(x, indices, axis=axis)),
    "gather_elements": lambda x, indices, *, axis, index_range: indexed(
        index_range, op.GatherElements(x, indices, axis=axis)
    ),
    "gather_nd": lambda x, indices, *, batch_dims, index_range: indexed(
        index_range, op.GatherND(x, int64(indices), batch_dims=batch_dims)
    ),
    **_named(
        "depth_to_space space_to_depth",
        lambda kind: (
            lambda x, *, block_size, mode, layout: in_layout(
                layout, x, lambda image: kind(image, blocksize=block_size, mode=None if mode == "DCR" else mode)
            )
        ),
    ),
    "max_pool2d": layers.max_pool,
    "max_pool3d": layers.max_pool,
    "max_pool2d_with_indices": layers.max_pool_with_indices,
}

TABLE: dict[str, Build] = {
    **_named(
        "abs ceil cos erf exp floor log neg reciprocal round sign sin sqrt tan relu softplus mish hard_swish"
        " bitwise_not logical_not:Not",
        lambda kind: lambda x: kind(x),
    ),
    **_named(
        "sub div pow maximum:Max minimum:Min equal greater less greater_equal:GreaterOrEqual"
        " less_equal:LessOrEqual bitwise_and bitwise_or logical_and:And logical_or:Or",
        lambda kind: lambda a, b: kind(a, b),
    ),
    "add": layers.binary("Add"),
    "mul": layers.binary("Mul"),
    "mod": lambda a, b, *, sign: op.Mod(a, b, fmod=sign == "dividend"),
    "not_equal": lambda a, b: op.Not(op.Equal(a, b)),
    "bitwise_xor": lambda a, b: op.Xor(a, b) if a.dtype == bool else op.BitwiseXor(a, b),
    "select": layers.select,
    "clip": layers.clip,
    "prelu": layers.prelu,
    # Activations
    "sigmoid": lambda x, *, quant, out: unary("Sigmoid", x, quant, out),
    "leaky_relu": lambda x, *, alpha, quant, out: unary("LeakyRelu", x, quant, out, alpha=alpha),
    "tanh": lambda x: op.Tanh(x),
    "elu": lambda x, *, alpha: op.Elu(x, alpha=alpha),
    "gelu": lambda x, *, approximate: op.Gelu(x, approximate=approximate),
    "silu": lambda x, *, alpha: ms.QuickGelu(x, alpha=alpha),
    "hard_sigmoid": lambda x, *, alpha, beta: op.HardSigmoid(x, alpha=alpha, beta=beta),
    "softmax": layers.softmax,
    "log_softmax": lambda x, *, axis: op.LogSoftmax(x, axis=axis),
    # Conversion
    "cast": layers.cast,
    "quantize": lambda x, *, dtype, quant, out: layers.quantized(
        x if x.dtype == np.float32 else layers.cast(x, overflow="wrap", dtype=np.dtype(np.float32)), quant["out"], out
    ),
    "dequantize": lambda x, *, dtype, quant: layers.dequantized(x, quant["x"], dtype),
    "requantize": lambda x, *, dtype, quant, out: layers.quantized(
        layers.dequantized(x, quant["x"]), quant["out"], out
    ),
    "fake_quantize": layers.fake_quantize,
    "dynamic_quantize": lambda x: op.DynamicQuantizeLinear(x),
    # Reduction and normalization
    **_named(
        "reduce_sum reduce_mean reduce_prod reduce_sum_square reduce_all:ReduceMin reduce_any:ReduceMax", _reduction
    ),
    "cumsum": lambda x, *, axis, exclusive, reverse: op.CumSum(
        x, fixed(axis, np.int64), exclusive=exclusive, reverse=reverse
    ),
    "batch_norm": layers.batch_norm,
    "layer_norm": lambda x, scale, bias, *, epsilon, first_axis: op.LayerNormalization(
        x, fixed(scale), fixed(bias), epsilon=epsilon, axis=first_axis
    ),
    "rms_norm": lambda x, scale, *, epsilon, first_axis: op.RMSNormalization(
        x, fixed(scale), epsilon=epsilon, axis=first_axis
    ),
    "instance_norm": lambda x, scale, bias, *, epsilon, layout: in_layout(
        layout, x, lambda image: op.InstanceNormalization(image, fixed(scale), fixed(bias), epsilon=epsilon)
    ),
    "group_norm": layers.group_norm,
    "local_response_norm": layers.local_response_norm,
    # Shapes and indices
    "fill": layers.fill,
    "range": layers.range_,
    "shape": lambda x, *, start, end: op.Shape(x, start=start, end=end),
    "concat": layers.concat,
    "pad": layers.pad,
    "scatter_nd": layers.scatter_nd,
    "one_hot": layers.one_hot,
    # Products and windows
    "matmul": layers.matmul,
    "gemm": lambda a, b, c, *, alpha, beta, transpose_a, transpose_b: op.Gemm(
        a, b, c, alpha=alpha, beta=beta, transA=transpose_a, transB=transpose_b
    ),
    "fully_connected": layers.fully_connected,
    "matmul_integer": layers.matmul_integer,
    "matmul_block_quantized": layers.matmul_block_quantized,
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), layers.convolution),
    "depthwise_conv2d": layers.depthwise_conv2d,
    "conv_transpose2d": layers.conv_transpose2d,
    "col2im": lambda x, *, image, kernel, stride, padding, dilation: op.Col2Im(
        x, image, kernel, strides=stride, pads=pads(padding), dilations=dilation
    ),
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), layers.avg_pool),
    "adaptive_avg_pool2d": layers.adaptive_avg_pool2d,
    "l2_pool2d": lambda x, *, kernel, stride, padding, dilations, ceil_mode, layout: layers.pool(
        op.LpPool, x, kernel, stride, padding, layout, dilations=dilations, ceil_mode=ceil_mode
    ),
    "max_unpool2d": lambda x, indices, *, kernel, stride, padding, output_size: op.MaxUnpool(
        x,
        int64(indices),
        x.shape[:2] + output_size if output_size else None,
        kernel_shape=kernel,
        strides=stride,
        pads=pads(padding),
    ),
    # Sequences
    "rnn": lambda x, w, r, bias, h, *, activation, **shared: layers.recurrent(
        op.RNN, x, w, r, bias, h, activations=[activation.title()] * len(w), **shared
    ),
    "gru": lambda x, w, r, bias, h, **attributes: layers.recurrent(op.GRU, x, w, r, bias, h, **attributes),
    "lstm": layers.lstm,
    "attention": layers.attention,
    "rotary_embedding": layers.rotary_embedding,
    "fft": lambda x, *, axes: layers.fourier(x, axes, False),
    "ifft": lambda x, *, axes: layers.fourier(x, axes, True),
    # Images and boxes
    "resize": layers.resize,
    "roi_align": layers.roi_align,
    "roi_pool": layers.roi_pool,
    "crop_resize": layers.crop_resize,
    "non_max_suppression": layers.non_max_suppression,
}

__all__ = [*ON_STORED, *TABLE]
globals().update({name: as_kernel(build, name in ON_STORED) for name, build in (ON_STORED | TABLE).items()})
