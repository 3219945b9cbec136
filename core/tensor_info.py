"""Where a tensor's elements lie in memory: the only source of strides, offsets and padding."""

from collections.abc import Sequence
from copy import deepcopy
from math import prod
from operator import mul
from typing import Any, NamedTuple, Self

from kernelproof.core.dtypes import DType, Shape, as_dtype
from kernelproof.core.errors import BadInput, require


class Padding(NamedTuple):
    """Elements around each plane: rows above and below it, columns to either side."""

    top: int = 0
    right: int = 0
    bottom: int = 0
    left: int = 0


class ValidRegion(NamedTuple):
    anchor: Shape
    shape: Shape

    def holds(self, other: "ValidRegion") -> bool:
        return len(self.shape) == len(other.anchor) == len(other.shape) and all(
            start <= inner_start and 0 <= inner_size <= start + size - inner_start
            for start, size, inner_start, inner_size in zip(*self, *other, strict=True)
        )

    def __str__(self) -> str:
        return f"shape {self.shape} at {self.anchor}"


def _whole(shape: Shape) -> ValidRegion:
    return ValidRegion((0,) * len(shape), shape)


class _Info:
    """What follows from a shape, strides and a first offset."""

    shape: Shape
    dtype: DType
    element_size: int
    _valid_region: ValidRegion | None = None

    @property
    def strides_in_bytes(self) -> Shape:
        raise NotImplementedError

    @property
    def offset_first_element_in_bytes(self) -> int:
        raise NotImplementedError

    def offset_element_in_bytes(self, coordinates: Sequence[int]) -> int:
        """From the start of the allocation. Coordinates may reach into the padding."""
        if len(coordinates) != len(self.shape):
            raise BadInput(f"coordinates {tuple(coordinates)} do not match shape {self.shape}")
        return self.offset_first_element_in_bytes + int(sum(map(mul, coordinates, self.strides_in_bytes)))

    @property
    def valid_region(self) -> ValidRegion:
        return self._valid_region or self._default_region()

    @valid_region.setter
    def valid_region(self, region: ValidRegion) -> None:
        region = ValidRegion(*map(tuple, region))
        self._check_valid_region(region)
        self._valid_region = region

    def _default_region(self) -> ValidRegion:
        return _whole(self.shape)

    def _check_valid_region(self, region: ValidRegion) -> None:
        require(_whole(self.shape).holds(region), f"the valid region, {region}, is outside shape {self.shape}")

    def clone(self) -> Self:
        """An independent copy; a sub-tensor's has a copy of the parent."""
        return deepcopy(self, {id(self.dtype): self.dtype})


