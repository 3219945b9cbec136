"""Comparisons, logic and bits, with NumPy's broadcasting."""

import numpy as np

from kernelproof.core.dtypes import INTEGER, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.functions import flushed
from kernelproof.reference.operation import pointwise
from kernelproof.reference.ops.elementwise import NUMBERS, alike
from kernelproof.reference.shapes import Specs, broadcast

_equality = pointwise((*NUMBERS, "bool"), sizes=alike, outputs={"out": ("bool",)})
_order = pointwise(NUMBERS, sizes=alike, outputs={"out": ("bool",)})


def _compared(relation: np.ufunc, a: Ball, b: Ball) -> Ball:
    a, b = a.rounded(), b.rounded()
    holds = relation(a.value, b.value)
    in_doubt = relation(flushed(a), flushed(b)) != holds
    if not (a.is_exact and b.is_exact):
        # Equal elements of inputs that are quantized alike are equal in the kernel too.
        tied = (a.value == b.value) & (a.error == b.error) & (a.is_input and b.is_input)
        in_doubt |= ((np.abs(a.value - b.value) < a.error + b.error) & ~tied) | ~np.isfinite(a.error + b.error)
    return Ball(holds, 0.0, a.arithmetic).free_where(in_doubt)


def _combined(ufunc: np.ufunc, *operands: Ball) -> Ball:
    return operands[0].result(ufunc(*(each.value for each in operands)), sum(each.error for each in operands))


@_equality
def equal(a: Ball, b: Ball) -> Ball:
    """Whether `a == b`. NaN equals nothing, and the two zeros are equal. Quantized operands compare as real values.

    Bound: exact. Free where flushing subnormals, if allowed, or dequantizing in float32 could change the answer.
    Known as: NEElementwiseComparison | Comparison | Equal
    """
    return _compared(np.equal, a, b)


@_equality
def not_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a != b`, which holds for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | -
    """
    return _compared(np.not_equal, a, b)


@_order
def less(a: Ball, b: Ball) -> Ball:
    """Whether `a < b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | Less
    """
    return _compared(np.less, a, b)


@_order
def less_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a <= b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | LessOrEqual
    """
    return _compared(np.less_equal, a, b)


@_order
def greater(a: Ball, b: Ball) -> Ball:
    """Whether `a > b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | Greater
    """
    return _compared(np.greater, a, b)


@_order
def greater_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a >= b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | GreaterOrEqual
    """
    return _compared(np.greater_equal, a, b)


@pointwise(["bool"], sizes=alike)
def logical_and(a: Ball, b: Ball) -> Ball:
    """Whether both hold.

    Bound: exact.
    Known as: NELogicalAnd | LogicalBinary | And
    """
    return _combined(np.logical_and, a, b)


@pointwise(["bool"], sizes=alike)
def logical_or(a: Ball, b: Ball) -> Ball:
    """Whether either holds.

    Bound: exact.
    Known as: NELogicalOr | LogicalBinary | Or
    """
    return _combined(np.logical_or, a, b)


@pointwise(["bool"])
def logical_not(x: Ball) -> Ball:
    """Whether `x` is false.

    Bound: exact.
    Known as: NELogicalNot | ElementwiseUnary | Not
    """
    return _combined(np.logical_not, x)


def _bits_shape(a: Shape, b: Shape, specs: Specs) -> Shape:
    require(np.result_type(specs["a"].dtype, specs["b"].dtype).kind != "f", "no integer type holds both operands")
    return broadcast(a, b)


@pointwise(INTEGER, sizes=alike, infer=_bits_shape)
def bitwise_and(a: Ball, b: Ball) -> Ball:
    """The bits that are set in both.

    Bound: exact.
    Known as: NEBitwiseAnd | - | BitwiseAnd
    """
    return _combined(np.bitwise_and, a, b)


@pointwise(INTEGER, sizes=alike, infer=_bits_shape)
def bitwise_or(a: Ball, b: Ball) -> Ball:
    """The bits that are set in either.

    Bound: exact.
    Known as: NEBitwiseOr | - | BitwiseOr
    """
    return _combined(np.bitwise_or, a, b)


@pointwise((*INTEGER, "bool"), sizes=alike, infer=_bits_shape)
def bitwise_xor(a: Ball, b: Ball) -> Ball:
    """The bits that differ. For `bool`, this is ONNX's `Xor`.

    Bound: exact.
    Known as: NEBitwiseXor | - | BitwiseXor
    """
    return _combined(np.bitwise_xor, a, b)


@pointwise(INTEGER)
def bitwise_not(x: Ball) -> Ball:
    """Every bit flipped.

    Bound: exact.
    Known as: NEBitwiseNot | - | BitwiseNot
    """
    return _combined(np.bitwise_not, x)
