sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  broadcasts_a: [[5, 17], [17], [5, 1], [], [67], [4, 1, 9], [2, 1, 3, 1, 5], [0, 1]]
  broadcasts_b: [[17], [5, 17], [1, 17], [3, 19], [1], [4, 3, 9], [4, 1, 2, 1], [1, 5]]

# The `exact` fill has few values, and so many ties.
equal, not_equal, less, less_equal, greater, greater_equal:
  precommit:
    - {a: lengths, dtype: float32, fill: exact}
    - {a: [[], highest_rank, [2, 0, 3]], dtype: float32, fill: exact}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: {any: [float32, others]}, fill: exact}
    - {a: [[3, 531]], fill: special}
    - {a: [[3, 531]], dtype: [float32, {any: other_float}], fill: halves}
    - {a: [[3, 67]], dtype: float32, fill: exact, arrangement: some_strides}
    # Quantized alike, so that stored values can be compared; and not, so that unequal ones stand for equal numbers.
    - a: [3, 531]
      dtype: [qasymm8, qasymm8_signed]
      zip:
        a.quantization: [{scale: 0.1, zero_point: 30}, {scale: 0.25, zero_point: 10}, {scale: 0.5, zero_point: 20}]
        b.quantization: [{scale: 0.1, zero_point: 30}, {scale: 0.5, zero_point: 40}, {scale: 0.5, zero_point: 21}]
      fill: exact
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}
  nightly:
    - {a: [[tails], [primes]], dtype: [float32, {any: others}], fill: exact, arrangement: {any: arrangements}}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, dtype: [float32, {any: others}], fill: exact, arrangement: twice}
    - {a: [[4, 4099]], fill: [random, wide, special]}

logical_and, logical_or, bitwise_and, bitwise_or, bitwise_xor:
  precommit:
    - {a: [[lengths], [], highest_rank, [2, 0, 3]], dtype: {any: all}}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: {any: all}}
    - {a: [[3, 531]]}
    - {a: [[3, 67]], dtype: {any: all}, arrangement: some_strides}
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: {any: all}}
  nightly:
    - {a: [[tails], [primes], high_ranks, empties], dtype: {any: all}, arrangement: twice}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, dtype: {any: all}, arrangement: twice}
    - {a: [[4, 4099]], fill: [random, special]}

logical_not, bitwise_not:
  precommit:
    - {x: [[lengths], [], highest_rank, [2, 0, 3]], dtype: {any: all}}
    - {x: [[3, 531]]}
    - {x: [[3, 67]], dtype: {any: all}, arrangement: some_strides}
  nightly:
    - {x: [[tails], [primes], high_ranks, empties], dtype: {any: all}, arrangement: twice}
    - {x: [[4, 4099]], fill: [random, special]}
