"""A run's cases, a depth at a time. Each doubles the generated work, and the first has the listed cases too."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kernelproof.core.case import Case
from kernelproof.core.dtypes import FLOAT, QUANTIZED
from kernelproof.core.spec import Kernel
from kernelproof.datasets.cases.loader import BUNDLED, SPACE, Entry
from kernelproof.datasets.cases.selection import entries_of, input_elements, interleaved, select, taking_turns
from kernelproof.datasets.generation.domain import Refusal
from kernelproof.datasets.generation.reading import guessed_space, read_space
from kernelproof.datasets.generation.sequence import CaseSequence
from kernelproof.datasets.generation.space import FIXED_WORK, Space
from kernelproof.reference.operation import OPERATIONS

DEEPEST = 16
FIRST_WORK = 24 * FIXED_WORK  # of depth 1, for a kernel of weight 1
WORK_PER_SECOND = 8_000_000  # of a modest core, with a quick target
PATIENCE = 4
WARM_UP = 2  # seconds that say nothing of a target's pace


class Allowance(NamedTuple):
    """What a mode is. Its work buys depth, so a run of few kernels goes deeper."""

    work: int
    least_depth: int = 1


ALLOWANCES = {"precommit": Allowance(160_000_000), "nightly": Allowance(1_300_000_000, least_depth=5)}


def weight(kernel: Kernel) -> float:
    """Most kernels are written for float32, and those for integers differ little from each other."""
    dtypes = OPERATIONS[kernel.op].spec.dtypes
    if kernel.dtype == ("float32" if "float32" in dtypes else dtypes[0]):
        return 2
    return 1 if kernel.dtype in (*FLOAT, *QUANTIZED) else 0.25


def _generated_work(kernel: Kernel, depth: int) -> int:
    return int(weight(kernel) * FIRST_WORK) << (depth - 1)


def rough_work(case: Case) -> int:
    """Without a space to say more."""
    return FIXED_WORK + 2 * input_elements(case)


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
        self.depth = 0  # that has been begun
        self.work_given = 0
        self.refusal = refusal or (lambda case: "")
        self._seen = {case.id for case in listed}
        self._listed_work = sum(map(rough_work, listed))
        self.spaces = [
            (kernel, space)
            for space in spaces
            for dtype in space.schema.spec.dtypes
            if (kernel := Kernel(space.op, dtype)) in wanted
        ]
        self.spaces.sort(key=lambda each: -weight(each[0]))  # so that every operation has a turn soon
        self._sequences: dict[int, CaseSequence] = {}

    @property
    def generated_kernels(self) -> set[Kernel]:
        return {kernel for kernel, _ in self.spaces}

    def work(self, depth: int) -> int:
        """Of all depths up to this one."""
        return self._listed_work + sum(_generated_work(kernel, depth) for kernel, _ in self.spaces)

    def depth_for(self, mode: str) -> int:
        if not self.spaces or mode not in ALLOWANCES:
            return 1
        work, least = ALLOWANCES[mode]
        return max([least, *(depth for depth in range(1, DEEPEST + 1) if self.work(depth) <= work)])

    def is_too_slow(self, seconds: float, goal: int) -> bool:
        """Whether the next depth would end long after `goal` should have, if those so far took `seconds`."""
        allowed = PATIENCE * max(self.work(goal), ALLOWANCES["precommit"].work) / WORK_PER_SECOND
        return (seconds - WARM_UP) * self.work(self.depth + 1) > allowed * self.work(self.depth)

    def deepen(self) -> Iterator[Case]:
        """The cases that the next depth adds, with the kernels in turn. Each is made only when it is asked for."""
        self.depth += 1
        generated = taking_turns(map(self._generated, range(len(self.spaces))))
        return chain(generated, self._listed() if self.depth == 1 else ())

    def _listed(self) -> Iterator[Case]:
        for case in interleaved(self.listed):
            self.work_given += rough_work(case)
            yield case

    def _generated(self, position: int) -> Iterator[Case]:
        kernel, space = self.spaces[position]
        if self.depth == 1 and (own := space.of_dtype(kernel.dtype)):
            self._sequences[position] = CaseSequence(own, "/".join(kernel), self.refusal, self._seen)
        if sequence := self._sequences.get(position):
            for costed in sequence.up_to(_generated_work(kernel, self.depth)):
                self.work_given += costed.work
                yield costed.case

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
                yield self.spaces[position][0], findings


def first_cases(ops: Collection[str], dtypes: Collection[str] = (), files: Sequence[Path] = BUNDLED) -> list[Case]:
    """Precommit's depth 1, for kernels that take everything."""
    kernels = {Kernel(op, dtype) for op in ops for dtype in dtypes or OPERATIONS[op].spec.dtypes}
    spaces = spaces_of(ops, files, guess=BUNDLED[0] in files)
    return Plan(select(ops=ops, dtypes=dtypes, files=files), spaces, kernels).through(1)
