"""Data movement: views of the input, and movement.cl for what no view can do."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from kernelproof.core.dtypes import MAX_RANK, Shape
from kernelproof.targets.bundled.opencl_kernels.elements import broadcast, unary
from kernelproof.targets.bundled.opencl_kernels.launching import Tensor, check, each_element, vector

__all__ = [
    *("copy", "fill", "shape", "reshape", "flatten", "transpose", "broadcast_to", "concat", "slice_", "pad", "gather"),
    "select",
]

PAD_MODES = ["constant", "edge", "wrap", "reflect", "symmetric"]  # as in movement.cl


def copy(x: Tensor, *, out: Tensor) -> None:
    out.expect(*x.shape)
    unary("none", x, out)


def fill(*, shape: Shape, value: float, dtype: Any, out: Tensor) -> None:
    out.expect(*shape)
    each_element("fill", out.size, out, out.scalar(value))


def shape(x: Tensor, *, start: int, end: int | None, dtype: Any, out: Tensor) -> None:
    copy(Tensor(np.array(x.shape[start:end], np.int64)), out=out)


def reshape(x: Tensor, *, shape: Shape, allow_zero: bool, out: Tensor) -> None:
    check(min(shape, default=0) >= -1, "no size can be below -1")
    sizes = [size if size or allow_zero else x.extent(axis) for axis, size in enumerate(shape)]
    out.expect(*np.broadcast_to(0, x.size).reshape(sizes).shape)
    unary("none", x, out)


def flatten(x: Tensor, *, axis: int, out: Tensor) -> None:
    check(abs(axis) <= len(x.shape), "the axis is outside the shape")
    out.expect(prod(x.shape[:axis]), prod(x.shape[axis:]))
    unary("none", x, out)


def transpose(x: Tensor, *, perm: Shape, out: Tensor) -> None:
    copy(x.view(lambda array: array.transpose(perm)), out=out)


def broadcast_to(x: Tensor, *, shape: Shape, out: Tensor) -> None:
    copy(x.spread(np.broadcast_shapes(x.shape, shape)), out=out)


def concat(tensors: Sequence[Tensor], *, axis: int, out: Tensor) -> None:
    (axis,), start = out.axes(axis), 0
    check(sum(x.extent(axis) for x in tensors) == out.shape[axis], "the parts do not add up to the output")
    for x in tensors:
        copy(x, out=out.part({axis: slice(start, start := start + x.shape[axis])}))


def slice_(x: Tensor, *, starts: Shape, ends: Shape, axes: Shape, steps: Shape, out: Tensor) -> None:
    parts = zip(x.axes(*axes or range(len(starts))), starts, ends, steps or [1] * len(starts), strict=True)
    copy(x.part({axis: slice(max(start, -x.shape[axis]), end, step) for axis, start, end, step in parts}), out=out)


def pad(x: Tensor, *, padding: Shape, axes: Shape, mode: str, value: float, out: Tensor) -> None:
    sizes, leads = list(x.shape), [0] * MAX_RANK
    for axis, before, after in zip(x.axes(*axes or range(len(sizes))), padding[::2], padding[1::2], strict=True):
        start, stop = max(-before, 0), sizes[axis] + min(after, 0)
        sizes[axis], leads[axis] = sizes[axis] + before + after, max(before, 0)
        check(start <= stop, "more is cropped than there is")
        check(start < stop or mode == "constant" or not sizes[axis], "an empty axis has nothing to repeat")
        x = x.part({axis: slice(start, stop)})
    out.expect(*sizes)
    filler = x.scalar(value if mode == "constant" and sizes else 0)
    each_element("pad", out.size, x, out, vector(tuple(leads)), PAD_MODES.index(mode), filler)


def check_indices(indices: Tensor, low: int, end: int) -> None:
    check(not indices.size or low <= int(indices.array.min()) <= int(indices.array.max()) < end, "an index is outside")


def gather(x: Tensor, indices: Tensor, *, axis: int, batch_dims: int, index_range: str, out: Tensor) -> None:
    (axis,), length = x.axes(axis), x.extent(axis)
    check(0 <= batch_dims <= axis and x.shape[:batch_dims] == indices.shape[:batch_dims], "the batch axes differ")
    out.expect(*x.shape[:axis], *indices.shape[batch_dims:], *x.shape[axis + 1 :])
    if index_range != "any" or not length:
        check_indices(indices, -length * (index_range == "signed"), length)
    sizes = prod(x.shape[batch_dims:axis]), length, prod(indices.shape[batch_dims:]), prod(x.shape[axis + 1 :])
    each_element("gather", out.size, x, indices, out, *map(np.int64, sizes), index_range == "signed")


def select(a: Tensor, b: Tensor, condition: Tensor, *, out: Tensor) -> None:
    each_element("choose", out.size, *broadcast(out, a, b, condition), out)
