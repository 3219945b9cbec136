sets:
  stresses: [random, sparse, positive, negative]
  classes: [1, 4, 7, 32, 35]
  alphas: [1, 0.5, -3, 0.3]
  betas: [1, 0, -2, 0.7]
  addends: [none, full, row, column, scalar]
  # M, N and K in ResNet-50, BERT-base, GPT-2 (prefill and decode) and ViT-B.
  layers_m: [1, 128, 128, 128, 1, 1, 197, 3136]
  layers_n: [1000, 768, 3072, 768, 2304, 768, 768, 64]
  layers_k: [2048, 768, 768, 3072, 768, 3072, 768, 576]

matmul, gemm:
  precommit:
    - chain:
        - {m: tails, n: {any: medium}, k: {any: medium}}
        - {m: {any: medium}, n: tails, k: {any: medium}}
        - {m: {any: medium}, n: {any: medium}, k: tails}
      dtype: float32
      fill: [exact, {any: stresses}]
    - chain:
        - {m: edges, n: {any: small}, k: {any: medium}}
        - {m: {any: small}, n: edges, k: {any: medium}}
        - {m: {any: medium}, n: {any: medium}, k: edges}
      dtype: others
      fill: exact
    - {m: [1, 5, 32], n: [1, 7, 64], k: [1, 7, 16, 39], dtype: float32, fill: [exact, random]}
    - {m: [1, 6], n: [19, 67], k: [1031, 4096], fill: [exact, sparse, {any: [random, positive]}]}
    - {m: 9, n: 17, k: [5, 4096], fill: [exact, stresses, limits]}
    - {m: 17, n: 19, k: 21, fill: [exact, stresses, large, special]}
    - {m: 17, n: 19, k: [3, 35], dtype: float, fill: [exact, non_finite]}
    - {zip: {m: [64, 128, 131], n: [64, 128, 259], k: [64, 128, 263]}, dtype: [float32, {any: others}], fill: [exact, sparse]}
    - {zip: {m: [0, 3, 3, 0], n: [4, 0, 4, 0], k: [5, 5, 0, 0]}}
    - {zip: {m: [5, 1, 67], n: [7, 67, 9], k: [9, 70, 67]}, dtype: [float32, {any: others}], fill: exact, arrangement: strided}
    - {m: 5, n: 19, k: 9, fill: exact, arrangement: [padded, subtensor]}
    - {zip: {m: [past_16_bits, 2, 2], n: [2, past_16_bits, 2], k: [2, 2, past_16_bits]}, dtype: float32, fill: exact}
    - {m: 5, n: 19, k: 9, fill: exact, arrangement: far}
    - {zip: {m: [1, 1], n: [19, 19], k: [9, 1]}, dtype: float32, fill: exact, arrangement: far}
    # Libraries have paths for these.
    - {zip: {m: [33001, 2], n: [2, 33001], k: [3, 3]}, dtype: float32, fill: exact}
    - {chain: [{m: 3, n: 5, k: octaves}], dtype: {any: others}, fill: exact}
  nightly:
    - chain:
        - {m: [tails, primes], n: {any: medium}, k: {any: medium}}
        - {m: {any: medium}, n: [tails, primes], k: {any: medium}}
        - {m: {any: medium}, n: {any: medium}, k: [tails, primes, long]}
      fill: [exact, {any: stresses}]
    - {m: classes, n: classes, k: classes, dtype: [float32, {any: others}], fill: exact, arrangement: twice}
    - {m: [3, 33], n: 37, k: [8191, 16384], fill: [exact, sparse, positive]}
    - {zip: {m: layers_m, n: layers_n, k: layers_k}, dtype: [float32, {any: others}], fill: [exact, sparse]}

