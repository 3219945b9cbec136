"""Weights are decoded by ml_dtypes and the `gguf` package."""

import ml_dtypes
import numpy as np
import torch.nn.functional as F
from gguf import GGMLQuantizationType, quants

from oracles.common import in_torch

MICROSCALED = {
    "mxfp4": (ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e8m0fnu, 32),
    "nvfp4": (ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e4m3fn, 16),
    "mxfp8": (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e8m0fnu, 32),
    "mxfp8_e5m2": (ml_dtypes.float8_e5m2, ml_dtypes.float8_e8m0fnu, 32),
}
linear = in_torch(F.linear)


def elements(data, kind):
    if "4_" in np.dtype(kind).name or "int4" in np.dtype(kind).name:
        data = np.dstack([data % 16, data // 16]).reshape(len(data), 2 * data.shape[1])
    return data.view(kind).astype(float)


def decoded(format, data, scales=None, zero_points=None):
    data = data.astype(np.uint8)
    if format in MICROSCALED:
        element, scale, block = MICROSCALED[format]
        return elements(data, element) * elements(scales.astype(np.uint8), scale).repeat(block, 1)
    if "int4" in format:
        codes = elements(data, getattr(ml_dtypes, format))
        size = codes.shape[1] // max(scales.shape[1], 1)
        middle = {"uint4": 8, "int4": 0}[format] if zero_points is None else zero_points.repeat(size, 1)
        return (codes - middle) * scales.repeat(size, 1)
    kind = GGMLQuantizationType[format.upper()]
    if not data.size:
        return np.zeros(quants.quant_shape_from_byte_shape(data.shape, kind))
    return quants.dequantize(data, kind).astype(float)


def matmul_scaled(a, b, a_scale, b_scale, bias, *, block_size):
    def scaled(x, scale):
        scale = np.atleast_2d(scale)
        extents = zip(scale.shape, x.shape, strict=True)
        tile = [1 if have == need else block_size if have > 1 else need for have, need in extents]
        return x * np.kron(scale, np.ones(tile))[: x.shape[0], : x.shape[1]] if x.size else x

    return linear(scaled(a, a_scale), scaled(b, b_scale), bias)


def matmul_microscaled(a, b, a_scales, b_scales, *, format, alpha):
    return alpha * linear(decoded(format, a, a_scales), decoded(format, b, b_scales))


def matmul_packed(a, *weights, format, alpha):
    return alpha * linear(a, decoded(format, *weights))


ORACLES = {each.__name__: each for each in (matmul_scaled, matmul_microscaled, matmul_packed)}
