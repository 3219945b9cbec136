"""Affine quantization: real = scale * (stored - zero_point)."""

import numpy as np
from msgspec import Struct

from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import require


class Quantization(Struct, frozen=True):
    """One scale and zero point or, with `axis`, one for each index along it."""

    scale: float | tuple[float, ...]
    zero_point: int | tuple[int, ...] = 0
    axis: int | None = None

    def check(self, dtype: DType, shape: Shape) -> None:
        scales, zero_points = np.asarray(self.scale), np.asarray(self.zero_point)
        require(dtype.kind == "quantized", f"{dtype} takes no quantization")
        require(((scales >= 2.0**-126) & (scales <= 2.0**127)).all(), "a scale must be a positive float32")
        low, high = (0, 0) if dtype.symmetric else dtype.limits
        require(zero_points.dtype.kind in "iu" or not zero_points.size, "a zero point must be an integer")
        require(((low <= zero_points) & (zero_points <= high)).all(), f"{dtype} has zero points from {low} to {high}")
        if self.axis is None:
            require(scales.ndim == zero_points.ndim == 0, "several scales or zero points need an axis")
            return
        require(0 <= self.axis < len(shape), f"quantization axis {self.axis} is outside shape {shape}")
        channels = shape[self.axis]
        require(
            scales.shape == (channels,) and zero_points.shape in ((), (channels,)),
            f"axis {self.axis} of shape {shape} needs {channels} scales",
        )

    def flat(self) -> tuple[Array, Array]:
        """The scales as float32, which is what kernels hold, and an int32 zero point for each."""
        scales = np.array(self.scale, np.float32, ndmin=1)
        return scales, np.full(scales.shape, self.zero_point, np.int32)

    def broadcast(self, rank: int) -> tuple[Array, Array]:
        """Scales and zero points in float64, shaped to broadcast against a tensor."""
        scales, zero_points = self.flat()
        shape = () if self.axis is None else (len(scales), *(1,) * (rank - self.axis - 1))
        return scales.reshape(shape).astype(np.float64), zero_points.reshape(shape).astype(np.float64)

    def to_real(self, stored: Array) -> Array:
        scale, zero_point = self.broadcast(stored.ndim)
        return np.asarray((stored - zero_point) * scale)

    def to_steps(self, real: Array) -> Array:
        """The stored values of `real`, before rounding and saturation."""
        scale, zero_point = self.broadcast(real.ndim)
        return np.asarray(real / scale + zero_point)
