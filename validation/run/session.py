"""The one run loop. Cases and their results go in; a results file, a summary, bundles and an exit code come out."""

import shlex
import sys
import tempfile
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from msgspec import structs
from rich.console import Console
from rich.progress import Progress

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, counted
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.identity import differences
from kernelproof.validation.run.results import Results
from kernelproof.validation.run.results_file import ResultsFile, Resumed, depth_reached
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.summary import Summary
from kernelproof.validation.run.walk import Walk
from kernelproof.validation.triage.reproduce import Reproduced

DOMAINS_SHOWN = 2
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
        self._walk = Walk(scope) if scope else None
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
        self._left_over: list[Case] = []  # of the depths that an earlier run began

        self.description = structs.replace(checker.describe(with_digests=bool(self.settings.out)), **said)
        for warning in checker.target.loaded.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        begun = self._walk.through(depth_reached(self.folder)) if self._walk and self.settings.resume else []
        self._describe()
        if self.settings.out:
            resumed = (
                Resumed({case.id for case in begun}, partial(self._changes, begun)) if self.settings.resume else None
            )
            self._file = ResultsFile(self.folder, self.description, resumed)
            for case in begun:
                if case.id in self._file.earlier:
                    self._count(case, self._file.earlier[case.id])
                else:
                    self._left_over.append(case)

    def _changes(self, begun: Iterable[Case], earlier: Results) -> str:
        """What a kernel loads when it is called shows only when it is called, so those few cases run again."""
        loads = {id: loaded for id, loaded in earlier.later_loads().items() if not earlier.results[id].host}
        for case in begun:
            if case.id in loads:
                self.checker.fixture(case).run()
        then, now = ChainMap(*loads.values()), self.checker.observer.identity()
        return differences(dict(then), {key: now.get(key, "") for key in then})

    def _describe(self) -> None:
        if walk := self._walk:
            self.description = structs.replace(self.description, must_test=walk.scope.must_test, **walk.reached())
        if self._file:
            self._file.describe(self.description)

    def cases_by_depth(self) -> Iterator[Iterable[Case]]:
        """Those that are left to run. Each is generated only when it is asked for."""
        yield self._left_over
        yield from map(self._described, self._walk or ())

    def _described(self, cases: Iterable[Case]) -> Iterator[Case]:
        self._describe()
        yield from cases
        self._describe()

    @property
    def title(self) -> str:
        described = self.description
        details = [key if value == "true" else value for key, value in described.details.items() if value != "false"]
        return ", ".join([f"target {described.target}", *details, f"seed {described.seed}"])

    @property
    def header(self) -> str:
        resumed = f" ({len(self._done):,} done already)" if self._done else ""
        depth = f" at depth {self._walk.scope.depth}" if self._walk else ""
        return f"kernelproof: {self.description.mode}{depth}{resumed}, {self.title}"

    @property
    def is_complete(self) -> bool:
        if self._walk:
            return self._walk.has_ended and len(self._walk.depths) == len(self._done)
        return not self._file or not self._file.has_failed

    @cached_property
    def folder(self) -> Path:
        return Path(self.settings.out or tempfile.mkdtemp(prefix="kernelproof-"))

    def run(self, results: Iterable[tuple[Case, Result]]) -> None:
        """Takes results until there are no more, or there is a reason to stop."""
        shown = sys.stderr.isatty() and not self.settings.in_process
        with Progress(console=Console(stderr=True), transient=True, disable=not shown) as bar:
            task = bar.add_task("", total=1 if self._walk else None)
            try:
                for case, result in results:
                    self.record(case, result)
                    if shown:
                        progress = self._walk.progress if self._walk else None
                        bar.update(task, completed=progress, description=self.summary.totals())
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
        if self._walk and (depth := self._walk.depths.get(result.id, 1)) > 1:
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

    @property
    def examples(self) -> list[Case]:
        """The smallest failure of each cause."""
        return [self._failed[group.example.id] for group in self.summary.largest_groups()]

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
        yield from self.summary.overview(settings.verbose)
        if self._walk:
            yield from self._scope_lines(self._walk)
        yield from self.summary.failure_lines(settings.command if self._walk else None)
        if settings.coverage:
            yield from self.summary.coverage.lines()
        if self._file and (mixture := self._file.record.mixture):
            yield f"warning: {mixture}"
        whole = bool(self._walk) and self.is_complete and not (settings.cases or settings.shard or settings.profile)
        shipped = self.checker.target.source.known_bugs  # those span both modes and several versions of a library
        for warning in self.checker.waivers.stale(whole, settings.ops, settings.dtypes):
            if not (shipped and warning.startswith(str(shipped))):
                yield f"warning: {warning}"

    def _scope_lines(self, walk: Walk) -> Iterator[str]:
        scope = walk.scope
        if walk.was_too_slow:
            depths = f"depth {self.description.depth} of {scope.depth}"
            yield f"stopped at {depths}, since the target is slow; `--depth {scope.depth}` runs them all"
        if missing := scope.not_offered:
            ops = {each.op for each in missing} - self.summary.counts.keys()
            others = sum(each.op not in ops for each in missing)
            parts = [counted(len(ops), "operation")] * bool(ops)
            parts += [f"{counted(others, 'kernel')} in other dtypes"] * bool(others)
            yield f"not offered by the target: {', and '.join(parts)}"
        domains = [] if self.settings.profile else [*scope.plan.domains()]
        shown = domains if self.settings.verbose else domains[:DOMAINS_SHOWN]
        for kernel, findings in shown:
            yield f"{kernel.op} ({kernel.dtype}) refused some sizes, and was tested with: {findings}"
        if len(shown) < len(domains):
            yield f"{counted(len(domains) - len(shown), 'more kernel')} refused some sizes; -v says which"

    def print_ending(self, prefix: str = "") -> None:
        print(f"\n{prefix}{self.summary.totals()} in {monotonic() - self._start:.1f} s", flush=True)
        if self.stop:
            print(f"kernelproof: {self.stop.reason}", file=sys.stderr)
        if self._walk and not self.is_complete:
            advice = "; add --resume to finish it" if self.settings.out else ""
            print(f"kernelproof: incomplete, at {len(self._done):,} cases{advice}", file=sys.stderr)
