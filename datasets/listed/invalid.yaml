# Calls with one thing wrong, for targets that declare `validates`. Each is a valid row, and the changes that spoil it.

silu:
  precommit:
    - {x: [5], dtype: float32, invalid: {alpha: 0}}

log_softmax:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}

softmax:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: [float32, {any: others}]}

non_max_suppression:
  precommit:
    - {count: 5, capacity: 3,
       invalid: [{boxes: [[1, 4, 4], [1, 5, 3]]}, {capacity: -1}, {iou_threshold: 1.5}], dtype: float32}

prior_box:
  precommit:
    - {grid: [3, 5], image: [90, 130], min_sizes: [20],
       invalid: [{grid: [0, 5]}, {max_sizes: [30, 40]}], dtype: float32}

compute_anchors:
  precommit:
    - {anchors: [3, 4], grid: [3, 5], invalid: [{anchors: [[3, 5], [4]]}, {spatial_scale: 0}], dtype: float32}

bounding_box_transform:
  precommit:
    - {count: 3, image: [90, 130], invalid: [{deltas: [[3, 5], [2, 4]]}, {image: [0, 130]}], dtype: float32}

generate_proposals:
  precommit:
    - {grid: [3, 5], count: 2, image: [60, 90], capacity: 9, invalid: [{deltas: [4, 3, 5]}, {anchors: [3, 4]}]}

detection_post_process:
  precommit:
    - {count: 5, classes: 3, capacity: 6, invalid: [{anchors: [4, 4]}, {scores: [[5, 1], [4, 4]]}], dtype: float32}

channel_extract:
  precommit:
    - {x: [4, 6, 3], format: RGB888, channel: 0, invalid: [{channel: [3, -1]}, {format: [RGBA8888, NV12]}]}

channel_combine:
  precommit:
    - {planes: [[4, 6], [2, 3], [2, 3]], format: NV12,
       invalid: [{format: [RGB888, YUYV422]}, {planes: [[4, 6], [2, 3]]}]}

color_convert:
  precommit:
    - {x: [4, 6, 3], source: RGB888, target: NV12, invalid: [{x: [[4, 5, 3], [3, 6, 3], [4, 6, 4]]}, {source: YUYV422}]}

equal, not_equal, less, less_equal, greater, greater_equal:
  precommit:
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}

logical_and, logical_or, bitwise_and, bitwise_or, bitwise_xor:
  precommit:
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: {any: all}}

fake_quantize:
  precommit:
    - {x: [3], grid: float8_e5m2, invalid: [{zero_point: []}, {rounding: half_up}], dtype: float32}
    - {x: [3, 8], scale: [8],
       invalid: [{scale: [[3], [3, 8]]}, {zero_point: [3]}, {axis: 2}, {high: -128}, {block_size: -1},
                 {block_size: 4, scale: [[3, 3], [2, 2]]}], dtype: float32}

dynamic_quantize:
  precommit:
    - {x: [3, 4], invalid: {x: [3, 0]}, dtype: float32}

conv2d:
  precommit:
    - {x: [1, 4, 5, 6], w: [6, 4, 3, 3], bias: [6],
       invalid: [{w: [[6, 3, 3, 3], [6, 5, 3, 3], [6, 4, 6, 3], [6, 4, 3, 7], [6, 4, 3]]}, {x: [4, 5, 6]},
                 {bias: [[5], [7]]}, {groups: [0, 2]}, {groups: 4, w: [6, 1, 3, 3]}, {stride: [[0, 1], [1, -1]]},
                 {dilation: [[0, 1], [1, 3]]}], dtype: [float32, {any: others}]}

conv2d, conv_transpose2d:
  precommit:
    - {image: [6, 7], kernel: [3, 2], channels: 3, filters: 5, biased: true, dtype: float32, fill: exact,
       invalid: [{activation: clip}, {activation: relu, activation_args: [1]}]}
    - {image: [6, 7], kernel: [3, 2], channels: 3, filters: 5, biased: true, dtype: qasymm8, fill: exact,
       invalid: {activation: tanh}}

