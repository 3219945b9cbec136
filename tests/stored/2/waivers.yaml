format: 1
waivers:
  - reason: NaN is dropped
    op: relu
    check: values
    fill: nan
    filter: x[-1] > 4
    tensors: {out.arrangement: contiguous}
  - reason: new rows are a little too large
    op: cache_append
    max_error: 0.002
    versions: '>=2.4,<2.10'
    details: {version: '2.9'}
