"""PyTorch's eager kernels. Options: `device`, `threads`, `attention`, and `tf32`, which is not declared."""

from typing import Any

from kernelproof.targets.bridges.torch import runtime  # first, since it says how to install PyTorch

# isort: split
import torch
from torch.nn import functional as F

from kernelproof.targets.bridges.torch import layers
from kernelproof.targets.bridges.torch.layers import imaged, reduction
from kernelproof.targets.bridges.torch.runtime import Function, as_kernel

TORCH_DEVICE, DETAILS = runtime.DEVICE, runtime.DETAILS
CHAINED = {"narrow_intermediates": True}  # several kernels, which each store their result in the tensors' type
IN_16_BITS = {"arithmetic": "storage"}
DECLARATIONS = {
    "rnn, gru, lstm, fully_connected, instance_norm": CHAINED,
    **(
        {
            "conv1d, conv2d, conv3d, conv_transpose2d, depthwise_conv2d": CHAINED,
            "gemm, group_norm, local_response_norm": CHAINED,
            "cumsum, fft, ifft": IN_16_BITS,
            "conv1d, conv2d": {"transforms": True},  # cuDNN chooses among its algorithms
            "conv_transpose2d, cumsum": {"deterministic": False},
        }
        if DETAILS["device"] == "cuda"
        else {"batch_norm, conv_transpose2d": CHAINED, "floor_div, reduce_prod, resize": IN_16_BITS}
    ),
}


def _named(names: str, adapt: Function) -> dict[str, Function]:
    return {name: adapt(getattr(torch, name)) for name in names.split()}


def _rounding(a: runtime.Tensor) -> str | None:
    return None if a.is_floating_point() else "trunc"


# These write into the harness's output, which may be an input.
ELEMENTWISE: dict[str, Function] = {
    **_named(
        "abs ceil cos erf exp expm1 floor log log1p neg reciprocal round rsqrt sigmoid sign sin sqrt square tan tanh"
        " bitwise_not logical_not",
        lambda function: lambda x, *, out: function(x, out=out),
    ),
    **_named(
        "add sub mul pow maximum minimum not_equal greater greater_equal less less_equal"
        " bitwise_and bitwise_or bitwise_xor logical_and logical_or",
        lambda function: lambda a, b, *, out: function(a, b, out=out),
    ),
    "equal": lambda a, b, *, out: torch.eq(a, b, out=out),
    "div": lambda a, b, *, out: torch.div(a, b, rounding_mode=_rounding(a), out=out),
    "floor_div": lambda a, b, *, out: torch.floor_divide(a, b, out=out),
    "mod": lambda a, b, *, sign, out: (torch.remainder if sign == "divisor" else torch.fmod)(a, b, out=out),
    "select": lambda a, b, condition, *, out: torch.where(condition, a, b, out=out),
    "clip": layers.clip,
}

