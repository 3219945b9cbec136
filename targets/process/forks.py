"""A kernel that forks. Its child shares the link and the tensors, and must not reach a later case through either."""

import os
from time import monotonic, sleep

from kernelproof.core import linux

PATIENCE = 1.0  # seconds; a child that stays longer is taken for one of a pool


class Forks:
    def __init__(self) -> None:
        self._own, self._exit = os.getpid(), os._exit
        self._known = linux.children()

    def settle(self, wait: bool) -> None:
        """After the target's code has run. A child that came back with it ends here, and the parent waits for that."""
        if os.getpid() != self._own:
            self._exit(0)
        deadline = monotonic() + PATIENCE
        while (new := linux.children() - self._known) and wait and monotonic() < deadline:
            if not any(map(linux.is_alive, new)):
                break
            sleep(0.001)
        self._known |= new
