"""The mappings that take more than a line: layouts, windows and fused activations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Shape
from kernelproof.targets.bridges import only
from kernelproof.targets.bridges.litert.model import tensor_type
from kernelproof.targets.bridges.litert.runtime import Tensor, constant, fixed, run
from kernelproof.targets.python import Quant

Mapping = Callable[..., Any]
SAME, VALID = 0, 1
REDUCED = "float32 int8 uint8 int16 int32 int64 bool"
FUSED: dict[tuple[Any, ...], int] = {("none",): 0, ("relu",): 1, ("clip", -1, 1): 2, ("clip", 0, 6): 3}
CLIPS = {(0, None): "RELU", (-1, 1): "RELU_N1_TO_1", (0, 6): "RELU6", (0, 1): "RELU_0_TO_1"}


def real(x: Tensor) -> Tensor:
    only(x.quant or x.dtype.name not in ("int8", "uint8", "int16"), "the operator takes such integers as quantized")
    return x


def per_tensor(x: Tensor) -> Tensor:
    only(not x.quant or x.quant.axis is None, "the operator has one scale for a tensor")
    return x


def last(x: Tensor, axis: int) -> Tensor:
    only(axis in (-1, len(x.shape) - 1), "only along the last axis")
    return x


def nhwc(layout: str, *images: Tensor) -> list[Tensor]:
    """Views with the channels last, which is LiteRT's only layout."""
    return [x.transposed(0, *range(2, len(x.shape)), 1) if layout == "NCHW" else x for x in images]


def pairs(padding: Shape) -> Any:
    return np.reshape(padding, (-1, 2))


def fused(activation: str, arguments: Sequence[float]) -> dict[str, int]:
    only((activation, *arguments) in FUSED, "no such fused activation")
    return {"fusedActivationFunction": FUSED[activation, *arguments]}


