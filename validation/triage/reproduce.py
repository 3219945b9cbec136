"""From the failures of a run to a shrunk bundle for each cause."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.run.results import Result
from kernelproof.validation.run.runner import Runner
from kernelproof.validation.triage.bundle import write_bundle
from kernelproof.validation.triage.shrink import shrink

SHRINK_SECONDS = 15  # for all causes together
ATTEMPTS = 3  # at seeing a failure again in a fresh process


class Bundled(NamedTuple):
    case: Case | None  # the smallest; None if there is no bundle
    remarks: list[str]


class _Hunt:
    """Runs cases, and keeps the last that failed the same check as the first to fail."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.last: tuple[Fixture, Result] | None = None

    def fails(self, case: Case, afresh: bool = False) -> bool:
        check = self.last[1].check if self.last else ""
        if afresh or check == "state":
            self._runner.target.restart()
        result = (fixture := self._runner.fixture(case)).run()
        if alike := result.failed and check in ("", result.check):
            self.last = fixture, result
        return alike


def _bundle(runner: Runner, case: Case, found: Result, folder: Path, seconds: float) -> Bundled:
    hunt, deadline = _Hunt(runner), monotonic() + seconds
    # With every follow-up call, a failure that came from an earlier case may well show within this one.
    case, note = structs.replace(case, quick=False), ""
    if case.repeat_past:
        note = "not shrunk; repro.py makes only the small call, and `kernelproof replay` the large one too"
    elif found.status == "timeout" and runner.settings.timeout > seconds / 2:
        note = "not shrunk: each attempt would wait for the timeout"
    elif any(hunt.fails(case, afresh=True) for _ in range(ATTEMPTS)):
        whole = hunt.last
        if (smallest := shrink(case, hunt.fails, deadline)).id != case.id and not hunt.fails(smallest, afresh=True):
            hunt.last = whole
    else:
        note = "it does not fail alone in a fresh process: it needs an earlier call, or chance"
    fixture, result = hunt.last or (runner.fixture(case).rehearsed(), found)
    from_files = any(slot.data for slot in fixture.case.inputs)
    write_bundle(folder, fixture, result, found.id, note, runner.settings.operations, keep_arrays=from_files)
    return Bundled(fixture.case, [note] * bool(note) + [f"shrunk: {result.id}"] * (result.id != found.id))


def write_bundles(runner: Runner, failures: Mapping[Path, tuple[Case, Result]]) -> Sequence[Bundled]:
    """One in each folder."""
    deadline, bundled = monotonic() + SHRINK_SECONDS, list[Bundled]()
    for folder, (case, found) in failures.items():
        try:
            seconds = (deadline - monotonic()) / (len(failures) - len(bundled))
            bundled.append(_bundle(runner, case, found, folder, seconds))
        except (OSError, BadInput) as error:  # the verdicts stand without it
            bundled.append(Bundled(None, [f"no bundle: {error}"]))
    return bundled
