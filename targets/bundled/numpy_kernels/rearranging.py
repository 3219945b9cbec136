"""Between batch, channels and space, by a strided copy for each place in a block."""

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, from_nhwc, moved, to_nhwc


def _phases(image: Array, block: Shape) -> list[Array]:
    """A view for each place in the block."""
    check(image.ndim == 4 and min(block) > 0 and not np.mod(image.shape[1:3], block).any(), "the block does not fit")
    return [image[:, row :: block[0], column :: block[1]] for row, column in np.ndindex(*block)]


def _woven(phases: list[Array], block: Shape) -> Array:
    batch, height, width, channels = phases[0].shape
    image = np.empty((batch, height * block[0], width * block[1], channels), phases[0].dtype)
    for view, phase in zip(_phases(image, block), phases, strict=True):
        view[...] = phase
    return image


def _zero(quant: Quants) -> int:
    return quant["x"].zero_point if quant else 0


def depth_to_space(x: Array, *, block_size: int, mode: str, layout: str, quant: Quants) -> Array:
    image, count = to_nhwc(x, layout), block_size**2
    phases = np.split(image, count, 3) if mode == "DCR" else [image[..., first::count] for first in range(count)]
    return moved(from_nhwc(_woven(phases, (block_size, block_size)), layout), "x", quant)


def space_to_depth(x: Array, *, block_size: int, mode: str, layout: str, quant: Quants) -> Array:
    y = np.stack(_phases(to_nhwc(x, layout), (block_size, block_size)), 3 if mode == "DCR" else 4)
    return moved(from_nhwc(y.reshape(*y.shape[:3], y.shape[3] * y.shape[4]), layout), "x", quant)


def reorg(x: Array, *, stride: int, layout: str, quant: Quants) -> Array:
    return space_to_depth(x, block_size=stride, mode="DCR", layout=layout, quant=quant)


def batch_to_space(x: Array, *, block: Shape, crops: Shape, layout: str, quant: Quants) -> Array:
    y = _woven(np.split(to_nhwc(x, layout), block[0] * block[1]), block)
    top, bottom, left, right = crops[0], y.shape[1] - crops[1], crops[2], y.shape[2] - crops[3]
    check(min(crops) >= 0 and top <= bottom and left <= right, "the crops do not fit")
    return moved(from_nhwc(y[:, top:bottom, left:right], layout), "x", quant)


def space_to_batch(x: Array, *, block: Shape, padding: Shape, layout: str, quant: Quants) -> Array:
    image = np.pad(to_nhwc(x, layout), np.reshape((0, 0, *padding, 0, 0), (4, 2)), constant_values=_zero(quant))
    return moved(from_nhwc(np.concatenate(_phases(image, block)), layout), "x", quant)


def channel_shuffle(x: Array, *, groups: int, layout: str, quant: Quants) -> Array:
    axis = -1 if layout == "NHWC" else 1
    check(x.ndim >= 2 and groups > 0 and x.shape[axis] % groups == 0, "groups must divide the channels")
    within, group = np.divmod(np.arange(x.shape[axis]), groups)
    return moved(x.take(group * (x.shape[axis] // groups) + within, axis), "x", quant)


def pack_blocked(
    x: Array, *, block: Shape, panels: str, group: int, transpose: bool, interleave: bool, quant: Quants
) -> Array:
    check(min(*block, group) > 0, "sizes must be positive")
    (down, row), (across, column) = map(np.divmod, np.indices(x.shape[-2:]), block)
    counts = [-(-size // each) for size, each in zip(x.shape[-2:], block, strict=True)]
    (strip, step), (strips, steps) = ((down, across), counts) if panels == "rows" else ((across, down), counts[::-1])
    (line, element), (lines, width) = ((column, row), block[::-1]) if transpose else ((row, column), block)
    line = line * group + strip % group if interleave else strip % group * lines + line
    y = np.full((*x.shape[:-2], -(-strips // group), steps * group * lines * width), _zero(quant), x.dtype)
    y[..., strip // group, (step * group * lines + line) * width + element] = x
    return moved(y, "x", quant)
