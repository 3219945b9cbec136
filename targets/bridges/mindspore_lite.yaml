# Each reason starts with a heading in docs/findings/mindspore-lite.md.
waivers:
  - reason: Clamps and maxima lose NaN and infinity
    op: [avg_pool2d, max_pool2d]
    check: values
    message: "3.4028235e+38, expected"
  - reason: Clamps and maxima lose NaN and infinity
    op: [maximum, minimum, reduce_max, reduce_min, max_pool2d, relu, sigmoid, softmax, log_softmax]
    check: values
    fill: [special, nan, inf]
    message: expected nan
  - reason: Exp is a short polynomial
    op: [exp, elu, softplus]
    check: values
  - reason: Exp is a short polynomial
    op: softmax
    check: values
    fill: sparse
  - reason: Tanh is a short rational function
    op: tanh
    check: values
  - reason: Cos is a short polynomial
    op: cos
    check: values
  - reason: Log's vector path ignores special values
    op: log
    check: values
    message: expected nan
  - reason: Round's scalar path takes halves away from zero
    op: round
    check: values
    fill: [special, halves]
  - reason: ReduceMax starts from the smallest positive number
    op: reduce_max
    check: values
    message: got 1.1754944e-38
  - reason: AveragePool ignores count_include_pad
    op: avg_pool2d
    check: values
    attributes: {count_include_pad: true}
  - reason: ceil_mode keeps a window that starts past the input
    op: max_pool2d
    check: shape
    attributes: {ceil_mode: true}
  - reason: ceil_mode keeps a window that starts past the input
    op: avg_pool2d
    check: exception
    attributes: {ceil_mode: true}
    message: Pooling run failed
  - reason: Softmax refuses negative axes other than -1
    op: [softmax, log_softmax]
    check: exception
    attributes: {axis: [-2, -3, -4, -5]}
  - reason: Softmax fails on a fully masked row
    op: softmax
    check: exception
    fill: [special, minus_inf]
    message: do SoftmaxLastAxis failed
  - reason: A model that only copies its input does not load
    op: [transpose, concat]
    check: exception
    message: meta_graph is invalid
  # No attribute tells these apart, since they depend on the filter's size.
  - reason: Convolution is wrong where a window lies wholly in the padding
    cases:
      - conv2d/float32/x=1x1024x4x5/w=1024x1x1x1/bias=1024/padding=1,1,2,0/groups=1024/exact
      - conv2d/float32/x=1x1024x4x5/w=1024x1x1x1/bias=1024/padding=1,1,2,0/groups=1024/negative
      - conv2d/float32/x=1x10x7x2/w=6x1x4x1/bias=6/padding=1,1,1,1/dilation=2,1/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x10x7x2/w=6x1x4x1/bias=6/padding=1,1,1,1/dilation=2,1/groups=2/layout=NHWC/exact/padded
      - conv2d/float32/x=1x10x7x2/w=6x1x4x1/bias=6/padding=1,1,1,1/dilation=2,1/groups=2/layout=NHWC/sparse
      - conv2d/float32/x=1x10x7x2/w=6x1x4x1/bias=6/padding=1,1,1,1/dilation=2,1/groups=2/layout=NHWC/sparse/stepped
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/broadcast
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/flipped
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/mixed
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/padded
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/reversed
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/stepped
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/subtensor
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/transposed
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/exact/unaligned
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/positive
      - conv2d/float32/x=1x10x7x6/w=6x3x1x2/bias=6/stride=3,1/padding=0,1,0,1/groups=3/layout=NHWC/positive/padded
      - conv2d/float32/x=1x10x7x9/w=15x1x4x3/bias=15/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/exact
      - conv2d/float32/x=1x10x7x9/w=15x1x4x3/bias=15/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/exact/flipped
      - conv2d/float32/x=1x10x7x9/w=15x1x4x3/bias=15/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/sparse
      - conv2d/float32/x=1x10x7x9/w=15x1x4x3/bias=15/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/sparse/mixed
      - conv2d/float32/x=1x10x7x9/w=4x5x1x4/bias=4/padding=1,1,1,1/groups=2/exact
      - conv2d/float32/x=1x10x7x9/w=4x5x1x4/bias=4/padding=1,1,1,1/groups=2/exact/reversed
      - conv2d/float32/x=1x10x7x9/w=4x5x1x4/bias=4/padding=1,1,1,1/groups=2/sparse
      - conv2d/float32/x=1x10x7x9/w=4x5x1x4/bias=4/padding=1,1,1,1/groups=2/sparse/flipped
      - conv2d/float32/x=1x129x4x5/w=129x1x1x1/bias=129/padding=1,1,2,0/groups=129/exact
      - conv2d/float32/x=1x129x4x5/w=129x1x1x1/bias=129/padding=1,1,2,0/groups=129/random
      - conv2d/float32/x=1x16x4x5/w=16x1x1x1/padding=1,1,1,1/groups=16/exact
      - conv2d/float32/x=1x16x4x5/w=16x1x1x1/padding=1,1,1,1/groups=16/positive
      - conv2d/float32/x=1x17x4x5/w=17x1x1x1/padding=1,1,2,0/groups=17/exact
      - conv2d/float32/x=1x17x4x5/w=17x1x1x1/padding=1,1,2,0/groups=17/sparse
      - conv2d/float32/x=1x19x4x5/w=19x1x1x1/padding=1,1,1,1/groups=19/exact
      - conv2d/float32/x=1x19x4x5/w=19x1x1x1/padding=1,1,1,1/groups=19/negative
      - conv2d/float32/x=1x1x10x7/w=1x1x1x4/stride=1,2/padding=1,2,0,0/dilation=2,2/exact
      - conv2d/float32/x=1x1x10x7/w=1x1x1x4/stride=1,2/padding=1,2,0,0/dilation=2,2/exact/subtensor
      - conv2d/float32/x=1x1x10x7/w=1x1x1x4/stride=1,2/padding=1,2,0,0/dilation=2,2/random
      - conv2d/float32/x=1x1x10x7/w=1x1x1x4/stride=1,2/padding=1,2,0,0/dilation=2,2/random/unaligned
      - conv2d/float32/x=1x1x7x9/w=1x1x3x1/bias=1/padding=0,1,0,1/exact
      - conv2d/float32/x=1x1x7x9/w=1x1x3x1/bias=1/padding=0,1,0,1/exact/unaligned
      - conv2d/float32/x=1x1x7x9/w=1x1x3x1/bias=1/padding=0,1,0,1/random
      - conv2d/float32/x=1x1x7x9/w=1x1x3x1/bias=1/padding=0,1,0,1/random/transposed
      - conv2d/float32/x=1x1x8x8/w=1x1x3x3/padding=2,0,1,3/dilation=2,1/exact
      - conv2d/float32/x=1x1x8x8/w=1x1x3x3/padding=2,0,1,3/dilation=2,1/exact/reversed
      - conv2d/float32/x=1x1x8x8/w=1x1x3x3/padding=2,0,1,3/dilation=2,1/negative
      - conv2d/float32/x=1x1x8x8/w=1x1x3x3/padding=2,0,1,3/dilation=2,1/negative/mixed
      - conv2d/float32/x=1x22x4x5/w=22x1x1x1/padding=1,1,2,0/groups=22/exact
      - conv2d/float32/x=1x22x4x5/w=22x1x1x1/padding=1,1,2,0/groups=22/sparse
      - conv2d/float32/x=1x23x4x5/w=23x1x1x1/bias=23/padding=1,1,2,0/groups=23/exact
      - conv2d/float32/x=1x23x4x5/w=23x1x1x1/bias=23/padding=1,1,2,0/groups=23/negative
      - conv2d/float32/x=1x255x4x5/w=255x1x1x1/bias=255/padding=1,1,1,1/groups=255/exact
      - conv2d/float32/x=1x255x4x5/w=255x1x1x1/bias=255/padding=1,1,1,1/groups=255/negative
      - conv2d/float32/x=1x256x4x5/w=256x1x1x1/padding=1,1,2,0/groups=256/exact
      - conv2d/float32/x=1x256x4x5/w=256x1x1x1/padding=1,1,2,0/groups=256/sparse
      - conv2d/float32/x=1x2x8x8/w=2x1x3x1/bias=2/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=2/exact
      - conv2d/float32/x=1x2x8x8/w=2x1x3x1/bias=2/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=2/exact/stepped
      - conv2d/float32/x=1x2x8x8/w=2x1x3x1/bias=2/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=2/sparse
      - conv2d/float32/x=1x2x8x8/w=2x1x3x1/bias=2/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=2/sparse/mixed
      - conv2d/float32/x=1x3x10x7/w=15x1x2x3/stride=1,2/padding=2,0,1,3/groups=3/exact
      - conv2d/float32/x=1x3x10x7/w=15x1x2x3/stride=1,2/padding=2,0,1,3/groups=3/exact/unaligned
      - conv2d/float32/x=1x3x10x7/w=15x1x2x3/stride=1,2/padding=2,0,1,3/groups=3/negative
      - conv2d/float32/x=1x3x10x7/w=15x1x2x3/stride=1,2/padding=2,0,1,3/groups=3/negative/unaligned
      - conv2d/float32/x=1x3x1x2/w=5x3x3x3/bias=5/padding=4,3,0,5/exact
      - conv2d/float32/x=1x3x9x11/w=4x3x3x3/bias=4/padding=2,0,1,3/exact
      - conv2d/float32/x=1x3x9x11/w=4x3x3x3/bias=4/padding=2,0,1,3/random
      - conv2d/float32/x=1x3x9x11/w=4x3x3x3/padding=2,0,1,3/exact
      - conv2d/float32/x=1x3x9x11/w=4x3x3x3/padding=2,0,1,3/random
      - conv2d/float32/x=1x3x9x13/w=3x1x1x4/padding=1,1,1,1/dilation=2,2/groups=3/exact
      - conv2d/float32/x=1x3x9x13/w=3x1x1x4/padding=1,1,1,1/dilation=2,2/groups=3/exact/flipped
      - conv2d/float32/x=1x3x9x13/w=3x1x1x4/padding=1,1,1,1/dilation=2,2/groups=3/negative
      - conv2d/float32/x=1x3x9x13/w=3x1x1x4/padding=1,1,1,1/dilation=2,2/groups=3/negative/subtensor
      - conv2d/float32/x=1x3x9x13/w=3x1x3x1/padding=0,0,2,1/dilation=2,2/groups=3/exact
      - conv2d/float32/x=1x3x9x13/w=3x1x3x1/padding=0,0,2,1/dilation=2,2/groups=3/exact/mixed
      - conv2d/float32/x=1x3x9x13/w=3x1x3x1/padding=0,0,2,1/dilation=2,2/groups=3/positive
      - conv2d/float32/x=1x3x9x13/w=3x1x3x1/padding=0,0,2,1/dilation=2,2/groups=3/positive/subtensor
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/broadcast
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/flipped
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/mixed
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/padded
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/reversed
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/stepped
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/subtensor
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/transposed
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/exact/unaligned
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/negative
      - conv2d/float32/x=1x3x9x13/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/groups=3/negative/broadcast
      - conv2d/float32/x=1x4x4x5/w=4x1x1x1/padding=1,1,2,0/groups=4/exact
      - conv2d/float32/x=1x4x4x5/w=4x1x1x1/padding=1,1,2,0/groups=4/negative
      - conv2d/float32/x=1x4x5x10/w=10x1x1x1/padding=1,1,2,0/groups=10/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x10/w=10x1x1x1/padding=1,1,2,0/groups=10/layout=NHWC/random
      - conv2d/float32/x=1x4x5x128/w=128x1x1x1/bias=128/padding=1,1,1,1/groups=128/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x128/w=128x1x1x1/bias=128/padding=1,1,1,1/groups=128/layout=NHWC/positive
      - conv2d/float32/x=1x4x5x17/w=17x1x1x1/bias=17/padding=1,1,2,0/groups=17/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x17/w=17x1x1x1/bias=17/padding=1,1,2,0/groups=17/layout=NHWC/random
      - conv2d/float32/x=1x4x5x2/w=2x1x1x1/padding=1,1,1,1/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x2/w=2x1x1x1/padding=1,1,1,1/groups=2/layout=NHWC/positive
      - conv2d/float32/x=1x4x5x256/w=256x1x1x1/padding=1,1,2,0/groups=256/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x256/w=256x1x1x1/padding=1,1,2,0/groups=256/layout=NHWC/random
      - conv2d/float32/x=1x4x5x28/w=28x1x1x1/bias=28/padding=1,1,2,0/groups=28/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x28/w=28x1x1x1/bias=28/padding=1,1,2,0/groups=28/layout=NHWC/sparse
      - conv2d/float32/x=1x4x5x32/w=32x1x1x1/bias=32/padding=1,1,2,0/groups=32/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x32/w=32x1x1x1/bias=32/padding=1,1,2,0/groups=32/layout=NHWC/positive
      - conv2d/float32/x=1x4x5x9/w=9x1x1x1/bias=9/padding=1,1,1,1/groups=9/layout=NHWC/exact
      - conv2d/float32/x=1x4x5x9/w=9x1x1x1/bias=9/padding=1,1,1,1/groups=9/layout=NHWC/negative
      - conv2d/float32/x=1x5x9x13/w=2x5x4x2/stride=2,3/padding=0,0,2,1/exact
      - conv2d/float32/x=1x5x9x13/w=2x5x4x2/stride=2,3/padding=0,0,2,1/exact/flipped
      - conv2d/float32/x=1x5x9x13/w=2x5x4x2/stride=2,3/padding=0,0,2,1/random
      - conv2d/float32/x=1x5x9x13/w=2x5x4x2/stride=2,3/padding=0,0,2,1/random/unaligned
      - conv2d/float32/x=1x6x7x9/w=6x3x3x1/stride=3,1/padding=2,0,1,3/dilation=2,1/groups=2/exact
      - conv2d/float32/x=1x6x7x9/w=6x3x3x1/stride=3,1/padding=2,0,1,3/dilation=2,1/groups=2/exact/stepped
      - conv2d/float32/x=1x6x7x9/w=6x3x3x1/stride=3,1/padding=2,0,1,3/dilation=2,1/groups=2/random
      - conv2d/float32/x=1x6x7x9/w=6x3x3x1/stride=3,1/padding=2,0,1,3/dilation=2,1/groups=2/random/unaligned
      - conv2d/float32/x=1x6x8x8/w=3x2x2x3/bias=3/padding=1,2,0,0/groups=3/exact
      - conv2d/float32/x=1x6x8x8/w=3x2x2x3/bias=3/padding=1,2,0,0/groups=3/exact/transposed
      - conv2d/float32/x=1x6x8x8/w=3x2x2x3/bias=3/padding=1,2,0,0/groups=3/random
      - conv2d/float32/x=1x6x8x8/w=3x2x2x3/bias=3/padding=1,2,0,0/groups=3/random/stepped
      - conv2d/float32/x=1x7x4x5/w=7x1x1x1/bias=7/padding=1,1,2,0/groups=7/exact
      - conv2d/float32/x=1x7x4x5/w=7x1x1x1/bias=7/padding=1,1,2,0/groups=7/random
      - conv2d/float32/x=1x7x9x2/w=6x2x3x1/bias=6/padding=2,0,1,3/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x7x9x2/w=6x2x3x1/bias=6/padding=2,0,1,3/groups=2/layout=NHWC/exact/padded
      - conv2d/float32/x=1x7x9x2/w=6x2x3x1/bias=6/padding=2,0,1,3/groups=2/layout=NHWC/random
      - conv2d/float32/x=1x7x9x2/w=6x2x3x1/bias=6/padding=2,0,1,3/groups=2/layout=NHWC/random/stepped
      - conv2d/float32/x=1x7x9x3/w=3x3x1x1/stride=1,2/padding=1,1,1,1/groups=3/layout=NHWC/exact
      - conv2d/float32/x=1x7x9x3/w=3x3x1x1/stride=1,2/padding=1,1,1,1/groups=3/layout=NHWC/exact/padded
      - conv2d/float32/x=1x7x9x3/w=3x3x1x1/stride=1,2/padding=1,1,1,1/groups=3/layout=NHWC/positive
      - conv2d/float32/x=1x7x9x3/w=3x3x1x1/stride=1,2/padding=1,1,1,1/groups=3/layout=NHWC/positive/mixed
      - conv2d/float32/x=1x7x9x4/w=4x1x4x2/bias=4/stride=3,1/padding=2,0,1,3/dilation=2,2/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x7x9x4/w=4x1x4x2/bias=4/stride=3,1/padding=2,0,1,3/dilation=2,2/groups=2/layout=NHWC/exact/stepped
      - conv2d/float32/x=1x7x9x4/w=4x1x4x2/bias=4/stride=3,1/padding=2,0,1,3/dilation=2,2/groups=2/layout=NHWC/negative
      - conv2d/float32/x=1x7x9x4/w=4x1x4x2/bias=4/stride=3,1/padding=2,0,1,3/dilation=2,2/groups=2/layout=NHWC/negative/padded
      - conv2d/float32/x=1x8x8x1/w=5x1x4x1/stride=2,3/padding=1,2,0,0/dilation=1,2/layout=NHWC/exact
      - conv2d/float32/x=1x8x8x1/w=5x1x4x1/stride=2,3/padding=1,2,0,0/dilation=1,2/layout=NHWC/exact/subtensor
      - conv2d/float32/x=1x8x8x1/w=5x1x4x1/stride=2,3/padding=1,2,0,0/dilation=1,2/layout=NHWC/positive
      - conv2d/float32/x=1x8x8x1/w=5x1x4x1/stride=2,3/padding=1,2,0,0/dilation=1,2/layout=NHWC/positive/broadcast
      - conv2d/float32/x=1x8x8x2/w=2x3x1x2/bias=2/stride=1,2/padding=2,0,1,3/dilation=1,2/layout=NHWC/exact
      - conv2d/float32/x=1x8x8x2/w=2x3x1x2/bias=2/stride=1,2/padding=2,0,1,3/dilation=1,2/layout=NHWC/exact/broadcast
      - conv2d/float32/x=1x8x8x2/w=2x3x1x2/bias=2/stride=1,2/padding=2,0,1,3/dilation=1,2/layout=NHWC/sparse
      - conv2d/float32/x=1x8x8x2/w=2x3x1x2/bias=2/stride=1,2/padding=2,0,1,3/dilation=1,2/layout=NHWC/sparse/stepped
      - conv2d/float32/x=1x8x8x2/w=6x1x4x1/stride=2,2/padding=0,1,0,1/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x8x8x2/w=6x1x4x1/stride=2,2/padding=0,1,0,1/groups=2/layout=NHWC/exact/broadcast
      - conv2d/float32/x=1x8x8x2/w=6x1x4x1/stride=2,2/padding=0,1,0,1/groups=2/layout=NHWC/negative
      - conv2d/float32/x=1x8x8x2/w=6x1x4x1/stride=2,2/padding=0,1,0,1/groups=2/layout=NHWC/negative/subtensor
      - conv2d/float32/x=1x8x8x3/w=1x3x3x3/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/exact
      - conv2d/float32/x=1x8x8x3/w=1x3x3x3/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/exact/padded
      - conv2d/float32/x=1x8x8x3/w=1x3x3x3/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/sparse
      - conv2d/float32/x=1x8x8x3/w=1x3x3x3/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/sparse/reversed
      - conv2d/float32/x=1x8x8x3/w=2x3x1x3/bias=2/stride=1,2/padding=1,1,1,1/layout=NHWC/exact
      - conv2d/float32/x=1x8x8x3/w=2x3x1x3/bias=2/stride=1,2/padding=1,1,1,1/layout=NHWC/exact/mixed
      - conv2d/float32/x=1x8x8x3/w=2x3x1x3/bias=2/stride=1,2/padding=1,1,1,1/layout=NHWC/random
      - conv2d/float32/x=1x8x8x3/w=2x3x1x3/bias=2/stride=1,2/padding=1,1,1,1/layout=NHWC/random/reversed
      - conv2d/float32/x=1x9x13x1/w=2x1x4x1/bias=2/stride=3,1/padding=0,1,0,1/dilation=1,2/layout=NHWC/exact
      - conv2d/float32/x=1x9x13x1/w=2x1x4x1/bias=2/stride=3,1/padding=0,1,0,1/dilation=1,2/layout=NHWC/exact/stepped
      - conv2d/float32/x=1x9x13x1/w=2x1x4x1/bias=2/stride=3,1/padding=0,1,0,1/dilation=1,2/layout=NHWC/negative
      - conv2d/float32/x=1x9x13x1/w=2x1x4x1/bias=2/stride=3,1/padding=0,1,0,1/dilation=1,2/layout=NHWC/negative/mixed
      - conv2d/float32/x=1x9x13x2/w=4x3x3x1/bias=4/stride=1,2/padding=2,0,1,3/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x9x13x2/w=4x3x3x1/bias=4/stride=1,2/padding=2,0,1,3/groups=2/layout=NHWC/exact/padded
      - conv2d/float32/x=1x9x13x2/w=4x3x3x1/bias=4/stride=1,2/padding=2,0,1,3/groups=2/layout=NHWC/positive
      - conv2d/float32/x=1x9x13x2/w=4x3x3x1/bias=4/stride=1,2/padding=2,0,1,3/groups=2/layout=NHWC/positive/reversed
      - conv2d/float32/x=1x9x13x4/w=2x2x3x2/bias=2/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x9x13x4/w=2x2x3x2/bias=2/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/exact/mixed
      - conv2d/float32/x=1x9x13x4/w=2x2x3x2/bias=2/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/random
      - conv2d/float32/x=1x9x13x4/w=2x2x3x2/bias=2/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/random/unaligned
      - conv2d/float32/x=1x9x13x6/w=10x2x3x3/bias=10/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/exact
      - conv2d/float32/x=1x9x13x6/w=10x2x3x3/bias=10/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/exact/broadcast
      - conv2d/float32/x=1x9x13x6/w=10x2x3x3/bias=10/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/negative
      - conv2d/float32/x=1x9x13x6/w=10x2x3x3/bias=10/stride=2,3/padding=2,0,1,3/groups=2/layout=NHWC/negative/mixed
      - conv2d/float32/x=1x9x13x6/w=6x3x3x2/stride=1,2/padding=2,0,1,3/groups=3/layout=NHWC/exact
      - conv2d/float32/x=1x9x13x6/w=6x3x3x2/stride=1,2/padding=2,0,1,3/groups=3/layout=NHWC/exact/reversed
      - conv2d/float32/x=1x9x13x6/w=6x3x3x2/stride=1,2/padding=2,0,1,3/groups=3/layout=NHWC/negative
      - conv2d/float32/x=1x9x13x6/w=6x3x3x2/stride=1,2/padding=2,0,1,3/groups=3/layout=NHWC/negative/reversed
      - conv2d/float32/x=1x9x4x5/w=9x1x1x1/bias=9/padding=1,1,2,0/groups=9/exact
      - conv2d/float32/x=1x9x4x5/w=9x1x1x1/bias=9/padding=1,1,2,0/groups=9/sparse
      - conv2d/float32/x=1x9x9x13/w=6x3x1x4/stride=1,2/padding=2,0,1,3/groups=3/exact
      - conv2d/float32/x=1x9x9x13/w=6x3x1x4/stride=1,2/padding=2,0,1,3/groups=3/exact/transposed
      - conv2d/float32/x=1x9x9x13/w=6x3x1x4/stride=1,2/padding=2,0,1,3/groups=3/sparse
      - conv2d/float32/x=1x9x9x13/w=6x3x1x4/stride=1,2/padding=2,0,1,3/groups=3/sparse/reversed
      - conv2d/float32/x=2x10x7x6/w=9x3x1x2/stride=2,2/padding=0,0,2,1/groups=3/layout=NHWC/exact
      - conv2d/float32/x=2x10x7x6/w=9x3x1x2/stride=2,2/padding=0,0,2,1/groups=3/layout=NHWC/exact/stepped
      - conv2d/float32/x=2x10x7x6/w=9x3x1x2/stride=2,2/padding=0,0,2,1/groups=3/layout=NHWC/random
      - conv2d/float32/x=2x10x7x6/w=9x3x1x2/stride=2,2/padding=0,0,2,1/groups=3/layout=NHWC/random/broadcast
      - conv2d/float32/x=2x15x9x13/w=3x5x2x3/bias=3/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=3/exact
      - conv2d/float32/x=2x15x9x13/w=3x5x2x3/bias=3/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=3/exact/mixed
      - conv2d/float32/x=2x15x9x13/w=3x5x2x3/bias=3/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=3/random
      - conv2d/float32/x=2x15x9x13/w=3x5x2x3/bias=3/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=3/random/flipped
      - conv2d/float32/x=2x1x8x8/w=5x1x1x4/bias=5/stride=1,2/padding=1,1,1,1/dilation=1,2/exact
      - conv2d/float32/x=2x1x8x8/w=5x1x1x4/bias=5/stride=1,2/padding=1,1,1,1/dilation=1,2/exact/unaligned
      - conv2d/float32/x=2x1x8x8/w=5x1x1x4/bias=5/stride=1,2/padding=1,1,1,1/dilation=1,2/positive
      - conv2d/float32/x=2x1x8x8/w=5x1x1x4/bias=5/stride=1,2/padding=1,1,1,1/dilation=1,2/positive/reversed
      - conv2d/float32/x=2x1x9x13/w=1x1x3x1/bias=1/stride=3,1/padding=2,0,1,3/exact
      - conv2d/float32/x=2x1x9x13/w=1x1x3x1/bias=1/stride=3,1/padding=2,0,1,3/exact/transposed
      - conv2d/float32/x=2x1x9x13/w=1x1x3x1/bias=1/stride=3,1/padding=2,0,1,3/random
      - conv2d/float32/x=2x1x9x13/w=1x1x3x1/bias=1/stride=3,1/padding=2,0,1,3/random/subtensor
      - conv2d/float32/x=2x2x10x7/w=6x1x1x4/bias=6/stride=2,2/padding=1,2,0,0/groups=2/exact
      - conv2d/float32/x=2x2x10x7/w=6x1x1x4/bias=6/stride=2,2/padding=1,2,0,0/groups=2/exact/subtensor
      - conv2d/float32/x=2x2x10x7/w=6x1x1x4/bias=6/stride=2,2/padding=1,2,0,0/groups=2/negative
      - conv2d/float32/x=2x2x10x7/w=6x1x1x4/bias=6/stride=2,2/padding=1,2,0,0/groups=2/negative/broadcast
      - conv2d/float32/x=2x3x10x7/w=15x1x1x1/padding=0,1,0,1/dilation=1,2/groups=3/exact
      - conv2d/float32/x=2x3x10x7/w=15x1x1x1/padding=0,1,0,1/dilation=1,2/groups=3/exact/transposed
      - conv2d/float32/x=2x3x10x7/w=15x1x1x1/padding=0,1,0,1/dilation=1,2/groups=3/sparse
      - conv2d/float32/x=2x3x10x7/w=15x1x1x1/padding=0,1,0,1/dilation=1,2/groups=3/sparse/mixed
      - conv2d/float32/x=2x3x10x7/w=15x1x1x4/stride=2,2/padding=1,2,0,0/groups=3/exact
      - conv2d/float32/x=2x3x10x7/w=15x1x1x4/stride=2,2/padding=1,2,0,0/groups=3/exact/unaligned
      - conv2d/float32/x=2x3x10x7/w=15x1x1x4/stride=2,2/padding=1,2,0,0/groups=3/positive
      - conv2d/float32/x=2x3x10x7/w=15x1x1x4/stride=2,2/padding=1,2,0,0/groups=3/positive/subtensor
      - conv2d/float32/x=2x3x10x7/w=3x3x1x4/bias=3/stride=2,3/padding=0,1,0,1/dilation=1,2/exact
      - conv2d/float32/x=2x3x10x7/w=3x3x1x4/bias=3/stride=2,3/padding=0,1,0,1/dilation=1,2/exact/transposed
      - conv2d/float32/x=2x3x10x7/w=3x3x1x4/bias=3/stride=2,3/padding=0,1,0,1/dilation=1,2/negative
      - conv2d/float32/x=2x3x10x7/w=3x3x1x4/bias=3/stride=2,3/padding=0,1,0,1/dilation=1,2/negative/broadcast
      - conv2d/float32/x=2x3x10x7/w=3x3x3x1/padding=2,0,1,3/exact
      - conv2d/float32/x=2x3x10x7/w=3x3x3x1/padding=2,0,1,3/exact/padded
      - conv2d/float32/x=2x3x10x7/w=3x3x3x1/padding=2,0,1,3/sparse
      - conv2d/float32/x=2x3x10x7/w=3x3x3x1/padding=2,0,1,3/sparse/broadcast
      - conv2d/float32/x=2x3x7x9/w=15x1x3x1/stride=2,3/padding=0,1,0,1/dilation=2,1/groups=3/exact
      - conv2d/float32/x=2x3x7x9/w=15x1x3x1/stride=2,3/padding=0,1,0,1/dilation=2,1/groups=3/exact/subtensor
      - conv2d/float32/x=2x3x7x9/w=15x1x3x1/stride=2,3/padding=0,1,0,1/dilation=2,1/groups=3/random
      - conv2d/float32/x=2x3x7x9/w=15x1x3x1/stride=2,3/padding=0,1,0,1/dilation=2,1/groups=3/random/broadcast
      - conv2d/float32/x=2x3x7x9/w=6x1x2x3/stride=2,2/padding=2,0,1,3/groups=3/exact
      - conv2d/float32/x=2x3x7x9/w=6x1x2x3/stride=2,2/padding=2,0,1,3/groups=3/exact/broadcast
      - conv2d/float32/x=2x3x7x9/w=6x1x2x3/stride=2,2/padding=2,0,1,3/groups=3/negative
      - conv2d/float32/x=2x3x7x9/w=6x1x2x3/stride=2,2/padding=2,0,1,3/groups=3/negative/padded
      - conv2d/float32/x=2x3x9x13/w=15x1x3x1/bias=15/padding=0,1,0,1/groups=3/exact
      - conv2d/float32/x=2x3x9x13/w=15x1x3x1/bias=15/padding=0,1,0,1/groups=3/exact/subtensor
      - conv2d/float32/x=2x3x9x13/w=15x1x3x1/bias=15/padding=0,1,0,1/groups=3/random
      - conv2d/float32/x=2x3x9x13/w=15x1x3x1/bias=15/padding=0,1,0,1/groups=3/random/subtensor
      - conv2d/float32/x=2x4x7x9/w=6x2x3x1/stride=1,2/padding=0,0,2,1/groups=2/exact
      - conv2d/float32/x=2x4x7x9/w=6x2x3x1/stride=1,2/padding=0,0,2,1/groups=2/exact/reversed
      - conv2d/float32/x=2x4x7x9/w=6x2x3x1/stride=1,2/padding=0,0,2,1/groups=2/random
      - conv2d/float32/x=2x4x7x9/w=6x2x3x1/stride=1,2/padding=0,0,2,1/groups=2/random/padded
      - conv2d/float32/x=2x5x7x9/w=5x5x3x3/stride=2,2/padding=2,0,1,3/exact
      - conv2d/float32/x=2x5x7x9/w=5x5x3x3/stride=2,2/padding=2,0,1,3/exact/flipped
      - conv2d/float32/x=2x5x7x9/w=5x5x3x3/stride=2,2/padding=2,0,1,3/sparse
      - conv2d/float32/x=2x5x7x9/w=5x5x3x3/stride=2,2/padding=2,0,1,3/sparse/reversed
      - conv2d/float32/x=2x5x8x8/w=3x5x3x1/bias=3/stride=1,2/padding=1,1,1,1/exact
      - conv2d/float32/x=2x5x8x8/w=3x5x3x1/bias=3/stride=1,2/padding=1,1,1,1/exact/broadcast
      - conv2d/float32/x=2x5x8x8/w=3x5x3x1/bias=3/stride=1,2/padding=1,1,1,1/positive
      - conv2d/float32/x=2x5x8x8/w=3x5x3x1/bias=3/stride=1,2/padding=1,1,1,1/positive/broadcast
      - conv2d/float32/x=2x6x8x8/w=3x2x1x4/stride=1,2/padding=0,1,0,1/dilation=2,1/groups=3/exact
      - conv2d/float32/x=2x6x8x8/w=3x2x1x4/stride=1,2/padding=0,1,0,1/dilation=2,1/groups=3/exact/transposed
      - conv2d/float32/x=2x6x8x8/w=3x2x1x4/stride=1,2/padding=0,1,0,1/dilation=2,1/groups=3/positive
      - conv2d/float32/x=2x6x8x8/w=3x2x1x4/stride=1,2/padding=0,1,0,1/dilation=2,1/groups=3/positive/transposed
      - conv2d/float32/x=2x7x9x2/w=4x4x2x1/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=2/layout=NHWC/exact
      - conv2d/float32/x=2x7x9x2/w=4x4x2x1/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=2/layout=NHWC/exact/padded
      - conv2d/float32/x=2x7x9x2/w=4x4x2x1/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=2/layout=NHWC/sparse
      - conv2d/float32/x=2x7x9x2/w=4x4x2x1/stride=2,2/padding=2,0,1,3/dilation=2,1/groups=2/layout=NHWC/sparse/broadcast
      - conv2d/float32/x=2x7x9x3/w=3x1x1x1/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=3/layout=NHWC/exact
      - conv2d/float32/x=2x7x9x3/w=3x1x1x1/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=3/layout=NHWC/exact/stepped
      - conv2d/float32/x=2x7x9x3/w=3x1x1x1/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=3/layout=NHWC/sparse
      - conv2d/float32/x=2x7x9x3/w=3x1x1x1/stride=1,2/padding=1,1,1,1/dilation=2,2/groups=3/layout=NHWC/sparse/mixed
      - conv2d/float32/x=2x7x9x5/w=5x4x2x5/bias=5/padding=2,0,1,3/layout=NHWC/exact
      - conv2d/float32/x=2x7x9x5/w=5x4x2x5/bias=5/padding=2,0,1,3/layout=NHWC/exact/unaligned
      - conv2d/float32/x=2x7x9x5/w=5x4x2x5/bias=5/padding=2,0,1,3/layout=NHWC/random
      - conv2d/float32/x=2x7x9x5/w=5x4x2x5/bias=5/padding=2,0,1,3/layout=NHWC/random/padded
      - conv2d/float32/x=2x8x8x2/w=2x1x1x1/padding=0,0,2,1/dilation=1,2/groups=2/layout=NHWC/exact
      - conv2d/float32/x=2x8x8x2/w=2x1x1x1/padding=0,0,2,1/dilation=1,2/groups=2/layout=NHWC/exact/flipped
      - conv2d/float32/x=2x8x8x2/w=2x1x1x1/padding=0,0,2,1/dilation=1,2/groups=2/layout=NHWC/sparse
      - conv2d/float32/x=2x8x8x2/w=2x1x1x1/padding=0,0,2,1/dilation=1,2/groups=2/layout=NHWC/sparse/reversed
      - conv2d/float32/x=2x8x8x6/w=10x1x4x3/bias=10/stride=2,3/padding=1,1,1,1/groups=2/layout=NHWC/exact
      - conv2d/float32/x=2x8x8x6/w=10x1x4x3/bias=10/stride=2,3/padding=1,1,1,1/groups=2/layout=NHWC/exact/padded
      - conv2d/float32/x=2x8x8x6/w=10x1x4x3/bias=10/stride=2,3/padding=1,1,1,1/groups=2/layout=NHWC/positive
      - conv2d/float32/x=2x8x8x6/w=10x1x4x3/bias=10/stride=2,3/padding=1,1,1,1/groups=2/layout=NHWC/positive/unaligned
      - conv2d/float32/x=2x8x8x6/w=15x1x4x2/bias=15/padding=2,0,1,3/dilation=2,2/groups=3/layout=NHWC/exact
      - conv2d/float32/x=2x8x8x6/w=15x1x4x2/bias=15/padding=2,0,1,3/dilation=2,2/groups=3/layout=NHWC/exact/mixed
      - conv2d/float32/x=2x8x8x6/w=15x1x4x2/bias=15/padding=2,0,1,3/dilation=2,2/groups=3/layout=NHWC/negative
      - conv2d/float32/x=2x8x8x6/w=15x1x4x2/bias=15/padding=2,0,1,3/dilation=2,2/groups=3/layout=NHWC/negative/mixed
      - conv2d/float32/x=2x9x13x1/w=1x3x3x1/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/exact
      - conv2d/float32/x=2x9x13x1/w=1x3x3x1/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/exact/transposed
      - conv2d/float32/x=2x9x13x1/w=1x3x3x1/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/negative
      - conv2d/float32/x=2x9x13x1/w=1x3x3x1/bias=1/stride=3,1/padding=2,0,1,3/layout=NHWC/negative/reversed
      - conv2d/float32/x=2x9x13x15/w=15x1x4x5/bias=15/stride=1,2/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/exact
      - conv2d/float32/x=2x9x13x15/w=15x1x4x5/bias=15/stride=1,2/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/exact/broadcast
      - conv2d/float32/x=2x9x13x15/w=15x1x4x5/bias=15/stride=1,2/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/positive
      - conv2d/float32/x=2x9x13x15/w=15x1x4x5/bias=15/stride=1,2/padding=1,1,1,1/dilation=1,2/groups=3/layout=NHWC/positive/unaligned
      - conv2d/float32/x=2x9x13x3/w=9x3x1x1/bias=9/stride=3,1/padding=1,1,1,1/groups=3/layout=NHWC/exact
      - conv2d/float32/x=2x9x13x3/w=9x3x1x1/bias=9/stride=3,1/padding=1,1,1,1/groups=3/layout=NHWC/exact/transposed
      - conv2d/float32/x=2x9x13x3/w=9x3x1x1/bias=9/stride=3,1/padding=1,1,1,1/groups=3/layout=NHWC/sparse
      - conv2d/float32/x=2x9x13x3/w=9x3x1x1/bias=9/stride=3,1/padding=1,1,1,1/groups=3/layout=NHWC/sparse/broadcast
      - conv2d/float32/x=2x9x13x5/w=2x3x1x5/stride=1,2/padding=2,0,1,3/layout=NHWC/exact
      - conv2d/float32/x=2x9x13x5/w=2x3x1x5/stride=1,2/padding=2,0,1,3/layout=NHWC/exact/broadcast
      - conv2d/float32/x=2x9x13x5/w=2x3x1x5/stride=1,2/padding=2,0,1,3/layout=NHWC/sparse
      - conv2d/float32/x=2x9x13x5/w=2x3x1x5/stride=1,2/padding=2,0,1,3/layout=NHWC/sparse/padded
      - depthwise_conv2d/float32/x=1x10x7x3/w=1x3x1x3/bias=3/stride=1,2/padding=1,1,1,1/layout=NHWC/exact
      - depthwise_conv2d/float32/x=1x10x7x3/w=1x3x1x3/bias=3/stride=1,2/padding=1,1,1,1/layout=NHWC/exact/subtensor
      - depthwise_conv2d/float32/x=1x10x7x3/w=1x3x1x3/bias=3/stride=1,2/padding=1,1,1,1/layout=NHWC/negative
      - depthwise_conv2d/float32/x=1x10x7x3/w=1x3x1x3/bias=3/stride=1,2/padding=1,1,1,1/layout=NHWC/negative/subtensor
      - depthwise_conv2d/float32/x=1x1x10x7/w=1x1x2x3/padding=2,0,1,3/exact
      - depthwise_conv2d/float32/x=1x1x10x7/w=1x1x2x3/padding=2,0,1,3/exact/flipped
      - depthwise_conv2d/float32/x=1x1x10x7/w=1x1x2x3/padding=2,0,1,3/negative
      - depthwise_conv2d/float32/x=1x1x10x7/w=1x1x2x3/padding=2,0,1,3/negative/transposed
      - depthwise_conv2d/float32/x=1x2x10x7/w=4x1x3x1/bias=4/stride=2,3/padding=2,0,1,3/dilation=1,2/exact/unaligned
      - depthwise_conv2d/float32/x=1x2x10x7/w=4x1x3x1/bias=4/stride=2,3/padding=2,0,1,3/dilation=1,2/negative/unaligned
      - depthwise_conv2d/float32/x=1x2x8x8/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/exact
      - depthwise_conv2d/float32/x=1x2x8x8/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/exact/stepped
      - depthwise_conv2d/float32/x=1x2x8x8/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/random
      - depthwise_conv2d/float32/x=1x2x8x8/w=6x1x3x1/stride=2,3/padding=2,0,1,3/dilation=2,1/random/flipped
      - depthwise_conv2d/float32/x=1x3x9x13/w=3x1x1x4/bias=3/padding=2,0,1,3/dilation=2,2/exact
      - depthwise_conv2d/float32/x=1x3x9x13/w=3x1x1x4/bias=3/padding=2,0,1,3/dilation=2,2/exact/stepped
      - depthwise_conv2d/float32/x=1x3x9x13/w=3x1x1x4/bias=3/padding=2,0,1,3/dilation=2,2/random
      - depthwise_conv2d/float32/x=1x3x9x13/w=3x1x1x4/bias=3/padding=2,0,1,3/dilation=2,2/random/reversed
      - depthwise_conv2d/float32/x=2x2x9x13/w=6x1x1x4/stride=2,2/padding=2,0,1,3/dilation=1,2/exact
      - depthwise_conv2d/float32/x=2x2x9x13/w=6x1x1x4/stride=2,2/padding=2,0,1,3/dilation=1,2/exact/subtensor
      - depthwise_conv2d/float32/x=2x2x9x13/w=6x1x1x4/stride=2,2/padding=2,0,1,3/dilation=1,2/positive
      - depthwise_conv2d/float32/x=2x2x9x13/w=6x1x1x4/stride=2,2/padding=2,0,1,3/dilation=1,2/positive/unaligned
      - depthwise_conv2d/float32/x=2x7x9x1/w=1x3x1x2/bias=2/stride=1,2/padding=0,0,2,1/layout=NHWC/exact
      - depthwise_conv2d/float32/x=2x7x9x1/w=1x3x1x2/bias=2/stride=1,2/padding=0,0,2,1/layout=NHWC/random/broadcast
      - depthwise_conv2d/float32/x=2x8x8x8/w=1x3x1x16/bias=16/stride=2,3/padding=0,0,2,1/layout=NHWC/exact
      - depthwise_conv2d/float32/x=2x8x8x8/w=1x3x1x16/bias=16/stride=2,3/padding=0,0,2,1/layout=NHWC/sparse
      - depthwise_conv2d/float32/x=2x8x8x8/w=1x3x1x16/bias=16/stride=2,3/padding=0,0,2,1/layout=NHWC/sparse/padded
