"""Gathering a run's results in one place, whichever processes they come from."""

import platform
import sys
from collections.abc import Generator, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
import pytest
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kernelproof.targets.isolation import Link
from kernelproof.validation.results import Result, ResultsFile
from kernelproof.validation.settings import Settings
from kernelproof.validation.summary import Summary


class Recorder:
    """A pytest plugin. Where pytest's own terminal is switched off, as in the command, it prints in its place."""

    def __init__(self, config: pytest.Config, settings: Settings, target: Link, total: int) -> None:
        self._settings, self._total, self._start = settings, total, monotonic()
        self._summary, self._stop = Summary(), tuple[int, str]()
        self._others_passed = False
        self._prints = not config.pluginmanager.has_plugin("terminalreporter")
        loaded = target.loaded
        self._title = ", ".join([f"target {target.source.name}", *loaded.details.values(), f"seed {settings.seed}"])
        for warning in loaded.warnings:
            print(f"warning: {warning}", file=sys.stderr)
        description = {
            "kernelproof": version("kernelproof"),
            "target": target.source.name,
            "options": target.source.options,
            "details": loaded.details,
            "declarations": loaded.declarations,
            "mode": settings.mode,
            "seed": settings.seed,
            "tolerance": settings.tolerance,
            "cases": total,
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "environment": {
                "platform": platform.platform(),
                "python": platform.python_version(),
                "numpy": version("numpy"),
            },
        }
        self._file = ResultsFile(Path(settings.out), description) if settings.out else None
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        shown = self._prints and sys.stderr.isatty() and not settings.in_process
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not shown)
        self._task = self._bar.add_task("0 failed", total=total)
        if self._prints:
            print(self.pytest_report_header(), flush=True)
        self._bar.start()

    def pytest_report_header(self) -> str:
        return f"kernelproof: {self._total:,} case{'s' * (self._total != 1)}, {self._title}"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed and not hasattr(report, "kernelproof"):
            self._others_passed = True
        if report.failed and not hasattr(report, "kernelproof") and self._prints:
            self._stop = self._stop or (
                pytest.ExitCode.INTERNAL_ERROR,
                f"internal error in {report.nodeid}:\n{report.longrepr}",
            )
        self._stop = self._stop or getattr(report, "kernelproof_stop", ())
        if not getattr(report, "kernelproof", None):
            return
        result = msgspec.json.decode(report.kernelproof, type=Result)
        self._summary.add(result)
        if self._file:
            self._file.write(result)
        if not self._bar.disable:
            self._bar.update(self._task, advance=1, description=f"{self._summary.failures} failed")

    def pytest_internalerror(self, excrepr: object) -> None:
        self._stop = pytest.ExitCode.INTERNAL_ERROR, f"internal error:\n{excrepr}" * self._prints

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._bar.stop()
        if self._stop:
            session.exitstatus = self._stop[0]
        elif exitstatus == pytest.ExitCode.INTERRUPTED:
            self._stop = exitstatus, "interrupted"
        elif exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and self._tested_nothing(session):
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
            self._stop = (
                session.exitstatus,
                "nothing was tested: " + ("no case is supported" if self._summary.statuses else "no case matches"),
            )
        if self._file:
            self._file.write({"exit_code": int(session.exitstatus), "counts": self._summary.statuses})
            self._file.close()
        if self._prints:
            print(
                "",
                *self._lines(),
                f"\n{self._summary.totals()} in {monotonic() - self._start:.1f} s",
                sep="\n",
                flush=True,
            )
            if self._stop:
                print(f"kernelproof: {self._stop[1]}", file=sys.stderr)

    def _tested_nothing(self, session: pytest.Session) -> bool:
        # A project's own tests may be picked with -k; but they do not excuse a suite that ran and showed nothing.
        excused = session.config.option.collectonly or (
            self._others_passed and not self._summary.statuses and self._total
        )
        return not self._summary.statuses["pass"] and not excused

    def _lines(self) -> Iterator[str]:
        return self._summary.lines(self._settings.rerun_command)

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
            for line in (*self._lines(), *self._stop[1:]):
                terminalreporter.write_line(line)
