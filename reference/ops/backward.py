"""Gradients. Each takes its forward pass's operands, the output's gradient `grad_out`, and what that pass saves.

A saved tensor is the true one, rounded to its type. A kernel may read it or compute it again: the bound covers both.
"""

from collections.abc import Mapping
from math import pi, sqrt
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.attention import Causal
from kernelproof.reference.algebra.ball import Ball, summed_by
from kernelproof.reference.algebra.functions import approximated, maximum, minimum
from kernelproof.reference.algebra.primitives import (
    accumulated_in_memory,
    exact_where,
    isfinite,
    isinf,
    isnan,
    stored_times,
    storing,
    where,
)
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import gelu, log_softmax, sigmoid
from kernelproof.reference.ops.language import (
    INDEX,
    MASKS,
    POSITIONS,
    TARGETS,
    Reduction,
    counted_targets,
    loss_shape,
    require_ids,
    rope_shape,
    seen_keys,
    token_ids,
    turns,
)
from kernelproof.reference.ops.transformer import (
    attention_shape,
    attention_sizes,
    rotary_embedding,
    rotary_shape,
)
from kernelproof.reference.shapes import Specs, one_shape

TRAINING = ("float32", "bfloat16", "float16")
STATISTIC = ("float32",)
Values = Mapping[str, Array]


def _gradients(*names: str) -> dict[str, tuple[str, ...]]:
    return {f"grad_{name}": () for name in names}


def _or_saved(computed: Ball, saved: Ball) -> Ball:
    """Wide enough for a kernel that computes it, and for one that reads it."""
    computed = computed.rounded()
    distance = np.where(computed.value == saved.value, 0, np.abs(saved.value - computed.value)) + saved.error
    return computed.widened(np.maximum(distance - computed.error, 0))


def _log_sum_exp(x: Array) -> Array:
    peak = x.max(-1, keepdims=True)
    return np.asarray(peak[..., 0] + np.log(np.exp(x - peak).sum(-1)))


