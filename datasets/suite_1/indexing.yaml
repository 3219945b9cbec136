sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  lengths: [1, 7, 16, 35, 67]
  reductions: [last, add, sub, mul, min, max]

gather:
  precommit:
    - {x: [5, 7, 19], indices: [2, 6], axis: 1}
    - {x: [5, 7, 19], indices: [2, 6], axis: 1, dtype: [float32, float16], fill: special}
    - {x: [5, 7, 19], indices: [2, 6], axis: 1, dtype: float32, arrangement: some_strides}
    - {chain: [{x: [[9, lengths]], indices: [5]}, {x: [40], indices: [[lengths]]}], dtype: float32}
    - &gather
      chain:
        - {x: [4, 4, 4], indices: [[], [9], [2, 3]], axis: [0, 1, -1]}
        - {x: [2, 3, 5, 4], indices: [2, 3, 7], zip: {axis: [1, 2, 3, -1], batch_dims: [1, 2, 1, 2]}}
        - {x: [7, 5], indices: [35], zip: {index_range: [signed, nonnegative, any, any], indices.dtype: [int32, uint32, int32, int64]}}
        - {zip: {x: [[3, 0], [3, 4], [0, 4]], indices: [[2], [0], [0]]}}
        - {x: [[past_16_bits]], indices: [67]}
      dtype: float32
    - {x: [3, 4], indices: [5], dtype: float32,
       invalid: [{axis: [2, -3]}, {x: [[0, 4], []]}, {batch_dims: [1, -1]}, {axis: 1, batch_dims: 1}]}
    # The 0 that an index outside reads has other bits in each kind of dtype.
    - &outside {x: [7, 5], indices: [35], index_range: any, dtype: [int8, int32, bool, quantized, {any: other_float}]}
  nightly:
    - {chain: [{x: [[9, tails]], indices: [5]}, {x: [40], indices: [[tails]]}], dtype: [float32, {any: others}]}
    - {x: [5, 7, 19], indices: [2, 6], axis: 1, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [8000, 256], indices: [8, 128], dtype: [float32, {any: others}]}
    - {<<: *gather, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

gather_elements:
  precommit:
    - {x: [5, 7, 19], indices: [5, 9, 19], axis: 1}
    - {x: [5, 7, 19], indices: [5, 9, 19], axis: 1, dtype: [float32, float16], fill: special}
    - {x: [5, 7, 19], indices: [5, 9, 19], axis: 1, dtype: float32, arrangement: some_strides}
    - {x: [[67, 9]], indices: [[lengths, 5]], dtype: float32}
    - &gather_elements
      chain:
        - {x: [4, 4, 4], indices: [[4, 4, 4], [2, 3, 1]], axis: [0, 1, -1]}
        - {x: [7, 5], indices: [35, 5], zip: {index_range: [signed, nonnegative, any], indices.dtype: [int32, uint32, int32]}}
        - {zip: {x: [[9], [3, 0], [3, 4], [2, 3, 2, 2, 3]], indices: [[35], [2, 0], [0, 4], [5, 3, 1, 2, 3]]}}
      dtype: float32
    - {x: [3, 4], indices: [5, 4], dtype: float32,
       invalid: [{axis: [1, 2, -3]}, {indices: [[5], [5, 5]]}, {x: [0, 4]}]}
    - {<<: *outside, indices: [35, 5]}
  nightly:
    - {x: [[67, 9]], indices: [[tails, 5]], dtype: [float32, {any: others}]}
    - {x: [5, 7, 19], indices: [5, 9, 19], axis: 1, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [128, 4096], indices: [128, 50], axis: 1, dtype: [float32, {any: others}]}
    - {<<: *gather_elements, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

gather_nd:
  precommit:
    - {x: [5, 7, 19], indices: [6, 2]}
    - {x: [5, 7, 19], indices: [6, 2], dtype: [float32, float16], fill: special}
    - {x: [5, 7, 19], indices: [6, 2], dtype: float32, arrangement: some_strides}
    - {chain: [{x: [[9, lengths]], indices: [5, 1]}, {x: [6, 7], indices: [[lengths, 2]]}], dtype: float32}
    - &gather_nd
      chain:
        - {x: [4, 4, 4], indices: [[3], [9, 1], [9, 3], [2, 5, 2]]}
        - {x: [2, 3, 5, 4], indices: [[2, 3, 1], [2, 3, 7, 2]], batch_dims: [1, 2]}
        - {x: [7, 5, 3], indices: [35, 2], zip: {index_range: [signed, nonnegative, any], indices.dtype: [int32, uint32, int32]}}
        - {zip: {x: [[3, 0], [3, 4]], indices: [[2, 1], [0, 2]]}}
      dtype: float32
    - {x: [3, 4], indices: [5, 1], dtype: float32,
       invalid: [{indices: [[5, 3], [5, 0], []]}, {batch_dims: [1, 2, -1]}, {x: [0, 4]}]}
    - {<<: *outside, indices: [35, 2]}
  nightly:
    - {chain: [{x: [[9, tails]], indices: [5, 1]}, {x: [6, 7], indices: [[tails, 2]]}], dtype: [float32, {any: others}]}
    - {x: [5, 7, 19], indices: [6, 2], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [8, 512, 768], indices: [8, 76, 1], batch_dims: 1, dtype: [float32, {any: others}]}
    - {<<: *gather_nd, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

scatter_nd:
  precommit:
    - {x: [5, 7, 9], indices: [12, 2]}
    - {x: [7, 19], indices: [9, 1], reduction: reductions, dtype: [float32, {any: other_float}, {any: integer}], fill: [exact, random]}
    - {x: [17, 19], indices: [9, 1], reduction: [none, reductions], dtype: float32, fill: [random, special]}
    - {x: [[9, lengths]], indices: [4, 1], reduction: {any: [none, add]}, dtype: float32}
    - {x: [4, 4, 4], indices: [[3], [3, 1], [19, 3], [2, 5, 2]], dtype: float32}
    - {x: [3], indices: [500, 1], reduction: [add, max, last], dtype: float32, fill: exact}
    - {x: [7, 5, 3], indices: [19, 2], reduction: [none, add], dtype: float32,
       zip: {index_range: [signed, nonnegative, any], indices.dtype: [int32, uint32, int32]}}
    - {zip: {x: [[3, 0], [3, 4]], indices: [[2, 1], [0, 2]]}, dtype: float32}
    - {x: [5, 7, 9], indices: [12, 2], reduction: {any: [none, add]}, dtype: float32, arrangement: some_strides}
    - {x: [3, 4], indices: [2, 1], updates: [2, 4], dtype: float32,
       invalid: [{updates: [[2, 3], [4], [1, 4]]}, {indices: [[2, 3], [2, 0], []]}, {x: [[0, 4], [1, 4]]}]}
  nightly:
    - {x: [11, 35], indices: [19, 1], reduction: reductions, fill: [exact, special], arrangement: {any: arrangements}}
    - {x: [[9, tails]], indices: [7, 1], reduction: {any: [none, reductions]}, dtype: [float32, {any: others}]}
    - {x: [12, 1024, 64], indices: [12, 16, 2], reduction: [none, add], dtype: [float32, {any: others}]}

one_hot:
  precommit:
    - {indices: [3, 19], depth: 7, dtype: int64, out.dtype: [float32, float16, bfloat16, float64, int8, uint8, int32, int64, bool]}
    - {indices: [3, 19], depth: 7, axis: [0, 1, -2], negative_indices: either}
    - {indices: [[lengths], [], [2, 0], [4, 4], [2, 1, 3, 2, 2]], depth: [1, 4], dtype: int64}
    - {indices: [9], depth: lengths, on: 0.9, off: -0.1, dtype: int32}
    - {indices: [3, 19], depth: 5, dtype: int32, arrangement: some_strides}
    - {indices: [3, 4], depth: 5, invalid: [{depth: [0, -1]}, {axis: [3, -4]}], dtype: int64}
  nightly:
    - {indices: [[{any: few}, edges]], depth: {any: tails}, axis: [0, 1, 2], on: 5, off: 2, out.dtype: {any: [float32, int32]}}
    - {indices: [256], depth: 1000, arrangement: arrangements}
