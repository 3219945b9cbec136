"""Between dtypes."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, along, check, load, store, to_whole
from kernelproof.targets.python import Quant


def cast(x: Array, *, dtype: Any, overflow: str, rounding: str) -> Array:
    y, saturates = x.astype(np.uint8) if x.dtype == bool else load(x), overflow == "saturate"
    if saturates and dtype.name.startswith("float8"):
        largest = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
        y = y.astype(np.float32).clip(-largest, largest)
    if dtype.kind not in "iu":
        return store(y, dtype)
    y, limits = to_whole(y, rounding) if y.dtype.kind == "f" else y, np.iinfo(dtype)
    if not saturates:
        return store(y, dtype)
    ends = np.array([limits.min, limits.max], dtype)
    return np.where(y <= limits.min, ends[0], np.where(y >= limits.max, ends[1], y.astype(dtype)))


def _by_block(convert: Callable[[Array, Quant], Array], x: Array, q: Quant) -> Array:
    """With blocks, each element is a channel, which has its block's scale."""
    if q.axis is None or not q.block_size:
        return convert(x, q)
    blocks = np.arange(x.shape[q.axis]) // q.block_size
    scale, zero_point = (each.take(blocks, q.axis).ravel() for each in (q.scale, q.zero_point))
    return convert(x.ravel(), Quant(scale, zero_point, 0)).reshape(x.shape)


def quantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return _by_block(lambda x, q: store(load(x), dtype, q), x, quant["out"])


def dequantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return _by_block(lambda x, q: store(load(x, q), dtype), x, quant["x"])


def requantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return quantize(dequantize(x, quant=quant, dtype=np.float32), quant=quant, dtype=dtype)


def fake_quantize(
    x: Array,
    scale: Array,
    zero_point: Array | None = None,
    *,
    low: int,
    high: int,
    axis: int,
    block_size: int,
    rounding: str,
    grid: str,
) -> Array:
    offset = np.zeros_like(scale) if zero_point is None else zero_point.astype(np.float32)
    check(
        low < high and block_size >= 0 and offset.shape == scale.shape, "the range, blocks or zero points are invalid"
    )
    if block_size:
        check(0 <= scale.shape[axis] * block_size - x.shape[axis] < block_size, "the blocks do not cover the axis")
        scale, offset = (each.repeat(block_size, axis).take(range(x.shape[axis]), axis) for each in (scale, offset))
        check(scale.shape == x.shape, "the scales do not match")
    elif scale.ndim:
        check(scale.shape == (x.shape[axis],), "the scales do not match")
        scale, offset = (along(each, axis % x.ndim, x.ndim) for each in (scale, offset))
    if grid != "integer":
        check(zero_point is None and rounding == "half_even", "float8 has no zero point, and rounds to even")
        narrow = cast(np.asarray(load(x) / scale), dtype=np.dtype(grid), overflow="saturate", rounding=rounding)
        return store(load(narrow) * scale, x.dtype)
    steps = np.clip(to_whole(load(x) * (1 / scale), rounding) + offset, low, high)
    return store((steps - offset) * scale, x.dtype)


def dynamic_quantize(x: Array) -> tuple[Array, Array, Array]:
    least, most = np.minimum(load(x).min(), 0), np.maximum(load(x).max(), 0)
    scale = np.asarray((most - least) / 255 if most > least else 1, np.float32)
    zero_point = np.rint(-least / scale).clip(0, 255)
    return store((np.rint(load(x) / scale) + zero_point).clip(0, 255), np.uint8), scale, store(zero_point, np.uint8)
