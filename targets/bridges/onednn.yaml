# Each reason starts with a heading in docs/findings/onednn.md.
waivers:
  - reason: NaN is dropped
    versions: '3.2'
    op: [relu, clip, hard_sigmoid, exp, maximum, minimum, reduce_max, reduce_min, max_pool2d, max_pool3d]
    check: values
    fill: [nan, special, every, flat]
    message: expected nan
  - reason: NaN is dropped
    versions: '3.2'
    op: [softmax, log_softmax]
    check: values
    fill: [nan, special, inf]
    message: expected nan
  - reason: Maxima start at the lowest finite value
    versions: '3.2'
    op: [reduce_max, max_pool2d, max_pool3d]
    check: values
    message: e+38, expected -inf
  - reason: Maxima start at the lowest finite value
    versions: '3.2'
    op: reduce_max
    dtype: float16
    check: values
    message: got -6.55e+04, expected -inf
  - reason: Maxima start at the lowest finite value
    versions: '3.2'
    op: reduce_min
    check: values
    fill: [special, inf, flat]
    message: ", expected inf"
  - reason: The logarithm is coarse
    versions: '3.2'
    op: [log, log_softmax]
    check: values
    max_error: 0.01
  - reason: The logarithm is coarse
    versions: '3.2'
    op: log
    check: values
    fill: [special, wide, every]
    max_error: 0.2
  - reason: softplus is coarse for negative arguments
    versions: '3.2'
    op: softplus
    check: values
    max_error: 0.01
  - reason: softplus is coarse for negative arguments
    versions: '3.2'
    op: softplus
    check: values
    fill: [wide, special, every]
  - reason: GELU overflows
    versions: '3.2'
    op: gelu
    check: values
    fill: [special, wide, inf, every]
    attributes: {approximate: none}
  - reason: Tensors of more than five axes are misplaced
    versions: '3.2'
    op: [relu, leaky_relu, tanh, elu, square, abs, sqrt, linear, softplus, hard_sigmoid, sigmoid, exp, gelu, silu, log, clip,
         round, mish, hard_swish, batch_norm]
    check: [unwritten, out_of_bounds]
    filter: len(x) > 5
  - reason: Layer norm ignores the distance between rows
    versions: '3.2'
    op: layer_norm
    check: [out_of_bounds, leak]
    tensors: {x.arrangement: [padded, subtensor, stepped]}
  - reason: Layer norm ignores the distance between rows
    versions: '3.2'
    op: layer_norm
    check: [out_of_bounds, leak]
    tensors: {out.arrangement: [padded, subtensor, stepped]}
  - reason: A grouped convolution ignores the stride of its bias
    versions: '3.2'
    op: [conv1d, conv2d, conv3d]
    check: leak
    filter: groups > 1
    tensors: {bias.arrangement: stepped}
  - reason: A bfloat16 convolution spreads NaN beyond its window
    versions: '3.2'
    op: [conv1d, conv2d, conv3d]
    dtype: bfloat16
    check: values
    fill: [nan, inf, minus_inf, special]
    message: got nan
  - reason: A product over an empty axis leaves the output unwritten
    versions: '3.2'
    op: matmul
    check: unwritten
    filter: a[-1] == 0
  - reason: matmul fails on a transposed row
    versions: '3.2'
    op: matmul
    dtype: float32
    check: exception
    tensors: {out.arrangement: [transposed, column_major, channels_last]}
    message: dnnl_primitive_execute returned 2
  - reason: A float16 reorder loses the sign of zero
    versions: '3.2'
    op: transpose
    dtype: float16
    check: values
    message: got 0.0, expected -0.0
  - reason: A bfloat16 reorder flushes subnormals
    versions: '3.2'
    op: transpose
    dtype: bfloat16
    check: values
    fill: [special, wide]
    message: 0, expected
