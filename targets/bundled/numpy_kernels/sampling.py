"""Images read at float32 coordinates, from a copy with a border of two pixels."""

from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import Quants, check, load, pixel_store


def _sample(image: Array, down: Array, across: Array, mode: str, rounding: str, border: str, constant: float) -> Array:
    check(image.ndim >= 2 and min(image.shape[-2:]) > 0, "the image is empty")
    outside: Any = {"mode": "constant", "constant_values": constant} if border == "constant" else {"mode": "edge"}
    padded = np.pad(image, [(0, 0)] * (image.ndim - 2) + [(2, 2)] * 2, **outside)
    down, across = down.clip(-2, image.shape[-2]), across.clip(-2, image.shape[-1])
    top, left = np.floor(down), np.floor(across)
    y, x, dy, dx = top.astype(np.intp) + 2, left.astype(np.intp) + 2, down - top, across - left
    if mode == "nearest":
        least = {"half_down": np.nextafter(np.float32(0.5), 1), "half_up": 0.5, "floor": 2, "ceil": 1e-30}[rounding]
        return np.asarray(padded[..., y + (dy >= least), x + (dx >= least)])
    upper, lower = (padded[..., row, x] + dx * (padded[..., row, x + 1] - padded[..., row, x]) for row in (y, y + 1))
    return np.asarray(upper + dy * (lower - upper))


def _real(x: Array) -> Array:
    return x.astype(np.float32)


def _shrunk(image: Array, size: int) -> Array:
    """The last axis by area, moved ahead of the one before it."""
    length = image.shape[-1]
    y = np.zeros((*image.shape[:-2], size, image.shape[-2]), np.float32)
    for place in range(size):
        start, stop = place * length, (place + 1) * length
        for pixel in range(start // size, -(-stop // size)):
            y[..., place, :] += image[..., pixel] * (
                (min(stop, (pixel + 1) * size) - max(start, pixel * size)) / length
            )
    return y


def resize(
    x: Array,
    *,
    size: Shape,
    mode: str,
    coordinates: str,
    rounding: str,
    border: str,
    constant: float,
    layout: str,
    quant: Quants,
) -> Array:
    def source(length: int, count: int) -> Array:
        place = np.arange(count, dtype=np.float32)
        if coordinates == "align_corners" or (coordinates == "pytorch_half_pixel" and count == 1):
            return place * ((length - 1) / max(count - 1, 1))
        return place * (length / count) if coordinates == "asymmetric" else (place + 0.5) * (length / count) - 0.5

    check(x.ndim == 4 and min(size) > 0, "x has rank 4, and the size is positive")
    image = _real(load(x, quant.get("x")))
    image = np.moveaxis(image, 3, 1) if layout == "NHWC" else image
    down, across = map(source, image.shape[2:], size)
    if mode == "area":
        y = _shrunk(_shrunk(image, size[1]), size[0])
    else:
        y = _sample(image, down[:, None], across, mode, rounding, border, constant)
    return pixel_store(np.moveaxis(y, 1, 3) if layout == "NHWC" else y, x.dtype, quant.get("out"))


def warp_perspective(
    x: Array, *, matrix: tuple[float, ...], size: Shape | None, mode: str, rounding: str, border: str, constant: float
) -> Array:
    check(min(size or (1,)) > 0, "the size is positive")
    rows, columns = np.indices(size or x.shape[-2:], np.float32)
    across, down, depth = (a * columns + (b * rows + c) for a, b, c in np.array(matrix, np.float32).reshape(3, 3))
    return pixel_store(_sample(_real(x), down / depth, across / depth, mode, rounding, border, constant), x.dtype)


def warp_affine(
    x: Array, *, matrix: tuple[float, ...], size: Shape | None, mode: str, rounding: str, border: str, constant: float
) -> Array:
    reading: Any = {"mode": mode, "rounding": rounding, "border": border, "constant": constant}
    return warp_perspective(x, matrix=(*matrix, 0, 0, 1), size=size, **reading)


def remap(x: Array, columns: Array, rows: Array, *, mode: str, rounding: str, border: str, constant: float) -> Array:
    check(rows.ndim == 2 and rows.shape == columns.shape, "the maps differ")
    return pixel_store(_sample(_real(x), rows, columns, mode, rounding, border, constant), x.dtype)
