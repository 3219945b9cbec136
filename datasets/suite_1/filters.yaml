sets:
  images: [[5, corners], [1, 9], [2, 2], [2, 3, 6, 7]]
  windows: [[5, 5], [7, 3], [1, 5]]
  both_axes: [x, y]

box_filter, gaussian_filter, median_filter, dilate, erode:
  precommit:
    - &sizes {x: images}
    - {x: [19, 21], size: windows, border: [replicate, {any: [constant, undefined]}]}
    - &borders {x: [11, 19], chain: [{border: constant, constant: [0, 77]}, {border: undefined}]}
    - &limits {x: [11, 19], dtype: uint8, fill: [special, limits]}
    - &strides {x: [5, 19], dtype: uint8, arrangement: strided}
    - {x: [5, 7], invalid: [{size: [[2, 3], [3, 0]]}, {x: [[7], [0, 7]]}], dtype: uint8}
  nightly:
    - &large {x: [[{any: medium}, tails], [240, 320]], border: [replicate, constant]}

box_filter, gaussian_filter:
  precommit:
    - {x: [11, 19], size: [[3, 3], [5, 5]], rounding: truncate, dtype: uint8}

filter2d:
  precommit:
    - {<<: *sizes, kernel: [3, 3], divisor: 16}
    - {x: [19, 21], kernel: [windows, [9, 9]], divisor: 37, rounding: [nearest, truncate], out.dtype: [uint8, int16], dtype: uint8}
    - {x: [19, 21], kernel: windows, kernel.dtype: float32, dtype: float32}
    - {<<: *borders, kernel: [3, 5], divisor: 32}
    - {<<: *limits, kernel: [3, 3]}
    - {<<: *strides, kernel: [3, 3], divisor: 16}
    - {x: [5, 7], kernel: [3, 3], invalid: [{kernel: [[2, 3], [3]]}, {divisor: 0}], dtype: uint8}
  nightly:
    - {<<: *large, kernel: {any: windows}, divisor: 32}

sobel, scharr:
  precommit:
    - {<<: *sizes, axis: both_axes}
    - {<<: *borders, axis: both_axes}
    - {<<: *limits, axis: both_axes, out.dtype: [int16, int32]}
    - {<<: *strides, axis: x}
    - {x: [5, 7], axis: x, invalid: {x: [[7], [0, 7]]}}
  nightly:
    - {<<: *large, axis: both_axes}

sobel:
  precommit:
    - {x: [29, 31], size: [5, 7], axis: both_axes, out.dtype: [int16, int32], border: {any: [replicate, constant, undefined]}}
    - {x: [5, 7], axis: x, invalid: {size: [1, 4, 9]}}
