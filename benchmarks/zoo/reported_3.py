"""A third round of held-out faults: the other half of the reports that were collected for reported_2.py."""

from math import prod

import numpy as np
from ml_dtypes import bfloat16

from kernelproof.targets.bundled import numpy_kernels as bundled
from kernelproof.targets.bundled.numpy_kernels.common import from_nhwc, to_nhwc

from .common import check, keep_bits, wide
from .reported import _noise, _quantized, _requantized, given, report
from .reported_2 import (
    as_groups,
    as_if_dense,
    attend,
    convolve,
    convolve_transposed,
    dense_layer,
    double,
    from_groups,
    junk,
    multiply_blocks,
    packed_weights,
    passes,
    resample,
    running_sums,
    scatter,
    window_cells,
    window_sums,
    windows_along,
)
from .specimens import Collection

ZOO = Collection("python")

LOWEST = np.finfo(np.float32).min


@ZOO.family(
    "conv2d",
    "float32",
    report(
        "pytorch/pytorch#192212",
        "strided_filters",
        "strides",
        "reads strided filters as if they were dense",
        given(_noise(1, 2, 4, 4), _noise(2, 2, 3, 3, 3)[:, :, 1]),
    ),
)
def reported_3_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """multiplies gathered windows in float64"""
    return convolve(x, as_if_dense(w) if on.strided_filters else w, bias, stride, padding, dilation, groups, layout)


@ZOO.family(
    "conv2d",
    "bfloat16",
    report(
        "tenstorrent/tt-metal#30263",
        "folded_stride",
        "attributes",
        "to fold the stride into the channels, pads a kernel by its remainder, and loses a tap if that does not divide",
        given(np.ones((1, 1, 9, 9), bfloat16), np.ones((1, 1, 7, 7), bfloat16), stride=(3, 3)),
    ),
)
def reported_3_bfloat16_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """multiplies gathered windows in float64"""
    if on.folded_stride and groups == max(dilation) == 1:
        w = w.copy()
        for axis, step in zip((1, 2), stride, strict=True):
            taps = np.moveaxis(to_nhwc(w, layout), axis, 0)
            if (len(taps) + len(taps) % step) % step:
                taps[-1] = 0
    return convolve(x, w, bias, stride, padding, dilation, groups, layout)


@ZOO.family(
    "conv2d",
    "qasymm8_signed",
    report(
        "apache/tvm#13364",
        "padded_with_stored_zeros",
        "quantization",
        "folds the input's zero point into the bias, which is wrong for windows that reach the padding",
        given(
            _quantized(np.zeros((1, 1, 2, 2)), "qasymm8_signed", 1.0, -5),
            _quantized(np.ones((1, 1, 3, 3)), "qasymm8_signed", 1.0),
            padding=(1, 1, 1, 1),
            out=_quantized(np.zeros((1, 1, 2, 2)), "qasymm8_signed", 1.0),
        ),
    ),
)
def reported_3_quantized_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, quant):
    """sums steps exactly, and requantizes"""
    if on.padded_with_stored_zeros:
        x = from_nhwc(np.pad(to_nhwc(x, layout), [(0, 0), padding[:2], padding[2:], (0, 0)]), layout)
        padding = 0, 0, 0, 0
    return convolve(x, w, bias, stride, padding, dilation, groups, layout, quant)


