"""Waiting for the other process. A core that has gone to sleep can take longer to wake than a case takes to run."""

import os
import select
from multiprocessing.connection import Connection
from time import monotonic

from kernelproof.core import linux

SPIN_SECONDS = 0.003
CHECK_SECONDS = 0.01  # between looks at the machine's load
CROWDED_CHECKS = 3  # in a row, after which it does not spin for ...
REST_SECONDS = 1.0


class Listener:
    def __init__(self, channel: Connection) -> None:
        self._poll, self._crowded, self._next_check = select.poll(), 0, 0.0
        self._poll.register(channel, select.POLLIN)

    def ready(self, milliseconds: int | None = None) -> bool:
        """Whether a message comes in that time. It stays awake for a moment first, unless others need the core."""
        if (now := monotonic()) > self._next_check:
            is_crowded = max(linux.runnable_threads(), 2) > linux.cores()
            self._crowded = self._crowded % CROWDED_CHECKS + 1 if is_crowded else 0
            self._next_check = now + (REST_SECONDS if self._crowded == CROWDED_CHECKS else CHECK_SECONDS)
        while self._crowded < CROWDED_CHECKS and monotonic() < now + SPIN_SECONDS:
            if self._poll.poll(0):
                return True
            os.sched_yield()
        return bool(self._poll.poll(milliseconds))
