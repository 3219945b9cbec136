"""Pooling and resizing: images.cl."""

from collections.abc import Iterator

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bundled.opencl_kernels.launching import Tensor, check, each_element, vector

__all__ = ["adaptive_avg_pool2d", "avg_pool2d", "max_pool2d", "resize"]

# In the order of the enums of images.cl.
MODES = ["half_down", "half_up", "floor", "ceil", "bilinear", "area"]
COORDINATES = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


def places(
    image: Shape, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape = (1, 1), ceil_mode: bool = False
) -> Iterator[int]:
    """How many a window has, down and across."""
    check(min(*kernel, *stride, *dilation) > 0 and min(padding) >= 0, "window sizes must be positive")
    for size, taps, step, before, after, gap in zip(
        image, kernel, stride, padding[::2], padding[1::2], dilation, strict=True
    ):
        last, rest = divmod(before + size + after - (taps - 1) * gap - 1, step)
        check(last >= 0, "the kernel is larger than the padded input")
        yield last + 1 + (ceil_mode and rest > 0 and (last + 1) * step < before + size)


def _pool(
    x: Tensor, out: Tensor, layout: str, window: tuple[Shape, Shape, Shape], ceil_mode: bool, *flags: bool
) -> None:
    x, out, (kernel, _, padding) = x.nchw(layout), out.nchw(layout), window
    touches = all(x.shape[2:]) and all(amount < kernel[side // 2] for side, amount in enumerate(padding))
    check(touches, "every window must hold part of the input")
    out.expect(*x.shape[:2], *places(x.shape[2:], *window, ceil_mode=ceil_mode))
    each_element("pool", out.size, x, out, *map(vector, window), *flags)


def max_pool2d(
    x: Tensor, *, kernel: Shape, stride: Shape, padding: Shape, ceil_mode: bool, layout: str, out: Tensor
) -> None:
    _pool(x, out, layout, (kernel, stride, padding), ceil_mode, False, False)


def avg_pool2d(
    x: Tensor,
    *,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    out: Tensor,
) -> None:
    _pool(x, out, layout, (kernel, stride, padding), ceil_mode, True, count_include_pad)


def _resized(x: Tensor, out: Tensor, size: Shape, layout: str) -> tuple[Tensor, Tensor]:
    x, out = x.nchw(layout), out.nchw(layout)
    check(min(*x.shape[2:], *size) > 0, "the input and the output need a pixel")
    out.expect(*x.shape[:2], *size)
    return x, out


def adaptive_avg_pool2d(x: Tensor, *, output_size: Shape, layout: str, out: Tensor) -> None:
    no_window = vector((0, 0)), vector((0, 0)), vector((0, 0, 0, 0))
    each_element("pool", out.size, *_resized(x, out, output_size, layout), *no_window, True, False)


def resize(
    x: Tensor,
    *,
    size: Shape,
    mode: str,
    coordinates: str,
    rounding: str,
    border: str,
    constant: float,
    layout: str,
    out: Tensor,
) -> None:
    if mode != "area":
        x.scalar(constant)
    codes = MODES.index(rounding if mode == "nearest" else mode), COORDINATES.index(coordinates)
    tensors = _resized(x, out, size, layout)
    each_element("resize", out.size, *tensors, *codes, border == "constant", float(constant), real=True)
