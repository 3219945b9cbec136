"""The kinds of point that are worth trying in any space. Each stratum proposes them without end."""

from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, count, cycle, permutations, product
from types import MappingProxyType
from typing import Any, NamedTuple

from kernelproof.core.dtypes import DTYPES
from kernelproof.core.quantization import Quantization
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.selection import taking_turns
from kernelproof.datasets.data.chance import Picker
from kernelproof.datasets.data.fills import CONSTANTS
from kernelproof.datasets.generation.domain import Domain
from kernelproof.datasets.generation.space import MAX_WORK, Point, Space
from kernelproof.reference.operation import Given

TINY = 1, 2, 3, 1, 2, 3, 5
SIZE_CLASSES = 1, 2, 3, 7, 8, 16, 17, 35, 64  # one, a few, a vector, vectors, and vectors with a tail
MINOR_CLASSES = 1, 2, 3, 5
ALIGNMENTS = 8, 16, 32, 64, 128, 256
TAILS = (0,), (1, 3, 7, 17), (1, 3, 7, 17), (0, 1, -1, 13)  # none, on every size, or on some
USUAL = 0.4  # the chance that a factor is left at its first choice
STRIDED = 0.2  # the chance that a case has an arrangement
LONG = 1 << 13  # from here on, only the first few fills are used, which are those that keep a long sum informative
LONG_FILLS = 3
SERVED_LENGTH = 4096
ATTEMPTS = 3  # at covering one combination of values


class Proposal(NamedTuple):
    """If it is too much work, sizes are cut: those in its `focus` last."""

    point: Point
    focus: Sequence[str] = ()
    changes: Mapping[str, Any] = MappingProxyType({})  # to the row at that point


Seed = Sequence[tuple[str, int]]  # values to be covered together
Stream = Generator[Proposal, Point | None, None]  # it is sent the point that became a case, if one did


@dataclass(frozen=True)
class Explorer:
    space: Space
    domain: Domain
    picker: Picker

    def around(self, sizes: Mapping[str, int], others: Sequence[int] = TINY, usual: float = USUAL) -> Proposal:
        """A point with these sizes, and with shapes that name them. The rest is left to chance."""
        space, picker = self.space, self.picker
        point = {name: picker.pick(others) for name in space.sizes} | dict(sizes)
        arranged = picker.pick(space.arrangements) if picker.chance(STRIDED) else None
        for name, choices in space.factors.items():
            is_usual = name != arranged if name in space.arrangements else picker.chance(usual)
            limit = LONG_FILLS if name == "fill" and max(sizes.values(), default=0) >= LONG else len(choices)
            point[name] = 0 if is_usual else self._choice(name, range(min(limit, len(choices))))
        for name in picker.shuffled(space.factors) if sizes.keys() - space.used_sizes(point) else ():
            wanted = (sizes.keys() - space.used_sizes(point)) | (sizes.keys() & space.factors[name][point[name]].sizes)
            matches = [len(wanted & choice.sizes) for choice in space.factors[name]]
            if matches[point[name]] < max(matches):
                point[name] = self._choice(name, [at for at, each in enumerate(matches) if each == max(matches)])
        return Proposal(point, list(sizes))

    def _choice(self, name: str, positions: Sequence[int]) -> int:
        return self.picker.pick([each for each in positions if not self.domain.refuses(name, each)] or positions)

    def typical(self, names: Iterable[str]) -> dict[str, int]:
        return {name: self.picker.pick(self.space.sizes[name] or TINY) for name in names}


def footholds(explorer: Explorer) -> Stream:
    """Where even a kernel with a narrow domain is likely to take something."""
    space, picker = explorer.space, explorer.picker
    plain = dict.fromkeys((*space.minor, *space.factors), 0) | dict.fromkeys(space.minor, 1)
    for size in (5, 4, *ALIGNMENTS):
        yield Proposal(plain | dict.fromkeys(space.major, size))
    while True:
        sizes = {name: picker.pick((1, 16, 64, 128, *space.sizes[name])) for name in space.major}
        point = explorer.around({}, others=(1, 1, 2, 3), usual=0.7).point
        yield Proposal(point | sizes | dict.fromkeys(space.arrangements, 0))


