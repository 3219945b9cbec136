"""Attention over packed batches and paged caches, and the steps around it."""

from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store
from kernelproof.targets.bundled.numpy_kernels.flash import attend


def attention_with_lse(
    q: Array,
    k: Array,
    v: Array,
    slopes: Array | None,
    sinks: Array | None,
    *,
    scale: float | None,
    causal: str,
    softcap: float,
    window_left: int,
    window_right: int,
) -> tuple[Array, Array]:
    out, lse = attend(q, k, v, scale, softcap, causal, (window_left, window_right), slopes, sinks)
    return store(out, q.dtype), lse


def windowed_attention(*operands: Any, **attributes: Any) -> Array:
    return attention_with_lse(*operands, **attributes)[0]


def varlen_attention(
    q: Array, k: Array, v: Array, q_offsets: Array, k_offsets: Array, *by_head: Array | None, **attributes: Any
) -> Array:
    check(q_offsets.shape == k_offsets.shape and k.shape[:2] == v.shape[:2], "k does not fit its offsets, or v")
    out = np.zeros((*q.shape[:2], v.shape[2]), q.dtype)
    for sequence in np.flatnonzero(np.diff(q_offsets).astype(bool) & np.diff(k_offsets).astype(bool)):
        rows, columns = (slice(*each[sequence : sequence + 2]) for each in (q_offsets, k_offsets))
        own = (each.swapaxes(0, 1)[None] for each in (q[rows], k[columns], v[columns]))
        out[rows] = windowed_attention(*own, *by_head, **attributes)[0].swapaxes(0, 1)
    return out


def paged_attention(
    q: Array,
    k_cache: Array,
    v_cache: Array,
    block_table: Array,
    lengths: Array,
    k_scale: Array | None,
    v_scale: Array | None,
    slopes: Array | None,
    sinks: Array | None,
    *,
    scale: float | None,
    softcap: float,
    window_left: int,
) -> Array:
    check(k_cache.shape[:3] == v_cache.shape[:3] and lengths.shape == (len(q),), "the caches or lengths do not fit")
    page, columns = k_cache.shape[1], block_table.shape[1]
    table = np.where(np.arange(columns) * page < lengths[:, None], block_table, 0)
    k, v = (each[table].reshape(len(q), columns * page, *each.shape[2:]).swapaxes(1, 2) for each in (k_cache, v_cache))
    scale = (q.shape[2] ** -0.5 if scale is None else scale) * (1 if k_scale is None else float(k_scale))
    out, _ = attend(q[:, :, None], k, v, scale, softcap, "none", (window_left, -1), slopes, sinks, lengths=lengths)
    return store(out[:, :, 0] * (1 if v_scale is None else v_scale), q.dtype)


def merge_attention(outs: Array, lses: Array) -> tuple[Array, Array]:
    check(lses.shape == outs.shape[:3], "each part needs a log-sum-exp")
    peak = lses.max(0)
    weights = np.exp(lses - peak)
    total = weights.sum(0)
    return store(((weights / total)[..., None] * load(outs)).sum(0), outs.dtype), peak + np.log(total)


def cache_append(cache: Array, new: Array, slots: Array) -> None:
    check(new.shape == (*slots.shape, *cache.shape[1:]), "new does not fit the cache and the slots")
    cache[slots[slots >= 0]] = new[slots >= 0]


def add_rms_norm(x: Array, residual: Array, scale: Array, *, epsilon: float) -> None:
    check(residual.shape == x.shape and scale.shape == x.shape[-1:] and scale.size > 0, "the shapes do not fit")
    residual[...] = total = load(x) + load(residual)
    x[...] = total / np.sqrt((total * total).mean(-1, keepdims=True) + epsilon) * load(scale)


def top_k_top_p(logits: Array, k: Array | None, p: Array | None) -> Array:
    rows, size = logits.shape
    check(all(each is None or each.shape == (rows,) for each in (k, p)), "one value for each row")
    order = load(logits).argsort(-1)
    rising = np.take_along_axis(load(logits), order, -1)
    if k is not None:
        rising[rising < np.take_along_axis(rising, size - k[:, None], -1)] = -np.inf
    if p is not None:
        weights = np.exp(rising - rising[:, -1:])
        shares = (weights / weights.sum(-1, keepdims=True)).cumsum(-1)
        rising[:, :-1][shares[:, :-1] <= 1 - p[:, None]] = -np.inf
    return store(np.take_along_axis(rising, order.argsort(-1), -1), logits.dtype)
