"""Boxes for detection: making them, decoding them, and choosing among them. A box is a last axis of 4.

Lists whose length depends on the data have a fixed capacity, and are padded: with -1 if they hold indices, or with 0.
"""

from functools import cache
from math import log, prod, sqrt
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import QUANTIZED, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.arithmetic import Arithmetic
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Choice
from kernelproof.reference.algebra.functions import exp, maximum, minimum
from kernelproof.reference.algebra.primitives import concatenate, isnan
from kernelproof.reference.algebra.window import Pair
from kernelproof.reference.operation import Given, drawn_as_boxes, operation

Reals = tuple[float, ...]
Four = tuple[float, float, float, float]

DTYPES = ("float32", "float16")
LARGEST_GROWTH = log(1000 / 16)  # Detectron's


def corners(u: Array, height: float, width: float) -> Array:
    """Boxes as (left, top, right, bottom), on eighths of a pixel."""
    start = u[..., :2] * 0.6
    return np.asarray(
        np.floor(np.concatenate([start, start + 0.1 + u[..., 2:] * 0.5], -1) * 8 * ([width, height] * 2)) / 8
    )


def _sides(boxes: Ball) -> list[Ball]:
    return [boxes[..., side] for side in range(4)]


def _joined(*sides: Ball) -> Ball:
    return concatenate([side[..., None] for side in sides], -1)


class _Suppression:
    """Greedy selection among `candidates`, where a kernel's own overlaps may fall on either side of the threshold.

    A choice has no bound to carry, so this reads values and errors, and keeps track of what is in doubt.
    """

    def __init__(self, boxes: Ball, threshold: float, extra: float = 0) -> None:
        a, b, c, d = _sides(boxes if boxes.ndim == 3 else boxes[None])
        self._starts, self._ends = (minimum(a, c), minimum(b, d)), (maximum(a, c) + extra, maximum(b, d) + extra)
        self._areas = (self._ends[0] - self._starts[0]) * (self._ends[1] - self._starts[1])
        self._threshold, self._tables = threshold, cache(self._table)
        # A step on balls costs as much for one overlap as for thousands, so they are worked out many boxes at a time.
        self._count, self._rows = a.shape[1], 4096 // (a.shape[1] + 1) + 1

    def _drops(self, image: int, box: int) -> Array:
        """The boxes that this one drops in the reference, those that it must drop, and those that it may."""
        table, row = divmod(image * self._count + box, self._rows)
        return self._tables(table)[:, row]

    def _table(self, index: int) -> Array:
        rows = np.arange(index * self._rows, min((index + 1) * self._rows, self._areas.size))
        images, box = rows // self._count, np.divmod(rows[:, None], self._count)
        across, down = (
            maximum(minimum(end[images], end[box]) - maximum(start[images], start[box]), 0)
            for start, end in zip(self._starts, self._ends, strict=True)
        )
        shared = across * down
        excess = (shared - (self._areas[images] + self._areas[box] - shared) * self._threshold).rounded()
        slack = excess.error + 4 * shared.arithmetic.working.eps * shared.magnitude  # a kernel may divide instead
        return np.stack([excess.value > 0, excess.value > slack, ~(excess.value <= -slack)])

    def picks(self, scores: Array, candidates: Any, capacity: int, image: int = 0) -> tuple[list[int], bool]:
        """The reference's own, and whether a right kernel could make others."""
        left, picks = candidates.copy(), list[int]()
        in_doubt = bool(np.isnan(scores).any())
        while left.any() and len(picks) < capacity:
            best = int(np.flatnonzero(left)[scores[left].argmax()])
            picks.append(best)
            left[best] = False
            does, must, may = self._drops(image, best)
            in_doubt |= bool((left & ((scores == scores[best]) | (may != must))).any())
            left &= ~does
        return picks, in_doubt

    def accepts(self, scores: Array, candidates: Array, picks: Array, image: int) -> list[bool]:
        """Whether each pick can follow those before it."""
        possible, certain, verdicts = candidates.copy(), candidates.copy(), []
        for pick in picks.tolist():
            if not 0 <= pick < len(scores):  # the list has ended
                verdicts.append(pick == -1 and not certain.any())
                possible[:] = certain[:] = False
                continue
            verdicts.append(possible[pick] and not (scores[certain] > scores[pick]).any())
            _, must, may = self._drops(image, pick)
            possible &= ~must
            possible[pick] = False
            certain &= possible & ~may
        return verdicts


