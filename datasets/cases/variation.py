"""Rows near a given row. Fuzzing and shrinking change a row blindly, and the shape rule says if it still is one."""

from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import Any

from kernelproof.core.case import Case
from kernelproof.core.declarations import Declarations
from kernelproof.core.errors import BadInput
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.schema import schema_of
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS, parameters_of

Place = tuple[Any, ...]  # a key, and then indices into its value


def case_of(op: str, row: Row) -> Case | None:
    try:
        return next(iter(schema_of(OPERATIONS[op]).cases([row])))
    except BadInput:
        return None


def is_valid(case: Case) -> bool:
    try:
        has_rule = OPERATIONS[case.op].infer(case.inputs, case.attributes, case.outputs) is not None
        if not has_rule or any(each.values for each in case.inputs):  # no rule sees values
            CaseData(case, 0).expected(Declarations())
    except BadInput:
        return False
    return True


def integers(value: Any, place: Place) -> Iterator[tuple[Place, int]]:
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from integers(item, (*place, index - len(value)))
    elif type(value) is int:
        yield place, value


def replaced(row: Row, places: list[Place], new: Any) -> Row:
    def inside(value: Any, indices: Place) -> Any:
        if not indices:
            return new
        items = list(value)
        items[indices[0]] = inside(items[indices[0]], indices[1:])
        return tuple(items)

    row = dict(row)
    for key, *indices in places:
        row[key] = inside(row[key], tuple(indices))
    return row


def _shape_keys(case: Case) -> list[str]:
    return [each.name for each in OPERATIONS[case.op].spec.operands if each.name in case.row] or (
        ["shape"] if "shape" in case.row else []
    )


def _named_sizes(case: Case) -> list[tuple[Place, int]]:
    named = parameters_of(sizes).keys() - _shape_keys(case) if (sizes := OPERATIONS[case.op].sizes) else ()
    return [found for key in case.row if key in named for found in integers(case.row[key], (key,))]


def sizes(case: Case) -> list[tuple[list[Place], int]]:
    """Each size, with the places that hold it. Equal extents may be one size: anywhere, or on the same axis."""
    groups = defaultdict(list)
    for key in _shape_keys(case):
        for place, size in integers(case.row[key], (key,)):
            for tie in (None, place[-1], place):
                groups[tie, size].append(place)
    distinct = {tuple(places): size for (_, size), places in groups.items()}
    return [(list(places), size) for places, size in distinct.items()] + [
        ([place], size) for place, size in _named_sizes(case)
    ]


def work(case: Case) -> int:
    """A bound on the steps of the operation, known before any tensor is made."""
    extents = {(place[-1], size) for key in _shape_keys(case) for place, size in integers(case.row[key], (key,))}
    return prod(max(size, 1) for _, size in (*extents, *_named_sizes(case)))


def with_rank(case: Case, leading: tuple[int, ...], dropped: int) -> Row:
    """The shapes of the highest rank, with their first `dropped` axes replaced by `leading`."""
    shapes = {key: case.row[key] for key in _shape_keys(case) if all(type(size) is int for size in case.row[key])}
    rank = max(map(len, shapes.values()), default=0)
    return case.row | {key: leading + shape[dropped:] for key, shape in shapes.items() if len(shape) == rank}


def _smaller(size: int, least: int) -> list[int]:
    """Every small number, and those that keep a remainder or halve the distance, from the lowest."""
    powers = [1 << bit for bit in range(size.bit_length())]
    near = {*range(34), *(each for power in powers for each in (power, power + 1, size % power, size - power))}
    return sorted(each for each in near if least <= each < size)


def simpler(case: Case) -> Iterator[list[Row]]:
    """For each thing that can be simplified, the rows to try, the simplest first."""
    row, spec = case.row, OPERATIONS[case.op].spec
    for key in (key for key in row if key not in ("dtype", "fill")):
        yield [{name: value for name, value in row.items() if name != key}]
    yield [row | {"fill": "random"}] if row.get("fill", "random") != "random" else []
    yield [with_rank(case, (), 1)]
    if case.inputs and len(shape := case.inputs[0].shape) > 1:
        yield [with_rank(case, (shape[0] * shape[1],), 2)]
    for key in (each.name for each in spec.operands if each.variadic and len(row.get(each.name, ())) > 1):
        yield [{**row, key: row[key][:index] + row[key][index + 1 :]} for index in range(len(row[key]))]
    for places, size in sorted(sizes(case), key=lambda found: -found[1]):
        yield [replaced(row, places, each) for each in _smaller(size, 1)]
    for key in (key for key in spec.attributes if key in row and key not in _shape_keys(case)):
        for place, value in integers(row[key], (key,)):
            yield [replaced(row, [place], each) for each in _smaller(min(value, 1024), 0)]
