"""The harness's end of a target: in a worker process that may die or hang, or in this one for a debugger."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Container
from contextlib import suppress
from math import inf
from multiprocessing.connection import Connection
from time import monotonic
from typing import Self

from msgspec import DecodeError, msgpack, structs

from kernelproof.core import linux
from kernelproof.core.declarations import Declarations, for_kernel
from kernelproof.core.errors import BadInput
from kernelproof.core.spec import Kernel, OpSpec
from kernelproof.core.text import abridged
from kernelproof.targets.discovery import TargetSource
from kernelproof.targets.interface import Support
from kernelproof.targets.process.host import (
    Ask,
    AskOffers,
    Host,
    Load,
    Loaded,
    Offers,
    Ran,
    Refused,
    Release,
    Reply,
    Request,
    RunRequest,
    Stopped,
    Supported,
)
from kernelproof.targets.process.memory import SharedMemory
from kernelproof.targets.process.sanitizers import find_report, launcher
from kernelproof.targets.process.waiting import Listener
from kernelproof.targets.provenance import Parts
from kernelproof.targets.watching.libraries import LOGGING

SETUP_SECONDS = 600  # building programs can take far longer than any case
STDERR_BYTES = 4000
_POLL_MILLISECONDS = 20


def _exited() -> int:
    print("kernelproof: the target ended the process; without --in-process, that costs one case", file=sys.stderr)
    return 1


class TargetClient:
    """A loaded target. This base runs it in the harness's own process, with no protection."""

    timeout = inf  # seconds, for one call
    is_watched = False

    def __init__(self, source: TargetSource, specs: list[OpSpec]) -> None:
        self.source, self.memory = source, SharedMemory()
        self._specs, self._supports = specs, dict[tuple[str, str], Support | Stopped]()
        self._declared: dict[tuple[str, str], tuple[Declarations, str]] = {}
        self._built: dict[str, str] = {}
        self.brought_in: list[Parts] = []  # by the requests since it was last emptied
        try:
            self.loaded = self._load()
        except BaseException:
            self.close()
            raise

    def _load(self) -> Loaded:
        self._start()
        reply = self._request(Load(self.source, self._specs, self._built, self.is_watched))
        if isinstance(reply, Stopped):
            raise BadInput(f"{self.source.name} does not load: {reply.message}\n{reply.stderr}".rstrip())
        assert isinstance(reply, Loaded)
        self._built = reply.built
        return reply

    def _start(self) -> None:
        self._host = Host(self.memory)

    def _exchange(self, request: Request) -> Reply:
        if not isinstance(request, Load):
            self._host.provenance.news()  # which is the harness's doing
        try:
            with linux.exits_replaced(_exited):
                return self._noted(self._host.answer(request))
        except SystemExit as exit:
            return Stopped("crash", "crash", f"called sys.exit({exit.code!r})")

    def _noted(self, reply: Reply) -> Reply:
        if reply.brought_in and reply.brought_in not in self.brought_in:
            self.brought_in.append(reply.brought_in)
        return reply

    def _request(self, request: Request) -> Reply:
        reply = self._exchange(request)
        if isinstance(reply, Refused):
            raise BadInput(reply.message)
        return reply

    def declared(self, op: str, dtype: str) -> tuple[Declarations, str]:
        """The kernel's declarations, and its domain."""
        if (op, dtype) not in self._declared:
            self._declared[op, dtype] = for_kernel(self.loaded.declarations, self.loaded.kernel_declarations, op, dtype)
        return self._declared[op, dtype]

    def offers(self, ops: Container[str]) -> set[Kernel]:
        specs = [spec for spec in self._specs if spec.name in ops]
        reply = self._request(AskOffers([spec.name for spec in specs]))
        if isinstance(reply, Offers):
            return {*reply.kernels}
        return {Kernel(spec.name, dtype) for spec in specs for dtype in spec.dtypes}  # their cases will say why not

    def support(self, op: str, dtype: str) -> Support | Stopped:
        if (op, dtype) not in self._supports:
            reply = self._request(Ask(op, dtype))
            assert isinstance(reply, Supported | Stopped)
            if isinstance(reply, Stopped) and reply.check == "link":  # which says nothing of the next case
                return reply
            self._supports[op, dtype] = reply.support if isinstance(reply, Supported) else reply
        return self._supports[op, dtype]

    def run(self, request: RunRequest | Release) -> Ran | Stopped:
        reply = self._request(request)
        assert isinstance(reply, Ran | Stopped)
        return reply

    def restart(self) -> None:
        """Forget earlier calls, as far as that can be done."""

    def close(self) -> None:
        os.close(self.memory.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class IsolatedClient(TargetClient):
    """A case that outlasts `timeout` seconds, or takes the worker past `memory_limit` bytes, costs only itself."""

    def __init__(
        self, source: TargetSource, specs: list[OpSpec], timeout: float, memory_limit: int, sanitizer: str = ""
    ) -> None:
        self._prefix, self._environment = ([], LOGGING) if self.is_watched else launcher(sanitizer)
        self.timeout, self._memory_limit = timeout, memory_limit
        self._decoder = msgpack.Decoder(Reply)
        self._supervisor: subprocess.Popen[bytes] | None = None
        self._channel: Connection | None = None
        self._log = linux.nameless_log()
        self._control, self._far_control = socket.socketpair(type=socket.SOCK_SEQPACKET)
        super().__init__(source, specs)

    def _start(self) -> None:
        if self._supervisor is None:
            with self._far_control:
                descriptors = self._far_control.fileno(), self.memory.descriptor
                python = [sys.executable, "-P", "-u", "-m", "kernelproof.targets.process.worker"]
                self._supervisor = subprocess.Popen(
                    [*self._prefix, *python, *map(str, descriptors)],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    pass_fds=descriptors,
                    env={**os.environ, **self._environment, "PYTHONPATH": os.pathsep.join(sys.path)},
                    start_new_session=True,  # Ctrl-C is for the harness
                )
        near, far = socket.socketpair()
        with far:
            socket.send_fds(self._control, [b"+"], [far.fileno()])
        self._channel = Connection(near.detach())
        self._worker = self._hear_supervisor()
        self._listener = Listener(self._channel)

    def _hear_supervisor(self) -> int:
        with suppress(ConnectionError, ValueError):
            return int(self._control.recv(32))
        raise RuntimeError(f"the worker's supervisor died:\n{self._take_log()[-STDERR_BYTES:]}")

    def run(self, request: RunRequest | Release) -> Ran | Stopped:
        if isinstance(request, Release) and self._channel is None:
            return Ran(0)
        reply = super().run(request)
        if isinstance(reply, Ran) or isinstance(request, Release):
            return reply
        if (reply.check, reply.signal) == ("crash", "SIGSEGV"):
            # Without its guards the call gets further, and leaves a trace in the one that it had hit.
            super().run(structs.replace(request, prepare=request.prepared, unguarded=True))
            sides = self.memory.take_trespasses()
            if found := [f"{sides[each.arena]} of {each.name!r}" for each in request.placed if each.arena in sides]:
                message = f"reached {' and '.join(dict.fromkeys(found))}, and hit a guard page"
                return structs.replace(reply, check="out_of_bounds", message=message, stderr="")
        return reply

    def restart(self) -> None:
        if self._channel:
            self._reap()

    def _exchange(self, request: Request) -> Reply:
        if self._channel is None:
            self._load()
        assert self._channel is not None
        timeout = self.timeout if isinstance(request, RunRequest) else max(self.timeout, SETUP_SECONDS)
        try:
            self._channel.send_bytes(msgpack.encode(request))
            reply = self._await(timeout) or self._noted(self._decoder.decode(self._channel.recv_bytes()))
        except (EOFError, OSError, DecodeError):
            reply = self._death()
        log = self._take_log()
        if isinstance(request, RunRequest | Release) and (report := find_report(log)):
            # Valgrind reports each error once in a process.
            reply = Stopped("fail", "sanitizer", report[0], report[1][:STDERR_BYTES], needs_restart=True)
        elif isinstance(reply, Stopped) and reply.status != "unsupported":
            reply = structs.replace(reply, stderr=abridged(log, STDERR_BYTES) + reply.stderr)
        if isinstance(reply, Stopped) and (reply.status in ("crash", "timeout") or reply.needs_restart):
            self.restart()
        return reply

    def _await(self, timeout: float) -> Stopped | None:
        deadline = monotonic() + timeout
        while not self._listener.ready(_POLL_MILLISECONDS):
            # Watched and not capped: GPU drivers and sanitizers reserve far more address space than they touch.
            memory = linux.private_memory(self._worker)
            if memory is None:  # dead, while a child of its own holds the channel open
                raise EOFError
            if memory > self._memory_limit:
                return Stopped("crash", "memory", f"killed at the memory limit of {self._memory_limit / 2**30:.3g} GiB")
            if monotonic() > deadline:
                return Stopped("timeout", "timeout", f"no answer in {timeout:g} s")
            if os.fstat(self._log.fileno()).st_size > 1 << 24:
                self._log.truncate(0)
        return None

    def _reap(self) -> int:
        assert self._channel is not None
        self._control.send(b"-")
        code = self._hear_supervisor()
        self._channel.close()
        self._channel = None
        return code

    def _death(self) -> Stopped:
        if (code := self._reap()) >= 0:
            return Stopped("crash", "crash", f"exited with code {code}")
        name = signal.Signals(-code).name if -code in list(signal.Signals) else f"signal {-code}"
        return Stopped("crash", "crash", f"killed by {name} ({signal.strsignal(-code)})", signal=name)

    def _take_log(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        if not size:
            return ""
        text = os.pread(self._log.fileno(), size, 0)
        self._log.truncate(0)
        return text.decode(errors="replace")

    def close(self) -> None:
        self._control.close()
        if self._supervisor:
            self._supervisor.wait()
        if self._channel:
            self._channel.close()
        self._log.close()
        super().close()