def small_scope(explorer: Explorer) -> Stream:
    names = list(explorer.space.sizes)
    picker = explorer.picker
    while names:
        yield explorer.around(dict(zip(picker.shuffled(names), count(2))))
        yield explorer.around(dict.fromkeys(names, picker.pick((1, 2, 3, 4, 8))))
        for _ in range(3):
            yield explorer.around({}, others=(1, 2, 3), usual=0)


def empty(explorer: Explorer) -> Stream:
    for name in explorer.picker.in_turn(list(explorer.space.sizes)):
        yield explorer.around({name: 0}, others=(2, 3, 5), usual=0.1)


def strided(explorer: Explorer) -> Stream:
    """Each arrangement that the kernel takes in turn, on all tensors at once."""
    positions = range(1, len(explorer.space.factors.get("arrangement", ())))
    while taken := [each for each in positions if not explorer.domain.refuses("arrangement", each)]:
        for position in explorer.picker.shuffled(taken):
            point = explorer.around({}, others=(1, 2, 3, 5, 9, 17), usual=0.2).point
            yield Proposal(point | dict.fromkeys(explorer.space.arrangements, 0) | {"arrangement": position})


def covering(explorer: Explorer, arranged: bool) -> Stream:
    """Every pair of values that is valid and taken, and then every triple. Each row is built to cover many."""
    space, picker = explorer.space, explorer.picker
    values: dict[str, Sequence[int]] = {
        name: MINOR_CLASSES if name in space.minor else SIZE_CLASSES for name in space.sizes
    }
    for name, choices in space.factors.items():
        if len(choices) > 1 and (arranged or name not in space.arrangements):
            values[name] = range(len(choices))
    for strength in (2, 3):
        covered: set[frozenset[tuple[str, int]]] = set()
        groups = [names for names in combinations(values, strength) if not arranged or {*names} & {*space.arrangements}]
        for seed in taking_turns(_combined(picker, values, names) for names in picker.shuffled(groups)):
            for attempt in range(ATTEMPTS):
                if frozenset(seed) in covered or any(explorer.domain.refuses(*each) for each in seed):
                    break
                sizes = {name: value for name, value in seed if name in space.sizes}
                point = explorer.around(sizes).point | dict.fromkeys(space.arrangements, 0)
                point |= dict(seed) if attempt else _filled(explorer, values, seed, covered)
                ran = yield Proposal(point, list(sizes))
                if ran:
                    shown = space.used_sizes(ran) | space.factors.keys()
                    items = [(name, ran[name]) for name in values if name in shown]
                    covered.update(map(frozenset, combinations(items, strength)))


def _combined(picker: Picker, values: Mapping[str, Sequence[int]], names: Sequence[str]) -> Iterator[Seed]:
    yield from product(*([(name, each) for each in picker.shuffled(values[name])] for name in names))


def _filled(explorer: Explorer, values: Mapping[str, Sequence[int]], seed: Seed, covered: Container[Any]) -> Point:
    """The seed, and for each other factor the best of a few values: the one that covers most that is new."""
    items = list(seed)
    for name in explorer.picker.shuffled(name for name in values if name not in dict(seed)):
        taken = [each for each in values[name] if not explorer.domain.refuses(name, each)] or values[name]
        partners = list(combinations(items[-8:], len(seed) - 1))
        candidates = [(name, explorer.picker.pick(taken)) for _ in range(4)]
        repeats = [sum(frozenset((*others, each)) in covered for others in partners) for each in candidates]
        items.append(candidates[repeats.index(min(repeats))])
    return dict(items)


def _rungs(powers: Iterable[int]) -> list[int]:
    near = [2**power + step for power in powers for step in (-1, 0, 1)]
    return near + [factor * 2 ** (power - 2) for power in powers for factor in (5, 6)]


def _past(*powers: int) -> list[int]:
    return [2**power + 1 for power in powers]


def ladder(explorer: Explorer, rungs: Sequence[int], others: Sequence[int] = TINY, usual: float = USUAL) -> Stream:
    """Each size in turn on each rung, with the others tiny. A major size has twice the turns."""
    space = explorer.space
    turns = {name: explorer.picker.in_turn(rungs) for name in space.sizes}
    minor = [name for name in space.sizes if name in space.minor]
    for name in cycle((*space.major, *minor, *space.major)):
        yield explorer.around({name: next(turns[name])}, others, usual)


