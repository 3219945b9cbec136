depth_to_space, space_to_depth, reorg, batch_to_space, space_to_batch, channel_shuffle:
  space:
    sizes: {c: channel_counts, h: image_sides, v: image_sides}
    minor_sizes: {p: batch_sizes, r: [2, 3, 4]}
    fill: &fills [random, distinct, special]

depth_to_space, space_to_depth:
  space:
    block_size: [2, r, 4]
    work: 40 * block_size * block_size

depth_to_space:
  space:
    zip: {x: [[p, c * block_size * block_size, h, v], [p, h, v, c * block_size * block_size]], layout: layouts}

space_to_depth:
  space:
    zip: {x: [[p, c, h * block_size, v * block_size], [p, h * block_size, v * block_size, c]], layout: layouts}

reorg:
  space:
    stride: [2, r, 4]
    work: 40 * stride * stride
    zip: {x: [[p, c, h * stride, v * stride], [p, h * stride, v * stride, c]], layout: layouts}

batch_to_space, space_to_batch:
  space:
    minor_sizes: {s: [2, 3, 4], t: [1, 2, 3]}
    block: [[2, 2], [r, s], [r, r], [3, 1], [1, 4]]
    work: 40 * prod(block)

batch_to_space:
  space:
    zip: {x: [["p * prod(block)", c, h, v], ["p * prod(block)", h, v, c]], layout: layouts}
    crops:
      - [0, "block[0] - 1", 0, "block[1] - 1"]
      - ["min(t, h * block[0] - 1)", 0, 0, "min(2, v * block[1] - 1)"]
      - [0, "min(1, h * block[0] - 1)", "min(t, v * block[1] - 1)", 0]
      - ["h * block[0] // 3", "h * block[0] // 4", "v * block[1] // 4", "v * block[1] // 2"]

space_to_batch:
  space:
    padding: [[0, 0, 0, 0], [1, 1, 1, 1], [1, 0, 0, 2], [0, t, t, 0], [t, 5, 4, 2]]
    # The next sizes that, once padded, are whole blocks.
    zip:
      x:
        - [p, c, &rows "h + -(h + sum(padding[:2])) % block[0]", &columns "v + -(v + sum(padding[2:])) % block[1]"]
        - [p, *rows, *columns, c]
      layout: layouts

channel_shuffle:
  space:
    groups: [2, r, 3, 4]
    zip:
      x: [[p, groups * c, h, v], [p, h, v, groups * c], [p, groups * c], [p, groups * c, v], [p, v, groups * c], [p, groups * c, 2, h, v]]
      layout: [NCHW, NHWC, NCHW, NCHW, NHWC, NCHW]

pack_blocked:
  space:
    sizes: {m: model_widths, n: model_widths}
    minor_sizes: {p: batch_sizes, r: [4, 8], s: [4, 8, 16], g: [2, 4]}
    x: [[m, n], [p, m, n], [2, p, m, n]]
    block: [[r, s], [4, 1], [1, 4], [4, 4], [4, 16], [8, 2]]
    group: [g, 2]
    fill: *fills
