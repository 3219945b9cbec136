attention:
  space:
    sizes: {queries: token_counts, keys: token_counts, depth: head_sizes}
    minor_sizes: {batch: batch_sizes, heads: head_counts, shared: [1, 4, 8], w: head_sizes}
    work: 8 * prod(q[:3]) * keys + prod(q) * keys // 4 + 2 * batch * q[1] * keys * (depth + v[3])
    group: [1, shared]
    width: [0, w]
    scale: [1, 0.3]
    softcap: [0, 0.7, 30]
    chain:
      - {}
      - {mask: [[queries, keys], [batch, 1, 1, keys]], mask.fill: [random, blocks]}
      - {bias: [[queries, keys], [batch, 1, 1, keys]], bias.fill: [random, masks]}
    fill: [positive, random, large, nan]
