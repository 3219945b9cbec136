"""Choosing the cases of a run."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any, TypeVar

from kernelproof.core.case import Case
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import BadInput, choose, located
from kernelproof.datasets.cases.combinators import check_size
from kernelproof.datasets.cases.ids import spelled
from kernelproof.datasets.cases.loader import BUNDLED, MODES, SUITE_1, Entry, read_entries
from kernelproof.datasets.cases.schema import case_named, schema_of
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.reference.operation import OPERATIONS

T = TypeVar("T")

INCLUDED = {"precommit": MODES[:1], "nightly": MODES[:2], "all": MODES[:2], "disabled": MODES[2:]}
SMALL_CASE = 10_000  # elements

_bundled_entries = cache(read_entries)


def _mentions(path: Path, ops: Iterable[str]) -> bool:
    """Parsing every bundled file would take longer than running a few cases."""
    return not {*re.findall(r"\w+", path.read_text("utf-8"))}.isdisjoint(ops)


def entries_of(ops: Collection[str], files: Iterable[Path]) -> list[Entry]:
    shipped = {*BUNDLED, *SUITE_1}
    return [
        entry
        for path in files
        if path not in shipped or _mentions(path, ops)
        for entry in (_bundled_entries if path in shipped else read_entries)(Path(path))
        if entry.op in ops
    ]


def select(
    mode: str = "precommit",
    *,
    ops: Collection[str] = (),
    dtypes: Collection[str] = (),
    ids: Collection[str] = (),
    files: Iterable[Path] = BUNDLED,
) -> list[Case]:
    """The distinct listed cases that match. A case named in `ids` need not be listed."""
    modes = MODES if ids else INCLUDED[choose("mode", mode, INCLUDED)]
    wanted_ops = {choose("operation", op, OPERATIONS) for op in ops}
    wanted_dtypes = {as_dtype(dtype).name for dtype in dtypes}
    expanded = {choose("operation", each.partition("/")[0], OPERATIONS) for each in ids} or wanted_ops or OPERATIONS
    entries = entries_of(expanded, files)
    found: dict[str, Case] = {}
    for entry in sorted((entry for entry in entries if entry.mode in modes), key=lambda entry: modes.index(entry.mode)):
        if ids and found.keys() >= {*ids}:
            break
        for case in entry.cases(schema_of(OPERATIONS[entry.op])):
            found.setdefault(case.id, case)
        with located(entry.section.place):
            check_size(len(found))
    for id in ids:
        if id not in found:
            with located(f"the case {id!r}"):
                found[id] = case_named(id)
    return [
        case
        for case in (map(found.__getitem__, dict.fromkeys(ids)) if ids else found.values())
        if (not wanted_ops or case.op in wanted_ops) and (not wanted_dtypes or case.dtype in wanted_dtypes)
    ]


def cases_named(ids: Iterable[str], files: Iterable[Path] = BUNDLED) -> list[Case]:
    """Those that can be had. Only a dataset can give an invalid case, or one with data from a file."""
    found: dict[str, Case] = {}
    others = set()
    for id in ids:
        try:
            found[id] = case_named(id)
        except BadInput:
            others.add(id)
    ops = {id.partition("/")[0] for id in others} & OPERATIONS.keys()
    listed = select("nightly", ops=ops, files=files) if ops else []
    return [*found.values(), *(case for case in listed if case.id in others)]


def input_elements(case: Case) -> int:
    return sum(prod(each.shape) for each in case.inputs)


def taking_turns(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on. Nothing is asked for before its turn."""
    waiting = deque(map(iter, sources))
    while waiting:
        source = waiting.popleft()
        for item in islice(source, 1):
            yield item
            waiting.append(source)


def interleaved(cases: Iterable[Case]) -> Iterator[Case]:
    """Operations in turn, each in a fixed shuffle with its small cases first: a plain fault shows at once."""
    by_op = defaultdict(list)
    for case in sorted(cases, key=lambda case: (input_elements(case) > SMALL_CASE, stable_hash(case.id))):
        by_op[case.op].append(case)
    return taking_turns(by_op.values())


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def attribute_values(op: str, attributes: Mapping[str, Any]) -> dict[str, set[str]]:
    """From a value or a list of values for each attribute, as a user wrote them, to their spellings in an id."""
    schema = schema_of(OPERATIONS[op]) if attributes else None
    return {
        name: {spelled(schema.typed(name, each)[1]) for each in (value if several else [value])}
        for name, value in attributes.items()
        if schema
        for several in [_depth(value) > schema.nesting(name)[0]]
    }
