"""Matrix products, convolution and pooling in NumPy."""

from functools import reduce
from types import SimpleNamespace

import numpy as np

from .common import FLOATS, QUANTIZED, VALIDATES, check, in_layout, keep_bits, nchw, saturate, wide
from .specimens import Collection, fault, right

ZOO = Collection("python")
KEPT = {}  # between calls


def _pairwise(a, b):
    half = len(b) // 2
    return a @ b if half < 8 else _pairwise(a[:, :half], b[:half]) + _pairwise(a[:, half:], b[half:])


def _product(on, a, b, dtype):
    (m, k), n = a.shape, b.shape[1]
    if on.last_term and k >= 4096:
        a, b = a[:, :-1], b[:-1]
    if on.declared_tf32 or on.tf32 or (on.tf32_when_large and min(m, n, k) >= 64):
        a, b = keep_bits(a, 10), keep_bits(b, 10)
    if on.two_bfloat16:
        a, b = keep_bits(a, 15), keep_bits(b, 15)
    if on.split_k and k >= 256:
        step = k // 4 if on.split_remainder else -(-k // 4)
        parts = [a[:, i * step : (i + 1) * step] @ b[i * step : (i + 1) * step] for i in range(4)]
        return sum(wide(part.astype(dtype)) if on.narrow_partials else part for part in parts)
    if on.float16_accumulator and dtype == np.float16:
        blocks = (a[:, i : i + 16] @ b[i : i + 16] for i in range(0, k, 16))
        return wide(reduce(lambda total, block: (total + block).astype(dtype), blocks, np.zeros((m, n), dtype)))
    if on.in_float64:
        return wide(a.astype(np.float64) @ b.astype(np.float64))
    return _pairwise(a, b) if on.pairwise else a @ b


@ZOO.family(
    "gemm",
    FLOATS,
    right("pairwise", "sums in a tree"),
    right("split_k", "sums four slices of K apart"),
    right("in_float64", "sums in float64"),
    right("declared_tf32", "multiplies in TF32, and says so", {"products": "tf32"}),
    fault("last_term", "size", "drops the last term from K = 4096"),
    fault("tf32", "precision", "multiplies in TF32"),
    fault("tf32_when_large", "precision", "multiplies in TF32 once M, N and K reach 64"),
    fault("two_bfloat16", "precision", "keeps 16 bits of each factor, as a sum of two bfloat16 does"),
    fault("float16_accumulator", "accumulators", "sums float16 products in float16, 16 at a time"),
    fault("narrow_partials", "accumulators", "stores the slices' sums in the 16-bit type", "split_k"),
    fault("split_remainder", "tails", "loses K % 4 terms when it splits", "split_k"),
    fault("beta_with_row", "ignored", "takes a row `c` for a bias, and leaves out beta"),
    fault("alpha_on_c", "attributes", "scales `c` by alpha too when both factors are transposed"),
    fault("square_transpose", "attributes", "infers transpose_b from shapes, so misses it on a square `b`"),
    fault("c_times_zero", "output", "multiplies `c` by a beta of 0"),
    fault("column_as_row", "broadcasting", "adds a column `c` as a row when M = N"),
    fault("empty_skips_c", "empty", "returns zeros at K = 0, without beta * c"),
    fault("cached_weights", "state", "keeps a copy of `b` while its address and shape stay the same"),
)
def gemm(on, a, b, c=None, *, alpha, beta, transpose_a, transpose_b):
    """BLAS, in float32"""
    if on.cached_weights:
        key = b.ctypes.data, b.shape, b.strides, b.dtype
        if KEPT.get("key") != key:
            KEPT.update(key=key, b=b.copy())
        b = KEPT["b"]
    transpose_b &= not (on.square_transpose and b.shape[0] == b.shape[1])
    left, right = wide(a.T if transpose_a else a), wide(b.T if transpose_b else b)
    y = alpha * _product(on, left, right, a.dtype)
    if c is None or (beta == 0 and not on.c_times_zero) or (on.empty_skips_c and not len(right)):
        return y.astype(a.dtype)
    if on.beta_with_row and c.ndim == 1 and beta:
        beta = 1
    if on.alpha_on_c and transpose_a and transpose_b:
        beta *= alpha
    if on.column_as_row and c.size == y.shape[0] == y.shape[1]:
        c = c.ravel()
    return (y + beta * wide(c)).astype(a.dtype)


