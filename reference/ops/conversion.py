"""Between dtypes. Quantized tensors carry their scales, so for them the real value is all there is to say."""

from collections.abc import Callable
from math import prod
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import DTYPES, FLOAT, FLOAT8, INTEGER, QUANTIZED, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.arithmetic import FLOAT64
from kernelproof.reference.algebra.ball import Ball, compared, is_power_of_two
from kernelproof.reference.algebra.expected import QUANTIZED_STEPS
from kernelproof.reference.algebra.functions import ROUNDINGS, Halves, maximum, stepped
from kernelproof.reference.algebra.primitives import isfinite, isnan, take
from kernelproof.reference.algebra.window import along
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.elementwise import Overflow
from kernelproof.reference.shapes import axis_of, same_shape, with_axis

_PLAIN = (*FLOAT, *FLOAT8, *INTEGER, "bool")
_REAL = ("float32", "float16", "bfloat16")
_STORED = (*QUANTIZED, "qsymm8", "qsymm8_per_channel", "qasymm16", "qsymm16")


@operation(_PLAIN, outputs={"out": _PLAIN}, span=100, infer=same_shape)
def cast(x: Ball, *, dtype: DType, overflow: Overflow = "wrap", rounding: Literal["zero", Halves] = "zero") -> Ball:
    """`x` in the output's dtype. Floats become integers by `rounding`: towards 0 in C and ONNX, and to even in OpenCV.
    `saturate`, which is Compute Library's `ConvertPolicy` and ONNX's `saturate`, clamps integer and float8 results.

    Bound: correctly rounded; a narrow float may round through float32. Free for NaN to an integer and, without
    `saturate`, for a float beyond the range of an integer type or of `float8_e4m3fn`.
    Known as: NECast | Cast | Cast
    """
    x, saturates = x.rounded(), overflow == "saturate"
    low, high = dtype.limits
    if dtype.kind == "bool":
        return compared(np.not_equal, x, 0)
    # A conversion is no step of the kernel's arithmetic, so each case states its own error.
    if dtype.kind == "float":
        real = x.as_real().value
        rounded_twice = x.is_integer and dtype is not FLOAT64 and np.abs(real) > 2.0**53
        y = Ball(real, x.error + np.where(rounded_twice, FLOAT64.spacing(real), 0), x.arithmetic)
        if not saturates or dtype.name not in FLOAT8:
            return y
        return Ball(real.clip(low, high), np.where(np.abs(real) - y.error > high, 0, y.error), x.arithmetic)
    if x.is_integer:
        return Ball(dtype.round(x.value) if saturates else x.value.astype(dtype.storage), x.error, x.arithmetic)
    whole = stepped(ROUNDINGS[rounding], x)
    beyond = (whole.value < low) | (whole.value >= float(high + 1))
    undefined = isnan(x) | (whole.error != 0) | (beyond & (not saturates))
    return x.exactly(dtype.round(whole.value)).free_where(undefined)


@operation(_REAL, outputs={"out": _STORED}, span=4, infer=same_shape)
def quantize(x: Ball, *, dtype: DType) -> Ball:
    """`x / scale + zero_point`, rounded to nearest and saturated. Scales are per tensor, per channel or per block.

    Bound: 0.51 steps from the real result; 0.76 in `inference`. NaN is free.
    Known as: NEQuantizationLayer | Quantize | QuantizeLinear
    """
    return x


@operation(_STORED, outputs={"out": _REAL}, infer=same_shape)
def dequantize(x: Ball, *, dtype: DType) -> Ball:
    """`(x - zero_point) * scale`.

    Bound: the value and the zero point may each be scaled in float32. Real zero is exact.
    Known as: NEDequantizationLayer | Dequantize | DequantizeLinear
    """
    return x


@operation((*_STORED, "qsymm32"), outputs={"out": _STORED}, infer=same_shape)
def requantize(x: Ball, *, dtype: DType) -> Ball:
    """The same real values, at the output's scale and zero point. From `qsymm32`, this is the output stage of an
    integer product, Compute Library's `NEGEMMLowpOutputStage`.

    Bound: as for `quantize`. Between 8-bit types, `inference` allows a multiplier of 8 fractional bits, as XNNPACK's
    is: `0.51 + abs(x - zero_point) / 512` steps.
    Known as: NEQuantizationLayer | Quantize | -
    """
    y, source = x.widened(0), x.source
    if source is None or not source.quantization or x.arithmetic.declared.strict:
        return y
    if source.dtype.size == dtype.size == 1:
        spare = QUANTIZED_STEPS["inference"] - QUANTIZED_STEPS["strict"]
        y.extra_steps = np.maximum(x.magnitude / source.quantization.broadcast(x.shape)[0] / 512 - spare, 0)
    return y


