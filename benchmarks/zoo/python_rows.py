"""Softmax, normalization and reductions in NumPy."""

import numpy as np

from .common import FLOATS, VALIDATES, as_rows, check, wide
from .specimens import Collection, fault, right

ZOO = Collection("python")


def _online(on, scores):
    """The maximum and the sum of exponentials, in one pass over blocks."""
    peak, total = np.float32(-np.inf), np.float32(0)
    for start in range(0, scores.shape[-1], 64):
        block = scores[..., start : start + 64]
        higher = np.maximum(peak, block.max(-1, keepdims=True))
        shift = higher if on.masked_first_block else np.where(higher == -np.inf, 0, higher)
        kept = 1 if on.tail_not_rescaled and block.shape[-1] < 64 else np.exp(peak - shift)
        peak, total = higher, total * kept + np.exp(block - shift).sum(-1, keepdims=True)
        if on.masked_block_resets:
            total = np.where((block == -np.inf).all(-1, keepdims=True), 0, total)
    return peak, total


@ZOO.family(
    "softmax",
    FLOATS,
    right("online", "finds the maximum and the sum in one pass"),
    right("base_two", "uses exp2, and the reciprocal of the sum"),
    right("validating", "checks its axis", VALIDATES),
    fault("no_maximum", "range", "does not subtract the maximum"),
    fault("global_maximum", "range", "subtracts the maximum of the whole tensor"),
    fault("maximum_from_zero", "start", "starts the maximum at 0"),
    fault("maximum_skips_tail", "tails", "takes the maximum over whole vectors of 16 only"),
    fault("beta_on_last_axis", "ignored", "applies beta only along the last axis"),
    fault("masked_first_block", "masks", "computes -inf minus -inf in a leading masked block", "online"),
    fault("masked_block_resets", "masks", "forgets its sum at a masked block", "online"),
    fault("clamped_scores", "masks", "clamps exponents at -30, so masked elements get weight"),
    fault("tail_not_rescaled", "tails", "does not rescale its sum for a last, partial block", "online"),
    fault("narrow_sum", "accumulators", "sums in the storage type"),
    fault("axis_wraps", "validation", "takes any axis modulo the rank", "validating"),
)
def softmax(on, x, *, axis, beta):
    """three passes"""
    if on.axis_wraps:
        axis %= x.ndim
    check(-x.ndim <= axis < x.ndim and x.shape[axis], "no such axis, or an empty one")
    if on.beta_on_last_axis and axis not in (-1, x.ndim - 1):
        beta = 1
    scores = wide(np.moveaxis(x, axis, -1)) * beta
    n = scores.shape[-1]
    seen = scores[..., : n - n % 16] if on.maximum_skips_tail and n > 16 else scores
    peak = seen.max(None if on.global_maximum else -1, keepdims=True, initial=0 if on.maximum_from_zero else -np.inf)
    if on.online:
        peak, total = _online(on, scores)
    scores = scores if on.no_maximum else scores - peak
    scores = np.maximum(scores, -30) if on.clamped_scores else scores
    weights = np.exp2(scores * np.float32(np.log2(np.e))) if on.base_two else np.exp(scores)
    if on.narrow_sum:
        total = wide(weights.astype(x.dtype).cumsum(-1)[..., -1:])
    elif not on.online:
        total = weights.sum(-1, keepdims=True)
    return np.moveaxis(weights * (1 / total) if on.base_two else weights / total, -1, axis).astype(x.dtype)


@ZOO.family(
    "layer_norm",
    FLOATS,
    right("folded", "folds the mean and deviation into x * a + b"),
    fault("one_pass", "cancellation", "takes the variance as E[x^2] - E[x]^2"),
    fault("one_pass_when_long", "cancellation", "takes a one-pass variance, clamped at 0, on rows over 256"),
    fault("narrow_mean", "cancellation", "stores the mean in the storage type"),
    fault("narrow_squares", "range", "squares in the storage type"),
    fault("epsilon_as_floor", "ignored", "takes the larger of variance and epsilon, not their sum"),
    fault("fixed_epsilon", "ignored", "always uses an epsilon of 1e-5"),
    fault("unbiased_when_long", "size", "divides by n - 1 on rows of 1024 and more"),
    fault("padded_variance", "tails", "counts the zeros that fill the last vector of 8 in the variance"),
)
def layer_norm(on, x, scale, bias, *, epsilon):
    """two passes"""
    rows, n = wide(x), x.shape[-1]
    mean = rows.mean(-1, keepdims=True)
    mean = wide(mean.astype(x.dtype)) if on.narrow_mean else mean
    squares = np.square(rows - mean)
    total = wide(squares.astype(x.dtype) if on.narrow_squares and x.dtype == np.float16 else squares)
    total = total.sum(-1, keepdims=True)
    if on.padded_variance and n > 8:
        total += -n % 8 * mean * mean
    variance = total / (n - (on.unbiased_when_long and n >= 1024))
    if on.one_pass or (on.one_pass_when_long and n > 256):
        variance = np.square(rows).mean(-1, keepdims=True) - mean * mean
        variance = variance if on.one_pass else np.maximum(variance, 0)
    epsilon = 1e-5 if on.fixed_epsilon else epsilon
    gain = wide(scale) / np.sqrt(np.maximum(variance, epsilon) if on.epsilon_as_floor else variance + epsilon)
    y = rows * gain + (wide(bias) - mean * gain) if on.folded else (rows - mean) * gain + wide(bias)
    return y.astype(x.dtype)


