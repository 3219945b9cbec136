"""Colour formats. Each is one tensor of bytes.

| Format | Shape | Channels |
| --- | --- | --- |
| `U8` | (rows, columns) | Y |
| `RGB888`, `RGBA8888` | (rows, columns, 3 or 4) | R, G, B, A |
| `YUYV422`, `UYVY422` | (rows, columns, 2) | Y, and a U and a V for each two columns |
| `NV12`, `NV21` | (rows * 3 / 2, columns) | The Y plane, then U and V (V and U) in turn, for each 2 x 2 pixels |
"""

from collections.abc import Sequence
from math import prod
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.expected import Either
from kernelproof.reference.algebra.window import Pair
from kernelproof.reference.operation import operation

Format = Literal["U8", "RGB888", "RGBA8888", "YUYV422", "UYVY422", "NV12", "NV21"]

LUMA = {"bt709": (0.2126, 0.0722), "bt601": (0.299, 0.114)}  # the weights of red and blue
COEFFICIENT_ERROR = 2.0**-13  # four decimal places, or 12 fractional bits


def _shape(format: Format, image: Shape) -> Shape:
    rows, columns = image
    require(format in ("U8", "RGB888", "RGBA8888") or columns % 2 == 0, f"{format} needs an even width")
    if format.startswith("NV"):
        require(rows % 2 == 0, f"{format} needs an even height")
        return rows * 3 // 2, columns
    return (rows, columns) if format == "U8" else (rows, columns, {"RGB888": 3, "RGBA8888": 4}.get(format, 2))


