"""Layer normalization in NumPy, with five fast paths that each hold a fault."""

import numpy as np

from kernelproof import kernel, option

DTYPES = ["float32"]
FAULTS = {
    "unvisited_rows": (
        "pytorch/pytorch#184826",
        "rows after the first grid stay zero, when rows > 32768 and width % 4 != 0",
    ),
    "masked_lanes": (
        "linkedin/Liger-Kernel#519",
        "masked lanes count in the statistics, when the width is 768 to 4096, a multiple of 256 and no power of two",
    ),
    "partial_block": (
        "tenstorrent/tt-metal#27126",
        "the last block takes the first one's scale, when width > 4096, rows >= 32 and ceil(width / 32) % 8 != 0",
    ),
    "next_size": (
        "microsoft/onnxruntime#17943",
        "the statistics run into the next row, when rows >= 64 and 64 divides a width of 129 to 767 other than 384",
    ),
    "wide_shard": (
        "tenstorrent/tt-metal#14222",
        "a shard's tiles after the eighth repeat the first, when rows % 32 == 0, width % 512 == 0 and width > 4096",
    ),
}
WITNESSES = {
    "unvisited_rows": ([(32769, 2), (2,), (2,)], {}),
    "masked_lanes": ([(1, 768), (768,), (768,)], {}),
    "partial_block": ([(32, 4097), (4097,), (4097,)], {}),
    "next_size": ([(64, 192), (192,), (192,)], {}),
    "wide_shard": ([(32, 4608), (4608,), (4608,)], {}),
}
_ON = {name: FAULTS[name] for name in option("faults").split(",") if name}
_GRID, _TILE, _BLOCK, _SHARDS = 32768, 32, 256, 16
_SIZES = (128, 384, 768)


def _standardized(x, epsilon):
    centred = x - x.mean(1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(1, keepdims=True) + epsilon)


def _general(x, scale, bias, epsilon):
    return _standardized(x, epsilon) * scale + bias


def _scalar_grids(x, scale, bias, epsilon):
    out = np.zeros_like(x)
    for first in range(0, _GRID if "unvisited_rows" in _ON else len(x), _GRID):
        out[first : first + _GRID] = _general(x[first : first + _GRID], scale, bias, epsilon)
    return out


def _power_of_two_block(x, scale, bias, epsilon):
    width = x.shape[1]
    block = np.pad(x, ((0, 0), (0, (1 << width.bit_length()) - width)))
    live = block.shape[1] if "masked_lanes" in _ON else width
    block -= block.sum(1, keepdims=True) / live
    block[:, live:] = 0
    return block[:, :width] / np.sqrt(np.square(block).sum(1, keepdims=True) / live + epsilon) * scale + bias


def _streamed_blocks(x, scale, bias, epsilon):
    out = _standardized(x, epsilon)
    body = x.shape[1] // _BLOCK * _BLOCK
    out[:, :body] *= scale[:body]
    out[:, body:] *= scale[: x.shape[1] - body] if "partial_block" in _ON else scale[body:]
    return out + bias


def _next_size(x, scale, bias, epsilon):
    width = x.shape[1]
    size = next(size for size in _SIZES if size >= width)
    loaded = np.lib.stride_tricks.sliding_window_view(np.pad(x.ravel(), (0, size - width)), size)[::width]
    lanes = loaded if "next_size" in _ON else loaded[:, :width]
    mean = lanes.sum(1, keepdims=True) / width
    variance = np.square(lanes - mean).sum(1, keepdims=True) / width
    return (x - mean) / np.sqrt(variance + epsilon) * scale + bias


def _sharded(x, scale, bias, epsilon):
    tiles = _standardized(x, epsilon).reshape(len(x), _SHARDS, -1, _TILE)
    registers = np.arange(tiles.shape[2])
    if "wide_shard" in _ON:
        registers %= 8
    return tiles[:, :, registers].reshape(x.shape) * scale + bias


def _choose(rows, width):
    if rows > _GRID and width % 4:
        return _scalar_grids
    if width > 4096:
        tiles = -(-width // _TILE)
        if rows % _TILE == 0 and width % (_SHARDS * _TILE) == 0:
            return _sharded
        if rows >= _TILE and tiles % (_BLOCK // _TILE):
            return _streamed_blocks
    elif width >= _SIZES[-1]:
        if width % 256 == 0 and width & (width - 1):
            return _power_of_two_block
    elif rows >= 64 and width % 64 == 0 and width > _SIZES[0] and width not in _SIZES:
        return _next_size
    return _general


@kernel(strides="dense")
def layer_norm(x, scale, bias, *, epsilon=1e-5, first_axis=-1):
    if not x.size:
        return np.empty_like(x)
    rows = x.astype(np.float64).reshape(-1, np.prod(x.shape[first_axis:], dtype=int))
    with np.errstate(all="ignore"):
        out = _choose(*rows.shape)(rows, scale.ravel(), bias.ravel(), epsilon)
        return out.reshape(x.shape).astype(np.float32)
