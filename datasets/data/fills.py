"""Fills: inputs designed so that a wrong kernel must leave the bound. docs/numerics.md says what each one finds.

A fill uses only raw bits and exactly rounded arithmetic, so that its data is the same on every machine.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import frexp, inf, nan, prod
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import Array, DType
from kernelproof.datasets.data.chance import Random

LN2 = 0.6931471805599453


@dataclass(frozen=True)
class FillContext:
    """An operand as a matrix whose rows are reduced together. Quantized values are in steps from the zero point."""

    random: Random
    shape: tuple[int, int]
    dtype: DType
    low: float
    high: float
    reduced: bool  # whether the operation has rows at all
    multiplied: bool  # by another operand, in a sum of products
    part: int = 0

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "float"

    @property
    def exponents(self) -> tuple[int, int]:
        """Of the smallest subnormal, and of the first power of two that overflows."""
        return frexp(self.dtype.smallest_normal * self.dtype.eps)[1] - 1, frexp(self.dtype.limits[1])[1]

    def uniform(self, low: float, high: float) -> Array:
        margin = 0 if self.is_float else 0.5  # so that rounding reaches the ends as often as the rest
        return self.random.uniform(low - margin, high + margin, self.shape)

    def signs(self) -> Array:
        return self.random.pick((1, -1) if self.low < 0 else (1,), self.shape)

    def by_row(self, values: Sequence[float]) -> Array:
        """Each of `values` in turn, as a column."""
        turns = np.arange(self.shape[0])[:, None] + self.random.below(len(values))
        return np.asarray(np.array(values, np.float64)[turns % len(values)])

    def anywhere(self, count: int) -> Array:
        """A mask of up to `count` places in each row."""
        mask = np.zeros(self.shape, bool)
        np.put_along_axis(mask, self.random.below(self.shape[1], (self.shape[0], count)), True, 1)
        return mask

    def at_an_edge(self) -> Array:
        """A mask of one place in each row: in turn the last, the first, anywhere, and among the last 16."""
        rows, length = self.shape
        drawn = self.random.below(length, (rows,))
        edges: Any = length - 1, 0, drawn, length - 1 - drawn % 16
        places = np.choose(np.arange(rows) % 4, edges)
        return np.asarray(np.arange(length) == places[:, None])


def random(context: FillContext) -> Array:
    return context.uniform(context.low, context.high)


def exact(context: FillContext) -> Array:
    return np.asarray(context.random.pick((1, 2, 3), context.shape) * context.signs())


def steps(context: FillContext) -> Array:
    """As `exact`, in 128ths, and with 127 once in every 16, so that rounding to int8 by block changes nothing."""
    if not context.is_float:
        return random(context)
    is_largest = np.arange(context.shape[1]) % 16 == context.random.below(16, (context.shape[0], 1))
    is_largest[:, -1] |= context.shape[1] % 16 > 0
    return np.asarray(np.where(is_largest, 127 * context.signs(), exact(context)) / 128)


def every(context: FillContext) -> Array:
    """The dtype's bit patterns in turn, from where the earlier parts left off."""
    count = prod(context.shape)
    bits = np.arange(context.part * count, (context.part + 1) * count).astype(f"u{context.dtype.size}")
    with np.errstate(invalid="ignore"):
        values = bits.view(context.dtype.storage).astype(np.float64).reshape(context.shape)
    return values if context.is_float else values - context.dtype.limits[0] + context.low


def sparse(context: FillContext) -> Array:
    kept = (
        context.anywhere(3) | context.at_an_edge() if context.reduced else context.random.below(4, context.shape) == 0
    )
    return np.where(kept, random(context), 0)


def positive(context: FillContext) -> Array:
    return context.uniform(context.high / 16, context.high)


def rectified(context: FillContext) -> Array:
    return np.maximum(random(context), 0)


def negative(context: FillContext) -> Array:
    return context.uniform(context.low, context.low / 16 if context.low else context.high / 2)


