fft, ifft:
  space:
    sizes: {n: [256, 400, 512, 1024, 2048, 4096], m: token_counts, k: image_sides}
    minor_sizes: {p: batch_sizes}
    zip:
      x: [[m, n, 2], [n, 2], [m, n, 1], [n, m, 2], [n, m, 1], [k, n, 2], [k, n, 1], [p, k, n, 2], [k, p, n, 2], [p, k, n, 2],
          [p, 2, n, m, 2], [2, 1, p, 1, 2, m, n, 2]]
      axes: [[-2], [0], [1], [0], [-3], [0, 1], [0, 1], [1, 2], [0, -2], [0, 1, 2], [2], [0, 6]]
    # No `constant`: all but one of its outputs are 0, which is below any bound.
    fill: [random, sparse, positive, exact, spike, special]
