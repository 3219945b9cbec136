# Each reason starts with a heading in docs/findings/mindspore-lite.md.
waivers:
  - reason: Clamps and maxima lose NaN and infinity
    versions: '2.0'
    op: [avg_pool2d, max_pool2d, reduce_min]
    check: values
    message: "3.4028235e+38, expected"
  - reason: Clamps and maxima lose NaN and infinity
    versions: '2.0'
    op: [maximum, minimum, reduce_max, reduce_min, max_pool2d, relu, sigmoid, elu, softmax, log_softmax]
    check: values
    fill: [special, nan, inf, flat]
    message: expected nan
  - reason: Clamps and maxima lose NaN and infinity
    versions: '2.0'
    op: [exp, softplus]
    check: values
    fill: [special, wide, large, halves, nan, inf]
  - reason: Exp is a short polynomial
    versions: '2.0'
    op: [exp, elu, softplus, softmax]
    check: values
    max_error: 0.001
  - reason: Tanh is a short rational function
    versions: '2.0'
    op: tanh
    check: values
    max_error: 0.01
  - reason: Cos is a short polynomial
    versions: '2.0'
    op: cos
    check: values
    max_error: 0.05
  - reason: Cos is a short polynomial
    versions: '2.0'
    op: cos
    check: values
    fill: [special, wide, large, halves]
  - reason: Log's vector path ignores special values
    versions: '2.0'
    op: log
    check: values
    message: expected nan
  - reason: Round's scalar path takes halves away from zero
    versions: '2.0'
    op: round
    check: values
    fill: [special, halves]
  - reason: ReduceMax starts from the smallest positive number
    versions: '2.0'
    op: reduce_max
    check: values
    message: got 1.1754944e-38
  - reason: AveragePool ignores count_include_pad
    versions: '2.0'
    op: avg_pool2d
    check: values
    attributes: {count_include_pad: true}
    filter: max(padding) > 0
  - reason: ceil_mode keeps a window that starts past the input
    versions: '2.0'
    op: max_pool2d
    check: shape
    attributes: {ceil_mode: true}
  - reason: ceil_mode keeps a window that starts past the input
    versions: '2.0'
    op: avg_pool2d
    check: exception
    attributes: {ceil_mode: true}
    message: Pooling run failed
  - reason: Softmax refuses negative axes other than -1
    versions: '2.0'
    op: [softmax, log_softmax]
    check: exception
    attributes: {axis: [-2, -3, -4, -5]}
  - reason: Softmax fails on a fully masked row
    versions: '2.0'
    op: softmax
    check: exception
    fill: [special, minus_inf]
    message: do SoftmaxLastAxis failed
  - reason: A model that only copies its input does not load
    versions: '2.0'
    op: [transpose, concat]
    check: exception
    message: meta_graph is invalid
  - reason: Convolution is wrong where a window lies wholly in the padding
    versions: '2.0'
    op: [conv2d, depthwise_conv2d]
    attributes: {layout: NCHW}
    filter: >-
      max(padding[0], padding[1]) > (w[2] - 1) * dilation[0] or max(padding[2], padding[3]) > (w[3] - 1) * dilation[1]
      or x[2] < dilation[0] or x[3] < dilation[1]
  - reason: Convolution is wrong where a window lies wholly in the padding
    versions: '2.0'
    op: [conv2d, depthwise_conv2d]
    attributes: {layout: NHWC}
    filter: >-
      max(padding[0], padding[1]) > (w[1] - 1) * dilation[0] or max(padding[2], padding[3]) > (w[2] - 1) * dilation[1]
      or x[1] < dilation[0] or x[2] < dilation[1]
  - reason: Tanh of a huge value has the wrong sign
    versions: '2.0'
    op: tanh
    check: values
    fill: [special, wide, halves, nan, inf, minus_inf]
    message: "got -1.0,"
