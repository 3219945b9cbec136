sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  lengths: [1, 3, 4, 7, 8, 15, 16, 17, 33, 65, 257]
  floats: [float32, float16, bfloat16, float64, float8_e4m3fn, float8_e5m2]
  signed: [int8, int16, int32, int64]
  integers: [signed, uint8, uint16, uint32, uint64]
  plain: [floats, integers, bool]
  narrow_floats: [float16, float8_e4m3fn, float8_e5m2]
  stored: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16]
  roundings: [half_even, half_away, half_up]
  # The last block is whole, cut short, or the only one.
  blocked_shapes: [[4, 64], [3, 35], [19, 5], [2, 8, 3], [8, 8], [7]]
  blocked_axes: [1, -1, 0, 1, 0, 0]
  block_sizes: [32, 16, 4, 2, 4, 32]
  # For a 3x4x19 tensor, with zero points that suit both 8-bit types.
  by_axis:
    - {scale: [0.03, 0.05, 0.04], zero_point: [70, 20, 110], axis: 0}
    - {scale: [0.04, 0.03, 0.06, 0.05], zero_point: [90, 0, 127, 40], axis: 1}

cast:
  precommit:
    # Every pair, each with values that are defined for it.
    - {x: [67], dtype: floats, out.dtype: [floats, signed, bool]}
    - {x: [67], dtype: floats, out.dtype: [uint8, uint16, uint32, uint64], fill: positive}
    - {x: [67], dtype: integers, out.dtype: [integers, float32, float64, bfloat16], fill: wide}
    - {x: [67], dtype: integers, out.dtype: narrow_floats, fill: exact}
    - {x: [67], dtype: integers, out.dtype: bool, fill: special}
    - {x: [67], dtype: bool, out.dtype: plain}
    - {x: [[3, 531]], dtype: [float32, float64], out.dtype: [float16, bfloat16, float8_e4m3fn, float8_e5m2], fill: [random, wide, special]}
    - {x: [[3, 531]], dtype: [float16, bfloat16, float64, float8_e4m3fn, float8_e5m2], out.dtype: [float32], fill: [random, special]}
    - {x: [[3, 531]], dtype: [float32], out.dtype: bool, fill: special}
    - {x: [[3, 531]], dtype: int16, out.dtype: [float16, float8_e5m2], fill: wide}
    - {x: [131], dtype: [float32, float16, int32], out.dtype: [float8_e4m3fn, float8_e5m2], overflow: saturate, fill: [wide, special]}
    - {x: [131], dtype: [float32, integers], out.dtype: [{any: signed}, {any: [uint8, uint16, uint32, uint64]}], overflow: saturate, fill: special}
    - {x: [131], dtype: float32, out.dtype: [int32, uint8], overflow: saturate, rounding: [zero, roundings], fill: halves}
    - {x: [[lengths], [], highest_rank, [2, 0, 3]], dtype: float32, out.dtype: {any: [float16, bfloat16, int32, int8]}}
    - {x: [[3, 67]], dtype: {any: [float32, int16]}, out.dtype: {any: [float32, int32]}, arrangement: some_strides}
  nightly:
    - {x: [[3, 531]], dtype: plain, out.dtype: plain, overflow: saturate, fill: [wide, special]}
    - {x: [[3, 531]], dtype: plain, out.dtype: plain, fill: special}
    - {x: [[3, 531]], dtype: float, out.dtype: int64, rounding: [zero, roundings], fill: halves}
    - {x: [[tails], [primes]], dtype: {any: [float32, float16, int8]}, out.dtype: {any: [float32, bfloat16, int32]}, arrangement: twice}

