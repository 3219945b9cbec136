"""Mixtures of experts."""

from dataclasses import replace
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.attention import storing_type
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice, Either
from kernelproof.reference.algebra.primitives import Assembly, accumulated_in_memory, isfinite
from kernelproof.reference.algebra.ties import contenders, ways_to_pick
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import sigmoid, softmax
from kernelproof.reference.ops.reduction import top_k
from kernelproof.reference.ops.serving import SERVED
from kernelproof.reference.ops.transformer import swiglu

Scores = Literal["softmax", "sigmoid"]


def _scores(logits: Ball, scoring: Scores) -> Ball:
    """In float32, as routers compute them, unless the target declares narrow intermediates."""
    arithmetic = logits.arithmetic
    wide = arithmetic if arithmetic.declared.narrow_intermediates else replace(arithmetic, storage=None)
    logits = Ball(logits.value, logits.rounded().error, wide)
    return (softmax(logits) if scoring == "softmax" else sigmoid(logits)).rounded()


def _weights(chosen: Ball, renormalize: bool) -> Ball:
    return chosen / chosen.sum(-1, keepdims=True) if renormalize else chosen


def _routing_shapes(logits: Shape, k: int, bias: Shape | None = None) -> list[Shape]:
    require(len(logits) == 2 and 1 <= k <= logits[1], "logits has rank 2, and k is from 1 to the number of experts")
    require(bias in (None, logits[1:]), "bias has a value for each expert")
    return [(logits[0], k)] * 2


@operation(
    SERVED,
    rows=lambda: {"logits": -1},
    given={"bias": Given(("float32",), lambda u: (u - 0.5) / 2)},
    span=4,
    outputs={"weights": ("float32",), "ids": ("int32", "int64")},
    infer=_routing_shapes,
)
def route_experts(
    logits: Ball, bias: Ball | None = None, *, k: int, scoring: Scores = "softmax", renormalize: bool = True
) -> tuple[Ball | Either, Choice]:
    """For each token of `logits`, which is (tokens, experts): its `k` best experts, best first, and their weights.

    A score is the softmax or the sigmoid of the logits. `bias` is added to the scores for the choice alone, as in
    DeepSeek-V3. The weights are the chosen scores, which `renormalize` divides by their sum.

    Bound: carried through the formula in float32, whatever the dtype. Scores that tie, or that are within their bounds
    of each other, go in any order. A token with a NaN score is free.
    """
    scores = _scores(logits, scoring)
    best, ids = top_k(scores if bias is None else scores + bias, k=k)
    if bias is None:
        return _weights(best, renormalize), ids
    tokens = np.arange(logits.shape[0])[:, None]
    return ids.then(lambda chosen: _weights(scores[tokens, chosen], renormalize)), ids


def _layer_sizes(tokens: int, hidden: int, inner: int, experts: int) -> dict[str, Shape]:
    weights = {"w_gate_up": (experts, 2 * inner, hidden), "w_down": (experts, hidden, inner)}
    return {"x": (tokens, hidden), "logits": (tokens, experts), **weights}


def _layer_shape(x: Shape, logits: Shape, w_gate_up: Shape, w_down: Shape, k: int) -> Shape:
    _routing_shapes(logits, k)
    require(len(x) == 2 and len(w_down) == 3, "x has rank 2, and the weights rank 3")
    fitting = _layer_sizes(x[0], x[1], w_down[2], logits[1])
    require([x, logits, w_gate_up, w_down] == [*fitting.values()], "x, logits and the weights do not fit each other")
    return x


def _expert(x: Ball, w_gate_up: Ball, w_down: Ball) -> Ball:
    both = (x @ w_gate_up.T).stored()
    inner = w_down.shape[1]
    # Stored twice, since a kernel may apply the token's weight here.
    return (swiglu(both[:, :inner], both[:, inner:]).stored().through(storing_type(x)) @ w_down.T).stored()


@operation(
    SERVED,
    sizes=_layer_sizes,
    rows=lambda: {"x": -1, "w_gate_up": -1},
    given={"logits": Given(("float32",), lambda u: np.where(u * 4096 % 1 < 0.25, np.rint(4 * u), 4 * u) - 2)},
    span=0.25,
    infer=_layer_shape,
)
def mixture_of_experts(
    x: Ball,
    logits: Ball,
    w_gate_up: Ball,
    w_down: Ball,
    *,
    k: int,
    scoring: Scores = "softmax",
    renormalize: bool = True,
) -> Either:
    """The weighted sum, over the experts `e` that `route_experts` chooses, of `swiglu(gate, up) @ w_down[e].T`.

    `x` is (tokens, hidden), and `logits` (tokens, experts). `gate` and `up` are the two halves of `x @ w_gate_up[e].T`,
    where `w_gate_up` is (experts, 2 * inner, hidden). `w_down` is (experts, hidden, inner).

    Bound: carried through the formula. `inference` may store each stage, the weights and the running sum in a 16-bit
    type. Where experts tie for the last place, the result of each choice is right; with more than 12, the token is
    free. What is not finite is free, as is every token if any weight is not.
    """
    scores = _scores(logits, scoring)
    low, high = scores.value - scores.error, scores.value + scores.error
    is_ordered = np.isfinite(high).all(-1, keepdims=True)
    usual = top_k(scores, k=k)[1].example
    tokens = np.arange(x.shape[0])[:, None]
    may_serve = contenders(low, high, k)[1] & is_ordered
    ways = ways_to_pick(usual, low, high, may_serve.sum(-1) > k, ordered=False)

    serves = np.zeros(scores.shape, bool)
    serves[tokens, np.concatenate([way.value for way in ways], -1)] = True
    row_of = serves.cumsum().reshape(serves.shape) - 1  # among the results, for each pair of a token and an expert
    results = Assembly((int(serves.sum()), x.shape[1]), x)
    for expert in np.flatnonzero(serves.any(0)):
        own = serves[:, expert]
        results[row_of[own, expert]] = _expert(x[own], w_gate_up.piece(expert), w_down.piece(expert))
    # A kernel may run every expert, and multiply by weights of 0.
    is_spoiled = not (isfinite(w_gate_up).all() and isfinite(w_down).all())

    def combined(chosen: Ball) -> Ball:
        weights = _weights(scores[tokens, chosen], renormalize).rounded()
        weights = Ball(weights.value, weights.error, x.arithmetic).stored()
        y = (weights[..., None] * results.ball[row_of[tokens, chosen.value]]).stored().sum(1)
        y = accumulated_in_memory(y, np.asarray(k)) if storing_type(x) else y
        return y.free_where(is_spoiled | ~isfinite(y))

    return Either(*map(combined, ways))
