"""Loops over regions, with SciPy's interpolation and PyTorch's adaptive pooling."""

import math

import numpy as np
import torch.nn.functional as F

from oracles.common import in_torch
from oracles.sampling import read


def each_region(patch):
    def oracle(x, regions, batches, *, size, **attributes):
        patches = [patch(x[batch], *region, size, **attributes) for batch, region in zip(batches, regions, strict=True)]
        return np.reshape(patches, (len(regions), x.shape[1], *size))

    return oracle


def on_grid(image, rows, columns, margin, mode="bilinear", outside=0):
    inside = [
        (-margin <= at) & (at <= size - 1 + margin) for at, size in zip((rows, columns), image.shape[1:], strict=True)
    ]
    values = read(image, rows[:, None], columns, mode=mode, rounding="half_up", border="replicate", constant=0)
    return np.where(np.outer(*inside), values, outside)


def roi_align(image, left, top, right, bottom, size, *, spatial_scale, samples_per_side, aligned):
    def places(first, last, bins):
        length = (last - first) * spatial_scale if aligned else max((last - first) * spatial_scale, 1)
        count = samples_per_side or max(math.ceil(length / bins), 1)
        return first * spatial_scale - aligned / 2 + np.linspace(0, length, 2 * bins * count + 1)[1::2]

    samples = on_grid(image, places(top, bottom, size[0]), places(left, right, size[1]), margin=1)
    return in_torch(F.adaptive_avg_pool2d)(samples, output_size=size)


def roi_pool(image, *region_and_size, spatial_scale):
    *region, size = region_and_size
    left, top, right, bottom = (math.floor(each * spatial_scale + 0.5) for each in region)
    bottom, right = max(top, bottom), max(left, right)
    padded = np.pad(image, [(0, 0), (0, bottom), (0, right)], constant_values=-np.inf)
    y = (
        in_torch(F.adaptive_max_pool2d)(padded[:, top : bottom + 1, left : right + 1], output_size=size)
        if len(image)
        else np.zeros((0, *size))
    )
    return np.where(y == -np.inf, 0, y)


def crop_resize(image, top, left, bottom, right, size, **how):
    rows, columns = (
        (np.linspace(first, last, count) if count > 1 else np.array([(first + last) / 2])) * (length - 1)
        for first, last, count, length in zip((top, left), (bottom, right), size, image.shape[1:], strict=True)
    )
    return on_grid(image, rows, columns, margin=0, **how)


ORACLES = {
    "roi_align": each_region(roi_align),
    "roi_pool": each_region(roi_pool),
    "crop_resize": lambda x, *rest, **how: np.moveaxis(
        each_region(crop_resize)(np.moveaxis(x, 3, 1), *rest, **how), 1, 3
    ),
}
