name: llm-serving
version: 1
description: Serving a language model in float32 and both 16-bit types, with caches also in FP8, on contiguous tensors.
waivers: true
may_declare: {max_drops_nan: true, deterministic: false, narrow_intermediates: true}
requires:
  - ops: [attention, windowed_attention, attention_with_lse, varlen_attention, merge_attention, rms_norm, add_rms_norm,
          rotary_embedding, swiglu, matmul, add, route_experts, mixture_of_experts, causal_conv1d, gated_linear_recurrence,
          top_k_top_p, argmax]
    dtypes: [float32, float16, bfloat16]
    attributes: {first_axis: -1, ties: first}
  - {ops: [paged_attention, cache_append], dtypes: [float32, float16, bfloat16, float8_e4m3fn]}
