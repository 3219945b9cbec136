"""Matrix products."""

from functools import partial
from itertools import pairwise
from math import prod
from typing import Literal

import numpy as np

from kernelproof.core.dtypes import FLOAT, QUANTIZED, Array, DType, Shape
from kernelproof.core.errors import require
from kernelproof.reference import draws
from kernelproof.reference.algebra.ball import Ball, bilinear, summed_by
from kernelproof.reference.algebra.primitives import isfinite, moved_by_int8
from kernelproof.reference.operation import Given, operation
from kernelproof.reference.ops.activation import Activation, Arguments, activated, require_fusable
from kernelproof.reference.shapes import Specs, broadcast, require_scales_along, require_values, with_axis


def _matmul_sizes(m: int, n: int, k: int, batch_a: Shape = (), batch_b: Shape = ()) -> dict[str, Shape]:
    return {"a": (*batch_a, m, k), "b": (*batch_b, k, n)}


def _product_shape(a: Shape, b: Shape) -> Shape:
    require(min(len(a), len(b)) >= 2, "both operands need rank 2 or more")
    require(a[-1] == b[-2], f"rows of {a[-1]} do not fit columns of {b[-2]}")
    return (*broadcast(a[:-2], b[:-2]), a[-2], b[-1])


@operation(
    (*FLOAT, *QUANTIZED),
    sizes=_matmul_sizes,
    rows=lambda: {"a": -1, "b": -2},
    weight="b",
    separable=True,
    infer=_product_shape,
)
def matmul(a: Ball, b: Ball) -> Ball:
    """The matrix product over the last two axes; the others broadcast.

    Bound: a sum of products.
    Known as: NEMatMul | BatchMatMul | MatMul
    """
    return a @ b


def _gemm_sizes(m: int, n: int, k: int, transpose_a: bool, transpose_b: bool, addend: str = "none") -> dict[str, Shape]:
    addends = {"none": None, "full": (m, n), "row": (n,), "column": (m, 1), "scalar": ()}
    require(addend in addends, f"addend is one of {', '.join(addends)}")
    shapes = {"a": (k, m) if transpose_a else (m, k), "b": (n, k) if transpose_b else (k, n), "c": addends[addend]}
    return {name: shape for name, shape in shapes.items() if shape is not None}


def _gemm_rows(transpose_a: bool, transpose_b: bool) -> dict[str, int]:
    return {"a": 0 if transpose_a else 1, "b": 1 if transpose_b else 0}


def _gemm_shape(a: Shape, b: Shape, c: Shape | None, transpose_a: bool, transpose_b: bool) -> Shape:
    require(len(a) == len(b) == 2, "a and b must be matrices")
    shape = _product_shape(a[::-1] if transpose_a else a, b[::-1] if transpose_b else b)
    require(c is None or broadcast(c, shape) == shape, "c must broadcast to the output")
    return shape


@operation(sizes=_gemm_sizes, rows=_gemm_rows, weight="b", infer=_gemm_shape)
def gemm(
    a: Ball,
    b: Ball,
    c: Ball | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transpose_a: bool = False,
    transpose_b: bool = False,
) -> Ball:
    """`alpha * a @ b + beta * c`. `c` broadcasts to the output, and is not read when `beta` is 0.

    Bound: a sum of products, with a step more for each of `alpha` and `beta`. When `alpha` is 0, free where the product
    is not finite.
    Known as: NEGEMM | - | Gemm
    """
    product = (a.T if transpose_a else a) @ (b.T if transpose_b else b)
    result = alpha * product
    if c is not None and beta != 0:
        result += beta * summed_by(np.asarray, c)
    # BLAS may skip the product when alpha is 0.
    return result.free_where(~isfinite(product)) if alpha == 0 else result


Order = Literal["NK", "KN"]


def _dense_sizes(m: int, n: int, k: int, weights: Order, batch: Shape = (), biased: bool = False) -> dict[str, Shape]:
    shapes = {"x": (*batch, m, k), "w": (n, k) if weights == "NK" else (k, n)}
    return {**shapes, "bias": (n,)} if biased else shapes


def _dense_rows(weights: Order) -> dict[str, int]:
    return {"x": -1, "w": 1 if weights == "NK" else 0}


