fill, copy, shape, rank, reshape, flatten, transpose, concat, split, stack, unstack, slice, strided_slice, pad, tile, reverse, broadcast_to:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: head_counts, q: batch_sizes}

copy, reshape, flatten, transpose, concat, split, stack, unstack, slice, strided_slice, pad, tile, reverse, broadcast_to:
  space:
    fill: [random, special, distinct]

fill:
  space:
    shape: any_rank
    chain:
      - {value: [1, 0]}
      - {dtype: float, value: [1.5, -0.0, 0.1, -2.75, .inf, -.inf, .nan]}
      - {dtype: float8, value: [-0.0, -2.5, .nan]}
      - {dtype: integer, value: 100}
      - {dtype: [int8, int16, int32, int64], value: -1}
      - zip:
          dtype: [int8, uint8, int16, uint16, int32, int32, uint32, int64, int64, uint64, float32, float64]
          value: [-128, 255, -32768, 65535, -2147483648, 2147483647, 4294967295, -9223372036854775808,
                  9007199254740993, 18446744073709551615, 3.0e+38, 1.0e+300]

range:
  space:
    sizes: {n: token_counts}
    # Narrow types hold few steps.
    chain:
      - {dtype: [float32, float64, int32, uint32, int64, uint64], start: [0, 1], delta: [1, 2, 3, 7], limit: start + n * delta - delta // 2}
      - {dtype: [float32, float64, int32, uint32, int64, uint64], delta: [-1, -7], start: 3 - n * delta, limit: 3}
      - {dtype: [float16, int16, uint16], start: 0, delta: [1, 3], limit: "min(n, 2048) * delta"}
      - {start: [0, 1], delta: [1, 3], limit: "min(start + n * delta, 127)"}
      - {start: 120, delta: [-1, -9], limit: "max(start + n * delta, 0)"}
      - {start: 5, limit: 5 - n}
      - {dtype: [float, quantized], zip: {start: [-1.5, 0.1, 2.5], delta: [0.25, 0.1, -0.3]}, limit: "start + (min(n, 250) - 0.5) * delta"}
      - {dtype: [int8, int16, int32, int64], start: -128, delta: [1, 51], limit: "min(start + n * delta, 127)"}
      - {dtype: [int64, uint64], start: 9007199254740993, delta: 2, limit: start + 2 * n}
    work: prod(out)

copy, shape, rank:
  space:
    x: any_rank

shape, rank:
  space:
    out.dtype: [int64, int32]
    fill: [random, special]

shape:
  space:
    start: [1, -1, -9, 3, 9]
    end: [1, -1, 2, 9]

reshape:
  space:
    x: any_rank
    chain:
      - {shape: [[-1], ["prod(x)"], [1, -1, 1], ["prod(x[-1:])", "prod(x[:-1])"], [-1, "prod(x[:1])"], [0, -1], [1, 1, "prod(x[:2])", 1, -1, 1, 1, 1]]}
      - {shape: [["prod(x[1:])", "prod(x[:1])"]], allow_zero: true}
      - {x: [m, p * n], shape: [[m, p, n], [0, -1, n]]}
      - {x: [1, 1], shape: []}

flatten:
  space:
    x: any_rank
    axis: ["min(1, len(x))", 0, "len(x)", "len(x) // 2", "-min(1, len(x))", "-len(x)"]

transpose:
  space:
    chain:
      - {x: [m, n], perm: [[1, 0], [0, 1], [-1, -2]]}
      - {x: [p, m, n], perm: [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0], [0, 1, 2]]}
      - {x: [[q, p, m, n], [q, m, p, n]], perm: [[0, 2, 3, 1], [0, 3, 1, 2], [0, 2, 1, 3]]}
      - {x: [q, p, m, n], perm: [[0, 1, 3, 2], [3, 2, 0, 1], [3, 2, 1, 0], [1, 0, 3, 2], [1, 0, 2, 3], [2, 0, 1, 3], [2, 3, 0, 1], [1, 2, 3, 0]]}
      - {x: [[q, 2, p, m, n], [q, m, 1, p, n]], perm: [[4, 0, 3, 1, 2], [0, 2, 3, 4, 1], [0, 4, 1, 2, 3], [2, 0, 3, 1, 4]]}
      - {x: [q, p, 2, 3, m, n], perm: [[0, 1, 4, 2, 5, 3], [0, 3, 5, 1, 2, 4]]}
      - {zip: {x: [[], [n], [2, 1, q, 1, p, 2, m, n]], perm: [[], [0], [7, 0, 5, 3, 1, 2, 6, 4]]}}

