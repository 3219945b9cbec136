"""One shard's way through a scope, a depth at a time."""

import heapq
from collections.abc import Iterator
from time import monotonic
from typing import Any

from kernelproof.core.case import Case
from kernelproof.core.provenance import digest_of_ids
from kernelproof.datasets.generation.plan import rough_work
from kernelproof.validation.run.scope import Scope


class Walk:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.depths: dict[str, int] = {}  # of this shard's cases so far
        self.was_too_slow = False
        self._shard, self._shards = scope.settings.shard_numbers
        self._loads: list[tuple[int, int]] = []  # a heap of each shard's work, with its number
        self._selection: list[str] = []  # of all shards
        self._whole_depth = 0
        self._work = max(scope.plan.work(scope.depth), 1)

    def __iter__(self) -> Iterator[Iterator[Case]]:
        """The cases of each depth that is left. They must all be taken before the next depth is."""
        scope, start = self.scope, monotonic()
        while scope.plan.depth < scope.depth:
            if scope.plan.depth and not scope.is_pinned and scope.plan.is_too_slow(monotonic() - start, scope.depth):
                self.was_too_slow = True
                return
            yield self._own(scope.plan.deepen())

    def through(self, depth: int) -> list[Case]:
        """At once, whatever the clock says."""
        plan = self.scope.plan
        return [case for _ in range(plan.depth, min(depth, self.scope.depth)) for case in self._own(plan.deepen())]

    def _own(self, cases: Iterator[Case]) -> Iterator[Case]:
        yield from filter(self._deal, cases)
        if not self.scope.settings.profile:  # so that the results say what a kernel does not take
            yield from filter(self._deal, self.scope.plan.refused())
        self._whole_depth = self.scope.plan.depth

    def _deal(self, case: Case) -> bool:
        """To the shard with the least work so far. Returns whether that is this one."""
        load, shard = heapq.heappop(self._loads) if len(self._loads) == self._shards else (0, len(self._loads) + 1)
        heapq.heappush(self._loads, (load + rough_work(case), shard))
        self._selection.append(case.id)
        if shard == self._shard:
            self.depths[case.id] = self.scope.plan.depth
        return shard == self._shard

    @property
    def has_ended(self) -> bool:
        return self.was_too_slow or self._whole_depth == self.scope.depth

    @property
    def progress(self) -> float:
        return self.scope.plan.work_given / self._work

    def reached(self) -> dict[str, Any]:
        """Fields of the run's description. The cases of a depth are known only once it has been generated."""
        depth = self.scope.plan.depth
        if self._whole_depth < depth or not depth:
            return {"depth": max(depth, 1), "cases": None, "selection": ""}
        return {"depth": depth, "cases": len(self.depths), "selection": digest_of_ids(self._selection)}
