# Each reason starts with a heading in docs/findings/acl.md.
waivers:
  - reason: GEMM takes C for a bias when beta is 1
    versions: '24.11'
    op: gemm
    check: values
    attributes: {beta: 1.0}
    operands: c
  - reason: Signed softmax saturates the distance from the maximum
    versions: '24.11'
    op: [softmax, log_softmax]
    dtype: qasymm8_signed
    check: values
    filter: x[-1] >= 16 or axis % len(x) < len(x) - 1
  - reason: Quantized average pooling pads with the stored 0
    versions: '24.11'
    op: [avg_pool2d, avg_pool3d]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {count_include_pad: true}
    filter: max(padding) > 0
  - reason: Quantized average pooling rounds before it rescales
    versions: '24.11'
    op: avg_pool2d
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {layout: NCHW}
  - reason: Requantizing rounds the zero point on its own
    versions: '24.11'
    op: [avg_pool2d, avg_pool3d]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {layout: NHWC}
    max_error: 0.1
  - reason: Requantizing rounds the zero point on its own
    versions: '24.11'
    op: requantize
    dtype: [qasymm8, qasymm8_signed]
    check: values
    tensors: {out.dtype: qasymm16}
    max_error: 0.01
  - reason: A quantized mean of several axes saturates between them
    versions: '24.11'
    op: reduce_mean
    dtype: [qasymm8, qasymm8_signed]
    check: values
    filter: len(axes) > 1
  - reason: A product of uint8 and int8 reads both as unsigned
    versions: '24.11'
    op: matmul_integer
    dtype: uint8
    check: values
    tensors: {b.dtype: int8}
  - reason: int32 reductions go through float32
    versions: '24.11'
    op: [reduce_sum, reduce_sum_square, reduce_prod]
    dtype: int32
    check: values
    filter: min(axes) % len(x) < len(x) - 1 or len(axes) > 1
  - reason: int32 reductions go through float32
    versions: '24.11'
    op: [reduce_max, reduce_min]
    dtype: int32
    check: values
    max_error: 1e-6
  - reason: int32 reductions go through float32
    versions: '24.11'
    op: [argmax, argmin]
    dtype: int32
    check: values
    filter: axis % len(x) < len(x) - 1
  - reason: A broadcast qsymm16 addition swaps the scales
    versions: '24.11'
    op: add
    dtype: qsymm16
    check: values
    filter: prod(a[-1:]) == 1 and prod(b[-1:]) > 1
  - reason: Signed elementwise results round the wrong way
    versions: '24.11'
    op: [maximum, minimum, squared_difference]
    dtype: qasymm8_signed
    check: values
    filter: max(prod(a[-1:]), prod(b[-1:])) >= 16
  - reason: Signed elementwise results round the wrong way
    versions: '24.11'
    op: prelu
    dtype: qasymm8_signed
    check: values
    filter: max(prod(x[-1:]), prod(slope[-1:])) >= 16
  - reason: A scale of 1/255 rounds negative products towards 0
    versions: '24.11'
    op: mul
    dtype: int16
    check: values
    attributes: {scale: 0.00392156862745098}
  - reason: Quantizing a huge value wraps
    versions: '24.11'
    op: quantize
    check: values
    fill: [special, wide, inf, minus_inf]
  - reason: Bilinear resizing truncates integers
    versions: '24.11'
    op: resize
    dtype: [uint8, int16]
    check: values
    attributes: {mode: bilinear}
    max_error: 0.2
  - reason: Bilinear resizing truncates integers
    versions: '24.11'
    op: resize
    dtype: [uint8, int16]
    check: values
    attributes: {mode: bilinear}
    fill: [special, limits]
  - reason: floor goes through int32
    versions: '24.11'
    op: floor
    check: values
    fill: [special, wide, inf, minus_inf, nan, large]
  - reason: exp overflows early
    versions: '24.11'
    op: exp
    dtype: float32
    check: values
    fill: [special, wide]
    message: got inf
  - reason: The logarithm is coarse, and has no special cases
    versions: '24.11'
    op: [log, pow, softplus, log_softmax, local_response_norm]
    dtype: float32
    check: values
    max_error: 0.001
  - reason: The logarithm is coarse, and has no special cases
    versions: '24.11'
    op: [log, pow, softplus, log_softmax, local_response_norm]
    dtype: float32
    check: values
    fill: [special, wide, nan, inf, minus_inf, flat]
  - reason: The logarithm is coarse, and has no special cases
    versions: '24.11'
    op: [log, pow]
    dtype: float32
    check: values
    message: expected nan
  - reason: The logarithm is coarse, and has no special cases
    versions: '24.11'
    op: log
    dtype: float32
    check: values
    message: expected -inf
  - reason: The logarithm is coarse, and has no special cases
    versions: '24.11'
    op: pow
    dtype: float32
    check: values
    message: got inf
  - reason: sin is coarse, and fails on large arguments
    versions: '24.11'
    op: sin
    dtype: float32
    check: values
    max_error: 0.01
  - reason: sin is coarse, and fails on large arguments
    versions: '24.11'
    op: sin
    dtype: float32
    check: values
    fill: [special, wide]
  - reason: rsqrt gives NaN for 0
    versions: '24.11'
    op: rsqrt
    dtype: float32
    check: values
    fill: [special, wide, inf]
    message: got nan
  - reason: The variance is computed in one pass
    versions: '24.11'
    op: mean_stddev_norm
    check: values
    max_error: 0.05
  - reason: The variance is computed in one pass
    versions: '24.11'
    op: mean_stddev_norm
    check: values
    fill: [offset, remote, constant]
  - reason: The variance is computed in one pass
    versions: '24.11'
    op: mean_stddev_norm
    check: values
    filter: x[-1] <= 3
  - reason: The scalar tail drops NaN
    versions: '24.11'
    op: [relu, clip, maximum, minimum, reduce_max, reduce_min, max_pool2d, max_pool3d, bounding_box_transform]
    dtype: float32
    check: values
    fill: [nan, special, flat]
    message: expected nan
  - reason: The scalar tail drops NaN
    versions: '24.11'
    op: [conv2d, conv3d, depthwise_conv2d, fully_connected]
    dtype: float32
    check: values
    fill: [nan, special, inf, minus_inf]
    attributes: {activation: [relu, clip]}
    message: expected nan
  - reason: The scalar tail drops NaN
    versions: '24.11'
    op: batch_norm
    dtype: float32
    check: values
    fill: [nan, special, inf, minus_inf]
    filter: low != None or high != None
    message: expected nan
  - reason: Two kernels ignore padding
    versions: '24.11'
    op: bounding_box_transform
    tensors: {out.arrangement: [padded, subtensor]}
  - reason: Two kernels ignore padding
    versions: '24.11'
    op: bounding_box_transform
    tensors: {boxes.arrangement: [padded, subtensor]}
  - reason: Two kernels ignore padding
    versions: '24.11'
    op: bounding_box_transform
    tensors: {deltas.arrangement: [padded, subtensor]}
  - reason: Two kernels ignore padding
    versions: '24.11'
    op: depth_to_space
    attributes: {layout: NHWC}
    tensors: {x.arrangement: [padded, subtensor]}
  - reason: Two kernels ignore padding
    versions: '24.11'
    op: depth_to_space
    attributes: {layout: NHWC}
    tensors: {out.arrangement: [padded, subtensor]}
  - reason: Activations ignore the output's padding
    versions: '24.11'
    op: [relu, clip, leaky_relu, elu, sigmoid, tanh, softplus, silu, hard_swish, gelu, linear, sqrt, square, quantize, requantize]
    check: [out_of_bounds, unwritten]
    tensors: {out.arrangement: [padded, subtensor]}
  - reason: Activations ignore the output's padding
    versions: '24.11'
    op: [softmax, log_softmax]
    check: leak
    tensors: {x.arrangement: [padded, subtensor]}
  - reason: A convolution goes wrong on a padded output
    versions: '24.11'
    op: [conv2d, conv_transpose2d]
    attributes: {layout: NHWC}
    check: [values, unwritten]
    tensors: {out.arrangement: [padded, subtensor]}
  - reason: Resizing to the nearest pixel ignores the output's scale
    versions: '24.11'
    op: resize
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {mode: nearest}
  - reason: Quantized pooling skips columns at a stride of 3
    versions: '24.11'
    op: [max_pool2d, avg_pool2d]
    dtype: [qasymm8, qasymm8_signed]
    check: unwritten
    attributes: {layout: NCHW, kernel: [[3, 3], [2, 2]]}
  - reason: 8-bit comparisons overrun their tensors
    versions: '24.11'
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [uint8, bool]
    check: out_of_bounds
  - reason: select reads past its condition
    versions: '24.11'
    op: select
    dtype: [float32, int32, uint32]
    check: out_of_bounds
    message: past the end of 'condition'
  - reason: 8-bit products read past their operands
    versions: '24.11'
    op: [matmul, fully_connected, matmul_integer]
    dtype: [qasymm8, qasymm8_signed, uint8]
    check: out_of_bounds
    message: reached past the end
  - reason: select crashes on quantized tensors
    versions: '24.11'
    op: select
    dtype: [qasymm8, qasymm8_signed, qsymm16, int64]
    check: crash
  - reason: Deconvolution crashes on uneven padding
    versions: '24.11'
    op: conv_transpose2d
    check: crash
  - reason: Softmax overflows with a negative beta
    versions: '24.11'
    op: [softmax, log_softmax]
    check: values
    filter: beta < 0
  - reason: Deconvolution fails on a single 1x1 filter
    versions: '24.11'
    op: conv_transpose2d
    check: exception
    filter: w[:2] == (1, 1)
    message: the values of the axis tensor must be within
