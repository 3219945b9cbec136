"""The pytest plugin. Load it with `pytest_plugins = ["kernelproof.validation.plugin"]` in a conftest.py.

Each case is an item. Its result travels on its report to the one session, which under xdist is in the controller.
"""

import pickle
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest
from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.targets.process.client import TargetClient
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.flags import RUN
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.session import Session
from kernelproof.validation.run.settings import read_settings
from kernelproof.validation.run.walk import Walk
from kernelproof.validation.run.workers import BATCH, host_of

SUITE_FOLDER = Path(__file__).resolve().parent
# Plugins that own a flag's plain name, if they are installed.
_OWNERS = {"--timeout": "timeout", "--profile": "profiling", "--retries": "pytest-retry"}


class _Process:
    """What one pytest process has of the run. `cases` is None if the suite takes no part."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.cases: list[Case] | None = None
        self.host = ""
        if hasattr(config, "workerinput"):  # from this run's own controller
            self.settings, self.cases, self.host, self._controllers = pickle.loads(config.workerinput["kernelproof"])
            self.settings.import_operations()
            return
        self.settings = read_settings(config.option)
        if config.option.verbose > 0:
            self.settings = structs.replace(self.settings, verbose=True)
        if not self._wants_suite():
            return
        if config.option.collectonly:
            scope = Scope(self.settings, self.checker.target if self.settings.target else None)
            self.cases = Walk(scope).through(scope.depth)
        else:
            scope = Scope(self.settings, self.checker.target)
            scope.is_pinned = True  # pytest needs every item before it runs any
            session = Session(self.checker, scope)
            self.cases = [case for cases in session.cases_by_depth() for case in cases]
            config.pluginmanager.register(_Reporter(session, self.cases))

    def _wants_suite(self) -> bool:
        """If a target or this folder is named, or the project has a target and no particular tests are."""
        config = self._config
        if config.option.kernelproof_target or SUITE_FOLDER in (Path(each).resolve() for each in config.args):
            return True
        return bool(self.settings.target) and config.args_source is not pytest.Config.ArgsSource.ARGS

    @cached_property
    def checker(self) -> Checker:
        checker = Checker(self.settings)
        self._config.add_cleanup(checker.close)
        if self.host and self._controllers:
            checker.require_same_as(self._controllers, self.host)
        return checker


_PROCESS = pytest.StashKey[_Process]()


class Suite(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        for case in self.config.stash[_PROCESS].cases or ():
            yield CaseItem.from_parent(self, name=case.id, case=case)


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case
        self.outcome: Result | BadInput | None = None

    def runtest(self) -> None:
        process = self.config.stash[_PROCESS]
        try:
            self.outcome = structs.replace(process.checker.run(self.case), host=process.host)
        except BadInput as error:
            self.outcome = error

    @property
    def location(self) -> tuple[str, int, str]:
        return "validation", 0, self.name

    def reportinfo(self) -> tuple[str, int, str]:
        return self.location


class _Reporter:
    """A plugin that passes reports to the session, and the session's ending to pytest."""

    def __init__(self, session: Session, cases: list[Case]) -> None:
        self._session = session
        self._cases = {case.id: case for case in cases}
        self._others_passed = False

    def pytest_report_header(self) -> str:
        return self._session.header

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "kernelproof_complaint"):
            self._session.halt(ExitCode.BAD_INPUT, report.kernelproof_complaint)
        elif hasattr(report, "kernelproof"):
            result = msgspec.json.decode(report.kernelproof, type=Result)
            self._session.record(self._cases[result.id], result)
        elif report.when == "call" and report.passed:
            self._others_passed = True
        if self._session.stop:
            raise pytest.Session.Interrupted(self._session.stop.reason.partition("\n")[0])

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        ours = self._session
        if exitstatus == ExitCode.INTERRUPTED:
            ours.halt(ExitCode.INTERRUPTED, "interrupted")
        # A project's own tests may be picked with -k; but they do not excuse a suite that ran and showed nothing.
        only_others = self._others_passed and self._cases and not ours.summary.statuses
        if not ours.stop and (only_others or exitstatus not in (ExitCode.OK, ExitCode.UNTESTED)):
            ours.halt(ExitCode(exitstatus), "")
        session.exitstatus = code = ours.finish(picked=True)
        if code == ExitCode.FAILED:
            ours.write_bundles()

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
            for line in self._session.lines():
                terminalreporter.write_line(line)
            if self._session.stop and self._session.stop.reason:
                terminalreporter.write_line(self._session.stop.reason)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    group = parser.getgroup("kernelproof")
    for flag, definition in RUN.items():
        names = [f"--case{flag[1:]}"] if flag in _OWNERS else []
        if flag not in _OWNERS or not pluginmanager.has_plugin(_OWNERS[flag]):
            names.append(flag)
        group.addoption(*names, **definition)


def pytest_configure(config: pytest.Config) -> None:
    if getattr(config.option, "maxschedchunk", 0) is None:
        config.option.maxschedchunk = BATCH  # xdist's usual thousands would all have to run before an early stop


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Bad datasets and targets are found here, once, before any worker starts."""
    try:
        session.config.stash[_PROCESS] = _Process(session.config)
    except BadInput as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """The suite has no file, so it joins here, ahead of whatever selects among the items."""
    if session.config.stash[_PROCESS].cases is not None:
        items.extend(session.genitems(Suite.from_parent(session, name="validation", nodeid="validation")))
    return (yield)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Expanding the datasets takes seconds, so xdist's workers are handed the cases."""
    process = node.config.stash[_PROCESS]
    host = host_of(node.gateway.spec)
    described = process.checker.describe() if host and process.cases is not None else None
    node.workerinput["kernelproof"] = pickle.dumps((process.settings, process.cases, host, described))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, pytest.TestReport]:
    """Outcomes are set and not raised: pytest spends milliseconds on each traceback."""
    report: pytest.TestReport = yield
    if not isinstance(item, CaseItem) or call.when != "call" or call.excinfo:
        return report
    result = item.outcome
    if not isinstance(result, Result):
        vars(report).update(outcome="failed", longrepr=str(result), kernelproof_complaint=str(result))
        return report
    vars(report)["kernelproof"] = msgspec.json.encode(result).decode()
    if result.failed:
        rerun = item.config.stash[_PROCESS].settings.command(result.id)
        report.outcome, report.longrepr = "failed", f"{result}\nrerun: {rerun}"
    elif result.status != "pass":
        report.outcome, report.longrepr = "skipped", ("validation", 0, f"{result.status}: {result.message}")
    return report


@pytest.fixture(scope="session")
def kernelproof_target(pytestconfig: pytest.Config) -> TargetClient:
    """The run's target, loaded."""
    try:
        return pytestconfig.stash[_PROCESS].checker.target
    except BadInput as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(scope="session")
def validate(pytestconfig: pytest.Config, kernelproof_target: TargetClient) -> Callable[[Case], Result]:
    """Runs a case on the run's target. The test fails if the case does, and is skipped unless it passes."""

    def check(case: Case) -> Result:
        result = pytestconfig.stash[_PROCESS].checker.run(case)
        if result.failed:
            pytest.fail(str(result), pytrace=False)
        if result.status != "pass":
            pytest.skip(f"{result.status}: {result.message}")
        return result

    return check
