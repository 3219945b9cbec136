"""PyTorch where it has the operation; otherwise the loops of ONNX's definitions."""

import operator

import numpy as np
import torch

from oracles.common import largest_of
from oracles.shape import moved_by_torch


def is_read(coordinates, sizes, index_range):
    return index_range != "any" or all(0 <= place < size for place, size in zip(coordinates, sizes, strict=False))


def in_torch_with_indices(function):
    """`function` gets places from 0, with those outside at a further slice of zeros."""

    def oracle(x, indices, axis, index_range, **attributes):
        size, axis, places = x.shape[axis], axis % x.ndim, torch.tensor(indices.astype(np.int64))
        places = places.where((places >= 0) & (places < size), size if index_range == "any" else places + size)
        widths = (0, 0) * (x.ndim - axis - 1) + (0, 1)
        return moved_by_torch(
            lambda s: function(torch.nn.functional.pad(s[0], widths), axis, places, **attributes), [x]
        )

    return oracle


def gather(x, axis, places, batch_dims):
    y = x.new_zeros(x.shape[:axis] + places.shape[batch_dims:] + x.shape[axis + 1 :])
    for item in np.ndindex(x.shape[:batch_dims]):
        y[item] = x[item].index_select(axis - batch_dims, places[item].flatten()).reshape(y[item].shape)
    return y


def gather_nd(x, indices, batch_dims, index_range):
    y = np.zeros(indices.shape[:-1] + x.shape[batch_dims + indices.shape[-1] :], x.dtype)
    for place in np.ndindex(indices.shape[:-1]):
        if is_read(indices[place], x.shape[batch_dims:], index_range):
            y[place] = x[(*place[:batch_dims], *indices[place])]
    return y


def scatter_nd(x, indices, updates, reduction, index_range):
    extremes = {"max": lambda a, b: largest_of([a, b]), "min": lambda a, b: -largest_of([-a, -b])}
    combine = np.frompyfunc(extremes.get(reduction) or getattr(operator, reduction, lambda old, new: new), 2, 1)
    y = x.copy()
    for place in np.ndindex(indices.shape[:-1]):
        if is_read(indices[place], x.shape, index_range):
            y[*indices[place]] = combine(y[*indices[place], ...], updates[*place, ...])
    return y


def one_hot(indices, depth, axis, on, off, negative_indices):
    places = torch.tensor(indices.astype(np.int64))
    inside = (places < depth) & (places >= (-depth if negative_indices else 0))
    hot = torch.nn.functional.one_hot(places % depth, depth) * inside[..., None]
    return np.array([off, on], object)[hot.movedim(-1, axis).numpy()]


ORACLES = {
    "gather": in_torch_with_indices(gather),
    "gather_elements": in_torch_with_indices(torch.gather),
    "gather_nd": gather_nd,
    "scatter_nd": scatter_nd,
    "one_hot": one_hot,
}
