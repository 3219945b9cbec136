sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  sizes: [tails, primes]
  axes_shapes: [[5], [4, 9], [4, 9], [4, 9], [3, 5, 7], [3, 5, 7], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5],
                [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [1, 1, 7], [0, 5], [3, 0, 4]]
  axes_lists: [[0], [0], [0, 1], [-2], [1], [0, 2], [-1, 0], [0, 1, 2], [2, 3], [1, 2], [3, 0, 1], [0, 2, 4], [1], [1], [0, 2]]
  axis_shapes: [[19], [4, 9], [3, 5, 7], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5], [3, 0, 4]]
  axis_list: [0, 1, 0, 1, -3, 1, -2, 2, 1, 0]
  # For operations that share their loops with those that take the lists above.
  fewer_shapes: [[5], [4, 9], [4, 9], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5]]
  fewer_axes: [[0], [-2], [0, 1], [1], [-1, 0], [2, 3], [3, 0, 1], [0, 2, 4], [1]]
  fewer_axis_shapes: [[19], [4, 9], [3, 5, 7], [3, 5, 7], [2, 3, 4, 5], [2, 1, 3, 2, 2, 9], [0, 5]]
  fewer_axis_list: [0, 0, 1, -3, -2, 2, 1]
  # Likewise, in place of `tails` and `strided`.
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  blocks_of_4: [[2, 3, 5, 7], [5, 1, 3, 4], [3, 4, 1, 1]]

reduce_sum:
  precommit:
    - {x: [[{any: few}, tails]], axes: [-1], dtype: float32, fill: [exact, {any: [random, sparse, positive]}]}
    - {x: [[9, 4096], [9, 5120]], axes: [-1], fill: [exact, sparse, positive, random]}
    - {x: [[tails, {any: small}]], axes: [0], dtype: float32, fill: exact, filter: "x[0] > 100"}
    - {x: [[4097, 9]], axes: [0], fill: [exact, sparse, positive]}
    - {x: [[70001]], axes: [0], dtype: [float32, {any: others}], fill: [exact, sparse]}
    - {zip: {x: [[0], [3, 0], [0, 4], [2, 0, 3]], axes: [[0], [1], [0], [1, 2]]}, keepdims: {any: either}}
  nightly:
    - {x: [[16, long], [16, 65537]], axes: [-1], fill: [exact, sparse, positive]}

reduce_max:
  precommit:
    - {x: [[4, tails]], axes: [-1], dtype: float32, fill: [spike, {any: [random, negative]}]}
    - {x: [[8, 4097]], axes: [-1], fill: [spike, negative]}
    - {x: [[12, 35]], axes: [[1], [0]], fill: close}
    - {x: [[70001]], axes: [0], dtype: float32, fill: [spike, random]}
    - {x: [3, 4], axes: [1], invalid: {x: [3, 0]}, dtype: [float32, {any: others}]}

reduce_sum, reduce_max:
  precommit:
    - {x: [[4, edges]], axes: [-1], dtype: [other_float, quantized, {any: integer}], fill: [{any: [exact, spike]}]}
    - {chain: [{x: [[tails, {any: small}]]}, {x: [[{any: small}, edges]]}], axes: [0], dtype: float32}
    - &several {zip: {x: axes_shapes, axes: axes_lists}, keepdims: either, dtype: [float32, {any: others}]}
    - {x: [[12, 35]], axes: [[1], [0]], fill: [random, {any: [negative, limits]}]}
    - {x: [[60, 35]], axes: [1], fill: [random, negative, special]}
    - {x: [[35, 19]], axes: [[1], [0]], dtype: float, fill: [random, nan, minus_inf]}
    - {x: [[5, 67]], axes: [[1], [0]], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[3, 2, 19]], axes: [1], arrangement: [padded, subtensor]}
    - {x: highest_rank, axes: [[0, 4, 7]], dtype: float32}
    # Equal sizes invite the wrong path.
    - {x: [4, 4, 4], axes: [[0], [1], [2], [0, 1], [0, 2], [1, 2]], dtype: float32}
    - {<<: {arrangement: far, dtype: all, x: [5, 19]}, axes: [[0], [1]], dtype: float32}
    - {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [0, 2], [1, 1]]}, dtype: [float32, {any: others}]}
    - {<<: {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}, axes: [[0, 1], [1], [2, 3]]}
    # Libraries have paths for these.
    - {x: [[2, octaves]], axes: [1], dtype: [float32, {any: others}], fill: exact}
    - {zip: {x: [[33001, 1], [33001, 2], [1, 33001], [2, 33001]], axes: [[1], [1], [0], [0]]}, dtype: float32}
    - {x: [14, 8200], axes: [1], dtype: [float32, {any: other_float}], fill: [flat, exact]}
  nightly:
    - {x: [[{any: medium}, sizes]], axes: [[1], [0]], fill: {any: [random, exact, spike]}}
    - {<<: *several, dtype: all, arrangement: twice}
    - {zip: {x: [[1, 2048, 7, 7], [8, 128, 768], [1, 56, 56, 64]], axes: [[2, 3], [2], [1, 2]]}, dtype: [float32, {any: others}],
       fill: [exact, random]}

