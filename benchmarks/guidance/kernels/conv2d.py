"""Convolution in C, with five fast paths that each hold a fault."""

from pathlib import Path

import numpy as np

from kernelproof import CLibrary, kernel, option

DTYPES = ["float32"]
# In the order of the bits in conv2d.c. Channels and filters are counted within a group.
FAULTS = {
    "tail_pixel": (
        "Tencent/ncnn#1283",
        "pixels after the last tile of 8 read the tile before, for 3x3 at stride 2 with channels, filters >= 16"
        " and 32 or more output pixels",
    ),
    "group_offset": (
        "ROCm/rocm-libraries#4998",
        "every group takes the first one's filters, for 3x3 at stride 1 with groups > 1 and channels, filters >= 16",
    ),
    "wide_padding": (
        "modular/modular#6712",
        "the left border is skipped for every tap, in NHWC with left padding >= 4 and an output width >= 64",
    ),
    "channel_block": (
        "fujitsu/oneDNN#43",
        "the last column keeps only its last block of channels, when stride_w > 1, channels > 16 and width < 17",
    ),
    "packed_filters": (
        "modular/modular#6248",
        "each block of 64 channels takes the first block's weights, for plain 1x1 with channels >= 96"
        " and 784 or more pixels",
    ),
}
WITNESSES = {
    "tail_pixel": ([(1, 16, 7, 23), (16, 16, 3, 3)], {"stride": (2, 2)}),
    "group_offset": ([(1, 32, 3, 3), (32, 16, 3, 3)], {"groups": 2}),
    "wide_padding": ([(1, 1, 64, 1), (1, 1, 5, 1)], {"padding": (0, 0, 4, 0), "layout": "NHWC"}),
    "channel_block": ([(1, 17, 1, 3), (1, 17, 1, 1)], {"stride": (1, 2)}),
    "packed_filters": ([(1, 96, 28, 28), (1, 96, 1, 1)], {}),
}
_MASK = sum({1 << list(FAULTS).index(name) for name in option("faults").split(",") if name})
_run = CLibrary(Path(__file__).with_name("conv2d.c")).function(
    "int conv2d(float *out, const float *x, const float *w, const float *bias, const int64_t *sizes, int faults)"
)


@kernel(strides="dense")
def conv2d(x, w, bias=None, *, stride=(1, 1), padding=(0, 0, 0, 0), dilation=(1, 1), groups=1, layout="NCHW"):
    nhwc = layout == "NHWC"
    if not nhwc:
        x, w = (np.ascontiguousarray(t.transpose(0, 2, 3, 1)) for t in (x, w))
    batch, height, width, _ = x.shape
    filters, kh, kw, channels = w.shape
    top, bottom, left, right = padding
    oh = (height + top + bottom - (kh - 1) * dilation[0] - 1) // stride[0] + 1
    ow = (width + left + right - (kw - 1) * dilation[1] - 1) // stride[1] + 1
    out = np.empty((batch, oh, ow, filters) if nhwc else (batch, filters, oh, ow), np.float32)
    sizes = [batch, height, width, groups, channels, filters // groups, kh, kw, oh, ow, *stride, *dilation, top, left]
    if bias is None:
        bias = np.zeros(filters, np.float32)
    if _run(out, x, w, bias, np.array([*sizes, nhwc], np.int64), _MASK):
        raise MemoryError
    return out
