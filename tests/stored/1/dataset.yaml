sets:
  widths: [7, 17]
relu, neg:
  precommit:
    - {x: [[2, widths]], dtype: F32, fill: [random, nan], filter: "x[1] > 1"}
  nightly:
    - zip: {x: [[3], [5]], arrangement: [padded, reversed]}
      dtype: float32
      tolerance: {ulp: 1}
  disabled:
    - {x: [9], dtype: float32, reason: an example}
