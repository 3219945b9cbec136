from decode import decode

from kernelproof import kernel, option

TORCH_DEVICE = option("device", "cuda")


@kernel(strides="dense", domain="q[1] <= 128 and q[2] <= 256")
def paged_attention(q, k_cache, v_cache, block_table, lengths, *, scale=None):
    return decode(q, k_cache, v_cache, block_table, lengths, q.shape[2] ** -0.5 if scale is None else scale)
