sets:
  floats: [float32, float16, bfloat16, float64, float8_e4m3fn, float8_e5m2]
  integers: [int32, int8, uint8, int16, uint16, uint32, int64, uint64]
  bytes: [qasymm8, qasymm8_signed]
  stored: [bytes, qsymm8, qasymm16, qsymm16]
  # For a 3 x 4 x n tensor, with zero points that suit both 8-bit types.
  by_axis:
    - {scale: [0.03, 0.05, 0.04], zero_point: [70, 20, 110], axis: 0}
    - {scale: [0.04, 0.03, 0.06, 0.05], zero_point: [90, 0, 127, 40], axis: 1}
  # To be zipped: a tensor, and the axis that its scales lie along.
  scaled_shapes: [[m, n], [m, n], [n], [p, m, n], [p, m, n], [q, p, m, n], [q, p, m, n], [q, p, m, n]]
  scaled_axes: [0, 1, 0, 1, -1, 0, 1, 3]
  blocked_shapes: [[m, n], [n, m], [p, n, m], [n]]
  blocked_axes: [-1, 0, 1, 0]

cast, quantize, dequantize, requantize, fake_quantize, dynamic_quantize:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}

quantize, dequantize, requantize, fake_quantize:
  space:
    minor_sizes: {t: [16, 32, 64, 128]}
    work: prod(x)

cast:
  space:
    x: any_rank
    out.dtype: [floats, integers, bool]
    chain: [{dtype: [float, float8], rounding: [half_even, half_away, half_up]}]
    fill: [random, positive, special, wide, halves, exact, every]

quantize:
  space:
    out.dtype: stored
    chain:
      - {x: any_rank}
      - {x: [[m, n], [n]]}
      - {zip: {x: scaled_shapes, out.channel_axis: scaled_axes}, out.dtype: qsymm8_per_channel}
      - {zip: {x: blocked_shapes, out.channel_axis: blocked_axes}, out.block_size: "max(t, 1)", out.dtype: [qsymm8, bytes]}
      - {x: [m, n], out.channel_axis: 1, out.block_size: [32, 16, 128], out.dtype: qsymm8}
      - {x: [3, 4, n], out.quantization: by_axis, out.dtype: bytes}
      # Halves are ties, and results lie past both limits.
      - {x: [m, n], out.quantization: [{scale: 1, zero_point: 5}, {scale: 0.015625, zero_point: 100}], out.dtype: bytes}
    fill: [random, halves, special, positive, negative, tiny, nan, inf, minus_inf]

dequantize, requantize:
  space:
    chain:
      - {dtype: stored, x: any_rank}
      - {dtype: qsymm8_per_channel, zip: {x: scaled_shapes, x.channel_axis: scaled_axes}}
      - {dtype: [qsymm8, bytes], zip: {x: blocked_shapes, x.channel_axis: blocked_axes}, x.block_size: "max(t, 1)"}
      - {dtype: [qsymm8, bytes], x: [m, n], x.channel_axis: 1, x.block_size: 32}
      - {dtype: bytes, x: [3, 4, n], x.quantization: by_axis}
    fill: [random, special, every, limits, tiny]

dequantize:
  space:
    out.dtype: [float32, float16, bfloat16]

requantize:
  space:
    - chain:
        - {dtype: [stored, qsymm32], x: any_rank}
        - {dtype: qsymm8_per_channel, zip: {x: scaled_shapes, x.channel_axis: scaled_axes}}
        - {dtype: [qsymm8, bytes], zip: {x: blocked_shapes, x.channel_axis: blocked_axes}, x.block_size: "max(t, 1)"}
        - {dtype: bytes, x: [3, 4, n], x.quantization: by_axis}
        - {dtype: bytes, x: [m, n], x.quantization: {scale: 0.02, zero_point: 120}}
    - chain:
        - {out.dtype: stored}
        - {out.dtype: qsymm8_per_channel, out.channel_axis: [0, -1]}
        - {out.dtype: [qsymm8, qasymm8_signed], out.channel_axis: -1, out.block_size: 16}
        # From a scale of 0.02: only the zero point moves; a multiplier far below 1; and one far above.
        - dtype: bytes
          out.dtype: qasymm8_signed
          out.quantization: [{scale: 0.02, zero_point: -8}, {scale: 0.7, zero_point: 3}, {scale: 0.003, zero_point: 3}]

fake_quantize:
  space:
    - chain:
        - {x: any_rank, scale: []}
        - {zip: {x: scaled_shapes, axis: scaled_axes}, scale: ["x[axis]"]}
        - zip:
            x: blocked_shapes
            axis: blocked_axes
            scale: [[m, "-(-n // max(t, 1))"], ["-(-n // max(t, 1))", m], [p, "-(-n // max(t, 1))", m], ["-(-n // max(t, 1))"]]
          block_size: "max(t, 1)"
        - {x: [m, n], block_size: [32, 16], scale: [m, "-(-n // block_size)"]}
    - chain:
        - {zip: {low: [-128, 0, -127, -8, -32768], high: [127, 255, 127, 7, 32767]}, chain: [{}, {zero_point: scale}]}
        - {rounding: [half_away, half_up], chain: [{}, {zero_point: scale}]}
        - {grid: [float8_e4m3fn, float8_e5m2]}
    - fill: [random, halves, special, exact, wide]

dynamic_quantize:
  space:
    x: any_rank
    # One NaN or infinity frees everything, so special values come a whole tensor at a time.
    fill: [random, spike, positive, negative, tiny, large, exact, offset, constant, sparse, flat]
