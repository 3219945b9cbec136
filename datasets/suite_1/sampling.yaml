sets:
  modes: [nearest, bilinear]
  roundings: [half_down, half_up, floor, ceil]
  grids: [half_pixel, pytorch_half_pixel, align_corners, asymmetric]
  affines: [[0.9, -0.3, 1.7, 0.25, 1.1, -2.2], [1, 0, 0.5, 0, 1, -1.5], [0, 1, 0, -1, 0, 8]]
  perspectives: [[0.9, -0.3, 1.7, 0.25, 1.1, -2.2, 0.01, 0.02, 1], [2, 0, 1, 0, 2, -3, 0, 0, 2]]

resize:
  precommit:
    - {x: [1, 2, 6, 9], size: [[12, 18], [4, 7], [13, 1]], mode: modes, coordinates: grids, dtype: float32}
    - {x: [1, 2, 4, 8], size: [[8, 16], [2, 4]], mode: nearest, coordinates: [half_pixel, asymmetric], rounding: roundings, dtype: float32}
    - {x: [[2, 5, 7, corners]], size: [8, 5], mode: modes, layout: NHWC, dtype: {any: all}}
    - {x: [1, 2, 3, 20], size: [[2, corners]], dtype: float32}
    - {x: [1, 3, 12, 15], size: [[4, 5], [5, 11], [17, 4]], mode: area, layout: {any: layouts}, dtype: [float32, {any: others}],
       fill: [random, positive]}
    - {x: [2, 3, 9, 11], size: [14, 19], mode: modes, fill: [random, positive]}
    - {x: [1, 2, 9, 11], size: [14, 19], chain: [{border: constant, constant: [0, 7]}, {border: undefined}], dtype: [float32, uint8]}
    - {x: [[0, 2, 3, 4], [1, 2, 1, 1]], size: [3, 5], dtype: float32}
    - {x: [1, 2, 5, 7], size: [7, 9], dtype: float32, arrangement: strided}
    - {x: [1, 2, 5, 7], size: [7, 9], invalid: [{size: [[0, 9], [7, -1]]}, {x: [[2, 5, 7], [1, 2, 0, 7]]}], dtype: float32}
    # Infinity and NaN must not reach the pixels that lie beside them.
    - {x: [1, 6, 13, 19], size: [[26, 38], [9, 14]], mode: [modes, area], dtype: [float32, float16], fill: [random, special]}
  nightly:
    - {x: [[1, {any: few}, {any: medium}, edges]], size: [[{any: medium}, {any: edges}]], mode: [modes, area],
       coordinates: {any: grids}, rounding: {any: roundings}, dtype: [float32, uint8, {any: others}]}
    - {zip: {x: [[1, 3, 480, 640], [1, 64, 28, 28]], size: [[224, 224], [56, 56]]}, mode: modes, dtype: [float32, uint8]}

warp_affine:
  precommit:
    - &warps {x: [13, 19], matrix: affines, mode: modes, dtype: [float32, {any: others}], fill: positive}
    - &borders
      x: [2, 13, 19]
      matrix: {any: affines}
      chain: [{border: [replicate, undefined]}, {constant: 9}, {size: [[7, 35], [1, 1]]}, {mode: nearest, rounding: roundings}]
      dtype: [float32, uint8]
    - &every {x: [9, 17], matrix: [1, 0, 0.5, 0, 1, -1.5], fill: positive}
    - {<<: *every, dtype: uint8, arrangement: strided}
    - {<<: *every, dtype: uint8, invalid: [{x: [[17], [0, 17]]}, {size: [0, 3]}]}
    - {x: [6, 13, 19], matrix: {any: affines}, mode: modes, dtype: float32, fill: [positive, special]}
  nightly:
    - {<<: *warps, x: [[{any: medium}, tails], [480, 640]], matrix: {any: affines}}

warp_perspective:
  precommit:
    - {<<: *warps, matrix: perspectives}
    - {<<: *borders, matrix: {any: perspectives}}
    - &skewed {<<: *every, matrix: [1, 0.1, 0.5, 0, 1, -1.5, 0.02, 0, 1]}
    - {<<: *skewed, dtype: uint8, arrangement: strided}
    - {<<: *skewed, dtype: uint8, invalid: [{x: [[17], [0, 17]]}, {size: [0, 3]}]}
  nightly:
    - {<<: *warps, x: [[{any: medium}, tails], [480, 640]], matrix: {any: perspectives}}

remap:
  precommit:
    - {x: [13, 19], size: [[5, corners]], mode: modes, constant: 1, dtype: [float32, {any: others}], fill: positive}
    - {x: [2, 13, 19], size: [9, 11], chain: [{border: [replicate, undefined]}, {constant: 9}, {mode: nearest, rounding: roundings}],
       dtype: [float32, uint8]}
    - {x: [9, 17], size: [5, 7], fill: positive}
    - {x: [9, 17], size: [5, 7], dtype: uint8, arrangement: strided}
    - {x: [9, 17], rows: [5, 7], columns: [5, 7], invalid: [{rows: [[5, 6], [7]]}, {x: [0, 17]}], dtype: uint8}
    - {x: [6, 13, 19], size: [9, 14], mode: modes, dtype: float32, fill: [positive, special]}
  nightly:
    - {x: [[{any: medium}, {any: edges}]], size: [[{any: medium}, tails]], mode: modes, border: [constant, replicate]}
