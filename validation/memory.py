"""Placing a case's tensors in the shared memory, and finding what a kernel touched that it should not have."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import gcd
from mmap import PAGESIZE
from typing import NamedTuple

import numpy as np

from kernelproof.core.arrangements import ARRANGEMENTS, Placement
from kernelproof.core.case import Slot
from kernelproof.core.dtypes import DTYPES, Array, DType
from kernelproof.core.tensor import SimpleTensor
from kernelproof.targets.host import SharedMemory
from kernelproof.targets.interface import Buffer, Fault, Needs

MARGIN = 256  # bytes of canary, at least, beside a tensor
ACCEPTED = {"dense": ("contiguous",), "rows": ("contiguous", "padded", "subtensor"), "any": tuple(ARRANGEMENTS)}
NO_NEEDS = Needs()


@cache
def poison(dtype: DType, output: bool, variant: int) -> np.unsignedinteger:
    """The bits around a tensor, and in an output. An input's differ from an output's, so that a copied one shows.

    Floats get NaN, which even a product with 0 keeps. Any integer may be the right answer, so cases alternate.
    """
    pattern = int.from_bytes(bytes([(0x6B, 0x94, 0x5A, 0xA5)[2 * output + variant % 2]]) * dtype.size)
    bits = np.dtype(f"u{dtype.size}").type
    if dtype.kind == "float":
        sign = 1 << (8 * dtype.size - 1)
        pattern = int(np.array(np.nan, dtype.storage).view(bits)) | pattern & ~sign | sign * output
    return bits(pattern)


class _Placed(NamedTuple):
    buffer: Buffer
    info: Placement
    needs: Needs


def _arranged(slot: Slot, tensor: SimpleTensor, needs: Needs, variant: int) -> Placement:
    info = ARRANGEMENTS[slot.arrangement](tensor.shape, tensor.dtype, variant)
    info.extend_padding(needs.padding)
    if needs.row_alignment:
        unit = needs.row_alignment // gcd(needs.row_alignment, info.element_size)
        info.extend_padding((0, info.padding.right + -(info.row_size // info.element_size) % unit, 0, 0))
    return info


class Stage:
    """The tensors of one call, each in a zone of whole pages that is otherwise poison."""

    def __init__(
        self,
        memory: SharedMemory,
        inputs: Sequence[tuple[Slot, SimpleTensor]],
        outputs: Sequence[tuple[Slot, SimpleTensor]],
        needs: Mapping[str, Needs],
        variant: int,
    ) -> None:
        """Of `outputs`, only the shapes, dtypes and quantizations are used."""
        placed, end = [], 0
        for position, (slot, tensor) in enumerate((*inputs, *outputs)):
            need = needs.get(slot.name, NO_NEEDS)
            info = _arranged(slot, tensor, need, (variant >> 8 * (position % 12)) % 251)
            first = MARGIN + info.offset_first_element_in_bytes
            first += -first % max(need.alignment, 1)
            size = first - info.offset_first_element_in_bytes + info.total_size + need.read_ahead + MARGIN
            size += -size % PAGESIZE
            buffer = Buffer(
                slot.name, slot.dtype, info.shape, info.strides_in_bytes, end, size, first, tensor.quantization
            )
            placed.append(_Placed(buffer, info, need))
            end += size
        self._inputs, self._outputs = placed[: len(inputs)], placed[len(inputs) :]
        self.inputs, self.outputs = ([each.buffer for each in side] for side in (self._inputs, self._outputs))
        self._memory, self._variant = memory.view(end), variant
        for output, buffers in enumerate((self.inputs, self.outputs)):
            for buffer in buffers:
                bits = poison(DTYPES[buffer.dtype], bool(output), variant % 2)
                buffer.zone(self._memory).view(bits.dtype).fill(bits)
        for buffer, (_, tensor) in zip(self.inputs, inputs, strict=True):
            buffer.view(self._memory)[...] = tensor.array
        self._before = [buffer.zone(self._memory).copy() for buffer in self.inputs]

    def unwritten(self, position: int, output: Array) -> Array:
        bits = poison(DTYPES[self.outputs[position].dtype], True, self._variant % 2)
        return np.asarray(output.view(bits.dtype) == bits)

    def collect(self) -> list[Array]:
        """The outputs. Raises Fault if anything else has changed."""
        for buffer, before in zip(self.inputs, self._before, strict=True):
            changed = buffer.zone(self._memory) != before
            if changed.any():
                raise _stray_write(buffer, changed)
        outputs = []
        for buffer, info, needs in self._outputs:
            outputs.append(buffer.view(self._memory).copy())
            bits = poison(DTYPES[buffer.dtype], True, self._variant % 2)
            zone = buffer.zone(self._memory).view(bits.dtype)
            changed = zone != bits
            _elements(changed, buffer, info, needs)[...] = False
            if changed.any():
                raise _stray_write(buffer, changed.repeat(bits.itemsize))
        return outputs


def _elements(flags: Array, buffer: Buffer, info: Placement, needs: Needs) -> Array:
    """Among flags for each element of the zone, those of the tensor and of the padding that its kernel asked for."""
    size, shape, strides, offset = info.element_size, list(buffer.shape), list(buffer.strides), buffer.offset
    if (any(needs.padding) or needs.row_alignment) and 0 not in shape:
        top, right, bottom, left = needs.padding
        right = info.padding.right if needs.row_alignment else right
        # Two more axes slide the tensor over its padding.
        shape += [top + 1 + bottom, left + 1 + right]
        strides += [info.row_size, size]
        offset -= top * info.row_size + left * size
    return np.ndarray(shape, bool, flags, offset // size, [stride // size for stride in strides])


def _stray_write(buffer: Buffer, changed: Array) -> Fault:
    size = DTYPES[buffer.dtype].size
    changed = changed.reshape(-1, size).any(1)
    own = np.zeros_like(changed)
    strides = [stride // size for stride in buffer.strides]
    np.ndarray(buffer.shape, bool, own, buffer.offset // size, strides)[...] = True
    stray = np.flatnonzero(changed & ~own)
    if not len(stray):
        return Fault("input_modified", f"changed {changed.sum()} element(s) of the input {buffer.name!r}")
    places = np.flatnonzero(own) if own.any() else np.array([buffer.offset // size - 1])
    if stray[0] < places[0]:
        where = f"{places[0] - stray[0]} before its first element"
    elif stray[0] > places[-1]:
        where = f"{stray[0] - places[-1]} past its last element"
    else:
        where = f"in a gap, {stray[0] - places[places < stray[0]][-1]} past the end of a row"
    return Fault("out_of_bounds", f"wrote {len(stray)} element(s) outside {buffer.name!r}; the first is {where}")
