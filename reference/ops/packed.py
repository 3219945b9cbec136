"""Products of 8-bit and 4-bit numbers. [Quantized and packed types](../quantized.md) has the formats."""

from math import isfinite as is_number

import numpy as np

from kernelproof.core.dtypes import FLOAT8, FLOAT8_FNUZ, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference.algebra.ball import Ball, Sum
from kernelproof.reference.algebra.primitives import exact_where, isfinite, isnan, moved_by_int8, storing
from kernelproof.reference.formats import FORMATS, FormatName, Microscaled, Parts
from kernelproof.reference.operation import SAME, Given, operation
from kernelproof.reference.shapes import Specs

_REAL = ("float32", "bfloat16", "float16")
_EIGHT_BITS = (*FLOAT8, *FLOAT8_FNUZ)
TENSOR_CORE_EPS = 2.0**-13  # of a sum of FP8 products on NVIDIA's Hopper, which keeps 14 bits
INT8_BLOCK = 32  # of activations, in ggml


def _summed_coarsely(y: Ball) -> Ball:
    if not (y.arithmetic.declared.narrow_intermediates and isinstance(y, Sum)):
        return y
    weight, steps, grid, _ = y.terms
    return y.widened(np.where(weight * TENSOR_CORE_EPS < grid, 0, steps * TENSOR_CORE_EPS * weight))


