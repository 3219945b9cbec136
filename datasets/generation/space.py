"""A space: an operation's sizes, and the choices that go with them. A point in it is a value for each."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, starmap
from math import inf, prod
from typing import Any, NamedTuple, Self

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.case import Case, TensorSpec
from kernelproof.core.dtypes import DTYPES, Shape
from kernelproof.core.errors import BadInput, located
from kernelproof.datasets.cases import variation
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.conditions import Condition, Formula
from kernelproof.datasets.cases.schema import Schema
from kernelproof.datasets.cases.selection import input_elements
from kernelproof.datasets.data.fills import MASKS, NOT_FINITE
from kernelproof.reference.operation import OPERATIONS, call_with

Point = dict[str, int]  # for a size, its value; for a factor, the position of a choice

FIXED_WORK = 25_000  # of any case. The unit is one element of one tensor.
PRODUCTS_PER_UNIT = 64
GAP_BYTES_PER_UNIT = 32
PAGE_WORK = 70
MAX_WORK = 56_000_000  # of one case: three tensors of 2^24 elements, which a few gigabytes can judge


class Choice(NamedTuple):
    """One value of a factor: part of a row, with formulas in place of some of its numbers."""

    fixed: Row
    formulas: Row
    sizes: frozenset[str]  # that the formulas name

    @classmethod
    def of(cls, row: Row, sizes: Collection[str] = ()) -> Self:
        named = {key: {name for each in _formulas(value) for name in each.names} for key, value in row.items()}
        return cls(
            fixed={key: value for key, value in row.items() if not named[key]},
            formulas={key: value for key, value in row.items() if named[key]},
            sizes=frozenset(name for names in named.values() for name in names if name in sizes),
        )


class Costed(NamedTuple):
    case: Case
    work: int
    point: Point
    pins: Row  # what the row has, whatever the point says


def _formulas(value: Any) -> Iterator[Formula]:
    if isinstance(value, Formula):
        yield value
    elif isinstance(value, tuple):
        yield from chain.from_iterable(map(_formulas, value))


def _evaluated(value: Any, known: Row) -> Any:
    if isinstance(value, tuple):
        return tuple(_evaluated(item, known) for item in value)
    return value.evaluate(known) if isinstance(value, Formula) else value


@dataclass(frozen=True)
class Space:
    """The first choice of each factor is the usual one. A minor size, such as a filter's side, is seldom large."""

    schema: Schema
    source: str
    sizes: dict[str, list[int]]  # each with the values that it has in real models
    minor: frozenset[str]
    factors: dict[str, list[Choice]]
    filters: list[Condition] = field(default_factory=list)
    work: Condition | None = None  # besides that of the tensors' elements
    complaints: list[str] = field(default_factory=list)  # the last only
    unit: int = 1  # elements to a unit of work
    most_elements: float = inf  # of a case

    @property
    def op(self) -> str:
        return self.schema.spec.name

    @cached_property
    def major(self) -> list[str]:
        return [name for name in self.sizes if name not in self.minor]

    @cached_property
    def arrangements(self) -> list[str]:
        """The factors that say how tensors lie in memory."""
        return [name for name in self.factors if name.endswith("arrangement")]

    def of_dtype(self, dtype: str) -> "Space | None":
        """With only the choices that the dtype has; None if that leaves a factor without any."""

        def suits(row: Row) -> bool:
            fills = {value for key, value in row.items() if key.endswith("fill")}
            needs_floats = not fills.isdisjoint((*NOT_FINITE, *MASKS))
            return row.get("dtype", dtype) == dtype and (DTYPES[dtype].kind == "float" or not needs_floats)

        factors = {name: [each for each in choices if suits(each.fixed)] for name, choices in self.factors.items()}
        factors["dtype"] = [Choice.of({"dtype": dtype})] if factors.get("dtype", True) else []
        return replace(self, factors=factors) if all(factors.values()) else None

    def used_sizes(self, point: Point) -> set[str]:
        named = (choices[point[name]].sizes for name, choices in self.factors.items())
        return {name for name in self.sizes if name in self.schema.types}.union(*named)

    def case_at(
        self, point: Point, changes: Mapping[str, Any], limit: float = inf, pins: Mapping[str, Any] = {}
    ) -> Costed | None:
        """None if the row there is not valid, as far as a shape rule can tell. `complaints` then says why.

        `changes` and `pins` both replace keys of the row, but only `pins` are seen by the formulas of the others.
        A traced operation's rule is slow, so it is not asked where the inputs alone are past a `limit` on the work.
        """
        schema = self.schema
        sizes = {name: point[name] for name in self.sizes}
        choices = [each[point[name]] for name, each in self.factors.items()]
        row = {name: size for name, size in sizes.items() if name in schema.types}
        for choice in choices:
            row |= choice.fixed
        row |= pins
        known = {**schema.size_defaults, **schema.spec.defaults, **sizes, **row}
        costed = partial(Costed, point=point, pins={**pins, **changes})
        try:
            for key, value in (item for choice in choices for item in choice.formulas.items()):
                if key not in pins:
                    row[key] = known[key] = _evaluated(value, known)  # so a formula may name an earlier one's key
            if not all(keep(known) for keep in self.filters):
                return None
            (case,) = schema.cases([{**row, **changes}], self.source)
            least = FIXED_WORK + input_elements(case) // self.unit
            if least > limit and schema.operation.judge == "estimated":
                return costed(case, least)
            outputs = schema.operation.infer(case.inputs, case.attributes, case.outputs)
        except BadInput as error:
            self.complaints[:] = [str(error)]
            return None
        if outputs is None:  # there is no rule
            return costed(case, FIXED_WORK + input_elements(case) + variation.work(case))
        known |= {each.name: each.shape for each in case.inputs} | {"out": outputs[0]}
        with located(self.source):
            steps = self.work(known) if self.work else _products(case, outputs[0]) // PRODUCTS_PER_UNIT
        placed = zip((*case.inputs, *case.outputs), (*(each.shape for each in case.inputs), *outputs), strict=False)
        gaps = sum(starmap(_gaps, placed))
        elements = input_elements(case) + sum(map(prod, outputs))
        work = FIXED_WORK + (elements + gaps + int(steps)) // self.unit
        return costed(case, work if elements <= self.most_elements else max(work, 2 * MAX_WORK))


def _gaps(tensor: TensorSpec, shape: Shape) -> int:
    """The work of the memory around a tensor's elements, which for a thin one is many times their own."""
    if tensor.arrangement == "far":  # a page for each index of the outermost axis
        return PAGE_WORK * next((size for size in shape if size > 1), 0)
    if tensor.arrangement not in ("padded", "subtensor"):
        return 0
    placement = ARRANGEMENTS[tensor.arrangement](shape, DTYPES[tensor.dtype], tensor.variant)
    return placement.total_size // GAP_BYTES_PER_UNIT


def _products(case: Case, output: Shape) -> int:
    """The multiply-adds of an operation that reduces two operands together."""
    operation = OPERATIONS[case.op]
    shapes = {each.name: each.shape for each in case.inputs}
    reduced = call_with(operation.reduced_axes, shapes | case.attributes) if operation.reduced_axes else {}
    if len(reduced) < 2:
        return 0
    name, axes = list(reduced.items())[-1]
    return prod(output) * prod(shapes[name][axis] for axis in (axes if isinstance(axes, tuple) else [axes]))
