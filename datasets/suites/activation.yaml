sets:
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]

leaky_relu, elu, softplus, silu, mish, hard_sigmoid, hard_swish, linear:
  precommit:
    - {x: lengths, dtype: float32}
    - {x: [[], {any: high_ranks}, highest_rank, [0], [2, 0, 3]], dtype: [float32, {any: others}]}
    - {x: [[3, 67]], arrangement: [contiguous, {any: [padded, subtensor]}]}
    - {x: [[3, 67]], dtype: float32, arrangement: [padded, subtensor, transposed, {any: strided}]}
    - {x: [[3, 531]], dtype: float, fill: [random, wide, special]}
  nightly:
    - {x: [[tails], [primes]], dtype: [float32, {any: others}], arrangement: {any: arrangements}}
    - {x: [[], high_ranks, empties], dtype: [float32, {any: others}], arrangement: twice}
    - {x: [[3, 67]], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[16, 4099]], fill: [random, wide, special]}
    - {x: [19, 35], dtype: float32, fill: [nan, inf, minus_inf]}
    - {x: [[1, 197, 3072]], dtype: float32}

# A slope above 1 or below 0 is no `max(x, alpha * x)`.
leaky_relu, elu:
  precommit:
    - {x: [131], alpha: [0.2, 2, -0.5], dtype: [float32, {any: other_float}, {any: quantized}]}
  nightly:
    - {x: [[3, 531]], alpha: [0.2, 2], fill: [random, special]}

silu:
  precommit:
    - {x: [131], alpha: [1.702, 0.5], dtype: [float32, {any: other_float}, {any: quantized}]}
    - {x: [5], dtype: float32, invalid: {alpha: 0}}
  nightly:
    - {x: [[3, 531]], alpha: 1.702, fill: [random, wide, special]}

hard_sigmoid, linear, tanh:
  precommit:
    - {x: [131], zip: {alpha: [0.16666666666666666, 0.5, -1.5], beta: [0.5, 0.6, 2]}, dtype: [float32, {any: other_float}, {any: quantized}]}
  nightly:
    - {x: [[3, 531]], alpha: 0.7, beta: 0.3, fill: [random, wide, special]}

linear:
  precommit:
    - {x: corners, alpha: 1.3, beta: -0.7, dtype: [float32, {any: others}]}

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
