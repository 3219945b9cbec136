"""Affine quantization: real = scale * (stored - zero_point)."""

from math import prod

import numpy as np
from msgspec import Struct

from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import require


class Quantization(Struct, frozen=True):
    """One scale and zero point or, with `axis`, one for each index along it.

    With `block_size` too, there is one for each run of that many elements along `axis`, in row-major order.
    """

    scale: float | tuple[float, ...]
    zero_point: int | tuple[int, ...] = 0
    axis: int | None = None
    block_size: int | None = None

    def check(self, dtype: DType, shape: Shape) -> None:
        scales, zero_points = np.asarray(self.scale), np.asarray(self.zero_point)
        require(dtype.kind == "quantized", f"{dtype} takes no quantization")
        require(((scales >= 2.0**-126) & (scales <= 2.0**127)).all(), "a scale must be a positive float32")
        low, high = (0, 0) if dtype.symmetric else dtype.limits
        require(zero_points.dtype.kind in "iu" or not zero_points.size, "a zero point must be an integer")
        require(((low <= zero_points) & (zero_points <= high)).all(), f"{dtype} has zero points from {low} to {high}")
        if self.axis is None:
            require(scales.ndim == zero_points.ndim == 0, "several scales or zero points need an axis")
            require(self.block_size is None, "blocks need an axis")
            return
        require(0 <= self.axis < len(shape), f"quantization axis {self.axis} is outside shape {shape}")
        require(self.block_size is None or self.block_size > 0, "a block must not be empty")
        channels = prod(self.grid(shape))
        require(
            scales.shape == (channels,) and zero_points.shape in ((), (channels,)),
            f"axis {self.axis} of shape {shape} needs {channels} scales",
        )

    def flat(self) -> tuple[Array, Array]:
        """The scales as float32, which is what kernels hold, and an int32 zero point for each."""
        scales = np.array(self.scale, np.float32, ndmin=1)
        return scales, np.full(scales.shape, self.zero_point, np.int32)

    def grid(self, shape: Shape) -> Shape:
        """The shape of the scales of a tensor of `shape`."""
        if self.axis is None:
            return ()
        if not self.block_size:
            return (shape[self.axis],)
        return (*shape[: self.axis], -(-shape[self.axis] // self.block_size), *shape[self.axis + 1 :])

    def broadcast(self, shape: Shape) -> tuple[Array, Array]:
        """Scales and zero points in float64, shaped to broadcast against a tensor of `shape`."""

        def spread(values: Array) -> Array:
            if self.axis is None:
                return values.reshape(())
            if not self.block_size:
                return values.reshape(len(values), *(1,) * (len(shape) - self.axis - 1))
            return values.reshape(self.grid(shape)).take(np.arange(shape[self.axis]) // self.block_size, self.axis)

        scales, zero_points = self.flat()
        return spread(scales.astype(np.float64)), spread(zero_points.astype(np.float64))

    def to_real(self, stored: Array) -> Array:
        scale, zero_point = self.broadcast(stored.shape)
        return np.asarray((stored - zero_point) * scale)

    def to_steps(self, real: Array) -> Array:
        """The stored values of `real`, before rounding and saturation."""
        scale, zero_point = self.broadcast(real.shape)
        return np.asarray(real / scale + zero_point)
