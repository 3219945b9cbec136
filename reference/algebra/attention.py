"""Attention's bound in closed form, a piece at a time.

Step by step in balls, it would take some eighty passes over the scores, and hold a dozen copies of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.arithmetic import DIVISION_ULPS, FLOAT64, REFERENCE_ULPS, STRICT_ULPS, Format
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import Assembly, concatenate, where
from kernelproof.reference.algebra.sums import common_grid, grid_of

PIECE = 1 << 19  # scores, or elements of keys
NO_WEIGHT = 750  # this far below its row's peak, a score's exponential is 0 in float64
FEWEST_QUERIES = 8  # of a piece, so that long keys are not read once for each query

Causal = Literal["none", "top_left", "bottom_right"]
Place = tuple[slice, slice, slice]  # of the batch, the query heads and the queries


@dataclass(frozen=True)
class Scoring:
    """All that decides the weights, besides `q` and `k`; and the scales of a cache in 8 bits."""

    scale: float | None = None
    softcap: float = 0.0
    causal: Causal = "none"
    window_left: int = -1
    window_right: int = -1
    bias: Ball | None = None
    mask: Ball | None = None
    slopes: Ball | None = None
    sinks: Ball | None = None
    k_scale: Ball | None = None
    v_scale: Ball | None = None


def attend(q: Ball, k: Ball, v: Ball, scoring: Scoring) -> tuple[Ball, Ball]:
    """Over (batch, heads, length, depth): the output, and the log-sum-exp of each row of scores."""
    shape = (*q.shape[:3], k.shape[2])
    group = shape[1] // k.shape[1]
    out, lse = Assembly((*shape[:3], v.shape[3]), q), Assembly(shape[:3], q)
    step = max(FEWEST_QUERIES, PIECE // max(group * shape[3], 1))
    each_head = (shape[3] + group * shape[2]) * max(q.shape[3], v.shape[3]) + group * shape[2] * shape[3]
    for batch, shared in _slabs(k.shape[:2] if lse.ball.size else (0, 0), PIECE // each_head):
        keys = _factor(k.piece(batch, shared), scoring.k_scale)
        values = _factor(v.piece(batch, shared), scoring.v_scale)
        heads = slice(shared.start * group, shared.stop * group)
        for start in range(0, shape[2], step):
            place = batch, heads, slice(start, start + step)
            scores = _scores(_factor(q.piece(*place)), keys, scoring, shape, place)
            out[place], lse[place] = weighted_mean(scores, values)
    return out.ball, lse.ball


def _slabs(shape: Shape, count: int) -> Iterator[tuple[slice, slice]]:
    """Of a matrix, with about `count` elements each."""
    across, down = max(min(count, shape[1]), 1), max(count // max(shape[1], 1), 1)
    for row in range(0, shape[0], down):
        for column in range(0, shape[1], across):
            yield slice(row, row + down), slice(column, column + across)


def _factor(x: Ball, scale: Ball | None = None) -> Ball:
    """As it enters a product. A scaled cache may first be brought to the 16-bit type."""
    return (x if scale is None else (x * scale).stored()).rounded().through(x.arithmetic.products)


def _by_group(rows: Array, shared: Array) -> Array:
    """`rows @ shared`, where consecutive heads of `rows` take one head of `shared`."""
    together = rows.shape[1] // max(shared.shape[1], 1) * rows.shape[2]
    product = rows.reshape(*shared.shape[:2], together, rows.shape[3]) @ shared
    return np.asarray(product.reshape(*rows.shape[:3], shared.shape[3]))


def _errors(x: Ball) -> Array:
    return np.broadcast_to(x.error, x.shape)


def storing_type(x: Ball) -> Format | None:
    """The 16-bit type that the kernel may keep intermediates in."""
    declared = x.arithmetic.declared
    return x.arithmetic.storage if declared.narrow_intermediates or not declared.strict else None


def _roundings(q: Ball, k: Ball, heaviest: float) -> int:
    """That a term of any dot product can pass through: one for each that is not 0, and none if all sums are exact."""
    if not (q.is_exact and k.is_exact):
        return q.shape[3]
    dtype = q.arithmetic.dtype
    coarsest = grid_of(q.magnitude.flat[:16]) * grid_of(k.magnitude.flat[:16])  # which rules out most data
    if heaviest < coarsest * 2 / dtype.eps:
        grid = common_grid(q) * common_grid(k)
        if heaviest < grid * 2 / dtype.eps and grid >= dtype.smallest_normal:
            return 0
    return int(min(np.count_nonzero(x.value, -1).max() for x in (q, k)))


def _products(q: Ball, k: Ball, scale: float) -> Ball:
    """`scale * q @ k.mT`. The scale may be applied at any point, or split between `q` and `k`."""
    arithmetic = q.arithmetic
    working = arithmetic.working
    narrow = arithmetic.storage if arithmetic.declared.narrow_intermediates else None
    weight = _by_group(q.magnitude, k.magnitude.mT)
    heaviest, reach = weight.max(), max(abs(scale), 1)
    steps = _roundings(q, k, heaviest) + 4
    relative = steps * working.eps + 4 * (narrow or arithmetic.constants or working).eps
    error = weight * (relative * abs(scale))
    error += steps * working.tiny * reach
    if not (q.is_exact and k.is_exact):
        inherited = _by_group(abs(q.value), _errors(k).mT) + _by_group(_errors(q), (abs(k.value) + k.error).mT)
        error += inherited * (abs(scale) * (1 + relative))
    if heaviest * reach * (1 + relative) > (largest := (narrow or working).largest):
        error[weight * reach * (1 + relative) > largest] = np.inf
    value = _by_group(q.value, k.value.mT)
    value *= scale
    scores = Ball(value, error, arithmetic)
    return scores.through(narrow).through(narrow) if narrow else scores.stored()


def weightless(scores: Ball, seen: Array) -> Array:
    """So far below their row's peak that `exp` gives 0 in any type, even if a finite mask makes them overflow."""
    reach = scores.error + scores.magnitude / 16  # several roundings to bfloat16
    peak = np.where(seen, scores.value - reach, -np.inf).max(-1, keepdims=True)
    return np.asarray(np.isfinite(scores.value) & (scores.value + reach < peak - 1000))


