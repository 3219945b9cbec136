sets:
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]

abs, neg, sign, square, reciprocal, expm1, log1p, sin, cos, tan, erf, floor, ceil, round:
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

# Defined from 0 up.
sqrt, rsqrt, log:
  precommit:
    - {x: lengths, dtype: float32, fill: positive}
    - {x: [[], {any: high_ranks}, highest_rank, [0], [2, 0, 3]], dtype: [float32, {any: others}], fill: positive}
    - {x: [[3, 67]], fill: positive, arrangement: [contiguous, {any: [padded, subtensor]}]}
    - {x: [[3, 67]], dtype: float32, fill: positive, arrangement: [padded, subtensor, transposed, {any: strided}]}
    - {x: [[3, 531]], fill: [positive, wide, special]}
  nightly:
    - {x: [[tails], [primes]], dtype: [float32, {any: others}], fill: positive, arrangement: {any: arrangements}}
    - {x: [[], high_ranks, empties], dtype: [float32, {any: others}], fill: positive, arrangement: twice}
    - {x: [[3, 67]], dtype: [float32, {any: others}], fill: positive, arrangement: strided}
    - {x: [[16, 4099]], fill: [positive, wide, special]}
    - {x: [19, 35], dtype: float32, fill: [nan, inf, minus_inf]}
    - {x: [[1, 197, 3072]], dtype: float32, fill: positive}

abs, neg, square:
  precommit:
    - {x: [131], dtype: integer, overflow: [wrap, saturate], fill: special}
  nightly:
    - {x: [[corners]], dtype: integer, overflow: saturate, fill: [wide, special]}

sign:
  precommit:
    - {x: [131], dtype: integer, fill: special}

log, expm1, log1p:
  precommit:
    - {x: [[3, 531]], dtype: [float32, float64], fill: [near_one, tiny]}

sin, cos, tan:
  precommit:
    - {x: [[3, 531]], dtype: [float32, float64], fill: [offset, remote, large]}

floor, ceil, round:
  precommit:
    - {x: [[3, 531]], fill: halves}
  nightly:
    - {x: [[16, 4099]], fill: halves}

round:
  precommit:
    - {x: [[3, 531]], rounding: [half_away, half_up], fill: [halves, {any: [wide, special]}]}
  nightly:
    - {x: [[corners], [16, 4099]], rounding: [half_away, half_up], fill: halves}

exp:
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
    - &far {arrangement: far, dtype: all, x: [5, 19]}
    - {<<: *far, x: [19], dtype: [float32, {any: all}]}
  nightly:
    - {x: [tails, primes, long, [{any: medium}, tails]], arrangement: twice}
    - {x: [[], high_ranks, empties], arrangement: arrangements}
    - {x: [[64, 4099]], fill: [random, wide, special], arrangement: twice}
    - {x: activations, dtype: [float32, {any: others}]}

abs, neg, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, erf, floor, ceil, round:
  precommit:
    # Every 16-bit input.
    - {x: [65536], dtype: [float16, bfloat16], fill: every}
