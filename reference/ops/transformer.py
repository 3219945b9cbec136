"""The layers that are particular to transformers."""

import numpy as np

from kernelproof.core.dtypes import FLOAT, Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.attention import Causal, Scoring, attend
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import concatenate, exact_where, isfinite, isnan, stored_times
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import sigmoid
from kernelproof.reference.shapes import broadcast, one_shape, require_values


def attention_sizes(
    queries: int, keys: int, depth: int, batch: int = 1, heads: int = 1, group: int = 1, width: int = 0
) -> dict[str, Shape]:
    """`group` query heads share each of the `heads` of keys. Values are as wide as keys unless `width` is given."""
    return {
        "q": (batch, heads * group, queries, depth),
        "k": (batch, heads, keys, depth),
        "v": (batch, heads, keys, width or depth),
    }


def mask_values(u: Array) -> Array:
    """About four keys stay in each row, the first among them, so that the bound is narrow at any length."""
    keys = u.shape[-1] if u.ndim else 1
    kept = (u * keys < 3) | (np.arange(keys) == 0).reshape(u.shape[-1:])
    return np.where(kept, u * 4096 % 2 - 1, -np.inf)


def attention_shape(q: Shape, k: Shape, v: Shape, bias: Shape | None, mask: Shape | None) -> Shape:
    require(len(q) == len(k) == len(v) == 4, "q, k and v have rank 4")
    require(k[:3] == v[:3] and q[0] == k[0], "batches, and k's and v's heads and lengths, must match")
    require(k[1] and q[1] % k[1] == 0, "the heads of k must divide those of q")
    require(q[3] == k[3] > 0 and k[2], "q and k need one depth, and there must be a key")
    scores = (*q[:3], k[2])
    require(broadcast(bias or (), mask or (), scores) == scores, "masks must broadcast to the scores")
    return (*q[:3], v[3])


@operation(
    sizes=attention_sizes,
    rows=lambda: {"q": -1, "k": -1},
    given={"bias": Given(draw=mask_values), "mask": Given(("bool",), lambda u: mask_values(u) > -np.inf)},
    infer=attention_shape,
)
def attention(
    q: Ball,
    k: Ball,
    v: Ball,
    bias: Ball | None = None,
    mask: Ball | None = None,
    *,
    scale: float | None = None,
    causal: Causal = "none",
    softcap: float = 0.0,
) -> Ball:
    """`softmax(scale * q @ k.T + bias) @ v` over (batch, heads, length, depth), without the keys where `mask` is false.

    Consecutive query heads share a head of `k` and `v`. `scale` defaults to `1 / sqrt(depth)`. A causal mask ends on
    the diagonal from the `top_left` (PyTorch; ONNX without a cache) or the `bottom_right` (FlashAttention). With
    `softcap`, scores become `softcap * tanh(score / softcap)` first. A row with every key masked is free.
    So is what an infinity or a NaN reaches, except that a query with a NaN gives NaN if the call has no mask or bias.

    Bound: carried through the formula, for any blocking of the keys. The scale may be split between `q` and `k`, and
    `inference` kernels may store scores, exponentials and probabilities in a 16-bit type. Sums stay in float32.
    The cap has the bound of `tanh`.
    Known as: - | - | Attention
    """
    y, _ = attend(q, k, v, Scoring(scale, softcap, causal, bias=bias, mask=mask))
    if bias is None and mask is None and causal == "none" and (has_nan := isnan(q)).any():
        return exact_where(np.asarray(has_nan.any(-1, keepdims=True)), y)
    return y


def _rotary_sizes(x: Shape, pairs: int = 0, table: int = 0) -> dict[str, Shape]:
    """With a `table` of that many rows, `positions` picks among them."""
    require(len(x) == 4, "x has rank 4")
    angles = (table or x[2], pairs or x[3] // 2)
    return {"cos": angles, "sin": angles} | ({"positions": (x[0], x[2])} if table else {})


def _fusable(a: Ball, b: Ball) -> Ball:
    """A product that overflows even float64 is no certain infinity: a fused multiply-add keeps it finite."""
    product = a * b
    return product.free_where(~isfinite(product) & isfinite(a) & isfinite(b))


def rotary_shape(x: Shape, cos: Shape, sin: Shape, positions: Shape | None) -> Shape:
    require(len(x) == 4 and cos == sin, "x has rank 4, and cos and sin one shape")
    batch, _, length, depth = x
    if positions is not None:
        require(len(cos) == 2 and positions == (batch, length), "each token needs a position in the tables")
        require(cos[0] or not batch * length, "the tables are empty")
        cos = (*positions, cos[1])
    require(cos[:-1] in ((length,), (batch, length)) and 2 * cos[-1] <= depth, "cos and sin do not fit x")
    return x


@operation(
    sizes=_rotary_sizes,
    given={"positions": Given(("int64", "int32"), lambda u, cos: np.floor(u * cos[0]))},
    infer=rotary_shape,
)
def rotary_embedding(
    x: Ball, cos: Ball, sin: Ball, positions: Ball | None = None, *, interleaved: bool = False
) -> Ball:
    """Rotates pairs of the leading features of (batch, heads, length, depth), one pair for each column of `cos`.

    `cos` and `sin` have a row for each token, perhaps by batch, or are tables that `positions` indexes. A pair is two
    neighbours if `interleaved` (GPT-J), and otherwise a feature from each half (GPT-NeoX, Llama).

    Bound: a sum of two products.
    Known as: - | - | RotaryEmbedding
    """
    if positions is not None:
        inside = (positions.value >= 0) & (positions.value < cos.shape[0])
        require_values(inside.all(), "a position is outside the tables")
        cos, sin = cos[positions], sin[positions]
    pairs = cos.shape[-1]
    cos, sin = cos[..., None, :, :], sin[..., None, :, :]
    halves = (np.s_[: 2 * pairs : 2], np.s_[1 : 2 * pairs : 2]) if interleaved else np.s_[:pairs, pairs : 2 * pairs]
    a, b = (x[..., half] for half in halves)
    rotated = _fusable(a, cos) - _fusable(b, sin), _fusable(a, sin) + _fusable(b, cos)
    turned = concatenate([*rotated, x[..., 2 * pairs :]], -1)
    features = np.arange(x.shape[-1])
    return turned[..., np.concatenate([*(features[half] for half in halves), features[2 * pairs :]]).argsort()]


@operation(FLOAT, sizes=lambda gate: {"up": gate}, span=5, infer=one_shape)
def swiglu(gate: Ball, up: Ball) -> Ball:
    """`gate * sigmoid(gate) * up`.

    Bound: sigmoid's, carried through two products in any order. `inference` may store the first in a 16-bit type.
    Known as: - | - | SwiGLU
    """
    return stored_times(gate * sigmoid(gate), up)
