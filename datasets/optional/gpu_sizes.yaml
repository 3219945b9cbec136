# Sizes that fill a GPU. Their whole references would take a processor minutes, so some rows stand for the rest.
matmul:
  precommit:
    - {m: 8192, n: 8192, k: 8192, dtype: bfloat16, fill: [exact, sparse], judged_rows: 64}

attention:
  precommit:
    - q: [1, 32, 8192, 128]
      k: [1, 32, 8192, 128]
      v: [1, 32, 8192, 128]
      causal: [none, top_left]
      dtype: bfloat16
      fill: positive # with values of both signs, so long a mean is smaller than its bound
      judged_rows: 32
