"""A run's cases, a depth at a time. Depth 1 is the listed cases, and each further one doubles the generated work."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kernelproof.core.case import Case
from kernelproof.core.dtypes import FLOAT, QUANTIZED
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import SPACE, Entry
from kernelproof.datasets.cases.selection import entries_of, input_elements
from kernelproof.datasets.generation.domain import Refusal
from kernelproof.datasets.generation.reading import guessed_space, read_space
from kernelproof.datasets.generation.sequence import CaseSequence
from kernelproof.datasets.generation.space import FIXED_WORK, Space
from kernelproof.reference.operation import OPERATIONS

DEEPEST = 16
STEP = 10 * FIXED_WORK  # the work of depth 2, for a kernel of weight 1
WORK_PER_SECOND = 8_000_000  # of a modest core, with a quick target
PATIENCE = 4
WARM_UP = 2  # seconds that say nothing of a target's pace


class Allowance(NamedTuple):
    """What a mode is. Its work buys depth, so a run of few kernels goes deeper."""

    work: int
    least_depth: int = 1


ALLOWANCES = {"precommit": Allowance(160_000_000), "nightly": Allowance(1_300_000_000, least_depth=4)}


def _weight(dtype: str) -> float:
    """Most kernels are written for float32, and those for integers differ little from each other."""
    return 2 if dtype == "float32" else 1 if dtype in (*FLOAT, *QUANTIZED) else 0.25


def spaces_of(ops: Collection[str], files: Iterable[Path], guess: bool) -> list[Space]:
    """One for each file that states one. With `guess`, also for each operation that no file speaks of."""
    stated = defaultdict[tuple[str, str], list[Entry]](list)
    entries = entries_of(ops, files)
    for entry in entries:
        if entry.mode == SPACE:
            stated[entry.op, entry.section.place.rpartition(":")[0]].append(entry)
    unspoken = sorted({*ops} - {entry.op for entry in entries}) if guess else []
    return [*map(read_space, stated.values()), *(guessed_space(OPERATIONS[op]) for op in unspoken)]


class Plan:
    def __init__(
        self,
        listed: Sequence[Case],
        spaces: Iterable[Space] = (),
        wanted: Container[Kernel] = (),
        refusal: Refusal | None = None,
    ) -> None:
        """Cases are generated for the `wanted` kernels, where there is no `refusal`."""
        self.listed = listed
        self.depth = 0  # that has been given out
        self._refusal = refusal or (lambda case: "")
        self._seen = {case.id for case in listed}
        self._listed_work = sum(FIXED_WORK + 2 * input_elements(case) for case in listed)
        self._spaces = [
            (kernel, space)
            for space in spaces
            for dtype in space.schema.spec.dtypes
            if (kernel := Kernel(space.op, dtype)) in wanted
        ]
        # A kernel with no listed case must not go without at depth 1.
        self._listed_kernels = {Kernel(case.op, case.dtype) for case in listed}
        self._sequences: dict[int, CaseSequence] = {}

    @property
    def generated_kernels(self) -> set[Kernel]:
        return {kernel for kernel, _ in self._spaces}

    def _generated_work(self, kernel: Kernel, depth: int) -> int:
        steps = 2 ** (depth - 1) - (kernel in self._listed_kernels)
        return int(_weight(kernel.dtype) * STEP * steps)

    def work(self, depth: int) -> int:
        """Of all depths up to this one."""
        return self._listed_work + sum(self._generated_work(kernel, depth) for kernel, _ in self._spaces)

    def depth_for(self, mode: str) -> int:
        if not self._spaces or mode not in ALLOWANCES:
            return 1
        work, least = ALLOWANCES[mode]
        return max([least, *(depth for depth in range(1, DEEPEST + 1) if self.work(depth) <= work)])

    def is_too_slow(self, seconds: float, goal: int) -> bool:
        """Whether the next depth would end long after `goal` should have, if those so far took `seconds`."""
        allowed = PATIENCE * max(self.work(goal), ALLOWANCES["precommit"].work) / WORK_PER_SECOND
        return (seconds - WARM_UP) * self.work(self.depth + 1) > allowed * self.work(self.depth)

    def deepen(self) -> list[Case]:
        """The cases that the next depth adds."""
        self.depth += 1
        added = list(self.listed) if self.depth == 1 else []
        for position, (kernel, space) in enumerate(self._spaces):
            work = self._generated_work(kernel, self.depth)
            own = space.of_dtype(kernel.dtype) if work and position not in self._sequences else None
            if own:
                self._sequences[position] = CaseSequence(own, "/".join(kernel), self._refusal, self._seen)
            if position in self._sequences:
                added += self._sequences[position].up_to(work)
        return added

    def through(self, depth: int) -> list[Case]:
        return [case for _ in range(self.depth, depth) for case in self.deepen()]

    def refused(self) -> list[Case]:
        """A case for each reason that a kernel has given, unless it has been given out already."""
        examples = [case for each in self._sequences.values() for case in each.domain.examples.values()]
        new = {case.id: case for case in examples if case.id not in self._seen}
        self._seen.update(new)
        return list(new.values())

    def domains(self) -> Iterator[tuple[Kernel, str]]:
        for position, sequence in self._sequences.items():
            if findings := "; ".join(sequence.domain.findings()):
                yield self._spaces[position][0], findings
