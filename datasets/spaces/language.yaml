rope:
  space:
    sizes: {n: token_counts, d: [16, 32, 40, 64, 128], heads: head_counts}
    minor_sizes: {p: batch_sizes, rest: [32, 96]}
    chain:
      - {x: [p, heads, n, 2 * d]}
      - {x: [p, heads, n, 2 * d + rest], pairs: d}
    base: [500000, 1000000, 100]
    position_scale: [0.25, 0.3]
    positions.dtype: [int64, int32]
    fill: [random, exact, positive, special, nan]
    work: 4 * prod(x)

masked_softmax:
  space:
    sizes: {keys: [token_counts, 4096], queries: token_counts}
    minor_sizes: {heads: head_counts, p: batch_sizes}
    scale: [0.125, 0.3, 2]
    chain:
      - {x: [[queries, keys], [heads, queries, keys], [p, heads, queries, keys]]}
      - {x: [p, heads, queries, keys], mask: [[queries, keys], [p, 1, 1, keys], [p, heads, queries, keys]], mask.fill: [random, blocks]}
      - {x: [p, heads, queries, keys], bias: [[queries, keys], [p, 1, queries, keys]], bias.fill: [random, masks]}
      - {x: [p, heads, queries, keys], bias: [1, heads, queries, keys], mask: [p, 1, 1, keys]}
    fill: [random, spike, exact, negative, offset, remote, constant, nan, minus_inf]
    work: 5 * prod(x)
    # A query before the first key is free.
    filter: causal != 'bottom_right' or queries <= 3 * keys

geglu:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: null}
    gate: any_rank
    fill: [random, wide, special, positive, nan, inf, minus_inf]
    work: 4 * prod(gate)

embedding:
  space:
    sizes: {vocabulary: vocabularies, width: model_widths, t: token_counts}
    minor_sizes: {p: batch_sizes}
    table: [vocabulary, width]
    ids: [[t], [p, t], []]
    ids.dtype: [int64, int32]
    fill: [random, distinct, special]

cross_entropy:
  space:
    sizes: {classes: [10, 1000, vocabularies], rows: token_counts}
    logits: [rows, classes]
    ignore_index: [-1, 0, 1]
    label_smoothing: [0.1, 0.5, 1]
    targets.dtype: [int64, int32]
    fill: [random, spike, exact, negative, offset, constant, tiny, nan]
    chain: [{}, {logits.fill: [blocks, blocks_1e4]}]
    work: 3 * prod(logits)
    # The loss of one class is 0, which is below the bound of a stored sum.
    filter: classes != 1 or (dtype == 'float32' and fill in ('random', 'exact', 'tiny') and rows <= 3)
