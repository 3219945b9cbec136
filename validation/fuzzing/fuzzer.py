"""Searching each of a plan's kernels in turn, until the time is up."""

import heapq
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from time import monotonic

from kernelproof.core.case import Case
from kernelproof.core.files import to_yaml
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import is_bundled
from kernelproof.datasets.cases.selection import taking_turns
from kernelproof.datasets.generation.plan import Plan, weight
from kernelproof.datasets.generation.sequence import CaseSequence
from kernelproof.datasets.generation.space import Space
from kernelproof.datasets.generation.variant import Variant
from kernelproof.validation.check.result import Result
from kernelproof.validation.check.watch import Watch
from kernelproof.validation.fuzzing.search import Search


class Fuzzer:
    """Without a `watch`, it has no guidance."""

    def __init__(
        self, plan: Plan, takes: Callable[[Case], bool], judge: Callable[[Case], Result], watch: Watch | None, seed: int
    ) -> None:
        self._plan = plan
        self._watch = watch
        self._seed = seed
        sources = defaultdict[Kernel, list[Iterable[Variant]]](list)
        for kernel, space in plan.spaces:
            sources[kernel].append(self._generated(kernel, space))
        listed = defaultdict(list)
        for case in plan.listed:
            kernel = Kernel(case.op, case.dtype)
            if not (case.valid_twin or case.repeat_past or (is_bundled(case) and kernel in sources)):
                listed[kernel].append(case)
        for kernel, cases in listed.items():
            sources[kernel].append(map(Variant.of, cases))

        def is_taken(case: Case) -> bool:
            return takes(case) and not plan.refusal(case)

        self._searches = {
            kernel: Search(taking_turns(own), is_taken, judge, watch, f"{seed}/{'/'.join(kernel)}")
            for kernel, own in sources.items()
        }

    def _generated(self, kernel: Kernel, space: Space) -> Iterator[Variant]:
        """As for a run, but with other choices."""
        if own := space.of_dtype(kernel.dtype):
            sequence = CaseSequence(own, f"fuzz {self._seed}/{'/'.join(kernel)}", self._plan.refusal, set())
            yield from (Variant(own, costed) for costed in sequence.up_to(sys.maxsize))

    def results(self, seconds: float) -> Iterator[tuple[Case, Result]]:
        """At least one, if there is any."""
        deadline = monotonic() + seconds
        waiting = [(0.0, position, kernel) for position, kernel in enumerate(self._searches)]
        has_judged = False
        while waiting and not (has_judged and monotonic() > deadline):
            _, position, kernel = heapq.heappop(waiting)
            search = self._searches[kernel]
            results = search.take_turn()
            has_judged |= bool(results)
            yield from results
            if not search.is_exhausted:
                heapq.heappush(waiting, (search.seconds / weight(kernel), position, kernel))

    @property
    def guidance(self) -> str:
        """In words."""
        client = self._watch and self._watch.client
        if client and client.signals:
            return f"guided by {' and '.join(sorted(client.signals))}"
        return "blind: no source or log shows which paths the target takes" if self._watch else "blind, as asked"

    def covering_cases(self) -> list[Case]:
        return [case for search in self._searches.values() for case in search.corpus.covering_cases()]


def as_dataset(cases: Iterable[Case]) -> str:
    document: dict[str, dict[str, list[object]]] = {}
    for case in {case.id: case for case in cases}.values():
        document.setdefault(case.op, {"precommit": []})["precommit"].append(case.row)
    return to_yaml(document)
