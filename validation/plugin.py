"""The pytest plugin. Load it with `pytest_plugins = ["kernelproof.validation.plugin"]` in a conftest.py."""

import gc
import pickle
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
import pytest
from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import import_source
from kernelproof.datasets.cases.selection import interleaved, shard_of
from kernelproof.targets.process.client import TargetClient
from kernelproof.validation.run.flags import RUN
from kernelproof.validation.run.fleet import Courier, host_of
from kernelproof.validation.run.recorder import Recorder
from kernelproof.validation.run.results import SAME_TARGET, Result
from kernelproof.validation.run.runner import Runner
from kernelproof.validation.run.settings import read_settings

SUITE_FOLDER = Path(__file__).resolve().parent
BATCH = 64  # cases
REPORT_SECONDS = 0.25
# Plugins that own a flag's plain name, if they are installed.
_OWNERS = {"--timeout": "timeout", "--profile": "profiling", "--retries": "pytest-retry"}


def _is_command(config: pytest.Config) -> bool:
    return not config.pluginmanager.has_plugin("skipping")


class _Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.host = config, ""
        self.courier: Courier | None = None
        self.cases: list[Case] | None = None  # that are left to run
        if hasattr(config, "workerinput"):  # from this run's own controller
            self.settings, self.cases, self._controllers = pickle.loads(config.workerinput["kernelproof"])
            self.host = config.workerinput["kernelproof_host"]
            for source in self.settings.operations:
                import_source(source)
            return
        self.settings = read_settings(config.option)
        if self._wants_suite():
            selection = self.settings.select()
            self.cases = interleaved(shard_of(selection, *self.settings.shard_numbers))
            if not config.option.collectonly:
                config.pluginmanager.register(recorder := Recorder(config, self.runner, selection, self.cases))
                self.cases = recorder.left

    def _wants_suite(self) -> bool:
        """If a target or this folder is named, or the project has a target and no particular tests are."""
        config = self.config
        if config.option.kernelproof_target or _is_command(config):
            return True
        if SUITE_FOLDER in (Path(each).resolve() for each in config.args):
            return True
        return bool(self.settings.target) and config.args_source is not pytest.Config.ArgsSource.ARGS

    @cached_property
    def packed(self) -> bytes:
        far = self.cases is not None and not all(re.match(r"(\d+\*)?popen", spec) for spec in self.config.option.tx)
        return pickle.dumps((self.settings, self.cases, self.runner.describe() if far else None))

    def run(self, case: Case) -> Result:
        if self.host and not self.courier:
            changed = self.runner.describe().differences(self._controllers, SAME_TARGET)
            require(not changed, f"{self.host} differs from this machine in {changed}")
            self.config.pluginmanager.register(courier := Courier(self.runner))
            self.courier = courier
        result = self.runner.run(case)
        if self.courier:
            self.courier.add(case, result := structs.replace(result, host=self.host))
        return result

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
        if not _is_command(self.config):
            return (CaseItem.from_parent(self, name=case.id, cases=[case]) for case in cases)
        size = max(1, min(BATCH, len(cases) // BATCH))
        return (Batch.from_parent(self, name=f"{at}", cases=cases[at : at + size]) for at in range(0, len(cases), size))


class CaseItem(pytest.Item):
    def __init__(self, *, cases: list[Case], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cases, self.results, self.stop = cases, list[Result](), tuple[Any, ...]()

    def runtest(self) -> None:
        try:
            own = self.config.stash[_SESSION]
            for case in self.cases:
                self.add(own.run(case))
                if own.runner.hopeless:
                    self.stop = pytest.ExitCode.TESTS_FAILED.value, own.runner.hopeless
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
        owner = _OWNERS.get(flag)
        names = [f"--case{flag[1:]}"] * bool(owner) + [flag] * (not owner or not pluginmanager.has_plugin(owner))
        group.addoption(*names, **definition)


def pytest_configure(config: pytest.Config) -> None:
    if getattr(config.option, "maxschedchunk", 0) is None:
        # xdist's usual thousands would all have to run before an early stop.
        config.option.maxschedchunk = 1 if _is_command(config) else BATCH


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Bad datasets and targets are found here, once, before any worker starts."""
    with _as_usage_error(), _never_collected():
        session.config.stash[_SESSION] = _Session(session.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """The suite has no file, so it joins here, ahead of whatever selects among the items."""
    if session.config.stash[_SESSION].cases is not None:
        items.extend(session.genitems(Suite.from_parent(session, name="validation", nodeid="validation")))
    return (yield)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Expanding the datasets takes seconds, so workers are handed the cases."""
    node.workerinput["kernelproof"] = node.config.stash[_SESSION].packed
    node.workerinput["kernelproof_host"] = host_of(node)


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
        rerun = item.config.stash[_SESSION].settings.command(result.id)
        report.outcome, report.longrepr = "failed", f"{result}\nrerun: {rerun}"
    elif result and result.status != "pass":
        report.outcome, report.longrepr = "skipped", ("validation", 0, f"{result.status}: {result.message}")
    return report


@pytest.fixture(scope="session")
def kernelproof_target(pytestconfig: pytest.Config) -> TargetClient:
    """The run's target, loaded."""
    try:
        return pytestconfig.stash[_SESSION].runner.target
    except BadInput as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(scope="session")
def validate(pytestconfig: pytest.Config, kernelproof_target: TargetClient) -> Callable[[Case], Result]:
    """Runs a case on the run's target. The test fails if the case does, and is skipped unless it passes."""

    def check(case: Case) -> Result:
        result = pytestconfig.stash[_SESSION].runner.run(case)
        if result.failed:
            pytest.fail(str(result), pytrace=False)
        if result.status != "pass":
            pytest.skip(f"{result.status}: {result.message}")
        return result

    return check
