"""A library that implements kernelproof.h, loaded into this process."""

from collections.abc import Container
from ctypes import byref, c_char_p, c_int64, c_void_p
from pathlib import Path
from time import perf_counter

from kernelproof.targets.c.abi import ABI_VERSION, EXPORTS, Library, Outcome
from kernelproof.targets.c.library import CLibrary
from kernelproof.targets.c.structs import kp_call, kp_tensor
from kernelproof.targets.interface import Call


class LocalLibrary(Library):
    def __init__(self, path: Path) -> None:
        library = CLibrary(path)
        self.exports = self._api = {name: library.handle[name] for name in EXPORTS if library.has(name)}
        for name, function in self._api.items():  # ctypes takes any other to return an int
            function.restype = c_char_p if name == "kp_declarations" else function.restype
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
        inputs, outputs = (
            [kp_tensor(each, visible is None or each.name in visible) for each in side]
            for side in (call.inputs, call.outputs)
        )
        packed = kp_call(call.op, call.dtype, call.attributes, inputs, outputs, state)
        size = c_int64()
        arguments = (byref(packed), byref(size)) if function == "kp_workspace" else (byref(packed),)
        start = perf_counter()
        status = self._api[function](*arguments)
        seconds = perf_counter() - start
        message = (packed.message or b"").decode(errors="replace")
        return Outcome(status, message, packed.state or 0, seconds, size.value)

    def release(self, state: int) -> None:
        self._api["kp_release"](c_void_p(state))