conv1d:
  precommit:
    - {x: [1, 4, 6], w: [6, 4, 3], bias: [6], dtype: float32,
       invalid: [{w: [[6, 3, 3], [6, 4, 7], [6, 4, 3, 1]]}, {bias: [5]}, {groups: [0, 2]}, {stride: [0]},
                 {padding: [-1, 0]}]}

conv3d:
  precommit:
    - {x: [1, 4, 3, 4, 5], w: [6, 4, 2, 2, 2], bias: [6], dtype: float32,
       invalid: [{w: [[6, 3, 2, 2, 2], [6, 4, 4, 2, 2], [6, 4, 2, 2]]}, {bias: [5]}, {groups: [0, 2]},
                 {stride: [1, 0, 1]}]}

depthwise_conv2d:
  precommit:
    - {x: [1, 4, 5, 6], w: [8, 1, 3, 3], bias: [8], dtype: float32,
       invalid: [{w: [[8, 2, 3, 3], [8, 1, 6, 3], [8, 1, 3]]}, {x: [[1, 3, 5, 6], [1, 0, 5, 6]]}, {bias: [4]},
                 {stride: [0, 1]}]}

conv_transpose2d:
  precommit:
    - {x: [1, 4, 3, 3], w: [4, 3, 2, 2], bias: [3], dtype: float32,
       invalid: [{w: [[3, 3, 2, 2], [4, 3, 2]]}, {bias: [4]}, {groups: [0, 3]}, {stride: [0, 1]},
                 {output_padding: [[1, 0], [0, -1]]}, {padding: [[2, 2, 0, 0], [0, 0, -1, 0]]}]}

im2col:
  precommit:
    - {x: [1, 3, 5, 6], kernel: [2, 2], dtype: float32,
       invalid: [{kernel: [[6, 2], [0, 2]]}, {stride: [0, 1]}, {dilation: [1, 6]}, {padding: [0, -1, 0, 0]},
                 {x: [3, 5, 6]}]}

col2im:
  precommit:
    - {x: [1, 8, 6], image: [3, 4], kernel: [2, 2], dtype: float32,
       invalid: [{x: [[1, 7, 6], [1, 8, 5], [8, 6]]}, {image: [4, 4]}, {stride: [0, 1]}, {kernel: [4, 2]}]}

fuse_batch_norm:
  precommit:
    - {w: [4, 3], mean: [4], variance: [4], dtype: float32,
       invalid: [{mean: [3]}, {variance: [1]}, {bias: [3]}, {scale: [4, 1]}, {axis: [1, 2]}, {epsilon: -1}]}

add, mul:
  precommit:
    - {a: [3, 4], b: [3, 4],
       invalid: [{b: [[3, 5], [2, 4], [3]]}, {a: [[4, 3], [3, 0]]}], dtype: [float32, {any: others}]}

sub, div, floor_div, mod, minimum, maximum, squared_difference, absolute_difference:
  precommit:
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}

mul:
  precommit:
    - {a: [5], dtype: float32, invalid: {scale: -1}}

pow:
  precommit:
    - {a: [3, 4], b: [3, 4], invalid: {b: [[3, 5], [3]]}, dtype: float32}

prelu:
  precommit:
    - {x: [3, 4], invalid: {slope: [[3, 5], [3]]}, dtype: float32}

select:
  precommit:
    - {a: [3, 4], invalid: [{b: [3, 5]}, {condition: [[3], [4, 4]]}], dtype: float32}

clip:
  precommit:
    - {x: [5], low: 0, dtype: int8, invalid: [{low: 0.5}, {high: 128}]}

box_filter, gaussian_filter, median_filter, dilate, erode:
  precommit:
    - {x: [5, 7], invalid: [{size: [[2, 3], [3, 0]]}, {x: [[7], [0, 7]]}], dtype: uint8}

