"""Comparisons, logic and bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, load


def _kernel(function: Callable[[Array, Array], Any]) -> Callable[..., Array]:
    def kernel(a: Array, b: Array, *, quant: Quants) -> Array:
        if a.dtype != bool:
            a, b = load(a, quant.get("a")), load(b, quant.get("b"))
        return np.asarray(function(a, b))

    return kernel


equal = _kernel(lambda a, b: (a <= b) & (b <= a))
not_equal = _kernel(lambda a, b: ~(a == b))
less = _kernel(lambda a, b: b > a)
less_equal = _kernel(lambda a, b: (a < b) | (a == b))
greater = _kernel(lambda a, b: b < a)
greater_equal = _kernel(lambda a, b: (a > b) | (a == b))
logical_and = _kernel(np.minimum)
logical_or = _kernel(np.maximum)
bitwise_and = _kernel(lambda a, b: ~(~a | ~b))
bitwise_or = _kernel(lambda a, b: ~(~a & ~b))
bitwise_xor = _kernel(lambda a, b: (a | b) & ~(a & b))


def logical_not(x: Array) -> Array:
    return np.asarray(x == 0)


def bitwise_not(x: Array) -> Array:
    return np.asarray(np.array(-1).astype(x.dtype) - x)
