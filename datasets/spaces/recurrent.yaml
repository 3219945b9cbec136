rnn, gru, lstm:
  space:
    sizes: {inputs: [80, 128, 256, 512], units: [64, 128, 256, 512], batch: batch_sizes}
    minor_sizes: {steps: [1, 4, 35]}
    gate_clip: [0.5, 3]
    # Terms of one sign do not cancel, so a 16-bit output can show a small change.
    fill: [random, sparse, positive, large, special]

rnn, gru:
  space:
    extras: [bias+h, "", bias, h]

rnn:
  space:
    work: (2 if direction == 'bidirectional' else 1) * steps * (6000 + prod(w[1:]) + prod(r[1:]) + batch * units * (8 + (inputs + units) // 8))

gru:
  space:
    work: (2 if direction == 'bidirectional' else 1) * steps * (20000 + prod(w[1:]) + prod(r[1:]) + 3 * batch * units * (8 + (inputs + units) // 8))

lstm:
  space:
    minor_sizes: {f: [128, 256]}
    chain:
      - {extras: [bias+h+c, "", bias, h, c, bias+h+c+peephole, bias+h+c+norm]}
      - {features: f, extras: [bias+h+c, bias+projection_bias], projection_clip: [0, 0.1]}
      - {features: f, extras: bias+h+c+peephole+norm+projection_bias, projection_clip: 0.7}
    cell_clip: [0.4, 3]
    work: (2 if direction == 'bidirectional' else 1) * steps * (40000 + prod(w[1:]) + prod(r[1:]) + 4 * batch * units * (8 + (inputs + r[2]) // 8))

quantized_lstm:
  space:
    sizes: {inputs: [80, 128, 256], units: [64, 128, 256], batch: batch_sizes}
    # The formats are part of the operation.
    zip:
      x.quantization: {scale: 0.0078125, zero_point: 128}
      out.quantization: {scale: 0.0078125, zero_point: 128}
      c.quantization: {scale: 0.00048828125}
      cell.quantization: {scale: 0.00048828125}
    c.fill: [tiny, random, special]
    fill: [random, sparse, exact, positive, limits, special]
    work: 20000 + batch * units * (30 + (inputs + units) // 4)
