"""Operations on each pixel of an image, and on its histogram."""

from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.arithmetic import DIVISION_ULPS
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import QUANTIZED_STEPS, Either
from kernelproof.reference.algebra.primitives import isinf, isnan, scan, where
from kernelproof.reference.operation import operation
from kernelproof.reference.shapes import one_shape

ATAN2_ULPS = 6  # OpenCL's


def _threshold_shape(x: Shape, true_value: int, false_value: int) -> Shape:
    require(0 <= true_value < 256 and 0 <= false_value < 256, "the two values are bytes")
    return x


@operation(["uint8", "int16"], outputs={"out": ("uint8",)}, infer=_threshold_shape)
def threshold(x: Ball, *, level: int, upper: int | None = None, true_value: int = 255, false_value: int = 0) -> Ball:
    """`true_value` where `x > level` or, with `upper`, where `level <= x <= upper`; elsewhere `false_value`.

    Bound: exact.
    Known as: NEThreshold (removed in 21.05) | - | -
    """
    holds = x > level if upper is None else (x >= level) & (x <= upper)
    return where(holds, x.exactly(true_value), false_value)


def _lookup_shape(x: Shape, table: Shape, dtype: DType) -> Shape:
    require(table == (256**dtype.size,), f"the table has {256**dtype.size} entries")
    return x


@operation(["uint8", "int16"], weight="table", infer=_lookup_shape)
def table_lookup(x: Ball, table: Ball) -> Ball:
    """Each pixel's entry in `table`, which has one for every value of the dtype, from the lowest.

    Bound: exact.
    Known as: NETableLookup (removed in 21.05) | - | -
    """
    return table[x.value.astype(np.intp) - np.iinfo(x.value.dtype).min]


def _histogram_shape(bins: int, start: int, stop: int) -> Shape:
    require(0 <= start < stop <= 256, "the range is within a byte")
    require(0 < bins <= stop - start, "the range is as wide as the bins")
    return (bins,)


@operation(["uint8"], outputs={"out": ("uint32",)}, infer=_histogram_shape)
def histogram(x: Ball, *, bins: int = 256, start: int = 0, stop: int = 256) -> Array:
    """The number of pixels in each of `bins` equal parts of the range from `start` up to `stop`.

    Bound: exact.
    Known as: NEHistogram (removed in 21.05) | - | -
    """
    counted = x.value[(start <= x.value) & (x.value < stop)].astype(np.intp)
    return np.bincount((counted - start) * bins // (stop - start), minlength=bins)


def _equalized_shape(x: Shape) -> Shape:
    require(len(x) == 2 and all(x), "x is one image, which is not empty")
    return x


@operation(["uint8"], infer=_equalized_shape)
def equalize_histogram(x: Ball) -> Ball:
    """Each pixel's cumulative count, stretched so that the darkest gives 0 and the brightest 255. A flat image stays.

    Bound: rounded to nearest.
    Known as: NEEqualizeHistogram (removed in 21.05) | - | -
    """
    counts = np.bincount(x.value.ravel()).cumsum()
    brighter = counts - counts[x.value.min()]
    return x.exactly(255 * brighter[x.value] / brighter[-1]) if brighter[-1] else x


def _integral_shape(x: Shape) -> Shape:
    require(len(x) >= 2, "x has rank 2 or more")
    return x


@operation(["uint8"], outputs={"out": ("uint32",)}, infer=_integral_shape)
def integral_image(x: Ball) -> Ball:
    """The sum of the pixels above and to the left of each, itself included, on every plane of the last two axes.

    Bound: exact.
    Known as: NEIntegralImage (removed in 21.05) | - | -
    """
    return scan(scan(x, -1), -2)


def _alike(dx: Shape) -> dict[str, Shape]:
    return {"dy": dx}


@operation(["int16", "float32"], sizes=_alike, infer=one_shape)
def magnitude(dx: Ball, dy: Ball, *, norm: Literal["l2", "l1"] = "l2") -> Ball:
    """The length of each gradient, saturated.

    Bound: carried through the formula.
    Known as: NEMagnitude (removed in 21.05) | - | -
    """
    a, b = abs(dx.as_real()).rounded(), abs(dy.as_real()).rounded()
    length = functions.sqrt(a**2 + b**2) if norm == "l2" else a + b
    return length.free_where(isnan(length) & (isinf(a) | isinf(b)))  # `hypot` gives infinity


@operation(["int16"], sizes=_alike, outputs={"out": ("uint8",)}, infer=one_shape)
def phase(dx: Ball, dy: Ball) -> Either:
    """The angle of each gradient from the x axis toward the y axis, in 256ths of a turn. No gradient gives 0.

    Bound: rounded to nearest, where 256 is 0.
    Known as: NEPhase (removed in 21.05) | - | -
    """
    angle = np.arctan2(dy.as_real().value, dx.as_real().value) / (2 * np.pi) * 256 % 256
    error = (ATAN2_ULPS + DIVISION_ULPS) * dx.arithmetic.working.eps * 256
    reach = QUANTIZED_STEPS[dx.arithmetic.declared.accuracy] + error
    wraps = angle > 255.5, angle > 255 + reach, angle > 256 - reach
    return Either(*(dx.exactly(np.where(wrapped, angle - 256, angle)).widened(error) for wrapped in wraps))
