"""The steps that update a model's parameters."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load


def adamw_step(
    param: Array,
    grad: Array,
    exp_avg: Array,
    exp_avg_sq: Array,
    *,
    step: int,
    learning_rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    weight_decay: float,
) -> None:
    check(param.shape == grad.shape == exp_avg.shape == exp_avg_sq.shape, "the shapes differ")
    check(step >= 1 and 0 <= beta1 < 1 and 0 <= beta2 < 1, "the step or a beta is out of range")
    first_beta, second_beta = np.float32(beta1), np.float32(beta2)
    exp_avg[...] = first = first_beta * load(exp_avg) + (1 - first_beta) * load(grad)
    exp_avg_sq[...] = second = second_beta * load(exp_avg_sq) + (1 - second_beta) * load(grad) * load(grad)
    change = first / (1 - first_beta**step) / (np.sqrt(second / (1 - second_beta**step)) + epsilon)
    param[...] = load(param) - learning_rate * (change + weight_decay * load(param))
