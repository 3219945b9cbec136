"""A library that implements kernelproof.h, wherever it runs, as a target."""

import json
from abc import ABC, abstractmethod
from collections.abc import Container
from typing import NamedTuple

from kernelproof.core.conversion import convert
from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.spec import OpSpec
from kernelproof.targets.interface import WORKSPACE, Call, Fault, Needs, Support, Target
from kernelproof.targets.options import given_options

ABI_VERSION = 1
OK, UNSUPPORTED, INVALID = range(3)
IN_PLACE, MAY_MODIFY = 1, 2
EXPORTS = (
    *("kp_abi_version", "kp_supports", "kp_run"),
    *("kp_memory", "kp_prepare", "kp_release", "kp_configure", "kp_declarations", "kp_workspace"),
)
_REQUIRED = EXPORTS[:3]


class Outcome(NamedTuple):
    status: int
    message: str
    state: int
    seconds: float
    workspace: int = 0  # bytes


class Library(ABC):
    """The functions of kernelproof.h. Only those in `exports` are called."""

    exports: Container[str]
    version: int

    @abstractmethod
    def configure(self, key: str, value: str) -> int: ...

    @abstractmethod
    def declarations(self) -> bytes: ...

    @abstractmethod
    def supports(self, op: str, dtype: str) -> tuple[int, str]: ...

    @abstractmethod
    def memory(self, op: str, dtype: str, tensor: str) -> list[int]: ...

    @abstractmethod
    def invoke(self, function: str, call: Call, state: int, visible: Container[str] | None) -> Outcome:
        """`kp_workspace`, `kp_prepare` or `kp_run`. If `visible` is given, only the tensors that it names have data."""

    @abstractmethod
    def release(self, state: int) -> None: ...


class LibraryTarget(Target):
    def __init__(self, library: Library, name: object) -> None:
        self._library = library
        with located(name):
            require(
                library.version == ABI_VERSION,
                f"it has ABI version {library.version}; rebuild it with the kernelproof.h of version {ABI_VERSION}",
            )
            missing = ", ".join(name for name in _REQUIRED if name not in library.exports)
            require(
                not missing,
                f"missing symbols: {missing}. Implement kernelproof.h, or call the library from a Python target",
            )
            for key, value in given_options().items() if "kp_configure" in library.exports else ():
                require(library.configure(key, value) == OK, f"it refuses the option {key}={value}")
            declared = library.declarations() if "kp_declarations" in library.exports else b""
            try:
                self.declarations = json.loads(declared or "{}")
            except ValueError as error:
                raise BadInput(f"kp_declarations is not JSON: {error}") from None

    def support(self, spec: OpSpec, dtype: str) -> Support:
        library = self._library
        status, parameters = library.supports(spec.name, dtype)
        if status != OK:
            raise NotImplementedError("no kernel for the operation and dtype")
        needs, tensors = {}, [*(operand.name for operand in spec.operands), *spec.outputs]
        if has_workspace := WORKSPACE in parameters.split() and WORKSPACE not in tensors:
            advice = "export kp_workspace and, if there is a runner, build that anew"
            require("kp_workspace" in library.exports, f"{spec.name} takes a workspace of no known size; {advice}")
            tensors.append(WORKSPACE)
        for tensor in tensors if "kp_memory" in library.exports else ():
            strides, *counts, uses = library.memory(spec.name, dtype, tensor)
            switches = bool(uses & IN_PLACE), bool(uses & MAY_MODIFY)
            values = {0: "any", 1: "rows", 2: "dense"}.get(strides), tuple(counts[:4]), *counts[4:], *switches
            with located("kp_memory"):
                require(0 <= uses <= IN_PLACE | MAY_MODIFY, f"in_place cannot be {uses}")
                needs[tensor] = convert(dict(zip(Needs.__struct_fields__, values, strict=True)), Needs)
        constants = frozenset(each.name for each in spec.operands if each.role != "data")
        taken = frozenset([*parameters.split(), "quant", "dtype"])
        return Support(taken, needs, constants if "kp_prepare" in library.exports else None, has_workspace)

    def _invoke(self, function: str, call: Call, state: int, visible: Container[str] | None = None) -> Outcome:
        if call.workspace:
            call = call._replace(inputs=[*call.inputs, call.workspace])
        status, message, *_ = outcome = self._library.invoke(function, call, state, visible)
        if status == UNSUPPORTED:
            raise NotImplementedError(message)
        if status != OK:
            name = "KP_INVALID" if status == INVALID else f"status {status}"
            raise Fault("exception", f"returned {name}" + (f": {message}" if message else ""))
        return outcome

    def workspace(self, call: Call) -> int:
        return self._invoke("kp_workspace", call, 0, ()).workspace

    def prepare(self, call: Call) -> int:
        return self._invoke("kp_prepare", call, 0, [each.name for each in call.inputs if each.constant]).state

    def run(self, call: Call, prepared: int | None) -> float:
        return self._invoke("kp_run", call, prepared or 0).seconds

    def release(self, prepared: int) -> None:
        if prepared and "kp_release" in self._library.exports:
            self._library.release(prepared)
