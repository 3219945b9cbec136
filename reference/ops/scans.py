"""The steps of state-space and linear-attention layers: they run along a sequence, and carry a state."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear
from kernelproof.reference.algebra.expected import Update
from kernelproof.reference.algebra.primitives import Assembly, concatenate
from kernelproof.reference.algebra.recurrence import decayed_products
from kernelproof.reference.draws import another, slots_or_padding
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import activated
from kernelproof.reference.ops.serving import INDICES, SERVED, require_slots, with_rows


def _conv_sizes(x: Shape, width: int, extra: int = 0, room: int = 0) -> dict[str, Shape]:
    """The state holds `extra` more steps than it must. With `room` for that many states, `slots` picks among them."""
    require(len(x) == 3 and width > 0, "x has rank 3, and a filter at least one tap")
    shapes: dict[str, Shape] = {"w": (x[1], width), "state": (room or x[0], x[1], width - 1 + extra)}
    return shapes | ({"slots": x[:1]} if room else {})


def _conv_shapes(x: Shape, w: Shape, state: Shape, bias: Shape | None, slots: Shape | None) -> list[Shape]:
    require((len(x), len(w), len(state)) == (3, 2, 3), "x and state have rank 3, and w rank 2")
    require(x[1] == w[0] == state[1] and bias in (None, w[:1]), "x, w, state and bias need the same channels")
    require(x[2] and 1 <= w[1] <= state[2] + 1, "there must be a step and a tap, and a state for all taps but one")
    require((state[:1] if slots is None else slots) == x[:1], "each sequence needs a state, or a slot")
    return [x, state]


def _filtered(steps: Array, taps: Array) -> Array:
    return np.asarray(np.einsum("bctj,cj->bct", sliding_window_view(steps, taps.shape[1], 2), taps))


@operation(
    SERVED,
    sizes=_conv_sizes,
    rows=lambda: {"x": -1, "w": -1},
    weight="w",
    bias="bias",
    given={"slots": Given(INDICES, lambda u, state: slots_or_padding(u, state[0]))},
    outputs={"out": (), "state": ()},
    infer=_conv_shapes,
)
def causal_conv1d(
    x: Ball,
    w: Ball,
    state: Ball,
    bias: Ball | None = None,
    slots: Ball | None = None,
    *,
    activation: Literal["none", "silu"] = "none",
) -> tuple[Ball, Update]:
    """Filters each channel of `x`, which is (batch, channels, length), with its row of `w`, which is (channels, width).

    The last tap meets the output's own step. `state`, which is (batch, channels, at least width - 1), holds the steps
    before `x`, the latest last. It becomes the latest steps of the two together.

    With `slots`, sequence `b` has the state `state[slots[b]]`. No slot repeats. A sequence with a negative one is
    padding: it changes no state, and its output is free.

    Bound: a sum of products and a bias, which `inference` may store before the activation. The state is exact, and the
    states that no slot names keep their bits.
    """
    used = np.ones(x.shape[0], bool) if slots is None else require_slots(slots, state.shape[0])
    own = np.arange(x.shape[0]) if slots is None else slots.value[used]
    steps = concatenate([state[own], x[used]], 2)
    y = bilinear(_filtered, steps[..., state.shape[2] + 1 - w.shape[1] :], w)
    out = Assembly(x.shape, x)
    out[used] = activated(y if bias is None else y + bias[:, None], activation, ())
    return out.ball.free_where(~used[:, None, None]), with_rows(state, own, steps[..., x.shape[2] :])


def _recurrence_sizes(
    length: int, depth: int, batch: int = 1, heads: int = 1, width: int = 0, gates: Literal["head", "feature"] = "head"
) -> dict[str, Shape]:
    keys, values = (batch, length, heads, depth), (batch, length, heads, width or depth)
    g = keys[:3] if gates == "head" else keys
    return {"q": keys, "k": keys, "v": values, "g": g, "state": (batch, heads, depth, width or depth)}


def _log_decays(u: Array) -> Array:
    """Heads forget at different rates, from hardly at all to within a step. Some steps forget nothing.

    In a third of the sequences, the decay over a dozen steps may underflow float32.
    """
    first = u[:, *[slice(1)] * (u.ndim - 1)]
    fastest = np.where(first < 1 / 3, 20, 3)
    rate = np.minimum(fastest, np.array([2.0**-10, 2.0**-5, 0.25, np.inf])[(another(u[:, :1]) * 4).astype(int)])
    return np.where(another(another(u)) < 0.05, 0, -u * rate)


def _recurrence_shapes(q: Shape, k: Shape, v: Shape, g: Shape, state: Shape) -> list[Shape]:
    require(len(q) == len(v) == 4 and q == k and q[:3] == v[:3], "q, k and v differ only in the last axis of v")
    require(q[1] and q[3], "there must be a step, and a feature")
    require(g in (q, q[:3]), "g has a value for each head at each step, or for each feature of k")
    require(state == (q[0], *q[2:], v[3]), "state is (batch, heads, depth of k, depth of v)")
    return [v, state]


@operation(
    SERVED,
    sizes=_recurrence_sizes,
    rows=lambda: {"q": -1, "k": -1},
    given={"g": Given(("float32",), _log_decays), "state": Given(("float32",))},
    outputs={"out": (), "state": ("float32",)},
    infer=_recurrence_shapes,
)
def gated_linear_recurrence(
    q: Ball, k: Ball, v: Ball, g: Ball, state: Ball, *, scale: float | None = None
) -> tuple[Ball, Ball]:
    """At each step, a head's `state` becomes `exp(g) * state + outer(k, v)`, and its output is `scale * q @ state`.

    `q`, `k` and `v` are (batch, length, heads, depth), and `v` may have a depth of its own. `state` is (batch, heads,
    depth of k, depth of v), in float32. `g` is the logarithm of the decay, at most 0: either (batch, length, heads), as
    in Mamba-2 and RetNet, or like `k`, for each row of the state, as in gated linear attention. `scale` defaults to
    `1 / sqrt(depth)`.

    Bound: each term's error grows with its age. It holds step by step, and for chunks of up to 256 steps that take
    running sums of `g`. `inference` may store the factors of a chunk's products in a 16-bit type. A head with NaN or
    infinity anywhere is free.
    """
    g = g[..., None] if g.ndim == 3 else g
    q, k, v, g, state = (each.rounded() for each in (q, k, v, g, state))
    return decayed_products(q, k, v, g, state, q.shape[3] ** -0.5 if scale is None else scale)
