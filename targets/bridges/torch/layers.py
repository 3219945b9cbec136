"""The mappings that take more than a line: layouts, windows and argument conventions."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch.nn import functional as F
from torch.nn.attention import sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.optim.adamw import adamw

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges.torch.runtime import ATTENTION, Function, Tensor, channel_parameters, to_quantized
from kernelproof.targets.python import Quant

QUANTIZED = torch.ops.quantized


def first(x: Tensor, layout: str) -> Tensor:
    """With the channels on axis 1. An NHWC tensor becomes what PyTorch calls `channels_last`."""
    return x if layout == "NCHW" else x.movedim(-1, 1)


def back(y: Tensor, layout: str) -> Tensor:
    return y if layout == "NCHW" else y.movedim(1, -1)


def imaged(function: Function, x: Tensor, layout: str, *arguments: Any, **keywords: Any) -> Tensor:
    return back(function(first(x, layout), *arguments, **keywords), layout)


def write(outputs: Sequence[Tensor], results: Sequence[Tensor]) -> None:
    for output, result in zip(outputs, results, strict=True):
        output.copy_(result.view(output.shape))


def last_first(padding: Sequence[int]) -> list[int]:
    """`F.pad` counts axes from the last."""
    return [side for end in range(len(padding), 0, -2) for side in padding[end - 2 : end]]


def evenly_padded(x: Tensor, padding: Shape) -> tuple[Tensor, Shape]:
    """The kernel's own padding is the same on both sides of an axis; users apply any other before it."""
    if padding[::2] == padding[1::2]:
        return x, padding[::2]
    return F.pad(x, last_first(padding)), (0,) * (len(padding) // 2)


def convolution(x: Tensor, w: Tensor, bias: Tensor, *, padding: Shape, groups: int, layout: str, **rest: Any) -> Tensor:
    unfused(rest)
    only(w.numel(), "a convolution needs channels and filters")
    x, even = evenly_padded(first(x, layout), padding)
    y = getattr(F, f"conv{len(even)}d")(x, first(w, layout), bias, rest["stride"], even, rest["dilation"], groups)
    return back(y, layout)


def depthwise_conv2d(x: Tensor, w: Tensor, bias: Tensor, *, layout: str, **rest: Any) -> Tensor:
    w = w if layout == "NCHW" else w.swapaxes(0, 3)
    return convolution(x, w, bias, groups=first(x, layout).shape[1], layout=layout, **rest)


def unfused(attributes: dict[str, Any]) -> None:
    only(attributes.get("activation", "none") == "none", "eager kernels fuse no activation")


def conv_transpose2d(x: Tensor, w: Tensor, bias: Tensor, *, padding: Shape, layout: str, **rest: Any) -> Tensor:
    unfused(rest)
    only(w.numel(), "a convolution needs channels and filters")
    if layout == "NHWC":
        w = torch.cat([part.permute(3, 0, 1, 2) for part in w.tensor_split(rest["groups"])])
    even = tuple(map(min, padding[::2], padding[1::2]))
    sizes = {name: rest[name] for name in ("stride", "output_padding", "groups", "dilation")}
    y = F.conv_transpose2d(first(x, layout), w, bias, padding=even, **sizes)
    top, bottom, left, right = (side - even[index // 2] for index, side in enumerate(padding))
    return back(y[..., top : y.shape[2] - bottom, left : y.shape[3] - right], layout)


def fully_connected(x: Tensor, w: Tensor, bias: Tensor, *, weights: str, flatten: bool) -> Tensor:
    w = w if weights == "NK" else w.T
    return F.linear(x.reshape(-1, w.shape[1]) if flatten else x, w, bias)


def gemm(a: Tensor, b: Tensor, c: Tensor, *, alpha: float, beta: float, out: Tensor, **flags: bool) -> None:
    a, b = a.T if flags["transpose_a"] else a, b.T if flags["transpose_b"] else b
    torch.addmm(out if c is None else c, a, b, alpha=alpha, beta=0 if c is None else beta, out=out)


def matmul_integer(a: Tensor, b: Tensor) -> Tensor:
    only(a.dtype == b.dtype == torch.int8 and a.ndim == b.ndim == 2, "`_int_mm` takes int8 matrices")
    only(a.is_cpu or (len(a) > 16 and all(size and size % 8 == 0 for size in b.shape)), "cuBLAS needs whole tiles")
    return torch._int_mm(a, b)


def im2col(x: Tensor, *, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, patches: str) -> Tensor:
    only(x.shape[1], "`unfold` needs channels")
    x, even = evenly_padded(x, padding)
    y = F.unfold(x, kernel, dilation, even, stride)
    return y.mT if patches == "rows" else y


def col2im(
    x: Tensor, *, image: Shape, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, patches: str
) -> Tensor:
    only(padding[::2] == padding[1::2] and all(x.shape[1:]), "`fold` needs even padding, and channels")
    return F.fold(x.mT if patches == "rows" else x, image, kernel, dilation, padding[::2], stride)


def pool_window(x: Tensor, kernel: Shape, stride: Shape, padding: Shape, layout: str, value: Any = None) -> Any:
    """`value` is what to pad with beforehand if the pool cannot, or None if that would change the result."""
    only(all(x.shape[1:]), "only a pool's batch may be empty")
    fits = all(2 * side <= size for side, size in zip(padding[::2], kernel, strict=True))
    if fits and padding[::2] == padding[1::2]:
        return first(x, layout), kernel, stride, padding[::2]
    only(value is not None, "a pool's padding is even, and at most half its kernel")
    return F.pad(first(x, layout), last_first(padding), value=value), kernel, stride, 0


def max_pool(x: Tensor, *, dilations: Shape, ceil_mode: bool, indexing: str = "", **window: Any) -> Tensor:
    only(indexing in ("", "plane"), "indices count within a plane")
    pool = getattr(F, f"max_pool{x.ndim - 2}d")
    lowest = -torch.inf if x.is_floating_point() or x.is_quantized else torch.iinfo(x.dtype).min
    value = None if ceil_mode or indexing or x.is_quantized else lowest
    y = pool(*pool_window(x, **window, value=value), dilations, ceil_mode=ceil_mode, return_indices=bool(indexing))
    return tuple(back(each, window["layout"]) for each in y) if indexing else back(y, window["layout"])


def max_pool_with_indices(x: Tensor, *, padding: Shape, out: Any, **attributes: Any) -> None:
    only(out[1].dtype == torch.int64, "indices are int64")
    # Padding as much at the end as at the start only adds windows, which are cropped.
    top, bottom, left, right = padding
    results = max_pool(x, padding=(top, max(top, bottom), left, max(left, right)), **attributes)
    write(out, [each[tuple(map(slice, out[0].shape))] for each in results])


def avg_pool(x: Tensor, *, ceil_mode: bool, count_include_pad: bool, dilations: Shape = (1,), **window: Any) -> Tensor:
    only(max(dilations) == 1, "an average pool has no dilations")
    pool = getattr(F, f"avg_pool{x.ndim - 2}d")
    value = 0 if count_include_pad and not ceil_mode else None
    return back(pool(*pool_window(x, **window, value=value), ceil_mode, count_include_pad), window["layout"])


def max_unpool2d(x: Tensor, indices: Tensor, *, indexing: str, output_size: Shape, **window: Any) -> Tensor:
    only(indexing == "plane", "indices count within a plane")
    image, *sizes = pool_window(x, **window)
    layout = window["layout"]
    return back(F.max_unpool2d(image, first(indices, layout).long(), *sizes, output_size or None), layout)


def resize(x: Tensor, *, size: Shape, mode: str, coordinates: str, rounding: str, layout: str) -> Tensor:
    only(all(x.shape[1:]), "only the batch may be empty")
    if mode == "bilinear" and coordinates in ("half_pixel", "align_corners"):
        return imaged(F.interpolate, x, layout, size, mode=mode, align_corners=coordinates == "align_corners")
    named = {("asymmetric", "floor"): "nearest", ("half_pixel", "half_up"): "nearest-exact"}
    only(mode == "nearest" and (coordinates, rounding) in named, "`interpolate` has no such sampling")
    return imaged(F.interpolate, x, layout, size, mode=named[coordinates, rounding])


def local_response_norm(x: Tensor, *, size: int, alpha: float, beta: float, kappa: float, layout: str) -> Tensor:
    only(size % 2 and x.ndim > 2, "an even window reaches further down, and there must be a spatial axis")
    return imaged(F.local_response_norm, x, layout, size, alpha, beta, kappa)


def batch_norm(
    x: Tensor, mean: Tensor, variance: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float, layout: str
) -> Tensor:
    only(epsilon > 0, "epsilon must be positive")
    only(x.is_cpu or x.ndim < 8, "cuDNN takes fewer axes")
    return imaged(F.batch_norm, x, layout, mean, variance, scale, bias, eps=epsilon)


def instance_norm(x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float, layout: str) -> Tensor:
    only(first(x, layout).shape[2:].numel() > 1, "a channel needs more than one element")
    only(x.is_cpu or x.ndim < 8, "cuDNN takes fewer axes")
    return imaged(F.instance_norm, x, layout, weight=scale, bias=bias, eps=epsilon)


def mean_stddev_norm(x: Tensor, *, axes: Shape, epsilon: float) -> Tensor:
    last = tuple(range(-len(axes), 0))
    rows = x.movedim(axes, last)
    return F.layer_norm(rows, rows.shape[last[0] :], eps=epsilon).movedim(last, axes)


def reduction(function: Function) -> Function:
    def reduce(x: Tensor, *, axes: Shape, keepdims: bool) -> Tensor:
        only(axes, "no axes would mean all of them")
        return function(x, axes, keepdims)

    return reduce


def product(x: Tensor, axes: Shape, keepdims: bool) -> Tensor:
    only(len(axes) == 1, "`prod` takes one axis")
    return torch.prod(x, axes[0], keepdims, dtype=x.dtype)


def mean_stddev(x: Tensor, *, axes: Shape, keepdims: bool, correction: int, out: Any) -> None:
    only(axes and x.dtype == out[0].dtype, "`std_mean` keeps the dtype, and no axes would mean all of them")
    write(out, torch.std_mean(x, axes, correction=correction, keepdim=keepdims)[::-1])


def clip(x: Tensor, *, low: float | None, high: float | None, out: Tensor) -> None:
    only(low is not None or high is not None, "`clamp` needs a limit")
    torch.clamp(x, *(each if each is None or x.is_floating_point() else int(each) for each in (low, high)), out=out)


def prelu(x: Tensor, slope: Tensor) -> Tensor:
    sizes = (1,) * (x.ndim - slope.ndim) + tuple(slope.shape)
    by_channel = x.ndim > 1 and slope.numel() == sizes[1] == x.shape[1]
    only(slope.ndim <= x.ndim and (slope.numel() == 1 or by_channel), "a slope is a scalar, or lies along axis 1")
    return F.prelu(x, slope.flatten())


def hard_sigmoid(x: Tensor, *, alpha: float, beta: float) -> Tensor:
    only((alpha, beta) == (1 / 6, 0.5), "the slope is 1/6")
    return F.hardsigmoid(x)


def quantize(x: Tensor, *, dtype: Any, quant: dict[str, Quant]) -> Tensor:
    to, types = quant["out"], {torch.uint8: torch.quint8, torch.int8: torch.qint8}
    only(x.dtype == torch.float32 and dtype in types and not to.block_size, "only float32 to 8 bits, without blocks")
    if to.axis is None:
        return torch.quantize_per_tensor(x, to.scale, to.zero_point, types[dtype]).int_repr()
    return torch.quantize_per_channel(x, *channel_parameters(to, x), to.axis, types[dtype]).int_repr()


def dequantize(x: Tensor, *, dtype: Any, quant: dict[str, Quant]) -> Tensor:
    only(dtype == torch.float32, "`dequantize` gives float32")
    return to_quantized(x, quant["x"]).dequantize()


def fake_quantize(x: Tensor, scale: Tensor, zero_point: Tensor, *, low: int, high: int, axis: int) -> Tensor:
    zero_point = torch.zeros_like(scale, dtype=torch.int32) if zero_point is None else zero_point
    if scale.ndim:
        return torch.fake_quantize_per_channel_affine(x, scale, zero_point, axis % x.ndim, low, high)
    return torch.fake_quantize_per_tensor_affine(x, scale, zero_point, low, high)


def slice_(x: Tensor, *, starts: Shape, ends: Shape, axes: Shape, steps: Shape, out: Tensor) -> None:
    only(min(steps, default=1) > 0, "a step must be positive")
    for axis, *span in zip(axes or range(len(starts)), starts, ends, steps or [1] * len(starts), strict=True):
        x = torch.ops.aten.slice(x, axis, *span)
    out.copy_(x)


def split(x: Tensor, *, axis: int, sizes: Shape, count: int) -> Any:
    parts = torch.split_with_sizes_copy(x, sizes, axis) if sizes else [each.clone() for each in x.chunk(count, axis)]
    only(len(parts) >= count, "`chunk` leaves out empty parts")
    return parts


def pad(x: Tensor, *, padding: Shape, axes: Shape, mode: str, value: float) -> Tensor:
    widths = [0] * 2 * x.ndim
    for axis, before, after in zip(axes or range(x.ndim), padding[::2], padding[1::2], strict=True):
        widths[2 * axis], widths[2 * axis + 1] = before, after
    if mode == "constant":
        return F.pad(x, last_first(widths), value=value)
    only(mode != "symmetric" and 0 < x.ndim < 6 and not any(widths[:-6]), "up to three last axes, and not symmetric")
    sizes, widths = x.shape[-3:], widths[-6:]
    room = [{"reflect": size - 1, "wrap": size}.get(mode, max(widths)) for size in sizes]
    only(x.numel() and all(0 <= side <= room[at // 2] for at, side in enumerate(widths)), "the padding must fit once")
    named = {"edge": "replicate", "wrap": "circular"}.get(mode, mode)
    y = F.pad(x.reshape(1, -1, *sizes), last_first(widths), named)
    return y.reshape(*x.shape[:-3], *y.shape[2:])


def gather(x: Tensor, indices: Tensor, *, axis: int, index_range: str) -> Tensor:
    only(index_range != "any", "an index must be in range")
    axis %= x.ndim
    if index_range == "signed":
        return x[(slice(None),) * axis + (indices.long(),)]
    return x.index_select(axis, indices.long().flatten()).reshape(x.shape[:axis] + indices.shape + x.shape[axis + 1 :])


def gather_elements(x: Tensor, indices: Tensor, *, axis: int, index_range: str) -> Tensor:
    only(index_range == "nonnegative", "an index must be in range, and not negative")
    return torch.gather(x, axis, indices.long())


def coordinates(indices: Tensor, index_range: str) -> Any:
    only(index_range != "any" and indices.shape[-1], "an index must name a place in range")
    return indices.long().unbind(-1)


def scatter_nd(x: Tensor, indices: Tensor, updates: Tensor, *, reduction: str, index_range: str) -> Tensor:
    only(reduction in ("none", "add"), "`index_put` replaces or adds")
    return x.index_put(coordinates(indices, index_range), updates, accumulate=reduction == "add")


def shuffle(function: Function) -> Function:
    def shuffled(x: Tensor, *, block_size: int, mode: str, layout: str) -> Tensor:
        only(mode == "CRD", "the place in a block is the inner part of a channel's index")
        return imaged(function, x, layout, block_size)

    return shuffled


def recurrent(function: Function, gates: list[int], *operands: Tensor, direction: str) -> Any:
    """`gates` gives PyTorch's order in ours."""
    x, w, r, bias, *states = operands
    only(direction != "reverse" and len(x) and w.numel(), "a sequence is not empty, and runs forward or both ways")
    weights = [
        each.unflatten(0, (len(gates), -1))[gates].flatten(0, 1)
        for side in range(len(w))
        for each in (w[side], r[side], *(() if bias is None else bias[side].chunk(2)))
    ]
    states = [x.new_zeros(len(w), x.shape[1], r.shape[2]) if each is None else each.contiguous() for each in states]
    y, *last = function(
        x, states if states[1:] else states[0], weights, bias is not None, 1, 0, False, len(w) > 1, False
    )
    return y.unflatten(2, (len(w), r.shape[2])).swapaxes(1, 2), *last


def rnn(x: Tensor, w: Tensor, r: Tensor, bias: Tensor, h: Tensor, *, direction: str, activation: str) -> Any:
    only(activation != "sigmoid", "the activation is tanh or ReLU")
    return recurrent(getattr(torch, f"rnn_{activation}"), [0], x, w, r, bias, h, direction=direction)


def gru(x: Tensor, w: Tensor, r: Tensor, bias: Tensor, h: Tensor, *, direction: str, linear_before_reset: bool) -> Any:
    only(linear_before_reset, "the reset gate comes after the product")
    return recurrent(torch.gru, [1, 0, 2], x, w, r, bias, h, direction=direction)


def attention(q: Tensor, k: Tensor, v: Tensor, bias: Tensor, mask: Tensor, *, scale: Any, causal: str) -> Tensor:
    only((bias is not None) + (mask is not None) + (causal != "none") < 2, "one of a bias, a mask and causality")
    added = causal_lower_right(q.shape[2], k.shape[2]) if causal == "bottom_right" else mask if bias is None else bias
    added = added if added is None or causal != "none" else torch.atleast_2d(added)
    grouped = q.shape[1] != k.shape[1]
    with nullcontext() if ATTENTION is None else sdpa_kernel(ATTENTION):
        return F.scaled_dot_product_attention(
            q, k, v, added, is_causal=causal == "top_left", scale=scale, enable_gqa=grouped
        )


def adamw_step(param: Tensor, grad: Tensor, exp_avg: Tensor, exp_avg_sq: Tensor, *, step: int, **rest: float) -> None:
    tensors = param, grad, exp_avg, exp_avg_sq
    only(all(each.dtype == param.dtype and each.is_contiguous() for each in tensors), "one dtype, and dense tensors")
    count = torch.tensor(step - 1.0, device=param.device)  # of the steps before
    rest["lr"], rest["eps"] = rest.pop("learning_rate"), rest.pop("epsilon")
    adamw([param], [grad], [exp_avg], [exp_avg_sq], [], [count], fused=True, amsgrad=False, maximize=False, **rest)


def fourier(transform: Function) -> Function:
    def transformed(x: Tensor, *, axes: Shape) -> Tensor:
        only(x.numel(), "a transform takes no empty batch")
        # A complex view needs an even offset, as well as dense pairs.
        z = x[..., 0] if x.shape[-1] == 1 else torch.view_as_complex(x.clone(memory_format=torch.contiguous_format))
        return torch.view_as_real(transform(z, dim=[axis % x.ndim for axis in axes]).resolve_conj())

    return transformed


def real_bias(x: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    """The quantized products take a float32 bias."""
    only((x.dtype, w.dtype) == (torch.quint8, torch.qint8) and w.numel(), "activations are uint8, and weights int8")
    return bias if bias is None else bias.dequantize()


def quantized_linear(x: Tensor, w: Tensor, bias: Tensor, *, weights: str, flatten: bool, to: Any) -> Tensor:
    only(weights == "NK" and not flatten and x.ndim > 1, "the weights are NK, and the input has rows")
    return QUANTIZED.linear(x, QUANTIZED.linear_prepack(w, real_bias(x, w, bias)), *to)


def quantized_conv2d(
    x: Tensor, w: Tensor, bias: Tensor, *, padding: Shape, layout: str, to: Any, **rest: Any
) -> Tensor:
    unfused(rest)
    only(layout == "NCHW", "quantized filters are OIHW")
    x, even = evenly_padded(x, padding)
    window = rest["stride"], even, rest["dilation"], rest["groups"]
    return QUANTIZED.conv2d(x, QUANTIZED.conv2d_prepack(w, real_bias(x, w, bias), *window), *to)
