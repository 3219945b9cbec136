"""The pytest plugin. Load it with `pytest_plugins = ["kernelproof.validation.plugin"]` in a conftest.py."""

import gc
import pickle
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from time import monotonic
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
BATCH = 64  # cases
REPORT_SECONDS = 0.25


class _Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.settings = config, read_settings(config.option)
        self.cases: list[Case] | None = None
        if hasattr(config, "workerinput"):
            self.cases = pickle.loads(config.workerinput["kernelproof"])  # from this run's own controller
        elif self._wants_suite():
            self.cases = interleaved(self.settings.select())

    def _wants_suite(self) -> bool:
        """If a target or this folder is named, or the project has a target and no particular tests are."""
        if self.config.option.kernelproof_target or SUITE_FOLDER in (Path(each).resolve() for each in self.config.args):
            return True
        return bool(self.settings.target) and self.config.args_source is not pytest.Config.ArgsSource.ARGS

    @cached_property
    def packed_cases(self) -> bytes:
        return pickle.dumps(self.cases)

    @cached_property
    def runner(self) -> Runner:
        runner = Runner(self.settings)
        self.config.add_cleanup(runner.close)
        return runner


_SESSION = pytest.StashKey[_Session]()


class Suite(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        cases = self.config.stash[_SESSION].cases or []
        # The command has no marks to honour and no names to match, and an item costs pytest as much as a case costs us.
        if self.config.pluginmanager.has_plugin("skipping"):
            return (CaseItem.from_parent(self, name=case.id, cases=[case]) for case in cases)
        size = max(1, min(BATCH, len(cases) // BATCH))
        return (Batch.from_parent(self, name=f"{at}", cases=cases[at : at + size]) for at in range(0, len(cases), size))


class CaseItem(pytest.Item):
    def __init__(self, *, cases: list[Case], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cases, self.results, self.stop = cases, list[Result](), tuple[Any, ...]()

    def runtest(self) -> None:
        try:
            runner = self.config.stash[_SESSION].runner
            for case in self.cases:
                self.add(runner.run(case))
                if runner.hopeless:
                    self.stop = pytest.ExitCode.TESTS_FAILED.value, runner.hopeless
                    break
        except BadInput as error:
            self.stop = pytest.ExitCode.USAGE_ERROR.value, str(error)
        if self.stop:
            self.session.shouldstop = self.stop[1].partition("\n")[0]

    def add(self, result: Result) -> None:
        self.results.append(result)

    def take_news(self) -> dict[str, Any]:
        """What a report carries to the recorder, which may be in another process."""
        results, self.results = self.results, []
        return {"kernelproof": msgspec.json.encode(results).decode(), "kernelproof_stop": self.stop}

    @property
    def location(self) -> tuple[str, int, str]:
        return "validation", 0, self.name

    def reportinfo(self) -> tuple[str, int, str]:
        return self.location


class Batch(CaseItem):
    """Reports as it goes: every result at once or, between processes, every so often."""

    _due = 0.0

    def add(self, result: Result) -> None:
        super().add(result)
        if monotonic() >= self._due or result.failed:
            self._due = monotonic() + REPORT_SECONDS * hasattr(self.config, "workerinput")
            outcome: Any = "failed" if result.failed else "passed"
            report = pytest.TestReport(self.nodeid, self.location, {}, outcome, None, "call", **self.take_news())
            self.config.hook.pytest_runtest_logreport(report=report)


@contextmanager
def _never_collected() -> Iterator[None]:
    """For the cases, which last the whole run: the garbage collector would only walk them again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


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
        # xdist's usual thousands would all have to run before an early stop.
        config.option.maxschedchunk = BATCH if config.pluginmanager.has_plugin("skipping") else 1


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Bad datasets and targets are found here, once, before any worker starts."""
    config = session.config
    with _as_usage_error():
        with _never_collected():
            config.stash[_SESSION] = own = _Session(config)
        if own.cases is not None and not hasattr(config, "workerinput") and not config.option.collectonly:
            config.pluginmanager.register(Recorder(config, own.runner, own.cases))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """The suite has no file, so it joins here, ahead of whatever selects among the items."""
    if session.config.stash[_SESSION].cases is not None:
        items.extend(session.genitems(Suite.from_parent(session, name="validation", nodeid="validation")))
    return (yield)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Expanding the datasets takes seconds, so workers are handed the cases."""
    node.workerinput["kernelproof"] = node.config.stash[_SESSION].packed_cases


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, pytest.TestReport]:
    """Outcomes are set and not raised: pytest spends milliseconds on each traceback."""
    report: pytest.TestReport = yield
    if not isinstance(item, CaseItem) or call.when != "call" or call.excinfo:
        return report
    result = item.results[-1] if item.results else None
    report.__dict__.update(item.take_news())
    if item.stop and not result:
        report.outcome, report.longrepr = "failed", item.stop[1]
    elif result and result.failed:
        rerun = item.config.stash[_SESSION].settings.rerun_command(result.id)
        report.outcome, report.longrepr = "failed", f"{result}\nrerun: {rerun}"
    elif result and result.status != "pass":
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
