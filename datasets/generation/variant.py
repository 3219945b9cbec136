"""A case as something to vary: by one of its numbers, or at random."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import prod
from typing import NamedTuple, Self

from kernelproof.core.arrangements import MIXED
from kernelproof.core.case import Case
from kernelproof.datasets.cases import variation
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.schema import schema_of
from kernelproof.datasets.cases.variation import Place
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.generation.plan import rough_work
from kernelproof.datasets.generation.sequence import fitted
from kernelproof.datasets.generation.space import MAX_WORK, PRODUCTS_PER_UNIT, Costed, Point, Space
from kernelproof.datasets.generation.strata import LONG_FILLS, Proposal
from kernelproof.reference.operation import OPERATIONS

_SIZES = *range(1, 10), 15, 16, 17, 31, 32, 33, 35, 63, 64, 65, 127, 128, 129, 257
NEW_SIZE, NEW_CHOICE = 0.3, 0.1  # the chances that scattering draws each again
MAJOR_POWERS, MINOR_POWERS = 12, 6  # of two, below which it draws a size


class Knob(NamedTuple):
    """A size of the space, or equal numbers in a row."""

    value: int
    size: str = ""
    places: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Variant:
    """A method returns None where its case would be invalid, or too large to judge."""

    space: Space
    costed: Costed

    @classmethod
    def of(cls, case: Case) -> Self:
        """For one that is listed, and has no space."""
        space = Space(schema_of(OPERATIONS[case.op]), "", {}, frozenset(), {})
        return cls(space, Costed(case, rough_work(case), {}, case.row))

    @property
    def case(self) -> Case:
        return self.costed.case

    @cached_property
    def work(self) -> int:
        return self.costed.work + (0 if self.space.factors else variation.work(self.case) // PRODUCTS_PER_UNIT)

    @cached_property
    def is_empty(self) -> bool:
        return not all(prod(each.shape) for each in self.case.inputs)

    @cached_property
    def _row(self) -> Row:
        return self.case.attributes | self.case.row

    @cached_property
    def knobs(self) -> list[Knob]:
        """Equal numbers may have to stay equal: those of a key, those on the same axis, or all."""
        point = self.costed.point
        sizes = [Knob(point[name], name) for name in self.space.sizes if name in self.space.used_sizes(point)]
        groups = defaultdict(list)
        for key, value in self._row.items():
            for place, number in variation.integers(value, (key,)) if "." not in key else ():
                for tie in dict.fromkeys((place, key, place[-1], None)):
                    groups[tie, number].append(place)
        numbers = [Knob(number, places=(*places,)) for (_, number), places in groups.items()]
        return [*dict.fromkeys(sizes + numbers)]

    def _at(self, point: Point, pins: Row) -> "Variant | None":
        costed = self.space.case_at(point, {}, pins=pins)
        varied = costed and Variant(self.space, costed)
        if not varied or varied.work > MAX_WORK or varied.case.id == self.case.id:
            return None
        return varied if self.space.schema.operation.rule or variation.is_valid(varied.case) else None

    def _with_row(self, row: Row) -> "Variant | None":
        changed = {key: value for key, value in row.items() if value != self._row.get(key)}
        return self._at(self.costed.point, self.costed.pins | changed)

    def turned(self, knob: Knob, value: int) -> "Variant | None":
        if knob.size:
            return self._at(self.costed.point | {knob.size: value}, self.costed.pins) if value >= 0 else None
        return self._with_row(variation.replaced(self._row, [*knob.places], value))

    def scattered(self, picker: Picker, limit: int) -> "Variant | None":
        """With several sizes drawn anew, over many powers of two, and cut to a `limit` on the work."""
        space, point = self.space, dict(self.costed.point)
        for name in space.sizes:
            if picker.chance(NEW_SIZE):
                power = 2 ** picker.below(MINOR_POWERS if name in space.minor else MAJOR_POWERS)
                alignment = picker.pick((1, 8, 8))
                size = power + picker.below(power)
                point[name] = size - size % alignment or size
        for name, choices in space.factors.items():
            if name == "fill":
                point[name] = picker.below(min(len(choices), LONG_FILLS))
            elif picker.chance(NEW_CHOICE):
                point[name] = picker.pick((0, picker.below(len(choices))))
        return self._at(fitted(space, picker, Proposal(point), limit).proposal.point, {}) if point else None

    def changed(self, picker: Picker, constants: Sequence[int]) -> "Variant | None":
        """In one way, by chance. `constants` are numbers that the kernel may care about."""
        return picker.pick([*self._changes(picker, constants)])()

    def _changes(self, picker: Picker, constants: Sequence[int]) -> Iterator[Callable[[], "Variant | None"]]:
        point, factors = self.costed.point, self.space.factors
        if self.knobs:
            knob = picker.pick(self.knobs)
            constant = picker.pick(constants or _SIZES)
            values = [
                picker.pick(_SIZES),
                picker.pick((1, 2, 3)),
                knob.value + picker.pick((-1, 1, 1, 2, 3)),
                picker.pick((knob.value * 2, knob.value // 2)),
                constant + picker.pick((-1, 0, 0, 1)),
                constant * picker.pick((2, 3)) + picker.pick((0, 1, 3)),
            ]
            yield from (partial(self.turned, knob, value) for value in values)
        for _ in range(4) if factors else ():
            name = picker.pick([*factors])
            yield partial(self._at, point | {name: picker.below(len(factors[name]))}, self.costed.pins)
        if not factors:
            yield partial(self._with_row, {"arrangement": picker.pick(MIXED)})
            yield partial(self._with_row, {"fill": picker.pick(("random", "positive", "exact"))})
        leading, dropped = picker.pick((((), 1), ((1,), 0), ((2,), 0), ((3,), 0)))
        yield partial(self._with_row, variation.with_rank(self.case, leading, dropped))
