# The distinct layers of bert_minilm.onnx, for input_ids [1, 64], attention_mask [1, 64].
add:
  nightly:
    - {a: [1, 64, 384], b: [1, 64, 384], dtype: float32}
    - {a: [1, 1, 1, 64], b: [1, 1, 1, 1], dtype: int64}
    - {a: [384], b: [1, 64, 384], dtype: float32}
    - {a: [1, 12, 64, 64], b: [1, 1, 64, 64], dtype: float32}
    - {a: [1536], b: [1, 64, 1536], dtype: float32}
broadcast_to:
  nightly:
    - {x: [1, 512], shape: [1, 1], dtype: int64}
    - {x: [1, 64], shape: [1, 64], dtype: int64}
    - {x: [1, 1, 64, 64], shape: [1, 1, 64, 64], dtype: bool}
cast:
  nightly:
    - {x: [1, 64], dtype: int64, out.dtype: bool}
    - {x: [1, 1, 64, 1], dtype: bool}
    - {x: [1, 1, 1, 64], dtype: bool}
concat:
  nightly:
    - {tensors: [[4]], axis: 0, dtype: int64}
copy:
  nightly:
    - {x: [384], dtype: float32}
equal:
  nightly:
    - {a: [2], b: [2], dtype: int64}
    - {a: [4], b: [4], dtype: int64}
fill:
  nightly:
    - {shape: [2], value: 1, dtype: int64}
    - {shape: [], value: true, dtype: bool}
    - {shape: [4], value: 1, dtype: int64}
flatten:
  nightly:
    - {x: [1, 64], axis: 2, dtype: bool}
gather:
  nightly:
    - {x: [30522, 384], indices: [1, 64], dtype: float32}
    - {x: [2, 384], indices: [1, 64], dtype: float32}
    - {x: [512, 384], indices: [1, 64], dtype: float32}
    - {x: [2], indices: [1], dtype: int64}
    - {x: [64, 1], indices: [1, 1, 1, 64], dtype: bool}
gather_elements:
  nightly:
    - {x: [1, 512], indices: [1, 64], axis: 1, dtype: int64}
gelu:
  nightly:
    - {x: [1, 64, 1536], dtype: float32}
greater_equal:
  nightly:
    - {a: [1, 1, 64, 1], b: [], dtype: int64}
layer_norm:
  nightly:
    - {x: [1, 64, 384], scale: [384], bias: [384], epsilon: 9.999999960041972e-13, dtype: float32}
logical_and:
  nightly:
    - {a: [], b: [1, 1, 64, 1], dtype: bool}
    - {a: [1, 1, 64, 1], b: [1, 1, 1, 64], dtype: bool}
matmul:
  nightly:
    - {a: [1, 64, 384], b: [384, 384], dtype: float32}
    - {a: [1, 12, 64, 32], b: [1, 12, 32, 64], dtype: float32}
    - {a: [1, 12, 64, 64], b: [1, 12, 64, 32], dtype: float32}
    - {a: [1, 64, 384], b: [384, 1536], dtype: float32}
    - {a: [1, 64, 1536], b: [1536, 384], dtype: float32}
mul:
  nightly:
    - {a: [2], b: [], dtype: int64}
    - {a: [1, 1, 1, 1], b: [1], dtype: int64}
    - {a: [4], b: [], dtype: int64}
    - {a: [1, 12, 64, 64], b: [], dtype: float32}
reshape:
  nightly:
    - {x: [1, 1, 1, 64, 1], shape: [-1], dtype: bool}
    - {x: [64], shape: [1, 1, 1, 64], dtype: bool}
    - {x: [1, 64, 384], shape: [1, 64, -1, 32], dtype: float32}
    - {x: [1, 64, 12, 32], shape: [1, 64, -1], dtype: float32}
select:
  nightly:
    - {a: [2], b: [2], condition: [2], dtype: int64}
    - {a: [4], b: [4], condition: [4], dtype: int64}
    - {a: [], b: [], condition: [1, 1, 64, 64], dtype: float32}
shape:
  nightly:
    - {x: [1, 64], dtype: bool}
    - {x: [1, 1, 1, 64], dtype: int64}
softmax:
  nightly:
    - {x: [1, 12, 64, 64], dtype: float32}
transpose:
  nightly:
    - {x: [1, 64, 12, 32], perm: [0, 2, 1, 3], dtype: float32}
    - {x: [1, 64, 12, 32], perm: [0, 2, 3, 1], dtype: float32}
    - {x: [1, 12, 64, 32], perm: [0, 2, 1, 3], dtype: float32}
