"""Attention, a block of keys at a time, and the other layers of transformers."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store

BLOCK = 16


def attention(
    q: Array,
    k: Array,
    v: Array,
    bias: Array | None,
    mask: Array | None,
    *,
    scale: float | None,
    causal: str,
    softcap: float,
) -> Array:
    (batch, heads, queries, depth), (_, shared, keys, width) = q.shape, v.shape
    check(k.shape == (batch, shared, keys, depth) and len(v) == batch and keys > 0, "k and v do not fit q")
    rows = (load(q) * (depth**-0.5 if scale is None else scale)).reshape(
        batch, shared, heads // shared * queries, depth
    )
    shape = batch, heads, queries, keys
    last = np.arange(queries)[:, None] + {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    seen = np.broadcast_to((np.arange(keys) <= last) & (True if mask is None else mask), shape)
    peak = np.full((*shape[:3], 1), np.finfo(rows.dtype).min, rows.dtype)
    total, sums = np.zeros_like(peak), np.zeros((*shape[:3], width), rows.dtype)
    for start in range(0, keys, BLOCK):
        block, size = np.s_[..., start : start + BLOCK], min(BLOCK, keys - start)
        scores = (rows @ load(k).swapaxes(2, 3)[block]).reshape(*shape[:3], size)
        scores = softcap * np.tanh(scores / softcap) if softcap else scores
        scores = np.where(
            seen[block], scores if bias is None else scores + np.broadcast_to(load(bias), shape)[block], -np.inf
        )
        higher = np.maximum(peak, scores.max(3, keepdims=True))
        weights, decay, peak = np.exp(scores - higher), np.exp(peak - higher), higher
        total = total * decay + weights.sum(3, keepdims=True)
        added = weights.reshape(*rows.shape[:3], size) @ load(v)[:, :, start : start + BLOCK]
        sums = sums * decay + added.reshape(sums.shape)
    return store(sums / total, q.dtype)


def rotary_embedding(x: Array, cos: Array, sin: Array, positions: Array | None, *, interleaved: bool) -> Array:
    check(cos.shape == sin.shape and 2 * cos.shape[-1] <= x.shape[3], "cos and sin do not fit x")
    cos, sin = (np.expand_dims(load(each if positions is None else each[positions]), -3) for each in (cos, sin))
    y, pairs = load(x).copy(), cos.shape[-1]
    first = np.arange(pairs) * (2 if interleaved else 1)
    second = first + (1 if interleaved else pairs)
    y[..., first], y[..., second] = (
        y[..., first] * cos - y[..., second] * sin,
        y[..., second] * cos + y[..., first] * sin,
    )
    return store(y, x.dtype)


def swiglu(gate: Array, up: Array) -> Array:
    check(gate.shape == up.shape, "the shapes differ")
    return store(load(gate) / (1 + np.exp(-load(gate))) * load(up), gate.dtype)
