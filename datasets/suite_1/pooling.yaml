sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  images: [[7, 9], [8, 8], [10, 7], [9, 13]]
  kernels: [[2, 2], [3, 3], [2, 3], [4, 2]]
  strides: [[1, 1], [2, 2], [1, 2], [3, 1], [2, 3]]
  paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]]
  indexings: [tensor, image, plane, column_major]
  pool_paddings: [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]]

max_pool2d, avg_pool2d, l2_pool2d, max_pool2d_with_indices:
  precommit:
    - &windows
      samples: 8
      batch: {any: [1, 2]}
      channels: {any: few}
      image: {any: images}
      kernel: {any: kernels}
      stride: {any: strides}
      padding: {any: paddings}
      dilations: {any: [[2, 2], [1, 2], [2, 1]]}
      ceil_mode: {any: either}
      layout: {any: layouts}
      dtype: float32
    - {x: [1, 3, 5, 6], kernel: [2, 2], invalid: {dilations: [[0, 1], [5, 1]]}, dtype: float32}
  nightly:
    - {<<: *windows, dtype: all, arrangement: {any: arrangements}}

l2_pool2d, max_pool2d_with_indices:
  precommit:
    - &plain {batch: 2, channels: 5, image: [6, 7], kernel: [3, 2], padding: [1, 0, 1, 1], fill: [random, negative]}
    - {<<: *windows, dilations: [1, 1]}
    - {<<: *windows, samples: 1, dilations: [1, 1], arrangement: some_strides}
    - &sizes
      chain: [{channels: corners, image: [4, 5], layout: NHWC}, {channels: 2, image: [[3, corners]]}]
      kernel: [2, 2]
      stride: [2, 2]
      padding: [0, 1, 0, 1]
      dtype: float32
    - {<<: *plain, batch: [0, 2], channels: 19, dtype: float32, fill: [exact, special]}
    - {channels: 19, image: [7, 7], kernel: [7, 7], layout: layouts, dtype: float32, fill: [random, spike]}
    - {x: [1, 3, 5, 6], kernel: [2, 2], invalid: [{kernel: [[6, 2], [0, 2]]}, {stride: [0, 1]}, {x: [[1, 3, 0, 6], [5, 6]]}], dtype: float32}
  nightly:
    - {<<: *windows, samples: 12, dilations: [1, 1], dtype: all}
    - {<<: *sizes, dtype: all}
    - {channels: 64, image: [56, 56], kernel: [3, 3], stride: [2, 2], layout: layouts, dtype: [float32, {any: others}]}

l2_pool2d:
  precommit:
    - {<<: *plain, divisor: [cells, padded_cells], stride: [2, 3], ceil_mode: either, dtype: [float32, {any: others}], fill: random}
    - {<<: *plain, dtype: float16, fill: [tiny, large]}
  nightly:
    - {<<: *windows, divisor: [cells, padded_cells], dilations: [1, 1], dtype: all}

max_pool2d_with_indices:
  precommit:
    - {<<: *plain, indexing: indexings, layout: layouts, indices.dtype: {any: [int64, int32, uint32]}, dtype: float32, fill: exact}

max_pool3d, avg_pool3d:
  precommit:
    - &volume {channels: 5, image: [4, 5, 6], kernel: [2, 3, 2], padding: [1, 0, 1, 1, 0, 1], fill: [random, negative]}
    - &volumes
      samples: 16
      batch: {any: [1, 2]}
      channels: {any: few}
      image: {any: [[5, 5, 5], [5, 6, 7], [7, 5, 6]]}
      kernel: {any: [[2, 2, 2], [3, 3, 3], [2, 2, 3], [3, 2, 2]]}
      stride: {any: [[1, 1, 1], [2, 2, 2], [1, 2, 3], [3, 1, 2]]}
      padding: {any: [[0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], [1, 0, 0, 1, 1, 0], [0, 1, 1, 0, 0, 0]]}
      dilations: {any: [[1, 1, 1], [1, 1, 1], [2, 1, 1], [1, 2, 2]]}
      ceil_mode: {any: either}
      layout: {any: layouts}
      dtype: float32
    - {<<: *volumes, samples: 1, arrangement: some_strides}
    - {chain: [{channels: corners, image: [2, 3, 3], layout: NHWC}, {channels: 2, image: [[2, 3, corners]]}], kernel: [2, 2, 1], dtype: float32}
    - {<<: *volume, batch: [0, 2], channels: 19, dtype: float32, fill: [exact, special]}
    - {channels: 19, image: [3, 4, 5], kernel: [3, 4, 5], layout: layouts, dtype: float32, fill: [exact, spike]}
    - {x: [1, 3, 4, 5, 6], kernel: [2, 2, 2], dtype: float32,
       invalid: [{kernel: [[5, 2, 2], [2, 0, 2]]}, {stride: [1, 1, 0]}, {x: [[1, 3, 0, 5, 6], [3, 4, 5, 6]]}]}
  nightly:
    - {<<: *volumes, samples: 25, dtype: all, arrangement: {any: arrangements}}
    - {channels: 32, image: [8, 28, 28], kernel: [3, 3, 3], stride: [2, 2, 2], layout: layouts, dtype: [float32, {any: others}]}

