"""A patch of one size from each region of a batch of images. `batches` says which image each region is in."""

from collections.abc import Callable, Container
from functools import partial
from itertools import product
from math import ceil
from typing import Any, Literal

import numpy as np

from kernelproof.core.dtypes import QUANTIZED, Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.arithmetic import FLOAT32
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Either
from kernelproof.reference.algebra.primitives import concatenate, isfinite
from kernelproof.reference.algebra.window import Layout, Pair, image_parts, image_shape
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.boxes import DTYPES, corners
from kernelproof.reference.ops.sampling import COORDINATE_STEPS, Coordinate, sampled
from kernelproof.reference.shapes import require_values

LONGEST_SIDE = 4096
SLACK = 2 * COORDINATE_STEPS * FLOAT32.eps  # a region's length and a bin's come before a coordinate


def _sizes(count: int) -> dict[str, Shape]:
    return {"regions": (count, 4), "batches": (count,)}


_BATCHES = Given(("int64", "int32"), lambda u, x: np.floor(u * x[0]))
_IN_PIXELS = {
    "regions": Given(("float32",), lambda u, x, spatial_scale: corners(u, x[2], x[3]) / spatial_scale),
    "batches": _BATCHES,
}


def _shape(
    x: Shape, regions: Shape, batches: Shape, size: Pair, spatial_scale: float = 1, layout: Layout = "NCHW"
) -> Shape:
    batch, channels, image = image_parts(x, layout)
    require(min(*image, *size) > 0, "neither the image nor the patch is empty")
    require(len(batches) == 1 and regions == (*batches, 4), "each region has 4 numbers and a batch")
    require(batch or not regions[0], "a region needs an image")
    require(2.0**-64 < spatial_scale < 2.0**64, "the scale is out of range")
    return image_shape(regions[0], channels, size, layout)


def _patches(patch: Callable[[Ball, Array], list[Ball]], x: Ball, regions: Ball, batches: Ball, size: Pair) -> Either:
    """`patch` gives the right answers for one image, as (channels, rows, columns), and one region."""
    require_values(((batches.value >= 0) & (batches.value < x.shape[0])).all(), "a batch is outside x")
    require_values(isfinite(regions).all(), "a region is not finite")
    found = [patch(x[batch], region) for batch, region in zip(batches.value, regions.value, strict=True)]
    none = x.exactly(np.zeros((0, x.shape[1], *size)))
    count = max(map(len, found), default=1)
    return Either(*(concatenate([none, *(each[turn % len(each)][None] for each in found)]) for turn in range(count)))


def _within(image: Ball, axes: list[Coordinate], margin: int, mode: str, outside: float) -> list[Ball]:
    """Samples on a grid; `outside` further than `margin` from the image. At that edge, a kernel may take either."""
    rows, columns = Coordinate(axes[0].value[:, None], axes[0].slack[:, None]), axes[1]
    inside = sampled(image, rows, columns, mode, "half_up", "replicate", 0)
    filler, answers = image.operand(outside), []
    for lean, answer in product(product((0, -1, 1), repeat=2), inside if isinstance(inside, Either) else [inside]):
        down, across = (
            np.abs(each.value - (length - 1) / 2) + side * each.slack > (length - 1) / 2 + margin
            for each, side, length in zip((rows, columns), lean, image.shape[1:], strict=True)
        )
        answers.append((down | across, answer))
    distinct = {(beyond.tobytes(), id(answer)): (beyond, answer) for beyond, answer in answers}.values()
    # Not `where`, which would round the samples a step early.
    return [
        Ball(
            np.where(beyond, filler.value, each.value),
            np.where(beyond, filler.error, each.error),
            image.arithmetic,
            pending=each.pending,
        )
        for beyond, each in distinct
    ]


def _align_shape(
    x: Shape,
    regions: Shape,
    batches: Shape,
    size: Pair,
    spatial_scale: float,
    samples_per_side: int,
    drawn: Container[str],
) -> Shape:
    shape = _shape(x, regions, batches, size, spatial_scale)
    require(0 <= samples_per_side <= 64, "the samples are out of range")
    if "regions" in drawn and regions[0]:  # `corners` spans up to 0.6 of a side
        require(0.6 * max(x[2:]) + 1 <= LONGEST_SIDE, "a region of this image may be vast")
    return shape


