"""What a run covers: its cases, their depth, and what it must have tested to be green."""

import gc
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from math import prod
from pathlib import Path

from kernelproof.core.case import Case
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import choose
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import BUNDLED
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.generation.domain import Refusal
from kernelproof.datasets.generation.plan import Plan, spaces_of
from kernelproof.datasets.profile import read_profile
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.process.client import TargetClient
from kernelproof.validation.check.refusals import Refusals
from kernelproof.validation.run.settings import Settings


@contextmanager
def _never_collected() -> Iterator[None]:
    """For cases, which last a whole run: the garbage collector would only walk them again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if collecting:
            gc.enable()


class Scope:
    """Without a `target`, every kernel is offered and takes every case."""

    @_never_collected()
    def __init__(self, settings: Settings, target: TargetClient | None = None) -> None:
        self.settings = settings
        self._ops = {choose("operation", op, OPERATIONS) for op in settings.ops}
        self._dtypes = {as_dtype(name).name for name in settings.dtypes}
        ops = self._ops or {*OPERATIONS}
        known = {Kernel(op, dtype) for op in ops for dtype in OPERATIONS[op].spec.dtypes}
        self._selected = {each for each in known if not self._dtypes or each.dtype in self._dtypes}
        self._offered = target.offers(ops) if target else known
        self.not_offered: set[Kernel] = set()  # for which there are bundled cases that do not run
        if settings.cases:
            self.plan = Plan(self._listed(settings.dataset_paths(), self._ops))
            self.depth = 1
        elif settings.profile:
            profile, folder = read_profile(settings.profile)
            self.plan = profile.plan(folder, self._selected)
            self.depth = profile.depth
        else:
            self.plan = self._plan(Refusals(target) if target else None)
            self.depth = settings.depth or self.plan.depth_for(settings.run_mode)
        self.is_pinned = bool(settings.depth or settings.profile or settings.shard)

    def _listed(self, files: Iterable[Path], ops: Collection[str]) -> list[Case]:
        settings = self.settings
        return select(settings.mode, ops=ops, dtypes=self._dtypes, ids=settings.cases, files=files)

    def _plan(self, refusal: Refusal | None) -> Plan:
        files = self.settings.dataset_paths()
        wanted = self._selected & self._offered
        ops = {each.op for each in wanted}
        bundled = [path for path in files if path in BUNDLED]
        listed = [case for case in self._listed(bundled if ops else [], ops) if (case.op, case.dtype) in wanted]
        ids = {case.id for case in listed}
        own = self._listed([path for path in files if path not in BUNDLED], self._ops)
        listed += [case for case in own if case.id not in ids]
        if bundled:
            self.not_offered = self._selected - wanted
        spaces = spaces_of(ops, files, guess=bool(bundled)) if self.settings.run_mode != "disabled" else []
        return Plan(listed, spaces, wanted, refusal)

    @cached_property
    def must_test(self) -> tuple[str, ...] | None:
        """The operations that are named or offered, and the dtypes that are named, unless they are left out."""
        settings = self.settings
        if settings.allow_untested:
            return None
        offered = {each.op for each in self._offered if not self._dtypes or each.dtype in self._dtypes}
        names = (self._ops or offered) | self._dtypes
        if settings.cases or settings.only_datasets or settings.profile or settings.run_mode == "disabled":
            kernels = {Kernel(case.op, case.dtype) for case in self.plan.listed if _could_show_something(case)}
            names &= {name for kernel in kernels | self.plan.generated_kernels for name in kernel}
        elif self._dtypes:
            names &= {each.op for each in self._selected | self._offered if each.dtype in self._dtypes} | self._dtypes
        return tuple(sorted(names))

    def cases(self) -> list[Case]:
        """All of them at once."""
        return self.plan.through(self.depth)


def _could_show_something(case: Case) -> bool:
    return not case.valid_twin and all(prod(each.shape) for each in case.inputs)
