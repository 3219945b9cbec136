windowed_attention, attention_with_lse, varlen_attention, paged_attention:
  space:
    sizes: {keys: [token_counts, context_lengths], depth: head_sizes}
    minor_sizes: {heads: head_counts, shared: [1, 4, 8], reach: [127, 1023, 4095]}
    group: [1, shared]
    scale: [1, 0.3, 0.125, 30]
    softcap: [0, 0.7, 30]
    window_left: [reach, 0, keys // 2, keys - 1]
    chain: [{}, {slopes: [heads * group]}, {sinks: [heads * group]}, {slopes: [heads * group], sinks: [heads * group]}]
    # Values of one sign do not cancel, so a 16-bit output can show a small change, and a 16-bit sum stalls.
    fill: [positive, random, exact, sparse, nan, inf]

windowed_attention, attention_with_lse, varlen_attention:
  space:
    sizes: {queries: token_counts}
    minor_sizes: {w: head_sizes}
    width: [0, w]
    window_right: [0, reach, 1]

windowed_attention, attention_with_lse:
  space:
    minor_sizes: {batch: batch_sizes}
    work: 4 * prod(q[:3]) * keys + prod(q) * keys // 32
    # A query without a key is free.
    filter: queries <= 3 * keys or (causal != 'bottom_right' and window_left == window_right == -1)

varlen_attention:
  space:
    minor_sizes: {sequences: [1, 3, 8, 32]}
    # More keys than queries, from a cache; as many; or lengths of their own.
    zip:
      k: [[queries + keys, heads, depth], [queries, heads, depth], ["max(keys, queries // 2)", heads, depth]]
      q_offsets.dtype: [int32, int32, int64]
      k_offsets.dtype: [int32, int32, int64]
    v: [["k[0]", heads, width if width else depth]]
    work: 4 * prod(q[:2]) * k[0] + prod(q) * k[0] // 32 + 8000 * min(sequences, queries)

paged_attention:
  space:
    sizes: {batch: batch_sizes}
    minor_sizes: {slots: [1, 16, 32, 128, 256]}
    page: [16, slots, 64, 1, 32]
    # With too few pages, sequences share some.
    spare: [1, 0, 2 * batch + 3, -(batch // 2)]
    product:
      - chain:
          - {}
          - {block_table.dtype: int64, lengths.dtype: int64}
          - zip: {k_cache.dtype: [float8_e4m3fn, float8_e5m2], v_cache.dtype: [float8_e4m3fn, float8_e5m2]}
            k_scale: [[]]
            v_scale: [[]]
    work: 4 * prod(q[:2]) * (keys + page) + prod(q) * (keys + page) // 32 + 5000 * min(batch, keys + page)

merge_attention:
  space:
    sizes: {tokens: token_counts, depth: head_sizes}
    minor_sizes: {parts: [2, 8, 64], heads: head_counts}
    outs: [[2, tokens, heads, depth], [parts, tokens, heads, depth]]
    fill: [positive, random, exact, nan, inf]
    work: 4 * prod(outs[:3])

cache_append:
  space:
    sizes: {tokens: token_counts, depth: head_sizes, spare: [0, 16, 4096]}
    minor_sizes: {heads: head_counts}
    slots: [[tokens]]
    room: [tokens + spare, 2 * tokens, spare]
    slots.dtype: [int64, int32]
    fill: [random, wide, special]

add_rms_norm:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes}
    x: [[m, n], [n], [p, m, n]]
    epsilon: [1.0e-6, 1.0e-12, 1.0e-3, 0.5]
    chain: [{}, {residual.fill: [all_0, tiny, large]}]
    fill: [random, spike, positive, sparse, exact, offset, constant, tiny, large, non_finite]
    work: prod(x)

top_k_top_p:
  space:
    sizes: {n: vocabularies, m: batch_sizes}
    logits: [[m, n]]
    chain: [{k: [m], p: [m]}, {k: [m], k.dtype: [int32, int64]}, {p: [m]}]
    fill: [random, spike, negative, exact, ties, close, constant, offset, tiny, masked, blocks, minus_inf]
    work: 6 * prod(logits)
