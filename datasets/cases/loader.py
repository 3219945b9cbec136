"""Dataset files: YAML in, cases out. docs/datasets.md describes the format."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from math import prod
from pathlib import Path
from typing import Any, Literal, get_origin

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.conversion import convert
from kernelproof.core.dtypes import DTYPES, FLOAT, FLOAT8, DType
from kernelproof.core.errors import BadInput, choose, located, nearest, require
from kernelproof.core.files import MAX_DEPTH, Section, read_yaml
from kernelproof.core.stored import Stored
from kernelproof.datasets.cases.combinators import AnyOf, Dataset, chain, check_size, product, zipped
from kernelproof.datasets.cases.conditions import Formula, condition, names_in
from kernelproof.datasets.cases.schema import Schema, typed_value
from kernelproof.reference.operation import OPERATIONS

MODES = ("precommit", "nightly", "disabled")
SPACE = "space"  # in place of a mode
FOLDER = Path(__file__).parent.parent
BUNDLED = tuple(path for folder in ("listed", "spaces") for path in sorted((FOLDER / folder).glob("*.yaml")))
SUITE_1 = tuple(sorted((FOLDER / "suite_1").glob("*.yaml")))  # never edited: its certificates are checked against it
NETWORKS = {path.stem: path for path in sorted((FOLDER / "networks").glob("*.yaml"))}
OPTIONAL = {path.stem: path for path in sorted((FOLDER / "optional").glob("*.yaml"))}

_COMBINATORS = ("product", "zip", "chain", "filter", "reason")
_TUPLE = r"\((?: *-?\d{1,18} *,)+(?: *-?\d{1,18})? *\)"


def _items(section: Any, what: str) -> Iterator[tuple[Any, Any, str]]:
    require(isinstance(section, Section), f"expected {what}, got {section!r:.60}")
    return ((key, value, section.places[key]) for key, value in section.items())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_lists(value: Any) -> Any:
    """With `4x9` and `(4, 9)` as [4, 9]. Within square brackets, YAML has split the latter at its commas."""
    if isinstance(value, list):
        text = ",".join(map(str, value))
        is_split = text.startswith("(") and re.fullmatch(f"{_TUPLE}(,{_TUPLE})*", text)
        return [*map(_as_lists, re.findall(_TUPLE, text) if is_split else value)]
    if isinstance(value, str) and re.fullmatch(rf"{_TUPLE}|\d{{1,18}}( ?[xX\u00d7] ?\d{{1,18}})+", value):
        return [*map(int, re.findall(r"-?\d+", value))]
    return value


def _nested(item: Any, depth: int) -> Any:
    """A bare size is a shape of rank 1."""
    return item if depth <= 0 or isinstance(item, tuple) else (_nested(item, depth - 1),)


def _form(value: Any) -> str:
    """The key of a mapping that has only one."""
    return str(*value).lower() if isinstance(value, Section) and len(value) == 1 else ""


def _sets(section: Any) -> dict[str, Any]:
    return {
        str(name).lower(): _as_lists(_listed(values)) for name, values, _ in _items(section, "named lists of values")
    }


@cache
def _shared_sets() -> dict[str, Any]:
    return _sets(read_yaml(FOLDER / "sets.yaml"))


def _dtype_sets(dtypes: tuple[str, ...]) -> dict[str, Any]:
    groups = {"all": DTYPES, "float": FLOAT, "float8": FLOAT8}
    groups |= {kind: [name for name in DTYPES if DTYPES[name].kind == kind] for kind in ("integer", "quantized")}
    groups |= {"other_float": FLOAT[1:], "others": [name for name in DTYPES if name != "float32"]}
    return {name: [dtype for dtype in dtypes if dtype in members] for name, members in groups.items()}


@dataclass(frozen=True)
class Entry:
    """One entry of a file, not yet expanded."""

    op: str
    mode: str
    section: Section
    sets: Mapping[str, Any]
    folder: Path

    def reader(self, schema: Schema) -> "Reader":
        return Reader(schema, {**_dtype_sets(schema.spec.dtypes), **self.sets}, self.folder)

    def cases(self, schema: Schema) -> list[Case]:
        rows = self.reader(schema).entry(self.section)
        with located(self.section.place):
            return list(schema.cases(rows, self.section.place))


def is_bundled(case: Case) -> bool:
    return case.source.startswith(f"{FOLDER}/")


def find_datasets(name: str) -> list[Path]:
    """A file, or a shipped dataset by its name."""
    if "/" in name or "." in name or Path(name).exists():
        return [Path(name)]
    shipped = {key: [path] for key, path in (OPTIONAL | NETWORKS).items()} | {"networks": [*NETWORKS.values()]}
    return shipped[choose("dataset", name, shipped)]


def read_entries(path: Path) -> list[Entry]:
    document = list(_items(read_yaml(path), "operations"))
    sets, entries = dict(_shared_sets()), []
    for key, value, place in sorted(document, key=lambda item: str(item[0]).lower() != "sets"):
        with located(place):
            ops = [choose("operation", name.strip(), [*OPERATIONS, "sets"]) for name in str(key).split(",")]
            if ops == ["sets"]:
                sets |= _sets(value)
                continue
            modes = list(_items(value, f"some of {', '.join((*MODES, SPACE))}"))
        for name, sections, mode_place in modes:
            with located(mode_place):
                mode = choose("mode", name, (*MODES, SPACE))
                for section in _listed(sections or []):
                    require(isinstance(section, Section), f"expected an entry of `key: values`, got {section!r:.60}")
                    entries += [Entry(op, mode, section, sets, path.parent) for op in ops if op != "sets"]
    return entries


@dataclass(frozen=True)
class Reader:
    schema: Schema
    sets: Mapping[str, Any]
    folder: Path  # which files of data are relative to
    variables: Collection[str] = ()  # that a formula may name, in a space

    def entry(self, section: Section, zipping: bool = False) -> Dataset:
        parts, filters = [], []
        for name, value, place in _items(section, "an entry"):
            with located(place):
                key = choose("key", name, [*self.schema.types, *_COMBINATORS])
                require(value is not None or key == "reason", f"{key}: no value is given")
                if key == "filter":
                    filters += [(condition(str(text), self.schema.types), place) for text in _listed(value)]
                elif key not in _COMBINATORS:
                    with located(key):
                        parts.append(Dataset({key: item} for item in self.column(key, value)))
                elif key != "reason":
                    require(value, f"{key} is empty")
                    require(all(isinstance(item, Section) for item in _listed(value)), f"{key} takes entries")
            if key in ("product", "zip", "chain"):
                nested = [self.entry(item, zipping=key == "zip" and item is value) for item in _listed(value)]
                with located(place):
                    parts.append({"product": product, "zip": zipped, "chain": chain}[key](*nested))
        with located(section.place):
            rows = zipped(*parts) if zipping else product(*parts)
        defaults = {**self.schema.size_defaults, **self.schema.spec.defaults}
        for keep, place in filters:
            with located(place):
                rows = rows.filter(lambda row, keep=keep: keep({**defaults, **row}))  # type: ignore[misc]
        return rows

    def column(self, key: str, value: Any) -> list[Any]:
        if key == "samples":
            check_size(count := convert(value, int))
            return list(range(count))
        if key == "invalid":
            return [changes for section in _listed(value) for changes in self.entry(section)]
        depth, kind = self.schema.nesting(key)
        require(depth or value != [], "the list is empty, so the entry would have no case")
        return self.values(_as_lists(value) if depth else value, depth, kind)

    def _is_formula(self, value: Any, kind: Any) -> bool:
        takes_text = kind in (str, DType, Stored) or get_origin(kind) is Literal
        return isinstance(value, str) and not takes_text and not names_in(value).isdisjoint(self.variables)

    def depth(self, value: Any, hops: int = 0) -> int:
        """Levels of list in `value`, where a set or a pick counts as one of its members."""
        require(hops <= MAX_DEPTH, "sets refer to each other without end")
        if (members := self.members(value)) is not None:
            return max((self.depth(member, hops + 1) for member in members[:1]), default=0)
        if isinstance(value, list):
            return 1 + max((self.depth(item, hops + 1) for item in value), default=0)
        return 0

    def members(self, value: Any) -> list[Any] | None:
        if isinstance(value, str):
            return self.sets.get(value.lower())
        if _form(value) == "range":
            ends = convert(_listed(*value.values()), list[int])
            require(len(ends) in (1, 2), "range takes a stop, or a start and a stop")
            check_size(ends[-1] - ends[0] * (len(ends) - 1))
            return list(range(*ends))
        return [*map(_as_lists, value.values())] if _form(value) == "any" else None

    def values(self, value: Any, depth: int, kind: Any, hops: int = 0) -> list[Any]:
        """Everything that `value` stands for, each with `depth` levels of tuple around items of type `kind`."""
        require(hops <= MAX_DEPTH, "sets refer to each other without end")
        members = self.members(value)
        if members is None and isinstance(value, list) and self.depth(value) > depth:
            members = value
        if members is not None:
            found: list[Any] = []
            for member in members:
                found += self.values(member, depth, kind, hops + 1)
                check_size(len(found))
            return [AnyOf(tuple(found))] if found and _form(value) == "any" else found
        if isinstance(value, list):
            items = [self.values(item, depth - 1, kind, hops + 1) for item in value]
            check_size(prod(map(len, items)))
            return list(itertools.product(*items))
        try:
            if self._is_formula(value, kind):
                evaluate = condition(value, self.variables)  # to a number, or to a whole shape or list
                return [Formula(value, lambda row: _nested(evaluate(row), depth))]
            item = typed_value(value, kind)
        except BadInput as error:
            is_cut = isinstance(value, str) and value.count("(") > value.count(")")
            require(not is_cut, f"a comma ends the value {value!r} here; write a shape as [4, 9] or 4x9")
            if isinstance(value, str) and "did you mean" not in str(error) and (name := nearest(value, self.sets)):
                raise BadInput(f"unknown set {value!r}; did you mean {name!r}?") from None
            raise
        if isinstance(item, Stored):
            item = structs.replace(
                item, file=str((self.folder / Path(item.file.replace("\\", "/")).expanduser()).resolve())
            )
        return [_nested(item, depth)]
