"""A run and its results, as their file holds them. docs/running.md describes the format."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, structs

from kernelproof.core.case import Tolerance
from kernelproof.core.declarations import Declarations
from kernelproof.core.errors import BadInput, require
from kernelproof.datasets import SUITE_VERSION
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.identity import GROUPS, Identity, Record, differences, flat, is_later

FORMAT = 1
RESULTS = "results.jsonl"
_SAME_JUDGING = ("suite", "declarations", "kernel_declarations", "waivers")
_SAME_CASES = ("mode", "depth", "seed", "datasets", "selection")
_SAME_RUN = (*_SAME_JUDGING, *_SAME_CASES, "target", "label", "tolerance", "coverage")


class Description(Struct, frozen=True, kw_only=True):
    """A run. `files`, `libraries`, `datasets` and `waivers` give the SHA-256 of each file by its name."""

    format: int = FORMAT
    complete: bool = False
    suite: int = SUITE_VERSION
    label: str = ""
    target: str = ""
    options: dict[str, str] = {}
    details: dict[str, str] = {}
    declarations: Declarations = Declarations()
    kernel_declarations: dict[str, Any] = {}
    mode: str = ""
    depth: int = 1
    must_test: tuple[str, ...] | None = None  # operations and dtypes
    seed: int = 0
    tolerance: Tolerance | None = None
    coverage: bool = False  # its results say what they reached
    cases: int | None = None
    shard: tuple[int, int] = (1, 1)
    selection: str = ""  # the digest of the ids of all shards
    command: str = ""  # which, with `--case ID`, runs a case again
    started: str = ""
    environment: dict[str, str] = {}
    files: dict[str, str] = {}
    libraries: dict[str, str] = {}
    packages: dict[str, str] = {}
    builds: dict[str, str] = {}
    setup: dict[str, str] = {}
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

    @property
    def identity(self) -> Identity:
        """Of the target when it had loaded."""
        return flat({group: getattr(self, group) for group in GROUPS})

    def why_another_run(self, other: "Description", *keys: str) -> str:
        """In what the two differ, of all that the parts of one run agree on, and of `keys`."""
        changes = differences(self.identity, other.identity), self.differences(other, (*_SAME_RUN, *keys))
        return ", ".join(filter(None, changes))

    def rerun(self, case_id: str) -> str:
        return f"{self.command} --case {quote(case_id)}"


# What every machine that takes part in a run must agree on. Its libraries may be its own.
SAME_TARGET = ("files", "options", *_SAME_JUDGING)


class Results(NamedTuple):
    path: Path
    description: Description
    results: dict[str, Result]  # each case's last

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.status for each in self.results.values())

    @property
    def record(self) -> Record:
        return Record(self.description.identity, (each.identity for each in self.results.values() if each.identity))

    def later_loads(self) -> dict[str, Identity]:
        """What kernels loaded when they were called, by the first case to do so."""
        reports = {id: each.identity for id, each in self.results.items() if each.identity}
        loads = {id: {key: report[key] for key in filter(is_later, report)} for id, report in reports.items()}
        return {id: loaded for id, loaded in loads.items() if loaded}

    @property
    def shortfall(self) -> str:
        """Why it is incomplete, if it is."""
        total, done = self.description.cases, len(self.results)
        if self.description.complete and total in (None, done):
            return ""
        return f"incomplete, with {done:,} of {total:,} cases" if total not in (None, done) else "incomplete"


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
