"""Convolution, and the steps that libraries build it from."""

from math import prod
from operator import add
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, bilinear, summed_by
from kernelproof.reference.algebra.functions import sqrt
from kernelproof.reference.algebra.primitives import accumulated_in_memory, exact_where, isfinite, padded
from kernelproof.reference.algebra.window import (
    Faces,
    Layout,
    Pair,
    Sides,
    Triple,
    Window,
    along,
    channel_axis,
    channels_first,
    convolution,
    image_parts,
    image_shape,
    image_sizes,
    in_layout,
    spatial_axes,
)
from kernelproof.reference.operation import Extra, Given, operation
from kernelproof.reference.ops.activation import Activation, Arguments, activated, require_fusable
from kernelproof.reference.ops.elementwise import REAL
from kernelproof.reference.shapes import Specs, axis_of, require_scales_along

Patches = Literal["columns", "rows"]
TRANSFORM_GAIN = 256  # not a worst case: Winograd's F(4, 3) is seen to reach 16, and larger tiles about 70


def _sizes(
    image: Shape,
    kernel: Shape,
    channels: int,
    filters: int,
    groups: int,
    layout: Layout,
    batch: int = 1,
    biased: bool = False,
) -> dict[str, Shape]:
    """`channels` and `filters` are counted within one group."""
    shapes = {
        "x": image_shape(batch, groups * channels, image, layout),
        "w": image_shape(groups * filters, channels, kernel, layout),
    }
    return {**shapes, "bias": (groups * filters,)} if biased else shapes


def _rows(x: Shape, w: Shape) -> dict[str, Shape]:
    return {"x": tuple(range(1, len(x))), "w": tuple(range(1, len(w)))}


def _shape(
    x: Shape,
    w: Shape,
    bias: Shape | None,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    groups: int,
    layout: Layout,
    activation: Activation,
    activation_args: Arguments,
    dtype: DType,
) -> Shape:
    batch, channels, image = image_parts(x, layout, len(stride))
    filters, depth, kernel = image_parts(w, layout, len(stride))
    require(groups > 0 and filters % groups == 0, "groups must divide the filters")
    require(channels == depth * groups, "the input's channels must be the filters' times groups")
    require(bias in (None, (filters,)), "the bias needs one element for each filter")
    require_fusable(activation, activation_args, dtype)
    return image_shape(batch, filters, Window(kernel, stride, padding, dilation).places(image), layout)


_convolution = operation(REAL, sizes=_sizes, rows=_rows, weight="w", bias="bias", infer=_shape)


def _biased(y: Ball, bias: Ball | None) -> Ball:
    return y if bias is None else y + along(bias, 1, y.ndim)


def _transformed(y: Ball, x: Ball, w: Ball, kernel: Shape, stride: Shape, summed: Shape) -> Ball:
    """Transforms mix pixels, and filters, before they multiply, so an output's error goes with the largest of all."""
    arithmetic = x.arithmetic
    if not arithmetic.declared.transforms or x.source is not None or max(stride) > 1 or prod(kernel) == 1:
        return y
    norm = np.abs(x.value).max(initial=0) * np.abs(w.value).sum(summed).max(initial=0)
    reach = TRANSFORM_GAIN * norm
    coarsest = arithmetic.products or arithmetic.working
    return y.widened(coarsest.eps * reach + min(reach, coarsest.tiny)).free_where(not reach <= coarsest.largest)


def _correlated(
    x: Ball, w: Ball, bias: Ball | None, stride: Shape, padding: Shape, dilation: Shape, groups: int, layout: Layout
) -> Ball:
    x, w = channels_first(x, layout), channels_first(w, layout)
    window = Window(w.shape[2:], stride, padding, dilation)
    y, over_padding = convolution(x, w, window, groups)
    y = _transformed(_biased(y, bias), x, w, window.kernel, window.stride, tuple(range(1, w.ndim)))
    if np.any(over_padding):  # a kernel may multiply by the padding, or skip it
        y = y.free_where(over_padding)
    return in_layout(y, layout)


@_convolution
def conv1d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: tuple[int] = (1,),
    padding: Pair = (0, 0),
    dilation: tuple[int] = (1,),
    groups: int = 1,
    layout: Layout = "NCHW",
    activation: Activation = "none",
    activation_args: Arguments = (),
) -> Ball:
    """`conv2d` along one axis. `NCHW` puts the channels before it, and `NHWC` after it.

    Bound: as for `conv2d`.
    Known as: - | - | Conv
    """
    y = _correlated(x, w, bias, stride, padding, dilation, groups, layout)
    return activated(y, activation, activation_args)


