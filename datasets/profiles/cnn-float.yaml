name: cnn-float
version: 1
description: Convolutional networks in float32, on contiguous tensors.
special_values: false
waivers: true
may_declare: {max_drops_nan: true, deterministic: false, float32_constants: true}
requires:
  - ops: [conv2d, depthwise_conv2d, fully_connected, gemm, batch_norm, max_pool2d, avg_pool2d, reduce_mean, add,
          relu, leaky_relu, clip, sigmoid, hard_swish, softmax, concat, pad, reshape, transpose, resize]
    dtypes: float32
    attributes:
      activation: [none, relu, clip]
      dilations: [1, 1] # of the pools
  - {ops: [mul, tanh], dtypes: float32, attributes: {scale: 1, alpha: 1, beta: 1}}
