"""Where a space comes from: a dataset file or, failing that, the operation's signature."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Annotated, Any, Literal, get_args, get_origin

from msgspec import Meta

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.conversion import convert
from kernelproof.core.errors import located, require
from kernelproof.core.files import Section
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.conditions import Formula, condition
from kernelproof.datasets.cases.loader import Entry, Reader
from kernelproof.datasets.cases.schema import schema_of
from kernelproof.datasets.generation.space import Choice, Space
from kernelproof.reference.operation import OPERATIONS, Given, Operation, parameters_of

_SIZE_KEYS = "sizes", "minor_sizes"
_OWN_KEYS = (*_SIZE_KEYS, "work", "filter", "reason")
USUAL_FILLS = {
    "derived": ("random", "positive", "special"),
    # What becomes of an infinity or a NaN depends on the order of steps, which PyTorch code does not fix.
    "estimated": ("random", "positive", "negative", "offset", "spike", "exact", "sparse", "tiny"),
}


def read_space(entries: Sequence[Entry]) -> Space:
    """From all that one file says of one operation's space. A later key takes the place of an earlier one."""
    schema = schema_of(OPERATIONS[entries[0].op])
    sizes: dict[str, list[int]] = {}
    minor: set[str] = set()
    for entry in entries:
        for key, value, place in _keys(entry, _SIZE_KEYS):
            with located(place):
                found = _read_sizes(value, entry.reader(schema))
            sizes |= found
            minor = minor | found.keys() if key == "minor_sizes" else minor - found.keys()
    names = {*sizes, *schema.types}
    factors: dict[str, list[Choice]] = {}
    filters = []
    work = None
    for entry in entries:
        reader = entry.reader(schema)
        sets = {name: members for name, members in reader.sets.items() if name not in sizes}
        reader = replace(reader, sets=sets, variables=names)
        for key, value, place in _keys(entry, ("work", "filter")):
            with located(place):
                if key == "work":
                    work = condition(str(value), [*names, "out"])
                else:
                    filters += [condition(str(text), names) for text in (value if isinstance(value, list) else [value])]
        for section in _factors(entry.section):
            rows = list(reader.entry(section))
            keys = dict.fromkeys(key for row in rows for key in row)
            name = "+".join([key for key in keys if key != "dtype"] or keys)  # a dtype only limits a choice
            require(rows and name not in sizes, f"{section.place}: a factor needs a value, and cannot be a size too")
            if name in schema.spec.defaults:  # a kernel may not take the attribute at all
                rows = [{}, *(row for row in rows if row.get(name) != schema.spec.defaults[name] and row)]
            factors[name] = [Choice.of(row, sizes) for row in rows]
    return _with_usual_factors(Space(schema, entries[0].section.place, sizes, frozenset(minor), factors, filters, work))


def _keys(entry: Entry, wanted: Collection[str]) -> Iterator[tuple[str, Any, str]]:
    for key, value in entry.section.items():
        if str(key).lower() in wanted:
            yield str(key).lower(), value, entry.section.places[key]


def _read_sizes(stated: Any, reader: Reader) -> dict[str, list[int]]:
    named = stated if isinstance(stated, dict) else dict.fromkeys(convert(stated, list[str]))
    sizes = {}
    for key, values in named.items():
        name = str(key).lower()
        is_number = name not in reader.schema.types or reader.schema.nesting(name) == (0, int)
        require(name.isidentifier() and is_number, f"{key!r} cannot name a size")
        sizes[name] = [] if values is None else reader.values(values, 0, Annotated[int, Meta(ge=0)])
    return sizes


def _factors(section: Section) -> Iterator[Section]:
    """Each key, as an entry of its own; and likewise each key of the entries under `product`."""
    for key, value in section.items():
        parts = value if isinstance(value, list) else [value]
        if str(key).lower() == "product" and all(isinstance(each, Section) for each in parts):
            yield from chain.from_iterable(map(_factors, parts))
        elif str(key).lower() not in _OWN_KEYS:
            single = Section({key: value})
            single.place = section.places[key]
            single.places = {key: single.place}
            yield single


