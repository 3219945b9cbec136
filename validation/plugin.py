"""The pytest plugin. Load it with `pytest_plugins = ["kernelproof.validation.plugin"]` in a conftest.py."""

import gc
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.datasets.selection import interleaved
from kernelproof.targets.isolation import Link
from kernelproof.validation.flags import RUN
from kernelproof.validation.recorder import Recorder
from kernelproof.validation.results import Result
from kernelproof.validation.runner import Runner
from kernelproof.validation.settings import read_settings

SUITE_FOLDER = Path(__file__).resolve().parent


class _Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.settings = config, read_settings(config.option)
        self.cases = interleaved(self.settings.select()) if self._wants_suite() else None

    def _wants_suite(self) -> bool:
        """If a target or this folder is named, or the project has a target and no particular tests are."""
        if self.config.option.kernelproof_target or SUITE_FOLDER in (Path(each).resolve() for each in self.config.args):
            return True
        return bool(self.settings.target) and self.config.args_source is not pytest.Config.ArgsSource.ARGS

    @cached_property
    def runner(self) -> Runner:
        runner = Runner(self.settings)
        self.config.add_cleanup(runner.close)
        return runner


_SESSION = pytest.StashKey[_Session]()


class Suite(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        for case in self.config.stash[_SESSION].cases or ():
            yield CaseItem.from_parent(self, name=case.id, case=case)


class CaseItem(pytest.Item):
    result: Result | None = None
    stop: tuple[int, str] | None = None

    def __init__(self, *, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case

    def runtest(self) -> None:
        try:
            runner = self.config.stash[_SESSION].runner
            self.result = runner.run(self.case)
            if runner.hopeless:
                self.stop = pytest.ExitCode.TESTS_FAILED.value, runner.hopeless
        except BadInput as error:
            self.stop = pytest.ExitCode.USAGE_ERROR.value, str(error)
        if self.stop:
            self.session.shouldstop = self.stop[1].partition("\n")[0]

    @property
    def location(self) -> tuple[str, int, str]:
        return "validation", 0, self.name

    def reportinfo(self) -> tuple[str, int, str]:
        return self.location


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise pytest.UsageError(str(error)) from None


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    group = parser.getgroup("kernelproof")
    for flag, definition in RUN.items():
        if flag != "--timeout":
            group.addoption(flag, **definition)
    # pytest-timeout, if installed, owns the plain name.
    group.addoption("--case-timeout", *["--timeout"] * (not pluginmanager.has_plugin("timeout")), **RUN["--timeout"])


def pytest_configure(config: pytest.Config) -> None:
    if getattr(config.option, "maxschedchunk", 0) is None:
        config.option.maxschedchunk = 64  # xdist's usual thousands would all have to run before an early stop


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Bad datasets and targets are found here, once, before any worker starts."""
    config = session.config
    with _as_usage_error():
        config.stash[_SESSION] = own = _Session(config)
        if own.cases is not None and not hasattr(config, "workerinput") and not config.option.collectonly:
            config.pluginmanager.register(Recorder(config, own.runner, own.cases))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """The suite has no file, so it joins here, ahead of whatever selects among the items."""
    if session.config.stash[_SESSION].cases is not None:
        items.extend(session.genitems(Suite.from_parent(session, name="validation", nodeid="validation")))
        gc.freeze()  # or every collection would walk all the cases
    return (yield)


def pytest_runtest_protocol(item: pytest.Item) -> bool | None:
    """Without marks to honour, as in the command, a case needs no setup or teardown, which cost as much as it does."""
    if not isinstance(item, CaseItem) or item.config.pluginmanager.has_plugin("skipping"):
        return None
    hook, call = item.config.hook, pytest.CallInfo.from_call(item.runtest, "call", reraise=KeyboardInterrupt)
    hook.pytest_runtest_logreport(report=hook.pytest_runtest_makereport(item=item, call=call))
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, pytest.TestReport]:
    """Outcomes are set and not raised: pytest spends milliseconds on each traceback."""
    report: pytest.TestReport = yield
    if not isinstance(item, CaseItem) or call.when != "call" or call.excinfo:
        return report
    result, item.result = item.result, None
    report.__dict__.update(
        kernelproof=result and msgspec.json.encode(result).decode(), kernelproof_stop=item.stop or ()
    )
    if result is None:
        report.outcome, report.longrepr = "failed", item.stop and item.stop[1]
    elif result.failed:
        rerun = item.config.stash[_SESSION].settings.rerun_command(result.id)
        report.outcome, report.longrepr = "failed", f"{result}\nrerun: {rerun}"
    elif result.status != "pass":
        report.outcome, report.longrepr = "skipped", ("validation", 0, f"{result.status}: {result.message}")
    return report


@pytest.fixture(scope="session")
def kernelproof_target(pytestconfig: pytest.Config) -> Link:
    """The run's target, loaded."""
    try:
        return pytestconfig.stash[_SESSION].runner.target
    except BadInput as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(scope="session")
def validate(pytestconfig: pytest.Config, kernelproof_target: Link) -> Callable[[Case], Result]:
    """Runs a case on the run's target. The test fails if the case does, and is skipped unless it passes."""

    def check(case: Case) -> Result:
        result = pytestconfig.stash[_SESSION].runner.run(case)
        if result.failed:
            pytest.fail(str(result), pytrace=False)
        if result.status != "pass":
            pytest.skip(f"{result.status}: {result.message}")
        return result

    return check
