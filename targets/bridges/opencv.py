"""OpenCV's image operations. Option: `threads`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array
from kernelproof.targets.bridges import extra, installed_by, only
from kernelproof.targets.options import option
from kernelproof.targets.python import kernel

with installed_by(extra("opencv")):
    import cv2

cv2.setNumThreads(int(option("threads", "1")))
DETAILS = {"version": cv2.__version__}
DTYPES = ["uint8", "int8", "uint16", "int16", "float32"]
DEPTHS: dict[str, int] = {"uint8": cv2.CV_8U, "int16": cv2.CV_16S, "float32": cv2.CV_32F}
BORDERS = {"replicate": cv2.BORDER_REPLICATE, "constant": cv2.BORDER_CONSTANT, "undefined": cv2.BORDER_DEFAULT}
CODES = {"RGB888": "RGB", "RGBA8888": "RGBA", "YUYV422": "YUY2", "UYVY422": "UYVY", "NV12": "NV12", "NV21": "NV21"}
ORDERS: dict[str, Any] = {"x": {"dx": 1, "dy": 0}, "y": {"dx": 0, "dy": 1}}
Kernel = Callable[..., Any]


def _planes(function: Kernel, out: Array, *tensors: Array) -> None:
    """`function` takes a plane of each tensor and of `out`. Where rows are dense, OpenCV writes in place."""
    only(out.size and all(each.size for each in tensors), "OpenCV takes no empty image")
    only(all(each.shape[:-2] == out.shape[:-2] for each in tensors), "OpenCV does not broadcast")
    out, *matrices = (np.atleast_2d(each) for each in (out, *tensors))
    for index in np.ndindex(out.shape[:-2]):
        plane = out[index]
        if (result := function(*(each[index] for each in matrices), plane)) is not plane:
            plane[...] = result


def _alike(function: Kernel) -> Kernel:
    def on_pairs(a: Array, b: Array, *, out: Array) -> None:
        only(a.shape == b.shape and a.dtype == b.dtype, "OpenCV does not broadcast")
        _planes(function, out, a, b)

    return on_pairs


def _saturating(function: Kernel) -> Kernel:
    def on_pairs(a: Array, b: Array, *, overflow: str, out: Array) -> None:
        only(overflow == "saturate" or a.dtype.kind == "f", "OpenCV saturates")
        _alike(function)(a, b, out=out)

    return on_pairs


def _magnitude(dx: Array, dy: Array, *, out: Array) -> None:
    only(dx.dtype == np.float32, "a magnitude is of floats")
    _alike(cv2.magnitude)(dx, dy, out=out)


def _depth(out: Array) -> int:
    only(out.dtype.name in DEPTHS, "no filter gives this dtype")
    return DEPTHS[out.dtype.name]


def _filter(function: Kernel, x: Array, out: Array, border: str, constant: float) -> None:
    only(border != "constant" or constant == 0, "a filter's constant border is 0")
    _planes(lambda plane, dst: function(plane, dst=dst, borderType=BORDERS[border]), out, x)


def _filter2d(x: Array, kernel: Array, *, border: str, constant: float, dtype: Any, out: Array) -> None:
    only(out.itemsize >= x.itemsize, "a filter does not narrow its pixels")
    _filter(lambda plane, **how: cv2.filter2D(plane, _depth(out), kernel, **how), x, out, border, constant)


def _box_filter(x: Array, *, size: Any, border: str, constant: float, out: Array) -> None:
    _filter(lambda plane, **how: cv2.blur(plane, size[::-1], **how), x, out, border, constant)


def _gaussian_filter(x: Array, *, size: Any, border: str, constant: float, out: Array) -> None:
    only(max(size) <= 5, "larger kernels are not binomial")
    _filter(lambda plane, **how: cv2.GaussianBlur(plane, size[::-1], 0, **how), x, out, border, constant)


def _sobel(x: Array, *, axis: str, size: int, border: str, constant: float, dtype: Any, out: Array) -> None:
    _filter(partial(cv2.Sobel, ddepth=_depth(out), **ORDERS[axis], ksize=size), x, out, border, constant)


def _scharr(x: Array, *, axis: str, border: str, constant: float, dtype: Any, out: Array) -> None:
    _filter(partial(cv2.Scharr, ddepth=_depth(out), **ORDERS[axis]), x, out, border, constant)


def _median_filter(x: Array, *, size: Any, border: str, out: Array) -> None:
    only(border != "constant" and size[0] == size[1], "a median's window is square, and its border replicated")
    only(x.dtype == np.uint8 or size[0] <= 5, "larger windows are for bytes")
    _planes(lambda plane, dst: cv2.medianBlur(plane, size[0], dst), out, x)


def _morphology(function: Kernel) -> Kernel:
    def on_planes(x: Array, *, size: Any, border: str, constant: float, out: Array) -> None:
        how = {"borderType": BORDERS[border], "borderValue": constant}
        _planes(lambda plane, dst: function(plane, np.ones(size, np.uint8), dst, **how), out, x)

    return on_planes


def _threshold(x: Array, *, level: int, true_value: int, false_value: int, out: Array) -> None:
    only(0 in (true_value, false_value) and x.dtype == out.dtype, "one of a threshold's values is 0")
    kind = cv2.THRESH_BINARY_INV if false_value else cv2.THRESH_BINARY
    _planes(lambda plane, dst: cv2.threshold(plane, level, false_value or true_value, kind, dst)[1], out, x)


def _table_lookup(x: Array, table: Array, *, out: Array) -> None:
    only(x.dtype == np.uint8, "a table is for bytes")
    _planes(lambda plane, dst: cv2.LUT(plane, table, dst), out, x)


def _histogram(x: Array, *, bins: int, start: int, stop: int, out: Array) -> None:
    only(x.size and x.ndim <= 2, "a histogram is of one plane")
    out[...] = cv2.calcHist([np.atleast_2d(x)], [0], None, [bins], [start, stop]).ravel()


def _equalize_histogram(x: Array, *, out: Array) -> None:
    only(x.ndim <= 2, "a histogram is of one plane")
    _planes(cv2.equalizeHist, out, x)


def _integral_image(x: Array, *, out: Array) -> None:
    _planes(lambda plane, dst: cv2.integral(plane)[1:, 1:], out, x)


def _channel_extract(x: Array, *, format: str, channel: int, out: Array) -> None:
    only(format.startswith("RGB") and x.size, "only interleaved colours are channels")
    cv2.extractChannel(x, channel, out)


def _channel_combine(planes: list[Array], *, format: str) -> Any:
    only(format.startswith("RGB") and planes[0].size, "only interleaved colours are channels")
    return cv2.merge(planes)


def _color_convert(x: Array, *, source: str, target: str, standard: str, limited: bool) -> Any:
    ours, theirs = (CODES.get(each, "GRAY") for each in (source, target))
    name = f"{ours}2{theirs}"
    if {ours, theirs} - {"RGB", "RGBA"}:
        only(standard == "bt601" and limited == ("GRAY" not in (ours, theirs)), "YUV is BT.601, in the limited range")
        name = f"YUV2{theirs}_{ours}" if ours not in ("RGB", "RGBA", "GRAY") else name
        name = f"{ours}2YUV_{theirs}" if theirs not in ("RGB", "RGBA", "GRAY") else name
    only(x.size and hasattr(cv2, f"COLOR_{name}"), "OpenCV has no such conversion")
    return cv2.cvtColor(x, getattr(cv2, f"COLOR_{name}"))


def _resize(x: Array, *, size: Any, mode: str, coordinates: str, rounding: str, layout: str, out: Array) -> None:
    nearest = {("asymmetric", "floor"): cv2.INTER_NEAREST, ("half_pixel", "half_up"): cv2.INTER_NEAREST_EXACT}
    blends = {("bilinear", "half_pixel"): cv2.INTER_LINEAR, ("area", "half_pixel"): cv2.INTER_AREA}
    method = nearest.get((coordinates, rounding)) if mode == "nearest" else blends.get((mode, coordinates))
    only(method is not None, "OpenCV has no such coordinates")
    growth = np.subtract(size, x.shape[2:] if layout == "NCHW" else x.shape[1:3])
    only(mode != "area" or growth.min() >= 0 or growth.max() <= 0, "if one axis grows, `INTER_AREA` averages neither")
    if layout == "NCHW":
        return _planes(lambda plane, dst: cv2.resize(plane, size[::-1], dst, interpolation=method), out, x)
    only(x.size and out.size and x.shape[3] <= 4, "an image has up to four channels")
    for image, result in zip(x, out, strict=True):
        result[...] = cv2.resize(image, size[::-1], interpolation=method).reshape(result.shape)
    return None


def _sampling(mode: str, rounding: str, border: str, constant: float) -> tuple[int, int, float]:
    only(mode == "bilinear", "OpenCV takes a coordinate's halves to even")
    return cv2.INTER_LINEAR, BORDERS[border], constant


def _warp(function: Kernel) -> Kernel:
    def on_planes(
        x: Array, *, matrix: Any, size: Any, mode: str, rounding: str, border: str, constant: float, out: Array
    ) -> None:
        method, *how = _sampling(mode, rounding, border, constant)
        rows, flags = np.reshape(matrix, (-1, 3)), method | cv2.WARP_INVERSE_MAP
        _planes(lambda plane, dst: function(plane, rows, dst.shape[::-1], dst, flags, *how), out, x)

    return on_planes


def _remap(
    x: Array, columns: Array, rows: Array, *, mode: str, rounding: str, border: str, constant: float, out: Array
) -> None:
    method, *how = _sampling(mode, rounding, border, constant)
    only(columns.dtype == rows.dtype == np.float32, "maps are float32")
    _planes(lambda plane, dst: cv2.remap(plane, columns, rows, method, dst, *how), out, x)


_KERNELS: dict[str, Kernel] = {
    "add": _saturating(cv2.add),
    "sub": _saturating(cv2.subtract),
    "mul": _saturating(cv2.multiply),
    "absolute_difference": _saturating(cv2.absdiff),
    "maximum": _alike(cv2.max),
    "minimum": _alike(cv2.min),
    "bitwise_and": _alike(cv2.bitwise_and),
    "bitwise_or": _alike(cv2.bitwise_or),
    "bitwise_xor": _alike(cv2.bitwise_xor),
    "bitwise_not": lambda x, *, out: _planes(cv2.bitwise_not, out, x),
    "magnitude": _magnitude,
    "dilate": _morphology(cv2.dilate),
    "erode": _morphology(cv2.erode),
    "warp_affine": _warp(cv2.warpAffine),
    "warp_perspective": _warp(cv2.warpPerspective),
    "filter2d": _filter2d,
    "box_filter": _box_filter,
    "gaussian_filter": _gaussian_filter,
    "sobel": _sobel,
    "scharr": _scharr,
    "median_filter": _median_filter,
    "threshold": _threshold,
    "table_lookup": _table_lookup,
    "histogram": _histogram,
    "equalize_histogram": _equalize_histogram,
    "integral_image": _integral_image,
    "channel_extract": _channel_extract,
    "channel_combine": _channel_combine,
    "color_convert": _color_convert,
    "resize": _resize,
    "remap": _remap,
}
__all__ = [*_KERNELS]
# OpenCV would work on a copy of any tensor whose rows are not dense.
globals().update({name: kernel(strides="rows")(each) for name, each in _KERNELS.items()})