filter2d:
  precommit:
    - {x: [5, 7], kernel: [3, 3], invalid: [{kernel: [[2, 3], [3]]}, {divisor: 0}], dtype: uint8}

sobel, scharr:
  precommit:
    - {x: [5, 7], axis: x, invalid: {x: [[7], [0, 7]]}}

sobel:
  precommit:
    - {x: [5, 7], axis: x, invalid: {size: [1, 4, 9]}}

gather:
  precommit:
    - {x: [3, 4], indices: [5], dtype: float32,
       invalid: [{axis: [2, -3]}, {x: [[0, 4], []]}, {batch_dims: [1, -1]}, {axis: 1, batch_dims: 1}]}

gather_elements:
  precommit:
    - {x: [3, 4], indices: [5, 4], dtype: float32, invalid: [{axis: [1, 2, -3]}, {indices: [[5], [5, 5]]}, {x: [0, 4]}]}

gather_nd:
  precommit:
    - {x: [3, 4], indices: [5, 1], dtype: float32,
       invalid: [{indices: [[5, 3], [5, 0], []]}, {batch_dims: [1, 2, -1]}, {x: [0, 4]}]}

scatter_nd:
  precommit:
    - {x: [3, 4], indices: [2, 1], updates: [2, 4], dtype: float32,
       invalid: [{updates: [[2, 3], [4], [1, 4]]}, {indices: [[2, 3], [2, 0], []]}, {x: [[0, 4], [1, 4]]}]}

one_hot:
  precommit:
    - {indices: [3, 4], depth: 5, invalid: [{depth: [0, -1]}, {axis: [3, -4]}], dtype: int64}

matmul:
  precommit:
    - {a: [2, 3, 4], b: [2, 4, 5],
       invalid: [{b: [[2, 3, 5], [2, 5, 5], [3, 4, 5]]}, {a: [[2, 3, 5], []]}], dtype: [float32, {any: others}]}

gemm:
  precommit:
    - {a: [3, 4], b: [4, 5], c: [3, 5],
       invalid: [{b: [[3, 5], [5, 5], [2, 4, 5]]}, {c: [[3, 4], [3], [2, 3, 5]]}, {transpose_a: true},
                 {transpose_b: true}], dtype: [float32, {any: others}]}

fully_connected:
  precommit:
    - {x: [3, 4], w: [5, 4], bias: [5], dtype: [float32, qasymm8],
       invalid: [{w: [[5, 3], [1, 5, 4]]}, {bias: [[4], [1]]}, {weights: KN}, {x: [3, 5], flatten: true},
                 {activation: clip}]}

matmul_integer:
  precommit:
    - {a: [3, 4], b: [4, 5], dtype: uint8,
       invalid: [{b: [[3, 5], [4]]}, {a_zero_point: [[4], [3, 4]]}, {b_zero_point: [[4], [4, 5]]}]}

matmul_block_quantized:
  precommit:
    - {a: [3, 40], b: [5, 2, 16], scales: [5, 2], dtype: float32,
       invalid: [{a: [[3, 32], [3, 65]]}, {b: [5, 2, 8]}, {scales: [5, 1]}, {zero_points: [5, 2]}, {bias: [4]},
                 {bits: [3, 8]}, {block_size: 0}]}

matmul_grouped:
  precommit:
    - {a: [5, 4], w: [3, 2, 4], offsets: [4], invalid: [{w: [[3, 2, 5], [2, 4]]}, {offsets: [3]}], dtype: float32}

matmul_scaled:
  precommit:
    - {a: [3, 40], b: [5, 40], a_scale: [3, 1], b_scale: [1, 2], block_size: 32, dtype: float8_e4m3fn,
       invalid: [{b: [5, 41]}, {a_scale: [[2, 1], [3]]}, {b_scale: [1, 3]}, {bias: [4]}, {block_size: 0}]}

