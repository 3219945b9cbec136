max_pool2d, avg_pool2d, l2_pool2d, max_pool2d_with_indices, max_pool3d, avg_pool3d, max_unpool2d, adaptive_avg_pool2d:
  space:
    sizes: {h: image_sides, v: image_sides, channels: channel_counts}
    minor_sizes: {batch: batch_sizes, r: [2, 3, 7], s: [2, 3, 7]}

max_pool2d, avg_pool2d, l2_pool2d, max_pool2d_with_indices:
  space:
    # [h, v] makes a global pool of the second image.
    kernel: [[r, s], [2, 2], [3, 3], [r, r], [h, v], [1, 1]]
    stride: [[1, 1], [2, 2], kernel, [1, 2], [3, 1], [2, 3], [3, 2], [4, 4], [9, 5]]
    dilations: [[1, 1], [2, 2], [1, 2], [2, 1], [3, 5]]
    # Every window must hold part of the input.
    padding: &paddings
      - [0, 0, 0, 0]
      - ["kernel[0] // 2", "kernel[0] // 2", "kernel[1] // 2", "kernel[1] // 2"]
      - [0, "min(1, kernel[0] - 1)", 0, "min(1, kernel[1] - 1)"]
      - ["min(1, kernel[0] - 1)", 0, 0, "min(1, kernel[1] - 1)"]
      - [0, "min(2, kernel[0] - 1)", "min(1, kernel[1] - 1)", 0]
      - ["kernel[0] - 1", "kernel[0] // 2", "kernel[1] // 3", "kernel[1] - 1"]
    image:
      - ["h + (kernel[0] - 1) * dilations[0]", "v + (kernel[1] - 1) * dilations[1]"]
      - ["max(h, (kernel[0] - 1) * dilations[0] + 1 - sum(padding[:2]))", "max(v, (kernel[1] - 1) * dilations[1] + 1 - sum(padding[2:]))"]
      - ["1 + (kernel[0] - 1) * dilations[0]", "1 + (kernel[1] - 1) * dilations[1]"]

max_pool3d, avg_pool3d:
  space:
    sizes: {d: [4, 8, 16]}
    minor_sizes: {t: [1, 2, 3]}
    kernel: [[t, r, s], [2, 2, 2], [3, 3, 3], [1, r, r], [d, h, v]]
    stride: [[1, 1, 1], [2, 2, 2], kernel, [1, 2, 3], [3, 1, 2]]
    dilations: [[1, 1, 1], [2, 1, 1], [1, 2, 2], [1, 1, 2]]
    padding:
      - [0, 0, 0, 0, 0, 0]
      - ["kernel[0] // 2", "kernel[0] // 2", "kernel[1] // 2", "kernel[1] // 2", "kernel[2] // 2", "kernel[2] // 2"]
      - ["kernel[0] // 2", 0, 0, "kernel[1] // 2", "kernel[2] - 1", 0]
      - [0, "kernel[0] - 1", "kernel[1] // 2", 0, 0, "kernel[2] // 2"]
    image:
      - ["d + (kernel[0] - 1) * dilations[0]", "h + (kernel[1] - 1) * dilations[1]", "v + (kernel[2] - 1) * dilations[2]"]
      - - "max(d, (kernel[0] - 1) * dilations[0] + 1 - sum(padding[:2]))"
        - "max(h, (kernel[1] - 1) * dilations[1] + 1 - sum(padding[2:4]))"
        - "max(v, (kernel[2] - 1) * dilations[2] + 1 - sum(padding[4:]))"

max_pool2d, max_pool2d_with_indices, max_pool3d:
  space:
    fill: [random, spike, negative, exact, ties, close, limits, flat, non_finite]
    work: prod(out) * prod(kernel) // 3 + 40 * prod(kernel)

avg_pool2d, l2_pool2d, avg_pool3d, adaptive_avg_pool2d:
  space:
    fill: [exact, sparse, positive, random, negative, spike, limits, tiny, large, non_finite]

avg_pool2d, l2_pool2d, avg_pool3d:
  space:
    work: prod(out) * prod(kernel) // 2 + 150 * prod(kernel)

max_pool2d_with_indices, max_unpool2d:
  space:
    indices.dtype: [int64, int32, uint32]

max_unpool2d:
  space:
    image: [h, v]
    kernel: [[2, 2], [r, s], [3, 3], [3, 2]]
    stride: [kernel, [2, 2], [1, 1], [2, 3]]
    padding: [[0, 0, 0, 0], ["kernel[0] // 2", 0, 0, "kernel[1] // 2"], [0, "(kernel[0] - 1) // 2", "(kernel[1] - 1) // 2", 0]]
    output_size: [["h * stride[0] + 1", "v * stride[1] + 1"], ["h * stride[0]", "v * stride[1] + 2"]]
    fill: [random, negative, special]

adaptive_avg_pool2d:
  space:
    image: [[h, v], [h * r, v * s]]
    output_size: [[r, s], [1, 1], [h, v], [7, 7], [h, 1], [2 * h + 1, s]]
    work: batch * channels * (output_size[0] * image[1] + output_size[1] * image[0]) + 100 * sum(output_size) + 2 * prod(x)

# Many libraries take these only if the output is quantized as the input is.
avg_pool2d, avg_pool3d, adaptive_avg_pool2d:
  space:
    chain:
      - {}
      - dtype: [qasymm8, qasymm8_signed]
        x.quantization: &alike {scale: 0.03125, zero_point: 90}
        out.quantization: *alike