matmul:
  precommit:
    - &batches
      zip:
        batch_a: [[3], [3], [], [1], [2, 3], [2, 1], [3], [2, 1, 2], [0], [2]]
        batch_b: [[3], [], [3], [4], [2, 3], [1, 3], [2, 1], [3, 1], [1], [0, 1]]
      m: [1, 5]
      n: {any: medium}
      k: {any: medium}
      dtype: [float32, {any: others}]
      fill: exact
      arrangement: twice
    # A scale for each column of the weights, which a batch may share.
    - zip: {batch_a: [[], [], [3], [2, 3]], batch_b: [[], [], [], [3]], n: [16, 35, 19, 7]}
      m: 5
      k: 21
      dtype: quantized
      b.dtype: qsymm8_per_channel
      b.channel_axis: -1
    # Equal sizes invite the wrong path.
    - {zip: {batch_a: [[3, 3], [3], [3, 1], [3], []], batch_b: [[3], [3, 3], [3], [3, 1], [3]]}, m: 3, n: 3, k: 3, fill: exact, dtype: [float32, {any: others}]}
    - {a: [2, 3, 4], b: [2, 4, 5], invalid: [{b: [[2, 3, 5], [2, 5, 5], [3, 4, 5]]}, {a: [[2, 3, 5], []]}], dtype: [float32, {any: others}]}
    - {batch_a: [3], batch_b: [3], m: 4, n: 5, k: 6, fill: exact, chain: [{arrangement: orders}, {out.arrangement: column_major}]}
    # Libraries have paths for these.
    - {batch_a: [1], m: 17, n: 17, k: 33001, dtype: float32, fill: exact}
  nightly:
    - {<<: *batches, dtype: all, m: [1, 5, 33], fill: [exact, random]}
    - {batch_a: [[2, 12]], batch_b: [[2, 12]], zip: {m: [128, 128], n: [128, 64], k: [64, 128]}, fill: [exact, sparse]}

gemm:
  precommit:
    - &attributes
      samples: 24
      m: {any: [small, medium]}
      n: {any: [small, medium]}
      k: {any: [small, medium]}
      transpose_a: either
      transpose_b: either
      alpha: {any: alphas}
      beta: {any: betas}
      addend: {any: addends}
      dtype: [float32, {any: others}]
      fill: exact
      arrangement: twice
    - {m: 7, n: 19, k: 9, addend: addends, zip: {alpha: [1, 0.3], beta: [1, -1.7]}, fill: [exact, random]}
    - {m: 7, n: 19, k: 9, addend: full, chain: [{alpha: [0, 2]}, {beta: [0, 2]}], fill: [exact, special]}
    - {m: 7, n: 19, k: 9, addend: [full, row], beta: 0, c.fill: nan, fill: exact}
    - {m: 5, n: 9, k: 0, addend: [none, full], alpha: 2, beta: [0, 0.5]}
    - {m: 9, n: 17, k: 4096, transpose_a: either, transpose_b: either, addend: row, dtype: float32, fill: [exact, sparse]}
    # Equal sizes invite the wrong path.
    - {m: 8, n: 8, k: 8, addend: [full, row, column], transpose_a: either, transpose_b: either, fill: exact, dtype: float32}
    - a: [3, 4]
      b: [4, 5]
      c: [3, 5]
      invalid: [{b: [[3, 5], [5, 5], [2, 4, 5]]}, {c: [[3, 4], [3], [2, 3, 5]]}, {transpose_a: true}, {transpose_b: true}]
      dtype: [float32, {any: others}]
  nightly:
    - {<<: *attributes, samples: 60, dtype: all, fill: [exact, {any: stresses}]}
    - {<<: *attributes, samples: 6, m: {any: tiles}, n: {any: primes}, k: {any: [67, 128]}, arrangement: contiguous}

fully_connected, matmul_integer, matmul_block_quantized:
  precommit:
    - &corners
      chain:
        - {m: corners, n: {any: medium}, k: {any: medium}}
        - {m: {any: small}, n: corners, k: {any: medium}}
        - {m: [1, 3], n: {any: medium}, k: corners}
      dtype: {any: all}
      fill: exact
    - {m: 5, n: 19, k: 40, fill: [exact, random]}
    - {m: 1, n: 19, k: 2053, dtype: {any: all}, fill: [exact, sparse]}
    - {zip: {m: [0, 3, 3], n: [4, 0, 4], k: [5, 5, 0]}, dtype: {any: all}}
    - {m: 5, n: 19, k: 40, dtype: {any: all}, fill: exact, arrangement: [padded, subtensor, transposed, {any: strided}]}
  nightly:
    - {<<: *corners, dtype: all, fill: [exact, {any: stresses}], arrangement: {any: arrangements}}
    - {m: {any: small}, n: {any: medium}, k: tails, dtype: {any: all}, fill: exact}
    - {zip: {m: [1, 128], n: [1000, 768], k: [2048, 768]}, dtype: {any: all}, fill: [exact, sparse]}

