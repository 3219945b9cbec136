"""The side of the conversation that holds the target. Every request gets one reply, whatever the target raises."""

import traceback
from contextlib import nullcontext
from time import perf_counter
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from kernelproof.core.declarations import Declarations, flattened, overlaid
from kernelproof.core.dtypes import DTYPES
from kernelproof.core.errors import BadInput, located
from kernelproof.core.spec import Kernel, OpSpec
from kernelproof.core.text import printable
from kernelproof.targets.c.abi import LibraryTarget
from kernelproof.targets.discovery import TargetSource, load_target
from kernelproof.targets.interface import Argument, Call, Crash, Fault, Support
from kernelproof.targets.process.forks import Forks
from kernelproof.targets.process.fp_state import FpState
from kernelproof.targets.process.memory import Buffer, SharedMemory
from kernelproof.targets.process.threads import run_together
from kernelproof.targets.provenance import BUILT, Parts, Provenance
from kernelproof.targets.watching.trace import Trace
from kernelproof.targets.watching.watcher import Watcher


class Load(Struct, tag=True):
    source: TargetSource
    specs: list[OpSpec]
    built: dict[str, str]  # by an earlier worker of this run
    watched: bool = False


class Ask(Struct, tag=True):
    op: str
    dtype: str


class AskOffers(Struct, tag=True):
    ops: list[str]


class RunRequest(Struct, tag=True):
    op: str
    dtype: str
    attributes: dict[str, Any]
    buffers: list[Buffer]  # the inputs, then the outputs
    prepared: bool = False  # the kernel has a prepare step ...
    prepare: bool = False  # ... which is taken now, and was not by an earlier call
    unguarded: bool = False
    workspace: Buffer | None = None
    sizing: bool = False  # only to ask for the size of the workspace
    beside: "list[RunRequest]" = []  # calls that other threads make at the same time

    @property
    def placed(self) -> list[Buffer]:
        return [*self.buffers, self.workspace] if self.workspace else self.buffers


class Release(Struct, tag=True):
    pass


class _Answer(Struct, tag=True, kw_only=True):
    brought_in: Parts | None = None  # by the request
    trace: Trace | None = None  # if the process is watched


class Loaded(_Answer):
    declarations: Declarations
    kernel_declarations: dict[str, Any]
    details: dict[str, str]
    warnings: list[str]
    built: dict[str, str]


class Supported(_Answer):
    support: Support


class Offers(_Answer):
    kernels: list[Kernel]


class Ran(_Answer):
    seconds: float
    workspace: int = 0  # bytes


class Refused(_Answer):
    """The target cannot be used as it is. That ends the run."""

    message: str

    def __post_init__(self) -> None:
        self.message = printable(self.message)


class Stopped(_Answer):
    """A case that ended without an output to judge."""

    status: Literal["unsupported", "fail", "crash", "timeout"]
    check: str
    message: str
    stderr: str = ""
    signal: str = ""
    needs_restart: bool = False  # the process is fit for no other case

    def __post_init__(self) -> None:
        self.message, self.stderr = printable(self.message), printable(self.stderr)


Request = Load | Ask | AskOffers | RunRequest | Release
Reply = Loaded | Supported | Offers | Ran | Refused | Stopped


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


