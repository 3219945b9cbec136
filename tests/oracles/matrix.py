import numpy as np
import torch
import torch.nn.functional as F

from oracles.common import in_torch
from oracles.convolution import activated


def torch_gemm(a, b, c, *, alpha, beta, transpose_a, transpose_b):
    c, beta = (a.new_zeros(()), 0) if c is None else (c, beta)
    return torch.addmm(c, a.T if transpose_a else a, b.T if transpose_b else b, alpha=alpha, beta=beta)


def dense(x, w, bias, *, weights, flatten):
    w = w if weights == "NK" else w.T
    return F.linear(x.reshape(-1, w.shape[1]) if flatten else x, w, bias)


def integer_product(*operands):
    a, b, left, right = (torch.tensor(0 if each is None else each.astype(np.int64)) for each in operands)
    return ((a - (left[:, None] if left.ndim == 1 else left)) @ (b - right)).numpy().astype(object)


def packed_product(a, b, scales, zero_points, bias, *, bits, block_size):
    def field(row, index):
        return int.from_bytes(bytes(row.flat), "little") >> index * bits & 2**bits - 1

    w = np.zeros((len(b), a.shape[-1]))
    for n, block in np.ndindex(scales.shape):
        middle = 2**bits // 2 if zero_points is None else field(zero_points[n], block)
        part = w[n, block * block_size :][:block_size]
        part[:] = [(field(b[n, block], index) - middle) * scales[n, block] for index in range(len(part))]
    return in_torch(F.linear)(a, w, bias)


def grouped_product(a, w, offsets):
    parts = a.tensor_split(offsets[1:-1].long())
    return torch.cat([F.linear(rows, weights) for rows, weights in zip(parts, w, strict=True)])


ORACLES = {
    "matmul": in_torch(torch.matmul),
    "gemm": in_torch(torch_gemm),
    "fully_connected": in_torch(activated(dense)),
    "matmul_integer": integer_product,
    "matmul_block_quantized": packed_product,
    "matmul_grouped": in_torch(grouped_product),
}
