# Each reason starts with a heading in docs/findings/armnn.md.
waivers:
  - reason: CpuRef passes int32 through float32
    versions: '23.08'
    op: [abs, neg, pow, concat, stack, tile, reverse, gather, gather_nd, reduce_max, reduce_min, cast]
    dtype: int32
    check: values
    max_error: 1e-6
    details: {backend: CpuRef}
  - reason: CpuRef passes int32 through float32
    versions: '23.08'
    op: [abs, neg, pow, concat, stack, tile, reverse, gather, gather_nd, reduce_max, reduce_min, cast]
    dtype: int32
    check: values
    fill: [special, limits]
    details: {backend: CpuRef}
  - reason: CpuRef passes int32 through float32
    versions: '23.08'
    op: [equal, not_equal, greater, greater_equal, less, less_equal, argmax, argmin]
    dtype: int32
    check: values
    fill: [special, limits, wide, close, ties]
    details: {backend: CpuRef}
  - reason: CpuRef passes int32 through float32
    versions: '23.08'
    op: [reduce_sum, reduce_prod]
    dtype: int32
    check: values
    fill: [random, positive, negative, special, limits, wide, large, spike]
    details: {backend: CpuRef}
  - reason: CpuRef turns float16 infinity into 65504
    versions: '23.08'
    dtype: float16
    check: values
    message: 6.55e+04, expected inf
    details: {backend: CpuRef}
  - reason: CpuRef turns float16 infinity into 65504
    versions: '23.08'
    dtype: float16
    check: values
    message: -6.55e+04, expected -inf
    details: {backend: CpuRef}
  - reason: CpuRef turns float16 infinity into 65504
    versions: '23.08'
    op: cast
    dtype: float32
    check: values
    fill: [special, wide]
    message: "6.55e+04, expected "
    details: {backend: CpuRef}
  - reason: CpuRef drops NaN from maxima
    versions: '23.08'
    op: [relu, clip, maximum, minimum, max_pool2d, max_pool3d, reduce_max, reduce_min]
    dtype: [float32, float16]
    check: values
    fill: [special, nan, flat, every]
    message: expected nan
    details: {backend: CpuRef}
  - reason: CpuRef starts maxima at the lowest finite value
    versions: '23.08'
    op: [max_pool2d, max_pool3d, reduce_max]
    dtype: float32
    check: values
    message: got -3.4028235e+38, expected -inf
    details: {backend: CpuRef}
  - reason: CpuRef starts maxima at the lowest finite value
    versions: '23.08'
    op: reduce_min
    dtype: float32
    check: values
    message: got 3.4028235e+38, expected inf
    details: {backend: CpuRef}
  - reason: CpuRef overflows in softplus
    versions: '23.08'
    op: softplus
    dtype: [float32, float16]
    check: values
    fill: [special, wide, large, halves, every]
    details: {backend: CpuRef}
  - reason: CpuRef aborts on quantizing NaN
    versions: '23.08'
    op: [sqrt, rsqrt, log, pow, div]
    dtype: [qasymm8, qasymm8_signed]
    check: crash
    message: SIGABRT
    details: {backend: CpuRef}
  - reason: CpuRef aborts on quantizing NaN
    versions: '23.08'
    op: quantize
    check: crash
    fill: [special, nan]
    message: SIGABRT
    details: {backend: CpuRef}
  - reason: CpuRef aborts when a power overflows
    versions: '23.08'
    op: [pow, squared_difference]
    dtype: [float32, float16, int32]
    check: crash
    message: SIGABRT
    details: {backend: CpuRef}
  - reason: CpuRef aborts on types that it cannot decode
    versions: '23.08'
    op: [argmax, argmin]
    dtype: int64
    check: crash
    message: SIGABRT
    details: {backend: CpuRef}
  - reason: CpuRef reads past the scales when it quantizes by channel
    versions: '23.08'
    op: [quantize, requantize]
    check: [crash, values]
    tensors: {out.dtype: qsymm8_per_channel}
    details: {backend: CpuRef}
  - reason: CpuRef normalizes within a plane as if channels came first
    versions: '23.08'
    op: local_response_norm
    check: values
    attributes: {region: plane, layout: NHWC}
    details: {backend: CpuRef}
  - reason: CpuRef aborts on types that it cannot decode
    versions: '23.08'
    op: cast
    dtype: [float16, int64]
    check: crash
    message: SIGABRT
    details: {backend: CpuRef}
  - reason: CpuAcc accepts a transpose of int64 that it cannot run
    versions: '23.08'
    op: transpose
    dtype: int64
    check: exception
    message: EnqueueWorkload failed
    details: {backend: CpuAcc}
  - reason: CpuAcc aborts on a quantized reduction of several axes
    versions: '23.08'
    op: [reduce_sum, reduce_prod]
    dtype: [qasymm8, qasymm8_signed]
    check: crash
    message: SIGABRT
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: signed softmax saturates the distance from the maximum"
    versions: '23.08'
    op: [softmax, log_softmax]
    dtype: qasymm8_signed
    check: values
    filter: x[-1] >= 16 or axis % len(x) < len(x) - 1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: quantized average pooling pads with the stored 0"
    versions: '23.08'
    op: [avg_pool2d, avg_pool3d]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {count_include_pad: true}
    filter: max(padding) > 0
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: quantized average pooling rounds before it rescales"
    versions: '23.08'
    op: avg_pool2d
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {layout: NCHW}
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: requantizing rounds the zero point on its own"
    versions: '23.08'
    op: [avg_pool2d, avg_pool3d]
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {layout: NHWC}
    max_error: 0.1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: A quantized mean of several axes saturates between them"
    versions: '23.08'
    op: reduce_mean
    dtype: [qasymm8, qasymm8_signed]
    check: values
    filter: len(axes) > 1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: int32 reductions go through float32"
    versions: '23.08'
    op: [reduce_sum, reduce_prod]
    dtype: int32
    check: values
    filter: min(axes) % len(x) < len(x) - 1 or len(axes) > 1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: int32 reductions go through float32"
    versions: '23.08'
    op: [reduce_max, reduce_min]
    dtype: int32
    check: values
    max_error: 1e-6
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: int32 reductions go through float32"
    versions: '23.08'
    op: [argmax, argmin]
    dtype: int32
    check: values
    filter: axis % len(x) < len(x) - 1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: A broadcast qsymm16 addition swaps the scales"
    versions: '23.08'
    op: add
    dtype: qsymm16
    check: values
    filter: prod(a[-1:]) == 1 and prod(b[-1:]) > 1
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: signed elementwise results round the wrong way"
    versions: '23.08'
    op: [maximum, minimum, squared_difference]
    dtype: qasymm8_signed
    check: values
    filter: max(prod(a[-1:]), prod(b[-1:])) >= 16
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: signed elementwise results round the wrong way"
    versions: '23.08'
    op: prelu
    dtype: qasymm8_signed
    check: values
    filter: max(prod(x[-1:]), prod(slope[-1:])) >= 16
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: quantizing a huge value wraps"
    versions: '23.08'
    op: quantize
    check: values
    fill: [special, wide, inf, minus_inf]
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: floor goes through int32"
    versions: '23.08'
    op: floor
    check: values
    fill: [special, wide, inf, minus_inf, nan, large]
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: exp overflows early"
    versions: '23.08'
    op: exp
    dtype: float32
    check: values
    fill: [special, wide]
    message: got inf
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the logarithm is coarse, and has no special cases"
    versions: '23.08'
    op: [log, pow, softplus, log_softmax, local_response_norm]
    dtype: float32
    check: values
    max_error: 0.001
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the logarithm is coarse, and has no special cases"
    versions: '23.08'
    op: [log, pow, softplus, log_softmax, local_response_norm]
    dtype: float32
    check: values
    fill: [special, wide, nan, inf, minus_inf, flat]
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the logarithm is coarse, and has no special cases"
    versions: '23.08'
    op: [log, pow]
    dtype: float32
    check: values
    message: expected nan
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the logarithm is coarse, and has no special cases"
    versions: '23.08'
    op: log
    dtype: float32
    check: values
    message: expected -inf
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the logarithm is coarse, and has no special cases"
    versions: '23.08'
    op: pow
    dtype: float32
    check: values
    message: got inf
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: sin is coarse, and fails on large arguments"
    versions: '23.08'
    op: sin
    dtype: float32
    check: values
    max_error: 0.01
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: sin is coarse, and fails on large arguments"
    versions: '23.08'
    op: sin
    dtype: float32
    check: values
    fill: [special, wide]
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: rsqrt gives NaN for 0"
    versions: '23.08'
    op: rsqrt
    dtype: float32
    check: values
    fill: [special, wide, inf]
    message: got nan
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: the scalar tail drops NaN"
    versions: '23.08'
    op: [relu, clip, maximum, minimum, reduce_max, reduce_min, max_pool2d, max_pool3d]
    dtype: float32
    check: values
    fill: [nan, special, flat]
    message: expected nan
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: resizing to the nearest pixel ignores the output's scale"
    versions: '23.08'
    op: resize
    dtype: [qasymm8, qasymm8_signed]
    check: values
    attributes: {mode: nearest}
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: quantized pooling skips columns at a stride of 3"
    versions: '23.08'
    op: [max_pool2d, avg_pool2d]
    dtype: [qasymm8, qasymm8_signed]
    check: unwritten
    attributes: {layout: NCHW, kernel: [[3, 3], [2, 2]]}
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: 8-bit comparisons overrun their tensors"
    versions: '23.08'
    op: [equal, not_equal, greater, greater_equal, less, less_equal]
    dtype: [uint8, bool]
    check: out_of_bounds
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: 8-bit products read past their operands"
    versions: '23.08'
    op: [matmul, fully_connected]
    dtype: [qasymm8, qasymm8_signed, uint8]
    check: out_of_bounds
    message: reached past the end
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: deconvolution crashes on uneven padding"
    versions: '23.08'
    op: conv_transpose2d
    check: crash
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: softmax overflows with a negative beta"
    versions: '23.08'
    op: [softmax, log_softmax]
    check: values
    filter: beta < 0
    details: {backend: CpuAcc}
  - reason: "CpuAcc has the findings of Compute Library: deconvolution fails on a single 1x1 filter"
    versions: '23.08'
    op: conv_transpose2d
    check: exception
    filter: w[:2] == (1, 1)
    message: the values of the axis tensor must be within
    details: {backend: CpuAcc}
  - reason: CpuRef pads five axes as if they were four
    versions: '23.08'
    op: pad
    check: values
    filter: len(x) == 5
    details: {backend: CpuRef}
  - reason: CpuRef's softmax overflows with a negative beta
    versions: '23.08'
    op: [softmax, log_softmax]
    check: values
    filter: beta < 0
    details: {backend: CpuRef}