@ZOO.family(
    "matmul",
    "float32",
    right("packed", "packs its weights ahead", prepare={"b": lambda b: SimpleNamespace(weights=wide(b))}),
    right("validating", "checks its arguments", VALIDATES),
    fault("first_input", "state", "keeps the address of its first `a` with the packed weights", "packed"),
    fault("batch_modulo", "broadcasting", "finds a broadcast batch by a modulo of the flat index"),
    fault("small_m_batch", "broadcasting", "with M under 4, takes `b` for shared if any batch axis of it is"),
    fault("ranks_from_left", "broadcasting", "aligns a lower rank's batch axes on the left, where they fit"),
    fault("shorter_k", "validation", "accepts a `b` with more rows than `a` has columns", "validating"),
)
def matmul(on, a, b):
    """one product for each batch"""
    if on.packed:
        a, b = vars(b).setdefault("a", a) if on.first_input else a, b.weights
    if on.validating:
        check(min(a.ndim, b.ndim) >= 2, "operands need rank 2")
        check(a.shape[-1] <= b.shape[-2] if on.shorter_k else a.shape[-1] == b.shape[-2], "inner sizes differ")
        b = b[..., : a.shape[-1], :]
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if on.ranks_from_left and b.shape[:-2] == batch[: b.ndim - 2]:
        b = b.reshape(*b.shape[:-2], *[1] * (len(batch) + 2 - b.ndim), *b.shape[-2:])
    count = int(np.prod(b.shape[:-2]))
    picks = np.broadcast_to(np.arange(count).reshape(b.shape[:-2]), batch)
    if on.batch_modulo:
        picks = np.arange(picks.size).reshape(batch) % max(count, 1)
    if on.small_m_batch and a.shape[-2] < 4 and count < picks.size:
        picks = picks * 0
    return wide(a) @ wide(b).reshape(count, *b.shape[-2:])[picks]


def _fixed_point(sums, multiplier, bits=31, twice=False, nearest=True):
    fraction, exponent = np.frexp(multiplier)
    product = sums * np.rint(fraction * 2**bits).astype(np.int64)
    shift = np.minimum(bits - exponent.astype(np.int64), 62)
    if twice:  # to the high half, then half away from zero
        first = np.minimum(shift, bits)
        high, rest = (product + (1 << (first - 1))) >> first, shift - first
        return np.sign(high) * ((np.abs(high) + (1 << rest >> 1)) >> rest)
    return (product + nearest * (1 << (shift - 1))) >> shift


def _saturated_pairs(a, b):
    pairs = (a[..., i : i + 2] @ b[..., i : i + 2, :] for i in range(0, a.shape[-1], 2))
    return sum((np.clip(pair, -(2**15), 2**15 - 1) for pair in pairs), a[..., :0] @ b[..., :0, :])


