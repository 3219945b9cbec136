# Tensors past 2^31 elements, where a signed 32-bit index overflows, and bytes past 2^32, where an unsigned one does.
# Sizes are odd, so that an index that wraps lands on other values. A case takes up to 9 GB.
sets:
  signed: 2147483648
  unsigned: 4294967296

relu, exp, gelu, softmax, layer_norm, rms_norm:
  precommit:
    - {x: [257, 509], dtype: float16, repeat_past: signed}

relu, abs, bitwise_not, copy:
  precommit:
    - {x: [257, 509], dtype: int8, repeat_past: unsigned}

add, mul, maximum, greater:
  precommit:
    - {a: [257, 509], dtype: int8, repeat_past: signed}
    - {a: [257, 509], b: [509], dtype: float16, repeat_past: signed}

cast:
  precommit:
    - {x: [257, 509], dtype: int8, out.dtype: float16, repeat_past: signed}

reduce_sum, reduce_max:
  precommit:
    - {x: [257, 509], axes: [1], dtype: float16, repeat_past: signed}

argmax:
  precommit:
    - {x: [257, 509], axis: 1, dtype: float16, repeat_past: signed}

transpose:
  precommit:
    - {x: [3, 131, 257], perm: [0, 2, 1], dtype: int8, repeat_past: unsigned}

matmul:
  precommit:
    - {a: [1021, 67], b: [67, 3], dtype: float16, repeat_past: signed}

conv2d:
  precommit:
    - {x: [3, 5, 67, 131], w: [2, 5, 2, 2], stride: [2, 2], dtype: float16, repeat_past: signed}

max_pool2d, avg_pool2d:
  precommit:
    - {x: [3, 5, 67, 131], kernel: [2, 2], stride: [2, 2], dtype: float16, repeat_past: signed}
