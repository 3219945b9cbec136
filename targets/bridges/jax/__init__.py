"""JAX, with each operation compiled by XLA for each shape. Options: `device` (`cpu` or `gpu`) and `threads`."""

from kernelproof.targets.bridges.jax import runtime  # first, since it sets XLA's flags and says how to install JAX

# isort: split
from math import prod

from jax import lax, nn
from jax import numpy as jnp

from kernelproof.targets.bridges.jax import layers
from kernelproof.targets.bridges.jax.layers import in_range
from kernelproof.targets.bridges.jax.runtime import Function, as_kernel

DETAILS = runtime.DETAILS
ON_GPU = DETAILS["device"] == "gpu"  # where a scatter is made of atomics
# A primitive computes in its operands' type; XLA need keep no more digits.
DECLARATIONS = {
    "arithmetic": "storage",
    "deterministic": not ON_GPU,
    "mean_stddev_norm": {"arithmetic": "float32", "narrow_intermediates": True},  # `mean` sums in float32
}


def _named(module: object, names: str, adapt: Function) -> dict[str, Function]:
    """Operations that are called as in JAX, or are given as `ours:theirs`."""
    pairs = (name.partition(":") for name in names.split())
    return {ours: adapt(getattr(module, theirs or ours)) for ours, _, theirs in pairs}


def _unary(function: Function) -> Function:
    return lambda x: function(x)


TABLE: dict[str, Function] = {
    **_named(
        jnp,
        "abs ceil cos exp expm1 floor log log1p neg:negative reciprocal sign sin sqrt square tan tanh"
        " bitwise_not logical_not copy",
        _unary,
    ),
    **_named(lax, "erf rsqrt", _unary),
    **_named(nn, "relu sigmoid softplus silu mish hard_swish", _unary),
    **_named(
        jnp,
        "add sub:subtract mul:multiply floor_div:floor_divide pow maximum minimum equal not_equal greater greater_equal"
        " less less_equal bitwise_and bitwise_or bitwise_xor logical_and logical_or matmul",
        lambda function: lambda a, b: function(a, b),
    ),
    "div": lambda a, b: lax.div(*jnp.broadcast_arrays(a, b)),
    "mod": lambda a, b, *, sign: (jnp.remainder if sign == "divisor" else jnp.fmod)(a, b),
    "select": lambda a, b, condition: jnp.where(condition, a, b),
    "clip": layers.clip,
    "round": layers.round_,
    "cast": lambda x, *, dtype: x.astype(dtype),
    "leaky_relu": lambda x, *, alpha: nn.leaky_relu(x, alpha),
    "elu": lambda x, *, alpha: nn.elu(x, alpha),
    "gelu": lambda x, *, approximate: nn.gelu(x, approximate == "tanh"),
    "hard_sigmoid": layers.hard_sigmoid,
    **_named(nn, "softmax log_softmax", lambda function: lambda x, *, axis: function(x, axis)),
    # Reduction
    **_named(
        jnp,
        "reduce_mean:mean reduce_max:max reduce_min:min reduce_all:all reduce_any:any",
        lambda function: lambda x, *, axes, keepdims: function(x, axes, keepdims=keepdims),
    ),
    **_named(
        jnp,
        "reduce_sum:sum reduce_prod:prod",
        lambda function: lambda x, *, axes, keepdims: function(x, axes, keepdims=keepdims, promote_integers=False),
    ),
    **_named(jnp, "argmax argmin", lambda function: lambda x, *, axis, keepdims: function(x, axis, keepdims=keepdims)),
    "cumsum": lambda x, *, axis, reverse: lax.cumsum(x, axis % x.ndim, reverse),
    "top_k": layers.top_k,
    "mean_stddev_norm": lambda x, *, axes, epsilon: nn.standardize(x, axes, epsilon=epsilon, algorithm="stable"),
    # Shapes and indices
    "fill": lambda *, shape, value, dtype: jnp.full(shape, value, dtype),
    "reshape": lambda x, *, shape, allow_zero: x.reshape(
        [size if size or allow_zero else x.shape[axis] for axis, size in enumerate(shape)]
    ),
    "flatten": lambda x, *, axis: x.reshape(prod(x.shape[:axis]), prod(x.shape[axis:])),
    "transpose": lambda x, *, perm: jnp.transpose(x, perm),
    "broadcast_to": lambda x, *, shape: jnp.broadcast_to(x, jnp.broadcast_shapes(x.shape, shape)),
    **_named(jnp, "concat:concatenate stack", lambda function: lambda tensors, *, axis: function(tensors, axis)),
    "unstack": lambda x, *, axis: jnp.unstack(x, axis=axis),
    "split": layers.split,
    "slice": layers.slice_,
    "pad": layers.pad,
    "tile": lambda x, *, repeats: jnp.tile(x, repeats),
    "reverse": lambda x, *, axes: jnp.flip(x, axes),
    "gather": lambda x, indices, *, axis, index_range: jnp.take(x, in_range(index_range, indices), axis),
    "gather_nd": lambda x, indices, *, index_range: x[layers.coordinates(indices, index_range)],
    "scatter_nd": layers.scatter_nd,
    "one_hot": layers.one_hot,
    # Products and windows
    "gemm": layers.gemm,
    "fully_connected": layers.fully_connected,
    "matmul_integer": lambda a, b: jnp.matmul(a, b, preferred_element_type=jnp.int32),
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), layers.convolution),
    "depthwise_conv2d": layers.depthwise_conv2d,
    "conv_transpose2d": layers.conv_transpose2d,
    **dict.fromkeys(("max_pool2d", "max_pool3d"), layers.max_pool),
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), layers.avg_pool),
    "resize": layers.resize,
    "attention": layers.attention,
    **_named(jnp.fft, "fft:fftn ifft:ifftn", layers.fourier),
}

__all__ = [*TABLE]
globals().update({name: as_kernel(name, function) for name, function in TABLE.items()})
