threshold, table_lookup, histogram, equalize_histogram, integral_image, magnitude, phase:
  space:
    sizes: {n: photo_sides, m: photo_sides}
    fill: [random, positive, special, tiny, constant, limits]

threshold, table_lookup, histogram, integral_image, magnitude, phase:
  space:
    minor_sizes: {p: [1, 3], q: batch_sizes}

threshold, table_lookup, histogram:
  space:
    x: any_rank

threshold:
  space:
    chain:
      - {level: [100, 0, 127, 128, 255]}
      - {level: 40, upper: [40, 200]}
      - {dtype: int16, chain: [{level: [-1, -300]}, {level: -9000, upper: 9000}]}
    true_value: [7, 1]
    false_value: [99, 255]

table_lookup:
  space:
    zip: {dtype: [uint8, int16], table: [[256], [65536]]}

histogram:
  space:
    minor_sizes: {t: [16, 32, 64]}
    zip: {start: [0, 30, 155, 0], stop: [256, 101, 255, 128]}
    bins: [stop - start, "min(t, stop - start)", 1, 7, 16]
    work: prod(x)

equalize_histogram:
  space:
    x: [m, n]

integral_image:
  space:
    x: [[m, n], [p, m, n], [q, p, m, n]]

magnitude, phase:
  space:
    dx: any_rank
    fill: [random, wide, special, exact, positive, limits]
