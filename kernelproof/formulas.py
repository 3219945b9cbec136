"""For writing an operation of one's own: the decorator, the steps that carry a bound, and every bundled reference."""

from collections.abc import Callable
from typing import Any

from kernelproof.core.dtypes import FLOAT, INTEGER, QUANTIZED
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice, Either
from kernelproof.reference.algebra.functions import erf, maximum, minimum, sqrt
from kernelproof.reference.algebra.sums import bilinear, mean, total
from kernelproof.reference.algebra.sums import linear as summed_by  # `linear` is an operation
from kernelproof.reference.operation import OPERATIONS, SAME, Given, operation

__all__ = [
    "FLOAT",
    "INTEGER",
    "QUANTIZED",
    "SAME",
    "Ball",
    "Choice",
    "Either",
    "Given",
    "bilinear",
    "erf",
    "maximum",
    "mean",
    "minimum",
    "operation",
    "require",
    "sqrt",
    "summed_by",
    "total",
]


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in OPERATIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}, and no operation has that name")
    return OPERATIONS[name].checked
