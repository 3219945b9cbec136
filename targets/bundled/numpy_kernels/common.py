"""What the families share: loading and storing in the working precision."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.python import Quant

Quants = Mapping[str, Quant]


def check(condition: bool, complaint: str) -> None:
    """For what NumPy would let pass."""
    if not condition:
        raise ValueError(complaint)


def along(values: Any, axis: int | None, rank: int) -> Array:
    return np.reshape(values, () if axis is None else (-1, *(1,) * (rank - axis - 1)))


def in_steps(x: Array, q: Quant) -> Array:
    return np.asarray(x.astype(np.int32) - along(q.zero_point, q.axis, x.ndim).astype(np.int32))


def load(x: Array, q: Quant | None = None) -> Array:
    if q:
        return np.asarray(in_steps(x, q).astype(np.float32) * along(np.float32(q.scale), q.axis, x.ndim))
    return x if x.dtype.kind in "iu" or x.itemsize >= 4 else x.astype(np.float32)


def saturated(steps: Array, q: Quant, dtype: Any) -> Array:
    shifted = np.nan_to_num(steps + along(q.zero_point, q.axis, np.ndim(steps)))
    return np.asarray(np.clip(shifted, np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)


def store(y: Array, dtype: Any, q: Quant | None = None) -> Array:
    if q:
        return saturated(np.rint(y / along(np.float32(q.scale), q.axis, np.ndim(y))), q, dtype)
    return np.asarray(y).astype(dtype)


def requantize(sums: Array, scale: Array, q: Quant, dtype: Any) -> Array:
    """Integer sums times `scale / q.scale`, by a 31-bit fixed-point multiplier."""
    fraction, exponent = np.frexp(np.float64(scale) / q.scale)
    shift = np.minimum(31 - exponent.astype(np.int64), 62)
    product = sums.astype(np.int64) * np.rint(fraction * 2**31).astype(np.int64)
    return saturated((product + (1 << (shift - 1))) >> shift, q, dtype)


def unary(function: Callable[[Array], Any], x: Array, quant: Quants) -> Array:
    return store(function(load(x, quant.get("x"))), x.dtype, quant.get("out"))


def binary(ufunc: Callable[[Array, Array], Any], a: Array, b: Array, overflow: str, quant: Quants) -> Array:
    if overflow == "saturate" and a.dtype.kind in "iu" and not quant:
        wide, limits = np.int64 if a.itemsize < 4 else object, np.iinfo(a.dtype)
        return np.asarray(np.clip(ufunc(a.astype(wide), b.astype(wide)), limits.min, limits.max, dtype=wide), a.dtype)
    return store(ufunc(load(a, quant.get("a")), load(b, quant.get("b"))), a.dtype, quant.get("out"))


def products(a: Array, b: Array) -> Array:
    # NumPy has no fast integer product, and float64 holds these sums exactly.
    return np.asarray((a.astype(np.float64) @ b.astype(np.float64)).astype(a.dtype) if a.dtype.kind == "i" else a @ b)


def moved(y: Array, source: str, quant: Quants) -> Array:
    return y if quant.get(source) == quant.get("out") else store(load(y, quant[source]), y.dtype, quant["out"])


def to_whole(x: Array, rounding: str) -> Array:
    """Floats, rounded towards 0 or to the nearest whole number."""
    fraction, whole = np.modf(x)
    if rounding == "zero":
        return np.asarray(whole)
    tie_leaves = {"half_even": whole % 2 != 0, "half_away": True, "half_up": x > 0}[rounding]
    return np.where((np.abs(fraction) > 0.5) | ((np.abs(fraction) == 0.5) & tie_leaves), whole + np.sign(x), whole)


def pixel_store(y: Array, dtype: Any, q: Quant | None = None) -> Array:
    """As `store`, but plain integers are rounded and saturate too."""
    return store(y, dtype, q or (Quant(1.0, 0, None) if np.dtype(dtype).kind in "iu" else None))


def to_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, 1, -1)


def from_nhwc(x: Array, layout: str) -> Array:
    return x if layout == "NHWC" else np.moveaxis(x, -1, 1)


def causal_mask(shape: tuple[int, ...], causal: str, mask: Array | None) -> Array:
    """The keys that each query sees, for scores of that shape."""
    queries, keys = shape[-2:]
    last = np.arange(queries)[:, None] + {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    return np.broadcast_to((np.arange(keys) <= last) & (True if mask is None else mask), shape)