@_convolution
def conv2d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
    layout: Layout = "NCHW",
    activation: Extra[Activation] = "none",
    activation_args: Extra[Arguments] = (),
) -> Ball:
    """Cross-correlation over zero padding (top, bottom, left, right). `w` is OIHW, or OHWI with NHWC. The operation
    named by `activation` follows; `activation_args` holds the limits of `clip`, or the slope of `leaky_relu`.
    Quantized forms take `relu` and `clip` only.

    Bound: a sum of products, and then the activation's. Free where a non-finite weight lies over padding.
    Known as: NEConvolutionLayer | Convolution2d | Conv
    """
    y = _correlated(x, w, bias, stride, padding, dilation, groups, layout)
    return activated(y, activation, activation_args)


@_convolution
def conv3d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: Triple = (1, 1, 1),
    padding: Faces = (0, 0, 0, 0, 0, 0),
    dilation: Triple = (1, 1, 1),
    groups: int = 1,
    layout: Layout = "NCHW",
    activation: Activation = "none",
    activation_args: Arguments = (),
) -> Ball:
    """`conv2d` with a depth axis before the height, whose padding comes first. `w` is OIDHW, or ODHWI with NHWC.

    Bound: as for `conv2d`.
    Known as: NEConv3D | Convolution3d | Conv
    """
    y = _correlated(x, w, bias, stride, padding, dilation, groups, layout)
    return activated(y, activation, activation_args)


def _depthwise_sizes(
    image: Pair, kernel: Pair, channels: int, layout: Layout, multiplier: int = 1, batch: int = 1, biased: bool = False
) -> dict[str, Shape]:
    shapes = _sizes(image, kernel, 1, multiplier, channels, layout, batch, biased)
    return {**shapes, "w": (1, *kernel, channels * multiplier)} if layout == "NHWC" else shapes


def _planes(layout: Layout) -> dict[str, Shape]:
    return dict.fromkeys(("x", "w"), spatial_axes(layout, 4))


def _depthwise_shape(
    x: Shape,
    w: Shape,
    bias: Shape | None,
    stride: Pair,
    padding: Sides,
    dilation: Pair,
    layout: Layout,
    activation: Activation,
    activation_args: Arguments,
    dtype: DType,
    specs: Specs,
) -> Shape:
    require_scales_along(specs["w"], 3 if layout == "NHWC" else 0)
    _, channels, _ = image_parts(x, layout)
    if layout == "NHWC":
        depth, filters, kernel = image_parts(w, layout)
        w = (filters, *kernel, depth)
    return _shape(x, w, bias, stride, padding, dilation, channels, layout, activation, activation_args, dtype)


@operation(REAL, sizes=_depthwise_sizes, rows=_planes, weight="w", bias="bias", infer=_depthwise_shape)
def depthwise_conv2d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilation: Pair = (1, 1),
    layout: Layout = "NCHW",
    activation: Activation = "none",
    activation_args: Arguments = (),
) -> Ball:
    """`conv2d` with a group for each channel. `w` is O1HW or, with NHWC, 1HWO, as in LiteRT and Arm NN. O is the
    channels times the depth multiplier, and a channel's filters are adjacent.

    Bound: as for `conv2d`.
    Known as: NEDepthwiseConvolutionLayer | DepthwiseConvolution2d | Conv
    """
    w = w.swapaxes(0, 3) if layout == "NHWC" else w
    y = _correlated(x, w, bias, stride, padding, dilation, x.shape[channel_axis(layout)], layout)
    return activated(y, activation, activation_args)


def _transposed_sizes(
    image: Pair,
    kernel: Pair,
    channels: int,
    filters: int,
    groups: int,
    layout: Layout,
    batch: int = 1,
    biased: bool = False,
) -> dict[str, Shape]:
    shapes = _sizes(image, kernel, channels, filters, groups, layout, batch, biased)
    return shapes if layout == "NHWC" else {**shapes, "w": (groups * channels, filters, *kernel)}


def _transposed_rows(layout: Layout) -> dict[str, Shape]:
    return {"x": (1, 2, 3), "w": (1, 2, 3) if layout == "NHWC" else (0, 2, 3)}


def _overlaps(window: Window, places: Shape, image: Shape) -> Array:
    return window.fold(np.ones((1, 1, *places, *window.kernel)), image)


