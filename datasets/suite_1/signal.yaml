sets:
  lengths: [1, 2, 3, 4, 5, 7, 8, 12, 16, 35, 49, 64, 67, 105, 256, 360, 1024]
  parts: [1, 2]

fft, ifft:
  precommit:
    - {x: [3, lengths, 2], dtype: float32}
    - {x: [[3, 8, 2], [3, 60, 2], [3, 64, 1]], fill: [random, sparse]}
    - {zip: {x: [[12, 3, 2], [2, 8, 15, 2], [6, 2, 10, 2], [8, 8, 2], [16, 18, 1]], axes: [[0], [1, 2], [0, -2], [0], [0, 1]]},
       dtype: [float32, {any: others}]}
    - {x: [[16, 2], [0, 8, 2]], dtype: float32}
    - {x: [3, 20, 2], dtype: float32, arrangement: strided}
    - {x: [3, 8, 2], invalid: [{x: [[3, 8, 3], [3, 0, 2]]}, {axes: [[2], [3], [1, 1]]}], dtype: float32}
  nightly:
    - {x: [[2, tails, parts], [2, 4096, parts]], fill: {any: [random, sparse, positive]}, dtype: [float32, {any: others}]}
    - {x: [[2, 64, 64, 2], [1, 120, 160, 2]], axes: [1, 2]}
