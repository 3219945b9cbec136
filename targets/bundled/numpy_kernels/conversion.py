"""Between dtypes."""

from typing import Any

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import Quants, load, store


def quantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return store(load(x), dtype, quant["out"])


def dequantize(x: Array, *, quant: Quants, dtype: Any) -> Array:
    return store(load(x, quant["x"]), dtype)