@ZOO.family(
    "matmul",
    QUANTIZED,
    right("fixed_point", "requantizes by a 31-bit multiplier"),
    right("rounds_twice", "requantizes by a rounded high half and a rounding shift"),
    fault("floor_shift", "rounding", "shifts without adding a half", "fixed_point"),
    fault("short_multiplier", "rounding", "has a multiplier of 7 bits", "fixed_point"),
    fault("saturated_pairs", "quantization", "adds pairs of uint8 x int8 products in 16 bits"),
    fault("padded_k", "quantization", "corrects for both zero points with K rounded up to 4"),
    fault("clamp_127", "quantization", "clamps int8 at -127"),
    fault("gemv_offset", "quantization", "leaves out the output's zero point when N = 1"),
    fault("row_sums_16", "accumulators", "keeps the row sums for the zero point in 16 bits"),
)
def quantized_matmul(on, a, b, *, quant):
    """multiplies stored values, corrects for zero points after, and requantizes in floating point"""
    qa, qb, out = quant["a"], quant["b"], quant["out"]
    if qb.axis not in (None, b.ndim - 1):
        raise NotImplementedError("scales that vary along the summed axis")
    # As for x86 instructions, `a` becomes unsigned and `b` signed. Float64 holds all these sums exactly.
    lift, drop = 128.0 * (a.dtype == np.int8), 128.0 * (b.dtype == np.uint8)
    left, right, zero_a, zero_b = a + np.float64(lift), b - np.float64(drop), qa.zero_point + lift, qb.zero_point - drop
    k = a.shape[-1] + on.padded_k * (-a.shape[-1] % 4)
    row_sums = left.sum(-1, keepdims=True) % (2**16 if on.row_sums_16 else np.inf)
    sums = _saturated_pairs(left, right) if on.saturated_pairs else left @ right
    sums = (sums - zero_b * row_sums - zero_a * right.sum(-2, keepdims=True) + k * zero_a * zero_b).astype(np.int64)
    multiplier = np.float64(qa.scale) * qb.scale / out.scale
    if on.fixed_point or on.rounds_twice:
        steps = _fixed_point(sums, multiplier, 7 if on.short_multiplier else 31, on.rounds_twice, not on.floor_shift)
    else:
        steps = np.rint(wide(sums) * wide(multiplier))
    steps = steps + (0 if on.gemv_offset and b.shape[-1] == 1 else out.zero_point)
    return saturate(np.maximum(steps, -127) if on.clamp_127 else steps, a.dtype)


def _padded(x, padding, value=0):
    top, bottom, left, right = padding
    image = np.full((*x.shape[:2], top + x.shape[2] + bottom, left + x.shape[3] + right), value, x.dtype)
    image[..., top : top + x.shape[2], left : left + x.shape[3]] = x
    return image


