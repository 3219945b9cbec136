"""The gated linear recurrence, with a bound that holds both step by step and in chunks."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.reference.algebra.arithmetic import STRICT_ULPS
from kernelproof.reference.algebra.attention import storing_type
from kernelproof.reference.algebra.ball import Ball

CHUNK = 256  # the most steps that a kernel takes at once: Mamba-2's
# The roundings of a term in a chunked kernel: the decayed q and k, their product, the state, and a partial output.
STORES, STATE_STORES = 5, 2


def _run(q: Array, k: Array, v: Array, decay: Array, state: Array) -> tuple[Array, Array]:
    """Each has one more axis in front, for several runs at once."""
    out = np.empty(v.shape)
    for t in range(v.shape[2]):
        state *= decay[:, :, t, ..., None]
        state += k[:, :, t, ..., None] * v[:, :, t, :, None]
        out[:, :, t] = (q[:, :, t, :, None] @ state)[..., 0, :]
    return out, state


def _chunk_decay(g: Ball) -> Array:
    """The largest sum of `abs(g)` over a chunk, wherever it starts."""
    sums = np.cumulative_sum(g.magnitude, axis=1, include_initial=True)
    steps = min(CHUNK, g.shape[1])
    return np.asarray((sums[:, steps:] - sums[:, : sums.shape[1] - steps]).max(1, keepdims=True))


def decayed_products(q: Ball, k: Ball, v: Ball, g: Ball, state: Ball, scale: float) -> tuple[Ball, Ball]:
    """The outputs and the last state. All are rounded; `g` has rank 4, and the other shapes are the operation's.

    An output is a sum of terms `q k v exp(sum of g)`. The recurrence is run three times: on the values, on the terms'
    magnitudes, and on the most that a kernel can make of those. The last two differ by the bound.
    """
    arithmetic = q.arithmetic
    working, storing, products = arithmetic.working, storing_type(q), arithmetic.products
    length, depth = q.shape[1], q.shape[3]
    span = _chunk_decay(g)
    # At each step a term meets `exp`, a product and a sum; or, in a chunk, one more addition to the running sum of g.
    aging = working.eps * (STRICT_ULPS["exp"] + 3 + 2 * g.magnitude + span) + g.error
    aging = aging + (2 * storing.eps if storing and arithmetic.declared.narrow_intermediates else 0)
    # Once, it meets the two ends of a parallel scan of g, the sums over a chunk and over the depth, and the scale.
    once = working.eps * (2 * CHUNK.bit_length() * span.max(-1, keepdims=True) + min(length, CHUNK) + depth + 16)
    once = once + (4 * products.eps if products else 0)

    def three(x: Ball) -> Array:
        return np.stack([x.value, x.magnitude, x.magnitude + x.error])

    decay = np.exp(np.stack([g.value, g.value, g.value + aging]))
    (out, weight, most), (last, last_weight, last_most) = _run(three(q), three(k), three(v), decay, three(state))
    stored = storing.eps if storing else 0
    error = most * np.exp(once + STORES * stored) - weight
    last_error = last_most * np.exp(once + STATE_STORES * stored).swapaxes(1, 2) - last_weight

    # For each head. With NaN or infinity in it, a chunk spoils the steps before too: these then free all of it.
    q_most, k_most, v_most = (np.abs(x.value).max((1, 3), initial=0)[..., None, None] for x in (q, k, v))
    state_most = np.abs(state.value).max((2, 3), initial=0, keepdims=True)
    tiny = sum(each.tiny for each in (working, storing, products) if each)
    underflow = tiny * (1 + k_most) * (1 + v_most + state_most) * (1 + min(length, CHUNK))
    reach = state_most + length * k_most * v_most
    is_lost = ~np.isfinite(reach) | np.isnan(g.value.max((1, 3))[..., None, None])
    last_error = np.where(is_lost | (last_most > working.largest), np.inf, last_error + underflow)
    error = (error + (underflow * depth * (1 + q_most)).swapaxes(1, 2)) * abs(scale) + tiny
    may_overflow = most * max(abs(scale), 1) > (storing or working).largest
    error = np.where(is_lost.swapaxes(1, 2) | may_overflow, np.inf, error)
    return q.result(out * scale, error), q.result(last, last_error)
