"""Every expert on every token, in PyTorch."""

import torch
import torch.nn.functional as F

from oracles.common import in_torch


def route_experts(logits, bias, *, k, scoring, renormalize):
    scores = logits.softmax(-1) if scoring == "softmax" else logits.sigmoid()
    # Of equals the last, as in the reference's own example.
    ids = (scores if bias is None else scores + bias).argsort(stable=True).flip(-1)[:, :k]
    weights = scores.gather(1, ids)
    return F.normalize(weights, 1, eps=0) if renormalize else weights, ids


def mixture_of_experts(x, logits, w_gate_up, w_down, **routing):
    weights, ids = route_experts(logits, None, **routing)
    gate, up = torch.einsum("th,eih->tei", x, w_gate_up).tensor_split(2, -1)
    every = torch.einsum("tei,ehi->teh", F.silu(gate) * up, w_down)
    return (every.take_along_dim(ids[..., None], 1) * weights[..., None]).sum(1)


ORACLES = {"route_experts": in_torch(route_experts), "mixture_of_experts": in_torch(mixture_of_experts)}
