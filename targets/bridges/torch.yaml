# Each reason starts with a heading in docs/findings/torch.md.
waivers:
  - reason: _int_mm returns garbage for a transposed column
    versions: '>=2.11,<2.14'
    op: matmul_integer
    check: values
    filter: 1 in a or 1 in b
    details: {device: cpu}
  - reason: _int_mm returns garbage for a transposed column
    versions: '>=2.11,<2.14'
    op: matmul_integer
    check: values
    tensors: {a.arrangement: broadcast}
    details: {device: cpu}
  - reason: _int_mm returns garbage for a transposed column
    versions: '>=2.11,<2.14'
    op: matmul_integer
    check: values
    tensors: {b.arrangement: broadcast}
    details: {device: cpu}
  - reason: A grouped convolution misreads channels-last filters of width 1
    versions: '>=2.11,<2.14'
    op: conv2d
    check: values
    filter: groups > 1 and (w[2] == 1 if layout == 'NHWC' else w[3] == 1)
    arrangement: mixed
    details: {device: cpu}
  - reason: A strided output switches oneDNN off for the process
    versions: '>=2.11,<2.14'
    op: [matmul, gemm]
    dtype: [bfloat16, float16]
    check: state
    message: switched oneDNN off
    details: {device: cpu}
  - reason: A bfloat16 convolution spreads NaN beyond its window
    versions: '>=2.11,<2.14'
    op: [conv1d, conv2d, conv3d, conv_transpose2d]
    dtype: bfloat16
    check: values
    fill: [nan, inf, minus_inf, special]
    message: got nan
    details: {device: cpu}
  - reason: A bfloat16 product spreads NaN to other rows
    versions: '>=2.11,<2.14'
    op: [matmul, gemm, fully_connected]
    dtype: bfloat16
    check: values
    fill: [nan, inf, minus_inf, special]
    message: got nan
    details: {device: cpu}
  - reason: fmod and remainder give NaN when the quotient overflows
    versions: '>=2.11,<2.14'
    op: mod
    dtype: [float32, bfloat16, float64]
    check: [values, in_place]
    fill: [special, wide]
    message: got nan
    details: {device: cpu}
  - reason: Fake quantization by channel saturates to the wrong end
    versions: '>=2.11,<2.14'
    op: fake_quantize
    check: values
    fill: [special, wide, inf]
    filter: len(scale) == 1
  - reason: GELU overflows
    versions: '>=2.11,<2.14'
    op: gelu
    dtype: [float32, float16, bfloat16]
    check: values
    fill: [special, wide, inf, every]
    attributes: {approximate: none}
    details: {device: cpu}
  - reason: 8-bit max pooling fails with channels last
    versions: '>=2.11,<2.14'
    op: [max_pool2d, max_pool3d, max_pool2d_with_indices]
    dtype: [int8, uint8]
    check: exception
    message: input_depth * input_height * input_width
    details: {device: cpu}
  - reason: instance_norm fails on an empty batch
    versions: '>=2.11,<2.14'
    op: [instance_norm, batch_norm]
    check: exception
    filter: 0 in x
    message: index 0 out of range
  - reason: Bilinear interpolation of uint8 rounds twice
    versions: '>=2.11,<2.14'
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    max_error: 0.05
    details: {device: cpu}
  - reason: cuDNN's recurrent layers approximate tanh
    versions: '>=2.11,<2.14'
    op: [rnn, gru, lstm]
    dtype: float32
    check: values
    max_error: 0.002
    details: {device: cuda}
  - reason: hardswish in float64 multiplies by a float32 sixth
    versions: '>=2.11,<2.14'
    op: [hard_swish, hard_sigmoid]
    dtype: float64
    check: values
    max_error: 1e-7
    details: {device: cuda}
  - reason: rms_norm gives NaN beside an infinity
    versions: '>=2.11,<2.14'
    op: rms_norm
    check: values
    fill: [special, inf, minus_inf]
    message: got nan
    details: {device: cuda}
  - reason: Two functions refuse strided tensors
    versions: '>=2.11,<2.14'
    op: [channel_shuffle, rnn]
    check: exception
    message: view size is not compatible
    details: {device: cuda}
  - reason: Adaptive pooling with channels last rounds its divisor
    versions: '>=2.11,<2.14'
    op: adaptive_avg_pool2d
    dtype: [float16, bfloat16]
    check: values
    max_error: 0.03
    details: {device: cuda}
  - reason: Attention misreads rows that are not aligned
    versions: '>=2.11,<2.14'
    op: attention
    dtype: [float16, bfloat16]
    check: leak
    arrangement: [padded, subtensor, unaligned, mixed]
    details: {device: cuda}
  - reason: A convolution stores its partial sums in 16 bits
    versions: '>=2.11,<2.14'
    op: [conv1d, conv2d, conv3d]
    dtype: float16
    check: values
    filter: prod(w[1:]) >= 256
    max_error: 0.005
    details: {device: cuda}
  - reason: A convolution stores its partial sums in 16 bits
    versions: '>=2.11,<2.14'
    op: [conv1d, conv2d, conv3d]
    dtype: bfloat16
    check: values
    filter: prod(w[1:]) >= 256
    max_error: 0.04
    details: {device: cuda}
  - reason: group_norm with channels last takes its variance in one pass
    versions: '>=2.11,<2.14'
    op: group_norm
    check: values
    fill: [offset, remote, constant]
    details: {device: cpu}
  - reason: local_response_norm refuses strided tensors of five axes
    versions: '>=2.11,<2.14'
    op: local_response_norm
    check: exception
    filter: len(x) > 4
    message: view size is not compatible
  - reason: pixel_unshuffle keeps the shape of an empty tensor
    versions: '>=2.11,<2.14'
    op: space_to_depth
    check: shape
    filter: 0 in x
    details: {device: cpu}
  - reason: Fake quantization fails without channels
    versions: '>=2.11,<2.14'
    op: fake_quantize
    check: exception
    filter: 0 in scale
    message: Expected reduction dim
  - reason: Bilinear interpolation of uint8 to one column repeats a row
    versions: '>=2.11,<2.14'
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    filter: size[1] == 1
    details: {device: cpu}
  - reason: Quantized products saturate without VNNI
    versions: '>=2.11,<2.14'
    op: [conv2d, fully_connected]
    dtype: qasymm8
    check: values
    fill: [random, positive, negative, limits, large, special, sparse]
    details: {device: cpu, processor: no VNNI}
  - reason: Attention takes a row of NaN for a masked one
    versions: '>=2.11,<2.14'
    op: attention
    check: values
    fill: [special, nan, inf, minus_inf]
    message: expected nan
    details: {device: cpu}
  - reason: matmul refuses a strided output for a batch times a matrix
    versions: '>=2.11,<2.14'
    op: matmul
    check: exception
    filter: len(a) > 2 or len(b) > 2
    message: must match the size of tensor b
  - reason: Attention crashes on a tensor that is not aligned
    versions: '>=2.11,<2.14'
    op: attention
    check: crash
    message: misaligned address
    details: {device: cuda}
  - reason: A lower-right causal mask lets a query see later keys
    versions: '>=2.11,<2.14'
    op: attention
    check: values
    attributes: {causal: bottom_right}
    filter: q[2] > k[2]
    details: {device: cuda}
  - reason: FlashAttention refuses a head of one feature with channels last
    versions: '>=2.11,<2.14'
    op: attention
    check: exception
    filter: q[3] == 1
    message: must have contiguous last dimension
    details: {device: cuda}
  - reason: FlashAttention fails without query heads
    versions: '>=2.11,<2.14'
    op: attention
    check: exception
    filter: q[1] == 0
    message: invalid argument
    details: {device: cuda}
  - reason: cuDNN's attention returns None for an empty batch
    versions: '>=2.11,<2.14'
    op: attention
    check: shape
    filter: 0 in q
    message: returned None
    details: {device: cuda}
  - reason: A convolution turns minus infinity into 0
    versions: '>=2.11,<2.14'
    op: [conv1d, conv2d, conv3d]
    dtype: float16
    check: values
    message: got 0.0, expected -inf
    details: {device: cuda}
  - reason: Adaptive pooling of one channel reads the wrong image
    versions: '>=2.11,<2.14'
    op: adaptive_avg_pool2d
    check: [values, leak]
    filter: x[0] > 1 and (x[3] if layout == 'NHWC' else x[1]) == 1
    tensors: {x.arrangement: [stepped, transposed, column_major, channels_last, padded, subtensor]}
    details: {device: cuda}
  - reason: A grouped convolution spreads NaN to other groups
    versions: '>=2.11,<2.14'
    op: [conv1d, conv2d, conv3d]
    dtype: [float16, bfloat16]
    check: values
    fill: [nan, inf, minus_inf, special]
    filter: groups > 1
    message: got nan
    details: {device: cuda}
  - reason: Memory-efficient attention fails past 65,535 heads
    versions: '>=2.11,<2.14'
    op: attention
    check: exception
    filter: q[1] > 65535
    message: invalid argument
    details: {device: cuda}