def keys_ahead(rows: Array, shape: Shape, causal: Causal) -> Array:
    """In these rows of the scores, how far each key is past the query's own."""
    queries, keys = shape[-2:]
    return np.asarray(np.arange(keys) - rows[:, None] - (0 if causal == "top_left" else keys - queries))


def within_window(ahead: Array, causal: Causal, left: int, right: int) -> Array:
    right = right if causal == "none" else 0
    return np.asarray(((left < 0) | (-ahead <= left)) & ((right < 0) | (ahead <= right)))


def _scores(q: Ball, k: Ball, scoring: Scoring, shape: Shape, place: Place) -> Ball:
    """At one `place` of the scores, whose whole has `shape`. A sink is one more, at the end of its row."""

    def here(x: Ball) -> Ball:
        return x.lazily(lambda array: np.broadcast_to(array, shape)[place])

    scores = _products(q, k, q.shape[3] ** -0.5 if scoring.scale is None else scoring.scale)
    if scoring.softcap:
        capped = functions.tanh(scores / scoring.softcap)
        scores = scoring.softcap * functions.approximated(capped, capped)
    queries, keys = shape[2:]
    left, right = scoring.window_left, scoring.window_right
    seen = np.asarray(True) if scoring.mask is None else here(scoring.mask).value
    if max(left, right) >= 0 or scoring.causal != "none" or scoring.slopes:
        ahead = keys_ahead(np.arange(*place[2].indices(queries)), shape, scoring.causal)
        seen = seen & within_window(ahead, scoring.causal, left, right)
    if scoring.slopes:
        slopes = scoring.slopes[place[1], None, None]
        # Kernels also multiply by the key's position alone, which shifts a whole row but rounds at that size.
        shifting = 3 * q.arithmetic.working.eps * slopes.magnitude * max(queries, keys)
        penalty = (slopes * q.exactly(np.abs(ahead)).as_real()).widened(shifting)
        stored = penalty.rounded().error + (storing.eps if (storing := storing_type(q)) else 0) * penalty.magnitude
        scores = scores - Ball(penalty.value, stored, q.arithmetic)
    if scoring.bias:
        scores = scores + here(scoring.bias)
    weighed = seen & ~weightless(scores, seen) if scoring.bias or scoring.slopes else seen
    if not weighed.all():  # a kernel may skip a masked key, or add -inf to its score
        hides_nan = (~seen & ~(scores.value < np.inf)).any(-1, keepdims=True)
        scores = where(weighed, scores.rounded(), -np.inf).free_where(hides_nan)
    if scoring.sinks:
        column = scoring.sinks[place[1], None, None].rearranged(lambda array: np.broadcast_to(array, (*q.shape[:3], 1)))
        scores = concatenate([scores, column.stored()], -1)
    return scores.rounded()


