"""Results, and the file that holds them. docs/results.md describes the format."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from kernelproof.core.case import Tolerance
from kernelproof.core.errors import BadInput
from kernelproof.validation.verdict import Mismatch

FORMAT = 1
SUITE_VERSION = 1  # goes up when cases, their data or their bounds change

Status = Literal["pass", "fail", "crash", "timeout", "unsupported", "inconclusive"]
FAILURES = ("fail", "crash", "timeout")


class Result(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    op: str
    dtype: str
    status: Status
    check: str = ""
    message: str = ""
    hint: str = ""
    mismatch: Mismatch | None = None
    signal: str = ""
    stderr: str = ""
    usage: float | None = None
    seconds: float | None = None
    elements: int = 0
    tolerance: Tolerance | None = None

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    def __str__(self) -> str:
        stderr = [f"| {line}" for line in self.stderr.strip().splitlines()]
        return "\n".join([self.id, f"{self.check or self.status}: {self.message}", *filter(None, [self.hint]), *stderr])


class ResultsFile:
    """Each line is on disk as soon as it is known. An earlier run's file is kept, under a number."""

    def __init__(self, folder: Path, description: Mapping[str, Any]) -> None:
        self.path = folder / "results.jsonl"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if self.path.exists():
                self.path.rename(next(old for n in count(1) if not (old := folder / f"results.{n}.jsonl").exists()))
            self._file = self.path.open("wb", buffering=0)
        except OSError as error:
            raise BadInput(f"cannot write {self.path}: {error.strerror}") from None
        self.write({"format": FORMAT, "suite": SUITE_VERSION, **description})

    def write(self, record: Result | Mapping[str, Any]) -> None:
        self._file.write(msgspec.json.encode(record) + b"\n")

    def close(self) -> None:
        self._file.close()