fully_connected:
  precommit:
    - &dense {m: 5, n: 19, k: 21, biased: true, dtype: float32, fill: [exact, random]}
    - {<<: *dense, weights: [NK, KN], batch: [[], [2, 3]], flatten: either, fill: exact}
    - {<<: *dense, m: 9, n: 9, k: 9, weights: [NK, KN], fill: [exact, special]}
    - {zip: {x: [[24], [2, 3, 2, 4]], flatten: either}, w: [7, 24], bias: [7], dtype: [float32, qasymm8]}
    - &scaled {<<: *dense, dtype: quantized, w.dtype: qsymm8_per_channel, zip: {weights: [NK, KN], w.channel_axis: [0, 1]}}
    - <<: *dense
      product: &clamps {chain: [{activation: relu}, {activation: clip, activation_args: [[0, 6], [-0.5, 0.75]]}]}
      dtype: [float32, {any: other_float}, quantized]
      fill: random
    - <<: *dense
      product: &curves
        chain: [{activation: [sigmoid, tanh, gelu, silu, hard_swish]}, {activation: leaky_relu, activation_args: [0.1]}]
      fill: random
    - {x: [3, 4], w: [5, 4], bias: [5], dtype: [float32, qasymm8],
       invalid: [{w: [[5, 3], [1, 5, 4]]}, {bias: [[4], [1]]}, {weights: KN}, {x: [3, 5], flatten: true}, {activation: clip}]}
  nightly:
    - {<<: *scaled, product: *clamps, n: classes}
    - {<<: *dense, product: *curves, dtype: float, fill: random}

matmul_integer:
  precommit:
    - &offsets
      m: 5
      n: 19
      k: 40
      zip: {b.dtype: [int8, uint8], b_zero_point.dtype: [int8, uint8]}
      chain: [{a_zero_point: [], b_zero_point: []}, {a_zero_point: [5], b_zero_point: [19]}, {a_zero_point: [1]}, {b_zero_point: [19]}]
    # Pairs of products at the limits saturate a 16-bit multiply-add.
    - {m: 6, n: 19, k: [64, 4096], b.dtype: [int8, uint8], fill: limits}
    - {m: 2, n: 2, k: 40000, dtype: uint8, b.dtype: uint8, fill: limits, reason: the sum wraps}
    - {m: 4, n: 4, k: 4, a_zero_point: [4], b_zero_point: [4]}
    - {a: [2, 3, 7], b: [[2, 7, 5], [3, 2, 7, 5]], a_zero_point: [2, 3, 1], b_zero_point: [2, 1, 5], dtype: uint8}
    - {a: [3, 4], b: [4, 5], dtype: uint8, invalid: [{b: [[3, 5], [4]]}, {a_zero_point: [[4], [3, 4]]}, {b_zero_point: [[4], [4, 5]]}]}
  nightly:
    - {<<: *offsets, k: [edges], fill: {any: [random, limits, special]}}

matmul_block_quantized:
  precommit:
    - &blocks {m: 3, n: 19, k: 100, bits: [2, 4, 8], block_size: [16, 64], asymmetric: either, biased: {any: either},
               dtype: float32, fill: [exact, {any: stresses}]}
    - {m: 1, n: 8, k: 256, batch: [[], [2, 3]], block_size: 128, asymmetric: true, biased: true, dtype: [float32, float16], fill: exact}
    - a: [3, 40]
      b: [5, 2, 16]
      scales: [5, 2]
      dtype: float32
      invalid: [{a: [[3, 32], [3, 65]]}, {b: [5, 2, 8]}, {scales: [5, 1]}, {zero_points: [5, 2]}, {bias: [4]}, {bits: [3, 8]}, {block_size: 0}]
  nightly:
    - {<<: *blocks, m: 1, dtype: all}
