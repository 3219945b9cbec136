equal, not_equal, less, less_equal, greater, greater_equal, logical_and, logical_or, bitwise_and, bitwise_or, bitwise_xor:
  space:
    sizes: &sizes {n: model_widths, m: token_counts}
    minor_sizes: &minor {p: batch_sizes, q: head_counts}
    a: any_broadcast
    chain: [{}, {b: any_broadcast}]

logical_not, bitwise_not:
  space: {sizes: *sizes, minor_sizes: *minor, x: any_rank}

logical_and, logical_or, logical_not:
  space:
    fill: [random, special]

bitwise_and, bitwise_or, bitwise_xor, bitwise_not:
  space:
    fill: [random, wide, special]

equal, not_equal, less, less_equal, greater, greater_equal:
  space:
    # `exact` has few values, and so many ties.
    fill: [exact, special, halves, random, wide, limits, nan, inf]
    # Quantized alike, so that stored values can be compared; and not, so that unequal ones stand for equal numbers.
    chain:
      - {}
      - dtype: [qasymm8, qasymm8_signed]
        zip:
          a.quantization: [{scale: 0.1, zero_point: 30}, {scale: 0.25, zero_point: 10}, {scale: 0.5, zero_point: 20}]
          b.quantization: [{scale: 0.1, zero_point: 30}, {scale: 0.5, zero_point: 40}, {scale: 0.5, zero_point: 21}]
