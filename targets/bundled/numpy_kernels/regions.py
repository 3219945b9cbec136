"""Patches of regions. Each axis is taken in turn, in float32."""

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store


def _blank(x: Array, regions: Array, batches: Array, size: Shape) -> Array:
    check(x.ndim == 4 and min(*x.shape[2:], *size) > 0 and regions.shape == (len(batches), 4), "the shapes do not fit")
    return np.zeros((len(regions), x.shape[1], *size), np.float32)


def _blend(image: Array, places: Array, inside: Array | bool = True) -> Array:
    """The last axis, read at `places` and moved ahead of the one before it."""
    places = places.clip(0, image.shape[-1] - 1)
    before = np.floor(places)
    first, second = (image[..., each.astype(np.intp)] for each in (before, np.ceil(places)))
    blended = np.where(places == before, first, first * (1 - (places - before)) + second * (places - before))
    return np.where(inside, blended, 0).swapaxes(-1, -2)


def roi_align(
    x: Array,
    regions: Array,
    batches: Array,
    *,
    size: Shape,
    spatial_scale: float,
    samples_per_side: int,
    aligned: bool,
    quant: Quants,
) -> Array:
    def pooled(image: Array, first: Array, last: Array, bins: int) -> Array:
        step = np.maximum(last - first, 0 if aligned else 1) / bins
        count = samples_per_side or max(int(np.ceil(step)), 1)
        places = first - 0.5 * aligned + (np.arange(bins * count, dtype=np.float32) + 0.5) * (step / count)
        samples = _blend(image, places, (places >= -1) & (places <= image.shape[2]))
        return np.asarray(samples.reshape(len(image), bins, count, image.shape[1]).mean(2))

    y, images = _blank(x, regions, batches, size), load(x, quant.get("x"))
    for patch, batch, (left, top, right, bottom) in zip(y, batches, regions * spatial_scale, strict=True):
        patch[...] = pooled(pooled(images[batch], left, right, size[1]), top, bottom, size[0])
    return store(y, x.dtype, quant.get("out"))


def roi_pool(x: Array, regions: Array, batches: Array, *, size: Shape, spatial_scale: float, quant: Quants) -> Array:
    def pooled(image: Array, first: Array, last: Array, bins: int) -> tuple[Array, Array]:
        """The last axis, moved ahead of the one before it; and the bins that hold a pixel."""
        edges = np.arange(bins + 1, dtype=np.float32) * (np.maximum(last - first + 1, 1) / bins)
        ends = (np.stack([np.floor(edges[:-1]), np.ceil(edges[1:])], 1) + first).clip(0, image.shape[2]).astype(np.intp)
        largest = [image[..., start:stop].max(2, initial=-np.inf) for start, stop in ends]
        return np.stack(largest, 1), ends[:, 0] < ends[:, 1]

    y, whole = _blank(x, regions, batches, size), np.sign(regions) * np.floor(np.abs(regions * spatial_scale) + 0.5)
    images = load(x, quant.get("x"))
    for patch, batch, (left, top, right, bottom) in zip(y, batches, whole, strict=True):
        strips, columns = pooled(images[batch], left, right, size[1])
        bins, rows = pooled(strips, top, bottom, size[0])
        patch[...] = np.where(np.outer(rows, columns), bins, 0)
    return store(y, x.dtype, quant.get("out"))


def crop_resize(x: Array, regions: Array, batches: Array, *, size: Shape, mode: str, outside: float) -> Array:
    def reading(first: Array, last: Array, count: int, length: int) -> tuple[Array, Array]:
        steps = np.arange(count, dtype=np.float32) * ((last - first) * (length - 1) / max(count - 1, 1))
        places = steps + (first if count > 1 else (first + last) / 2) * (length - 1)
        return np.floor(places + 0.5) if mode == "nearest" else places, (places >= 0) & (places <= length - 1)

    images = load(np.moveaxis(x, 3, 1))
    y = _blank(images, regions, batches, size)
    for patch, batch, (top, left, bottom, right) in zip(y, batches, regions, strict=True):
        down, rows = reading(top, bottom, size[0], x.shape[1])
        across, columns = reading(left, right, size[1], x.shape[2])
        patch[...] = np.where(rows[:, None] & columns, _blend(_blend(images[batch], across), down), outside)
    return store(np.moveaxis(y, 1, 3), x.dtype)
