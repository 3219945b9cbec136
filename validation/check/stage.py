"""Placing a case's tensors in the shared memory, and finding what a kernel touched that it should not have."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import zip_longest
from math import gcd, inf, nan
from typing import Literal, NamedTuple

import numpy as np

from kernelproof.core.arrangements import ARRANGEMENTS, Placement
from kernelproof.core.blocks import count_of, same_bits, unequal
from kernelproof.core.case import TensorSpec
from kernelproof.core.dtypes import DTYPES, Array, DType, Shape
from kernelproof.core.tensor import SimpleTensor
from kernelproof.core.tensor_info import TensorInfo
from kernelproof.targets.interface import WORKSPACE, Fault, Needs
from kernelproof.targets.process.memory import Buffer, SharedMemory

MARGIN = 1024  # bytes of canary on a side of a tensor that has no guard
WORKSPACE_ALIGNMENT = 16  # bytes, as from malloc
NO_NEEDS = Needs()

Side = Literal["start", "end", "middle"]


class MemoryPlan(NamedTuple):
    """What may differ between two calls of one case."""

    sides: tuple[Side, ...]  # the guard that each tensor lies against
    poison: int
    in_place: int | None = None  # the position of the input whose memory the first output shares
    # In place of poison, to see whether the result depends on it.
    zeroed: Literal["", "outputs", "canaries", "workspace"] = ""
    first_arena: int = 0  # calls that are made at once each have their own


@cache
def poison(dtype: DType, output: bool, variant: int) -> np.unsignedinteger:
    """The bits around a tensor, and in an output. An input's differ from an output's, so that a copied one shows.

    Even a product with 0 keeps a NaN, but a maximum may not, so the canaries of inputs take turns with infinities.
    Any integer may be the right answer, so those take turns too. A boolean input's must be false at times.
    """
    byte = (0x5A, 0xA5)[variant % 2] if output else (0x7E, 0x81 * (dtype.kind != "bool"), 0xFE)[variant % 3]
    pattern = int.from_bytes(bytes([byte]) * dtype.size)
    bits: type[np.unsignedinteger] = np.dtype(f"u{dtype.size}").type
    if dtype.kind != "float":
        return bits(pattern)
    value = np.array(nan if output else (nan, inf, -inf)[variant % 3]).astype(dtype.storage)
    sign = 1 << (8 * dtype.size - 1)
    marked = bits(int(value.view(bits)) | pattern & ~sign | sign * output)
    # Some 8-bit types have only one NaN.
    return marked if np.isnan(value) and np.isnan(marked.view(dtype.storage)) else bits(value.view(bits))


def workspace_poison(variant: int) -> int:
    """A byte. Any float made of the first is a NaN; of the second it is huge, which even a maximum keeps."""
    return (0xFF, 0x7A)[variant % 2]


@lru_cache(4096)
def _arranged(arrangement: str, shape: Shape, dtype: DType, variant: int, needs: Needs) -> Placement:
    info = ARRANGEMENTS[arrangement](shape, dtype, variant)
    if needs.strides == "rows" and info.strides_in_bytes[-1:] > (dtype.size,):  # a `far` tensor with only one row
        info = TensorInfo(shape, dtype)
    info.extend_padding(needs.padding)
    if needs.row_alignment:
        unit = needs.row_alignment // gcd(needs.row_alignment, info.element_size)
        info.extend_padding((0, info.padding.right + -(info.row_size // info.element_size) % unit, 0, 0))
    return info


class Placed:
    """One tensor in its zone, which is otherwise poison."""

    def __init__(
        self,
        memory: SharedMemory,
        position: int,
        name: str,
        slot: TensorSpec,
        like: SimpleTensor,
        needs: Needs,
        side: Side,
        copies: int = 1,
    ) -> None:
        shape = like.shape if copies == 1 else (copies * like.shape[0], *like.shape[1:])
        # Nothing can write to elements that share a place.
        arrangement = "contiguous" if needs.may_modify and slot.arrangement == "broadcast" else slot.arrangement
        info = _arranged(arrangement, shape, like.dtype, slot.variant, needs)
        lead = info.offset_first_element_in_bytes
        reach = info.total_size - lead + needs.read_ahead
        unit = max(needs.alignment, info.element_size)
        modulus, residue = (2 * unit, unit) if slot.arrangement == "unaligned" else (unit, 0)
        arena = memory.arena(position, lead + reach + 2 * (MARGIN + modulus))
        if side == "end":
            first = arena[1] - reach - (arena[1] - reach - residue) % modulus
            start, end = (first - lead - MARGIN) & ~63, arena[1]
        else:
            first = lead + MARGIN * (side == "middle")
            first += (residue - first) % modulus
            start, end = 0, (first + reach + MARGIN) & ~63
        geometry = info.shape, info.strides_in_bytes, arena, start, end - start, first - start
        self.buffer, self._info, self._needs = Buffer(name, slot.dtype, *geometry, like.quantization), info, needs
        self._zone = memory.zone(self.buffer)
        self.array: Array = np.ndarray(info.shape, like.dtype.storage, self._zone, first - start, info.strides_in_bytes)
        self._sparse = info.total_size > 1 << 32  # gigabytes of gaps, which get no canaries

    def surround(self, bits: np.unsignedinteger) -> None:
        self._bits, self._cells = bits, (self.array if self._sparse else self._zone).view(bits.dtype)
        self._cells.fill(bits)

    def clear(self) -> None:
        """Makes poison of the elements, and of any padding that the kernel asked for."""
        top, right, bottom, left = self._needs.padding
        shape, strides, offset, size = self.array.shape, self.buffer.strides, self.buffer.offset, self.array.itemsize
        if (any(self._needs.padding) or self._needs.row_alignment) and self.array.size:
            right, row = self._info.padding.right if self._needs.row_alignment else right, self._info.row_size
            # Two more axes slide the tensor over its padding.
            shape, strides = (*shape, top + 1 + bottom, left + 1 + right), (*strides, row, size)
            offset -= top * row + left * size
        np.ndarray(shape, self._bits.dtype, self._zone, offset, strides).fill(self._bits)

    def take(self, earlier: Array | None = None) -> Array:
        """A copy, unless `earlier` is one."""
        taken = earlier if earlier is not None and same_bits(earlier, self.array) else self.array.copy()
        self.clear()
        return taken

    def changes_from(self, given: Array) -> int:
        """How many of its elements have other bits. They are poison afterwards."""
        held = self.array.view(self._bits.dtype)
        count = count_of(unequal(held, given.view(held.dtype)))
        held.fill(self._bits)
        return count

    def check(self) -> None:
        """Raises Fault unless the whole zone is poison."""
        if not count_of(changed := unequal(self._cells, self._bits)):
            return
        stray = np.flatnonzero(changed)
        buffer, size, own = self.buffer, self.array.itemsize, np.zeros(self._cells.shape, bool)
        strides = [each // size for each in buffer.strides]
        np.ndarray(buffer.shape, bool, own, buffer.offset // size, strides).fill(True)
        places = np.flatnonzero(own) if own.any() else np.array([buffer.offset // size - 1])
        if stray[0] < places[0]:
            where = f"{places[0] - stray[0]} before its first element"
        elif stray[0] > places[-1]:
            where = f"{stray[0] - places[-1]} past its last element"
        else:
            where = f"in a gap, {stray[0] - places[places < stray[0]][-1]} past the end of a row"
        raise Fault("out_of_bounds", f"wrote {len(stray)} element(s) outside {buffer.name!r}; the first is {where}")


class Workspace:
    """A kernel's scratch memory. Only what lies around it is watched."""

    def __init__(self, memory: SharedMemory, position: int, size: int, needs: Needs, plan: MemoryPlan) -> None:
        needs = Needs(alignment=needs.alignment or WORKSPACE_ALIGNMENT, read_ahead=needs.read_ahead)
        slot, byte = TensorSpec(WORKSPACE, "uint8"), SimpleTensor((1,), DTYPES["uint8"])
        self._placed = Placed(
            memory, plan.first_arena + position, WORKSPACE, slot, byte, needs, plan.sides[-1], copies=size
        )
        self._placed.surround(np.uint8(workspace_poison(plan.poison)))
        if plan.zeroed == "workspace":
            self._placed.array.fill(0)
        self.buffer = self._placed.buffer

    def check(self) -> None:
        self._placed.clear()
        self._placed.check()


