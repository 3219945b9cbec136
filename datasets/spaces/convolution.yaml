sets:
  sums: [exact, sparse, positive, random, negative, limits, special, nan, inf]

conv1d, conv2d, conv3d, depthwise_conv2d, conv_transpose2d, im2col, col2im:
  space:
    sizes: {v: image_sides, channels: channel_counts}
    minor_sizes: {batch: batch_sizes, s: filter_sides}

conv2d, depthwise_conv2d, conv_transpose2d, im2col, col2im:
  space:
    sizes: {h: image_sides}
    minor_sizes: {r: filter_sides}
    kernel: [[r, s], [3, 3], [1, 1], [r, r]]
    # The last cuts the image into patches.
    stride: [[1, 1], [2, 2], [1, 2], [3, 1], [2, 3], [4, 4], [9, 5], kernel]
    dilation: [[1, 1], [2, 2], [1, 2], [2, 1], [3, 1], [1, 3], [6, 6], [18, 12]]
    padding:
      - [0, 0, 0, 0]
      - [1, 1, 1, 1]
      - ["kernel[0] // 2", "kernel[0] // 2", "kernel[1] // 2", "kernel[1] // 2"]
      - [0, 1, 0, 1]
      - [2, 0, 1, 3]
      - [1, 2, 0, 0]
      - [0, 0, 2, 1]
      - [5, 9, 17, 8]
      - ["kernel[0]", "kernel[0]", "kernel[1]", "kernel[1]"]
    # With h x v places at a stride of 1; likewise but for the padding, which the kernel may then need; and one window.
    image:
      - ["h + (kernel[0] - 1) * dilation[0]", "v + (kernel[1] - 1) * dilation[1]"]
      - ["max(h, (kernel[0] - 1) * dilation[0] + 1 - sum(padding[:2]))", "max(v, (kernel[1] - 1) * dilation[1] + 1 - sum(padding[2:]))"]
      - ["h + (kernel[0] - 1) * dilation[0]", "h + (kernel[1] - 1) * dilation[1]"]
      - ["1 + (kernel[0] - 1) * dilation[0]", "1 + (kernel[1] - 1) * dilation[1]"]

conv1d:
  space:
    sizes: {v: [token_counts, 3000]}
    kernel: [[s], [3], [1], [4]]
    stride: [[1], [2], [3], [5], kernel]
    dilation: [[1], [2], [3], [8]]
    padding: [[0, 0], [1, 1], ["kernel[0] // 2", "kernel[0] // 2"], ["(kernel[0] - 1) * dilation[0]", 0], [1, 2], [0, "kernel[0]"]]
    image: [["v + (kernel[0] - 1) * dilation[0]"], ["max(v, (kernel[0] - 1) * dilation[0] + 1 - sum(padding))"]]

conv3d:
  space:
    sizes: {d: [4, 8, 16], h: image_sides}
    minor_sizes: {t: [1, 3], r: filter_sides}
    kernel: [[t, r, s], [3, 3, 3], [1, 1, 1], [1, r, r]]
    stride: [[1, 1, 1], [2, 2, 2], [1, 2, 3], [2, 1, 1], kernel]
    dilation: [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2], [2, 2, 2]]
    padding: [[0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], [2, 0, 0, 1, 1, 2], [0, 1, 2, 0, 0, 0], [0, 1, 1, 0, 1, 1]]
    image:
      - ["d + (kernel[0] - 1) * dilation[0]", "h + (kernel[1] - 1) * dilation[1]", "v + (kernel[2] - 1) * dilation[2]"]
      - - "max(d, (kernel[0] - 1) * dilation[0] + 1 - sum(padding[:2]))"
        - "max(h, (kernel[1] - 1) * dilation[1] + 1 - sum(padding[2:4]))"
        - "max(v, (kernel[2] - 1) * dilation[2] + 1 - sum(padding[4:]))"

conv1d, conv2d, conv3d, depthwise_conv2d, conv_transpose2d:
  space:
    chain:
      - {}
      - {activation: relu}
      - {activation: clip, activation_args: [[0, 6], [-0.5, 0.75]]}
      - {dtype: float, activation: [sigmoid, tanh, gelu, silu, hard_swish]}
      - {dtype: float, activation: leaky_relu, activation_args: [0.1]}
    fill: sums

conv1d, conv2d, conv3d, conv_transpose2d:
  space:
    sizes: {filters: channel_counts}
    minor_sizes: {g: [1, 2, 32]}
    groups: [1, g]

conv1d, conv2d, conv3d:
  space:
    chain: [{}, {dtype: quantized, w.dtype: qsymm8_per_channel}]
    work: prod(out) * channels * prod(kernel) // 64 + prod(out) // max(filters, 1) * channels * prod(kernel) // 4 + 100 * prod(kernel)

depthwise_conv2d:
  space:
    minor_sizes: {times: [1, 1, 2]}
    multiplier: [1, times]
    chain:
      - {layout: layouts}
      - {dtype: quantized, w.dtype: qsymm8_per_channel, zip: {layout: layouts, w.channel_axis: [0, 3]}}
    work: prod(out) * prod(kernel) // 2 + 30 * prod(kernel)

conv_transpose2d:
  space:
    # Padding is taken off the output, which must keep a pixel.
    image:
      - ["max(h, (sum(padding[:2]) - (kernel[0] - 1) * dilation[0] - 1) // stride[0] + 2)",
         "max(v, (sum(padding[2:]) - (kernel[1] - 1) * dilation[1] - 1) // stride[1] + 2)"]
    output_padding: [["stride[0] - 1", "stride[1] - 1"], ["stride[0] // 2", 0], [0, "dilation[1] - 1"]]
    chain:
      - {layout: layouts}
      - {dtype: quantized, w.dtype: qsymm8_per_channel, zip: {layout: layouts, w.channel_axis: [1, 0]}}
    work: batch * groups * prod(image) * prod(kernel) * filters * (8 + channels) // 16 + 200 * prod(kernel)

im2col:
  space:
    fill: [random, exact, special]
    work: 100 * prod(kernel)

col2im:
  space:
    fill: [exact, random, positive, special]
    work: 800 * prod(kernel) + prod(x)

fuse_batch_norm:
  space:
    - sizes: {n: channel_counts, m: channel_counts}
      minor_sizes: {r: filter_sides, s: filter_sides}
      zip:
        w: [[n, m, r, s], [n], [n, m], [m, n], [n, m, r], [m, n, r, s], [1, r, s, n], [m, r, s, n], [n, m, 2, r, s], [2, 1, m, 1, n, 2, r, s]]
        axis: [0, 0, 0, 1, 0, 1, 3, -1, 0, 4]
      chain: [{affine: [true, false]}, {scale: [n]}, {offset: [n]}]
      epsilon: [0.001, 0.01, 0.5]
      fill: [random, positive, tiny, special]
