adamw_step:
  space:
    sizes: {n: model_widths, m: model_widths}
    minor_sizes: {p: null}
    param: [[n], [m, n], [p, m, n], []]
    step: [10, 1, 2, 1000, 100000]
    # Large rates, so that the step shows in a 16-bit parameter.
    learning_rate: [0.1, 1, 0]
    beta1: [0.5, 0]
    beta2: [0.95, 0.5]
    epsilon: [1.0e-3, 0.5]
    weight_decay: [0, 0.1, 0.5]
    chain:
      - {}
      - {exp_avg.dtype: float32, exp_avg_sq.dtype: float32, dtype: [float16, bfloat16]}
      - {grad.fill: [tiny, sparse, large, nan, inf]}
    fill: [random, positive, exact, tiny]
    work: 8 * prod(param)
