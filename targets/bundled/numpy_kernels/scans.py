"""The steps that run along a sequence, and carry a state to the next call."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store


def causal_conv1d(
    x: Array, w: Array, state: Array, bias: Array | None, slots: Array | None, *, activation: str
) -> Array:
    (batch, channels, length), (_, width) = x.shape, w.shape
    check(len(w) == channels and width <= state.shape[2] + 1, "w does not fit x, or the state")
    check((len(state) if slots is None else len(slots)) == batch, "each sequence needs a state")
    slots = np.arange(batch) if slots is None else slots
    used = slots >= 0
    steps = np.concatenate([state[slots[used]], x[used]], 2)
    state[slots[used]] = steps[..., length:]
    steps = load(steps[..., state.shape[2] + 1 - width :])
    y = np.zeros(x.shape, np.float32)
    y[used] = sum(steps[..., tap : tap + length] * load(w[:, tap, None]) for tap in range(width))
    y = y if bias is None else y + load(bias).reshape(channels, 1)
    return store(y / (1 + np.exp(-y)) if activation == "silu" else y, x.dtype)


def gated_linear_recurrence(q: Array, k: Array, v: Array, g: Array, state: Array, *, scale: float | None) -> Array:
    batch, length, heads, depth = q.shape
    check(k.shape == q.shape and v.shape[:3] == q.shape[:3] and g.shape in (q.shape, q.shape[:3]), "the shapes differ")
    check(state.shape == (batch, heads, depth, v.shape[3]), "the state does not fit")
    rows = load(q)[..., None, :] * (depth**-0.5 if scale is None else scale)
    keys, values = load(k)[..., None], load(v)[..., None, :]
    decay = np.exp(g[..., None] if g.ndim == 4 else g[..., None, None])
    out = np.empty(values.shape, np.float32)
    for t in range(length):
        state *= decay[:, t]
        state += keys[:, t] * values[:, t]
        out[:, t] = rows[:, t] @ state
    return store(out[..., 0, :], q.dtype)
