"""Arithmetic on each element."""

from fractions import Fraction
from math import floor, frexp, trunc
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, binary, check, load, moved, store, to_whole, unary

_ROUNDINGS: dict[str, Any] = {"zero": trunc, "half_even": round, "half_up": lambda x: floor(x + Fraction(1, 2))}


def _is_integer(x: Array, quant: Quants) -> bool:
    return x.dtype.kind in "iu" and not quant


def add(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return binary(np.add, a, b, overflow, quant)


def sub(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return binary(np.subtract, a, b, overflow, quant)


def mul(a: Array, b: Array, *, overflow: str, scale: float, rounding: str, quant: Quants) -> Array:
    check(0 < scale <= 1, "scale is out of range")
    if scale == 1:
        return binary(np.multiply, a, b, overflow, quant)
    if not _is_integer(a, quant):
        return binary(lambda a, b: a * (b * scale), a, b, overflow, quant)
    whole: Any
    if frexp(scale)[0] == 0.5 or a.itemsize > 2:
        rounded = np.frompyfunc(_ROUNDINGS[rounding], 1, 1)
        whole = rounded(a.astype(object) * b.astype(object) * np.array(Fraction(scale)))
    else:  # in float32, as Compute Library applies 1/255
        whole = to_whole(a.astype(np.float32) * b * np.float32(scale), rounding).astype(np.int64)
    limits, whole = np.iinfo(a.dtype), np.asarray(whole, object)
    if overflow == "saturate":
        return np.asarray(np.clip(whole, limits.min, limits.max, dtype=object), a.dtype)
    return np.asarray(whole & (1 << limits.bits) - 1, f"uint{limits.bits}").view(a.dtype)


def div(a: Array, b: Array, *, quant: Quants) -> Array:
    if _is_integer(a, quant):
        quotient, rest = np.divmod(a, b)
        return np.asarray(quotient + ((rest != 0) & (quotient < 0)))
    return binary(np.divide, a, b, "wrap", quant)


def floor_div(a: Array, b: Array) -> Array:
    return binary(np.floor_divide if _is_integer(a, {}) else lambda a, b: np.floor(a / b), a, b, "wrap", {})


def mod(a: Array, b: Array, *, sign: str) -> Array:
    rest, divisor = np.fmod(load(a), load(b)), load(b)
    crosses = (sign == "divisor") & (rest != 0) & ((rest < 0) != (divisor < 0))
    return store(np.where(crosses, rest + divisor, rest), a.dtype)


def pow_(a: Array, b: Array, *, quant: Quants) -> Array:
    # NumPy turns a single exponent of 0.5 into a root, which differs at -inf.
    return binary(lambda a, b: np.power(*map(np.array, np.broadcast_arrays(a, b))), a, b, "wrap", quant)


def minimum(a: Array, b: Array, *, quant: Quants) -> Array:
    return binary(lambda a, b: np.where((a < b) | (a != a), a, b), a, b, "wrap", quant)


def maximum(a: Array, b: Array, *, quant: Quants) -> Array:
    return binary(lambda a, b: np.where((a > b) | (a != a), a, b), a, b, "wrap", quant)


def squared_difference(a: Array, b: Array, *, quant: Quants) -> Array:
    return binary(lambda a, b: np.square(b - a), a, b, "wrap", quant)


def absolute_difference(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return binary(lambda a, b: np.where(a > b, a, b) - np.where(a > b, b, a), a, b, overflow, quant)


def prelu(x: Array, slope: Array, *, quant: Quants) -> Array:
    return unary(lambda x: np.maximum(x, 0) + load(slope, quant.get("slope")) * np.minimum(x, 0), x, quant)


def select(a: Array, b: Array, condition: Array, *, quant: Quants) -> Array:
    return np.where(condition, moved(a, "a", quant), moved(b, "b", quant))


def clip(x: Array, *, low: float | None, high: float | None, quant: Quants) -> Array:
    y = load(x, quant.get("x"))
    for limit, beyond in ((low, np.less), (high, np.greater)):
        if limit is not None:
            held = y.dtype.type(limit)
            check(y.dtype.kind == "f" or held == limit, "a limit is no integer")
            y = np.where(beyond(y, held), held, y)
    return store(y, x.dtype, quant.get("out"))
