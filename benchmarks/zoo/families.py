"""Kernels for the families of operations that the main set has none of."""

import numpy as np

from .common import FLOATS, wide
from .specimens import Collection, fault

ZOO = Collection("python")


@ZOO.family(
    "less",
    "float32 int64",
    fault("negated", "range", "is the negation of `>=`, and so true for NaN"),
    fault("by_difference", "range", "tests the sign of a difference, which wraps in integers"),
)
def less(on, a, b):
    """NumPy's own"""
    return ~(a >= b) if on.negated else a - b < 0 if on.by_difference else a < b


@ZOO.family(
    "depth_to_space",
    "float32 uint8",
    fault("one_order", "ignored", "uses DCR's order for CRD"),
    fault("swapped_block", "attributes", "swaps the rows and columns of a block larger than 2"),
)
def depth_to_space(on, x, *, block_size, mode="DCR"):
    """one strided copy for each place in the block"""
    depth, cells = x.shape[1] // block_size**2, block_size**2
    y = np.empty((len(x), depth, x.shape[2] * block_size, x.shape[3] * block_size), x.dtype)
    for cell in range(cells):
        row, column = divmod(cell, block_size)[:: -1 if on.swapped_block and block_size > 2 else 1]
        channels = np.s_[cell * depth : (cell + 1) * depth] if mode == "DCR" or on.one_order else np.s_[cell::cells]
        y[:, :, row::block_size, column::block_size] = x[:, channels]
    return y


@ZOO.family(
    "gather",
    "float32 int8",
    fault("clamps_negative", "range", "takes a negative index for 0"),
    fault("short_indices", "offsets", "keeps indices in 16 bits"),
)
def gather(on, x, indices, *, axis=0):
    """NumPy's own"""
    indices = indices.astype(np.int16) if on.short_indices else indices
    return np.take(x, np.maximum(indices, 0) if on.clamps_negative else indices, axis)


@ZOO.family(
    "gru",
    "float32",
    fault("bias_outside_reset", "attributes", "with linear_before_reset, adds the recurrent bias after the reset gate"),
    fault("forgets_start", "ignored", "blends the first step with zeros, and not with `h`"),
)
def gru(on, x, w, r, bias=None, h=None, *, linear_before_reset=False):
    """one step at a time"""
    units = r.shape[2]
    w_bias, r_bias = np.zeros((2, 3 * units), np.float32) if bias is None else bias.reshape(2, 3 * units)
    h, out = np.zeros((x.shape[1], units), np.float32) if h is None else h[0], []
    for row in x:
        new, old = np.split(row @ w[0].T + w_bias, 3, 1), np.split(h @ r[0].T + r_bias, 3, 1)
        update, reset = (1 / (1 + np.exp(-new[gate] - old[gate])) for gate in (0, 1))
        carried = reset * old[2] if linear_before_reset else (reset * h) @ r[0, 2 * units :].T + r_bias[2 * units :]
        if on.bias_outside_reset and linear_before_reset:
            carried += (1 - reset) * r_bias[2 * units :]
        out.append(h := (1 - update) * np.tanh(new[2] + carried) + update * h * (bool(out) or not on.forgets_start))
    return np.stack(out)[:, None], h[None]


@ZOO.family(
    "attention",
    FLOATS,
    fault("heads_in_turn", "broadcasting", "gives grouped query heads their keys in turn, and not in runs"),
    fault("causal_corner", "masks", "always draws the causal diagonal from the top left"),
    fault("padding_keys", "tails", "gives weight to the zero keys that fill up a last tile of 64, past the first"),
)
def attention(on, q, k, v, *, causal="none"):
    """the formula, in float32"""
    heads, shared, queries, keys = np.arange(q.shape[1]), k.shape[1], q.shape[2], k.shape[2]
    owner = heads % shared if on.heads_in_turn else heads // max(q.shape[1] // shared, 1)
    scores = wide(q) @ wide(k[:, owner]).swapaxes(2, 3) * q.shape[3] ** -0.5
    reach = {"none": keys, "top_left": 0, "bottom_right": 0 if on.causal_corner else keys - queries}[causal]
    scores = np.where(np.tri(queries, keys, reach, bool), scores, -np.inf)
    peak = scores.max(3, keepdims=True)
    total = (weights := np.exp(scores - peak)).sum(3, keepdims=True)
    if on.padding_keys and keys > 64:
        total += -keys % 64 * np.exp(-peak)
    return (weights @ wide(v[:, owner]) / total).astype(q.dtype)


