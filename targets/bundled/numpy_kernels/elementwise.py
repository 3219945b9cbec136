"""Arithmetic on each element."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, binary, unary


def add(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return binary(np.add, a, b, overflow, quant)


def mul(a: Array, b: Array, *, overflow: str, quant: Quants) -> Array:
    return binary(np.multiply, a, b, overflow, quant)


def exp(x: Array, *, quant: Quants) -> Array:
    return unary(np.exp, x, quant)
