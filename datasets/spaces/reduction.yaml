sets:
  extremes: [spike, ties, random, negative, positive, close, exact, limits, flat, masked, non_finite]

reduce_sum, reduce_mean, reduce_sum_square, reduce_prod, reduce_max, reduce_min, reduce_any, reduce_all, mean_stddev:
  space:
    sizes: {n: model_widths, m: token_counts, k: image_sides}
    minor_sizes: {p: batch_sizes}
    zip: {x: [over_shapes, [], [m, n]], axes: [over_axes, [], []]}

reduce_sum, reduce_sum_square:
  space:
    fill: [exact, sparse, positive, random, negative, spike, limits, flat, non_finite]

# A long mean of whole numbers cancels to below the rounding of a running one.
reduce_mean:
  space:
    fill: [positive, sparse, spike, exact, random, negative, limits, flat, non_finite]

reduce_prod:
  space:
    fill: [near_one, random, exact, negative, wide, non_finite]
    # Any other long product overflows in some order, and is free.
    filter: fill == 'near_one' or dtype[:3] == 'int' or prod((n, k, p)[:len(axes)]) <= (8 if fill == 'wide' else 70)
    work: prod(x)

reduce_max, reduce_min:
  space:
    fill: extremes

reduce_any, reduce_all:
  space:
    fill: random

mean_stddev:
  space:
    zip: {x: over_shapes, axes: over_axes}
    correction: [1, 2]
    fill: [random, positive, sparse, offset, constant, tiny, large, negative, limits, special]
    work: 2 * prod(x)

cumsum, argmax, argmin, top_k:
  space:
    sizes: {n: [model_widths, vocabularies], m: token_counts}
    minor_sizes: {p: batch_sizes, q: null}
    zip: {x: along_shapes, axis: along_axes}
    fill: extremes

cumsum:
  space:
    fill: [exact, sparse, positive, random, negative, non_finite]

top_k:
  space:
    sizes: {t: [1, 2, 5, 8, 50, 1000]}
    k: ["min(t, n)", 1, n, "max(n - t, 0)", n // 2]
    work: prod(x)