def named_padding(image: Shape, out: Shape, spans: Shape, stride: Shape, padding: Shape) -> int | None:
    """The one of LiteRT's two paddings that gives the same windows, if either does."""
    size, span, step, before = map(np.array, (image, spans, stride, padding[::2]))
    if not before.any() and np.array_equal((size - span) // step + 1, out):
        return VALID
    places = -(-size // step)
    total = np.maximum((places - 1) * step + span - size, 0)
    return SAME if np.array_equal(places, out) and np.array_equal(total // 2, before) else None


def along_axes(pattern: str, values: Shape) -> dict[str, int]:
    return {pattern.format(axis): value for axis, value in zip("DHW"[-len(values) :], values, strict=True)}


def bias_of(x: Tensor, w: Tensor, bias: Tensor | None, channels: int) -> Tensor:
    """Converters write zeros for a missing bias, and several kernels need them."""
    if not (x.quant and w.quant):
        return fixed(bias) if bias else constant(np.zeros(channels), x.dtype)
    quant = Quant(np.float32(x.quant.scale) * np.float32(w.quant.scale), 0, None if w.quant.axis is None else 0)
    return constant(bias.array if bias else np.zeros(channels), np.int32, quant)


def weights(x: Tensor, w: Tensor) -> Tensor:
    """By LiteRT's quantization specification."""
    if w.quant:
        only(x.dtype == w.dtype, "weights have the input's type")
        only(w.dtype == np.uint8 or not np.any(w.quant.zero_point), "int8 weights are symmetric")
    return fixed(w)


def convolve(kind: str, out: Tensor, x: Tensor, w: Tensor, bias: Any, kernel: Shape, **given: Any) -> None:
    stride, padding, dilation = given["stride"], given["padding"], given["dilation"]
    spans = tuple((size - 1) * gap + 1 for size, gap in zip(kernel, dilation, strict=True))
    options = fused(given["activation"], given["activation_args"]) | given.get("options", {})
    options |= along_axes("stride{}", stride) | along_axes("dilation{}Factor", dilation)
    w = weights(x, w)
    mode = named_padding(x.shape[1:-1], out.shape[1:-1], spans, stride, padding)
    if mode is None:  # as converters do
        amounts = pairs((0, 0, *padding, 0, 0))
        run("PAD", padded := replace(x, array=np.zeros(x.shape + amounts.sum(1), x.dtype)), x, amounts)
        x, mode = padded, VALID
    run(kind, out, x, w, bias_of(x, w, bias, out.shape[-1]), padding=mode, **options)


def conv2d(out: Tensor, x: Tensor, w: Tensor, bias: Any, *, activation: str, activation_args: Any, **rest: Any) -> None:
    out, x, w = nhwc(rest["layout"], out, x, w)
    convolve(
        "CONV_2D:Conv2D", out, x, w, bias, w.shape[1:3], activation=activation, activation_args=activation_args, **rest
    )


def conv3d(out: Tensor, x: Tensor, w: Tensor, bias: Any, *, groups: int, layout: str, **rest: Any) -> None:
    only(groups == 1 and not x.quant, "CONV_3D has no groups and no quantized form")
    out, x, w = nhwc(layout, out, x, w)
    convolve("CONV_3D:Conv3D", out, x, w.transposed(1, 2, 3, 4, 0), bias, w.shape[1:4], **rest)


def depthwise_conv2d(out: Tensor, x: Tensor, w: Tensor, bias: Any, *, layout: str, **rest: Any) -> None:
    out, x = nhwc(layout, out, x)
    w = w.transposed(1, 2, 3, 0) if layout == "NCHW" else w
    options = {"depthMultiplier": w.shape[3] // max(x.shape[3], 1)}
    convolve("DEPTHWISE_CONV_2D:DepthwiseConv2D", out, x, w, bias, w.shape[1:3], options=options, **rest)


def conv_transpose2d(out: Tensor, x: Tensor, w: Tensor, bias: Any, *, layout: str, stride: Shape, **rest: Any) -> None:
    only(rest["groups"] == 1 and max(rest["dilation"]) == 1, "TRANSPOSE_CONV has no groups or dilation")
    out, x = nhwc(layout, out, x)
    w = weights(x, w.transposed(1, 2, 3, 0) if layout == "NCHW" else w)
    mode = named_padding(out.shape[1:3], x.shape[1:3], w.shape[1:3], stride, rest["padding"])
    only(mode is not None, "padding is SAME or VALID")
    options = fused(rest["activation"], rest["activation_args"]) | along_axes("stride{}", stride)
    operands = out.shape, w, x, bias_of(x, w, bias, len(w.array))
    run("TRANSPOSE_CONV:TransposeConv", out, *operands, padding=mode, **options)


def fully_connected(out: Tensor, x: Tensor, w: Tensor, bias: Any, *, flatten: bool, **rest: Any) -> None:
    w = weights(x, w.transposed(1, 0) if rest["weights"] == "KN" else w)
    options = fused(rest["activation"], rest["activation_args"]) | {"keepNumDims": not flatten}
    run("FULLY_CONNECTED:FullyConnected", out, x, w, bias and bias_of(x, w, bias, len(w.array)), **options)


def matmul(out: Tensor, a: Tensor, b: Tensor) -> None:
    only(min(len(a.shape), len(b.shape)) > 1, "BATCH_MATMUL takes no vectors")
    only(np.uint8 not in (a.dtype, b.dtype), "BATCH_MATMUL takes no uint8")
    run("BATCH_MATMUL:BatchMatMul", out, real(a), per_tensor(fixed(b) if len(b.shape) == 2 else b))


def pool(kind: str, out: Tensor, x: Tensor, *, kernel: Shape, stride: Shape, padding: Shape, **rest: Any) -> None:
    out, x = nhwc(rest["layout"], out, x)
    mode = named_padding(x.shape[1:3], out.shape[1:3], kernel, stride, padding)
    only(mode is not None, "padding is SAME or VALID")
    only(mode == VALID or not rest.get("count_include_pad"), "padding does not count")
    window = {"filterHeight": kernel[0], "filterWidth": kernel[1], **along_axes("stride{}", stride)}
    run(f"{kind}:Pool2D", out, x, padding=mode, **window)


def l2_pool2d(out: Tensor, x: Tensor, *, divisor: str, dilations: Shape, **rest: Any) -> None:
    only(divisor != "none" and max(dilations) == 1, "L2_POOL_2D takes the mean square, and has no dilations")
    pool("L2_POOL_2D", out, x, count_include_pad=divisor == "padded_cells", **rest)


def max_pool2d(out: Tensor, x: Tensor, *, dilations: Shape, **rest: Any) -> None:
    only(max(dilations) == 1, "MAX_POOL_2D has no dilations")
    pool("MAX_POOL_2D", out, x, **rest)


def adaptive_avg_pool2d(out: Tensor, x: Tensor, *, output_size: Shape, layout: str) -> None:
    only(output_size == (1, 1), "only global pooling")
    run("MEAN:Reducer", *nhwc(layout, out, typed(x, REDUCED)), (1, 2), keepDims=True)


def softmax(out: Tensor, x: Tensor, *, axis: int, beta: float) -> None:
    run("SOFTMAX:Softmax", scaled(out, 1 / 256, 0), last(x, axis), beta=beta)


def scaled(out: Tensor, scale: float, zero_point: int) -> Tensor:
    """The specification fixes the quantization of some outputs. `zero_point` is that of uint8."""
    if out.quant:
        only(out.quant[:2] == (scale, zero_point + np.iinfo(out.dtype).min), "the output's quantization is fixed")
    return out


def l2_normalize(out: Tensor, x: Tensor, *, axis: int, epsilon: float) -> None:
    only(epsilon == 1e-12, "epsilon is fixed")
    run("L2_NORMALIZATION:L2Norm", scaled(out, 1 / 128, 128), last(x, axis))


def local_response_norm(out: Tensor, x: Tensor, *, size: int, alpha: float, beta: float, **rest: Any) -> None:
    only(len(x.shape) == 4 and size % 2 and rest["region"] == "channels", "an odd window across an image's channels")
    options = {"radius": size // 2, "bias": rest["kappa"], "alpha": alpha / size if rest["scaled"] else alpha}
    kind = "LOCAL_RESPONSE_NORMALIZATION:LocalResponseNormalization"
    run(kind, *nhwc(rest["layout"], out, x), beta=beta, **options)


def resize(out: Tensor, x: Tensor, *, size: Shape, mode: str, coordinates: str, rounding: str, layout: str) -> None:
    only(mode in ("nearest", "bilinear") and coordinates != "pytorch_half_pixel", "no such mode")
    only(mode != "nearest" or rounding == ("floor" if coordinates == "asymmetric" else "half_up"), "no such rounding")
    kind = "RESIZE_NEAREST_NEIGHBOR:ResizeNearestNeighbor" if mode == "nearest" else "RESIZE_BILINEAR:ResizeBilinear"
    options = {"alignCorners": coordinates == "align_corners", "halfPixelCenters": coordinates == "half_pixel"}
    run(kind, *nhwc(layout, out, x), size, **options)


def clip(out: Tensor, x: Tensor, *, low: Any, high: Any) -> None:
    only((low, high) in CLIPS, "no ReLU has those limits")
    run(CLIPS[low, high], out, real(x))


def neg(out: Tensor, x: Tensor) -> None:
    # No other case is right, so a waiver would excuse any result of the kernel.
    only(not x.quant or (x.quant == out.quant and not x.quant.zero_point), "a known bug: it ignores quantization")
    run("NEG", out, real(x))


def comparison(kind: str) -> Mapping:
    def compare(out: Tensor, a: Tensor, b: Tensor) -> None:
        is_too_fine = a.quant and a.dtype == np.int16 and a.quant.scale < 1 / 256  # and so wrong on nearly every case
        only(not is_too_fine, "a known bug: it rounds to 256ths")
        run(kind, out, a, b)

    return compare


def mod(out: Tensor, a: Tensor, b: Tensor, *, sign: str) -> None:
    only(sign == "divisor", "FLOOR_MOD has the divisor's sign")
    run("FLOOR_MOD", out, a, b)


def cast(out: Tensor, x: Tensor, *, dtype: Any) -> None:
    run("CAST:Cast", out, x, inDataType=tensor_type(x.dtype), outDataType=tensor_type(dtype))


def rearranged(kind: str) -> Mapping:
    return lambda out, x, *, block_size, layout: run(kind, *nhwc(layout, out, x), blockSize=block_size)


def pad(out: Tensor, x: Tensor, *, padding: Shape, axes: Shape, mode: str, value: float) -> None:
    only(min(padding, default=0) >= 0, "padding does not crop")
    only(x.shape, "PAD takes no scalar")
    amounts = np.zeros((len(x.shape), 2), np.int32)
    amounts[[*axes] or slice(None)] = pairs(padding)
    if mode != "constant":
        only(mode in ("reflect", "symmetric"), "MIRROR_PAD has no such mode")
        only((np.subtract(x.shape, mode == "reflect") >= amounts.T).all(), "MIRROR_PAD mirrors once")
        run("MIRROR_PAD:MirrorPad", out, x, amounts, mode=mode == "symmetric")
    elif value == 0 and not np.signbit(value):
        run("PAD", out, x, amounts)
    else:
        run("PADV2", out, x, amounts, scalar(value, x))


def scalar(value: float, like: Tensor) -> Tensor:
    if not like.quant:
        return constant(value, like.dtype)
    run("QUANTIZE", stored := replace(like, array=np.zeros((), like.dtype)), Tensor(np.array(value, np.float32)))
    return fixed(stored)


def concat(out: Tensor, tensors: Sequence[Tensor], *, axis: int) -> None:
    only(out.dtype == np.uint8 or out.quant == tensors[0].quant, "only uint8 is requantized")
    run("CONCATENATION:Concatenation", out, *tensors, axis=axis)


def split(out: tuple[Tensor, ...], x: Tensor, *, axis: int, sizes: Shape, count: int) -> None:
    if count and not x.shape[axis] % count:
        run("SPLIT:Split", out, axis, x, numSplits=count)
    else:
        run("SPLIT_V:SplitV", out, x, [y.shape[axis] for y in out], axis, numSplits=len(out))


def slice_(out: Tensor, x: Tensor, *, starts: Shape, ends: Shape, axes: Shape) -> None:
    begin = [0] * len(x.shape)
    for axis, start in zip(axes or range(len(starts)), starts, strict=True):
        begin[axis] = slice(start, None).indices(x.shape[axis])[0]
    run("SLICE", out, x, begin, out.shape)


def strided_slice(out: Tensor, x: Tensor, *, begin: Shape, end: Shape, strides: Shape, **masks: int) -> None:
    options = {name[0] + name.title().replace("_", "")[1:]: mask for name, mask in masks.items()}
    run("STRIDED_SLICE:StridedSlice", out, x, *np.clip([begin, end, strides], -(2**31), 2**31 - 1), **options)


def nonnegative(index_range: str, indices: Tensor) -> Tensor:
    only(index_range == "nonnegative", "an index must be in range, and not negative")
    return indices


def one_hot(out: Tensor, indices: Tensor, *, depth: int, axis: int, on: float, off: float, **rest: Any) -> None:
    only(not rest["negative_indices"] or (indices.array >= 0).all(), "a negative index is outside")
    run("ONE_HOT:OneHot", out, indices, depth, scalar(on, out), scalar(off, out), axis=axis % len(out.shape))


def top_k(out: tuple[Tensor, Tensor], x: Tensor, *, k: int, axis: int) -> None:
    indices = Tensor(np.zeros(out[1].shape, np.int32))
    run("TOPK_V2", (replace(out[0], quant=x.quant), indices), last(x, axis), k)
    out[1].array[...] = indices.array


def typed(x: Tensor, names: str) -> Tensor:
    """For a kernel that does not say why it refuses a type, or that changes its output's."""
    only(x.dtype.name in names.split(), f"the operator takes {names}")
    return x
