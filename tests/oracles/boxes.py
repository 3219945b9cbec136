"""Loops over Python numbers."""

import itertools
import math

import numpy as np


def overlap(a, b, extra):
    a, b = ([(min(box[i], box[i + 2]), max(box[i], box[i + 2]) + extra) for i in (0, 1)] for box in (a, b))
    shared = math.prod(max(min(p[1], q[1]) - max(p[0], q[0]), 0) for p, q in zip(a, b, strict=True))
    return shared and shared / (sum(math.prod(end - start for start, end in box) for box in (a, b)) - shared)


def suppressed(boxes, scores, candidates, threshold, capacity, extra=0):
    left, kept = sorted(candidates, key=lambda box: -scores[box]), []
    while left and len(kept) < capacity:
        kept.append(left.pop(0))
        left = [box for box in left if overlap(boxes[kept[-1]], boxes[box], extra) <= threshold]
    return kept


def padded(values, capacity, *shape, filler=0):
    return np.array([*values, *[np.full(shape, filler)] * (capacity - len(values))]).reshape(capacity, *shape)


def non_max_suppression(boxes, scores, *, capacity, iou_threshold, score_threshold, form):
    y = np.empty((*scores.shape[:2], capacity), int)
    for batch, label in np.ndindex(scores.shape[:2]):
        own = [
            (a - c / 2, b - d / 2, a + c / 2, b + d / 2) if form == "centre" else (a, b, c, d)
            for a, b, c, d in boxes[batch]
        ]
        candidates = [box for box, score in enumerate(scores[batch, label]) if score > score_threshold]
        y[batch, label] = padded(
            suppressed(own, scores[batch, label], candidates, iou_threshold, capacity), capacity, filler=-1
        )
    return y


def prior_box(*, grid, image, min_sizes, max_sizes, aspect_ratios, flip, clip, offset, variances):
    values = []
    for row, column, (index, least) in itertools.product(*map(range, grid), enumerate(min_sizes)):
        x, y = (column + offset) * image[1] / grid[1], (row + offset) * image[0] / grid[0]
        shapes = [(least**2, 1), *([(least * max_sizes[index], 1)] if max_sizes else [])]
        shapes += [(least**2, ratio**power) for ratio in aspect_ratios for power in ((1, -1) if flip else (1,))]
        for (area, ratio), sign in itertools.product(shapes, (-0.5, 0.5)):
            values += [(x + sign * math.sqrt(area * ratio)) / image[1], (y + sign * math.sqrt(area / ratio)) / image[0]]
    return np.array([np.clip(values, 0, 1) if clip else values, variances * (len(values) // 4)])


def compute_anchors(anchors, *, grid, spatial_scale):
    moved = [anchor + np.array([x, y, x, y]) / spatial_scale for y, x in np.ndindex(grid) for anchor in anchors]
    return np.reshape(moved, (-1, 4))


def transformed(box, delta, image, inclusive=True):
    y = [0] * 4
    for axis in (0, 1):
        size = box[axis + 2] - box[axis] + inclusive
        centre, size = box[axis] + size * (0.5 + delta[axis]), size * math.exp(min(delta[axis + 2], math.log(62.5)))
        y[axis], y[axis + 2] = np.clip(
            [centre - size / 2, centre + size / 2 - inclusive], 0, image[1 - axis] - inclusive
        )
    return y


def bounding_box_transform(boxes, deltas, *, image, weights, inclusive):
    pairs = ((box, delta / weights) for box, row in zip(boxes, deltas, strict=True) for delta in row.reshape(-1, 4))
    return np.reshape([transformed(*pair, image, inclusive) for pair in pairs], deltas.shape)


def generate_proposals(scores, deltas, anchors, *, image, capacity, considered, spatial_scale, iou_threshold, min_size):
    boxes = {}
    for anchor, y, x in sorted(np.ndindex(scores.shape), key=lambda at: -scores[at])[:considered]:
        box = transformed(anchors[anchor] + np.array([x, y, x, y]) / spatial_scale, deltas[4 * anchor :, y, x], image)
        if min(box[2] - box[0], box[3] - box[1]) + 1 >= min_size:
            boxes[anchor, y, x] = box
    kept = suppressed(boxes, scores, boxes, iou_threshold, capacity, extra=1)
    return padded([boxes[at] for at in kept], capacity, 4), padded([scores[at] for at in kept], capacity), len(kept)


def detection_post_process(encodings, scores, anchors, *, capacity, per_class, scales, iou_threshold, score_threshold):
    boxes = {}
    for box, ((dy, dx, dh, dw), (y, x, height, width)) in enumerate(zip(encodings / scales, anchors, strict=True)):
        y, x, height, width = y + dy * height, x + dx * width, height * math.exp(dh), width * math.exp(dw)
        for label in range(1, scores.shape[1]):
            if scores[box, label] >= score_threshold and (per_class or scores[box, label] == max(scores[box, 1:])):
                boxes[box, label] = y - height / 2, x - width / 2, y + height / 2, x + width / 2
    groups = [[at for at in boxes if at[1] == label] for label in range(scores.shape[1])] if per_class else [boxes]
    kept = [at for group in groups for at in suppressed(boxes, scores, group, iou_threshold, per_class or capacity)]
    kept = sorted(kept, key=lambda at: -scores[at])[:capacity]
    labels, best = padded([label - 1 for _, label in kept], capacity), padded([scores[at] for at in kept], capacity)
    return padded([boxes[at] for at in kept], capacity, 4), labels, best, len(kept)


ORACLES = {
    each.__name__: each
    for each in (
        non_max_suppression,
        prior_box,
        compute_anchors,
        bounding_box_transform,
        generate_proposals,
        detection_post_process,
    )
}
