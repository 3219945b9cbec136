sets:
  directions: [forward, reverse, bidirectional]

rnn, gru, lstm:
  precommit:
    - chain:
        - {steps: 2, batch: 2, inputs: corners, units: 5}
        - {steps: 2, batch: 2, inputs: 3, units: corners}
        - {steps: [1, 7], batch: [1, 9], inputs: 3, units: 5}
      extras: bias+h
      dtype: float32
    # Terms of one sign do not cancel, so a 16-bit output can show a small change.
    - {<<: &small {steps: 2, batch: 3, inputs: 5, units: 7}, extras: bias+h, direction: directions, fill: [random, positive]}
    - {<<: *small, chain: [{extras: [h, bias]}, {gate_clip: 0.5}, {samples: 1}], dtype: float32}
    - {<<: *small, batch: 0, dtype: float32}
    - {<<: *small, batch: 9, dtype: float32, fill: [random, large]}
    - {<<: *small, extras: bias+h, direction: bidirectional, dtype: float32, arrangement: strided}
    - {<<: *small, invalid: [{x: [[2, 3, 4], [0, 3, 5]]}, {h: [[1, 3, 6], [1, 2, 7]]}, {bias: [1, 7]}], dtype: float32}
  nightly:
    - {steps: {any: [1, 2, 5]}, batch: {any: small}, inputs: {any: edges}, units: [remainders, 64, 129], extras: bias+h,
       direction: {any: directions}, dtype: [float32, float64], arrangement: twice}
    - {steps: 4, batch: 8, inputs: 128, units: 256, extras: bias, dtype: [float32, float64], fill: [random, sparse]}

rnn:
  precommit:
    - {<<: *small, extras: bias+h, activation: [relu, sigmoid], dtype: float32, fill: [random, positive]}

gru:
  precommit:
    - {<<: *small, extras: [bias+h, h], linear_before_reset: true, direction: [forward, bidirectional], dtype: float32}

lstm:
  precommit:
    - &variants
      <<: *small
      chain:
        - {extras: [c, bias+h+c+peephole, bias+h+c+norm]}
        - {extras: bias+h+c, coupled: [input, forget]}
        - {extras: bias+h+c, cell_clip: 0.4}
        - {features: [4, 7], extras: [bias+h+c, bias+projection_bias], projection_clip: [0, 0.1]}
        - {features: 4, extras: bias+h+c+peephole+norm+projection_bias, coupled: input, cell_clip: 0.6, projection_clip: 0.7}
      dtype: float32
  nightly:
    - {<<: *variants, direction: directions, dtype: [float32, float64], arrangement: twice}

quantized_lstm:
  precommit:
    - &formats
      chain: [{batch: 3, inputs: corners, units: 5}, {batch: [1, 3], inputs: 4, units: corners}]
      x.quantization: {scale: 0.0078125, zero_point: 128}
      out.quantization: {scale: 0.0078125, zero_point: 128}
      c.quantization: {scale: 0.00048828125}
      cell.quantization: {scale: 0.00048828125}
      c.fill: [tiny, random]
    - {<<: *formats, chain: [{batch: 3, inputs: 5, units: 19}], c.fill: tiny, arrangement: strided}
    - {<<: *formats, chain: [{batch: 3, inputs: 5, units: 4}], c.fill: tiny, invalid: [{c: [[3, 5], [2, 4]]}, {bias: [15]}]}
  nightly:
    - {<<: *formats, chain: [{batch: {any: small}, inputs: {any: edges}, units: tails}]}