matmul_microscaled:
  precommit:
    - {a: [3, 32], b: [5, 32], a_scales: [3, 2], b_scales: [5, 2], format: mxfp4,
       invalid: [{a: [3, 31]}, {b_scales: [[5, 1], [4, 2]]}, {format: nvfp4}]}

matmul_packed:
  precommit:
    - {a: [3, 64], w: [5, 36], format: q4_0, dtype: float32,
       invalid: [{a: [3, 32]}, {w: [5, 35]}, {scales: [5, 2]}, {format: [q8_0, uint4]}]}
    - {a: [3, 64], w: [5, 32], scales: [5, 2], format: uint4, dtype: float32,
       invalid: [{scales: [[5, 3], [4, 2]]}, {zero_points: [5, 1]}]}

rope:
  precommit:
    - {x: [2, 3, 5, 8], positions: [2, 5], invalid: [{positions: [2, 4]}, {pairs: 5}, {base: 0}], dtype: float32}

rope_backward:
  precommit:
    - {grad_out: [2, 3, 5, 8], positions: [2, 5], invalid: [{positions: [2, 4]}, {pairs: 5}], dtype: float32}

rotary_embedding_backward:
  precommit:
    - {grad_out: [2, 3, 5, 8], cos: [5, 4], sin: [5, 4], invalid: {sin: [5, 3]}, dtype: float32}

masked_softmax:
  precommit:
    - {x: [3, 4], invalid: [{x: [[4], [3, 0]]}, {bias: [3, 5]}, {mask: [2, 3, 4]}], dtype: float32}

geglu:
  precommit:
    - {gate: [3, 4], up: [3, 4], invalid: {up: [[3, 5], [4]]}, dtype: float32}

swiglu_backward, geglu_backward:
  precommit:
    - {gate: [3, 4], up: [3, 4], grad_out: [3, 4], invalid: [{up: [4]}, {grad_out: [3, 1]}], dtype: float32}

embedding:
  precommit:
    - {table: [5, 4], ids: [3], invalid: {table: [[5], [0, 4]]}, dtype: float32}

embedding_backward:
  precommit:
    - {grad_out: [3, 4], ids: [3], vocabulary: 5, invalid: [{ids: [2]}, {padding_index: 5}], dtype: float32}

cross_entropy:
  precommit:
    - {logits: [3, 4], targets: [3], invalid: [{targets: [2]}, {logits: [3]}, {label_smoothing: 1.5}], dtype: float32}

cross_entropy_backward:
  precommit:
    - {logits: [3, 4], targets: [3], grad_out: [], lse: [3], invalid: [{grad_out: [3]}, {lse: [2]}], dtype: float32}

attention_backward:
  precommit:
    - {q: [1, 4, 3, 8], k: [1, 2, 5, 8], v: [1, 2, 5, 8], grad_out: [1, 4, 3, 8], output: [1, 4, 3, 8], lse: [1, 4, 3],
       invalid: [{k: [1, 2, 4, 8]}, {grad_out: [1, 4, 3, 7]}, {lse: [1, 3, 4]}, {mask: [2, 5]}], dtype: float32}

rms_norm_backward:
  precommit:
    - {x: [3, 4], scale: [4], grad_out: [3, 4], rstd: [3], invalid: [{scale: [3]}, {rstd: [3, 1]}], dtype: float32}

layer_norm_backward:
  precommit:
    - {x: [3, 4], scale: [4], grad_out: [3, 4], mean: [3], rstd: [3],
       invalid: [{grad_out: [4]}, {mean: [4]}, {epsilon: -1}], dtype: float32}

layer_norm, rms_norm:
  precommit:
    - {x: [3, 4], invalid: [{first_axis: [2, -3]}, {epsilon: -1}], dtype: float32}

rms_norm:
  precommit:
    - {x: [3, 4], invalid: [{scale: [[3], [5]]}, {x: [3, 0]}], dtype: float32}

l2_normalize:
  precommit:
    - {x: [3, 4], invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}

