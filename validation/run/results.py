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

FORMAT = 1
RESULTS = "results.jsonl"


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
    kernel_declarations: dict[str, Any] = {}
    mode: str = ""
    depth: int = 1
    must_test: tuple[str, ...] | None = None  # operations and dtypes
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
SAME_TARGET = ("suite", "files", "options", "declarations", "kernel_declarations", "waivers")
SAME_RUN = (*SAME_TARGET, "target", "label", "mode", "depth", "seed", "tolerance", "datasets", "selection")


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
