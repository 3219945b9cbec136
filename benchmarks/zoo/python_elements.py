"""Elementwise operations, conversions and data movement in NumPy."""

from math import pi, sqrt

import numpy as np

from .common import FLOATS, VALIDATES, check, keep_bits, saturate, wide
from .specimens import Collection, fault, right

ZOO = Collection("python")


def _in_body(x, lanes):
    """Where the whole vectors of the flattened tensor lie."""
    return np.arange(x.size).reshape(x.shape) < x.size // lanes * lanes


@ZOO.family(
    "gelu",
    FLOATS,
    right("by_sigmoid", "writes its tanh as a sigmoid"),
    fault("always_tanh", "precision", "uses the tanh approximation for exact GELU"),
    fault("never_tanh", "ignored", "ignores `approximate`"),
    fault("tanh_overflows", "range", "writes tanh as (e - 1) / (e + 1), which is NaN for large inputs"),
    fault("halves_last", "lanes", "in whole vectors, overflows the storage type before it halves"),
)
def gelu(on, x, *, approximate):
    """the defining formulas"""
    from scipy.special import erf  # slow to import

    v = wide(x)
    if (approximate == "tanh" or on.always_tanh) and not on.never_tanh:
        z = sqrt(2 / pi) * (v + 0.044715 * v * v * v)
        gate = 2 / (1 + np.exp(-2 * z)) if on.by_sigmoid else 1 + np.tanh(z)
        if on.tanh_overflows:
            gate = 1 + (np.exp(2 * z) - 1) / (np.exp(2 * z) + 1)
    else:
        gate = 1 + erf(v * sqrt(0.5))
    y = 0.5 * v * gate
    if on.halves_last:
        y = np.where(_in_body(x, 8) & np.isinf((v * gate).astype(x.dtype)), np.inf, y)
    return np.asarray(y).astype(x.dtype)


@ZOO.family(
    "exp",
    "float32",
    right("polynomial", "reduces the range, and takes a polynomial"),
    fault("early_infinity", "range", "builds 2^n as a float, which overflows from x = 88.38", "polynomial"),
    fault("exponent_wraps", "range", "keeps n in 8 bits, with no clamp below", "polynomial"),
    fault("short_polynomial", "precision", "stops at the fourth power", "polynomial"),
)
def exp(on, x):
    """NumPy's own"""
    if not on.polynomial:
        return np.exp(wide(x))
    v = np.clip(wide(x), -110, 90)
    n = np.rint(np.nan_to_num(v) * np.float32(np.log2(np.e)))
    r = v - n * np.float32(0.693359375) + n * np.float32(2.12194440e-4)
    y = np.float32(1)
    for power in range(4 if on.short_polynomial else 8, 0, -1):
        y = 1 + y * r / power
    if on.exponent_wraps:
        n = np.where(n < 0, n.astype(np.int32).astype(np.int8), n)
    return np.where(on.early_infinity & (n > 127), np.inf, np.ldexp(y, n.astype(np.int32)))


@ZOO.family(
    "mul",
    f"{FLOATS} int16 int64",
    right("in_place", "may write over either input", in_place=True),
    fault("truncates", "rounding", "truncates to bfloat16"),
    fault("ties_away", "rounding", "rounds ties away from zero in bfloat16"),
    fault("tail_wraps", "lanes", "saturates in whole vectors only"),
    fault("float_saturation", "range", "saturates int64 by way of float64"),
    fault("same_size", "broadcasting", "skips broadcasting when the operands have as many elements"),
    fault("clears_first", "aliasing", "clears the output before it reads a broadcast pair", "in_place"),
    fault("flat_output", "strides", "writes through a reshape, which copies a strided output of rank 3 and up"),
)
def mul(on, a, b, *, overflow, out):
    """multiplies in a wider type"""
    if on.clears_first and a.shape != b.shape:
        out[...] = 0
    if on.same_size and a.size == b.size:
        b = b.reshape(a.shape)
    if a.dtype.kind != "i":
        y = wide(a) * wide(b)
        if (on.truncates or on.ties_away) and a.dtype.name == "bfloat16":
            y = keep_bits(y, 7, nearest=on.ties_away)
    elif overflow == "wrap":
        y = a * b
    else:
        limits, work = np.iinfo(a.dtype), object if a.itemsize == 8 else np.int64
        y = np.asarray(a.astype(work) * b.astype(work), work)
        if on.float_saturation and a.itemsize == 8:
            y = np.frompyfunc(lambda value: int(float(value)), 1, 1)(y)
        y = np.asarray(np.clip(y, limits.min, limits.max, dtype=work), a.dtype)
        if on.tail_wraps and y.size > 16:
            y = np.where(_in_body(y, 16), y, a * b)
    if on.flat_output and out.ndim > 2 and out.size:
        out = out.reshape(-1, out.shape[-1]).reshape(out.shape)
    out[...] = y


def _unblocked(q):
    if q.block_size:
        raise NotImplementedError("no scales by block")
    return q


