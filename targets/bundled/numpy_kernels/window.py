"""What convolution and pooling share: a window, one of its places at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import check


def taps(
    image: Array,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    ceil_mode: bool = False,
    pad: Any = 0,
    past: Any = 0,
) -> Iterator[Array]:
    """For each place in the kernel, the pixels that it meets in an image with its channels last."""
    counts, sides = [], list(zip(padding[::2], padding[1::2], strict=True))
    for size, length, step, gap, (before, after) in zip(
        image.shape[1:-1], kernel, stride, dilation, sides, strict=True
    ):
        check(min(length, step, gap) > 0 and (length - 1) * gap < before + size + after, "the window does not fit")
        count = (size + before + after - (length - 1) * gap - 1 + (step - 1) * ceil_mode) // step + 1
        counts.append(count - (ceil_mode and (count - 1) * step >= size + before))
    if any(padding):
        image = np.pad(image, [(0, 0), *sides, (0, 0)], constant_values=pad)
    if ceil_mode:
        image = np.pad(image, [(0, 0), *((0, step) for step in stride), (0, 0)], constant_values=past)
    for place in np.ndindex(*kernel):
        met = zip(place, dilation, counts, stride, strict=True)
        yield image[:, *(slice(at * gap, at * gap + count * step, step) for at, gap, count, step in met)]
