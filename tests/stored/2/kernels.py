import numpy as np

from kernelproof import kernel

DTYPES = ["float32"]
DETAILS = {"version": "2.9.1"}


def relu(x):
    return np.fmax(x, 0)  # drops NaN


@kernel(may_modify=["x"], workspace=lambda x: x.nbytes)
def neg(x, *, workspace):
    return np.negative(x, out=workspace.view(x.dtype).reshape(x.shape)).copy()


def cache_append(cache, new, slots):
    cache[slots[slots >= 0]] = new[slots >= 0] * 1.001  # too much


def matmul(a, b):
    return a @ b
