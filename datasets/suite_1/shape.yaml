sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  shapes: [[], [7], [3, 5, 7], [3, 5, 7], [3, 5, 7], [3, 5, 7], [2, 3, 5, 17], [2, 5, 17, 3], [2, 3, 4, 5], [4, 4, 4],
           [1, 5, 1, 3], [2, 3, 2, 4, 5], [2, 2, 1, 2, 3, 1, 2, 3], [0, 3], [2, 0, 3]]
  perms: [[], [0], [0, 1, 2], [0, 2, 1], [1, 2, 0], [2, 1, 0], [0, 2, 3, 1], [0, 3, 1, 2], [0, 2, 1, 3], [2, 0, 1],
          [3, 2, 0, 1], [4, 0, 3, 1, 2], [7, 0, 5, 3, 1, 2, 6, 4], [1, 0], [2, 0, 1]]
  joins: [[[5]], [[3], [17], [1]], [[2, 7], [3, 7]], [[4, 3], [4, 17], [4, 1]], [[2, 3, 5], [2, 1, 5], [2, 4, 5]],
          [[2, 3, 5], [2, 3, 2]], [[2, 3, 4, 5], [2, 3, 4, 5]], [[1, 2, 3, 2, 2], [1, 2, 1, 2, 2]], [[0, 4], [3, 4]],
          [[2, 3], [2, 0], [2, 5]], [[0, 2], [0, 3]], [[2, 1], [2, 2], [2, 3], [2, 1], [2, 5], [2, 1], [2, 2], [2, 4], [2, 9]]]
  lengths: [1, 7, 16, 35, 67]
  pad_modes: [constant, reflect, symmetric, edge, wrap]
  join_axes: [0, 0, 0, 1, 1, -1, -3, 2, 0, 1, 1, -1]
  blocks_of_4: [[2, 3, 5, 7], [5, 1, 3, 4], [3, 4, 1, 1]]
  sizes_of_element: [uint8, bfloat16, float32, int64]

fill:
  precommit:
    - {shape: tails, value: 1.5, dtype: float32}
    - {shape: corners, value: 1}
    - {shape: [[], high_ranks, empties], value: 1, dtype: [float32, {any: others}]}
    - {shape: [[3, 19]], value: [0, -0.0, 0.1, -2.75, .inf, -.inf, .nan], dtype: float}
    - {shape: [[3, 19]], value: [0, -0.0, -2.5, .nan], dtype: float8}
    - {shape: [[3, 19]], value: [0, 100], dtype: integer}
    - {shape: [[3, 19]], value: 0, dtype: bool}
    - shape: [[3, 19]]
      zip:
        dtype: [int8, uint8, int16, uint16, int32, int32, uint32, int64, int64, uint64, float32, float64]
        value: [-128, 255, -32768, 65535, -2147483648, 2147483647, 4294967295, -9223372036854775808,
                9007199254740993, 18446744073709551615, 3.0e+38, 1.0e+300]
    - {shape: [[3, 67], [2, 3, 2, 9]], value: 1, dtype: [float32, {any: others}], arrangement: strided}
    - {shape: [[3, 19]], value: 1, arrangement: [padded, subtensor]}
    - {shape: past_16_bits, value: 1.5, dtype: float32}
    - {shape: [5, 19], value: 1, arrangement: far}
    - {shape: [3, 4], value: 1, invalid: {shape: [3, -4]}, dtype: [float32, {any: others}]}
  nightly:
    - {shape: [tails, [{any: few}, edges]], value: 1}
    - {shape: activations, value: 1, dtype: [float32, {any: others}]}

