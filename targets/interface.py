"""What a target is, and the plain data that crosses to it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from kernelproof.core.dtypes import Array
from kernelproof.core.errors import require
from kernelproof.core.quantization import Quantization
from kernelproof.core.spec import OpSpec

WORKSPACE = "workspace"  # the name of its tensor
_Count = Annotated[int, Meta(ge=0, le=4096)]


class Needs(Struct, frozen=True):
    """What a kernel demands of a tensor's memory."""

    strides: Literal["any", "rows", "dense"] = "any"  # `rows`: each row is dense, and the axes are in order
    padding: tuple[_Count, _Count, _Count, _Count] = (0, 0, 0, 0)  # elements: top, right, bottom, left
    alignment: _Count = 0  # bytes, of the first element
    row_alignment: _Count = 0  # bytes, of the distance between rows
    read_ahead: _Count = 0  # bytes past the end that may be read
    in_place: bool = False  # of an input: the output may be the same memory
    may_modify: bool = False  # of an input: the kernel may leave anything in it

    def __post_init__(self) -> None:
        require(
            all(size & (size - 1) == 0 for size in (self.alignment, self.row_alignment)), "alignments are powers of two"
        )


class Support(Struct, frozen=True):
    """How a target runs one operation in one dtype.

    `parameters` names the attributes and optional operands that it reads, `quant` if it takes quantized tensors, and
    `dtype` if it can change its output's. It gets only the cases in which all others have their defaults.
    `needs` is by operand or output name. If there is a prepare step, `prepared` names the operands that it reads.
    With `workspace`, each call gets scratch memory, of the size that `Target.workspace` asks for.
    """

    parameters: frozenset[str]
    needs: dict[str, Needs] = {}
    prepared: frozenset[str] | None = None
    workspace: bool = False


class Argument(NamedTuple):
    name: str
    dtype: str
    array: Array  # a view of the harness's memory
    quantization: Quantization | None
    constant: bool = False  # a prepare step may read it
    at_start: bool = False  # its memory has a guard right before it, and not right after


class Call(NamedTuple):
    op: str
    dtype: str
    attributes: dict[str, Any]
    inputs: Sequence[Argument]  # without the absent ones; a variadic operand's name repeats
    outputs: Sequence[Argument]  # an updated operand is among these too, with the same memory
    workspace: Argument | None = None  # a vector of bytes


class Fault(Exception):
    """A failure other than wrong values. If it concerns an `array`, the tensor's name is added to the message."""

    def __init__(self, check: str, message: str, array: Array | None = None) -> None:
        super().__init__(message)
        self.check, self.array = check, array


class Crash(Fault):
    """A failure after which the target needs a fresh process."""

    def __init__(self, check: str, message: str, signal: str = "") -> None:
        super().__init__(check, message)
        self.signal = signal


class Target(ABC):
    """A method raises NotImplementedError, with the reason, for what the target cannot do."""

    declarations: Any = None  # a mapping with the keys of `Declarations`, for all kernels or under the names of some
    details: Any = None  # a mapping to record with the results: a device, a version
    warnings: Sequence[str] = ()

    @abstractmethod
    def support(self, spec: OpSpec, dtype: str) -> Support:
        """Asked once for each operation and dtype."""

    def workspace(self, call: Call) -> int:
        """The bytes of scratch memory that a call needs, if `Support.workspace` says that it needs any."""
        return 0

    def prepare(self, call: Call) -> Any:
        """Work that several runs share, if `Support.prepared` says that there is any."""
        return None

    @abstractmethod
    def run(self, call: Call, prepared: Any) -> float | None:
        """Write the outputs. It may return the seconds that the kernel took, if it knows them better than a caller."""

    def release(self, prepared: Any) -> None:  # noqa: B027
        """Free what `prepare` returned."""
