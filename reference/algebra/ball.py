"""Ball: a tensor of values, each with a bound on how far a right kernel's own may be from it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from kernelproof.core.blocks import reduced
from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.tensor import SimpleTensor
from kernelproof.reference.algebra.arithmetic import Arithmetic, Format

DIVISION_ULPS = 3  # OpenCL's 2.5, or a reciprocal and a product


class Ball:
    """`value` is float64, or holds integers, which are exact and wrap. An `error` that is not finite frees an element.

    A step's own rounding is `pending` until another step uses its result, so the last one is left to the output dtype.
    """

    __array_ufunc__ = None  # so that `array * ball` comes here
    is_input = False  # equal elements of an input are equal in the kernel too, whatever their error
    source: SimpleTensor | None = None  # of a quantized input
    extra_steps: Array | float = 0.0  # allowed to a quantized output, beyond those of its class

    def __init__(self, value: Any, error: Array | float, arithmetic: Arithmetic, *, pending: bool = False) -> None:
        self.value: Array = np.asarray(value)
        self.error, self.arithmetic, self.pending = error, arithmetic, pending

    @staticmethod
    def of(tensor: SimpleTensor, arithmetic: Arithmetic) -> "Ball":
        if tensor.dtype.kind in ("integer", "bool"):
            return Ball(tensor.array, 0.0, arithmetic)
        value = tensor.real()
        if tensor.quantization is None:
            return Ball(value, 0.0, arithmetic)
        scale, zero_point = tensor.quantization.broadcast(value.shape)
        ball = Ball(value, 0.0, arithmetic)
        ball.source, ball.is_input = tensor, True
        if not is_power_of_two(scale).all() or tensor.dtype.size == 4:
            # The stored value and the zero point may each be scaled, but real zero must come out exact.
            ball.error = arithmetic.working.eps * np.where(
                value == 0, 0, np.abs(value) + 2 * np.abs(zero_point) * scale
            )
        return ball

    @property
    def shape(self) -> Shape:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    @property
    def is_integer(self) -> bool:
        return self.value.dtype.kind != "f"

    @property
    def is_exact(self) -> bool:
        return not (self.error.any() if isinstance(self.error, np.ndarray) else self.error)

    @cached_property
    def magnitude(self) -> Array:
        """Absolute values, with 0 for infinity and NaN, which carry no rounding error."""
        size = np.asarray(np.abs(self.value))
        return size if size.max(initial=0) < np.inf else np.where(np.isfinite(size), size, 0)

    def result(self, value: Any, error: Array | float = 0.0) -> "Ball":
        """The outcome of a step on this ball, not yet rounded."""
        return Ball(value, error, self.arithmetic, pending=not self.is_integer)

    def widened(self, extra: Array | float) -> "Ball":
        return Ball(self.value, self.error + extra, self.arithmetic, pending=self.pending)

    def free_where(self, undefined: Any) -> "Ball":
        """Accept anything for these elements."""
        return self.widened(np.where(undefined, np.inf, 0))

    def through(self, format: Format | None) -> "Ball":
        """After a possible rounding to `format`."""
        if format is None:
            return self
        return Ball(self.value, format.widen(self.magnitude, self.error), self.arithmetic)

    def rounded(self) -> "Ball":
        """As the next step sees it."""
        if not self.pending:
            return self
        held = self.through(self.arithmetic.working)
        return held.through(self.arithmetic.storage) if self.arithmetic.declared.narrow_intermediates else held

    def stored(self) -> "Ball":
        """An intermediate that `inference` kernels may keep in their 16-bit storage type."""
        declared = self.arithmetic.declared
        if declared.strict or (declared.narrow_intermediates and self.pending):
            return self.rounded()
        return self.rounded().through(self.arithmetic.storage)

    def operand(self, other: "Ball | float") -> "Ball":
        """`other` as this ball's step sees it. A constant is rounded to the kernel's type."""
        if isinstance(other, Ball):
            return other.rounded()
        if self.is_integer:
            return Ball(self.value.dtype.type(other), 0.0, self.arithmetic)
        constant = Ball(float(other), 0.0, self.arithmetic, pending=self.arithmetic.working.dtype is not None)
        return constant.rounded().through(self.arithmetic.constants)

    def rearranged(self, move: Callable[[Array], Array]) -> "Ball":
        """With elements moved or repeated by `move`."""
        error = 0.0 if self.is_exact else move(np.broadcast_to(self.error, self.shape))
        return Ball(move(self.value), error, self.arithmetic, pending=self.pending)

    def transpose(self, *axes: int) -> "Ball":
        return self.rearranged(lambda array: array.transpose(axes))

    def reshape(self, *shape: int) -> "Ball":
        return self.rearranged(lambda array: array.reshape(shape))

    def __getitem__(self, index: Any) -> "Ball":
        return self.rearranged(lambda array: array[index])

    def __neg__(self) -> "Ball":
        return Ball(-self.value, self.error, self.arithmetic, pending=self.pending)

    def __abs__(self) -> "Ball":
        return Ball(np.abs(self.value), self.error, self.arithmetic, pending=self.pending)

    def __add__(self, other: "Ball | float") -> "Ball":
        a, b = self.rounded(), self.operand(other)
        return self.result(a.value + b.value, a.error + b.error)

    def __sub__(self, other: "Ball | float") -> "Ball":
        return self + -(self.operand(other) if self.is_integer else other)  # an unsigned constant wraps

    def __mul__(self, other: "Ball | float") -> "Ball":
        a, b = self.rounded(), self.operand(other)
        if a.is_exact and b.is_exact:
            return self.result(a.value * b.value)
        product = self.result(a.value * b.value, a.magnitude * b.error + (b.magnitude + b.error) * a.error)
        return product.free_where((np.isinf(a.value) & b._sign_in_doubt()) | (np.isinf(b.value) & a._sign_in_doubt()))

    def __truediv__(self, other: "Ball | float") -> "Ball":
        a, b = self.rounded(), self.operand(other)
        quotient = self.result(a.value / b.value)
        least = np.abs(b.value) - b.error
        inherited = np.where(least > 0, (a.error + quotient.magnitude * b.error) / least, 0)
        working = self.arithmetic.working
        reach = quotient.magnitude + inherited
        own = DIVISION_ULPS * (working.eps * reach + np.minimum(reach, working.tiny))
        # Dividing by zero turns a sign into the whole result, and a computed zero may have either.
        by_zero = (b.value == 0) & (a._sign_in_doubt() | (isinstance(other, Ball) and other.pending))
        undefined = by_zero | b._sign_in_doubt() | ~np.isfinite(a.error + b.error)
        return quotient.widened(inherited + own).free_where(undefined)

    def __radd__(self, other: float) -> "Ball":
        return self + other

    def __rsub__(self, other: float) -> "Ball":
        return -self + other

    def __rmul__(self, other: float) -> "Ball":
        return self * other

    def __rtruediv__(self, other: float) -> "Ball":
        return self.operand(other) / self

    def _sign_in_doubt(self) -> Array:
        return np.asarray((self.error > 0) & (np.abs(self.value) <= self.error))

    def max(self, axes: int | tuple[int, ...], keepdims: bool = False) -> "Ball":
        def reduce(ufunc: np.ufunc, array: Any) -> Any:
            return reduced(ufunc, np.broadcast_to(array, self.shape), axes, keepdims)

        drops = self.arithmetic.declared.max_drops_nan and not self.is_integer
        value = reduce(np.fmax if drops else np.maximum, self.value)
        error = 0.0 if self.is_exact else reduce(np.maximum, self.error)
        largest = Ball(value, error, self.arithmetic, pending=self.pending)
        if drops:  # with nothing left but NaN and -inf, the answer is wherever the kernel started
            return largest.free_where(reduce(np.logical_or, np.isnan(self.value)) & ~(value > -np.inf))
        return largest


def is_power_of_two(values: Any) -> Array:
    return np.asarray(np.abs(np.frexp(values)[0]) == 0.5)
