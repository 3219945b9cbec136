"""A case: everything, with a seed, that fixes one call of one kernel."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from kernelproof.core.dtypes import Shape
from kernelproof.core.quantization import Quantization
from kernelproof.core.stored import Stored

_Size = Annotated[float, Meta(ge=0, le=1e308)]


class Tolerance(Struct, frozen=True, omit_defaults=True):
    """A classic tolerance, in place of the derived bound. An element may meet any one of the three limits."""

    absolute: _Size = 0
    relative: _Size = 0
    ulp: _Size = 0
    mismatches: Annotated[float, Meta(ge=0, lt=1)] = 0  # the share of elements that may meet none


class TensorSpec(Struct, frozen=True, gc=False):
    """A tensor of a case. Outputs have no shape or fill: the reference supplies their contents."""

    name: str
    dtype: str
    shape: Shape = ()
    fill: str = "random"
    arrangement: str = "contiguous"
    quantization: Quantization | None = None  # chosen to suit the data unless given
    channel_axis: int = 0  # where a per-channel dtype has its scales
    variant: int = 0  # of the arrangement
    block_size: int | None = None  # elements along `channel_axis` that share a scale
    part: int = 0  # of the fill `every`
    data: Stored | None = None  # in place of the fill
    values: tuple[int | float, ...] | None = None  # likewise; they repeat until the tensor is full


class Case(Struct, frozen=True):
    id: str
    op: str
    dtype: str
    inputs: tuple[TensorSpec, ...]
    outputs: tuple[TensorSpec, ...]
    attributes: dict[str, Any]
    tolerance: Tolerance | None = None
    source: str = ""  # the file and line that it came from
    row: dict[str, Any] = {}  # the dataset row that gives this case
    spoils: "Case | None" = None  # see `valid_twin`
    quick: bool = False  # has no effect; the constructor takes it for the sake of programs written for release 1
    repeat_past: int = 0  # elements: a last call has the tensors repeated along their first axis

    @property
    def valid_twin(self) -> "Case | None":
        """If the arguments are invalid: the valid call that they were changed from."""
        return self.spoils
