import torch
import torch.nn.functional as F

from oracles.common import in_torch


def attention(q, k, v, bias, mask, *, scale, causal, softcap):
    shape = (*q.shape[:3], k.shape[2])
    diagonal = {"none": shape[3], "top_left": 0, "bottom_right": shape[3] - shape[2]}[causal]
    seen = torch.ones(shape).tril(diagonal) * (1 if mask is None else mask)
    added = torch.where(seen > 0, q.new_zeros(()) if bias is None else bias, -torch.inf)
    if softcap or not q.isfinite().all():  # PyTorch has no cap, and turns a row of NaN into zeros
        k, v = (each.repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v))
        scores = q @ k.mT * (q.shape[3] ** -0.5 if scale is None else scale)
        return ((softcap * torch.tanh(scores / softcap) if softcap else scores) + added).softmax(-1) @ v
    return F.scaled_dot_product_attention(q, k, v, added, scale=scale, enable_gqa=True)


def rotary_embedding(x, cos, sin, positions, *, interleaved):
    pairs, turns = cos.shape[-1], torch.complex(cos, sin)
    turns = (turns if positions is None else turns[positions.long()]).unsqueeze(-3)
    parts = x[..., : 2 * pairs].unflatten(-1, (pairs, 2) if interleaved else (2, pairs))
    product = torch.complex(*parts.unbind(-1 if interleaved else -2)) * turns
    turned = torch.stack([product.real, product.imag], -1)
    return torch.cat([(turned if interleaved else turned.mT).flatten(-2), x[..., 2 * pairs :]], -1)


ORACLES = {
    "attention": in_torch(attention),
    "rotary_embedding": in_torch(rotary_embedding),
    "swiglu": in_torch(lambda gate, up: F.silu(gate) * up),
}
