sets:
  hard_fills: [random, wide, special]
  some_strides: [padded, subtensor, transposed, {any: strided}]
  broadcasts_a: [[5, 17], [17], [5, 1], [1, 17], [], [1], [4, 1, 9], [3, 1], [2, 3, 1, 33], [2, 1, 3, 1, 5], [1, 1], [0, 1]]
  broadcasts_b: [[17], [5, 17], [1, 17], [5, 1], [3, 19], [67], [4, 3, 9], [2, 3, 35], [3, 4, 33], [4, 1, 2, 1], [9], [1, 5]]
  overflows: [wrap, saturate]
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  fewer_a: [[5, 17], [17], [5, 1], [], [67], [4, 1, 9], [2, 1, 3, 1, 5], [0, 1]]
  fewer_b: [[17], [5, 17], [1, 17], [3, 19], [1], [4, 3, 9], [4, 1, 2, 1], [1, 5]]
  ones_or_5: [1, 5]
  ones_or_19: [1, 19]
  ones_or_3: [1, 3]

add, mul:
  precommit:
    - {a: tails, dtype: float32}
    - {a: edges, dtype: [other_float, quantized]}
    - {a: [[1], [16], [35], [131]], dtype: integer, overflow: overflows, fill: wide}
    - {a: [[], high_ranks, empties], dtype: [float32, {any: others}]}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: [float32, {any: other_float}, {any: quantized}]}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: {any: integer}, overflow: overflows}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, dtype: float32, arrangement: twice}
    - {a: [[9, 1031]], dtype: [float, quantized], fill: hard_fills}
    - {a: [[5, 131]], dtype: integer, overflow: overflows, fill: [random, special]}
    - {a: [19, 35], dtype: float, fill: [random, nan, inf, minus_inf]}
    - {a: [[3, 67], [2, 3, 2, 9]], dtype: [float32, {any: others}], arrangement: strided}
    - {a: [[{any: few}, {any: corners}]], arrangement: [padded, subtensor]}
    - {a: [[70001]], dtype: float32}
    # Equal sizes invite the wrong path.
    - zip:
        a: [[4, 1], [1, 4], [4, 4], [4, 4], [4, 1, 4], [4, 4, 4], [4], [2, 1, 6]]
        b: [[1, 4], [4, 1], [4], [4, 1], [4, 4], [4, 1, 1], [4, 1], [1, 2, 6]]
      dtype: [float32, {any: others}]
    - {a: [5, 19], arrangement: far}
    - {a: [19], dtype: float32, arrangement: far}
    - {a: [3, 4], b: [3, 4], invalid: [{b: [[3, 5], [2, 4], [3]]}, {a: [[4, 3], [3, 0]]}], dtype: [float32, {any: others}]}
    - {a: [2, 3, 5, 7], b: [[2, 3, 5, 7], [3, 1, 1]], dtype: float32, a.arrangement: orders, out.arrangement: [contiguous, channels_last]}
    # Every pattern of broadcasting up to rank 3. Small steps make a quantized multiplier larger than 1.
    - {a: [ones_or_5, ones_or_19], b: [ones_or_5, ones_or_19], dtype: float32}
    - {chain: [{a: [3, 5, 19], b: &some [ones_or_3, ones_or_5, ones_or_19]}, {a: *some, b: [3, 5, 19]}], dtype: float32}
    - {a: [5, 19], b: [[5, 19], [1, 19], [5, 1], []], dtype: [quantized, {any: other_float}], fill: exact}
  nightly:
    - {a: [[tails], [primes], [long]], dtype: [float, quantized], fill: [random, wide], arrangement: twice}
    - {a: [[tails], [primes]], dtype: integer, overflow: overflows, fill: {any: hard_fills}}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, arrangement: twice}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, fill: [random, wide]}
    - {a: [[64, 4099]], fill: hard_fills}
    - zip: {a: [[1, 256, 56, 56], [1, 256, 56, 56], [8, 128, 768]], b: [[1, 256, 56, 56], [256, 1, 1], [768]]}
      dtype: [float32, {any: others}]

