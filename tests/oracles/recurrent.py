"""PyTorch's own cells where they have the variant, and a loop over each sample where they do not."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import expit

from oracles.common import in_torch


def clip(x, limit):
    return x.clamp(-limit, limit) if limit else x


def over_time(cell, states):
    """`cell` takes one step's input and the states, then one direction's other operands, with the bias in two."""

    def oracle(*operands, direction, **attributes):
        x, w, r, bias, *rest = (None if each is None else torch.tensor(each) for each in operands)
        bias = w.new_zeros(len(w), 2 * w.shape[1]) if bias is None else bias
        sizes, outs, lasts = (r.shape[2], w.shape[1] // 4), [], []
        for side in range(len(w)):
            own = [None if each is None else each[side] for each in rest]
            state = [
                x.new_zeros(x.shape[1], size) if each is None else each
                for each, size in zip(own[:states], sizes, strict=False)
            ]
            backward, hidden = side == 1 or direction == "reverse", []
            for row in x.flip(0) if backward else x:
                state = cell(
                    row, *state, w[side], r[side], *bias[side].view(2, w.shape[1]), *own[states:], **attributes
                )
                hidden.append(state[0])
            outs.append(torch.stack(hidden[::-1] if backward else hidden))
            lasts.append(state)
        return torch.stack(outs, 1).numpy(), *(torch.stack(kind).numpy() for kind in zip(*lasts, strict=True))

    return oracle


def reordered(order, *weights):
    return [each.unflatten(0, (len(order), len(each) // len(order)))[order].flatten(0, 1) for each in weights]


def rnn(x, h, w, r, w_bias, r_bias, *, activation, gate_clip):
    if activation != "sigmoid" and not gate_clip:
        return [getattr(torch, f"rnn_{activation}_cell")(x, h, w, r, w_bias, r_bias)]
    return [getattr(torch, activation)(clip(F.linear(x, w, w_bias) + F.linear(h, r, r_bias), gate_clip))]


def gru(x, h, w, r, w_bias, r_bias, *, linear_before_reset, gate_clip):
    if linear_before_reset and not gate_clip and h.numel():
        return [torch.gru_cell(x, h, *reordered([1, 0, 2], w, r, w_bias, r_bias))]
    new, old = F.linear(x, w, w_bias).tensor_split(3, 1), F.linear(h, r, r_bias).tensor_split(3, 1)
    update, reset = (clip(new[gate] + old[gate], gate_clip).sigmoid() for gate in (0, 1))
    carried = reset * old[2] if linear_before_reset else F.linear(reset * h, r, r_bias).tensor_split(3, 1)[2]
    return [torch.lerp(clip(new[2] + carried, gate_clip).tanh(), h, update)]


def lstm(x, h, c, w, r, w_bias, r_bias, peephole, norm, projection, shift, *, coupled, **clips):
    if peephole is norm is projection is None and coupled == "none" and not any(clips.values()) and h.numel():
        return torch.lstm_cell(x, (h, c), *reordered([0, 2, 3, 1], w, r, w_bias, r_bias))

    def gate(name, cell):
        rows = slice("iofc".index(name) * c.shape[1], ("iofc".index(name) + 1) * c.shape[1])
        z = F.linear(torch.cat([x, h], 1), torch.cat([w, r], 1)[rows])
        z = z if peephole is None or name == "c" else z + peephole[rows] * cell
        z = z if norm is None else F.layer_norm(z, z.shape[1:], norm[rows], eps=1e-8)
        return clip(z + w_bias[rows] + r_bias[rows], clips["gate_clip"])

    i = (-gate("f", c) if coupled == "input" else gate("i", c)).sigmoid()
    f = (-gate("i", c) if coupled == "forget" else gate("f", c)).sigmoid()
    cell = clip(f * c + i * gate("c", c).tanh(), clips["cell_clip"])
    out = gate("o", cell).sigmoid() * cell.tanh()
    return out if projection is None else clip(F.linear(out, projection, shift), clips["projection_clip"]), cell


def quantized_lstm(x, w, bias, c):
    i, o, f, g = np.split(in_torch(F.linear)(x, w, bias).clip(-8, 8), 4, 1)
    cell = (expit(f) * c + expit(i) * np.tanh(g)).clip(-16, 16)
    return expit(o) * np.tanh(cell), cell


ORACLES = {
    "rnn": over_time(rnn, 1),
    "gru": over_time(gru, 1),
    "lstm": over_time(lstm, 2),
    "quantized_lstm": quantized_lstm,
}
