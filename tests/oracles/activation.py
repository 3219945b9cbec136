import torch
import torch.nn.functional as F

from oracles.common import each_element, in_torch


def torch_layer_norm(x, scale, bias, *, epsilon):
    return F.layer_norm(x, scale.shape, scale, bias, epsilon)


def torch_gelu(x, *, approximate):
    # PyTorch's own overflows in `x * (1 + erf)` at the top of the range, and gives NaN for infinity.
    return torch.where(x > 1e100, x, F.gelu(x, approximate=approximate))


ORACLES = {
    "relu": each_element(lambda x: 0 if x < 0 else x),
    "sigmoid": in_torch(torch.sigmoid),
    "tanh": in_torch(torch.tanh),
    "gelu": in_torch(torch_gelu),
    "softmax": in_torch(lambda x, axis, beta: torch.softmax(beta * x, axis)),
    "layer_norm": in_torch(torch_layer_norm),
}
