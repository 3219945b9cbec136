# Each reason starts with a heading in docs/findings/cblas.md.
waivers:
  - reason: sgemm reads past C
    versions: '0.9'
    dtype: float32
    check: out_of_bounds
    message: past the end of 'out'
    details: {library: libblis}
  - reason: sgemm reads past A
    versions: '0.9'
    op: gemm
    dtype: float32
    attributes: {transpose_b: true}
    check: out_of_bounds
    message: past the end of 'a'
    details: {library: libblis}
  - reason: A product with a vector skips its zeros
    versions: '0.9'
    check: values
    fill: [special, nan, inf, minus_inf]
    filter: 1 in a[-2:] or 1 in b[-2:] or len(a) == 1 or len(b) == 1
    message: expected nan
    details: {library: libblis}
