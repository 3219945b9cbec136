"""A second round of held-out faults, made as those of reported.py were. Each is one operation in one dtype.

The reports for this round and the third were collected together, sorted by operation and dealt out in turn.
The right kernels that both rounds use come first.
"""

from math import prod

import numpy as np
from ml_dtypes import bfloat16
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from kernelproof.targets.bundled import numpy_kernels as bundled
from kernelproof.targets.bundled.numpy_kernels.common import from_nhwc, to_nhwc
from kernelproof.targets.bundled.numpy_kernels.fused import factors, output_stage

from .common import check, wide
from .reported import _noise, _requantized, given, report
from .specimens import Collection

ZOO = Collection("python")

SCRATCH = 2**22  # elements in the temporaries of one pass


def double(x):
    return None if x is None else x.astype(np.float64)


def passes(count, cost):
    """Runs of `count` items, each of which needs `cost` elements of scratch."""
    step = max(SCRATCH // max(cost, 1), 1)
    return (np.arange(start, min(start + step, count)) for start in range(0, count, step))


def junk(y):
    """Stands in for wrong values that a report does not give."""
    return ~y if y.dtype.kind in "iu" else (1 - np.roll(y, 1)).astype(y.dtype)


def as_if_dense(x):
    """What a kernel that ignores strides reads. Junk stands in for memory beyond the view's own span."""
    if x.flags.c_contiguous:
        return x
    if any(stride <= 0 for stride, size in zip(x.strides, x.shape, strict=True) if size > 1):
        return junk(x)
    return as_strided(x, x.shape, [prod(x.shape[axis + 1 :]) * x.itemsize for axis in range(x.ndim)])


def power_of_two_from(n):
    return 1 << max(n - 1, 0).bit_length()


def convolve(x, w, bias, stride, padding, dilation, groups, layout, quant=None):
    """Over any number of axes: windows are gathered a run at a time, and multiplied in float64."""
    image, weights = (to_nhwc(each, layout) for each in factors(x, w, quant))
    filters, *kernel, _ = weights.shape
    image = np.pad(image, [(0, 0), *zip(padding[::2], padding[1::2], strict=True), (0, 0)])
    spans = [(size - 1) * gap + 1 for size, gap in zip(kernel, dilation, strict=True)]
    windows = sliding_window_view(image, spans, tuple(range(1, x.ndim - 1)))
    windows = windows[:, *(np.s_[::step] for step in stride), :, *(np.s_[::gap] for gap in dilation)]
    places, depth = windows.shape[: x.ndim - 1], prod(weights.shape[1:])
    weights = double(np.moveaxis(weights, -1, 1)).reshape(groups, filters // groups, depth).swapaxes(1, 2)
    sums = np.empty((prod(places), filters))
    for run in passes(len(sums), groups * depth):
        patches = double(windows[np.unravel_index(run, places)]).reshape(len(run), groups, depth)
        sums[run] = (patches.swapaxes(0, 1) @ weights).swapaxes(0, 1).reshape(len(run), filters)
    sums = sums.astype(np.int64) if quant else sums
    return from_nhwc(output_stage(sums.reshape(*places, filters), bias, x.dtype, "none", (), quant), layout)


def convolve_transposed(x, w, bias, stride, padding, output_padding, dilation, groups, layout):
    """Each pixel's products are added to a float64 image, which then loses its padding."""
    image, weights = to_nhwc(x, layout), double(w)
    if layout == "NCHW":
        weights = weights.reshape(groups, len(w) // groups, *w.shape[1:])
    else:
        weights = np.moveaxis(weights.reshape(groups, len(w) // groups, *w.shape[1:]), -1, 1)
    (_, inputs, outputs, *kernel), filters = weights.shape, groups * weights.shape[2]
    reach = np.subtract(image.shape[1:3], 1) * stride + np.subtract(kernel, 1) * dilation
    height, width = reach + 1 + output_padding
    sums = np.zeros((len(x), height, width, filters))
    down, across = np.indices(kernel).reshape(2, -1)
    offsets = (down * dilation[0] * width + across * dilation[1]) * filters + np.arange(filters)[:, None]
    weights = weights.reshape(groups, inputs, outputs * prod(kernel))
    for run in passes(prod(image.shape[:3]), offsets.size + image.shape[3]):
        sample, row, column = np.unravel_index(run, image.shape[:3])
        pixels = double(image[sample, row, column]).reshape(len(run), groups, inputs).swapaxes(0, 1)
        corners = ((sample * height + row * stride[0]) * width + column * stride[1]) * filters
        terms = (pixels @ weights).swapaxes(0, 1)
        np.add.at(sums.reshape(-1), np.add.outer(corners, offsets).ravel(), terms.ravel())
    sums = sums[:, padding[0] : height - padding[1], padding[2] : width - padding[3]]
    return from_nhwc(output_stage(sums, bias, x.dtype, "none", (), None), layout)


def windows_along(x, axis, size, step, sides, gap, ceil_mode, pad=0, past=0):
    """One axis of a pooling, with the window's cells on a new last axis. `past` lies beyond the padding."""
    length, span = x.shape[axis], (size - 1) * gap + 1
    count = (length + sum(sides) - span + (step - 1) * ceil_mode) // step + 1
    count -= ceil_mode and (count - 1) * step >= length + sides[0]
    overhang = max((count - 1) * step + span - length - sum(sides), 0)
    for widths, value in ((sides, pad), ((0, overhang), past)):
        if any(widths):
            x = np.pad(x, [widths if each == axis else (0, 0) for each in range(x.ndim)], constant_values=value)
    return sliding_window_view(x, span, axis)[*[slice(None)] * axis, : count * step : step, ..., ::gap]


def window_sums(image, kernel, stride, padding, ceil_mode, pad=0):
    """Of an image with its channels last."""
    for axis, size, step, sides in zip((1, 2), kernel, stride, (padding[:2], padding[2:]), strict=True):
        image = windows_along(image, axis, size, step, sides, 1, ceil_mode, pad).sum(-1, dtype=np.float64)
    return image


def window_cells(image, kernel, stride, padding, ceil_mode, count_include_pad):
    along = zip(image.shape[1:3], kernel, stride, (padding[:2], padding[2:]), strict=True)
    down, across = (
        windows_along(np.ones(length), 0, size, step, sides, 1, ceil_mode, count_include_pad).sum(-1)
        for length, size, step, sides in along
    )
    return np.outer(down, across)[..., None]


def attend(q, k, v, bias, mask, scale, causal):
    """In float64, a run of queries at a time."""
    (batch, heads, queries, depth), (_, shared, keys, width) = q.shape, v.shape
    shape, y = (batch, heads, queries, keys), np.empty((batch, heads, queries, width), q.dtype)
    k, v = double(k).swapaxes(2, 3), double(v)
    reach = {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    for run in passes(queries if y.size else 0, batch * heads * keys):
        stacked = batch, shared, heads // shared * len(run)
        scores = (double(q[:, :, run]).reshape(*stacked, depth) @ k).reshape(batch, heads, len(run), keys)
        scores *= depth**-0.5 if scale is None else scale
        if bias is not None:
            scores += double(np.broadcast_to(bias, shape)[:, :, run])
        seen = np.arange(keys) <= run[:, None] + reach
        scores = np.where(seen if mask is None else seen & np.broadcast_to(mask, shape)[:, :, run], scores, -np.inf)
        weights = np.exp(scores - scores.max(3, keepdims=True))
        weights /= weights.sum(3, keepdims=True)
        y[:, :, run] = (weights.reshape(*stacked, keys) @ v).reshape(batch, heads, len(run), width)
    return y


def _unpacked(packed, bits):
    fields = packed[..., None] >> np.arange(0, 8, bits, dtype=np.uint8) & (1 << bits) - 1
    return fields.reshape(*packed.shape[:-1], packed.shape[-1] * 8 // bits)


def multiply_blocks(a, b, scales, zero_points, bias, bits):
    """Dequantizes all the weights, and multiplies in float64."""
    middles = 1 << bits - 1 if zero_points is None else _unpacked(zero_points, bits)[:, : b.shape[1], None]
    weights = (double(_unpacked(b, bits)) - middles) * double(scales)[..., None]
    y = double(a) @ weights.reshape(len(b), prod(weights.shape[1:]))[:, : a.shape[-1]].T
    return (y if bias is None else y + double(bias)).astype(a.dtype)


def dense_layer(x, w, bias):
    y = double(x) @ double(w).T
    return (y if bias is None else y + double(bias)).astype(x.dtype)


def running_sums(x, axis, exclusive, reverse):
    """In float64, with `axis` last and in the order of summing."""
    terms = np.moveaxis(x, axis, -1)[..., :: -1 if reverse else 1]
    sums = np.zeros(terms.shape)
    np.cumsum(terms[..., : -1 if exclusive else None], -1, np.float64, sums[..., int(exclusive) :])
    return sums


def scatter(x, indices, updates, reduction, atomic=True):
    sizes, inner = x.shape[: indices.shape[-1]], prod(x.shape[indices.shape[-1] :])
    places = indices.reshape(-1, len(sizes)).astype(np.int64)
    offsets = (places + (places < 0) * sizes) @ [prod(sizes[axis + 1 :]) for axis in range(len(sizes))]
    y, updates = x.reshape(prod(sizes), inner).copy(), updates.reshape(len(offsets), inner)
    ufunc = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "min": np.minimum, "max": np.maximum}.get(reduction)
    if ufunc and atomic:
        ufunc.at(y, offsets, updates)
    else:
        y[offsets] = ufunc(y[offsets], updates) if ufunc else updates
    return y.reshape(x.shape)


def resample(x, size, mode, coordinates, rounding, layout):
    if mode == "area":
        raise NotImplementedError("only nearest and bilinear")
    reading = {"mode": mode, "coordinates": coordinates, "rounding": rounding, "border": "replicate", "constant": 0.0}
    return bundled.resize(x, size=size, layout=layout, quant={}, **reading)


def as_groups(x, groups, layout):
    """In float64, as (samples, pixels, groups, channels of a group)."""
    image = double(to_nhwc(x, layout))
    return image.reshape(len(x), prod(image.shape[1:-1]), groups, image.shape[-1] // groups)


def from_groups(y, x, scale, bias, layout):
    y = y.reshape(to_nhwc(x, layout).shape) * double(scale) + double(bias)
    return from_nhwc(y, layout).astype(x.dtype)


@ZOO.family(
    "conv2d",
    "float32",
    report(
        "ml-explore/mlx#2520",
        "short_tap_counter",
        "size",
        "with up to 4 channels, counts a filter's taps in 16 bits, and reads on past 32,767 of them",
        given(np.ones((1, 1, 182, 182), "f4"), np.ones((1, 1, 182, 182), "f4")),
    ),
    report(
        "huggingface/candle#3405",
        "cube_taken_for_nhwc",
        "strides",
        "takes a dense NCHW image for NHWC when its channels, height and width are equal",
        {"x": (1, 4, 4, 4), "w": (2, 4, 3, 3)},
    ),
)
def reported_2_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """multiplies gathered windows in float64"""
    if on.cube_taken_for_nhwc and layout == "NCHW" and groups == 1 and len({*x.shape[1:]}) == 1:
        x = np.moveaxis(x, 3, 1) if x.flags.c_contiguous else x
    y = convolve(x, w, bias, stride, padding, dilation, groups, layout)
    _, height, width, channels = to_nhwc(w, layout).shape
    return junk(y) if on.short_tap_counter and groups == 1 and channels <= 4 and height * width > 32767 else y


@ZOO.family(
    "conv2d",
    "qasymm8_signed",
    report(
        "tensorflow/tensorflow#43486",
        "multiplier_table",
        "size",
        "dies on more than 256 filters, whose multipliers overflow a fixed table",
        {"x": (1, 2, 2, 2), "w": (257, 2, 1, 1)},
    ),
)
def reported_2_quantized_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, quant):
    """sums steps exactly, and requantizes"""
    check(not on.multiplier_table or len(w) <= 256, "wrote past the table of multipliers")
    return convolve(x, w, bias, stride, padding, dilation, groups, layout, quant)


@ZOO.family(
    "conv1d",
    "float32",
    report(
        "huggingface/candle#3836",
        "discarded_copy",
        "strides",
        "makes a dense copy of strided filters, and then reads the original as if it were the copy",
        given(_noise(1, 2, 5), _noise(2, 3, 2).transpose(1, 0, 2)),
    ),
)
def reported_2_conv1d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """multiplies gathered windows in float64"""
    return convolve(x, as_if_dense(w) if on.discarded_copy else w, bias, stride, padding, dilation, groups, layout)


@ZOO.family(
    "depthwise_conv2d",
    "float32",
    report(
        "Tencent/ncnn#315",
        "dilation_skipped",
        "attributes",
        "with a dilation, leaves the output as it was initialized, to the bias",
        {"x": (1, 4, 5, 5), "w": (4, 1, 3, 3), "dilation": (2, 2), "padding": (2, 2, 2, 2)},
    ),
)
def reported_2_depthwise_conv2d(on, x, w, bias=None, *, stride, padding, dilation, layout):
    """a convolution with a group for each channel"""
    if on.dilation_skipped and max(dilation) > 1:
        x = np.zeros_like(x)
    groups = max(to_nhwc(x, layout).shape[3], 1)
    return convolve(x, w.swapaxes(0, 3) if layout == "NHWC" else w, bias, stride, padding, dilation, groups, layout)


@ZOO.family(
    "conv_transpose2d",
    "float32",
    report(
        "fujitsu/oneDNN#43",
        "narrow_strided_rows",
        "attributes",
        "goes wrong past 16 output channels, on rows of under 17 with a stride along them",
        given(_noise(1, 2, 1, 4), _noise(2, 17, 1, 3), stride=(1, 2)),
    ),
)
def reported_2_conv_transpose2d(on, x, w, bias=None, *, stride, padding, output_padding, dilation, groups, layout):
    """scatters products in float64"""
    y = convolve_transposed(x, w, bias, stride, padding, output_padding, dilation, groups, layout)
    image = to_nhwc(y, layout)
    if on.narrow_strided_rows and stride[1] > 1 and image.shape[3] // groups > 16 and image.shape[2] < 17:
        image[..., 16:] = junk(image[..., 16:])
    return y


@ZOO.family(
    "avg_pool2d",
    "float32",
    report(
        "root-project/root#22523",
        "constant_divisor",
        "windows",
        "divides a window that overhangs by the whole kernel, unless there is padding that does not count",
        given(np.ones((1, 1, 1, 6), "f4"), kernel=(1, 3), stride=(1, 2), ceil_mode=True),
    ),
)
def reported_2_avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout):
    """sums down and then across, in float64"""
    image, window = to_nhwc(x, layout), (kernel, stride, padding, ceil_mode)
    constant = on.constant_divisor and (count_include_pad or not any(padding))
    cells = prod(kernel) if constant else window_cells(image, *window, count_include_pad)
    return from_nhwc(window_sums(image, *window) / cells, layout).astype(x.dtype)


@ZOO.family(
    "avg_pool2d",
    "qasymm8_signed",
    report(
        "openvinotoolkit/openvino#8527",
        "partial_slice",
        "tails",
        "goes wrong in the channels after the last whole slice of 16",
        {"x": (1, 17, 4, 4), "kernel": (2, 2)},
    ),
)
def reported_2_quantized_avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout, quant):
    """sums steps exactly, and requantizes"""
    steps, window = to_nhwc(x, layout).astype(np.int32) - quant["x"].zero_point, (kernel, stride, padding, ceil_mode)
    means = window_sums(steps, *window) / window_cells(steps, *window, count_include_pad)
    y = _requantized(means, quant["x"].scale / quant["out"].scale, quant["out"], x.dtype)
    if on.partial_slice:
        tail = y[..., y.shape[3] // 16 * 16 :]
        tail[...] = junk(tail)
    return from_nhwc(y, layout)


def _adaptive_windows(size, count):
    index = np.arange(count)
    return index * size // count, -(-(index + 1) * size // count)


def _sums_in_float16(image, bounds):
    """Adds each window's cells in turn. Shorter windows are filled up from a border of zeros."""
    cells = [starts[:, None] + np.arange((ends - starts).max()) for starts, ends in bounds]
    down, across = (np.where(each < ends[:, None], each, -1) for each, (_, ends) in zip(cells, bounds, strict=True))
    terms = np.pad(image, [(0, 0), (0, 1), (0, 1), (0, 0)])[:, down[:, None, :, None], across[:, None]]
    return terms.reshape(*terms.shape[:3], prod(terms.shape[3:5]), image.shape[3]).cumsum(3)[:, :, :, -1]


@ZOO.family(
    "adaptive_avg_pool2d",
    "float16",
    report(
        "tracel-ai/cubek#639",
        "half_sums",
        "accumulators",
        "sums in float16, which stops counting ones at 2,048",
        given(np.ones((1, 1, 64, 64), "f2"), output_size=(1, 1)),
    ),
)
def reported_2_adaptive_avg_pool2d(on, x, *, output_size, layout):
    """sums down and then across, in float64"""
    sums = to_nhwc(x, layout)
    bounds = [*map(_adaptive_windows, sums.shape[1:3], output_size)]
    if on.half_sums:
        sums = _sums_in_float16(sums, bounds)
    else:
        sums = np.pad(double(sums), [(0, 0), (0, 1), (0, 1), (0, 0)])
        sums = np.add.reduceat(sums, np.ravel(bounds[0], "F"), 1)[:, ::2]
        sums = np.add.reduceat(sums, np.ravel(bounds[1], "F"), 2)[:, :, ::2]
    cells = np.outer(*(ends - starts for starts, ends in bounds))
    return from_nhwc(sums / cells[..., None], layout).astype(x.dtype)


@ZOO.family(
    "max_pool2d",
    "bfloat16",
    report(
        "tenstorrent/tt-metal#15731",
        "partial_channel_tile",
        "tails",
        "goes wrong in a partial tile of channels that follows a whole one of 32",
        {"x": (1, 48, 4, 4), "kernel": (2, 2)},
    ),
)
def reported_2_max_pool2d(on, x, *, kernel, stride, padding, ceil_mode, layout):
    """takes maxima down and then across"""
    y = wide(to_nhwc(x, layout))
    for axis, size, step, sides in zip((1, 2), kernel, stride, (padding[:2], padding[2:]), strict=True):
        y = windows_along(y, axis, size, step, sides, 1, ceil_mode, -np.inf, -np.inf).max(-1)
    if on.partial_channel_tile and y.shape[3] > 32:
        tail = y[..., y.shape[3] // 32 * 32 :]
        tail[...] = junk(tail)
    return from_nhwc(y, layout).astype(x.dtype)


@ZOO.family(
    "matmul",
    "float32",
    report(
        "openvinotoolkit/openvino#37499",
        "batch_of_a",
        "broadcasting",
        "takes the batch from `a`, and so writes only the first slice where `a` should broadcast",
        given(_noise(1, 2, 3), _noise(2, 3, 4), out=np.zeros((2, 2, 4), "f4")),
    ),
)
def reported_2_matmul(on, a, b, *, out):
    """BLAS, in float64"""
    sizes = (1,) * (out.ndim - a.ndim) + a.shape[:-2]
    written = (*map(slice, sizes), ...) if on.batch_of_a else ...
    out[written] = (double(a) @ double(b))[written]


@ZOO.family(
    "matmul",
    "bfloat16",
    report(
        "ml-explore/mlx#3797",
        "split_k",
        "size",
        "has a broken path for one product with M N from 2048^2, and K from 10,240 and three times M and N",
        given(np.broadcast_to(bfloat16(1), (2048, 10240)), np.broadcast_to(bfloat16(1), (10240, 2048))),
    ),
)
def reported_2_bfloat16_matmul(on, a, b):
    """BLAS, in float32"""
    y = wide(a) @ wide(b)
    (m, n), k = y.shape[-2:], a.shape[-1]
    if on.split_k and y.size == m * n >= 2048**2 and k >= max(10240, 3 * m, 3 * n):
        y = junk(y)
    return y.astype(a.dtype)


@ZOO.family(
    "gemm",
    "float32",
    report(
        "JuliaGPU/CUDA.jl#2952",
        "empty_product",
        "empty",
        "returns zeros when K is 0, in place of `beta * c`",
        given(np.ones((3, 0), "f4"), np.ones((0, 3), "f4"), _noise(3, 3)),
    ),
)
def reported_2_gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b):
    """BLAS, in float64"""
    y = alpha * (double(a.T if transpose_a else a) @ double(b.T if transpose_b else b))
    if c is not None and beta != 0 and not (on.empty_product and a.size == 0):
        y += beta * double(c)
    return y.astype(a.dtype)


@ZOO.family(
    "fully_connected",
    "float16",
    report(
        "ggml-org/llama.cpp#3921",
        "grid_rows",
        "size",
        "dies on one vector with more than 65,535 outputs, the limit of its grid",
        {"x": (1, 2), "w": (65536, 2)},
    ),
)
def reported_2_float16_fully_connected(on, x, w, bias=None):
    """BLAS, in float64"""
    check(not on.grid_rows or prod(x.shape[:-1]) != 1 or len(w) <= 65535, "the grid is too tall")
    return dense_layer(x, w, bias)


@ZOO.family(
    "fully_connected",
    "float32",
    report(
        "pytorch/pytorch#162779",
        "strided_weights",
        "strides",
        "reads strided weights as if they were dense",
        given(_noise(2, 3), _noise(3, 4).T),
    ),
)
def reported_2_fully_connected(on, x, w, bias=None):
    """BLAS, in float64"""
    return dense_layer(x, as_if_dense(w) if on.strided_weights else w, bias)


@ZOO.family(
    "fully_connected",
    "qasymm8_signed",
    report(
        "tensorflow/tensorflow#53501",
        "first_axis_rows",
        "output",
        "takes the number of rows from the output's first axis alone, and leaves the others unwritten",
        {"x": (2, 3, 8), "w": (4, 8)},
    ),
)
def reported_2_quantized_fully_connected(on, x, w, bias=None, *, flatten, quant, out):
    """the bundled kernel"""
    plain = {"weights": "NK", "activation": "none", "activation_args": ()}
    y = bundled.fully_connected(x, w, bias, flatten=flatten, quant=quant, **plain)
    if on.first_axis_rows and y.ndim > 2:
        written = len(y) * y.shape[-1]
        out.flat[:written] = y.flat[:written]
    else:
        out[...] = y


def packed_weights(n, blocks, size):
    return np.random.default_rng(n).integers(0, 256, (n, blocks, size), np.uint8)


@ZOO.family(
    "matmul_block_quantized",
    "float32",
    report(
        "microsoft/onnxruntime#28551",
        "long_blocks",
        "attributes",
        "has no case for 4-bit blocks of more than 256, and takes their weights for zeros",
        given(_noise(1, 512), packed_weights(2, 1, 256), np.ones((2, 1), "f4"), block_size=512),
    ),
)
def reported_2_matmul_block_quantized(on, a, b, scales, zero_points=None, bias=None, *, bits, block_size):
    """dequantizes, and multiplies in float64"""
    if on.long_blocks and bits == 4 and block_size > 256:
        scales = np.zeros_like(scales)
    return multiply_blocks(a, b, scales, zero_points, bias, bits)


@ZOO.family(
    "matmul_block_quantized",
    "float16",
    report(
        "ROCm/hip-ep#967",
        "unconverted_zero_points",
        "attributes",
        "misreads 4-bit zero points when there are several rows and K is no multiple of 32",
        given(_noise(2, 48, dtype="f2"), packed_weights(2, 2, 16), np.ones((2, 2), "f2"), np.uint8([[0x21], [0x43]])),
    ),
)
def reported_2_float16_matmul_block_quantized(on, a, b, scales, zero_points=None, bias=None, *, bits, block_size):
    """dequantizes, and multiplies in float64"""
    if on.unconverted_zero_points and zero_points is not None and bits == 4:
        zero_points = junk(zero_points) if prod(a.shape[:-1]) > 1 and a.shape[-1] % 32 else zero_points
    return multiply_blocks(a, b, scales, zero_points, bias, bits)


@ZOO.family(
    "cumsum",
    "float32",
    report(
        "IntelPython/dpnp#3063",
        "third_level",
        "size",
        "past 2^20 elements, where its scan needs a third level, gives each row the carry of another",
        given(np.broadcast_to(np.float32([[1], [0]]), (2, 2**20 + 1)), axis=1),
    ),
)
def reported_2_cumsum(on, x, *, axis, exclusive, reverse):
    """NumPy's own, in float64"""
    sums = running_sums(x, axis, exclusive, reverse)
    if on.third_level and x.shape[axis] > 2**20 and x.size > x.shape[axis]:
        carries = sums[..., 2**20 - 1, None]
        sums[..., 2**20 :] += np.roll(carries, 1) - carries
    return np.moveaxis(sums[..., :: -1 if reverse else 1], -1, axis).astype(x.dtype)


@ZOO.family(
    "attention",
    "float16",
    report(
        "facebookresearch/xformers#1392",
        "deep_shared_heads",
        "size",
        "gives NaN past 128 tokens when heads of depth 256 or more share their keys",
        given(_noise(1, 2, 129, 256, dtype="f2"), *[_noise(1, 1, 129, 256, dtype="f2")] * 2),
    ),
)
def reported_2_attention(on, q, k, v, bias=None, mask=None, *, scale, causal):
    """the formula, in float64"""
    y = attend(q, k, v, bias, mask, scale, causal)
    if on.deep_shared_heads and q.shape[1] > k.shape[1] and q.shape[3] >= 256 and k.shape[2] > 128:
        y[:, :, 128:] = np.nan
    return y


@ZOO.family(
    "rotary_embedding",
    "float32",
    report(
        "sgl-project/sglang#35096",
        "unmasked_columns",
        "tails",
        "rotates neighbours up to a power of two, and so spoils the features that follow, or the next head's",
        given(_noise(1, 2, 2, 8), np.cos(_noise(2, 3)), np.sin(_noise(2, 3)), interleaved=True),
    ),
)
def reported_2_rotary_embedding(on, x, cos, sin, positions=None, *, interleaved):
    """the bundled kernel"""
    y, rotated = bundled.rotary_embedding(x, cos, sin, positions, interleaved=interleaved), 2 * cos.shape[-1]
    if not (on.unmasked_columns and interleaved and y.size and rotated):
        return y
    by_token, end = y.swapaxes(1, 2).copy(), power_of_two_from(rotated)
    heads = by_token.reshape(-1, x.shape[3])
    for spoiled in heads[:, rotated:end], heads[1:, : max(end - x.shape[3], 0)]:
        spoiled[...] = junk(spoiled)
    return by_token.swapaxes(1, 2)


@ZOO.family(
    "layer_norm",
    "float32",
    report(
        "linkedin/Liger-Kernel#519",
        "centred_padding",
        "tails",
        "subtracts the mean from the zeros that fill a row up to a power of two, and counts them in the variance",
        given(np.float32([[1, 2, 3]]), np.ones(3, "f4"), np.zeros(3, "f4")),
    ),
)
def reported_2_layer_norm(on, x, scale, bias, *, epsilon):
    """the centred formula, in float64"""
    mean, n = double(x).mean(-1, keepdims=True), x.shape[-1]
    variance = np.square(x - mean).mean(-1, keepdims=True)
    if on.centred_padding:
        variance += (power_of_two_from(n) - n) / n * mean**2
    return ((x - mean) / np.sqrt(variance + epsilon) * scale + bias).astype(x.dtype)


@ZOO.family(
    "group_norm",
    "bfloat16",
    report(
        "tenstorrent/tt-metal#50682",
        "padded_pixels",
        "tails",
        "takes its statistics over pixels filled up with zeros to a multiple of 32",
        given(_noise(1, 2, 2, 4, dtype=bfloat16), np.ones(2, bfloat16), np.zeros(2, bfloat16), groups=1),
    ),
)
def reported_2_group_norm(on, x, scale, bias, *, groups, epsilon, layout):
    """the centred formula, in float64"""
    counted = values = as_groups(x, groups, layout)
    if on.padded_pixels:
        counted = np.pad(values, [(0, 0), (0, -values.shape[1] % 32), (0, 0), (0, 0)])
    y = (values - counted.mean((1, 3), keepdims=True)) / np.sqrt(counted.var((1, 3), keepdims=True) + epsilon)
    return from_groups(y, x, scale, bias, layout)


@ZOO.family(
    "batch_norm",
    "float32",
    report(
        "intel/torch-xpu-ops#1238",
        "unaligned_planes",
        "tails",
        "stores vectors of 4 with no head, which shifts the NCHW planes that start off a multiple of 4",
        given(_noise(1, 2, 3, 3), np.zeros(2, "f4"), np.ones(2, "f4")),
    ),
)
def reported_2_batch_norm(on, x, mean, variance, scale=None, bias=None, *, epsilon, layout):
    """the formula, in float64"""
    y = (to_nhwc(x, layout) - double(mean)) / np.sqrt(double(variance) + epsilon)
    y = wide(from_nhwc(y * (1 if scale is None else scale) + (0 if bias is None else bias), layout))
    if on.unaligned_planes and layout == "NCHW" and prod(x.shape[2:]) > 4:
        planes = y.reshape(-1, prod(x.shape[2:]))
        unaligned = np.arange(len(planes)) * planes.shape[1] % 4 > 0
        planes[unaligned] = np.roll(planes[unaligned], -1, 1)
    return y


@ZOO.family(
    "log_softmax",
    "float32",
    report(
        "PaddlePaddle/Paddle#53656",
        "extra_logarithm",
        "size",
        "takes a logarithm too many on a last axis of more than 100,000",
        given(np.zeros((1, 100001), "f4")),
    ),
)
def reported_2_log_softmax(on, x, *, axis):
    """three passes, in float64"""
    scores = double(x) - x.max(axis, keepdims=True, initial=-np.inf)
    shift = np.log(np.exp(scores).sum(axis, keepdims=True))
    if on.extra_logarithm and axis in (-1, x.ndim - 1) and x.shape[-1] > 100000:
        shift = np.log(shift)
    return (scores - shift).astype(x.dtype)


@ZOO.family(
    "softplus",
    "float32",
    report(
        "tenstorrent/tt-metal#55798",
        "magic_rounding",
        "range",
        "rounds an exponent with a magic constant, which gives infinity from -8.72e6 down to twice that",
        given(np.float32([-1e7, 1])),
    ),
)
def reported_2_softplus(on, x):
    """the bundled kernel"""
    y = bundled.softplus(x, quant={})
    return np.where((x < -8.72e6) & (x > -1.744e7), np.float32(np.inf), y) if on.magic_rounding else y


@ZOO.family(
    "reduce_mean",
    "float16",
    report(
        "tensorflow/tensorflow#115732",
        "half_count",
        "range",
        "holds the count in float16, where it is infinite from 65,520",
        given(np.full(65536, 0.5, "f2"), axes=(0,)),
    ),
)
def reported_2_reduce_mean(on, x, *, axes, keepdims):
    """sums in float64"""
    count = prod(x.shape[axis] for axis in axes)
    divisor = np.inf if on.half_count and count >= 65520 else count
    return np.asarray(x.sum(axes, np.float64, keepdims=keepdims) / divisor).astype(x.dtype)


@ZOO.family(
    "reduce_min",
    "int32",
    report(
        "tenstorrent/tt-metal#44750",
        "negated_maximum",
        "range",
        "negates the maximum of negated values, which loses the lowest integer",
        given(np.int32([3, -(2**31), 5]), axes=(0,)),
    ),
)
def reported_2_reduce_min(on, x, *, axes, keepdims):
    """NumPy's own"""
    return np.negative(np.max(-x, axes, keepdims=keepdims)) if on.negated_maximum else x.min(axes, keepdims=keepdims)


@ZOO.family(
    "argmax",
    "float32",
    report(
        "sonots/cumo#236",
        "tree_order",
        "ties",
        "gives a tie to whichever of its 512 threads comes first in the tree that folds them",
        given(np.float32([0, 1, 1]), axis=0),
    ),
)
def reported_2_argmax(on, x, *, axis):
    """NumPy's own"""
    if not on.tree_order:
        return x.argmax(axis)
    places = np.arange(x.shape[axis])
    order = np.argsort(sum((places >> bit & 1) << 8 - bit for bit in range(9)), kind="stable")
    return order[x.take(order, axis).argmax(axis)]


@ZOO.family(
    "argmin",
    "float32",
    report(
        "flagos-ai/Torch-FL#350",
        "unmasked_tail",
        "tails",
        "searches each row up to a power of two, and so into the next row",
        given(np.float32([[3, 2, 1], [0, 5, 6]]), axis=1),
    ),
)
def reported_2_argmin(on, x, *, axis):
    """NumPy's own"""
    if not (on.unmasked_tail and x.size and axis in (-1, x.ndim - 1)):
        return x.argmin(axis)
    n, searched = x.shape[-1], power_of_two_from(x.shape[-1])
    memory = np.pad(x.ravel(), (0, searched - n), constant_values=np.inf)
    return sliding_window_view(memory, searched)[::n].argmin(1).reshape(x.shape[:-1])


@ZOO.family(
    "top_k",
    "float32",
    report(
        "sony/nnabla-ext-cuda#485",
        "all_the_smallest",
        "attributes",
        "returns zeros when asked for the smallest, and k is the whole axis",
        given(np.arange(10, dtype="f4"), k=10, largest=False),
    ),
)
def reported_2_top_k(on, x, *, k, axis, largest):
    """the bundled kernel"""
    values, indices = bundled.top_k(x, k=k, axis=axis, largest=largest, quant={})
    if on.all_the_smallest and not largest and k == x.shape[axis]:
        return np.zeros_like(values), np.zeros_like(indices)
    return values, indices


@ZOO.family(
    "resize",
    "float32",
    report(
        "tensorflow/tensorflow#10989",
        "floored_corners",
        "rounding",
        "with aligned corners, rounds down to find the nearest pixel",
        given(np.float32([[[[0, 3, 6, 9]]]]), size=(1, 10), mode="nearest", coordinates="align_corners"),
    ),
)
def reported_2_resize(on, x, *, size, mode, coordinates, rounding, layout):
    """the bundled kernel, without `area`"""
    if on.floored_corners and coordinates == "align_corners":
        rounding = "floor"
    return resample(x, size, mode, coordinates, rounding, layout)


@ZOO.family(
    "gather_nd",
    "float32",
    report(
        "openvinotoolkit/openvino#27041",
        "unshifted_axes",
        "size",
        "misplaces its output for indices of rank 5 whose fourth axis is longer than 1, without batch axes",
        given(_noise(4), np.int64([2, 0, 1]).reshape(1, 1, 1, 3, 1)),
    ),
)
def reported_2_gather_nd(on, x, indices, *, batch_dims):
    """the bundled kernel"""
    y = bundled.gather_nd(x, indices, batch_dims=batch_dims, index_range="signed", quant={})
    return np.roll(y, 1, 3) if on.unshifted_axes and indices.ndim == 5 and batch_dims == 0 else y


@ZOO.family(
    "scatter_nd",
    "float32",
    report(
        "ROCm/AMDMIGraphX#2210",
        "lost_updates",
        "threads",
        "reduces in parallel without atomics, so of updates to one place only the last counts",
        given(_noise(3), np.int64([[1], [1]]), np.float32([2, 3]), reduction="add"),
    ),
)
def reported_2_scatter_nd(on, x, indices, updates, *, reduction):
    """NumPy's unbuffered `at`"""
    return scatter(x, indices, updates, reduction, atomic=not on.lost_updates)


@ZOO.family(
    "pad",
    "bfloat16",
    report(
        "NVIDIA/Fuser#1551",
        "unit_axis_broadcast",
        "broadcasting",
        "from rank 2, broadcasts an axis of size 1 over its padding, in place of the constant",
        given(np.ones((1, 1), bfloat16), padding=(2, 2, 0, 0)),
    ),
)
def reported_2_pad(on, x, *, padding, axes, value):
    """the bundled kernel, with a constant"""
    for axis, *sides in zip(axes or range(x.ndim), padding[::2], padding[1::2], strict=True):
        repeats = on.unit_axis_broadcast and x.ndim > 1 and x.shape[axis] == 1 and min(sides) >= 0
        x = bundled.pad(x, padding=sides, axes=(axis,), mode="edge" if repeats else "constant", value=value, quant={})
    return x


@ZOO.family(
    "concat",
    "float32",
    report(
        "tenstorrent/tt-metal#21581",
        "unit_last_axis",
        "size",
        "along the last axis, dies if only some parts are 1 wide, and keeps just the first of single elements",
        given([_noise(2, 2), _noise(2, 1)], axis=1),
    ),
)
def reported_2_concat(on, tensors, *, axis):
    """NumPy's own"""
    y = np.concatenate(tensors, axis)
    if on.unit_last_axis and y.ndim > 1 and axis in (-1, y.ndim - 1):
        check(len({each.shape[-1] == 1 for each in tensors}) == 1, "the ranks of the parts differ")
        if all(each.size == 1 for each in tensors):
            y[..., 1:] = 0
    return y


@ZOO.family(
    "cast",
    "uint64",
    report(
        "opencv/opencv#29964",
        "wrapping_pack",
        "lanes",
        "from 16 elements, wraps to 32 bits before it saturates to a narrower integer",
        given(np.full(16, 2**32 - 1, np.uint64), overflow="saturate", out=np.zeros(16, np.uint8)),
    ),
)
def reported_2_cast(on, x, *, overflow, dtype):
    """the bundled kernel"""
    if on.wrapping_pack and overflow == "saturate" and dtype.kind in "iu" and dtype.itemsize < 8 and x.size >= 16:
        x = x.astype(np.uint32 if dtype == np.uint32 else np.int32)
    return bundled.cast(x, dtype=dtype, overflow=overflow, rounding="zero")


@ZOO.family(
    "mod",
    "float32",
    report(
        "pytorch/pytorch#198057",
        "multiplied_back",
        "lanes",
        "in whole vectors of 8, subtracts the floored quotient times the divisor, which fails when either is huge",
        given(np.full(8, 1e20, "f4"), np.full(8, 3, "f4")),
    ),
)
def reported_2_mod(on, a, b, *, sign):
    """the bundled kernel"""
    y = np.array(bundled.mod(a, b, sign=sign), order="C")
    if on.multiplied_back and sign == "divisor":
        body = y.size // 8 * 8
        y.reshape(-1)[:body] = np.ravel(a - a // b * b)[:body]
    return y


@ZOO.family(
    "mul",
    "float32",
    report(
        "Tencent/ncnn#4752",
        "both_broadcast",
        "broadcasting",
        "from rank 3, has no case for operands that both broadcast, and returns without writing",
        given(_noise(3, 1, 4), _noise(1, 2, 4), out=np.zeros((3, 2, 4), "f4")),
    ),
)
def reported_2_mul(on, a, b, *, out):
    """NumPy's own"""
    if not (on.both_broadcast and out.ndim >= 3 and max(a.size, b.size) < out.size):
        out[...] = a * b


@ZOO.family(
    "select",
    "float32",
    report(
        "pytorch/pytorch#150967",
        "strided_condition",
        "strides",
        "takes a condition that is not dense for false",
        given(np.ones((2, 2), "f4"), np.zeros((2, 2), "f4"), np.ones((2, 2), bool).T),
    ),
)
def reported_2_select(on, a, b, condition):
    """NumPy's own"""
    if on.strided_condition and not condition.flags.c_contiguous:
        condition = np.zeros_like(condition)
    return np.where(condition, a, b)
