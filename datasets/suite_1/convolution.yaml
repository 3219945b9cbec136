sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  stresses: [random, sparse, positive, negative]
  images: [[7, 9], [8, 8], [10, 7], [9, 13]]
  strides: [[1, 1], [2, 2], [1, 2], [3, 1], [2, 3]]
  conv_paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [2, 0, 1, 3], [1, 2, 0, 0], [0, 0, 2, 1]]
  kernels: [[1, 1], [3, 3], [3, 3], [2, 3], [3, 1], [1, 4], [4, 2]]
  paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [2, 0, 1, 3], [1, 2, 0, 0], [0, 0, 2, 1]]
  gaps: [[1, 1], [1, 1], [2, 2], [1, 2], [2, 1]]
  curves: [sigmoid, tanh, gelu, silu, hard_swish]
  orientations: [columns, rows]

conv2d:
  precommit:
    - &sizes
      chain:
        - {channels: tails, filters: {any: few}, image: [4, 5], groups: 1}
        - {channels: {any: few}, filters: tails, image: [4, 5], groups: 1}
        - {channels: 1, filters: {any: [1, 1, 2]}, image: [4, 5], groups: tails}
        - {channels: {any: few}, filters: {any: few}, image: [[3, tails], [edges, 3]], groups: 1}
      kernel: {any: [[1, 1], [3, 3], [2, 3]]}
      padding: {any: [[1, 1, 1, 1], [1, 1, 2, 0]]}
      layout: layouts
      biased: {any: either}
      dtype: float32
      fill: exact
    - <<: *sizes
      chain:
        - {channels: corners, filters: {any: few}, image: [4, 5], groups: 1}
        - {channels: {any: few}, filters: corners, image: [4, 5], groups: 1}
        - {channels: 1, filters: 1, image: [4, 5], groups: corners}
        - {channels: {any: few}, filters: {any: few}, image: [[3, corners]], groups: 1}
      dtype: others
    - &attributes
      samples: 40
      batch: {any: [1, 2]}
      image: {any: images}
      kernel: {any: [[1, 1], [3, 3], [3, 3], [2, 3], [3, 1], [1, 4], [4, 2]]}
      channels: {any: [1, 1, 2, 3, 5]}
      filters: {any: [1, 2, 3, 5]}
      groups: {any: [1, 1, 2, 3]}
      stride: {any: strides}
      padding: {any: conv_paddings}
      dilation: {any: [[1, 1], [1, 1], [2, 2], [1, 2], [2, 1]]}
      biased: {any: either}
      layout: layouts
      dtype: [float32, {any: others}]
      fill: [exact, {any: stresses}]
    - {<<: *attributes, samples: 3, fill: exact, arrangement: strided}
    - {<<: *attributes, samples: 1, dtype: all, fill: exact, arrangement: [padded, subtensor]}
    - {<<: *attributes, samples: 8, dtype: quantized, w.dtype: qsymm8_per_channel}
    # One attribute at a time, for kernels that take no others.
    - chain: [{stride: strides}, {padding: conv_paddings}, {dilation: [[2, 2], [1, 3]]}, {groups: [2, 4]}, {batch: 3}]
      product: &plain {image: [9, 11], kernel: [3, 3], channels: 3, filters: 4}
      biased: either
      dtype: float32
      fill: [exact, random]
    - {<<: *plain, batch: 6, biased: either, padding: [1, 1, 1, 1], layout: {any: layouts}, fill: [exact, stresses, limits, special]}
    - {<<: *plain, batch: 2, dtype: float, fill: [exact, nan, inf]}
    # The paths that libraries keep for 1x1, 3x3 and depthwise layers, and for kernels that fill the image.
    - zip:
        image: [[8, 8], [14, 14], [12, 12], [5, 5], [15, 15], [3, 3], [1, 1]]
        kernel: [[1, 1], [3, 3], [3, 3], [5, 5], [7, 7], [3, 3], [1, 1]]
        channels: [64, 16, 1, 8, 3, 456, 4096]
        filters: [32, 16, 1, 24, 8, 19, 21]
        groups: [1, 1, 32, 1, 1, 1, 1]
      layout: layouts
      dtype: [float32, {any: others}]
      fill: [exact, sparse]
    - {image: [4, 4], kernel: [3, 3], channels: 456, filters: 9, fill: [exact, sparse, positive]}
    - {image: [1, 2], kernel: [3, 3], channels: 3, filters: 5, padding: [[1, 1, 1, 1], [4, 3, 0, 5]], biased: true, fill: exact}
    - {zip: {batch: [0, 1, 1], channels: [3, 0, 3], filters: [2, 2, 0]}, image: [5, 6], kernel: [3, 2], stride: [2, 1],
       biased: true, layout: layouts, dtype: [float32, {any: others}]}
    - {image: [[1, past_16_bits]], kernel: [1, 2], channels: 1, filters: 1, dtype: float32, fill: exact}
    - {zip: {batch: [0, 1, 1], channels: [1, 0, 3], filters: [2, 2, 0]}, image: [5, 6], kernel: [3, 2], groups: 2,
       padding: [1, 0, 2, 1], dilation: [1, 2], layout: layouts, dtype: float32}
    - &plain_convolution {image: [6, 7], kernel: [3, 2], channels: 3, filters: 5, biased: true, dtype: float32, fill: exact}
    # Equal sizes invite the wrong path.
    - {batch: 3, channels: 3, filters: 3, groups: [1, 3], image: [[3, 3], [5, 5]], kernel: [3, 3], padding: [[0, 0, 0, 0], [1, 1, 1, 1]],
       biased: true, layout: layouts, fill: exact, dtype: float32}
    - {batch: [1, 5], image: [4, 5], kernel: [3, 3], channels: 5, filters: 5, layout: layouts, fill: exact, arrangement: far}
    - x: [1, 4, 5, 6]
      w: [6, 4, 3, 3]
      bias: [6]
      invalid:
        - {w: [[6, 3, 3, 3], [6, 5, 3, 3], [6, 4, 6, 3], [6, 4, 3, 7], [6, 4, 3]]}
        - {x: [4, 5, 6]}
        - {bias: [[5], [7]]}
        - {groups: [0, 2]}
        - {groups: 4, w: [6, 1, 3, 3]}
        - {stride: [[0, 1], [1, -1]]}
        - {dilation: [[0, 1], [1, 3]]}
      dtype: [float32, {any: others}]
    - {batch: 2, image: [5, 6], kernel: [[3, 3], [1, 1]], channels: 3, filters: 4, fill: exact, dtype: [float32, {any: others}],
       arrangement: orders}
    # Pointwise and depthwise with groups; an output smaller than its padding; kernels and padding wider than a vector.
    - zip:
        image: [[5, 6], [1, 6], [5, 1], [3, 21], [21, 3]]
        kernel: [[1, 1], [5, 5], [5, 5], [2, 11], [11, 2]]
        padding: [[0, 0, 0, 0], [2, 2, 2, 2], [2, 2, 2, 2], [0, 0, 10, 9], [9, 10, 0, 0]]
        channels: [4, 1, 1, 2, 2]
        groups: [3, 8, 8, 1, 1]
        filters: [3, 1, 1, 3, 3]
      layout: {any: layouts}
      fill: exact
  nightly:
    - {<<: *sizes, dtype: all, fill: [exact, {any: stresses}]}
    - {<<: *attributes, samples: 100, dtype: all, arrangement: twice}
    - {<<: *attributes, samples: 60, dtype: quantized, w.dtype: qsymm8_per_channel}
    # ResNet-50, MobileNetV2, DeepLab and ViT-B.
    - zip:
        image: [[224, 224], [56, 56], [56, 56], [28, 28], [7, 7], [112, 112], [14, 14], [33, 33], [64, 64]]
        kernel: [[7, 7], [3, 3], [1, 1], [3, 3], [3, 3], [3, 3], [3, 3], [3, 3], [16, 16]]
        channels: [3, 64, 64, 128, 512, 1, 1, 64, 3]
        filters: [64, 64, 256, 128, 512, 1, 1, 64, 768]
        groups: [1, 1, 1, 1, 1, 96, 576, 1, 1]
        stride: [[2, 2], [1, 1], [1, 1], [2, 2], [1, 1], [2, 2], [1, 1], [1, 1], [16, 16]]
        padding: [[3, 3, 3, 3], [1, 1, 1, 1], [0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1],
                  [6, 6, 6, 6], [0, 0, 0, 0]]
        dilation: [[1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [1, 1], [6, 6], [1, 1]]
      biased: true
      layout: {any: layouts}
      dtype: [float32, {any: others}]
      fill: [exact, sparse]

conv2d, conv_transpose2d:
  precommit:
    - <<: *plain_convolution
      product: &clamps {chain: [{activation: relu}, {activation: clip, activation_args: [[0, 6], [-0.5, 0.75]]}]}
      dtype: [float32, {any: other_float}, quantized]
      fill: random
    - <<: *plain_convolution
      product: &curves {chain: [{activation: curves}, {activation: leaky_relu, activation_args: [0.1]}]}
      dtype: [float32, float16]
      fill: random
    - {<<: *plain_convolution, invalid: [{activation: clip}, {activation: relu, activation_args: [1]}]}
    - {<<: *plain_convolution, dtype: qasymm8, invalid: {activation: tanh}}
  nightly:
    - {<<: *plain_convolution, product: *clamps, layout: layouts, dtype: all, fill: [random, exact, special]}
    - {<<: *plain_convolution, product: *curves, layout: layouts, dtype: float, fill: [random, positive]}

conv1d:
  precommit:
    - &line {image: [19], kernel: [3], channels: 3, filters: 5, biased: true, fill: [exact, random]}
    - chain: [{image: [[corners]], channels: 3, filters: 2}, {image: [5], channels: corners, filters: {any: corners}}]
      kernel: [3]
      padding: [2, 0]
      layout: {any: layouts}
      dtype: float32
      fill: exact
    - &line_attributes
      samples: 12
      batch: {any: [1, 2]}
      image: {any: [[13], [16], [35]]}
      kernel: {any: [[1], [2], [3], [4]]}
      channels: {any: [1, 2, 5]}
      filters: {any: [1, 2, 3]}
      groups: {any: [1, 2, 3]}
      stride: {any: [[1], [2], [3]]}
      padding: {any: [[0, 0], [1, 1], [3, 0], [1, 2]]}
      dilation: {any: [[1], [2], [3]]}
      biased: {any: either}
      layout: {any: layouts}
      dtype: float32
      fill: [exact, {any: stresses}]
    - {<<: *line_attributes, samples: 1, fill: exact, arrangement: some_strides}
    - {<<: *line, dtype: quantized, w.dtype: qsymm8_per_channel, layout: layouts, fill: random}
    - {<<: *line, product: *clamps, dtype: [float32, qasymm8], fill: random}
    - {<<: *line, channels: 700, dtype: float32, fill: [exact, sparse]}
    - {<<: *line, batch: [0, 6], dtype: float32, fill: [exact, special]}
    - {x: [1, 4, 6], w: [6, 4, 3], bias: [6], dtype: float32,
       invalid: [{w: [[6, 3, 3], [6, 4, 7], [6, 4, 3, 1]]}, {bias: [5]}, {groups: [0, 2]}, {stride: [0]}, {padding: [-1, 0]}]}
  nightly:
    - {<<: *line_attributes, samples: 20, dtype: all, arrangement: {any: arrangements}}
    - {<<: *line, product: *curves, dtype: float, fill: random}
    # Whisper, and Mamba's causal convolution.
    - {zip: {channels: [80, 1], filters: [384, 1], groups: [1, 1536], kernel: [[3], [4]], padding: [[1, 1], [3, 0]]},
       image: [500], biased: true, dtype: [float32, {any: others}], fill: [exact, sparse]}

conv3d:
  precommit:
    - &volume {image: [4, 5, 6], kernel: [2, 3, 2], channels: 3, filters: 5, biased: true, fill: [exact, random]}
    - chain: [{image: [[2, 3, corners]], channels: 3, filters: 2}, {image: [2, 3, 3], channels: corners, filters: {any: corners}}]
      kernel: [2, 2, 2]
      padding: [0, 1, 1, 0, 1, 1]
      layout: {any: layouts}
      dtype: float32
      fill: exact
    - &volume_attributes
      samples: 12
      batch: {any: [1, 2]}
      image: {any: [[5, 5, 5], [5, 6, 7], [7, 5, 6]]}
      kernel: {any: [[1, 1, 1], [3, 3, 3], [1, 2, 3], [3, 1, 2]]}
      channels: {any: [1, 2, 3]}
      filters: {any: [1, 2, 3]}
      groups: {any: [1, 2]}
      stride: {any: [[1, 1, 1], [2, 2, 2], [1, 2, 3], [2, 1, 1]]}
      padding: {any: [[0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], [2, 0, 0, 1, 1, 2], [0, 1, 2, 0, 0, 0]]}
      dilation: {any: [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]]}
      biased: {any: either}
      layout: {any: layouts}
      dtype: float32
      fill: [exact, {any: stresses}]
    - {<<: *volume_attributes, samples: 1, fill: exact, arrangement: some_strides}
    - {<<: *volume, dtype: quantized, w.dtype: qsymm8_per_channel, layout: layouts, fill: random}
    - {<<: *volume, product: *clamps, dtype: [float32, qasymm8], fill: random}
    - {<<: *volume, batch: [0, 6], dtype: float32, fill: [exact, special]}
    - {x: [1, 4, 3, 4, 5], w: [6, 4, 2, 2, 2], bias: [6], dtype: float32,
       invalid: [{w: [[6, 3, 2, 2, 2], [6, 4, 4, 2, 2], [6, 4, 2, 2]]}, {bias: [5]}, {groups: [0, 2]}, {stride: [1, 0, 1]}]}
  nightly:
    - {<<: *volume_attributes, samples: 20, dtype: all, arrangement: {any: arrangements}}
    - {<<: *volume, product: *curves, dtype: float, fill: random}
    - {image: [8, 14, 14], kernel: [3, 3, 3], channels: 64, filters: 32, padding: [1, 1, 1, 1, 1, 1], layout: layouts,
       dtype: [float32, {any: others}], fill: [exact, sparse]}

