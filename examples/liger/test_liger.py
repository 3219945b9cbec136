"""Three of Liger's Triton kernels, forward and backward. It needs a GPU, and `pip install liger-kernel`."""

import pytest
import torch
from liger_kernel.ops.cross_entropy import LigerCrossEntropyFunction
from liger_kernel.ops.rms_norm import LigerRMSNormFunction
from liger_kernel.ops.swiglu import LigerSiLUMulFunction
from torch.nn import functional

from kernelproof import check

pytestmark = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)


def test_rms_norm(dtype):
    x, w = (torch.randn(shape, device="cuda", dtype=dtype) for shape in ((64, 4096), 4096))
    kernel = lambda x, w: LigerRMSNormFunction.apply(x, w, 1e-6)  # noqa: E731
    check(
        kernel, lambda x, w: functional.rms_norm(x, w.shape, w, 1e-6), [(x, w)], backward=True, may_modify=["grad_out"]
    )


def test_swiglu(dtype):
    a, b = torch.randn(2, 32, 11008, device="cuda", dtype=dtype)
    check(LigerSiLUMulFunction.apply, lambda a, b: functional.silu(a) * b, [(a, b)], backward=True, may_modify=[0, 1])


def test_cross_entropy(dtype):
    logits, labels = torch.randn(16, 32000, device="cuda", dtype=dtype), torch.randint(32000, (16,), device="cuda")
    # Without `contiguous`, Liger 0.8.7 gives the logits themselves as the gradient of transposed ones.
    kernel = lambda logits, labels: LigerCrossEntropyFunction.apply(logits.contiguous(), labels, None)[0]  # noqa: E731
    check(kernel, functional.cross_entropy, [(logits, labels)], backward=True, may_modify=["input"])
