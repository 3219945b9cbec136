"""One process's target, with the settings and waivers that its cases are judged under."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import structs
from threadpoolctl import threadpool_limits

from kernelproof.core import linux
from kernelproof.core.case import Case
from kernelproof.core.errors import require
from kernelproof.core.provenance import digests, environment, now
from kernelproof.datasets.cases.loader import is_bundled
from kernelproof.reference.operation import users_slips
from kernelproof.validation.check.fixture import Fixture, FollowUps
from kernelproof.validation.check.refusals import Refusals
from kernelproof.validation.check.result import Result
from kernelproof.validation.check.watch import Watch
from kernelproof.validation.run.identity import Observer
from kernelproof.validation.run.results import SAME_TARGET, Description
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.triage.reproduce import Reproduced, reproduce
from kernelproof.validation.triage.waivers import Waivers


class Checker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        waivers = settings.read_waivers()
        self.target = settings.connect()
        self.waivers = Waivers(waivers, self.target.loaded.details, self.target.source.known_bugs)
        self.refusals = Refusals(self.target)
        process = "the harness's own" if settings.in_process else ""
        self.observer = Observer(self.target, {"sanitizer": settings.sanitizer, "process": process})
        self._is_precommit = settings.is_precommit
        # The reference's BLAS threads would only spin on the cores that the target and other workers need.
        self._threads = threadpool_limits(1)
        linux.keep_freed_memory()

    def describe(self, with_digests: bool = True) -> Description:
        settings = self.settings
        loaded = self.target.loaded
        described = Description(
            label=settings.label,
            target=self.target.source.name,
            options=self.target.source.options,
            details=loaded.details,
            declarations=loaded.declarations,
            kernel_declarations=loaded.kernel_declarations,
            mode=settings.run_mode,
            seed=settings.seed,
            tolerance=settings.tolerance,
            coverage=settings.coverage,
            shard=settings.shard_numbers,
            command=settings.command(),
            started=now(),
            environment=environment(),
        )
        if not with_digests:
            return described
        return structs.replace(
            described,
            **self.observer.groups,
            datasets=digests(settings.dataset_files()),
            waivers=digests(settings.waiver_files()),
        )

    def require_same_as(self, controllers: Description, host: str) -> None:
        changed = self.describe().differences(controllers, SAME_TARGET)
        require(not changed, f"{host} differs from this machine in {changed}")

    @cached_property
    def watch(self) -> Watch:
        return Watch(self.settings.connect_watched, self.settings.seed)

    def takes(self, case: Case) -> bool:
        return not self.refusals.stated(case)

    def fixture(self, case: Case) -> Fixture:
        return Fixture(case, self.target, self.settings.seed, self.settings.tolerance)

    @users_slips()
    def run(self, case: Case, follow_ups: FollowUps | None = None) -> Result:
        # The bundled precommit cases are so many that each needs only some of the follow-up calls.
        follow_ups = follow_ups or ("sampled" if self._is_precommit and is_bundled(case) else "all")
        fixture = self.fixture(case)
        result = self.waivers.applied(case, fixture.run(follow_ups=follow_ups))
        has_returned = fixture.trials and result.status not in ("crash", "timeout")
        if self.settings.coverage and result.is_conclusive and has_returned:
            result = structs.replace(result, coverage=self.watch.retrace(fixture))
        retries = (self.fixture(case).run(follow_ups=follow_ups) for _ in range(self.settings.retries))
        if result.failed and any(retry.status == "pass" for retry in retries):
            result = structs.replace(result, status="flaky")
        if self.settings.out and (news := self.observer.report()):
            result = structs.replace(result, identity=news)
        return result

    def results(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Result]]:
        return ((case, self.run(case)) for case in cases)

    def reproduce(self, case: Case, found: Result, folder: Path, seconds: float) -> Reproduced:
        return reproduce(self.fixture(case), found, folder, seconds, self.settings.operations)

    def close(self) -> None:
        self.target.close()
        if "watch" in vars(self):
            self.watch.close()
        self._threads.restore_original_limits()
