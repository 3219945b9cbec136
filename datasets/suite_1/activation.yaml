sets:
  hard_fills: [random, wide, special]
  some_reals: [float32, {any: other_float}, {any: quantized}]
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  sizes: [tails, primes]
  hard_rows: [negative, spike, offset, constant]
  axis_shapes: [[19], [4, 9], [3, 5, 7], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5], [3, 0, 4]]
  axis_list: [0, 1, 0, 1, -3, 1, -2, 2, 1, 0]
  blocks_of_4: [[2, 3, 5, 7], [5, 1, 3, 4], [3, 4, 1, 1]]

leaky_relu, elu, softplus, silu, mish, hard_sigmoid, hard_swish, linear:
  precommit:
    - {x: lengths, dtype: float32}
    - {x: [[], {any: high_ranks}, highest_rank, [0], [2, 0, 3]], dtype: [float32, {any: others}]}
    - {x: [[3, 67]], arrangement: [contiguous, {any: [padded, subtensor]}]}
    - {x: [[3, 67]], dtype: float32, arrangement: [padded, subtensor, transposed, {any: strided}]}
    - {x: [[3, 531]], dtype: float, fill: hard_fills}
  nightly:
    - {x: [[tails], [primes]], dtype: [float32, {any: others}], arrangement: {any: arrangements}}
    - {x: [[], high_ranks, empties], dtype: [float32, {any: others}], arrangement: twice}
    - {x: [[3, 67]], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[16, 4099]], fill: hard_fills}
    - {x: [19, 35], dtype: float32, fill: [nan, inf, minus_inf]}
    - {x: [[1, 197, 3072]], dtype: float32}

# A slope above 1 or below 0 is no `max(x, alpha * x)`.
leaky_relu, elu:
  precommit:
    - {x: [131], alpha: [0.2, 2, -0.5], dtype: some_reals}
  nightly:
    - {x: [[3, 531]], alpha: [0.2, 2], fill: [random, special]}

silu:
  precommit:
    - {x: [131], alpha: [1.702, 0.5], dtype: some_reals}
    - {x: [5], dtype: float32, invalid: {alpha: 0}}
  nightly:
    - {x: [[3, 531]], alpha: 1.702, fill: hard_fills}

hard_sigmoid, linear, tanh:
  precommit:
    - {x: [131], zip: {alpha: [0.16666666666666666, 0.5, -1.5], beta: [0.5, 0.6, 2]}, dtype: some_reals}
  nightly:
    - {x: [[3, 531]], alpha: 0.7, beta: 0.3, fill: hard_fills}

linear:
  precommit:
    - {x: corners, alpha: 1.3, beta: -0.7, dtype: [float32, {any: others}]}
    # Every 16-bit input.
    - {x: [65536], dtype: [float16, bfloat16], fill: every, alpha: 0.75, beta: -1.5}

log_softmax:
  precommit:
    - {x: [[3, lengths]], dtype: float32}
    - {x: [[12, 37]], axis: [-1, 0], beta: {any: [1, 0.7]}}
    - zip: {x: [[19], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5]], axis: [0, 1, -3, -2, 2, 1]}
      beta: {any: [1, 2, 0.3]}
      dtype: [float32, {any: others}]
    - {x: [[12, 67]], dtype: [float32, {any: others}], fill: [random, negative, spike, offset, constant]}
    - {x: [[12, 67]], dtype: float32, fill: remote}
    - {x: [[60, 35]], dtype: [float32, float16], fill: [random, special, masked, blocks]}
    - {x: [[4, 4097]], dtype: float32, fill: [random, spike, masked]}
    - {x: [[5, 67]], axis: {any: [-1, 0]}, dtype: float32, arrangement: [padded, subtensor, transposed, {any: strided}]}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}
  nightly:
    - {x: [[{any: few}, tails], [edges, {any: medium}]], axis: {any: [-1, 0]}, beta: {any: [1, 2, 0.3]}, dtype: [float32, {any: others}]}
    - {x: [[5, 67]], axis: [-1, 0], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[60, 35]], axis: [-1, 0], dtype: float, fill: [non_finite, masked, blocks]}
    - {x: [[32, 1000], [4, 50257]], dtype: float, fill: [random, spike, masked]}

