# The distinct layers of whisper_tiny.onnx, for input_features [1, 80, 3000], decoder_input_ids [1, 4], decoder_attention_mask [1, 4].
add:
  nightly:
    - {a: [1, 1500, 384], b: [1500, 384], dtype: float32}
    - {a: [384], b: [1, 1500, 384], dtype: float32}
    - {a: [1, 1500, 384], b: [1, 1500, 384], dtype: float32}
    - {a: [1536], b: [1, 1500, 1536], dtype: float32}
    - {a: [1, 4, 384], b: [1, 4, 384], dtype: float32}
    - {a: [1, 1, 1, 4], b: [1, 1, 1, 1], dtype: int64}
    - {a: [384], b: [1, 4, 384], dtype: float32}
    - {a: [1, 6, 4, 4], b: [1, 1, 4, 4], dtype: float32}
    - {a: [1536], b: [1, 4, 1536], dtype: float32}
broadcast_to:
  nightly:
    - {x: [1, 4], shape: [1, 1], dtype: int64}
    - {x: [1, 1, 4, 4], shape: [1, 1, 4, 4], dtype: bool}
cast:
  nightly:
    - {x: [1, 4, 384], dtype: float32}
    - {x: [1, 4], dtype: int64, out.dtype: bool}
    - {x: [1, 1, 4, 4], dtype: bool}
    - {x: [1, 1, 1, 4], dtype: bool}
concat:
  nightly:
    - {tensors: [[4]], axis: 0, dtype: int64}
conv1d:
  nightly:
    - {x: [1, 80, 3000], w: [384, 80, 3], bias: [384], padding: [1, 1], dtype: float32}
    - {x: [1, 384, 3000], w: [384, 384, 3], bias: [384], stride: [2], padding: [1, 1], dtype: float32}
copy:
  nightly:
    - {x: [384], dtype: float32}
    - {x: [1536], dtype: float32}
equal:
  nightly:
    - {a: [4], b: [4], dtype: int64}
fill:
  nightly:
    - {shape: [2], value: 1, dtype: int64}
    - {shape: [], value: true, dtype: bool}
    - {shape: [4], value: 1, dtype: int64}
flatten:
  nightly:
    - {x: [1, 4], axis: 2, dtype: bool}
gather:
  nightly:
    - {x: [51865, 384], indices: [1, 4], dtype: float32}
    - {x: [448, 384], indices: [1, 4], dtype: float32}
    - {x: [2], indices: [1], dtype: int64}
    - {x: [4, 1], indices: [1, 1, 1, 4], dtype: bool}
gelu:
  nightly:
    - {x: [1, 384, 3000], dtype: float32}
    - {x: [1, 384, 1500], dtype: float32}
    - {x: [1, 1500, 1536], dtype: float32}
    - {x: [1, 4, 1536], dtype: float32}
layer_norm:
  nightly:
    - {x: [1, 1500, 384], scale: [384], bias: [384], epsilon: 9.999999747378752e-06, dtype: float32}
    - {x: [1, 4, 384], scale: [384], bias: [384], epsilon: 9.999999747378752e-06, dtype: float32}
less_equal:
  nightly:
    - {a: [1, 1, 1, 4], b: [1, 1, 4, 1], dtype: int64}
logical_and:
  nightly:
    - {a: [], b: [1, 1, 4, 4], dtype: bool}
    - {a: [1, 1, 4, 4], b: [1, 1, 1, 4], dtype: bool}
matmul:
  nightly:
    - {a: [1, 1500, 384], b: [384, 384], dtype: float32}
    - {a: [1, 6, 1500, 64], b: [1, 6, 64, 1500], dtype: float32}
    - {a: [1, 6, 1500, 1500], b: [1, 6, 1500, 64], dtype: float32}
    - {a: [1, 1500, 384], b: [384, 1536], dtype: float32}
    - {a: [1, 1500, 1536], b: [1536, 384], dtype: float32}
    - {a: [1, 4, 384], b: [384, 384], dtype: float32}
    - {a: [1, 6, 4, 64], b: [1, 6, 64, 4], dtype: float32}
    - {a: [1, 6, 4, 4], b: [1, 6, 4, 64], dtype: float32}
    - {a: [1, 6, 4, 64], b: [1, 6, 64, 1500], dtype: float32}
    - {a: [1, 6, 4, 1500], b: [1, 6, 1500, 64], dtype: float32}
    - {a: [1, 4, 384], b: [384, 1536], dtype: float32}
    - {a: [1, 4, 1536], b: [1536, 384], dtype: float32}
mul:
  nightly:
    - {a: [1, 1500, 384], b: [], dtype: float32}
    - {a: [1, 6, 1500, 1500], b: [], dtype: float32}
    - {a: [1, 1, 1, 1], b: [1], dtype: int64}
    - {a: [4], b: [], dtype: int64}
    - {a: [1, 4, 384], b: [], dtype: float32}
    - {a: [1, 6, 4, 4], b: [], dtype: float32}
    - {a: [1, 6, 4, 1500], b: [], dtype: float32}
reshape:
  nightly:
    - {x: [1, 1500, 384], shape: [1, 1500, -1, 64], dtype: float32}
    - {x: [1, 1500, 384], shape: [1, -1, 6, 64], dtype: float32}
    - {x: [1, 1500, 6, 64], shape: [1, 1500, -1], dtype: float32}
    - {x: [1, 1, 1, 4, 1], shape: [-1], dtype: bool}
    - {x: [4], shape: [1, 1, 1, 4], dtype: bool}
    - {x: [1, 4, 384], shape: [1, 4, -1, 64], dtype: float32}
    - {x: [1, 4, 384], shape: [1, -1, 6, 64], dtype: float32}
    - {x: [1, 4, 6, 64], shape: [1, 4, -1], dtype: float32}
select:
  nightly:
    - {a: [4], b: [4], condition: [4], dtype: int64}
    - {a: [], b: [], condition: [1, 1, 4, 4], dtype: float32}
shape:
  nightly:
    - {x: [1, 4], dtype: bool}
    - {x: [1, 1, 1, 4], dtype: int64}
softmax:
  nightly:
    - {x: [1, 6, 1500, 1500], dtype: float32}
    - {x: [1, 6, 4, 4], dtype: float32}
    - {x: [1, 6, 4, 1500], dtype: float32}
tile:
  nightly:
    - {x: [1, 4], repeats: [1, 1], dtype: int64}
transpose:
  nightly:
    - {x: [1, 384, 1500], perm: [0, 2, 1], dtype: float32}
    - {x: [1, 1500, 6, 64], perm: [0, 2, 1, 3], dtype: float32}
    - {x: [1, 1500, 6, 64], perm: [0, 2, 3, 1], dtype: float32}
    - {x: [1, 6, 1500, 64], perm: [0, 2, 1, 3], dtype: float32}
    - {x: [1, 4, 6, 64], perm: [0, 2, 1, 3], dtype: float32}
    - {x: [1, 4, 6, 64], perm: [0, 2, 3, 1], dtype: float32}
    - {x: [1, 6, 4, 64], perm: [0, 2, 1, 3], dtype: float32}
