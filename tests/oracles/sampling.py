from fractions import Fraction

import numpy as np
import torch.nn.functional as F
from scipy import ndimage

from oracles.common import channels_first, in_torch

WHOLE = {
    "half_down": lambda at: np.ceil(at - 0.5),
    "half_up": lambda at: np.floor(at + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def read(x, rows, columns, *, mode, rounding, border, constant):
    places = np.broadcast_arrays(rows, columns)
    places = WHOLE[rounding](np.array(places)) if mode == "nearest" else places
    outside = "grid-constant" if border == "constant" else "nearest"
    y = np.empty(x.shape[:-2] + places[0].shape)
    for plane in np.ndindex(x.shape[:-2]):
        y[plane] = ndimage.map_coordinates(
            x[plane].astype(float), places, None, int(mode != "nearest"), outside, constant
        )
    return y


def resize(x, *, size, coordinates, **how):
    if how["mode"] == "area":  # on a grid that both sizes divide
        for axis, count in zip((2, 3), size, strict=True):
            x = np.stack(np.split(x.astype(float).repeat(count, axis), count, axis), axis).mean(axis + 1)
        return x
    if (
        (how["mode"], how["border"]) == ("bilinear", "replicate")
        and coordinates in ("half_pixel", "align_corners")
        and x.size
    ):
        return in_torch(F.interpolate)(x, size=size, mode="bilinear", align_corners=coordinates == "align_corners")

    def source(place, length, count):
        if coordinates == "align_corners" or (coordinates == "pytorch_half_pixel" and count == 1):
            return Fraction(place * (length - 1), max(count - 1, 1))
        return (
            Fraction(place * length, count)
            if coordinates == "asymmetric"
            else Fraction((2 * place + 1) * length - count, 2 * count)
        )

    rows, columns = (
        np.array([source(at, n, count) for at in range(count)], float)
        for n, count in zip(x.shape[2:], size, strict=True)
    )
    return read(x, rows[:, None], columns, **how)


def warp(x, *, matrix, size, **how):
    rows, columns = np.indices(size or x.shape[-2:])
    across, down, depth = np.tensordot(np.reshape([*matrix, 0, 0, 1][:9], (3, 3)), [columns, rows, rows * 0 + 1], 1)
    return read(x, down / depth, across / depth, **how)


ORACLES = {
    "resize": channels_first(resize),
    "warp_affine": warp,
    "warp_perspective": warp,
    "remap": lambda x, columns, rows, **how: read(x, rows, columns, **how),
}
