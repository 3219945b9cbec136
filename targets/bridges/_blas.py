"""From matrices with strides to the orders, transposes and leading dimensions of a BLAS."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.views import element_strides

ROW_MAJOR, COLUMN_MAJOR, PLAIN, TRANSPOSED = 101, 102, 111, 112
C_TYPES = {"float32": ("s", "float"), "float64": ("d", "double")}  # with each routine's letter


def storage(matrix: Array) -> tuple[int, int]:
    """The matrix's order in memory, and its leading dimension."""
    for order, view in ((ROW_MAJOR, matrix), (COLUMN_MAJOR, matrix.T)):
        (rows, columns), (leading, step) = view.shape, element_strides(view)
        leading = leading if rows > 1 and view.size else max(columns, 1)
        if (step == 1 or columns <= 1 or not view.size) and leading >= columns:
            return order, leading
    raise NotImplementedError("BLAS needs dense rows or columns")


def products(routine: Callable[..., Any]) -> tuple[Callable[..., None], Callable[..., None]]:
    """The kernels `gemm` and `matmul`, from a function of a dtype's name and then the arguments of `cblas_sgemm`."""

    def multiply(alpha: float, a: Array, b: Array, beta: float, out: Array) -> None:
        (order_a, lda), (order_b, ldb), (order, ldc) = map(storage, (a, b, out))
        op_a, op_b = (PLAIN if each == order else TRANSPOSED for each in (order_a, order_b))
        routine(out.dtype.name, order, op_a, op_b, *out.shape, a.shape[1], alpha, a, lda, b, ldb, beta, out, ldc)

    def gemm(
        a: Array,
        b: Array,
        c: Array | None,
        *,
        alpha: float,
        beta: float,
        transpose_a: bool,
        transpose_b: bool,
        out: Array,
    ) -> None:
        if c is not None:
            out[...] = c
        multiply(alpha, a.T if transpose_a else a, b.T if transpose_b else b, 0 if c is None else beta, out)

    def matmul(a: Array, b: Array, *, out: Array) -> None:
        a, b = (np.broadcast_to(x, out.shape[:-2] + x.shape[-2:]) for x in (a, b))
        for index in np.ndindex(out.shape[:-2]):
            multiply(1, a[index], b[index], 0, out[index])

    return gemm, matmul
