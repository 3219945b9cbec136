relu, leaky_relu, elu, sigmoid, tanh, gelu, softplus, silu, mish, hard_sigmoid, hard_swish, linear:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}
    x: any_rank
    fill: [random, wide, special, negative, tiny, halves, nan, inf, minus_inf]

relu:
  space:
    chain:
      - {fill: [random, wide, special, tiny]}
      - {dtype: [float, float8], fill: [nan, inf, minus_inf]}
      # Some libraries take it only if the output is quantized as the input is.
      - {dtype: [qasymm8, qasymm8_signed], x.quantization: &alike {scale: 0.03125, zero_point: 90}, out.quantization: *alike}

# A slope above 1 or below 0 is no `max(x, alpha * x)`.
leaky_relu, elu:
  space:
    alpha: [0.2, 0.1, 0, 1, 2, 0.5, -1, -0.5]

silu:
  space:
    alpha: [1.702, 0.5, 2]

hard_sigmoid, linear, tanh:
  space:
    alpha: [0.16666666666666666, 1, 0.5, 2, -1, 0.7, 1.3, -1.5]
    beta: [0.5, 0, 1, 2, 0.6, 0.3, -0.7, -1.5]

softmax, log_softmax:
  space:
    sizes: {n: [token_counts, 1000, 4096, vocabularies], m: token_counts}
    minor_sizes: {p: head_counts, q: batch_sizes}
    zip: {x: along_shapes, axis: along_axes}
    beta: [0.7, 2, 0.3, 0.125, -1]
    fill: [random, spike, exact, negative, offset, remote, constant, tiny, close, sparse, masked, masks, non_finite]
    work: prod(x)

log_softmax:
  space:
    # A row of one gives 0, which is below the bound of a stored sum.
    filter: n != 1 or dtype != 'bfloat16'
