filter2d, box_filter, gaussian_filter, sobel, scharr, median_filter, dilate, erode:
  space:
    sizes: {h: photo_sides, v: photo_sides}
    minor_sizes: {p: [1, 3], q: batch_sizes}
    x: [[h, v], [p, h, v], [q, p, h, v]]
    chain: [{}, {border: constant, constant: [0, 77, 255]}, {border: undefined}]
    fill: [random, positive, special, limits, exact, sparse]

filter2d, box_filter, gaussian_filter, median_filter, dilate, erode:
  space:
    minor_sizes: {r: filter_sides, s: filter_sides}

# Windows have odd sizes.
box_filter, median_filter, dilate, erode:
  space:
    size: &windows [[3, 3], [r // 2 * 2 + 1, s // 2 * 2 + 1], [5, 5], [7, 3], [1, 5], [2 * r + 1, 2 * r + 1]]
    work: 2 * prod(x) * prod(size) + 100 * prod(size)
    # With an undefined border, most of a small image is free.
    filter: &inside border != 'undefined' or 4 * max(h - size[0] + 1, 0) * max(v - size[1] + 1, 0) > h * v

gaussian_filter:
  space:
    size: [[5, 5], [7, 7], [r % 4 * 2 + 1, s % 4 * 2 + 1]]
    work: 2 * prod(x) * prod(size)
    filter: *inside

box_filter, gaussian_filter:
  space:
    chain: [{dtype: uint8, rounding: truncate}]

filter2d:
  space:
    kernel: *windows
    divisor: [16, 2, 32, 37, 256]
    chain:
      - {}
      - {dtype: uint8, rounding: truncate}
      - {dtype: uint8, out.dtype: int16, rounding: [nearest, truncate]}
      - {kernel.dtype: float32}
    work: 2 * prod(x) * prod(kernel) + 100 * prod(kernel)
    filter: border != 'undefined' or 4 * max(h - kernel[0] + 1, 0) * max(v - kernel[1] + 1, 0) > h * v

sobel, scharr:
  space:
    out.dtype: [int16, int32]
    work: 18 * prod(x)
    filter: border != 'undefined' or min(h, v) > 2

sobel:
  space:
    size: [5, 7]
    work: 2 * prod(x) * size * size
    filter: border != 'undefined' or min(h, v) > size + 2
