relu:
  precommit:
    - {x: [[2, 7], [2, 17]], dtype: float32, fill: [random, nan]}
neg:
  nightly:
    - {x: [[3], [5]], arrangement: [padded, reversed], dtype: float32}
cache_append:
  precommit:
    - {cache: [4, 1, 2], new: [2, 1, 2], slots: [2], slots.values: [3, -1], dtype: float32}
matmul:
  precommit:
    - {m: 40, n: 3, k: [4, 5], judged_rows: 4, dtype: float32}
