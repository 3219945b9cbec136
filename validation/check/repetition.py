"""A call on a case's tensors, repeated along their first axis. However large it is, the reference stays small."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from msgspec import structs

from kernelproof.core.blocks import same_bits
from kernelproof.core.case import Case
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.core.tensor import SimpleTensor
from kernelproof.targets.interface import Fault, Needs
from kernelproof.targets.process.memory import SharedMemory
from kernelproof.validation.check.diagnosis import same_outputs
from kernelproof.validation.check.judge import Judge
from kernelproof.validation.check.stage import NO_NEEDS, Placed, poison

MAX_COPIES = 1 << 20


def _twice(tensor: SimpleTensor) -> SimpleTensor:
    return SimpleTensor.of(np.concatenate([tensor.array] * 2), tensor.dtype, tensor.quantization)


def repeated_inputs(case: Case, judge: Judge) -> list[bool]:
    """The first, and any data with its rank and first extent. Raises BadInput unless the outputs then repeat too."""
    first = case.inputs[0].shape if case.inputs else ()
    require(first and all(first), "repeat_past needs a first operand with an axis, and with elements")
    require(not judge.operation.spec.updated, "repeat_past cannot repeat an operand that is updated")
    require(case.repeat_past < MAX_COPIES * judge.inputs[0][1].num_elements, f"past the limit of {MAX_COPIES:,} copies")
    data = {each.name for each in judge.operation.spec.operands if each.role == "data"}
    chosen = [x.name in data and (len(x.shape), x.shape[:1]) == (len(first), first[:1]) for x in case.inputs]
    inputs = [(name, _twice(x) if each else x) for (name, x), each in zip(judge.inputs, chosen, strict=True)]
    for once, twice in zip(judge.expected, replace(judge, inputs=inputs).expected, strict=True):
        batched = once.value.shape and (both := _twice(once.value)).shape == twice.value.shape
        require(batched and not twice.rejects(both.array).any(), "repeat_past needs the first axis to be a batch")
    return chosen


class Repetition:
    """The tensors of that call. It keeps no second copy of them, so only the guards watch their surroundings."""

    def __init__(self, memory: SharedMemory, case: Case, judge: Judge, needs: Mapping[str, Needs]) -> None:
        self._memory, self._judge, self._needs = memory, judge, needs
        self._tensors = [*(x for _, x in judge.inputs), *(each.value for each in judge.expected)]
        count = case.repeat_past // self._tensors[0].num_elements + 2  # the last lies wholly past
        self._counts = [count if each else 1 for each in (*repeated_inputs(case, judge), *case.outputs)]
        self._placed = []
        for position, (slot, x) in enumerate(zip((*case.inputs, *case.outputs), self._tensors, strict=True)):
            dense, own = structs.replace(slot, arrangement="contiguous"), needs.get(slot.name, NO_NEEDS)
            placed = Placed(memory, position, slot.name, dense, x, own, "end", self._counts[position])
            self._placed.append(placed)
            placed.surround(poison(x.dtype, position >= len(case.inputs), 0))
            for part in self._copies(position) if position < len(case.inputs) else ():
                part[...] = x.array
        self.buffers = [each.buffer for each in self._placed]

    def _copies(self, position: int) -> Iterator[Array]:
        array, count = self._placed[position].array, self._counts[position]
        return iter(array.reshape(count, *self._tensors[position].shape) if count > 1 else [array])

    def check(self) -> None:
        """Raises Fault unless the inputs are unchanged, and every copy of the outputs is right."""
        inputs = self._judge.inputs
        for position, (name, tensor) in enumerate(inputs):
            if self._needs.get(name, NO_NEEDS).may_modify:
                continue
            if not all(same_bits(part, tensor.array) for part in self._copies(position)):
                raise Fault("input_modified", f"changed the input {name!r}")
        right: tuple[Array, ...] = ()
        for number, parts in enumerate(zip(*map(self._copies, range(len(inputs), len(self._placed))), strict=True)):
            if not (right and same_outputs(parts, right)) and (mismatch := self._judge.verdict(parts).mismatch):
                start = number * self._tensors[0].num_elements
                raise Fault("values", f"in copy {number:,}, from element {start:,} of {inputs[0][0]!r}, {mismatch}")
            right = parts

    def close(self) -> None:
        for each in self.buffers:
            self._memory.discard(each.arena)
