"""The mappings that take more than a line."""

from math import prod
from typing import Any

import jax
from jax import lax
from jax import numpy as jnp

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges.jax.runtime import Function, Tensor


def pairs(padding: Shape) -> list[tuple[int, int]]:
    return list(zip(padding[::2], padding[1::2], strict=True))


def is_integer(x: Tensor) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.integer))


def clip(x: Tensor, *, low: float | None, high: float | None) -> Tensor:
    return jnp.clip(x, *(each if each is None else jnp.asarray(each, x.dtype) for each in (low, high)))


def round_(x: Tensor, *, rounding: str) -> Tensor:
    only(rounding != "half_up", "halves go to even, or away from 0")
    return lax.round(x, lax.RoundingMethod["TO_NEAREST_EVEN" if rounding == "half_even" else "AWAY_FROM_ZERO"])


def hard_sigmoid(x: Tensor, *, alpha: float, beta: float) -> Tensor:
    only((alpha, beta) == (1 / 6, 0.5), "the slope is 1/6")
    return jax.nn.hard_sigmoid(x)


def top_k(x: Tensor, *, k: int, axis: int) -> Any:
    values, indices = lax.top_k(x, k, axis=axis)
    return values, indices.astype(jnp.int64)


def pad(x: Tensor, *, padding: Shape, axes: Shape, mode: str, value: float) -> Tensor:
    widths = [(0, 0)] * x.ndim
    for axis, ends in zip(axes or range(x.ndim), pairs(padding), strict=True):
        widths[axis] = ends
    if mode == "constant":
        return lax.pad(x, jnp.asarray(value, x.dtype), [(*ends, 0) for ends in widths])
    only(min(padding, default=0) >= 0, "only constant padding can crop")
    return jnp.pad(x, widths or 0, mode)


def slice_(x: Tensor, *, starts: Shape, ends: Shape, axes: Shape, steps: Shape) -> Tensor:
    index = [slice(None)] * x.ndim
    for axis, start, *rest in zip(axes or range(len(starts)), starts, ends, steps or [1] * len(starts), strict=True):
        index[axis] = slice(max(start, -x.shape[axis]), *rest)
    return x[tuple(index)]


def split(x: Tensor, *, axis: int, sizes: Shape, count: int) -> Any:
    only(sizes or x.shape[axis] % count == 0, "the parts must be equal")
    return lax.split(x, sizes, axis % x.ndim) if sizes else jnp.split(x, count, axis)


def in_range(index_range: str, indices: Tensor) -> Tensor:
    only(index_range != "any", "a negative index counts from the end")
    return indices


def coordinates(indices: Tensor, index_range: str) -> Any:
    only(indices.shape[-1], "an index needs a coordinate")
    return jnp.unstack(in_range(index_range, indices), axis=-1)


def scatter_nd(x: Tensor, indices: Tensor, updates: Tensor, *, reduction: str, index_range: str) -> Tensor:
    only(reduction != "last", "the order of updates is not defined")
    method = {"none": "set", "sub": "subtract", "mul": "multiply"}.get(reduction, reduction)
    return getattr(x.at[coordinates(indices, index_range)], method)(updates)


def one_hot(indices: Tensor, *, depth: int, axis: int, negative_indices: bool, dtype: Any) -> Tensor:
    only(not negative_indices or indices.dtype.kind == "u", "a negative index gives zeros")
    return jax.nn.one_hot(indices, depth, dtype=dtype, axis=axis)


def fully_connected(x: Tensor, w: Tensor, bias: Tensor, *, weights: str, flatten: bool) -> Tensor:
    w = w.T if weights == "NK" else w
    y = jnp.matmul(x.reshape(-1, len(w)) if flatten else x, w)
    return y if bias is None else y + bias


def gemm(a: Tensor, b: Tensor, *, transpose_a: bool, transpose_b: bool) -> Tensor:
    return lax.dot_general(a, b, (((int(not transpose_a),), (int(transpose_b),)), ((), ())))


def biased(y: Tensor, bias: Tensor, layout: str) -> Tensor:
    return y if bias is None else y + (bias if layout == "NHWC" else bias.reshape(-1, *[1] * (y.ndim - 2)))