@ZOO.family(
    "conv1d",
    "qasymm8_signed",
    report(
        "pytorch/executorch#20558",
        "uneven_same_padding",
        "windows",
        "puts the longer side first when an even kernel is padded to keep the length",
        {"x": (1, 2, 16), "w": (4, 2, 4), "padding": (1, 2)},
    ),
)
def reported_3_quantized_conv1d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, quant):
    """sums steps exactly, and requantizes"""
    total = (to_nhwc(w, layout).shape[1] - 1) * dilation[0]
    if on.uneven_same_padding and (*stride, *padding) == (1, total // 2, total - total // 2):
        padding = padding[::-1]
    return convolve(x, w, bias, stride, padding, dilation, groups, layout, quant)


@ZOO.family(
    "conv_transpose2d",
    "float32",
    report(
        "microsoft/onnxruntime#2688",
        "added_dilation",
        "attributes",
        "sizes its output for a kernel that spans `size + dilation - 1`, which holds only for a size of 2",
        given(_noise(1, 1, 2, 2), _noise(1, 1, 3, 3), dilation=(3, 1)),
    ),
    report(
        "ARM-software/ComputeLibrary#743",
        "uneven_padding",
        "windows",
        "crops the wrong sides when the padding is asymmetric",
        given(_noise(1, 1, 3, 3), _noise(1, 1, 3, 3), stride=(2, 2), padding=(1, 2, 1, 2)),
    ),
)
def reported_3_conv_transpose2d(on, x, w, bias=None, *, stride, padding, output_padding, dilation, groups, layout):
    """scatters products in float64"""
    if on.added_dilation:
        kernel = to_nhwc(w, layout).shape[1:3]
        check(not (np.subtract(kernel, 2) * np.subtract(dilation, 1)).any(), "the output has another shape")
    if on.uneven_padding:
        padding = padding[1], padding[0], padding[3], padding[2]
    return convolve_transposed(x, w, bias, stride, padding, output_padding, dilation, groups, layout)


@ZOO.family(
    "avg_pool2d",
    "float32",
    report(
        "sonos/tract#2851",
        "overhang_counted",
        "windows",
        "with count_include_pad and ceil_mode, also counts the cells beyond the padding",
        given(np.ones((1, 1, 1, 5), "f4"), kernel=(1, 2), stride=(1, 2), ceil_mode=True, count_include_pad=True),
    ),
)
def reported_3_avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout):
    """sums down and then across, in float64"""
    image, window = to_nhwc(x, layout), (kernel, stride, padding, ceil_mode)
    constant = on.overhang_counted and count_include_pad
    cells = prod(kernel) if constant else window_cells(image, *window, count_include_pad)
    return from_nhwc(window_sums(image, *window) / cells, layout).astype(x.dtype)


@ZOO.family(
    "avg_pool2d",
    "qasymm8_signed",
    report(
        "ARM-software/CMSIS_5#897",
        "short_sums",
        "accumulators",
        "sums a window's stored values in 16 bits",
        given(
            _quantized(np.full((1, 1, 17, 17), 127), "qasymm8_signed", 1.0),
            kernel=(17, 17),
            out=_quantized([[[[0]]]], "qasymm8_signed", 1.0),
        ),
    ),
)
def reported_3_quantized_avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout, quant):
    """sums stored values exactly, and requantizes"""
    image, window = to_nhwc(x, layout), (kernel, stride, padding, ceil_mode)
    sums = window_sums(image, *window)
    if on.short_sums:
        sums = (sums + 2**15) % 2**16 - 2**15
    steps = sums - quant["x"].zero_point * window_cells(image, *window, False)
    means = steps / window_cells(image, *window, count_include_pad)
    return from_nhwc(_requantized(means, quant["x"].scale / quant["out"].scale, quant["out"], x.dtype), layout)


