"""Comparisons, logic and bits, with NumPy's broadcasting."""

import numpy as np

from kernelproof.core.dtypes import INTEGER, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, compared
from kernelproof.reference.operation import pointwise
from kernelproof.reference.ops.elementwise import NUMBERS, alike
from kernelproof.reference.shapes import Specs, broadcast

_equality = pointwise((*NUMBERS, "bool"), sizes=alike, outputs={"out": ("bool",)})
_order = pointwise(NUMBERS, sizes=alike, outputs={"out": ("bool",)})


@_equality
def equal(a: Ball, b: Ball) -> Ball:
    """Whether `a == b`. NaN equals nothing, and the two zeros are equal. Quantized operands compare as real values.

    Bound: exact. Free where flushing subnormals, if allowed, or dequantizing in float32 could change the answer.
    Known as: NEElementwiseComparison | Comparison | Equal
    """
    return compared(np.equal, a, b)


@_equality
def not_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a != b`, which holds for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | -
    """
    return compared(np.not_equal, a, b)


@_order
def less(a: Ball, b: Ball) -> Ball:
    """Whether `a < b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | Less
    """
    return compared(np.less, a, b)


@_order
def less_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a <= b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | LessOrEqual
    """
    return compared(np.less_equal, a, b)


@_order
def greater(a: Ball, b: Ball) -> Ball:
    """Whether `a > b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | Greater
    """
    return compared(np.greater, a, b)


@_order
def greater_equal(a: Ball, b: Ball) -> Ball:
    """Whether `a >= b`, which is false for NaN.

    Bound: as for `equal`.
    Known as: NEElementwiseComparison | Comparison | GreaterOrEqual
    """
    return compared(np.greater_equal, a, b)


@pointwise(["bool"], sizes=alike)
def logical_and(a: Ball, b: Ball) -> Ball:
    """Whether both hold.

    Bound: exact.
    Known as: NELogicalAnd | LogicalBinary | And
    """
    return (a != 0) & (b != 0)


@pointwise(["bool"], sizes=alike)
def logical_or(a: Ball, b: Ball) -> Ball:
    """Whether either holds.

    Bound: exact.
    Known as: NELogicalOr | LogicalBinary | Or
    """
    return (a != 0) | (b != 0)


@pointwise(["bool"])
def logical_not(x: Ball) -> Ball:
    """Whether `x` is false.

    Bound: exact.
    Known as: NELogicalNot | ElementwiseUnary | Not
    """
    return ~(x != 0)


def _bits_shape(a: Shape, b: Shape, specs: Specs) -> Shape:
    require(np.result_type(specs["a"].dtype, specs["b"].dtype).kind != "f", "no integer type holds both operands")
    return broadcast(a, b)


@pointwise(INTEGER, sizes=alike, infer=_bits_shape)
def bitwise_and(a: Ball, b: Ball) -> Ball:
    """The bits that are set in both.

    Bound: exact.
    Known as: NEBitwiseAnd | - | BitwiseAnd
    """
    return a & b


@pointwise(INTEGER, sizes=alike, infer=_bits_shape)
def bitwise_or(a: Ball, b: Ball) -> Ball:
    """The bits that are set in either.

    Bound: exact.
    Known as: NEBitwiseOr | - | BitwiseOr
    """
    return a | b


@pointwise((*INTEGER, "bool"), sizes=alike, infer=_bits_shape)
def bitwise_xor(a: Ball, b: Ball) -> Ball:
    """The bits that differ. For `bool`, this is ONNX's `Xor`.

    Bound: exact.
    Known as: NEBitwiseXor | - | BitwiseXor
    """
    return a ^ b


@pointwise(INTEGER)
def bitwise_not(x: Ball) -> Ball:
    """Every bit flipped.

    Bound: exact.
    Known as: NEBitwiseNot | - | BitwiseNot
    """
    return ~x
