# Every 16-bit input of each function of one value, at any depth.
sets:
  narrow: [float16, bfloat16]

relu, leaky_relu, elu, sigmoid, tanh, softplus, silu, mish, hard_sigmoid, hard_swish:
  precommit: &sweep {x: [65536], dtype: narrow, fill: every}

abs, neg, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, erf, floor, ceil, round:
  precommit: *sweep

gelu:
  precommit: {<<: *sweep, approximate: [none, tanh]}

linear:
  precommit: {<<: *sweep, alpha: 0.75, beta: -1.5}

clip:
  precommit: {<<: *sweep, low: 0, high: 6}
