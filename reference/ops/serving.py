"""What a server of language models runs: attention over packed batches and paged caches, and the steps around it."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from kernelproof.core.dtypes import FLOAT8, Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.attention import Causal, Scoring, attend, storing_type, weighted_mean
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice, Update
from kernelproof.reference.algebra.primitives import Assembly, concatenate, where
from kernelproof.reference.draws import another, offsets, scattered, slots_or_padding
from kernelproof.reference.operation import Extra, Given, operation
from kernelproof.reference.ops.activation import softmax
from kernelproof.reference.ops.normalization import rms_norm
from kernelproof.reference.ops.transformer import attention_shape, attention_sizes
from kernelproof.reference.shapes import Specs, require_values

SERVED = ("float32", "float16", "bfloat16")
INDICES = ("int32", "int64")
_WITH_LSE = {"out": (), "lse": ("float32",)}
_BY_HEAD = {
    "slopes": Given(("float32",), lambda u: np.ldexp(1 - another(u) / 2, -(8 * u).astype(int))),  # as ALiBi's own
    "sinks": Given(("float32",), lambda u: 10 * u - 2),
}

Values = Mapping[str, Array]


def _require_scoring(heads: int, slopes: Shape | None, sinks: Shape | None, *windows: int) -> None:
    require({slopes, sinks} <= {None, (heads,)}, "slopes and sinks have a value for each head of q")
    require(min(windows) >= -1, "a window is a number of keys, or -1 for all")


def _windowed_shape(
    q: Shape, k: Shape, v: Shape, slopes: Shape | None, sinks: Shape | None, window_left: int, window_right: int
) -> Shape:
    out = attention_shape(q, k, v, None, None)
    _require_scoring(q[1], slopes, sinks, window_left, window_right)
    return out


def _lse_shapes(
    q: Shape, k: Shape, v: Shape, slopes: Shape | None, sinks: Shape | None, window_left: int, window_right: int
) -> list[Shape]:
    return [_windowed_shape(q, k, v, slopes, sinks, window_left, window_right), q[:3]]


_dense = partial(operation, SERVED, sizes=attention_sizes, rows=lambda: {"q": -1, "k": -1}, given=_BY_HEAD)


@_dense(infer=_windowed_shape)
def windowed_attention(
    q: Ball,
    k: Ball,
    v: Ball,
    slopes: Ball | None = None,
    sinks: Ball | None = None,
    *,
    scale: float | None = None,
    causal: Causal = "none",
    softcap: float = 0.0,
    window_left: int = -1,
    window_right: int = -1,
) -> Ball:
    """`attention` with a sliding window, ALiBi and sinks, in place of a mask and a bias.

    A query's own key lies on the causal diagonal, which without a causal mask is the one from the bottom right. The
    query sees at most `window_left` keys before its own and `window_right` after it, unless that is -1. ALiBi takes
    `slopes[head]` times the distance from the own key off each score, after any cap. `sinks[head]` is one more score in
    each row, which is not scaled or capped, and whose value is 0. A row without a key or a sink is free.

    Bound: that of `attention`. ALiBi may be taken from the key's position alone, and `inference` may store it, and the
    sink, in a 16-bit type.
    """
    return attend(q, k, v, Scoring(scale, softcap, causal, window_left, window_right, slopes=slopes, sinks=sinks))[0]


@_dense(outputs=_WITH_LSE, infer=_lse_shapes)
def attention_with_lse(
    q: Ball,
    k: Ball,
    v: Ball,
    slopes: Ball | None = None,
    sinks: Ball | None = None,
    *,
    scale: float | None = None,
    causal: Causal = "none",
    softcap: float = 0.0,
    window_left: int = -1,
    window_right: int = -1,
) -> tuple[Ball, Ball]:
    """`windowed_attention`, and `lse`: the natural logarithm of each row's sum of exponentials, with the sink's.

    `lse` is (batch, heads, queries), in float32.

    Bound: that of `windowed_attention`. `lse` has the relative error of the sum, and may be converted from base 2.
    """
    return attend(q, k, v, Scoring(scale, softcap, causal, window_left, window_right, slopes=slopes, sinks=sinks))


def _alike(*counts: Array) -> Iterator[tuple[Array, list[int]]]:
    """Sequences with the same counts, which can be taken as one batch; and those counts."""
    kinds, kind_of, sizes = np.unique(np.stack(counts, 1), return_inverse=True, return_counts=True, axis=0)
    members = np.split(kind_of.ravel().argsort(kind="stable"), sizes.cumsum()[:-1])
    return zip(members, kinds.tolist(), strict=False)


def _by_head(x: Ball, *index: Array) -> Ball:
    """From tokens of (heads, depth), which `index` picks as (batch, length), to attention's order of axes."""
    return x.lazily(lambda array: array[index].swapaxes(1, 2))


