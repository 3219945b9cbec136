name: llm-serving
version: 1
description: Serving a language model in float32 and both 16-bit types, with FP8 caches and low-bit products, on contiguous tensors.
waivers: true
may_declare: {max_drops_nan: true, deterministic: false, narrow_intermediates: true, float32_constants: true}
requires:
  - ops: [attention, windowed_attention, attention_with_lse, varlen_attention, merge_attention, rms_norm, add_rms_norm,
          embedding, rope, rotary_embedding, masked_softmax, swiglu, geglu, add, matmul, matmul_packed, matmul_grouped,
          route_experts, mixture_of_experts, causal_conv1d, gated_linear_recurrence, top_k_top_p, argmax]
    dtypes: [float32, float16, bfloat16]
    attributes: {first_axis: -1, ties: first}
  - {ops: [paged_attention, cache_append, matmul_scaled], dtypes: [float32, float16, bfloat16, float8_e4m3fn]}
  - {ops: [matmul_microscaled], dtypes: [uint8, float32, float16, bfloat16]}
