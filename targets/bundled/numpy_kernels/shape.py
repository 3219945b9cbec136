"""Data movement."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, moved


def fill(*, shape: Shape, value: float, dtype: Any) -> Array:
    return np.full(shape, value, dtype)


def transpose(x: Array, *, perm: Shape, quant: Quants) -> Array:
    return moved(x.transpose(perm), "x", quant)


def concat(tensors: Sequence[Array], *, axis: int, quant: Quants) -> Array:
    return moved(np.concatenate(tensors, axis), "tensors", quant)