def _varlen_sizes(
    queries: int, keys: int, depth: int, sequences: int = 1, heads: int = 1, group: int = 1, width: int = 0
) -> dict[str, Shape]:
    """`queries` and `keys` are those of all sequences together."""
    packed = {"q": (queries, heads * group, depth), "k": (keys, heads, depth), "v": (keys, heads, width or depth)}
    return packed | dict.fromkeys(("q_offsets", "k_offsets"), (sequences + 1,))


def _key_offsets(u: Array, q: Shape, k: Shape, values: Values) -> Array:
    """Where there are keys enough, each sequence has one for each of its queries, and then some from a cache."""
    return values["q_offsets"] + offsets(u, k[0] - q[0]) if k[0] >= q[0] else offsets(u, k[0])


def _varlen_shape(
    q: Shape,
    k: Shape,
    v: Shape,
    q_offsets: Shape,
    k_offsets: Shape,
    slopes: Shape | None,
    sinks: Shape | None,
    window_left: int,
    window_right: int,
) -> Shape:
    require(len(q) == len(k) == len(v) == 3, "q, k and v have rank 3")
    require(k[:2] == v[:2] and q[2] == k[2] > 0, "k and v need the same tokens and heads, and q and k one depth")
    require(k[1] and q[1] % k[1] == 0, "the heads of k must divide those of q")
    require(len(q_offsets) == 1 and q_offsets == k_offsets, "the offsets are two vectors of one length")
    require(q_offsets[0] > 1, "there must be a sequence")
    _require_scoring(q[1], slopes, sinks, window_left, window_right)
    return (*q[:2], v[2])


def _lengths(starts: Ball, total: int) -> Array:
    lengths = np.diff(starts.value.astype(np.int64))
    is_whole = starts.value[0] == 0 and starts.value[-1] == total
    require_values(is_whole and (lengths >= 0).all(), "offsets rise from 0 to the number of tokens")
    return lengths


@operation(
    SERVED,
    sizes=_varlen_sizes,
    rows=lambda: {"q": -1, "k": -1},
    given={"q_offsets": Given(INDICES, lambda u, q: offsets(u, q[0])), "k_offsets": Given(INDICES, _key_offsets)}
    | _BY_HEAD,
    infer=_varlen_shape,
)
def varlen_attention(
    q: Ball,
    k: Ball,
    v: Ball,
    q_offsets: Ball,
    k_offsets: Ball,
    slopes: Ball | None = None,
    sinks: Ball | None = None,
    *,
    scale: float | None = None,
    causal: Causal = "none",
    softcap: float = 0.0,
    window_left: int = -1,
    window_right: int = -1,
) -> Ball:
    """`windowed_attention` within each of several sequences, which are packed in a row as (tokens, heads, depth).

    Sequence `b` has the queries from `q_offsets[b]` up to `q_offsets[b + 1]`, and its keys likewise. Offsets rise from
    0 to the number of tokens, as FlashAttention's `cu_seqlens` do. A sequence may have no queries. If it has no keys,
    its output is free.

    Bound: that of `windowed_attention`, for each sequence at its own length.
    """
    scoring = Scoring(scale, softcap, causal, window_left, window_right, slopes=slopes, sinks=sinks)
    out = Assembly((*q.shape[:2], v.shape[2]), q)
    for batch, (queries, keys) in _alike(_lengths(q_offsets, q.shape[0]), _lengths(k_offsets, k.shape[0])):
        rows = q_offsets.value[batch, None] + np.arange(queries)
        columns = k_offsets.value[batch, None] + np.arange(keys)
        if not keys:
            out[rows] = q.exactly(0.0).free_where(True)
        elif queries:
            out[rows] = attend(_by_head(q, rows), _by_head(k, columns), _by_head(v, columns), scoring)[0].swapaxes(1, 2)
    return out.ball