@operation((*DTYPES, *QUANTIZED), sizes=_sizes, given=_IN_PIXELS, infer=_align_shape)
def roi_align(
    x: Ball,
    regions: Ball,
    batches: Ball,
    *,
    size: Pair,
    spatial_scale: float = 1.0,
    samples_per_side: int = 0,
    aligned: bool = True,
) -> Either:
    """The mean of bilinear samples in each bin of each region of NCHW `x`, which is (left, top, right, bottom).

    With 0 `samples_per_side`, there is one for each pixel that a bin spans. If `aligned` (ONNX's `half_pixel`), regions
    move back by half a pixel; if not, they are at least a pixel wide. Samples more than a pixel outside count as 0.

    Bound: that of each sample, as in `resize`, and of their mean. A bin is free if rounding could change its samples.
    Known as: NEROIAlignLayer | - | RoiAlign
    """

    def patch(image: Ball, region: Array) -> list[Ball]:
        axes, counts, in_doubt = [], [], False
        for first, last, bins in zip(region[1::-1] * spatial_scale, region[:1:-1] * spatial_scale, size, strict=True):
            length = last - first if aligned else max(last - first, 1)
            slack = SLACK * (abs(first) + abs(last) + 1)
            require_values(0 <= length <= LONGEST_SIDE, "a region is inside out, or vast")
            count = samples_per_side or max(ceil(length / bins), 1)
            counts.append(count)
            exact = first * 256 % 1 == last * 256 % 1 == 0
            in_doubt |= not (samples_per_side or exact) and abs(length / bins - round(length / bins)) < slack
            start = first - 0.5 if aligned else first
            places = start + (np.arange(bins * count) + 0.5) * length / (bins * count)
            axes.append(Coordinate(places, np.full(places.shape, slack)))
        usual, *others = (
            each.reshape(image.shape[0], size[0], counts[0], size[1], counts[1])
            for each in _within(image, axes, 1, "bilinear", 0)
        )
        open_bins: Any = np.any([(each.value != usual.value).any((2, 4)) for each in others], 0)
        return [(usual.sum((2, 4)) / (counts[0] * counts[1])).free_where(in_doubt | open_bins)]

    return _patches(patch, x, regions, batches, size)


@operation((*DTYPES, *QUANTIZED), sizes=_sizes, given=_IN_PIXELS, fidelity="selects", infer=_shape)
def roi_pool(x: Ball, regions: Ball, batches: Ball, *, size: Pair, spatial_scale: float = 1.0) -> Either:
    """The largest pixel in each bin of each region of NCHW `x`, or 0 if it has none. A bin with a NaN is free.

    Regions are (left, top, right, bottom), scaled, rounded half away from zero, and inclusive. Bins round outward.

    Bound: exact. A bin's edge that is whole only before float32 rounding may take in one more pixel.
    Known as: NEROIPoolingLayer | - | MaxRoiPool
    """

    def spans(first: int, last: int, bins: int, before: int, after: int) -> list[slice]:
        length = max(last - first + 1, 1)
        edges = np.arange(bins + 1) * length / bins
        slack = 1e-9 if length * 2**16 % bins else 0
        starts, stops = np.floor(edges[:-1] * (1 - before * slack)), np.ceil(edges[1:] * (1 + after * slack))
        return [
            slice(max(first + int(start), 0), max(first + int(stop), 0))
            for start, stop in zip(starts, stops, strict=True)
        ]

    def patch(image: Ball, region: Array) -> list[Ball]:
        scaled = region * spatial_scale
        left, top, right, bottom = np.trunc(scaled + np.copysign(0.5, scaled)).astype(int).tolist()
        in_doubt = ((np.abs(scaled % 1 - 0.5) < SLACK * np.abs(scaled)) & (spatial_scale * 256 % 1 != 0)).any()
        axes = (
            [spans(*ends, *lean) for lean in product((0, 1), repeat=2)]
            for ends in ((top, bottom, size[0]), (left, right, size[1]))
        )
        answers = []
        for rows, columns in product(*({str(each): each for each in axis}.values() for axis in axes)):
            y = np.zeros((image.shape[0], *size))
            for i, j in np.ndindex(size):
                if (pixels := image.value[:, rows[i], columns[j]]).size:
                    y[:, i, j] = pixels.max((1, 2))
            answers.append(x.exactly(y).free_where(np.isnan(y) | in_doubt))
        return answers

    return _patches(patch, x, regions, batches, size)


@operation(
    DTYPES,
    sizes=_sizes,
    given={"regions": Given(("float32",), lambda u: np.floor(u * 18) / 16), "batches": _BATCHES},
    infer=partial(_shape, layout="NHWC"),
)
def crop_resize(
    x: Ball,
    regions: Ball,
    batches: Ball,
    *,
    size: Pair,
    mode: Literal["nearest", "bilinear"] = "bilinear",
    outside: float = 0.0,
) -> Either:
    """TensorFlow's `crop_and_resize` of NHWC `x`. Regions are (top, left, bottom, right), from 0 to 1.

    They may be flipped. Their corners fall on the patch's corner pixels; a single row or column samples the middle.

    Bound: as for `resize`. A coordinate within rounding of the image's edge may give a pixel or `outside`.
    Known as: NECropResize | - | -
    """

    def patch(image: Ball, region: Array) -> list[Ball]:
        axes = []
        for first, last, count, length in zip(region[:2], region[2:], size, image.shape[1:], strict=True):
            share = np.arange(count) / (count - 1) if count > 1 else np.array([0.5])
            slack = SLACK * (length - 1) * (abs(first) + share * (abs(first) + abs(last)))
            axes.append(Coordinate((first + share * (last - first)) * (length - 1), slack))
        return _within(image, axes, 0, mode, outside)

    return Either(
        *(each.transpose(0, 2, 3, 1) for each in _patches(patch, x.transpose(0, 3, 1, 2), regions, batches, size))
    )
