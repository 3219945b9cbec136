"""A library that implements kernelproof.h, as a target."""

import ctypes
import json
from collections.abc import Container, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p
from functools import lru_cache
from pathlib import Path
from typing import Any

from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.files import convert
from kernelproof.core.spec import OpSpec
from kernelproof.targets.c_library import CLibrary
from kernelproof.targets.interface import Argument, Call, Fault, Needs, Support, Target
from kernelproof.targets.options import given_options

ABI_VERSION = 1
OK, UNSUPPORTED, INVALID = range(3)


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
KpNeeds = _struct(**dict.fromkeys(Needs.__struct_fields__, c_int64) | {"padding": c_int64 * 4})

_REQUIRED = {
    "kp_abi_version": "int32_t kp_abi_version(void)",
    "kp_supports": "int32_t kp_supports(const char *op, const char *dtype, const char **parameters)",
    "kp_run": "int32_t kp_run(kp_call *call)",
}
_OPTIONAL = {
    "kp_memory": "void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs)",
    "kp_prepare": "int32_t kp_prepare(kp_call *call)",
    "kp_release": "void kp_release(void *state)",
    "kp_configure": "int32_t kp_configure(const char *key, const char *value)",
    "kp_declarations": "const char *kp_declarations(void)",
}


def _array(kind: Any, values: Sequence[Any]) -> Any:
    return (kind * len(values))(*values)


@lru_cache(1024)
def _sizes(sizes: tuple[int, ...]) -> Any:
    return ctypes.cast(_array(c_int64, sizes), _Ints)


def _tensor(argument: Argument, visible: bool) -> Any:
    name, dtype, array, quantization = argument
    shape, strides = _sizes(array.shape), _sizes(array.strides)
    data = array.ctypes.data if visible else None
    tensor = KpTensor(name.encode(), dtype.encode(), data, array.ndim, shape, strides, None, None, -1)
    if quantization:
        scales, zero_points = (values.tolist() for values in quantization.flat())
        tensor.scales, tensor.zero_points = _array(ctypes.c_float, scales), _array(ctypes.c_int32, zero_points)
        tensor.channel_axis = -1 if quantization.axis is None else quantization.axis
        tensor.block_size = quantization.block_size or 0
    return tensor


def _attribute(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return KpAttribute(name.encode(), text=value.encode())
    numbers = value if isinstance(value, tuple) else () if value is None else (value,)
    ints = [int(number) if abs(number) < 2**64 else 0 for number in numbers]
    return KpAttribute(name.encode(), len(numbers), _array(c_int64, ints), _array(c_double, numbers))


@lru_cache(1024)
def _attributes(spelled: str, items: tuple[tuple[str, Any], ...]) -> Any:
    """`spelled` keeps 0.0 and -0.0 apart in the cache."""
    return _array(KpAttribute, [_attribute(*item) for item in items])


def _check(status: int, call: Any) -> None:
    if status == OK:
        return
    message = (call.message or b"").decode(errors="replace")
    if status == UNSUPPORTED:
        raise NotImplementedError(message)
    name = "KP_INVALID" if status == INVALID else f"status {status}"
    raise Fault("exception", f"returned {name}" + (f": {message}" if message else ""))


class NativeTarget(Target):
    def __init__(self, path: Path, specs: Sequence[OpSpec]) -> None:
        library = CLibrary(path)
        self._api = {
            name: library.function(text) for name, text in (_REQUIRED | _OPTIONAL).items() if library.has(name)
        }
        self._constants = {
            spec.name: frozenset(each.name for each in spec.operands if each.role != "data") for spec in specs
        }
        with located(path):
            version = self._api.get("kp_abi_version", lambda: ABI_VERSION)()
            require(
                version == ABI_VERSION,
                f"it has ABI version {version}; rebuild it with the kernelproof.h of version {ABI_VERSION}",
            )
            missing = ", ".join(name for name in _REQUIRED if name not in self._api)
            require(
                not missing,
                f"missing symbols: {missing}. Implement kernelproof.h, or call the library from a Python target",
            )
            if configure := self._api.get("kp_configure"):
                for key, value in given_options().items():
                    require(configure(key.encode(), value.encode()) == OK, f"it refuses the option {key}={value}")
            try:
                self.declarations = json.loads(self._api.get("kp_declarations", bytes)() or "{}")
            except ValueError as error:
                raise BadInput(f"kp_declarations is not JSON: {error}") from None

    def support(self, spec: OpSpec, dtype: str) -> Support:
        names, parameters = (spec.name.encode(), dtype.encode()), c_char_p()
        if self._api["kp_supports"](*names, byref(parameters)) != OK:
            raise NotImplementedError("no kernel for the operation and dtype")
        needs = {}
        if memory := self._api.get("kp_memory"):
            for tensor in (*(operand.name for operand in spec.operands), *spec.outputs):
                memory(*names, tensor.encode(), byref(asked := KpNeeds()))
                fields = {name: getattr(asked, name) for name in Needs.__struct_fields__}
                fields |= {
                    "strides": {0: "any", 1: "rows", 2: "dense"}.get(asked.strides),
                    "padding": tuple(asked.padding),
                }
                with located("kp_memory"):
                    needs[tensor] = convert(fields, Needs)
        taken = frozenset(((parameters.value or b"").decode() + " quant dtype").split())
        return Support(taken, needs, self._constants[spec.name] if "kp_prepare" in self._api else None)

    def _invoke(self, function: str, call: Call, state: int | None, visible: Container[str] | None = None) -> Any:
        tensors = [
            _array(KpTensor, [_tensor(each, visible is None or each.name in visible) for each in side])
            for side in (call.inputs, call.outputs)
        ]
        attributes = _attributes(repr(call.attributes), tuple(call.attributes.items()))
        arrays = *tensors, attributes
        kp_call = KpCall(call.op.encode(), call.dtype.encode(), *map(len, arrays), *arrays, state)
        _check(self._api[function](byref(kp_call)), kp_call)
        return kp_call.state

    def prepare(self, call: Call) -> Any:
        return self._invoke("kp_prepare", call, None, self._constants[call.op])

    def run(self, call: Call, prepared: int | None) -> None:
        self._invoke("kp_run", call, prepared)

    def release(self, prepared: int | None) -> None:
        if prepared and "kp_release" in self._api:
            self._api["kp_release"](prepared)
