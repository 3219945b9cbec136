non_max_suppression:
  precommit:
    - {count: [0, corners], capacity: [3, 20], dtype: float32}
    - {batch: 2, classes: 3, count: 35, capacity: 9, fill: [random, exact],
       chain: [{iou_threshold: [0, 0.3, 1]}, {score_threshold: 0.5}, {form: centre}]}
    - {count: 300, capacity: 30, iou_threshold: 0.25}
    - {batch: 2, classes: 2, count: 19, capacity: 5, dtype: float32, arrangement: strided}
    - {count: 5, capacity: 3, invalid: [{boxes: [[1, 4, 4], [1, 5, 3]]}, {capacity: -1}, {iou_threshold: 1.5}], dtype: float32}
  nightly:
    - {classes: {any: few}, count: [remainders, 129, 257], capacity: {any: medium}, iou_threshold: [0.2, 0.5, 0.7], fill: [random, exact]}

prior_box:
  precommit:
    - {grid: [[3, corners]], image: [120, 70], min_sizes: [20]}
    - &priors
      grid: [3, 5]
      image: [90, 130]
      min_sizes: [20, 45]
      chain: [{max_sizes: [50, 70]}, {aspect_ratios: [2, 3], flip: either}, {clip: true}, {offset: 0.3}, {variances: [0.1, 0.2, 0.3, 0.4]}]
    - {grid: [3, 5], image: [90, 130], min_sizes: [20], dtype: float32, arrangement: strided}
    - {grid: [3, 5], image: [90, 130], min_sizes: [20], invalid: [{grid: [0, 5]}, {max_sizes: [30, 40]}], dtype: float32}
  nightly:
    - {<<: *priors, grid: [[19, 19], [38, 38]], image: [300, 300]}

compute_anchors:
  precommit:
    - {anchors: [[corners, 4], [0, 4]], grid: [3, 5]}
    - {anchors: [3, 4], grid: [[1, 1], [2, 35], [0, 3]], spatial_scale: [0.0625, 0.3], dtype: float32}
    - {anchors: [9, 4], grid: [3, 5], dtype: qsymm16, anchors.quantization: {scale: 0.125}, out.quantization: {scale: 0.125}}
    - {anchors: [3, 4], grid: [3, 5], dtype: float32, arrangement: strided}
    - {anchors: [3, 4], grid: [3, 5], invalid: [{anchors: [[3, 5], [4]]}, {spatial_scale: 0}], dtype: float32}
  nightly:
    - {anchors: [[{any: small}, 4]], grid: [[{any: medium}, tails]]}

bounding_box_transform:
  precommit:
    - {count: [0, corners], classes: [1, 3], image: [120, 70], dtype: float32}
    - {count: 35, classes: 2, image: [90, 130], chain: [{weights: [[10, 8, 5, 4], [1, 1, 0.1, 0.1]]}, {inclusive: false}]}
    # As Compute Library and Android's NNAPI have it: eighths of a pixel, and 8-bit deltas.
    - {count: corners, classes: 2, image: [90, 130], dtype: qasymm16, deltas.dtype: qasymm8,
       boxes.quantization: {scale: 0.125}, out.quantization: {scale: 0.125}}
    - {count: 9, image: [90, 130], dtype: float32, arrangement: strided}
    - {count: 3, image: [90, 130], invalid: [{deltas: [[3, 5], [2, 4]]}, {image: [0, 130]}], dtype: float32}
  nightly:
    - {count: tails, classes: {any: [1, 21, 81]}, image: [600, 800], inclusive: either, dtype: float32}

generate_proposals:
  precommit:
    - {grid: [[3, 5], [1, 1], [0, 2]], count: [1, 3], image: [40, 70], capacity: [4, 50]}
    - &proposals
      grid: [4, 7]
      count: 3
      image: [60, 90]
      capacity: 40
      chain: [{considered: 20}, {spatial_scale: 0.25}, {iou_threshold: 0.1}, {min_size: 8.5}]
    - {grid: [3, 5], count: 2, image: [60, 90], capacity: 9, arrangement: [padded, subtensor, transposed, stepped, reversed]}
    - {grid: [3, 5], count: 2, image: [60, 90], capacity: 9, invalid: [{deltas: [4, 3, 5]}, {anchors: [3, 4]}]}
  nightly:
    - {<<: *proposals, grid: [[{any: small}, medium]], image: [140, 540]}

detection_post_process:
  precommit:
    - {count: [0, corners], classes: [1, 4], capacity: 6, per_class: [0, 2], dtype: float32}
    - &detections
      count: 35
      classes: 3
      capacity: 30
      per_class: [0, 20]
      chain: [{scales: [2, 3, 1, 1.5]}, {iou_threshold: 0.2}, {score_threshold: 0.7}]
      dtype: float32
    - {<<: *detections, dtype: quantized, scores.fill: distinct}
    - {count: 19, classes: 3, capacity: 6, dtype: float32, arrangement: [padded, subtensor, transposed, stepped, reversed]}
    - {count: 19, classes: 3, capacity: 6, dtype: quantized, scores.fill: distinct, arrangement: [padded, subtensor]}
    - {count: 5, classes: 3, capacity: 6, invalid: [{anchors: [4, 4]}, {scores: [[5, 1], [4, 4]]}], dtype: float32}
  nightly:
    - {<<: *detections, count: [medium, 129]}
    - {<<: *detections, count: medium, dtype: quantized, scores.fill: distinct}
