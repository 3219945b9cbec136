# Each reason starts with a heading in docs/findings/jax.md.
waivers:
  - reason: Large maxima and minima drop NaN
    versions: '0.10'
    op: [reduce_max, reduce_min]
    check: values
    fill: [flat, nan, special]
    message: expected nan
    details: {device: cpu}
  - reason: resize spreads NaN over the whole image
    versions: '0.10'
    op: resize
    check: values
    fill: [special, nan, inf, minus_inf]
    attributes: {mode: bilinear}
    message: got nan
  - reason: A subnormal base gives a wrong power
    versions: '0.10'
    op: pow
    dtype: [float32, bfloat16, float64]
    check: values
    fill: [special, wide]
    details: {device: cpu}
  - reason: Attention in float64 takes its softmax in float32
    versions: '0.10'
    op: attention
    dtype: float64
    check: values
    max_error: 0.001
  - reason: log1p in float64 is off by a hundred ULP
    versions: '0.10'
    op: log1p
    dtype: float64
    check: values
    max_error: 1e-12
    details: {device: cpu}
  - reason: expm1 is off by more than 3 ULP
    versions: '0.10'
    op: expm1
    dtype: float32
    check: values
    max_error: 1e-5
    details: {device: cpu}
  - reason: An int8 product comes out doubled
    versions: '0.10'
    op: matmul_integer
    dtype: int8
    check: values
    details: {device: gpu}
  - reason: one_hot wraps around in the type of its indices
    versions: '0.10'
    op: one_hot
    dtype: uint8
    check: values
    filter: depth > 256
  - reason: one_hot wraps around in the type of its indices
    versions: '0.10'
    op: one_hot
    dtype: int8
    check: values
    filter: depth > 128
  - reason: Division by a broadcast operand goes through its reciprocal
    versions: '0.10'
    op: div
    dtype: [float16, bfloat16, float32, float64]
    check: values
    fill: [special, wide, limits]
    filter: a != b
  - reason: A grouped convolution in float64 spreads NaN to other groups
    versions: '0.10'
    op: depthwise_conv2d
    dtype: float64
    check: values
    fill: [special, nan, inf, minus_inf]
    message: got nan
    details: {device: cpu}
  - reason: A grouped convolution in float64 spreads NaN to other groups
    versions: '0.10'
    op: [conv1d, conv2d, conv3d]
    filter: groups > 1
    dtype: float64
    check: values
    fill: [special, nan, inf, minus_inf]
    message: got nan
    details: {device: cpu}
  - reason: Broadcasting flushes bfloat16 subnormals
    versions: '0.10'
    op: [broadcast_to, tile, gather_nd]
    dtype: bfloat16
    check: values
    fill: [special, wide]
    message: 0, expected
    details: {device: cpu}
