"""The side of the conversation that holds the target. Every request gets one reply, whatever the target raises."""

import mmap
import os
import traceback
from time import perf_counter
from typing import Any, Literal

import msgspec
from msgspec import Struct

from kernelproof.core.declarations import Declarations
from kernelproof.core.errors import BadInput, located
from kernelproof.core.files import convert
from kernelproof.core.spec import OpSpec
from kernelproof.targets.discovery import TargetSource, load_target
from kernelproof.targets.interface import Call, Fault, Support


class Load(Struct, tag=True):
    source: TargetSource
    specs: list[OpSpec]


class Ask(Struct, tag=True):
    op: str
    dtype: str


class Run(Struct, tag=True):
    call: Call


class Loaded(Struct, tag=True):
    declarations: Declarations
    details: dict[str, str]
    warnings: list[str]


class Supported(Struct, tag=True):
    support: Support


class Ran(Struct, tag=True):
    seconds: float


class Refused(Struct, tag=True):
    """The target cannot be used as it is. That ends the run."""

    message: str


class Stopped(Struct, tag=True):
    """A case that ended without an output to judge."""

    status: Literal["unsupported", "fail", "crash", "timeout"]
    check: str
    message: str
    stderr: str = ""
    signal: str = ""


Request = Load | Ask | Run
Reply = Loaded | Supported | Ran | Refused | Stopped


class SharedMemory:
    """A nameless file that each side maps. It goes when its last holder does, however that ends."""

    def __init__(self, descriptor: int | None = None) -> None:
        self.descriptor = os.memfd_create("kernelproof") if descriptor is None else descriptor
        self._view = memoryview(b"")

    def view(self, size: int) -> memoryview:
        if size > len(self._view):
            if size > os.fstat(self.descriptor).st_size:
                os.ftruncate(self.descriptor, 2 * size)
            self._view = memoryview(mmap.mmap(self.descriptor, 0))
        return self._view


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


class Host:
    def __init__(self, memory: SharedMemory) -> None:
        self._memory = memory

    def answer(self, request: Request) -> Reply:
        try:
            match request:
                case Load():
                    return self._load(request)
                case Ask(op, dtype):
                    return Supported(self._target.support(self._specs[op], dtype))
                case Run(call):
                    return self._run(call)
        except NotImplementedError as error:
            return Stopped("unsupported", "", str(error) or "declined by the kernel")
        except Fault as error:
            return Stopped("fail", error.check, str(error))
        except BadInput as error:
            return Refused(str(error))
        except MemoryError as error:
            return Stopped("crash", "memory", f"ran out of memory: {error}")
        except Exception as error:
            trace = "".join(traceback.format_exception(error, limit=-3))
            return Stopped("fail", "exception", f"{type(error).__name__}: {error}", trace)

    def _load(self, request: Load) -> Loaded:
        self._specs = {spec.name: spec for spec in request.specs}
        self._target = target = load_target(request.source, request.specs)
        with located(f"{request.source.name}: declarations"):
            own = convert(target.declarations or {}, Declarations)
        details = {str(key): str(value) for key, value in (target.details or {}).items()}
        return Loaded(msgspec.structs.replace(own, **request.source.declarations), details, list(target.warnings))

    def _run(self, call: Call) -> Ran:
        call.attributes.update({name: _as_tuples(value) for name, value in call.attributes.items()})
        memory = self._memory.view(max(each.zone_start + each.zone_size for each in (*call.inputs, *call.outputs)))
        start = perf_counter()
        self._target.run(call, memory)
        return Ran(perf_counter() - start)