@ZOO.family(
    "max_pool2d",
    "float32",
    report(
        "microsoft/onnxruntime#29637",
        "clamped_start",
        "windows",
        "moves a window that starts in the padding to the first pixel, off the grid of its dilation",
        given(np.float32([[[[1, 9, 2, 8]]]]), kernel=(1, 2), padding=(0, 0, 1, 1), dilations=(1, 2)),
    ),
)
def reported_3_max_pool2d(on, x, *, kernel, stride, padding, dilations, ceil_mode, layout):
    """takes maxima down and then across"""
    y, along = to_nhwc(x, layout), zip((1, 2), kernel, stride, (padding[:2], padding[2:]), dilations, strict=True)
    for axis, size, step, sides, gap in along:
        lines = np.moveaxis(y, axis, 0)
        y = windows_along(y, axis, size, step, sides, gap, ceil_mode, -np.inf, -np.inf).max(-1)
        if on.clamped_start and gap > 1:
            starts = np.arange(-sides[0], 0, step)[: y.shape[axis]]
            last = np.clip(starts + (size - 1) * gap, 0, len(lines) - 1)
            np.moveaxis(y, axis, 0)[: len(starts)] = np.maximum.accumulate(lines[::gap])[last // gap]
    return from_nhwc(y, layout)


@ZOO.family(
    "matmul",
    "bfloat16",
    report(
        "tenstorrent/tt-llk#697",
        "tiny_tile",
        "size",
        "gets only the first 32 columns right for 1, 2, 4 or 8 rows, K = 32, and 2 to 8 whole tiles of columns",
        {"a": (8, 32), "b": (32, 64)},
    ),
)
def reported_3_bfloat16_matmul(on, a, b):
    """BLAS, in float32"""
    y = wide(a) @ wide(b)
    if on.tiny_tile and a.shape[-2] in (1, 2, 4, 8) and a.shape[-1] == 32 and b.shape[-1] in range(64, 257, 32):
        y[..., 32:] = junk(y[..., 32:])
    return y.astype(a.dtype)


@ZOO.family(
    "matmul",
    "float32",
    report(
        "microsoft/onnxruntime#21483",
        "empty_sum",
        "empty",
        "dies when K is 0, where the product is all zeros",
        given(np.ones((2, 0), "f4"), np.ones((0, 2), "f4")),
    ),
    report(
        "ml-explore/mlx#3983",
        "batch_into_rows",
        "precision",
        "folds a batch of single rows that share `b` into one matrix, whose path rounds to TF32",
        given(np.ones((2, 1, 1), "f4"), _noise(1, 8)),
    ),
)
def reported_3_matmul(on, a, b):
    """BLAS, in float64"""
    shared = all(size == 1 or stride == 0 for size, stride in zip(b.shape[:-2], b.strides, strict=False))
    if on.batch_into_rows and shared and a.shape[-2] == 1 and prod(a.shape[:-2]) > 1:
        a, b = keep_bits(a, 10), keep_bits(b, 10)
    y = double(a) @ double(b)
    check(not on.empty_sum or a.shape[-1] > 0 or y.size == 0, "a dimension is zero")
    return y.astype(a.dtype)


@ZOO.family(
    "gemm",
    "float32",
    report(
        "robertknight/rten#81",
        "partial_tiles_read",
        "output",
        "with nothing to add, still adds 0 times the old output outside its whole tiles of 6 by 16",
        given(_noise(2, 3), _noise(3, 2), beta=0.0, out=np.full((2, 2), np.nan, "f4")),
    ),
)
def reported_3_gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b, out):
    """BLAS, in float64"""
    y = alpha * (double(a.T if transpose_a else a) @ double(b.T if transpose_b else b))
    if c is not None and beta != 0:
        y += beta * double(c)
    elif on.partial_tiles_read:
        old = 0 * out
        old[: len(y) // 6 * 6, : y.shape[1] // 16 * 16] = 0
        y += old
    out[...] = y


@ZOO.family(
    "fully_connected",
    "float32",
    report(
        "pytorch/pytorch#167154",
        "expanded_input",
        "strides",
        "dies on an input with a stride of 0, whose buffer is smaller than its shape",
        given(np.broadcast_to(_noise(2, 3), (2, 2, 3)), _noise(4, 3)),
    ),
)
def reported_3_fully_connected(on, x, w, bias=None):
    """BLAS, in float64"""
    expanded = x.size and any(stride == 0 and size > 1 for stride, size in zip(x.strides, x.shape, strict=True))
    check(not (on.expanded_input and expanded), "the buffer is not large enough")
    return dense_layer(x, w, bias)


def _lost_to_saturation(a, b, size):
    """What sums of neighbouring products lose in 16 bits, once `a` is shifted to be unsigned."""
    lost, a, b = 0, a.astype(np.int32)[..., None] + 128, b.astype(np.int32)[..., None, :, :]
    for run in passes(b.shape[-2] // 2, size):
        pairs = sum(a[..., k, :] * b[..., k, :] for k in (2 * run, 2 * run + 1))
        lost = lost + (pairs - pairs.clip(-(2**15), 2**15 - 1)).sum(-2)
    return lost


@ZOO.family(
    "matmul_integer",
    "int8",
    report(
        "uxlfoundation/oneDNN#717",
        "saturated_pairs",
        "accumulators",
        "shifts `a` to be unsigned, and saturates each sum of two products to 16 bits",
        given(np.int8([[127, 127]]), np.int8([[127], [127]])),
    ),
)
def reported_3_matmul_integer(on, a, b, a_zero_point=None, b_zero_point=None):
    """the bundled kernel"""
    y = bundled.matmul_integer(a, b, a_zero_point, b_zero_point)
    if on.saturated_pairs and b.dtype == np.int8:
        y = (y - _lost_to_saturation(a, b, y.size)).astype(np.int32)
    return y


@ZOO.family(
    "matmul_block_quantized",
    "float16",
    report(
        "ROCm/hip-ep#588",
        "unpadded_rows",
        "tails",
        "when K is no multiple of 32, steps through 4-bit weights by K / 2 bytes, as if no last block were padded",
        given(_noise(1, 48, dtype="f2"), packed_weights(2, 2, 16), np.ones((2, 2), "f2")),
    ),
)
def reported_3_matmul_block_quantized(on, a, b, scales, zero_points=None, bias=None, *, bits, block_size):
    """dequantizes, and multiplies in float64"""
    k = a.shape[-1]
    if on.unpadded_rows and bits == 4 and k % 32 and k % block_size:
        b = b.ravel()[np.add.outer(np.arange(len(b)) * (k // 2), np.arange(prod(b.shape[1:])))].reshape(b.shape)
    return multiply_blocks(a, b, scales, zero_points, bias, bits)


@ZOO.family(
    "cumsum",
    "float32",
    report(
        "ml-explore/mlx#4139",
        "padded_unit_axis",
        "strides",
        "writes nothing along an axis of size 1 with a padded stride, in a tensor that is otherwise dense",
        given(_noise(1, 10)[:, 3:], axis=0, out=np.zeros((1, 7), "f4")),
    ),
)
def reported_3_cumsum(on, x, *, axis, exclusive, reverse, out):
    """NumPy's own, in float64"""
    padded = x.strides[axis] > prod(x.shape[axis:]) * x.itemsize
    if not (on.padded_unit_axis and x.shape[axis] == 1 and padded and x.flags.c_contiguous):
        out[...] = np.moveaxis(running_sums(x, axis, exclusive, reverse)[..., :: -1 if reverse else 1], -1, axis)


@ZOO.family(
    "attention",
    "float32",
    report(
        "pytorch/pytorch#109517",
        "first_block_masked",
        "masks",
        "gives NaN for a query whose first 128 keys all have a bias of the lowest float, or -inf",
        given(_noise(1, 1, 1, 4), *[_noise(1, 1, 130, 4)] * 2, np.float32([[[[-np.inf] * 128 + [0, 0]]]])),
    ),
)
def reported_3_attention(on, q, k, v, bias=None, mask=None, *, scale, causal):
    """the formula, in float64"""
    y = attend(q, k, v, bias, mask, scale, causal)
    if on.first_block_masked and bias is not None and k.shape[2] > 128:
        y[(np.broadcast_to(bias, (*q.shape[:3], k.shape[2]))[..., :128] <= LOWEST).all(3)] = np.nan
    return y


@ZOO.family(
    "attention",
    "float16",
    report(
        "huggingface/candle#3388",
        "oblong_mask",
        "attributes",
        "gives NaN when heads share their keys and a mask or bias is not square",
        given(_noise(1, 2, 2, 4, dtype="f2"), *[_noise(1, 1, 3, 4, dtype="f2")] * 2, np.zeros((2, 3), "f2")),
    ),
)
def reported_3_float16_attention(on, q, k, v, bias=None, mask=None, *, scale, causal):
    """the formula, in float64"""
    y, masked = attend(q, k, v, bias, mask, scale, causal), bias is not None or mask is not None
    if on.oblong_mask and masked and q.shape[1] > k.shape[1] and q.shape[2] != k.shape[2]:
        y[...] = np.nan
    return y


@ZOO.family(
    "rotary_embedding",
    "float32",
    report(
        "oxiglade/mlx-rs#359",
        "single_token",
        "size",
        "has a path for one dense token at a common position, which rotates only the first of the batch",
        given(_noise(2, 2, 1, 4), np.cos(_noise(1, 2)), np.sin(_noise(1, 2))),
    ),
)
def reported_3_rotary_embedding(on, x, cos, sin, positions=None, *, interleaved):
    """the bundled kernel"""
    y = bundled.rotary_embedding(x, cos, sin, positions, interleaved=interleaved)
    if on.single_token and x.shape[2] == 1 and x.flags.c_contiguous:
        angles = cos if positions is None else cos[positions]
        if (angles == angles[:1]).all():
            y[1:] = x[1:]
    return y


@ZOO.family(
    "rms_norm",
    "float32",
    report(
        "ggml-org/llama.cpp#15560",
        "whole_vectors",
        "tails",
        "dies on rows that are no multiple of 4",
        given(_noise(2, 5), np.ones(5, "f4")),
    ),
)
def reported_3_rms_norm(on, x, scale, *, epsilon):
    """the bundled kernel, in float64"""
    check(not on.whole_vectors or x.shape[-1] % 4 == 0, "a vector runs off the row")
    return bundled.rms_norm(double(x), scale, epsilon=epsilon, first_axis=-1).astype(x.dtype)


@ZOO.family(
    "layer_norm",
    "bfloat16",
    report(
        "pytorch/pytorch#184826",
        "wrapped_grid",
        "offsets",
        "on rows that are no multiple of 4, counts them modulo 2^23, and leaves zeros in the rest",
        given(np.broadcast_to(bfloat16(1), (2**23, 1)), np.ones(1, bfloat16), np.full(1, 1000, bfloat16)),
    ),
)
def reported_3_layer_norm(on, x, scale, bias, *, epsilon):
    """the bundled kernel, in float64"""
    y = bundled.layer_norm(double(x), scale, bias, epsilon=epsilon, first_axis=-1).astype(x.dtype, order="C")
    if on.wrapped_grid and x.shape[-1] % 4:
        rows = y.reshape(-1, x.shape[-1])
        rows[len(rows) % 2**23 :] = 0
    return y


@ZOO.family(
    "group_norm",
    "float32",
    report(
        "PaddlePaddle/Paddle#16654",
        "negative_variance",
        "cancellation",
        "subtracts the squared mean from the mean square, which can be negative for a nearly constant group",
        given(np.float32([[[40000, 40001, 40002, 40003]]]), np.ones(1, "f4"), np.zeros(1, "f4"), groups=1),
    ),
)
def reported_3_group_norm(on, x, scale, bias, *, groups, epsilon, layout):
    """the centred formula, in float64"""
    values = as_groups(x, groups, layout)
    mean, variance = values.mean((1, 3), keepdims=True), values.var((1, 3), keepdims=True)
    if on.negative_variance:
        variance = wide(np.square(values).mean((1, 3), keepdims=True)) - np.square(wide(mean))
    return from_groups((values - mean) / np.sqrt(variance + epsilon), x, scale, bias, layout)


def _exponentials(x, axis):
    return np.exp(double(x) - x.max(axis, keepdims=True, initial=-np.inf))


@ZOO.family(
    "softmax",
    "float32",
    report(
        "NVIDIA/TensorRT#2021",
        "leading_axes",
        "size",
        "from rank 3, dies when the first two axes together reach 65,536",
        given(np.zeros((1, 65536, 2), "f4")),
    ),
)
def reported_3_softmax(on, x, *, axis):
    """three passes, in float64"""
    check(not on.leading_axes or x.ndim < 3 or prod(x.shape[:2]) < 65536, "the grid is too large")
    weights = _exponentials(x, axis)
    return (weights / weights.sum(axis, keepdims=True)).astype(x.dtype)


@ZOO.family(
    "softmax",
    "float16",
    report(
        "huggingface/candle#3717",
        "half_total",
        "accumulators",
        "along the last axis, sums the exponentials in float16, which stops at 2,048",
        given(np.zeros((1, 4096), "f2")),
    ),
)
def reported_3_float16_softmax(on, x, *, axis):
    """three passes, in float64"""
    weights = _exponentials(x, axis)
    total = weights.sum(axis, keepdims=True)
    if on.half_total and axis in (-1, x.ndim - 1):
        total = weights.astype(x.dtype).cumsum(-1)[..., -1:]
    return (weights / total).astype(x.dtype)


@ZOO.family(
    "softplus",
    "float32",
    report(
        "pytorch/pytorch#131736",
        "strided_input",
        "strides",
        "returns zeros for an input that is not dense in row-major order",
        given(_noise(2, 3).T),
    ),
)
def reported_3_softplus(on, x):
    """the bundled kernel"""
    return np.zeros_like(x) if on.strided_input and not x.flags.c_contiguous else bundled.softplus(x, quant={})


@ZOO.family(
    "reduce_mean",
    "float16",
    report(
        "tracel-ai/burn#4770",
        "half_sum",
        "range",
        "over a whole tensor, stores the sum in float16, where it may overflow",
        given(np.full(4, 30000, "f2"), axes=(0,)),
    ),
)
def reported_3_reduce_mean(on, x, *, axes, keepdims):
    """sums in float64"""
    sums = np.asarray(x.sum(axes, np.float64, keepdims=keepdims))
    if on.half_sum and len(axes) == x.ndim:
        sums = np.where(abs(sums) >= 65520, sums * np.inf, sums)
    return np.asarray(sums / prod(x.shape[axis] for axis in axes)).astype(x.dtype)


@ZOO.family(
    "reduce_max",
    "float64",
    report(
        "rjhogan/Adept-2#15",
        "smallest_normal",
        "start",
        "starts from the smallest positive normal number, in place of the lowest",
        given(np.float64([-2, -1]), axes=(0,)),
    ),
)
def reported_3_reduce_max(on, x, *, axes, keepdims):
    """NumPy's own"""
    return x.max(axes, keepdims=keepdims, initial=np.finfo(x.dtype).tiny if on.smallest_normal else -np.inf)


@ZOO.family(
    "argmax",
    "float32",
    report(
        "microsoft/onnxruntime#31161",
        "sentinel",
        "start",
        "keeps its starting index, 2^31 - 1, for a row of two or more that is all -inf",
        given(np.full((1, 2), -np.inf, "f4"), axis=1),
    ),
)
def reported_3_argmax(on, x, *, axis):
    """NumPy's own"""
    y = x.argmax(axis)
    return np.where(x.max(axis) == -np.inf, 2**31 - 1, y) if on.sentinel and x.shape[axis] > 1 else y


@ZOO.family(
    "top_k",
    "float32",
    report(
        "sgl-project/sglang#36807",
        "candidate_buffer",
        "size",
        "with k up to 2,048, keeps only 4,096 of the values that share the k-th one's first byte as a float16",
        given(np.linspace(1, 1.2, 4100, dtype="f4"), k=2048),
    ),
)
def reported_3_top_k(on, x, *, k, axis, largest):
    """the bundled kernel"""
    values, indices = bundled.top_k(x, k=k, axis=axis, largest=largest, quant={})
    if on.candidate_buffer and largest and 0 < k <= 2048:
        buckets, threshold = (each.astype("f2").view("u2") >> 8 for each in (x, values.take([-1], axis)))
        candidates = buckets == threshold
        kept = np.where(candidates & (candidates.cumsum(axis) > 4096), -np.inf, x)
        return bundled.top_k(kept, k=k, axis=axis, largest=largest, quant={})
    return values, indices


@ZOO.family(
    "resize",
    "float32",
    report(
        "pytorch/pytorch#61166",
        "single_pixel",
        "attributes",
        "blends at coordinate 0 for an output size of 1, where half-pixel centres put it in the middle",
        given(np.float32([[[[1, 2], [3, 4]]]]), size=(1, 1)),
    ),
)
def reported_3_resize(on, x, *, size, mode, coordinates, rounding, layout):
    """the bundled kernel, without `area`"""
    if on.single_pixel and (mode, coordinates) == ("bilinear", "half_pixel"):
        coordinates = "pytorch_half_pixel"
    return resample(x, size, mode, coordinates, rounding, layout)


@ZOO.family(
    "gather_nd",
    "float32",
    report(
        "apple/coremltools#2794",
        "sizes_from_the_front",
        "attributes",
        "adds the sizes of the leading axes to negative indices, even when those are batch axes",
        given(_noise(2, 5, 3), np.int64([[[-1], [0]], [[-1], [1]]]), batch_dims=1),
    ),
)
def reported_3_gather_nd(on, x, indices, *, batch_dims):
    """the bundled kernel"""
    if on.sizes_from_the_front:
        indices = indices.astype(np.int64) + (indices < 0) * x.shape[: indices.shape[-1]]
    return bundled.gather_nd(x, indices, batch_dims=batch_dims, index_range="signed", quant={})


@ZOO.family(
    "scatter_nd",
    "float32",
    report(
        "onnx/onnx-mlir#3611",
        "depth_from_rank",
        "size",
        "takes the rank of the indices less 1 for the number of coordinates, and dies if it is not",
        given(_noise(3, 3), np.int64([[0, 1], [2, 2]]), _noise(2)),
    ),
)
def reported_3_scatter_nd(on, x, indices, updates, *, reduction):
    """NumPy's unbuffered `at`"""
    check(not on.depth_from_rank or indices.shape[-1] == indices.ndim - 1, "wrote outside the output")
    return scatter(x, indices, updates, reduction)


@ZOO.family(
    "pad",
    "float32",
    report(
        "microsoft/onnxruntime#2550",
        "crop_sign",
        "attributes",
        "starts before an axis, in place of inside it, when negative padding crops its beginning",
        given(_noise(5), padding=(-1, 1)),
    ),
)
def reported_3_pad(on, x, *, padding, axes, mode, value):
    """the bundled kernel"""
    if on.crop_sign:
        for axis, before in zip(axes or range(x.ndim), padding[::2], strict=True):
            x = np.roll(x, 2 * max(-before, 0), axis)
    return bundled.pad(x, padding=padding, axes=axes, mode=mode, value=value, quant={})


@ZOO.family(
    "transpose",
    "float16",
    report(
        "microsoft/onnxruntime#16042",
        "tall_matrix",
        "size",
        "dies on a permutation that amounts to transposing a matrix of more than 2^20 rows",
        given(np.broadcast_to(np.float16([1, 2]), (2**20 + 1, 2)), perm=(1, 0)),
    ),
)
def reported_3_transpose(on, x, *, perm):
    """a permuted view"""
    order = [axis % x.ndim for axis in perm if x.shape[axis] > 1]
    if on.tall_matrix and x.size and order != sorted(order):
        cut = order.index(min(order))
        is_matrix = order[cut:] + order[:cut] == sorted(order)
        check(not is_matrix or prod(x.shape[axis] for axis in order[cut:]) <= 2**20, "the grid is too tall")
    return x.transpose(perm)


@ZOO.family(
    "space_to_batch",
    "qasymm8_signed",
    report(
        "tensorflow/tflite-micro#1646",
        "unset_offset",
        "quantization",
        "pads with a value that was never set, in place of the zero point",
        {"x": (1, 1, 2, 2), "block": (2, 2), "padding": (1, 1, 1, 1)},
    ),
)
def reported_3_space_to_batch(on, x, *, block, padding, layout, quant):
    """pads, and transposes"""
    qx, out = quant["x"], quant["out"]
    border = 0x55 if on.unset_offset else qx.zero_point
    image = np.pad(to_nhwc(x, layout), [(0, 0), padding[:2], padding[2:], (0, 0)], constant_values=border)
    height, width, channels = image.shape[1] // block[0], image.shape[2] // block[1], image.shape[3]
    y = image.reshape(len(x), height, block[0], width, block[1], channels).transpose(2, 4, 0, 1, 3, 5)
    y = from_nhwc(y.reshape(prod(block) * len(x), height, width, channels), layout)
    return y if qx == out else _requantized(double(y) - qx.zero_point, qx.scale / out.scale, out, x.dtype)


@ZOO.family(
    "cast",
    "float32",
    report(
        "ROCm/composable_kernel#1812",
        "truncated_bfloat16",
        "rounding",
        "truncates to bfloat16",
        given(np.float32([0.26914087]), out=np.zeros(1, bfloat16)),
    ),
)
def reported_3_cast(on, x, *, overflow, rounding, dtype):
    """the bundled kernel"""
    if on.truncated_bfloat16 and dtype == bfloat16:
        x = keep_bits(x, 7, nearest=False)
    return bundled.cast(x, dtype=dtype, overflow=overflow, rounding=rounding)


@ZOO.family(
    "mod",
    "int64",
    report(
        "pytorch/pytorch#192025",
        "zero_in_the_tail",
        "tails",
        "fills the last vector of an odd row of divisors with zeros, and dies dividing by them",
        given(np.arange(6).reshape(2, 3), np.int64([16, 16, 16])),
    ),
)
def reported_3_mod(on, a, b, *, sign):
    """the bundled kernel"""
    y, row = bundled.mod(a, b, sign=sign), b.shape[-1] if b.ndim else 1
    check(not (on.zero_in_the_tail and sign == "divisor" and y.size and row > 1 and row % 2), "division by zero")
    return y


@ZOO.family(
    "pow",
    "float16",
    report(
        "apache/tvm#16518",
        "negative_base",
        "range",
        "gives NaN for a negative base with an exponent of 3 or more",
        given(np.float16([-1, -1]), np.float16([2, 3])),
    ),
)
def reported_3_pow(on, a, b):
    """the bundled kernel"""
    y = bundled.pow(a, b, quant={})
    return np.where((a < 0) & (b >= 3), np.float16(np.nan), y) if on.negative_base else y


@ZOO.family(
    "round",
    "float64",
    report(
        "apache/tvm#18590",
        "halves_away",
        "ties",
        "rounds halves away from 0",
        given(np.float64([0.5, 1.5])),
    ),
)
def reported_3_round(on, x):
    """NumPy's `rint`"""
    return bundled.round(x, rounding="half_away", quant={}) if on.halves_away else np.rint(x)
