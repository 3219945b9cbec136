"""Neighbourhood filters, as shifted copies of a padded image."""

from functools import reduce
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import check, pixel_store

_SMOOTHING = {1: [1], 3: [1, 2, 1], 5: [1, 4, 6, 4, 1], 7: [1, 6, 15, 20, 15, 6, 1]}
_SLOPES = {3: [-1, 0, 1], 5: [-1, -2, 0, 2, 1], 7: [-1, -4, -5, 0, 5, 4, 1]}


def _shifted(x: Array, size: Shape, border: str, constant: float) -> list[Array]:
    check(x.ndim >= 2 and min(x.shape[-2:]) > 0 and size[0] % 2 == size[1] % 2 == 1, "no image, or an even window")
    outside: Any = {"mode": "edge"} if border == "replicate" else {"constant_values": constant}
    padded = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(each // 2, each // 2) for each in size], **outside)
    return [padded[..., row : row + x.shape[-2], column : column + x.shape[-1]] for row, column in np.ndindex(size)]


def filter2d(
    x: Array, kernel: Array, *, divisor: int, border: str, constant: float, rounding: str, dtype: Any
) -> Array:
    check(divisor > 0, "the divisor is positive")
    work = np.int32 if x.dtype.kind == "u" and kernel.dtype.kind == "i" else np.float32
    taps = zip(_shifted(x.astype(work), kernel.shape, border, constant), kernel.astype(work).flat, strict=True)
    sums: Any = sum(pixels * weight for pixels, weight in taps)
    return pixel_store(
        np.sign(sums) * (abs(sums) // divisor) if rounding == "truncate" else sums / work(divisor), dtype
    )


def _separable(x: Array, rows: list[int], columns: list[int], dtype: Any, **how: Any) -> Array:
    kernel = np.outer(rows, columns)
    return filter2d(x, kernel, divisor=int(kernel.sum()) or 1, dtype=dtype, **how)


def box_filter(x: Array, *, size: Shape, **how: Any) -> Array:
    return _separable(x, [1] * size[0], [1] * size[1], x.dtype, **how)


def gaussian_filter(x: Array, *, size: Shape, **how: Any) -> Array:
    return _separable(x, _SMOOTHING[size[0]], _SMOOTHING[size[1]], x.dtype, **how)


def sobel(x: Array, *, axis: str, size: int, dtype: Any, **how: Any) -> Array:
    rows, columns = (_SMOOTHING[size], _SLOPES[size])[:: 1 if axis == "x" else -1]
    return _separable(x, rows, columns, dtype, rounding="truncate", **how)


def scharr(x: Array, *, axis: str, dtype: Any, **how: Any) -> Array:
    rows, columns = ([3, 10, 3], _SLOPES[3])[:: 1 if axis == "x" else -1]
    return _separable(x, rows, columns, dtype, rounding="truncate", **how)


def median_filter(x: Array, *, size: Shape, border: str, constant: float) -> Array:
    middle = size[0] * size[1] // 2
    return np.asarray(np.partition(_shifted(x, size, border, constant), middle, 0)[middle])


def dilate(x: Array, *, size: Shape, border: str, constant: float) -> Array:
    return reduce(np.maximum, _shifted(x, size, border, constant))


def erode(x: Array, *, size: Shape, border: str, constant: float) -> Array:
    return reduce(np.minimum, _shifted(x, size, border, constant))
