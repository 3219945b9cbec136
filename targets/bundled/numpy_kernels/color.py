"""Colour formats, through a view of each channel."""

from collections.abc import Sequence

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bundled.numpy_kernels.common import check, pixel_store

_DEPTHS = {"RGB888": 3, "RGBA8888": 4, "YUYV422": 2, "UYVY422": 2}
_LUMA = {"bt709": (0.2126, 0.7152, 0.0722), "bt601": (0.299, 0.587, 0.114)}


def _channels(x: Array, format: str) -> list[Array]:
    check(x.ndim > 1 and x.shape[2:] == ((_DEPTHS[format],) if format in _DEPTHS else ()), f"this is not {format}")
    if format == "U8" or format.startswith("RGB"):
        return [x] if format == "U8" else [x[:, :, channel] for channel in range(x.shape[2])]
    check(x.shape[1] % 2 == 0 and (format in _DEPTHS or len(x) % 3 == 0), "odd sizes cannot share chroma")
    luma, chroma = (x[:, :, 0], x[:, :, 1]) if format in _DEPTHS else np.split(x, [len(x) // 3 * 2])
    luma, chroma = (chroma, luma) if format == "UYVY422" else (luma, chroma)
    return [luma, *[chroma[:, ::2], chroma[:, 1::2]][:: -1 if format == "NV21" else 1]]


def _blank(format: str, rows: int, columns: int) -> Array:
    check(not format.startswith("NV") or rows % 2 == 0, "odd sizes cannot share chroma")
    shape = (rows, columns, _DEPTHS[format]) if format in _DEPTHS else (rows + rows // 2 * (format != "U8"), columns)
    return np.empty(shape, np.uint8)


def channel_extract(x: Array, *, format: str, channel: int) -> Array:
    check(channel >= 0, "the channel is negative")
    return _channels(x, format)[channel]


def channel_combine(planes: Sequence[Array], *, format: str) -> Array:
    y = _blank(format, *planes[0].shape)
    for channel, plane in zip(_channels(y, format), planes, strict=True):
        check(channel.shape == plane.shape, "a plane does not fit")
        channel[...] = plane
    return y


def color_convert(x: Array, *, source: str, target: str, standard: str, limited: bool) -> Array:
    planes = _channels(x, source)
    rows, columns = planes[0].shape
    full = [np.kron(each, np.ones((rows // len(each), columns // each.shape[1]), np.float32)) for each in planes]
    a, b, c = (*full, full[0] * 0 + 128, full[0] * 0 + 128)[:3]
    (red, green, blue), (black, luma_range, chroma_range) = (
        _LUMA[standard],
        (16, 219, 224) if limited else (0, 255, 255),
    )
    if source.startswith("RGB") and not target.startswith("RGB"):
        luma = red * a + green * b + blue * c
        u, v = ((each - luma) * (chroma_range / 510 / (1 - weight)) + 128 for each, weight in ((c, blue), (a, red)))
        a, b, c = luma * (luma_range / 255) + black, u, v
    elif target.startswith("RGB") and not source.startswith("RGB"):
        luma = (a - black) * (255 / luma_range)
        a, c = (luma + (each - 128) * (510 / chroma_range * (1 - weight)) for each, weight in ((c, red), (b, blue)))
        b = (luma - red * a - blue * c) / green
    y = _blank(target, rows, columns)
    for channel, plane in zip(_channels(y, target), (a, b, c, *full[3:], a * 0 + 255), strict=False):
        down, across = rows // len(channel), columns // channel.shape[1]
        sums = sum(plane[row::down, column::across] for row, column in np.ndindex(down, across))
        channel[...] = pixel_store(np.asarray(sums) / (down * across), np.uint8)
    return y
