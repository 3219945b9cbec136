"""Fills: inputs designed so that a wrong kernel must leave the bound. docs/numerics.md says what each one finds.

A fill uses only raw bits and exactly rounded arithmetic, so that its data is the same on every machine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import frexp, inf, nan, prod
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import Array, DType, Shape

LN2 = 0.6931471805599453


class Random:
    """NumPy's `Generator` may change its streams between versions; a bit generator's raw output does not."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(seed)

    def bits(self, shape: Shape) -> Array:
        return np.asarray(self._bits.random_raw(prod(shape))).reshape(shape)

    def uniform(self, low: Any, high: Any, shape: Shape = ()) -> Array:
        return np.asarray((self.bits(shape) >> 11) * 2.0**-53 * (high - low) + low)

    def below(self, limit: int, shape: Shape = ()) -> Array:
        bits, divisor = self.bits(shape), np.uint64(limit)
        return np.asarray(bits - bits // divisor * divisor).view(np.int64)  # NumPy vectorises `//`, and not `%`

    def pick(self, values: Sequence[float], shape: Shape = ()) -> Array:
        return np.asarray(np.array(values, np.float64)[self.below(len(values), shape)])


@dataclass(frozen=True)
class Canvas:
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


def random(canvas: Canvas) -> Array:
    return canvas.uniform(canvas.low, canvas.high)


def exact(canvas: Canvas) -> Array:
    return np.asarray(canvas.random.pick((1, 2, 3), canvas.shape) * canvas.signs())


def every(canvas: Canvas) -> Array:
    """The dtype's bit patterns in turn, from where the earlier parts left off."""
    count = prod(canvas.shape)
    bits = np.arange(canvas.part * count, (canvas.part + 1) * count).astype(f"u{canvas.dtype.size}")
    with np.errstate(invalid="ignore"):
        values = bits.view(canvas.dtype.storage).astype(np.float64).reshape(canvas.shape)
    return values if canvas.is_float else values - canvas.dtype.limits[0] + canvas.low


def sparse(canvas: Canvas) -> Array:
    kept = canvas.anywhere(3) | canvas.at_an_edge() if canvas.reduced else canvas.random.below(4, canvas.shape) == 0
    return np.where(kept, random(canvas), 0)


def positive(canvas: Canvas) -> Array:
    return canvas.uniform(canvas.high / 16, canvas.high)


def negative(canvas: Canvas) -> Array:
    return canvas.uniform(canvas.low, canvas.low / 16 if canvas.low else canvas.high / 2)


def offset(canvas: Canvas) -> Array:
    if not canvas.is_float:
        return np.asarray(canvas.by_row((canvas.low, canvas.high)) + canvas.uniform(-2, 2))
    far = 1e8 if canvas.dtype.size == 8 else 1000
    return np.asarray(canvas.by_row((far, -far, 120, -120)) + random(canvas))


def remote(canvas: Canvas) -> Array:
    """Beyond the finite values, such as -10,000, that kernels start a maximum from."""
    return np.asarray(canvas.by_row((-3e4, 3e4)) + random(canvas)) if canvas.is_float else offset(canvas)


def close(canvas: Canvas) -> Array:
    """Each row holds neighbouring values of the dtype, which no narrower type can tell apart."""
    steps = canvas.random.below(8, canvas.shape)
    return np.asarray(
        constant(canvas) * (1 + steps * canvas.dtype.eps) if canvas.is_float else constant(canvas) + steps
    )


def constant(canvas: Canvas) -> Array:
    return np.broadcast_to(random(canvas)[:, :1], canvas.shape)


def tiny(canvas: Canvas) -> Array:
    return random(canvas) / (512 if canvas.is_float else 32)


def large(canvas: Canvas) -> Array:
    """Squares overflow float16, but not the type that a kernel should be computing in."""
    return random(canvas) * (
        {16: 2.0**9, 128: 2.0**40, 1024: 2.0**400}.get(canvas.exponents[1], 1) if canvas.is_float else 1
    )


def wide(canvas: Canvas) -> Array:
    """Every magnitude of the dtype, with more where activations bend and where `exp` overflows and underflows."""

    def magnitudes(low: int, high: int) -> Array:
        exponent = low + canvas.random.below(high - low, canvas.shape)
        return np.asarray(np.ldexp(canvas.random.uniform(1, 1.99, canvas.shape), exponent) * canvas.signs())

    if not canvas.is_float:
        return magnitudes(0, frexp(canvas.high)[1])
    reach = -canvas.exponents[0] * LN2 * 1.1
    choices = magnitudes(*canvas.exponents), magnitudes(-10, 5), canvas.uniform(-12, 12), canvas.uniform(-reach, reach)
    return np.choose(canvas.random.below(4, canvas.shape), choices).clip(*canvas.dtype.limits)


def halves(canvas: Canvas) -> Array:
    """Whole numbers, halves and the floats beside them: small ones, and up to where the dtype has no fractions."""
    if not canvas.is_float:
        return random(canvas)
    bits = np.where(
        canvas.random.below(2, canvas.shape), 3, canvas.random.below(3 - frexp(canvas.dtype.eps)[1], canvas.shape)
    )
    points = np.floor(np.ldexp(canvas.uniform(0, 2), bits)) / 2
    sides = canvas.random.pick((-0.5, 0, 0, 1), canvas.shape)
    return np.asarray((points + sides * canvas.dtype.spacing(points)) * canvas.signs())


def near_one(canvas: Canvas) -> Array:
    """Factors whose product stays in range at any length."""
    return np.asarray(
        (1 + canvas.random.uniform(-1, 1, canvas.shape) * min(0.25, 64 / canvas.shape[1])) * canvas.signs()
    )


def spike(canvas: Canvas) -> Array:
    """Heights within and beyond the range of `exp`."""
    height = canvas.by_row((1000, 20, 100)) if canvas.is_float else canvas.high
    return np.where(canvas.at_an_edge(), height, random(canvas) / 2)


def ties(canvas: Canvas) -> Array:
    values = np.where(canvas.anywhere(3), canvas.low, random(canvas) / 2)
    return np.where(canvas.anywhere(3), canvas.high, values)


def distinct(canvas: Canvas) -> Array:
    """Evenly spread, so that even 8-bit values differ while there is room."""
    order = canvas.random.bits(canvas.shape).argsort(axis=None, kind="stable").reshape(canvas.shape)
    return np.asarray(canvas.low + (canvas.high - canvas.low) * (order + 0.5) / order.size)


def masked(canvas: Canvas) -> Array:
    kept = canvas.anywhere(3) | canvas.at_an_edge()
    return np.where(kept, random(canvas), -inf)


def blocks(canvas: Canvas) -> Array:
    """The leading, middle or trailing three quarters of each row are masked."""
    length = canvas.shape[1]
    start = canvas.by_row((0, length // 8, length - length * 3 // 4))
    place = np.arange(length) - start
    return np.where((place >= 0) & (place < length * 3 // 4), -inf, random(canvas))


def _special_values(canvas: Canvas) -> list[float]:
    if not canvas.is_float:
        return [
            canvas.low,
            canvas.high,
            canvas.low + 1,
            canvas.high - 1,
            canvas.low // 2,
            canvas.high // 2 + 1,
            0,
            1,
            -1,
        ]
    if canvas.multiplied:  # a kernel may scale either factor first, and so overflow or underflow at the limits
        return [nan, inf, -inf, 0.0, -0.0]
    dtype, (least, most) = canvas.dtype, canvas.exponents
    sizes = [inf, 0.0, dtype.limits[1], 2.0**least, dtype.smallest_normal * (1 - dtype.eps), dtype.smallest_normal]
    if not canvas.reduced:
        limits_of_exp = [exponent * LN2 * side for exponent in (most, least, 1 - most) for side in (0.999, 1.001)]
        sizes += [1, 0.5, 1 + dtype.eps, dtype.eps / 2, dtype.limits[1] * 0.51, *limits_of_exp]
    return [nan, nan, *sizes, *(-size for size in sizes)]


def special(canvas: Canvas, values: Sequence[float] = ()) -> Array:
    values = values or _special_values(canvas)
    if not canvas.reduced or not canvas.is_float:
        share = 2 if len(values) > 1 else 6
        chosen = (canvas.random.below(share, canvas.shape) == 0) | canvas.at_an_edge()
        return np.where(chosen, canvas.random.pick(values, canvas.shape), random(canvas))
    # One NaN spoils a whole row, so a row holds one kind of value: once, twice or throughout. Some rows hold none.
    extent = canvas.random.below(12 if canvas.multiplied else 6, (canvas.shape[0], 1))
    extent[0] = 0
    chosen = (canvas.at_an_edge() & (extent < 3)) | (canvas.anywhere(1) & (extent == 2)) | (extent == 3)
    return np.where(chosen, canvas.by_row(values), random(canvas))


def flat(canvas: Canvas) -> Array:
    """Each row holds one special value throughout."""
    return np.broadcast_to(canvas.by_row(_special_values(canvas)), canvas.shape)


@dataclass(frozen=True)
class Fill:
    """`reach` names the operands that it shapes; the others are random. A `factor` is the last one that has rows."""

    draw: Callable[[Canvas], Array]
    reach: Literal["all", "first", "factor"] = "first"


FILLS = {
    **{draw.__name__: Fill(draw, "all") for draw in (random, exact, positive, large, wide, halves, near_one)},
    **{draw.__name__: Fill(draw) for draw in (negative, offset, remote, close, constant, tiny)},
    **{draw.__name__: Fill(draw) for draw in (spike, ties, distinct, masked, blocks, flat, every)},
    "sparse": Fill(sparse, "factor"),
    "limits": Fill(lambda canvas: np.broadcast_to(canvas.by_row((canvas.low, canvas.high)), canvas.shape), "all"),
    "special": Fill(special, "all"),
    "nan": Fill(partial(special, values=[nan])),
    "inf": Fill(partial(special, values=[inf])),
    "minus_inf": Fill(partial(special, values=[-inf])),
}
