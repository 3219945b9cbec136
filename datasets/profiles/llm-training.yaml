name: llm-training
version: 1
description: Training a language model in float32 and bfloat16, forward and backward, on contiguous tensors.
waivers: true
may_declare: {max_drops_nan: true, deterministic: false, narrow_intermediates: true, float32_constants: true}
requires:
  - ops: [embedding, embedding_backward, rms_norm, rms_norm_backward, layer_norm, layer_norm_backward, rope, rope_backward,
          rotary_embedding, rotary_embedding_backward, attention_backward, swiglu, swiglu_backward, geglu, geglu_backward,
          matmul, matmul_grouped, add, cross_entropy, cross_entropy_backward, attention_with_lse, adamw_step]
    dtypes: [float32, bfloat16]
    attributes: {first_axis: -1}