def _in_steps(x: Ball, scale: Ball, snap: Callable[[Array], Array]) -> Ball:
    """`x / scale`, snapped to a grid. Dividing by a power of two is exact, so that its ties are certain."""
    quotient = (x / scale).rounded()
    exact = is_power_of_two(scale.value) & (x.rounded().error + scale.error == 0)
    steps = stepped(snap, Ball(quotient.value, np.where(exact, 0, quotient.error), x.arithmetic))
    return Ball(steps.value, steps.error, x.arithmetic)  # a point of the grid is not rounded again


def _spread(values: Ball, x: Ball, axis: int, block_size: int) -> Ball:
    """Scales or zero points, one for each element."""
    if not values.ndim:
        return values
    return take(values, np.arange(x.shape[axis]) // block_size, axis) if block_size else along(values, axis, x.ndim)


def _scales(u: Array) -> Array:
    return np.where(u < 0.5, 2, 2 * u - 0.75)  # at 2, every odd number is a tie


def _fake_quantize_shape(
    x: Shape,
    scale: Shape,
    zero_point: Shape | None,
    low: int,
    high: int,
    axis: int,
    block_size: int,
    rounding: str,
    grid: str,
) -> Shape:
    require(low < high and block_size >= 0, "low must be below high, and block_size not negative")
    require(zero_point in (None, scale), "scale and zero_point must have one shape")
    if grid != "integer":
        require(zero_point is None and rounding == "half_even", "float8 has no zero point, and rounds to even")
    if block_size:
        blocks = -(-x[axis_of(axis, len(x))] // block_size)
        require(scale == with_axis(x, axis, blocks), "each block needs a scale")
    elif scale:
        require(scale == (x[axis_of(axis, len(x))],), "each index along the axis needs a scale")
    return x


@operation(
    _REAL,
    sizes=lambda x: {"scale": ()},
    given={
        "scale": Given(("float32",), _scales),
        "zero_point": Given(("int32",), lambda u, low, high: low + (high - low) * u),
    },
    span=200,
    infer=_fake_quantize_shape,
)
def fake_quantize(
    x: Ball,
    scale: Ball,
    zero_point: Ball | None = None,
    *,
    low: int = -128,
    high: int = 127,
    axis: int = 1,
    block_size: int = 0,
    rounding: Halves = "half_even",
    grid: Literal["integer", "float8_e4m3fn", "float8_e5m2"] = "integer",
) -> Ball:
    """`x`, quantized to the integers from `low` to `high` and back. As in ONNX's `QuantizeLinear`, `scale` and
    `zero_point` are scalars, or vectors along `axis`, or have the shape of `x` with one entry along `axis` for each
    `block_size` elements. Halves go to even in PyTorch, up in TensorFlow, and away from 0 in LiteRT. A float8
    `grid` takes the place of the integers, and saturates at its own limits.

    Bound: a rounding of the result. Where the quotient is within 3 ULP of a half, either neighbour. NaN is free.
    Known as: - | FakeQuantization | -
    """
    scale = _spread(scale, x, axis, block_size)
    offset = _spread(zero_point, x, axis, block_size).value if zero_point else 0
    if grid == "integer":
        least, most, nearest = low - offset, high - offset, ROUNDINGS[rounding]
    else:
        (least, most), nearest = DTYPES[grid].limits, DTYPES[grid].round
    far = 2.0 * np.maximum(np.abs(least), np.abs(most)) * scale.value  # beyond which overflow is of no account
    held = Ball(x.value.clip(-far, far), x.rounded().error, x.arithmetic)
    steps = _in_steps(held, scale, lambda value: nearest(value.clip(least, most)).astype(np.float64))
    return (steps * scale).free_where(isnan(x))


def _dynamic_shapes(x: Shape) -> list[Shape]:
    require(prod(x), "an empty tensor has no range")
    return [x, (), ()]


@operation(
    _REAL, outputs={"out": ("uint8",), "scale": ("float32",), "zero_point": ("uint8",)}, span=4, infer=_dynamic_shapes
)
def dynamic_quantize(x: Ball) -> tuple[Ball, Ball, Ball]:
    """`x` in 255 steps that span its range and 0, with the scale and the zero point. Halves go to even.

    Bound: the scale has that of a difference and a division. Where that leaves a rounding in doubt, either neighbour.
    The scale of all zeros is free, as is everything if an element is not finite.
    Known as: - | - | DynamicQuantizeLinear
    """
    below, above = maximum(-x.min(), 0), maximum(x.max(), 0)
    scale, all_zero = (above + below) / 255, not x.value.any()
    divisor = x.operand(1) if all_zero else scale.rounded()
    zero_point, steps = (_in_steps(each, divisor, np.rint) for each in (below, x))
    out = Ball(steps.value + zero_point.value, steps.error + zero_point.error, x.arithmetic)  # added as integers
    undefined = not isfinite(x).all()
    return out.free_where(undefined), scale.free_where(undefined or all_zero), zero_point.free_where(undefined)
