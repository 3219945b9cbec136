"""What several kernels of the zoo share."""

import numpy as np

FLOATS = "float32 float16 bfloat16"
QUANTIZED = "qasymm8 qasymm8_signed"
VALIDATES = {"validates": True}


def wide(x):
    return np.array(x, np.float32, order="C")


def keep_bits(x, mantissa, nearest=True):
    """Float32 values with a shorter mantissa: 10 bits for TF32, 7 for bfloat16."""
    dropped = 23 - mantissa
    bits = wide(x).view(np.uint32) + np.uint32(nearest << (dropped - 1))
    return np.where(np.isnan(x), x, np.asarray(bits >> dropped << dropped).view(np.float32))


def check(condition, complaint):
    if not condition:
        raise ValueError(complaint)


def saturate(steps, dtype):
    return np.asarray(np.clip(np.nan_to_num(steps), np.iinfo(dtype).min, np.iinfo(dtype).max)).astype(dtype)


def nchw(x, layout):
    return x.transpose(0, 3, 1, 2) if layout == "NHWC" else x


def in_layout(x, layout):
    return x.transpose(0, 2, 3, 1) if layout == "NHWC" else x


def as_rows(x, axes):
    """A matrix with the elements along `axes` in each row; a copy where no view can show that."""
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    split = x.ndim - len(axes)
    return moved.reshape(int(np.prod(moved.shape[:split])), int(np.prod(moved.shape[split:])))


def describe(x, first):
    """A `view` of kernels.c and kernels.cl: the first element, the rank, then 8 sizes and 8 strides in elements."""
    shape, strides = x.shape or (1,), [stride // x.itemsize for stride in x.strides] or [1]
    spare = [0] * (8 - len(shape))
    return np.array([first, len(shape), *shape, *spare, *strides, *spare], np.int64)
