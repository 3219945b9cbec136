dense_gelu:
  precommit:
    - {m: [1, 5], n: medium, k: edges, fill: [exact, sparse], dtype: float32}
