"""Ball: a tensor of values, each with a bound on how far a right kernel's own may be from it."""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from math import prod
from typing import Any, TypeAlias, cast

import numpy as np

from kernelproof.core.blocks import SMALL, blockwise, reduced
from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.tensor import SimpleTensor
from kernelproof.reference.algebra.arithmetic import (
    DIVISION_ULPS,
    FLOAT64,
    REFERENCE_ULPS,
    STRICT_ULPS,
    Arithmetic,
    Format,
)
from kernelproof.reference.algebra.sums import (
    Contraction,
    Terms,
    common_grid,
    magnitude_of,
    may_overflow,
    product_terms,
    sum_error,
    summed_terms,
)

Operand: TypeAlias = "Ball | float | Array"  # a number or an array is a constant of the formula
Axes: TypeAlias = int | tuple[int, ...] | None  # None for all


class Ball:
    """`value` is float64, or holds integers, which are exact and wrap. An `error` that is not finite frees an element.

    A step's own rounding is `pending` until another step uses its result, so the last one is left to the output dtype.
    A ball is always true, so that `if bias:` asks whether an operand is present.
    """

    __array_ufunc__ = None  # so that `array * ball` comes here
    __hash__ = object.__hash__
    is_input = False  # equal elements of an input are equal in the kernel too, whatever their error
    source: SimpleTensor | None = None  # of a quantized input
    factors: tuple[Array, ...] = ()  # the values that it is the product of
    extra_steps: Array | float = 0.0  # allowed to a quantized output, beyond those of its class

    def __init__(self, value: Any, error: Array | float, arithmetic: Arithmetic, *, pending: bool = False) -> None:
        self.value: Array = np.asarray(value)
        self.error, self.arithmetic, self.pending = error, arithmetic, pending

    @staticmethod
    def of(tensor: SimpleTensor, arithmetic: Arithmetic) -> "Ball":
        if tensor.dtype.kind in ("integer", "bool"):
            return Ball(tensor.array, 0.0, arithmetic)
        if tensor.quantization is None and tensor.array.size > SMALL:
            return _Unread(tensor.array, arithmetic)
        value = tensor.real()
        if tensor.quantization is None:
            return Ball(value, 0.0, arithmetic)
        scale, zero_point = tensor.quantization.broadcast(value.shape)
        ball = Ball(value, 0.0, arithmetic)
        ball.source, ball.is_input = tensor, True
        if not is_power_of_two(scale).all() or tensor.dtype.size == 4:
            # The stored value and the zero point may each be scaled, but real zero must come out exact.
            size = np.abs(value) + 2 * np.abs(zero_point) * scale
            ball.error = arithmetic.working.eps * np.where(value == 0, 0, size)
        return ball

    @property
    def shape(self) -> Shape:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_integer(self) -> bool:
        return self.value.dtype.kind != "f"

    @property
    def is_exact(self) -> bool:
        return not (self.error.any() if isinstance(self.error, np.ndarray) else self.error)

    @cached_property
    def magnitude(self) -> Array:
        """Absolute values, with 0 for infinity and NaN, which carry no rounding error."""
        return magnitude_of(self.value)

    def error_in_parts(self) -> tuple[Callable[..., Any], list[Any]]:
        """A function that gives its error, element by element, and the arrays that the function takes."""
        return np.asarray, [self.error]

    def result(self, value: Any, error: Array | float = 0.0) -> "Ball":
        """The outcome of a step on this ball, not yet rounded."""
        return Ball(value, error, self.arithmetic, pending=not self.is_integer)

    def exactly(self, values: Any) -> "Ball":
        """Values that every kernel has as they are, such as indices, in this ball's arithmetic."""
        return Ball(values, 0.0, self.arithmetic)

    def as_real(self) -> "Ball":
        """Integers and booleans as real numbers."""
        return Ball(self.value.astype(np.float64), self.error, self.arithmetic) if self.is_integer else self

    def widened(self, extra: Array | float) -> "Ball":
        return Ball(self.value, self.error + extra, self.arithmetic, pending=self.pending)

    def free_where(self, undefined: Any) -> "Ball":
        """Accept anything for these elements. A boolean ball also frees those where it is in doubt."""
        if isinstance(undefined, Ball):
            undefined = undefined.value | ~np.isfinite(undefined.error)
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

    def operand(self, other: Operand) -> "Ball":
        """`other` as this ball's step sees it. A constant is rounded to the kernel's type."""
        if isinstance(other, Ball):
            return other.rounded()
        if self.is_integer:
            return self.exactly(self.value.dtype.type(other))
        narrower = self.arithmetic.working.dtype is not None
        constant = Ball(np.asarray(other, np.float64), 0.0, self.arithmetic, pending=narrower)
        return constant.rounded().through(self.arithmetic.constants)

    def rearranged(self, move: Callable[[Array], Array]) -> "Ball":
        """With elements moved or repeated by `move`."""
        error = 0.0 if self.is_exact else move(np.broadcast_to(self.error, self.shape))
        return Ball(move(self.value), error, self.arithmetic, pending=self.pending)

    def lazily(self, move: Callable[[Array], Array]) -> "Ball":
        """As `rearranged`, for a formula that works in pieces: of a large input, only what is kept becomes float64."""
        return self.rearranged(move)

    def piece(self, *index: Any) -> "Ball":
        return self.lazily(lambda array: array[index])

    def transpose(self, *axes: int) -> "Ball":
        return self.rearranged(lambda array: array.transpose(*axes))

    def swapaxes(self, first: int, second: int) -> "Ball":
        return self.rearranged(lambda array: array.swapaxes(first, second))

    @property
    def T(self) -> "Ball":
        return self.transpose()

    @property
    def mT(self) -> "Ball":
        return self.swapaxes(-1, -2)

    def reshape(self, *shape: int) -> "Ball":
        return self.rearranged(lambda array: array.reshape(shape))

    def __getitem__(self, index: Any) -> "Ball":
        """As in NumPy. An index may be a ball of integers, and what it reads is free where it is."""
        parts = index if isinstance(index, tuple) else (index,)
        if not (balls := [each for each in parts if isinstance(each, Ball)]):
            return self.rearranged(lambda array: array[index])
        if any(each.value.dtype.kind not in "iu" for each in balls):
            raise TypeError("a ball that indexes holds integers; use `where` for a condition")

        def with_doubts_at(place: int) -> tuple[Any, ...]:
            return tuple(each._or_else(place) if isinstance(each, Ball) else each for each in parts)

        taken = self[with_doubts_at(0)]
        if all(each.is_exact for each in balls):
            return taken
        places = np.arange(self.size).reshape(self.shape)
        return taken.free_where(places[with_doubts_at(0)] != places[with_doubts_at(-1)])

    def _or_else(self, place: int) -> Array:
        return np.where(self.error == 0, self.value.astype(np.intp), place)

    def _as_number(self) -> "Ball":
        return self.as_real() if self.value.dtype == bool else self

    def _operands(self, other: Operand) -> tuple["Ball", "Ball"]:
        a = self._as_number().rounded()
        return a, a.operand(other)

    def __neg__(self) -> "Ball":
        return Ball(-self._as_number().value, self.error, self.arithmetic, pending=self.pending)

    def __abs__(self) -> "Ball":
        return Ball(np.abs(self.value), self.error, self.arithmetic, pending=self.pending)

    def __add__(self, other: Operand) -> "Ball":
        a, b = self._operands(other)
        return a.result(a.value + b.value, a.error + b.error)

    def __sub__(self, other: Operand) -> "Ball":
        a = self._as_number()
        return a + -(other if isinstance(other, Ball) else a.operand(other))  # an unsigned constant wraps

    def __mul__(self, other: Operand) -> "Ball":
        a, b = self._operands(other)
        product = a.result(a.value * b.value)
        if not (a.is_exact and b.is_exact):
            undefined = (np.isinf(a.value) & b._sign_in_doubt()) | (np.isinf(b.value) & a._sign_in_doubt())
            product = product.widened(a.magnitude * b.error + (b.magnitude + b.error) * a.error).free_where(undefined)
        return _in_any_order(product, *(self.factors or [a.value]), *(getattr(other, "factors", ()) or [b.value]))

    def __truediv__(self, other: Operand) -> "Ball":
        a, b = self._operands(other)
        quotient = a.result(a.value / b.value)
        least = np.abs(b.value) - b.error
        inherited = np.where(least > 0, (a.error + quotient.magnitude * b.error) / least, 0)
        working = self.arithmetic.working
        reach = quotient.magnitude + inherited
        own = DIVISION_ULPS * (working.eps * reach + np.minimum(reach, working.tiny))
        # Dividing by zero turns a sign into the whole result, and a computed zero may have either.
        by_zero = (b.value == 0) & (a._sign_in_doubt() | (isinstance(other, Ball) and other.pending))
        undefined = by_zero | b._sign_in_doubt() | ~np.isfinite(a.error + b.error)
        quotient = quotient.widened(inherited + own).free_where(undefined)
        return _in_any_order(quotient, *(self.factors or [a.value]), 1 / b.value)

    def __matmul__(self, other: Operand) -> "Ball":
        a = self._as_number()
        return bilinear(np.matmul, a, a.operand(other), a.shape[-1])

    def __pow__(self, other: Operand) -> "Ball":
        """`x ** 2` is `x * x`, as in NumPy. Any other power of a real number has the error of `pow`."""
        if isinstance(other, int) and other == 2:
            return self * self
        if self.is_integer and isinstance(other, int) and other >= 0:
            return self.result(self.value**other, self.error)
        return power(self.as_real(), other)

    def __radd__(self, other: float | Array) -> "Ball":
        return self + other

    def __rsub__(self, other: float | Array) -> "Ball":
        return -self + other

    def __rmul__(self, other: float | Array) -> "Ball":
        return self * other

    def __rtruediv__(self, other: float | Array) -> "Ball":
        return self.operand(other) / self

    def __rmatmul__(self, other: Array) -> "Ball":
        return self._as_number().operand(other) @ self

    def __rpow__(self, other: float | Array) -> "Ball":
        return power(self.as_real().operand(other), self)

    def __lt__(self, other: Any) -> "Ball":
        return _Comparison(compared(np.less, self, other))

    def __le__(self, other: Any) -> "Ball":
        return _Comparison(compared(np.less_equal, self, other))

    def __gt__(self, other: Any) -> "Ball":
        return _Comparison(compared(np.greater, self, other))

    def __ge__(self, other: Any) -> "Ball":
        return _Comparison(compared(np.greater_equal, self, other))

    def __eq__(self, other: object) -> "Ball":  # type: ignore[override]
        if not isinstance(other, _COMPARABLE):
            return NotImplemented
        return _Comparison(compared(np.equal, self, other), identity=self is other)

    def __ne__(self, other: object) -> "Ball":  # type: ignore[override]
        if not isinstance(other, _COMPARABLE):
            return NotImplemented
        return _Comparison(compared(np.not_equal, self, other), identity=self is not other)

    def _bitwise(self, ufunc: np.ufunc, other: Operand) -> "Ball":
        b = self.operand(other)
        return self.result(ufunc(self.value, b.value), self.error + b.error)

    def __and__(self, other: Operand) -> "Ball":
        return self._bitwise(np.bitwise_and, other)

    def __or__(self, other: Operand) -> "Ball":
        return self._bitwise(np.bitwise_or, other)

    def __xor__(self, other: Operand) -> "Ball":
        return self._bitwise(np.bitwise_xor, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> "Ball":
        return self.result(~self.value, self.error)

    def _sign_in_doubt(self) -> Array:
        return np.asarray((self.error > 0) & (np.abs(self.value) <= self.error))

    def sum(self, axis: Axes = None, keepdims: bool = False) -> "Ball":
        return summed_by(lambda array: np.sum(array, axis, keepdims=keepdims), self, float(self._count(axis)))

    def _count(self, axis: Axes) -> int:
        return self.size if axis is None else prod(self.shape[each] for each in np.atleast_1d(axis))

    def mean(self, axis: Axes = None, keepdims: bool = False) -> "Ball":
        """A running mean, such as Welford's, rounds at every element, even at zeros and small integers."""
        count = self._count(axis)
        total = cast(Sum, self.as_real().sum(axis, keepdims))
        terms = Terms(total.terms.weight / count, count + DIVISION_ULPS, 0.0, total.terms.inherited / count)
        return Sum(total.value / count, self.arithmetic, terms)

    def any(self, axis: Axes = None, keepdims: bool = False) -> "Ball":
        count = (self != 0).sum(axis, keepdims)
        return count.result(count.value > 0, count.error)

    def all(self, axis: Axes = None, keepdims: bool = False) -> "Ball":
        return ~(self == 0).any(axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> "Ball":
        if self.is_integer:  # negation wraps
            return ~(~self).max(axis, keepdims)
        return -(-self).max(axis, keepdims)

    def max(self, axes: Axes = None, keepdims: bool = False, *, axis: Axes = None) -> "Ball":
        """`axis` is NumPy's name for `axes`."""
        axes = axis if axes is None else axes
        over = tuple(range(self.ndim)) if axes is None else axes

        def reduce(ufunc: np.ufunc, array: Any) -> Any:
            return reduced(ufunc, np.broadcast_to(array, self.shape), over, keepdims)

        drops = self.arithmetic.declared.max_drops_nan and not self.is_integer
        value = reduce(np.fmax if drops else np.maximum, self.value)
        error = 0.0 if self.is_exact else reduce(np.maximum, self.error)
        largest = Ball(value, error, self.arithmetic, pending=self.pending)
        if drops:  # with nothing left but NaN and -inf, the answer is wherever the kernel started
            return largest.free_where(reduce(np.logical_or, np.isnan(self.value)) & ~(value > -np.inf))
        return largest


class _Unread(Ball):
    """An input that stays in its own type until its values are asked for."""

    def __init__(self, stored: Array, arithmetic: Arithmetic) -> None:
        self._stored = stored
        self.error, self.arithmetic, self.pending = 0.0, arithmetic, False

    @cached_property
    def value(self) -> Array:  # type: ignore[override]
        return self._stored.astype(np.float64)

    @property
    def shape(self) -> Shape:
        return self._stored.shape

    def lazily(self, move: Callable[[Array], Array]) -> Ball:
        return _Unread(move(self._stored), self.arithmetic)


def _in_any_order(product: Ball, *factors: Array) -> Ball:
    """A kernel may take the small factors first, and lose digits that the large ones magnify; or the reverse."""
    if product.is_integer or len(factors) < 3:
        product.factors = factors
        return product
    arithmetic = product.arithmetic
    formats = [arithmetic.working]
    if arithmetic.storage and arithmetic.declared.narrow_intermediates:
        formats.append(arithmetic.storage)
    tiny, largest = max(each.tiny for each in formats), min(each.largest for each in formats)
    normal = max((each.dtype or FLOAT64).smallest_normal for each in formats)
    sizes = [magnitude_of(each) for each in factors]
    least = prod(each.min(initial=1, where=each > 0) for each in sizes)
    if least < normal or prod(each.max(initial=1) for each in sizes) > largest:  # seldom, so most data pays little
        small, large = (reduce(np.multiply, (side(each, 1) for each in sizes)) for side in (np.minimum, np.maximum))
        lost = np.where(small < normal, (len(sizes) - 2) * np.minimum(product.magnitude, tiny * large), 0)
        product = product.widened(lost).free_where((large > largest) & (small < 1) & np.isfinite(product.value))
    product.factors = factors
    return product


class _Comparison(Ball):
    """What an operator gives. As a truth value, `==` keeps Python's meaning, which `in` needs to tell balls apart."""

    def __init__(self, holds: Ball, identity: bool | None = None) -> None:
        super().__init__(holds.value, holds.error, holds.arithmetic)
        self._identity = identity

    def __bool__(self) -> bool:
        if self._identity is None:
            raise TypeError("a comparison of balls is no single truth value; use `where`")
        return self._identity


_COMPARABLE: tuple[type[Any], ...] = (Ball, int, float, np.ndarray, np.generic)


def compared(relation: np.ufunc, a: Ball, other: Operand) -> Ball:
    """Booleans, which are free where a right kernel may find either."""
    # A constant need not be one of the integers that it is compared with.
    b = a.exactly(other) if a.is_integer and not isinstance(other, Ball) else a.operand(other)
    a, flushed = a.rounded(), a.arithmetic.flushed
    holds = relation(a.value, b.value)
    in_doubt = relation(flushed(a.value), flushed(b.value)) != holds
    if not (a.is_exact and b.is_exact):
        # Equal elements of inputs that are quantized alike are equal in the kernel too.
        tied = (a.value == b.value) & (a.error == b.error) & (a.is_input and b.is_input)
        close = np.abs(a.as_real().value - b.value) < a.error + b.error
        in_doubt |= (close & ~tied) | ~np.isfinite(a.error + b.error)
    return a.exactly(holds).free_where(in_doubt)


class Sum(Ball):
    """A ball that remembers its terms, since a later bias or scale may be applied at any point of the summation."""

    def __init__(self, value: Any, arithmetic: Arithmetic, terms: Terms) -> None:
        if np.any(overflows := may_overflow(arithmetic, terms)):
            terms = terms._replace(inherited=np.where(overflows, np.inf, terms.inherited))
        self.value, self.arithmetic, self.pending = np.asarray(value), arithmetic, True
        self.terms = terms

    @cached_property
    def error(self) -> Array:  # type: ignore[override]
        """Late, since a sum that gets a bias or a scale has no use for it."""
        function, (weight, *others) = self.error_in_parts()
        return np.asarray(blockwise(lambda *parts: [function(*parts)], weight, *others)[0])

    def error_in_parts(self) -> tuple[Callable[..., Any], list[Any]]:
        return partial(sum_error, self.arithmetic), [np.broadcast_to(self.terms.weight, self.shape), *self.terms[1:]]

    def rearranged(self, move: Callable[[Array], Array]) -> Ball:
        def moved(part: Any) -> Any:
            return move(np.broadcast_to(part, self.shape)) if np.ndim(part) else part

        return Sum(move(self.value), self.arithmetic, Terms(*map(moved, self.terms)))

    def _continued(self) -> Terms:
        """Its terms at a further step, which an unfused kernel takes from memory."""
        storage = self.arithmetic.storage
        if storage and self.arithmetic.declared.narrow_intermediates:
            return self.terms._replace(inherited=self.terms.inherited + (self.through(storage).error - self.error))
        return self.terms

    def __add__(self, other: Operand) -> Ball:
        if isinstance(other, Sum):
            value, b = other.value, other._continued()
        else:
            addend = self.operand(other).as_real()
            value, b = addend.value, summed_terms(np.asarray, addend)
        a = self._continued()
        terms = Terms(a.weight + b.weight, a.steps + b.steps, np.minimum(a.grid, b.grid), a.inherited + b.inherited)
        return Sum(self.value + value, self.arithmetic, terms)

    def __neg__(self) -> Ball:
        return Sum(-self.value, self.arithmetic, self.terms)

    def __radd__(self, other: Operand) -> Ball:
        return self + other

    def __mul__(self, other: Operand) -> Ball:
        if isinstance(other, Ball):
            return super().__mul__(other)
        if np.ndim(other) == 0 and other == 1:
            return self
        factor, size = self.operand(other), np.abs(other)
        weight, steps, grid, inherited = self._continued()
        inherited = inherited * (size + factor.error) + weight * factor.error
        terms = Terms(weight * size, steps + 1, grid * common_grid(factor), inherited)
        return Sum(self.value * other, self.arithmetic, terms)

    def __truediv__(self, other: Operand) -> Ball:
        if isinstance(other, Ball):
            return super().__truediv__(other)
        size = np.abs(other)
        weight, steps, grid, inherited = self._continued()
        grid = np.where(is_power_of_two(size), grid / size, 0)
        inherited = inherited / size if np.any(inherited) or not np.all(size > 0) else 0.0
        return Sum(self.value / other, self.arithmetic, Terms(weight / size, steps + DIVISION_ULPS, grid, inherited))


def summed_by(add_up: Callable[[Array], Array], x: Ball, terms: Any = None) -> Ball:
    """`add_up(x)`, where each output of `add_up` is a plain sum of some of the elements.

    `terms`, the number of elements in each output, only saves time.
    """
    if x.is_integer:
        return x.result(add_up(x.value), 0.0 if x.is_exact else add_up(np.broadcast_to(x.error, x.shape)))
    x = x.rounded()
    return Sum(add_up(x.value), x.arithmetic, summed_terms(add_up, x, terms))


def bilinear(contract: Contraction, a: Ball, b: Ball, terms: Any = None) -> Ball:
    """`contract(a, b)`, where each output of `contract` is a plain sum of products of an element of each.

    `terms`, the number of products in each output, only saves time.
    """
    if a.is_integer and b.is_integer:
        y = a.result(contract(a.value, b.value))
        if a.is_exact and b.is_exact:
            return y
        return y.free_where(~np.isfinite(contract(np.ones(a.shape) + a.error, np.ones(b.shape) + b.error)))
    a, b = (x.as_real().rounded().through(x.arithmetic.products) for x in (a, b))
    return Sum(contract(a.value, b.value), a.arithmetic, product_terms(contract, a, b, terms))


def spanning(y: Ball, *ends: Array) -> Ball:
    """Wide enough to hold `ends`. Infinity or NaN is certain only if none of them is a number."""
    numeric = reduce(np.logical_or, map(np.isfinite, (y.value, *ends)))
    return y.widened(np.where(numeric, reduce(np.maximum, (np.abs(end - y.value) for end in ends)), 0))


def evaluated(name: str, y: Ball, extra_ulps: Array | float = 0) -> Ball:
    """With the error of the kernel's own version of the function. Only `inference` gets the extra."""
    arithmetic, reach = y.arithmetic, y.magnitude + y.error
    ulp = arithmetic.dtype.spacing(reach)
    if not (ulps := arithmetic.ulps(name)):  # correctly rounded, as NumPy's own is
        return y
    own = ulps * ulp
    if not arithmetic.declared.strict:  # relative, so that it vanishes with the result
        own = own + extra_ulps * np.minimum(ulp, arithmetic.working.eps * reach)
    return y.widened(own + REFERENCE_ULPS * FLOAT64.eps * reach + arithmetic.working.tiny)


def power(base: Ball, exponent: Operand) -> Ball:
    a, b = base.rounded(), base.operand(exponent)
    y = Ball(np.power(a.value, b.value, dtype=np.float64), 0.0, a.arithmetic, pending=True)
    if not (a.is_exact and b.is_exact):  # monotonic in each, on either side of a base of 0
        corners = (np.power(a.value + i * a.error, b.value + j * b.error) for i in (-1, 1) for j in (-1, 1))
        y = spanning(y, *corners).free_where((np.abs(a.value) < a.error) | ~np.isfinite(a.error + b.error))
    # `inference` kernels take exp(b * log(a)), which multiplies the errors of the logarithm and of two products.
    logarithm = np.log(np.where(y.magnitude > 0, y.magnitude, 1))
    return evaluated("pow", y, 2 * (STRICT_ULPS["log"] + 2) * np.abs(logarithm) + 8 * b.magnitude)


def is_power_of_two(values: Any) -> Array:
    return np.asarray(np.abs(np.frexp(values)[0]) == 0.5)
