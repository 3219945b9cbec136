"""Softmax in C, with five fast paths that each hold a fault."""

from math import prod
from pathlib import Path

import numpy as np

from kernelproof import CLibrary, kernel, option

DTYPES = ["float32"]
# In the order of the bits in softmax.c. The input is seen as (outer, n, inner).
FAULTS = {
    "odd_head": (
        "pytorch/pytorch#147284",
        "the unaligned start of rows after the first is not divided, when inner == 1, 512 < n < 1024 and n is odd",
    ),
    "stray_log": ("PaddlePaddle/Paddle#53654", "the divisor is the sum's logarithm, when inner == 1 and n > 100000"),
    "short_axis": ("flagos-ai/FlagGems#4995", "the axis is read as contiguous, when 2 <= n <= 8 and inner >= 1024"),
    "last_tile": (
        "tenstorrent/tt-metal#51278",
        "the last tile is summed without subtracting the maximum, when n >= 256 and 32 divides inner",
    ),
    "grid_limit": (
        "NVIDIA/TensorRT#2021",
        "each grid of 65535 rows reads the first one's input, when inner == 1, n <= 16 and outer > 65535",
    ),
}
WITNESSES = {
    "odd_head": ([(2, 513)], {}),
    "stray_log": ([(100001,)], {}),
    "short_axis": ([(2, 1024)], {"axis": 0}),
    "last_tile": ([(256, 32)], {"axis": 0}),
    "grid_limit": ([(65536, 2)], {}),
}
_MASK = sum({1 << list(FAULTS).index(name) for name in option("faults").split(",") if name})
_run = CLibrary(Path(__file__).with_name("softmax.c")).function(
    "void softmax(float *out, const float *x, int64_t outer, int64_t n, int64_t inner, double beta, int faults)"
)


@kernel(strides="dense")
def softmax(x, *, axis=-1, beta=1.0):
    axis %= x.ndim
    out = np.empty(x.shape, np.float32)
    _run(out, x, prod(x.shape[:axis]), x.shape[axis], prod(x.shape[axis + 1 :]), beta, _MASK)
    return out
