# Extents and combinations that libraries keep a path of their own for.
sets:
  ones_or_5: [1, 5]
  ones_or_19: [1, 19]
  ones_or_3: [1, 3]
  sizes_of_element: [uint8, bfloat16, float32, int64]

add, mul:
  precommit:
    # Every pattern of broadcasting up to rank 3. Small steps make a quantized multiplier larger than 1.
    - {a: [ones_or_5, ones_or_19], b: [ones_or_5, ones_or_19], dtype: float32}
    - {chain: [{a: [3, 5, 19], b: &some [ones_or_3, ones_or_5, ones_or_19]}, {a: *some, b: [3, 5, 19]}], dtype: float32}
    - {a: [5, 19], b: [[5, 19], [1, 19], [5, 1], []], dtype: [quantized, {any: other_float}], fill: exact}

matmul, gemm:
  precommit:
    - {zip: {m: [33001, 2], n: [2, 33001], k: [3, 3]}, dtype: float32, fill: exact}
    - {chain: [{m: 3, n: 5, k: octaves}], dtype: {any: others}, fill: exact}

matmul:
  precommit:
    - {batch_a: [1], m: 17, n: 17, k: 33001, dtype: float32, fill: exact}

conv2d:
  precommit:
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

max_pool2d, avg_pool2d:
  precommit:
    - {channels: 3, zip: {image: [[3, 21], [21, 3], [1, 6]], kernel: [[2, 11], [11, 2], [5, 5]],
                          padding: [[0, 0, 10, 9], [9, 10, 0, 0], [2, 2, 2, 2]]}, layout: {any: layouts}, dtype: [float32, {any: others}]}

softmax, layer_norm:
  precommit:
    - {x: [[2, octaves]], dtype: [float32, float64, float16], fill: [random, {any: [exact, spike]}], filter: "x[1] < 4000"}
    - {x: [[33001, 2], [1, 33001]], dtype: float32, fill: [random, sparse]}

reduce_sum, reduce_max:
  precommit:
    - {x: [[2, octaves]], axes: [1], dtype: [float32, {any: others}], fill: exact}
    - {zip: {x: [[33001, 1], [33001, 2], [1, 33001], [2, 33001]], axes: [[1], [1], [0], [0]]}, dtype: float32}
    - {x: [14, 8200], axes: [1], dtype: [float32, {any: other_float}], fill: [flat, exact]}

argmax:
  precommit:
    - {x: [[4, octaves]], axis: 1, dtype: [float32, {any: others}], fill: spike}
    - {zip: {x: [[33001, 1], [33001, 2], [1, 33001], [2, 33001]], axis: [1, 1, 0, 0]}, dtype: float32}
    - {x: [14, 8200], axis: 1, dtype: float32, fill: [flat, spike]}

top_k:
  precommit:
    - {x: [[4, octaves]], k: 3, dtype: {any: all}, fill: spike}
    - {x: [600, 9], k: 6, largest: either, dtype: float32, fill: [masked, flat, random]}

concat:
  precommit:
    # Past any table of arguments.
    - tensors: [[2], [1], [3], &t [1], *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t,
                *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t,
                *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, [2]]
      axis: 0
      dtype: sizes_of_element
