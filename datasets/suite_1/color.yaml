sets:
  formats: [RGB888, RGBA8888, YUYV422, UYVY422, NV12, NV21]
  widths: [2, 14, 16, 34, 66]

channel_extract:
  precommit:
    - {image: [[4, {any: widths}]], format: formats, channel: [0, 1, 2]}
    - {image: [[3, corners], [0, 4]], zip: {format: [RGBA8888, U8], channel: [3, 0]}}
    - {image: [4, 18], format: {any: formats}, channel: 1, arrangement: strided}
    - {x: [4, 6, 3], format: RGB888, channel: 0, invalid: [{channel: [3, -1]}, {format: [RGBA8888, NV12]}]}
  nightly:
    - {image: [[6, widths], [480, 640]], format: formats, channel: [0, 1, 2]}

channel_combine:
  precommit:
    - {image: [[4, widths]], format: formats}
    - {image: [4, 18], format: {any: formats}, arrangement: strided}
    - {planes: [[4, 6], [2, 3], [2, 3]], format: NV12, invalid: [{format: [RGB888, YUYV422]}, {planes: [[4, 6], [2, 3]]}]}
  nightly:
    - {image: [[6, widths], [48, 640]], format: formats, arrangement: twice}

color_convert:
  precommit:
    - {image: [[4, {any: widths}]], source: [formats, U8], target: [formats, U8], filter: source != target}
    - {image: [6, 34], zip: {source: [RGB888, NV12, YUYV422], target: [NV12, RGB888, RGBA8888]}, standard: [bt709, bt601],
       limited: either, fill: [random, special]}
    - {image: [[3, corners]], source: RGB888, target: [U8, RGBA8888]}
    - {image: [4, 18], source: NV12, target: RGB888, arrangement: strided}
    - {x: [4, 6, 3], source: RGB888, target: NV12, invalid: [{x: [[4, 5, 3], [3, 6, 3], [4, 6, 4]]}, {source: YUYV422}]}
  nightly:
    - {image: [[6, widths]], source: formats, target: formats, standard: {any: [bt709, bt601]}, limited: {any: either}}
    - {image: [480, 640], zip: {source: [NV12, RGB888], target: [RGB888, NV12]}}
