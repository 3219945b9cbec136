"""The ways in which a case can ask for a tensor to lie in memory."""

from collections.abc import Callable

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


def _transposed(shape: Shape, dtype: DType, variant: int) -> Placement:
    axes = list(range(len(shape)))
    orders = axes[::-1], axes[:-2] + axes[-2:][::-1], axes[1:] + axes[:1]
    return TensorInfo(shape, dtype, order=orders[variant % 3])


def _with_steps(step: Callable[[int], int]) -> Callable[[Shape, DType, int], Placement]:
    """Steps along the last axis and one other, along that other alone, or along the last alone."""

    def arrange(shape: Shape, dtype: DType, variant: int) -> Placement:
        last = len(shape) - 1
        other = variant // 3 % max(last, 1)
        axes = ({last, other}, {last, other}, {other}, {last})[variant % 4]
        return TensorInfo(shape, dtype, steps=[step(variant) if axis in axes else 1 for axis in range(len(shape))])

    return arrange


# `variant` differs between cases and between the operands of one, so that no two need share their strides.
ARRANGEMENTS: dict[str, Callable[[Shape, DType, int], Placement]] = {
    "contiguous": lambda shape, dtype, variant: TensorInfo(shape, dtype),
    "padded": _padded,
    "subtensor": _subtensor,
    "transposed": _transposed,
    "stepped": _with_steps(lambda variant: 2 + variant // 4 % 2),
    "reversed": _with_steps(lambda variant: -1),
}
STRIDED = tuple(ARRANGEMENTS)[1:]
