"""What a kernel takes of a space. It is learnt from refusals, one factor at a time."""

from collections.abc import Callable, Iterator
from math import gcd, inf

from kernelproof.core.case import Case
from kernelproof.datasets.cases.variation import is_valid
from kernelproof.datasets.generation.space import MAX_WORK, Costed, Point, Space

Refusal = Callable[[Case], str]  # why the kernel does not take a case; empty if it does

KEPT_REFUSALS = 5
LISTED_VALUES = 6


class Domain:
    def __init__(self, space: Space, refusal: Refusal) -> None:
        self._space = space
        self._refusal = refusal
        self._anchor: Point = {}  # the cheapest point that the kernel takes
        self._anchor_work = inf
        self._takes: dict[str, dict[int, bool]] = {name: {} for name in (*space.sizes, *space.factors)}
        self.examples: dict[str, Case] = {}  # the first case that was refused for each reason
        self.asked = 0

    @property
    def is_known(self) -> bool:
        return bool(self._anchor)

    def refuses(self, name: str, value: int) -> bool:
        return self._takes[name].get(value) is False

    def admits(self, point: Point, costed: Costed) -> bool:
        self.asked += 1
        if not self._space.schema.operation.rule and not is_valid(costed.case):
            return False
        if reason := self._refusal(costed.case):
            if len(self.examples) < KEPT_REFUSALS:
                self.examples.setdefault(reason, costed.case)
            return False
        used = self._space.used_sizes(point)
        for name, value in point.items():
            if name in used or name in self._space.factors:
                self._takes[name][value] = True
        if costed.work < self._anchor_work and all(point[name] for name in self._space.sizes):
            self._anchor, self._anchor_work = point, costed.work
        return True

    def nearest(self, point: Point) -> Point:
        """A refused point, with each value that the kernel refuses by itself changed to one that it takes."""
        changed = dict(point)
        choices = {name: value for name, value in point.items() if name in self._space.factors}
        for name, value in choices.items():
            if not self._may_take(self._anchor, name, value):
                changed[name] = choices[name] = self._anchor[name]
        used = self._space.used_sizes(changed)
        # A size shows only in the shapes that name it.
        base = self._anchor if used <= self._space.used_sizes(self._anchor) else self._anchor | choices
        for name in self._space.sizes:
            if name in used and not self._may_take(base, name, point[name]):
                changed[name] = self._nearest_size(base, name, point[name])
        return changed

    def _may_take(self, base: Point, name: str, value: int) -> bool:
        """True too if that makes the row invalid, which says nothing of the kernel."""
        if value not in self._takes[name]:
            trial = base | {name: value}
            costed = self._space.case_at(trial, {})
            if costed is None or costed.work > MAX_WORK:
                return True
            self._takes[name][value] = self.admits(trial, costed)
        return self._takes[name][value]

    def _taken(self, name: str) -> list[int]:
        return sorted(value for value, takes in self._takes[name].items() if takes)

    def _nearest_size(self, base: Point, name: str, size: int) -> int:
        taken = [value for value in self._taken(name) if value] or [self._anchor[name]]
        step = gcd(*taken)
        multiple = max(step, -(-size // step) * step)
        if self._may_take(base, name, multiple):
            return multiple
        return min(taken, key=lambda value: abs(value - size))

    def findings(self) -> Iterator[str]:
        """The sizes that it limits, in words."""
        for name in self._space.sizes:
            taken = [value for value in self._taken(name) if value]
            refused = [value for value, takes in self._takes[name].items() if value and not takes]
            if not taken or not refused:
                continue
            if len(taken) <= LISTED_VALUES:
                yield f"{name} of {', '.join(map(str, taken))}"
            elif gcd(*taken) > 1:
                yield f"{name} in multiples of {gcd(*taken)}"
            elif not any(taken[0] < value < taken[-1] for value in refused):
                yield f"{name} from {taken[0]:,} to {taken[-1]:,}"
