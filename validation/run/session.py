"""The one run loop. Cases and their results go in; a results file, a summary, bundles and an exit code come out."""

import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from msgspec import structs
from rich.console import Console
from rich.progress import Progress

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, counted
from kernelproof.core.provenance import digest_of_ids
from kernelproof.datasets.cases.selection import interleaved, shard_of
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.results_file import ResultsFile, depth_reached
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.triage.reproduce import Reproduced

SHRINK_SECONDS = 15  # for all causes together
# A target that has finished no case is given up on once its deaths add up to 1. Cases come interleaved, so by then
# every operation has had its turn.
_DEATH_WEIGHTS = {"crash": 1 / 32, "timeout": 1 / 8}

Reproduce = Callable[[Case, Result, Path, float], Reproduced]


class Stop(NamedTuple):
    code: ExitCode
    reason: str


class Session:
    """Without a `scope`, its cases are not known beforehand. `said` goes into the description."""

    def __init__(self, checker: Checker, scope: Scope | None = None, **said: str) -> None:
        self.scope = scope
        self.checker = checker
        self.settings = checker.settings
        self.summary = Summary()
        self.stop: Stop | None = None  # why no more cases should run
        self.shrunk: list[Case] = []
        self._start = monotonic()
        self._done: set[str] = set()
        self._failed: dict[str, Case] = {}
        self._deaths: float | None = 0  # None once the target has finished a case
        self._file: ResultsFile | None = None
        self._was_too_slow = False
        self._depths: dict[str, int] = {}  # of this shard's cases
        self._selection: list[str] = []  # of all shards
        self._waiting: list[Case] = []

        self.description = structs.replace(checker.describe(with_digests=bool(self.settings.out)), **said)
        for warning in checker.target.loaded.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        if scope:
            earlier = depth_reached(self.folder) if self.settings.resume else 1
            for _ in range(min(earlier, scope.depth)):
                self._deepen(scope)
        if self.settings.out:
            self._file = ResultsFile(self.folder, self.description, self.settings.resume)
            for case in self._waiting:
                if case.id in self._file.earlier:
                    self._count(case, self._file.earlier[case.id])

    def _deepen(self, scope: Scope) -> None:
        cases = scope.plan.deepen()
        if not self.settings.profile:
            cases += scope.plan.refused()  # so that the results say what a kernel does not take
        share = shard_of(cases, *self.settings.shard_numbers)
        self._waiting += interleaved(share)
        self._depths |= dict.fromkeys((case.id for case in share), scope.plan.depth)
        self._selection += (case.id for case in cases)
        self.description = structs.replace(
            self.description,
            depth=scope.plan.depth,
            must_test=scope.must_test,
            cases=len(self._depths),
            selection=digest_of_ids(self._selection),
        )
        if self._file:
            self._file.describe(self.description)

    def cases_by_depth(self) -> Iterator[list[Case]]:
        """Those that are left. A depth is generated only once the one before has been taken."""
        assert self.scope
        start = monotonic()
        while True:
            cases, self._waiting = self._waiting, []
            yield [case for case in cases if case.id not in self._done]
            if self.scope.plan.depth >= self.scope.depth:
                return
            if not self.scope.is_pinned and self.scope.plan.is_too_slow(monotonic() - start, self.scope.depth):
                self._was_too_slow = True
                return
            self._deepen(self.scope)

    @property
    def title(self) -> str:
        described = self.description
        return ", ".join([f"target {described.target}", *described.details.values(), f"seed {described.seed}"])

    @property
    def header(self) -> str:
        resumed = f" ({len(self._done):,} done already)" if self._done else ""
        assert self.scope
        return f"kernelproof: {self.description.mode} at depth {self.scope.depth}{resumed}, {self.title}"

    @property
    def is_complete(self) -> bool:
        if self.description.cases is None:
            return not self._file or not self._file.has_failed
        assert self.scope
        is_deep_enough = self._was_too_slow or self.description.depth == self.scope.depth
        return is_deep_enough and self.description.cases == len(self._done)

    @cached_property
    def folder(self) -> Path:
        return Path(self.settings.out or tempfile.mkdtemp(prefix="kernelproof-"))

    def run(self, results: Iterable[tuple[Case, Result]]) -> None:
        """Takes results until there are no more, or there is a reason to stop."""
        shown = sys.stderr.isatty() and not self.settings.in_process
        with Progress(console=Console(stderr=True), transient=True, disable=not shown) as bar:
            task = bar.add_task("", total=None)
            try:
                for case, result in results:
                    self.record(case, result)
                    if shown:
                        done, total = len(self._done), self.description.cases
                        bar.update(task, completed=done, total=total, description=self.summary.totals())
                    if self.stop:
                        break
            except KeyboardInterrupt:
                self.halt(ExitCode.INTERRUPTED, "interrupted")
                self.checker.target.restart()  # it may be in the middle of a call
            except BadInput as error:
                self.halt(ExitCode.BAD_INPUT, str(error))

    def halt(self, code: ExitCode, reason: str) -> None:
        self.stop = self.stop or Stop(code, reason)

    def record(self, case: Case, result: Result) -> None:
        if result.id in self._done:
            return
        if (depth := self._depths.get(result.id, 1)) > 1:
            result = structs.replace(result, depth=depth)
        if self._file:
            try:
                self._file.write(result)
            except OSError as error:
                self.halt(ExitCode.INTERRUPTED, f"cannot write {self._file.path}: {error.strerror}")
                return
        self._count(case, result)
        self._watch_for_deaths(result)
        if result.failed and 0 < self.settings.maxfail <= self.summary.failures:
            self.halt(ExitCode.FAILED, f"stopped after {counted(self.summary.failures, 'failure')}")

    def _count(self, case: Case, result: Result) -> None:
        self._done.add(result.id)
        self.summary.add(result)
        self.checker.waivers.note(case, result)
        if result.failed:
            self._failed[result.id] = case

    def _watch_for_deaths(self, result: Result) -> None:
        if self._deaths is None or result.status in ("unsupported", "waived", "flaky"):
            return
        if result.status in _DEATH_WEIGHTS:
            self._deaths += _DEATH_WEIGHTS[result.status]
            if self._deaths >= 1:
                self.halt(ExitCode.FAILED, f"stopped early: the target died on every case ({result.message})")
        elif result.elements:  # even a hopeless kernel can survive an empty tensor
            self._deaths = None

    def finish(self, picked: bool = False) -> ExitCode:
        """Closes the results file. With `picked`, the caller has left out some of the cases on purpose."""
        if not (self.is_complete or picked):
            self.halt(ExitCode.INTERRUPTED, "interrupted")
        must_test = self.description.must_test
        if must_test and (self.settings.shard or not self.is_complete):
            must_test = ()  # it has only a part of the cases
        code = self.summary.exit_code(must_test)
        if code == ExitCode.UNTESTED:
            self.halt(code, self.summary.why_untested(must_test))
        code = self.stop.code if self.stop else code
        if self._file:
            self._file.close(code, self.summary.statuses, self.is_complete)
        return code

    def write_bundles(self, reproduce: Reproduce | None = None) -> None:
        """One for each of the largest causes of failure. The verdicts stand without them."""
        groups = self.summary.largest_groups()[: self.settings.bundles]
        deadline = monotonic() + SHRINK_SECONDS
        for done, group in enumerate(groups):
            found = group.example
            folder = self.folder / "repro" / f"{done + 1:02}-{found.op}-{found.check}"
            seconds = (deadline - monotonic()) / (len(groups) - done)
            try:
                case, remarks = (reproduce or self.checker.reproduce)(self._failed[found.id], found, folder, seconds)
            except (OSError, BadInput) as error:
                group.remarks.append(f"no bundle: {error}")
            except KeyboardInterrupt:
                return
            else:
                group.remarks += [*remarks, self.replay_line(folder)]
                if case:
                    self.shrunk.append(case)

    def replay_line(self, folder: Path) -> str:
        return f"replay: kernelproof replay {shlex.join([str(folder), *self.checker.target.source.launcher_flags])}"

    def lines(self) -> Iterator[str]:
        settings = self.settings
        is_listed = self.description.cases is not None
        yield from self._scope_lines()
        yield from self.summary.lines(settings.command if is_listed else None)
        whole = is_listed and self.is_complete and not (settings.cases or settings.shard or settings.profile)
        shipped = self.checker.target.source.known_bugs  # those span both modes and several versions of a library
        for warning in self.checker.waivers.stale(whole, settings.ops, settings.dtypes):
            if not (shipped and warning.startswith(str(shipped))):
                yield f"warning: {warning}"

    def _scope_lines(self) -> Iterator[str]:
        if not self.scope:
            return
        if self._was_too_slow:
            depths = f"depth {self.description.depth} of {self.scope.depth}"
            yield f"stopped at {depths}, since the target is slow; `--depth {self.scope.depth}` runs them all"
        if missing := self.scope.not_offered:
            ops = {each.op for each in missing} - self.summary.counts.keys()
            others = sum(each.op not in ops for each in missing)
            yield f"not offered: {counted(len(ops), 'operation')}, and {counted(others, 'dtype')} of the others"
        for kernel, findings in () if self.settings.profile else self.scope.plan.domains():
            yield f"{kernel.op} ({kernel.dtype}) was found to take only: {findings}"

    def print_ending(self, prefix: str = "") -> None:
        print(f"\n{prefix}{self.summary.totals()} in {monotonic() - self._start:.1f} s", flush=True)
        if self.stop:
            print(f"kernelproof: {self.stop.reason}", file=sys.stderr)
        if self.description.cases and not self.is_complete:
            advice = "; add --resume to finish it" if self.settings.out else ""
            print(f"kernelproof: incomplete, at {len(self._done):,} cases{advice}", file=sys.stderr)
