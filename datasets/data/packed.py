"""Packed weights. Scales are drawn first, and then the codes that bring each group closest to the fill."""

from collections.abc import Sequence
from math import prod

import numpy as np

from kernelproof.core.case import TensorSpec
from kernelproof.core.dtypes import DTYPES, Array, Shape
from kernelproof.datasets.data.chance import Random
from kernelproof.datasets.data.fills import FILLS, FillContext
from kernelproof.reference.formats import Field, Format, Parts

WIDE_BINADES = 40  # either side of 1; a product of two scales stays within float32


def _block_scales(format: Format, fill: str, random: Random, shape: Shape) -> Array:
    """Such that weights reach about 1. For `exact` they are powers of two, and for `wide` of any size, or 0."""
    reach = prod(max(np.abs(each.codes.limits)) for each in (format.elements, *format.scale[1:]))
    sizes = random.pick((0.25, 0.5, 1), shape) if fill == "exact" else random.uniform(0.25, 1, shape) / reach
    if fill == "wide":
        binades = WIDE_BINADES if format.scale_codes else 12
        by_row = random.below(2 * binades, (shape[0], 1)) - binades
        sizes = np.ldexp(sizes, by_row) * (random.below(16, shape) > 0)
    return np.asarray(sizes if format.scale_codes else sizes * random.pick((1, -1), shape))


def _write_nearest(field: Field, blocks: Array, numbers: Array) -> Array:
    """Gives the numbers as they are stored."""
    field.write(blocks, field.codes.nearest(numbers))
    return field.read(blocks)


def _write_scales(format: Format, fill: str, random: Random, blocks: Array) -> None:
    """For a format that has them inside its blocks."""
    of_block, *of_group = format.scale
    scales = unit = _write_nearest(of_block, blocks, _block_scales(format, fill, random, blocks.shape[:2])[..., None])
    for field in of_group:
        shape = (*blocks.shape[:2], field.count)
        factors = random.pick((1, 2, 3), shape) if fill == "exact" else random.uniform(*field.codes.limits, shape)
        scales = scales * _write_nearest(field, blocks, factors)
    if format.offset:
        low, high = format.elements.codes.limits
        ratios = 2 if fill == "exact" else random.uniform(0.7 * high, high, unit.shape)
        offset_unit = _write_nearest(format.offset[0], blocks, unit * ratios)
        zeros = random.uniform(low, high, scales.shape)
        _write_nearest(format.offset[1], blocks, np.nan_to_num(zeros * scales / offset_unit))


def _write_elements(format: Format, fill: str, context: FillContext, blocks: Array, parts: Parts) -> None:
    """A fill's -1 and 1 are the extremes of a group, and its whole numbers are steps."""
    codes = format.elements.codes
    if fill == "every":
        chosen = np.resize(codes.finite, context.shape)
    elif fill == "wide":
        chosen = codes.finite[context.random.below(len(codes.finite), context.shape)]
    else:
        low, high = codes.limits
        zeros = np.nan_to_num(parts.offsets / parts.scales).clip(low, high)
        wanted = np.nan_to_num(FILLS[fill].draw(context)).reshape(parts.levels.shape) * np.sign(parts.scales)
        reach = 1 if fill == "exact" else np.where(wanted > 0, high - zeros, zeros - low)
        chosen = codes.nearest(zeros + wanted * reach)
    format.elements.write(blocks, chosen.reshape(*blocks.shape[:2], format.block))


@np.errstate(all="ignore")
def packed(format: Format, fill: str, context: FillContext, others: Sequence[TensorSpec]) -> list[Array]:
    """The bytes of a matrix, and then the `others`: its scales and zero points, where those are operands."""
    data, random = np.zeros(format.shape(*context.shape), np.uint8), context.random
    drawn = []
    if format.scale:
        _write_scales(format, fill, random, format.blocks(data))
    elif format.scale_codes:
        drawn.append(format.scale_codes.nearest(_block_scales(format, fill, random, others[0].shape)))
    else:
        scales = _block_scales(format, fill, random, others[0].shape)
        drawn.append(DTYPES[others[0].dtype].round(scales).astype(np.float64))
        drawn += [random.pick(format.elements.codes.values.tolist(), each.shape) for each in others[1:]]
    _write_elements(format, fill, context, format.blocks(data), format.parts(data, *drawn))
    return [data, *drawn]
