sets:
  stresses: [random, sparse, positive, negative]
  images: [[7, 9], [8, 8], [10, 7], [9, 13]]
  strides: [[1, 1], [2, 2], [1, 2], [3, 1], [2, 3]]
  conv_paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [2, 0, 1, 3], [1, 2, 0, 0], [0, 0, 2, 1]]
  pool_paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]]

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

max_pool2d, avg_pool2d:
  precommit:
    - &pool_sizes
      chain:
        - {channels: tails, image: [4, 5]}
        - {channels: {any: few}, image: [[3, tails], [edges, 3]]}
      kernel: {any: [[2, 2], [3, 3]]}
      stride: {any: [[1, 1], [2, 2]]}
      padding: [1, 1, 1, 1]
      layout: {any: layouts}
      dtype: float32
    - <<: *pool_sizes
      chain: [{channels: corners, image: [4, 5]}, {channels: 2, image: [[3, corners]]}]
      layout: layouts
      dtype: others
    - &pool_attributes
      samples: 12
      batch: {any: [1, 2]}
      channels: {any: few}
      image: {any: images}
      kernel: {any: [[2, 2], [3, 3], [2, 3], [4, 2], [5, 3]]}
      stride: {any: strides}
      padding: {any: pool_paddings}
      ceil_mode: either
      layout: layouts
      dtype: [float32, {any: others}]
      fill: [random, {any: [negative, exact]}]
    - {<<: *pool_attributes, samples: 1, fill: random, arrangement: strided}
    - {<<: *pool_attributes, samples: 1, ceil_mode: false, dtype: all, fill: random, arrangement: [padded, subtensor]}
    - chain: [{stride: strides}, {padding: pool_paddings}, {stride: [[2, 2], [3, 2]], ceil_mode: true}]
      product: &pool {batch: 2, channels: 3, image: [8, 11], kernel: [[3, 3], [2, 3]]}
      dtype: float32
    # With ceil_mode: a last window that overhangs, one that would start in the padding, and one past the input.
    - &overhangs
      zip:
        image: [[6, 6], [5, 5], [4, 4], [3, 7]]
        kernel: [[3, 3], [2, 2], [1, 1], [3, 3]]
        stride: [[2, 2], [2, 2], [2, 2], [3, 3]]
        padding: [[1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0], [2, 2, 1, 2]]
      channels: 3
      ceil_mode: true
      dtype: [float32, {any: others}]
      fill: [random, negative]
    - {batch: 2, channels: 35, image: [4, 5], kernel: [3, 3], padding: [1, 1, 1, 1], layout: {any: layouts},
       fill: [random, negative, limits, special]}
    - {channels: 19, image: [4, 5], kernel: [2, 2], layout: layouts, dtype: float32, fill: [random, non_finite]}
    - {zip: {image: [[7, 7], [1, 1], [64, 64]], kernel: [[7, 7], [1, 1], [64, 64]]}, channels: 19, layout: {any: layouts},
       fill: [exact, {any: [sparse, spike]}, positive]}
    - {zip: {batch: [0, 2], channels: [3, 0]}, image: [5, 6], kernel: [3, 2], stride: [2, 1], layout: layouts, dtype: float32}
    - {image: [[1, past_16_bits]], kernel: [1, 2], channels: 1, dtype: float32}
    - {zip: {batch: [0, 2], channels: [3, 0]}, image: [5, 6], kernel: [3, 2], stride: [2, 2], padding: [1, 0, 0, 1],
       ceil_mode: true, dtype: float32}
  nightly:
    - {<<: *pool_sizes, layout: layouts, dtype: all}
    - {<<: *pool_attributes, samples: 20, dtype: all, arrangement: twice}
    # ResNet-50, VGG-16, Inception-v3 and GoogLeNet.
    - zip:
        channels: [64, 2048, 128, 288, 192]
        image: [[112, 112], [7, 7], [112, 112], [35, 35], [56, 56]]
        kernel: [[3, 3], [7, 7], [2, 2], [3, 3], [3, 3]]
        stride: [[2, 2], [1, 1], [2, 2], [1, 1], [2, 2]]
        padding: [[1, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0]]
        ceil_mode: [false, false, false, false, true]
      layout: layouts
      dtype: [float32, {any: others}]

avg_pool2d:
  precommit:
    - {<<: *pool_attributes, samples: 8, count_include_pad: true, fill: random}
    - {<<: *overhangs, count_include_pad: true}
    - {<<: *pool, padding: pool_paddings, count_include_pad: true, dtype: float32}
  nightly:
    - {<<: *pool_attributes, samples: 20, count_include_pad: true, dtype: all}