def offset(context: FillContext) -> Array:
    if not context.is_float:
        return np.asarray(context.by_row((context.low, context.high)) + context.uniform(-2, 2))
    far = 1e8 if context.dtype.size == 8 else 1000
    return np.asarray(context.by_row((far, -far, 120, -120)) + random(context))


def remote(context: FillContext) -> Array:
    """Beyond the finite values, such as -10,000, that kernels start a maximum from."""
    return np.asarray(context.by_row((-3e4, 3e4)) + random(context)) if context.is_float else offset(context)


def close(context: FillContext) -> Array:
    """Each row holds neighbouring values of the dtype, which no narrower type can tell apart."""
    apart = context.random.below(8, context.shape)
    return np.asarray(
        constant(context) * (1 + apart * context.dtype.eps) if context.is_float else constant(context) + apart
    )


def constant(context: FillContext) -> Array:
    return np.broadcast_to(random(context)[:, :1], context.shape)


def tiny(context: FillContext) -> Array:
    return random(context) / (512 if context.is_float else 32)


def large(context: FillContext) -> Array:
    """Squares overflow float16, but not the type that a kernel should be computing in."""
    return random(context) * (
        {16: 2.0**9, 128: 2.0**40, 1024: 2.0**400}.get(context.exponents[1], 1) if context.is_float else 1
    )


def wide(context: FillContext) -> Array:
    """Every magnitude of the dtype, with more where activations bend and where `exp` overflows and underflows."""

    def magnitudes(low: int, high: int) -> Array:
        exponent = low + context.random.below(high - low, context.shape)
        return np.asarray(np.ldexp(context.random.uniform(1, 1.99, context.shape), exponent) * context.signs())

    if not context.is_float:
        return magnitudes(0, frexp(context.high or context.low)[1])
    reach = -context.exponents[0] * LN2 * 1.1
    choices = (
        magnitudes(*context.exponents),
        magnitudes(-10, 5),
        context.uniform(-12, 12),
        context.uniform(-reach, reach),
    )
    return np.choose(context.random.below(4, context.shape), choices).clip(*context.dtype.limits)


def halves(context: FillContext) -> Array:
    """Whole numbers, halves and the floats beside them: small ones, and up to where the dtype has no fractions."""
    if not context.is_float:
        return random(context)
    bits = np.where(
        context.random.below(2, context.shape), 3, context.random.below(3 - frexp(context.dtype.eps)[1], context.shape)
    )
    points = np.floor(np.ldexp(context.uniform(0, 2), bits)) / 2
    sides = context.random.pick((-0.5, 0, 0, 1), context.shape)
    return np.asarray((points + sides * context.dtype.spacing(points)) * context.signs())


def near_one(context: FillContext) -> Array:
    """Factors whose product stays in range at any length."""
    return np.asarray(
        (1 + context.random.uniform(-1, 1, context.shape) * min(0.25, 64 / context.shape[1])) * context.signs()
    )


def spike(context: FillContext) -> Array:
    """Heights within and beyond the range of `exp`."""
    height = context.by_row((1000, 20, 100)) if context.is_float else context.high
    return np.where(context.at_an_edge(), height, random(context) / 2)


def ties(context: FillContext) -> Array:
    values = np.where(context.anywhere(3), context.low, random(context) / 2)
    return np.where(context.anywhere(3), context.high, values)


def distinct(context: FillContext) -> Array:
    """Evenly spread, so that even 8-bit values differ while there is room."""
    order = context.random.bits(context.shape).argsort(axis=None, kind="stable").reshape(context.shape)
    return np.asarray(context.low + (context.high - context.low) * (order + 0.5) / order.size)


def masked(context: FillContext) -> Array:
    kept = context.anywhere(3) | context.at_an_edge()
    return np.where(kept, random(context), -inf)