def _paged_sizes(
    keys: int, depth: int, page: int = 16, batch: int = 1, heads: int = 1, group: int = 1, spare: int = 1
) -> dict[str, Shape]:
    """A sequence has room for `keys`, in pages of size `page`. The cache has `spare` more pages, or is that short."""
    require(page > 0, "a page holds at least one slot")
    columns = -(-keys // page)
    cache = (batch * columns + spare, page, heads, depth)
    tables = {"block_table": (batch, columns), "lengths": (batch,)}
    return {"q": (batch, heads * group, depth), "k_cache": cache, "v_cache": cache, **tables}


def _sequence_lengths(u: Array, k_cache: Shape, block_table: Shape) -> Array:
    """Anywhere, at the end of a page, just past it, or 1. The longest is in the table's last column."""
    page, columns = k_cache[1], block_table[1]
    column = np.where(u == u.max(), columns - 1, np.floor(u * columns))
    kind = (another(u) * 8).astype(int)
    within = np.select([kind < 2, kind == 2], [page, 1], 1 + np.floor(another(another(u)) * page))
    return np.where((kind == 3) & (u < u.max()), 1, column * page + within)


def _unused_entries(values: Values, k_cache: Shape, block_table: Shape) -> Array:
    return np.asarray(np.arange(block_table[1]) * k_cache[1] >= values["lengths"][:, None])


def _unused_slots(values: Values, k_cache: Shape, block_table: Shape) -> Array:
    filled = values["lengths"][:, None] - np.arange(block_table[1]) * k_cache[1]
    most = np.zeros(k_cache[0], np.int64)  # sequences may share a page
    np.maximum.at(most, values["block_table"][filled > 0], filled[filled > 0])
    return np.asarray(np.arange(k_cache[1]) >= most[:, None])[..., None, None]


def _paged_shape(specs: Specs, slopes: Shape | None, sinks: Shape | None, window_left: int) -> Shape:
    q, k, v, table, lengths = (specs[name].shape for name in ("q", "k_cache", "v_cache", "block_table", "lengths"))
    require(len(q) == 3 and len(k) == len(v) == 4, "q has rank 3, and the caches rank 4")
    require(k[:3] == v[:3] and q[2] == k[3] > 0, "the caches need the same slots and heads, and q and k one depth")
    require(k[2] and q[1] % k[2] == 0, "the heads of the caches must divide those of q")
    require(len(table) == 2 and table[:1] == lengths == q[:1], "each sequence needs a row of the table, and a length")
    require(k[0] and k[1] and table[1], "there must be room for a key")
    stored = specs["k_cache"].dtype
    require(stored == specs["v_cache"].dtype and stored in (specs["q"].dtype, *FLOAT8), "the caches are as q, or FP8")
    scales = [specs[name].shape for name in ("k_scale", "v_scale") if name in specs]
    require(scales == ([(), ()] if stored in FLOAT8 else []), "FP8 caches, and no others, have a scalar scale each")
    _require_scoring(q[1], slopes, sinks, window_left)
    return (*q[:2], v[3])


@operation(
    SERVED,
    sizes=_paged_sizes,
    rows=lambda: {"q": -1, "k_cache": -1},
    given={
        **dict.fromkeys(("k_cache", "v_cache"), Given(unused=_unused_slots)),
        "block_table": Given(INDICES, lambda u, k_cache: scattered(u, k_cache[0])[0], unused=_unused_entries),
        "lengths": Given(INDICES, _sequence_lengths),
        **dict.fromkeys(("k_scale", "v_scale"), Given(("float32",), lambda u: 0.25 + 3 * u * u)),
        **_BY_HEAD,
    },
    infer=_paged_shape,
)
def paged_attention(
    q: Ball,
    k_cache: Ball,
    v_cache: Ball,
    block_table: Ball,
    lengths: Ball,
    k_scale: Extra[Ball | None] = None,
    v_scale: Extra[Ball | None] = None,
    slopes: Extra[Ball | None] = None,
    sinks: Extra[Ball | None] = None,
    *,
    scale: float | None = None,
    softcap: Extra[float] = 0.0,
    window_left: Extra[int] = -1,
) -> Ball:
    """`windowed_attention` for one new token of each sequence, over keys and values that lie in pages.

    `q` is (batch, heads, depth), and each cache (pages, page size, key heads, depth). Sequence `b` sees the first
    `lengths[b]` slots of the pages `block_table[b]`, the last of which is its own key; `lengths[b]` is at least 1.
    Sequences may share pages. Other slots and table entries hold anything, such as NaN or a page that does not exist.

    Caches in FP8 come with the scalars `k_scale` and `v_scale`, by which their values are multiplied. A kernel without
    those operands gets only caches in the dtype of `q`.

    Bound: that of `windowed_attention`, for each sequence at its own length. `inference` may store a scaled cache in
    the 16-bit type. Queries and probabilities are not rounded to FP8.
    """
    pages, page = k_cache.shape[:2]
    fits = (lengths.value >= 1) & (lengths.value <= page * block_table.shape[1])
    require_values(fits.all(), "a length is below 1, or past its row of the table")
    scoring = Scoring(scale, softcap, "none", window_left, slopes=slopes, sinks=sinks, k_scale=k_scale, v_scale=v_scale)
    out = Assembly((*q.shape[:2], v_cache.shape[3]), q)
    for batch, (length,) in _alike(lengths.value):
        column, slot = np.divmod(np.arange(length), page)
        own = block_table.value[batch[:, None], column]
        require_values(((own >= 0) & (own < pages)).all(), "the table names a page outside the cache")
        k, v = (_by_head(cache, own, slot) for cache in (k_cache, v_cache))
        out[batch] = attend(_by_head(q, batch[:, None]), k, v, scoring)[0][:, :, 0]
    return out.ball


def _partial_lses(u: Array) -> Array:
    """Close enough for each part to count, at levels within and beyond the range of `exp`. Some parts are empty."""
    level = np.array([0, 20, -200, 200])[(another(u[:1]) * 4).astype(int)]
    is_empty = (another(another(u)) < 0.2) & (u < u.max(0))
    return np.where(is_empty, -np.inf, level + 6 * u)


def _merged_shapes(outs: Shape, lses: Shape) -> list[Shape]:
    require(len(outs) == 4 and lses == outs[:3], "outs has rank 4, and lses its first three axes")
    require(outs[0], "there must be a part")
    return [outs[1:], lses[1:]]


@operation(
    SERVED,
    sizes=lambda outs: {"lses": outs[:3]},
    given={"lses": Given(("float32",), _partial_lses)},
    outputs=_WITH_LSE,
    infer=_merged_shapes,
)
def merge_attention(outs: Ball, lses: Ball) -> tuple[Ball, Ball]:
    """What `attention_with_lse` gives over all the keys, from what it gave over each part of them.

    `outs` is (parts, tokens, heads, depth), and `lses` (parts, tokens, heads). The parts are weighted by the softmax of
    their `lses`. One without keys has `-inf` there, and finite values in `outs`; a row with no other part is free.

    Bound: that of `attention` after its scores, so the parts may also be merged two at a time in float32.
    """
    out, lse = weighted_mean(lses.transpose(1, 2, 0)[:, :, None].rounded(), outs.transpose(1, 2, 0, 3).rounded())
    # A running logarithm is rounded at each part, and then weighs all that came before.
    chaining = 4 * outs.shape[0] * outs.arithmetic.working.eps * (lses.magnitude.max(0) + 1)
    largest = outs.magnitude.max(0)
    return out[:, :, 0].widened(chaining[..., None] * largest), lse[:, :, 0].widened(chaining)


def _append_sizes(slots: Shape, room: int, heads: int, depth: int) -> dict[str, Shape]:
    return {"cache": (room, heads, depth), "new": (*slots, heads, depth)}


def _append_shape(cache: Shape, new: Shape, slots: Shape, specs: Specs) -> Shape:
    require(len(cache) == 3 and len(slots) == 1, "cache has rank 3, and slots rank 1")
    require(new == (*slots, *cache[1:]), "new needs a row like the cache's for each slot")
    require(specs["new"].dtype == specs["cache"].dtype, "cache and new have one dtype")
    return cache


def require_slots(slots: Ball, count: int) -> Array:
    """The mask of those that are not skipped."""
    used = slots.value[slots.value >= 0]
    require_values((used < count).all() and len(np.unique(used)) == len(used), "a slot repeats, or does not exist")
    return np.asarray(slots.value >= 0)


def with_rows(table: Ball, slots: Array, rows: Ball) -> Update:
    """`table`, of rank 3, with `rows` in these `slots`."""
    source = np.arange(table.shape[0])
    source[slots] = table.shape[0] + np.arange(len(slots))
    return Update(concatenate([table, rows])[source], (source >= table.shape[0])[:, None, None])


@operation(
    (*SERVED, *FLOAT8),
    sizes=_append_sizes,
    given={
        "new": Given(unused=lambda values: (values["slots"] < 0)[:, None, None]),
        "slots": Given(INDICES[::-1], lambda u, cache: slots_or_padding(u, cache[0])),
    },
    fidelity="copies",
    outputs={"cache": ()},
    infer=_append_shape,
)
def cache_append(cache: Ball, new: Ball, slots: Ball) -> Update:
    """Row `slots[i]` of `cache`, which is (slots, heads, depth), becomes `new[i]`.

    A negative slot is skipped, and its row of `new` holds anything. No other slot repeats.

    Bound: exact. The other rows keep their bits.
    """
    used = require_slots(slots, cache.shape[0])
    return with_rows(cache, slots.value[used], new.piece(used))


def _residual_shapes(x: Shape, residual: Shape, scale: Shape, epsilon: float) -> list[Shape]:
    require(x and x[-1] and residual == x and scale == x[-1:], "residual has the shape of x, and scale that of a row")
    require(epsilon >= 0, "epsilon must not be negative")
    return [x, x]


@operation(
    SERVED,
    sizes=lambda x: {"residual": x, "scale": x[-1:]},
    rows=lambda: {"x": -1},
    weight="scale",
    outputs={"x": (), "residual": ()},
    infer=_residual_shapes,
)
def add_rms_norm(x: Ball, residual: Ball, scale: Ball, *, epsilon: float = 1e-5) -> tuple[Ball, Ball]:
    """`residual` becomes `x + residual`, and `x` the `rms_norm` of that sum along the last axis.

    Bound: the sum is correctly rounded. The norm has the bound of `rms_norm`, on the sum as it is stored or before.
    """
    total = x + residual
    return rms_norm(total.rounded().through(x.arithmetic.storage), scale, epsilon=epsilon), total


def _counts_to_keep(u: Array, logits: Shape) -> Array:
    """One, a few, any number, or all."""
    kind, size = (another(u) * 6).astype(int), logits[-1]
    most = np.select([kind == 0, kind < 3], [1, min(size, 64)], size)
    return np.where(kind == 5, size, 1 + np.floor(u * most))


def _masses_to_keep(u: Array) -> Array:
    kind = (another(u) * 8).astype(int)
    return np.select([kind == 0, kind == 1, kind == 2], [1, 0.9, 2.0**-20], 1 - u * 0.95)


def _filter_shape(logits: Shape, k: Shape | None, p: Shape | None) -> Shape:
    require(len(logits) == 2 and logits[1], "logits has rank 2, and there must be a token")
    require({k, p} <= {None, logits[:1]}, "k and p have a value for each row")
    return logits


def _nucleus(best_first: Ball, count: Array, p: Array, side: int) -> Array:
    """Of the first `count` in each row, the fewest (`side` -1) or the most (1) that a right kernel keeps."""
    weights = softmax(where(np.arange(best_first.shape[1]) < count, best_first, -np.inf)).stored()
    storing = storing_type(weights)
    # A kernel may sum from either end, and so have the error of the whole sum; and it may compare with 1 - p.
    doubt = weights.sum(-1, keepdims=True).error + 4 * (storing or weights.arithmetic.working).eps
    before = weights.value.cumsum(-1) - weights.value
    inside = np.where(np.isfinite(doubt), before < p + side * doubt, side > 0)
    return np.asarray(inside.sum(-1, keepdims=True).clip(1, count))


@operation(
    SERVED,
    rows=lambda: {"logits": -1},
    given={"k": Given(INDICES, _counts_to_keep), "p": Given(("float32",), _masses_to_keep)},
    span=12,
    fidelity="selects",
    infer=_filter_shape,
)
def top_k_top_p(logits: Ball, k: Ball | None = None, p: Ball | None = None) -> Choice:
    """`logits`, which is (rows, vocabulary), with `-inf` for each token that may not be sampled.

    First only the `k[row]` largest stay, for a `k` from 1 to the vocabulary. Then, of those, the fewest largest whose
    share of their softmax reaches `p[row]`, which is above 0 and at most 1. Where tokens tie at a cut, any of them may
    be the ones that stay, and so may more of them.

    Bound: what stays is exact. The cut for `p` may lie wherever the bound of `softmax` and of a sum allows. A row with
    NaN or `inf`, or with nothing but `-inf`, is free.
    """
    x = logits.rounded()
    rows, size = x.shape
    order = np.argsort(-x.value, -1, kind="stable")
    best_first = np.take_along_axis(x.value, order, -1)

    def value_at(count: Array) -> Array:
        return np.take_along_axis(best_first, count - 1, -1)

    def with_ties(count: Array) -> Array:
        return np.asarray(np.maximum((best_first >= value_at(count)).sum(-1, keepdims=True), count))

    usual = fewest = most = np.full((rows, 1), size) if k is None else k.value[:, None].astype(np.int64)
    require_values(((usual >= 1) & (usual <= size)).all(), "k is from 1 to the size of the vocabulary")
    if p is not None:
        require_values(((p.value > 0) & (p.value <= 1)).all(), "p is above 0, and at most 1")
        cuts = [(usual, -1), (with_ties(usual), 1), (usual, 0)]
        fewest, most, usual = (_nucleus(x.exactly(best_first), count, p.value[:, None], side) for count, side in cuts)
    answer = np.full(x.shape, -np.inf)
    np.put_along_axis(answer, order, np.where(np.arange(size) < usual, best_first, -np.inf), -1)

    def accepts(got: Array) -> Array:
        got = got.astype(np.float64)
        stays = (got == x.value) & (got > -np.inf)
        lowest = np.where(stays, x.value, np.inf).min(-1, keepdims=True)
        too_few = stays.sum(-1, keepdims=True) < fewest
        must_stay = (x.value > lowest) | (too_few & (x.value >= value_at(fewest)) & (x.value > -np.inf))
        return np.where(stays, x.value >= value_at(most), (got == -np.inf) & ~must_stay)

    is_undefined = (np.isnan(x.value) | (x.error != 0)).any(-1, keepdims=True) | ~np.isfinite(best_first[:, :1])
    return Choice(x.exactly(answer).free_where(is_undefined), accepts)
