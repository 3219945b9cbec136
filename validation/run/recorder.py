"""Gathering a run's results in one place, whichever processes they come from."""

import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import msgspec
import pytest
from rich.console import Console
from rich.progress import Progress

from kernelproof.core.case import Case
from kernelproof.validation.run.fleet import Fleet
from kernelproof.validation.run.ledger import Ledger
from kernelproof.validation.run.results import Result
from kernelproof.validation.run.runner import Runner


def progress_bar(shown: bool, total: float) -> Progress:
    bar = Progress(console=Console(stderr=True), transient=True, disable=not (shown and sys.stderr.isatty()))
    bar.add_task("", total=total)
    return bar


class Recorder:
    """A pytest plugin. Where pytest's own terminal is switched off, as in the command, it prints in its place."""

    def __init__(self, config: pytest.Config, runner: Runner, selection: list[Case], share: list[Case]) -> None:
        self._settings, self._cases = runner.settings, {case.id: case for case in share}
        self._ledger, self._stop = Ledger(runner, selection, share), tuple[Any, ...]()
        self.left = [case for case in share if case.id not in self._ledger.done]
        self._summary, self._others_passed = self._ledger.summary, False
        self._prints = not config.pluginmanager.has_plugin("terminalreporter")
        self._bar = progress_bar(self._prints and not self._settings.in_process, len(self.left))
        config.pluginmanager.register(fleet := Fleet(is_command=self._prints))
        self._parcels = fleet.parcels
        if self._prints:
            print(self.pytest_report_header(), flush=True)
        self._bar.start()

    def pytest_report_header(self) -> str:
        total, done = len(self._cases), len(self._cases) - len(self.left)
        resumed = f" ({done:,} done already)" * bool(done)
        return f"kernelproof: {total:,} case{'s' * (total != 1)}{resumed}, {self._ledger.title}"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed and not hasattr(report, "kernelproof"):
            self._others_passed = True
        if report.failed and not hasattr(report, "kernelproof") and self._prints:
            self._stop = self._stop or (
                pytest.ExitCode.INTERNAL_ERROR,
                f"internal error in {report.nodeid}:\n{report.longrepr}",
            )
        self._stop = self._stop or getattr(report, "kernelproof_stop", ())
        for result in msgspec.json.decode(getattr(report, "kernelproof", "[]"), type=list[Result]):
            self._ledger.add(self._cases[result.id], result)
            if not self._bar.disable:
                self._bar.update(self._bar.task_ids[0], advance=1, description=self._summary.totals())
        if self._ledger.trouble and not self._stop:
            self._stop = pytest.ExitCode.INTERRUPTED, self._ledger.trouble
            raise pytest.Session.Interrupted(self._ledger.trouble)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._stop = pytest.ExitCode.INTERNAL_ERROR, f"internal error:\n{excrepr}" * self._prints

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._bar.stop()
        if self._stop:
            session.exitstatus = self._stop[0]
        elif exitstatus == pytest.ExitCode.INTERRUPTED:
            self._stop = exitstatus, "interrupted"
        elif exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = self._quiet_ending(session)
        self._ledger.close(int(session.exitstatus))
        if session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            with suppress(KeyboardInterrupt, OSError):
                self._ledger.write_bundles(self._parcels)
        if self._prints:
            print("", *self._ledger.lines(), f"\n{self._ledger.totals()}", sep="\n", flush=True)
            if self._stop:
                print(f"kernelproof: {self._stop[1]}", file=sys.stderr)
            if not self._ledger.is_complete:
                advice = "; add --resume to finish it" * bool(self._settings.out)
                print(f"kernelproof: incomplete, at {len(self._ledger.done):,} cases{advice}", file=sys.stderr)

    def _quiet_ending(self, session: pytest.Session) -> pytest.ExitCode:
        """pytest saw no failure; but it knows nothing of the part of a run before a resume, or of skipped suites."""
        if self._summary.failures:
            return pytest.ExitCode.TESTS_FAILED
        if self._prints and not self._ledger.is_complete:
            return pytest.ExitCode.INTERRUPTED
        if self._tested_nothing(session):
            self._stop = pytest.ExitCode.NO_TESTS_COLLECTED, self._ledger.why_untested()
            return pytest.ExitCode.NO_TESTS_COLLECTED
        return pytest.ExitCode.OK

    def _tested_nothing(self, session: pytest.Session) -> bool:
        # A project's own tests may be picked with -k; but they do not excuse a suite that ran and showed nothing.
        excused = session.config.option.collectonly or (
            self._others_passed and not self._summary.statuses and self._cases
        )
        return not self._summary.statuses["pass"] and not excused

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        """The groups stand in for pytest's section on each failed case."""
        failed = terminalreporter.stats.get("failed", [])
        everything = failed[:]
        failed[:] = [report for report in failed if not hasattr(report, "kernelproof")]
        try:
            return (yield)
        finally:
            failed[:] = everything
            terminalreporter.section("kernelproof")
            for line in (*self._ledger.lines(), *self._stop[1:]):
                terminalreporter.write_line(line)