class Host:
    def __init__(self, memory: SharedMemory) -> None:
        self._memory, self._fp_state = memory, FpState()
        self._prepared: list[Any] = []  # at most one
        self._forks = Forks()
        self._watcher: Watcher | None = None
        self.provenance = Provenance()

    def answer(self, request: Request) -> Reply:
        try:
            reply = self._attempt(request)
        finally:
            self._forks.settle(wait=isinstance(request, RunRequest))
            changed = self._fp_state.restore()
        if changed and isinstance(reply, Loaded):
            reply.warnings.append(f"loading the target changed {changed}, as -ffast-math does; that was undone")
        elif changed and isinstance(reply, Ran):
            reply = Stopped("fail", "fp_state", f"left {changed} changed", needs_restart=bool(self._fp_state.restore()))
        reply.brought_in = self.provenance.news()
        reply.trace = self._watcher.take() if self._watcher else None
        return reply

    def _attempt(self, request: Request) -> Reply:
        try:
            match request:
                case Load():
                    return self._load(request)
                case Ask(op, dtype):
                    return Supported(self._target.support(self._specs[op], dtype))
                case AskOffers(ops):
                    return Offers([Kernel(op, dtype) for op in ops for dtype in self._offered_dtypes(self._specs[op])])
                case RunRequest():
                    with self._watcher.libraries.around_call() if self._watcher else nullcontext():
                        return self._run(request)
                case Release():
                    self._release()
                    return Ran(0)
        except NotImplementedError as error:
            return Stopped("unsupported", "", str(error) or "declined by the kernel")
        except Crash as error:
            return Stopped("crash", error.check, str(error), signal=error.signal)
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
        self._watcher = Watcher(request.source) if request.watched else None
        BUILT.clear()
        BUILT.update(request.built)
        self._target = target = load_target(request.source, request.specs)
        if not isinstance(target, LibraryTarget):
            self.provenance.include("numpy")
        with located(f"{request.source.name}: declarations"):
            stated = overlaid(flattened(target.declarations or {}), request.source.declarations, self._specs)
        details = {printable(str(key)): printable(str(value)) for key, value in (target.details or {}).items()}
        scoped = {key: value for key, value in stated.items() if "." in key}
        general = Declarations(**{key: value for key, value in stated.items() if key not in scoped})
        warnings = [*target.warnings]
        if request.source.launcher_flags and any(key.endswith("thread_safe") and stated[key] for key in stated):
            warnings.append("`thread_safe` is not tested: the runner makes one call at a time")
        return Loaded(general, scoped, details, warnings, dict(BUILT))

    def _offered_dtypes(self, spec: OpSpec) -> list[str]:
        """The operation's own or, failing those, any: a kernel for the wrong dtype must not go unnoticed."""

        def offers(dtype: str) -> bool:
            try:
                self._target.support(spec, dtype)
            except NotImplementedError:
                return False
            except Exception:  # which the kernel's cases will report
                return dtype in spec.dtypes
            return True

        return [*filter(offers, spec.dtypes)] or [name for name in DTYPES if name not in spec.dtypes and offers(name)]

    def _release(self) -> None:
        if self._prepared:
            self._target.release(self._prepared.pop())

    def _call(self, run: RunRequest) -> Call:
        spec, view = self._specs[run.op], self._memory.view
        constants = [each.name for each in spec.operands if each.role != "data"]
        tensors = [
            Argument(each.name, each.dtype, view(each), each.quantization, each.name in constants, not each.zone_start)
            for each in run.placed
        ]
        workspace = tensors.pop() if run.workspace else None
        attributes = {name: _as_tuples(value) for name, value in run.attributes.items()}
        split = -sum(each.name in spec.outputs for each in tensors) + len(spec.updated)
        return Call(run.op, run.dtype, attributes, tensors[:split], tensors[split:], workspace)

    def _run(self, run: RunRequest) -> Ran:
        call = self._call(run)
        if run.sizing:
            return Ran(0, self._target.workspace(call))
        try:
            with self._memory.unguarded() if run.unguarded else nullcontext():
                if run.beside:
                    run_together(self._target, [call, *map(self._call, run.beside)], run.prepared)
                    return Ran(0)
                if run.prepare:
                    self._release()
                    self._prepared.append(self._target.prepare(call))
                start = perf_counter()
                seconds = self._target.run(call, self._prepared[0] if run.prepared else None)
                return Ran(seconds or perf_counter() - start)
        except Fault as fault:
            if fault.array is None:
                raise
            owners = (each.name for each in run.placed if np.may_share_memory(self._memory.zone(each), fault.array))
            raise Fault(fault.check, f"{fault} {next(owners, 'a temporary array')!r}") from None
