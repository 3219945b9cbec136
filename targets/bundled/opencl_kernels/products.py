"""Sums of products: products.cl."""

from math import prod, sqrt

import numpy as np

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bundled.opencl_kernels.elements import FUNCTIONS
from kernelproof.targets.bundled.opencl_kernels.images import places
from kernelproof.targets.bundled.opencl_kernels.launching import (
    TILE,
    Tensor,
    check,
    constant,
    each_element,
    launch,
    vector,
)
from kernelproof.targets.bundled.opencl_kernels.movement import check_indices
from kernelproof.targets.bundled.opencl_kernels.rows import softmax

__all__ = ["attention", "conv2d", "depthwise_conv2d", "fully_connected", "gemm", "matmul", "rotary_embedding"]

Arguments = tuple[float, ...]
Fused = tuple[int, float, float]  # the function's code, and its two constants


def _fused(x: Tensor, activation: str, arguments: Arguments) -> Fused:
    check(len(arguments) == {"clip": 2, "leaky_relu": 1}.get(activation, 0), f"{activation} takes other arguments")
    check(x.affine is None or activation in ("none", "relu", "clip"), f"{activation} cannot be fused when quantized")
    alpha, beta, *_ = *map(float, arguments), 1.0, 1.0
    return FUNCTIONS.index(activation), alpha, beta


def _product(
    a: Tensor,
    b: Tensor,
    out: Tensor,
    sizes: Shape,
    c: Tensor | None = None,
    alpha: float = 1,
    beta: float = 1,
    fused: Fused = (0, 0.0, 0.0),
) -> None:
    """Each tensor is read in row-major order, as a batch of matrices with the `sizes` M, N and K."""
    m, n, _ = sizes
    tensors, factors = (a, b, c.spread(out.shape) if c else out, out), (float(alpha), float(beta if c else 0))
    items = n, m, out.size // max(m * n, 1)
    launch("gemm", items, (TILE, TILE, 1), *tensors, *map(np.int64, sizes), *factors, *fused)


def matmul(a: Tensor, b: Tensor, *, out: Tensor) -> None:
    (*batch_a, m, k), (*batch_b, depth, n) = a.shape, b.shape
    check(k == depth, "the matrices do not fit")
    out.expect(*(batch := np.broadcast_shapes(batch_a, batch_b)), m, n)
    _product(a.spread((*batch, m, k)), b.spread((*batch, k, n)), out, (m, n, k))


def gemm(
    a: Tensor,
    b: Tensor,
    c: Tensor | None,
    *,
    alpha: float,
    beta: float,
    transpose_a: bool,
    transpose_b: bool,
    out: Tensor,
) -> None:
    a, b = a.last(0) if transpose_a else a, b.last(0) if transpose_b else b
    (m, k), n = a.shape, b.extent(-1)
    b.expect(k, n)
    out.expect(m, n)
    _product(a, b, out, (m, n, k), c, alpha, beta)


def _check_scales(w: Tensor, axis: int) -> None:
    strides = w.affine.strides if w.affine is not None and w.size else ()
    check(not any(strides[:axis] + strides[axis + 1 :]), "the weights' scales must lie along the outputs")


def fully_connected(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    *,
    weights: str,
    flatten: bool,
    activation: str,
    activation_args: Arguments,
    out: Tensor,
) -> None:
    w = w.last(0) if weights == "NK" else w
    k, n = w.shape
    check(x.shape and (k and x.size % k == 0 if flatten else x.shape[-1] == k), "x does not make rows that fit w")
    out.expect(*(rows := (x.size // k,) if flatten else x.shape[:-1]), n)
    if bias:
        bias.expect(n)
    _check_scales(w, 1)
    _product(x, w, out, (prod(rows), n, k), bias, fused=_fused(x, activation, activation_args))


def conv2d(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    layout: str,
    activation: str,
    activation_args: Arguments,
    out: Tensor,
) -> None:
    x, w, out = (each.nchw(layout) for each in (x, w, out))
    batch, filters = x.shape[0], w.shape[0]
    check(groups > 0 and filters % groups == 0 and x.shape[1] == w.shape[1] * groups, "the channels do not fit")
    out.expect(batch, filters, *places(x.shape[2:], w.shape[2:], stride, padding, dilation))
    (bias := bias or constant(0).spread((filters,))).expect(filters)
    items, window = (out.extent(2, 3), filters // groups, batch * groups), map(vector, (stride, padding, dilation))
    launch("conv2d", items, (TILE, TILE, 1), x, w, bias, out, *window, groups, *_fused(x, activation, activation_args))


def depthwise_conv2d(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    *,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    layout: str,
    activation: str,
    activation_args: Arguments,
    out: Tensor,
) -> None:
    w = w.last(1, 2, 0) if layout == "NHWC" else w
    _check_scales(w, 0)
    conv2d(
        x,
        w,
        bias,
        stride=stride,
        padding=padding,
        dilation=dilation,
        groups=x.nchw(layout).shape[1],
        layout=layout,
        activation=activation,
        activation_args=activation_args,
        out=out,
    )


def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor | None,
    mask: Tensor | None,
    *,
    scale: float | None,
    causal: str,
    softcap: float,
    out: Tensor,
) -> None:
    (batch, heads, queries, depth), (_, shared, keys, width) = q.shape, v.shape
    check(shared and depth and heads % shared == 0, "the heads of k must divide those of q")
    for each, size in ((k, depth), (v, width)):
        each.expect(batch, shared, keys, size)
    out.expect(batch, heads, queries, width)
    shape, work = (batch, heads, queries, keys), np.float64 if q.array.dtype == np.float64 else np.float32
    products, scores, weights = (Tensor(np.zeros(shape, work)) for _ in range(3))
    masks = (bias or constant(0)).spread(shape), (mask or constant(1)).spread(shape)
    reach = {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    rows = heads // shared * queries  # the query heads that share keys make one tall matrix
    _product(q, k.last(2), products, (rows, keys, depth), alpha=1 / sqrt(depth) if scale is None else scale)
    each_element("masked", scores.size, products, *masks, scores, np.int64(reach), float(softcap))
    softmax(scores, axis=-1, beta=1, out=weights)
    _product(weights, v, out, (rows, width, keys))


def rotary_embedding(
    x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None, *, interleaved: bool, out: Tensor
) -> None:
    (batch, _, length, depth), (*rows, pairs) = x.shape, cos.shape
    sin.expect(*cos.shape)
    out.expect(*x.shape)
    check(2 * pairs <= depth, "there are more pairs than features")
    check(len(rows) == 1 if positions else rows in ([length], [batch, length]), "each token needs a row of cos and sin")
    positions = positions or Tensor(np.arange(prod(rows)).reshape(rows)).spread((batch, length))
    positions.expect(batch, length)
    check_indices(positions, 0, prod(rows))
    each_element("rotary", out.size, x, cos, sin, positions, out, pairs, interleaved)
