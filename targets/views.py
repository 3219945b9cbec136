"""What a kernel with its own signature needs to know about an array."""

import ctypes

import numpy as np
from numpy.lib.array_utils import byte_bounds

from kernelproof.core.dtypes import Array, Shape


def element_strides(array: Array) -> Shape:
    """Strides in elements: the first of a matrix's is its leading dimension."""
    return tuple(stride // array.itemsize for stride in array.strides)


def allocation(array: Array) -> tuple[Array, int]:
    """The bytes that `array` is a view of, padding included, and the offset of its first element in them."""
    owner = array.base if isinstance(array.base, np.ndarray) else array
    start, end = byte_bounds(owner) if owner.size else (array.ctypes.data,) * 2
    memory = (ctypes.c_uint8 * (end - start)).from_address(start)
    memory.owner = owner  # type: ignore[attr-defined]  # keeps it alive
    return np.frombuffer(memoryview(memory), np.uint8), array.ctypes.data - start
