# Each reason starts with a heading in docs/findings/litert.md.
waivers:
  - reason: A missing activation still clamps to the finite range
    versions: '2.4'
    op: [add, sub, mul, div, pow, avg_pool2d, max_pool2d, l2_pool2d, conv2d, conv3d, depthwise_conv2d, conv_transpose2d, fully_connected]
    dtype: float32
    check: values
    message: "3.4028235e+38, expected"
  - reason: A missing activation still clamps to the finite range
    versions: '2.4'
    op: [add, mul]
    dtype: float16
    check: values
    message: "6.55e+04, expected"
  - reason: Maxima and clamps lose NaN
    versions: '2.4'
    op: [maximum, minimum, reduce_max, reduce_min, max_pool2d]
    check: values
    fill: [special, nan, flat]
    message: expected nan
  - reason: Maxima and clamps lose NaN
    versions: '2.4'
    op: [relu, clip, conv2d, depthwise_conv2d, fully_connected, matmul]
    dtype: float16
    check: values
    fill: [special, nan, inf, minus_inf, every]
    message: expected nan
    details: {kernels: xnnpack}
  - reason: Maxima and clamps lose NaN
    versions: '2.4'
    op: avg_pool2d
    check: values
    fill: [special, nan]
    message: got -inf, expected nan
    details: {kernels: xnnpack}
  - reason: Maxima and clamps lose NaN
    versions: '2.4'
    op: [conv2d, conv3d, depthwise_conv2d, conv_transpose2d, fully_connected]
    check: values
    fill: [special, nan, inf, minus_inf]
    attributes: {activation: [relu, clip]}
    message: expected nan
  - reason: Comparisons take plain integers for quantized ones
    versions: '2.4'
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [int8, uint8]
    check: crash
    message: SIGABRT
  - reason: Comparisons take plain integers for quantized ones
    versions: '2.4'
    op: not_equal
    dtype: int16
    check: unwritten
  - reason: Quantized comparisons round to 256ths
    versions: '2.4'
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    fill: [random, special, wide, halves]
  - reason: Quantized DIV is wrong for small quotients
    versions: '2.4'
    op: div
    dtype: [qasymm8, qasymm8_signed]
    check: values
    max_error: 0.1
  - reason: Quantized DIV is wrong for small quotients
    versions: '2.4'
    op: div
    dtype: [qasymm8, qasymm8_signed]
    check: values
    fill: [random, special, wide, halves]
  - reason: Quantized SQRT truncates
    versions: '2.4'
    op: sqrt
    dtype: [qasymm8_signed, qsymm16]
    check: values
    max_error: 0.1
  - reason: QUANTIZE wraps large values
    versions: '2.4'
    op: quantize
    check: values
    fill: [special, wide, inf, minus_inf]
  - reason: Quantized MEAN of an image rounds its offset apart
    versions: '2.4'
    op: [adaptive_avg_pool2d, reduce_mean]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    filter: len(x) == 4
    max_error: 0.1
    details: {kernels: builtin}
  - reason: Quantized SUM over an empty axis leaves the output unwritten
    versions: '2.4'
    op: reduce_sum
    dtype: [qasymm8, qasymm8_signed]
    check: unwritten
  - reason: PADV2 loses the sign of zero
    versions: '2.4'
    op: pad
    check: values
    message: "got 0.0, expected -0.0"
  - reason: REVERSE_V2 crashes with no axes or no elements
    versions: '2.4'
    op: reverse
    check: crash
    filter: len(axes) == 0 or 0 in x
    message: SIGSEGV
  - reason: TRANSPOSE of a scalar does not copy it
    versions: '2.4'
    op: transpose
    check: [crash, unwritten, accumulated]  # LiteRT returns a boolean scalar's poison as true
    filter: len(x) == 0
  - reason: PRELU crashes on an empty slope
    versions: '2.4'
    op: prelu
    check: crash
    filter: 0 in slope
    message: SIGSEGV
  - reason: XNNPACK takes operators that it cannot run
    versions: '2.4'
    op: [avg_pool2d, max_pool2d, adaptive_avg_pool2d, depth_to_space, space_to_depth, resize, concat, matmul, fully_connected,
         softmax, reduce_max, reduce_min, reduce_sum, reduce_mean]
    check: exception
    message: (TfLiteXNNPackDelegate) failed to prepare
    details: {kernels: xnnpack}
  - reason: XNNPACK takes operators that it cannot run
    versions: '2.4'
    op: [avg_pool2d, max_pool2d, depth_to_space, space_to_depth]
    check: shape
    message: returned shape (0,
    details: {kernels: xnnpack}
  - reason: XNNPACK's sine and cosine fail on large angles
    versions: '2.4'
    op: [sin, cos]
    dtype: [float32, float16]
    check: values
    fill: [large, wide, special, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's elementary functions fail at the ends of the range
    versions: '2.4'
    op: [exp, log, sqrt, rsqrt, sigmoid]
    dtype: float32
    check: values
    fill: [wide, special, nan, inf, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's elementary functions fail at the ends of the range
    versions: '2.4'
    op: [exp, log]
    dtype: float16
    check: values
    fill: [wide, special, nan, inf, every]
    details: {kernels: xnnpack}
  - reason: XNNPACK's quantized LEAKY_RELU has multipliers of 8 bits
    versions: '2.4'
    op: leaky_relu
    dtype: [qasymm8, qasymm8_signed]
    check: values
    max_error: 0.1
    details: {kernels: xnnpack}
  - reason: The reference LOCAL_RESPONSE_NORMALIZATION drops its window's last channel
    versions: '2.4'
    op: local_response_norm
    check: values
    details: {kernels: reference}
    max_error: 0.1
  - reason: The reference LOCAL_RESPONSE_NORMALIZATION drops its window's last channel
    versions: '2.4'
    op: local_response_norm
    check: values
    details: {kernels: reference}
    filter: alpha > 0.001
  - reason: The reference LOCAL_RESPONSE_NORMALIZATION drops its window's last channel
    versions: '2.4'
    op: local_response_norm
    check: values
    details: {kernels: reference}
    fill: [special, nan, inf, large]
  - reason: The reference REDUCE_MAX starts from the lowest finite number
    versions: '2.4'
    op: reduce_max
    check: values
    message: got -3.4028235e+38, expected -inf
    details: {kernels: reference}
  - reason: The reference REDUCE_MAX starts from the lowest finite number
    versions: '2.4'
    op: reduce_min
    check: values
    message: got 3.4028235e+38, expected inf
    details: {kernels: reference}
  - reason: Quantized SUM over an empty axis leaves the output unwritten
    versions: '2.4'
    op: reduce_sum
    dtype: qasymm8_signed
    check: values
    message: got 0, expected -128
    details: {kernels: reference}
  - reason: The reference quantized SOFTMAX aborts on a long, level row
    versions: '2.4'
    op: softmax
    dtype: [qasymm8, qasymm8_signed]
    check: crash
    message: SIGABRT
    filter: x[axis] >= 512
    details: {kernels: reference}
  - reason: XNNPACK spreads NaN beyond a window of two
    versions: '2.4'
    op: [conv2d, depthwise_conv2d]
    dtype: float32
    check: values
    fill: [special, nan, inf, minus_inf]
    message: got nan
    filter: 2 in (w[1] * w[2], w[2] * w[3])
    details: {kernels: xnnpack}
  - reason: Quantized HARD_SWISH has a factor of 16 bits
    versions: '2.4'
    op: hard_swish
    dtype: [qasymm8, qasymm8_signed]
    check: values
    max_error: 0.1
  - reason: Quantized REDUCE_PROD copies a single factor
    versions: '2.4'
    op: reduce_prod
    dtype: [qasymm8_signed, qsymm16]
    check: values
    filter: len(axes) == 0 or x[axes[0]] * x[axes[len(axes) // 2]] * x[axes[-1]] == 1
    details: {kernels: [xnnpack, builtin]}
  - reason: FULLY_CONNECTED without inputs drops its bias
    versions: '2.4'
    op: fully_connected
    check: values
    filter: 0 in w
  - reason: The reference quantized SOFTMAX aborts on a negative beta
    versions: '2.4'
    op: softmax
    dtype: [qasymm8, qasymm8_signed]
    check: crash
    filter: beta < 0
    details: {kernels: reference}
