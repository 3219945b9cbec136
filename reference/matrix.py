"""Matrix products."""

import numpy as np

from kernelproof.core.dtypes import FLOAT, QUANTIZED, Shape
from kernelproof.core.errors import require
from kernelproof.reference.ball import Ball
from kernelproof.reference.operation import operation
from kernelproof.reference.sums import bilinear, linear


def _matmul_sizes(m: int, n: int, k: int, batch_a: Shape = (), batch_b: Shape = ()) -> dict[str, Shape]:
    return {"a": (*batch_a, m, k), "b": (*batch_b, k, n)}


@operation((*FLOAT, *QUANTIZED), sizes=_matmul_sizes, rows=lambda: {"a": -1, "b": -2}, weight="b")
def matmul(a: Ball, b: Ball) -> Ball:
    """The matrix product over the last two axes; the others broadcast."""
    require(min(a.ndim, b.ndim) >= 2, "both operands need rank 2 or more")
    return bilinear(np.matmul, a, b)


def _gemm_sizes(m: int, n: int, k: int, transpose_a: bool, transpose_b: bool, addend: str = "none") -> dict[str, Shape]:
    addends = {"none": None, "full": (m, n), "row": (n,), "column": (m, 1), "scalar": ()}
    require(addend in addends, f"addend is one of {', '.join(addends)}")
    shapes = {"a": (k, m) if transpose_a else (m, k), "b": (n, k) if transpose_b else (k, n), "c": addends[addend]}
    return {name: shape for name, shape in shapes.items() if shape is not None}


def _gemm_rows(transpose_a: bool, transpose_b: bool) -> dict[str, int]:
    return {"a": 0 if transpose_a else 1, "b": 1 if transpose_b else 0}


@operation(sizes=_gemm_sizes, rows=_gemm_rows, weight="b")
def gemm(
    a: Ball,
    b: Ball,
    c: Ball | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transpose_a: bool = False,
    transpose_b: bool = False,
) -> Ball:
    """`alpha * a @ b + beta * c`. `c` broadcasts to the output, and is not read when `beta` is 0."""
    require(a.ndim == b.ndim == 2, "a and b must be matrices")
    product = matmul(a.transpose(1, 0) if transpose_a else a, b.transpose(1, 0) if transpose_b else b)
    result = alpha * product
    if c is not None:
        require(np.broadcast_shapes(c.shape, product.shape) == product.shape, "c must broadcast to the output")
        if beta != 0:
            result += beta * linear(np.asarray, c)
    # BLAS may skip the product when alpha is 0.
    return result.free_where(~np.isfinite(product.value)) if alpha == 0 else result
