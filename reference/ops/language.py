"""The layers of a language model around its attention and its products."""

from math import isfinite as is_number
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.arithmetic import FLOAT32, STRICT_ULPS
from kernelproof.reference.algebra.attention import Causal, keys_ahead, weightless, within_window
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Either
from kernelproof.reference.algebra.primitives import stored_times, where
from kernelproof.reference.draws import another
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import gelu, log_softmax, softmax
from kernelproof.reference.ops.transformer import mask_values, rotary_embedding
from kernelproof.reference.shapes import broadcast, one_shape, require_values

Reduction = Literal["mean", "sum", "none"]
INDEX = ("int64", "int32")
POSITION_BITS = 17


def _positions(u: Array) -> Array:
    """Every order of magnitude, in no order."""
    return np.asarray(np.floor(np.ldexp(another(u), 1 + (u * POSITION_BITS).astype(int))))


POSITIONS = Given(INDEX, _positions)


def rope_shape(x: Shape, positions: Shape, base: float, pairs: int | None, position_scale: float) -> Shape:
    require(len(x) == 4 and positions == (x[0], x[2]), "the tensor has rank 4, and each token needs a position")
    require(pairs is None or 0 <= 2 * pairs <= x[3], f"there are not {pairs} pairs in {x[3]} features")
    require(is_number(base) and base >= 1 and is_number(position_scale), "base is at least 1, and both are finite")
    return x