depthwise_conv2d:
  precommit:
    - &depthwise {image: [6, 7], kernel: [3, 3], channels: 5, multiplier: 2, biased: true, fill: [exact, random]}
    - &depthwise_sizes
      chain: [{channels: edges, image: [4, 5], layout: NHWC}, {channels: 2, image: [[3, corners]]}]
      kernel: [3, 3]
      padding: [1, 1, 1, 1]
      dtype: float32
      fill: exact
    - &depthwise_attributes
      samples: 14
      batch: {any: [1, 2]}
      image: {any: images}
      kernel: {any: kernels}
      channels: {any: [1, 2, 3, 8]}
      multiplier: {any: [1, 2, 3]}
      stride: {any: strides}
      padding: {any: paddings}
      dilation: {any: gaps}
      biased: {any: either}
      layout: {any: layouts}
      dtype: float32
      fill: [exact, {any: stresses}]
    - {<<: *depthwise_attributes, samples: 1, fill: exact, arrangement: some_strides}
    - &depthwise_scales {<<: *depthwise, dtype: quantized, w.dtype: qsymm8_per_channel, fill: random,
                         zip: {layout: layouts, w.channel_axis: [0, 3]}}
    - {<<: *depthwise, product: *clamps, dtype: [float32, qasymm8], fill: random}
    - {<<: *depthwise, product: *curves, dtype: float32, fill: random}
    - {<<: *depthwise, batch: [0, 6], dtype: float32, fill: [exact, special]}
    - {x: [1, 4, 5, 6], w: [8, 1, 3, 3], bias: [8], dtype: float32,
       invalid: [{w: [[8, 2, 3, 3], [8, 1, 6, 3], [8, 1, 3]]}, {x: [[1, 3, 5, 6], [1, 0, 5, 6]]}, {bias: [4]}, {stride: [0, 1]}]}
  nightly:
    - {<<: *depthwise_sizes, dtype: all}
    - {<<: *depthwise_attributes, samples: 20, dtype: all, arrangement: {any: arrangements}}
    - {<<: *depthwise_scales, product: *clamps, channels: corners}
    - {<<: *depthwise, product: *curves, dtype: float, fill: random}
    # MobileNetV2, EfficientNet and ConvNeXt.
    - {zip: {channels: [96, 240, 384], image: [[56, 56], [28, 28], [14, 14]], kernel: [[3, 3], [5, 5], [7, 7]]},
       padding: [1, 2, 1, 2], layout: layouts, biased: true, dtype: [float32, {any: others}], fill: [exact, sparse]}

