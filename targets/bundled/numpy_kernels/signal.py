"""Fourier transforms by mixed-radix decimation in time."""

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from kernelproof.core.dtypes import Array, Shape
from kernelproof.targets.bundled.numpy_kernels.common import check, load, store

LARGEST_RADIX = 67  # a stage costs its radix for each point, so larger primes are left to NumPy


def _along_last(z: Array, sign: int) -> Array:
    length = z.shape[-1]
    if length == 1:
        return z
    radix = next((each for each in range(2, LARGEST_RADIX + 1) if length % each == 0), 0)
    if not radix:
        return np.asarray(np.fft.fft(z) if sign < 0 else np.fft.ifft(z, norm="forward"), z.dtype)
    parts = _along_last(z.reshape(*z.shape[:-1], length // radix, radix).swapaxes(-1, -2), sign)
    roots, bins = np.exp(sign * 2j * np.pi * np.arange(length) / length).astype(z.dtype), np.arange(length)
    return np.asarray(sum(np.tile(parts[..., part, :], radix) * roots[part * bins % length] for part in range(radix)))


def _transform(x: Array, axes: Shape, sign: int) -> Array:
    axes = normalize_axis_tuple(axes, x.ndim)
    check(x.shape[-1] in (1, 2) and x.ndim - 1 not in axes, "the last axis holds the parts of a number")
    z = load(x)[..., 0] + 1j * load(x)[..., 1:].sum(-1)
    for axis in axes:
        z = np.moveaxis(_along_last(np.moveaxis(z, axis, -1), sign), -1, axis) / (z.shape[axis] if sign > 0 else 1)
    return store(np.stack([z.real, z.imag], -1), x.dtype)


def fft(x: Array, *, axes: Shape) -> Array:
    return _transform(x, axes, -1)


def ifft(x: Array, *, axes: Shape) -> Array:
    return _transform(x, axes, 1)