class Stage:
    """The tensors of one call."""

    def __init__(
        self,
        memory: SharedMemory,
        inputs: Sequence[tuple[TensorSpec, SimpleTensor]],
        outputs: Sequence[tuple[TensorSpec, SimpleTensor]],
        needs: Mapping[str, Needs],
        plan: MemoryPlan,
    ) -> None:
        """Of `outputs`, only the shapes, dtypes and quantizations are used."""

        def place(home: int, name: str, slot: TensorSpec, like: SimpleTensor, is_output: bool) -> Placed:
            own_needs = needs.get(slot.name, NO_NEEDS)
            placed = Placed(memory, plan.first_arena + home, name, slot, like, own_needs, plan.sides[home])
            bits = poison(like.dtype, is_output, plan.poison)
            placed.surround(bits.dtype.type(0) if plan.zeroed == "canaries" else bits)
            return placed

        given = [place(position, slot.name, slot, tensor, False) for position, (slot, tensor) in enumerate(inputs)]
        by_name = {each.buffer.name: each for each in given}
        self._outputs = []
        for position, (slot, like) in enumerate(outputs, len(inputs)):
            if slot.name in by_name:  # it is updated
                self._outputs.append(by_name[slot.name])
                continue
            home = plan.in_place if position == len(inputs) and plan.in_place is not None else position
            placed = place(home, slot.name, slot if home == position else inputs[home][0], like, True)
            if plan.zeroed in ("outputs", "canaries"):
                bits = poison(like.dtype, True, plan.poison)
                placed.array.view(bits.dtype).fill(0 if plan.zeroed == "outputs" else bits)
            self._outputs.append(placed)
        self._destroyed = []
        self._read = []
        for position, (placed, (slot, tensor)) in enumerate(zip(given, inputs, strict=True)):
            placed.array[...] = tensor.array
            if placed in self._outputs or position == plan.in_place:
                continue
            if needs.get(slot.name, NO_NEEDS).may_modify:
                self._destroyed.append(placed)
            else:
                self._read.append((placed, tensor.array))
        self.buffers = [each.buffer for each in (*given, *self._outputs)]

    def collect(self, earlier: Sequence[Array] = ()) -> list[Array]:
        """The outputs. Raises Fault if anything else has changed, but for the inputs that the kernel may modify."""
        outputs = [placed.take(each) for placed, each in zip_longest(self._outputs, earlier)]
        for placed, given in self._read:
            changes = placed.changes_from(given)
            placed.check()
            if changes:
                raise Fault("input_modified", f"changed {changes} element(s) of the input {placed.buffer.name!r}")
        for placed in self._destroyed:
            placed.clear()
        for placed in (*self._destroyed, *self._outputs):
            placed.check()
        return outputs
