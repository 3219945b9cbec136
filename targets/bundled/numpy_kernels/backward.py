"""The gradients of attention, norms and gated activations, from the tensors that their forward passes save."""

from math import pi, sqrt

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import causal_mask, check, load, store

BLOCK = 256  # keys


def attention_backward(
    q: Array,
    k: Array,
    v: Array,
    grad_out: Array,
    output: Array,
    lse: Array,
    mask: Array | None,
    *,
    scale: float | None,
    causal: str,
    softcap: float,
    window_left: int,
    window_right: int,
) -> tuple[Array, Array, Array]:
    (batch, heads, queries, depth), (_, shared, keys, width) = q.shape, v.shape
    check(k.shape == (batch, shared, keys, depth) and len(v) == batch and keys * depth > 0, "k and v do not fit q")
    check(shared > 0 and heads % shared == 0, "the heads of k do not divide those of q")
    check(grad_out.shape == output.shape == (*q.shape[:3], width) and lse.shape == q.shape[:3], "a shape is wrong")
    check(min(window_left, window_right) >= -1, "a window is out of range")
    factor = depth**-0.5 if scale is None else scale

    def stacked(x: Array) -> Array:
        """The queries of all heads that share keys, as one matrix."""
        return x.reshape(batch, shared, heads // shared * queries, x.shape[3])

    seen = causal_mask((batch, heads, queries, keys), causal, mask)
    own = np.arange(queries)[:, None] + (0 if causal == "top_left" else keys - queries)
    first, last = own - (keys + queries if window_left < 0 else window_left), own + window_right
    seen = seen & (np.arange(keys) >= first) & ((np.arange(keys) <= last) | (window_right < 0))
    rows, grad_rows, logarithms = stacked(load(q)), stacked(load(grad_out)), stacked(lse[..., None])
    centre = (grad_rows * stacked(load(output))).sum(3, keepdims=True)
    grad_q, grad_k, grad_v = np.zeros_like(rows), np.empty_like(k), np.empty_like(v)
    for start in range(0, keys, BLOCK):
        block = np.s_[:, :, start : start + BLOCK]
        scores = rows @ load(k[block]).mT * factor
        bent = np.tanh(scores / softcap) if softcap else np.zeros_like(scores)
        scores = softcap * bent if softcap else scores
        p = np.where(stacked(seen[..., start : start + BLOCK]), np.exp(scores - logarithms), 0)
        grad_scores = p * (grad_rows @ load(v[block]).mT - centre) * (1 - bent * bent)
        grad_q += grad_scores @ load(k[block])
        grad_k[block] = store(grad_scores.mT @ rows * factor, k.dtype)
        grad_v[block] = store(p.mT @ grad_rows, v.dtype)
    return store((grad_q * factor).reshape(q.shape), q.dtype), grad_k, grad_v


def _norm_gradients(x: Array, scale: Array, grad_out: Array, mean: Array | None, rstd: Array) -> list[Array]:
    check(x.ndim > 0 and scale.shape == x.shape[-1:] and scale.size > 0, "scale does not match the rows")
    check(grad_out.shape == x.shape and rstd.shape == x.shape[:-1], "grad_out or rstd does not fit x")
    check(mean is None or mean.shape == rstd.shape, "mean does not fit x")
    y = (load(x) if mean is None else load(x) - mean[..., None]) * rstd[..., None]
    g, rows = load(grad_out) * load(scale), tuple(range(x.ndim - 1))
    along = y * (g * y).mean(-1, keepdims=True) + (0 if mean is None else g.mean(-1, keepdims=True))
    gradients = (g - along) * rstd[..., None], (load(grad_out) * y).sum(rows), load(grad_out).sum(rows)
    return [store(each, x.dtype) for each in gradients]


def rms_norm_backward(x: Array, scale: Array, grad_out: Array, rstd: Array, *, epsilon: float) -> list[Array]:
    check(epsilon >= 0, "epsilon is negative")
    return _norm_gradients(x, scale, grad_out, None, rstd)[:2]


def layer_norm_backward(
    x: Array, scale: Array, grad_out: Array, mean: Array, rstd: Array, *, epsilon: float
) -> list[Array]:
    check(epsilon >= 0, "epsilon is negative")
    return _norm_gradients(x, scale, grad_out, mean, rstd)


def _gated_gradients(gate: Array, up: Array, grad_out: Array, factor: Array, slope: Array) -> tuple[Array, Array]:
    """For the activation `gate * factor`, where that factor has the `slope`."""
    check(gate.shape == up.shape == grad_out.shape, "the shapes differ")
    x, grad = load(gate), load(grad_out)
    return store(grad * load(up) * (factor + x * slope), gate.dtype), store(x * factor * grad, gate.dtype)


def swiglu_backward(gate: Array, up: Array, grad_out: Array) -> tuple[Array, Array]:
    s = 1 / (1 + np.exp(-load(gate)))
    return _gated_gradients(gate, up, grad_out, s, s * (1 - s))


def geglu_backward(gate: Array, up: Array, grad_out: Array, *, approximate: str) -> tuple[Array, Array]:
    from scipy.special import erfc  # slow to import

    x = load(gate)
    if approximate == "none":
        return _gated_gradients(gate, up, grad_out, erfc(x / -sqrt(2)) / 2, np.exp(-x * x / 2) / sqrt(2 * pi))
    s = 1 / (1 + np.exp(-sqrt(8 / pi) * x * (1 + 0.044715 * x * x)))
    return _gated_gradients(gate, up, grad_out, s, s * (1 - s) * sqrt(8 / pi) * (1 + 3 * 0.044715 * x * x))