conv_transpose2d:
  precommit:
    - {<<: *plain_convolution, stride: [2, 2], dtype: all, fill: [exact, random]}
    - chain: [{image: [[2, corners]], channels: 3, filters: 2}, {image: [2, 3], channels: corners, filters: {any: corners}}]
      kernel: [2, 2]
      stride: [2, 2]
      layout: {any: layouts}
      dtype: float32
      fill: exact
    - &transposed
      samples: 14
      batch: {any: [1, 2]}
      image: {any: [[4, 5], [5, 5], [6, 5]]}
      kernel: {any: kernels}
      channels: {any: [1, 2, 3]}
      filters: {any: [1, 2, 3]}
      groups: {any: [1, 1, 2, 3]}
      stride: {any: strides}
      padding: {any: paddings}
      dilation: {any: gaps}
      biased: {any: either}
      layout: {any: layouts}
      dtype: float32
      fill: [exact, {any: stresses}]
    - {<<: *plain_convolution, stride: [3, 2], output_padding: [[2, 0], [1, 1]], padding: [[0, 0, 0, 0], [1, 2, 0, 1]]}
    - {<<: *transposed, samples: 1, fill: exact, arrangement: some_strides}
    - {<<: *plain_convolution, stride: [2, 2], dtype: quantized, w.dtype: qsymm8_per_channel, fill: random,
       zip: {layout: layouts, w.channel_axis: [1, 0]}}
    - {<<: *plain_convolution, batch: [0, 4], fill: [exact, nan]}
    - {x: [1, 4, 3, 3], w: [4, 3, 2, 2], bias: [3], dtype: float32,
       invalid: [{w: [[3, 3, 2, 2], [4, 3, 2]]}, {bias: [4]}, {groups: [0, 3]}, {stride: [0, 1]}, {output_padding: [[1, 0], [0, -1]]},
                 {padding: [[2, 2, 0, 0], [0, 0, -1, 0]]}]}
  nightly:
    - {<<: *transposed, samples: 20, dtype: all, arrangement: {any: arrangements}}
    - {<<: *transposed, samples: 6, stride: [2, 3], output_padding: [[1, 0], [1, 2]]}
    # U-Net and DCGAN.
    - {zip: {kernel: [[2, 2], [4, 4]], padding: [[0, 0, 0, 0], [1, 1, 1, 1]]}, image: [16, 16], channels: 128, filters: 64,
       stride: [2, 2], layout: layouts, dtype: [float32, {any: others}], fill: [exact, sparse]}

