name: blas
version: 1
description: Matrix products in float32 and float64, with leading dimensions and either order.
depth: 8
arrangements: [contiguous, unaligned, padded, subtensor, transposed]
requires:
  - ops: [gemm, matmul]
    dtypes: [float32, float64]
