# Each reason starts with a heading in docs/findings/cblas.md.
waivers:
  - reason: sgemm reads past C
    dtype: float32
    check: out_of_bounds
    message: past the end of 'out'
    details: {library: libblis, version: 0.9.0}
  - reason: sgemm reads past A
    op: gemm
    dtype: float32
    attributes: {transpose_b: true}
    check: out_of_bounds
    message: past the end of 'a'
    details: {library: libblis, version: 0.9.0}
