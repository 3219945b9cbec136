neg:
  space:
    sizes: {length: [1000], rows: null}
    minor_sizes: [heads]
    x: [[rows, length], [heads, rows, 2 * length]]
    fill: [random, spike, special]
    filter: x[-1] != 4
    work: 2 * prod(x)
