"""Matrix products."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, in_steps, load, products, requantize, store
from kernelproof.targets.bundled.numpy_kernels.fused import factors, output_stage


def matmul(a: Array, b: Array, *, quant: Quants) -> Array:
    if not quant:
        return store(load(a) @ load(b), a.dtype)
    qa, qb = quant["a"], quant["b"]
    if qb.axis not in (None, b.ndim - 1):
        raise NotImplementedError("scales that vary along the summed axis")
    return requantize(products(in_steps(a, qa), in_steps(b, qb)), qa.scale * qb.scale, quant["out"], a.dtype)


def gemm(
    a: Array, b: Array, c: Array | None, *, alpha: float, beta: float, transpose_a: bool, transpose_b: bool
) -> Array:
    check(a.ndim == b.ndim == 2, "a and b must be matrices")
    y = alpha * (load(a.T if transpose_a else a) @ load(b.T if transpose_b else b))
    return store(y if c is None or beta == 0 else y + beta * np.broadcast_to(load(c), y.shape), a.dtype)


def fully_connected(
    x: Array,
    w: Array,
    bias: Array | None,
    *,
    weights: str,
    flatten: bool,
    activation: str,
    activation_args: tuple[float, ...],
    quant: Quants,
) -> Array:
    check(w.ndim == 2, "w must be a matrix")
    rows, w = factors(x, w, quant)
    w = w.T if weights == "NK" else w
    sums = products(rows.reshape(-1, len(w)) if flatten else rows, w)
    return output_stage(sums, bias, x.dtype, activation, activation_args, quant)


def matmul_integer(a: Array, b: Array, a_zero_point: Array | None, b_zero_point: Array | None) -> Array:
    """The raw product, and then corrections from the sums of rows and columns."""
    check(min(a.ndim, b.ndim) >= 2, "both operands need rank 2 or more")
    a, b = a.astype(np.int64), b.astype(np.int64)
    left, right = (np.asarray(0 if each is None else each, np.int64) for each in (a_zero_point, b_zero_point))
    left = np.broadcast_to(left[:, None] if left.ndim == 1 else left, (*a.shape[:-1], 1))
    right = np.broadcast_to(right, (*b.shape[:-2], 1, b.shape[-1]))
    corrections = left * b.sum(-2, keepdims=True) + a.sum(-1, keepdims=True) * right - a.shape[-1] * left * right
    return np.asarray(products(a, b) - corrections).astype(np.int32)


def _fields(packed: Array, bits: int) -> Array:
    digits = np.unpackbits(packed, -1, bitorder="little")
    return np.asarray(sum(digits[..., bit::bits] << bit for bit in range(bits)))


def matmul_block_quantized(
    a: Array, b: Array, scales: Array, zero_points: Array | None, bias: Array | None, *, bits: int, block_size: int
) -> Array:
    """Each block is summed before it is scaled, with its zero point apart."""
    (n, blocks, size), rows = b.shape, load(a)
    check(size * 8 == block_size * bits and blocks == -(-a.shape[-1] // block_size), "b does not fit a")
    check(scales.shape == (n, blocks) and (bias is None or bias.shape == (n,)), "the scales or the bias do not fit b")
    check(zero_points is None or zero_points.shape == (n, -(-blocks * bits // 8)), "the zero points do not fit b")
    middles = np.full((n, blocks), 1 << bits - 1) if zero_points is None else _fields(zero_points, bits)
    steps, y = _fields(b, bits).astype(rows.dtype), np.zeros((*a.shape[:-1], n), rows.dtype)
    for block in range(blocks):
        part = rows[..., block * block_size :][..., :block_size]
        offsets = part.sum(-1, keepdims=True) * middles[:, block].astype(rows.dtype)
        y += (part @ steps[:, block, : part.shape[-1]].T - offsets) * load(scales[:, block])
    return store(y if bias is None else y + load(bias), a.dtype)


def matmul_grouped(a: Array, w: Array, offsets: Array) -> Array:
    check(a.ndim == 2 and w.ndim == 3 and a.shape[1] == w.shape[2], "w does not fit a")
    check(len(w) > 0 and offsets.shape == (len(w) + 1,), "the offsets do not fit w")
    check(offsets[0] == 0 and offsets[-1] == len(a) and bool((np.diff(offsets) >= 0).all()), "the offsets are wrong")
    y = np.empty((len(a), w.shape[1]), a.dtype)
    for group in np.flatnonzero(np.diff(offsets)):
        rows = slice(offsets[group], offsets[group + 1])
        y[rows] = store(load(a[rows]) @ load(w[group]).T, a.dtype)
    return y
