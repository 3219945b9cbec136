# Each reason starts with a heading in docs/findings/onnxruntime.md.
waivers:
  - reason: Products over an empty axis leave the output unwritten
    versions: '1.32'
    op: [matmul, matmul_integer]
    dtype: [qasymm8, qasymm8_signed, int8, uint8]
    check: unwritten
    details: {provider: CPU}
  - reason: Products over an empty axis leave the output unwritten
    versions: '1.32'
    cases: [fully_connected/qasymm8_signed/x=3x0/w=4x0/random]
    details: {provider: CPU}
  - reason: GRU and LSTM abort on an empty batch
    versions: '1.32'
    op: [gru, lstm]
    check: crash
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
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    dtype: int64
    check: values
    details: {provider: CPU}
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    dtype: int32
    check: values
    message: "got 2147483647,"
    details: {provider: CPU}
  - reason: Integer reductions go through float64
    versions: '1.32'
    op: [reduce_sum, reduce_prod, reduce_sum_square]
    dtype: int32
    check: values
    message: "got -2147483648,"
    details: {provider: CPU}
  - reason: Maxima keep or drop NaN by its position
    versions: '1.32'
    op: [reduce_max, reduce_min, max_pool2d, max_pool3d, max_pool2d_with_indices]
    check: values
    fill: [special, nan]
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
    fill: [special, wide]
    attributes: {overflow: wrap}
    message: got nan
    details: {provider: CPU}
  - reason: Cast to float8_e5m2 overflows to NaN
    versions: '1.32'
    op: cast
    dtype: float8_e5m2
    check: values
    fill: special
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
    details: {provider: CPU}
  - reason: DFT loses digits unless the length is a power of two
    versions: '1.32'
    op: [fft, ifft]
    dtype: [float16, float32]
    check: values
    fill: [random, sparse, positive]
    details: {provider: CPU}
  - reason: DFT loses digits unless the length is a power of two
    versions: '1.32'
    op: fft
    dtype: float64
    check: values
    fill: [random, sparse, positive]
    details: {provider: CPU}
  - reason: The inverse DFT in float64 scales in float32
    versions: '1.32'
    op: ifft
    dtype: float64
    check: values
    details: {provider: CPU}
  - reason: GroupNormalization takes its variance in one pass
    versions: '1.32'
    op: group_norm
    check: values
    fill: offset
    details: {provider: CPU}
  - reason: Products of unsigned and signed bytes saturate without VNNI
    versions: '1.32'
    op: [conv1d, conv2d, conv3d, depthwise_conv2d, fully_connected, matmul, matmul_integer]
    dtype: [qasymm8, uint8]
    check: values
    details: {provider: CPU, processor: no VNNI}
