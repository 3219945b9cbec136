# Each reason starts with a heading in docs/findings/onnxruntime.md.
waivers:
  - reason: Products over an empty axis leave the output unwritten
    versions: '1.32'
    op: [matmul, matmul_integer]
    dtype: [qasymm8, qasymm8_signed, int8, uint8]
    check: unwritten
    filter: a[-1] == 0
    details: {provider: CPU}
  - reason: Products over an empty axis leave the output unwritten
    versions: '1.32'
    op: fully_connected
    dtype: [qasymm8, qasymm8_signed]
    filter: 0 in w
    details: {provider: CPU}
  - reason: Products over an empty axis leave the output unwritten
    versions: '1.32'
    op: [conv1d, conv2d, conv3d]
    dtype: [qasymm8, qasymm8_signed]
    filter: 0 in w[1:]
    details: {provider: CPU}
  - reason: GRU and LSTM abort on an empty batch
    versions: '1.32'
    op: [gru, lstm]
    check: crash
    filter: 0 in x
    message: SIGABRT
    details: {provider: CPU}
  - reason: QLinearAveragePool counts cells beyond the padding
    versions: '1.32'
    op: [avg_pool2d, avg_pool3d]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {ceil_mode: true, count_include_pad: true}
    details: {provider: CPU}
  - reason: Pooling without channels breaks the optimizer
    versions: '1.32'
    op: [avg_pool2d, max_pool2d, adaptive_avg_pool2d]
    check: exception
    message: invalid channel count
    details: {provider: CPU}
  - reason: A tensor of one quantization block is refused
    versions: '1.32'
    op: [quantize, dequantize, requantize, fake_quantize]
    check: exception
    message: block_size must be 0 for per-tensor quantization
    details: {provider: CPU}
  - reason: A tensor of one quantization block is refused
    versions: '1.32'
    op: [quantize, dequantize, requantize, fake_quantize]
    check: exception
    message: x_zero_point must be null or have the same rank as x
    details: {provider: CPU}
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    check: values
    details: {provider: CPU}
    dtype: int64
    max_error: 1e-9
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    check: values
    details: {provider: CPU}
    dtype: int64
    message: "got 9223372036854775807,"
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    check: values
    details: {provider: CPU}
    dtype: int64
    message: "got -9223372036854775808,"
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    check: values
    details: {provider: CPU}
    dtype: int32
    message: "got 2147483647,"
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    check: values
    details: {provider: CPU}
    dtype: int32
    message: "got -2147483648,"
  - reason: Maxima keep or drop NaN by its position
    versions: '1.32'
    op: [reduce_max, reduce_min, max_pool2d, max_pool3d, max_pool2d_with_indices]
    check: values
    fill: [special, nan, flat]
    message: expected nan
    details: {provider: CPU}
  - reason: Maxima keep or drop NaN by its position
    versions: '1.32'
    op: scatter_nd
    check: values
    fill: [special, nan]
    attributes: {reduction: [min, max]}
    message: expected nan
    details: {provider: CPU}
  - reason: LogSoftmax in float64 hides NaN
    versions: '1.32'
    op: log_softmax
    dtype: float64
    check: values
    fill: [special, nan, inf]
    message: expected nan
    details: {provider: CPU}
  - reason: Cast to float8_e5m2 overflows to NaN
    versions: '1.32'
    op: cast
    check: values
    tensors: {out.dtype: float8_e5m2}
    attributes: {overflow: wrap}
    message: got nan
    details: {provider: CPU}
  - reason: Cast to float8_e5m2 overflows to NaN
    versions: '1.32'
    op: cast
    dtype: float8_e5m2
    check: values
    tensors: {out.dtype: float8_e5m2}
    attributes: {overflow: saturate}
    message: "57344"
    details: {provider: CPU}
  - reason: Cast takes the negative zero of float8 for true
    versions: '1.32'
    op: cast
    dtype: [float8_e4m3fn, float8_e5m2]
    check: values
    message: got True
    details: {provider: CPU}
  - reason: Where loses the sign of zero
    versions: '1.32'
    op: select
    check: values
    message: "got 0.0, expected -0.0"
    details: {provider: CPU}
  - reason: Linear Resize truncates integers
    versions: '1.32'
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    max_error: 0.2
    details: {provider: CPU}
  - reason: Linear Resize truncates integers
    versions: '1.32'
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    fill: [special, limits]
    details: {provider: CPU}
  - reason: DFT loses digits unless the length is a power of two
    versions: '1.32'
    op: [fft, ifft]
    check: values
    filter: max(1073741824 % x[axes[0]], 1073741824 % x[axes[len(axes) // 2]], 1073741824 % x[axes[-1]]) > 0  # 2^30
    max_error: 0.1
    details: {provider: CPU}
  - reason: The inverse DFT in float64 scales in float32
    versions: '1.32'
    op: ifft
    dtype: float64
    check: values
    max_error: 1e-6
    details: {provider: CPU}
  - reason: GroupNormalization takes its variance in one pass
    versions: '1.32'
    op: group_norm
    check: values
    max_error: 0.05
    details: {provider: CPU}
  - reason: GroupNormalization takes its variance in one pass
    versions: '1.32'
    op: group_norm
    check: values
    fill: [offset, remote, constant]
    details: {provider: CPU}
  - reason: Products of unsigned and signed bytes saturate without VNNI
    versions: '1.32'
    op: [conv1d, conv2d, conv3d, depthwise_conv2d, fully_connected]
    dtype: qasymm8
    tensors: {w.dtype: [qasymm8_signed, qsymm8, qsymm8_per_channel]}
    check: values
    details: {provider: CPU, processor: no VNNI}
  - reason: Products of unsigned and signed bytes saturate without VNNI
    versions: '1.32'
    op: [matmul, matmul_integer]
    dtype: [qasymm8, uint8]
    fill: [random, limits, positive, negative, special]
    tensors: {b.dtype: [int8, qasymm8_signed, qsymm8, qsymm8_per_channel]}
    check: values
    details: {provider: CPU, processor: no VNNI}
  - reason: MaxPool starts at the lowest finite value
    versions: '1.32'
    op: [max_pool2d, max_pool3d, max_pool2d_with_indices, roi_pool]
    check: values
    fill: [special, minus_inf, flat]
    message: ", expected -inf"
    details: {provider: CPU}
  - reason: Recurrent layers drop NaN
    versions: '1.32'
    op: [gru, lstm]
    check: values
    fill: [special, nan, inf, minus_inf]
    operands: bias
    message: expected nan
    details: {provider: CPU}
  - reason: Recurrent layers drop NaN
    versions: '1.32'
    op: rnn
    check: values
    fill: [special, nan, inf, minus_inf]
    attributes: {activation: relu}
    message: expected nan
    details: {provider: CPU}
  - reason: GroupNormalization fails on an empty batch
    versions: '1.32'
    op: group_norm
    check: exception
    filter: 0 in x
    message: running Reshape node
    details: {provider: CPU}
  - reason: Pad cannot wrap an empty tensor
    versions: '1.32'
    op: pad
    check: exception
    attributes: {mode: wrap}
    filter: 0 in x
    message: Unexpected mode of 3
    details: {provider: CPU}
  - reason: QLinearConv crashes without filters
    versions: '1.32'
    op: [conv1d, conv2d, conv3d, depthwise_conv2d]
    check: crash
    tensors: {w.dtype: qsymm8_per_channel}
    filter: 0 in w
    details: {provider: CPU}
  - reason: LRN keeps a running sum
    versions: '1.32'
    op: local_response_norm
    check: values
    fill: [special, nan, inf, minus_inf, wide]
    details: {provider: CPU}
