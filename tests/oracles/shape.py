from functools import partial

import numpy as np
import torch


def moved_by_torch(move, tensors):
    """PyTorch moves the elements' serial numbers, so that this serves every dtype."""
    serials = torch.arange(sum(x.size for x in tensors)).split([x.size for x in tensors])
    places = move([each.reshape(x.shape) for each, x in zip(serials, tensors, strict=True)])
    return np.array([value for x in tensors for value in x.flat], tensors[0].dtype)[places.numpy()]


ORACLES = {
    "fill": lambda shape, value: np.full(shape, value, object),
    "transpose": lambda x, perm: moved_by_torch(lambda serials: serials[0].permute(perm), [x]),
    "concat": lambda tensors, axis: moved_by_torch(partial(torch.cat, dim=axis), tensors),
}
