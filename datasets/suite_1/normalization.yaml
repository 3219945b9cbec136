sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  lengths: [2, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  sizes: [tails, primes]
  blocks_of_4: [[2, 3, 5, 7], [5, 1, 3, 4], [3, 4, 1, 1]]

layer_norm, rms_norm:
  precommit:
    - {zip: {x: [[4, 9], [2, 3, 5], [2, 3, 5], [2, 3, 4, 5]], first_axis: [0, 1, -2, 1]}, dtype: [float32, {any: others}]}
    - {x: [3, 4], invalid: [{first_axis: [2, -3]}, {epsilon: -1}], dtype: float32}
  nightly:
    - {x: [[2, 3, 4, 5]], first_axis: [0, 1, 2, 3, -3], arrangement: twice}

rms_norm:
  precommit:
    - {x: [3, 4], invalid: [{scale: [[3], [5]]}, {x: [3, 0]}], dtype: float32}

rms_norm, l2_normalize, mean_stddev_norm:
  precommit:
    - {x: [[3, lengths], [19], [2, 3, 4, 5], [0, 5]], dtype: float32}
    - {x: [[8, 35]], arrangement: [contiguous, {any: [padded, subtensor]}]}
    - {x: [[8, 35]], dtype: [float32, float16], fill: [offset, tiny, large]}
    - {x: [[6, 19]], epsilon: [1.0e-3, 0.5], dtype: [float32, {any: others}], fill: [random, tiny]}
    - {x: [[60, 35]], dtype: float32, fill: [random, special]}
    - {x: [[3, 4097]], dtype: [float32, float16], fill: [random, sparse, spike]}
    - {x: [[5, 67]], dtype: float32, arrangement: some_strides}
  nightly:
    - {x: [[{any: few}, tails]], dtype: [float32, {any: others}], fill: {any: [random, sparse, spike]}, filter: "x[1] > 1"}
    - {x: [[5, 67]], dtype: [float32, {any: others}], arrangement: [padded, subtensor, transposed, stepped, reversed, unaligned]}
    - {x: [[60, 35]], dtype: float, fill: non_finite}
    - {x: [[2, 128, 768], [16, 4096]], fill: [random, sparse]}

rms_norm, l2_normalize:
  precommit:
    - {x: [[9, 1], [9, 7]], dtype: float32, fill: [random, constant]}

l2_normalize:
  precommit:
    - {zip: {x: [[19, 5], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5]], axis: [0, -2, 1, 2]}, dtype: [float32, {any: others}]}
    - {x: [3, 4], invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}

mean_stddev_norm:
  precommit:
    - {zip: {x: [[19, 5], [3, 5, 7], [2, 3, 4, 5], [2, 3, 4, 5]], axes: [[0], [-2, -1], [0, 2, 3], [1]]}, dtype: [float32, {any: others}]}
    # A constant row gives 0, give or take its rounding over the root of epsilon.
    - {x: [[9, 7]], epsilon: 0.5, dtype: float32, fill: [random, constant]}
    - {x: [3, 4], invalid: [{axes: [[2], [1, 1]]}, {x: [3, 0]}], dtype: float32}

instance_norm:
  precommit:
    - &widths
      chain: [{x: [[2, 3, 1, lengths]]}, {x: [[2, 2, 3, lengths]], layout: NHWC}]
      dtype: float32
    - &ranks {x: [[2, 6, 6], [1, 6, 2, 3, 6], [0, 6, 2, 6]], layout: layouts, dtype: {any: [float32, others]}}
    - &types {x: [[2, 6, 5, 6]], layout: layouts, arrangement: {any: [contiguous, padded, subtensor]}}
    - {x: [[4, 6, 2, 6]], layout: {any: layouts}, dtype: [float32, float16], fill: [random, offset, constant, tiny, large, spike]}
    - &epsilon {x: [[2, 6, 3, 5]], epsilon: [1.0e-12, 0.5], dtype: float32, fill: [random, tiny]}
    - &special {x: [[20, 6, 2, 3]], dtype: float32, fill: [random, special]}
    - &long {x: [[1, 6, 33, 31]], dtype: [float32, float16], fill: [random, sparse]}
    - &strides {x: [[2, 6, 5, 7]], dtype: float32, arrangement: some_strides}
    - {x: [2, 4, 3], invalid: [{scale: [[3], [5]]}, {bias: [3]}, {x: [[2, 4, 0], [2, 4]]}], dtype: float32}
  nightly:
    - &tails {x: [[2, 6, 2, tails]], dtype: [float32, {any: others}]}
    - &channels {x: [[2, 3, 5, tails]], layout: NHWC, dtype: {any: all}}
    - &arranged {x: [[2, 6, 5, 6]], layout: layouts, dtype: [float32, {any: others}], arrangement: strided}
    - &images {chain: [{x: [1, 64, 28, 28]}, {x: [1, 28, 28, 64], layout: NHWC}], fill: [random, sparse]}

group_norm:
  precommit:
    - {<<: *widths, groups: 1}
    - {<<: *ranks, groups: {any: [2, 3]}}
    - {<<: *types, groups: {any: [2, 3, 6]}}
    - {x: [[4, 6, 2, 6]], groups: 3, dtype: [float32, float16], fill: [random, offset, constant, tiny, large, spike]}
    - {<<: *epsilon, groups: 2}
    - {<<: *special, groups: 3}
    - {<<: *long, groups: 3}
    - {<<: *strides, groups: 2}
    - {x: [[3, 12]], groups: 2, dtype: float32}
    - {x: [2, 4, 3], groups: 2, invalid: [{groups: [0, 3, 8]}, {scale: [2]}, {bias: [2]}, {x: [2, 4, 0]}], dtype: float32}
  nightly:
    - {<<: *tails, groups: {any: [1, 2, 3, 6]}}
    - {<<: *channels, groups: 1}
    - {<<: *arranged, groups: {any: [2, 3]}}
    - {<<: *images, groups: 32}

