# Each reason starts with a heading in docs/findings/ggml.md.
waivers:
  - reason: Attention sums float16 values in float16
    versions: '0.12'
    op: attention
    dtype: float16
    check: values
    filter: k[2] >= 512
  - reason: GEGLU reads a float16 table
    versions: '0.12'
    op: geglu
    dtype: float32
    check: values
    attributes: {approximate: tanh}
    max_error: 0.01
  - reason: GEGLU drops a NaN behind a closed gate
    versions: '0.12'
    op: geglu
    dtype: float32
    check: values
    attributes: {approximate: tanh}
    fill: special
    message: got 0.0, expected
  - reason: An empty batch divides by zero
    versions: '0.12'
    op: attention
    check: crash
    message: SIGFPE
    filter: 0 in q[:2]
  - reason: An empty batch divides by zero
    versions: '0.12'
    op: masked_softmax
    check: crash
    message: SIGFPE
    filter: 0 in x[:-2]