@ZOO.family(
    "non_max_suppression",
    "float32",
    fault("dropped_boxes_suppress", "state", "lets a box that was itself dropped drop others"),
    fault("inclusive_sides", "rounding", "adds 1 to every side"),
)
def non_max_suppression(on, boxes, scores, *, capacity, iou_threshold=0.5):
    """a table of overlaps, and one pass in order of score"""
    y = np.full((*scores.shape[:2], capacity), -1)
    for batch, label in np.ndindex(scores.shape[:2]):
        low, high = np.moveaxis(np.sort(boxes[batch].reshape(-1, 2, 2), 1), 1, 0)
        area = ((high := high + on.inclusive_sides) - low).prod(1)
        shared = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(2)
        drops, kept, seen = shared > iou_threshold * (area[:, None] + area - shared), [], []
        for box in np.argsort(-scores[batch, label]):
            kept += [box] * (not drops[box, seen if on.dropped_boxes_suppress else kept].any())
            seen.append(box)
        y[batch, label, : len(kept)] = kept[:capacity]
    return y


@ZOO.family(
    "fft",
    "float32",
    fault("half_twiddles", "precision", "keeps its twiddle factors in float16"),
    fault("odd_sign", "size", "turns the wrong way at lengths that 7 divides"),
)
def fft(on, x):
    """a product with the matrix of roots"""
    length = x.shape[-2]
    if length > 2048:
        raise NotImplementedError("its matrix would be too large")
    turns = np.outer(np.arange(length), np.arange(length)) % length * (2 * np.pi / length)
    cos, sin = (wide(each(turns).astype(np.float16 if on.half_twiddles else np.float32)) for each in (np.cos, np.sin))
    real, imaginary, sin = x[..., 0], x[..., 1:].sum(-1), -sin if on.odd_sign and length % 7 == 0 else sin
    return np.stack([real @ cos + imaginary @ sin, imaginary @ cos - real @ sin], -1)


@ZOO.family(
    "resize",
    "float32 uint8",
    fault("truncates", "rounding", "truncates an integer pixel"),
    fault("corners_scale", "attributes", "keeps the ratio of the sizes when corners are aligned"),
    fault("dense", "windows", "multiplies every pixel by a weight, so that a NaN spreads over the image"),
)
def resize(on, x, *, size, coordinates="half_pixel"):
    """bilinear, as a matrix for each axis"""

    def weights(length, count):
        aligned = coordinates == "align_corners" or (coordinates == "pytorch_half_pixel" and count == 1)
        scale = (length - 1) / max(count - 1, 1) if aligned and not on.corners_scale else length / count
        shift = 0.5 * (not aligned and coordinates != "asymmetric")
        places = ((np.arange(count) + shift) * scale - shift).clip(0, length - 1)
        return wide((1 - np.abs(places[:, None] - np.arange(length))).clip(0))

    def blend_rows(image, count):
        matrix = weights(image.shape[-1], count)
        taps = (slice(None) if on.dense else row > 0 for row in matrix)
        return np.stack([image[..., used] @ row[used] for row, used in zip(matrix, taps, strict=True)], -2)

    y = blend_rows(blend_rows(wide(x), size[1]), size[0])
    return y if x.dtype == np.float32 else (np.floor if on.truncates else np.rint)(y).clip(0, 255).astype(x.dtype)
