import cmath
import math

import numpy as np
import torch
from scipy.stats import rankdata

from oracles.common import each_element, in_torch


def threshold(x, *, level, upper, true_value, false_value):
    return each_element(lambda x: true_value if (x > level if upper is None else level <= x <= upper) else false_value)(
        x
    )


def histogram(x, *, bins, start, stop):
    # Half a step of `1 / bins` keeps every pixel off the edges.
    return np.histogram(x.astype(float) + 0.5 / bins, bins, (start, stop))[0]


def equalize_histogram(x):
    ranks = rankdata(x.astype(float), "max").reshape(x.shape)
    return (ranks - ranks.min()) * 255 / np.ptp(ranks) if np.ptp(ranks) else x


def phase(dx, dy):
    turns = np.asarray(each_element(lambda x, y: cmath.phase(complex(x, y)) / math.tau)(dx, dy), float)
    return np.asarray((turns * 256 + 0.5) % 256 - 0.5)


ORACLES = {
    "threshold": threshold,
    "table_lookup": lambda x, table: each_element(lambda value: table[value + 32768 * (len(table) > 256)])(x),
    "histogram": histogram,
    "equalize_histogram": equalize_histogram,
    "integral_image": in_torch(lambda x: x.cumsum(-2).cumsum(-1)),
    "magnitude": in_torch(lambda dx, dy, norm: torch.hypot(dx, dy) if norm == "l2" else dx.abs() + dy.abs()),
    "phase": phase,
}