reduce_mean, reduce_min, reduce_sum_square, reduce_any, reduce_all, mean_stddev:
  precommit:
    - &fewer {zip: {x: fewer_shapes, axes: fewer_axes}, keepdims: {any: either}, dtype: {any: all}}
    - {x: [[12, 35]], axes: {any: [[1], [0]]}}
    - &strides {x: [[5, 27]], axes: {any: [[1], [0]]}, dtype: {any: all}, arrangement: some_strides}
    - &invalid {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [1, 1]]}, dtype: {any: all}}
  nightly:
    - {x: [[{any: medium}, tails]], axes: [[1], [0]], dtype: {any: all}}
    - &arranged {zip: {x: fewer_shapes, axes: fewer_axes}, keepdims: either, dtype: {any: all}, arrangement: [contiguous, some_strides]}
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
    - {<<: *fewer, dtype: [float32, {any: others}], fill: near_one}
    - {x: [[12, 7]], axes: {any: [[1], [0]]}, fill: [random, {any: [exact, negative]}]}
    - {x: [[60, 5]], axes: [1], dtype: [float32, int32], fill: [random, special]}
    - {<<: *strides, fill: near_one}
    - *invalid
  nightly:
    - {x: [[{any: medium}, tails]], axes: [[1], [0]], dtype: {any: float}, fill: near_one}
    - {<<: *arranged, fill: near_one}
    - {x: [[60, small]], axes: [1], dtype: {any: all}, fill: [random, wide, special]}

cumsum:
  precommit:
    - {x: [[3, lengths], [2, 4097]], axis: -1, dtype: float32, fill: exact}
    - {zip: {x: fewer_axis_shapes, axis: fewer_axis_list}, exclusive: {any: either}, reverse: {any: either}, dtype: [float32, {any: others}]}
    - {x: [[5, 35]], axis: [1, 0], exclusive: either, reverse: either, dtype: {any: all}}
    - {x: [[5, 67]], axis: 1}
    - {x: [[3, 1031]], axis: 1, dtype: [float32, float16], fill: [sparse, positive]}
    - {x: [[60, 35]], axis: 1, exclusive: either, dtype: float32, fill: [random, special]}
    - {x: [[3, 0], [3, 1]], axis: 1, exclusive: true, dtype: float32}
    - {x: [[5, 27]], axis: {any: [1, 0]}, dtype: float32, arrangement: some_strides}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}], dtype: float32}
  nightly:
    - {x: [[{any: medium}, tails]], axis: [1, 0], exclusive: {any: either}, reverse: {any: either}, dtype: {any: all}, fill: {any: [random, exact]}}
    - {zip: {x: fewer_axis_shapes, axis: fewer_axis_list}, dtype: {any: all}, arrangement: arrangements}
    - {x: [[2, past_16_bits]], axis: 1, reverse: either, fill: exact}

argmax:
  precommit:
    - {x: [[4, tails]], axis: -1, dtype: float32, fill: [spike, ties]}
    - {x: [[4, edges]], axis: -1, dtype: [other_float, quantized, {any: integer}], fill: {any: [spike, ties]}}
    - {chain: [{x: [[edges, {any: small}]]}, {x: [[{any: small}, edges]]}], axis: 0, dtype: float32, fill: {any: [random, ties]}}
    - {zip: {x: axis_shapes, axis: axis_list}, dtype: [float32, {any: others}], fill: [random, ties]}
    - {x: [[12, 35]], axis: [1, 0], fill: [ties, {any: [random, negative, limits]}]}
    - {x: [[60, 35]], axis: 1, fill: [negative, special]}
    - {x: [[35, 19]], axis: [1, 0], dtype: float, fill: [inf, minus_inf]}
    - {x: [[12, 35]], axis: [1, 0], fill: close}
    - {zip: {x: [[4, 300], [300, 4]], axis: [1, 0]}, fill: spike}
    - {x: [[66001, 2]], axis: 0, dtype: [float32, int16], fill: spike}
    - {x: [[4, 300], [2, 66001]], axis: 1, dtype: [float32, {any: others}], fill: [spike, ties]}
    - {x: [[5, 67]], axis: [1, 0], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[3, 2, 19]], axis: 1, arrangement: [padded, subtensor]}
    - {x: highest_rank, axis: [0, -1], dtype: float32}
    # Equal sizes invite the wrong path.
    - &cube {x: [4, 4, 4], axis: [0, 1, 2], dtype: float32}
    - {<<: {arrangement: far, dtype: all, x: [5, 19]}, axis: [0, 1], dtype: float32}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: [float32, {any: others}]}
    - {<<: {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}, axis: [1, 3]}
    # Libraries have paths for these.
    - {x: [[4, octaves]], axis: 1, dtype: [float32, {any: others}], fill: spike}
    - {zip: {x: [[33001, 1], [33001, 2], [1, 33001], [2, 33001]], axis: [1, 1, 0, 0]}, dtype: float32}
    - {x: [14, 8200], axis: 1, dtype: float32, fill: [flat, spike]}
  nightly:
    - {x: [[{any: medium}, sizes]], axis: [1, 0], fill: {any: [random, spike, ties]}}
    - {x: [[32, 1000], [4, 50257]], axis: -1, fill: [random, ties]}

