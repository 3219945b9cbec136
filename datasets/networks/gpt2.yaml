# The distinct layers of gpt2.onnx, for input_ids [1, 64], attention_mask [1, 64].
add:
  nightly:
    - {a: [1, 64, 768], b: [1, 64, 768], dtype: float32}
    - {a: [1, 1, 1, 64], b: [1, 1, 1, 1], dtype: int64}
    - {a: [1, 12, 64, 64], b: [1, 1, 64, 64], dtype: float32}
    - {a: [1, 64, 3072], b: [1, 64, 3072], dtype: float32}
    - {a: [1, 64, 3072], b: [], dtype: float32}
broadcast_to:
  nightly:
    - {x: [1, 1, 64, 64], shape: [1, 1, 64, 64], dtype: bool}
cast:
  nightly:
    - {x: [1, 64, 768], dtype: float32}
    - {x: [1, 64], dtype: int64, out.dtype: bool}
    - {x: [1, 1, 64, 64], dtype: bool}
    - {x: [1, 1, 1, 64], dtype: bool}
    - {x: [1, 12, 64, 64], dtype: float32}
concat:
  nightly:
    - {tensors: [[4]], axis: 0, dtype: int64}
copy:
  nightly:
    - {x: [768], dtype: float32}
equal:
  nightly:
    - {a: [4], b: [4], dtype: int64}
fill:
  nightly:
    - {shape: [], value: true, dtype: bool}
    - {shape: [4], value: 1, dtype: int64}
flatten:
  nightly:
    - {x: [1, 64], axis: 2, dtype: bool}
fully_connected:
  nightly:
    - {x: [64, 768], w: [768, 2304], bias: [2304], weights: KN, dtype: float32}
    - {x: [64, 768], w: [768, 768], bias: [768], weights: KN, dtype: float32}
    - {x: [64, 768], w: [768, 3072], bias: [3072], weights: KN, dtype: float32}
    - {x: [64, 3072], w: [3072, 768], bias: [768], weights: KN, dtype: float32}
gather:
  nightly:
    - {x: [50257, 768], indices: [1, 64], dtype: float32}
    - {x: [1024, 768], indices: [1, 64], dtype: float32}
    - {x: [2], indices: [1], dtype: int64}
    - {x: [64, 1], indices: [1, 1, 1, 64], dtype: bool}
gemm:
  nightly:
    - {a: [64, 768], b: [768, 2304], c: [2304], dtype: float32}
    - {a: [64, 768], b: [768, 768], c: [768], dtype: float32}
    - {a: [64, 768], b: [768, 3072], c: [3072], dtype: float32}
    - {a: [64, 3072], b: [3072, 768], c: [768], dtype: float32}
layer_norm:
  nightly:
    - {x: [1, 64, 768], scale: [768], bias: [768], epsilon: 9.999999747378752e-06, dtype: float32}
less_equal:
  nightly:
    - {a: [1, 1, 1, 64], b: [1, 1, 64, 1], dtype: int64}
logical_and:
  nightly:
    - {a: [], b: [1, 1, 64, 64], dtype: bool}
    - {a: [1, 1, 64, 64], b: [1, 1, 1, 64], dtype: bool}
matmul:
  nightly:
    - {a: [1, 12, 64, 64], b: [1, 12, 64, 64], dtype: float32}
mul:
  nightly:
    - {a: [1, 1, 1, 1], b: [1], dtype: int64}
    - {a: [4], b: [], dtype: int64}
    - {a: [1, 12, 64, 64], b: [], dtype: float32}
    - {a: [1, 64, 3072], b: [], dtype: float32}
    - {a: [1, 64, 3072], b: [1, 64, 3072], dtype: float32}
pow:
  nightly:
    - {a: [1, 64, 3072], b: [], dtype: float32}
reshape:
  nightly:
    - {x: [1, 64], shape: [-1, 64], dtype: int64}
    - {x: [1, 64], shape: [1, -1], dtype: int64}
    - {x: [1, 1, 1, 64, 1], shape: [-1], dtype: bool}
    - {x: [64], shape: [1, 1, 1, 64], dtype: bool}
    - {x: [1, 64, 768], shape: [-1, 768], dtype: float32}
    - {x: [64, 2304], shape: [1, 64, 2304], dtype: float32}
    - {x: [1, 64, 768], shape: [1, 64, -1, 64], dtype: float32}
    - {x: [1, 64, 12, 64], shape: [1, 64, -1], dtype: float32}
    - {x: [64, 768], shape: [1, 64, 768], dtype: float32}
    - {x: [64, 3072], shape: [1, 64, 3072], dtype: float32}
    - {x: [1, 64, 3072], shape: [-1, 3072], dtype: float32}
    - {x: [1, 64, 768], shape: [-1, 64, 768], dtype: float32}
select:
  nightly:
    - {a: [4], b: [4], condition: [4], dtype: int64}
    - {a: [], b: [], condition: [1, 1, 64, 64], dtype: float32}
shape:
  nightly:
    - {x: [1, 64], dtype: bool}
    - {x: [1, 1, 1, 64], dtype: int64}
softmax:
  nightly:
    - {x: [1, 12, 64, 64], dtype: float32}
split:
  nightly:
    - {x: [1, 64, 2304], axis: 2, sizes: [768, 768, 768], dtype: float32}
tanh:
  nightly:
    - {x: [1, 64, 3072], dtype: float32}
transpose:
  nightly:
    - {x: [1, 64, 12, 64], perm: [0, 2, 1, 3], dtype: float32}
    - {x: [1, 64, 12, 64], perm: [0, 2, 3, 1], dtype: float32}
    - {x: [1, 12, 64, 64], perm: [0, 2, 1, 3], dtype: float32}
