"""Moving elements between the batch, the channels and the spatial axes, and into blocks."""

from math import prod
from typing import Literal

from kernelproof.core.dtypes import Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import padded
from kernelproof.reference.algebra.window import (
    Layout,
    Pair,
    Sides,
    channel_axis,
    channels_first,
    image_parts,
    image_shape,
    in_layout,
)
from kernelproof.reference.ops.shape import moves

Mode = Literal["DCR", "CRD"]


def _divided(size: int, *factors: int) -> int:
    for factor in factors:
        require(factor > 0 and size % factor == 0, f"{factor} does not divide {size}")
        size //= factor
    return size


def _in_blocks(x: Ball, block: Pair) -> Ball:
    """(N, C, H, W) as (N, C, rows of blocks, rows in a block, columns of blocks, columns in a block)."""
    batch, channels, height, width = x.shape
    return x.reshape(batch, channels, height // block[0], block[0], width // block[1], block[1])


def _joined(blocks: Ball) -> Ball:
    batch, channels, rows, height, columns, width = blocks.shape
    return blocks.reshape(batch, channels, rows * height, columns * width)


def _spread_shape(x: Shape, block_size: int, layout: Layout) -> Shape:
    batch, channels, (height, width) = image_parts(x, layout)
    channels = _divided(channels, block_size, block_size)
    return image_shape(batch, channels, (height * block_size, width * block_size), layout)


@moves(infer=_spread_shape)
def depth_to_space(x: Ball, *, block_size: int, mode: Mode = "DCR", layout: Layout = "NCHW") -> Ball:
    """Each pixel's channels, spread over a square block. With `DCR`, as in TensorFlow, Compute Library and Arm NN, the
    place in the block is the outer part of the channel's index; with `CRD`, PyTorch's `pixel_shuffle`, the inner.

    Bound: exact.
    Known as: NEDepthToSpaceLayer | DepthToSpace | DepthToSpace
    """
    x, block = channels_first(x, layout), (block_size, block_size)
    batch, depth, *image = x.shape
    channels = depth // block_size**2
    if mode == "DCR":
        return in_layout(_joined(x.reshape(batch, *block, channels, *image).transpose(0, 3, 4, 1, 5, 2)), layout)
    return in_layout(_joined(x.reshape(batch, channels, *block, *image).transpose(0, 1, 4, 2, 5, 3)), layout)


def _deepened_shape(x: Shape, block_size: int, layout: Layout) -> Shape:
    batch, channels, image = image_parts(x, layout)
    return image_shape(batch, channels * block_size**2, tuple(_divided(size, block_size) for size in image), layout)


@moves(infer=_deepened_shape)
def space_to_depth(x: Ball, *, block_size: int, mode: Mode = "DCR", layout: Layout = "NCHW") -> Ball:
    """The inverse of `depth_to_space`. `CRD` is PyTorch's `pixel_unshuffle`.

    Bound: exact.
    Known as: NESpaceToDepthLayer | SpaceToDepth | SpaceToDepth
    """
    x = channels_first(x, layout)
    y = _in_blocks(x, (block_size, block_size)).transpose(0, *((3, 5, 1) if mode == "DCR" else (1, 3, 5)), 2, 4)
    return in_layout(y.reshape(x.shape[0], x.shape[1] * block_size**2, *y.shape[4:]), layout)


@moves(infer=lambda x, stride, layout: _deepened_shape(x, stride, layout))
def reorg(x: Ball, *, stride: int, layout: Layout = "NCHW") -> Ball:
    """YOLOv2's passthrough layer as Compute Library defines it: `space_to_depth` in the `DCR` order.

    Bound: exact.
    Known as: NEReorgLayer | - | -
    """
    return space_to_depth(x, block_size=stride, layout=layout)


def _unbatched_shape(x: Shape, block: Pair, crops: Sides, layout: Layout) -> Shape:
    batch, channels, (height, width) = image_parts(x, layout)
    image = height * block[0] - sum(crops[:2]), width * block[1] - sum(crops[2:])
    require(min(*crops, *image) >= 0, "crops cannot be negative, nor more than there is")
    return image_shape(_divided(batch, *block), channels, image, layout)


@moves(infer=_unbatched_shape)
def batch_to_space(x: Ball, *, block: Pair, crops: Sides = (0, 0, 0, 0), layout: Layout = "NCHW") -> Ball:
    """The inverse of `space_to_batch`. `crops` are taken off the top, bottom, left and right of the result.

    Bound: exact.
    Known as: NEBatchToSpaceLayer | BatchToSpaceNd | -
    """
    x = channels_first(x, layout)
    y = _joined(x.reshape(*block, x.shape[0] // prod(block), *x.shape[1:]).transpose(2, 3, 4, 0, 5, 1))
    top, bottom, left, right = crops
    return in_layout(y[:, :, top : y.shape[2] - bottom, left : y.shape[3] - right], layout)


def _batched_shape(x: Shape, block: Pair, padding: Sides, layout: Layout) -> Shape:
    batch, channels, (height, width) = image_parts(x, layout)
    require(min(padding) >= 0, "padding cannot be negative")
    image = _divided(height + sum(padding[:2]), block[0]), _divided(width + sum(padding[2:]), block[1])
    return image_shape(batch * prod(block), channels, image, layout)


@moves(infer=_batched_shape)
def space_to_batch(x: Ball, *, block: Pair, padding: Sides = (0, 0, 0, 0), layout: Layout = "NCHW") -> Ball:
    """`x` is padded with real zeros and cut into blocks. Each place in a block gives a whole batch, in row-major order.

    Bound: exact.
    Known as: NESpaceToBatchLayer | SpaceToBatchNd | -
    """
    whole = padded(channels_first(x, layout), [(0, 0), (0, 0), padding[:2], padding[2:]])
    y = _in_blocks(whole, block).transpose(3, 5, 0, 1, 2, 4)
    return in_layout(y.reshape(block[0] * block[1] * x.shape[0], *y.shape[3:]), layout)


def _shuffled_shape(x: Shape, groups: int, layout: Layout) -> Shape:
    require(len(x) >= 2, "x needs a batch and channels")
    _divided(x[channel_axis(layout)], groups)
    return x


@moves(infer=_shuffled_shape)
def channel_shuffle(x: Ball, *, groups: int, layout: Layout = "NCHW") -> Ball:
    """The first channel of each group, then the second of each, and so on.

    Bound: exact.
    Known as: NEChannelShuffleLayer | ChannelShuffle | -
    """
    x = channels_first(x, layout)
    grouped = x.reshape(x.shape[0], groups, x.shape[1] // groups, *x.shape[2:])
    return in_layout(grouped.swapaxes(1, 2).reshape(*x.shape), layout)


def _packed_shape(x: Shape, block: Pair, panels: str, group: int) -> Shape:
    require(len(x) >= 2 and min(*block, group) > 0, "x must hold matrices, and sizes must be positive")
    across, along = (-2, -1) if panels == "rows" else (-1, -2)
    thickness = group * block[across]
    length = x[along] + -x[along] % block[along]
    return (*x[:-2], -(-x[across] // thickness), thickness * length)


@moves(infer=_packed_shape)
def pack_blocked(
    x: Ball,
    *,
    block: Pair,
    panels: Literal["rows", "columns"] = "rows",
    group: int = 1,
    transpose: bool = False,
    interleave: bool = False,
) -> Ball:
    """Matrices, padded with real zeros and cut into blocks, with a row of the output for each panel: a strip of rows or
    of columns that is `group` blocks thick. Along a panel, each `group` blocks are stored in turn or, with
    `interleave`, a line of each at a time. A block's lines are its rows or, with `transpose`, its columns.
    Compute Library's `Interleave4x4` is `block=(4, 1)`, its `Transpose1xW` is `block=(1, W), panels="columns"`, and
    `group` is the `v0` and `h0` of its reshaped GEMM operands.

    Bound: exact.
    Known as: NEGEMMInterleave4x4 (removed in 21.02) | - | -
    """
    if panels == "columns":
        x, block, transpose = x.mT, block[::-1], not transpose
    *batch, rows, columns = x.shape
    thickness = group * block[0]
    x = padded(x, [*((0, 0) for _ in batch), (0, -rows % thickness), (0, -columns % block[1])])
    count, length = x.shape[-2] // thickness, x.shape[-1]
    blocks = x.reshape(*batch, count, group, block[0], length // block[1], block[1])
    line, element = (-1, -3) if transpose else (-3, -1)
    order = (line, -4) if interleave else (-4, line)
    return blocks.transpose(*range(len(batch) + 1), -2, *order, element).reshape(*batch, count, thickness * length)
