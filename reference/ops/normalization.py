"""Normalizations. With `layout`, channels are on axis 1 or last, at any rank."""

from typing import Literal

import numpy as np

from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra import functions
from kernelproof.reference.algebra.ball import Ball, power, summed_by
from kernelproof.reference.algebra.primitives import isfinite, storing
from kernelproof.reference.algebra.window import Layout, along, channel_axis, spatial_axes
from kernelproof.reference.operation import Extra, Given, operation
from kernelproof.reference.ops.elementwise import REAL, clip, clip_shape
from kernelproof.reference.shapes import Specs, axes_of, axis_of


def _from(axis: int, rank: int) -> tuple[int, ...]:
    return tuple(range(axis + rank if axis < 0 else axis, rank))


def _trailing(x: Shape, first_axis: int) -> dict[str, Shape]:
    return {"x": _from(first_axis, len(x))}


def _channels(x: Shape, layout: Layout) -> Shape:
    return x[1:2] if layout == "NCHW" else x[-1:]


def _per_channel(x: Shape, layout: Layout) -> dict[str, Shape]:
    return dict.fromkeys(("scale", "bias"), _channels(x, layout))


def _along_channels(vector: Ball, x: Ball, layout: Layout) -> Ball:
    return along(vector, channel_axis(layout), x.ndim)


def _rows_shape(x: Shape, axes: tuple[int, ...], epsilon: float) -> Shape:
    require(axes and all(x[axis] for axis in axes_of(axes, len(x))), "there is nothing to normalize")
    require(epsilon >= 0, "epsilon must not be negative")
    return x


def _require_vectors(x: Shape, layout: Layout, specs: Specs) -> None:
    fits = all(each.shape == _channels(x, layout) for each in specs.values() if each.name != "x")
    require(len(x) > 1 and fits, "each vector needs a value for each channel")


def _folded(x: Ball, centre: Ball, deviation: Ball, scale: Ball | None, bias: Ball | None) -> Ball:
    """`(x - centre) / deviation * scale + bias`, which a kernel may fold into `x * a + b`."""
    scale, bias = scale or x.operand(1), bias or x.operand(0)
    # In that form the subtraction rounds at the size of x.
    working, size = x.arithmetic.working, x.magnitude + centre.magnitude
    y = ((x - centre).widened(2 * working.eps * size) / deviation * scale + bias).through(working)
    # Its `a`, the scale over the deviation, and its two products can each leave the range of the type.
    reach = np.maximum(np.abs(scale.value), 1) / np.maximum(deviation.value - deviation.error, 0) * np.maximum(size, 1)
    return y.widened(working.tiny * size).free_where(reach + bias.magnitude > working.largest)


def _root_mean_square(x: Ball, axes: tuple[int, ...], epsilon: float) -> Ball:
    return functions.root_of_squares(functions.squares_for_root(x).mean(axes, keepdims=True).rounded() + epsilon)


def _standardized(x: Ball, axes: tuple[int, ...], epsilon: float, scale: Ball | None, bias: Ball | None) -> Ball:
    centre = x.mean(axes, keepdims=True).rounded()  # complete before it is subtracted: x is no term of its sum
    return _folded(x, centre, _root_mean_square(x - centre, axes, epsilon), scale, bias)


def _batch_shape(
    x: Shape, epsilon: float, layout: Layout, low: float | None, high: float | None, dtype: DType, specs: Specs
) -> Shape:
    _require_vectors(x, layout, specs)
    require(epsilon >= 0, "epsilon must not be negative")
    return clip_shape(x, low, high, dtype)


@operation(
    REAL,
    sizes=lambda x, layout: dict.fromkeys(("mean", "variance"), _channels(x, layout)),
    given={"variance": Given(draw=lambda u: 4 * u * u * u)},
    weight="scale",
    bias="bias",
    span=4,
    infer=_batch_shape,
)
def batch_norm(
    x: Ball,
    mean: Ball,
    variance: Ball,
    scale: Ball | None = None,
    bias: Ball | None = None,
    *,
    epsilon: float = 1e-5,
    layout: Layout = "NCHW",
    low: float | None = None,
    high: float | None = None,
) -> Ball:
    """`(x - mean) / sqrt(variance + epsilon) * scale + bias` in each channel, as in inference, and then a fused `clip`.

    Bound: carried through the formula, which may be folded into `x * a + b`.
    Known as: NEBatchNormalizationLayer | BatchNormalization | BatchNormalization
    """
    mean, variance = (_along_channels(each, x, layout) for each in (mean, variance))
    scale, bias = (each and _along_channels(each, x, layout) for each in (scale, bias))
    y = _folded(x, mean, functions.sqrt(variance + epsilon), scale, bias)
    # Folded, an infinite scale or mean meets another infinity.
    undefined = ~isfinite(mean) | ~isfinite(scale or mean) | ~np.isfinite(y.error)
    return clip(y, low=low, high=high).free_where(undefined)


