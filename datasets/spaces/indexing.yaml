sets:
  tables: [[n, m], [n], [n, m], [p, n, m], [p, n, m], [p, n, m], [n, p, m], [q, p, n, m], [q, p, n, 2, m], [2, 1, q, 1, n, 2, p, m]]

# n is the indexed axis, and t counts the indices.
gather, gather_elements, gather_nd, scatter_nd:
  space:
    sizes: {n: [token_counts, vocabularies], m: model_widths, t: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}
    zip:
      index_range: [signed, signed, nonnegative, nonnegative, nonnegative, any, any]
      indices.dtype: [int64, int32, int64, int32, uint32, int32, int64]
    fill: [random, distinct, special]

gather:
  space:
    chain:
      - {x: [n, m], indices: [[t], [p, t], [], [q, p, t], [q, 2, p, t], [2, q, 2, p, 2, t]]}
      - {x: [n], indices: [[t], [p, t]]}
      - zip:
          x: [[m, n], [p, n, m], [p, m, n], [n, p, m], [q, p, n, m], [q, p, n, 2, m], [2, 1, q, 1, n, 2, p, m]]
          axis: [1, 1, -1, -3, -2, 2, 4]
        indices: [t]
      - {x: [p, n, m], axis: 1, indices: [[], [q, t]]}
      - zip:
          x: [[p, n], [p, n, m], [p, m, n], [q, p, n, m], [q, p, m, n]]
          indices: [[p, t], [p, t], [p, q, t], [q, p, t], [q, p, t]]
          axis: [1, 1, 2, 2, -1]
          batch_dims: [1, 1, 1, 2, 2]

gather_elements:
  space:
    zip:
      x: [[m, n], [n], [n, m], [n, m + 2], [p, n, m], [p + 1, m + 1, n], [n, p, m], [q, p, n, m], [q, p, n, 2, m], [2, 1, q, 1, n, 2, p, m]]
      indices: [[m, t], [t], [t, m], [t, m], [p, t, m], [p, m, t], [t, p, m], [q, p, t, m], [q, p, t, 1, m], [2, 1, q, 1, t, 2, p, m]]
      axis: [1, 0, 0, 0, 1, -1, -3, -2, 2, 4]

gather_nd:
  space:
    chain:
      - zip:
          x: tables
          indices: [[t, 1], [t, 1], [t, 2], [t, 2], [t, 3], [3], [q, t, 1], [2, t, 2], [t, 4], [t, 5]]
      - {x: [[n, m], [p, n, m]], indices: [[q, 2, t, 1], [q, 2, 3, t, 2], [2, q, 1, 2, 3, t, 1]]}
      - zip:
          x: [[p, n, m], [p, n, m], [q, p, n, m], [q, p, n, m]]
          indices: [[p, t, 1], [p, t, 2], [q, p, 1], [q, p, t, 2]]
          batch_dims: [1, 1, 2, 2]

scatter_nd:
  space:
    # Without a reduction, no place may repeat.
    zip:
      x: [tables, [n, m], [p, n, m]]
      indices:
        - ["min(t, n) if reduction == 'none' else t", 1]
        - ["min(t, n) if reduction == 'none' else t", 1]
        - ["min(t, n * m) if reduction == 'none' else t", 2]
        - ["min(t, n * p) if reduction == 'none' else t", 2]
        - ["min(t, n * p * m) if reduction == 'none' else t", 3]
        - [3]
        - [q, "min(t, n // max(q, 1)) if reduction == 'none' else t", 1]
        - [2, "min(t, q * p // 2) if reduction == 'none' else t", 2]
        - ["min(t, n) if reduction == 'none' else t", 4]
        - ["min(t, n) if reduction == 'none' else t", 5]
        - [q, 2, "min(t, n // max(2 * q, 1)) if reduction == 'none' else t", 1]
        - [2, q, 1, 2, "min(t, p * n // max(4 * q, 1)) if reduction == 'none' else t", 2]
    fill: [random, exact, near_one, positive, special]

one_hot:
  space:
    - sizes: {n: token_counts, depth: [10, 1000, vocabularies], m: batch_sizes}
      minor_sizes: {p: null, q: null}
      zip:
        indices: [[n], [m, n], [], [n], [m, n], [m, n], [p, m, n], [q, p, m, n], [q, 2, p, m, n], [2, 1, q, p, 2, m, n]]
        axis: [-1, -1, 0, 0, 0, 1, -2, 4, 2, 3]
      fill: random
    - chain:
        - {out.dtype: [float32, float16, bfloat16, float64, int8, uint8, int16, uint16, int32, uint32, int64, uint64, bool]}
        - {out.dtype: [float32, float16, bfloat16], on: 0.9, off: -0.1}
        - {out.dtype: [float32, int32, uint8], on: 5, off: 2}
        - {out.dtype: float32, on: 0, off: -.inf}
