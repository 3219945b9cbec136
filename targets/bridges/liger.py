"""Liger's Triton kernels for training, forward and backward. They need a GPU. Option: `device`."""

from importlib.metadata import version
from typing import Any

from kernelproof.targets.bridges import extra, installed_by, only
from kernelproof.targets.options import option
from kernelproof.targets.python import kernel

with installed_by(extra("liger")):
    import torch
    from liger_kernel.ops import cross_entropy as losses
    from liger_kernel.ops import geglu as gelu_gates
    from liger_kernel.ops import layer_norm as layer_norms
    from liger_kernel.ops import rms_norm as rms_norms
    from liger_kernel.ops import rope
    from liger_kernel.ops import swiglu as silu_gates
    from liger_kernel.ops.experimental.embedding import LigerEmbeddingFunction
    from liger_kernel.ops.softmax import LigerSoftmaxFunction
    from liger_kernel.ops.utils import calculate_settings

Tensor = Any

TORCH_DEVICE = option("device", "cuda")
DTYPES = ["float32", "bfloat16", "float16"]
DETAILS = {"version": version("liger-kernel"), "triton": version("triton"), "device": TORCH_DEVICE.partition(":")[0]}
if DETAILS["device"] == "cuda" and torch.cuda.is_available():
    DETAILS["hardware"] = torch.cuda.get_device_name(TORCH_DEVICE)
DECLARATIONS = {
    # Both products are taken in the tensors' own type.
    "rotary_embedding, rotary_embedding_backward": {"narrow_intermediates": True},
    # Atomic additions, in that type.
    "embedding_backward": {"narrow_intermediates": True, "deterministic": False},
}
LONGEST_ROW = 65536  # that one program takes; Liger refuses more


def _with_rows(name: str) -> str:
    return f"len({name}) > 0 and prod({name}) > 0 and {name}[-1] <= {LONGEST_ROW}"


@kernel(domain=_with_rows("x"))
def rms_norm(x: Tensor, scale: Tensor, *, epsilon: float) -> Tensor:
    return rms_norms.LigerRMSNormFunction.apply(x, scale, epsilon)


@kernel(domain=_with_rows("x"), strides="dense", may_modify=["grad_out"])
def rms_norm_backward(x: Tensor, scale: Tensor, grad_out: Tensor, rstd: Tensor, *, epsilon: float) -> Tensor:
    width, mode = x.shape[-1], rms_norms._CASTING_MODE_LLAMA.value
    saved = x.view(-1, width), scale, rstd.view(-1)
    return rms_norms.rms_norm_backward(grad_out, *saved, 0.0, mode, *calculate_settings(width), True, None)


@kernel(domain=_with_rows("x"))
def layer_norm(x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float) -> Tensor:
    return layer_norms.LigerLayerNormFunction.apply(x, scale, bias, epsilon)


@kernel(domain=_with_rows("x"), strides="dense")
def layer_norm_backward(
    x: Tensor, scale: Tensor, grad_out: Tensor, mean: Tensor, rstd: Tensor, *, epsilon: float
) -> Tensor:
    rows, bias = x.view(-1, x.shape[-1]), scale  # of the bias, only the type is read
    return layer_norms.layer_norm_backward(grad_out, rows, scale, bias, mean.view(-1), rstd.view(-1))


@kernel(domain=_with_rows("gate"))
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    return silu_gates.LigerSiLUMulFunction.apply(gate, up)


@kernel(domain=_with_rows("gate"), strides="dense", may_modify=["gate", "up"])
def swiglu_backward(gate: Tensor, up: Tensor, grad_out: Tensor) -> Tensor:
    return silu_gates.swiglu_backward(gate, up, grad_out)


@kernel(domain=f"approximate == 'tanh' and {_with_rows('gate')}")
def geglu(gate: Tensor, up: Tensor, *, approximate: str) -> Tensor:
    return gelu_gates.LigerGELUMulFunction.apply(gate, up)


@kernel(domain=f"approximate == 'tanh' and {_with_rows('gate')}", strides="dense", may_modify=["gate", "up"])
def geglu_backward(gate: Tensor, up: Tensor, grad_out: Tensor, *, approximate: str) -> Tensor:
    return gelu_gates.geglu_backward(gate, up, grad_out)


@kernel(domain="prod(x) > 0")
def softmax(x: Tensor) -> Tensor:
    return LigerSoftmaxFunction.apply(x)


def _turned(function: Any, x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Liger turns queries and keys in one call. The keys here are a copy of one head, and are dropped."""
    only(x.numel() and cos.numel(), "an empty tensor")
    return function(x, x[:, :1].clone(), cos, sin, rotary_dim=2 * cos.shape[-1])[0]


@kernel(may_modify=["x"])
def rotary_embedding(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    return _turned(rope.rope_forward, x, cos, sin)


@kernel(may_modify=["grad_out"])
def rotary_embedding_backward(grad_out: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    return _turned(rope.rope_backward, grad_out, cos, sin)


@kernel(domain="prod(table) * prod(ids) > 0")
def embedding(table: Tensor, ids: Tensor) -> Tensor:
    return LigerEmbeddingFunction.apply(table, ids)


@kernel(domain="prod(grad_out) > 0")
def embedding_backward(grad_out: Tensor, ids: Tensor, *, vocabulary: int) -> Tensor:
    table = grad_out.new_zeros(vocabulary, grad_out.shape[-1]).requires_grad_()
    return torch.autograd.grad(LigerEmbeddingFunction.apply(table, ids), table, grad_out)[0]


@kernel(domain="logits[0] > 0")
def cross_entropy(
    logits: Tensor, targets: Tensor, *, ignore_index: int, reduction: str, label_smoothing: float
) -> Tensor:
    return losses.LigerCrossEntropyFunction.apply(logits, targets, None, ignore_index, 0.0, label_smoothing, reduction)[
        0
    ]


@kernel(domain="logits[0] > 0", may_modify=["logits"])
def cross_entropy_backward(
    logits: Tensor,
    targets: Tensor,
    grad_out: Tensor,
    lse: Tensor,
    *,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
) -> Tensor:
    """The forward pass leaves the gradient in place of the logits, so `lse` is not needed."""
    leaf = logits.detach().requires_grad_()
    loss = cross_entropy(leaf, targets, ignore_index=ignore_index, reduction=reduction, label_smoothing=label_smoothing)
    return torch.autograd.grad(loss, leaf, grad_out)[0]
