"""What the cases of one kernel have reached so far."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kernelproof.core.case import Case
from kernelproof.datasets.generation.variant import Variant
from kernelproof.targets.watching.trace import PATH, Trace
from kernelproof.validation.check.result import Result

MANY = 3  # turns of a loop: once, twice and more are three paths
FAILED, PASSED, WEAK = range(3)  # a case that has caught a fault on a path is the best test of it

Path = tuple[str, int]  # a place, and how often it was reached


class Find(NamedTuple):
    variant: Variant
    trace: Trace


class _Witness(NamedTuple):
    """A judged case that takes some paths."""

    strength: int
    work: int
    case: Case
    paths: frozenset[Path]


def side(gap: float) -> int:
    """Of a comparison: 0 for equal, 1 or -1 for just beside that, and 2 or -2 for further."""
    return (gap > 0) + (gap > 1) - (gap < 0) - (gap < -1)


def _paths(trace: Trace) -> Iterator[Path]:
    return ((place, min(count, MANY)) for place, count in trace.hits.items())


class Corpus:
    def __init__(self) -> None:
        self.sides = defaultdict[str, set[int]](set)  # that each comparison has been on
        self.loops: set[str] = set()  # comparisons that have come to 0 from one side within a call
        self.cheapest: dict[str, Variant] = {}  # that reaches each place
        self.tries = Counter[str]()  # at each place: cases judged there, and attempts to make more
        self._paths: set[tuple[str, int, bool]] = set()
        self._witnesses: dict[Path, _Witness] = {}

    @property
    def named(self) -> list[str]:
        """The paths that a library has named."""
        return [place for place in self.cheapest if place.startswith(PATH)]

    def is_new(self, find: Find) -> bool:
        """Takes note of it. An empty tensor gets past most comparisons, and so does not count for them."""
        variant, trace = find
        paths = {(*path, variant.is_empty) for path in _paths(trace)} - self._paths
        self._paths |= paths
        if variant.is_empty:
            return bool(paths)
        for place in trace.hits:
            if place not in self.cheapest or variant.work < self.cheapest[place].work:
                self.cheapest[place] = variant
        is_new = bool(paths)
        for name, (least, most) in trace.gaps.items():
            if least <= 0 <= most and least < most:
                self.loops.add(name)
            elif name not in self.loops and not (sides := {side(least), side(most)}) <= self.sides[name]:
                self.sides[name] |= sides
                is_new = True
        return is_new

    def note_verdict(self, find: Find, result: Result) -> None:
        variant, trace = find
        self.tries.update(trace.hits.keys())
        if result.is_conclusive:
            strength = FAILED if result.failed else PASSED if result.shows_something else WEAK
            witness = _Witness(strength, variant.work, variant.case, frozenset(_paths(trace)))
            for path in witness.paths:
                if path not in self._witnesses or witness[:2] < self._witnesses[path][:2]:
                    self._witnesses[path] = witness

    def covering_cases(self) -> Iterator[Case]:
        """A few that reach every path. The costliest that is needed comes first, since it reaches much else."""
        covered: set[Path] = set()
        for path, witness in sorted(
            self._witnesses.items(), key=lambda item: (item[1].strength, -item[1].work, item[0])
        ):
            if path not in covered:
                covered |= witness.paths
                yield witness.case