def several_long(explorer: Explorer, count: int, tiles: Sequence[int], minor: bool = False) -> Stream:
    """Some sizes at once past a tile or two: with tails, without, or some of each."""
    space, picker = explorer.space, explorer.picker
    for names in picker.in_turn(list(combinations(space.sizes if minor else space.major, count))):
        tails = picker.pick(TAILS)
        yield explorer.around({name: picker.pick(tiles) + picker.pick(tails) for name in names})


def oblong(explorer: Explorer) -> Stream:
    """One size past many tiles and another past one, with the rest mostly 1: the paths for vectors live here."""
    picker = explorer.picker
    for long, wide in picker.in_turn(list(permutations(explorer.space.major, 2))):
        tails = picker.pick(TAILS)
        sizes = {long: picker.pick((1024, 2048, 4096)), wide: picker.pick((32, 64, 64, 128))}
        yield explorer.around({name: size + picker.pick(tails) for name, size in sizes.items()}, others=(1, 1, 1, 2, 3))


def all_long(explorer: Explorer, tiles: Sequence[int]) -> Stream:
    """Every major size past several tiles, as far as the work allows, and not at the cost of the minor ones."""
    space, picker = explorer.space, explorer.picker
    while space.major:
        tails = picker.pick(TAILS)
        sizes = {name: picker.pick(tiles) + picker.pick(tails) for name in space.major}
        yield Proposal(explorer.around(sizes, others=(1, 2, 2, 3)).point, focus=list(space.sizes))


def aligned(explorer: Explorer) -> Stream:
    """Fast paths live here. They tend to ask for the usual attributes too."""
    space, picker = explorer.space, explorer.picker
    for alignment in picker.in_turn(ALIGNMENTS if space.major else ()):
        sizes = {name: alignment * picker.pick((1, 1, 2, 3, 4)) for name in space.major}
        point, focus, _ = explorer.around(sizes, usual=0.6)
        yield Proposal(point | explorer.typical(name for name in space.sizes if name in space.minor), focus)


def models(explorer: Explorer) -> Stream:
    """Each size that real models have, with as many others of theirs as the work allows."""
    space = explorer.space
    known = [(name, size) for name, sizes in space.sizes.items() for size in sizes]
    for name, size in explorer.picker.in_turn(known):
        point, focus, _ = explorer.around({name: size}, usual=0.6)
        yield Proposal(point | explorer.typical(other for other in space.sizes if other != name), focus)


def single(explorer: Explorer) -> Stream:
    """Each long size of real models, the shortest first, with only one of whatever they may have one of.

    That is how a model is served: one query over a long context, or one row against a vocabulary.
    """
    space = explorer.space
    long = sorted({(size, name) for name in space.major for size in space.sizes[name] if size >= SERVED_LENGTH})
    ones = {name: 1 for name, sizes in space.sizes.items() if 1 in sizes}
    for turn, (size, name) in enumerate(cycle(long if ones else ())):
        point, focus, _ = explorer.around({name: size}, usual=1 if turn < len(long) else 0.6)
        yield Proposal(point | explorer.typical(space.sizes) | ones | {name: size}, focus)


def constants(explorer: Explorer) -> Stream:
    """An operand of one value throughout: whole, or as a scalar where that is valid."""
    operation = explorer.space.schema.operation
    operands = [each for each in operation.spec.operands if not operation.given.get(each.name, Given()).has_own_values]
    forms = [(each, fill, shape) for each in operands for fill in CONSTANTS for shape in (None, (), (1,))]
    for operand, fill, shape in explorer.picker.in_turn([each for each in forms if not each[0].optional]):
        changes: Row = {f"{operand.name}.fill": fill}
        if shape is not None and len(operands) > 1 and not operand.variadic and operation.example_sizes is None:
            changes[operand.name] = shape
        yield explorer.around({}, others=SIZE_CLASSES[:-2])._replace(changes=changes)


