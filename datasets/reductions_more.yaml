sets:
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  some_strides: [padded, subtensor, transposed, {any: strided}]
  axes_shapes: [[5], [4, 9], [4, 9], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5]]
  axes_lists: [[0], [-2], [0, 1], [1], [-1, 0], [2, 3], [3, 0, 1], [0, 2, 4], [1]]
  axis_shapes: [[19], [4, 9], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5]]
  axis_list: [0, 0, 1, -3, -2, 2, 1]

reduce_mean, reduce_min, reduce_sum_square, reduce_any, reduce_all, mean_stddev:
  precommit:
    - &several {zip: {x: axes_shapes, axes: axes_lists}, keepdims: {any: either}, dtype: {any: all}}
    - &types {x: [[12, 35]], axes: {any: [[1], [0]]}}
    - &strides {x: [[5, 27]], axes: {any: [[1], [0]]}, dtype: {any: all}, arrangement: some_strides}
    - &invalid {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [1, 1]]}, dtype: {any: all}}
  nightly:
    - {x: [[{any: medium}, tails]], axes: [[1], [0]], dtype: {any: all}}
    - &arranged {zip: {x: axes_shapes, axes: axes_lists}, keepdims: either, dtype: {any: all}, arrangement: [contiguous, some_strides]}
    - {zip: {x: [[1, 512, 7, 7], [8, 16, 768]], axes: [[2, 3], [2]]}}

reduce_mean, reduce_min, mean_stddev:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {x: [3, 0]}, dtype: float32}

reduce_mean, reduce_min, reduce_sum_square, mean_stddev:
  precommit:
    - {x: [[60, 35]], axes: [1], dtype: [float32, {any: others}], fill: [random, special]}
  nightly:
    - {x: [[60, 35]], axes: [[1], [0]], fill: [negative, limits, special]}

reduce_mean, reduce_sum_square:
  precommit:
    - {x: [[3, lengths]], axes: [-1], dtype: float32, fill: exact}
    - {x: [[corners, 5]], axes: [0], dtype: float32}
    - {x: [[9, 4096], [9, 1031]], axes: [-1], dtype: [float32, float16], fill: [exact, sparse, positive]}
  nightly:
    - {x: [[16, long]], axes: [-1], fill: [exact, sparse]}

reduce_sum_square, reduce_prod, reduce_any, reduce_all:
  precommit:
    - {zip: {x: [[0], [3, 0]], axes: [[0], [1]]}, dtype: {any: all}}

reduce_min:
  precommit:
    - {x: [[12, lengths]], axes: [-1], dtype: float32, fill: positive}
    - {x: [[12, 35]], axes: [[1], [0]], dtype: [float32, {any: integer}], fill: [close, ties]}
    - {x: [[8, 4097]], axes: [-1], dtype: float32, fill: [positive, minus_inf]}

reduce_any, reduce_all:
  precommit:
    - {x: [[24, lengths], [24, 4097]], axes: [-1]}
    - {x: [[corners, 19]], axes: [0]}

mean_stddev:
  precommit:
    - {x: [[3, lengths]], axes: [-1], dtype: float32, filter: "x[1] > 1"}
    - {x: [[12, 35]], axes: [1], correction: [0, 1], dtype: [float32, uint8], fill: [random, offset]}
    - {x: [[12, 35]], axes: [1], dtype: float32, fill: [constant, tiny]}
    - {x: [[2, 33, 31]], axes: [1, 2], fill: positive}
    - {x: [3, 4], axes: [1], invalid: {correction: [4, -1]}, dtype: float32}

reduce_prod:
  precommit:
    - {x: [[3, lengths], [3, 4097]], axes: [-1], dtype: float32, fill: near_one}
    - {x: [[corners, 5]], axes: [0], dtype: float32, fill: near_one}
    - {<<: *several, dtype: [float32, {any: others}], fill: near_one}
    - {x: [[12, 7]], axes: {any: [[1], [0]]}, fill: [random, {any: [exact, negative]}]}
    - {x: [[60, 5]], axes: [1], dtype: [float32, int32], fill: [random, special]}
    - {<<: *strides, fill: near_one}
    - *invalid
  nightly:
    - {x: [[{any: medium}, tails]], axes: [[1], [0]], dtype: {any: float}, fill: near_one}
    - {<<: *arranged, fill: near_one}
    - {x: [[60, small]], axes: [1], dtype: {any: all}, fill: [random, wide, special]}

argmax, argmin:
  precommit:
    - {x: [[12, 35]], axis: [1, 0], ties: last, keepdims: {any: either}, dtype: [float32, {any: integer}, {any: quantized}], fill: ties}
    - {x: [[3, 5, 7]], axis: [0, -1], keepdims: true, dtype: float32}
  nightly:
    - {x: [[4, tails]], axis: -1, ties: last, dtype: {any: all}, fill: ties}

argmin:
  precommit:
    - {x: [[12, lengths]], axis: -1, dtype: float32, fill: ties}
    - {zip: {x: axis_shapes, axis: axis_list}, dtype: {any: all}, fill: ties}
    - {x: [[60, 35]], axis: {any: [1, 0]}, fill: {any: [ties, positive, close]}}
    - {x: [[60, 35]], axis: 1, dtype: [float32, int8, uint64], fill: [random, special]}
    - {x: [[4, 300], [2, 66001]], axis: 1, dtype: float32, fill: [random, minus_inf]}
    - {x: [[5, 67]], axis: {any: [1, 0]}, dtype: float32, arrangement: some_strides}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}
  nightly:
    - {x: [[{any: medium}, tails]], axis: [1, 0], dtype: {any: all}, fill: {any: [random, ties, close]}}
    - {zip: {x: axis_shapes, axis: axis_list}, dtype: {any: all}, fill: ties, arrangement: arrangements}

cumsum:
  precommit:
    - {x: [[3, lengths], [2, 4097]], axis: -1, dtype: float32, fill: exact}
    - {zip: {x: axis_shapes, axis: axis_list}, exclusive: {any: either}, reverse: {any: either}, dtype: [float32, {any: others}]}
    - {x: [[5, 35]], axis: [1, 0], exclusive: either, reverse: either, dtype: {any: all}}
    - {x: [[5, 67]], axis: 1}
    - {x: [[3, 1031]], axis: 1, dtype: [float32, float16], fill: [sparse, positive]}
    - {x: [[60, 35]], axis: 1, exclusive: either, dtype: float32, fill: [random, special]}
    - {x: [[3, 0], [3, 1]], axis: 1, exclusive: true, dtype: float32}
    - {x: [[5, 27]], axis: {any: [1, 0]}, dtype: float32, arrangement: some_strides}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}], dtype: float32}
  nightly:
    - {x: [[{any: medium}, tails]], axis: [1, 0], exclusive: {any: either}, reverse: {any: either}, dtype: {any: all}, fill: {any: [random, exact]}}
    - {zip: {x: axis_shapes, axis: axis_list}, dtype: {any: all}, arrangement: arrangements}
    - {x: [[2, past_16_bits]], axis: 1, reverse: either, fill: exact}
