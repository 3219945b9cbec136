"""Mixtures of experts."""

from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store


def route_experts(logits: Array, bias: Array | None, *, k: int, scoring: str, renormalize: bool) -> tuple[Array, Array]:
    experts = logits.shape[1]
    check(1 <= k <= experts and (bias is None or bias.shape == (experts,)), "k or bias does not fit the experts")
    if scoring == "softmax":
        scores = np.exp(load(logits) - load(logits).max(-1, keepdims=True))
        scores /= scores.sum(-1, keepdims=True)
    else:
        scores = 1 / (1 + np.exp(-load(logits)))
    ids = np.argsort(-(scores if bias is None else scores + bias), -1, kind="stable")[:, :k]
    weights = np.take_along_axis(scores, ids, -1)
    return weights / weights.sum(-1, keepdims=True) if renormalize else weights, ids.astype(np.int32)


def mixture_of_experts(x: Array, logits: Array, w_gate_up: Array, w_down: Array, **routing: Any) -> Array:
    experts, hidden, inner = w_down.shape
    check(w_gate_up.shape == (experts, 2 * inner, hidden) and logits.shape == (len(x), experts), "shapes do not fit")
    weights, ids = route_experts(logits, None, **routing)
    out = np.zeros(x.shape, np.float32)
    for expert in np.unique(ids):
        tokens, ranks = np.nonzero(ids == expert)
        gate, up = np.split(load(x[tokens]) @ load(w_gate_up[expert]).T, [inner], -1)
        out[tokens] += (gate / (1 + np.exp(-gate)) * up) @ load(w_down[expert]).T * weights[tokens, ranks, None]
    return store(out, x.dtype)
