from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from kernelproof import kernel

TORCH_DEVICE = "cuda"


@kernel(dtypes=["float16", "bfloat16"], strides="dense", alignment=16)
def attention(q, k, v, *, scale=None, causal="none"):
    if q.shape[-1] not in (64, 128) or v.shape != k.shape or not q.numel():
        raise NotImplementedError("heads have 64 or 128 features")
    if causal != "none" and q.shape[2] != k.shape[2]:
        raise NotImplementedError("a causal mask is square")
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        return scaled_dot_product_attention(q, k, v, scale=scale, is_causal=causal != "none", enable_gqa=True)
