"""Patches of regions. Interpolation along each axis is a matrix, in float32."""

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, store


def _blank(x: Array, regions: Array, batches: Array, size: Shape) -> Array:
    check(x.ndim == 4 and min(*x.shape[2:], *size) > 0 and regions.shape == (len(batches), 4), "the shapes do not fit")
    return np.zeros((len(regions), x.shape[1], *size), np.float32)


def _blend(places: Array, length: int) -> Array:
    return np.asarray((1 - np.abs(places.clip(0, length - 1)[:, None] - np.arange(length, dtype=np.float32))).clip(0))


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
    def pooling(first: Array, last: Array, bins: int, length: int) -> Array:
        step = np.maximum(last - first, 0 if aligned else 1) / bins
        count = samples_per_side or max(int(np.ceil(step)), 1)
        places = first - 0.5 * aligned + (np.arange(bins * count, dtype=np.float32) + 0.5) * (step / count)
        weights = _blend(places, length) * ((places >= -1) & (places <= length))[:, None]
        return np.asarray(weights.reshape(bins, count, length).mean(1))

    y = _blank(x, regions, batches, size)
    for patch, batch, (left, top, right, bottom) in zip(y, batches, regions * spatial_scale, strict=True):
        patch[...] = (
            pooling(top, bottom, size[0], x.shape[2])
            @ load(x[batch], quant.get("x"))
            @ pooling(left, right, size[1], x.shape[3]).T
        )
    return store(y, x.dtype, quant.get("out"))


def roi_pool(x: Array, regions: Array, batches: Array, *, size: Shape, spatial_scale: float, quant: Quants) -> Array:
    def members(first: Array, last: Array, bins: int, length: int) -> Array:
        edges = np.arange(bins + 1, dtype=np.float32)[:, None] * (np.maximum(last - first + 1, 1) / bins)
        return np.asarray(
            (np.floor(edges[:-1]) + first <= np.arange(length)) & (np.arange(length) < np.ceil(edges[1:]) + first)
        )

    y, whole = _blank(x, regions, batches, size), np.sign(regions) * np.floor(np.abs(regions * spatial_scale) + 0.5)
    for patch, batch, (left, top, right, bottom) in zip(y, batches, whole, strict=True):
        rows, columns = members(top, bottom, size[0], x.shape[2]), members(left, right, size[1], x.shape[3])
        strips = np.where(rows[:, :, None], load(x[batch], quant.get("x"))[:, None], -np.inf).max(2)
        patch[...] = np.where(
            np.outer(rows.any(1), columns.any(1)), np.where(columns, strips[:, :, None], -np.inf).max(3), 0
        )
    return store(y, x.dtype, quant.get("out"))


def crop_resize(x: Array, regions: Array, batches: Array, *, size: Shape, mode: str, outside: float) -> Array:
    def reading(first: Array, last: Array, count: int, length: int) -> tuple[Array, Array]:
        steps = np.arange(count, dtype=np.float32) * ((last - first) * (length - 1) / max(count - 1, 1))
        places = steps + (first if count > 1 else (first + last) / 2) * (length - 1)
        return _blend(np.floor(places + 0.5) if mode == "nearest" else places, length), (places >= 0) & (
            places <= length - 1
        )

    x = np.moveaxis(x, 3, 1)
    y = _blank(x, regions, batches, size)
    for patch, batch, (top, left, bottom, right) in zip(y, batches, regions, strict=True):
        (down, rows), (across, columns) = (
            reading(top, bottom, size[0], x.shape[2]),
            reading(left, right, size[1], x.shape[3]),
        )
        patch[...] = np.where(rows[:, None] & columns, down @ load(x[batch]) @ across.T, outside)
    return store(np.moveaxis(y, 1, 3), x.dtype)