mean_stddev_norm:
  precommit:
    - {x: [3, 4], invalid: [{axes: [[2], [1, 1]]}, {x: [3, 0]}], dtype: float32}

instance_norm:
  precommit:
    - {x: [2, 4, 3], invalid: [{scale: [[3], [5]]}, {bias: [3]}, {x: [[2, 4, 0], [2, 4]]}], dtype: float32}

group_norm:
  precommit:
    - {x: [2, 4, 3], groups: 2,
       invalid: [{groups: [0, 3, 8]}, {scale: [2]}, {bias: [2]}, {x: [2, 4, 0]}], dtype: float32}

batch_norm:
  precommit:
    - {x: [2, 4, 3], scale: [4], bias: [4],
       invalid: [{mean: [3]}, {variance: [1]}, {scale: [5]}, {bias: [3]}, {x: [4]}], dtype: float32}

local_response_norm:
  precommit:
    - {x: [2, 4, 3], size: 3, invalid: [{size: [0, -1]}, {region: plane}, {x: [4]}], dtype: float32}

layer_norm:
  precommit:
    - {x: [3, 4], invalid: [{scale: [[3], [5]]}, {bias: [[3], [5]]}, {x: [3, 0]}], dtype: [float32, {any: others}]}

threshold:
  precommit:
    - {x: [5, 7], level: 1, invalid: [{true_value: 256}, {false_value: -1}], dtype: uint8}

table_lookup:
  precommit:
    - {x: [5, 7], table: [256], invalid: {table: [[255], [16, 16]]}, dtype: uint8}

histogram:
  precommit:
    - {x: [5, 7], invalid: [{bins: [0, 257]}, {start: [-1, 256]}, {stop: 300}]}

equalize_histogram, integral_image:
  precommit:
    - {x: [5, 7], invalid: {x: [7]}}

magnitude, phase:
  precommit:
    - {dx: [5, 7], dy: [5, 7], invalid: {dy: [[5, 6], [7]]}, dtype: int16}

max_pool2d, avg_pool2d, l2_pool2d, max_pool2d_with_indices:
  precommit:
    - {x: [1, 3, 5, 6], kernel: [2, 2], invalid: {dilations: [[0, 1], [5, 1]]}, dtype: float32}

l2_pool2d, max_pool2d_with_indices:
  precommit:
    - {x: [1, 3, 5, 6], kernel: [2, 2],
       invalid: [{kernel: [[6, 2], [0, 2]]}, {stride: [0, 1]}, {x: [[1, 3, 0, 6], [5, 6]]}], dtype: float32}

max_pool3d, avg_pool3d:
  precommit:
    - {x: [1, 3, 4, 5, 6], kernel: [2, 2, 2], dtype: float32,
       invalid: [{kernel: [[5, 2, 2], [2, 0, 2]]}, {stride: [1, 1, 0]}, {x: [[1, 3, 0, 5, 6], [3, 4, 5, 6]]}]}

max_unpool2d:
  precommit:
    - {x: [1, 2, 3, 3], indices: [1, 2, 3, 3], kernel: [2, 2], dtype: float32,
       invalid: [{indices: [1, 2, 3, 2]}, {kernel: [0, 2]}, {stride: [1, 0]}, {output_size: [4]},
                 {padding: [-1, 0, 0, 0]}]}

adaptive_avg_pool2d:
  precommit:
    - {x: [1, 3, 5, 6], output_size: [2, 2],
       invalid: [{output_size: [[0, 2], [2, -1]]}, {x: [[1, 3, 0, 6], [5, 6]]}], dtype: float32}

max_pool2d, avg_pool2d:
  precommit:
    - {x: [1, 3, 5, 6], kernel: [2, 2],
       invalid: [{kernel: [[6, 2], [2, 7], [0, 2]]}, {stride: [[0, 1], [1, -1]]},
                 {x: [[1, 3, 0, 6], [5, 6]]}], dtype: [float32, {any: others}]}