def _scale_shapes(rows: int, k: int, block_size: int) -> dict[str, Shape]:
    require(block_size > 0, "a block must not be empty")
    down, across = -(-rows // block_size), -(-k // block_size)
    return {"tensor": (), "row": (rows, 1), "group": (rows, across), "tile": (down, across)}


def _scaled_sizes(
    m: int, n: int, k: int, block_size: int, a_by: str = "tensor", b_by: str = "tensor", biased: bool = False
) -> dict[str, Shape]:
    a_scales, b_scales = _scale_shapes(m, k, block_size), _scale_shapes(n, k, block_size)
    require({a_by, b_by} <= a_scales.keys(), f"a_by and b_by are each one of {', '.join(a_scales)}")
    shapes = {"a": (m, k), "b": (n, k), "a_scale": a_scales[a_by], "b_scale": b_scales[b_by]}
    return {**shapes, "bias": (n,)} if biased else shapes


def _scaled_shape(a: Shape, b: Shape, a_scale: Shape, b_scale: Shape, bias: Shape | None, block_size: int) -> Shape:
    require(len(a) == len(b) == 2 and a[1] == b[1], "a and b are matrices with rows of one length")
    for name, (rows, k), scale in (("a", a, a_scale), ("b", b, b_scale)):
        require(scale in _scale_shapes(rows, k, block_size).values(), f"{name}_scale does not fit {name}")
    require(bias in (None, b[:1]), "the bias needs one element for each row of b")
    return a[0], b[0]


def _scale_values(u: Array, fill: str) -> Array:
    return np.asarray(np.ldexp(0.25, (4 * u).astype(int)) if fill == "exact" else 0.125 + 2 * u * u)


def _spread(scale: Ball, like: Ball, block_size: int) -> Ball:
    for axis, extent in enumerate(scale.shape):
        if extent not in (1, like.shape[axis]):
            blocks = np.arange(like.shape[axis]) // block_size
            scale = scale[blocks] if axis == 0 else scale[:, blocks]
    return scale


_SCALE = Given(("float32",), _scale_values)


@operation(
    _EIGHT_BITS,
    sizes=_scaled_sizes,
    rows=lambda: {"a": -1, "b": -1},
    weight="b",
    given={"b": Given((SAME, *_EIGHT_BITS)), "a_scale": _SCALE, "b_scale": _SCALE, "bias": Given(_REAL)},
    outputs={"out": _REAL},
    infer=_scaled_shape,
)
def matmul_scaled(
    a: Ball, b: Ball, a_scale: Ball, b_scale: Ball, bias: Ball | None = None, *, block_size: int = 128, dtype: DType
) -> Ball:
    """`(a * a_scale) @ (b * b_scale).T + bias`, for 8-bit floats `a` of (M, K) and `b` of (N, K), which may differ in
    type. The output is float32, bfloat16 or float16, and the bias has its type. Each scale is float32, and its shape
    says what it covers: a scalar, the tensor; (rows, 1), a row; (rows, blocks), `block_size` elements of a row; and
    (blocks, blocks), a square of that side. The last block may be short.

    Bound: a sum of products in float32, to which the scales may be applied at any point. With `narrow_intermediates`,
    partial sums may keep only 14 bits, as in the tensor cores of NVIDIA's Hopper.
    """
    y = (a * _spread(a_scale, a, block_size)) @ (b * _spread(b_scale, b, block_size)).T
    y = _summed_coarsely(y + bias if bias else y)
    return exact_where(np.logical_or.outer(isnan(a).any(1), isnan(b).any(1)), y)


def _packed_shapes(format: FormatName, rows: int, blocks: int, group_size: int = 0) -> tuple[Shape, Shape | None]:
    """Of the bytes and the scales. Where scales are real numbers, a block is a group."""
    layout = FORMATS[format]
    columns = blocks * (group_size if layout.has_real_scales else layout.block)
    return layout.shape(rows, columns), None if layout.scale else (rows, blocks)


def _columns(format: FormatName, specs: Specs, data: str, scales: str) -> int:
    """Of a packed matrix, whose scales must fit it."""
    layout, shape, scale = FORMATS[format], specs[data].shape, specs.get(scales)
    require(len(shape) == 2 and shape[1] % layout.size == 0, f"{data} is a matrix with whole blocks of {format}")
    blocks = shape[1] // layout.size
    columns = blocks * layout.block
    if layout.scale or scale is None:
        require(bool(layout.scale) == (scale is None), f"{format} takes {'no ' if layout.scale else ''}{scales}")
    elif layout.scale_codes:
        fits = (scale.dtype, scale.shape) == ("uint8", (shape[0], blocks))
        require(fits, f"{scales} needs a uint8 for each block")
    else:
        require(scale.dtype != "uint8" and len(scale.shape) == 2, f"{scales} is a matrix of real numbers")
        rows, groups = scale.shape
        fits = blocks % groups == 0 and blocks > 0 if groups else blocks == 0
        require(rows == shape[0] and fits, f"{scales} must cut each row of {data} into equal groups of whole bytes")
    return columns


def _microscaled_sizes(m: int, n: int, blocks: int, format: Microscaled) -> dict[str, Shape | None]:
    (a, a_scales), (b, b_scales) = (_packed_shapes(format, rows, blocks) for rows in (m, n))
    return {"a": a, "b": b, "a_scales": a_scales, "b_scales": b_scales}


def _microscaled_shape(a: Shape, b: Shape, format: Microscaled, alpha: float, specs: Specs) -> Shape:
    require(_columns(format, specs, "a", "a_scales") == _columns(format, specs, "b", "b_scales"), "the rows differ")
    require(is_number(alpha), "alpha must be finite")
    return a[0], b[0]


def _scaled_levels(parts: Parts, like: Ball) -> Ball:
    """A kernel may flush a scale that is subnormal in its arithmetic."""
    scales = like.exactly(parts.scales).through(like.arithmetic.working)
    return (scales * like.exactly(parts.levels)).rearranged(parts.matrix)


_A, _B = (Given(("uint8",), packed=(name, f"{name}_scales")) for name in "ab")


@operation(
    ("uint8",),
    sizes=_microscaled_sizes,
    rows=lambda: {"a": -1, "b": -1},
    weight="b",
    given={"a": _A, "a_scales": _A, "b": _B, "b_scales": _B},
    outputs={"out": _REAL},
    infer=_microscaled_shape,
)
def matmul_microscaled(
    a: Ball, b: Ball, a_scales: Ball, b_scales: Ball, *, format: Microscaled, alpha: float = 1.0, dtype: DType
) -> Ball:
    """`alpha * a @ b.T`, where both are packed in one `format`, with a byte of scale for each block of a row. `a` has M
    rows of bytes and `b` N; the scales are (rows, blocks), and not swizzled. `alpha` is the product of NVFP4's two
    scales for whole tensors. The output is float32, bfloat16 or float16.

    Bound: a sum of products in float32, to which the scales may be applied at any point. Free where a code stands for
    infinity or NaN. With `narrow_intermediates`, as for `matmul_scaled`.
    """
    layout = FORMATS[format]
    left = _scaled_levels(layout.parts(a.value, a_scales.value), a)
    right = _scaled_levels(layout.parts(b.value, b_scales.value), b)
    y = alpha * (left @ right.T)
    return _summed_coarsely(y).free_where(~isfinite(y))


def _packed_sizes(
    m: int, n: int, blocks: int, format: FormatName, batch: Shape = (), group_size: int = 32, asymmetric: bool = False
) -> dict[str, Shape]:
    require(group_size > 0 and group_size % 2 == 0, "group_size is positive and even")
    layout = FORMATS[format]
    w, scales = _packed_shapes(format, n, blocks, group_size)
    shapes = {"a": (*batch, m, w[1] // layout.size * layout.block), "w": w}
    if scales:
        shapes |= dict.fromkeys(("scales", "zero_points") if asymmetric else ("scales",), scales)
    return shapes


def _packed_shape(
    a: Shape, w: Shape, scales: Shape | None, zero_points: Shape | None, format: FormatName, alpha: float, specs: Specs
) -> Shape:
    columns = _columns(format, specs, "w", "scales")
    require(a and a[-1] == columns, f"the rows of a do not fit the {columns} weights in a row of w")
    if zero_points is not None:
        require(FORMATS[format].has_real_scales, f"{format} takes no zero_points")
        require(zero_points == scales, "zero_points has the shape of scales")
    require(is_number(alpha), "alpha must be finite")
    return (*a[:-1], w[0])


_WEIGHTS = ("w", "scales", "zero_points")


@operation(
    _REAL,
    sizes=_packed_sizes,
    rows=lambda: {"w": -1, "a": -1},
    weight="w",
    given={
        "w": Given(("uint8",), packed=_WEIGHTS),
        "scales": Given((SAME, "uint8"), packed=_WEIGHTS),
        "zero_points": Given((SAME,), packed=_WEIGHTS),
    },
    infer=_packed_shape,
)
def matmul_packed(
    a: Ball,
    w: Ball,
    scales: Ball | None = None,
    zero_points: Ball | None = None,
    *,
    format: FormatName,
    alpha: float = 1.0,
) -> Ball:
    """`alpha * a @ w.T`, for `a` of (..., K) and N rows of bytes in `w`, each of which holds K weights in `format`.

    GGUF's `q4_0`, `q8_0`, `q4_k` and `q6_k` have their scales within `w`. For `mxfp4`, `nvfp4`, `mxfp8` and
    `mxfp8_e5m2`, `scales` has a uint8 for each block. For `uint4` and `int4`, `scales` is (N, groups) in the type of
    `a`, and a weight is `(code - zero point) * scale`; `zero_points` is like `scales`, and by default 8 or 0.

    Bound: a sum of products, in which the zero points may be summed apart, and `inference` may store scales, offsets
    and weights in a 16-bit type. Free where `a` or a weight is not finite. With `quantized_activations`, `a` may first
    be rounded to int8, in blocks of 32 or of the format's own size.
    """
    layout = FORMATS[format]
    parts = layout.parts(w.value, *(each.value for each in (scales, zero_points) if each))
    scaled, weights = _scaled_levels(parts, a), a.result(parts.real())
    # Between them, the two terms carry what is lost in storing a group's scale and offset, and each weight.
    scaled = scaled.widened(storing(weights) + parts.matrix(storing(a.result(parts.scales)) * np.abs(parts.levels)))
    y = a @ scaled.T
    if parts.offsets.any():
        y -= a @ a.result(parts.offsets).stored().rearranged(parts.matrix).T
    y = alpha * y
    y = y.free_where(~isfinite(y))
    if a.arithmetic.declared.quantized_activations and a.size:
        own = parts.levels.shape[2] if layout.has_real_scales else layout.block
        moved = np.maximum(moved_by_int8(a, INT8_BLOCK), moved_by_int8(a, own))
        # A kernel may take the zero points' share from the activations as they were.
        y = y.widened(abs(alpha) * (moved @ np.maximum(weights.magnitude, scaled.magnitude).T))
    return y