def _along(values, axis, rank):
    return np.reshape(values, () if axis is None else (-1, *[1] * (rank - axis - 1)))


@ZOO.family(
    "quantize",
    "float32 float16",
    right("ties_away", "multiplies by the reciprocal, and rounds ties away from zero"),
    fault("truncates", "rounding", "truncates"),
    fault("half_then_cast", "rounding", "adds a half and truncates, which is wrong below zero"),
    fault("through_int32", "range", "converts to int32, which wraps, before it clamps"),
    fault("float16_quotient", "precision", "divides float16 inputs in float16"),
    fault("last_axis_scales", "quantization", "lays the scales along the last axis wherever they fit"),
)
def quantize(on, x, *, dtype, quant):
    """divides, and rounds ties to even"""
    q = _unblocked(quant["out"])
    axis = x.ndim - 1 if on.last_axis_scales and np.shape(q.scale) == x.shape[-1:] != () else q.axis
    scale, zero_point = _along(wide(q.scale), axis, x.ndim), _along(q.zero_point, axis, x.ndim)
    steps = wide(x) * (1 / scale) if on.ties_away else wide(x) / scale
    steps = (steps.astype(x.dtype) if on.float16_quotient else steps).astype(np.float64)
    if on.ties_away or on.truncates or on.half_then_cast:
        steps = np.trunc(steps + (np.copysign(0.5, steps) if on.ties_away else 0.5 * on.half_then_cast))
    steps = np.rint(steps)
    if on.through_int32:
        steps = np.where(np.abs(steps) < 2**31, steps, -(2**31))
    return saturate(steps + zero_point, dtype)


@ZOO.family(
    "dequantize",
    "qasymm8 qasymm8_signed qasymm16 qsymm8_per_channel",
    fault("narrow_difference", "quantization", "subtracts an int8 zero point in int8"),
    fault("signed_16", "quantization", "loads uint16 as int16"),
)
def dequantize(on, x, *, dtype, quant):
    """subtracts in int32, and scales in float32"""
    q = _unblocked(quant["x"])
    stored = x.astype(np.int16) if on.signed_16 else x
    steps = stored.astype(np.int32) - _along(q.zero_point, q.axis, x.ndim)
    steps = steps.astype(np.int8) if on.narrow_difference and x.dtype == np.int8 else steps
    return np.asarray(wide(steps) * _along(wide(q.scale), q.axis, x.ndim)).astype(dtype)


@ZOO.family(
    "concat",
    "float32 int8",
    right("validating", "checks its arguments", VALIDATES),
    fault("stops_at_empty", "empty", "stops at the first empty tensor"),
    fault("equal_parts", "size", "places a third tensor as if the first two were equally long"),
    fault("checks_rank_only", "validation", "crops tensors whose other sizes differ", "validating"),
)
def concat(on, tensors, *, axis):
    """copies each tensor to its place"""
    check(all(-x.ndim <= axis < x.ndim == tensors[0].ndim for x in tensors), "no such axis, or unequal ranks")
    parts = [np.moveaxis(x, axis, 0) for x in tensors]
    check(on.checks_rank_only or len({part.shape[1:] for part in parts}) == 1, "the other sizes differ")
    rest = [min(sizes) for sizes in zip(*(part.shape[1:] for part in parts), strict=True)]
    y, start = np.zeros((sum(map(len, parts)), *rest), parts[0].dtype), 0
    for index, part in enumerate(parts):
        if on.stops_at_empty and not len(part):
            break
        if on.equal_parts and index == 2:
            start = 2 * min(map(len, parts[:2]))
        y[start : start + len(part)] = part[:, *map(slice, rest)]
        start += len(part)
    return np.moveaxis(y, 0, axis)


@ZOO.family(
    "transpose",
    "float32 uint8",
    fault("inverse", "attributes", "applies the inverse permutation from rank 5"),
    fault("tile_corner", "tails", "leaves the corner untransposed when both sides end in a square part of a tile"),
    fault("adds_zero", "rounding", "adds into a cleared output, and so loses the sign of zero"),
)
def transpose(on, x, *, perm):
    """copies a permuted view"""
    y = x.transpose(perm).copy()
    if on.inverse and x.ndim >= 5:
        y = x.transpose(np.argsort(perm)).reshape(y.shape)
    if on.tile_corner and tuple(perm) == (1, 0) and min(x.shape) > 8 and (edge := len(x) % 8) == x.shape[1] % 8 > 0:
        y[-edge:, -edge:] = x[-edge:, -edge:]
    return y + x.dtype.type(0) if on.adds_zero else y


@ZOO.family(
    "fill",
    "float32 int64",
    fault("through_double", "range", "passes its value as a double"),
    fault("zero_is_done", "output", "takes a new output to be zero already"),
)
def fill(on, *, shape, value, dtype, out):
    """assigns"""
    if not (on.zero_is_done and value == 0):
        out[...] = np.float64(value).astype(dtype) if on.through_double else value