# t counts the tensors, to past any table of arguments.
concat, stack:
  space:
    minor_sizes: {t: [2, 3, 4]}

concat:
  space:
    - sizes: {k: [1, channel_counts]}
      zip:
        tensors:
          - [[m, n], [m, k]]
          - [[n, m], [k, m]]
          - [[n]]
          - [[n], [k], [1]]
          - [[m, n], [m, 0], [m, k]]
          - [[p, n, m], [p, k, m], [p, 1, m]]
          - [[p, m, k], [p, m, n]]
          - [[q, n, p, m], [q, k, p, m]]
          - [[q, p, n, m], [q, p, k, m]]
          - [[q, p, m, n], [q, p, m, n]]
          - [[q, p, n, 2, m], [q, p, k, 2, m]]
          - [[2, 1, q, 1, n, 2, p, m], [2, 1, q, 1, k, 2, p, m]]
          - "repeat(((n,), (k,), (1,)), min(t, 130))"
          - "repeat(((m, n), (m, k)), min(t, 130))"
          - "repeat(((n, m),), min(t, 130))"
        axis: [1, 0, 0, -1, 1, 1, -1, -3, 2, 3, 2, 4, 0, 1, 0]
      work: 1000 * min(t, 130)
    # The output has another scale, another zero point or both, so copying the bytes will not do.
    - chain:
        - {}
        - dtype: [qasymm8, qasymm8_signed]
          zip:
            tensors.quantization: [{scale: 0.02, zero_point: 0}, {scale: 0.02, zero_point: 0}, {scale: 0.03, zero_point: 100}]
            out.quantization: [{scale: 0.03, zero_point: 0}, {scale: 0.02, zero_point: 30}, {scale: 0.025, zero_point: 70}]

stack:
  space:
    tensors:
      - [[m, n], [m, n]]
      - "repeat(((m, n),), min(t, 130))"
      - "repeat(((n,),), min(t, 130))"
      - "repeat(((),), min(t, 130))"
      - "repeat(((p, m, n),), min(t, 130))"
      - "repeat(((q, p, m, n),), min(t, 130))"
      - "repeat(((q, 2, p, m, n),), 2)"
      - "repeat(((2, 1, q, p, 2, m, n),), 3)"
    axis: [-1, "min(1, len(tensors[0]))", "len(tensors[0])", "-1 - len(tensors[0]) // 2", "-1 - len(tensors[0])"]
    work: 1000 * min(t, 130)

# A case has at most 64 outputs.
split, unstack:
  space:
    minor_sizes: {t: [2, 3, 4]}

