"""What a target is, and the plain data that crosses to it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from kernelproof.core.dtypes import DTYPES, Array, Shape
from kernelproof.core.errors import require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import OpSpec

_Count = Annotated[int, Meta(ge=0, le=4096)]


class Needs(Struct, frozen=True):
    """What a kernel demands of a tensor's memory."""

    strides: Literal["any", "rows", "dense"] = "any"  # `rows`: each row is dense, and the axes are in order
    padding: tuple[_Count, _Count, _Count, _Count] = (0, 0, 0, 0)  # elements: top, right, bottom, left
    alignment: _Count = 0  # bytes, of the first element
    row_alignment: _Count = 0  # bytes, of the distance between rows
    read_ahead: _Count = 0  # bytes past the end that may be read
    in_place: bool = False  # of an input: the output may be the same memory

    def __post_init__(self) -> None:
        require(
            all(size & (size - 1) == 0 for size in (self.alignment, self.row_alignment)), "alignments are powers of two"
        )


class Support(Struct, frozen=True):
    """How a target runs one operation in one dtype.

    `parameters` names the attributes and optional operands that it reads, `quant` if it takes quantized tensors, and
    `dtype` if it can change its output's. It gets only the cases in which all others have their defaults.
    `needs` is by operand or output name.
    """

    parameters: frozenset[str]
    needs: dict[str, Needs] = {}


class Buffer(Struct, frozen=True, array_like=True, gc=False):
    """A tensor in the harness's memory. Its zone holds it, its padding and the canaries around it."""

    name: str
    dtype: str
    shape: Shape
    strides: Shape  # in bytes
    zone_start: int
    zone_size: int
    offset: int  # of the first element within the zone
    quantization: Quantization | None

    def zone(self, memory: memoryview) -> Array:
        return np.frombuffer(memory, np.uint8, self.zone_size, self.zone_start)

    def view(self, memory: memoryview) -> Array:
        return np.ndarray(self.shape, DTYPES[self.dtype].storage, self.zone(memory), self.offset, self.strides)


class Call(Struct, frozen=True, array_like=True):
    op: str
    dtype: str
    attributes: dict[str, Any]
    inputs: Sequence[Buffer]  # without the absent ones; a variadic operand's name repeats
    outputs: Sequence[Buffer]


class Fault(Exception):
    """A failure that the target's adapter saw for itself, such as an output of the wrong shape."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


class Target(ABC):
    """Either method raises NotImplementedError, with the reason, for what the target cannot do."""

    declarations: Any = None  # a mapping with the keys of `Declarations`
    details: Any = None  # a mapping to record with the results: a device, a version
    warnings: Sequence[str] = ()

    @abstractmethod
    def support(self, spec: OpSpec, dtype: str) -> Support:
        """Asked once for each operation and dtype."""

    @abstractmethod
    def run(self, call: Call, memory: memoryview) -> None:
        """Write the outputs."""
