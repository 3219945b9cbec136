"""Right kernels in the styles of real ones, which round elsewhere than the bundled ones do."""

import torch
import torch.nn.functional as F

TORCH_DEVICE = "cpu"
SPLIT, CHUNK = 48, 64


def merge_attention(outs, lses):
    """Two at a time."""
    out, lse = outs[0].float(), lses[0]
    for part, own in zip(outs[1:], lses[1:], strict=True):
        both = torch.logaddexp(lse, own)
        out = ((lse - both).exp()[..., None] * out + (own - both).exp()[..., None] * part).where(
            both[..., None] > -torch.inf, 0
        )
        lse = both
    return out.to(outs.dtype), lse.clone()


def attention_with_lse(q, k, v, slopes, sinks, *, scale, causal):
    """Split over the keys, in base 2, with probabilities and partial outputs in the tensors' type."""
    (_, heads, queries, depth), keys = q.shape, k.shape[2]
    k, v = (each.repeat_interleave(heads // k.shape[1], 1).float() for each in (k, v))
    ahead = torch.arange(keys) - torch.arange(queries)[:, None] - (0 if causal == "top_left" else keys - queries)
    scores = q.float() @ k.mT * (depth**-0.5 if scale is None else scale)
    scores = scores if slopes is None else scores - slopes[:, None, None] * ahead.abs()
    scores = scores.masked_fill((ahead > 0) & (causal != "none"), -torch.inf) * 1.4426950408889634
    outs, lses = [], []
    for part, values in zip(scores.split(max(SPLIT, keys // 8), 3), v.split(max(SPLIT, keys // 8), 2), strict=True):
        peak = part.amax(3, keepdim=True).clamp(min=-1e30)
        weights = (part - peak).exp2()
        total = weights.sum(3, keepdim=True)
        outs.append((weights.to(q.dtype).float() @ values / total.clamp(min=1)).to(q.dtype))
        lses.append((peak + total.log2())[..., 0] * 0.6931471805599453)
    if sinks is not None:
        outs.append(torch.zeros_like(outs[0]))
        lses.append(sinks[:, None].expand(lses[0].shape))
    lse = torch.stack(lses)
    return (lse.softmax(0)[..., None] * torch.stack(outs)).sum(0).to(q.dtype), lse.logsumexp(0)


def gated_linear_recurrence(q, k, v, g, state, *, scale):
    """In chunks, with running sums of `g`, and each product's factors in the tensors' type."""

    def stored(x):
        return x.to(q.dtype).float()

    g = g if g.ndim == 4 else g[..., None].expand(q.shape)
    outs = []
    for rows, keys, values, gates in zip(
        *(x.float().transpose(1, 2).split(CHUNK, 2) for x in (q, k, v, g)), strict=True
    ):
        so_far = gates.cumsum(2)
        between = (so_far[:, :, :, None] - so_far[:, :, None]).clamp(max=0).exp()
        within = stored((rows[:, :, :, None] * keys[:, :, None] * between).sum(-1).tril())
        outs.append(stored(stored(rows * so_far.exp()) @ stored(state)) + within @ values)
        state *= so_far[:, :, -1, :, None].exp()
        state += stored(keys * (so_far[:, :, -1:] - so_far).exp()).mT @ values
    return (torch.cat(outs, 2).transpose(1, 2) * (q.shape[3] ** -0.5 if scale is None else scale)).to(q.dtype)


def route_experts(logits, *, k, scoring, renormalize):
    """Chooses by the logits."""
    best, ids = logits.float().topk(k)
    if scoring == "softmax":
        return best.softmax(-1) if renormalize else (best - logits.float().logsumexp(-1, True)).exp(), ids.int()
    return best.sigmoid() / (best.sigmoid().sum(-1, True) if renormalize else 1), ids.int()


def mixture_of_experts(x, logits, w_gate_up, w_down, **routing):
    """As transformers has it: every step in the tensors' type."""
    weights, ids = route_experts(logits, **routing)
    out = torch.zeros(x.shape, dtype=x.dtype)
    for expert in ids.unique():
        tokens, ranks = torch.where(ids == expert)
        gate, up = (x[tokens].float() @ w_gate_up[expert].float().T).to(x.dtype).tensor_split(2, -1)
        own = ((F.silu(gate) * up).float() @ w_down[expert].float().T).to(x.dtype)
        out[tokens] += own * weights[tokens, ranks, None].to(x.dtype)
    return out


def top_k_top_p(logits, k, p):
    """Exactly `k`, and from the largest down, with probabilities and their sums in the tensors' type."""
    best_first, order = logits.sort(descending=True)
    if k is not None:
        best_first[torch.arange(logits.shape[1]) >= k[:, None]] = -torch.inf
    if p is not None:
        reached = best_first.softmax(-1).float().cumsum(-1).to(logits.dtype) >= p[:, None]
        best_first[F.pad(reached, (1, -1))] = -torch.inf
    return logits.scatter(1, order, best_first)


def add_rms_norm(x, residual, scale, *, epsilon):
    """From the stored sum, and returning both."""
    total = x + residual
    return (total.float() * total.float().square().mean(-1, True).add(epsilon).rsqrt()).to(x.dtype) * scale, total
