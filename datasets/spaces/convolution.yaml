conv2d, depthwise_conv2d:
  space:
    sizes: {h: image_sides, v: image_sides, channels: channel_counts}
    minor_sizes: {batch: batch_sizes, r: filter_sides, s: filter_sides}
    image: [["h + (r - 1) * dilation[0]", "v + (s - 1) * dilation[1]"], [h, v]]
    kernel: [[r, s], [3, 3], [1, 1], [r, r]]
    stride: [[1, 1], [2, 2], [1, 2], [3, 1], [2, 3], [4, 4]]
    padding: [[0, 0, 0, 0], [1, 1, 1, 1], [r // 2, r // 2, s // 2, s // 2], [0, 1, 0, 1], [2, 0, 1, 3], [1, 2, 0, 0], [0, 0, 2, 1], [r, r, s, s]]
    dilation: [[1, 1], [2, 2], [1, 2], [3, 1]]
    chain:
      - {}
      - {activation: relu}
      - {activation: clip, activation_args: [[0, 6], [-0.5, 0.75]]}
      - {dtype: float, activation: [sigmoid, tanh, gelu, silu, hard_swish]}
    fill: [exact, sparse, positive, random, negative, limits, special]

conv2d:
  space:
    sizes: {filters: channel_counts}
    minor_sizes: {g: [1, 2, 32]}
    groups: [1, g]
    work: prod(out) * channels * prod(kernel) // 16 + prod(out) // filters * channels * prod(kernel) // 4
    chain: [{}, {dtype: quantized, w.dtype: qsymm8_per_channel}]

depthwise_conv2d:
  space:
    minor_sizes: {times: [1, 1, 2]}
    multiplier: [1, times]
    work: prod(out) * prod(kernel) // 2
    chain:
      - {layout: layouts}
      - {dtype: quantized, w.dtype: qsymm8_per_channel, zip: {layout: layouts, w.channel_axis: [0, 3]}}
