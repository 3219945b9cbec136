# All 2^32 inputs of each function of one value. Choose one with --op.
? abs, neg, sign, square, sqrt, rsqrt, reciprocal, exp, expm1, log, log1p, sin, cos, tan, erf, floor, ceil, round, relu,
  leaky_relu, elu, sigmoid, tanh, gelu, softplus, silu, mish, hard_sigmoid, hard_swish
: precommit:
    - {x: [1048576], dtype: float32, fill: every, x.part: {range: 4096}}
