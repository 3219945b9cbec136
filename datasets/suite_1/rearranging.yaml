sets:
  some_strides: [padded, subtensor, transposed, {any: strided}]
  lengths: [1, 7, 16, 35, 67]
  modes: [DCR, CRD]

depth_to_space:
  precommit:
    - {x: [2, 12, 3, 8], block_size: 2, layout: {any: layouts}}
    - {x: [2, 12, 3, 8], block_size: 2, layout: {any: layouts}, dtype: [float32, float16], fill: special}
    - {x: [2, 12, 3, 8], block_size: 2, layout: {any: layouts}, dtype: float32, arrangement: some_strides}
    - {x: [[1, 8, 2, lengths]], block_size: 2, dtype: float32}
    - &depth_to_space
      chain:
        - {zip: {x: [[2, 18, 2, 9], [1, 8, 8, 8], [1, 3, 2, 5]], block_size: [3, 2, 1]}, mode: modes, layout: layouts}
        - {x: [[0, 4, 2, 3], [1, 0, 2, 3], [1, 4, 0, 3]], block_size: 2}
      dtype: float32
    - {x: [1, 8, 2, 3], block_size: 2, dtype: float32,
       invalid: [{block_size: [0, -2, 3]}, {x: [8, 2, 3]}]}
  nightly:
    - {x: [[1, 8, 2, tails]], block_size: 2, dtype: [float32, {any: others}]}
    - {x: [2, 12, 3, 8], block_size: 2, layout: {any: layouts}, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 48, 128, 128], block_size: [2, 4], mode: modes, dtype: [float32, {any: others}]}
    - {<<: *depth_to_space, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

space_to_depth:
  precommit:
    - {x: [2, 6, 4, 10], block_size: 2, layout: {any: layouts}}
    - {x: [2, 6, 4, 10], block_size: 2, layout: {any: layouts}, dtype: [float32, float16], fill: special}
    - {x: [2, 6, 4, 10], block_size: 2, layout: {any: layouts}, dtype: float32, arrangement: some_strides}
    - {x: [[1, 2, 4, lengths]], block_size: 2, layout: NHWC, dtype: float32}
    - &space_to_depth
      chain:
        - {zip: {x: [[2, 3, 6, 9], [1, 4, 4, 4], [1, 3, 2, 5]], block_size: [3, 2, 1]}, mode: modes, layout: layouts}
        - {x: [[0, 3, 2, 4], [1, 0, 2, 4], [1, 3, 0, 4]], block_size: 2}
      dtype: float32
    - {x: [1, 3, 4, 6], block_size: 2, dtype: float32,
       invalid: [{block_size: [0, -2, 3, 4]}, {x: [3, 4, 6]}]}
  nightly:
    - {x: [[1, 2, 4, tails]], block_size: 2, layout: NHWC, dtype: [float32, {any: others}]}
    - {x: [2, 6, 4, 10], block_size: 2, layout: {any: layouts}, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 3, 640, 640], block_size: [2, 4], mode: modes, dtype: [float32, {any: others}]}
    - {<<: *space_to_depth, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

reorg:
  precommit:
    - {x: [2, 6, 4, 10], stride: 2, layout: {any: layouts}}
    - {x: [2, 6, 4, 10], stride: 2, layout: {any: layouts}, dtype: [float32, float16], fill: special}
    - {x: [2, 6, 4, 10], stride: 2, layout: {any: layouts}, dtype: float32, arrangement: some_strides}
    - {x: [[1, 2, 4, lengths]], stride: 2, layout: NHWC, dtype: float32}
    - &reorg
      chain:
        - {zip: {x: [[2, 3, 6, 9], [1, 4, 4, 4], [1, 3, 2, 5], [0, 2, 2, 4]], stride: [3, 2, 1, 2]}, layout: layouts}
      dtype: float32
    - {x: [1, 3, 4, 6], stride: 2, dtype: float32,
       invalid: [{stride: [0, -2, 3, 4]}, {x: [3, 4, 6]}]}
  nightly:
    - {x: [[1, 2, 4, tails]], stride: 2, layout: NHWC, dtype: [float32, {any: others}]}
    - {x: [2, 6, 4, 10], stride: 2, layout: {any: layouts}, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 64, 26, 26], stride: 2, dtype: [float32, {any: others}]}
    - {<<: *reorg, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

batch_to_space:
  precommit:
    - {x: [12, 3, 4, 5], block: [2, 3], crops: [1, 0, 0, 2], layout: {any: layouts}}
    - {x: [12, 3, 4, 5], block: [2, 3], crops: [1, 0, 0, 2], layout: {any: layouts}, dtype: [float32, float16], fill: special}
    - {x: [12, 3, 4, 5], block: [2, 3], crops: [1, 0, 0, 2], layout: {any: layouts}, dtype: float32, arrangement: some_strides}
    - {x: [[4, 2, 3, lengths]], block: [2, 2], layout: {any: layouts}, dtype: float32}
    - &batch_to_space
      chain:
        - {x: [12, 3, 3, 3], block: [[2, 2], [3, 1], [1, 4]], crops: [[0, 0, 0, 0], [0, 1, 2, 0]], layout: layouts}
        - {x: [[0, 2, 2, 3], [4, 0, 2, 3], [4, 2, 1, 3]], block: [2, 2], crops: [1, 1, 0, 0]}
      dtype: float32
    - {x: [4, 2, 2, 3], block: [2, 2], dtype: float32,
       invalid: [{block: [[3, 1], [0, 2], [-2, -2]]}, {crops: [[3, 2, 0, 0], [0, 0, -1, 0]]}, {x: [4, 2, 3]}]}
  nightly:
    - {x: [[4, 2, 3, tails]], block: [2, 2], layout: {any: layouts}, dtype: [float32, {any: others}]}
    - {x: [12, 3, 4, 5], block: [2, 3], crops: [1, 0, 0, 2], layout: {any: layouts}, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [16, 17, 17, 256], block: [4, 4], crops: [0, 3, 0, 3], layout: NHWC, dtype: [float32, {any: others}]}
    - {<<: *batch_to_space, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

space_to_batch:
  precommit:
    - {x: [2, 5, 7, 4], block: [2, 3], padding: [1, 0, 0, 2], layout: NHWC}
    - {x: [2, 5, 7, 4], block: [2, 3], padding: [1, 0, 0, 2], layout: NHWC, dtype: [float32, float16], fill: special}
    - {x: [2, 5, 7, 4], block: [2, 3], padding: [1, 0, 0, 2], layout: NHWC, dtype: float32, arrangement: some_strides}
    - {x: [[1, 2, 4, lengths]], block: [2, 2], layout: NHWC, dtype: float32}
    - &space_to_batch
      chain:
        - {x: [2, 6, 6, 6], block: [[2, 2], [3, 1], [1, 6]], padding: [[0, 0, 0, 0], [1, 5, 4, 2]], layout: layouts}
        - {x: [[0, 2, 2, 4], [1, 0, 2, 4], [1, 2, 0, 4]], block: [2, 2], padding: [1, 1, 0, 0]}
      dtype: float32
    - {x: [1, 2, 4, 6], block: [2, 2], dtype: float32,
       invalid: [{block: [[3, 2], [0, 2], [-2, -2]]}, {padding: [[1, 0, 0, 0], [0, 0, -2, 0]]}, {x: [2, 4, 6]}]}
  nightly:
    - {x: [[1, 2, 4, tails]], block: [2, 2], layout: NHWC, dtype: [float32, {any: others}]}
    - {x: [2, 5, 7, 4], block: [2, 3], padding: [1, 0, 0, 2], layout: NHWC, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 65, 65, 256], block: [4, 4], padding: [4, 7, 4, 7], layout: NHWC, dtype: [float32, {any: others}]}
    - {<<: *space_to_batch, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

channel_shuffle:
  precommit:
    - {x: [2, 6, 3, 15], groups: 3, layout: {any: layouts}}
    - {x: [2, 6, 3, 15], groups: 3, layout: {any: layouts}, dtype: [float32, float16], fill: special}
    - {x: [2, 6, 3, 15], groups: 3, layout: {any: layouts}, dtype: float32, arrangement: some_strides}
    - {x: [[1, 6, 2, lengths]], groups: 2, dtype: float32}
    - &channel_shuffle
      chain:
        - {x: [[2, 12, 3, 12]], groups: [1, 2, 3, 4, 12], layout: layouts}
        - {x: [[0, 6, 2, 3], [1, 0, 2, 3], [2, 6, 5], [1, 6, 2, 3, 2]], groups: 2}
      dtype: float32
    - {x: [1, 6, 2, 3], groups: 2, dtype: float32,
       invalid: [{groups: [0, -2, 4]}, {x: [6]}]}
  nightly:
    - {x: [[1, 6, 2, tails]], groups: 2, dtype: [float32, {any: others}]}
    - {x: [2, 6, 3, 15], groups: 3, layout: {any: layouts}, fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [1, 116, 28, 28], groups: [2, 4], dtype: [float32, {any: others}]}
    - {<<: *channel_shuffle, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}

pack_blocked:
  precommit:
    - {x: [7, 19], block: [4, 2]}
    - {x: [7, 19], block: [4, 2], dtype: [float32, float16], fill: special}
    - {x: [7, 19], block: [4, 2], dtype: float32, arrangement: some_strides}
    - {x: [[5, lengths]], zip: {block: [[4, 1], [1, 4]], panels: [rows, columns]}, dtype: float32}
    - &pack_blocked
      chain:
        - {x: [2, 11, 13], block: [2, 3], group: 2, transpose: either, interleave: either, panels: [rows, columns]}
        - {x: [[8, 8], [1, 1], [0, 5], [5, 0]], block: [4, 4], transpose: true}
      dtype: float32
    - {x: [4, 6], block: [2, 2], dtype: float32,
       invalid: [{block: [[0, 2], [2, -1]]}, {group: 0}, {x: [6]}]}
  nightly:
    - {x: [[5, tails]], zip: {block: [[4, 1], [1, 4]], panels: [rows, columns]}, dtype: [float32, {any: others}]}
    - {x: [7, 19], block: [4, 2], fill: special, arrangement: [padded, subtensor, {any: strided}]}
    - {x: [768, 3072], block: [4, 16], panels: [rows, columns], dtype: [float32, {any: others}]}
    - {<<: *pack_blocked, dtype: [{any: float}, {any: integer}, {any: quantized}], arrangement: twice}
