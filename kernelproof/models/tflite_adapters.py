"""From a TFLite operator to calls of our operations. An adapter takes its options, its output and its inputs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from kernelproof.core.errors import require
from kernelproof.core.tensor import SimpleTensor
from kernelproof.models.network import Step

Tensor = SimpleTensor
Adapter = Callable[..., Step | Iterator[Step]]

SAME = 0
_ACTIVATIONS = [("none", ()), ("relu", ()), ("clip", (-1.0, 1.0)), ("clip", (0.0, 6.0)), ("tanh", ())]


def step(op: str, out: Tensor, *operands: Any, **attributes: Any) -> Step:
    return Step(op, operands, attributes, [out])


def direct(op: str, **attributes: Any) -> Adapter:
    return lambda o, out, *inputs: step(op, out, *inputs, **attributes)


def _fused(o: Any) -> dict[str, Any]:
    code = getattr(o, "fusedActivationFunction", 0)
    require(0 <= code < len(_ACTIVATIONS), "we have nothing for its activation")
    return dict(zip(("activation", "activation_args"), _ACTIVATIONS[code], strict=True))


def activated(adapter: Callable[..., Any]) -> Adapter:
    """For an operation of ours that takes no activation."""

    def steps(o: Any, out: Tensor, *inputs: Tensor) -> Iterator[Step]:
        yield adapter(o, out, *inputs)
        name, limits = _fused(o).values()
        if name != "none":
            yield step(name, out, out, **dict(zip(("low", "high"), limits, strict=False)))

    return steps


def through_float32(adapter: Callable[..., Step], o: Any, out: Tensor, *inputs: Tensor | None) -> Iterator[Step]:
    """For a mix of types that no operation of ours takes: float data with 8-bit weights, or 16-bit data with them."""
    reals = []
    for x in inputs:
        reals.append(SimpleTensor(x.shape, "float32") if x is not None and x.quantization else x)
        if reals[-1] is not x:
            yield Step("dequantize", [x], {}, [reals[-1]])
    real = SimpleTensor(out.shape, "float32") if out.quantization else out
    yield adapter(o, real, *reals)
    if out.quantization:
        yield step("quantize", out, real)


def weighted(adapter: Callable[..., Step]) -> Adapter:
    def steps(o: Any, out: Tensor, x: Tensor, w: Tensor, *bias: Tensor | None) -> Step | Iterator[Step]:
        is_mixed = w.quantization and x.dtype.size != w.dtype.size
        return through_float32(adapter, o, out, x, w, *bias) if is_mixed else adapter(o, out, x, w, *bias)

    return steps


def _window(o: Any, image: Sequence[int], kernel: Sequence[int]) -> dict[str, Any]:
    stride, dilation = (o.strideH, o.strideW), (getattr(o, "dilationHFactor", 1), getattr(o, "dilationWFactor", 1))
    padding: list[int] = []
    for size, span, every, gap in zip(image, kernel, stride, dilation, strict=True):
        total = max((size - 1) // every * every + (span - 1) * gap + 1 - size, 0) * (o.padding == SAME)
        padding += total // 2, total - total // 2
    return {"stride": stride, "padding": padding, "layout": "NHWC"} | (
        {"dilation": dilation} if max(dilation) > 1 else {}
    )


def conv(o: Any, out: Tensor, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Step:
    groups = x.shape[3] // w.shape[3]
    return step("conv2d", out, x, w, bias, groups=groups, **_window(o, x.shape[1:3], w.shape[1:3]), **_fused(o))


def depthwise(o: Any, out: Tensor, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Step:
    return step("depthwise_conv2d", out, x, w, bias, **_window(o, x.shape[1:3], w.shape[1:3]), **_fused(o))


def conv_transpose(o: Any, out: Tensor, shape: Tensor, w: Tensor, x: Tensor, bias: Tensor | None = None) -> Step:
    window = _window(o, out.shape[1:3], w.shape[1:3])
    sizes = zip(x.shape[1:3], w.shape[1:3], out.shape[1:3], window["stride"], strict=True)
    cropped = (sum(window["padding"][:2]), sum(window["padding"][2:]))
    more = [
        end + crop - (size - 1) * every - span for (size, span, end, every), crop in zip(sizes, cropped, strict=True)
    ]
    return step("conv_transpose2d", out, x, w, bias, output_padding=more, **window, **_fused(o))


def fully_connected(o: Any, out: Tensor, x: Tensor, w: Tensor, bias: Tensor | None = None) -> Step:
    require(not o.weightsFormat, "its weights are shuffled")
    return step("fully_connected", out, x, w, bias, flatten=not o.keepNumDims and len(x.shape) != 2, **_fused(o))


def pool(op: str) -> Adapter:
    def adapter(o: Any, out: Tensor, x: Tensor) -> Step:
        kernel = o.filterHeight, o.filterWidth
        return step(op, out, x, kernel=kernel, **_window(o, x.shape[1:3], kernel))

    return activated(adapter)


def reduction(op: str) -> Adapter:
    return lambda o, out, x, axes: step(op, out, x, axes=axes.array.ravel().tolist(), keepdims=o.keepDims)


def resize(mode: str) -> Adapter:
    def adapter(o: Any, out: Tensor, x: Tensor, size: Tensor) -> Step:
        coordinates = "align_corners" if o.alignCorners else "half_pixel" if o.halfPixelCenters else "asymmetric"
        rounding = {"rounding": "floor" if coordinates == "asymmetric" else "half_up"} if mode == "nearest" else {}
        return step(
            "resize", out, x, size=out.shape[1:3], mode=mode, coordinates=coordinates, layout="NHWC", **rounding
        )

    return adapter


def reshape(o: Any, out: Tensor, x: Tensor, *shape: Tensor) -> Step:
    return step("reshape", out, x, shape=out.shape)


def batch_matmul(o: Any, out: Tensor, a: Tensor, b: Tensor) -> Step:
    def turned(x: Tensor, adjoint: bool) -> Tensor:
        return SimpleTensor.of(x.array.swapaxes(-1, -2), x.dtype, x.quantization) if adjoint else x

    return step("matmul", out, turned(a, o.adjX), turned(b, o.adjY))


def strided_slice(o: Any, out: Tensor, x: Tensor, *ranges: Tensor) -> Step:
    require(not o.offset, "its end is an offset")
    masks = {"begin_mask": o.beginMask, "end_mask": o.endMask, "shrink_axis_mask": o.shrinkAxisMask}
    masks |= {"ellipsis_mask": o.ellipsisMask, "new_axis_mask": o.newAxisMask}
    lists = {name: each.array.tolist() for name, each in zip(("begin", "end", "strides"), ranges, strict=True)}
    return step("strided_slice", out, x, **lists, **masks)


_SAME_NAME = "abs ceil cos exp floor hard_swish log maximum minimum neg prelu relu rsqrt sin sqrt square tanh"
ADAPTERS: dict[str, Adapter] = {
    **{op.upper(): direct(op) for op in (*_SAME_NAME.split(), "squared_difference")},
    **{op.upper(): activated(direct(op)) for op in ("add", "sub", "mul", "div")},
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS"), reshape),
    "AVERAGE_POOL_2D": pool("avg_pool2d"),
    "BATCH_MATMUL": weighted(batch_matmul),
    "CAST": direct("cast"),
    "CONCATENATION": activated(lambda o, out, *tensors: step("concat", out, tensors, axis=o.axis)),
    "CONV_2D": weighted(conv),
    "DEPTHWISE_CONV_2D": weighted(depthwise),
    "DEQUANTIZE": lambda o, out, x: step("dequantize" if x.quantization else "cast", out, x),
    "FULLY_CONNECTED": weighted(fully_connected),
    "GATHER": lambda o, out, x, indices: step("gather", out, x, indices, axis=o.axis, batch_dims=o.batchDims),
    "GELU": lambda o, out, x: step("gelu", out, x, approximate="tanh" if o and o.approximate else "none"),
    "LEAKY_RELU": lambda o, out, x: step("leaky_relu", out, x, alpha=o.alpha),
    "LOGISTIC": direct("sigmoid"),
    "LOG_SOFTMAX": direct("log_softmax"),
    "MAX_POOL_2D": pool("max_pool2d"),
    "MEAN": reduction("reduce_mean"),
    "PACK": lambda o, out, *tensors: step("stack", out, tensors, axis=o.axis),
    "PAD": lambda o, out, x, padding: step("pad", out, x, padding=padding.array.ravel().tolist()),
    "QUANTIZE": lambda o, out, x: step("requantize" if x.quantization else "quantize", out, x),
    "REDUCE_MAX": reduction("reduce_max"),
    "REDUCE_MIN": reduction("reduce_min"),
    "RELU6": direct("clip", low=0.0, high=6.0),
    "RESIZE_BILINEAR": resize("bilinear"),
    "RESIZE_NEAREST_NEIGHBOR": resize("nearest"),
    "SOFTMAX": lambda o, out, x: step("softmax", out, x, beta=o.beta),
    "STRIDED_SLICE": strided_slice,
    "SUM": reduction("reduce_sum"),
    "TRANSPOSE": lambda o, out, x, perm: step("transpose", out, x, perm=perm.array.tolist()),
    "TRANSPOSE_CONV": conv_transpose,
}
