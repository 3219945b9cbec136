from pathlib import Path

import numpy as np

from kernelproof import CLibrary, element_strides, kernel

bind = CLibrary(Path(__file__).with_name("sgemm.c")).function
packed_floats = bind("size_t packed_floats(int k, int n)")
pack_weights = bind("void pack_weights(int k, int n, const float *b, int ldb, float *packed)")
sgemm = bind("void sgemm_packed(float *c, int ldc, const float *a, int lda, const float *packed, int m, int n, int k)")


def pack(b):
    pack_weights(*b.shape, b, element_strides(b)[0], packed := np.empty(packed_floats(*b.shape), np.float32))
    return packed


@kernel(dtypes=["float32"], strides="rows", prepare={"b": pack})
def gemm(a, b, *, out):
    sgemm(out, element_strides(out)[0], a, element_strides(a)[0], b, *out.shape, a.shape[1])
