# Calls that a target which declares `validates` must refuse. Each is a valid call with the changes under `invalid`.
add, mul:
  precommit:
    - {a: [3, 4], b: [3, 4], invalid: [{b: [[3, 5], [2, 4], [3]]}, {a: [[4, 3], [3, 0]]}], dtype: &few [float32, {any: others}]}

matmul:
  precommit:
    - {a: [2, 3, 4], b: [2, 4, 5], invalid: [{b: [[2, 3, 5], [2, 5, 5], [3, 4, 5]]}, {a: [[2, 3, 5], []]}], dtype: *few}

gemm:
  precommit:
    - a: [3, 4]
      b: [4, 5]
      c: [3, 5]
      invalid: [{b: [[3, 5], [5, 5], [2, 4, 5]]}, {c: [[3, 4], [3], [2, 3, 5]]}, {transpose_a: true}, {transpose_b: true}]
      dtype: *few

conv2d:
  precommit:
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
      dtype: *few

max_pool2d, avg_pool2d:
  precommit:
    - x: [1, 3, 5, 6]
      kernel: [2, 2]
      invalid: [{kernel: [[6, 2], [2, 7], [0, 2]]}, {stride: [[0, 1], [1, -1]]}, {x: [[1, 3, 0, 6], [5, 6]]}]
      dtype: *few

softmax, argmax:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: *few}

layer_norm:
  precommit:
    - {x: [3, 4], invalid: [{scale: [[3], [5]]}, {bias: [[3], [5]]}, {x: [3, 0]}], dtype: *few}

reduce_sum, reduce_max:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [0, 2], [1, 1]]}, dtype: *few}

reduce_max:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {x: [3, 0]}, dtype: *few}

top_k:
  precommit:
    - {x: [3, 4], k: 2, invalid: [{k: [5, -1]}, {axis: [2, -3]}], dtype: *few}

transpose:
  precommit:
    - {x: [3, 3, 3], perm: [2, 0, 1], invalid: {perm: [[0, 0, 1], [3, 0, 1], [1, 0], [0, 1, 2, 3]]}, dtype: *few}

concat:
  precommit:
    - tensors: [[2, 3], [2, 4]]
      axis: 1
      invalid: [{axis: [0, 2, -3]}, {tensors: [[[2, 3], [3, 4]], [[2, 3], [2, 4, 1]]]}]
      dtype: *few

fill:
  precommit:
    - {shape: [3, 4], value: 1, invalid: {shape: [3, -4]}, dtype: *few}
