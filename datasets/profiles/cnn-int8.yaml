name: cnn-int8
version: 1
description: Convolutional networks in signed 8-bit integers with per-channel weights, on contiguous tensors.
special_values: false
waivers: true
may_declare: {float32_constants: true}
requires:
  - ops: [conv2d, depthwise_conv2d, fully_connected, max_pool2d, avg_pool2d, reduce_mean, add, mul, relu, clip, sigmoid,
          softmax, concat, pad, reshape, requantize]
    dtypes: [qasymm8_signed, qsymm8_per_channel, qsymm32]
    attributes:
      activation: [none, relu, clip]
      dilations: [1, 1] # of the pools
      scale: 1 # of mul
  - ops: [quantize, dequantize]
    dtypes: [float32, qasymm8_signed]