def _scores(
    values: Values, scale: float | None, causal: Causal, softcap: float, window_left: int, window_right: int
) -> Array:
    q, k = values["q"], values["k"]
    scores = q @ k.repeat(q.shape[1] // k.shape[1], 1).mT * (1 / sqrt(q.shape[3]) if scale is None else scale)
    scores = softcap * np.tanh(scores / softcap) if softcap else scores
    return np.where(seen_keys(scores.shape, causal, values.get("mask"), window_left, window_right), scores, -np.inf)


def _saved_lse(
    values: Values, scale: float | None, causal: Causal, softcap: float, window_left: int, window_right: int
) -> Array:
    return _log_sum_exp(_scores(values, scale, causal, softcap, window_left, window_right))


def _saved_out(
    values: Values, scale: float | None, causal: Causal, softcap: float, window_left: int, window_right: int
) -> Array:
    scores, v = _scores(values, scale, causal, softcap, window_left, window_right), values["v"]
    return np.asarray(np.exp(scores - _log_sum_exp(scores)[..., None]) @ v.repeat(scores.shape[1] // v.shape[1], 1))


def _attention_sizes(
    queries: int, keys: int, depth: int, batch: int = 1, heads: int = 1, group: int = 1, width: int = 0
) -> dict[str, Shape]:
    shapes = attention_sizes(queries, keys, depth, batch, heads, group, width)
    out = (*shapes["q"][:3], shapes["v"][3])
    return shapes | {"grad_out": out, "output": out, "lse": out[:3]}


def _attention_shapes(
    q: Shape,
    k: Shape,
    v: Shape,
    grad_out: Shape,
    output: Shape,
    lse: Shape,
    mask: Shape | None,
    window_left: int,
    window_right: int,
) -> list[Shape]:
    require(min(window_left, window_right) >= -1, "a window is -1, or a number of keys")
    out = attention_shape(q, k, v, None, mask)
    require(grad_out == output == out and lse == out[:3], f"grad_out and output must be {out}, and lse {out[:3]}")
    return [q, k, v]


@operation(
    TRAINING,
    sizes=_attention_sizes,
    rows=lambda: {"q": -1, "k": -1},
    given={"mask": MASKS["mask"], "output": Given(draw=_saved_out), "lse": Given(STATISTIC, draw=_saved_lse)},
    outputs=_gradients("q", "k", "v"),
    infer=_attention_shapes,
)
def attention_backward(
    q: Ball,
    k: Ball,
    v: Ball,
    grad_out: Ball,
    output: Ball,
    lse: Ball,
    mask: Ball | None = None,
    *,
    scale: float | None = None,
    causal: Causal = "none",
    softcap: float = 0.0,
    window_left: int = -1,
    window_right: int = -1,
) -> tuple[Ball, Ball, Ball]:
    """The gradients of `attention`, as FlashAttention takes them. `output` is its result. `lse` is (batch, heads,
    queries) in float32: the natural logarithm of each row's sum of exponentials, of the scaled and capped scores. The
    gradients of `k` and `v` are summed over the query heads that share them. The window is that of
    `windowed_attention`.

    Bound: carried through `p = exp(scores - lse)` and `p * (grad_out @ v.T - sum(grad_out * output))`. `inference` may
    store the scores, their gradients, `p` and each query head's share in a 16-bit type. Free wherever a value that is
    not finite, or a row with every key masked, may reach.
    """
    batch, heads, _, depth = q.shape
    group = heads // k.shape[1]
    keys, values = (each[:, np.arange(k.shape[1]).repeat(group)] for each in (k, v))
    factor = 1 / sqrt(depth) if scale is None else scale
    arithmetic = q.arithmetic
    coarsest = (arithmetic.declared.narrow_intermediates and arithmetic.storage) or arithmetic.working
    split = 4 * coarsest.eps * abs(factor) * (q.magnitude @ keys.mT.magnitude)  # of the scale, between q and k
    scores = (factor * (q @ keys.mT)).widened(split).stored()
    if softcap:
        bent = functions.tanh(scores / softcap)
        bent = approximated(bent, bent)
        scores = softcap * bent
    seen = seen_keys(scores.shape, causal, mask.value if mask else None, window_left, window_right)
    p = functions.exp(_log_probabilities(where(seen, scores, -np.inf), lse)).stored()

    grad_p = (grad_out @ values.mT).rounded()
    # An output that is computed again is rounded again, and perhaps the other way.
    stored = arithmetic.storage or arithmetic.working
    rounding = (grad_out.magnitude * (stored.eps * output.magnitude + stored.tiny)).sum(-1, keepdims=True)
    centre = (p * grad_p).sum(-1, keepdims=True).widened(rounding)
    centre = _or_saved(centre, (grad_out * output).sum(-1, keepdims=True).rounded())
    grad_scores = p * (grad_p - centre)
    grad_scores = grad_scores * (1 - bent * bent) if softcap else grad_scores
    # The scale may come before the gradient is stored, or after.
    scaled = grad_scores * factor
    scaled = scaled.widened(np.maximum(abs(factor) * storing(grad_scores), storing(scaled)))

    def shared(by_head: Ball) -> Ball:
        grouped = batch, k.shape[1], group, *by_head.shape[2:]
        return by_head if group == 1 else by_head.stored().reshape(*grouped).sum(2)

    gradients = scaled @ keys, shared(scaled.mT @ q), shared(p.mT @ grad_out)
    # A kernel may skip a masked block, or multiply it by 0.
    is_spoilt = ~np.isfinite(scores.value + grad_p.value + centre.value).all(-1, keepdims=True)
    in_head = is_spoilt.reshape(batch, k.shape[1], group * q.shape[2], 1).any(2, keepdims=True)
    return gradients[0].free_where(is_spoilt), gradients[1].free_where(in_head), gradients[2].free_where(in_head)


def _log_probabilities(x: Ball, lse: Ball) -> Ball:
    """`x - lse`. Both may be scaled to base 2 first, and a kernel may find `lse` again, or divide by a sum."""
    x, eps = x.rounded(), x.arithmetic.working.eps
    peak = x.exactly(x.value.max(-1, keepdims=True))
    rounding = 2 * eps * (x.magnitude + peak.magnitude)
    total = functions.exp((x - peak).widened(rounding)).sum(-1, keepdims=True)
    logarithm = functions.log(total)
    return (x - _or_saved(peak + approximated(logarithm, logarithm), lse[..., None])).widened(rounding)


def _norm_sizes(x: Shape) -> dict[str, Shape]:
    return {"scale": x[-1:], "grad_out": x, "rstd": x[:-1]}


def _norm_shapes(x: Shape, scale: Shape, grad_out: Shape, epsilon: float, specs: Specs) -> list[Shape]:
    require(x and x[-1] and scale == x[-1:], "there must be something to normalize, and a scale for each column")
    require(grad_out == x, "grad_out has the shape of x")
    require(all(specs[name].shape == x[:-1] for name in ("mean", "rstd") if name in specs), "each row saves one value")
    require(epsilon >= 0, "epsilon must not be negative")
    return [x, scale, scale] if "mean" in specs else [x, scale]


def _over_rows(x: Ball) -> Ball:
    return accumulated_in_memory(x.sum(tuple(range(x.ndim - 1))), np.asarray(x.size // x.shape[-1]))


def _normalized(centred: Ball, rstd: Ball, epsilon: float) -> tuple[Ball, Ball]:
    """With the factor that does it."""
    variance = functions.squares_for_root(centred).mean(-1, keepdims=True).rounded()
    factor = _or_saved(1 / functions.root_of_squares(variance + epsilon), rstd[..., None])
    return (centred * factor).rounded(), factor


def _with_special_values(gradient: Ball, is_nan: Array | np.bool) -> Ball:
    """A NaN is certain. What becomes of an infinity depends on how a kernel has expanded the formula."""
    return exact_where(np.asarray(is_nan), gradient.free_where(~isfinite(gradient)))


def _norm_gradients(x: Ball, grad_out: Ball, y: Ball, grad_x: Ball) -> tuple[Ball, Ball]:
    grad_scale = _over_rows((grad_out * y.stored()).stored())
    in_row = np.any(isnan(x) | isnan(grad_out), -1, keepdims=True)
    return _with_special_values(grad_x, in_row), _with_special_values(grad_scale, isnan(x).any())


@operation(
    TRAINING,
    sizes=_norm_sizes,
    rows=lambda: {"x": -1},
    weight="scale",
    given={"rstd": Given(STATISTIC, draw=lambda values, epsilon: 1 / np.sqrt((values["x"] ** 2).mean(-1) + epsilon))},
    outputs=_gradients("x", "scale"),
    infer=_norm_shapes,
)
def rms_norm_backward(x: Ball, scale: Ball, grad_out: Ball, rstd: Ball, *, epsilon: float = 1e-5) -> tuple[Ball, Ball]:
    """The gradients of `rms_norm` over the last axis. `rstd` is `1 / sqrt(mean(x * x) + epsilon)` for each row, in
    float32. With `y = x * rstd` and `g = grad_out * scale`, that of `x` is `rstd * (g - y * mean(g * y))`, and that of
    `scale` sums `grad_out * y` over all rows.

    Bound: carried through the formula. `inference` may store `g`, `y` and `grad_out * y` in a 16-bit type, but not a
    sum. Free where an infinity reaches.
    """
    y, factor = _normalized(x, rstd, epsilon)
    g = (grad_out * scale).stored()
    grad_x = factor * (g - y * (g * y).mean(-1, keepdims=True))
    return _norm_gradients(x, grad_out, y, grad_x)


@operation(
    TRAINING,
    sizes=lambda x: _norm_sizes(x) | {"mean": x[:-1]},
    rows=lambda: {"x": -1},
    weight="scale",
    given={
        "mean": Given(STATISTIC, draw=lambda values: values["x"].mean(-1)),
        "rstd": Given(STATISTIC, draw=lambda values, epsilon: 1 / np.sqrt(values["x"].var(-1) + epsilon)),
    },
    outputs=_gradients("x", "scale", "bias"),
    infer=_norm_shapes,
)
def layer_norm_backward(
    x: Ball, scale: Ball, grad_out: Ball, mean: Ball, rstd: Ball, *, epsilon: float = 1e-5
) -> tuple[Ball, Ball, Ball]:
    """The gradients of `layer_norm` over the last axis. `mean` and `rstd`, which is `1 / sqrt(variance + epsilon)`, are
    float32. With `y = (x - mean) * rstd` and `g = grad_out * scale`, that of `x` is `rstd * (g - mean(g) - y * mean(g *
    y))`. Those of `scale` and the bias sum `grad_out * y` and `grad_out` over all rows.

    Bound: as for `rms_norm_backward`. The mean may be multiplied out, as in PyTorch.
    """
    centre = _or_saved(x.mean(-1, keepdims=True), mean[..., None])
    folding = 2 * x.arithmetic.working.eps * (x.magnitude + centre.magnitude)
    y, factor = _normalized((x - centre).widened(folding), rstd, epsilon)
    g = (grad_out * scale).stored()
    grad_x = factor * (g - g.mean(-1, keepdims=True).rounded() - y * (g * y).mean(-1, keepdims=True))
    return *_norm_gradients(x, grad_out, y, grad_x), _over_rows(grad_out)


def _gated_gradients(gate: Ball, up: Ball, grad_out: Ball, activation: Ball, slope: Ball) -> tuple[Ball, Ball]:
    grad_gate, grad_up = stored_times(grad_out * up, slope), stored_times(activation, grad_out)
    return grad_gate.free_where(isinf(gate)), grad_up.free_where(isinf(gate))


def _gated_sizes(gate: Shape) -> dict[str, Shape]:
    return {"up": gate, "grad_out": gate}


def _gated_shapes(specs: Specs) -> list[Shape]:
    return [one_shape(specs), one_shape(specs)]


@operation(TRAINING, sizes=_gated_sizes, span=5, outputs=_gradients("gate", "up"), infer=_gated_shapes)
def swiglu_backward(gate: Ball, up: Ball, grad_out: Ball) -> tuple[Ball, Ball]:
    """The gradients of `swiglu`. With `s = sigmoid(gate)`, they are `grad_out * up * s * (1 + gate * (1 - s))` and
    `grad_out * gate * s`.

    Bound: sigmoid's, carried through the formula. `inference` may store `grad_out * up` and `gate * s` in a 16-bit
    type. Free where `gate` is infinite.
    """
    s = sigmoid(gate)
    return _gated_gradients(gate, up, grad_out, gate * s, s + gate * s * (1 - s))


@operation(TRAINING, sizes=_gated_sizes, span=3.25, outputs=_gradients("gate", "up"), infer=_gated_shapes)
def geglu_backward(
    gate: Ball, up: Ball, grad_out: Ball, *, approximate: Literal["none", "tanh"] = "none"
) -> tuple[Ball, Ball]:
    """The gradients of `geglu`: `grad_out * up` times the slope of the `gelu` that `approximate` names, and `grad_out *
    gelu(gate)`.

    Bound: as for `swiglu_backward`. With `tanh`, the first is free where the cube of `gate` overflows.
    """
    z = minimum(maximum(gate, -20), 20)  # beyond that, the slope is 0 or 1 to every digit
    if approximate == "none":
        curve = functions.erf(z * sqrt(0.5))
        density = functions.exp(-0.5 * (z * z)) * sqrt(0.5 / pi)
        slope = 0.5 * (1 + approximated(curve, curve)) + z * density
    else:
        curve = functions.tanh(sqrt(2 / pi) * (z + 0.044715 * (z * z * z)))
        curve = approximated(curve, curve)
        density = (1 - curve * curve) * (sqrt(0.5 / pi) * (1 + 3 * 0.044715 * (z * z)))
        slope = (0.5 * (1 + curve) + z * density).free_where(gate.magnitude**3 > gate.arithmetic.working.largest)
    return _gated_gradients(gate, up, grad_out, gelu(gate, approximate=approximate), slope)


@operation(
    TRAINING,
    sizes=lambda grad_out: {"positions": grad_out[:1] + grad_out[2:3]},
    given={"positions": POSITIONS},
    outputs=_gradients("x"),
    infer=lambda grad_out, positions, base, pairs, position_scale: rope_shape(
        grad_out, positions, base, pairs, position_scale
    ),
)
def rope_backward(
    grad_out: Ball,
    positions: Ball,
    *,
    base: float = 10000.0,
    pairs: int | None = None,
    interleaved: bool = False,
    position_scale: float = 1.0,
) -> Ball:
    """The gradient of `rope`, which turns each pair the other way.

    Bound: as for `rope`.
    """
    cos, sin = turns(grad_out, positions, base, pairs, position_scale)
    return rotary_embedding(grad_out, cos, -sin, interleaved=interleaved)


@operation(
    TRAINING,
    given={"positions": Given(INDEX, lambda u, cos: np.floor(u * cos[0]))},
    outputs=_gradients("x"),
    infer=lambda grad_out, cos, sin, positions: rotary_shape(grad_out, cos, sin, positions),
)
def rotary_embedding_backward(
    grad_out: Ball, cos: Ball, sin: Ball, positions: Ball | None = None, *, interleaved: bool = False
) -> Ball:
    """The gradient of `rotary_embedding` for its `x`: the same operation, with `-sin`.

    Bound: a sum of two products.
    """
    return rotary_embedding(grad_out, cos, -sin, positions, interleaved=interleaved)


def _table_shape(grad_out: Shape, ids: Shape, vocabulary: int, padding_index: int | None) -> Shape:
    require(grad_out and grad_out[:-1] == ids, "grad_out has a row for each id")
    require(vocabulary > 0, "the table needs a row")
    require(padding_index is None or 0 <= padding_index < vocabulary, "padding_index is outside the table")
    return vocabulary, grad_out[-1]


@operation(
    TRAINING,
    sizes=lambda grad_out: {"ids": grad_out[:-1]},
    given={"ids": Given(INDEX, lambda u, vocabulary: token_ids(u, vocabulary))},
    outputs=_gradients("table"),
    infer=_table_shape,
)
def embedding_backward(grad_out: Ball, ids: Ball, *, vocabulary: int, padding_index: int | None = None) -> Ball:
    """The gradient of `embedding`, as a dense table of `vocabulary` rows. Each is the sum of the rows of `grad_out`
    that have its id, and 0 if there are none or it is the row `padding_index`.

    Bound: a sum. With `narrow_intermediates`, each partial sum may be stored in the 16-bit type, as atomics do.
    """
    require_ids(ids.value, vocabulary)
    counts = ids.value != padding_index

    def by_id(rows: Array) -> Array:
        table = np.zeros((vocabulary, rows.shape[-1]))
        np.add.at(table, ids.value[counts], rows[counts])
        return table

    return accumulated_in_memory(summed_by(by_id, grad_out), by_id(np.ones((*ids.shape, 1))))


def _loss_sizes(logits: Shape, reduction: Reduction) -> dict[str, Shape]:
    return {"targets": logits[:1], "grad_out": logits[:1] if reduction == "none" else (), "lse": logits[:1]}


def _logits_shape(
    logits: Shape, targets: Shape, grad_out: Shape, lse: Shape, reduction: Reduction, label_smoothing: float
) -> Shape:
    require(grad_out == loss_shape(logits, targets, reduction, label_smoothing), "grad_out has the shape of the loss")
    require(lse == targets, "each row saves one lse")
    return logits


@operation(
    TRAINING,
    sizes=_loss_sizes,
    rows=lambda: {"logits": -1},
    span=4,
    given={"targets": TARGETS, "lse": Given(STATISTIC, draw=lambda values: _log_sum_exp(values["logits"]))},
    outputs=_gradients("logits"),
    infer=_logits_shape,
)
def cross_entropy_backward(
    logits: Ball,
    targets: Ball,
    grad_out: Ball,
    lse: Ball,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
) -> Ball:
    """The gradient of `cross_entropy`: `(softmax(logits) - wanted) * grad_out`, over the number of rows that count if
    the reduction is `mean`. `wanted` is `label_smoothing / classes`, and `1 - label_smoothing` more at the target. An
    ignored row gets zeros. `lse` is the logarithm of each row's sum of exponentials, in float32.

    Bound: carried through the formula. `inference` may store the logarithms of the probabilities in a 16-bit type, as
    PyTorch does, and each factor. A row that counts and holds a NaN is NaN. Any other is free if its `lse`
    or `grad_out` is not finite.
    """
    rows, classes = logits.shape
    counts, chosen = counted_targets(targets, classes, ignore_index)
    logarithms = _log_probabilities(logits, lse).rounded()
    p = functions.exp(_or_saved(log_softmax(logits).stored(), logarithms))
    is_target = np.arange(classes) == chosen[:, None]
    wanted = logits.exactly(is_target).as_real()
    if label_smoothing:  # PyTorch stores each part, their sum, and the sum of those over the row
        floor = logits.operand(label_smoothing / classes).stored()
        wanted = ((wanted * (1 - label_smoothing)).stored() + floor).stored()
        p = p.widened(3 * storing(p))
    count = logits.operand(max(counts.sum(), 1) if reduction == "mean" else 1).stored()
    weight = grad_out.reshape(rows if reduction == "none" else 1, 1)
    # At the target, `p - 1` may be taken first, or as the sum of the other probabilities, as in Liger.
    whole = functions.exp(logarithms).sum(-1, keepdims=True).rounded()
    share = (p - wanted).widened(np.where(is_target, whole.error, 0))
    # Either factor may be divided by the count, and stored so.
    early = storing(share / count) * weight.magnitude
    y = (share * (weight / count).stored()).widened(early)
    y = where(counts[:, None], y, 0).free_where(~isfinite(lse)[:, None] | ~isfinite(weight))
    return exact_where((counts & isnan(logits).any(1))[:, None], y)
