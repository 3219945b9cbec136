matmul, gemm:
  space:
    sizes: {m: token_counts, n: [model_widths, vocabularies], k: model_widths}
    fill: [exact, sparse, positive, random, negative, limits, large, special, nan, inf]

matmul:
  space:
    minor_sizes: {p: head_counts, q: batch_sizes}
    zip:
      batch_a: [[], [p], [p], [], [1], [p], [q, p], [q, 1], [p], [q, p], [q, p], [q, 1, p]]
      batch_b: [[], [p], [], [p], [p], [1], [q, p], [1, p], [q, 1], [], [p], [2, 1]]
    chain: [{}, {dtype: quantized, b.dtype: qsymm8_per_channel, b.channel_axis: -1}]

gemm:
  space:
    alpha: [1, 0.5, -1, 2, -3, 0.3, 0]
    beta: [1, 0, -1, 2, 0.5, 0.7]
    addend: [none, full, row, column, scalar]
