sets:
  depths: [2, 14, 16, 34, 130]
  causals: [none, top_left, bottom_right]

attention:
  precommit:
    # Values of one sign do not cancel, so a 16-bit output can show a small change.
    - chain:
        - {queries: corners, keys: 5, depth: 8}
        - {queries: 3, keys: [corners, 129], depth: 8}
        - {queries: 3, keys: 5, depth: [corners, 64], width: {any: [0, 3, 17]}}
      dtype: float32
      fill: [random, positive]
    - {batch: 2, heads: 2, group: [1, 3], zip: {queries: [5, 3, 19], keys: [5, 19, 19]}, depth: 8, causal: causals,
       dtype: [float32, {any: others}], fill: positive}
    - &masks
      batch: 2
      heads: 2
      queries: 5
      keys: 35
      depth: 8
      chain: [{bias: [[5, 35], [2, 1, 5, 35], [2, 2, 1, 35]]}, {mask: [[5, 35], [2, 1, 1, 35]]}, {scale: [1, 0.3]}, {softcap: 0.7}]
      dtype: [float32, {any: others}]
      fill: positive
    - {queries: 3, keys: 1031, depth: 16, bias: [3, 1031], causal: [none, bottom_right], fill: [random, positive]}
    - {queries: 9, keys: 35, depth: 8, scale: 30, dtype: float32, fill: [random, positive]}
    - {heads: 8, queries: 9, keys: 3, depth: 3, dtype: float32, fill: [positive, nan]}
    - {zip: {batch: [0, 1], queries: [3, 0]}, keys: 4, depth: 8, dtype: float32}
    - {heads: 2, queries: 5, keys: 7, depth: 9, dtype: float32, arrangement: strided}
    - q: [1, 4, 3, 8]
      k: [1, 2, 5, 8]
      v: [1, 2, 5, 8]
      invalid: [{k: [[1, 2, 5, 7], [1, 2, 4, 8], [2, 2, 5, 8]]}, {q: [1, 3, 3, 8]}, {bias: [3, 4]}, {mask: [2, 5]}]
      dtype: float32
  nightly:
    - {<<: *masks, dtype: all, arrangement: twice}
    - {heads: 2, group: {any: [1, 4]}, queries: {any: edges}, keys: edges, depth: {any: [16, 64, 80]}, causal: [none, top_left],
       dtype: float32, fill: [random, positive]}
    # BERT-base, and a decoding step with grouped queries.
    - {zip: {heads: [12, 8], group: [1, 4], queries: [128, 1], keys: [128, 2048], depth: [64, 128], bias: [[128, 128], [1, 2048]]},
       fill: [random, positive]}

rotary_embedding:
  precommit:
    - {x: [[2, 3, 5, depths], [1, 1, corners, 8]], interleaved: either, dtype: float32}
    - {x: [2, 3, 5, 19], chain: [{pairs: [4, 9]}, {table: 11}], interleaved: either, dtype: [float32, {any: others}]}
    - {x: [2, 3, 5, 8], cos: [2, 5, 4], sin: [2, 5, 4], fill: [random, nan]}
    - {x: [[0, 2, 3, 4], [2, 2, 0, 4]], dtype: float32}
    - {x: [2, 3, 5, 18], dtype: float32, arrangement: strided}
    - {x: [2, 3, 5, 8], cos: [5, 4], sin: [5, 4], invalid: [{sin: [5, 3]}, {x: [[2, 3, 5, 6], [2, 3, 4, 8]]}], dtype: float32}
  nightly:
    - {x: [[2, {any: few}, {any: medium}, edges]], table: [0, 300], interleaved: either}
    - {x: [1, 32, 128, 128], table: 4096}

swiglu:
  precommit:
    - {gate: edges, dtype: float32}
    - {gate: [[], high_ranks, empties], dtype: float32}
    - {gate: [5, 131], fill: [random, positive, wide, special]}
    - {gate: [3, 67], dtype: float32, arrangement: strided}
    - {gate: [3, 4], up: [3, 4], invalid: {up: [[3, 5], [4]]}, dtype: float32}
  nightly:
    - {gate: [[tails], [16, 11008]], fill: [random, wide]}
