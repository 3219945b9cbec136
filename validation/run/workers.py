"""Checking cases in several processes, here or over ssh. `Workers` hands out batches, and `serve` runs them."""

import os
import pickle
import re
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import Any

import execnet
import msgspec
from msgspec import Struct, structs

from kernelproof.core import linux
from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, require
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.triage.reproduce import Reproduced

BATCH = 64  # cases, at most
REPORT_SECONDS = 0.25
# The other machine has its own paths.
_START = """
import sys
sys.path[:] = channel.receive() or sys.path
from kernelproof.validation.run.workers import serve
serve(channel)
"""


class _Checked(Struct, tag=True):
    results: list[Result]


class _Bundled(Struct, tag=True):
    files: dict[str, bytes]
    remarks: list[str]


class _Complaint(Struct, tag=True):
    message: str


_REPLIES = msgspec.msgpack.Decoder(_Checked | _Bundled | _Complaint)


def worker_specs(count: str, hosts: Sequence[str]) -> list[str]:
    """From `-n` and `--tx`, in execnet's notation. A host's Python and folder are by default at the same paths."""
    if count in ("auto", "logical"):
        count = os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS") or str(linux.cores())
    require(count.isdecimal(), f"-n takes a number or `auto`, not {count!r}")
    specs = ["popen"] * int(count) if hosts or int(count) > 1 else []
    for host in hosts:
        match = re.fullmatch(r"(?:(\d+)\*)?ssh=(\S.*)", host)
        if not match:
            raise BadInput(f"--tx takes ssh=HOST[//python=PATH][//chdir=DIR], not {host!r}")
        spec = f"ssh=-oServerAliveInterval=15 {match[2]}"  # or a silent host would hold the run
        for key, usual in (("python", sys.executable), ("chdir", Path.cwd())):
            if f"//{key}=" not in spec:
                spec += f"//{key}={usual}"
        specs += [spec] * int(match[1] or 1)
    return specs


def host_of(spec: Any) -> str:
    """Empty for a worker on this machine."""
    return "" if spec.popen else str(spec.ssh or spec.socket or spec.id).split()[-1]


@dataclass(eq=False)
class _Worker:
    host: str
    channel: Any
    owed: deque[Case] = field(default_factory=deque)  # in the order of their results


class Workers:
    """They start at once, and load the target while the cases are being selected."""

    def __init__(self, specs: Sequence[str], checker: Checker) -> None:
        self._checker = checker
        self._group = execnet.Group(execmodel="thread")
        self._replies = SimpleQueue[tuple[_Worker, bytes | None]]()
        self._workers: list[_Worker] = []
        for spec in specs:
            self._start(spec)

    def _start(self, text: str) -> None:
        spec = execnet.XSpec(text)
        spec.execmodel = "main_thread_only"
        host = host_of(spec)
        try:
            channel = self._group.makegateway(spec).remote_exec(_START)
            channel.send(None if host else sys.path)
            channel.send(pickle.dumps((self._checker.settings, host, self._checker.describe(bool(host)))))
            if host:
                channel.receive()
        except (execnet.HostNotFound, execnet.RemoteError, OSError, EOFError) as error:
            cause = "ssh failed" if isinstance(error, execnet.HostNotFound) else str(error).strip().split("\n")[-1]
            raise BadInput(f"cannot start kernelproof by {text}: {cause}") from None
        worker = _Worker(host, channel)
        channel.setcallback(lambda reply: self._replies.put((worker, reply)), endmarker=None)
        self._workers.append(worker)

    def results(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Result]]:
        waiting, given = iter(cases), 0
        while True:
            size = min(BATCH, 1 + given // BATCH)  # so that a few cases are shared evenly too
            for worker in self._workers:
                # A second batch hides the wait for the next.
                while len(worker.owed) <= size and (batch := list(islice(waiting, size))):
                    given += len(batch)
                    worker.owed += batch
                    with suppress(OSError):  # its loss is among the replies
                        worker.channel.send(pickle.dumps(batch))
            if not any(worker.owed for worker in self._workers):
                return
            worker, reply = self._next_reply()
            if isinstance(reply, _Checked):
                yield from ((worker.owed.popleft(), result) for result in reply.results)
            else:
                print(f"warning: lost {worker.host}; a worker on this machine takes its place", file=sys.stderr)
                waiting = chain(worker.owed, waiting)
                self._start("popen")

    def _next_reply(self) -> tuple[_Worker, _Checked | _Bundled | None]:
        """None if a host was lost."""
        worker, content = self._replies.get()
        if content is None:
            self._workers.remove(worker)
            if not worker.host:
                worker.channel.waitclose()  # which raises whatever it did
                raise RuntimeError("a worker died")
            return worker, None
        reply = _REPLIES.decode(content)
        if isinstance(reply, _Complaint):
            raise BadInput(reply.message)
        return worker, reply

    def reproduce(self, case: Case, found: Result, folder: Path, seconds: float) -> Reproduced:
        """On the host that failed, which may be the only place where the failure shows."""
        asked = next((each for each in self._workers if found.host and each.host == found.host), None)
        if asked:
            asked.channel.send(pickle.dumps((case, found, seconds)))
        while asked in self._workers:
            _, reply = self._next_reply()
            if isinstance(reply, _Bundled):
                folder.mkdir(parents=True, exist_ok=True)
                for name, content in reply.files.items():
                    (folder / Path(name).name).write_bytes(content)
                return Reproduced(None, reply.remarks)
        return self._checker.reproduce(case, found, folder, seconds)

    def close(self) -> None:
        for worker in self._workers:
            with suppress(OSError):
                worker.channel.close()
        self._group.terminate(timeout=5)


def _check_batch(checker: Checker, cases: Sequence[Case], host: str) -> Iterator[_Checked]:
    results = []
    due = monotonic() + REPORT_SECONDS
    for case in cases:
        results.append(structs.replace(checker.run(case), host=host))
        if case is cases[-1] or results[-1].failed or monotonic() > due:
            yield _Checked(results)
            results = []
            due = monotonic() + REPORT_SECONDS


def _bundle(checker: Checker, case: Case, found: Result, seconds: float) -> _Bundled:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bundle")
        remarks = checker.reproduce(case, found, folder, seconds).remarks
        return _Bundled({path.name: path.read_bytes() for path in folder.iterdir()}, remarks)


def serve(channel: Any) -> None:
    """In a worker. It ends the moment that the controller hangs up or dies, even during a call."""
    requests = SimpleQueue[bytes]()
    channel.setcallback(lambda request: requests.put(request) if request else os._exit(0), endmarker=None)
    settings, host, controllers = pickle.loads(requests.get())
    if host:
        channel.send("started")
    checker = None
    while True:
        try:
            if not checker:
                settings.import_operations()
                checker = Checker(settings)
                if host:
                    checker.require_same_as(controllers, host)
            request = pickle.loads(requests.get())
            replies = (
                _check_batch(checker, request, host) if isinstance(request, list) else [_bundle(checker, *request)]
            )
            for reply in replies:
                channel.send(msgspec.msgpack.encode(reply))
        except BadInput as error:
            channel.send(msgspec.msgpack.encode(_Complaint(str(error))))
            if not checker:
                return
