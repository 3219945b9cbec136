import torch
import torch.nn.functional as F

from oracles.common import each_element, in_torch


def torch_gelu(x, *, approximate):
    # PyTorch's own overflows in `x * (1 + erf)` at the top of the range, and gives NaN for infinity.
    return torch.where(x > 1e100, x, F.gelu(x, approximate=approximate))


ORACLES = {
    "relu": each_element(lambda x: 0 if x < 0 else x),
    "sigmoid": in_torch(torch.sigmoid),
    "tanh": in_torch(lambda x, alpha, beta: alpha * torch.tanh(beta * x)),
    "leaky_relu": in_torch(lambda x, alpha: F.leaky_relu(x, alpha)),
    "elu": in_torch(F.elu),
    "softplus": in_torch(lambda x: F.softplus(x, threshold=50)),
    "silu": in_torch(lambda x, alpha: F.silu(x) if alpha == 1 else x * torch.sigmoid(alpha * x)),
    "mish": in_torch(F.mish),
    "hard_sigmoid": in_torch(lambda x, alpha, beta: F.hardtanh(alpha * x + beta, 0, 1)),
    "hard_swish": in_torch(F.hardswish),
    "linear": in_torch(lambda x, alpha, beta: alpha * x + beta),
    "log_softmax": in_torch(lambda x, axis, beta: torch.log_softmax(beta * x, axis)),
    "gelu": in_torch(torch_gelu),
    "softmax": in_torch(lambda x, axis, beta: torch.softmax(beta * x, axis)),
}
