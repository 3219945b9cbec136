roi_align, roi_pool:
  precommit:
    - {x: [[2, corners, 9, 11]], count: 3, size: [2, 3], dtype: float32}
    - {x: [2, 3, 13, 19], count: [0, 9], size: [[1, 1], [7, 7], [3, 5]], spatial_scale: [1, 0.25], fill: positive}
    - {x: [2, 3, 13, 19], count: 5, size: [3, 2], fill: [positive, negative]}
    - {x: [2, 3, 9, 11], count: 3, size: [2, 3], dtype: float32, arrangement: strided}
    - &spoiled {x: [2, 3, 9, 11], count: 3, size: [2, 3], dtype: float32, invalid: [{regions: [[3, 5], [2, 4]]}, {size: [0, 3]}, {x: [3, 9, 11]}]}
  nightly:
    - {x: [[2, {any: few}, {any: medium}, remainders]], count: {any: small}, size: [[{any: small}, {any: small}]], spatial_scale: [1, 0.5]}
    - {x: [1, 256, 38, 50], count: 16, size: [7, 7], spatial_scale: 0.0625, dtype: float32}

roi_align:
  precommit:
    - {x: [2, 3, 13, 19], count: 9, size: [3, 5], samples_per_side: [0, 1, 2], aligned: either, dtype: float32}

crop_resize:
  precommit:
    - {x: [[2, 9, 11, corners]], count: 3, size: [2, 3], dtype: float32}
    - {x: [2, 13, 19, 3], count: [0, 9], size: [[1, 1], [7, 7], [3, 17]], mode: [nearest, bilinear], fill: positive}
    - {x: [2, 13, 19, 3], count: 19, size: [4, 5], outside: -2.5, dtype: float32}
    - {x: [2, 9, 11, 3], count: 3, size: [2, 3], dtype: float32, arrangement: strided}
    - *spoiled
  nightly:
    - {x: [[2, {any: medium}, remainders, {any: few}]], count: 9, size: [[{any: small}, {any: medium}]], mode: [nearest, bilinear]}
