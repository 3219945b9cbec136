resize, warp_affine, warp_perspective, remap:
  space:
    sizes: {h: image_sides, v: image_sides, i: image_sides, j: image_sides}
    minor_sizes: {p: batch_sizes}
    fill: [positive, random, special, limits]
    work: 15 * prod(out)

resize:
  space:
    sizes: {c: channel_counts}
    zip: {x: [[p, c, h, v], [p, h, v, c]], layout: layouts}
    # Libraries have paths for whole factors.
    size: [[i, j], [2 * h, 2 * v], [h, v], ["(h + 1) // 2", "(v + 1) // 2"], [4 * h, 3 * v], [h, j], [i, 1], [2 * h - 1, 2 * v - 1]]
    chain:
      - {}
      - {border: constant, constant: [0, 7]}
      - {border: undefined}
      # Many libraries take it only if the output is quantized as the input is.
      - {dtype: [qasymm8, qasymm8_signed], x.quantization: &alike {scale: 0.03125, zero_point: 90}, out.quantization: *alike}
    work: 12 * prod(out) + (2 * (h * size[0] + v * size[1]) + p * c * size[0] * v * (8 + h + size[1]) // 16 + 40 * (h + v + sum(size)) if mode == 'area' else 0)

warp_affine, warp_perspective, remap:
  space:
    minor_sizes: {c: [1, 3]}
    x: [[h, v], [c, h, v], [p, c, h, v]]
    chain: [{}, {constant: [1, 9]}, {border: [replicate, undefined]}]

warp_affine, warp_perspective:
  space:
    size: [[i, j], [2 * h, 2 * v]]
    # With an undefined border, what lies outside the image is free.
    filter: border != 'undefined' or min(h, v) > 4 and (not size or min(size) > 4 and prod(size) <= 4 * h * v)

warp_affine:
  space:
    matrix:
      - [1, 0, 0.5, 0, 1, -1.5]
      - [0.9, -0.3, 1.7, 0.25, 1.1, -2.2]
      - [1, 0, 0, 0, 1, 0]
      - [0, 1, 0, -1, 0, h - 1]
      - [-1, 0, v - 1, 0, 1, 0]
      - [0.5, 0, -0.25, 0, 0.5, -0.25]

warp_perspective:
  space:
    matrix:
      - [1, 0.1, 0.5, 0, 1, -1.5, 0.02, 0, 1]
      - [0.9, -0.3, 1.7, 0.25, 1.1, -2.2, 0.01, 0.02, 1]
      - [2, 0, 1, 0, 2, -3, 0, 0, 2]
      - [1, 0, 0, 0, 1, 0, 0, 0, 1]

remap:
  space:
    size: [[i, j], [h, v]]
    filter: border != 'undefined' or min(h, v) > 2