depth_to_space:
  precommit:
    - {x: [1, 8, 2, 3], block_size: 2, dtype: float32, invalid: [{block_size: [0, -2, 3]}, {x: [8, 2, 3]}]}

space_to_depth:
  precommit:
    - {x: [1, 3, 4, 6], block_size: 2, dtype: float32, invalid: [{block_size: [0, -2, 3, 4]}, {x: [3, 4, 6]}]}

reorg:
  precommit:
    - {x: [1, 3, 4, 6], stride: 2, dtype: float32, invalid: [{stride: [0, -2, 3, 4]}, {x: [3, 4, 6]}]}

batch_to_space:
  precommit:
    - {x: [4, 2, 2, 3], block: [2, 2], dtype: float32,
       invalid: [{block: [[3, 1], [0, 2], [-2, -2]]}, {crops: [[3, 2, 0, 0], [0, 0, -1, 0]]}, {x: [4, 2, 3]}]}

space_to_batch:
  precommit:
    - {x: [1, 2, 4, 6], block: [2, 2], dtype: float32,
       invalid: [{block: [[3, 2], [0, 2], [-2, -2]]}, {padding: [[1, 0, 0, 0], [0, 0, -2, 0]]}, {x: [2, 4, 6]}]}

channel_shuffle:
  precommit:
    - {x: [1, 6, 2, 3], groups: 2, dtype: float32, invalid: [{groups: [0, -2, 4]}, {x: [6]}]}

pack_blocked:
  precommit:
    - {x: [4, 6], block: [2, 2], dtype: float32, invalid: [{block: [[0, 2], [2, -1]]}, {group: 0}, {x: [6]}]}

rnn, gru, lstm:
  precommit:
    - {steps: 2, batch: 3, inputs: 5, units: 7,
       invalid: [{x: [[2, 3, 4], [0, 3, 5]]}, {h: [[1, 3, 6], [1, 2, 7]]}, {bias: [1, 7]}], dtype: float32}

quantized_lstm:
  precommit:
    - {chain: [{batch: 3, inputs: 5, units: 4}], x.quantization: {scale: 0.0078125, zero_point: 128},
       out.quantization: {scale: 0.0078125, zero_point: 128}, c.quantization: {scale: 0.00048828125},
       cell.quantization: {scale: 0.00048828125}, c.fill: tiny,
       invalid: [{c: [[3, 5], [2, 4]]}, {bias: [15]}]}

reduce_max:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {x: [3, 0]}, dtype: [float32, {any: others}]}

reduce_sum, reduce_max:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [0, 2], [1, 1]]}, dtype: [float32, {any: others}]}

reduce_mean, reduce_min, reduce_sum_square, reduce_any, reduce_all, mean_stddev, reduce_prod:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {axes: [[2], [-3], [1, 1]]}, dtype: {any: all}}

reduce_mean, reduce_min, mean_stddev:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {x: [3, 0]}, dtype: float32}

mean_stddev:
  precommit:
    - {x: [3, 4], axes: [1], invalid: {correction: [4, -1]}, dtype: float32}

cumsum:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}], dtype: float32}

argmax:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: [float32, {any: others}]}

argmin:
  precommit:
    - {x: [3, 4], axis: 1, invalid: [{axis: [2, -3]}, {x: [3, 0]}], dtype: float32}

top_k:
  precommit:
    - {x: [3, 4], k: 2, invalid: [{k: [5, -1]}, {axis: [2, -3]}], dtype: [float32, {any: others}]}

roi_align, roi_pool, crop_resize:
  precommit:
    - {x: [2, 3, 9, 11], count: 3, size: [2, 3], dtype: float32,
       invalid: [{regions: [[3, 5], [2, 4]]}, {size: [0, 3]}, {x: [3, 9, 11]}]}

