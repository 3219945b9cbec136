"""From a case that reached something new, to the cases that turn its comparisons the other way.

Each number of the case is moved a little, to see which comparisons follow it, and is then solved for. Where a library
only names its path, the sizes at which that name changes are found by bisection.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from math import ceil, floor, inf
from typing import NamedTuple

from kernelproof.datasets.generation.variant import Knob, Variant
from kernelproof.targets.watching.trace import PATH, Trace
from kernelproof.validation.fuzzing.corpus import Corpus, Find, side

FINDS_PER_COMPARISON = 3  # from which a side that has never been seen is sought
SECANT_STEPS = 4
ALIGNED_STEP = 192  # which keeps a remainder by 3, and by any power of two up to 64
LEAPS = 8, 64, 512  # factors, for a library whose comparisons cannot be seen
# A task waits for others, unless they cost this many times more.
AT_ONCE, SOON, LATER = 1, 4, 64


class Attempt(NamedTuple):
    variant: Variant
    must_judge: bool = False  # even if it reaches nothing new


Attempts = Generator[Attempt, Trace | None, None]  # each is answered with its trace


class _Gap(NamedTuple):
    comparison: str
    end: int  # 0 for its least value in a call, and 1 for its most

    def within(self, trace: Trace | None) -> float | None:
        return trace.gaps[self.comparison][self.end] if trace and self.comparison in trace.gaps else None


@dataclass
class _Task:
    attempts: Attempts
    patience: Callable[[], float]
    slowness: float  # of the watched target, in seconds for a unit of work
    next: Attempt


def _names(trace: Trace | None) -> frozenset[str]:
    return frozenset(place for place in trace.hits if place.startswith(PATH)) if trace else frozenset()


class Steering:
    """`cost` gives the seconds that exploring a variant takes, but for the probes. `moduli` may divide a size."""

    def __init__(self, corpus: Corpus, cost: Callable[[Variant], float], moduli: Callable[[], Sequence[int]]) -> None:
        self._corpus = corpus
        self._cost = cost
        self._moduli = moduli
        self._waiting: list[tuple[float, int, _Task]] = []  # a heap
        self._arrivals = count()
        self._finds = Counter[str]()  # by comparison
        self._attempts = Counter[tuple[str, int]]()  # by comparison and side
        self._borders: set[frozenset[frozenset[str]]] = set()

    def follow(self, find: Find) -> None:
        gaps = [_Gap(name, end) for name, ends in find.trace.gaps.items() for end in range(len({*ends}))]
        open_gaps = [
            gap
            for gap in gaps
            if not self._corpus.sides[gap.comparison] >= {-1, 0, 1}
            and self._finds[gap.comparison] < FINDS_PER_COMPARISON
        ]
        self._finds.update({gap.comparison for gap in open_gaps})
        patience = AT_ONCE if open_gaps or _names(find.trace) else LATER
        seen: set[str] = set()
        for knob in find.variant.knobs:
            self._add(find, self._nudges(find, knob, gaps, open_gaps, seen), lambda: patience)

    def next_cost(self) -> float:
        """In seconds; infinite if nothing is left to try."""
        while self._waiting:
            due, _, task = self._waiting[0]
            if self._due(task) <= due:
                return self._seconds(task)
            heapq.heappop(self._waiting)
            self._queue(task)
        return inf

    def take_turn(self, explore: Callable[[Attempt], Trace | None]) -> None:
        task = heapq.heappop(self._waiting)[2]
        trace = explore(task.next)
        try:
            task.next = task.attempts.send(trace)
        except StopIteration:
            return
        self._queue(task)

    def _add(self, find: Find, attempts: Attempts, patience: Callable[[], float]) -> None:
        if first := next(attempts, None):
            self._queue(_Task(attempts, patience, find.trace.seconds / find.variant.work, first))

    def _seconds(self, task: _Task) -> float:
        return self._cost(task.next.variant) + task.slowness * task.next.variant.work

    def _due(self, task: _Task) -> float:
        return self._seconds(task) * task.patience()

    def _queue(self, task: _Task) -> None:
        if (due := self._due(task)) < inf:
            heapq.heappush(self._waiting, (due, next(self._arrivals), task))

    def _nudges(self, find: Find, knob: Knob, gaps: list[_Gap], open_gaps: list[_Gap], seen: set[str]) -> Attempts:
        """A step of 1 shows a slope. Larger ones get past a division, and keep a size a multiple of something."""
        lost = {*open_gaps}  # that no step has kept in reach
        solved: set[tuple[_Gap, int]] = set()
        for step in self._steps(find, knob, lost):
            moved = find.variant.turned(knob, knob.value + step)
            if moved and moved.case.id in seen:  # another knob is the same one
                return
            if not moved:
                if step == 1 and not knob.size and knob.value < 2:
                    return
                continue
            seen.add(moved.case.id)
            trace = yield Attempt(moved)
            if _names(trace) and _names(trace) != _names(find.trace):
                self._add(find, self._bisection(find, knob, knob.value + step, _names(trace)), lambda: SOON)
            for gap in gaps:
                if (after := gap.within(trace)) is None:
                    continue
                lost.discard(gap)
                if after != gap.within(find.trace):
                    self._aim(find, knob, gap, (knob.value + step, after), gap in open_gaps, solved)

    def _steps(self, find: Find, knob: Knob, lost: set[_Gap]) -> Iterator[int]:
        yield from dict.fromkeys((1, max(knob.value, 1), ALIGNED_STEP))
        if _names(find.trace):
            yield from (max(knob.value, 1) * (leap - 1) for leap in LEAPS)
        yield from (modulus for modulus in self._moduli() if lost and knob.value > 2)

    def _aim(
        self, find: Find, knob: Knob, gap: _Gap, moved: tuple[int, float], is_open: bool, solved: set[tuple[_Gap, int]]
    ) -> None:
        """A side that other cases have been on is worth a try too: here it may meet a second condition."""
        before = gap.within(find.trace) or 0
        for goal in (-1, 0, 1):
            is_unseen = is_open and goal not in self._corpus.sides[gap.comparison]
            if is_unseen or (goal * before <= 0 and goal != before and (gap, goal) not in solved):
                solved.add((gap, goal))
                patience = partial(self._patience, gap.comparison, goal, is_unseen)
                self._add(find, self._secant(find, knob, gap, goal, moved), patience)

    def _patience(self, comparison: str, goal: int, was_unseen: bool) -> float:
        sides = self._corpus.sides[comparison]
        tries = 1 + self._attempts[comparison, goal]
        if not was_unseen:
            return LATER * tries
        if goal in sides:
            return inf
        has_crossed = 2 * goal in sides if goal else min(sides) < 0 < max(sides)
        return tries * (SOON if has_crossed else AT_ONCE)

    def _secant(self, find: Find, knob: Knob, gap: _Gap, goal: int, moved: tuple[int, float]) -> Attempts:
        value, now = knob.value, gap.within(find.trace) or 0
        stride = moved[0] - value if goal else 1
        for _ in range(SECANT_STEPS):
            if not (slope := (moved[1] - now) / (moved[0] - value)):
                return
            strides = (goal - now) / slope / stride
            rounded = round if goal == 0 else ceil if goal * slope > 0 else floor
            if (aimed := value + stride * rounded(strides)) == value:
                return
            if aimed <= 0 < knob.value and goal == 0 and slope == 1:
                yield from self._next_multiple(find, knob, gap, aimed)
            if not (variant := find.variant.turned(knob, aimed)) or variant.is_empty:
                return
            after = gap.within((yield Attempt(variant)))
            self._attempts[gap.comparison, goal] += 1
            if after is None or side(after) == goal:
                return
            moved, value, now = (value, now), aimed, after

    def _next_multiple(self, find: Find, knob: Knob, gap: _Gap, root: int) -> Attempts:
        """The gap may be a remainder, which is 0 again further up."""
        for modulus in self._moduli() if 0 not in self._corpus.sides[gap.comparison] else ():
            if (value := root % modulus or modulus) > knob.value and (variant := find.variant.turned(knob, value)):
                after = gap.within((yield Attempt(variant)))
                if after == 0:
                    return

    def _bisection(self, find: Find, knob: Knob, high: int, names: frozenset[str]) -> Attempts:
        """Ends by judging the case on each side of the border."""
        low, own = knob.value, _names(find.trace)
        if (border := frozenset((own, names))) in self._borders:
            return
        self._borders.add(border)
        while high - low > 1 and (middle := find.variant.turned(knob, value := (low + high) // 2)):
            low, high = (value, high) if _names((yield Attempt(middle))) == own else (low, value)
        for value in (low, high):
            if variant := find.variant.turned(knob, value):
                yield Attempt(variant, must_judge=True)