def _suppression_sizes(count: int, capacity: int, batch: int = 1, classes: int = 1) -> dict[str, Shape]:
    """`capacity` shapes no input, but is a size to the fuzzer, which limits their product."""
    return {"boxes": (batch, count, 4), "scores": (batch, classes, count)}


def _suppression_shape(boxes: Shape, scores: Shape, capacity: int, iou_threshold: float) -> Shape:
    require(
        len(scores) == 3 and boxes == (scores[0], scores[2], 4), "each box needs 4 numbers and a score in each class"
    )
    require(capacity >= 0 and 0 <= iou_threshold <= 1, "the capacity or the threshold is out of range")
    return (*scores[:2], capacity)


def _chosen_corners(out: Array, boxes: Array, form: str) -> Array:
    """ONNX's corners start with the row, and its centres with the column."""
    indices = out[0].reshape(-1).astype(int)
    picked = np.where((indices >= 0)[:, None], boxes[0][indices.clip(0, len(boxes[0]) - 1)], np.nan)
    if form == "corners":
        return picked[:, [1, 0, 3, 2]]
    return np.hstack([picked[:, :2] - picked[:, 2:] / 2, picked[:, :2] + picked[:, 2:] / 2])


@drawn_as_boxes(_chosen_corners)
@operation(
    DTYPES,
    sizes=_suppression_sizes,
    given={"boxes": Given(draw=lambda u: corners(u, 8, 8))},
    outputs={"out": ("int64",)},
    infer=_suppression_shape,
)
def non_max_suppression(
    boxes: Ball,
    scores: Ball,
    *,
    capacity: int,
    iou_threshold: float = 0.5,
    score_threshold: float = -np.inf,
    form: Literal["corners", "centre"] = "corners",
) -> Choice:
    """For each batch and class, the indices of up to `capacity` boxes, best first, that overlap no better one.

    A box is two opposite corners, or a centre and two sizes. It counts if its score is above `score_threshold`, and is
    dropped if its intersection over union with a chosen box is above `iou_threshold`. A class with a NaN is free.

    Bound: equal scores go in any order, and an overlap within rounding of the threshold may go either way.
    Known as: CPPNonMaximumSuppression | - | NonMaxSuppression
    """
    if form == "centre":
        x, y, width, height = _sides(boxes)
        boxes = _joined(x - width * 0.5, y - height * 0.5, x + width * 0.5, y + height * 0.5)
    rule = _Suppression(boxes, iou_threshold)
    candidates = scores.value > np.float32(score_threshold)
    example = np.full((*scores.shape[:2], capacity), -1)
    for at in np.ndindex(scores.shape[:2]):
        picks, _ = rule.picks(scores.value[at], candidates[at], capacity, at[0])
        example[at][: len(picks)] = picks

    def accepts(got: Array) -> Array:
        rows = [rule.accepts(scores.value[at], candidates[at], got[at], at[0]) for at in np.ndindex(scores.shape[:2])]
        return np.array(rows, bool).reshape(got.shape)

    return Choice(boxes.exactly(example).free_where(isnan(scores).any(2, keepdims=True)), accepts)


def _prior_shape(
    grid: Pair, image: Pair, min_sizes: Reals, max_sizes: Reals, aspect_ratios: Reals, flip: bool
) -> Shape:
    require(min(*grid, *image) > 0 and len(max_sizes) in (0, len(min_sizes)), "sizes are positive, and come in pairs")
    require(min_sizes and min(*min_sizes, *max_sizes, *aspect_ratios, 1) > 0, "sizes and ratios are positive")
    ratios = len(aspect_ratios) * (2 if flip else 1)
    return 2, 4 * prod(grid) * (len(min_sizes) * (1 + ratios) + len(max_sizes))


