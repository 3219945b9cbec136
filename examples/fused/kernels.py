from scipy.special import ndtr

DTYPES = ["float32"]


def dense_gelu(x, w, bias):
    y = x @ w + bias
    return y * ndtr(y)
