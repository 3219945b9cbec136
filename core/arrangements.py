"""The ways in which a case can ask for a tensor to lie in memory."""

from collections.abc import Callable
from math import prod

from kernelproof.core.dtypes import DType, Shape
from kernelproof.core.tensor_info import Padding, SubTensorInfo, TensorInfo

Placement = TensorInfo | SubTensorInfo


def _padded(shape: Shape, dtype: DType, variant: int) -> Placement:
    info = TensorInfo(shape, dtype)
    info.extend_padding(Padding(top=variant % 2, right=1 + variant % 5, bottom=variant % 3, left=variant % 4))
    return info


def _subtensor(shape: Shape, dtype: DType, variant: int) -> Placement:
    # Only the last four axes get a margin on both sides, or a tensor of high rank would be mostly parent.
    before = [1 + (variant + axis) % 2 if len(shape) - axis <= 4 else 0 for axis in range(len(shape))]
    parent = TensorInfo([start + size + 1 for start, size in zip(before, shape, strict=True)], dtype)
    return SubTensorInfo(parent, shape, before)


def _in_order(order: Callable[[list[int]], list[int]]) -> Callable[[Shape, DType, int], Placement]:
    return lambda shape, dtype, variant: TensorInfo(shape, dtype, order=order(list(range(len(shape)))))


def _with_steps(step: Callable[[int], int], dense_rows: bool = False) -> Callable[[Shape, DType, int], Placement]:
    """Steps along the last axis, and mostly along one other too; or, with `dense_rows`, along that other alone."""

    def arrange(shape: Shape, dtype: DType, variant: int) -> Placement:
        last = len(shape) - 1
        other = long_axis(shape[:-1], variant // 3)
        axes = {other} if dense_rows else {last, other} if variant % 3 else {last}
        return TensorInfo(shape, dtype, steps=[step(variant) if axis in axes else 1 for axis in range(len(shape))])

    return arrange


def long_axis(shape: Shape, variant: int) -> int | None:
    """One on which a stride matters. A `broadcast` tensor holds one value along it."""
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    return axes[variant % len(axes)] if axes else None


def _broadcast(shape: Shape, dtype: DType, variant: int) -> Placement:
    return TensorInfo(shape, dtype, steps=[int(axis != long_axis(shape, variant)) for axis in range(len(shape))])


def _far(shape: Shape, dtype: DType, variant: int) -> Placement:
    """The last index of the outermost axis is more than 2^32 elements from the first."""
    steps = [1] * len(shape)
    if (axis := long_axis(shape, 0)) is not None:
        steps[axis] = 2**32 // max((shape[axis] - 1) * prod(shape[axis + 1 :]), 1) + 1
    return TensorInfo(shape, dtype, steps=steps)


def _dense(shape: Shape, dtype: DType, variant: int) -> Placement:
    return TensorInfo(shape, dtype)


# `variant` differs between cases and between the operands of one, so that no two need share their strides.
ARRANGEMENTS: dict[str, Callable[[Shape, DType, int], Placement]] = {
    "contiguous": _dense,
    "unaligned": _dense,  # at an odd multiple of the element's size, or of the alignment that the kernel asks for
    "padded": _padded,
    "subtensor": _subtensor,
    "transposed": _in_order(lambda axes: axes[:-2] + axes[-2:][::-1]),
    "column_major": _in_order(lambda axes: axes[::-1]),
    "channels_last": _in_order(lambda axes: axes[:1] + axes[2:] + axes[1:2]),
    "stepped": _with_steps(lambda variant: 2 + variant // 4 % 2),
    "reversed": _with_steps(lambda variant: -1),
    "flipped": _with_steps(lambda variant: -1, dense_rows=True),
    "broadcast": _broadcast,
    "far": _far,
}
MIXED = tuple(name for name in ARRANGEMENTS if name not in ("broadcast", "far"))
# By the `strides` that a kernel needs.
ACCEPTED = {
    "dense": ("contiguous", "unaligned"),
    "rows": ("contiguous", "unaligned", "padded", "subtensor", "far"),
    "any": tuple(ARRANGEMENTS),
}