transpose:
  precommit:
    - {x: [[{any: medium}, tails], [tails, {any: medium}]], perm: [1, 0], dtype: float32}
    - {x: [[corners, {any: medium}]], perm: [1, 0], dtype: others}
    - {x: [[16, 16], [64, 64], [67, 131]], perm: [1, 0], dtype: [float32, {any: others}]}
    - &perms {zip: {x: shapes, perm: perms}, dtype: [float32, {any: others}], arrangement: twice}
    - {x: [[19, 35]], perm: [1, 0], fill: special}
    - {x: [[5, 67]], perm: [1, 0], dtype: float32, arrangement: strided}
    - {x: [[3, 2, 19]], perm: [2, 0, 1], arrangement: [padded, subtensor]}
    - {x: [[2, past_16_bits], [past_16_bits, 2]], perm: [1, 0], dtype: float32}
    - {<<: {arrangement: far, dtype: all, x: [5, 19]}, perm: [1, 0]}
    - {x: [3, 3, 3], perm: [2, 0, 1], invalid: {perm: [[0, 0, 1], [3, 0, 1], [1, 0], [0, 1, 2, 3]]}, dtype: [float32, {any: others}]}
    - {<<: {x: blocks_of_4, dtype: float32, arrangement: [contiguous, orders]}, perm: [0, 2, 3, 1]}
  nightly:
    - {x: [[{any: medium}, edges], [edges, {any: medium}]], perm: [1, 0]}
    - {<<: *perms, dtype: all}
    - zip: {x: [[1, 64, 112, 112], [8, 128, 12, 64], [1023, 1025]], perm: [[0, 2, 3, 1], [0, 2, 1, 3], [1, 0]]}
      dtype: [float32, {any: others}]

concat:
  precommit:
    - {tensors: [[[3, tails], [3, {any: medium}]]], axis: 1, dtype: float32}
    - {tensors: [[[3, {any: small}], [3, corners]]], axis: 1}
    - &joins {zip: {tensors: joins, axis: join_axes}, dtype: [float32, {any: others}], arrangement: twice}
    - {tensors: [[[5, 35], [7, 35]]], axis: 0, fill: special}
    - {tensors: [[[5, 67], [5, 67]]], axis: [0, 1], dtype: float32, arrangement: strided}
    - {tensors: [[[3, 2, 19], [3, 1, 19]]], axis: 1, arrangement: [padded, subtensor]}
    - {tensors: [[[2, past_16_bits], [2, 3]]], axis: 1, dtype: float32}
    # The output has another scale, another zero point or both, so copying the bytes will not do.
    - tensors: [[[3, 19], [3, 7]]]
      axis: 1
      dtype: [qasymm8, qasymm8_signed]
      zip:
        tensors.quantization: [{scale: 0.02, zero_point: 0}, {scale: 0.02, zero_point: 0}, {scale: 0.02, zero_point: 30},
                               {scale: 0.03, zero_point: 100}]
        out.quantization: [{scale: 0.03, zero_point: 0}, {scale: 0.02, zero_point: 30}, {scale: 0.02, zero_point: 0},
                           {scale: 0.025, zero_point: 70}]
    # Equal sizes invite the wrong path.
    - {tensors: [[4, 4, 4], [4, 4, 4], [4, 4, 4]], axis: [0, 1, 2], dtype: float32}
    - {tensors: [[5, 19], [5, 19]], axis: [0, 1], dtype: float32, arrangement: far}
    - tensors: [[2, 3], [2, 4]]
      axis: 1
      invalid: [{axis: [0, 2, -3]}, {tensors: [[[2, 3], [3, 4]], [[2, 3], [2, 4, 1]]]}]
      dtype: [float32, {any: others}]
    # Past any table of arguments.
    - tensors: [[2], [1], [3], &t [1], *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t,
                *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t,
                *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, *t, [2]]
      axis: 0
      dtype: sizes_of_element
  nightly:
    - {tensors: [[[3, edges], [3, {any: tails}], [3, {any: small}]]], axis: 1}
    - {<<: *joins, dtype: all}
    - tensors: [[[1, 64, 35, 35], [1, 96, 35, 35], [1, 32, 35, 35]], [[12, 1023, 64], [12, 1, 64]]]
      axis: 1
      dtype: [float32, {any: others}]

