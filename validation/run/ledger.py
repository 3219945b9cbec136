"""What a run or a fuzzing session leaves behind: results, a summary, and a shrunk bundle for each cause of failure."""

import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from shlex import join
from time import monotonic

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.validation.run.results import Result, ResultsFile
from kernelproof.validation.run.runner import Runner
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.triage.reproduce import write_bundles

Parcel = tuple[dict[str, bytes], list[str]]  # a bundle that another machine made: its files, and remarks


class Ledger:
    def __init__(
        self, runner: Runner, selection: Collection[Case] | None = None, share: Collection[Case] = (), **said: str
    ) -> None:
        """`share` is this shard's part of the `selection`, if there is one. `said` goes into the description."""
        self._runner, self._start, self.summary = runner, monotonic(), Summary()
        self.shrunk, self.done, self._failed = list[Case](), set[str](), dict[str, Case]()
        self.trouble = ""  # why no more can be recorded
        self._bundles: Path | None = None
        settings, self._file = runner.settings, None
        self.description = described = structs.replace(runner.describe(selection, share, bool(settings.out)), **said)
        self.title = ", ".join([f"target {described.target}", *described.details.values(), f"seed {settings.seed}"])
        for warning in runner.target.loaded.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        if settings.out:
            file = ResultsFile(Path(settings.out), described, settings.resume)
            for case in (case for case in share if case.id in file.earlier):
                self.add(case, file.earlier[case.id])
            self._file = file

    def add(self, case: Case, result: Result) -> None:
        # A lost worker's cases are given out again, and some of them it had done.
        if case.id in self.done or self.trouble:
            return
        if self._file:
            try:
                self._file.write(result)
            except OSError as error:
                self.trouble = f"cannot write {self._file.path}: {error.strerror}"
                return
        self.done.add(case.id)
        self.summary.add(result)
        self._runner.waivers.note(case, result)
        if result.failed:
            self._failed[case.id] = case

    @property
    def is_complete(self) -> bool:
        return not self.trouble and self.description.cases in (None, len(self.done))

    @property
    def folder(self) -> Path:
        if self._bundles is None:
            self._bundles = Path(self._runner.settings.out or tempfile.mkdtemp(prefix="kernelproof-"))
        return self._bundles

    def write_bundles(self, parcels: Mapping[str, Parcel] = {}) -> None:
        """`parcels` are by the id of the case that failed."""
        groups = {
            self.folder / "repro" / f"{number:02}-{group.example.op}-{group.example.check}": group
            for number, group in enumerate(self.summary.largest_groups()[: self._runner.settings.bundles], 1)
        }
        own = {folder: group.example for folder, group in groups.items() if group.example.id not in parcels}
        failures = {folder: (self._failed[result.id], result) for folder, result in own.items()}
        for folder, (case, remarks) in zip(own, write_bundles(self._runner, failures), strict=True):
            self.shrunk += [case] if case else []
            groups[folder].remarks += remarks
        for folder, group in groups.items():
            files, remarks = parcels.get(group.example.id, ({}, []))
            for name, content in files.items():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / Path(name).name).write_bytes(content)
            group.remarks += remarks + [self.replay_line(folder)] * (folder / "repro.py").exists()

    def replay_line(self, folder: Path) -> str:
        return f"replay: kernelproof replay {join([str(folder), *self._runner.target.source.launcher_flags])}"

    def lines(self) -> Iterator[str]:
        settings, described = self._runner.settings, self.description
        yield from self.summary.lines(settings.command if described.cases is not None else None)
        whole = described.cases == len(self.done) and not (settings.cases or settings.shard or settings.profile)
        known = self._runner.target.source.known_bugs  # those span both modes and several versions of a library
        stale = self._runner.waivers.stale(whole, settings.ops, settings.dtypes)
        yield from (f"warning: {each}" for each in stale if not (known and each.startswith(str(known))))

    def totals(self) -> str:
        return f"{self.summary.totals()} in {monotonic() - self._start:.1f} s"

    def why_untested(self) -> str:
        statuses = self.summary.statuses
        reason = "every failure is waived" if statuses["waived"] else "no case is supported" if statuses else ""
        return f"no case passed: {reason or 'none matches'}"

    def close(self, exit_code: int) -> None:
        if self._file:
            self._file.close(exit_code, self.summary.statuses, self.is_complete)