def _words(kind: Any) -> Sequence[Any]:
    """All the values of a type that has only a few."""
    return (False, True) if kind is bool else get_args(kind) if get_origin(kind) is Literal else ()


def _with_usual_factors(space: Space) -> Space:
    """Whatever it does not speak of, and has a few values to try: words and switches, fills and arrangements."""
    schema = space.schema
    spec = schema.spec
    stated = {key for name in space.factors for key in name.split("+")}
    defaults = {**schema.size_defaults, **spec.defaults}
    added: dict[str, list[Row]] = {}
    for key in (*schema.size_defaults, *spec.attributes):
        words = [{key: each} for each in _words(schema.types[key]) if each != defaults.get(key)]
        if words:
            added[key] = [{}, *words] if key in defaults else words
    if spec.operands:
        added["fill"] = [{"fill": name} for name in USUAL_FILLS[schema.operation.judge]]
    strided = [name for name in ARRANGEMENTS if name not in ("contiguous", "far")]
    added["arrangement"] = [{}, *({"arrangement": name} for name in (*strided, "mixed", "far"))]
    if "arrangement" not in stated:
        tensors = [each.name for each in spec.operands if not each.optional]
        if schema.operation.example_sizes is None:  # or else the kernel makes its own outputs
            tensors += [name for name in spec.outputs if name not in spec.updated]
        for tensor in (each for each in tensors if not schema.operation.given.get(each, Given()).dense):
            added[f"{tensor}.arrangement"] = [{}, *({f"{tensor}.arrangement": name} for name in strided)]
    usual = {name: [*map(Choice.of, rows)] for name, rows in added.items() if name not in stated}
    return replace(space, factors=space.factors | usual)


_GUESSED_SHAPES = "m n", "n", "n k", "k", "batch m n", "k n", "m k", "m", ""
_GUESSED_NUMBERS = {int: (1, 0, -1, 2), float: (0.5, 2.0)}


def guessed_space(operation: Operation) -> Space:
    """For an operation that has no dataset. Most of its rows are invalid, and the generator finds the rest."""
    schema = schema_of(operation)
    spec = operation.spec
    factors: dict[str, list[Row]] = {}
    for name, kind in operation.attribute_types.items():
        if kind in _GUESSED_NUMBERS:
            numbers = [{name: value} for value in _GUESSED_NUMBERS[kind]]
            factors[name] = [{}, *numbers] if name in spec.defaults else numbers
    if operation.example_sizes is not None:
        usual = {name: [size] for name, size in operation.example_sizes.items()}
        filters = [condition(f"{name} > 0", usual) for name in usual]
        choices = {name: [*map(Choice.of, rows)] for name, rows in factors.items()}
        return _with_usual_factors(Space(schema, "", usual, frozenset(), choices, filters))
    operands = [each.name for each in spec.operands]
    named = parameters_of(operation.sizes) if operation.sizes else operands
    counts = [name for name in named if schema.types[name] is int and name not in spec.attributes]
    sizes = [*counts, *(name for name in ("m", "n", "k", "batch") if name not in schema.types)]
    formulas = {name: Formula(name, itemgetter(name)) for name in sizes}
    shapes = [tuple(map(formulas.get, text.split())) for text in _GUESSED_SHAPES if {*text.split()} <= {*sizes}]
    for operand in (each for each in spec.operands if each.name in named):
        rows = [{operand.name: (shape, shape) if operand.variadic else shape} for shape in shapes]
        factors[operand.name] = [{}, *rows] if operand.optional else rows
    choices = {name: [Choice.of(row, sizes) for row in rows] for name, rows in factors.items()}
    return _with_usual_factors(Space(schema, "", {name: [] for name in sizes}, frozenset({"batch"}), choices))
