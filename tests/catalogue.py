"""The bundled precommit cases, expanded once in each process. Tests must not change them."""

from functools import cache

from kernelproof.datasets.cases.selection import select

# One operation of each family: the quick share of the tests that run for every operation.
FEW_OPERATIONS = [
    *("silu", "compute_anchors", "channel_extract", "less", "cast", "conv1d", "sub", "median_filter"),
    *("gather", "fully_connected", "rms_norm", "histogram", "l2_pool2d", "depth_to_space", "rnn", "reduce_mean"),
    *("roi_pool", "warp_affine", "pad", "fft", "rotary_embedding", "log"),
]


@cache
def precommit(*ops):
    """Of these operations, or of all."""
    return tuple(select(ops=ops))
