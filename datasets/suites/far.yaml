# Small tensors spread over more than 2^32 elements, for targets that declare `large_offsets`.
relu, exp, sigmoid, tanh, gelu, softmax, layer_norm, quantize:
  precommit:
    - &far {arrangement: far, dtype: all, x: [5, 19]}
    - {<<: *far, x: [19], dtype: [float32, {any: all}]}

dequantize:
  precommit:
    - {<<: *far, x: [[5, 19], [19]]}

add, mul:
  precommit:
    - {a: [5, 19], arrangement: far}
    - {a: [19], dtype: float32, arrangement: far}

matmul, gemm:
  precommit:
    - {m: 5, n: 19, k: 9, fill: exact, arrangement: far}
    - {zip: {m: [1, 1], n: [19, 19], k: [9, 1]}, dtype: float32, fill: exact, arrangement: far}

conv2d:
  precommit:
    - {batch: [1, 5], image: [4, 5], kernel: [3, 3], channels: 5, filters: 5, layout: layouts, fill: exact, arrangement: far}

max_pool2d, avg_pool2d:
  precommit:
    - {batch: [1, 5], image: [4, 5], kernel: [2, 2], channels: 5, layout: layouts, dtype: float32, arrangement: far}

reduce_sum, reduce_max:
  precommit:
    - {<<: *far, axes: [[0], [1]], dtype: float32}

argmax:
  precommit:
    - {<<: *far, axis: [0, 1], dtype: float32}

top_k:
  precommit:
    - {<<: *far, k: 3, axis: [0, 1], dtype: float32}

transpose:
  precommit:
    - {<<: *far, perm: [1, 0]}

concat:
  precommit:
    - {tensors: [[5, 19], [5, 19]], axis: [0, 1], dtype: float32, arrangement: far}

fill:
  precommit:
    - {shape: [5, 19], value: 1, arrangement: far}
