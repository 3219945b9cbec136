"""Products of 8-bit and 4-bit numbers, a block at a time."""

from typing import Any

import ml_dtypes
import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store

# The type of the elements, their number in a block, and the type of its scale.
_MICROSCALED: dict[str, tuple[Any, int, Any]] = {
    "mxfp4": (ml_dtypes.float4_e2m1fn, 32, ml_dtypes.float8_e8m0fnu),
    "nvfp4": (ml_dtypes.float4_e2m1fn, 16, ml_dtypes.float8_e4m3fn),
    "mxfp8": (ml_dtypes.float8_e4m3fn, 32, ml_dtypes.float8_e8m0fnu),
    "mxfp8_e5m2": (ml_dtypes.float8_e5m2, 32, ml_dtypes.float8_e8m0fnu),
}


def _by_block(scale: Array, x: Array, block_size: int) -> Array:
    """A scale for each block of each row."""
    rows, blocks, tiles = len(x), -(-x.shape[1] // block_size), -(-len(x) // block_size)
    check(scale.shape in ((), (rows, 1), (rows, blocks), (tiles, blocks)), "a scale does not fit its tensor")
    if scale.ndim and len(scale) != rows:
        scale = scale.repeat(block_size, 0)[:rows]
    return np.broadcast_to(scale, (rows, blocks))


def matmul_scaled(
    a: Array, b: Array, a_scale: Array, b_scale: Array, bias: Array | None, *, block_size: int, dtype: Any
) -> Array:
    check(a.ndim == b.ndim == 2 and a.shape[1] == b.shape[1] and block_size > 0, "a and b do not fit")
    check(bias is None or bias.shape == b.shape[:1], "the bias does not fit b")
    left, right = _by_block(a_scale, a, block_size), _by_block(b_scale, b, block_size)
    y = np.zeros((len(a), len(b)), np.float32)
    for block in range(left.shape[1]):
        part = np.s_[:, block * block_size : (block + 1) * block_size]
        y += load(a[part]) @ load(b[part]).T * np.outer(left[:, block], right[:, block])
    return store(y if bias is None else y + load(bias), dtype)


def _nibbles(data: Array) -> Array:
    return np.stack([data & 15, data >> 4], -1).reshape(len(data), 2 * data.shape[1])


def _microscaled(data: Array, scales: Array, format: str) -> Array:
    element, block, scale = _MICROSCALED[format]
    codes = _nibbles(data) if "fp4" in format else data
    check(scales.dtype == np.uint8 and codes.shape == (len(scales), block * scales.shape[1]), "the scales do not fit")
    return np.asarray(load(codes.view(element)) * load(scales.view(scale)).repeat(block, 1))


def matmul_microscaled(
    a: Array, b: Array, a_scales: Array, b_scales: Array, *, format: str, alpha: float, dtype: Any
) -> Array:
    check(a.ndim == b.ndim == a_scales.ndim == b_scales.ndim == 2 and np.isfinite(alpha), "four matrices are needed")
    return store(_microscaled(a, a_scales, format) @ _microscaled(b, b_scales, format).T * alpha, dtype)


def _half(blocks: Array, at: int) -> Array:
    return load(blocks[:, at : at + 2].copy().view(np.float16))


def _q4_0(blocks: Array) -> Array:
    return np.asarray((np.hstack([blocks[:, 2:] & 15, blocks[:, 2:] >> 4]) - np.float32(8)) * _half(blocks, 0))


def _q8_0(blocks: Array) -> Array:
    return np.asarray(blocks[:, 2:].view(np.int8) * _half(blocks, 0))


def _q4_k(blocks: Array) -> Array:
    first, second, third = blocks[:, 4:8], blocks[:, 8:12], blocks[:, 12:16]
    scales = np.hstack([first & 63, third & 15 | first >> 6 << 4]) * _half(blocks, 0)
    minima = np.hstack([second & 63, third >> 4 | second >> 6 << 4]) * _half(blocks, 2)
    runs = blocks[:, 16:].reshape(-1, 4, 32)
    codes = np.stack([runs & 15, runs >> 4], 2).reshape(-1, 8, 32)
    return np.asarray(codes * scales[..., None] - minima[..., None])


def _q6_k(blocks: Array) -> Array:
    low, high = blocks[:, :128].reshape(-1, 2, 64), blocks[:, 128:192].reshape(-1, 2, 32)
    codes = np.dstack([low & 15, low >> 4]) | np.dstack([high >> shift & 3 for shift in (0, 2, 4, 6)]) << 4
    scales = blocks[:, 192:208].view(np.int8) * _half(blocks, 208)
    return np.asarray((codes.reshape(-1, 16, 16) - np.float32(32)) * scales[..., None])


# Bytes in a block, and its weights.
_GGUF = {"q4_0": (18, 32, _q4_0), "q8_0": (34, 32, _q8_0), "q4_k": (144, 256, _q4_k), "q6_k": (210, 256, _q6_k)}


def _integers(w: Array, scales: Array, zero_points: Array | None, signed: bool) -> Array:
    check(scales.dtype != np.uint8 and len(scales) == len(w), "the scales do not fit")
    check(zero_points is None or zero_points.shape == scales.shape, "the zero points do not fit")
    size = 2 * (w.shape[1] // max(scales.shape[1], 1))
    codes = _nibbles(w).astype(np.float32).reshape(*scales.shape, size)
    codes = np.where(codes > 7, codes - 16, codes) if signed else codes
    usual = 0 if signed else 8
    weights = (codes - (usual if zero_points is None else load(zero_points)[..., None])) * load(scales)[..., None]
    return np.asarray(weights.reshape(len(w), 2 * w.shape[1]))


def matmul_packed(
    a: Array, w: Array, scales: Array | None, zero_points: Array | None, *, format: str, alpha: float
) -> Array:
    check(a.ndim > 0 and w.ndim == 2 and np.isfinite(alpha), "a needs an axis, w two, and alpha must be finite")
    check((scales is None) == (format in _GGUF), "the format and the scales disagree")
    check(zero_points is None or "int4" in format, "the format has no zero points")
    if scales is None:
        size, count, unpack = _GGUF[format]
        check(w.shape[1] % size == 0, "the rows are not whole blocks")
        weights = unpack(np.ascontiguousarray(w).reshape(-1, size)).reshape(len(w), w.shape[1] // size * count)
    elif format in _MICROSCALED:
        weights = _microscaled(w, scales, format)
    else:
        weights = _integers(w, scales, zero_points, format == "int4")
    return store(load(a) @ weights.T * alpha, a.dtype)
