"""The layers of transformers."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store
from kernelproof.targets.bundled.numpy_kernels.flash import attend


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
    return store(attend(q, k, v, scale, softcap, causal, bias=bias, mask=mask)[0], q.dtype)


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
