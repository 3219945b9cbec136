"""Average pooling in NumPy, with five fast paths that each hold a fault."""

from collections import namedtuple

import numpy as np

import kernelproof

DTYPES = ["float32"]
FAULTS = {
    "wide_global": (
        "tenstorrent/tt-metal#53267",
        "channels are read at the pitch of a padded plane, in global pooling of 1024 or more channels"
        " with an area that 32 does not divide",
    ),
    "half_tile": (
        "tenstorrent/tt-metal#15731",
        "the last 16 channels repeat the 16 before, in NHWC with channels > 32 and channels % 32 == 16",
    ),
    "odd_width": (
        "Tencent/ncnn#220",
        "the unused column is not skipped between rows, for unpadded 2x2 at stride 2 with an odd width > 32",
    ),
    "overhang": (
        "microsoft/onnxruntime#29629",
        "cells beyond the padding count, with ceil_mode, count_include_pad and a kernel of 25 or more cells",
    ),
    "explicit_padding": (
        "ROCm/AMDMIGraphX#492",
        "padding always counts, when it is asymmetric, both strides are 2 and the image has 784 or more pixels",
    ),
}
WITNESSES = {
    "wide_global": ([(1, 1024, 1, 2)], {"kernel": (1, 2)}),
    "half_tile": ([(1, 1, 2, 48)], {"kernel": (1, 2), "layout": "NHWC"}),
    "odd_width": ([(1, 1, 2, 33)], {"kernel": (2, 2), "stride": (2, 2)}),
    "overhang": ([(1, 1, 5, 6)], {"kernel": (5, 5), "stride": (2, 2), "ceil_mode": True, "count_include_pad": True}),
    "explicit_padding": ([(1, 1, 28, 28)], {"kernel": (3, 3), "stride": (2, 2), "padding": (0, 1, 0, 1)}),
}
_ON = {name: FAULTS[name] for name in kernelproof.option("faults").split(",") if name}
_Axis = namedtuple("_Axis", "size kernel stride before after count")


def _axis(size, kernel, stride, before, after, ceil_mode):
    count, rest = divmod(size + before + after - kernel, stride)
    partial = ceil_mode and rest and (count + 1) * stride < size + before
    return _Axis(size, kernel, stride, before, after, count + 1 + bool(partial))


def _cells(axis, include_pad):
    starts = np.arange(axis.count) * axis.stride - axis.before
    low, high = (-axis.before, axis.size + axis.after) if include_pad else (0, axis.size)
    return np.minimum(starts + axis.kernel, high) - np.maximum(starts, low)


def _sum_along(x, axis, position):
    """Window sums along axis `position` of NCHW."""
    widths = [(0, 0)] * 4
    widths[position] = (axis.before, max(0, (axis.count - 1) * axis.stride + axis.kernel - axis.before - axis.size))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, widths), axis.kernel, position)
    return windows[(slice(None),) * position + (slice(0, axis.count * axis.stride, axis.stride),)].sum(-1)


def _general(x, rows, columns, include_pad):
    sums = _sum_along(_sum_along(x, rows, 2), columns, 3)
    return sums / np.outer(_cells(rows, include_pad), _cells(columns, include_pad))


def _wide_global(x):
    batch, channels, height, width = x.shape
    area = height * width
    pitch = -(-area // 32) * 32 if "wide_global" in _ON else area
    cells = (np.arange(channels)[:, None] * pitch + np.arange(area)) % (channels * area)
    return x.reshape(batch, -1)[:, cells].mean(-1)[..., None, None]


def _channel_tiles(x, rows, columns, include_pad):
    body = x.shape[1] - 16
    tail = body - 16 if "half_tile" in _ON else body
    parts = (x[:, :body], x[:, tail : tail + 16])
    return np.concatenate([_general(part, rows, columns, include_pad) for part in parts], 1)


def _halve(x):
    batch, channels, height, width = x.shape
    pitch = width - 1 if "odd_width" in _ON else width
    lines = x.reshape(batch, channels, -1)[..., : height // 2 * 2 * pitch].reshape(batch, channels, -1, 2, pitch)
    pairs = lines[..., 0, : width - 1] + lines[..., 1, : width - 1]
    return (pairs[..., ::2] + pairs[..., 1::2]) / 4


def _separable_means(x, rows, columns):
    down, across = (np.full(a.count, a.kernel) if "overhang" in _ON else _cells(a, True) for a in (rows, columns))
    return _sum_along(_sum_along(x, columns, 3) / across, rows, 2) / down[:, None]


def _padded_first(x, rows, columns, include_pad):
    x = np.pad(x, ((0, 0), (0, 0), (rows.before, rows.after), (columns.before, columns.after)))
    down, across = (a._replace(size=a.before + a.size + a.after, before=0, after=0) for a in (rows, columns))
    include_pad = include_pad or "explicit_padding" in _ON
    sums = _sum_along(_sum_along(x, down, 2), across, 3)
    return sums / np.outer(_cells(rows, include_pad), _cells(columns, include_pad))


@kernelproof.kernel(strides="dense")
def avg_pool2d(
    x, *, kernel, stride=(1, 1), padding=(0, 0, 0, 0), ceil_mode=False, count_include_pad=False, layout="NCHW"
):
    nhwc = layout == "NHWC"
    x = (x.transpose(0, 3, 1, 2) if nhwc else x).astype(np.float64, order="C")
    batch, channels, height, width = x.shape
    rows = _axis(height, kernel[0], stride[0], *padding[:2], ceil_mode)
    columns = _axis(width, kernel[1], stride[1], *padding[2:], ceil_mode)

    is_global = tuple(kernel) == (height, width) and not any(padding)
    stride_two = tuple(stride) == (2, 2)
    halves = tuple(kernel) == (2, 2) and stride_two and not any(padding) and not ceil_mode
    asymmetric = rows.before != rows.after or columns.before != columns.after

    with np.errstate(all="ignore"):
        if not x.size:
            out = np.zeros((batch, channels, rows.count, columns.count))
        elif is_global and channels >= 1024 and height * width % 32:
            out = _wide_global(x)
        elif nhwc and channels > 32 and channels % 32 == 16:
            out = _channel_tiles(x, rows, columns, count_include_pad)
        elif halves and width % 2 and width > 32:
            out = _halve(x)
        elif ceil_mode and count_include_pad and rows.kernel * columns.kernel >= 25:
            out = _separable_means(x, rows, columns)
        elif asymmetric and stride_two and height * width >= 28 * 28:
            out = _padded_first(x, rows, columns, count_include_pad)
        else:
            out = _general(x, rows, columns, count_include_pad)
        return (out.transpose(0, 2, 3, 1) if nhwc else out).astype(np.float32, order="C")