sub, div, floor_div, mod, minimum, maximum, squared_difference, absolute_difference, select:
  precommit:
    - {a: lengths, dtype: float32}
    - {a: [[], highest_rank, [2, 0, 3]], dtype: [float32, {any: others}]}
    - {a: [[3, 67]], arrangement: {any: [contiguous, contiguous, padded, subtensor]}}
    - {a: [[3, 67]], dtype: float32, arrangement: some_strides}
    - {a: [[3, 531]], dtype: [float32, {any: other_float}], fill: hard_fills}
    - {a: [131], dtype: integer, fill: {any: [wide, special]}}
  nightly:
    - {a: [[tails], [primes]], dtype: [float32, {any: others}], arrangement: {any: arrangements}}
    - {a: [[], high_ranks, empties], dtype: [float32, {any: others}]}
    - {a: [[3, 67]], dtype: [float32, {any: others}], arrangement: strided}
    - {a: [[4, 4099]], fill: hard_fills}
    - {a: [[8, 128, 768]], dtype: float32}

sub, div, floor_div, mod, minimum, maximum, squared_difference, absolute_difference:
  precommit:
    - {zip: {a: fewer_a, b: fewer_b}, dtype: [float32, {any: others}]}
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}
  nightly:
    - {zip: {a: fewer_b, b: fewer_a}, dtype: [float32, {any: others}], arrangement: twice}

sub, absolute_difference:
  precommit:
    - {a: [131], dtype: integer, overflow: saturate, fill: special}
  nightly:
    - {a: [[corners]], dtype: integer, overflow: saturate, fill: {any: hard_fills}}

# Whole quotients, and so remainders of 0, of either sign.
div, floor_div, mod:
  precommit:
    - {a: [131], dtype: [float32, int32, {any: others}], fill: exact}
  nightly:
    - {a: [[3, 531]], fill: [exact, halves]}

mod:
  precommit:
    - {a: [131], sign: dividend, dtype: [float32, int32, {any: other_float}, {any: integer}], fill: hard_fills}
  nightly:
    - {a: [[3, 531]], sign: dividend, fill: [exact, wide, special]}

# Compute Library's scales: 1/255 and powers of two.
mul:
  precommit:
    - {a: [[3, 131]], scale: 0.00392156862745098, rounding: [half_up, half_even], dtype: [uint8, int16], overflow: overflows, fill: wide}
    - {a: [[3, 131]], scale: [0.5, 0.000030517578125], dtype: [uint8, int16, int32], overflow: overflows, fill: wide}
    - {a: [[3, 131]], scale: 0.25, rounding: [zero, half_up, half_even], dtype: [int16, {any: integer}], fill: [exact, special]}
    - {a: [5, 17], b: [17], scale: [0.00392156862745098, 0.125], dtype: [float, quantized]}
    - {a: [5], dtype: float32, invalid: {scale: -1}}
  nightly:
    - {a: [[corners]], scale: [0.00392156862745098, 0.0078125], rounding: [zero, half_up, half_even], overflow: {any: overflows},
       dtype: [uint8, int8, int16], fill: wide, filter: "a[0] > 1"}
    - {a: [[3, 531]], scale: [0.00392156862745098, 0.125], dtype: float, fill: [wide, special]}

