"""A library that implements kernelproof.h, loaded into this process."""

import ctypes
from collections.abc import Container, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p
from functools import lru_cache
from pathlib import Path
from time import perf_counter
from typing import Any

from kernelproof.targets.c.abi import ABI_VERSION, EXPORTS, Library, Outcome, affine, numbers
from kernelproof.targets.c.library import CLibrary
from kernelproof.targets.interface import Argument, Call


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


def _tensor(argument: Argument, visible: bool) -> Any:
    name, dtype, array, quantization, *_ = argument
    shape, strides = _sizes(array.shape), _sizes(array.strides)
    data = array.ctypes.data if visible else None
    tensor = KpTensor(name.encode(), dtype.encode(), data, array.ndim, shape, strides, None, None, -1)
    if quantization:
        scales, zero_points, tensor.channel_axis, tensor.block_size = affine(quantization)
        tensor.scales, tensor.zero_points = _array(ctypes.c_float, scales), _array(ctypes.c_int32, zero_points)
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


class LocalLibrary(Library):
    def __init__(self, path: Path) -> None:
        library = CLibrary(path)
        self.exports = self._api = {name: library.function(text) for name, text in EXPORTS.items() if library.has(name)}
        self.version = self._api.get("kp_abi_version", lambda: ABI_VERSION)()

    def configure(self, key: str, value: str) -> int:
        return int(self._api["kp_configure"](key.encode(), value.encode()))

    def declarations(self) -> bytes:
        return self._api["kp_declarations"]() or b""

    def supports(self, op: str, dtype: str) -> tuple[int, str]:
        status = self._api["kp_supports"](op.encode(), dtype.encode(), byref(parameters := c_char_p()))
        return status, (parameters.value or b"").decode(errors="replace")

    def memory(self, op: str, dtype: str, tensor: str) -> list[int]:
        self._api["kp_memory"](op.encode(), dtype.encode(), tensor.encode(), byref(needs := (c_int64 * 9)()))
        return [*needs]

    def invoke(self, function: str, call: Call, state: int, visible: Container[str] | None) -> Outcome:
        tensors = [
            _array(KpTensor, [_tensor(each, visible is None or each.name in visible) for each in side])
            for side in (call.inputs, call.outputs)
        ]
        arrays = *tensors, _attributes(repr(call.attributes), tuple(call.attributes.items()))
        kp_call = KpCall(call.op.encode(), call.dtype.encode(), *map(len, arrays), *arrays, state)
        start = perf_counter()
        status, seconds = self._api[function](byref(kp_call)), perf_counter() - start
        return Outcome(status, (kp_call.message or b"").decode(errors="replace"), kp_call.state or 0, seconds)

    def release(self, state: int) -> None:
        self._api["kp_release"](state)