copy, shape, rank:
  precommit:
    - {x: [3, 2, 19]}
    - {x: [3, 2, 19], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], dtype: float32, arrangement: some_strides}
    - {x: [[3, lengths]], dtype: float32}
    - &copy
      chain:
        - {x: [[], [5], high_ranks, empties]}
      dtype: float32
  nightly:
    - {x: [[3, tails]], dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, dtype: [float32, {any: others}]}
    - {<<: *copy, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

shape, rank:
  precommit:
    - {x: [2, 3, 5], out.dtype: [int32, int64], dtype: float32}

shape:
  precommit:
    - {x: [2, 3, 4, 5], chain: [{start: [1, -1, -9, 9]}, {end: [1, -1, 9]}, {start: [1, 3], end: 2}], dtype: float32}

reshape:
  precommit:
    - {x: [3, 2, 19], shape: [19, 6]}
    - {x: [3, 2, 19], shape: [19, 6], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], shape: [19, 6], dtype: float32, arrangement: some_strides}
    - {x: [[6, lengths]], shape: [-1, 3], dtype: float32}
    - &reshape
      chain:
        - {x: [2, 3, 4], shape: [[24], [4, 2, 3], [2, -1, 2], [-1], [0, 0, 2, 2], [2, 0, 1, -1], [1, 2, 1, 3, 2, 1, 2, 1]]}
        - {zip: {x: [[], [1, 1], [2, 0, 3]], shape: [[1, 1], [], [-1, 6]]}}
        - {x: [0, 3, 4], shape: [3, 4, 0], allow_zero: true}
      dtype: float32
    - {x: [2, 3, 4], shape: [6, 4], dtype: float32,
       invalid: [{shape: [[5, 5], [-1, -1], [-1, 5], [-2, 4], [2, 3, 4, 0]]}, {shape: [0, -1], allow_zero: true}]}
  nightly:
    - {x: [[6, tails]], shape: [-1, 3], dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], shape: [19, 6], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, shape: [0, -1, 2], dtype: [float32, {any: others}]}
    - {<<: *reshape, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

flatten:
  precommit:
    - {x: [3, 2, 19]}
    - {x: [3, 2, 19], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], dtype: float32, arrangement: some_strides}
    - {x: [[2, 3, lengths]], dtype: float32}
    - &flatten
      chain:
        - {x: [2, 3, 4, 5], axis: [0, 2, 3, 4, -1, -4]}
        - {x: [[], highest_rank, [2, 0, 3]], axis: 0}
        - {x: [[5], empties]}
      dtype: float32
    - {x: [2, 3], dtype: float32,
       invalid: [{axis: [3, -3]}]}
  nightly:
    - {x: [[2, 3, tails]], dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, dtype: [float32, {any: others}]}
    - {<<: *flatten, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

split:
  precommit:
    - {x: [3, 2, 19], axis: 2, sizes: [7, 12]}
    - {x: [3, 2, 19], axis: 2, sizes: [7, 12], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], axis: 2, sizes: [7, 12], dtype: float32, arrangement: some_strides}
    - {x: [[4, lengths]], count: 2, dtype: float32}
    - &split
      chain:
        - {x: [6, 6, 6], axis: [0, 1, -1], chain: [{count: 3}, {sizes: [1, 3, 2]}]}
        - {x: [[7], [8, 2]], count: [1, 3, 4]}
        - {x: [2, 5], axis: 1, sizes: [[0, 5], [5]]}
        - {x: [[0], [6, 0]], count: 3}
        - {x: highest_rank, axis: 4, sizes: [2, 1]}
      dtype: float32
    - {x: [5, 4], sizes: [2, 3], dtype: float32,
       invalid: [{sizes: [[2, 2], [6, -1], [3, 3]]}, {axis: [1, 2, -3]}, {count: 2}]}
  nightly:
    - {x: [[4, tails]], count: 2, dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], axis: 2, sizes: [7, 12], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [8, 128, 2304], axis: -1, count: 3, dtype: [float32, {any: others}]}
    - {<<: *split, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

stack:
  precommit:
    - {tensors: [[3, 19], [3, 19]], axis: 1}
    - {tensors: [[3, 19], [3, 19]], axis: 1, dtype: [float32, float16], fill: special}
    - {tensors: [[3, 19], [3, 19]], axis: 1, dtype: float32, arrangement: some_strides}
    - {tensors: [[[2, lengths]]], axis: -1, dtype: float32}
    - &stack
      chain:
        - {tensors: [[2, 4, 5], [2, 4, 5], [2, 4, 5]], axis: [0, 1, 2, 3, -1, -4]}
        - {tensors: [[[], []], [[0, 3], [0, 3]], [[2, 2], [2, 2]], [[35], [35], [35], [35], [35]]], axis: [0, -1]}
      dtype: float32
    - {tensors: [[2, 3], [2, 3]], dtype: float32,
       invalid: [{axis: [3, -4]}, {tensors: [[[2, 3], [2, 4]], [[2, 3], [3]]]}]}
  nightly:
    - {tensors: [[[2, tails]]], axis: -1, dtype: [float32, {any: others}]}
    - {tensors: [[3, 19], [3, 19]], axis: 1, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {tensors: [[64, 56, 56], [64, 56, 56], [64, 56, 56]], axis: [0, 3], dtype: [float32, {any: others}]}
    - {<<: *stack, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

unstack:
  precommit:
    - {x: [3, 2, 19], axis: 1}
    - {x: [3, 2, 19], axis: 1, dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], axis: 1, dtype: float32, arrangement: some_strides}
    - {x: [[lengths, 3]], axis: -1, dtype: float32}
    - &unstack
      chain:
        - {x: [[2, 3, 4], [3, 3, 3]], axis: [0, 1, 2, -1, -3]}
        - {x: [[5], [1, 4], [2, 0], highest_rank]}
      dtype: float32
    - {x: [2, 3], dtype: float32,
       invalid: [{axis: [2, -3]}, {x: [[0, 3], []]}]}
  nightly:
    - {x: [[tails, 3]], axis: -1, dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], axis: 1, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [3, 8, 128, 64], axis: [0, 1], dtype: [float32, {any: others}]}
    - {<<: *unstack, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

slice:
  precommit:
    - {x: [3, 4, 19], starts: [1, 0, 2], ends: [3, -1, 19]}
    - {x: [3, 4, 19], starts: [1, 0, 2], ends: [3, -1, 19], dtype: [float32, float16], fill: special}
    - {x: [3, 4, 19], starts: [1, 0, 2], ends: [3, -1, 19], dtype: float32, arrangement: some_strides}
    - {x: [[3, lengths]], starts: [1, 0], ends: [3, 9999], steps: {any: [[1, 1], [1, 2]]}, dtype: float32}
    - &slice
      chain:
        - {x: [5, 9], axes: [-1], zip: {starts: [[1], [-4], [0], [99], [7], [-1], [99], [-99], [5]],
           ends: [[8], [-1], [99], [99], [1], [-99], [0], [-99], [2]], steps: [[3], [1], [2], [1], [-2], [-1], [-3], [-1], [1]]}}
        - {x: [6, 6, 6], starts: [1, 5], ends: [4, 0], axes: [[2, 0], [0, 1]], steps: [1, -2]}
        - {x: [[7], highest_rank, empties], starts: [1], ends: [9223372036854775807]}
      dtype: float32
    - {x: [4, 5], starts: [0, 1], ends: [2, 3], dtype: float32,
       invalid: [{ends: [2]}, {steps: [[1, 0], [1]]}, {axes: [[0, 0], [0, 2], [1]]}, {x: [4]}]}
  nightly:
    - {x: [[3, tails]], starts: [1, 0], ends: [3, 9999], steps: {any: [[1, 1], [1, 2]]}, dtype: [float32, {any: others}]}
    - {x: [3, 4, 19], starts: [1, 0, 2], ends: [3, -1, 19], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, starts: [3], ends: [-2], axes: [1], dtype: [float32, {any: others}]}
    - {<<: *slice, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

strided_slice:
  precommit:
    - {x: [3, 4, 19], begin: [1, 3, 2], end: [3, 0, 19], strides: [1, -1, 2]}
    - {x: [3, 4, 19], begin: [1, 3, 2], end: [3, 0, 19], strides: [1, -1, 2], dtype: [float32, float16], fill: special}
    - {x: [3, 4, 19], begin: [1, 3, 2], end: [3, 0, 19], strides: [1, -1, 2], dtype: float32, arrangement: some_strides}
    - {x: [[3, lengths]], begin: [1, 0], end: [3, 0], strides: {any: [[1, 1], [1, 2], [1, -1]]}, begin_mask: 2, end_mask: 2, dtype: float32}
    - &strided_slice
      chain:
        - {<<: &cut {x: [5, 6, 7], begin: [1, -2, 2], end: [4, 1, -1], strides: [1, -2, 2]}, begin_mask: [1, 6]}
        - {<<: *cut, end_mask: [2, 5]}
        - {<<: *cut, shrink_axis_mask: [1, 5]}
        - {<<: *cut, new_axis_mask: [1, 6]}
        - {<<: *cut, x: [3, 4, 5, 6, 7], ellipsis_mask: [1, 2, 4]}
        - {<<: *cut, ellipsis_mask: 2, new_axis_mask: 3, shrink_axis_mask: 4}
        - {x: [[7], [3, 0], [4, 2]], zip: {begin: [[-99], [99], [2]], end: [[-99], [-99], [99]], strides: [[-1], [-3], [1]]}}
        - {x: [7], begin: [-1], end: [0], strides: [1], shrink_axis_mask: 1}
      dtype: float32
    - {x: [4, 5], begin: [0, 4], end: [2, 5], strides: [1, 1], dtype: float32,
       invalid: [{strides: [[1, 0], [1]]}, {ellipsis_mask: 3}, {x: [4]}, {x: [4, 4], shrink_axis_mask: 2}]}
  nightly:
    - {x: [[3, tails]], begin: [1, 0], end: [3, 0], strides: {any: [[1, 1], [1, 2], [1, -1]]}, begin_mask: 2, end_mask: 2, dtype: [float32, {any: others}]}
    - {x: [3, 4, 19], begin: [1, 3, 2], end: [3, 0, 19], strides: [1, -1, 2], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, begin: [0, 1], end: [9, -1], strides: [1, 2], dtype: [float32, {any: others}]}
    - {<<: *strided_slice, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

pad:
  precommit:
    - {x: [3, 2, 19], padding: [0, 1, 1, 0, 2, 3], value: 1}
    - {x: [3, 2, 19], padding: [0, 1, 1, 0, 2, 3], value: 1, dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], padding: [0, 1, 1, 0, 2, 3], value: 1, dtype: float32, arrangement: some_strides}
    - {x: [[3, lengths]], padding: [1, 0, 2, 1], mode: {any: pad_modes}, dtype: float32}
    - {x: [3, 19], padding: [1, 0, 2, 3], dtype: quantized, value: [0, -0.3]}
    - {x: [3, 19], padding: [1, 0, 2, 3], dtype: float32, value: [-0.0, 0.1, -.inf]}
    # An axis this short folds onto itself: the period of `reflect` is 0, or 2.
    - {x: [[1, 2], [2, 1]], padding: [2, 3, 3, 2], mode: pad_modes, dtype: float32}
    - &pad
      chain:
        - {x: [4, 5], padding: [[1, 2, 3, 0], [0, 7, 11, 1], [-1, 2, 1, -2]], mode: pad_modes}
        - {x: [3, 3, 3], padding: [1, 0, 0, 2], axes: [[-1, 0], [1, 2]], mode: {any: pad_modes}}
        - {x: [[0, 3], [2, 3]], padding: [1, 1, 0, 2], value: [0, 1]}
        - {x: [], padding: []}
      dtype: float32
    - {x: [4, 5], padding: [1, 1, 1, 1], dtype: float32,
       invalid: [{padding: [[1, 1], [1, 1, 1], [-3, -2, 0, 0]]}, {axes: [[0, 0], [0, 2]]}, {x: [0, 5], mode: edge}]}
  nightly:
    - {x: [[3, tails]], padding: [1, 0, 2, 1], mode: {any: pad_modes}, dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], padding: [0, 1, 1, 0, 2, 3], value: 1, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 64, 112, 112], padding: [3, 3, 3, 3], axes: [2, 3], mode: pad_modes, dtype: [float32, {any: others}]}
    - {<<: *pad, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

tile:
  precommit:
    - {x: [3, 2, 19], repeats: [2, 1, 3]}
    - {x: [3, 2, 19], repeats: [2, 1, 3], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], repeats: [2, 1, 3], dtype: float32, arrangement: some_strides}
    - {x: [[2, lengths]], repeats: [2, 3], dtype: float32}
    - &tile
      chain:
        - {x: [3, 3], repeats: [[1, 1], [1, 4], [4, 1], [0, 2]]}
        - {zip: {x: [[], [1], [2, 0], [2, 1, 3, 2, 2]], repeats: [[], [35], [2, 2], [1, 3, 2, 1, 2]]}}
      dtype: float32
    - {x: [2, 3], repeats: [2, 2], dtype: float32,
       invalid: [{repeats: [[2], [2, 2, 2], [2, -1]]}]}
  nightly:
    - {x: [[2, tails]], repeats: [2, 3], dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], repeats: [2, 1, 3], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [8, 128, 64], repeats: [4, 1, 2], dtype: [float32, {any: others}]}
    - {<<: *tile, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

reverse:
  precommit:
    - {x: [3, 2, 19], axes: [0, 2]}
    - {x: [3, 2, 19], axes: [0, 2], dtype: [float32, float16], fill: special}
    - {x: [3, 2, 19], axes: [0, 2], dtype: float32, arrangement: some_strides}
    - {x: [[3, lengths]], axes: [1], dtype: float32}
    - &reverse
      chain:
        - {x: [[2, 3, 5], [4, 4, 4]], axes: [[], [0], [1], [-1], [2, -3], [0, 1, 2]]}
        - {x: [[5], highest_rank, [2, 0, 3]], axes: [0]}
      dtype: float32
    - {x: [2, 3], axes: [0], dtype: float32,
       invalid: [{axes: [[2], [-3], [1, -1]]}]}
  nightly:
    - {x: [[3, tails]], axes: [1], dtype: [float32, {any: others}]}
    - {x: [3, 2, 19], axes: [0, 2], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: activations, axes: [-1], dtype: [float32, {any: others}]}
    - {<<: *reverse, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

broadcast_to:
  precommit:
    - {x: [3, 1, 19], shape: [2, 3, 4, 19]}
    - {x: [3, 1, 19], shape: [2, 3, 4, 19], dtype: [float32, float16], fill: special}
    - {x: [3, 1, 19], shape: [2, 3, 4, 19], dtype: float32, arrangement: some_strides}
    - {x: [[1, lengths]], shape: [3, 1], dtype: float32}
    - &broadcast_to
      chain:
        - {x: [[], [1], [3, 1]], shape: [[3, 35], [2, 1, 6], [3, 3], [3, 0], []]}
        - {x: [2, 1, 3, 1, 2], shape: [2, 1, 4, 1, 3, 1]}
      dtype: float32
    - {x: [3, 1], shape: [3, 4], dtype: float32,
       invalid: [{shape: [[2, 4], [3, -1], [0, 4]]}]}
  nightly:
    - {x: [[1, tails]], shape: [3, 1], dtype: [float32, {any: others}]}
    - {x: [3, 1, 19], shape: [2, 3, 4, 19], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [8, 1, 1, 128], shape: [8, 12, 128, 128], dtype: [float32, {any: others}]}
    - {<<: *broadcast_to, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

range:
  precommit:
    - {start: 1, limit: 40, delta: 3}
    - {start: 100, limit: 3, delta: -7, dtype: [float32, int32, uint8]}
    - {start: 0, limit: edges, dtype: {any: [float32, int32]}}
    - {zip: {start: [-1.5, 0.1, 2.5], limit: [7.3, 3.05, 0], delta: [0.25, 0.1, -0.3]}, dtype: [float32, float64, float16, qasymm8]}
    - {start: 5, limit: [5, 2], dtype: [float32, int32]}
    - {start: 9007199254740993, limit: 9007199254741000, delta: 2, dtype: [int64, uint64]}
    - {start: -128, limit: 127, delta: 51, dtype: int8}
    - {start: 1, limit: 58, delta: 3, dtype: [float32, {any: others}], arrangement: [padded, subtensor, stepped, reversed, unaligned]}
    - {start: 1, limit: 9, invalid: {delta: 0}, dtype: [float32, int32]}
    - {start: 1, limit: 9, invalid: [{delta: 0.5}, {limit: 300}], dtype: int8}
  nightly:
    - {start: [0, -3], limit: [tails, past_16_bits], delta: {any: [1, 2, 7]}, dtype: [float32, int32]}
    - {start: 120, limit: [0, 37], delta: [-1, -9]}