im2col, col2im:
  precommit:
    - &patches {image: [5, 6], kernel: [3, 2], channels: 3, padding: [1, 0, 1, 1], fill: [exact, random]}
    - &patch_attributes
      samples: 16
      batch: {any: [1, 2]}
      image: {any: images}
      kernel: {any: kernels}
      channels: {any: [1, 2, 3]}
      stride: {any: strides}
      padding: {any: paddings}
      dilation: {any: gaps}
      layout: {any: layouts}
      patches: {any: orientations}
      dtype: float32
    - {<<: *patch_attributes, samples: 1, arrangement: some_strides}
    - {chain: [{image: [[2, corners]], channels: 2}, {image: [2, 3], channels: [0, corners]}], kernel: [1, 1], patches: rows, dtype: float32}
    - {<<: *patches, batch: [0, 2], dtype: float32, fill: [exact, special]}
  nightly:
    - {<<: *patch_attributes, samples: 20, dtype: all, arrangement: {any: arrangements}}
    - {image: [56, 56], kernel: [3, 3], channels: 32, padding: [1, 1, 1, 1], layout: layouts, dtype: [float32, {any: others}]}

im2col:
  precommit:
    - {<<: *patches, append_one: true, patches: orientations, dtype: [float32, float16], fill: random}
    - {x: [1, 3, 5, 6], kernel: [2, 2], dtype: float32,
       invalid: [{kernel: [[6, 2], [0, 2]]}, {stride: [0, 1]}, {dilation: [1, 6]}, {padding: [0, -1, 0, 0]}, {x: [3, 5, 6]}]}

