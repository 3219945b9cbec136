sets:
  outputs: [float32, bfloat16, float16]
  microscaled: [mxfp4, nvfp4, mxfp8, mxfp8_e5m2]

matmul_scaled, matmul_microscaled, matmul_packed:
  space:
    sizes: {m: token_counts, n: [model_widths, vocabularies]}

matmul_scaled:
  space:
    - sizes: {k: [model_widths, 7168]}
      block_size: [16, 32, 64]
      zip:
        a_by: [tensor, row, group, group, row, tensor, tile, group]
        b_by: [tensor, row, tile, group, tensor, row, tile, row]
      # `wide` reaches every code.
      fill: [exact, sparse, positive, random, wide, negative, nan]
      work: m * n * k // 16 + 3 * (m + n) * k + 200 * k // block_size
    - zip: {out.dtype: outputs, bias.dtype: outputs}
    - chain:
        - {}
        - {dtype: float8_e4m3fn, b.dtype: float8_e5m2}
        - {dtype: float8_e5m2, b.dtype: float8_e4m3fn}
        - {dtype: float8_e4m3fnuz, b.dtype: float8_e5m2fnuz}
        - {dtype: float8_e5m2fnuz, b.dtype: float8_e4m3fnuz}

matmul_microscaled, matmul_packed:
  space:
    sizes: {blocks: [16, 24, 43, 56, 128, 344, 448]}
    alpha: [0.5, 0.37, -3]

matmul_microscaled:
  space:
    - format: microscaled
      fill: [exact, sparse, positive, random, negative, limits, every]
      work: m * n * blocks + 160 * (m + n) * blocks
      filter: blocks <= 512 or fill in ('exact', 'sparse', 'positive')
    - chain:
        - {out.dtype: outputs}
        - {out.dtype: [float32, bfloat16], a.fill: wide, b.fill: [wide, positive]}

matmul_packed:
  space:
    - minor_sizes: {p: batch_sizes}
      batch: [[], [p]]
      fill: [steps, sparse, exact, random, positive, negative, special]
      work: prod(a) * (n // 16 + 6) + 8 * n * a[-1]
      filter: blocks <= (32 if format in ('q4_k', 'q6_k') else 256) or fill in ('steps', 'sparse', 'positive')
    - chain:
        - {format: [q4_0, q8_0, q4_k, q6_k]}
        - {format: [uint4, int4], zip: {group_size: [128, 32, 64], asymmetric: [false, true, true]}}
        - {format: microscaled, scales.dtype: uint8}
    - chain: [{}, {w.fill: [every, limits]}, {dtype: [float32, bfloat16], w.fill: wide}]
