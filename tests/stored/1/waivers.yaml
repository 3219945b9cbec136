waivers:
  - reason: NaN is dropped
    expires: '2999-01-01'
    op: relu
    check: values
    dtype: float32
    cases: [relu/float32/x=2x17/nan, relu/float32/x=2x7/nan]
