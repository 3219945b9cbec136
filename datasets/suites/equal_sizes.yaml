# Sizes that are equal by chance. Distinct ones show a swapped axis; equal ones let a kernel take the wrong path.
add, mul:
  precommit:
    - zip:
        a: [[4, 1], [1, 4], [4, 4], [4, 4], [4, 1, 4], [4, 4, 4], [4], [2, 1, 6]]
        b: [[1, 4], [4, 1], [4], [4, 1], [4, 4], [4, 1, 1], [4, 1], [1, 2, 6]]
      dtype: &few [float32, {any: others}]

matmul:
  precommit:
    - {zip: {batch_a: [[3, 3], [3], [3, 1], [3], []], batch_b: [[3], [3, 3], [3], [3, 1], [3]]}, m: 3, n: 3, k: 3, fill: exact, dtype: *few}

gemm:
  precommit:
    - {m: 8, n: 8, k: 8, addend: [full, row, column], transpose_a: either, transpose_b: either, fill: exact, dtype: float32}

conv2d:
  precommit:
    - {batch: 3, channels: 3, filters: 3, groups: [1, 3], image: [[3, 3], [5, 5]], kernel: [3, 3], padding: [[0, 0, 0, 0], [1, 1, 1, 1]],
       biased: true, layout: layouts, fill: exact, dtype: float32}

max_pool2d, avg_pool2d:
  precommit:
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

softmax, argmax:
  precommit:
    - &cube {x: [4, 4, 4], axis: [0, 1, 2], dtype: float32}

top_k:
  precommit:
    - {<<: *cube, k: [2, 4]}

reduce_sum, reduce_max:
  precommit:
    - {x: [4, 4, 4], axes: [[0], [1], [2], [0, 1], [0, 2], [1, 2]], dtype: float32}

layer_norm:
  precommit:
    - {x: [[4, 4], [4, 4, 4]], dtype: float32}

concat:
  precommit:
    - {tensors: [[4, 4, 4], [4, 4, 4], [4, 4, 4]], axis: [0, 1, 2], dtype: float32}

quantize:
  precommit:
    - {x: [4, 4, 4], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 2], dtype: float32}

dequantize:
  precommit:
    - {x: [4, 4, 4], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 2]}