def _dense_shape(
    x: Shape,
    w: Shape,
    bias: Shape | None,
    weights: Order,
    flatten: bool,
    activation: Activation,
    activation_args: Arguments,
    dtype: DType,
    specs: Specs,
) -> Shape:
    require(x and len(w) == 2, "x needs an axis, and w must be a matrix")
    n, k = w if weights == "NK" else w[::-1]
    if flatten:
        require(k and prod(x) % k == 0, f"x is not made of rows of {k}")
        x = (prod(x) // k, k)
    require(x[-1] == k, f"rows of {x[-1]} do not fit weights for {k}")
    require(bias in (None, (n,)), "the bias needs one element for each output")
    require_scales_along(specs["w"], weights.index("N"))
    require_fusable(activation, activation_args, dtype)
    return (*x[:-1], n)


@operation((*FLOAT, *QUANTIZED), sizes=_dense_sizes, rows=_dense_rows, weight="w", bias="bias", infer=_dense_shape)
def fully_connected(
    x: Ball,
    w: Ball,
    bias: Ball | None = None,
    *,
    weights: Order = "NK",
    flatten: bool = False,
    activation: Activation = "none",
    activation_args: Arguments = (),
) -> Ball:
    """`x @ w.T + bias` over the last axis of `x`, or `x @ w + bias` if the `weights` are `KN`, and then an activation
    as in `conv2d`. With `flatten`, as in LiteRT and Compute Library, `x` is first reshaped to rows of K elements.

    Bound: a sum of products, and then the activation's.
    Known as: NEFullyConnectedLayer | FullyConnected | Gemm
    """
    w = w.T if weights == "NK" else w
    y = (x.reshape(-1, w.shape[0]) if flatten else x) @ w
    return activated(y + bias if bias else y, activation, activation_args)


_BYTES = ("int8", "uint8")


def _offsets_shape(zero_point: Shape, summed: int) -> Shape:
    """A vector has an element for each row of `a`, or each column of `b`."""
    return (*zero_point, 1) if len(zero_point) == 1 and summed == -1 else zero_point


def _centred(x: Ball, zero_point: Ball | None, summed: int) -> Array:
    values = x.as_real().value
    if zero_point is None:
        return values
    return np.asarray(values - zero_point.value.reshape(_offsets_shape(zero_point.shape, summed)))


def _integer_shape(a: Shape, b: Shape, specs: Specs) -> Shape:
    shape = _product_shape(a, b)
    for name, summed in (("a", -1), ("b", -2)):
        if zero_point := specs.get(f"{name}_zero_point"):
            require(zero_point.dtype == specs[name].dtype, "a zero point has its operand's dtype")
            room = with_axis(specs[name].shape, summed, 1)
            fits = broadcast(_offsets_shape(zero_point.shape, summed), room) == room
            require(fits, "a zero point cannot vary along the summed axis")
    return shape


@operation(
    _BYTES,
    sizes=_matmul_sizes,
    rows=lambda: {"a": -1, "b": -2},
    weight="b",
    given={"b": Given(_BYTES), "b_zero_point": Given(_BYTES)},
    outputs={"out": ("int32",)},
    infer=_integer_shape,
)
def matmul_integer(a: Ball, b: Ball, a_zero_point: Ball | None = None, b_zero_point: Ball | None = None) -> Array:
    """`(a - a_zero_point) @ (b - b_zero_point)` in int32, which wraps. A zero point is a scalar, or has an element for
    each row of `a` or each column of `b`. Compute Library's offsets are added, and so have the other sign.

    Bound: exact.
    Known as: NEGEMMLowpMatrixMultiplyCore | - | MatMulInteger
    """
    # NumPy has no fast integer product, and float64 holds these sums exactly.
    return np.asarray(_centred(a, a_zero_point, -1) @ _centred(b, b_zero_point, -2)).astype(np.int64)


def _packed_shapes(n: int, k: int, bits: int, block_size: int) -> dict[str, Shape]:
    require(
        bits in (2, 4, 8) and block_size > 0 and block_size * bits % 8 == 0, "blocks are whole bytes of 2, 4 or 8 bits"
    )
    blocks = -(-k // block_size)
    packed = {"b": (n, blocks, block_size * bits // 8), "zero_points": (n, -(-blocks * bits // 8))}
    return {**packed, "scales": (n, blocks), "bias": (n,)}


def _packed_sizes(
    m: int,
    n: int,
    k: int,
    bits: int,
    block_size: int,
    batch: Shape = (),
    asymmetric: bool = False,
    biased: bool = False,
) -> dict[str, Shape]:
    shapes = _packed_shapes(n, k, bits, block_size)
    present = {"zero_points": asymmetric, "bias": biased}
    return {"a": (*batch, m, k)} | {name: shape for name, shape in shapes.items() if present.get(name, True)}


def _unpacked(packed: Ball, bits: int, rows: int, count: int) -> Array:
    fields = packed.value[..., None] >> np.arange(0, 8, bits) & (1 << bits) - 1
    return np.asarray(fields.reshape(rows, fields.size // rows if rows else count)[:, :count], np.float64)


_ANY_BYTE = Given(("uint8",), lambda u: np.floor(256 * u))


def _block_quantized_shape(a: Shape, b: Shape, bits: int, block_size: int, specs: Specs) -> Shape:
    require(a and len(b) == 3, "a needs an axis, and b three")
    for name, shape in _packed_shapes(b[0], a[-1], bits, block_size).items():
        require(name not in specs or specs[name].shape == shape, f"{name} must have the shape {shape}")
    return (*a[:-1], b[0])


@operation(
    sizes=_packed_sizes,
    rows=lambda: {"scales": -1, "a": -1},
    weight="b",
    bias="bias",
    given={"b": _ANY_BYTE, "zero_points": _ANY_BYTE},
    infer=_block_quantized_shape,
)
def matmul_block_quantized(
    a: Ball,
    b: Ball,
    scales: Ball,
    zero_points: Ball | None = None,
    bias: Ball | None = None,
    *,
    bits: int = 4,
    block_size: int = 32,
) -> Ball:
    """`a @ w.T + bias` with `w = (b - zero_points) * scales`: ONNX Runtime's `MatMulNBits`. Each row of `w` is cut into
    blocks, which have a scale and a zero point each, by default `2 ** (bits - 1)`. `b` is (N, blocks, bytes) and
    `zero_points` (N, bytes), both packed from the low bits up. `a` is not quantized.

    Bound: a sum of products, in which the zero points may be summed apart and the weights stored in the dtype. Free
    where `a` or a scale is not finite. With `quantized_activations`, each block of `a` may be rounded to int8 first.
    Known as: - | - | -
    """
    n, k = b.shape[0], a.shape[-1]
    block = np.arange(k) // block_size
    steps = _unpacked(b, bits, n, k)
    middle = 2.0 ** (bits - 1) if zero_points is None else _unpacked(zero_points, bits, n, scales.shape[1])[:, block]

    def scaled(whole: Array | float) -> Ball:
        return (scales[:, block] * a.exactly(whole)).T

    product = partial(bilinear, np.matmul, a)
    y = product(scaled(steps - middle).stored())
    apart = product(scaled(steps)) - product(scaled(middle))
    y, apart = (y, apart) if bias is None else (y + bias, apart + bias)
    y = a.result(y.value, np.maximum(y.error, apart.error)).free_where(~isfinite(apart))
    if a.arithmetic.declared.quantized_activations:
        y = y.widened(moved_by_int8(a, block_size) @ scaled(steps - middle).magnitude)
    return y


def _grouped_sizes(m: int, n: int, k: int, groups: int) -> dict[str, Shape]:
    return {"a": (m, k), "w": (groups, n, k), "offsets": (groups + 1,)}


def _grouped_shape(a: Shape, w: Shape, offsets: Shape) -> Shape:
    require(len(a) == 2 and len(w) == 3 and a[1] == w[2], "a is (M, K), and w (groups, N, K)")
    require(w[0] and offsets == (w[0] + 1,), "there must be a group, and one offset more than there are groups")
    return a[0], w[1]


@operation(
    sizes=_grouped_sizes,
    rows=lambda: {"a": -1, "w": -1},
    weight="w",
    given={"offsets": Given(("int32", "int64"), lambda u, a: draws.offsets(u, a[0]))},
    infer=_grouped_shape,
)
def matmul_grouped(a: Ball, w: Ball, offsets: Ball) -> Ball:
    """The product of a mixture of experts, whose tokens are sorted by expert: rows `offsets[g]` to `offsets[g + 1]` of
    `a` are multiplied by `w[g].T`. The offsets rise from 0 to the number of rows, and a group may be empty.

    Bound: a sum of products.
    Known as: - | - | -
    """
    ends = offsets.value.tolist()
    in_order = ends[0] == 0 and ends[-1] == a.shape[0] and ends == sorted(ends)
    require_values(in_order, "the offsets must rise from 0 to the number of rows")
    groups = [(group, slice(*span)) for group, span in enumerate(pairwise(ends)) if span[0] < span[1]]

    def contract(rows: Array, weights: Array) -> Array:
        products = np.zeros((a.shape[0], w.shape[1]))
        for group, span in groups:
            products[span] = rows[span] @ weights[group].T
        return products

    return bilinear(contract, a, w, a.shape[1])