def scales(explorer: Explorer) -> Stream:
    """One quantized tensor with a zero point at an end or the middle of its range, and a scale that is a power of 2."""
    space, picker = explorer.space, explorer.picker
    operation = space.schema.operation
    dtype = DTYPES[space.factors["dtype"][0].fixed["dtype"]]
    if dtype.kind != "quantized" or dtype.symmetric:
        return
    tensors = [each.name for each in operation.spec.operands if not each.optional and each.name not in operation.given]
    if operation.fidelity == "computes" and operation.output_dtype(operation.spec.outputs[0], dtype) is dtype:
        tensors.append(operation.spec.outputs[0])
    low, high = dtype.limits
    forms = list(product(tensors, (low, (low + high + 1) // 2, high), (1 / 8, 1, 8)))
    for tensor, zero_point, reach in picker.in_turn(forms):
        changes = {f"{tensor}.quantization": Quantization(2 * reach / (high - low + 1), zero_point)}
        yield explorer.around({}, others=SIZE_CLASSES[:-2])._replace(changes=changes)


def anywhere(explorer: Explorer) -> Stream:
    """Sizes of no particular form, evenly spread over the powers of two."""
    space, picker = explorer.space, explorer.picker
    while True:
        powers = {name: picker.below(4 if name in space.minor else 10) for name in space.sizes}
        sizes = {name: 2**power + picker.below(2**power) for name, power in powers.items()}
        yield Proposal(explorer.around({}, usual=0.2).point | sizes)


class Stratum(NamedTuple):
    propose: Callable[[Explorer], Stream]
    share: float  # of the work
    limit: int  # on the work of one case


STRATA = {
    "small scope": Stratum(small_scope, 1.5, 100_000),
    "empty": Stratum(empty, 1.2, 100_000),
    "strided": Stratum(strided, 2, 100_000),
    "pairs": Stratum(partial(covering, arranged=False), 4, 150_000),
    "arranged pairs": Stratum(partial(covering, arranged=True), 2, 100_000),
    "short ladder": Stratum(partial(ladder, rungs=[*range(4, 34), *_rungs(range(5, 8))]), 2, 200_000),
    "middle ladder": Stratum(partial(ladder, rungs=_rungs(range(8, 13))), 3, 300_000),
    "wide ladder": Stratum(partial(ladder, rungs=_rungs(range(6, 14)), others=(1, 4, 8, 16, 17, 32, 64)), 2, 400_000),
    "long ladder": Stratum(partial(ladder, rungs=_rungs(range(13, 16)), others=(1, 2, 3)), 2, 600_000),
    # For a size whose work grows faster than itself, such as a filter's side.
    "costly ladder": Stratum(partial(ladder, rungs=_past(8, 10, 12), others=(1, 2, 2, 3)), 1.5, 10_000_000),
    "long and wide": Stratum(partial(ladder, rungs=_past(12, 13, 14, 15, 16), others=(8, 16, 17, 33)), 3, 4_000_000),
    "past 2^16": Stratum(partial(ladder, rungs=[*_past(16, 17), 2**16, 5 * 2**14], others=(1, 1, 2, 3)), 5, 1_500_000),
    "past 2^17": Stratum(partial(ladder, rungs=_rungs(range(17, 20)), others=(1, 1, 2)), 2, 6_000_000),
    "past 2^20": Stratum(partial(ladder, rungs=[*_past(20, 21), 5 * 2**18], others=(1, 2, 2)), 5, 16_000_000),
    # Nightly affords one such case for each of three sizes, if none carries an optional operand.
    "past 2^24": Stratum(partial(ladder, rungs=_past(24), others=(1,), usual=1), 6, MAX_WORK),
    "two long": Stratum(partial(several_long, count=2, tiles=(16, 32, 64, 128), minor=True), 1.5, 300_000),
    "two longer": Stratum(partial(several_long, count=2, tiles=(64, 128, 256, 256, 512)), 3, 1_000_000),
    "oblong": Stratum(oblong, 2.5, 700_000),
    "two longest": Stratum(partial(several_long, count=2, tiles=(256, 1024, 2048)), 3, 12_000_000),
    "three long": Stratum(partial(several_long, count=3, tiles=(16, 32, 64, 128, 256)), 2.5, 1_000_000),
    "all long": Stratum(partial(all_long, tiles=(128, 256, 256, 512)), 3, 3_000_000),
    "all longest": Stratum(partial(all_long, tiles=(256, 512, 1024, 2048)), 2, 30_000_000),
    "aligned": Stratum(aligned, 2, 400_000),
    "models": Stratum(models, 2, 600_000),
    "whole layers": Stratum(models, 3, 20_000_000),
    "single": Stratum(single, 4, 20_000_000),
    "constants": Stratum(constants, 0.7, 100_000),
    "scales": Stratum(scales, 1.5, 100_000),
    "anywhere": Stratum(anywhere, 2, 200_000),
}
