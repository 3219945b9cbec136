"""Suite 1's precommit cases, which are cheap to make. They are shared, so tests must not change them."""

from functools import cache

from kernelproof.datasets.cases.loader import SUITE_1
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.generation.plan import first_cases

# One operation of each family: the quick share of the tests that run for every operation.
FEW_OPERATIONS = [
    *("silu", "compute_anchors", "channel_extract", "less", "cast", "conv1d", "sub", "median_filter"),
    *("gather", "fully_connected", "rms_norm", "histogram", "l2_pool2d", "depth_to_space", "rnn", "reduce_mean"),
    *("roi_pool", "warp_affine", "pad", "fft", "rotary_embedding", "log"),
]


@cache
def precommit(*ops):
    """Of these operations, or of all."""
    return tuple(select(ops=ops, files=SUITE_1))


@cache
def known_cases(op):
    """Suite 1's or, for an operation that came later, those of depth 1."""
    return precommit(op) or tuple(first_cases([op]))