def turns(x: Ball, positions: Ball, base: float, pairs: int | None, position_scale: float) -> tuple[Ball, Ball]:
    """Cosines and sines. An angle is never held in less than float32, whatever a target declares."""
    pair = np.arange(x.shape[3] // 2 if pairs is None else pairs)
    logarithms = -np.log(base) * pair / max(len(pair), 1)
    angles = positions.value[..., None] * position_scale * np.exp(logarithms)
    arithmetic = x.arithmetic
    eps = FLOAT32.eps if arithmetic.constants else min(arithmetic.working.eps, FLOAT32.eps)
    # A frequency is a power, an exponential of a logarithm, or the one before it times a ratio.
    ulps = STRICT_ULPS["pow"] + 2 * (STRICT_ULPS["log"] + 2) * np.abs(logarithms) + 2 * pair
    doubt = ulps * eps * np.abs(angles)
    waves = (x.result(wave(angles), doubt + STRICT_ULPS["sin"] * arithmetic.working.eps) for wave in (np.cos, np.sin))
    cos, sin = (functions.approximated(each, each).stored() for each in waves)
    return cos, sin


@operation(sizes=lambda x: {"positions": x[:1] + x[2:3]}, given={"positions": POSITIONS}, infer=rope_shape)
def rope(
    x: Ball,
    positions: Ball,
    *,
    base: float = 10000.0,
    pairs: int | None = None,
    interleaved: bool = False,
    position_scale: float = 1.0,
) -> Ball:
    """`rotary_embedding` without tables. `x` is (batch, heads, length, depth), and `positions` (batch, length), in any
    order and up to 131,071. Pair `i` turns by `position * position_scale * base ** (-i / pairs)`. By default all
    `depth // 2` pairs turn; features past the first `2 * pairs` are copied.

    Bound: a sum of two products. An angle is at least a float32, with a relative error of `(16 + 10 abs(log(frequency))
    + 2 i) eps`. `inference` may store sines and cosines in a 16-bit type.
    """
    return rotary_embedding(x, *turns(x, positions, base, pairs, position_scale), interleaved=interleaved)


def seen_keys(shape: Shape, causal: Causal, mask: Array | None, left: int = -1, right: int = -1) -> Array:
    """For scores of that shape."""
    ahead = keys_ahead(np.arange(shape[-2]), shape, causal)
    return np.broadcast_to(within_window(ahead, causal, left, right) & (True if mask is None else mask), shape)


def _masked_shape(x: Shape, bias: Shape | None, mask: Shape | None, scale: float) -> Shape:
    require(len(x) >= 2 and x[-1], "x has rank 2 or more, and there must be a key")
    require(broadcast(bias or (), mask or (), x) == x, "masks must broadcast to x")
    require(is_number(scale), "scale must be finite")
    return x


MASKS = {"bias": Given(draw=mask_values), "mask": Given(("bool",), lambda u: mask_values(u) > -np.inf)}


@operation(rows=lambda: {"x": -1}, span=4, given=MASKS, infer=_masked_shape)
def masked_softmax(
    x: Ball, bias: Ball | None = None, mask: Ball | None = None, *, scale: float = 1.0, causal: Causal = "none"
) -> Ball:
    """`softmax(scale * x + bias)` along the last axis of (..., queries, keys), with 0 where `mask` is false. Both masks
    broadcast to `x`, and `causal` is as in `attention`.

    Bound: carried through the product and the sum into `softmax`. Free in a row with every key masked, or with a masked
    NaN or `+inf`, to which a kernel may add `-inf`.
    """
    scores = x if scale == 1 else x * scale
    scores = scores if bias is None else scores + bias
    seen = seen_keys(x.shape, causal, mask.value if mask else None)
    weighed = seen if bias is None else seen & ~weightless(scores, seen)
    hides_nan = (~seen & ~(scores.value < np.inf)).any(-1, keepdims=True)
    return softmax(where(weighed, scores, -np.inf)).free_where(hides_nan)


@operation(sizes=lambda gate: {"up": gate}, span=3.25, infer=one_shape)
def geglu(gate: Ball, up: Ball, *, approximate: Literal["none", "tanh"] = "none") -> Ball:
    """`gelu(gate) * up`.

    Bound: `gelu`'s, carried through the product. `inference` may store the first factor in a 16-bit type.
    """
    return stored_times(gelu(gate, approximate=approximate), up)


def token_ids(u: Array, vocabulary: int) -> Array:
    """As in text, a few are common. Those are the first, the last, and one between."""
    common = np.array([0, vocabulary - 1, vocabulary // 3])[(another(u) * 3).astype(int)]
    return np.asarray(np.where(u < 0.4, common, np.floor(another(u) * vocabulary)))


def require_ids(ids: Array, vocabulary: int) -> None:
    require_values(((ids >= 0) & (ids < vocabulary)).all(), f"an index is outside 0 to {vocabulary - 1}")


def _embedding_shape(table: Shape, ids: Shape) -> Shape:
    require(len(table) == 2 and (table[0] or 0 in ids), "the table is a matrix, with a row to look up")
    return (*ids, table[1])


@operation(
    weight="table",
    given={"ids": Given(INDEX, lambda u, table: token_ids(u, table[0]))},
    fidelity="copies",
    infer=_embedding_shape,
)
def embedding(table: Ball, ids: Ball) -> Ball:
    """`table[ids]`: a row of (vocabulary, width) for each id. Ids have any shape, and none is negative.

    Bound: exact.
    Known as: - | - | Gather
    """
    require_ids(ids.value, table.shape[0])
    return table[ids]


def _targets(u: Array, logits: Shape, ignore_index: int) -> Array:
    return np.where(u > 0.75, ignore_index, token_ids(u, logits[1]))


TARGETS = Given(INDEX, _targets)


def loss_shape(logits: Shape, targets: Shape, reduction: Reduction, label_smoothing: float) -> Shape:
    require(len(logits) == 2 and logits[1], "logits is a matrix, with at least one class")
    require(targets == logits[:1], "each row needs a target")
    require(0 <= label_smoothing <= 1, "label_smoothing lies from 0 to 1")
    return targets if reduction == "none" else ()


def counted_targets(targets: Ball, classes: int, ignore_index: int) -> tuple[Array, Array]:
    """Whether each row counts, and its class, which is 0 if it does not."""
    counts = targets.value != ignore_index
    chosen = np.where(counts, targets.value, 0)
    require_ids(chosen, classes)
    return counts, chosen


@operation(
    sizes=lambda logits: {"targets": logits[:1]},
    rows=lambda: {"logits": -1},
    span=4,
    given={"targets": TARGETS},
    infer=loss_shape,
)
def cross_entropy(
    logits: Ball,
    targets: Ball,
    *,
    ignore_index: int = -100,
    reduction: Reduction = "mean",
    label_smoothing: float = 0.0,
) -> Ball | Either:
    """As in PyTorch, for (rows, classes). With `p = log_softmax(logits)`, a row's loss is `-(1 - label_smoothing) *
    p[target] - label_smoothing * mean(p)`. A row whose target is `ignore_index` has a loss of 0, whatever its logits,
    and `mean` does not count it. The mean of no rows is NaN, as in PyTorch, or 0.

    Bound: that of `log_softmax`, carried through the sums. The mean may be taken of the logits themselves. `inference`
    may store `p`, each row's terms and their sums in a 16-bit type.
    """
    counts, chosen = counted_targets(targets, logits.shape[1], ignore_index)
    logarithms = log_softmax(logits).stored()
    losses = -logarithms[np.arange(len(chosen)), chosen]
    if label_smoothing:
        spread = (-logarithms.mean(-1)).widened(logits.mean(-1).error).stored()
        losses = ((1 - label_smoothing) * losses).stored() + (label_smoothing * spread).stored()
    if reduction == "none":
        return where(counts, losses, 0)
    total = losses[counts].stored().sum()
    if reduction == "sum":
        return total
    if not counts.any():
        return Either(logits.exactly(np.nan), logits.exactly(0.0))
    return total.stored() / logits.operand(counts.sum()).stored()
