roi_align, roi_pool, crop_resize:
  space:
    sizes: {h: [25, 38, 50], v: [38, 50, 68], c: channel_counts, count: [16, 100, 300]}
    minor_sizes: {p: batch_sizes, r: [7, 14], s: [7, 14]}
    size: [[r, s], [7, 7], [1, 1], [2, 3]]
    batches.dtype: [int64, int32]
    fill: [positive, random, negative, special]

roi_align, roi_pool:
  space:
    x: [p, c, h, v]
    spatial_scale: [0.25, 0.0625, 0.5, 0.3, 2]

roi_align:
  space:
    minor_sizes: {t: [2]}
    samples_per_side: [1, 2, "min(t, 64)"]
    work: count * (20000 + c * h * v // 4 + 12 * (c + 1) * (prod(size) * samples_per_side * samples_per_side if samples_per_side else (size[0] + h // 2) * (size[1] + v // 2)))

roi_pool:
  space:
    work: count * (3000 + 200 * prod(size) + c * h * v // 2)

crop_resize:
  space:
    x: [p, h, v, c]
    outside: [-2.5, 1]
    work: count * (12000 + c * h * v // 4 + 12 * (c + 1) * prod(size))