avg_pool3d:
  precommit:
    - {<<: *volumes, samples: 6, count_include_pad: true}
  nightly:
    - {<<: *volumes, samples: 8, count_include_pad: true, dtype: all}

max_unpool2d:
  precommit:
    - &unpool {batch: 2, channels: 3, image: [3, 5], kernel: [2, 2], stride: [2, 2]}
    - &numberings {<<: *unpool, indexing: indexings, layout: layouts, indices.dtype: {any: [int64, int32, uint32]}, dtype: float32}
    - {<<: *unpool, kernel: [3, 2], stride: [[2, 3], [1, 1]], padding: [[0, 0, 0, 0], [1, 0, 0, 1]], dtype: float32}
    - {<<: *unpool, output_size: [[7, 11], [6, 11]], dtype: float32, fill: [random, special]}
    - {<<: *unpool, channels: [0, corners], layout: {any: layouts}, dtype: float32}
    - {<<: *unpool, dtype: float32, arrangement: some_strides}
    - {x: [1, 2, 3, 3], indices: [1, 2, 3, 3], kernel: [2, 2], dtype: float32,
       invalid: [{indices: [1, 2, 3, 2]}, {kernel: [0, 2]}, {stride: [1, 0]}, {output_size: [4]}, {padding: [-1, 0, 0, 0]}]}
  nightly:
    - {<<: *numberings, image: {any: images}, dtype: all, arrangement: twice}
    - {<<: *unpool, channels: 64, image: [45, 60], layout: layouts, dtype: [float32, {any: others}]}

adaptive_avg_pool2d:
  precommit:
    - &adaptive {batch: 2, channels: 5, image: [7, 10], output_size: [3, 4], fill: [exact, random]}
    - {<<: *adaptive, output_size: [[1, 1], [7, 10], [7, 5], [2, 1], [9, 13]], layout: layouts, dtype: float32, fill: random}
    - {chain: [{channels: corners, image: [4, 4], layout: NHWC}, {channels: 2, image: [[3, corners]]}], output_size: [2, 2], dtype: float32}
    - {channels: 19, image: [32, 64], output_size: [1, 1], dtype: [float32, float16], fill: [exact, sparse, positive]}
    - {<<: *adaptive, batch: [0, 3], dtype: float32, fill: [exact, special]}
    - {<<: *adaptive, dtype: float32, fill: random, arrangement: some_strides}
    - {x: [1, 3, 5, 6], output_size: [2, 2], invalid: [{output_size: [[0, 2], [2, -1]]}, {x: [[1, 3, 0, 6], [5, 6]]}], dtype: float32}
  nightly:
    - {samples: 30, channels: {any: edges}, image: {any: images}, output_size: [{any: small}, {any: small}], layout: {any: layouts},
       arrangement: {any: arrangements}}
    - {channels: 512, image: [[7, 7], [30, 30]], output_size: [[1, 1], [6, 6]], layout: layouts, dtype: [float32, {any: others}]}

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
    # One window, or a window of the image's size, that is still no global pool.
    - zip:
        image: [[3, 3], [4, 4], [4, 4], [2, 2], [4, 6], [4, 4]]
        kernel: [[2, 2], [3, 3], [4, 4], [3, 3], [4, 4], [1, 1]]
        stride: [[2, 2], [4, 4], [1, 1], [3, 3], [1, 1], [2, 2]]
        padding: [[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1], [1, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]]
      batch: 4
      channels: 4
      layout: layouts
      dtype: float32
    - {batch: [1, 5], image: [4, 5], kernel: [2, 2], channels: 5, layout: layouts, dtype: float32, arrangement: far}
    - x: [1, 3, 5, 6]
      kernel: [2, 2]
      invalid: [{kernel: [[6, 2], [2, 7], [0, 2]]}, {stride: [[0, 1], [1, -1]]}, {x: [[1, 3, 0, 6], [5, 6]]}]
      dtype: [float32, {any: others}]
    - {batch: 2, channels: 3, image: [5, 6], kernel: [2, 2], dtype: [float32, {any: others}], arrangement: orders}
    # Libraries have paths for these.
    - {channels: 3, zip: {image: [[3, 21], [21, 3], [1, 6]], kernel: [[2, 11], [11, 2], [5, 5]],
                          padding: [[0, 0, 10, 9], [9, 10, 0, 0], [2, 2, 2, 2]]}, layout: {any: layouts}, dtype: [float32, {any: others}]}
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
    - {<<: *windows, samples: 4, count_include_pad: true}
    - {<<: *pool_attributes, samples: 8, count_include_pad: true, fill: random}
    - {<<: *overhangs, count_include_pad: true}
    - {<<: *pool, padding: pool_paddings, count_include_pad: true, dtype: float32}
  nightly:
    - {<<: *pool_attributes, samples: 20, count_include_pad: true, dtype: all}