quantize:
  precommit:
    - zip: {x: blocked_shapes, out.channel_axis: blocked_axes, out.block_size: block_sizes}
      out.dtype: [qsymm8, {any: [qasymm8, qasymm8_signed]}]
      dtype: {any: [float32, float32, others]}
    - {x: tails, dtype: float32, out.dtype: {any: [qasymm8, qasymm8_signed]}}
    - {x: corners, out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16]}
    - {x: [[5, 531]], out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16], fill: [random, special]}
    - {x: [[5, 9, 17]], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 2]}
    - {x: [[3, 4, 19]], dtype: float32, out.dtype: [qasymm8, qasymm8_signed], out.quantization: by_axis}
    - {x: [[], high_ranks, empties], dtype: float32}
    - {x: [[3, 67]], arrangement: strided}
    # Equal sizes invite the wrong path.
    - {x: [4, 4, 4], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 2], dtype: float32}
    - &far {arrangement: far, dtype: all, x: [5, 19]}
    - {<<: *far, x: [19], dtype: [float32, {any: all}]}
    - {x: [2, 3, 5, 7], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1, 3], dtype: float32, arrangement: orders}
  nightly:
    - {x: [[16, 1024], [5, 531]], out.channel_axis: 1, out.block_size: [16, 32, 128], out.dtype: [qsymm8, qasymm8], arrangement: twice}
    - {x: [[tails], [primes]], out.dtype: [qasymm8, qasymm8_signed, qsymm8, qasymm16, qsymm16]}
    - {x: [[{any: medium}, edges]], out.dtype: qsymm8_per_channel, out.channel_axis: [0, 1], arrangement: twice}
    - {x: activations, dtype: float32}

dequantize:
  precommit:
    - zip: {x: blocked_shapes, x.channel_axis: blocked_axes, x.block_size: block_sizes}
      dtype: [qsymm8, {any: [qasymm8, qasymm8_signed]}]
      out.dtype: {any: [float32, float16, bfloat16]}
    - {x: tails, dtype: {any: [qasymm8, qasymm8_signed]}}
    - {x: corners, out.dtype: [float32, {any: [float16, bfloat16]}]}
    - {x: [[5, 531]], out.dtype: [float32, float16, bfloat16], fill: [random, special]}
    - {x: [[5, 9, 17]], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 2]}
    - {x: [[3, 4, 19]], dtype: [qasymm8, qasymm8_signed], x.quantization: by_axis}
    - {x: [[], high_ranks, empties], dtype: qasymm8}
    - {x: [[3, 67]], dtype: [qasymm8, {any: all}], arrangement: strided}
    # Equal sizes invite the wrong path.
    - {x: [4, 4, 4], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 2]}
    - {<<: *far, x: [[5, 19], [19]]}
    - {x: [2, 3, 5, 7], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 3], arrangement: orders}
  nightly:
    - {x: [[16, 1024], [5, 531]], x.channel_axis: 1, x.block_size: [16, 32, 128], dtype: [qsymm8, qasymm8], arrangement: twice}
    - {x: [[tails], [primes]], out.dtype: [float32, float16, bfloat16]}
    - {x: [[{any: medium}, edges]], dtype: qsymm8_per_channel, x.channel_axis: [0, 1], arrangement: twice}
    - {x: activations, dtype: qasymm8_signed}

