import numpy as np
from scipy import ndimage
from scipy.special import binom


def outside(border, constant):
    return {"mode": "constant" if border == "constant" else "nearest", "cval": constant}


def filter2d(x, kernel, *, divisor=1, rounding="nearest", **border):
    weights = np.reshape(kernel, (1,) * (x.ndim - 2) + np.shape(kernel)).astype(float)
    y = ndimage.correlate(x.astype(float), weights, **outside(**border)) / divisor
    return np.trunc(y) if rounding == "truncate" else y


def pascal(size):
    return binom(size - 1, np.arange(size))


def gradient(x, smooth, slope, axis, **border):
    return filter2d(x, np.outer(smooth, slope) if axis == "x" else np.outer(slope, smooth), **border)


def ranked(function):
    return lambda x, size, **border: function(x.astype(float), (1,) * (x.ndim - 2) + size, **outside(**border))


def gaussian_filter(x, size, **how):
    return filter2d(x, np.outer(*map(pascal, size)), divisor=2 ** (sum(size) - 2), **how)


ORACLES = {
    "filter2d": filter2d,
    "box_filter": lambda x, size, **how: filter2d(x, np.ones(size), divisor=np.prod(size), **how),
    "gaussian_filter": gaussian_filter,
    "sobel": lambda x, size, **how: gradient(x, pascal(size), np.convolve(pascal(size - 2), [-1, 0, 1]), **how),
    "scharr": lambda x, **how: gradient(x, [3, 10, 3], [-1, 0, 1], **how),
    "median_filter": ranked(ndimage.median_filter),
    "dilate": ranked(ndimage.maximum_filter),
    "erode": ranked(ndimage.minimum_filter),
}
