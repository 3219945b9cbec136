"""What became of one case."""

from typing import Literal

from msgspec import Struct

from kernelproof.core.case import Tolerance
from kernelproof.core.text import printable
from kernelproof.validation.check.boxes import Boxes
from kernelproof.validation.check.mismatch import Mismatch

Status = Literal["pass", "fail", "crash", "timeout", "unsupported", "inconclusive", "waived", "flaky"]
FAILURES = ("fail", "crash", "timeout")
CONCLUSIVE_SLACK = 0.5
UNTESTED = ("unsupported", "inconclusive")
CHECKS = (
    *("values", "shape", "dtype", "exception", "crash", "timeout", "memory", "sanitizer", "link", "invalid"),
    *("unwritten", "accumulated", "workspace", "leak", "out_of_bounds", "input_modified"),
    *("state", "determinism", "in_place", "threads", "fp_state"),
)

Coverage = dict[str, bool]  # whether a conclusive case reached each place; targets/watching/trace.py names them


class Result(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    op: str
    dtype: str
    status: Status
    check: str = ""
    message: str = ""
    hint: str = ""
    waiver: str = ""
    mismatch: Mismatch | None = None
    error: float | None = None
    boxes: Boxes | None = None
    signal: str = ""
    stderr: str = ""
    usage: float | None = None
    slack: float | None = None
    slacks: dict[str, float] = {}
    judge: Literal["derived", "estimated"] = "derived"
    seconds: float | None = None
    elements: int = 0
    tolerance: Tolerance | None = None
    host: str = ""
    depth: int = 1
    layer: str = ""
    end_to_end: float | None = None
    identity: dict[str, str] | None = None  # what it adds to that of its run
    coverage: Coverage = {}  # likewise

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    @property
    def shows_something(self) -> bool:
        """A waived failure, or a pass that zeros or any other gross error would not have had."""
        return self.status == "waived" or (self.slack is not None and self.slack < CONCLUSIVE_SLACK)

    @property
    def is_conclusive(self) -> bool:
        """It was judged, and not by a bound that a gross error would meet."""
        is_tight = self.slack is None or self.slack < CONCLUSIVE_SLACK
        return self.failed or self.status == "waived" or (self.status == "pass" and is_tight)

    def __str__(self) -> str:
        stderr = [f"| {line}" for line in self.stderr.strip().splitlines()]
        lines = [self.id, f"{self.check or self.status}: {self.message}", *filter(None, [self.hint]), *stderr]
        return printable("\n".join(lines))
