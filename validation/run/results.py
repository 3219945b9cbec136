"""Results, and the file that holds them. docs/running.md describes the format."""

import fcntl
import hashlib
import os
import platform
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from shlex import quote
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct, structs

from kernelproof.core.case import Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.errors import BadInput, require
from kernelproof.validation.check.boxes import Boxes
from kernelproof.validation.check.judge import Mismatch

FORMAT = 1
SUITE_VERSION = 1  # goes up when cases, their data or their bounds change
RESULTS = "results.jsonl"
# What is made from a run's results, and goes out of date with them.
DERIVED = ("repro", "found.yaml", "report.html", "certificate.json", "certificate.json.sig", "certificate.html")

Status = Literal["pass", "fail", "crash", "timeout", "unsupported", "inconclusive", "waived", "flaky"]
FAILURES = ("fail", "crash", "timeout")
UNTESTED = ("unsupported", "inconclusive")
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
    boxes: Boxes | None = None
    signal: str = ""
    stderr: str = ""
    usage: float | None = None
    seconds: float | None = None
    elements: int = 0
    tolerance: Tolerance | None = None
    host: str = ""
    layer: str = ""
    end_to_end: float | None = None

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    def __str__(self) -> str:
        stderr = [f"| {line}" for line in self.stderr.strip().splitlines()]
        return "\n".join([self.id, f"{self.check or self.status}: {self.message}", *filter(None, [self.hint]), *stderr])


class Description(Struct, frozen=True, kw_only=True):
    """A run. The mappings from `files` on give the SHA-256 of each file by its name."""

    format: int = FORMAT
    complete: bool = False
    suite: int = SUITE_VERSION
    label: str = ""
    target: str = ""
    options: dict[str, str] = {}
    details: dict[str, str] = {}
    declarations: Declarations = Declarations()
    mode: str = ""
    seed: int = 0
    tolerance: Tolerance | None = None
    cases: int | None = None
    shard: tuple[int, int] = (1, 1)
    selection: str = ""  # the digest of the ids of all shards
    command: str = ""  # which, with `--case ID`, runs a case again
    started: str = ""
    environment: dict[str, str] = {}
    files: dict[str, str] = {}
    libraries: dict[str, str] = {}
    datasets: dict[str, str] = {}
    waivers: dict[str, str] = {}

    def differences(self, other: "Description", keys: Iterable[str]) -> str:
        """In words; empty if there are none."""

        def difference(key: str) -> str:
            mine, theirs = (msgspec.to_builtins(getattr(each, key)) for each in (self, other))
            if isinstance(mine, dict) and isinstance(theirs, dict):
                names = [name for name in mine | theirs if mine.get(name) != theirs.get(name)]
                return f"{key} ({', '.join(names[:5])})"
            return key if key == "selection" else f"{key} ({mine!r} and {theirs!r})"

        return ", ".join(difference(key) for key in keys if getattr(self, key) != getattr(other, key))

    def rerun(self, case_id: str) -> str:
        return f"{self.command} --case {quote(case_id)}"


# What every machine that takes part in a run must agree on, and then what its shards must too.
SAME_TARGET = ("suite", "files", "options", "declarations", "waivers")
SAME_RUN = (*SAME_TARGET, "target", "label", "mode", "seed", "tolerance", "datasets", "selection")


class Results(NamedTuple):
    path: Path
    description: Description
    results: dict[str, Result]  # each case's last

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.status for each in self.results.values())

    @property
    def shortfall(self) -> str:
        """Why it is incomplete, if it is."""
        total, done = self.description.cases, len(self.results)
        if self.description.complete and total in (None, done):
            return ""
        return f"incomplete, with {done:,} of {total:,} cases" if total not in (None, done) else "incomplete"


def exit_code(counts: Mapping[str, int]) -> int:
    return 1 if any(counts.get(status) for status in FAILURES) else 0 if counts.get("pass") else 5


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def environment() -> dict[str, str]:
    packages = {name: version(name) for name in ("kernelproof", "numpy")}
    return {**packages, "python": platform.python_version(), "platform": platform.platform()}


def digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def digests(paths: Iterable[str | Path]) -> dict[str, str]:
    """By name alone, so that they are the same wherever the files are kept. Namesakes are numbered."""
    found, seen = {}, Counter[str]()
    for name, value in sorted({(path.name, digest(path)) for path in map(Path, paths) if path.is_file()}):
        seen[name] += 1
        found[name + f" ({seen[name]})" * (seen[name] > 1)] = value
    return found


def digest_of_ids(ids: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(ids)).encode()).hexdigest()


class ResultsFile:
    """Each line is on disk as soon as it is known. An earlier run's files are kept, under a number."""

    def __init__(self, folder: Path, description: Description, resume: bool = False) -> None:
        self.path, self.earlier = folder / RESULTS, dict[str, Result]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Whatever follows the last line break is a line that was cut short.
            kept = self.path.read_bytes().rfind(b"\n") + 1 if resume and self.path.exists() else 0
            if kept:
                _, found, self.earlier = read_results(self.path)
                changed = found.differences(description, (*SAME_RUN, "shard", "libraries"))
                require(not changed, f"{self.path} cannot be resumed: this run differs from it in {changed}")
            self._set_aside([*DERIVED, *[RESULTS] * (not kept)])
            self._file = self.path.open("r+b" if kept else "wb", buffering=0)
            self._size = self._file.truncate(kept)
            self.write({"resumed": now()} if kept else structs.replace(description, complete=False))
            self._mark(b"false")
        except BlockingIOError:
            raise BadInput(f"another run is writing to {folder}") from None
        except OSError as error:
            raise BadInput(f"cannot write {self.path}: {error.strerror}") from None

    def _set_aside(self, names: Iterable[str]) -> None:
        folder = self.path.parent
        number = next(n for n in count(1) if not any(folder.glob(f"*.{n}")) and not any(folder.glob(f"*.{n}.*")))
        for stem, dot, suffix in (name.partition(".") for name in names if (folder / name).exists()):
            (folder / f"{stem}{dot}{suffix}").rename(folder / f"{stem}.{number}{dot}{suffix}")

    def _mark(self, complete: bytes) -> None:
        """In place, which takes no room on a full disk."""
        with self.path.open("rb") as file:
            before, key, _ = file.readline().partition(b'"complete":')
        require(key, f"{self.path}: its first line has been edited")
        os.pwrite(self._file.fileno(), complete, len(before + key))

    def write(self, record: Result | Description | Mapping[str, Any]) -> None:
        """Raises OSError, and leaves only whole lines."""
        line, done = msgspec.json.encode(record) + b"\n", 0
        try:
            while done < len(line):
                done += os.pwrite(self._file.fileno(), line[done:], self._size + done)
        except OSError:
            self._file.truncate(self._size)
            raise
        self._size += done

    def close(self, code: int, counts: Mapping[str, int], complete: bool) -> None:
        with suppress(OSError):  # the first line says all that matters
            self.write({"exit_code": code, "counts": counts})
        self._mark(b"true " if complete else b"false")
        self._file.close()
        os.close(self._lock)


def read_results(place: Path) -> Results:
    """From a results file, or its folder. A line that a killed run left unfinished is dropped."""
    path, description, results = place if place.is_file() else place / RESULTS, None, {}
    decoder, texts = msgspec.json.Decoder(Result), dict[str, str]()
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; write it with `kernelproof run --out {place}`") from None
    with file:
        for number, line in enumerate(file, 1):
            try:
                if not (text := line.removeprefix(BOM_UTF8).strip()):
                    continue
                if description is None:
                    found = msgspec.json.decode(text, type=dict).get("format")
                    require(found == FORMAT, f"{path}: these are not results of format {FORMAT}")
                    description = msgspec.json.decode(text, type=Description)
                elif text.startswith(b'{"id"') or "id" in msgspec.json.decode(text, type=dict):
                    result = decoder.decode(text)
                    if result.stderr:  # one crash is often in thousands of cases
                        result = structs.replace(result, stderr=texts.setdefault(result.stderr, result.stderr))
                    results[result.id] = result
            except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
                require(not line.endswith(b"\n"), f"{path}:{number}: {error}")
    if description is None:
        raise BadInput(f"{path}: no run is described in it")
    return Results(path, description, results)
