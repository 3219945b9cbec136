"""Operations on each pixel, mostly through tables of 256 entries."""

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, pixel_store


def _counts(x: Array) -> Array:
    counts = np.zeros(256, np.uint32)
    np.add.at(counts, x.ravel(), 1)
    return counts


def threshold(x: Array, *, level: int, upper: int | None, true_value: int, false_value: int) -> Array:
    fails = x <= level if upper is None else (x < level) | (x > upper)
    return np.asarray(np.array([true_value, false_value], np.uint8)[fails.astype(np.intp)])


def table_lookup(x: Array, table: Array) -> Array:
    check(table.shape == (256**x.itemsize,), "the table does not fit the dtype")
    return np.asarray(table[x if x.dtype == np.uint8 else x.view(np.uint16) ^ 0x8000])


def histogram(x: Array, *, bins: int, start: int, stop: int) -> Array:
    check(start >= 0 and 0 < bins <= stop - start and stop <= 256, "the bins do not fit the range")
    return np.add.reduceat(_counts(x)[start:stop], -(-np.arange(bins) * (stop - start) // bins), dtype=np.uint32)


def equalize_histogram(x: Array) -> Array:
    check(x.ndim == 2, "x is one image")
    counts = _counts(x)
    counts[x.min()] = 0
    return (
        pixel_store(counts.cumsum().astype(np.float32) * (255 / int(counts.sum())), x.dtype)[x] if counts.any() else x
    )


def integral_image(x: Array) -> Array:
    return np.asarray(np.add.accumulate(np.add.accumulate(x, -2, np.uint32), -1, np.uint32))


def magnitude(dx: Array, dy: Array, *, norm: str) -> Array:
    check(dx.shape == dy.shape, "the shapes differ")
    a, b = dx.astype(np.float32), dy.astype(np.float32)
    return pixel_store(np.hypot(a, b) if norm == "l2" else abs(a) + abs(b), dx.dtype)


def phase(dx: Array, dy: Array) -> Array:
    check(dx.shape == dy.shape, "the shapes differ")
    return np.asarray(np.rint(np.arctan2(dy, dx) * (128 / np.pi)).astype(np.int16) & 255, np.uint8)