resize:
  precommit:
    - {x: [1, 2, 5, 7], size: [7, 9],
       invalid: [{size: [[0, 9], [7, -1]]}, {x: [[2, 5, 7], [1, 2, 0, 7]]}], dtype: float32}

warp_affine:
  precommit:
    - {x: [9, 17], matrix: [1, 0, 0.5, 0, 1, -1.5], fill: positive, dtype: uint8,
       invalid: [{x: [[17], [0, 17]]}, {size: [0, 3]}]}

warp_perspective:
  precommit:
    - {x: [9, 17], matrix: [1, 0.1, 0.5, 0, 1, -1.5, 0.02, 0, 1], fill: positive, dtype: uint8,
       invalid: [{x: [[17], [0, 17]]}, {size: [0, 3]}]}

remap:
  precommit:
    - {x: [9, 17], rows: [5, 7], columns: [5, 7], invalid: [{rows: [[5, 6], [7]]}, {x: [0, 17]}], dtype: uint8}

fill:
  precommit:
    - {shape: [3, 4], value: 1, invalid: {shape: [3, -4]}, dtype: [float32, {any: others}]}

transpose:
  precommit:
    - {x: [3, 3, 3], perm: [2, 0, 1],
       invalid: {perm: [[0, 0, 1], [3, 0, 1], [1, 0], [0, 1, 2, 3]]}, dtype: [float32, {any: others}]}

concat:
  precommit:
    - {tensors: [[2, 3], [2, 4]], axis: 1,
       invalid: [{axis: [0, 2, -3]},
                 {tensors: [[[2, 3], [3, 4]], [[2, 3], [2, 4, 1]]]}], dtype: [float32, {any: others}]}

reshape:
  precommit:
    - {x: [2, 3, 4], shape: [6, 4], dtype: float32,
       invalid: [{shape: [[5, 5], [-1, -1], [-1, 5], [-2, 4], [2, 3, 4, 0]]}, {shape: [0, -1], allow_zero: true}]}

flatten:
  precommit:
    - {x: [2, 3], dtype: float32, invalid: [{axis: [3, -3]}]}

split:
  precommit:
    - {x: [5, 4], sizes: [2, 3], dtype: float32,
       invalid: [{sizes: [[2, 2], [6, -1], [3, 3]]}, {axis: [1, 2, -3]}, {count: 2}]}

stack:
  precommit:
    - {tensors: [[2, 3], [2, 3]], dtype: float32,
       invalid: [{axis: [3, -4]}, {tensors: [[[2, 3], [2, 4]], [[2, 3], [3]]]}]}

unstack:
  precommit:
    - {x: [2, 3], dtype: float32, invalid: [{axis: [2, -3]}, {x: [[0, 3], []]}]}

slice:
  precommit:
    - {x: [4, 5], starts: [0, 1], ends: [2, 3], dtype: float32,
       invalid: [{ends: [2]}, {steps: [[1, 0], [1]]}, {axes: [[0, 0], [0, 2], [1]]}, {x: [4]}]}

strided_slice:
  precommit:
    - {x: [4, 5], begin: [0, 4], end: [2, 5], strides: [1, 1], dtype: float32,
       invalid: [{strides: [[1, 0], [1]]}, {ellipsis_mask: 3}, {x: [4]}, {x: [4, 4], shrink_axis_mask: 2}]}

pad:
  precommit:
    - {x: [4, 5], padding: [1, 1, 1, 1], dtype: float32,
       invalid: [{padding: [[1, 1], [1, 1, 1], [-3, -2, 0, 0]]}, {axes: [[0, 0], [0, 2]]}, {x: [0, 5], mode: edge}]}

tile:
  precommit:
    - {x: [2, 3], repeats: [2, 2], dtype: float32, invalid: [{repeats: [[2], [2, 2, 2], [2, -1]]}]}

reverse:
  precommit:
    - {x: [2, 3], axes: [0], dtype: float32, invalid: [{axes: [[2], [-3], [1, -1]]}]}

