"""Any CBLAS with 32-bit sizes. Options: `library` (openblas, blis or a file) and `prefix`, of its symbols."""

import ctypes.util
import importlib.util
from pathlib import Path

from kernelproof.targets.bridges import extra, installed_by
from kernelproof.targets.bridges._blas import C_TYPES, products
from kernelproof.targets.c.library import CLibrary
from kernelproof.targets.options import option

__all__ = ["gemm", "matmul"]


def _load(name: str) -> CLibrary:
    if name == "openblas" and importlib.util.find_spec("scipy_openblas32"):
        import scipy_openblas32

        return CLibrary(Path(scipy_openblas32.get_lib_dir(), scipy_openblas32.get_library(fullname=True)))
    if advice := {"openblas": extra("cblas"), "blis": "`apt install libblis4-serial`"}.get(name):
        with installed_by(advice):
            return CLibrary(ctypes.util.find_library(name) or f"lib{name}.so")
    return CLibrary(name)


LIBRARY = _load(option("library", "openblas"))
PREFIX = option("prefix", "scipy_" if LIBRARY.has("scipy_cblas_sgemm") else "")
DETAILS = {"library": Path(LIBRARY.source).name}
for symbol in filter(LIBRARY.has, (f"{PREFIX}openblas_get_config", "bli_info_get_version_str")):
    DETAILS["version"] = LIBRARY.function(f"const char *{symbol}(void)")().decode()
DTYPES = [*C_TYPES]
ROUTINES = {
    dtype: LIBRARY.function(
        f"void {PREFIX}cblas_{letter}gemm(int order, int op_a, int op_b, int m, int n, int k, "
        f"{real} alpha, {real} *a, int lda, {real} *b, int ldb, {real} beta, {real} *c, int ldc)"
    )
    for dtype, (letter, real) in C_TYPES.items()
}
gemm, matmul = products(lambda dtype, *arguments: ROUTINES[dtype](*arguments))