class TensorInfo(_Info):
    """A tensor with an allocation of its own.

    `order` lists the axes from outermost to innermost in memory. `steps` spaces the elements out along each axis,
    backwards where negative; with a step of 0 they all lie in one place.
    """

    def __init__(
        self,
        shape: Sequence[int],
        dtype: Any,
        *,
        num_channels: int = 1,
        order: Sequence[int] | None = None,
        steps: Sequence[int] | None = None,
    ) -> None:
        self.shape = tuple(shape)
        self.dtype = as_dtype(dtype)
        self.element_size = self.dtype.size * num_channels
        self.padding = Padding()
        axes = range(len(self.shape))
        self._order = tuple(axes if order is None else order)
        self._steps = (1,) * len(axes) if steps is None else tuple(steps)
        require(min(self.shape, default=0) >= 0 and num_channels > 0, "sizes cannot be negative, nor channels zero")
        require(sorted(self._order) == list(axes), "order must name each axis once")
        require(len(self._steps) == len(axes), "each axis needs a step")
        self._lay_out()

    def _lay_out(self) -> None:
        top, right, bottom, left = self.padding
        margins = {0: (left, right), 1: (top, bottom)}
        # A vector or a scalar is a plane with one row, and a scalar has one column.
        axes = (None, None, *self._order)[-max(2, len(self._order)) :]
        strides, first, pitch = [0] * len(self.shape), 0, self.element_size
        for depth, axis in enumerate(reversed(axes)):
            size, step = (1, 1) if axis is None else (max(self.shape[axis], 1), self._steps[axis])
            before, after = margins.get(depth, (0, 0))
            span = (size - 1) * abs(step) + 1
            if axis is not None:
                strides[axis] = pitch * step
            first += pitch * (before + (span - 1 if step < 0 else 0))
            pitch *= before + span + after
            if depth == 0:
                self.row_size = pitch  # in bytes, with padding
        self._strides = tuple(strides)
        self._first, self.total_size = (first, pitch) if prod(self.shape) else (0, 0)

    @property
    def strides_in_bytes(self) -> Shape:
        return self._strides

    @property
    def offset_first_element_in_bytes(self) -> int:
        return self._first

    def extend_padding(self, padding: Sequence[int]) -> bool:
        """Grow each side to at least that of `padding`. Returns whether any grew."""
        require(len(padding) == 4 and min(padding) >= 0, "padding is top, right, bottom and left, none negative")
        extended = Padding(*map(max, self.padding, padding))
        if extended == self.padding:
            return False
        self.padding = extended
        self._lay_out()
        return True

    def _grow(self, shape: Shape) -> None:
        self.shape = shape
        self._lay_out()


class SubTensorInfo(_Info):
    """A window of `shape` at `coordinates` in a parent, whose memory it shares.

    With `extend_parent`, a parent that is too small grows to hold the window.
    """

    def __init__(
        self,
        parent: "TensorInfo | SubTensorInfo",
        shape: Sequence[int],
        coordinates: Sequence[int],
        *,
        extend_parent: bool = False,
    ) -> None:
        self.parent, self.shape, self.coordinates = parent, tuple(shape), tuple(coordinates)
        self.dtype, self.element_size = parent.dtype, parent.element_size
        self.extend_parent = extend_parent
        window = ValidRegion(self.coordinates, self.shape)
        room = parent.shape
        if extend_parent and len(room) == len(self.shape) == len(self.coordinates):
            room = tuple(max(old, start + size) for old, start, size in zip(room, *window, strict=True))
        if not _whole(room).holds(window):
            raise BadInput(f"a sub-tensor of {window} is outside its parent of shape {parent.shape}")
        if room != parent.shape:
            parent._grow(room)

    @property
    def strides_in_bytes(self) -> Shape:
        return self.parent.strides_in_bytes

    @property
    def offset_first_element_in_bytes(self) -> int:
        return self.parent.offset_element_in_bytes(self.coordinates)

    @property
    def padding(self) -> Padding:
        return self.parent.padding

    @property
    def total_size(self) -> int:
        return self.parent.total_size

    @property
    def row_size(self) -> int:
        return self.parent.row_size

    def extend_padding(self, padding: Sequence[int]) -> bool:
        return self.parent.extend_padding(padding)

    def _grow(self, shape: Shape) -> None:
        SubTensorInfo(self.parent, shape, self.coordinates, extend_parent=self.extend_parent)  # grows it, or refuses
        self.shape = shape

    def _default_region(self) -> ValidRegion:
        """The part of the window that is valid in the parent."""
        anchor, shape = [], []
        for offset, size, start, length in zip(self.coordinates, self.shape, *self.parent.valid_region, strict=True):
            first, last = (min(max(edge - offset, 0), size) for edge in (start, start + length))
            anchor.append(first)
            shape.append(last - first)
        return ValidRegion(tuple(anchor), tuple(shape))

    def _check_valid_region(self, region: ValidRegion) -> None:
        super()._check_valid_region(region)
        anchor = tuple(map(sum, zip(self.coordinates, region.anchor, strict=True)))
        require(
            self.parent.valid_region.holds(ValidRegion(anchor, region.shape)),
            f"the valid region, {region}, is outside the parent's, {self.parent.valid_region}",
        )