requantize:
  precommit:
    - {x: [[lengths], [], highest_rank, [2, 0, 3]], dtype: {any: [qasymm8, qasymm8_signed]}, out.dtype: {any: [qasymm8, qasymm8_signed]}}
    - {x: [[3, 131]], dtype: [stored, qsymm32], out.dtype: [qasymm8, qasymm8_signed, {any: [qsymm8, qasymm16, qsymm16]}]}
    - {x: [[5, 9, 17]], dtype: qsymm8_per_channel, x.channel_axis: [0, 1, 2], out.dtype: {any: stored}}
    - {x: [[5, 9, 17]], dtype: qasymm8, out.dtype: qsymm8_per_channel, out.channel_axis: [0, 2]}
    - {zip: {x: blocked_shapes, x.channel_axis: blocked_axes, x.block_size: block_sizes}, dtype: qsymm8, out.dtype: qasymm8}
    - {x: [3, 35], out.channel_axis: 1, out.block_size: 16, dtype: qasymm8, out.dtype: [qsymm8, qasymm8_signed]}
    - {x: [5, 9], out.dtype: [stored, qsymm8_per_channel]}
    # Only the zero point moves; a multiplier far below 1; and one far above.
    - x: [531]
      dtype: qasymm8
      out.dtype: qasymm8_signed
      x.quantization: {scale: 0.02, zero_point: 120}
      out.quantization: [{scale: 0.02, zero_point: -8}, {scale: 0.7, zero_point: 3}, {scale: 0.003, zero_point: 3}]
      fill: [random, special]
    - {x: [[3, 67]], dtype: qasymm8, out.dtype: qasymm8_signed, arrangement: some_strides}
  nightly:
    - {x: [[tails], [primes]], dtype: {any: [stored, qsymm32]}, out.dtype: {any: stored}, arrangement: twice}
    - {x: [[4, 4099]], out.dtype: stored, fill: [random, special]}

fake_quantize:
  precommit:
    - {x: [[lengths], [], highest_rank, [2, 0, 3]], dtype: float32}
    - {x: [[3, 131]], zero_point: [], low: 0, high: 255, fill: [random, special]}
    - {x: [[5, 9, 17]], zip: {scale: [[5], [9], [17]], zero_point: [[5], [9], [17]], axis: [0, 1, -1]}, dtype: [float32, {any: others}]}
    - zip: {x: [[4, 64], [3, 35], [19, 5], [2, 8, 3]], scale: [[4, 2], [3, 3], [5, 5], [2, 4, 3]], block_size: [32, 16, 4, 2], axis: [1, -1, 0, 1]}
      dtype: [float32, {any: others}]
    - {x: [4, 64], scale: [4, 4], zero_point: [4, 4], block_size: 16, low: -8, high: 7, fill: [random, halves]}
    - {x: [19, 35], scale: [35], rounding: roundings, low: -32768, high: 32767, dtype: float32, fill: [exact, halves]}
    - {x: [[3, 67]], dtype: float32, arrangement: some_strides}
    - {x: [4, 64], scale: [4, 2], block_size: 32, grid: [float8_e4m3fn, float8_e5m2], dtype: [float32, {any: others}], fill: [random, wide, special]}
    - {x: [3], grid: float8_e5m2, invalid: [{zero_point: []}, {rounding: half_up}], dtype: float32}
    - x: [3, 8]
      scale: [8]
      invalid: [{scale: [[3], [3, 8]]}, {zero_point: [3]}, {axis: 2}, {high: -128}, {block_size: -1}, {block_size: 4, scale: [[3, 3], [2, 2]]}]
      dtype: float32
  nightly:
    - {x: [[tails], [primes]], zero_point: [], rounding: {any: roundings}, dtype: {any: all}, arrangement: twice}
    - {x: [16, 1024], scale: [16, 32], zero_point: [16, 32], block_size: 32, rounding: roundings, fill: [random, halves, wide, special]}

dynamic_quantize:
  precommit:
    - {x: [[lengths], [], highest_rank], dtype: float32}
    - {x: [[3, 131]], fill: [random, positive, negative, tiny, large, spike]}
    - {x: [[3, 131]], dtype: float32, fill: [exact, offset, constant, sparse]}
    - {x: [[70001]], dtype: float32, fill: spike}
    - {x: [[3, 67]], dtype: float32, arrangement: some_strides}
    - {x: [3, 4], invalid: {x: [3, 0]}, dtype: float32}
  nightly:
    - {x: [[tails], [primes]], dtype: {any: all}, fill: [random, {any: [spike, positive, negative]}], arrangement: {any: arrangements}}
    - {x: [[8, 128, 768]], fill: [random, spike]}