def _transposed_shape(
    x: Shape,
    w: Shape,
    bias: Shape | None,
    stride: Pair,
    padding: Sides,
    output_padding: Pair,
    dilation: Pair,
    groups: int,
    layout: Layout,
    activation: Activation,
    activation_args: Arguments,
    dtype: DType,
    specs: Specs,
) -> Shape:
    batch, channels, places = image_parts(x, layout)
    outer, inner, kernel = image_parts(w, layout)
    require(groups > 0 and outer % groups == 0, "groups must divide the channels")
    filters, depth = (outer, inner * groups) if layout == "NHWC" else (inner * groups, outer)
    require(channels == depth, "the input's channels must be the filters'")
    require(bias in (None, (filters,)), "the bias needs one element for each filter")
    limits = zip(output_padding, stride, dilation, strict=True)
    require(all(0 <= extra < max(step, gap) for extra, step, gap in limits), "bad output_padding")
    require_scales_along(specs["w"], 0 if layout == "NHWC" else 1)
    require_fusable(activation, activation_args, dtype)
    image = tuple(map(add, Window(kernel, stride, padding, dilation).covered(places), output_padding))
    require(min(*places, *image) > 0, "the input and the output need a pixel")
    return image_shape(batch, filters, image, layout)


@operation(REAL, sizes=_transposed_sizes, rows=_transposed_rows, weight="w", bias="bias", infer=_transposed_shape)
def conv_transpose2d(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    output_padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    groups: int = 1,
    layout: Layout = "NCHW",
    activation: Activation = "none",
    activation_args: Arguments = (),
) -> Ball:
    """Each pixel adds a copy of the filters, scaled by it, to the output. That grows by `output_padding` at the bottom
    and right, and loses `padding`. `w` is IOHW with O counted within a group, as in ONNX and PyTorch, or, with NHWC,
    OHWI with I counted so, as in LiteRT.

    Bound: as for `conv2d`; `narrow_intermediates` may store the sum after each place of the kernel. A filter with a
    non-finite weight is free, since kernels may put zeros between the pixels.
    Known as: NEDeconvolutionLayer | TransposeConvolution2d | ConvTranspose
    """
    x, w = channels_first(x, layout), channels_first(w, layout)
    batch, channels, places = image_parts(x.shape, "NCHW")
    kernel = w.shape[2:]
    w = w.reshape(groups, w.shape[0] // groups, *w.shape[1:])
    w = w if layout == "NCHW" else w.swapaxes(1, 2)
    window, filters = Window(kernel, stride, padding, dilation), groups * w.shape[2]
    image = tuple(map(add, window.covered(places), output_padding))

    def spread(pixels: Array, weights: Array) -> Array:
        pixels = pixels.reshape(batch, groups, 1, channels // groups, prod(places)).swapaxes(-1, -2)
        copies = pixels @ weights.swapaxes(1, 2).reshape(groups, filters // groups, channels // groups, prod(kernel))
        return window.fold(copies.reshape(batch, filters, *places, *kernel), image)

    y = _biased(bilinear(spread, x, w), bias)
    if x.arithmetic.declared.narrow_intermediates:  # a product for each place, and the sum after it
        y = accumulated_in_memory(y, 2 * _overlaps(window, places, image) + 2)
    y = _transformed(y, x, w, kernel, (1, 1), (1, 3, 4))  # with zeros between the pixels, any stride is 1
    y = y.free_where(~isfinite(w).all((1, 3, 4)).reshape(filters, 1, 1))
    return activated(in_layout(y, layout), activation, activation_args)


def _im2col_shape(
    x: Shape,
    kernel: Pair,
    stride: Pair,
    padding: Sides,
    dilation: Pair,
    layout: Layout,
    patches: Patches,
    append_one: bool,
) -> Shape:
    batch, channels, image = image_parts(x, layout)
    count = prod(Window(kernel, stride, padding, dilation).places(image))
    length = channels * prod(kernel) + append_one
    return (batch, count, length) if patches == "rows" else (batch, length, count)


@operation((*REAL, "int8", "uint8"), sizes=image_sizes, fidelity="copies", infer=_im2col_shape)
def im2col(
    x: Ball,
    *,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilation: Pair = (1, 1),
    layout: Layout = "NCHW",
    patches: Patches = "columns",
    append_one: bool = False,
) -> Ball:
    """A matrix for each image, of the windows that `conv2d` would read, each flattened in the order of `layout`. They
    are its `columns` in PyTorch's `unfold`, and its `rows` in Compute Library, which can `append_one` for the bias.

    Bound: exact.
    Known as: NEIm2Col (removed in 21.02) | - | -
    """
    windows = channels_first(x, layout).rearranged(Window(kernel, stride, padding, dilation))
    windows = windows.transpose(0, 2, 3, *((4, 5, 1) if layout == "NHWC" else (1, 4, 5)))
    y = windows.reshape(x.shape[0], prod(windows.shape[1:3]), prod(windows.shape[3:]))
    y = padded(y, [(0, 0), (0, 0), (0, 1)], 1) if append_one else y
    return y if patches == "rows" else y.mT


def _patch_sizes(
    image: Pair,
    kernel: Pair,
    stride: Pair,
    padding: Sides,
    dilation: Pair,
    patches: Patches,
    channels: int,
    batch: int = 1,
) -> dict[str, Shape]:
    require(min(image) >= 0, "a size cannot be negative")
    return {"x": _im2col_shape((batch, channels, *image), kernel, stride, padding, dilation, "NCHW", patches, False)}


def _col2im_shape(
    x: Shape, image: Pair, kernel: Pair, stride: Pair, padding: Sides, dilation: Pair, layout: Layout, patches: Patches
) -> Shape:
    require(len(x) == 3 and min(image) >= 0, "x has rank 3, and a size cannot be negative")
    count, length = x[1:] if patches == "rows" else x[:0:-1]
    require(count == prod(Window(kernel, stride, padding, dilation).places(image)), "x must hold every window")
    require(length % prod(kernel) == 0, "x must hold whole channels")
    return image_shape(x[0], length // prod(kernel), image, layout)


@operation(REAL, sizes=_patch_sizes, infer=_col2im_shape)
def col2im(
    x: Ball,
    *,
    image: Pair,
    kernel: Pair,
    stride: Pair = (1, 1),
    padding: Sides = (0, 0, 0, 0),
    dilation: Pair = (1, 1),
    layout: Layout = "NCHW",
    patches: Patches = "columns",
) -> Ball:
    """The transpose of `im2col`: each window is added back to an `image` of that height and width. Compute Library's
    has a 1x1 kernel, and `patches="rows"`.

    Bound: that of a sum, with each partial sum stored in the dtype.
    Known as: NECol2Im (removed in 21.02) | - | Col2Im
    """
    window = Window(kernel, stride, padding, dilation)
    x = x if patches == "rows" else x.mT
    places = window.places(image)
    batch, _, length = x.shape
    patch = image_shape(0, length // prod(kernel), kernel, layout)[1:]
    order = (5, 1, 2, 3, 4) if layout == "NHWC" else (3, 1, 2, 4, 5)
    x = x.reshape(batch, *places, *patch).transpose(0, *order)
    terms = _overlaps(window, places, image)
    y = accumulated_in_memory(summed_by(lambda array: window.fold(array, image), x), terms)
    return in_layout(exact_where((terms <= 1) & x.is_exact, y), layout)


def _statistics_sizes(w: Shape, axis: int, biased: bool = False, affine: bool = False) -> dict[str, Shape]:
    present = {"mean": True, "variance": True, "bias": biased, "scale": affine, "offset": affine}
    return {name: w[axis:][:1] for name in present if present[name]}


def _fused_shapes(w: Shape, epsilon: float, axis: int, specs: Specs) -> list[Shape]:
    vector = (w[axis_of(axis, len(w))],)
    fits = all(each.shape == vector for each in specs.values() if each.name != "w")
    require(fits, "each vector needs one element for each filter")
    require(epsilon >= 0, "epsilon cannot be negative")
    return [w, vector]


@operation(
    FLOAT,
    sizes=_statistics_sizes,
    given={"variance": Given(draw=lambda u: 4 * u * u * u * u)},
    outputs={"out": (), "out_bias": ()},
    infer=_fused_shapes,
)
def fuse_batch_norm(
    w: Ball,
    mean: Ball,
    variance: Ball,
    bias: Ball | None = None,
    scale: Ball | None = None,
    offset: Ball | None = None,
    *,
    epsilon: float = 1e-5,
    axis: int = 0,
) -> tuple[Ball, Ball]:
    """The weights and bias of one convolution that does the work of a convolution and a batch norm. With
    `f = scale / sqrt(variance + epsilon)` along the filters' `axis`, they are `w * f` and `(bias - mean) * f + offset`.

    Bound: carried through the formula. `bias` and `mean` may be scaled apart; free where either then overflows.
    Known as: NEFuseBatchNormalization | - | -
    """
    factor = 1 / sqrt(variance + epsilon)
    factor = factor * scale if scale else factor
    shift = -mean
    if bias:
        shift = (bias - mean).widened(2 * w.arithmetic.working.eps * (bias.magnitude + mean.magnitude))
    fused = shift * factor
    if bias:
        apart = np.maximum(bias.magnitude, mean.magnitude) * (np.abs(factor.value) + factor.rounded().error)
        fused = fused.free_where(~(apart <= w.arithmetic.working.largest))
    return w * along(factor, axis, w.ndim), fused + offset if offset else fused