TABLE: dict[str, Function] = {
    "relu": lambda x: torch.relu(x),
    "leaky_relu": lambda x, *, alpha: F.leaky_relu(x, alpha),
    "elu": lambda x, *, alpha: F.elu(x, alpha),
    "gelu": lambda x, *, approximate: F.gelu(x, approximate=approximate),
    "silu": lambda x: F.silu(x),
    "mish": lambda x: F.mish(x),
    # Above the threshold it is `x`, which is right to float32's precision by default.
    "softplus": lambda x: F.softplus(x, threshold=40 if x.dtype == torch.float64 else 20),
    "hard_swish": lambda x: F.hardswish(x),
    "hard_sigmoid": layers.hard_sigmoid,
    "prelu": layers.prelu,
    "swiglu": lambda gate, up: F.silu(gate) * up,
    "softmax": lambda x, *, axis: torch.softmax(x, axis),
    "log_softmax": lambda x, *, axis: torch.log_softmax(x, axis),
    "squared_difference": lambda a, b: F.mse_loss(a, b, reduction="none"),
    "magnitude": lambda dx, dy: torch.hypot(dx, dy),
    # Conversion
    "cast": lambda x, *, dtype, out: out.copy_(x),
    "quantize": layers.quantize,
    "dequantize": layers.dequantize,
    "fake_quantize": layers.fake_quantize,
    # Reduction and normalization
    "reduce_sum": reduction(lambda x, axes, keepdims: torch.sum(x, axes, keepdims, dtype=x.dtype)),
    "reduce_mean": reduction(torch.mean),
    "reduce_max": reduction(torch.amax),
    "reduce_min": reduction(torch.amin),
    "reduce_all": reduction(torch.all),
    "reduce_any": reduction(torch.any),
    "reduce_prod": reduction(layers.product),
    "mean_stddev": layers.mean_stddev,
    **_named("argmax argmin", lambda function: lambda x, *, axis, keepdims: function(x, axis, keepdims)),
    "top_k": lambda x, *, k, axis, largest: torch.topk(x, k, axis, largest),
    "cumsum": lambda x, *, axis, out: torch.cumsum(x, axis, dtype=x.dtype, out=out),
    "batch_norm": layers.batch_norm,
    "layer_norm": lambda x, scale, bias, *, epsilon, first_axis: F.layer_norm(x, scale.shape, scale, bias, epsilon),
    "rms_norm": lambda x, scale, *, epsilon, first_axis: F.rms_norm(x, scale.shape, scale, epsilon),
    "instance_norm": layers.instance_norm,
    "group_norm": lambda x, scale, bias, *, groups, epsilon, layout: imaged(
        torch.group_norm, x, layout, groups, scale, bias, epsilon
    ),
    "mean_stddev_norm": layers.mean_stddev_norm,
    "l2_normalize": lambda x, *, axis, epsilon: F.normalize(x, 2, axis, epsilon**0.5),
    "local_response_norm": layers.local_response_norm,
    # Shapes and indices. A view alone would run no kernel, so each is copied out.
    "fill": lambda *, shape, value, dtype, out: out.fill_(value),
    "range": lambda *, start, limit, delta, dtype: torch.arange(start, limit, delta, dtype=dtype, device=TORCH_DEVICE),
    "copy": lambda x, *, out: out.copy_(x),
    "reshape": lambda x, *, shape, allow_zero, out: out.copy_(x.reshape(out.shape)),
    "flatten": lambda x, *, axis, out: out.copy_(x.reshape(out.shape)),
    "transpose": lambda x, *, perm, out: out.copy_(x.permute(perm)),
    "broadcast_to": lambda x, *, shape, out: out.copy_(x.expand(out.shape)),
    "concat": lambda tensors, *, axis, out: torch.cat(tensors, axis, out=out),
    "stack": lambda tensors, *, axis, out: torch.stack(tensors, axis, out=out),
    "unstack": lambda x, *, axis: torch.unbind_copy(x, axis),
    "split": layers.split,
    "slice": layers.slice_,
    "pad": layers.pad,
    "tile": lambda x, *, repeats: x.repeat(repeats),
    "reverse": lambda x, *, axes: x.flip(axes),
    "gather": layers.gather,
    "gather_elements": layers.gather_elements,
    "gather_nd": lambda x, indices, *, index_range: x[layers.coordinates(indices, index_range)],
    "scatter_nd": layers.scatter_nd,
    "depth_to_space": layers.shuffle(F.pixel_shuffle),
    "space_to_depth": layers.shuffle(F.pixel_unshuffle),
    "channel_shuffle": lambda x, *, groups, layout: imaged(F.channel_shuffle, x, layout, groups),
    # Products and windows
    "matmul": lambda a, b, *, out: torch.matmul(a, b, out=out),
    "gemm": layers.gemm,
    "fully_connected": layers.fully_connected,
    "matmul_integer": layers.matmul_integer,
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), layers.convolution),
    "depthwise_conv2d": layers.depthwise_conv2d,
    "conv_transpose2d": layers.conv_transpose2d,
    "im2col": layers.im2col,
    "col2im": layers.col2im,
    **dict.fromkeys(("max_pool2d", "max_pool3d"), layers.max_pool),
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), layers.avg_pool),
    "max_pool2d_with_indices": layers.max_pool_with_indices,
    "max_unpool2d": layers.max_unpool2d,
    "adaptive_avg_pool2d": lambda x, *, output_size, layout: imaged(F.adaptive_avg_pool2d, x, layout, output_size),
    "resize": layers.resize,
    # Sequences
    "rnn": layers.rnn,
    "gru": layers.gru,
    "lstm": lambda x, w, r, bias, h, c, *, direction: layers.recurrent(
        torch.lstm, [0, 2, 3, 1], x, w, r, bias, h, c, direction=direction
    ),
    "attention": layers.attention,
    "adamw_step": layers.adamw_step,
    "fft": layers.fourier(torch.fft.fftn),
    "ifft": layers.fourier(torch.fft.ifftn),
}

QUANTIZED: dict[str, Function] = {
    "add": lambda a, b, *, to: layers.QUANTIZED.add(a, b, *to),
    "mul": lambda a, b, *, to: layers.QUANTIZED.mul(a, b, *to),
    "matmul": lambda a, b, *, to: layers.QUANTIZED.matmul(a, b, *to),
    "sigmoid": lambda x, *, to: layers.QUANTIZED.sigmoid(x, *to),
    "hard_swish": lambda x, *, to: layers.QUANTIZED.hardswish(x, *to),
    "elu": lambda x, *, alpha, to: layers.QUANTIZED.elu(x, *to, alpha),
    "leaky_relu": lambda x, *, alpha, to: layers.QUANTIZED.leaky_relu(x, alpha, False, *to),
    "softmax": lambda x, *, axis, to: layers.QUANTIZED.softmax(x, axis, *to),
    "fully_connected": layers.quantized_linear,
    "conv2d": layers.quantized_conv2d,
    # The ordinary functions, which keep the input's scale.
    **{
        name: lambda x, *, to, function=TABLE[name], **attributes: function(x, **attributes)
        for name in ("relu", "max_pool2d", "avg_pool2d", "adaptive_avg_pool2d", "resize")
    },
}

NEEDS: dict[str, dict[str, Any]] = {name: {"in_place": True} for name in ELEMENTWISE}
NEEDS["attention"] = runtime.ATTENTION_NEEDS

__all__ = [*ELEMENTWISE, *TABLE]
globals().update(
    {name: as_kernel(each, QUANTIZED.get(name), **NEEDS.get(name, {})) for name, each in (ELEMENTWISE | TABLE).items()}
)
