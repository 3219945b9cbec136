attention_backward:
  space:
    sizes: {queries: token_counts, keys: token_counts, depth: head_sizes}
    minor_sizes: {batch: batch_sizes, heads: head_counts, shared: [1, 4, 8], w: head_sizes, reach: [128, 1024]}
    work: 24 * prod(q[:3]) * keys + prod(q) * keys // 8 + 6 * batch * q[1] * keys * (depth + v[3])
    group: [1, shared]
    width: [0, w]
    scale: [1, 0.3, 0.125]
    softcap: [0, 0.7, 30]
    chain:
      - {}
      - {mask: [[queries, keys], [batch, 1, 1, keys], [batch, heads * group, queries, keys]]}
      - {window_left: [reach, keys // 2]}
      - {window_left: [reach, -1], window_right: [1, reach // 2]}
    fill: [random, positive, sparse, exact, nan]
    filter:
      # A query without a key, or a NaN, frees the gradients of all keys that its head has.
      - queries <= keys or (causal != 'bottom_right' and window_left == window_right == -1)
      - fill != 'nan' or 4 <= queries >= keys
      # With one key only `v` has a gradient other than 0, and it must not be lost among the others.
      - keys != 1 or queries * shared <= 4

rms_norm_backward, layer_norm_backward:
  space:
    - sizes: {n: model_widths, m: token_counts}
      minor_sizes: {p: batch_sizes}
      x: [[m, n], [p, m, n], [n]]
      epsilon: [1.0e-6, 1.0e-12, 1.0e-3, 0.5]
      fill: [random, positive, sparse, exact, spike, offset, tiny, nan]
      work: 8 * prod(x)
      # In a row of one, the gradient of `x` cancels, and those of the parameters must not be lost beside it.
      filter: n != 1 or m * p <= 6
    - chain: [{}, {grad_out.fill: [positive, sparse]}, {dtype: float16, x.fill: large}]

swiglu_backward, geglu_backward:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: null}
    gate: any_rank
    chain: [{fill: [random, positive, negative, tiny, nan, inf, minus_inf]}, {gate.fill: [wide, special]}]
    work: 10 * prod(gate)

rope_backward, rotary_embedding_backward:
  space:
    sizes: {n: token_counts, d: [16, 32, 40, 64, 128], heads: head_counts}
    minor_sizes: {p: batch_sizes, rest: [32, 96]}
    fill: [random, exact, positive, nan]
    work: 4 * prod(grad_out)

rope_backward:
  space:
    chain:
      - {grad_out: [p, heads, n, 2 * d]}
      - {grad_out: [p, heads, n, 2 * d + rest], pairs: d}
    base: [500000, 1000000, 100]
    position_scale: [0.25, 0.3]
    positions.dtype: [int64, int32]

rotary_embedding_backward:
  space:
    minor_sizes: {t: [2048, 4096]}
    grad_out: [[p, heads, n, 2 * d], [p, heads, n, 2 * d + rest]]
    chain:
      - {cos: [[n, d], [p, n, d]], sin: cos}
      - {cos: [t, d], sin: cos, positions: [p, n], positions.dtype: [int64, int32]}

embedding_backward:
  space:
    sizes: {vocabulary: vocabularies, width: model_widths, t: token_counts}
    minor_sizes: {p: batch_sizes}
    grad_out: [[t, width], [p, t, width]]
    padding_index: [0, vocabulary - 1, vocabulary // 3]
    ids.dtype: [int64, int32]
    fill: [exact, positive, sparse, random, nan, inf]
    work: 4 * prod(out) + 4 * prod(grad_out)

cross_entropy_backward:
  space:
    sizes: {classes: [10, 1000, vocabularies], rows: token_counts}
    logits: [rows, classes]
    ignore_index: [-1, 0, 1]
    label_smoothing: [0.1, 0.5, 1]
    targets.dtype: [int64, int32]
    fill: [random, spike, exact, negative, offset, constant, tiny, nan]
    chain: [{}, {logits.fill: [blocks, blocks_1e4]}]
    work: 10 * prod(logits)
    # The gradient of one class is 0, which is below the bound of a stored probability.
    filter: classes != 1 or (dtype == 'float32' and fill in ('random', 'exact', 'tiny'))
