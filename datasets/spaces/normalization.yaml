sets:
  rows_of: [random, sparse, spike, positive, exact, offset, constant, tiny, large, non_finite]
  # To be zipped: c channels, of h x v pixels.
  image_shapes: [[p, c, h, v], [p, h, v, c], [p, c, v], [p, v, c], [p, c, 2, h, v], [p, 2, h, v, c], [p, c, 1, 2, 1, 2, h, v]]
  image_layouts: [NCHW, NHWC, NCHW, NHWC, NCHW, NHWC, NCHW]

layer_norm, rms_norm, l2_normalize, mean_stddev_norm:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes}
    epsilon: [1.0e-6, 1.0e-12, 1.0e-3, 0.5]
    fill: rows_of
    work: prod(x)

layer_norm, rms_norm:
  space:
    minor_sizes: {k: null}
    zip:
      x: [[m, n], [n], [p, m, n], [p, m, n], [k, n], [m, k, n], [m, n, k], [p, k, m, n], [m, p, k, n], [p, m, k, n], [p, 2, m, k, n], [2, 1, p, 1, m, 2, k, n]]
      first_axis: [-1, 0, -1, 2, 0, 1, -2, -1, 1, 2, -2, 5]

l2_normalize:
  space:
    minor_sizes: {q: null}
    zip: {x: along_shapes, axis: along_axes}

mean_stddev_norm:
  space:
    minor_sizes: {k: null}
    zip: {x: over_shapes, axes: over_axes}
    # A constant row, or a row of one, gives 0, give or take its rounding over the root of epsilon.
    filter: ["n != 1 or fill not in ('offset', 'large')", fill != 'constant' or epsilon > 0.1]

batch_norm, instance_norm, group_norm, local_response_norm:
  space:
    sizes: {c: channel_counts, h: image_sides, v: image_sides}
    minor_sizes: {p: batch_sizes}

batch_norm, instance_norm, group_norm:
  space:
    epsilon: [1.0e-3, 1.0e-12, 0.25, 0.5]
    fill: rows_of
    work: 2 * prod(x)

instance_norm:
  space:
    zip: {x: image_shapes, layout: image_layouts}

batch_norm, local_response_norm:
  space:
    zip: {x: [image_shapes, [p, c]], layout: [image_layouts, NCHW]}

batch_norm:
  space:
    - chain: [{scale: [c], bias: [c]}, {}, {scale: [c]}, {bias: [c]}]
    - chain: [{}, {low: 0}, {low: 0, high: 6}, {low: -1, high: 1}, {high: 0.5}]
    - fill: [random, positive, special, offset, constant, tiny, nan, inf]

group_norm:
  space:
    minor_sizes: {groups: [1, 8, 32]}
    zip:
      x: [[p, groups * c, h, v], [p, h, v, groups * c], [p, groups * c, v], [p, v, groups * c], [p, groups * c], [p, groups, h, v],
          [p, groups * c, 2, h, v], [p, 2, h, v, groups * c], [p, groups * c, 1, 2, 1, 2, h, v]]
      layout: [NCHW, NHWC, NCHW, NHWC, NCHW, NCHW, NCHW, NHWC, NCHW]

local_response_norm:
  space:
    minor_sizes: {t: [3, 5]}
    size: [5, t, 3, 4, 9]
    alpha: [0.2, 0.0001, 0.1, 1, 0]
    beta: [0.5, 1, 2]
    kappa: [2, 0.1]
    fill: [random, positive, sparse, large, offset, constant, special]
    work: prod(x) * (3 + size // 8)
