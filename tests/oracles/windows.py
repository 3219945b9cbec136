import itertools
import math
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F

from oracles.common import channels_first, in_torch


def torch_conv2d(x, w, bias, *, padding, stride, dilation, groups):
    x = F.pad(x, (*padding[2:], *padding[:2]))
    if w.numel():
        return F.conv2d(x, w, bias, stride, 0, dilation, groups)
    # PyTorch cannot convolve without channels or filters: only the bias is left.
    extent = F.conv2d(torch.zeros(1, 1, *x.shape[2:]), torch.zeros(1, 1, *w.shape[2:]), None, stride, 0, dilation)
    bias = w.new_zeros(len(w)) if bias is None else bias
    return bias.reshape(-1, 1, 1).expand(len(x), -1, *extent.shape[2:])


def windows(size, kernel, stride, before, after, ceil_mode):
    """Along one axis: each window's part of the input, and its number of cells with the padding."""
    count = (math.ceil if ceil_mode else math.floor)((before + size + after - kernel) / stride) + 1
    starts = [index * stride - before for index in range(count) if index * stride - before < size]
    return [(slice(max(start, 0), start + kernel), min(start + kernel, size + after) - start) for start in starts]


def pool(reduce, x, *, kernel, stride, padding, ceil_mode, count_include_pad=False):
    rows = windows(x.shape[2], kernel[0], stride[0], *padding[:2], ceil_mode)
    columns = windows(x.shape[3], kernel[1], stride[1], *padding[2:], ceil_mode)
    y = np.empty((*x.shape[:2], len(rows), len(columns)), x.dtype)
    for (i, (down, height)), (j, (across, width)) in itertools.product(enumerate(rows), enumerate(columns)):
        window = x[:, :, down, across]
        y[:, :, i, j] = reduce(window, height * width if count_include_pad else math.prod(window.shape[2:]))
    return y


ORACLES = {
    "conv2d": channels_first(in_torch(torch_conv2d)),
    "max_pool2d": channels_first(partial(pool, lambda window, cells: window.max((2, 3)))),
    "avg_pool2d": channels_first(partial(pool, lambda window, cells: window.sum((2, 3)) / cells)),
}
