"""From a case that reached something new, to the cases that turn its comparisons the other way.

Each number of the case is moved a little, to see which comparisons follow it, and is then solved for. Where a library
only names its path, the sizes at which that name changes are found by bisection.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil, floor, inf
from typing import NamedTuple

from kernelproof.datasets.generation.variant import Knob
from kernelproof.targets.watching.trace import PATH, Trace
from kernelproof.validation.fuzzing.agenda import Agenda, Attempt, Attempts
from kernelproof.validation.fuzzing.corpus import Corpus, Find, side

LEADS = 6  # finds from which a comparison's unseen sides are sought
SECANT_STEPS = 4
ALIGNED_STEP = 192  # which keeps a remainder by 3, and by any power of two up to 64
LEAPS = 8, 64, 512  # factors, for a library whose comparisons cannot be seen
AIMED = 1 / 32  # the patience of a case that has been solved for, beside one that only looks for a slope
BESIDE = 8  # the patience of a task that only seeks the exact edge of a known path


class _Gap(NamedTuple):
    comparison: str
    end: int  # 0 for its least value in a call, and 1 for its most

    def within(self, trace: Trace | None) -> float | None:
        return trace.gaps[self.comparison][self.end] if trace and self.comparison in trace.gaps else None


@dataclass
class _Lead:
    """A find that is being followed."""

    find: Find
    gaps: dict[_Gap, float]
    open: dict[str, int]  # comparisons with a side that no case has been on, and how many leads each has had
    nudged: set[str] = field(default_factory=set)  # the ids of cases
    aimed: set[tuple[_Gap, int, Knob]] = field(default_factory=set)


def _names(trace: Trace | None) -> frozenset[str]:
    return frozenset(place for place in trace.hits if place.startswith(PATH)) if trace else frozenset()


class Steering:
    """`moduli` gives numbers that the kernel may divide a size by."""

    def __init__(self, corpus: Corpus, moduli: Callable[[], Sequence[int]]) -> None:
        self.unseen = Agenda()  # toward what no case has reached
        self.combined = Agenda()  # toward what others have, which here may meet a second condition
        self._corpus = corpus
        self._moduli = moduli
        self._leads = Counter[str]()  # by comparison
        self._attempts = Counter[tuple[str, int]]()  # by comparison and side
        self._borders: set[tuple[frozenset[frozenset[str]], str]] = set()  # the paths on both sides, and the size

    def follow(self, find: Find) -> None:
        gaps = {
            _Gap(name, end): gap
            for name, ends in find.trace.gaps.items()
            if name not in self._corpus.loops
            for end, gap in enumerate(dict.fromkeys(ends))
        }
        names = {gap.comparison for gap in gaps}
        incomplete = {name for name in names if not self._corpus.sides[name] >= {-1, 0, 1}}
        self._leads.update(incomplete)
        lead = _Lead(find, gaps, {name: self._leads[name] for name in incomplete if self._leads[name] <= LEADS})
        agenda = self.unseen if lead.open or _names(find.trace) else self.combined
        for knob in reversed(find.variant.knobs) if gaps or _names(find.trace) else ():
            steps: list[int] = []
            agenda.add(find, self._nudges(lead, knob, steps), partial(self._nudging_patience, lead, steps))

    def _nudging_patience(self, lead: _Lead, steps: list[int]) -> float:
        needs = (leads**2 * self._need(name, goal) for name, leads in lead.open.items() for goal in (-1, 0, 1))
        return min(min(needs, default=1), BESIDE**3) * max(len(steps), 1)

    def _aiming_patience(self, comparison: str, goal: int) -> float:
        return AIMED * self._need(comparison, goal) ** 2

    def _need(self, comparison: str, goal: int) -> float:
        """1 for a side that is sought most, and more for the others."""
        sides = self._corpus.sides[comparison]
        if goal in sides or comparison in self._corpus.loops:
            return inf
        has_crossed = 2 * goal in sides if goal else min(sides) < 0 < max(sides)
        is_flag = sides <= {0, 1} and len(sides) > 1
        return self._tries(comparison, goal) * (BESIDE if has_crossed or is_flag else 1)

    def _tries(self, comparison: str, goal: int) -> float:
        return 1 + self._attempts[comparison, goal]

    def _nudges(self, lead: _Lead, knob: Knob, steps: list[int]) -> Attempts:
        """A step of 1 shows a slope. Larger ones get past a division, and keep a size a multiple of something."""
        find = lead.find
        lost = {*lead.open}  # that no step has kept in reach
        for step in self._steps(lead, knob, lost):
            steps.append(step)
            moved = find.variant.turned(knob, knob.value + step)
            if not moved:
                continue
            if moved.case.id in lead.nudged:  # by another knob that is the same one
                return
            lead.nudged.add(moved.case.id)
            trace = yield Attempt(moved)
            lost -= trace.gaps.keys() if trace else set()
            if (names := _names(trace)) and names != _names(find.trace):
                self.unseen.add(find, self._bisection(find, knob, knob.value + step, names), lambda: BESIDE)
            for gap, before in lead.gaps.items():
                if (after := gap.within(trace)) is not None and after != before:
                    self._aim(lead, knob, gap, (knob.value + step, after))

    def _steps(self, lead: _Lead, knob: Knob, lost: set[str]) -> Iterator[int]:
        yield from dict.fromkeys((1, max(knob.value, 1), ALIGNED_STEP))
        if _names(lead.find.trace):
            yield from (max(knob.value, 1) * (leap - 1) for leap in LEAPS)
        if lost and knob.value > 2:
            yield from (modulus for modulus in self._moduli() if lost)

    def _aim(self, lead: _Lead, knob: Knob, gap: _Gap, moved: tuple[int, float]) -> None:
        name, before = gap.comparison, lead.gaps[gap]
        for goal in (-1, 0, 1):
            attempts = self._secant(lead.find, knob, gap, goal, moved)
            if name in lead.open and goal not in self._corpus.sides[name]:
                self.unseen.add(lead.find, attempts, partial(self._aiming_patience, name, goal))
            elif goal * before <= 0 and goal != before and (gap, goal, knob) not in lead.aimed:
                lead.aimed.add((gap, goal, knob))
                agenda = self.unseen if self._is_stuck(lead) else self.combined
                agenda.add(lead.find, attempts, partial(self._combining_patience, lead, name, goal))

    def _is_stuck(self, lead: _Lead) -> bool:
        """On a flag that has had only one value. An earlier comparison may be what sets it."""
        return any(self._corpus.sides[name] in ({0}, {1}) and leads == 1 for name, leads in lead.open.items())

    def _combining_patience(self, lead: _Lead, comparison: str, goal: int) -> float:
        return self._tries(comparison, goal) * (1 / BESIDE if self._is_stuck(lead) else BESIDE)

    def _secant(self, find: Find, knob: Knob, gap: _Gap, goal: int, moved: tuple[int, float]) -> Attempts:
        """To get past 0 it takes whole steps like that to `moved`, which has kept the comparison in reach."""
        value, now = knob.value, gap.within(find.trace) or 0
        stride = moved[0] - value if goal else 1
        for _ in range(SECANT_STEPS):
            if not (slope := (moved[1] - now) / (moved[0] - value)):
                return
            rounded = round if goal == 0 else ceil if goal * slope > 0 else floor
            if (aimed := value + stride * rounded((goal - now) / slope / stride)) == value:
                return
            if aimed <= 0 < knob.value and goal == 0 and slope == 1:
                yield from self._next_multiple(find, knob, gap, aimed)
            if not (variant := find.variant.turned(knob, aimed)) or variant.is_empty:
                return
            after = gap.within((yield Attempt(variant)))
            self._attempts[gap.comparison, goal] += 1
            if after is None or side(after) == goal or goal * after > 0:
                return
            moved, value, now = (value, now), aimed, after

    def _next_multiple(self, find: Find, knob: Knob, gap: _Gap, root: int) -> Attempts:
        """The gap may be a remainder, which is 0 again further up."""
        for modulus in self._moduli() if 0 not in self._corpus.sides[gap.comparison] else ():
            value = root % modulus or modulus
            variant = find.variant.turned(knob, value) if value > knob.value else None
            if variant and gap.within((yield Attempt(variant))) == 0:
                return

    def _bisection(self, find: Find, knob: Knob, high: int, names: frozenset[str]) -> Attempts:
        """Ends by judging the case on each side of the border."""
        low, own = knob.value, _names(find.trace)
        if (border := (frozenset((own, names)), knob.size)) in self._borders:
            return
        self._borders.add(border)
        while high - low > 1 and (middle := find.variant.turned(knob, value := (low + high) // 2)):
            low, high = (value, high) if _names((yield Attempt(middle))) == own else (low, value)
        for value in (low, high):
            if variant := find.variant.turned(knob, value):
                yield Attempt(variant, must_judge=True)
