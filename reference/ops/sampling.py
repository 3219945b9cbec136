"""Images read at other coordinates. Pixel centres are at whole coordinates.

Outside the image, `border` gives the nearest pixel (`replicate`), a `constant`, or a free output (`undefined`).
`rounding` takes a coordinate to the nearest pixel: `half_down` is ONNX's `round_prefer_floor`, `half_up` its
`round_prefer_ceil`, and PyTorch's `nearest` is `floor` with asymmetric coordinates.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from kernelproof.core.dtypes import DTYPES, INTEGER, QUANTIZED, Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.arithmetic import FLOAT32
from kernelproof.reference.algebra.ball import Ball, is_power_of_two
from kernelproof.reference.algebra.expected import Either
from kernelproof.reference.algebra.primitives import isfinite, isnan, where
from kernelproof.reference.algebra.window import Layout, Pair, channels_first, image_parts, image_shape, in_layout
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.shapes import Specs, require_held, require_values

Border = Literal["replicate", "constant", "undefined"]
Mode = Literal["nearest", "bilinear"]
Rounding = Literal["half_down", "half_up", "floor", "ceil"]

# What is added to a coordinate, and how it is then made whole.
_NEAREST = {"half_down": (-0.5, np.ceil), "half_up": (0.5, np.floor), "floor": (0, np.floor), "ceil": (0, np.ceil)}
PIXELS = ("float32", "float16", "uint8", "int16")
COORDINATE_STEPS = 4  # roundings in float32, whatever the pixels' type: a scale, a product and two sums
FIXED_ONE = 1024  # 1 in LiteRT's fixed-point coordinates
BLEND_STEPS = 8  # two weights and three linear interpolations, each at the size of the pixels


class Coordinate(NamedTuple):
    value: Array
    slack: Any = 0.0  # how far a kernel's own may be

    @classmethod
    def summed(cls, *terms: Any) -> "Coordinate":
        """Terms with few bits add without rounding."""
        size = sum(map(np.abs, terms))
        exact = np.logical_and.reduce(np.broadcast_arrays(size < 2**14, *(term * 256 % 1 == 0 for term in terms)))
        return cls(np.asarray(sum(terms)), np.where(exact, 0, COORDINATE_STEPS * FLOAT32.eps * size))


def require_pixels(image: Shape, dtype: str, constant: float) -> None:
    """What `pixels_at` needs."""
    require(len(image) >= 2 and min(image[-2:]) > 0, "the image needs rows and columns")
    if dtype in INTEGER:
        require_held(constant, DTYPES["uint8"])


def pixels_at(x: Ball, rows: Array, columns: Array, border: Border, constant: float) -> Ball:
    """At whole coordinates on the last two axes."""
    height, width = x.shape[-2:]
    outside = (rows < 0) | (rows >= height) | (columns < 0) | (columns >= width)
    places = (rows.clip(0, height - 1) * width + columns.clip(0, width - 1)).astype(np.intp)
    taken = x.rearranged(lambda image: image.reshape(*image.shape[:-2], height * width).take(places, -1))
    if border == "constant":
        return where(outside, constant, taken)
    return taken.free_where(outside) if border == "undefined" else taken


def _clamped(place: Array, length: int, border: Border) -> Array:
    """PyTorch and IPP clamp the coordinate and not the pixels, so at an edge they blend the last two."""
    last = length - 2
    return np.floor(np.where(place == last + 1, last, place) if border == "constant" else place.clip(0, last))


def _blending_error(x: Ball, down: Array, across: Array, border: Border, constant: float) -> Array:
    """Kernels order the interpolations in many ways, so all have one bound, at the size of the pixels."""
    working = x.arithmetic.working
    error: Any = 0
    usual = np.floor(down), np.floor(across)
    instead = _clamped(down, x.shape[-2], border), _clamped(across, x.shape[-1], border)
    for below, beside in product((0, 1), repeat=2):
        pixels = (pixels_at(x, top + below, left + beside, border, constant) for top, left in (usual, instead))
        # A kernel may skip a pixel without weight, or multiply it by 0.
        size = np.maximum(*(np.abs(each.as_real().value) for each in pixels))
        own = BLEND_STEPS / 2 * (working.eps * size + working.tiny * (size != 0))
        error = error + np.where(size <= working.largest / 2, own, np.inf)
    return np.asarray(error)


def _blended(x: Ball, down: Array, across: Array, border: Border, constant: float) -> Ball:
    value: Any = 0
    error = _blending_error(x, down, across, border, constant)
    for below, beside in product((0, 1), repeat=2):
        row, column = np.floor(down) + below, np.floor(across) + beside
        weight = (1 - np.abs(down - row)) * (1 - np.abs(across - column))
        pixel = pixels_at(x, row, column, border, constant).as_real().rounded()
        value = value + weight * np.where(isfinite(pixel), pixel.value, 0)
        error = error + np.where(weight > 0, weight * pixel.error, 0)
    return Ball(value, error, x.arithmetic, pending=True)


def _blended_on_grid(x: Ball, down: Array, across: Array, border: Border, constant: float) -> Ball:
    """The same for a column of rows and a row of columns, which can be blended one axis at a time."""
    height, width = x.shape[-2:]
    framed = pixels_at(x, np.arange(-1, height + 1)[:, None], np.arange(-1, width + 1), border, constant)
    framed = framed.as_real().rounded()

    def blend(image: Array, is_error: bool = False) -> Array:
        for axis, places in ((-1, across), (-2, down[:, 0])):
            first = np.floor(places)
            weight = (places - first).reshape(-1, *[1] * (-1 - axis))
            near, far = (image.take(first.astype(np.intp) + step, axis, mode="clip") for step in (1, 2))
            near *= 1 - weight
            far *= weight
            near += np.where(weight > 0, far, 0) if is_error else far
            image = near
        return image

    def runs(places: Array, length: int) -> tuple[Array, Array]:
        """One of each run of places that have the same pixels, and which run each place is in."""
        starts = (np.diff([np.floor(places), _clamped(places, length, border)], prepend=np.nan) != 0).any(0)
        return places[starts], starts.cumsum() - 1

    (rows, row_runs), (columns, column_runs) = runs(down[:, 0], height), runs(across, width)
    error = _blending_error(x, rows[:, None], columns, border, constant).take(column_runs, -1).take(row_runs, -2)
    if not framed.is_exact:
        error += blend(np.broadcast_to(framed.error, framed.shape), is_error=True)
    return Ball(blend(np.where(isfinite(framed), framed.value, 0)), error, x.arithmetic, pending=True)


def sampled(
    x: Ball, rows: Coordinate, columns: Coordinate, mode: str, rounding: Rounding, border: Border, constant: float
) -> Ball | Either:
    def nearest(down: Array, across: Array) -> Ball:
        shift, whole = _NEAREST[rounding]
        return pixels_at(x, whole(down + shift), whole(across + shift), border, constant)

    is_grid = rows.value.shape[1:] == (1,) and columns.value.ndim == 1
    blended = partial(_blended_on_grid if is_grid else _blended, x, border=border, constant=constant)
    at: Callable[[Array, Array], Ball] = nearest if mode == "nearest" else blended
    centre = at(rows.value, columns.value)
    if not (np.any(rows.slack) or np.any(columns.slack)):
        return centre
    sides = product((-1, 1), repeat=2)
    corners = (at(rows.value + a * rows.slack, columns.value + b * columns.slack) for a, b in sides)
    lost = np.maximum(rows.slack, columns.slack) >= 0.5  # it may then be at a pixel between the corners
    if mode == "nearest":
        return Either(centre.free_where(lost) if lost.any() else centre, *corners)
    error = np.asarray(centre.error)
    for corner in corners:
        np.maximum(error, abs(corner.value - centre.value) + corner.error, out=error)
    y = centre.result(centre.value, error)
    return y.free_where(lost) if lost.any() else y


def _source(length: int, size: int, coordinates: str, fixed_point: bool) -> Coordinate:
    place = np.arange(size, dtype=np.float64)
    if coordinates == "align_corners":
        scale, shift = (length - 1) / max(size - 1, 1), 0.0
    else:
        scale, shift = length / size, 0.0 if coordinates == "asymmetric" else 0.5
    if coordinates == "pytorch_half_pixel" and size == 1:
        return Coordinate(place)
    if fixed_point:
        units = math.floor(scale * FIXED_ONE + 0.5)
        return Coordinate((place * units + math.floor(shift * units)) / FIXED_ONE - shift)
    slack = 0 if is_power_of_two(scale) or scale == 0 else COORDINATE_STEPS * FLOAT32.eps * (place + shift) * scale
    return Coordinate((place + shift) * scale - shift, slack + FLOAT32.eps * shift * np.any(slack))


def _averaged(x: Ball, size: Pair) -> Ball:
    """No plain product, since the weights come from float32 coordinates, and a kernel skips those that are 0."""

    def overlaps(length: int, size: int, slack: float) -> Array:
        edges, pixel = np.arange(size + 1)[:, None] * length / size, np.arange(length)
        reach = np.minimum(edges[1:], pixel + 1) - np.maximum(edges[:-1], pixel) + slack * edges[1:]
        return np.asarray(reach.clip(0) * size / length)

    def mean(image: Any, slack: float = 0) -> Array:
        return np.asarray(overlaps(x.shape[-2], size[0], slack) @ image @ overlaps(x.shape[-1], size[1], slack).T)

    slack, working = 2 * COORDINATE_STEPS * FLOAT32.eps, x.arithmetic.working
    taps = (x.shape[-2] // size[0] + 2) * (x.shape[-1] // size[1] + 2)
    most = mean(x.magnitude, slack)
    error = most - mean(x.magnitude) + (taps + BLEND_STEPS) * (working.eps * most + np.minimum(most, working.tiny))
    doubt = ~np.isfinite(x.value + x.error) | (x.magnitude * taps > working.largest)
    error += mean(np.where(doubt, 0, x.error), slack)
    return x.result(mean(np.where(doubt, 0, x.value)), error).free_where(mean(doubt, slack) > 0)


def _resize_shape(x: Shape, size: Pair, mode: str, constant: float, layout: Layout, specs: Specs) -> Shape:
    batch, channels, image = image_parts(x, layout)
    require_pixels(image, specs["x"].dtype, 0 if mode == "area" else constant)
    require(min(size) > 0, "the size is positive")
    return image_shape(batch, channels, size, layout)


@operation((*PIXELS, "bfloat16", *QUANTIZED), infer=_resize_shape)
def resize(
    x: Ball,
    *,
    size: Pair,
    mode: Literal["nearest", "bilinear", "area"] = "bilinear",
    coordinates: Literal["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"] = "half_pixel",
    rounding: Rounding = "half_down",
    border: Border = "replicate",
    constant: float = 0.0,
    layout: Layout = "NCHW",
) -> Ball | Either:
    """A batch of images, brought to `size`. `area` weighs each pixel by how much of it an output pixel covers.

    `half_pixel` is Compute Library's `CENTER` and `asymmetric` its `TOP_LEFT`. `pytorch_half_pixel` differs only in
    reading coordinate 0 for a size of 1.

    Bound: that of the blend, and the change in it across a float32 coordinate's error. Where that error spans a pixel
    boundary, `nearest` may take either pixel; from half a pixel on, the element is free. With `narrow_intermediates`,
    a bilinear resize of integers may instead round its scale to 10 fractional bits.
    Known as: NEScale | Resize | Resize
    """
    narrow = (
        mode == "bilinear" and x.arithmetic.declared.narrow_intermediates and (x.is_integer or x.source is not None)
    )
    x = channels_first(x, layout).rounded()

    def read(fixed_point: bool) -> Any:
        rows, columns = (_source(*pair, coordinates, fixed_point) for pair in zip(x.shape[2:], size, strict=True))
        rows = Coordinate(rows.value[:, None], np.reshape(rows.slack, (-1, 1)))
        return sampled(x, rows, columns, mode, rounding, border, constant)

    y = _averaged(x.as_real(), size) if mode == "area" else Either(read(False), read(True)) if narrow else read(False)
    return Either(*(in_layout(each, layout) for each in (y if isinstance(y, Either) else [y])))


def _projected(x: Ball, size: Pair | None, row: tuple[float, ...]) -> Coordinate:
    down, across = np.indices(size or x.shape[-2:], np.float64)
    return Coordinate.summed(row[0] * across, row[1] * down, row[2])


def _warp_shape(x: Shape, matrix: tuple[float, ...], size: Pair | None, constant: float, specs: Specs) -> Shape:
    require_pixels(x, specs["x"].dtype, constant)
    require(all(map(math.isfinite, matrix)), "the matrix must be finite")
    rows, columns = size or x[-2:]
    require(min(rows, columns) > 0, "the size is positive")
    if divisor := matrix[6:]:  # which is linear, and so least at a corner
        for row, column in product((0, rows - 1), (0, columns - 1)):
            terms = divisor[0] * column, divisor[1] * row, divisor[2]
            slack = COORDINATE_STEPS * FLOAT32.eps * sum(map(abs, terms))
            require(sum(terms) > 1024 * slack, "the divisor must stay positive")
    return (*x[:-2], rows, columns)


@operation(PIXELS, infer=_warp_shape)
def warp_affine(
    x: Ball,
    *,
    matrix: tuple[float, float, float, float, float, float],
    size: Pair | None = None,
    mode: Mode = "bilinear",
    rounding: Rounding = "half_up",
    border: Border = "constant",
    constant: float = 0.0,
) -> Ball | Either:
    """Each plane of the last two axes, read at `matrix @ (column, row, 1)`. By default the size stays.

    The two rows of `matrix` take an output pixel to the input's column and row, as with OpenCV's `WARP_INVERSE_MAP`.

    Bound: as for `resize`.
    Known as: NEWarpAffine (removed in 21.05) | - | -
    """
    return sampled(
        x, _projected(x, size, matrix[3:]), _projected(x, size, matrix[:3]), mode, rounding, border, constant
    )


@operation(PIXELS, infer=_warp_shape)
def warp_perspective(
    x: Ball,
    *,
    matrix: tuple[float, float, float, float, float, float, float, float, float],
    size: Pair | None = None,
    mode: Mode = "bilinear",
    rounding: Rounding = "half_up",
    border: Border = "constant",
    constant: float = 0.0,
) -> Ball | Either:
    """As `warp_affine`, with a third row of `matrix` that both coordinates are divided by. It must stay positive.

    Bound: as for `resize`, with the error of the division.
    Known as: NEWarpPerspective (removed in 21.05) | - | -
    """
    across, down, depth = (_projected(x, size, matrix[start : start + 3]) for start in (0, 3, 6))

    def divided(each: Coordinate) -> Coordinate:
        quotient = each.value / depth.value
        inherited = (each.slack + np.abs(quotient) * depth.slack) / (depth.value - depth.slack)
        return Coordinate(quotient, inherited + COORDINATE_STEPS * FLOAT32.eps * np.abs(quotient))

    return sampled(x, divided(down), divided(across), mode, rounding, border, constant)


def _map_sizes(size: Shape) -> dict[str, Shape]:
    return {"columns": size, "rows": size}


def _map(axis: int) -> Given:
    """Eighths of a pixel, so that some lie on a boundary, from a pixel before the image to one after it."""
    return Given(("float32",), lambda u, x: np.floor(u * (x[axis] + 1) * 8) / 8 - 1)


def _remap_shape(x: Shape, columns: Shape, rows: Shape, constant: float, specs: Specs) -> Shape:
    require_pixels(x, specs["x"].dtype, constant)
    require(len(rows) == 2 and rows == columns, "the maps are two matrices of one shape")
    return (*x[:-2], *rows)


@operation(PIXELS, sizes=_map_sizes, given={"columns": _map(-1), "rows": _map(-2)}, infer=_remap_shape)
def remap(
    x: Ball,
    columns: Ball,
    rows: Ball,
    *,
    mode: Mode = "bilinear",
    rounding: Rounding = "half_up",
    border: Border = "constant",
    constant: float = 0.0,
) -> Ball | Either:
    """Each plane of the last two axes, read at the coordinates in two maps of the output's size.

    Bound: that of the blend.
    Known as: NERemap (removed in 22.02) | - | GridSample
    """
    require_values(not (isnan(rows) | isnan(columns)).any(), "a coordinate is NaN")
    return sampled(x, Coordinate(rows.value), Coordinate(columns.value), mode, rounding, border, constant)