def _extent(x, kernel, stride, padding, dilation=(1, 1)):
    room = [x.shape[2 + i] + sum(padding[2 * i : 2 * i + 2]) - (kernel[i] - 1) * dilation[i] - 1 for i in (0, 1)]
    return [room[i] // stride[i] + 1 for i in (0, 1)]


def _taps(image, kernel, stride, extent, dilation=(1, 1)):
    """For each place in the kernel, the pixels that it meets."""
    starts = ((i * dilation[0], j * dilation[1]) for i, j in np.ndindex(*kernel))
    return [image[..., i :: stride[0], j :: stride[1]][..., : extent[0], : extent[1]] for i, j in starts]


def _correlate(taps, w, groups, im2col=True):
    (batch, _, rows, columns), (filters, channels) = taps[0].shape, w.shape[:2]
    weights = w.reshape(groups, filters // groups, channels, len(taps))
    if im2col:
        patches = np.stack(taps, 2).reshape(batch, groups, channels * len(taps), rows * columns)
        y = weights.reshape(groups, filters // groups, channels * len(taps)) @ patches
    else:
        y = sum(weights[..., i] @ tap.reshape(batch, groups, channels, rows * columns) for i, tap in enumerate(taps))
    return y.reshape(batch, filters, rows, columns)


def _check_conv(on, x, w, bias, stride, padding, dilation, groups):
    check(min(*stride, *dilation, *w.shape[2:], groups) > 0 <= min(padding), "sizes must be positive")
    check(x.shape[1] == w.shape[1] * groups and len(w) % groups == 0, "channels do not match")
    check(bias is None or bias.shape == (len(w),), "one bias for each filter")
    least = 0 if on.oversized_kernel else 1
    check(min(_extent(x, w.shape[2:], stride, padding, dilation)) >= least, "the kernel is larger than the input")


@ZOO.family(
    "conv2d",
    "float32 float16",
    right("im2col", "one product of all patches"),
    right("validating", "checks its arguments", VALIDATES),
    fault("dilated_padding", "attributes", "multiplies the leading padding by the dilation"),
    fault("depthwise_dilation", "attributes", "ignores dilation when depthwise"),
    fault("nhwc_padding", "attributes", "in NHWC, centres the padding of a strided convolution"),
    fault("group_bias", "attributes", "gives every group of several filters the first group's bias"),
    fault("float16_bias", "ignored", "leaves out the bias of a float16 1x1 convolution"),
    fault("pointwise_stride", "size", "has a 1x1 path that ignores the stride between rows"),
    fault("blocked_channels", "size", "flips a 3x3 kernel when channels are a multiple of 16"),
    fault("filter_tail", "tails", "repeats a bias in the last, partial block of 8 filters"),
    fault("stale_border", "state", "reuses its padded scratch image without clearing the border", "im2col"),
    fault("cached_bias", "state", "keeps the converted bias while the shapes stay the same"),
    fault("empty_batch", "empty", "divides by the batch size when it has groups"),
    fault("oversized_kernel", "validation", "accepts a kernel just larger than its input", "validating"),
)
def conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout):
    """one product for each place in the kernel"""
    check(x.ndim == w.ndim == 4, "images and filters have rank 4")
    dtype, x, w = x.dtype, wide(nchw(x, layout)), wide(nchw(w, layout))
    if on.validating:
        _check_conv(on, x, w, bias, stride, padding, dilation, groups)
    (filters, channels, *kernel), (top, bottom, left, right) = w.shape, padding
    extent = _extent(x, kernel, stride, padding, dilation)
    if on.dilated_padding:
        top, left = top * dilation[0], left * dilation[1]
    if on.nhwc_padding and layout == "NHWC" and max(stride) > 1:
        left, right = (left + right) // 2, (left + right + 1) // 2
    if on.depthwise_dilation and groups > 1 == channels:
        dilation = (1, 1)
    if on.pointwise_stride and kernel == [1, 1]:
        stride = (1, stride[1])
    if on.blocked_channels and kernel == [3, 3] and channels % 16 == 0:
        w = w[..., ::-1]
    if on.empty_batch and groups > 1:
        x = x.reshape(len(x), -1).reshape(x.shape)
    image = _padded(x, (top, bottom, left, right))
    if on.stale_border and image.size <= 2**16:
        image = KEPT.setdefault("scratch", np.zeros(2**16, np.float32))[: image.size].reshape(image.shape)
        image[..., top : top + x.shape[2], left : left + x.shape[3]] = x
    y = _correlate(_taps(image, kernel, stride, extent, dilation), w, groups, on.im2col)
    if bias is not None and not (on.float16_bias and dtype == np.float16 and kernel == [1, 1]):
        bias = wide(bias)
        if on.cached_bias:
            bias = KEPT.setdefault((x.shape, w.shape, dtype, stride, padding, dilation, layout), bias)
        if on.group_bias and filters > groups:
            bias = np.tile(bias[: filters // groups], groups)
        if on.filter_tail and filters > 8 and filters % 8:
            bias[-(filters % 8) :] = bias[-(filters % 8)]
        y = y + bias[:, None, None]
    return in_layout(y.astype(dtype), layout)


@ZOO.family(
    "conv2d",
    QUANTIZED,
    fault("pads_with_zero", "quantization", "pads the bottom with a stored 0, not the zero point"),
    fault("depthwise_scale", "quantization", "uses the first channel's scale for all when depthwise"),
    fault("wraps", "quantization", "narrows to 16 bits with saturation, and then to 8 without"),
)
def quantized_conv2d(on, x, w, bias=None, *, stride, padding, dilation, groups, layout, quant):
    """im2col, and fixed-point requantization"""
    qx, qw, out = quant["x"], quant["w"], quant["out"]
    image = nchw(x, layout).astype(np.float64) - qx.zero_point
    weights = nchw(w, layout).astype(np.float64) - np.reshape(qw.zero_point, (-1, 1, 1, 1))
    extent = _extent(image, weights.shape[2:], stride, padding, dilation)
    image = _padded(image, padding)
    if on.pads_with_zero and padding[1]:
        image[:, :, -padding[1] :] = -qx.zero_point
    sums = _correlate(_taps(image, weights.shape[2:], stride, extent, dilation), weights, groups).astype(np.int64)
    scales = np.reshape(qw.scale, (-1, 1, 1)).astype(np.float64)
    if on.depthwise_scale and groups > 1 == weights.shape[1]:
        scales = scales[:1]
    steps = _fixed_point(sums if bias is None else sums + bias[:, None, None], qx.scale * scales / out.scale)
    return in_layout(saturate(steps + out.zero_point, np.int16 if on.wraps else x.dtype).astype(x.dtype), layout)


def _pool_taps(x, kernel, stride, padding, ceil_mode, pad, beyond, keep_last=False):
    reach = [(step - 1) * ceil_mode for step in stride]
    overhang = (0, reach[0], 0, reach[1])
    extent = _extent(x, kernel, stride, np.add(padding, overhang))
    for i in (0, 1):
        extent[i] -= ceil_mode and not keep_last and (extent[i] - 1) * stride[i] >= x.shape[2 + i] + padding[2 * i]
    return _taps(_padded(_padded(x, padding, pad), overhang, beyond), kernel, stride, extent)


@ZOO.family(
    "avg_pool2d",
    "float32 float16",
    right("reciprocal", "multiplies by the reciprocal of the count"),
    fault("window_in_padding", "windows", "with ceil_mode, keeps a last window that starts past the input"),
    fault("counts_overhang", "windows", "with count_include_pad, counts cells beyond the padding"),
    fault("global_shortcut", "windows", "averages the whole image whenever there is one window"),
    fault("nhwc_count", "ignored", "ignores count_include_pad in NHWC"),
    fault("float16_sum", "accumulators", "sums windows of over 16 cells in the storage type"),
)
def avg_pool2d(on, x, *, kernel, stride, padding, ceil_mode, count_include_pad, layout):
    """sums shifted images"""
    image, window = wide(nchw(x, layout)), (kernel, stride, padding, ceil_mode)
    counted = count_include_pad and not (on.nhwc_count and layout == "NHWC")
    taps = _pool_taps(image, *window, 0, 0, on.window_in_padding)
    ones = np.ones((1, 1, *image.shape[2:]), np.float32)
    cells = sum(_pool_taps(ones, *window, counted, counted and on.counts_overhang, on.window_in_padding))
    sums = wide(sum(tap.astype(x.dtype) for tap in taps)) if on.float16_sum and len(taps) > 16 else sum(taps)
    y = sums * (1 / cells) if on.reciprocal else sums / cells
    if on.global_shortcut and cells.size == 1:
        y = image.mean((2, 3), keepdims=True)
    return in_layout(y.astype(x.dtype), layout)


@ZOO.family(
    "max_pool2d",
    "float32 float16",
    right("declared_fmax", "drops NaN, and says so", {"max_drops_nan": True}),
    fault("overhang_wins", "windows", "with ceil_mode, reads zeros beyond the padding"),
    fault("finite_padding", "start", "pads with the lowest finite value"),
    fault("two_by_two_nan", "size", "has a 2x2 path that drops NaN"),
)
def max_pool2d(on, x, *, kernel, stride, padding, ceil_mode, layout):
    """the maximum of shifted images"""
    pad = np.finfo(x.dtype).min if on.finite_padding else -np.inf
    drops_nan = on.declared_fmax or (on.two_by_two_nan and tuple(kernel) == (2, 2))
    if on.declared_fmax:
        pad = np.nan
    taps = _pool_taps(wide(nchw(x, layout)), kernel, stride, padding, ceil_mode, pad, 0 if on.overhang_wins else pad)
    return in_layout(reduce(np.fmax if drops_nan else np.maximum, taps).astype(x.dtype), layout)
