import numpy as np

DTYPES = ["float32"]


def relu(x):
    return np.maximum(x, 0)


def swish(x, *, beta=1.0):
    return x / (1 + np.exp(-beta * x))
