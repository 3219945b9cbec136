import numpy as np

DTYPES = ["float32"]


def relu(x):
    return np.fmax(x, 0)  # drops NaN


def neg(x):
    return -x