def _reduced(values, x, axes, keepdims):
    axes = [axis % x.ndim for axis in axes]
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape) if keepdims or axis not in axes]
    return values.astype(x.dtype).reshape(shape)


@ZOO.family(
    "reduce_sum",
    f"{FLOATS} int64",
    right("sequential", "sums from the last element to the first"),
    fault("bfloat16_sum", "accumulators", "sums bfloat16 in bfloat16 along an outer axis"),
    fault("through_float64", "accumulators", "sums int64 in float64"),
    fault("memory_order", "strides", "walks a transposed input as if it were in C order"),
    fault("empty_axis", "empty", "starts from the first element, which an empty axis lacks", "sequential"),
)
def reduce_sum(on, x, *, axes, keepdims):
    """sums pairwise"""
    rows = as_rows(x.ravel("K").reshape(x.shape) if on.memory_order else x, axes)
    if x.dtype == np.int64:
        rows = rows.astype(np.float64) if on.through_float64 else rows
    elif not (on.bfloat16_sum and x.dtype.name == "bfloat16" and not {-1, x.ndim - 1} & {*axes}):
        rows = wide(rows)
    sequential = on.sequential and (rows.size or on.empty_axis)
    return _reduced(rows[:, ::-1].cumsum(1)[:, -1] if sequential else rows.sum(1), x, axes, keepdims)


@ZOO.family(
    "reduce_max",
    "float32 int8 uint32",
    fault("from_tiny", "start", "starts at the smallest positive float, as FLT_MIN does"),
    fault("signed_compare", "range", "compares uint32 as int32"),
    fault("tail_drops_nan", "lanes", "drops a NaN that lies after the last whole vector"),
    fault("keepdims_with_all", "attributes", "ignores keepdims when it reduces all of several axes"),
)
def reduce_max(on, x, *, axes, keepdims):
    """takes the maximum of each row"""
    rows = as_rows(x, axes)
    if on.signed_compare and x.dtype == np.uint32:
        rows = rows.astype(np.int32)
    body = rows.shape[1] // 8 * 8
    best = rows.max(1)
    if on.tail_drops_nan and 0 < body < rows.shape[1]:
        head = rows[:, :body].max(1)
        best = np.maximum(head, np.fmax(head, np.fmax.reduce(rows[:, body:], 1)))
    if on.from_tiny and x.dtype == np.float32:
        best = np.maximum(best, np.finfo(np.float32).tiny)
    return _reduced(best, x, axes, keepdims and not (on.keepdims_with_all and len(axes) == x.ndim > 1))


@ZOO.family(
    "argmax",
    "float32 int8 int64",
    fault("later_block", "ties", "lets a later block of 256 win a tie"),
    fault("index_16", "ties", "keeps indices in 16 bits"),
    fault("index_as_wide_as_data", "ties", "keeps the indices of int8 data in 8 bits, along an outer axis"),
    fault("float_keys", "range", "compares int64 as float64"),
)
def argmax(on, x, *, axis):
    """the best of each block, then the best block"""
    rows = np.moveaxis(x.astype(np.float64) if on.float_keys else x, axis, -1)
    starts = range(0, rows.shape[-1], 256)
    winners = np.stack([start + rows[..., start : start + 256].argmax(-1) for start in starts], -1)
    winners = winners[..., ::-1] if on.later_block else winners
    index = np.take_along_axis(winners, np.take_along_axis(rows, winners, -1).argmax(-1, keepdims=True), -1)[..., 0]
    if on.index_as_wide_as_data and x.itemsize == 1 and axis not in (-1, x.ndim - 1):
        index = index.astype(np.uint8)
    return (index.astype(np.uint16) if on.index_16 else index).astype(np.int64)


@ZOO.family(
    "top_k",
    "float32 int8",
    right("last_first", "puts the later of two equal values first"),
    fault("repeats_index", "ties", "looks each value's index up, so equal values share one"),
    fault("negated_minimum", "range", "sorts by the negated value, which wraps at -128"),
    fault("full_sort", "attributes", "ignores `largest` when k is the whole axis"),
)
def top_k(on, x, *, k, axis, largest):
    """a stable sort"""
    rows = keys = np.moveaxis(x, axis, -1)
    if largest or (on.full_sort and k == rows.shape[-1]):
        keys = ~rows if x.dtype.kind == "i" and not on.negated_minimum else -rows
    order = (keys[..., ::-1] if on.last_first else keys).argsort(kind="stable")[..., :k]
    order = rows.shape[-1] - 1 - order if on.last_first else order
    values = np.take_along_axis(rows, order, -1)
    if on.repeats_index and order.size:
        order = np.stack([(rows == values[..., i : i + 1]).argmax(-1) for i in range(k)], -1)
    return np.moveaxis(values, -1, axis), np.moveaxis(order, -1, axis)