def _exp_from_above(x: Array) -> Array:
    """In place, of values from 0. Where all are small, a line lies just above `exp` and takes a fifth of the time."""
    if not (largest := x.max(initial=0)) < 2**-6:
        return np.asarray(np.exp(x, out=x))
    x *= 1 + largest
    x += 1
    return x


def weighted_mean(scores: Ball, v: Ball) -> tuple[Ball, Ball]:
    """`softmax(scores) @ v` and the log-sum-exp, of rounded balls of rank 4. Scores past the rows of `v` weigh zeros.

    Each weight has a relative error, from its exponent and its own roundings. The sums above and below the line take
    those in the worst directions, and one rounding for each weight that is not 0: in any order, and however often they
    are rescaled. What is not finite is free, since a kernel may skip a key without weight, or compute with it.
    """
    arithmetic = scores.arithmetic
    working, storing, products = arithmetic.working, storing_type(scores), arithmetic.products
    stored = storing.eps if storing else 0
    narrow = stored if arithmetic.declared.narrow_intermediates else 0
    tiny = sum(each.tiny for each in (working, storing, products) if each)

    peak = scores.value.max(-1, keepdims=True)
    below = scores.value - peak
    weights = np.exp(below)
    total = weights.sum(-1, keepdims=True)
    count = np.count_nonzero(weights, -1, keepdims=True)

    # The exponent's error, as in softmax. Scaling before subtracting rounds at the size of the score and of the peak.
    slope = (5 if arithmetic.declared.strict else 7) * working.eps + (4 * narrow or stored)
    own = (STRICT_ULPS["exp"] + 1) * working.eps + REFERENCE_ULPS * FLOAT64.eps + stored + tiny
    peak_error = (below + scores.error).max(-1, keepdims=True)
    shared = peak_error + 2 * (working.eps + narrow) * np.abs(peak) + own
    exponent = np.maximum(below, -NO_WEIGHT, out=below)
    exponent *= -slope
    exponent += scores.error
    exponent += shared
    most = _exp_from_above(exponent)
    most *= weights
    most += np.minimum(most, tiny * (1 + total))  # a weight may underflow, before it is normalized or after

    summing = (count + 2) * working.eps
    total_error = most.sum(-1, keepdims=True) * (1 + summing + stored) / total - 1
    growth = (1 + summing + (DIVISION_ULPS + 1) * working.eps) * (1 + stored) * (1 + (products.eps if products else 0))
    most *= growth / (1 - total_error)
    real = np.s_[..., : v.shape[2]]
    error = 0.0 if v.is_exact else _by_group(most[real], _errors(v))
    most -= weights
    error = (error + _by_group(most[real], v.magnitude)) / total + (count + 1) * working.tiny
    value = _by_group(weights[real], v.value) / total

    is_lost = ~(total_error < 1) | (np.abs(peak) > working.largest / 2)
    may_overflow = total * v.magnitude.max(initial=0) > working.largest
    y = scores.result(value, np.where(is_lost | may_overflow | ~np.isfinite(value), np.inf, error))

    # Kernels keep the peak and the logarithm in base 2, and convert their sum.
    logarithm = functions.log(scores.exactly(total))
    converting = 4 * working.eps * (np.abs(peak) + logarithm.magnitude + 1)
    lse_error = np.where(is_lost, np.inf, logarithm.error - np.log1p(-total_error) + converting)
    return y, scores.result(peak + logarithm.value, lse_error)[..., 0]
