import math

import numpy as np
import torch

from oracles.common import each_element, to_whole


def cast(x, *, dtype, overflow, rounding):
    if dtype.kind == "integer":
        return each_element(lambda x: 0 if math.isnan(x) else to_whole(min(max(x, -(2**70)), 2**70), rounding))(x)
    if dtype.name.startswith("float8") and overflow == "saturate":
        largest = torch.finfo(getattr(torch, dtype.name)).max
        return x.astype(float).clip(-largest, largest)
    return np.asarray(x != 0) if dtype.kind == "bool" else x


def fake_quantize(x, scale, zero_point=None, *, low, high, axis, block_size, rounding, grid):
    y = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        if block_size:
            at = tuple(each // block_size if place == axis % x.ndim else each for place, each in enumerate(index))
        else:
            at = index[axis] if scale.ndim else ()
        offset, steps = 0 if zero_point is None else zero_point[at], np.nan_to_num(x[index] / scale[at])
        if grid == "integer":
            y[index] = (min(max(to_whole(steps, rounding) + offset, low), high) - offset) * scale[at]
        else:
            limits = torch.finfo(getattr(torch, grid))
            y[index] = torch.tensor(steps).clamp(limits.min, limits.max).to(getattr(torch, grid)).item() * scale[at]
    return y


def dynamic_quantize(x):
    least, most = np.nan_to_num([min(0, *x.flat), max(0, *x.flat)]).tolist()
    scale = (most - least) / 255 or 1
    zero_point = round(-least / scale)
    return np.rint(x / scale) + zero_point, np.float64(scale), zero_point


ORACLES = {
    "cast": cast,
    "quantize": lambda x: x,
    "dequantize": lambda x: x,
    "requantize": lambda x: x,
    "fake_quantize": fake_quantize,
    "dynamic_quantize": dynamic_quantize,
}
