abs, neg, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, erf, floor, ceil, round:
  space:
    sizes: {n: model_widths, m: token_counts}
    minor_sizes: {p: batch_sizes, q: head_counts}
    x: any_rank
    fill: [random, wide, special, tiny, near_one, halves, nan, inf, minus_inf]

abs, neg, square:
  space:
    chain: [{dtype: integer, overflow: saturate}]

# Defined from 0 up.
sqrt, rsqrt, log:
  space:
    fill: [positive, wide, special, near_one, large, nan, inf, minus_inf]

sin, cos, tan:
  space:
    fill: [random, wide, special, tiny, offset, remote, large, nan, inf, minus_inf]

floor, ceil, round:
  space:
    fill: [halves, random, special, wide, tiny, nan, inf, minus_inf]
