# Each reason starts with a heading in docs/findings/liger.md.
waivers:
  - reason: Cross-entropy gives strided logits as their own gradient
    versions: '0.8'
    op: cross_entropy_backward
    check: values
    tensors: {logits.arrangement: [transposed, column_major, channels_last, stepped, broadcast]}
