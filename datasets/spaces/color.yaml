sets:
  whole: [RGB888, RGBA8888, U8]
  halved: [YUYV422, UYVY422, NV12, NV21]

channel_extract, channel_combine, color_convert:
  space:
    sizes: {h: photo_sides, v: photo_sides}
    fill: [random, special, limits]

channel_extract:
  space:
    chain:
      - {format: [RGB888, RGBA8888, halved], channel: [0, 1, 2]}
      - {zip: {format: [RGBA8888, U8], channel: [3, 0]}}
    image: &even ["h + h % 2 * (format[:2] == 'NV')", "v + v % 2 * (format[:2] in ('NV', 'YU', 'UY'))"]

channel_combine:
  space:
    format: [whole, halved]
    image: *even

color_convert:
  space:
    source: [whole, halved]
    target: [NV12, NV21, YUYV422, UYVY422, whole]
    image:
      - "h + h % 2 * ('NV' in (source[:2], target[:2]))"
      - "v + v % 2 * (source[:2] in ('NV', 'YU', 'UY') or target[:2] in ('NV', 'YU', 'UY'))"
    work: 8 * h * v
