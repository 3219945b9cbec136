matmul, gemm, fully_connected, matmul_integer, matmul_block_quantized, matmul_grouped:
  space:
    sizes: {m: token_counts, n: [model_widths, vocabularies], k: model_widths}
    fill: [exact, sparse, positive, random, negative, limits, large, special, nan, inf, minus_inf]

matmul, matmul_integer:
  space:
    minor_sizes: {p: head_counts, q: batch_sizes}
    zip:
      batch_a: [[], [p], [p], [], [1], [p], [q, p], [q, 1], [p], [q, p], [q, p], [q, p], [1, p], [q, 1, p], [2, q, 2, p], [2, 1, q, 1, p, 2]]
      batch_b: [[], [p], [], [p], [p], [1], [q, p], [1, p], [q, 1], [], [p], [q, 1], [q, p], [2, 1], [2, q, 2, p], [q, 2, 1, 2]]

matmul:
  space:
    chain: [{}, {dtype: quantized, b.dtype: qsymm8_per_channel, b.channel_axis: -1}]

gemm:
  space:
    alpha: [1, 0.5, -1, 2, -3, 0.3, 0]
    chain:
      - {beta: [1, 0, -1, 2, 0.5, 0.7, -1.7]}
      - {beta: 0, c.fill: nan}
    addend: [none, full, row, column, scalar]

fully_connected, matmul_block_quantized:
  space:
    minor_sizes: {p: batch_sizes, q: null}

fully_connected:
  space:
    - chain:
        - {batch: [[], [p], [q, p], [q, 2, p], [2, q, 1, 2, p]]}
        - {batch: [[], [q, p]], flatten: true}
    - chain:
        - {weights: [NK, KN]}
        - {dtype: quantized, w.dtype: qsymm8_per_channel, zip: {weights: [NK, KN], w.channel_axis: [0, 1]}}
    - chain:
        - {}
        - {activation: relu}
        - {activation: clip, activation_args: [[0, 6], [-0.5, 0.75]]}
        - {dtype: float, activation: [sigmoid, tanh, gelu, silu, hard_swish]}
        - {dtype: float, activation: leaky_relu, activation_args: [0.1]}

matmul_integer:
  space:
    - zip: {b.dtype: [int8, uint8], b_zero_point.dtype: [int8, uint8]}
    - chain: [{}, {a_zero_point: [[], [1], [m], "(batch_a[0], m, 1) if len(batch_a) == 1 else (m, 1)"]}]
    - chain: [{}, {b_zero_point: [[], [1], [n], "(batch_b[0], 1, n) if len(batch_b) == 1 else (1, n)"]}]
    # Pairs of products at the limits saturate a 16-bit multiply-add, and a long sum of them wraps.
    - fill: [exact, random, limits, sparse, positive, negative, special]

matmul_block_quantized:
  space:
    batch: [[], [p], [q, p], [q, 2, p]]
    bits: [2, 8]
    block_size: [16, 64, 128, 256, 512, 1024]
    fill: [exact, sparse, steps, positive, random, negative, special]
    work: 6 * n * (k + block_size) + prod(out) * (4 + k // 16) + 2 * prod(a)

matmul_grouped:
  space:
    minor_sizes: {groups: [8, 64, 128, 256]}
    offsets.dtype: [int32, int64]
    work: m * n * k // 64 + prod(w) + 200 * groups
