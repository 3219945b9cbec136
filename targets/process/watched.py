"""A second process of a target, with probes. It tells where a call went, and has no say in a verdict."""

from kernelproof.core.spec import OpSpec
from kernelproof.targets.discovery import TargetSource
from kernelproof.targets.process.client import IsolatedClient
from kernelproof.targets.process.host import Reply, Request, RunRequest
from kernelproof.targets.watching.libraries import add_logged_paths
from kernelproof.targets.watching.trace import Trace


class WatchedClient(IsolatedClient):
    is_watched = True

    def __init__(self, source: TargetSource, specs: list[OpSpec], timeout: float, memory_limit: int) -> None:
        self.known: dict[str, list[str]] = {}  # as in a trace
        self.constants: list[int] = []  # those that may be sizes
        self.signals: set[str] = set()
        self.besides_calls: set[str] = set()  # places reached in loading, and in answering questions
        self.last: Trace | None = None  # of the last call, unless that did not return
        self._logged = ""
        super().__init__(source, specs, timeout, memory_limit)

    def _take_log(self) -> str:
        self._logged = super()._take_log()
        return self._logged

    def _exchange(self, request: Request) -> Reply:
        reply = super()._exchange(request)
        if trace := reply.trace:
            add_logged_paths(trace, self._logged)
            self.known |= trace.known
            if trace.constants:
                self.constants = sorted({*self.constants, *(each for each in trace.constants if each > 2)})
            self.signals.update(trace.signals)
        if isinstance(request, RunRequest):
            self.last = trace
        elif trace:
            self.besides_calls.update(trace.hits)
        return reply
