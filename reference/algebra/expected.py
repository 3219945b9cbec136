"""Expected: the set of outputs that a right kernel can give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from kernelproof.core.blocks import SMALL, Walk, blockwise, count_of
from kernelproof.core.case import Tolerance
from kernelproof.core.dtypes import Array, DType
from kernelproof.core.quantization import Quantization
from kernelproof.core.tensor import SimpleTensor
from kernelproof.reference.algebra.arithmetic import FLOAT32, FLOAT64
from kernelproof.reference.algebra.ball import Ball

# Output steps from the real result. Round to nearest is within 0.5, and the double rounding of a fixed-point
# multiplier within 0.75. Truncation reaches 1.
QUANTIZED_STEPS = {"strict": 0.51, "inference": 0.76}

# Whether outputs are computed from the inputs, chosen among them, or the very same bits.
Fidelity = Literal["computes", "selects", "copies"]


class Choice(NamedTuple):
    """An output with several right answers: one of them, and a test of each element of any other."""

    example: Ball
    accepts: Callable[[Array], Array]
    tied: Callable[[], Array] | None = None  # the elements that have several; by default, any may
    ways: Callable[[], list[Ball]] | None = None  # answers among which each row has all of its own, or else is free

    @property
    def settled(self) -> Ball:
        """For a later step: the answer where there is only one. Whatever the others decide is free."""
        return self.example.free_where(self.tied() if self.tied else np.ones(self.example.shape, bool))

    def then(self, rest: Callable[[Ball], Ball]) -> "Either":
        """The `rest` of a formula, for each way in which the ties may go. It must take each row by itself."""
        return Either(*map(rest, self.ways() if self.ways else [self.settled]))


class Either(list[Ball]):
    """An output whose elements may each come from any of these."""

    def __init__(self, *answers: Ball) -> None:
        super().__init__(answers)


class Update(NamedTuple):
    """An operand that is updated only where `written`, which broadcasts to it. Elsewhere it keeps its bits."""

    new: Ball
    written: Array


@dataclass(frozen=True)
class Expected:
    """An element is right from `lower` to `upper`, or if it is `unspecified`. A NaN matches any NaN."""

    value: SimpleTensor
    lower: Array
    upper: Array
    unspecified: Array
    too_wide: Array | bool = False  # where the bound exceeds the value, so that passing shows little
    keeps_sign_of_zero: bool = False
    may_flush: bool = False
    accepts: Callable[[Array], Array] | None = None
    mismatches: float = 0
    others: tuple["Expected", ...] = ()  # as right, element by element
    underflows: Array | bool = False  # before the last rounding, which may lift it to the smallest normal value
    note: str = ""  # on how the bound came about
    kept: Array | bool = False  # where only the very bits of `value` are right

    def keeping(self, before: Array, kept: Array) -> "Expected":
        """Of an updated operand that held `before`."""

        def merged(array: Array) -> Array:
            return np.where(kept, _bits(before), _bits(array)).view(before.dtype)

        value = SimpleTensor.of(merged(self.value.array), self.value.dtype, self.value.quantization)
        ends = replace(self, value=value, lower=merged(self.lower), upper=merged(self.upper))
        return replace(ends, unspecified=self.unspecified & ~kept, too_wide=self.too_wide & ~kept, kept=kept)

    def rejects(self, output: Array) -> Array:
        """The wrong elements of an output of the right shape and dtype."""
        output = as_judged(output)
        if self.accepts:
            return np.asarray(~(self.accepts(output) | self.unspecified))
        limits = self.lower, self.upper, self.value.array, self.unspecified, self.underflows
        (wrong,) = blockwise(self._outside, output, *limits)
        for other in self.others if count_of(wrong) else ():
            wrong = wrong & other.rejects(output)
        if self.kept is not False:
            wrong = np.where(self.kept, _bits(output) != _bits(as_judged(self.value.array)), wrong)
        return np.asarray(wrong)

    def _outside(
        self, got: Array, lower: Array, upper: Array, value: Array, unspecified: Array, underflows: Any
    ) -> list[Any]:
        got, lower, upper, value = map(_comparable, (got, lower, upper, value))
        right = (lower <= got) & (got <= upper)
        if self.keeps_sign_of_zero:
            right &= np.signbit(got) == np.signbit(value)
        if right.all():
            return [~right]
        right |= unspecified
        if self.value.dtype.kind == "float":
            right |= np.isnan(got) & np.isnan(value)
            if self.may_flush:
                normal = self.value.dtype.smallest_normal
                right |= (got == 0) & (underflows | ((lower < normal) & (upper > -normal)))
        return [~right]

    @staticmethod
    def by_blocks(function: Callable[..., "Expected"], *arrays: Any, walk: Walk = blockwise) -> "Expected":
        """`function(*arrays)`, if that can take the pieces of `walk` and has one right interval for each element."""

        last: Any = None

        def fields(*blocks: Any) -> tuple[Any, ...]:
            nonlocal last
            last = function(*blocks)
            return last.value.array, last.lower, last.upper, last.unspecified, last.too_wide, last.underflows

        value, lower, upper, unspecified, too_wide, underflows = walk(fields, *arrays)
        stored = SimpleTensor.of(value, last.value.dtype, last.value.quantization)
        whole: Expected = replace(last, value=stored, lower=lower, upper=upper)
        return replace(whole, unspecified=unspecified, too_wide=too_wide, underflows=underflows)

    def within(self, tolerance: Tolerance) -> "Expected":
        """With a classic tolerance about the value in place of the derived bound."""
        dtype, value = self.value.dtype, self.value.array
        with np.errstate(all="ignore"):
            centre = value.astype(np.float64)
            limits = (tolerance.relative * np.abs(centre), tolerance.ulp * dtype.spacing(centre))
            radius = np.where(np.isfinite(centre), np.maximum(tolerance.absolute, np.maximum(*limits)), 0)
            lower, upper = (_furthest(value, side * radius, dtype) for side in (-1, 1))
        others, share = tuple(other.within(tolerance) for other in self.others), tolerance.mismatches
        return Expected(
            self.value,
            lower,
            upper,
            self.unspecified,
            accepts=self.accepts,
            mismatches=share,
            others=others,
            kept=self.kept,
        )


def as_judged(output: Array) -> Array:
    """Booleans as bytes, since NumPy would take poison for true. True is 1, or a vector comparison's mask of ones."""
    if output.dtype != bool:
        return output
    stored = output.view(np.uint8)
    return np.where(stored == 0xFF, np.uint8(1), stored)


