import torch
from torch.optim.adamw import adamw

from oracles.common import in_torch


def adamw_step(param, grad, exp_avg, exp_avg_sq, *, step, learning_rate, epsilon, **rest):
    tensors = [param], [grad], [exp_avg], [exp_avg_sq], [], [torch.tensor(step - 1.0)]
    adamw(*tensors, foreach=False, amsgrad=False, maximize=False, lr=learning_rate, eps=epsilon, **rest)
    return param, exp_avg, exp_avg_sq


ORACLES = {"adamw_step": in_torch(adamw_step)}
