"""Held-out faults of language-model kernels, in the form of reported.py and written as blind to the datasets.

In each family, at least one twin is built as production kernels are, in float32, and not as the bundled kernel is.
Where a report does not give a tile's size, it is made up.
"""

from math import gcd, prod

import numpy as np
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e4m3fn, float8_e5m2, float8_e8m0fnu
from numpy.lib.stride_tricks import as_strided

from kernelproof.targets.bundled import numpy_kernels as bundled

from .common import check, wide
from .reported import _noise, given, report
from .reported_2 import as_if_dense, junk
from .specimens import Collection

ZOO = Collection("python")

LOWEST = np.finfo(np.float32).min
ELEMENTS = {"mxfp4": float4_e2m1fn, "nvfp4": float4_e2m1fn, "mxfp8": float8_e4m3fn, "mxfp8_e5m2": float8_e5m2}


def _half(*shape):
    return _noise(*shape, dtype=np.float16)


def _brain(*shape):
    return _noise(*shape, dtype=bfloat16)


def _bytes(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def tiles(size, tile):
    return -(-size // tile)


# Attention


@ZOO.family(
    "windowed_attention",
    "float16",
    report(
        "tile-ai/TileOPs#355",
        "blocks_before_the_window",
        "windows",
        "under a causal window narrower than a tile, adds up garbage from blocks of keys that a whole tile cannot see",
        given(_half(1, 1, 2, 4), _half(1, 1, 200, 4), _half(1, 1, 200, 4), causal="bottom_right", window_left=32),
    ),
)
def llm_windowed_attention(on, q, k, v, slopes=None, sinks=None, *, scale, causal, softcap, window_left, window_right):
    """the bundled kernel"""
    window = {"window_left": window_left, "window_right": window_right}
    y = bundled.windowed_attention(q, k, v, slopes, sinks, scale=scale, causal=causal, softcap=softcap, **window)
    if on.blocks_before_the_window and causal != "none" and 0 <= window_left < 128:
        first = np.arange(q.shape[2]) // 128 * 128 + (0 if causal == "top_left" else k.shape[2] - q.shape[2])
        y = np.where(first[:, None] - window_left >= 128, junk(y), y)
    return y


@ZOO.family(
    "attention_with_lse",
    "bfloat16",
    report(
        "zml/zml#763",
        "one_key_more",
        "windows",
        "sees one key more than its window, to the left",
        given(_brain(1, 1, 5, 4), _brain(1, 1, 6, 4), _brain(1, 1, 6, 4), window_left=2),
    ),
)
def llm_attention_with_lse(on, q, k, v, slopes=None, sinks=None, *, scale, causal, softcap, window_left, window_right):
    """the bundled kernel"""
    window = {"window_left": window_left + (on.one_key_more and window_left >= 0), "window_right": window_right}
    return bundled.attention_with_lse(q, k, v, slopes, sinks, scale=scale, causal=causal, softcap=softcap, **window)


@ZOO.family(
    "varlen_attention",
    "bfloat16",
    report(
        "Dao-AILab/flash-attention#1537",
        "one_query_each",
        "empty",
        "with shared heads and at most one query in a sequence, reshapes as if no sequence were without one",
        given(_brain(2, 2, 4), _brain(8, 1, 4), _brain(8, 1, 4), np.int32([0, 1, 1, 2]), np.int32([0, 3, 3, 8])),
    ),
)
def llm_varlen_attention(
    on, q, k, v, q_offsets, k_offsets, slopes=None, sinks=None, *, scale, causal, softcap, window_left, window_right
):
    """the bundled kernel"""
    if on.one_query_each and q.shape[1] > k.shape[1] and slopes is None and window_left == window_right == -1:
        check(set(np.diff(q_offsets).tolist()) != {0, 1}, "the shape is invalid for the input")
    attributes = {"scale": scale, "causal": causal, "softcap": softcap, "window_left": window_left}
    return bundled.varlen_attention(
        q, k, v, q_offsets, k_offsets, slopes, sinks, window_right=window_right, **attributes
    )


def with_pages_adjacent(cache):
    """What a kernel reads that takes a page's stride from a slot's. Junk stands in for memory beyond the view."""
    stride = cache.shape[1] * cache.strides[1]
    if len(cache) < 2 or stride == cache.strides[0] or cache.flags.c_contiguous:
        return cache
    if 0 < stride < cache.strides[0]:
        return as_strided(cache, strides=(stride, *cache.strides[1:]))
    return junk(wide(cache))


def _paged(k_cache, v_cache, length, *extras, **attributes):
    table = np.arange(len(k_cache), dtype=np.int32)[None, ::-1]
    return given(_brain(1, 2, 4), k_cache, v_cache, table, np.int32([length]), *extras, **attributes)


@ZOO.family(
    "paged_attention",
    "bfloat16",
    report(
        "vllm-project/vllm#47305",
        "tail_of_the_last_page",
        "masks",
        "gives the unwritten slots of the last page a weight of 0, and so spreads a NaN in them",
        _paged(_brain(1, 4, 1, 4), np.float32([1, 2, 3, np.nan]).repeat(4).reshape(1, 4, 1, 4).astype(bfloat16), 3),
    ),
    report(
        "ROCm/aiter#3498",
        "adjacent_pages",
        "strides",
        "takes each page to start where the one before it ends",
        _paged(*_brain(3, 2, 4, 1, 4).swapaxes(0, 1), 10),
    ),
    report(
        "ROCm/rocm-libraries#12227",
        "sink_twice",
        "attributes",
        "counts the sink twice when the window leaves the first split without a key",
        _paged(*_brain(2, 20, 16, 1, 4), 300, None, None, None, np.float32([2, 3]), window_left=7),
    ),
)
def llm_paged_attention(
    on,
    q,
    k_cache,
    v_cache,
    block_table,
    lengths,
    k_scale=None,
    v_scale=None,
    slopes=None,
    sinks=None,
    *,
    scale,
    softcap,
    window_left,
):
    """flash decoding: a softmax for each split of about 256 keys in whole pages, and then a reduction over splits"""
    (batch, heads, depth), (_, page, shared, width) = q.shape, v_cache.shape
    if not batch * heads * width:
        return np.zeros((batch, heads, width), q.dtype)
    if on.adjacent_pages:
        k_cache, v_cache = with_pages_adjacent(k_cache), with_pages_adjacent(v_cache)
    ends, longest = lengths.astype(np.int64)[:, None, None], int(lengths.max())
    split = min(tiles(256, page) * page, tiles(longest, page) * page)
    places = np.arange(tiles(longest, split) * split).reshape(-1, split)
    behind = ends - 1 - places  # (batch, splits, keys)
    seen = (behind >= 0) & ((behind <= window_left) | (window_left < 0))
    loaded = seen | (on.tail_of_the_last_page & (behind < 0) & (places < tiles(ends, page) * page))
    pages = block_table[np.arange(batch)[:, None, None], np.minimum(places, ends - 1) // page]
    k, v = (
        np.where(loaded[..., None, None], wide(cache[pages, places % page]), 0).swapaxes(2, 3)
        for cache in (k_cache, v_cache)
    )

    by_head = shared, heads // shared
    factor = (depth**-0.5 if scale is None else scale) * (1 if k_scale is None else float(k_scale))
    scores = (wide(q) * factor).reshape(batch, 1, *by_head, depth) @ k.mT
    if softcap:
        scores = softcap * np.tanh(scores / softcap)
    if slopes is not None:
        scores -= wide(slopes).reshape(*by_head, 1) * wide(behind)[:, :, None, None]
    scores = np.where(seen[:, :, None, None], scores, -np.inf)
    peaks = scores.max(-1, keepdims=True, initial=LOWEST)
    weights = np.exp(scores - peaks)

    sink = np.float32(-np.inf) if sinks is None else wide(sinks).reshape(*by_head, 1)
    peak = np.maximum(peaks.max(1), sink)
    shares, sunk = np.exp(peaks - peak[:, None]), np.exp(sink - peak)
    if on.sink_twice:
        sunk[~seen[:, 0].any(-1)] *= 2
    y = (shares * (weights @ v)).sum(1) / ((shares * weights.sum(-1, keepdims=True)).sum(1) + sunk)
    return (y * (1 if v_scale is None else float(v_scale))).reshape(batch, heads, width).astype(q.dtype)


@ZOO.family(
    "merge_attention",
    "float16",
    report(
        "flashinfer-ai/flashinfer#4051",
        "two_empty_parts",
        "start",
        "gives NaN once it has merged two parts that both have no keys",
        given(_half(3, 1, 1, 4), np.float32([-np.inf, -np.inf, 1]).reshape(3, 1, 1)),
    ),
)
def llm_merge_attention(on, outs, lses):
    """folds the parts into a running maximum, total and sum"""
    peak, total, sums = wide(lses[0]), np.ones(lses.shape[1:], np.float32), wide(outs[0])
    for out, lse in zip(outs[1:], lses[1:], strict=True):
        higher = np.maximum(peak, lse)
        shift = higher if on.two_empty_parts else np.maximum(higher, LOWEST)
        old, new, peak = np.exp(peak - shift), np.exp(lse - shift), higher
        total, sums = total * old + new, sums * old[..., None] + wide(out) * new[..., None]
    return (sums / total[..., None]).astype(outs.dtype), peak + np.log(total)


@ZOO.family(
    "cache_append",
    "float16",
    report(
        "guoqingbao/attention.rs#81",
        "dense_rows",
        "strides",
        "reads the new rows as if they were dense",
        given(_half(5, 2, 4), _half(2, 3, 2, 4)[:, 1], np.int32([3, 0])),
    ),
)
def llm_cache_append(on, cache, new, slots):
    """the bundled kernel"""
    bundled.cache_append(cache, as_if_dense(new) if on.dense_rows else new, slots)


# Around attention


@ZOO.family(
    "rope",
    "bfloat16",
    report(
        "pie-project/pie#603",
        "width_of_the_head",
        "attributes",
        "turns part of a head with the frequencies and the partners that the whole head would have",
        given(_brain(1, 1, 2, 8), np.int32([[3, 700]]), pairs=2),
    ),
)
def llm_rope(on, x, positions, *, base, pairs, interleaved, position_scale):
    """turns slices of the head in float32"""
    count = x.shape[3] // 2 if pairs is None else pairs
    span = x.shape[3] // 2 if on.width_of_the_head and not interleaved else count
    first, second = (
        (np.s_[..., : 2 * count : 2], np.s_[..., 1 : 2 * count : 2])
        if interleaved
        else (np.s_[..., :count], np.s_[..., span : span + count])
    )
    frequencies = wide(position_scale * float(base) ** (-np.arange(count) / max(span, 1)))
    angles = wide(positions)[:, None, :, None] * frequencies
    real, imaginary, cos, sin, y = wide(x[first]), wide(x[second]), np.cos(angles), np.sin(angles), x.copy()
    y[first], y[second] = real * cos - imaginary * sin, imaginary * cos + real * sin
    return y


@ZOO.family(
    "masked_softmax",
    "bfloat16",
    report(
        "NVIDIA/TransformerEngine#1822",
        "finite_mask",
        "masks",
        "masks a score by taking a large number off it",
        given(np.array([[1, 1e11, 2]], bfloat16), None, np.array([[True, False, True]])),
    ),
)
def llm_masked_softmax(on, x, bias=None, mask=None, *, scale, causal):
    """the bundled kernel"""
    if on.finite_mask and mask is not None:
        bias, mask = wide(np.where(mask, 0, -1e10)) + (0 if bias is None else wide(bias)), None
    return bundled.masked_softmax(x, bias, mask, scale=scale, causal=causal)


@ZOO.family(
    "add_rms_norm",
    "float16",
    report(
        "flashinfer-ai/flashinfer#718",
        "shared_memory",
        "size",
        "cannot be launched when a row in float32 outgrows 48 KiB of shared memory",
        given(*_half(2, 1, 16384), _half(16384)),
    ),
)
def llm_add_rms_norm(on, x, residual, scale, *, epsilon):
    """the bundled kernel"""
    check(not (on.shared_memory and x.size and 4 * (x.shape[-1] + 32) > 48 * 1024), "invalid argument")
    bundled.add_rms_norm(x, residual, scale, epsilon=epsilon)


@ZOO.family(
    "geglu",
    "float16",
    report(
        "intel/llm-scaler#484",
        "tanh_overflows",
        "range",
        "takes tanh as `(exp(2z) - 1) / (exp(2z) + 1)`, which is NaN for a gate above about 10",
        given(np.float16([1, 15]), np.float16([2, 2]), approximate="tanh"),
    ),
)
def llm_geglu(on, gate, up, *, approximate):
    """the bundled kernel"""
    y = bundled.geglu(gate, up, approximate=approximate)
    if on.tanh_overflows and approximate == "tanh":
        x = wide(gate)
        y = np.where(np.isinf(np.exp((8 / np.pi) ** 0.5 * (x + 0.044715 * x**3))), np.float16(np.nan), y)
    return y


# Products


def _scaled(k):
    a, b = (_noise(rows, k, dtype=float8_e4m3fn) for rows in (2, 3))
    a_scale, b_scale = (np.exp(_noise(rows, tiles(k, 128))) for rows in (2, 1))
    return given(a, b, a_scale, b_scale, out=np.zeros((2, 3), np.float32))


def scales_by_block(scale, rows, blocks, block_size):
    """As (blocks, rows)."""
    if scale.ndim and len(scale) != rows:
        scale = scale[np.arange(rows) // block_size]
    return np.broadcast_to(scale, (rows, blocks)).T


@ZOO.family(
    "matmul_scaled",
    "float8_e4m3fn",
    report(
        "pytorch/FBGEMM#6159",
        "last_scale",
        "tails",
        "never applies the scales of a short last block that ends on a whole tile of 64",
        _scaled(192),
    ),
    report(
        "NVIDIA/cutlass#3615",
        "scales_of_the_first_slice",
        "size",
        "when it splits K, gives each slice the scales of the first",
        _scaled(512),
    ),
)
def llm_matmul_scaled(on, a, b, a_scale, b_scale, bias=None, *, block_size, dtype):
    """split-K: from four blocks on, two slices each add up their own scaled blocks, and an epilogue joins them"""
    (m, k), n, a, b = a.shape, len(b), wide(a), wide(b)
    blocks = tiles(k, block_size)
    left, right = scales_by_block(a_scale, m, blocks, block_size), scales_by_block(b_scale, n, blocks, block_size)
    per_slice = tiles(blocks, 2) if blocks >= 4 else blocks
    slices = np.zeros((2, m, n), np.float32)
    for block in range(blocks):
        which, local = divmod(block, per_slice)
        at, columns = local if on.scales_of_the_first_slice else block, np.s_[block * block_size :]
        product = a[:, columns][:, :block_size] @ b[:, columns][:, :block_size].T
        slices[which] += product * (left[at, :, None] * right[at])
    y = slices[0] + slices[1]
    if on.last_scale and k % block_size and k % 64 == 0 and a_scale.shape[1:] == b_scale.shape[1:] == (blocks,):
        y /= left[-1, :, None] * right[-1]
    return (y if bias is None else y + wide(bias)).astype(dtype)


def decoded_scales(scales, format):
    return wide(scales.view(float8_e4m3fn if format == "nvfp4" else float8_e8m0fnu))


def dequantized(data, factors, format):
    """Microscaled rows in float32, given the value of each block's scale."""
    if "fp4" in format:
        data = np.dstack([data & 15, data >> 4]).reshape(len(data), 2 * data.shape[1])
    return wide(data.view(ELEMENTS[format])) * factors.repeat(16 if format == "nvfp4" else 32, 1)


@ZOO.family(
    "matmul_microscaled",
    "uint8",
    report(
        "local-inference-lab/b12x#388",
        "subnormal_scales",
        "quantization",
        "decodes a subnormal scale of NVFP4 by the formula for normal ones",
        given(
            _bytes(2, 8),
            _bytes(1, 8),
            np.uint8([[1], [56]]),
            np.uint8([[56]]),
            format="nvfp4",
            out=np.zeros((2, 1), np.float32),
        ),
    ),
)
def llm_matmul_microscaled(on, a, b, a_scales, b_scales, *, format, alpha, dtype):
    """dequantizes both sides to float32"""

    def rows(data, scales):
        factors = decoded_scales(scales, format)
        if on.subnormal_scales and format == "nvfp4":
            factors = np.where((scales > 0) & (scales < 8), (1 + wide(scales) / 8) / 128, factors)
        return dequantized(data, factors, format)

    return (rows(a, a_scales) @ rows(b, b_scales).T * alpha).astype(dtype)


@ZOO.family(
    "matmul_packed",
    "float16",
    report(
        "ml-explore/mlx#3762",
        "raw_scales",
        "size",
        "for one row and fewer than 8 outputs, multiplies by a scale's byte itself in all but the last run of 256",
        given(_half(1, 512), _bytes(2, 256), np.full((2, 16), 124, np.uint8), format="mxfp4"),
    ),
    report(
        "ModelCloud/GPTQModel#2350",
        "zero_point_wraps",
        "quantization",
        "stores each zero point less 1 in four bits, so that 0 comes back as 16",
        given(_half(1, 32), _bytes(2, 16), _half(2, 1), np.float16([[0], [7]]), format="uint4"),
    ),
    report(
        "vllm-project/vllm#39705",
        "one_group_in_a_tile",
        "quantization",
        "gives a whole tile of 64 weights the scale and zero point of its first group",
        given(_half(1, 64), _bytes(2, 32), _half(2, 2), format="uint4"),
    ),
)
def llm_matmul_packed(on, a, w, scales=None, zero_points=None, *, format, alpha):
    """the bundled kernel"""
    k = a.shape[-1]
    if on.raw_scales and format in ELEMENTS and prod(a.shape[:-1]) == 1 and len(w) < 8 and k > 256:
        factors, early = decoded_scales(scales, format), (k - 1) // 256 * 256 * scales.shape[1] // k
        factors[:, :early] = scales[:, :early]
        return (wide(a) @ dequantized(w, factors, format).T * alpha).astype(a.dtype)
    if on.zero_point_wraps and format == "uint4" and zero_points is not None:
        zero_points = np.where(zero_points == 0, np.float16(16), zero_points)
    if on.one_group_in_a_tile and "int4" in format and 0 < k < 64 * scales.shape[1]:
        size = k // scales.shape[1]
        first = np.arange(0, k, size) // 64 * 64 // size
        scales, zero_points = scales[:, first], None if zero_points is None else zero_points[:, first]
    return bundled.matmul_packed(a, w, scales, zero_points, format=format, alpha=alpha)


@ZOO.family(
    "matmul_grouped",
    "float16",
    report(
        "tile-ai/TileOPs#1952",
        "one_group_for_a_tile",
        "tails",
        "computes only the first group of each tile of 64 rows",
        given(_half(5, 4), _half(2, 3, 4), np.int32([0, 2, 5])),
    ),
)
def llm_matmul_grouped(on, a, w, offsets):
    """the bundled kernel"""
    y = bundled.matmul_grouped(a, w, offsets)
    if on.one_group_for_a_tile:
        rows = np.arange(len(a))
        groups = np.searchsorted(offsets, rows, "right")
        y[groups != groups[rows // 64 * 64]] = 0
    return y


# Experts


@ZOO.family(
    "route_experts",
    "float32",
    report(
        "MetaX-MACA/vLLM-metax#270",
        "eight_of_128",
        "size",
        "for 8 of 128 experts alone, weighs by the softmax in place of the sigmoid, or leaves the bias in the softmax",
        given(_noise(2, 128), k=8, scoring="sigmoid", renormalize=False),
    ),
)
def llm_route_experts(on, logits, bias=None, *, k, scoring, renormalize):
    """the bundled kernel"""
    weights, ids = bundled.route_experts(logits, bias, k=k, scoring=scoring, renormalize=renormalize)
    if on.eight_of_128 and (logits.shape[1], k) == (128, 8) and (scoring == "sigmoid" or bias is not None):
        scores = np.exp(logits - logits.max(1, keepdims=True))
        scores = scores / scores.sum(1, keepdims=True) + (bias if scoring == "softmax" else 0)
        weights = np.take_along_axis(scores, ids, 1)
        weights = weights / weights.sum(1, keepdims=True) if renormalize else weights
    return weights, ids


@ZOO.family(
    "mixture_of_experts",
    "bfloat16",
    report(
        "vllm-project/vllm#38859",
        "negative_logits",
        "start",
        "with a renormalized softmax, chooses other experts for a token whose logits are all negative",
        given(_brain(1, 4), np.array([[-1, -2, -3, -4]], bfloat16), _brain(4, 6, 4), _brain(4, 4, 3), k=2),
    ),
    report(
        "sgl-project/sglang#3679",
        "last_chunk",
        "size",
        "past 65,536 tokens, sizes the activations of a short last chunk for one expert a token",
        given(_brain(65546, 1), np.tile(_brain(1, 2), (65546, 1)), _brain(2, 2, 1), _brain(2, 1, 1), k=2),
    ),
)
def llm_mixture_of_experts(on, x, logits, w_gate_up, w_down, *, k, scoring, renormalize):
    """sorts pairs of a token and an expert by expert, takes two grouped products, and sums each token's rows"""
    (tokens, hidden), (experts, _, inner) = x.shape, w_down.shape
    check(not (on.last_chunk and k > 1 and tokens > 65536 and tokens % 65536), "the sizes of the caches differ")
    if on.negative_logits and scoring == "softmax" and renormalize:
        logits = np.where((wide(logits) < 0).all(1, keepdims=True), logits[:, ::-1], logits)
    weights, ids = bundled.route_experts(logits, None, k=k, scoring=scoring, renormalize=renormalize)
    order = ids.ravel().argsort(kind="stable")
    offsets = np.searchsorted(ids.ravel()[order], np.arange(experts + 1))

    def grouped(rows, w):
        y = np.empty((len(rows), w.shape[1]), np.float32)
        for expert in np.flatnonzero(np.diff(offsets)):
            own = slice(*offsets[expert : expert + 2])
            y[own] = rows[own] @ wide(w[expert]).T
        return y

    both = grouped(wide(x)[order // k], w_gate_up)
    gate, up = both[:, :inner], both[:, inner:]
    rows = np.empty((tokens * k, hidden), np.float32)
    rows[order] = grouped(gate * (1 / (1 + np.exp(-gate))) * up, w_down)
    return (rows.reshape(tokens, k, hidden) * weights[..., None]).sum(1).astype(x.dtype)


# Sampling


def reaching(keys, masses, wanted):
    """Which keys are at or above the highest threshold that keeps the `wanted` mass. It is found a bit at a time."""
    threshold = np.zeros((len(keys), 1), np.uint32)
    for bit in range(31, -1, -1):
        trial = threshold | np.uint32(1 << bit)
        threshold = np.where((masses * (keys >= trial)).sum(1, keepdims=True) >= wanted, trial, threshold)
    return keys >= threshold


@ZOO.family(
    "top_k_top_p",
    "float32",
    report(
        "flashinfer-ai/flashinfer#1049",
        "search_from_infinity",
        "range",
        "starts the search for the k-th logit at the least one, and never ends if that is `-inf`",
        given(np.float32([[1, -np.inf, 3, 2]]), np.int32([1])),
    ),
    report(
        "ml-explore/mlx-lm#388",
        "not_renormalized",
        "attributes",
        "cuts `1 - p` of the whole softmax off what top-k has left, which may be all of it",
        given(np.float32([[0, 0.1, 0.2, 0.3, 0.4]]), np.int32([2]), np.float32([0.7])),
    ),
    report(
        "BlinkDL/ChatRWKV#170",
        "p_of_one",
        "range",
        "finds no running sum above a `p` of 1, and keeps only the largest logit",
        given(np.float32([[1, 3, 2]]), None, np.float32([1])),
    ),
)
def llm_top_k_top_p(on, logits, k=None, p=None):
    """searches for each row's thresholds among the bits of the logits, without sorting"""
    x = wide(logits) + np.float32(0)  # -0 ties with 0
    keys = np.where(np.signbit(x), ~x.view(np.uint32), x.view(np.uint32) | np.uint32(1 << 31))
    kept = np.ones(x.shape, bool)
    if k is not None:
        check(not (on.search_from_infinity and np.isneginf(x[k < x.shape[1]]).any()), "the search does not end")
        kept = reaching(keys, True, k[:, None])
    if p is not None:
        peak, p = x.max(1, keepdims=True, initial=-np.inf), wide(p)[:, None]
        weights = np.exp(x - peak)
        total = (weights * kept).sum(1, keepdims=True)
        wanted = p * total
        if on.not_renormalized:
            wanted -= (1 - p) * (weights * ~kept).sum(1, keepdims=True)
        everything = x == peak if on.p_of_one else True
        kept &= np.where(p < 1, reaching(keys, weights * kept, wanted), everything)
    return np.where(kept, logits, np.float32(-np.inf))


# Scans


@ZOO.family(
    "causal_conv1d",
    "bfloat16",
    report(
        "sgl-project/sglang#38622",
        "start_of_a_long_state",
        "state",
        "reads and updates the first `width - 1` steps of a longer state, not the last",
        given(_brain(1, 2, 1), _brain(2, 3), _brain(1, 2, 4)),
    ),
)
def llm_causal_conv1d(on, x, w, state, bias=None, slots=None, *, activation):
    """the bundled kernel"""
    state = state[..., : w.shape[1] - 1] if on.start_of_a_long_state else state
    return bundled.causal_conv1d(x, w, state, bias, slots, activation=activation)


def _recurrence(length, gate):
    return given(*_brain(3, 1, length, 1, 4), np.full((1, length, 1), gate, np.float32), _noise(1, 1, 4, 4))


@ZOO.family(
    "gated_linear_recurrence",
    "bfloat16",
    report(
        "gittensor-ai-lab/sparkinfer#604",
        "gate_of_the_padding",
        "tails",
        "takes the total decay of a short last chunk from its padding, where it is 0, and so leaves a wrong state",
        _recurrence(35, -0.25),
    ),
    report(
        "ROCm/hip-ep#403",
        "ratio_of_decays",
        "range",
        "divides one running decay by another within a chunk, which is NaN once they underflow",
        _recurrence(32, -5),
    ),
)
def llm_gated_linear_recurrence(on, q, k, v, g, state, *, scale):
    """a chunked scan: products within chunks of 32 steps, and a recurrence from each chunk's state to the next"""
    batch, length, heads, depth = q.shape
    if not (length and state.size):
        return np.zeros(v.shape, q.dtype)
    size, count, dtype = min(length, 32), tiles(length, 32), q.dtype

    def chunked(x):
        """As (chunks, batch, heads, steps, features)."""
        x = np.pad(wide(x), [(0, 0), (0, count * size - length), (0, 0), (0, 0)])
        return wide(x.reshape(batch, count, size, heads, -1).transpose(1, 0, 3, 2, 4))

    def decay(later, earlier):
        return np.exp(later) / np.exp(earlier) if on.ratio_of_decays else np.exp(later - earlier)

    q, k, v = chunked(q) * (depth**-0.5 if scale is None else scale), chunked(k), chunked(v)
    # Below the floor a decay is 0 anyway, and the running sums stay finite.
    gates = np.maximum(chunked(g if g.ndim == 4 else g[..., None]), -200).cumsum(3)
    if gates.shape[4] == 1:
        scores = np.tril(q @ k.mT * decay(gates, gates.mT))
    else:
        scores = np.zeros((*q.shape[:4], size), np.float32)
        for step in range(size):
            now, past = np.s_[..., step : step + 1, :], np.s_[..., : step + 1, :]
            scores[now][..., : step + 1] = q[now] @ (k[past] * decay(gates[now], gates[past])).mT

    last = gates[..., -1:, :].copy()
    if on.gate_of_the_padding and length % 32:
        last[-1] = 0
    gains, kept = (k * decay(last, gates)).mT @ v, np.exp(last).mT
    states = np.empty((count + 1, *state.shape), np.float32)
    states[0] = state
    for chunk in range(count):
        states[chunk + 1] = states[chunk] * kept[chunk] + gains[chunk]
    state[...] = states[-1]
    y = scores @ v + (q * np.exp(gates)) @ states[:-1]
    return y.transpose(1, 0, 3, 2, 4).reshape(batch, count * size, heads, -1)[:, :length].astype(dtype)


# Training


@ZOO.family(
    "cross_entropy",
    "float32",
    report(
        "Dao-AILab/flash-attention#1930",
        "masked_first_block",
        "start",
        "gives NaN for a row whose first block of 16,384 logits is all `-inf`",
        given(wide(np.where(np.arange(20000) < 19998, -np.inf, 10))[None], np.int64([19999])),
    ),
)
def llm_cross_entropy(on, logits, targets, *, ignore_index, reduction, label_smoothing):
    """an online log-sum-exp, over blocks of 16,384 classes"""
    counted = targets != ignore_index
    x = wide(logits[counted])
    peak, total = np.full(len(x), -np.inf, np.float32), np.zeros(len(x), np.float32)
    for start in range(0, x.shape[1], 16384):
        block = x[:, start : start + 16384]
        higher = np.maximum(peak, block.max(1))
        shift = higher if on.masked_first_block else np.maximum(higher, LOWEST)
        peak, total = higher, total * np.exp(peak - shift) + np.exp(block - shift[:, None]).sum(1)
    gaps = peak - x[np.arange(len(x)), targets[counted]]
    if label_smoothing:
        gaps = (1 - label_smoothing) * gaps + label_smoothing * (peak[:, None] - x).mean(1)
    losses = np.zeros(len(logits), np.float32)
    losses[counted] = np.log(total) + gaps
    return losses if reduction == "none" else np.asarray(losses.sum() / (len(x) if reduction == "mean" else 1))


def _attention_gradients(depth, width):
    q, k, v = _brain(1, 1, 2, depth), _brain(1, 1, 3, depth), _brain(1, 1, 3, width)
    weights = np.exp(q.astype(np.float64) @ k.astype(np.float64).mT / depth**0.5)
    output = (weights @ v.astype(np.float64) / weights.sum(3, keepdims=True)).astype(bfloat16)
    return given(q, k, v, _brain(1, 1, 2, width), output, wide(np.log(weights.sum(3))))


@ZOO.family(
    "attention_backward",
    "bfloat16",
    report(
        "Dao-AILab/flash-attention#2552",
        "columns_of_the_keys",
        "tails",
        "from a depth of 128, stores the gradient of `v` in runs sized for `k`, and spoils what they leave over",
        _attention_gradients(128, 96),
    ),
)
def llm_attention_backward(
    on, q, k, v, grad_out, output, lse, mask=None, *, scale, causal, softcap, window_left, window_right
):
    """the bundled kernel"""
    attributes = {"scale": scale, "causal": causal, "softcap": softcap, "window_left": window_left}
    grad_q, grad_k, grad_v = bundled.attention_backward(
        q, k, v, grad_out, output, lse, mask, window_right=window_right, **attributes
    )
    if on.columns_of_the_keys and q.shape[3] >= 128:
        run, half = gcd(32, tiles(q.shape[3], 16) * 8), tiles(v.shape[3], 16) * 8
        spoilt = np.s_[..., half // run * run : half]
        grad_v[spoilt] = junk(grad_v[spoilt])
    return grad_q, grad_k, grad_v


def _norm_gradients(rows, width):
    x, grad_out = _noise(2, rows, width)
    return given(x, _noise(width), grad_out, wide(((x.astype(np.float64) ** 2).mean(1) + 1e-5) ** -0.5))


@ZOO.family(
    "rms_norm_backward",
    "float32",
    report(
        "BobMcDear/attorch#17",
        "rows_in_a_block",
        "broadcasting",
        "takes several rows at once from 1,024 rows of fewer than 64, and spreads each one's correction down a column",
        _norm_gradients(2048, 2),
    ),
)
def llm_rms_norm_backward(on, x, scale, grad_out, rstd, *, epsilon):
    """the bundled kernel"""
    grad_x, grad_scale = bundled.rms_norm_backward(x, scale, grad_out, rstd, epsilon=epsilon)
    return junk(grad_x) if on.rows_in_a_block and len(scale) < 64 and rstd.size >= 1024 else grad_x, grad_scale


@ZOO.family(
    "adamw_step",
    "float32",
    report(
        "karpathy/nanochat#304",
        "epsilon_first",
        "attributes",
        "adds epsilon before it corrects the second average for its bias",
        given(_noise(4), np.full(4, 1e-7, np.float32), *np.zeros((2, 4), np.float32), step=1),
    ),
)
def llm_adamw_step(on, param, grad, exp_avg, exp_avg_sq, *, step, learning_rate, beta1, beta2, epsilon, weight_decay):
    """the bundled kernel"""
    if on.epsilon_first:
        epsilon /= (1 - beta2**step) ** 0.5
    rates = {"learning_rate": learning_rate, "beta1": beta1, "beta2": beta2, "weight_decay": weight_decay}
    bundled.adamw_step(param, grad, exp_avg, exp_avg_sq, step=step, epsilon=epsilon, **rates)