broadcast_to:
  precommit:
    - {x: [3, 1], shape: [3, 4], dtype: float32, invalid: [{shape: [[2, 4], [3, -1], [0, 4]]}]}

range:
  precommit:
    - {start: 1, limit: 9, invalid: {delta: 0}, dtype: [float32, int32]}
    - {start: 1, limit: 9, invalid: [{delta: 0.5}, {limit: 300}], dtype: int8}

fft, ifft:
  precommit:
    - {x: [3, 8, 2], invalid: [{x: [[3, 8, 3], [3, 0, 2]]}, {axes: [[2], [3], [1, 1]]}], dtype: float32}

attention:
  precommit:
    - {q: [1, 4, 3, 8], k: [1, 2, 5, 8], v: [1, 2, 5, 8],
       invalid: [{k: [[1, 2, 5, 7], [1, 2, 4, 8], [2, 2, 5, 8]]}, {q: [1, 3, 3, 8]}, {bias: [3, 4]},
                 {mask: [2, 5]}], dtype: float32}

rotary_embedding:
  precommit:
    - {x: [2, 3, 5, 8], cos: [5, 4], sin: [5, 4],
       invalid: [{sin: [5, 3]}, {x: [[2, 3, 5, 6], [2, 3, 4, 8]]}], dtype: float32}

swiglu:
  precommit:
    - {gate: [3, 4], up: [3, 4], invalid: {up: [[3, 5], [4]]}, dtype: float32}

windowed_attention, attention_with_lse:
  precommit:
    - {q: [1, 4, 3, 8], k: [1, 2, 5, 8], v: [1, 2, 5, 8],
       invalid: [{k: [1, 2, 5, 7]}, {slopes: [2]}, {sinks: [2]}, {window_left: -2}], dtype: float32}

varlen_attention:
  precommit:
    - {queries: 5, keys: 7, depth: 8, sequences: 2, invalid: [{k_offsets: [2]}, {v: [6, 1, 8]}, {sinks: [2]}], dtype: float32}

paged_attention:
  precommit:
    - {keys: 7, depth: 8, page: 4, batch: 2, invalid: [{lengths: [3]}, {q: [2, 1, 7]}, {v_cache: [5, 3, 1, 8]}], dtype: float32}

merge_attention:
  precommit:
    - {outs: [2, 3, 2, 8], invalid: {lses: [[3, 3, 2], [2, 3]]}, dtype: float32}

cache_append:
  precommit:
    - {cache: [6, 2, 4], new: [3, 2, 4], slots: [3], invalid: [{new: [3, 2, 5]}, {slots: [2]}], dtype: float32}

add_rms_norm:
  precommit:
    - {x: [3, 4], invalid: [{residual: [4]}, {scale: [5]}], dtype: float32}

top_k_top_p:
  precommit:
    - {logits: [3, 9], k: [3], invalid: [{k: [2]}, {p: [1]}], dtype: float32}

route_experts:
  precommit:
    - {logits: [3, 4], k: 2, invalid: [{k: [0, 5]}, {bias: [3]}], dtype: float32}

mixture_of_experts:
  precommit:
    - {tokens: 3, hidden: 4, inner: 5, experts: 4, k: 2, invalid: [{k: 5}, {w_gate_up: [4, 9, 4]}, {logits: [3, 3]}], dtype: float32}

causal_conv1d:
  precommit:
    - {x: [2, 3, 5], width: 4, invalid: [{state: [[2, 3, 2], [3, 3, 3]]}, {w: [2, 4]}, {bias: [2]}], dtype: float32}

gated_linear_recurrence:
  precommit:
    - {length: 3, depth: 4, heads: 2, invalid: [{g: [1, 3, 1]}, {state: [1, 2, 4, 3]}, {k: [1, 2, 2, 4]}], dtype: float32}

adamw_step:
  precommit:
    - {param: [5], step: 1, invalid: [{step: 0}, {beta1: 1}, {grad: [4]}], dtype: float32}
