"""Writing a run's results as they come."""

import os
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import structs

from kernelproof.core import linux
from kernelproof.core.errors import BadInput, require
from kernelproof.core.provenance import now
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.identity import Record
from kernelproof.validation.run.results import RESULTS, Description, Results, read_results

ROOM = 256  # spaces at the end of the first line, into which it can grow
# What is made from a run's results, and goes out of date with them.
DERIVED = (
    *("repro", "found.yaml", "paths.yaml", "report.html"),
    *("certificate.json", "certificate.json.sig", "certificate.html"),
)


class Resumed(NamedTuple):
    ids: Set[str]  # of the cases that an earlier run may have begun
    changes: Callable[[Results], str]  # in the target since that run, beyond what a first line shows


class ResultsFile:
    """Each line is on disk as soon as it is known. An earlier run's files are kept, under a number."""

    def __init__(self, folder: Path, description: Description, resumed: Resumed | None = None) -> None:
        """With `resumed`, it goes on from the results that are there."""
        self.path = folder / RESULTS
        self.has_failed = False
        self._origin = description  # when and on what the run began
        self.record = Record(description.identity)
        description = structs.replace(description, complete=False)
        self.earlier: dict[str, Result] = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder, os.O_RDONLY)
            linux.lock(self._lock)
            # Whatever follows the last line break is a line that was cut short.
            kept = self.path.read_bytes().rfind(b"\n") + 1 if resumed and self.path.exists() else 0
            if resumed and kept:
                _, found, self.earlier = earlier = read_results(self.path)
                if not found.selection and self.earlier.keys() <= resumed.ids:  # it was stopped within a depth
                    found = structs.replace(found, selection=description.selection)
                changed = found.why_another_run(description, "shard") or resumed.changes(earlier)
                require(not changed, f"{self.path} cannot be resumed: this run differs from it in {changed}")
                self._origin, self.record = found, earlier.record
            self._set_aside(DERIVED if kept else (*DERIVED, RESULTS))
            self._file = self.path.open("r+b" if kept else "wb", buffering=0)
            self._size = self._file.truncate(kept)
            if kept:
                with self.path.open("rb") as file:
                    self._first_line = len(file.readline()) - 1
                self.write({"resumed": now()})
            else:
                line = msgspec.json.encode(description) + b" " * ROOM
                self._first_line = len(line)
                self._append(line)
            self.describe(description)
        except BlockingIOError:
            raise BadInput(f"another run is writing to {folder}") from None
        except OSError as error:
            raise BadInput(f"cannot write {self.path}: {error.strerror}") from None

    def _set_aside(self, names: Iterable[str]) -> None:
        folder = self.path.parent
        number = next(n for n in count(1) if not any(folder.glob(f"*.{n}")) and not any(folder.glob(f"*.{n}.*")))
        for stem, dot, suffix in (name.partition(".") for name in names if (folder / name).exists()):
            (folder / f"{stem}{dot}{suffix}").rename(folder / f"{stem}.{number}{dot}{suffix}")

    def describe(self, description: Description) -> None:
        """Rewrites the first line in place, which takes no room on a full disk."""
        self._description = structs.replace(description, started=self._origin.started, setup=self._origin.setup)
        line = msgspec.json.encode(self._description)
        require(len(line) <= self._first_line, f"{self.path}: its first line has been edited")
        os.pwrite(self._file.fileno(), line.ljust(self._first_line), 0)

    def write(self, record: Result | Mapping[str, Any]) -> None:
        """Raises OSError, and leaves only whole lines."""
        if isinstance(record, Result) and record.identity:
            news = self.record.news(record.identity)
            self._append(msgspec.json.encode(structs.replace(record, identity=news or None)))
            self.record.add(news)
        else:
            self._append(msgspec.json.encode(record))

    def _append(self, line: bytes) -> None:
        line += b"\n"
        done = 0
        try:
            while done < len(line):
                done += os.pwrite(self._file.fileno(), line[done:], self._size + done)
        except OSError:
            self.has_failed = True
            self._file.truncate(self._size)
            raise
        self._size += done

    def close(self, code: int, counts: Mapping[str, int], complete: bool) -> None:
        with suppress(OSError):  # the first line says all that matters
            self.write({"exit_code": code, "counts": counts})
        self.describe(structs.replace(self._description, complete=complete))
        self._file.close()
        os.close(self._lock)


def depth_reached(folder: Path) -> int:
    """By the run there; 0 if there is none."""
    try:
        with (folder / RESULTS).open("rb") as file:
            return msgspec.json.decode(file.readline(), type=Description).depth
    except (OSError, msgspec.DecodeError):
        return 0
