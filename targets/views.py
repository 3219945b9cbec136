"""What a kernel with its own signature needs to know about an array, and what a device needs of it."""

import ctypes

import numpy as np
from numpy.lib.array_utils import byte_bounds

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.interface import Fault

_CANARY = 0xFF  # NaN in every floating-point type
_PIECE = 1 << 24  # bytes compared at once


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


class Mirror:
    """An allocation on its way to a device and back, between canaries, so that stray reads and writes still show."""

    def __init__(self, whole: Array, lead: int, trail: int) -> None:
        self._host, self.lead = whole, lead
        self.sent = np.full(lead + whole.size + trail, _CANARY, np.uint8)
        self.sent[lead : lead + whole.size] = whole

    def write_back(self, received: Array) -> None:
        before, inside, after = np.split(received, [self.lead, self.lead + self._host.size])
        for side, margin in (("before the start", before), ("past the end", after)):
            if (margin != _CANARY).any():
                raise Fault("out_of_bounds", f"wrote on the device {side} of", self._host)
        sent = self.sent[self.lead : self.lead + self._host.size]
        for part in (slice(start, start + _PIECE) for start in range(0, len(sent), _PIECE)):
            if (changed := inside[part] != sent[part]).any():
                np.copyto(self._host[part], inside[part], where=changed)
