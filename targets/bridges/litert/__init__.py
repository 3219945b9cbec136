"""LiteRT, formerly TensorFlow Lite. Option: `kernels`, which is `xnnpack` (the default), `builtin` or `reference`."""

from kernelproof.targets.bridges.litert import layers, runtime
from kernelproof.targets.bridges.litert.layers import (
    Mapping,
    last,
    nhwc,
    nonnegative,
    pairs,
    real,
    scalar,
    scaled,
    typed,
)
from kernelproof.targets.bridges.litert.model import tensor_type
from kernelproof.targets.bridges.litert.runtime import as_kernel, run

DETAILS = runtime.DETAILS
# XNNPACK's 16-bit kernels, and the built-in ones through Eigen's types, round after each step.
DECLARATIONS = {
    "float16, bfloat16": {"arithmetic": "storage"},
    "reduce_sum, reduce_prod, resize": {"narrow_intermediates": True},  # on integers
}


def _named(names: str, adapt: Mapping) -> dict[str, Mapping]:
    """Operations that are called as in LiteRT, or are given as `ours=THEIRS`."""
    found = (name.partition("=") for name in names.split())
    return {ours: adapt(theirs or ours.upper()) for ours, _, theirs in found}


def _reduction(kind: str) -> Mapping:
    return lambda out, x, *, axes, keepdims: run(
        f"{kind}:Reducer", out, typed(x, layers.REDUCED), axes, keepDims=keepdims
    )


# These give their output the input's scale and zero point.
SAME_SCALE: dict[str, Mapping] = {
    **_named("maximum minimum", lambda kind: lambda out, a, b: run(kind, out, a, b)),
    **_named("reduce_max reduce_min", _reduction),
    **_named(
        "argmax=ARG_MAX:ArgMax argmin=ARG_MIN:ArgMin",
        lambda kind: lambda out, x, *, axis: run(kind, out, x, [axis], outputType=tensor_type(out.dtype)),
    ),
    "top_k": layers.top_k,
    "select": lambda out, a, b, condition: run("SELECT_V2", out, condition, a, b),
    "reshape": lambda out, x, *, shape, allow_zero: run("RESHAPE", out, x, out.shape),
    "flatten": lambda out, x, *, axis: run("RESHAPE", out, x, out.shape),
    "transpose": lambda out, x, *, perm: run("TRANSPOSE", out, x, perm),
    "stack": lambda out, tensors, *, axis: run("PACK:Pack", out, *tensors, valuesCount=len(tensors), axis=axis),
    "unstack": lambda out, x, *, axis: run("UNPACK:Unpack", out, x, num=len(out), axis=axis),
    "split": layers.split,
    "slice": layers.slice_,
    "strided_slice": layers.strided_slice,
    "reverse": lambda out, x, *, axes: run("REVERSE_V2", out, x, axes),
    "tile": lambda out, x, *, repeats: run("TILE", out, x, repeats),
    "broadcast_to": lambda out, x, *, shape: run("BROADCAST_TO", out, x, out.shape),
    "pad": layers.pad,
    "gather": lambda out, x, indices, *, axis, batch_dims, index_range: run(
        "GATHER:Gather", out, x, nonnegative(index_range, indices), axis=axis, batchDims=batch_dims
    ),
    "gather_nd": lambda out, x, indices, *, index_range: run("GATHER_ND", out, x, nonnegative(index_range, indices)),
    **_named(
        "depth_to_space=DEPTH_TO_SPACE:DepthToSpace space_to_depth=SPACE_TO_DEPTH:SpaceToDepth", layers.rearranged
    ),
    "space_to_batch": lambda out, x, *, block, padding, layout: run(
        "SPACE_TO_BATCH_ND", *nhwc(layout, out, x), block, pairs(padding)
    ),
    "batch_to_space": lambda out, x, *, block, crops, layout: run(
        "BATCH_TO_SPACE_ND", *nhwc(layout, out, x), block, pairs(crops)
    ),
    "max_pool2d": layers.max_pool2d,
    "avg_pool2d": lambda out, x, **window: layers.pool("AVERAGE_POOL_2D", out, x, **window),
    "resize": layers.resize,
}

TABLE: dict[str, Mapping] = {
    **_named(
        "abs ceil cos exp floor log round rsqrt sign sin sqrt square relu hard_swish logical_not",
        lambda kind: lambda out, x: run(kind, out, real(x)),
    ),
    **_named(
        "add=ADD:Add sub=SUB:Sub mul=MUL:Mul div=DIV:Div pow floor_div squared_difference logical_and logical_or",
        lambda kind: lambda out, a, b: run(kind, out, real(a), b),
    ),
    **_named("equal not_equal greater greater_equal less less_equal", layers.comparison),
    "bitwise_xor": lambda out, a, b: run("BITWISE_XOR", out, a, b),
    "mod": layers.mod,
    "neg": layers.neg,
    # Activations
    "clip": layers.clip,
    "prelu": lambda out, x, slope: run("PRELU", out, x, runtime.fixed(slope)),
    "leaky_relu": lambda out, x, *, alpha: run("LEAKY_RELU:LeakyRelu", out, x, alpha=alpha),
    "elu": lambda out, x: run("ELU", out, x),
    "gelu": lambda out, x, *, approximate: run("GELU:Gelu", out, x, approximate=approximate == "tanh"),
    "sigmoid": lambda out, x: run("LOGISTIC", scaled(out, 1 / 256, 0), x),
    "tanh": lambda out, x: run("TANH", scaled(out, 1 / 128, 128), x),
    "softmax": layers.softmax,
    "log_softmax": lambda out, x, *, axis: run("LOG_SOFTMAX", scaled(out, 1 / 16, 255), last(x, axis)),
    # Conversion
    "cast": layers.cast,
    "quantize": lambda out, x, *, dtype: run("QUANTIZE", out, x),
    "requantize": lambda out, x, *, dtype: run("QUANTIZE", layers.per_tensor(out), layers.per_tensor(x)),
    "dequantize": lambda out, x, *, dtype: run("DEQUANTIZE", typed(out, "float32"), x),
    # Reduction and normalization
    **_named("reduce_sum=SUM reduce_mean=MEAN reduce_prod reduce_all reduce_any", _reduction),
    "cumsum": lambda out, x, *, axis, **options: run("CUMSUM:Cumsum", out, x, axis, **options),
    "l2_normalize": layers.l2_normalize,
    "local_response_norm": layers.local_response_norm,
    # Shapes and indices
    "concat": layers.concat,
    "fill": lambda out, *, shape, value, dtype: run("FILL", out, shape, scalar(value, out)),
    "range": lambda out, *, start, limit, delta, dtype: run(
        "RANGE", out, *(scalar(each, out) for each in (start, limit, delta))
    ),
    "shape": lambda out, x, *, dtype: run("SHAPE:Shape", out, x, outType=tensor_type(dtype)),
    "rank": lambda out, x, *, dtype: run("RANK", typed(out, "int32"), x),
    "one_hot": layers.one_hot,
    # Products and windows
    "matmul": layers.matmul,
    "fully_connected": layers.fully_connected,
    "conv2d": layers.conv2d,
    "conv3d": layers.conv3d,
    "depthwise_conv2d": layers.depthwise_conv2d,
    "conv_transpose2d": layers.conv_transpose2d,
    "l2_pool2d": layers.l2_pool2d,
    "adaptive_avg_pool2d": layers.adaptive_avg_pool2d,
}

__all__ = [*SAME_SCALE, *TABLE]
globals().update({name: as_kernel(each, name in SAME_SCALE) for name, each in (SAME_SCALE | TABLE).items()})
