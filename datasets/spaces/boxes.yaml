non_max_suppression:
  space:
    sizes: {count: [100, 300, 1000, 1917], capacity: [10, 100, 200]}
    minor_sizes: {batch: batch_sizes, classes: class_counts}
    iou_threshold: [0.3, 0, 1, 0.7, 0.2, 0.45]
    score_threshold: [0.5, 0, -0.25]
    fill: [random, exact, distinct, negative, ties, special]
    work: batch * classes * (2000 + 20 * capacity + min(count, capacity) * (600 + count // 4)) + 12 * batch * count * min(count, classes * capacity * (4096 // (count + 1) + 1))

prior_box:
  space:
    sizes: {h: [1, 3, 5, 10, 19, 38], v: [1, 3, 5, 10, 19, 38]}
    grid: [h, v]
    image: [[300, 300], [120, 70], [90, 130], [16 * h, 8 * v]]
    chain:
      - {min_sizes: [[20], [20, 45]]}
      - {zip: {min_sizes: [[30], [20, 45]], max_sizes: [[60], [50, 70]]}}
    aspect_ratios: [[2], [2, 3], [0.7]]
    offset: [0.3, 0, 1]
    variances: [[0.1, 0.2, 0.3, 0.4], [1, 1, 1, 1]]

compute_anchors:
  space:
    sizes: {h: [25, 38, 50], v: [38, 50, 68], n: [3, 9, 15]}
    anchors: [n, 4]
    grid: [h, v]
    spatial_scale: [0.3, 1, 0.5, 0.125]
    chain: [{}, {dtype: qsymm16, anchors.quantization: {scale: 0.125}, out.quantization: {scale: 0.125}}]
    fill: [random, special]
    work: 2 * prod(out)

bounding_box_transform:
  space:
    sizes: {count: [300, 1000], classes: [1, 21, 81]}
    image: [[90, 130], [120, 70], [600, 800]]
    weights: [[10, 10, 5, 5], [10, 8, 5, 4], [1, 1, 0.1, 0.1]]
    # As Compute Library and Android's NNAPI have it: eighths of a pixel, and 8-bit deltas.
    chain: [{}, {dtype: qasymm16, deltas.dtype: qasymm8, boxes.quantization: {scale: 0.125}, out.quantization: {scale: 0.125}}]
    fill: [random, positive, exact, special]

generate_proposals:
  space:
    sizes: {h: [25, 38], v: [38, 50], capacity: [300, 1000]}
    minor_sizes: {count: [3, 9, 15], t: [1000, 2000]}
    grid: [h, v]
    image: [["16 * h + 24", "16 * v + 24"], [60, 90], [140, 540]]
    chain: [{}, {considered: [20, t]}, {considered: 3, scores.fill: minus_inf}]
    spatial_scale: [0.25, 0.125]
    iou_threshold: [0.1, 0.5]
    min_size: [8.5, 0]
    fill: [random, distinct, positive, negative]
    work: 20000 + min(prod(scores), considered) * 12 * min(prod(scores), considered, 64 * capacity) + 300 * min(capacity, prod(scores))

detection_post_process:
  space:
    sizes: {count: [100, 1917], capacity: [10, 100]}
    minor_sizes: {classes: class_counts, t: [100]}
    per_class: [2, 20, t]
    scales: [[2, 3, 1, 1.5], [1, 1, 1, 1]]
    iou_threshold: [0.2, 0.6]
    score_threshold: [0.7, 0.3, -1]
    # Equal scores leave the choice open, and 8 bits have few values.
    chain: [{dtype: float}, {scores.fill: distinct}, {dtype: float, scores.fill: minus_inf}]
    fill: [random, positive, negative]
    work: 20000 + 12 * count * min(count, 64 * max(capacity, per_class * classes)) + (classes if per_class else 1) * (500 + 300 * min(count, per_class if per_class else capacity))
