causal_conv1d:
  space:
    sizes: {length: token_counts, channels: [1536, 4096, 5120]}
    minor_sizes: {batch: batch_sizes, taps: [2, 3, 4]}
    x: [[batch, channels, length], [batch, channels, 1]]
    width: [4, taps, 2]
    extra: [0, 1, 3]
    chain: [{}, {room: [batch + 2, batch], slots.dtype: [int32, int64]}]
    product: [{chain: [{bias: [channels]}, {}]}]
    fill: [random, exact, sparse, positive, special]
    work: prod(x) * (3 + width // 8) + 100 * width

gated_linear_recurrence:
  space:
    sizes: {length: token_counts, depth: [16, 64, 128, 256]}
    minor_sizes: {batch: batch_sizes, heads: head_counts, w: [64, 128, 256]}
    width: [0, w]
    scale: [1, 0.3]
    chain: [{}, {state.fill: all_0}]
    fill: [positive, random, exact, sparse, nan, inf]
    work: 300 * length + prod(v) * (3 + depth // 4) + 3 * prod(q)
