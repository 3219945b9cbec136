"""Attention, a block of keys at a time, with a running maximum."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load

BLOCK = 16  # keys, or more if there would be too many blocks
MOST_BLOCKS = 32


def attend(
    q: Array,
    k: Array,
    v: Array,
    scale: float | None,
    softcap: float,
    causal: str = "none",
    window: tuple[int, int] = (-1, -1),
    slopes: Array | None = None,
    sinks: Array | None = None,
    bias: Array | None = None,
    mask: Array | None = None,
    lengths: Array | None = None,
) -> tuple[Array, Array]:
    """The output and the log-sum-exp, in the working precision. With `lengths`, the keys past each are padding."""
    (batch, heads, queries, depth), (_, shared, keys, width) = q.shape, v.shape
    check(k.shape == (batch, shared, keys, depth) and len(v) == batch and keys > 0, "k and v do not fit q")
    check(all(each is None or each.shape == (heads,) for each in (slopes, sinks)), "one value for each head")
    check(min(window) >= -1, "a window cannot be negative")
    rows = load(q) * (depth**-0.5 if scale is None else scale)
    rows = rows.reshape(batch, shared, heads // shared * queries, depth)
    shape = batch, heads, queries, keys
    ends = keys if lengths is None else lengths[:, None, None, None]
    own_key = np.arange(queries)[:, None] + (0 if causal == "top_left" else ends - queries)
    left, right = window[0], window[1] if causal == "none" else 0

    peak = np.full((*shape[:3], 1), np.finfo(rows.dtype).min, rows.dtype)
    total, sums = np.zeros_like(peak), np.zeros((*shape[:3], width), rows.dtype)
    if sinks is not None:
        peak, total = peak * 0 + sinks[:, None, None], total + 1
    step = max(BLOCK, keys // MOST_BLOCKS)
    for start in range(0, keys, step):
        block = slice(start, start + step)
        places = np.arange(*block.indices(keys))
        scores = (rows @ load(k[:, :, block]).mT).reshape(*shape[:3], len(places))
        scores = softcap * np.tanh(scores / softcap) if softcap else scores
        ahead = places - own_key
        if slopes is not None:
            scores = scores - slopes[:, None, None] * np.abs(ahead).astype(rows.dtype)
        if bias is not None:
            scores = scores + load(np.broadcast_to(bias, shape)[..., block])
        seen = (places < ends) & ((left < 0) | (-ahead <= left)) & ((right < 0) | (ahead <= right))
        scores = np.where(seen if mask is None else seen & np.broadcast_to(mask, shape)[..., block], scores, -np.inf)
        higher = np.maximum(peak, scores.max(3, keepdims=True))
        weights, decay, peak = np.exp(scores - higher), np.exp(peak - higher), higher
        total = total * decay + weights.sum(3, keepdims=True)
        values = np.where((places < ends).reshape(-1, 1, len(places), 1), load(v[:, :, block]), 0)
        sums = sums * decay + (weights.reshape(*rows.shape[:3], len(places)) @ values).reshape(sums.shape)
    return sums / total, (peak + np.log(total))[..., 0]
