add, sub, mul, div, floor_div, mod, pow, minimum, maximum, squared_difference, absolute_difference, select, prelu, clip:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}
    fill: [random, wide, special, exact, halves, limits, nan, inf, minus_inf]

add, sub, mul, div, floor_div, mod, pow, minimum, maximum, squared_difference, absolute_difference, select:
  space:
    a: any_broadcast
    chain: [{}, {b: any_broadcast}]

add, sub, mul, absolute_difference:
  space:
    chain: [{dtype: integer, overflow: saturate}]

# Compute Library's scales: 1/255 and powers of two.
mul:
  space:
    - chain: [{dtype: integer, rounding: [half_up, half_even]}]
    - scale: [0.00392156862745098, 0.5, 0.25, 0.125, 0.0078125, 0.000030517578125]
      work: 30 * prod(out) if scale != 1 and 'int' in dtype else 0

# A negative base gives NaN unless the exponent is whole.
pow:
  space:
    chain:
      - {a.fill: positive}
      - {dtype: [float, integer], b.fill: [exact, all_2]}
      - {dtype: quantized, b.fill: exact, b.quantization: {scale: 1, zero_point: 9}}
      - {dtype: float, a.fill: positive, b.fill: all_half}
      - {dtype: [float32, float64], a.fill: near_one, b.fill: offset}
      - {dtype: [float, integer]}

select:
  space:
    chain: [{}, {condition: any_broadcast}]

prelu:
  space:
    x: any_broadcast
    chain: [{}, {slope: any_broadcast}]

clip:
  space:
    chain:
      - {zip: {low: [0, 1, 2, 0, 3], high: [6, 5, 1, 1, 100]}}
      - {low: 0}
      - {high: 3}
      - {}
      - {dtype: [float, quantized, int8, int16, int32, int64], chain: [{low: -1, high: 1}, {low: -2}]}
      - {dtype: [float, quantized], low: -0.3, high: 2.1}
      - {dtype: float, low: -.inf, high: .inf}
    x: any_rank

# Many libraries take these only if the output is quantized as the input is.
minimum, maximum, select:
  space:
    chain:
      - {}
      - dtype: [qasymm8, qasymm8_signed]
        a.quantization: &alike {scale: 0.03125, zero_point: 90}
        b.quantization: *alike
        out.quantization: *alike
