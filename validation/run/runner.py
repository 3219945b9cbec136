"""One process's share of a run: its target, and whether going on is worth it."""

import ctypes
from collections.abc import Collection

from msgspec import structs
from threadpoolctl import threadpool_limits

from kernelproof.core.case import Case
from kernelproof.targets.process.host import Stopped
from kernelproof.validation.check.fixture import Fixture, obstacle
from kernelproof.validation.run.results import Description, Result, digest_of_ids, digests, environment, now
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.triage.waivers import Waivers

# A target that has finished no case is given up on once its deaths add up to 1. Cases come interleaved, so by then
# every operation has had its turn.
_DEATH_WEIGHTS = {"crash": 1 / 32, "timeout": 1 / 8}
_TRIM_THRESHOLD, _MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    """glibc would hand each large array back to the system, and fault its pages in again for the next case."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda *_: None)
    mallopt(_MMAP_MAX, 0)
    mallopt(_TRIM_THRESHOLD, 1 << 30)


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.settings, waivers, self.target = settings, settings.read_waivers(), settings.connect()
        self.waivers = Waivers(each for each in waivers if each.is_for(self.target.loaded.details))
        # The reference's BLAS threads would only spin on the cores that the target and other workers need.
        self._threads = threadpool_limits(1)
        keep_freed_memory()
        self._deaths: list[Result] | None = []

    def describe(
        self, selection: Collection[Case] | None = None, share: Collection[Case] = (), with_digests: bool = True
    ) -> Description:
        settings, source, loaded = self.settings, self.target.source, self.target.loaded
        files = {"files": loaded.files, "libraries": loaded.libraries}
        files |= {"datasets": [*map(str, settings.dataset_files())], "waivers": [*map(str, settings.waiver_files())]}
        described = Description(
            label=settings.label,
            target=source.name,
            options=source.options,
            details=loaded.details,
            declarations=loaded.declarations,
            mode="fuzz" if selection is None else settings.run_mode,
            seed=settings.seed,
            tolerance=settings.tolerance,
            cases=None if selection is None else len(share),
            shard=settings.shard_numbers,
            selection=digest_of_ids(case.id for case in selection or ()),
            command=settings.command(),
            started=now(),
            environment=environment(),
        )
        return structs.replace(described, **{key: digests(paths) for key, paths in files.items() if with_digests})

    def takes(self, case: Case) -> bool:
        support = self.target.support(case.op, case.dtype)
        if isinstance(support, Stopped):
            return support.status != "unsupported"
        return not obstacle(case, support, self.target.loaded.declarations)

    def fixture(self, case: Case) -> Fixture:
        return Fixture(case, self.target, self.settings.seed, self.settings.tolerance)

    def run(self, case: Case) -> Result:
        result = self.waivers.applied(case, self.fixture(case).run())
        if result.failed and any(self.fixture(case).run().status == "pass" for _ in range(self.settings.retries)):
            result = structs.replace(result, status="flaky")
        if self._deaths is not None and result.status not in ("unsupported", "waived", "flaky"):
            if result.status in _DEATH_WEIGHTS:
                self._deaths.append(result)
            elif result.elements:  # even a hopeless kernel can survive an empty tensor
                self._deaths = None
        return result

    @property
    def hopeless(self) -> str:
        """Why to stop, if the target dies on everything."""
        if not self._deaths or sum(_DEATH_WEIGHTS[each.status] for each in self._deaths) < 1:
            return ""
        return (
            f"stopped early: the target died on every case, {len(self._deaths)} in a row ({self._deaths[-1].message})"
        )

    def close(self) -> None:
        self.target.close()
        self._threads.restore_original_limits()