def _layer_shape(x: Shape, scale: Shape, epsilon: float, first_axis: int, bias: Shape | None = None) -> Shape:
    axes = _from(axis_of(first_axis, len(x)), len(x))
    require(scale == x[first_axis:] and bias in (None, scale), "scale and bias must match the rows")
    return _rows_shape(x, axes, epsilon)


@operation(
    sizes=lambda x, first_axis: dict.fromkeys(("scale", "bias"), x[first_axis:]),
    rows=_trailing,
    weight="scale",
    bias="bias",
    separable=True,
    infer=_layer_shape,
)
def layer_norm(x: Ball, scale: Ball, bias: Ball, *, epsilon: float = 1e-5, first_axis: Extra[int] = -1) -> Ball:
    """Each block of the axes from `first_axis` (ONNX's `axis`), brought to mean 0 and variance 1, scaled and shifted.

    Bound: carried through the centred formula, which may be folded into `x * a + b`. One-pass variance is a fault.
    Known as: - | - | LayerNormalization
    """
    return _standardized(x, _from(first_axis, x.ndim), epsilon, scale, bias)


@operation(
    sizes=lambda x, first_axis: {"scale": x[first_axis:]},
    rows=_trailing,
    weight="scale",
    separable=True,
    infer=_layer_shape,
)
def rms_norm(x: Ball, scale: Ball, *, epsilon: float = 1e-5, first_axis: int = -1) -> Ball:
    """`x / sqrt(mean(x * x) + epsilon) * scale`, with the mean over the axes from `first_axis` to the last.

    Bound: carried through the formula, in any order. `inference` may store the quotient in a 16-bit type, as ONNX does.
    Known as: - | - | RMSNormalization
    """
    deviation = _root_mean_square(x, _from(first_axis, x.ndim), epsilon)
    return _folded(x, x.operand(0), deviation, scale, None).widened(storing(x / deviation) * scale.magnitude)


def _instance_shape(x: Shape, epsilon: float, layout: Layout, specs: Specs) -> Shape:
    _require_vectors(x, layout, specs)
    return _rows_shape(x, spatial_axes(layout, len(x)), epsilon)


@operation(
    sizes=_per_channel,
    rows=lambda x, layout: {"x": spatial_axes(layout, len(x))},
    weight="scale",
    bias="bias",
    infer=_instance_shape,
)
def instance_norm(x: Ball, scale: Ball, bias: Ball, *, epsilon: float = 1e-5, layout: Layout = "NCHW") -> Ball:
    """Each channel of each sample, brought to mean 0 and variance 1, then scaled and shifted. Compute Library and
    Arm NN have one `gamma` and `beta` for all channels.

    Bound: as for `layer_norm`.
    Known as: NEInstanceNormalizationLayer | InstanceNormalization | InstanceNormalization
    """
    scale, bias = (_along_channels(each, x, layout) for each in (scale, bias))
    return _standardized(x, spatial_axes(layout, x.ndim), epsilon, scale, bias)


def _group_shape(x: Shape, groups: int, epsilon: float, layout: Layout, specs: Specs) -> Shape:
    _require_vectors(x, layout, specs)
    require(groups > 0 and x[channel_axis(layout)] % groups == 0, "groups must divide the channels")
    return _rows_shape(x, _from(1, len(x)), epsilon)


