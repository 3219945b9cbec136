"""Any CBLAS with 32-bit sizes. Options: `library` (OpenBLAS by default) and `prefix`, of its symbols."""

import ctypes.util
import importlib.util
from pathlib import Path

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput
from kernelproof.targets.c_library import CLibrary
from kernelproof.targets.options import option
from kernelproof.targets.views import element_strides

ROW_MAJOR, COLUMN_MAJOR, PLAIN, TRANSPOSED = 101, 102, 111, 112


def _openblas() -> str:
    if importlib.util.find_spec("scipy_openblas32"):
        import scipy_openblas32

        return str(Path(scipy_openblas32.get_lib_dir(), scipy_openblas32.get_library(fullname=True)))
    if name := ctypes.util.find_library("openblas"):
        return name
    raise BadInput("no OpenBLAS: `pip install scipy-openblas32` (the `cblas` extra), or give `--option library=PATH`")


LIBRARY = CLibrary(option("library") or _openblas())
PREFIX = option("prefix", "scipy_" if LIBRARY.has("scipy_cblas_sgemm") else "")
DETAILS = {"library": Path(LIBRARY.source).name}
DTYPES = ["float32", "float64"]
ROUTINES = {
    dtype: LIBRARY.function(
        f"void {PREFIX}cblas_{real[0].replace('f', 's')}gemm(int order, int op_a, int op_b, int m, int n, int k, "
        f"{real} alpha, {real} *a, int lda, {real} *b, int ldb, {real} beta, {real} *c, int ldc)"
    )
    for dtype, real in zip(DTYPES, ("float", "double"), strict=True)
}


def _storage(matrix: Array) -> tuple[int, int]:
    """The matrix's order in memory, and its leading dimension."""
    for order, view in ((ROW_MAJOR, matrix), (COLUMN_MAJOR, matrix.T)):
        (rows, columns), (leading, step) = view.shape, element_strides(view)
        leading = leading if rows > 1 and view.size else max(columns, 1)
        if (step == 1 or columns <= 1 or not view.size) and leading >= columns:
            return order, leading
    raise NotImplementedError("BLAS needs dense rows or columns")


def _multiply(alpha: float, a: Array, b: Array, beta: float, out: Array) -> None:
    (order_a, lda), (order_b, ldb), (order, ldc) = map(_storage, (a, b, out))
    op_a, op_b = (PLAIN if each == order else TRANSPOSED for each in (order_a, order_b))
    ROUTINES[out.dtype.name](order, op_a, op_b, *out.shape, a.shape[1], alpha, a, lda, b, ldb, beta, out, ldc)


def gemm(
    a: Array, b: Array, c: Array | None, *, alpha: float, beta: float, transpose_a: bool, transpose_b: bool, out: Array
) -> None:
    if c is not None:
        out[...] = c
    _multiply(alpha, a.T if transpose_a else a, b.T if transpose_b else b, 0 if c is None else beta, out)


def matmul(a: Array, b: Array, *, out: Array) -> None:
    a, b = (np.broadcast_to(x, out.shape[:-2] + x.shape[-2:]) for x in (a, b))
    for index in np.ndindex(out.shape[:-2]):
        _multiply(1, a[index], b[index], 0, out[index])
