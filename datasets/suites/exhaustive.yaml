# Every 16-bit input of each function of one value.
? abs, neg, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, erf, floor, ceil, round, relu,
  leaky_relu, elu, sigmoid, tanh, softplus, silu, mish, hard_sigmoid, hard_swish
: precommit:
    - {x: [65536], dtype: [float16, bfloat16], fill: every}

gelu:
  precommit:
    - {x: [65536], dtype: [float16, bfloat16], fill: every, approximate: [none, tanh]}

clip:
  precommit:
    - {x: [65536], dtype: [float16, bfloat16], fill: every, low: 0, high: 6}

linear:
  precommit:
    - {x: [65536], dtype: [float16, bfloat16], fill: every, alpha: 0.75, beta: -1.5}