col2im:
  precommit:
    - {x: [1, 8, 6], image: [3, 4], kernel: [2, 2], dtype: float32,
       invalid: [{x: [[1, 7, 6], [1, 8, 5], [8, 6]]}, {image: [4, 4]}, {stride: [0, 1]}, {kernel: [4, 2]}]}

fuse_batch_norm:
  precommit:
    - &fused {w: [19, 3, 2, 2], biased: true, affine: true, fill: [random, positive]}
    - {<<: *fused, biased: either, affine: either, epsilon: [1e-5, 0.01], dtype: float32, fill: random}
    - {w: [19, 2, 2, 2], chain: [{scale: [19]}, {offset: [19]}], dtype: float32}
    - {w: [[corners, 2, 1, 3], [5, corners]], affine: true, dtype: float32}
    - {w: [[1, 3, 3, 19], [4, 4, 4, 4]], axis: [1, 3, -1], biased: true, affine: true, dtype: float32}
    - {w: [[7], [0, 3], [2, 2, 3, 2, 2]], dtype: float32}
    - {<<: *fused, dtype: float32, fill: random, arrangement: some_strides}
    - {w: [4, 3], mean: [4], variance: [4], dtype: float32,
       invalid: [{mean: [3]}, {variance: [1]}, {bias: [3]}, {scale: [4, 1]}, {axis: [1, 2]}, {epsilon: -1}]}
  nightly:
    - {w: [[edges, 3, 3, 3]], biased: {any: either}, affine: {any: either}, fill: [random, tiny], arrangement: {any: arrangements}}
    - {<<: *fused, w: [512, 256, 3, 3], fill: random}
