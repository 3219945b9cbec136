import numpy as np
import torch
import torch.nn.functional as F

from oracles.common import in_torch


def by_channel(function):
    """For a function of PyTorch's, whose channels are on axis 1."""

    def oracle(x, *vectors, layout, **attributes):
        axis = 1 if layout == "NCHW" else -1
        if not x.size:
            return x
        return np.moveaxis(in_torch(function)(np.moveaxis(x, axis, 1).copy(), *vectors, **attributes), 1, axis)

    return oracle


def batch_norm(x, mean, variance, scale=None, bias=None, *, epsilon, low, high):
    y = torch.batch_norm(x, scale, bias, mean, variance, False, 0, epsilon, False)
    return y if low is high is None else y.clamp(low, high)


def group_norm(x, scale, bias, *, groups, epsilon):
    return torch.group_norm(x, groups, scale, bias, epsilon)


def mean_stddev_norm(x, *, axes, epsilon):
    last = tuple(range(-len(axes), 0))
    moved = x.movedim(axes, last)
    return F.layer_norm(moved, moved.shape[last[0] :], eps=epsilon).movedim(last, axes)


def local_response_norm(x, *, size, alpha, beta, kappa, scaled, region):
    if region == "plane":
        squares = F.pad(x * x, [(size - 1) // 2, size // 2] * 2).flatten(0, -3)
        means = F.avg_pool2d(squares, size, 1).reshape(x.shape)
        return x / (kappa + alpha * (1 if scaled else size * size) * means) ** beta
    axis = 1 if region == "channels" else -1
    flipped = x.movedim(axis, 1).flip(1)[..., None]  # PyTorch's even window reaches further down
    y = F.local_response_norm(flipped, size, alpha * (1 if scaled else size), beta, kappa)
    return y[..., 0].flip(1).movedim(1, axis)


ORACLES = {
    "batch_norm": by_channel(batch_norm),
    "layer_norm": in_torch(lambda x, scale, bias, epsilon, **_: F.layer_norm(x, scale.shape, scale, bias, epsilon)),
    "rms_norm": in_torch(lambda x, scale, epsilon, **_: F.rms_norm(x, scale.shape, scale, epsilon)),
    "instance_norm": by_channel(lambda x, scale, bias, epsilon: torch.group_norm(x, len(scale), scale, bias, epsilon)),
    "group_norm": by_channel(group_norm),
    "mean_stddev_norm": in_torch(mean_stddev_norm),
    "l2_normalize": in_torch(lambda x, axis, epsilon: F.normalize(x, 2, axis, epsilon**0.5)),
    "local_response_norm": by_channel(local_response_norm),
}
