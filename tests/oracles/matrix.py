import torch

from oracles.common import in_torch


def torch_gemm(a, b, c, *, alpha, beta, transpose_a, transpose_b):
    c, beta = (a.new_zeros(()), 0) if c is None else (c, beta)
    return torch.addmm(c, a.T if transpose_a else a, b.T if transpose_b else b, alpha=alpha, beta=beta)


ORACLES = {
    "matmul": in_torch(torch.matmul),
    "gemm": in_torch(torch_gemm),
}