# A negative base gives NaN unless the exponent is whole.
pow:
  precommit:
    - {a: lengths, dtype: float32, a.fill: positive}
    - {a: [[], highest_rank, [2, 0, 3]], dtype: [float32, {any: others}], a.fill: positive}
    - {zip: {a: fewer_a, b: fewer_b}, dtype: [float32, {any: others}], a.fill: positive}
    - {a: [[3, 67]], dtype: float32, a.fill: positive, arrangement: some_strides}
    - {a: [[3, 531]], fill: [positive, wide, special], dtype: float}
    - {a: [[3, 531]], b.fill: exact, dtype: [float, integer]}
    # A negative base needs a whole exponent.
    - &whole_exponents {a: [[3, 531]], b.fill: exact, b.quantization: {scale: 1, zero_point: 9}, dtype: quantized}
    - {a: [[3, 531]], a.fill: positive, dtype: quantized}
    - {a: [[3, 531]], dtype: [int32, int64]}
    - {a: [[3, 531]], dtype: float32, a.fill: near_one, b.fill: offset}
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}
  nightly:
    - {a: [[tails], [primes]], dtype: [float32, {any: others}], a.fill: positive, arrangement: {any: arrangements}}
    - {zip: {a: fewer_b, b: fewer_a}, b.fill: exact, dtype: [float, integer]}
    - {<<: *whole_exponents, a: [[corners], [4, 4099]]}
    - {a: [[4, 4099]], fill: [positive, wide, special, halves]}

prelu:
  precommit:
    - {x: [[2, lengths]], dtype: float32}
    - {zip: {x: fewer_a, slope: fewer_b}, dtype: [float32, {any: others}]}
    - {x: [2, 3, 4, 5], slope: [[3, 1, 1], [5], []], dtype: [float32, {any: others}]}
    - {x: [[3, 67]], arrangement: [contiguous, {any: [padded, subtensor]}]}
    - {x: [[3, 67]], dtype: float32, arrangement: some_strides}
    - {x: [[3, 531]], dtype: [float32, {any: other_float}], fill: hard_fills}
    - {x: [3, 4], invalid: {slope: [[3, 5], [3]]}, dtype: float32}
  nightly:
    - {x: [[{any: few}, tails], high_ranks, empties], dtype: [float32, {any: others}], arrangement: {any: arrangements}}
    - {zip: {x: fewer_b, slope: fewer_a}}
    - {x: [[4, 4099]], fill: hard_fills}

select:
  precommit:
    - zip: {a: [[4, 3, 9], [5, 17], [], [5, 1], [17]], b: [[4, 3, 9], [], [5, 17], [1, 17], [17]], condition: [[4, 1, 1], [17], [5, 17], [], [3, 1]]}
      dtype: [float32, {any: others}]
    - {a: [3, 4], invalid: [{b: [3, 5]}, {condition: [[3], [4, 4]]}], dtype: float32}
  nightly:
    - {zip: {a: fewer_a, b: fewer_b, condition: fewer_a}, dtype: [float32, {any: others}], arrangement: twice}

clip:
  precommit:
    - {x: lengths, low: 0, high: 6, dtype: float32}
    - {x: [[], highest_rank, [2, 0, 3]], low: 0, high: 6, dtype: [float32, {any: others}]}
    - {x: [[3, 67]], low: 1, high: 5, fill: wide, arrangement: {any: [contiguous, contiguous, padded, subtensor]}}
    - {x: [[3, 67]], low: -1, high: 1, dtype: float32, arrangement: some_strides}
    - {x: [131], chain: [{low: -2}, {high: 3}, {low: 2, high: 1}, {}], dtype: [float32, int8, {any: quantized}], fill: [random, special]}
    - {x: [131], low: -0.3, high: 2.1, dtype: float, fill: [random, special]}
    - {x: [5], low: 0, dtype: int8, invalid: [{low: 0.5}, {high: 128}]}
    # Every 16-bit input.
    - {x: [65536], dtype: [float16, bfloat16], fill: every, low: 0, high: 6}
  nightly:
    - {x: [[tails], [primes]], low: 0, high: 6, dtype: [float32, {any: others}], arrangement: {any: arrangements}}
    - {x: [[4, 4099]], zip: {low: [0, 3], high: [6, 100]}, fill: hard_fills}
