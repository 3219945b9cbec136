"""The structs of kernelproof.h, from plain data. Bundles carry a copy of this file, so it imports only ctypes."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int64, c_void_p
from functools import lru_cache
from typing import Any


def _struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


_Ints = POINTER(c_int64)
KpTensor = _struct(
    name=c_char_p,
    dtype=c_char_p,
    data=c_void_p,
    rank=c_int64,
    shape=_Ints,
    strides=_Ints,
    scales=POINTER(ctypes.c_float),
    zero_points=POINTER(ctypes.c_int32),
    channel_axis=c_int64,
    block_size=c_int64,
)
KpAttribute = _struct(name=c_char_p, count=c_int64, ints=_Ints, floats=POINTER(c_double), text=c_char_p)
KpCall = _struct(
    op=c_char_p,
    dtype=c_char_p,
    input_count=c_int64,
    output_count=c_int64,
    attribute_count=c_int64,
    inputs=POINTER(KpTensor),
    outputs=POINTER(KpTensor),
    attributes=POINTER(KpAttribute),
    state=c_void_p,
    message=c_char_p,
)


def _array(kind: Any, values: Sequence[Any]) -> Any:
    return (kind * len(values))(*values)


@lru_cache(1024)
def _sizes(sizes: tuple[int, ...]) -> Any:
    return ctypes.cast(_array(c_int64, sizes), _Ints)


def affine(quantization: Any) -> tuple[Sequence[float], Sequence[int], int, int]:
    """The last four fields of a `kp_tensor`, from anything with the fields of a `Quantization`."""
    scale, zero_point, axis = quantization.scale, quantization.zero_point, quantization.axis
    scales = scale if isinstance(scale, Sequence) else [scale]
    zero_points = zero_point if isinstance(zero_point, Sequence) else [zero_point] * len(scales)
    return scales, zero_points, -1 if axis is None else axis, quantization.block_size or 0


def numbers(value: Any) -> tuple[list[int], Sequence[float]]:
    """The two arrays of a `kp_attribute`."""
    values = value if isinstance(value, tuple) else () if value is None else (value,)
    return [int(number) if abs(number) < 2**64 else 0 for number in values], values


def kp_tensor(argument: Any, visible: bool = True) -> Any:
    """From anything with the fields of an `Argument`. One that is not `visible` has no data."""
    array = argument.array
    data = array.ctypes.data if visible else None
    geometry = array.ndim, _sizes(array.shape), _sizes(array.strides)
    tensor = KpTensor(argument.name.encode(), argument.dtype.encode(), data, *geometry, channel_axis=-1)
    if argument.quantization:
        scales, zero_points, tensor.channel_axis, tensor.block_size = affine(argument.quantization)
        tensor.scales = _array(ctypes.c_float, scales)
        tensor.zero_points = _array(ctypes.c_int32, zero_points)
    return tensor


def _attribute(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return KpAttribute(name.encode(), text=value.encode())
    ints, floats = numbers(value)
    return KpAttribute(name.encode(), len(ints), _array(c_int64, ints), _array(c_double, floats))


@lru_cache(1024)
def _attributes(spelled: str, items: tuple[tuple[str, Any], ...]) -> Any:
    """`spelled` keeps 0.0 and -0.0 apart in the cache."""
    return _array(KpAttribute, [_attribute(*item) for item in items])


def kp_call(
    op: str, dtype: str, attributes: Mapping[str, Any], inputs: list[Any], outputs: list[Any], state: int
) -> Any:
    arrays = (
        _array(KpTensor, inputs),
        _array(KpTensor, outputs),
        _attributes(repr(attributes), tuple(attributes.items())),
    )
    return KpCall(op.encode(), dtype.encode(), *map(len, arrays), *arrays, state)