batch_norm:
  precommit:
    - *widths
    - *ranks
    - *strides
    - {x: [[2, 6, 5, 6]], scale: [6], bias: [6], layout: layouts, arrangement: {any: [contiguous, padded, subtensor]}}
    - {x: [[5, 7]], chain: [{scale: [7]}, {bias: [7]}], dtype: float32}
    - {x: [[2, 19, 3]], scale: [19], bias: [19], epsilon: [1.0e-3, 0.5], dtype: [float32, {any: others}]}
    - {x: [[2, 19, 3]], scale: [19], bias: [19], chain: [{low: 0}, {low: 0, high: 6}, {low: -1, high: 1}], dtype: [float32, {any: others}]}
    - {x: [[4, 35, 5]], scale: [35], bias: [35], dtype: float32, fill: [random, offset, tiny], x.fill: [random, special]}
    - {x: [[4, 35, 5]], scale: [35], bias: [35], dtype: [float32, float16], fill: [offset, constant]}
    # A variance that is quantized to 0 would otherwise leave the output's range to a few channels.
    - {x: [[2, 19, 7]], scale: [19], bias: [19], epsilon: 0.25, dtype: quantized}
    - {x: [2, 4, 3], scale: [4], bias: [4], invalid: [{mean: [3]}, {variance: [1]}, {scale: [5]}, {bias: [3]}, {x: [4]}], dtype: float32}
  nightly:
    - *tails
    - *channels
    - *arranged
    - {<<: *images, scale: [64], bias: [64]}

local_response_norm:
  precommit:
    - {x: [[2, lengths, 2, 3]], size: 5, alpha: 0.1, layout: {any: layouts}, dtype: float32}
    - {x: [[2, 6, 5, 7]], size: [1, 3, 4, 9], region: [channels, width, plane], layout: {any: layouts}, alpha: 0.3, dtype: {any: [float32, others]}}
    - {x: [[1, 7, 3, 9]], size: 3, layout: layouts, arrangement: {any: [contiguous, padded, subtensor]}}
    - {x: [[2, 7, 9]], size: 3, alpha: 0.2, zip: {beta: [0.5, 1, 2], kappa: [2, 0.1, 1]}, scaled: either, dtype: float32}
    - {x: [[5, 9], [0, 3, 2, 2], [2, 3, 2, 2, 3]], size: 3, alpha: 0.2, dtype: float32}
    - {x: [[2, 9, 5, 7]], size: 3, dtype: [float32, float16], fill: [random, large, offset, constant]}
    - {x: [[2, 6, 5, 7]], size: 5, alpha: 0.2, dtype: float32, arrangement: some_strides}
    - {x: [2, 4, 3], size: 3, invalid: [{size: [0, -1]}, {region: plane}, {x: [4]}], dtype: float32}
  nightly:
    - {x: [[1, 5, 2, tails]], size: {any: [3, 5]}, region: [channels, width, plane], layout: {any: layouts}, alpha: 0.2,
       scaled: {any: either}, dtype: {any: all}}
    - {<<: *arranged, size: 3, alpha: 0.2}
    - {chain: [{x: [1, 96, 27, 27]}, {x: [1, 27, 27, 96], layout: NHWC}], size: 5, kappa: 2}

layer_norm:
  precommit:
    - {x: [[{any: few}, tails]], dtype: float32, fill: [random, {any: [exact, sparse, tiny, spike]}]}
    - {x: [[{any: few}, edges]], dtype: others}
    - {x: [[edges, {any: medium}], [19], high_ranks, [0, 5], [2, 0, 3]], dtype: float32}
    - {x: [[12, 4], [12, 9], [8, 35]], fill: [random, offset, constant, tiny, large]}
    - {x: [[8, 300], [8, 520]], dtype: float32, fill: [random, offset]}
    - {x: [[3, 768], [3, 4097]], dtype: float64, fill: offset}
    - {x: [[6, 19]], epsilon: [1.0e-12, 1.0e-3, 0.5], fill: [random, tiny]}
    - {x: [[60, 35]], fill: [random, non_finite]}
    - {x: [[3, 768], [3, 4097]], fill: [random, sparse, positive, spike]}
    - {x: [[5, 67]], dtype: [float32, {any: others}], arrangement: strided}
    - {x: [[3, 19]], arrangement: [padded, subtensor]}
    # Equal sizes invite the wrong path.
    - {x: [[4, 4], [4, 4, 4]], dtype: float32}
    - &far {arrangement: far, dtype: all, x: [5, 19]}
    - {<<: *far, x: [19], dtype: [float32, {any: all}]}
    - {x: [3, 4], invalid: [{scale: [[3], [5]]}, {bias: [[3], [5]]}, {x: [3, 0]}], dtype: [float32, {any: others}]}
    - {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}
    # Libraries have paths for these.
    - {x: [[2, octaves]], dtype: [float32, float64, float16], fill: [random, {any: [exact, spike]}], filter: "x[1] < 4000"}
    - {x: [[33001, 2], [1, 33001]], dtype: float32, fill: [random, sparse]}
  nightly:
    - {x: [[{any: few}, sizes]], fill: [random, sparse, {any: [exact, tiny]}], arrangement: twice}
    # A large constant row has no useful bound, so these are neither broadcast nor of length 1.
    - {x: [[{any: few}, sizes]], fill: large, filter: "x[1] > 1"}
    - {x: [[8, small], [8, medium]], fill: [random, offset, constant]}
    - {x: [[2, 128, 768], [197, 1024], [16, 4096], [2, 12288]], fill: [random, sparse]}
