"""The layers of a language model around its attention and its products, and their gradients."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.activation import gelu
from kernelproof.targets.bundled.numpy_kernels.common import causal_mask, check, load, store
from kernelproof.targets.bundled.numpy_kernels.transformer import rotary_embedding


def rope(
    x: Array, positions: Array, *, base: float, pairs: int | None, interleaved: bool, position_scale: float
) -> Array:
    check(x.ndim == 4 and positions.shape == (len(x), x.shape[2]), "the positions do not fit x")
    check(1 <= base < np.inf and np.isfinite(position_scale) and (pairs or 0) >= 0, "an attribute is out of range")
    real, count = load(x).dtype.type, x.shape[3] // 2 if pairs is None else pairs
    frequencies = 1 / real(base) ** (np.arange(count, dtype=real) / real(max(count, 1)))
    angles = (positions.astype(real) * real(position_scale))[..., None] * frequencies
    return rotary_embedding(x, np.cos(angles), np.sin(angles), None, interleaved=interleaved)


def rope_backward(
    grad_out: Array, positions: Array, *, base: float, pairs: int | None, interleaved: bool, position_scale: float
) -> Array:
    return rope(grad_out, positions, base=base, pairs=pairs, interleaved=interleaved, position_scale=-position_scale)


def rotary_embedding_backward(
    grad_out: Array, cos: Array, sin: Array, positions: Array | None, *, interleaved: bool
) -> Array:
    return rotary_embedding(grad_out, cos, -sin, positions, interleaved=interleaved)


def masked_softmax(x: Array, bias: Array | None, mask: Array | None, *, scale: float, causal: str) -> Array:
    check(x.ndim >= 2 and np.isfinite(scale), "x needs two axes, and scale must be finite")
    scores = load(x) * scale + (0 if bias is None else np.broadcast_to(load(bias), x.shape))
    scores = np.where(causal_mask(x.shape, causal, mask), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return store(weights * (1 / weights.sum(-1, keepdims=True)), x.dtype)


def geglu(gate: Array, up: Array, *, approximate: str) -> Array:
    check(gate.shape == up.shape, "the shapes differ")
    return store(gelu(load(gate), approximate=approximate, quant={}) * load(up), gate.dtype)


def _check_ids(ids: Array, vocabulary: int) -> None:
    check(bool(((ids >= 0) & (ids < vocabulary)).all()), "an index is out of range")


def embedding(table: Array, ids: Array) -> Array:
    check(table.ndim == 2, "the table must be a matrix")
    _check_ids(ids, len(table))
    return np.asarray(table[ids])


def embedding_backward(grad_out: Array, ids: Array, *, vocabulary: int, padding_index: int | None) -> Array:
    check(grad_out.ndim > 0 and grad_out.shape[:-1] == ids.shape, "grad_out does not fit the ids")
    _check_ids(np.append(ids, padding_index or 0), vocabulary)
    table = np.zeros((vocabulary, grad_out.shape[-1]), np.float32)
    np.add.at(table, ids, load(grad_out))
    if padding_index is not None:
        table[padding_index] = 0
    return store(table, grad_out.dtype)


def _counted_rows(logits: Array, targets: Array, ignore_index: int, label_smoothing: float) -> Array:
    check(logits.ndim == 2 and logits.shape[1] > 0 and targets.shape == logits.shape[:1], "the targets do not fit")
    check(0 <= label_smoothing <= 1, "label_smoothing is out of range")
    rows = np.flatnonzero(targets != ignore_index)
    _check_ids(targets[rows], logits.shape[1])
    return rows


def cross_entropy(logits: Array, targets: Array, *, ignore_index: int, reduction: str, label_smoothing: float) -> Array:
    rows = _counted_rows(logits, targets, ignore_index, label_smoothing)
    x = load(logits[rows])
    x = x - x.max(1, keepdims=True)
    wanted = x[np.arange(len(rows)), targets[rows]]
    if label_smoothing:
        wanted = (1 - label_smoothing) * wanted + label_smoothing * x.mean(1)
    losses = np.zeros(len(logits), x.dtype)
    losses[rows] = np.log(np.exp(x).sum(1)) - wanted
    if reduction == "none":
        return store(losses, logits.dtype)
    return store(losses.sum() / (len(rows) if reduction == "mean" else 1), logits.dtype)


def cross_entropy_backward(
    logits: Array,
    targets: Array,
    grad_out: Array,
    lse: Array,
    *,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
) -> Array:
    rows = _counted_rows(logits, targets, ignore_index, label_smoothing)
    check(lse.shape == targets.shape, "lse does not fit the targets")
    check(grad_out.shape == (targets.shape if reduction == "none" else ()), "grad_out does not fit the loss")
    shares = np.exp(load(logits[rows]) - lse[rows, None]) - label_smoothing / logits.shape[1]
    shares[np.arange(len(rows)), targets[rows]] -= 1 - label_smoothing
    weights = np.broadcast_to(load(grad_out), targets.shape)[rows, None] / (len(rows) if reduction == "mean" else 1)
    gradient = np.zeros(logits.shape, logits.dtype)
    gradient[rows] = store(shares * weights, logits.dtype)
    return gradient