def _bits(array: Array) -> Array:
    return np.asarray(array).view(f"u{array.itemsize}")


def _comparable(array: Array) -> Array:
    """NumPy is slow at 16-bit floats, and has no `signbit` for ml_dtypes."""
    return array.astype(np.float32) if array.dtype.kind not in "iub" and array.itemsize < 4 else array


def _furthest(value: Array, offset: Array, dtype: DType) -> Array:
    """The stored values furthest from `value` towards `value + offset` that are not past it."""
    if dtype.kind != "float":  # in Python's integers, since float64 cannot hold 64-bit ones
        whole = np.frompyfunc(int, 1, 1)
        return np.asarray(np.clip(whole(value) + whole(offset), *dtype.limits, dtype=object)).astype(dtype.storage)
    centre = value.astype(np.float64)
    edge = dtype.round(np.where(np.isfinite(centre), np.clip(centre + offset, *dtype.limits), centre))
    return np.where(np.abs(edge.astype(np.float64) - centre) > np.abs(offset), np.nextafter(edge, value), edge)


def expect(result: Ball | Choice, dtype: DType, quantization: Quantization | None, fidelity: Fidelity) -> Expected:
    """Apply the last rounding. It never changes the order of values, so the ends of the ball stay the ends."""
    ball, accepts = result[:2] if isinstance(result, Choice) else (result, None)
    arithmetic, value = ball.arithmetic, ball.value
    if value.size > SMALL and dtype.kind == "float" and not accepts:
        error_of, parts = ball.error_in_parts()

        def of_block(block: Array, *parts: Any) -> Expected:
            return expect(Ball(block, error_of(*parts), arithmetic, pending=ball.pending), dtype, None, fidelity)

        return Expected.by_blocks(of_block, value, *parts)
    error = ball.error
    unspecified = np.broadcast_to(~np.isfinite(error), ball.shape)
    if dtype.kind == "integer" and not ball.is_integer:  # a real result, such as a filtered pixel, is rounded
        quantization = Quantization(1.0)
    elif dtype.kind in ("integer", "bool"):
        stored = value.astype(dtype.storage)
        return Expected(SimpleTensor.of(stored, dtype), stored, stored, unspecified, unspecified, accepts=accepts)

    size = np.abs(value)
    if quantization:
        scale, zero_point = quantization.broadcast(ball.shape)
        # In float32, a multiplier is formed from up to three scales and applied, and the zero point is added.
        scaling = FLOAT32.eps * (4 * ball.magnitude / scale + np.abs(zero_point))
        error = error / scale + scaling + QUANTIZED_STEPS[arithmetic.declared.accuracy] + ball.extra_steps
        value = quantization.to_steps(value)
        unspecified = unspecified | np.isnan(value)
        too_wide = unspecified | (error > (dtype.limits[1] - dtype.limits[0]) / 2)
        lower, upper = dtype.round(np.ceil(value - error)), dtype.round(np.floor(value + error))
    else:
        too_wide = unspecified | (error > 64 * arithmetic.working.eps) & (error > size)
        if dtype.name == "float8_e4m3fn":  # it has no infinity, and libraries disagree on what overflows to
            unspecified = unspecified | (size + error > dtype.limits[1])
        if dtype is FLOAT64 and ball.pending and not ball.is_exact:
            # Our own value is rounded already, perhaps from beside a tie, which any error at all can cross.
            error = np.where(error > 0, np.maximum(error, dtype.spacing(value)), error)
        lower, upper = dtype.round(value - error), dtype.round(value + error)
        if dtype.size < FLOAT32.size and fidelity == "computes":  # a float32 result is rounded again
            lower = np.minimum(lower, dtype.round(FLOAT32.round(value - error)))
            upper = np.maximum(upper, dtype.round(FLOAT32.round(value + error)))
    return Expected(
        SimpleTensor.of(dtype.round(value), dtype, quantization if dtype.kind == "quantized" else None),
        lower,
        upper,
        unspecified,
        too_wide,
        keeps_sign_of_zero=fidelity == "copies" and dtype.kind == "float",
        may_flush=fidelity != "copies" and arithmetic.declared.may_flush,
        accepts=accepts,
        underflows=dtype.kind == "float" and size < dtype.smallest_normal,
    )


class Unrounded(NamedTuple):
    """An output's right answers, the usual one first. A quantized output stays so until it is given a scale."""

    answers: list[Ball | Choice]
    dtype: DType
    fidelity: Fidelity
    note: str = ""
    kept: tuple[Array, Array] | None = None  # of an updated operand: what it held, and where it still must

    @property
    def value(self) -> Array:
        usual = self.answers[0]
        return (usual.example if isinstance(usual, Choice) else usual).value

    @np.errstate(all="ignore")
    def rounded(self, quantization: Quantization | None = None) -> Expected:
        usual, *others = (expect(each, self.dtype, quantization, self.fidelity) for each in self.answers)
        usual = usual.keeping(*self.kept) if self.kept else usual
        return replace(usual, others=tuple(others), note=self.note) if others or self.note else usual
