"""What a run or a fuzzing session leaves behind: results, a summary, and a shrunk bundle for each cause of failure."""

import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from shlex import join
from time import monotonic

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.validation.bundle import write_bundle
from kernelproof.validation.fixture import Fixture
from kernelproof.validation.results import Result, ResultsFile, environment
from kernelproof.validation.runner import Runner
from kernelproof.validation.shrink import shrink
from kernelproof.validation.summary import Group, Summary

SHRINK_SECONDS = 15  # for all causes together
ATTEMPTS = 3  # at seeing a failure again in a fresh process


class Ledger:
    def __init__(self, runner: Runner, mode: str, total: int | None = None) -> None:
        self._runner, self._mode, self._start, self.summary = runner, mode, monotonic(), Summary()
        self.shrunk: list[Case] = []
        self._bundles: Path | None = None
        settings, source, loaded = runner.settings, runner.target.source, runner.target.loaded
        self.title = ", ".join([f"target {source.name}", *loaded.details.values(), f"seed {settings.seed}"])
        for warning in loaded.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        description = {
            "target": source.name,
            "options": source.options,
            "details": loaded.details,
            "declarations": loaded.declarations,
            "mode": mode,
            "seed": settings.seed,
            "tolerance": settings.tolerance,
            "cases": total,
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "environment": environment(),
        }
        self._file = ResultsFile(Path(settings.out), description) if settings.out else None

    def add(self, case: Case, result: Result) -> None:
        self.summary.add(case, result)
        self._runner.waivers.note(case, result)
        if self._file:
            self._file.write(result)

    @property
    def folder(self) -> Path:
        if self._bundles is None:
            self._bundles = Path(self._runner.settings.out or tempfile.mkdtemp(prefix="kernelproof-"))
        return self._bundles

    def write_bundles(self) -> None:
        groups = self.summary.largest_groups()[: self._runner.settings.bundles]
        deadline = monotonic() + SHRINK_SECONDS
        for index, group in enumerate(groups):
            folder = self.folder / "repro" / f"{index + 1:02}-{group.case.op}-{group.example.check}"
            try:
                self._bundle(group, folder, (deadline - monotonic()) / (len(groups) - index))
            except (OSError, BadInput) as error:  # the verdicts stand without it
                group.remarks.append(f"no bundle: {error}")

    def _bundle(self, group: Group, folder: Path, seconds: float) -> None:
        runner, found, deadline = self._runner, group.example, monotonic() + seconds
        last: list[tuple[Fixture, Result]] = []

        def fails(case: Case, afresh: bool = False) -> bool:
            check = last[0][1].check if last else ""
            if afresh or check == "state":
                runner.target.restart()
            result = (fixture := runner.fixture(case)).run()
            if alike := result.failed and check in ("", result.check):
                last[:] = [(fixture, result)]
            return alike

        # With every follow-up call, a failure that came from an earlier case may well show within this one.
        case, note = structs.replace(group.case, quick=False), ""
        if found.status == "timeout" and runner.settings.timeout > seconds / 2:
            note = "not shrunk: each attempt would wait for the timeout"
        elif any(fails(case, afresh=True) for _ in range(ATTEMPTS)):
            whole = last[:]
            if (smallest := shrink(case, fails, deadline)).id != case.id and not fails(smallest, afresh=True):
                last[:] = whole
        else:
            note = "it does not fail alone in a fresh process: it needs an earlier call, or chance"
        fixture, result = last[0] if last else (runner.fixture(case).rehearsed(), found)
        write_bundle(folder, fixture, result, found.id, note, runner.settings.operations)
        self.shrunk.append(fixture.case)
        group.remarks += [note] * bool(note) + [f"shrunk: {result.id}"] * (result.id != found.id)
        group.remarks.append(f"replay: kernelproof replay {join([str(folder), *runner.target.source.launcher_flags])}")

    def lines(self, complete: bool) -> Iterator[str]:
        settings = self._runner.settings
        yield from self.summary.lines(settings.rerun_command if self._mode != "fuzz" else None)
        yield from (f"warning: {each}" for each in self._runner.waivers.stale(complete, settings.ops, settings.dtypes))

    def totals(self) -> str:
        return f"{self.summary.totals()} in {monotonic() - self._start:.1f} s"

    def why_untested(self) -> str:
        statuses = self.summary.statuses
        reason = "every failure is waived" if statuses["waived"] else "no case is supported" if statuses else ""
        return f"no case passed: {reason or 'none matches'}"

    def close(self, exit_code: int) -> None:
        if self._file:
            self._file.write({"exit_code": exit_code, "counts": self.summary.statuses})
            self._file.close()
