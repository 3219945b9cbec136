import itertools
import math
from functools import partial

import numpy as np
import torch

from oracles.common import each_row, largest_of


def top_k(x, *, k, axis, largest):
    def best(row):
        return sorted(range(len(row)), key=row.__getitem__, reverse=largest)[:k]

    indices = np.moveaxis(each_row(best, x, [axis], width=k), -1, axis)
    return np.take_along_axis(x, indices.astype(int), axis), indices


def index_of(extreme, x, *, axis, keepdims, ties):
    def index(row):
        return extreme(range(len(row))[:: 1 if ties == "first" else -1], key=row.__getitem__)

    return each_row(index, x, [axis], keepdims)


def cumsum(x, *, axis, exclusive, reverse):
    def running(row):
        order = -1 if reverse else 1
        sums = list(itertools.accumulate(row[::order], initial=0))
        return (sums[:-1] if exclusive else sums[1:])[::order]

    return np.moveaxis(each_row(running, x, [axis], width=x.shape[axis]), -1, axis)


def mean_stddev(x, *, axes, keepdims, correction):
    values = torch.tensor(x.astype(float))
    deviation = (
        torch.std(values, axes, correction=correction, keepdim=keepdims) if x.size else values.sum(axes, keepdims)
    )
    return values.mean(axes, keepdims).numpy(), deviation.numpy()


ORACLES = {
    "reduce_sum": partial(each_row, sum),
    "reduce_mean": partial(each_row, lambda row: sum(row) / len(row)),
    "reduce_prod": partial(each_row, math.prod),
    "reduce_sum_square": partial(each_row, lambda row: sum(x * x for x in row)),
    "reduce_max": partial(each_row, largest_of),
    "reduce_min": partial(each_row, lambda row: -largest_of([-x for x in row])),
    "reduce_any": partial(each_row, any),
    "reduce_all": partial(each_row, all),
    "argmax": partial(index_of, max),
    "argmin": partial(index_of, min),
    "cumsum": cumsum,
    "mean_stddev": mean_stddev,
    "top_k": top_k,
}
