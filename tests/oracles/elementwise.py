import math
import operator
from fractions import Fraction

import torch

from oracles.common import each_element, in_torch, largest_of, to_whole


def by_kind(integers, floats):
    """Python's integers are exact, but its floats raise where IEEE 754 has an answer."""
    return lambda a, *others, **attributes: (integers if a.dtype == object else floats)(a, *others, **attributes)


def mul(a, b, *, overflow, scale, rounding):
    if a.dtype != object:
        return a * b * scale
    return each_element(lambda a, b: to_whole(a * b * Fraction(scale), rounding))(a, b)


def mod(a, b, *, sign):
    def of_floats(a, b):
        if b == 0 or math.isinf(a):
            return math.nan
        return a % b if sign == "divisor" else math.fmod(a, b)

    def of_integers(a, b):
        return a - b * (math.floor if sign == "divisor" else math.trunc)(Fraction(a, b))

    return by_kind(each_element(of_integers), each_element(of_floats))(a, b)


def clip(x, *, low, high):
    def clipped(x):
        held = type(x)
        x = x if low is None else max(x, held(low))
        return x if high is None else min(x, held(high))

    return each_element(clipped)(x)


ORACLES = {
    "add": each_element(operator.add),
    "sub": each_element(operator.sub),
    "mul": mul,
    "div": by_kind(each_element(lambda a, b: math.trunc(Fraction(a, b))), in_torch(torch.div)),
    "floor_div": by_kind(each_element(operator.floordiv), in_torch(torch.floor_divide)),
    "mod": mod,
    "pow": by_kind(each_element(pow), in_torch(torch.pow)),
    "minimum": each_element(lambda a, b: -largest_of([-a, -b])),
    "maximum": each_element(lambda a, b: largest_of([a, b])),
    "squared_difference": each_element(lambda a, b: (a - b) * (a - b)),
    "absolute_difference": each_element(lambda a, b: abs(a - b)),
    "prelu": each_element(lambda x, slope: x * slope if x < 0 else x),
    "select": each_element(lambda a, b, condition: a if condition else b),
    "clip": clip,
}
