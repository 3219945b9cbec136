"""Ways to make an oracle."""

import math
from fractions import Fraction

import numpy as np
import torch


def in_torch(function):
    def oracle(*operands, **attributes):
        tensors = (None if each is None else torch.tensor(each.astype(float)) for each in operands)
        result = function(*tensors, **attributes)
        return [each.numpy() for each in result] if isinstance(result, tuple) else result.numpy()

    return oracle


def each_element(function):
    return lambda *operands, **_: np.frompyfunc(function, len(operands), 1)(*operands)


def each_row(function, x, axes, keepdims=False, width=None):
    """`function` of each list of the elements along `axes`. With `width`, it returns a list, on a new last axis."""
    axes = [axis % x.ndim for axis in axes]
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    outer, moved = [x.shape[axis] for axis in kept], x.transpose(kept + axes)
    results = np.array([function(moved[(*index, ...)].ravel().tolist()) for index in np.ndindex(*outer)], object)
    results = results.reshape(outer if width is None else [*outer, width])
    return np.expand_dims(results, axes) if keepdims else results


def largest_of(values):
    return math.nan if any(map(math.isnan, values)) else max(values)


def channels_first(function):
    def oracle(*operands, layout, **attributes):
        if layout == "NCHW":
            return function(*operands, **attributes)
        moved = (each if each is None or each.ndim < 3 else np.moveaxis(each, -1, 1) for each in operands)
        return np.moveaxis(function(*moved, **attributes), 1, -1)

    return oracle


def to_whole(number, rounding):
    """By Python's exact fractions."""
    number, half = Fraction(number), Fraction(1, 2)
    if rounding == "half_away":
        return math.trunc(number + (half if number > 0 else -half))
    return {"zero": math.trunc(number), "half_even": round(number), "half_up": math.floor(number + half)}[rounding]
