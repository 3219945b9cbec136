"""Summation in NumPy, with five fast paths that each hold a fault."""

from itertools import groupby
from math import prod

import numpy as np

from kernelproof import kernel, option

DTYPES = ["float32"]
# Axes of size 1 are dropped and like neighbours merged, into a pattern of kept (K) and reduced (R) runs.
FAULTS = {
    "column_panels": (
        "ml-explore/mlx#3784",
        "columns after the first panel stay zero, for RK or KRK with 32 <= R < 64 and more than 16 KiB in the last K",
    ),
    "block_limit": (
        "denizyuret/Knet.jl#107",
        "rows after the last block stay zero, for KR with K > 1024 and R >= 100",
    ),
    "tile_padding": (
        "tenstorrent/tt-metal#15996",
        "stale lanes of the last tile are added, in a full sum of rank >= 3 whose last axis is over 32 and no multiple",
    ),
    "batch_pitch": (
        "NVIDIA/MatX#137",
        "later batches start at the output's pitch, when only the last axis of rank 3 is summed, it has 2 to 4 elements"
        " and the middle axis has 128 or more",
    ),
    "two_passes": (
        "helmholtz-analytics/heat#228",
        "the partial sums are read transposed, for RKR with the first R >= 8 and K >= 48",
    ),
}
WITNESSES = {
    "column_panels": ([(32, 4097)], {"axes": (0,)}),
    "block_limit": ([(1025, 100)], {"axes": (1,)}),
    "tile_padding": ([(1, 1, 33)], {"axes": (0, 1, 2)}),
    "batch_pitch": ([(2, 128, 2)], {"axes": (2,)}),
    "two_passes": ([(8, 48, 2)], {"axes": (0, 2)}),
}
_ON = {name: FAULTS[name] for name in option("faults").split(",") if name}
_PANEL_BYTES, _BLOCKS, _TILE = 16 * 1024, 1024, 32


def _column_panels(x):
    out = np.zeros((x.shape[0], x.shape[2]))
    step = _PANEL_BYTES // x.itemsize
    for first in range(0, step if "column_panels" in _ON else x.shape[2], step):
        out[:, first : first + step] = x[..., first : first + step].sum(1, np.float64)
    return out


def _row_blocks(x):
    out = np.zeros(len(x))
    for first in range(0, _BLOCKS if "block_limit" in _ON else len(x), _BLOCKS):
        out[first : first + _BLOCKS] = x[first : first + _BLOCKS].sum(1, np.float64)
    return out


def _tiled_total(x):
    rows = x.reshape(-1, x.shape[-1])
    body, rest = rows.shape[1] // _TILE * _TILE, rows.shape[1] % _TILE
    tile = rows[:, body - _TILE : body].copy()
    tile[:, :rest] = rows[:, body:]
    if "tile_padding" not in _ON:
        tile[:, rest:] = 0
    return rows[:, :body].sum(dtype=np.float64) + tile.sum(dtype=np.float64)


def _unrolled(x):
    batch, rows, length = x.shape
    pitch = rows if "batch_pitch" in _ON else rows * length
    starts = np.arange(batch)[:, None] * pitch + np.arange(rows) * length
    return sum(x.ravel()[starts + lane].astype(np.float64) for lane in range(length))


def _two_passes(x):
    partial = x.sum(2, np.float64)
    return partial.reshape(partial.shape[::-1]).sum(1) if "two_passes" in _ON else partial.sum(0)


def _merged(shape, axes):
    kinds = [("R" if axis in axes else "K", size) for axis, size in enumerate(shape) if size != 1]
    runs = [(kind, prod(size for _, size in run)) for kind, run in groupby(kinds, lambda pair: pair[0])]
    return "".join(kind for kind, _ in runs), [size for _, size in runs]


def _dispatch(x, axes):
    match _merged(x.shape, axes):
        case _ if not x.size:
            pass
        case _ if len(axes) == x.ndim >= 3 and x.shape[-1] > _TILE and x.shape[-1] % _TILE:
            return _tiled_total(x)
        case _ if x.ndim == 3 and axes == (2,) and 2 <= x.shape[2] <= 4 and x.shape[1] >= 128:
            return _unrolled(x)
        case "RK" | "KRK", [*_, length, inner] if 32 <= length < 64 and inner * x.itemsize > _PANEL_BYTES:
            return _column_panels(x.reshape(-1, length, inner))
        case "KR", [rows, length] if rows > _BLOCKS and length >= 100:
            return _row_blocks(x.reshape(rows, length))
        case "RKR", [outer, kept, inner] if outer >= 8 and kept >= 48:
            return _two_passes(x.reshape(outer, kept, inner))
    return x.sum(axes, np.float64)


@kernel(strides="dense")
def reduce_sum(x, *, axes, keepdims=False):
    axes = tuple(sorted(axis % x.ndim for axis in axes))
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape) if keepdims or axis not in axes]
    with np.errstate(all="ignore"):
        return np.asarray(_dispatch(x, axes), np.float32).reshape(shape)