split:
  space:
    zip: {x: along_shapes, axis: along_axes}
    # The last of `count` parts may be smaller, but not negative.
    chain:
      - {count: [2, 1, "-(-n // -(-n // min(t, 64)))", "min(n, 64)"]}
      - {sizes: [[n // 3, n - n // 3], ["min(t, n)", "n - min(t, n)"], [n], [0, n], [n // 2, 0, n // 4, n - n // 2 - n // 4]]}
    work: 1500 * count

unstack:
  space:
    zip:
      x: [[&count "min(t, 64)", n], [n, *count], [*count], [*count, m, n], [m, *count, n], [m, n, *count], [p, m, *count, n],
          [q, p, *count, m, n], [2, 1, q, 1, *count, p, m, n]]
      axis: [0, -1, 0, -3, 1, 2, -2, 2, 4]
    work: 1500 * min(t, 64)

slice:
  space:
    minor_sizes: {t: null}
    chain:
      - zip:
          x: &cut [[m, n], [n], [n, m], [p, n, m], [q, p, m, n], [q, p, n, 2, m], [2, 1, q, 1, n, 2, p, m]]
          axes: [[-1], [], [0], [1], [3], [2], [4]]
    product:
      chain:
        - {starts: [[n // 4], [0], ["-min(t, n)"]], ends: [[n], [9223372036854775807]]}
        - {starts: [[0], [n // 3]], ends: [-1], steps: [[1], [2]]}
        - {starts: [[-99999999], [1]], ends: [n + 9], steps: [[3], [t]]}
        - {starts: [[-1], [n + 9]], ends: [[-99999999], [n // 4]], steps: [[-1], [-2], [-t]]}
        - {zip: {starts: [[n], [-99999999]], ends: [[0], [-99999999]], steps: [[1], [-1]]}}
        - {x: [m + 1, n + 2], starts: [1, 2], ends: [m + 1, n + 2], axes: [], steps: [[], [1, 2]]}
        - {x: [p + 2, m, n + 1], starts: [1, 0, 1], ends: [-1, m, n + 1], axes: []}
        - {x: [m + 1, p, n + 1], starts: [1, -1], ends: [n + 1, 0], axes: [2, 0], steps: [1, -2]}

strided_slice:
  space:
    minor_sizes: {t: null}
    x: [[p + 1, m + 1, n + 1], [q, p + 1, m + 1, n + 1], [q + 1, 2, p + 1, m, n], [2, 1, q + 1, 1, p, 2, m, n]]
    chain:
      - {begin: [0, 0, 1], end: [&far 99999999, *far, *far], strides: [[1, 1, 1], [1, 1, 2], [2, t, 1], [1, 2, t]]}
      - {begin: [0, -1, -1], end: [-1, -99999999, 0], strides: [[1, -1, -1], [1, -2, -t]]}
      - {begin: [0, *far, n // 3], end: [*far, -99999999, -1], strides: [1, -1, 2]}
      - {x: [[n], [n, m]], begin: [-1], end: [n // 4], strides: [[-1], [-3]]}
    product:
      chain:
        - {}
        - {begin_mask: [1, 6]}
        - {end_mask: [1, 2, 5]}
        - {begin_mask: 7, end_mask: 7}
        - {shrink_axis_mask: [1, 5]}
        - {new_axis_mask: [1, 6]}
        - {ellipsis_mask: [1, 2, 4]}
        - {ellipsis_mask: 2, new_axis_mask: 3, shrink_axis_mask: 4}
    filter: len(x) < 8 or not new_axis_mask

pad:
  space:
    - minor_sizes: {r: [1, 2, 3], s: [1, 2, 3]}
      chain:
        - {x: [m, n], padding: [[r, s, s, r], [1, 1, 1, 1], [0, 0, r, s], [r, s, 0, 0], ["-min(r, m - 1)", s, 1, "-min(2, n - 1)"]]}
        - {x: [n], padding: [[r, s], [0, r], [n, 2 * n + 1]]}
        - {x: [p, m, n], padding: [0, 1, r, 0, 2, s]}
        - {x: [p, m, n], padding: [r, 0, 0, s], axes: [[-1, 0], [1, 2]]}
        - {x: [q, p, m, n], padding: [r, r, s, s], axes: [[2, 3], [1, 2]]}
        - {x: [q, 2, p, m, n], padding: [1, 0, 0, 0, 0, 1, r, 0, 0, s]}
        - {x: [2, 1, q, 1, p, 2, m, n], padding: [r, 0, 1, s], axes: [1, -1]}
        - {x: [], padding: []}
    - chain:
        - {value: [0, 1]}
        - {mode: [reflect, symmetric, edge, wrap]}
        - {dtype: [float, quantized], value: -0.3}
        - {dtype: float, value: [-0.0, -.inf]}

tile:
  space:
    minor_sizes: {r: [2, 4], s: [2, 4]}
    chain:
      - {x: [m, n], repeats: [[r, s], [1, r], [r, 1], [1, 1]]}
      - zip:
          x: [[n], [], [m, 1], [p, m, n], [q, p, m, n], [q, 1, p, m, n], [2, 1, q, 1, p, 2, m, n]]
          repeats: [[r], [], [s, r], [r, 1, s], [1, r, s, 1], [1, r, 2, 1, s], [1, r, 1, 2, 1, 1, 1, s]]

reverse:
  space:
    sizes: {k: image_sides}
    zip: {x: [over_shapes, [], [q, m, n]], axes: [over_axes, [], []]}

broadcast_to:
  space:
    x: [[1, n], any_broadcast]
    shape: any_broadcast
