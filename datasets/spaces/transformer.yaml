attention:
  space:
    sizes: {queries: token_counts, keys: [token_counts, context_lengths], depth: head_sizes}
    minor_sizes: {batch: batch_sizes, heads: head_counts, shared: [1, 4, 8], w: head_sizes}
    work: 4 * prod(q[:3]) * keys + prod(q) * keys // 32
    group: [1, shared]
    width: [0, w]
    scale: [1, 0.3, 0.125, 30]
    softcap: [0, 0.7, 30]
    chain:
      - {}
      - {mask: [[queries, keys], [batch, 1, 1, keys], [batch, heads * group, queries, keys]], mask.fill: [random, blocks]}
      - {bias: [[queries, keys], [batch, 1, 1, keys]], bias.fill: [random, masks]}
      - {bias: [[batch, 1, queries, keys], [batch, heads * group, 1, keys]]}
      - {bias: [1, heads * group, queries, keys], mask: [batch, 1, 1, keys]}
    # Values of one sign do not cancel, so a 16-bit output can show a small change.
    fill: [positive, random, exact, sparse, nan, inf]
    # A query before the first key is free.
    filter: causal != 'bottom_right' or queries <= 3 * keys

rotary_embedding:
  space:
    sizes: {n: token_counts, d: [16, 32, 40, 64, 128], heads: head_counts}
    minor_sizes: {p: batch_sizes, t: [2048, 4096], rest: [0, 32, 96]}
    # d pairs are rotated; any other features pass through.
    x: [[p, heads, n, 2 * d], [p, heads, n, 2 * d + rest]]
    chain:
      - {cos: [[n, d], [p, n, d]], sin: cos}
      - {cos: [t, d], sin: cos, positions: [p, n], positions.dtype: [int64, int32]}
    fill: [random, exact, positive, special, nan]

swiglu:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: null}
    gate: any_rank
    fill: [random, wide, special, positive, nan, inf, minus_inf]