@operation(sizes=_per_channel, rows=lambda x: {"x": _from(1, len(x))}, weight="scale", bias="bias", infer=_group_shape)
def group_norm(
    x: Ball, scale: Ball, bias: Ball, *, groups: int, epsilon: float = 1e-5, layout: Layout = "NCHW"
) -> Ball:
    """As `instance_norm`, but over `groups` runs of neighbouring channels. Scale and bias are for each channel.

    Bound: as for `layer_norm`.
    Known as: - | - | GroupNormalization
    """
    scale, bias = (_along_channels(each, x, layout) for each in (scale, bias))
    axis = channel_axis(layout) % x.ndim
    split, after = (groups, x.shape[axis] // groups), x.shape[axis + 1 :]
    scale, bias = (each.reshape(*split, *(1,) * len(after)) for each in (scale, bias))
    axes = tuple(each for each in range(1, x.ndim + 1) if each != axis)
    return _standardized(x.reshape(*x.shape[:axis], *split, *after), axes, epsilon, scale, bias).reshape(*x.shape)


@operation(REAL, rows=lambda axes: {"x": axes}, separable=True, infer=_rows_shape)
def mean_stddev_norm(x: Ball, *, axes: tuple[int, ...] = (-1,), epsilon: float = 1e-8) -> Ball:
    """`(x - mean) / sqrt(variance + epsilon)` over `axes`. ONNX has no `epsilon` under the root.

    Bound: as for `layer_norm`.
    Known as: NEMeanStdDevNormalizationLayer | - | MeanVarianceNormalization
    """
    return _standardized(x, axes, epsilon, None, None)


@operation(
    REAL,
    rows=lambda axis: {"x": axis},
    out_range=(-1, 1),
    separable=True,
    infer=lambda x, axis, epsilon: _rows_shape(x, (axis,), epsilon),
)
def l2_normalize(x: Ball, *, axis: int = -1, epsilon: float = 1e-12) -> Ball:
    """`x / sqrt(max(sum(x * x), epsilon))` along `axis`. This `epsilon` is the square of PyTorch's. ONNX has none.

    Bound: carried through the formula. `inference` may store the norm in a 16-bit type, as PyTorch does.
    Known as: NEL2NormalizeLayer | L2Normalization | LpNormalization
    """
    squares = functions.maximum(functions.squares_for_root(x).sum(axis, keepdims=True), epsilon)
    return x / functions.root_of_squares(squares).stored()


def _window_sums(array: Array, axes: tuple[int, ...], size: int) -> Array:
    for axis in axes:
        padding = [(0, 0)] * array.ndim
        padding[axis] = (size - 1) // 2, size // 2
        array = np.lib.stride_tricks.sliding_window_view(np.pad(array, padding), size, axis).sum(-1)
    return array


def _response_shape(x: Shape, size: int, alpha: float, kappa: float, region: str) -> Shape:
    require(size > 0 and kappa > 0 and alpha >= 0, "size and kappa must be positive, and alpha not negative")
    require(len(x) >= {"channels": 2, "width": 3, "plane": 4}[region], f"the tensor has no {region}")
    return x


@operation(REAL, span=8, infer=_response_shape)
def local_response_norm(
    x: Ball,
    *,
    size: int,
    alpha: float = 1e-4,
    beta: float = 0.75,
    kappa: float = 1.0,
    scaled: bool = True,
    region: Literal["channels", "width", "plane"] = "channels",
    layout: Layout = "NCHW",
) -> Ball:
    """`x / (kappa + alpha * s)^beta`, where `s` sums the squares in a window of `size` about `x`. With `scaled`, as in
    ONNX and PyTorch but not Arm NN or LiteRT, `alpha` is divided by the cells of a whole window. An even window reaches
    further up, as in ONNX. Compute Library calls the regions `CROSS_MAP`, `IN_MAP_1D` and `IN_MAP_2D`.

    Bound: carried through the formula. Across channels, `inference` may slide the window by adding and subtracting.
    Known as: NENormalizationLayer | Normalization | LRN
    """
    if not x.size:
        return x
    spatial = spatial_axes(layout, x.ndim)
    axes = {"channels": (channel_axis(layout),), "width": spatial[-1:], "plane": spatial[-2:]}[region]
    squares = summed_by(lambda array: _window_sums(array, axes, size), x * x) * alpha
    base = (squares / size ** len(axes) if scaled else squares) + kappa
    if region == "channels" and not x.arithmetic.declared.strict:  # a sliding sum keeps every earlier rounding
        base = base.widened(2 * x.arithmetic.working.eps * np.cumsum(base.magnitude, axes[0]))
    return x / power(base, beta)
