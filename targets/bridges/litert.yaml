# Each reason starts with a heading in docs/findings/litert.md.
waivers:
  - reason: A missing activation still clamps to the finite range
    op: [add, sub, mul, div, avg_pool2d, max_pool2d, l2_pool2d, conv2d, conv3d, depthwise_conv2d, conv_transpose2d, fully_connected]
    dtype: float32
    check: values
    message: "3.4028235e+38, expected"
  - reason: A missing activation still clamps to the finite range
    op: [add, mul]
    dtype: float16
    check: values
    message: "6.55e+04, expected"
  - reason: Maxima and clamps lose NaN
    op: [maximum, minimum, reduce_max, reduce_min, max_pool2d]
    check: values
    fill: [special, nan, flat]
    message: expected nan
  - reason: Maxima and clamps lose NaN
    op: [relu, clip, conv2d, depthwise_conv2d, fully_connected, matmul]
    dtype: float16
    check: values
    fill: [special, nan, inf, minus_inf, every]
    message: expected nan
    details: {kernels: xnnpack}
  - reason: Maxima and clamps lose NaN
    op: avg_pool2d
    check: values
    fill: [special, nan]
    message: got -inf, expected nan
    details: {kernels: xnnpack}
  - reason: Comparisons take plain integers for quantized ones
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [int8, uint8]
    check: crash
    message: SIGABRT
  - reason: Comparisons take plain integers for quantized ones
    op: not_equal
    dtype: int16
    check: unwritten
  - reason: Quantized comparisons round to 256ths
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    fill: [random, special, wide]
  - reason: Quantized comparisons round to 256ths
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: qsymm16
    check: values
  - reason: Quantized DIV is wrong for small quotients
    op: div
    dtype: [qasymm8, qasymm8_signed]
    check: values
  - reason: NEG ignores quantization
    op: neg
    dtype: qasymm8_signed
    check: values
  - reason: Quantized SQRT truncates
    op: sqrt
    dtype: qasymm8_signed
    check: values
  - reason: QUANTIZE wraps large values
    op: quantize
    check: values
    fill: special
  - reason: Quantized MEAN of an image rounds its offset apart
    op: adaptive_avg_pool2d
    dtype: [qasymm8, qasymm8_signed]
    check: values
    details: {kernels: builtin}
  - reason: Quantized SUM over an empty axis leaves the output unwritten
    op: reduce_sum
    dtype: [qasymm8, qasymm8_signed]
    check: unwritten
  - reason: PADV2 loses the sign of zero
    op: pad
    check: values
    message: "got 0.0, expected -0.0"
  - reason: REVERSE_V2 crashes with no axes or no elements
    op: reverse
    check: crash
    message: SIGSEGV
  - reason: TRANSPOSE of a scalar does not copy it
    op: transpose
    check: [crash, unwritten, accumulated]  # LiteRT returns a boolean scalar's poison as true
    filter: len(x) == 0
  - reason: PRELU crashes on an empty slope
    op: prelu
    check: crash
    message: SIGSEGV
  - reason: XNNPACK takes operators that it cannot run
    op: [avg_pool2d, max_pool2d, depth_to_space, space_to_depth, matmul, softmax, reduce_max, reduce_sum]
    check: exception
    message: (TfLiteXNNPackDelegate) failed to prepare
    details: {kernels: xnnpack}
  - reason: XNNPACK takes operators that it cannot run
    op: [avg_pool2d, max_pool2d]
    check: shape
    message: returned shape (0,
    details: {kernels: xnnpack}
  - reason: XNNPACK's sine and cosine fail on large angles
    op: [sin, cos]
    dtype: [float32, float16]
    check: values
    fill: [large, wide, special, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's elementary functions fail at the ends of the range
    op: [exp, log, sqrt, rsqrt, sigmoid]
    dtype: float32
    check: values
    fill: [wide, special, nan, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's elementary functions fail at the ends of the range
    op: [exp, log]
    dtype: float16
    check: values
    fill: [wide, special, nan, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's quantized LEAKY_RELU has multipliers of 8 bits
    op: leaky_relu
    dtype: [qasymm8, qasymm8_signed]
    check: values
    details: {kernels: xnnpack}
  - reason: The reference LOCAL_RESPONSE_NORMALIZATION drops its window's last channel
    op: local_response_norm
    check: values
    details: {kernels: reference}
  - reason: The reference REDUCE_MAX starts from the lowest finite number
    op: reduce_max
    check: values
    message: got -3.4028235e+38, expected -inf
    details: {kernels: reference}
  - reason: Quantized SUM over an empty axis leaves the output unwritten
    op: reduce_sum
    dtype: qasymm8_signed
    check: values
    message: got 0, expected -128
    details: {kernels: reference}
  - reason: The reference quantized SOFTMAX aborts on a long, level row
    op: softmax
    dtype: [qasymm8, qasymm8_signed]
    check: crash
    message: SIGABRT
    filter: x[axis] >= 512
    details: {kernels: reference}
  - reason: XNNPACK spreads NaN beyond a window of two
    op: [conv2d, depthwise_conv2d]
    dtype: float32
    check: values
    fill: [special, nan, inf, minus_inf]
    message: got nan
    filter: 2 in (w[1] * w[2], w[2] * w[3])
    details: {kernels: xnnpack}
