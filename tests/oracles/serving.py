"""PyTorch's attention under an explicit mask, a sequence at a time; and sampling as transformers filters it."""

import torch
import torch.nn.functional as F

from oracles.common import in_torch


def scores_of(q, k, slopes, sinks, *, scale, softcap, causal="none", window_left=-1, window_right=-1):
    (_, heads, queries, depth), keys = q.shape, k.shape[2]
    scores = q @ k.repeat_interleave(heads // k.shape[1], 1).mT * (depth**-0.5 if scale is None else scale)
    scores = softcap * torch.tanh(scores / softcap) if softcap else scores
    diagonal = 0 if causal == "top_left" else keys - queries
    seen = torch.ones(queries, keys)
    for reach in (window_right, -1 if causal == "none" else 0):
        seen = seen if reach < 0 else seen.tril(diagonal + reach)
    seen = seen if window_left < 0 else seen.triu(diagonal - window_left)
    if slopes is not None:
        scores = scores - slopes.view(-1, 1, 1) * (torch.arange(queries)[:, None] + diagonal - torch.arange(keys)).abs()
    sink = scores.new_full((heads,), -torch.inf) if sinks is None else sinks
    return torch.cat([scores.masked_fill(seen == 0, -torch.inf), sink.view(-1, 1, 1).expand(*q.shape[:3], 1)], -1)


def attention_with_lse(q, k, v, slopes, sinks, **attributes):
    scores = scores_of(q, k, slopes, sinks, **attributes)
    return scores.softmax(-1)[..., :-1] @ v.repeat_interleave(q.shape[1] // v.shape[1], 1), scores.logsumexp(-1)


def one_sequence(q, k, v, *by_head, **attributes):
    heads_first = (each.transpose(0, 1)[None] for each in (q, k, v))
    return attention_with_lse(*heads_first, *by_head, **attributes)[0][0].transpose(0, 1)


def varlen_attention(q, k, v, q_offsets, k_offsets, *by_head, **attributes):
    queries, keys = (each.long().diff().tolist() for each in (q_offsets, k_offsets))
    sequences = zip(q.split(queries), k.split(keys), v.split(keys), strict=True)
    return torch.cat([one_sequence(*each, *by_head, **attributes) for each in sequences])


def paged_attention(q, k_cache, v_cache, block_table, lengths, k_scale, v_scale, *by_head, **attributes):
    out, page = q.new_zeros(*q.shape[:2], v_cache.shape[3]), k_cache.shape[1]
    for b, length in enumerate(lengths.long().tolist()):
        pages = block_table[b, : (length + page - 1) // page].long()
        k, v = (
            cache[pages].flatten(0, 1)[:length] * (1 if scale is None else scale)
            for cache, scale in ((k_cache, k_scale), (v_cache, v_scale))
        )
        out[b] = one_sequence(q[b, None], k, v, *by_head, **attributes)[0]
    return out


def cache_append(cache, new, slots):
    cache = cache.copy()
    for slot, row in zip(slots, new, strict=True):
        if slot >= 0:
            cache[slot] = row
    return cache


def top_k_top_p(logits, k, p):
    """Stable, so that ties fall as in the reference's own example."""
    best_first, order = logits.sort(descending=True, stable=True)
    if k is not None:
        best_first = best_first.masked_fill(torch.arange(logits.shape[1]) >= k[:, None], -torch.inf)
    if p is not None:
        reached = best_first.softmax(-1).cumsum(-1) >= p[:, None]
        best_first = best_first.masked_fill(F.pad(reached, (1, -1)), -torch.inf)
    return logits.scatter(1, order, best_first)


ORACLES = {
    "windowed_attention": in_torch(lambda *operands, **attributes: attention_with_lse(*operands, **attributes)[0]),
    "attention_with_lse": in_torch(attention_with_lse),
    "varlen_attention": in_torch(varlen_attention),
    "paged_attention": in_torch(paged_attention),
    "merge_attention": in_torch(lambda outs, lses: ((lses.softmax(0)[..., None] * outs).sum(0), lses.logsumexp(0))),
    "cache_append": cache_append,
    "add_rms_norm": in_torch(
        lambda x, residual, scale, *, epsilon: (F.rms_norm(x + residual, scale.shape, scale, epsilon), x + residual)
    ),
    "top_k_top_p": in_torch(top_k_top_p),
}
