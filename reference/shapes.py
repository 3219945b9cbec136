"""What shape rules are made of. A rule says, without data, whether a call is valid and what shapes its outputs have."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from math import prod

from kernelproof.core.case import TensorSpec
from kernelproof.core.dtypes import DTYPES, DType, Shape
from kernelproof.core.errors import BadInput, require
from kernelproof.core.quantization import Quantization

Specs = Mapping[str, TensorSpec]  # the operands that are present, by name


class InvalidArguments(BadInput):
    """A call that its operation does not take."""


def require_values(condition: object, complaint: str) -> None:
    """In a reference, for what only the operands' values can show."""
    if not condition:
        raise InvalidArguments(complaint)


def axis_of(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, f"axis {axis} is outside a shape of rank {rank}")
    return axis % rank


def axes_of(axes: Iterable[int] | int, rank: int) -> tuple[int, ...]:
    found = tuple(axis_of(axis, rank) for axis in ([axes] if isinstance(axes, int) else axes))
    require(len(set(found)) == len(found), "an axis repeats")
    return found


def with_axis(shape: Shape, axis: int, *sizes: int) -> Shape:
    """With `sizes` in the place of `axis`."""
    axis = axis_of(axis, len(shape))
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def with_new_axis(shape: Shape, axis: int, size: int) -> Shape:
    axis = axis_of(axis, len(shape) + 1)
    return (*shape[:axis], size, *shape[axis:])


def broadcast(*shapes: Shape) -> Shape:
    backwards = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        size, *others = set(sizes) - {1} or {1}
        if others:
            raise BadInput(f"the shapes {' and '.join(map(str, shapes))} do not broadcast")
        backwards.append(size)
    return tuple(reversed(backwards))


def same_shape(x: Shape) -> Shape:
    return x


def one_shape(specs: Specs) -> Shape:
    shape, *others = {each.shape for each in specs.values()}
    require(not others, f"{' and '.join(specs)} have one shape")
    return shape


def elementwise(specs: Specs) -> Shape:
    return broadcast(*(each.shape for each in specs.values()))


def require_held(value: float, dtype: DType) -> None:
    """A real dtype rounds any value. The others take only their own."""
    if dtype.kind in ("integer", "bool"):
        low, high = dtype.limits
        require(low <= value <= high and value == int(value), f"{dtype} cannot hold {value}")


def _scale_axis(spec: TensorSpec) -> int | None:
    """The axis along which a tensor has several scales, given or yet to be chosen."""
    dtype = DTYPES[spec.dtype]
    if dtype.kind != "quantized":
        return None
    if spec.quantization:
        return spec.quantization.axis
    return axis_of(spec.channel_axis, len(spec.shape)) if dtype.per_channel or spec.block_size else None


def _scale_count(spec: TensorSpec, shape: Shape) -> int | None:
    """How many scales a tensor of `shape` needs, if they lie as those of `spec` do along an axis."""
    if (axis := _scale_axis(spec)) is None:
        return None
    require(axis < len(shape), f"the scales of {spec.name} do not fit the shape {shape}")
    block_size = (spec.quantization or spec).block_size
    return prod(Quantization((), 0, axis, block_size).grid(shape))


def require_scales_along(weights: TensorSpec, axis: int) -> None:
    require(_scale_axis(weights) in (None, axis), f"the weights' scales must lie along axis {axis}")


def require_scales_of(owner: TensorSpec, tensor: TensorSpec) -> None:
    """That a quantized tensor fits the scales that it is given, or else those of `owner`, which may be itself."""
    if tensor.quantization:
        tensor.quantization.check(DTYPES[tensor.dtype], tensor.shape)
    else:
        fits = _scale_count(owner, tensor.shape) == _scale_count(owner, owner.shape)
        require(fits, f"the scales of {owner.name} do not fit the shape {tensor.shape}")


def require_bias_scales(data: TensorSpec, weights: TensorSpec, bias: TensorSpec) -> None:
    """An integer bias has the scales of the products that it is added to."""
    require(_scale_count(data, data.shape) in (None, 1), "an integer bias needs data with one scale")
    count = _scale_count(weights, weights.shape)
    require(count is None or bias.shape[:1] == (count,), "the bias needs an element for each scale of the weights")
