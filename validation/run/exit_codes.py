"""How a run ends, whichever command or tool drives it."""

from enum import IntEnum


class ExitCode(IntEnum):
    """The numbers are pytest's."""

    OK = 0
    FAILED = 1
    INTERRUPTED = 2
    INTERNAL_ERROR = 3
    BAD_INPUT = 4
    UNTESTED = 5

    @property
    def is_verdict(self) -> bool:
        return self in (self.OK, self.FAILED, self.UNTESTED)
