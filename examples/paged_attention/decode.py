"""Decoding over a paged cache, in Triton. It knows nothing of kernelproof."""

import torch
import triton
import triton.language as tl

KEYS = 64  # at a time


@triton.jit
def one_head(
    q,
    k_cache,
    v_cache,
    table,
    lengths,
    out,
    scale,
    group,
    page,
    columns,
    depth,
    KEYS: tl.constexpr,
    LANES: tl.constexpr,
):
    sequence, head, heads = tl.program_id(0).to(tl.int64), tl.program_id(1), tl.num_programs(1)
    lanes = tl.arange(0, LANES)
    row = (sequence * heads + head) * depth + lanes
    query = tl.load(q + row, mask=lanes < depth, other=0).to(tl.float32) * scale
    length = tl.load(lengths + sequence)
    peak, total, sums = float("-inf"), 0.0, tl.zeros([LANES], tl.float32)
    for start in range(0, length, KEYS):
        keys = start + tl.arange(0, KEYS)
        seen = keys < length
        pages = tl.load(table + sequence * columns + keys // page, mask=seen, other=0).to(tl.int64)
        slots = (pages * page + keys % page) * (heads // group) + head // group
        places = slots[:, None] * depth + lanes
        inside = seen[:, None] & (lanes < depth)
        k = tl.load(k_cache + places, mask=inside, other=0).to(tl.float32)
        v = tl.load(v_cache + places, mask=inside, other=0).to(tl.float32)
        scores = tl.where(seen, tl.sum(k * query, 1), float("-inf"))
        higher = tl.maximum(peak, tl.max(scores, 0))
        weights, decay = tl.exp(scores - higher), tl.exp(peak - higher)
        total = total * decay + tl.sum(weights, 0)
        sums = sums * decay + tl.sum(weights[:, None] * v, 0)
        peak = higher
    tl.store(out + row, sums / total, mask=lanes < depth)


def decode(q, k_cache, v_cache, table, lengths, scale):
    """All tensors are contiguous."""
    (batch, heads, depth), (_, page, key_heads, _) = q.shape, k_cache.shape
    out = torch.empty_like(q)
    sizes = heads // key_heads, page, table.shape[1], depth, KEYS, triton.next_power_of_2(depth)
    one_head[batch, heads](q, k_cache, v_cache, table, lengths, out, scale, *sizes)
    return out