def _image(x: Shape, format: Format) -> Shape:
    """The inverse of `_shape`."""
    require(len(x) >= 2, "an image has rows and columns")
    image = (x[0] * 2 // 3 if format.startswith("NV") else x[0], x[1])
    require(x == _shape(format, image), f"shape {x} is not that of {format}")
    return image


def _plane_shapes(format: Format, image: Shape) -> list[Shape]:
    rows, columns = image
    shape = _shape(format, image)
    if format.startswith("NV") or format.endswith("422"):
        chroma = (rows // 2 if format.startswith("NV") else rows, columns // 2)
        return [image, chroma, chroma]
    return [image] * prod(shape[2:])


def _places(format: Format, image: Shape) -> list[Array]:
    """Where the samples of each channel lie among the tensor's elements."""
    places = np.arange(prod(shape := _shape(format, image))).reshape(shape)
    if format.startswith("NV"):
        u = format == "NV21"
        return [places[: image[0]], places[image[0] :, u::2], places[image[0] :, 1 - u :: 2]]
    if format.endswith("422"):
        y = int(format == "UYVY422")
        return [places[..., y], places[:, ::2, 1 - y], places[:, 1::2, 1 - y]]
    return [places] if format == "U8" else list(np.moveaxis(places, 2, 0))


def _planes(x: Ball, format: Format) -> list[Array]:
    return [x.value.ravel()[places] for places in _places(format, _image(x.shape, format))]


def _packed(planes: Sequence[Array], format: Format) -> Array:
    places = _places(format, planes[0].shape)
    packed = np.empty(_shape(format, planes[0].shape), planes[0].dtype)
    for plane, place in zip(planes, places, strict=True):
        packed.flat[place] = plane
    return packed


def _extract_sizes(image: Pair, format: Format) -> dict[str, Shape]:
    return {"x": _shape(format, image)}


def _extract_shape(x: Shape, format: Format, channel: int) -> Shape:
    planes = _plane_shapes(format, _image(x, format))
    require(0 <= channel < len(planes), f"{format} has no channel {channel}")
    return planes[channel]


@operation(["uint8"], sizes=_extract_sizes, infer=_extract_shape)
def channel_extract(x: Ball, *, format: Format, channel: int) -> Array:
    """The samples of one channel, counted in the order R, G, B, A or Y, U, V.

    Bound: exact.
    Known as: NEChannelExtract (removed in 21.05) | - | -
    """
    return _planes(x, format)[channel]


def _combine_sizes(image: Pair, format: Format) -> dict[str, tuple[Shape, ...]]:
    return {"planes": tuple(_plane_shapes(format, image))}


def _combine_shape(planes: list[Shape], format: Format) -> Shape:
    fits = planes and len(planes[0]) == 2 and planes == _plane_shapes(format, planes[0])
    require(fits, f"the planes do not fit {format}")
    return _shape(format, planes[0])


@operation(["uint8"], sizes=_combine_sizes, infer=_combine_shape)
def channel_combine(planes: Sequence[Ball], *, format: Format) -> Array:
    """An image from the samples of each channel, in the order of `channel_extract`.

    Bound: exact.
    Known as: NEChannelCombine (removed in 21.05) | - | -
    """
    return _packed([plane.value for plane in planes], format)


def _convert_sizes(image: Pair, source: Format) -> dict[str, Shape]:
    return {"x": _shape(source, image)}


def _convert_shape(x: Shape, source: Format, target: Format) -> Shape:
    require(prod(x), "the image is empty")
    return _shape(target, _image(x, source))


@operation(["uint8"], sizes=_convert_sizes, infer=_convert_shape)
def color_convert(
    x: Ball, *, source: Format, target: Format, standard: Literal["bt709", "bt601"] = "bt709", limited: bool = False
) -> Either:
    """An image in another format. Chroma is repeated where there is too little, and averaged where there is too much.

    Compute Library uses BT.709 over the full range. OpenCV's YUV formats use BT.601 over the `limited` one, where Y
    goes from 16 to 235. Alpha is 255 unless the source has it.

    Bound: rounded to nearest, from coefficients with four decimal places. On the way to RGB, a limited Y below 16 may
    count as 16.
    Known as: NEColorConvert (removed in 21.05) | - | -
    """
    y, *rest = (plane.astype(np.float64) for plane in _planes(x, source))
    lumas = [y, y.clip(16)] if limited and target.startswith("RGB") and not source.startswith("RGB") else [y]
    answers = (_converted([luma, *rest], source, target, standard, limited) for luma in lumas)
    return Either(*(x.exactly(samples).widened(error) for samples, error in answers))


def _converted(
    planes: list[Array], source: Format, target: Format, standard: str, limited: bool
) -> tuple[Array, Array]:
    """The target's samples before rounding, and their errors."""
    rows, columns = planes[0].shape
    planes = [each.repeat(rows // len(each), 0).repeat(columns // each.shape[1], 1) for each in planes]
    grey = np.full((rows, columns), 128.0)
    pixels = np.stack([*planes, grey, grey][:3], -1)
    red, blue = LUMA[standard]
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.stack([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    to_yuv *= np.array([[219], [224], [224]]) / 255 if limited else 1
    black = np.array([16 if limited else 0, 128, 128])
    error = np.zeros((rows, columns))
    if source.startswith("RGB") and not target.startswith("RGB"):
        error = COEFFICIENT_ERROR * np.abs(pixels).sum(-1)
        pixels = pixels @ to_yuv.T + black
    elif target.startswith("RGB") and not source.startswith("RGB"):
        error = COEFFICIENT_ERROR * np.abs(pixels - black).sum(-1)
        pixels = (pixels - black) @ np.linalg.inv(to_yuv).T
    channels = [*np.moveaxis(pixels, 2, 0), *planes[3:], np.full((rows, columns), 255.0)]

    def subsampled(full: Sequence[Array]) -> Array:
        shapes = _plane_shapes(target, (rows, columns))
        blocks = (each.reshape(h, rows // h, w, columns // w) for each, (h, w) in zip(full, shapes, strict=False))
        return _packed([block.mean((1, 3)) for block in blocks], target)

    return subsampled(channels), subsampled([error] * 4)
