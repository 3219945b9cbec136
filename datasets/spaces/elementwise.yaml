add, sub, mul:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}
    a: [[m, n], [n], [p, m, n], [q, p, m, n], [], [1], [m, 1], [1, n], [p, 1, n], [p, m, 1], [1, m, n], [p, 1, 1], [1, m, 1], [1, p, 1, 1], [q, 1, m, 1]]
    chain:
      - {}
      - b: [[m, n], [n], [p, m, n], [q, p, m, n], [], [1], [m, 1], [1, n], [p, 1, n], [p, m, 1], [1, m, n], [p, 1, 1], [1, m, 1], [1, p, 1, 1], [q, 1, 1, n]]
    fill: [random, wide, special, exact, nan, inf, minus_inf]