@drawn_as_boxes(lambda out: out[0])
@operation(DTYPES, infer=_prior_shape)
def prior_box(
    *,
    grid: Pair,
    image: Pair,
    min_sizes: Reals,
    max_sizes: Reals = (),
    aspect_ratios: Reals = (),
    flip: bool = True,
    clip: bool = False,
    offset: float = 0.5,
    variances: Four = (0.1, 0.1, 0.2, 0.2),
    dtype: DType,
    arithmetic: Arithmetic,
) -> Ball:
    """SSD's default boxes, as fractions of the image, in row 0 of the output; row 1 repeats `variances`.

    Each cell of `grid` has, for each of `min_sizes`: a square, one with the geometric mean of it and its `max_sizes`,
    and a box for each aspect ratio and, with `flip`, its inverse. Sizes are (rows, columns).

    Bound: eight steps of the kernel's arithmetic, at the size of a box's centre and half its side.
    Known as: NEPriorBoxLayer | - | -
    """
    ratios = [each for ratio in aspect_ratios for each in ((ratio, 1 / ratio) if flip else (ratio,))]
    sides = []
    for index, least in enumerate(min_sizes):
        sides.append((least, least))
        if max_sizes:
            between = sqrt(least * max_sizes[index])
            sides.append((between, between))
        sides += [(least * sqrt(ratio), least / sqrt(ratio)) for ratio in ratios]
    centres = (np.indices(grid).reshape(2, -1).T[:, None, ::-1] + offset) / grid[::-1]
    halves = np.array(sides) / 2 / image[::-1]
    boxes = np.concatenate([centres - halves, centres + halves], -1).ravel()
    value = np.stack([boxes.clip(0, 1) if clip else boxes, np.resize(variances, boxes.size)])
    size = np.stack([np.tile(np.abs(centres) + halves, 2).ravel(), np.abs(value[1])])
    return Ball(value, 8 * arithmetic.working.eps * size, arithmetic, pending=True)


_ANCHORS = {"anchors": Given(draw=lambda u: corners(u, 24, 24) - 4)}


def _anchors_shape(anchors: Shape, grid: Shape, spatial_scale: float) -> Shape:
    require(anchors[1:] == (4,) and min(grid) >= 0 and spatial_scale > 0, "anchors are rows of 4, on a grid")
    return prod(grid) * anchors[0], 4


@drawn_as_boxes(lambda out: out)
@operation((*DTYPES, "qsymm16"), given=_ANCHORS, span=32, infer=_anchors_shape)
def compute_anchors(anchors: Ball, *, grid: Pair, spatial_scale: float = 0.0625) -> Ball:
    """The anchors, as (left, top, right, bottom), moved to each cell of `grid`, which is `1 / spatial_scale` wide.

    Bound: a quotient and a sum.
    Known as: NEComputeAllAnchors (removed in 21.02) | - | -
    """
    cells = np.tile(np.indices(grid).reshape(2, -1).T[:, None, ::-1], 2)
    return (anchors + anchors.exactly(cells).as_real() / spatial_scale).reshape(len(cells) * anchors.shape[0], 4)


def _transform_shape(boxes: Shape, deltas: Shape, image: Pair, weights: Four) -> Shape:
    require(len(deltas) == 2 and boxes == (deltas[0], 4), "each box needs 4 numbers and a row of deltas")
    require(deltas[1] % 4 == 0 and min(image) > 0 and min(weights) > 0, "deltas come in fours; sizes are positive")
    return deltas


