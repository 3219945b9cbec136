"""From a failure to a bundle of the smallest case that fails in the same way."""

from pathlib import Path
from time import monotonic
from typing import NamedTuple

from kernelproof.core.case import Case
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.check.result import Result
from kernelproof.validation.triage.bundle import write_bundle
from kernelproof.validation.triage.shrink import shrink

ATTEMPTS = 3  # at seeing a failure again in a fresh process


class Reproduced(NamedTuple):
    case: Case | None  # the smallest; None if no bundle was made here
    remarks: list[str]


def _is_passable(fixture: Fixture) -> bool:
    """A bundle is replayed to confirm a fix, which an inconclusive case could not."""
    return not (fixture.trials and fixture.trials[0].judge.is_inconclusive)


class _Hunt:
    """Runs cases, and keeps the last that failed the same check as the first to fail."""

    def __init__(self, fixture: Fixture) -> None:
        self._fixture = fixture
        self.last: tuple[Fixture, Result] | None = None

    def fails(self, case: Case, afresh: bool = False) -> bool:
        """With every follow-up call, a failure that came from an earlier case may well show within this one."""
        check = self.last[1].check if self.last else ""
        if afresh or check == "state":
            self._fixture.target.restart()
        fixture = self._fixture.on(case)
        result = fixture.run()
        alike = result.failed and check in ("", result.check)
        # One that is wrong only on a later call's data would suggest hidden state.
        if alike and self.last and len(self.last[0].trials) == 1:
            alike = len(fixture.trials) == 1
        if alike and self.last and _is_passable(self.last[0]):
            alike = _is_passable(fixture)
        if alike:
            self.last = fixture, result
        return alike


def smallest(fixture: Fixture, found: Result, seconds: float) -> tuple[Fixture, Result, str]:
    """`fixture` has the case that gave `found`, and has not run. A note says why it was not shrunk."""
    case = fixture.case
    hunt = _Hunt(fixture)
    deadline = monotonic() + seconds
    note = ""
    if case.repeat_past:
        note = "not shrunk; repro.py makes only the small call, and `kernelproof replay` the large one too"
    elif found.status == "timeout" and fixture.target.timeout > seconds / 2:
        note = "not shrunk: each attempt would wait for the timeout"
    elif any(hunt.fails(case, afresh=True) for _ in range(ATTEMPTS)):
        whole = hunt.last
        shrunk = shrink(case, hunt.fails, deadline)
        if shrunk.id != case.id and not hunt.fails(shrunk, afresh=True):
            hunt.last = whole
        if found.check == "threads":
            note = "repro.py has only one thread; `kernelproof replay` has several"
    else:
        note = "it does not fail alone in a fresh process: it needs an earlier call, or chance"
    return *(hunt.last or (fixture.rehearsed(), found)), note


def reproduce(fixture: Fixture, found: Result, folder: Path, seconds: float, sources: list[str]) -> Reproduced:
    """`sources` define the user's own operations."""
    fixture, result, note = smallest(fixture, found, seconds)
    from_files = any(each.data for each in fixture.case.inputs)
    write_bundle(folder, fixture, result, found.id, note, sources, keep_arrays=from_files)
    shrunk = f"shrunk: {result.id}" if result.id != found.id else ""
    return Reproduced(fixture.case, [remark for remark in (note, shrunk) if remark])
