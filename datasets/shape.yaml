sets:
  shapes: [[], [7], [3, 5, 7], [3, 5, 7], [3, 5, 7], [3, 5, 7], [2, 3, 5, 17], [2, 5, 17, 3], [2, 3, 4, 5], [4, 4, 4],
           [1, 5, 1, 3], [2, 3, 2, 4, 5], [2, 2, 1, 2, 3, 1, 2, 3], [0, 3], [2, 0, 3]]
  perms: [[], [0], [0, 1, 2], [0, 2, 1], [1, 2, 0], [2, 1, 0], [0, 2, 3, 1], [0, 3, 1, 2], [0, 2, 1, 3], [2, 0, 1],
          [3, 2, 0, 1], [4, 0, 3, 1, 2], [7, 0, 5, 3, 1, 2, 6, 4], [1, 0], [2, 0, 1]]
  joins: [[[5]], [[3], [17], [1]], [[2, 7], [3, 7]], [[4, 3], [4, 17], [4, 1]], [[2, 3, 5], [2, 1, 5], [2, 4, 5]],
          [[2, 3, 5], [2, 3, 2]], [[2, 3, 4, 5], [2, 3, 4, 5]], [[1, 2, 3, 2, 2], [1, 2, 1, 2, 2]], [[0, 4], [3, 4]],
          [[2, 3], [2, 0], [2, 5]], [[0, 2], [0, 3]], [[2, 1], [2, 2], [2, 3], [2, 1], [2, 5], [2, 1], [2, 2], [2, 4], [2, 9]]]
  join_axes: [0, 0, 0, 1, 1, -1, -3, 2, 0, 1, 1, -1]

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
  nightly:
    - {tensors: [[[3, edges], [3, {any: tails}], [3, {any: small}]]], axis: 1}
    - {<<: *joins, dtype: all}
    - tensors: [[[1, 64, 35, 35], [1, 96, 35, 35], [1, 32, 35, 35]], [[12, 1023, 64], [12, 1, 64]]]
      axis: 1
      dtype: [float32, {any: others}]
