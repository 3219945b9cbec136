sets:
  broadcasts_a: [[5, 17], [17], [5, 1], [1, 17], [], [1], [4, 1, 9], [3, 1], [2, 3, 1, 33], [2, 1, 3, 1, 5], [1, 1], [0, 1]]
  broadcasts_b: [[17], [5, 17], [1, 17], [5, 1], [3, 19], [67], [4, 3, 9], [2, 3, 35], [3, 4, 33], [4, 1, 2, 1], [9], [1, 5]]
  overflows: [wrap, saturate]
  # For a 3x4x19 tensor, with zero points that suit both 8-bit types.
  by_axis:
    - {scale: [0.03, 0.05, 0.04], zero_point: [70, 20, 110], axis: 0}
    - {scale: [0.04, 0.03, 0.06, 0.05], zero_point: [90, 0, 127, 40], axis: 1}

relu, exp, sigmoid, tanh, gelu:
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
    - {x: [[64, 4099]], fill: [random, wide, special], arrangement: twice}
    - {x: activations, dtype: [float32, {any: others}]}

gelu:
  precommit:
    - {x: [corners, [9, 1031]], approximate: tanh}
    - {x: [[9, 1031], [131, 7]], approximate: tanh, dtype: float, fill: [random, wide, non_finite]}
    - {x: [[3, 67]], approximate: tanh, dtype: float32, arrangement: strided}
  nightly:
    - {x: [tails, high_ranks, empties], approximate: tanh, arrangement: twice}
    - {x: [[64, 4099]], approximate: tanh, fill: [random, wide, special]}

add, mul:
  precommit:
    - {a: tails, dtype: float32}
    - {a: edges, dtype: [other_float, quantized]}
    - {a: [[1], [16], [35], [131]], dtype: integer, overflow: overflows, fill: wide}
    - {a: [[], high_ranks, empties], dtype: [float32, {any: others}]}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: [float32, {any: other_float}, {any: quantized}]}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, dtype: {any: integer}, overflow: overflows}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, dtype: float32, arrangement: twice}
    - {a: [[9, 1031]], dtype: [float, quantized], fill: [random, wide, special]}
    - {a: [[5, 131]], dtype: integer, overflow: overflows, fill: [random, special]}
    - {a: [19, 35], dtype: float, fill: [random, nan, inf, minus_inf]}
    - {a: [[3, 67], [2, 3, 2, 9]], dtype: [float32, {any: others}], arrangement: strided}
    - {a: [[{any: few}, {any: corners}]], arrangement: [padded, subtensor]}
    - {a: [[70001]], dtype: float32}
  nightly:
    - {a: [[tails], [primes], [long]], dtype: [float, quantized], fill: [random, wide], arrangement: twice}
    - {a: [[tails], [primes]], dtype: integer, overflow: overflows, fill: {any: [random, wide, special]}}
    - {zip: {a: broadcasts_a, b: broadcasts_b}, arrangement: twice}
    - {zip: {a: broadcasts_b, b: broadcasts_a}, fill: [random, wide]}
    - {a: [[64, 4099]], fill: [random, wide, special]}
    - zip: {a: [[1, 256, 56, 56], [1, 256, 56, 56], [8, 128, 768]], b: [[1, 256, 56, 56], [256, 1, 1], [768]]}
      dtype: [float32, {any: others}]

quantize:
  precommit:
    - {x: tails, dtype: float32, out.dtype: {any: [qasymm8, qasymm8_signed]}}
    - {x: corners, out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16]}
    - {x: [[5, 531]], out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16], fill: [random, special]}
    - {x: [[5, 9, 17]], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 2]}
    - {x: [[3, 4, 19]], dtype: float32, out.dtype: [qasymm8, qasymm8_signed], out.quantization: by_axis}
    - {x: [[], high_ranks, empties], dtype: float32}
    - {x: [[3, 67]], arrangement: strided}
  nightly:
    - {x: [[tails], [primes]], out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16]}
    - {x: [[{any: medium}, edges]], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1], arrangement: twice}
    - {x: activations, dtype: float32}

dequantize:
  precommit:
    - {x: tails, dtype: {any: [qasymm8, qasymm8_signed]}}
    - {x: corners, out.dtype: [float32, {any: [float16, bfloat16]}]}
    - {x: [[5, 531]], out.dtype: [float32, float16, bfloat16], fill: [random, special]}
    - {x: [[5, 9, 17]], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 2]}
    - {x: [[3, 4, 19]], dtype: [qasymm8, qasymm8_signed], x.quantization: by_axis}
    - {x: [[], high_ranks, empties], dtype: qasymm8}
    - {x: [[3, 67]], dtype: [qasymm8, {any: all}], arrangement: strided}
  nightly:
    - {x: [[tails], [primes]], out.dtype: [float32, float16, bfloat16]}
    - {x: [[{any: medium}, edges]], dtype: qsymm8_per_channel, x.channel_axis: [0, 1], arrangement: twice}
    - {x: activations, dtype: qasymm8_signed}
