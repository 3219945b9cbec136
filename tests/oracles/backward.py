"""PyTorch's autograd through the forward oracles. None of these reads a saved tensor."""

import torch
import torch.nn.functional as F

from oracles.language import cross_entropy, geglu, masked_softmax, rope
from oracles.transformer import rotary_embedding


def on_tensors(function):
    def oracle(*operands, **attributes):
        with torch.enable_grad():
            tensors = (None if each is None else torch.tensor(each.astype(float)) for each in operands)
            found = [each.numpy() for each in function(*tensors, **attributes)]
        return found if found[1:] else found[0]

    return oracle


def gradients(forward, operands, grad_out, **attributes):
    leaves = [each.requires_grad_() for each in operands]
    return torch.autograd.grad(forward(*leaves, **attributes), leaves, grad_out, materialize_grads=True)


def attention_backward(q, k, v, grad_out, output, lse, mask, *, scale, causal, softcap, window_left, window_right):
    band = torch.ones(q.shape[2], k.shape[2])
    diagonal = 0 if causal == "top_left" else k.shape[2] - q.shape[2]
    band = band if window_left < 0 else band.triu(diagonal - window_left)
    band = band if window_right < 0 else band.tril(diagonal + window_right)
    mask = band if mask is None else band * mask

    def forward(q, k, v):
        k, v = (each.repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v))
        scores = q @ k.mT * (q.shape[3] ** -0.5 if scale is None else scale)
        scores = softcap * torch.tanh(scores / softcap) if softcap else scores
        return masked_softmax(scores, None, mask, scale=1, causal=causal) @ v

    return gradients(forward, (q, k, v), grad_out)


def rms_norm_backward(x, scale, grad_out, rstd, *, epsilon):
    return gradients(lambda x, scale: F.rms_norm(x, scale.shape, scale, epsilon), (x, scale), grad_out)


def layer_norm_backward(x, scale, grad_out, mean, rstd, *, epsilon):
    operands = x, scale, torch.zeros_like(scale)
    return gradients(lambda x, scale, bias: F.layer_norm(x, scale.shape, scale, bias, epsilon), operands, grad_out)


def swiglu_backward(gate, up, grad_out):
    return gradients(lambda gate, up: F.silu(gate) * up, (gate, up), grad_out)


def geglu_backward(gate, up, grad_out, *, approximate):
    return gradients(geglu, (gate, up), grad_out, approximate=approximate)


def rope_backward(grad_out, positions, **attributes):
    return gradients(lambda x: rope(x, positions, **attributes), [torch.zeros_like(grad_out)], grad_out)


def rotary_embedding_backward(grad_out, *tables, interleaved):
    zeros = torch.zeros_like(grad_out)
    return gradients(lambda x: rotary_embedding(x, *tables, interleaved=interleaved), [zeros], grad_out)


def embedding_backward(grad_out, ids, *, vocabulary, padding_index):
    zeros = grad_out.new_zeros(vocabulary, grad_out.shape[-1])
    return gradients(lambda table: F.embedding(ids.long(), table, padding_index), [zeros], grad_out)


def cross_entropy_backward(logits, targets, grad_out, lse, **attributes):
    return gradients(lambda logits: cross_entropy(logits, targets, **attributes), [logits], grad_out)


ORACLES = {name: on_tensors(each) for name, each in dict(globals()).items() if name.endswith("_backward")}
