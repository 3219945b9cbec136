import torch
import torch.nn.functional as F

from oracles.common import in_torch
from oracles.transformer import rotary_embedding


def rope(x, positions, *, base, pairs, interleaved, position_scale):
    features = x.shape[3] // 2 * 2 if pairs is None else 2 * pairs
    angles = position_scale * positions[..., None] / base ** (torch.arange(0, features, 2).double() / max(features, 1))
    return rotary_embedding(x, angles.cos(), angles.sin(), None, interleaved=interleaved)


def masked_softmax(x, bias, mask, *, scale, causal):
    diagonal = {"none": x.shape[-1], "top_left": 0, "bottom_right": x.shape[-1] - x.shape[-2]}[causal]
    seen = torch.ones(x.shape).tril(diagonal) * (1 if mask is None else mask)
    return (scale * x + (0 if bias is None else bias)).masked_fill(seen == 0, -torch.inf).softmax(-1)


def geglu(gate, up, *, approximate):
    # PyTorch's own gives NaN for +inf.
    return torch.where(gate == torch.inf, gate, F.gelu(gate, approximate=approximate)) * up


def cross_entropy(logits, targets, **attributes):
    return F.cross_entropy(logits, targets.long(), **attributes)


ORACLES = {each.__name__: in_torch(each) for each in (rope, masked_softmax, geglu, cross_entropy)}
ORACLES["embedding"] = in_torch(lambda table, ids: F.embedding(ids.long(), table))
