"""Functions of one element."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, binary, to_whole, unary


def _kernel(function: Callable[[Array], Any]) -> Callable[..., Array]:
    def kernel(x: Array, *, quant: Quants) -> Array:
        return unary(function, x, quant)

    return kernel


sqrt, exp, expm1, log, log1p = map(_kernel, (np.sqrt, np.exp, np.expm1, np.log, np.log1p))
sin, cos, tan, floor, ceil, reciprocal = map(_kernel, (np.sin, np.cos, np.tan, np.floor, np.ceil, np.reciprocal))
rsqrt = _kernel(lambda x: 1 / np.sqrt(x))
sign = _kernel(lambda x: (x > 0).astype(np.int8) - (x < 0))


def _above_lowest(x: Array, overflow: str, quant: Quants) -> Array:
    saturates = overflow == "saturate" and x.dtype.kind == "i" and not quant
    return np.asarray(np.maximum(x, -np.iinfo(x.dtype).max)) if saturates else x


def abs_(x: Array, *, overflow: str, quant: Quants) -> Array:
    return unary(lambda x: np.where(x < 0, -x, x), _above_lowest(x, overflow, quant), quant)


def neg(x: Array, *, overflow: str, quant: Quants) -> Array:
    return unary(lambda x: 0 - x, _above_lowest(x, overflow, quant), quant)


def square(x: Array, *, overflow: str, quant: Quants) -> Array:
    return unary(np.square, x, quant) if quant else binary(np.multiply, x, x, overflow, quant)


def erf(x: Array, *, quant: Quants) -> Array:
    import scipy.special  # slow to import

    return unary(scipy.special.erf, x, quant)


def round_(x: Array, *, rounding: str, quant: Quants) -> Array:
    return unary(lambda x: to_whole(x, rounding), x, quant)
