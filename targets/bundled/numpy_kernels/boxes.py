"""Boxes, in float32. Suppression sorts once, and each box that it keeps drops later ones."""

from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store

Floats = tuple[float, ...]


def _kept(boxes: Array, scores: Array, counts: Array, capacity: int, threshold: float, extra: int = 0) -> list[int]:
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:]) + extra
    areas, kept = (high - low).prod(1), list[int]()
    left = np.argsort(scores)[::-1]
    left = left[counts[left]]
    while len(left) and len(kept) < capacity:
        box, left = left[0], left[1:]
        kept.append(box)
        shared = (np.minimum(high[left], high[box]) - np.maximum(low[left], low[box])).clip(0).prod(1)
        left = left[~(shared / (areas[left] + areas[box] - shared) > threshold)]
    return kept


def _padded(values: Array, capacity: int) -> Array:
    return np.pad(values, [(0, capacity - len(values)), *[(0, 0)] * (values.ndim - 1)])


def non_max_suppression(
    boxes: Array, scores: Array, *, capacity: int, iou_threshold: float, score_threshold: float, form: str
) -> Array:
    check(boxes.shape == (*scores.shape[::2], 4) and 0 <= iou_threshold <= 1, "the boxes or the threshold do not fit")
    boxes, scores, y = load(boxes), load(scores), np.full((*scores.shape[:2], capacity), -1)
    if form == "centre":
        boxes = np.concatenate([boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + boxes[..., 2:] / 2], -1)
    for batch, label in np.ndindex(y.shape[:2]):
        kept = _kept(boxes[batch], row := scores[batch, label], row > score_threshold, capacity, iou_threshold)
        y[batch, label, : len(kept)] = kept
    return y


def prior_box(
    *,
    grid: Shape,
    image: Shape,
    min_sizes: Floats,
    max_sizes: Floats,
    aspect_ratios: Floats,
    flip: bool,
    clip: bool,
    offset: float,
    variances: Floats,
    dtype: Any,
) -> Array:
    check(min(*grid, *image) > 0 and len(max_sizes) in (0, len(min_sizes)), "the sizes do not fit")
    least, roots = np.array(min_sizes, np.float32)[:, None], np.sqrt(np.array(aspect_ratios, np.float32))
    roots = np.stack([roots, 1 / roots][: 1 + flip], 1).ravel()
    squares = np.hstack([least, np.sqrt(least * np.array(max_sizes, np.float32).reshape(len(least), -1))])
    widths, heights = np.hstack([squares, least * roots]).ravel(), np.hstack([squares, least / roots]).ravel()
    y = np.empty((2, *grid, len(widths), 4), np.float32)
    down, across = (
        (np.arange(cells, dtype=np.float32) + offset) * (size / cells) for cells, size in zip(grid, image, strict=True)
    )
    for side, sign in ((0, -0.5), (2, 0.5)):
        y[0, ..., side] = (across[:, None] + sign * widths) / image[1]
        y[0, ..., side + 1] = (down[:, None, None] + sign * heights) / image[0]
    y[0], y[1] = y[0].clip(0, 1) if clip else y[0], variances
    return store(y.reshape(2, -1), dtype)


def compute_anchors(anchors: Array, *, grid: Shape, spatial_scale: float, quant: Quants) -> Array:
    check(anchors.shape[1:] == (4,) and spatial_scale > 0, "anchors are rows of 4")
    y = np.tile(load(anchors, quant.get("anchors")), (*grid, 1, 1))
    y[..., ::2] += np.arange(grid[1], dtype=np.float32)[:, None, None] * (1 / spatial_scale)
    y[..., 1::2] += np.arange(grid[0], dtype=np.float32)[:, None, None, None] * (1 / spatial_scale)
    return store(y.reshape(-1, 4), anchors.dtype, quant.get("out"))


def bounding_box_transform(
    boxes: Array, deltas: Array, *, image: Shape, weights: Floats, inclusive: bool, quant: Quants
) -> Array:
    check(boxes.shape == (len(deltas), 4) and deltas.shape[1] % 4 == 0 and min(image) > 0, "the shapes do not fit")
    sides, deltas = load(boxes, quant.get("boxes")), load(deltas, quant.get("deltas"))
    corner, size = sides[:, None, :2], (sides[:, 2:] - sides[:, :2] + inclusive)[:, None]
    steps = deltas.reshape(len(deltas), deltas.shape[1] // 4, 4) * (1 / np.array(weights, np.float32))
    centre, half = steps[..., :2] * size + (corner + size / 2), np.exp(steps[..., 2:]).clip(0, 62.5) * size / 2
    y = np.concatenate([centre - half, centre + half - inclusive], -1).clip(0, np.tile(image[::-1], 2) - inclusive)
    return store(y.reshape(deltas.shape), boxes.dtype, quant.get("out"))


def generate_proposals(
    scores: Array,
    deltas: Array,
    anchors: Array,
    *,
    image: Shape,
    capacity: int,
    considered: int,
    spatial_scale: float,
    iou_threshold: float,
    min_size: float,
) -> tuple[Array, Array, Array]:
    check(
        deltas.shape == (4 * len(anchors), *scores.shape[1:]) and len(scores) == len(anchors), "the shapes do not fit"
    )
    placed, flat = (
        compute_anchors(anchors, grid=scores.shape[1:], spatial_scale=spatial_scale, quant={}),
        np.moveaxis(scores, 0, 2).ravel(),
    )
    boxes = bounding_box_transform(
        placed, np.moveaxis(deltas, 0, 2).reshape(-1, 4), image=image, weights=(1,) * 4, inclusive=True, quant={}
    )
    counts = (boxes[:, 2:] - boxes[:, :2] + 1 >= min_size).all(1) & ((-flat).argsort().argsort() < considered)
    kept = _kept(boxes, flat, counts, capacity, iou_threshold, extra=1)
    return _padded(boxes[kept], capacity), _padded(flat[kept], capacity), np.array(len(kept), np.int32)


def detection_post_process(
    encodings: Array,
    scores: Array,
    anchors: Array,
    *,
    capacity: int,
    per_class: int,
    scales: Floats,
    iou_threshold: float,
    score_threshold: float,
    quant: Quants,
) -> tuple[Array, ...]:
    check(encodings.shape == anchors.shape == (len(scores), 4) and scores.shape[1] > 1, "the shapes do not fit")
    steps = load(encodings, quant.get("encodings")) / np.array(scales, np.float32)
    table, anchors = load(scores, quant.get("scores"))[:, 1:], load(anchors, quant.get("anchors"))
    centre, half = steps[:, :2] * anchors[:, 2:] + anchors[:, :2], np.exp(steps[:, 2:]) * anchors[:, 2:] / 2
    boxes, everyone = np.hstack([centre - half, centre + half]), np.arange(len(table))
    labellings = [everyone * 0 + label for label in range(table.shape[1])] if per_class else [table.argmax(1)]
    found = [
        (box, labels[box])
        for labels, row in ((labels, table[everyone, labels]) for labels in labellings)
        for box in _kept(boxes, row, row >= score_threshold, per_class or capacity, iou_threshold)
    ]
    rows, classes = np.array(sorted(found, key=lambda at: -table[at])[:capacity], np.int32).reshape(-1, 2).T
    return *(_padded(each, capacity) for each in (boxes[rows], classes, table[rows, classes])), np.array(
        len(rows), np.int32
    )
