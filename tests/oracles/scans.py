"""PyTorch's grouped convolution; and the recurrence as attention with a mask that decays, which keeps no state."""

import torch
import torch.nn.functional as F

from oracles.common import in_torch


def causal_conv1d(x, w, state, bias, slots, *, activation):
    out = torch.zeros_like(x)
    for b, slot in enumerate(range(len(x)) if slots is None else slots.long().tolist()):
        if slot >= 0 and len(w):
            steps = torch.cat([state[slot], x[b]], 1)
            out[b] = F.conv1d(steps, w[:, None], bias, groups=len(w))[:, -x.shape[2] :]
            state[slot] = steps[:, x.shape[2] :]
    return F.silu(out) if activation == "silu" else out, state


def gated_linear_recurrence(q, k, v, g, state, *, scale):
    so_far = (g if g.ndim == 4 else g[..., None].expand(q.shape)).cumsum(1)
    out = torch.einsum("bthd,bhdw->bthw", q * so_far.exp(), state)
    for t in range(q.shape[1]):
        decayed = k[:, : t + 1] * (so_far[:, t, None] - so_far[:, : t + 1]).exp()
        out[:, t] += ((decayed * q[:, t, None]).sum(-1, keepdim=True) * v[:, : t + 1]).sum(1)
    last = so_far[:, -1, ..., None].exp() * state + torch.einsum("bshd,bshw->bhdw", decayed, v)
    return out * (q.shape[3] ** -0.5 if scale is None else scale), last


ORACLES = {"causal_conv1d": in_torch(causal_conv1d), "gated_linear_recurrence": in_torch(gated_linear_recurrence)}
