"""GEMM in C, with five fast paths that each hold a fault."""

from pathlib import Path

import numpy as np

from kernelproof import CLibrary, kernel, option

DTYPES = ["float32"]
# In the order of the bits in gemm.c.
FAULTS = {
    "edge_column": (
        "clMathLibraries/clBLAS#246",
        "the last column repeats its neighbour, when just one operand is transposed, n % 4 == 3 and m, n >= 24",
    ),
    "stale_buffer": (
        "xlite-dev/LeetCUDA#514",
        "the last tile of k reads the other buffer, when 32 divides m and n, k >= 256 and ceil(k / 16) is odd",
    ),
    "split_k": (
        "ROCm/composable_kernel#225",
        "a partial slice of 2048 overwrites the sums, when b is transposed, k > 4096 and m, n >= 4",
    ),
    "half_tile": ("NVIDIA/Fuser#3963", "the last 8 rows repeat the 8 before, when m >= 512, m % 16 == 8 and n >= 64"),
    "gemv_block": (
        "OpenMathLib/OpenBLAS#340",
        "a advances by elements and not rows between blocks, when n == 1, m > 8192 and a is not transposed",
    ),
}
WITNESSES = {
    "edge_column": ([(24, 2), (27, 2)], {"transpose_b": True}),
    "stale_buffer": ([(32, 257), (257, 32)], {}),
    "split_k": ([(4, 4097), (4, 4097)], {"transpose_b": True}),
    "half_tile": ([(520, 1), (1, 64)], {}),
    "gemv_block": ([(8193, 2), (2, 1)], {}),
}
_MASK = sum({1 << list(FAULTS).index(name) for name in option("faults").split(",") if name})
_run = CLibrary(Path(__file__).with_name("gemm.c")).function(
    "int gemm(float *out, const float *a, const float *b, const float *c, int64_t m, int64_t n, int64_t k,"
    " double alpha, double beta, int transpose_a, int transpose_b, int faults)"
)


@kernel(strides="dense")
def gemm(a, b, c=None, *, alpha=1.0, beta=1.0, transpose_a=False, transpose_b=False):
    m, k = a.shape[::-1] if transpose_a else a.shape
    n = b.shape[0 if transpose_b else 1]
    out = np.empty((m, n), np.float32)
    if c is None:
        c, beta = np.float32(0), 0.0
    addend = np.ascontiguousarray(np.broadcast_to(c, out.shape))
    if _run(out, a, b, addend, m, n, k, alpha, beta, int(transpose_a), int(transpose_b), _MASK):
        raise MemoryError
    return out
