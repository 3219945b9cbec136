# Each reason starts with a heading in docs/findings/torch.md.
waivers:
  - reason: _int_mm returns garbage for a transposed column
    op: matmul_integer
    check: values
    arrangement: [transposed, column_major, mixed]
    details: {device: cpu}
  - reason: A grouped convolution misreads channels-last filters of width 1
    cases: ["conv2d/bfloat16/x=1x7x9x9/w=6x3x1x3/bias=6/stride=2,2/groups=3/layout=NHWC/positive/mixed"]
    details: {device: cpu}
  - reason: A strided output switches oneDNN off for the process
    op: [matmul, gemm]
    dtype: [bfloat16, float16]
    check: state
    message: switched oneDNN off
    details: {device: cpu}
  - reason: A bfloat16 convolution spreads NaN beyond its window
    op: [conv1d, conv2d, conv3d]
    dtype: bfloat16
    check: values
    fill: [nan, inf, minus_inf, special]
    message: got nan
    details: {device: cpu}
  - reason: fmod and remainder give NaN when the quotient overflows
    op: mod
    dtype: [float32, bfloat16, float64]
    check: values
    fill: [special, wide]
    message: got nan
    details: {device: cpu}
  - reason: Fake quantization by channel saturates to the wrong end
    op: fake_quantize
    check: values
    fill: [special, wide]
    message: got -
    details: {device: cpu}
  - reason: GELU overflows
    op: gelu
    dtype: [float32, float16, bfloat16]
    check: values
    fill: [special, wide, inf, every]
    attributes: {approximate: none}
    details: {device: cpu}
  - reason: 8-bit max pooling fails with channels last
    op: [max_pool2d, max_pool3d, max_pool2d_with_indices]
    dtype: [int8, uint8]
    check: exception
    message: input_depth * input_height * input_width
    details: {device: cpu}
  - reason: instance_norm fails on an empty batch
    op: instance_norm
    check: exception
    message: index 0 out of range
  - reason: prod multiplies in 16 bits
    op: reduce_prod
    dtype: [float16, bfloat16]
    check: values
    fill: [random, near_one]
    details: {device: cpu}
  - reason: floor_divide works in 16 bits
    op: floor_div
    dtype: [float16, bfloat16]
    check: values
    fill: [random, special, wide]
    details: {device: cpu}
  - reason: Bilinear interpolation of uint8 rounds twice
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    details: {device: cpu}
  - reason: cuDNN's recurrent layers approximate tanh
    op: [rnn, gru, lstm]
    dtype: float32
    check: values
    details: {device: cuda}
  - reason: hardswish in float64 multiplies by a float32 sixth
    op: [hard_swish, hard_sigmoid]
    dtype: float64
    check: values
    details: {device: cuda}
  - reason: cumsum adds in 16 bits
    op: cumsum
    dtype: [float16, bfloat16]
    check: values
    details: {device: cuda}
  - reason: cuFFT computes in float16
    op: [fft, ifft]
    dtype: float16
    check: values
    details: {device: cuda}
  - reason: rms_norm gives NaN beside an infinity
    op: rms_norm
    check: values
    fill: [special, inf, minus_inf]
    message: got nan
    details: {device: cuda}
  - reason: Two functions refuse strided tensors
    op: [channel_shuffle, rnn]
    check: exception
    message: view size is not compatible
    details: {device: cuda}
  - reason: Adaptive pooling with channels last rounds its divisor
    op: adaptive_avg_pool2d
    dtype: [float16, bfloat16]
    check: values
    attributes: {layout: NHWC}
    details: {device: cuda}
  - reason: Attention misreads rows that are not aligned
    op: attention
    dtype: [float16, bfloat16]
    check: leak
    arrangement: [padded, subtensor, unaligned, mixed]
    details: {device: cuda}
  - reason: A convolution stores its partial sums in float16
    cases: ["conv2d/float16/x=1x513x4x5/w=5x513x1x1/padding=1,1,2,0/positive"]
    details: {device: cuda}
