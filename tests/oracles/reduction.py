from functools import partial

import numpy as np

from oracles.common import each_row, largest_of


def top_k(x, *, k, axis, largest):
    def best(row):
        return sorted(range(len(row)), key=row.__getitem__, reverse=largest)[:k]

    indices = np.moveaxis(each_row(best, x, [axis], width=k), -1, axis)
    return np.take_along_axis(x, indices.astype(int), axis), indices


ORACLES = {
    "reduce_sum": partial(each_row, sum),
    "reduce_max": partial(each_row, largest_of),
    "argmax": lambda x, axis: each_row(lambda row: row.index(max(row)), x, [axis]),
    "top_k": top_k,
}