relu, sigmoid, tanh, gelu:
  precommit:
    - {x: tails, dtype: float32}
    - {x: edges, dtype: others}
    - {x: [[], high_ranks, empties, [{any: few}, primes]], dtype: [float32, {any: others}]}
    - {x: [[9, 1031]], fill: [random, wide]}
    - {x: [[131, 7], [5, 531]], fill: [random, special]}
    - {x: [19, 35], dtype: float, fill: [random, nan, inf, minus_inf]}
    - {x: [[3, 67], [2, 3, 2, 9]], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[{any: few}, {any: corners}]], arrangement: [padded, subtensor]}
    - {x: [[70001]], dtype: float32}
  nightly:
    - {x: [tails, primes, long, [{any: medium}, tails]], arrangement: twice}
    - {x: [[], high_ranks, empties], arrangement: arrangements}
    - {x: [[64, 4099]], fill: hard_fills, arrangement: twice}
    - {x: activations, dtype: [float32, {any: others}]}

gelu:
  precommit:
    - {x: [corners, [9, 1031]], approximate: tanh}
    - {x: [[9, 1031], [131, 7]], approximate: tanh, dtype: float, fill: [random, wide, non_finite]}
    - {x: [[3, 67]], approximate: tanh, dtype: float32, arrangement: strided}
    # Every 16-bit input.
    - {x: [65536], dtype: [float16, bfloat16], fill: every, approximate: [none, tanh]}
  nightly:
    - {x: [tails, high_ranks, empties], approximate: tanh, arrangement: twice}
    - {x: [[64, 4099]], approximate: tanh, fill: hard_fills}

softmax:
  precommit:
    - {x: [[{any: few}, tails]], dtype: float32, fill: [random, {any: [hard_rows, blocks]}]}
    - {x: [[{any: few}, edges]], dtype: others}
    # Scores that are whole, or close to 0, lose least in bfloat16 and so leave the narrowest bound.
    - {x: [[{any: few}, edges], [3, 19], [5, 19], [60, 35], [6, 1031], [4, 4097]], dtype: bfloat16, fill: exact}
    - zip: {x: [[12, 37], [12, 37], [3, 5, 7], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9]], axis: [-1, 0, 1, 1, 2], beta: [0.7, 0.7, 0.3, 1, 1]}
      dtype: bfloat16
      fill: tiny
    - {chain: [{x: [[tails, {any: small}]]}, {x: [[{any: small}, edges]]}], axis: 0, dtype: float32}
    - {x: [[edges, {any: medium}]], dtype: float32}
    - &axes {zip: {x: axis_shapes, axis: axis_list}, beta: [1, {any: [2, 0.3]}], dtype: [float32, {any: others}]}
    - {x: [[12, 37]], axis: [-1, 0], beta: [1, 0.7], fill: [random, {any: hard_rows}]}
    - {x: [[12, 67]], fill: [random, hard_rows]}
    - {x: [[12, 67], [4, 4097]], dtype: [float32, float64], fill: remote}
    - {x: [[60, 35]], dtype: float, fill: [random, non_finite, masked, blocks]}
    - {x: [[6, 1031], [4, 4097]], dtype: float, fill: [random, constant, spike, masked, blocks]}
    - {x: [[5, 67]], axis: [-1, 0], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[2, past_16_bits]], axis: 0, dtype: float32}
    - {x: highest_rank, axis: [0, -1], dtype: float32}
    - {x: [[3, 19]], arrangement: [padded, subtensor]}
    # Equal sizes invite the wrong path.
    - {x: [4, 4, 4], axis: [0, 1, 2], dtype: float32}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: [float32, {any: others}]}
    # Libraries have paths for these.
    - {x: [[2, octaves]], dtype: [float32, float64, float16], fill: [random, {any: [exact, spike]}], filter: "x[1] < 4000"}
    - {x: [[33001, 2], [1, 33001]], dtype: float32, fill: [random, sparse]}
  nightly:
    - {x: [[{any: few}, sizes], [tails, {any: small}]], axis: [-1, 0], beta: {any: [1, 2, 0.3]}, fill: [random, {any: hard_rows}]}
    - {<<: *axes, dtype: all, arrangement: arrangements}
    - {x: [[32, 1000], [12, 128, 128], [4, 50257]], dtype: float, fill: [random, spike, masked, blocks]}

relu, leaky_relu, elu, sigmoid, tanh, softplus, silu, mish, hard_sigmoid, hard_swish:
  precommit:
    # Every 16-bit input.
    - {x: [65536], dtype: [float16, bfloat16], fill: every}

relu, sigmoid, tanh, gelu, softmax:
  precommit:
    - &far {arrangement: far, dtype: all, x: [5, 19]}
    - {<<: *far, x: [19], dtype: [float32, {any: all}]}

relu, sigmoid, gelu, softmax:
  precommit:
    - {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}
