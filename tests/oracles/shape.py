import math
from fractions import Fraction
from functools import partial

import numpy as np
import torch
from scipy import ndimage


def moved_by_torch(move, tensors, border=0):
    """PyTorch moves the elements' serial numbers, so that this serves every dtype. They start at 1: 0 is `border`."""
    serials = (torch.arange(sum(x.size for x in tensors)) + 1).split([x.size for x in tensors])
    places = move([each.reshape(x.shape) for each, x in zip(serials, tensors, strict=True)])
    values = np.array([border, *(value for x in tensors for value in x.flat)], tensors[0].dtype)

    def fetched(part):
        return values[part.numpy().ravel()].reshape(part.shape)

    return fetched(places) if torch.is_tensor(places) else [fetched(part) for part in places]


def moving(move):
    """An oracle from a PyTorch function that moves the elements of one tensor, and pads with zeros."""
    return lambda x, **attributes: moved_by_torch(lambda serials: move(serials[0], **attributes), [x])


def arange(start, limit, delta, dtype):
    if dtype.kind == "integer":
        return np.array(range(int(start), math.ceil(limit) if delta > 0 else math.floor(limit), int(delta)), object)
    count = len(np.arange(start, limit, delta))
    return np.array([float(Fraction(start) + index * Fraction(delta)) for index in range(count)])


def reshape(x, shape, allow_zero):
    return x.reshape([x.shape[axis] if size == 0 and not allow_zero else size for axis, size in enumerate(shape)])


def flatten(x, axis):
    axis = axis + x.ndim if axis < 0 else axis
    return x[None, ..., None].flatten(axis + 1).flatten(0, axis)


def split(x, axis, sizes, count):
    parts = x.split(sizes, axis) if sizes else x.chunk(count, axis)
    return [*parts, *[x.narrow(axis, 0, 0)] * (count - len(parts))]


def slice_by_onnx_rules(x, starts, ends, axes, steps):
    for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis, step = axes[place] if axes else place, steps[place] if steps else 1
        size = x.shape[axis]
        start, end = start + size if start < 0 else start, end + size if end < 0 else end
        kept = range(max(start, 0), min(end, size), step)
        if step < 0:
            kept = range(min(max(start, 0), size - 1), max(end, -1), step)
        x = x.index_select(axis, torch.tensor(kept, dtype=int))
    return x


def strided_slice(x, begin, end, strides, **masks):
    """By spelling the index out for Python."""
    items = []
    for place, (first, last, step) in enumerate(zip(begin, end, strides, strict=True)):
        on = {name.removesuffix("_mask") for name, mask in masks.items() if mask & 2**place}
        text = f"{'' if 'begin' in on else first}:{'' if 'end' in on else last}:{step}"
        items += ["..." if "ellipsis" in on else "None" if "new_axis" in on else first if "shrink_axis" in on else text]
    return np.asarray(eval(f"x[{', '.join(map(str, items)) or '...'}]", {"x": x}), x.dtype)


def pad(x, padding, axes, mode, value):
    def padded(serials):
        (y,) = serials
        for axis, before, after in zip(axes or range(y.ndim), padding[::2], padding[1::2], strict=True):
            y = torch.nn.functional.pad(y.movedim(axis, -1), (min(before, 0), min(after, 0)))
            before, after, size = max(before, 0), max(after, 0), y.shape[-1]
            if mode == "constant":
                y = torch.nn.functional.pad(y, (before, after))
            elif size:
                named = {"reflect": "mirror", "symmetric": "reflect", "edge": "nearest", "wrap": "grid-wrap"}[mode]
                places = ndimage.map_coordinates(
                    np.arange(size), [np.arange(-before, size + after)], order=0, mode=named
                )
                y = y[..., places]
            y = y.movedim(-1, axis)
        return y

    return moved_by_torch(padded, [x], int(value) if x.dtype == object and mode == "constant" else value)


ORACLES = {
    "fill": lambda shape, value: np.full(shape, value, object),
    "range": arange,
    "copy": moving(torch.clone),
    "reshape": moving(reshape),
    "flatten": moving(flatten),
    "transpose": moving(lambda x, perm: x.permute(perm)),
    "concat": lambda tensors, axis: moved_by_torch(partial(torch.cat, dim=axis), tensors),
    "split": moving(split),
    "stack": lambda tensors, axis: moved_by_torch(partial(torch.stack, dim=axis), tensors),
    "unstack": moving(lambda x, axis: x.unbind(axis)),
    "slice": moving(slice_by_onnx_rules),
    "strided_slice": strided_slice,
    "pad": pad,
    "tile": moving(lambda x, repeats: x.repeat(repeats)),
    "reverse": moving(lambda x, axes: x.flip(axes)),
    "broadcast_to": moving(lambda x, shape: torch.broadcast_tensors(x, torch.empty(shape))[0]),
    "shape": lambda x, start, end: np.array(torch.empty(x.shape).size()[start:end], object),
    "rank": lambda x: torch.empty(x.shape).dim(),
}