@drawn_as_boxes(lambda out: out)
@operation(
    (*DTYPES, "qasymm16"),
    sizes=lambda count, classes=1: {"boxes": (count, 4), "deltas": (count, 4 * classes)},
    given={"boxes": Given(draw=lambda u, image: corners(u, *image))},
    span=2048,
    infer=_transform_shape,
)
def bounding_box_transform(
    boxes: Ball, deltas: Ball, *, image: Pair, weights: Four = (1.0, 1.0, 1.0, 1.0), inclusive: bool = True
) -> Ball:
    """Each box, as (left, top, right, bottom), moved and scaled by a (dx, dy, dw, dh) of each class, within the image.

    Deltas are divided by `weights`, and a side grows at most 62.5 times. If `inclusive`, right and bottom name the last
    pixel: Caffe2's `legacy_plus_one`, and Compute Library with `correct_transform_coords`.

    Bound: carried through the formula.
    Known as: NEBoundingBoxTransform | - | -
    """
    sides, steps = _sides(boxes[:, None]), _sides(deltas.reshape(deltas.shape[0], deltas.shape[1] // 4, 4))
    starts, ends = [], []
    for axis, limit in enumerate(image[::-1]):
        length = sides[axis + 2] - sides[axis] + inclusive
        centre = sides[axis] + length * 0.5 + steps[axis] / weights[axis] * length
        half = exp(minimum((steps[axis + 2] / weights[axis + 2]).rounded(), LARGEST_GROWTH)) * length * 0.5
        starts.append(minimum(maximum((centre - half).rounded(), 0), limit - inclusive))
        ends.append(minimum(maximum((centre + half - inclusive).rounded(), 0), limit - inclusive))
    return _joined(*starts, *ends).reshape(*deltas.shape)


def _listed(values: Ball, picks: list[int], capacity: int) -> Ball:
    chosen = values[np.array(picks, np.intp)]
    return concatenate([chosen, values.exactly(np.zeros((capacity - len(picks), *values.shape[1:])))])


def _best(scores: Array, candidates: Array, count: int) -> tuple[Array, bool]:
    """The `count` best candidates, in order, and whether ties leave that open."""
    order = np.flatnonzero(candidates)[np.argsort(-scores[candidates], kind="stable")]
    return order[:count], bool(np.isnan(scores).any() or (np.diff(scores[order[: count + 1]]) == 0).any())


def _proposal_sizes(grid: Pair, count: int) -> dict[str, Shape]:
    return {"scores": (count, *grid), "deltas": (4 * count, *grid), "anchors": (count, 4)}


def _proposal_shapes(
    scores: Shape, deltas: Shape, anchors: Shape, image: Pair, capacity: int, considered: int, spatial_scale: float
) -> list[Shape]:
    require(len(scores) == 3 and deltas == (4 * scores[0], *scores[1:]), "each score needs 4 deltas")
    require(anchors == (scores[0], 4), "each score needs an anchor")
    require(min(capacity, considered) >= 0 and min(image) > 0 and spatial_scale > 0, "a size is out of range")
    return [(capacity, 4), (capacity,), ()]


@drawn_as_boxes(lambda out: out)
@operation(
    ["float32"],
    sizes=_proposal_sizes,
    given=_ANCHORS,
    outputs={"out": (), "kept_scores": (), "kept": ("int32",)},
    infer=_proposal_shapes,
)
def generate_proposals(
    scores: Ball,
    deltas: Ball,
    anchors: Ball,
    *,
    image: Pair,
    capacity: int,
    considered: int = 6000,
    spatial_scale: float = 0.0625,
    iou_threshold: float = 0.7,
    min_size: float = 1.5,
) -> tuple[Ball, ...]:
    """Region proposals for one image, from scores of (anchors, rows, columns): boxes, their scores and their number.

    The `considered` best anchors go through `bounding_box_transform`. Those with a side under `min_size` are dropped,
    and the rest are suppressed. Sides are inclusive. If equal scores or rounding could change the choice, all is free.

    Bound: that of `bounding_box_transform`.
    Known as: NEGenerateProposalsLayer | - | -
    """
    _, rows, columns = scores.shape
    scores, deltas = scores.transpose(1, 2, 0).reshape(scores.size), deltas.transpose(1, 2, 0).reshape(scores.size, 4)
    order, tied = _best(scores.value, np.ones(scores.shape, bool), considered)
    placed = compute_anchors(anchors, grid=(rows, columns), spatial_scale=spatial_scale)
    scores, boxes = scores[order], bounding_box_transform(placed[order], deltas[order], image=image)
    spare = (boxes[:, 2:] - boxes[:, :2] + 1 - min_size).rounded()
    picks, in_doubt = _Suppression(boxes, iou_threshold, 1).picks(scores.value, (spare.value >= 0).all(1), capacity)
    in_doubt |= tied or not (np.abs(spare.value) > spare.error).all()
    outputs = _listed(boxes, picks, capacity), _listed(scores, picks, capacity), scores.exactly(len(picks))
    return tuple(each.free_where(in_doubt) for each in outputs)


def _detection_sizes(count: int, classes: int) -> dict[str, Shape]:
    return {"encodings": (count, 4), "scores": (count, 1 + classes), "anchors": (count, 4)}


def _detection_shapes(
    encodings: Shape, scores: Shape, anchors: Shape, capacity: int, per_class: int, scales: Four
) -> list[Shape]:
    require(len(scores) == 2 and encodings == anchors == (scores[0], 4), "each box needs an anchor")
    require(scores[1] > 1, "a class is needed beside the background")
    require(min(capacity, per_class) >= 0 and min(scales) > 0, "a size is out of range")
    return [(capacity, 4), (capacity,), (capacity,), ()]


@drawn_as_boxes(lambda out: out[:, [1, 0, 3, 2]])
@operation(
    ("float32", *QUANTIZED),
    sizes=_detection_sizes,
    given={"anchors": Given(draw=lambda u: 0.2 + 0.6 * u)},
    outputs={"out": ("float32",), "classes": ("int32",), "kept_scores": ("float32",), "kept": ("int32",)},
    infer=_detection_shapes,
)
def detection_post_process(
    encodings: Ball,
    scores: Ball,
    anchors: Ball,
    *,
    capacity: int,
    per_class: int = 0,
    scales: Four = (10.0, 10.0, 5.0, 5.0),
    iou_threshold: float = 0.5,
    score_threshold: float = 0.0,
) -> tuple[Ball, ...]:
    """SSD's detections in one image: boxes as (top, left, bottom, right), their classes, their scores and their number.

    Anchors and encodings are (y, x, height, width), and the first score is the background's. Boxes whose score reaches
    the threshold are suppressed by their best class (LiteRT's fast form) or, with `per_class`, within each class up to
    that many (its regular form). If equal scores or rounding could change the choice, all is free.

    Bound: carried through the decoding.
    Known as: NEDetectionPostProcessLayer | DetectionPostProcess | -
    """
    steps = [step / scale for step, scale in zip(_sides(encodings), scales, strict=True)]
    priors = _sides(anchors)
    centres = [steps[axis] * priors[axis + 2] + priors[axis] for axis in (0, 1)]
    halves = [exp(steps[axis]) * priors[axis] * 0.5 for axis in (2, 3)]
    boxes = _joined(*(centres[axis] + halves[axis] * sign for sign in (-1, 1) for axis in (0, 1)))
    rule, table = _Suppression(boxes, iou_threshold), scores.value[:, 1:]
    kept, in_doubt = np.zeros(table.shape, bool), False
    for column in table.T if per_class else [table.max(1)]:
        picks, doubted = rule.picks(column, column >= np.float32(score_threshold), per_class or capacity)
        kept[picks] |= table[picks] == column[picks, None]
        in_doubt |= doubted
    order, tied = _best(table.ravel(), kept.ravel(), capacity)
    rows, classes = np.divmod(order, table.shape[1])
    outputs = (
        _listed(boxes, rows.tolist(), capacity),
        scores.exactly(np.pad(classes, (0, capacity - len(order)))),
        _listed(scores[:, 1:].reshape(table.size), order.tolist(), capacity),
        scores.exactly(len(order)),
    )
    return tuple(each.free_where(in_doubt or tied) for each in outputs)
