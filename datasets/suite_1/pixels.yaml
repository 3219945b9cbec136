sets:
  images: [[5, corners], [1, 9], [33, 131]]

threshold:
  precommit:
    - {x: [images, [0, 4]], level: 100}
    - {x: [33, 131], chain: [{level: [0, 255]}, {level: 40, upper: [40, 200]}], true_value: [255, 7], false_value: {any: [0, 99]}}
    - {x: [5, 19], level: 100, dtype: uint8, arrangement: strided}
    - {x: [5, 7], level: 1, invalid: [{true_value: 256}, {false_value: -1}], dtype: uint8}
  nightly:
    - {x: [[{any: medium}, tails]], level: {any: [0, 127, 128]}}

table_lookup:
  precommit:
    - {x: [images, [0, 4]], zip: &tables {dtype: [uint8, int16], table: [[256], [65536]]}, fill: [random, special]}
    - {x: [5, 19], table: [256], dtype: uint8, arrangement: strided}
    - {x: [5, 7], table: [256], invalid: {table: [[255], [16, 16]]}, dtype: uint8}
  nightly:
    - {x: [[{any: medium}, tails]], zip: *tables}

histogram, equalize_histogram, integral_image:
  precommit:
    - {x: images, fill: [random, tiny]}
    - {x: [[1, 300], [300, 300]], fill: [constant, limits]}
    - {x: [5, 19], arrangement: strided}
  nightly:
    - {x: [[{any: medium}, tails], [1080, 1920]], fill: [random, positive]}

histogram:
  precommit:
    - {x: [33, 131], zip: {bins: [1, 16, 7, 10, 100], start: [0, 0, 0, 30, 155], stop: [256, 256, 256, 101, 255]}}
    - {x: [0, 4]}
    - {x: [5, 7], invalid: [{bins: [0, 257]}, {start: [-1, 256]}, {stop: 300}]}

equalize_histogram, integral_image:
  precommit:
    - {x: [5, 7], invalid: {x: [7]}}

magnitude, phase:
  precommit:
    - {dx: [images, [0, 4]]}
    - {dx: [33, 131], dtype: int16, fill: [exact, wide, special]}
    - {dx: [5, 19], dtype: int16, arrangement: strided}
    - {dx: [5, 7], dy: [5, 7], invalid: {dy: [[5, 6], [7]]}, dtype: int16}
  nightly:
    - {dx: [[{any: medium}, tails]], fill: [random, {any: [exact, positive]}]}

magnitude:
  precommit:
    - {dx: [33, 131], norm: l1, fill: [random, wide, special]}
