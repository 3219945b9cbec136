name: transformer
version: 1
description: Transformers in float32 and float16, on contiguous tensors, with the infinities that masks bring.
waivers: true
may_declare: {max_drops_nan: true, deterministic: false, narrow_intermediates: true, float32_constants: true}
requires:
  - ops: [matmul, fully_connected, attention, rotary_embedding, softmax, layer_norm, rms_norm, gelu, silu, add, sub,
          div, select, gather, concat, slice, reshape, transpose, argmax]
    dtypes: [float32, float16]
    attributes: {activation: none, ties: first}
  - {ops: [mul, tanh], dtypes: [float32, float16], attributes: {scale: 1, alpha: 1, beta: 1}}
