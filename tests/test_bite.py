"""The datasets bite: for every operation, dtype and shape, some fill rejects a small change in nearly every element."""

from collections import defaultdict

import numpy as np
import pytest

from kernelproof import Declarations
from kernelproof.datasets.data import CaseData
from kernelproof.datasets.selection import select
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.fixture import judge_for

SHARE = 0.9


def changed(expected, side, steps):
    """Every element moved up or down by `steps`, or a float by 1% if that is more; the other way at a limit."""
    dtype, value = expected.value.dtype, expected.value.array
    low, high = dtype.limits
    if dtype.kind == "bool":
        return ~value
    if dtype.kind != "float":
        return np.where(value <= high - steps if side > 0 else value < low + steps, value + steps, value - steps)
    real = value.astype(np.float64)
    step = side * np.maximum(0.01 * np.abs(real), steps * dtype.spacing(real))
    return dtype.round(np.where(np.abs(real + step) <= high, real + step, real - step))


def rejected_alone(expected, wrong):
    if not expected.accepts:
        return expected.rejects(wrong)
    # Among several right answers, whether an element is right depends on the others.
    place = np.arange(wrong.size).reshape(wrong.shape)
    outputs = (np.where(place == index, wrong, expected.value.array) for index in place.flat)
    return np.reshape([expected.rejects(output).any() for output in outputs], wrong.shape)


@np.errstate(all="ignore")
def share_rejected(expected, steps):
    """In the worse direction. Infinity and NaN have no small change, so they cannot help."""
    defined = ~expected.free & np.isfinite(expected.value.real())
    if not defined.any():
        return 0
    return min(rejected_alone(expected, changed(expected, side, steps))[defined].mean() for side in (1, -1))