def convolution(
    x: Tensor, w: Tensor, bias: Tensor, *, stride: Shape, padding: Shape, dilation: Shape, groups: int, layout: str
) -> Tensor:
    space = "DHW"[-len(stride) :]
    image, filters = (f"NC{space}", f"OI{space}") if layout == "NCHW" else (f"N{space}C", f"O{space}I")
    y = lax.conv_general_dilated(x, w, stride, pairs(padding), None, dilation, (image, filters, image), groups)
    return biased(y, bias, layout)


def depthwise_conv2d(
    x: Tensor, w: Tensor, bias: Tensor, *, stride: Shape, padding: Shape, dilation: Shape, layout: str
) -> Tensor:
    axes, groups = (layout, "OIHW" if layout == "NCHW" else "IHWO", layout), x.shape[layout.index("C")]
    return biased(lax.conv_general_dilated(x, w, stride, pairs(padding), None, dilation, axes, groups), bias, layout)


def conv_transpose2d(
    x: Tensor,
    w: Tensor,
    bias: Tensor,
    *,
    stride: Shape,
    padding: Shape,
    output_padding: Shape,
    dilation: Shape,
    layout: str,
) -> Tensor:
    filters = "OIHW" if layout == "NCHW" else "IHWO"  # of the convolution that this transposes
    spans = [(w.shape[filters.index(axis)] - 1) * gap for axis, gap in zip("HW", dilation, strict=True)]
    sides = zip(spans, pairs(padding), output_padding, strict=True)
    widths = [(span - before, span - after + more) for span, (before, after), more in sides]
    y = lax.conv_transpose(x, w, stride, widths, dilation, (layout, filters, layout), transpose_kernel=True)
    return biased(y, bias, layout)


def _windows(x: Tensor, start: Any, combine: Function, layout: str, padding: Shape, **window: Shape) -> Tensor:
    def whole(spatial: Any, other: Any) -> tuple[Any, ...]:
        return (other, other, *spatial) if layout == "NCHW" else (other, *spatial, other)

    kernel, stride, dilations = (whole(window[name], 1) for name in ("kernel", "stride", "dilations"))
    return lax.reduce_window(
        x, x.dtype.type(start), combine, kernel, stride, whole(pairs(padding), (0, 0)), None, dilations
    )


def max_pool(x: Tensor, *, kernel: Shape, stride: Shape, padding: Shape, dilations: Shape, layout: str) -> Tensor:
    lowest = jnp.iinfo(x.dtype).min if is_integer(x) else -jnp.inf
    return _windows(x, lowest, lax.max, layout, padding, kernel=kernel, stride=stride, dilations=dilations)


def avg_pool(
    x: Tensor, *, kernel: Shape, stride: Shape, padding: Shape, dilations: Shape, count_include_pad: bool, layout: str
) -> Tensor:
    """As in Flax."""

    def sums(image: Tensor) -> Tensor:
        return _windows(image, 0, lax.add, layout, padding, kernel=kernel, stride=stride, dilations=dilations)

    return sums(x) / (prod(kernel) if count_include_pad or not any(padding) else sums(jnp.ones_like(x)))


def resize(x: Tensor, *, size: Shape, mode: str, rounding: str, layout: str) -> Tensor:
    only(mode == "bilinear" or (mode, rounding) == ("nearest", "half_up"), "`resize` has no such sampling")
    only(mode == "nearest" or not is_integer(x), "blended pixels are floats")
    shape = (*x.shape[:2], *size) if layout == "NCHW" else (len(x), *size, x.shape[3])
    return jax.image.resize(x, shape, mode, antialias=False)


def attention(q: Tensor, k: Tensor, v: Tensor, bias: Tensor, mask: Tensor, *, scale: Any, causal: str) -> Tensor:
    only(causal != "bottom_right" and k.shape == v.shape, "causality starts at the top left, and `v` is shaped as `k`")
    q, k, v = (each.swapaxes(1, 2) for each in (q, k, v))
    return jax.nn.dot_product_attention(q, k, v, bias, mask, scale=scale, is_causal=causal != "none").swapaxes(1, 2)


def fourier(transform: Function) -> Function:
    def transformed(x: Tensor, *, axes: Shape) -> Tensor:
        only(x.dtype != jnp.float16, "there is no complex float16")
        z = x[..., 0] if x.shape[-1] == 1 else lax.complex(x[..., 0], x[..., 1])
        y = transform(z, axes=[axis % x.ndim for axis in axes])
        return jnp.stack([y.real, y.imag], -1)

    return transformed