def blocks(context: FillContext, value: float = -inf) -> Array:
    """The leading, middle or trailing three quarters of each row are masked."""
    blank = value if value == -inf else max(value, context.dtype.limits[0])
    length = context.shape[1]
    start = context.by_row((0, length // 8, length - length * 3 // 4))
    place = np.arange(length) - start
    return np.where((place >= 0) & (place < length * 3 // 4), blank, random(context))


def uniformly(context: FillContext, value: float) -> Array:
    return np.full(context.shape, float(value))


def _special_values(context: FillContext) -> list[float]:
    if not context.is_float:
        return [
            context.low,
            context.high,
            context.low + 1,
            context.high - 1,
            context.low // 2,
            context.high // 2 + 1,
            0,
            1,
            -1,
        ]
    if context.multiplied:  # a kernel may scale either factor first, and so overflow or underflow at the limits
        return [nan, inf, -inf, 0.0, -0.0]
    dtype, (least, most) = context.dtype, context.exponents
    sizes = [inf, 0.0, dtype.limits[1], 2.0**least, dtype.smallest_normal * (1 - dtype.eps), dtype.smallest_normal]
    if not context.reduced:
        limits_of_exp = [exponent * LN2 * side for exponent in (most, least, 1 - most) for side in (0.999, 1.001)]
        sizes += [1, 0.5, 1 + dtype.eps, dtype.eps / 2, dtype.limits[1] * 0.51, *limits_of_exp]
    return [nan, nan, *sizes, *(-size for size in sizes)]


def special(context: FillContext, values: Sequence[float] = ()) -> Array:
    values = values or _special_values(context)
    if not context.reduced or not context.is_float:
        share = 2 if len(values) > 1 else 6
        chosen = (context.random.below(share, context.shape) == 0) | context.at_an_edge()
        return np.where(chosen, context.random.pick(values, context.shape), random(context))
    # One NaN spoils a whole row, so a row holds one kind of value: once, twice or throughout. Some rows hold none.
    extent = context.random.below(12 if context.multiplied else 6, (context.shape[0], 1))
    extent[0] = 0
    chosen = (context.at_an_edge() & (extent < 3)) | (context.anywhere(1) & (extent == 2)) | (extent == 3)
    return np.where(chosen, context.by_row(values), random(context))


def flat(context: FillContext) -> Array:
    """Each row holds one special value throughout."""
    return np.broadcast_to(context.by_row(_special_values(context)), context.shape)


@dataclass(frozen=True)
class Fill:
    """`reach` names the operands that it shapes; the others are random. A `factor` is the last one that has rows."""

    draw: Callable[[FillContext], Array]
    reach: Literal["all", "first", "factor"] = "first"


# Whole operands of one value, for which kernels take short cuts.
CONSTANTS = {"all_0": 0, "all_1": 1, "all_minus_1": -1, "all_2": 2, "all_half": 0.5}
# What people add for "masked". These fills also take the place of a mask's own way to be drawn.
MASKS = {"blocks": -inf, "blocks_lowest": -sys.float_info.max, "blocks_1e9": -1e9, "blocks_1e4": -1e4}
NOT_FINITE = ("nan", "inf", "minus_inf", "masked", "blocks")

FILLS = {
    **{draw.__name__: Fill(draw, "all") for draw in (random, exact, positive, large, wide, halves, near_one)},
    **{draw.__name__: Fill(draw) for draw in (negative, rectified, offset, remote, close, constant, tiny)},
    **{draw.__name__: Fill(draw) for draw in (spike, ties, distinct, masked, flat, every, steps)},
    **{name: Fill(partial(blocks, value=value)) for name, value in MASKS.items()},
    **{name: Fill(partial(uniformly, value=value)) for name, value in CONSTANTS.items()},
    "example": Fill(random, "all"),  # for an operand that has no example
    "sparse": Fill(sparse, "factor"),
    "limits": Fill(lambda context: np.broadcast_to(context.by_row((context.low, context.high)), context.shape), "all"),
    "special": Fill(special, "all"),
    "nan": Fill(partial(special, values=[nan])),
    "inf": Fill(partial(special, values=[inf])),
    "minus_inf": Fill(partial(special, values=[-inf])),
}
