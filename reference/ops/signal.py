"""Fourier transforms. A complex number is a last axis of 2: its real part, then its imaginary one."""

from collections.abc import Callable
from math import prod, sqrt

import numpy as np

from kernelproof.core.dtypes import Array, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball
from kernelproof.reference.algebra.primitives import isfinite
from kernelproof.reference.operation import operation
from kernelproof.reference.shapes import axes_of

DTYPES = ("float32", "float16", "float64")
TWIDDLE_STEPS = 4  # a twiddle factor's own error, and a complex product with it


def _steps(length: int) -> int:
    """The roundings that an input passes through: a stage for each prime factor, which sums that many terms."""
    factor = next((each for each in range(2, int(sqrt(length)) + 1) if length % each == 0), length)
    return factor + TWIDDLE_STEPS + _steps(length // factor) if length > 1 else 0


def _transformed(transform: Callable[..., Array], x: Ball, axes: tuple[int, ...], inverse: bool) -> Ball:
    x = x.rounded()
    axes = axes_of(axes, x.ndim)
    y = transform(x.value[..., 0] + 1j * x.value[..., 1:].sum(-1), axes=axes)
    working, together = x.arithmetic.working, (*axes, -1)
    count = prod(x.shape[axis] for axis in axes)
    # Fast algorithms spread error between outputs, so it follows their norm, which also bounds any sum of terms.
    peak = x.magnitude.max(together, keepdims=True, initial=working.tiny)
    norm = peak * np.sqrt(count * np.square(x.magnitude / peak).sum(together, keepdims=True))
    steps = sum(_steps(x.shape[axis]) for axis in axes) + inverse
    inherited = np.broadcast_to(x.error, x.shape).sum(together, keepdims=True)
    error = (steps * working.eps * norm + inherited) / (count if inverse else 1) + steps * count * working.tiny
    undefined = (norm > working.largest / 2) | ~isfinite(x).all(together, keepdims=True)
    return x.result(np.stack([y.real, y.imag], -1), error).free_where(undefined)


def _shape(x: Shape, axes: tuple[int, ...]) -> Shape:
    require(len(x) > 1 and x[-1] in (1, 2), "the last axis holds a real value, or a real and an imaginary part")
    require(axes and len(x) - 1 not in axes_of(axes, len(x)), "axes names one or more of the other axes")
    require(all(x[axis] for axis in axes_of(axes, len(x))), "there is nothing to transform")
    return (*x[:-1], 2)


@operation(DTYPES, rows=lambda axes: {"x": (*axes, -1)}, infer=_shape)
def fft(x: Ball, *, axes: tuple[int, ...] = (-2,)) -> Ball:
    """The discrete Fourier transform along `axes`, unscaled. A last axis of 1 is real input.

    A transform that holds infinity or NaN is free.

    Bound: `eps` times the norm of a transform's outputs, times `p + 4` for each prime factor `p` of its lengths.
    Known as: NEFFT1D, NEFFT2D | - | DFT
    """
    return _transformed(np.fft.fftn, x, axes, inverse=False)


@operation(DTYPES, rows=lambda axes: {"x": (*axes, -1)}, infer=_shape)
def ifft(x: Ball, *, axes: tuple[int, ...] = (-2,)) -> Ball:
    """The inverse of `fft`, scaled by one over the number of points.

    Bound: as for `fft`, with one more step.
    Known as: NEFFT1D, NEFFT2D | - | DFT
    """
    return _transformed(np.fft.ifftn, x, axes, inverse=True)
