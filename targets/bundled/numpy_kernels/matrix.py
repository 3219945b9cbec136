"""Matrix products."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, in_steps, load, products, requantize, store


def matmul(a: Array, b: Array, *, quant: Quants) -> Array:
    if not quant:
        return store(load(a) @ load(b), a.dtype)
    qa, qb = quant["a"], quant["b"]
    if qb.axis not in (None, b.ndim - 1):
        raise NotImplementedError("scales that vary along the summed axis")
    return requantize(products(in_steps(a, qa), in_steps(b, qb)), qa.scale * qb.scale, quant["out"], a.dtype)


def gemm(
    a: Array, b: Array, c: Array | None, *, alpha: float, beta: float, transpose_a: bool, transpose_b: bool
) -> Array:
    check(a.ndim == b.ndim == 2, "a and b must be matrices")
    y = alpha * (load(a.T if transpose_a else a) @ load(b.T if transpose_b else b))
    return store(y if c is None or beta == 0 else y + beta * np.broadcast_to(load(c), y.shape), a.dtype)
