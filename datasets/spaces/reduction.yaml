cumsum:
  space:
    sizes: {n: [model_widths, vocabularies], m: token_counts}
    minor_sizes: {p: batch_sizes, q: null}
    zip:
      x: [[m, n], [n], [n, m], [p, n, m], [p, m, n], [n, p, m], [q, p, n, m], [q, n, p, m]]
      axis: [-1, 0, 0, 1, 2, -3, -2, 1]
    fill: [exact, sparse, positive, random, special]
