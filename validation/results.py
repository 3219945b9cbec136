"""Results, and the file that holds them. docs/results.md describes the format."""

import platform
from codecs import BOM_UTF8
from collections.abc import Mapping
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from kernelproof.core.case import Tolerance
from kernelproof.core.errors import BadInput, require
from kernelproof.validation.verdict import Mismatch

FORMAT = 1
SUITE_VERSION = 1  # goes up when cases, their data or their bounds change

Status = Literal["pass", "fail", "crash", "timeout", "unsupported", "inconclusive", "waived"]
FAILURES = ("fail", "crash", "timeout")
CHECKS = (
    *("values", "shape", "dtype", "exception", "crash", "timeout", "memory", "sanitizer", "link", "invalid"),
    *("unwritten", "accumulated", "leak", "out_of_bounds", "input_modified"),
    *("state", "determinism", "in_place", "fp_state"),
)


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
    """Each line is on disk as soon as it is known. An earlier run's files are kept, under a number."""

    def __init__(self, folder: Path, description: Mapping[str, Any]) -> None:
        self.path = folder / "results.jsonl"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            number = next(n for n in count(1) if not any(folder.glob(f"*.{n}")) and not any(folder.glob(f"*.{n}.*")))
            for old in filter(Path.exists, (self.path, folder / "repro", folder / "found.yaml")):
                old.rename(old.with_name(f"{old.stem}.{number}{old.suffix}"))
            self._file = self.path.open("wb", buffering=0)
        except OSError as error:
            raise BadInput(f"cannot write {self.path}: {error.strerror}") from None
        self.write({"format": FORMAT, "suite": SUITE_VERSION, **description})

    def write(self, record: Result | Mapping[str, Any]) -> None:
        self._file.write(msgspec.json.encode(record) + b"\n")

    def close(self) -> None:
        self._file.close()


def environment() -> dict[str, str]:
    packages = {name: version(name) for name in ("kernelproof", "numpy")}
    return {**packages, "python": platform.python_version(), "platform": platform.platform()}


def read_results(folder: Path) -> tuple[dict[str, Any], list[Result]]:
    """The description of a run, and each case's last result. A line that a killed run left unfinished is dropped."""
    path, records = folder if folder.is_file() else folder / "results.jsonl", []
    try:
        lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines(keepends=True)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; write it with `kernelproof run --out {folder}`") from None
    for number, line in enumerate(lines, 1):
        try:
            record = msgspec.json.decode(line, type=dict) if line.strip() else {}
            records.append(msgspec.convert(record, Result) if "id" in record else record)
        except msgspec.DecodeError as error:
            require(not line.endswith(b"\n"), f"{path}:{number}: {error}")
    description = next((each for each in records if each and isinstance(each, dict)), {})
    require(description.get("format") == FORMAT, f"{path}: these are not results of format {FORMAT}")
    return description, list({each.id: each for each in records if isinstance(each, Result)}.values())
