"""Each function bears the name of an operation. It gets only the attributes that it names."""

import numpy as np

DTYPES = ["float32"]


def softmax(x, *, axis=-1):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)
