"""Data movement. It keeps bits, the sign of zero included."""

from collections.abc import Sequence

import numpy as np

from kernelproof.core.dtypes import EVERY_DTYPE, FLOAT, FLOAT8, INTEGER, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.ball import Ball
from kernelproof.reference.operation import operation


@operation((*FLOAT, *FLOAT8, *INTEGER, "bool"), fidelity="copies")
def fill(*, shape: Shape, value: bool | int | float, dtype: DType) -> Array:
    """A tensor of `shape`, with `value` in every element."""
    stored = dtype.round(value)
    require(dtype.kind == "float" or stored.item() == value, f"{dtype} cannot hold {value}")
    return np.full(shape, stored.astype(np.float64) if dtype.kind == "float" else stored)


@operation(EVERY_DTYPE, fidelity="copies")
def transpose(x: Ball, *, perm: tuple[int, ...]) -> Ball:
    """Axis `i` of the output is axis `perm[i]` of `x`."""
    return x.transpose(*perm)


@operation(EVERY_DTYPE, fidelity="copies")
def concat(tensors: Sequence[Ball], *, axis: int) -> Ball:
    """The tensors joined along `axis`."""
    parts = [x.rounded() for x in tensors]
    value = np.concatenate([x.value for x in parts], axis)
    error = np.concatenate([np.broadcast_to(x.error, x.shape) for x in parts], axis)
    return Ball(value, error, parts[0].arithmetic)
