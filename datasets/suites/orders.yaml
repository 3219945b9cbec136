# Each order of the axes in memory, where the orders differ: from rank 3, and with axes of size 1, whose strides say nothing.
sets:
  blocks_of_4: [[2, 3, 5, 7], [5, 1, 3, 4], [3, 4, 1, 1]]

relu, sigmoid, gelu, softmax, layer_norm:
  precommit:
    - &ordered {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}

add, mul:
  precommit:
    - {a: [2, 3, 5, 7], b: [[2, 3, 5, 7], [3, 1, 1]], dtype: float32, a.arrangement: orders, out.arrangement: [contiguous, channels_last]}

matmul:
  precommit:
    - {batch_a: [3], batch_b: [3], m: 4, n: 5, k: 6, fill: exact, chain: [{arrangement: orders}, {out.arrangement: column_major}]}

conv2d:
  precommit:
    - {batch: 2, image: [5, 6], kernel: [[3, 3], [1, 1]], channels: 3, filters: 4, fill: exact, dtype: [float32, {any: others}],
       arrangement: orders}

max_pool2d, avg_pool2d:
  precommit:
    - {batch: 2, channels: 3, image: [5, 6], kernel: [2, 2], dtype: [float32, {any: others}], arrangement: orders}

reduce_sum, reduce_max:
  precommit:
    - {<<: *ordered, axes: [[0, 1], [1], [2, 3]]}

argmax:
  precommit:
    - {<<: *ordered, axis: [1, 3]}

quantize:
  precommit:
    - {x: [2, 3, 5, 7], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 3], dtype: float32, arrangement: orders}

dequantize:
  precommit:
    - {x: [2, 3, 5, 7], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 3], arrangement: orders}

transpose:
  precommit:
    - {<<: *ordered, perm: [0, 2, 3, 1]}