argmax, argmin:
  precommit:
    - {x: [[12, 35]], axis: [1, 0], ties: last, keepdims: {any: either}, dtype: [float32, {any: integer}, {any: quantized}], fill: ties}
    - {x: [[3, 5, 7]], axis: [0, -1], keepdims: true, dtype: float32}
  nightly:
    - {x: [[4, tails]], axis: -1, ties: last, dtype: {any: all}, fill: ties}

argmin:
  precommit:
    - {x: [[12, lengths]], axis: -1, dtype: float32, fill: ties}
    - {zip: {x: fewer_axis_shapes, axis: fewer_axis_list}, dtype: {any: all}, fill: ties}
    - {x: [[60, 35]], axis: {any: [1, 0]}, fill: {any: [ties, positive, close]}}
    - {x: [[60, 35]], axis: 1, dtype: [float32, int8, uint64], fill: [random, special]}
    - {x: [[4, 300], [2, 66001]], axis: 1, dtype: float32, fill: [random, minus_inf]}
    - {x: [[5, 67]], axis: {any: [1, 0]}, dtype: float32, arrangement: some_strides}
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}
  nightly:
    - {x: [[{any: medium}, tails]], axis: [1, 0], dtype: {any: all}, fill: {any: [random, ties, close]}}
    - {zip: {x: fewer_axis_shapes, axis: fewer_axis_list}, dtype: {any: all}, fill: ties, arrangement: arrangements}

top_k:
  precommit:
    - {x: [[4, tails]], k: {any: [1, 2, 3, 5]}, dtype: float32, fill: {any: [spike, ties, exact]}, filter: "k <= x[1]"}
    - {x: [[4, corners]], k: 1, largest: {any: either}, fill: ties}
    - {x: [[3, 67]], k: [0, 1, 7, 16, 33, 67], largest: either, dtype: [float32, {any: others}], fill: [random, exact]}
    - {zip: {x: axis_shapes, axis: axis_list}, k: 2, largest: {any: either}, dtype: [float32, {any: others}], fill: [random, ties]}
    - {x: [[60, 35]], k: 4, largest: either, fill: [negative, {any: [special, limits]}]}
    - {x: [[35, 19]], k: 3, largest: either, dtype: float32, fill: [inf, minus_inf]}
    - {x: [[12, 35]], k: 3, fill: close}
    - {zip: {x: [[4, 300], [300, 4]], axis: [1, 0]}, k: 2, fill: spike}
    - {x: [[4, 300], [2, 66001]], k: 5, dtype: [float32, {any: others}], fill: [spike, ties]}
    - {x: [[5, 67]], k: 3, axis: [1, 0], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[3, 2, 19]], k: 5, arrangement: [padded, subtensor]}
    - {x: highest_rank, k: 2, axis: [0, -1], dtype: float32}
    # Equal sizes invite the wrong path.
    - {<<: *cube, k: [2, 4]}
    - {<<: {arrangement: far, dtype: all, x: [5, 19]}, k: 3, axis: [0, 1], dtype: float32}
    - {x: [3, 4], k: 2, invalid: [{k: [5, -1]}, {axis: [2, -3]}], dtype: [float32, {any: others}]}
    # Libraries have paths for these.
    - {x: [[4, octaves]], k: 3, dtype: {any: all}, fill: spike}
    - {x: [600, 9], k: 6, largest: either, dtype: float32, fill: [masked, flat, random]}
  nightly:
    - {x: [[{any: medium}, sizes]], k: {any: [1, 2, 5, 16]}, largest: either, fill: {any: [random, exact, ties]},
       filter: "k <= x[1]"}
    - {x: [[32, 1000], [4, 50257]], k: [5, 50], fill: [random, ties], dtype: [float32, {any: others}]}
