"""Hypothesis strategies that vary known cases. A change is kept only if the case stays valid."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from hypothesis import strategies as st

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.case import Case
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import require
from kernelproof.datasets.cases import variation
from kernelproof.datasets.cases.combinators import Row
from kernelproof.datasets.cases.loader import SUITE_1
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.generation.plan import first_cases
from kernelproof.reference.operation import find_operation

MAX_WORK = 1 << 19


def sizes() -> st.SearchStrategy[int]:
    """Extents, mostly small or beside a multiple of a vector's width, and now and then 0."""
    edges = [width * count + off for width in (8, 16, 64, 256) for count in (1, 2, 3, 4) for off in (-1, 0, 1)]
    pools = range(1, 10), range(1, 34), range(34), edges, range(1, 300), (*edges, 2047, 4096, 4099)
    return st.one_of(*(st.sampled_from(pool) for pool in pools))


def arrangements() -> st.SearchStrategy[str]:
    return st.sampled_from([name for name in (*ARRANGEMENTS, "mixed", "mixed") if name != "far"])


def cases(
    op: str,
    dtypes: Iterable[Any] = (),
    *,
    where: Callable[[Case], object] = bool,
    like: Iterable[Case] | None = None,
) -> st.SearchStrategy[Case]:
    """Cases of `op` in `dtypes` (by default, all of its own) that satisfy `where`.

    They are varied from the cases in `like`: by default, the bundled precommit ones.
    """
    spec = find_operation(op).spec
    names = [as_dtype(each).name for each in dtypes] or spec.dtypes
    if like is None:  # with suite 1, whose cases a `where` may have been written for
        like = [*first_cases([spec.name], names), *select(ops=[spec.name], files=SUITE_1)]
    known = [case for case in like if case.op == spec.name and not case.valid_twin]
    starts = [case for case in known if case.dtype in names and where(case) and variation.work(case) <= MAX_WORK]
    require(starts, f"no case of {spec.name} to start from; give it a dataset")
    # An entry that lists many sizes is no more likely than one that lists few.
    entries, seen = defaultdict(list), defaultdict[str, dict[str, Any]](dict)
    for case in starts:
        entries[case.source].append(case)
    for case in known:
        for key in case.row.keys() - {"samples", "dtype", "arrangement", *(each.name for each in spec.operands)}:
            seen[key][repr(case.row[key])] = case.row[key]
    pools = {key: st.sampled_from(list(seen[key].values())) for key in sorted(seen)}
    pools |= {"dtype": st.sampled_from(names), "arrangement": arrangements()}
    ranges = {
        key: range(max(min(found), -8), min(max(found), 16) + 2)
        for key in spec.attributes
        if (found := [value for each in seen[key].values() for _, value in variation.integers(each, ())])
        and min(found) <= 16
    }

    # The datasets show what sizes the reference can afford.
    limit = 4 * max((size for case in starts for _, size in variation.sizes(case)), default=0) + 34

    def pick(draw: st.DrawFn, choices: list[Any]) -> Any:
        return draw(st.sampled_from(choices))

    def resized(draw: st.DrawFn, case: Case) -> Row:
        found = variation.sizes(case)
        return variation.replaced(case.row, pick(draw, found)[0], draw(any_size) % limit) if found else case.row

    def reranked(draw: st.DrawFn, case: Case) -> Row:
        return variation.with_rank(case, *pick(draw, [((), 1), ((1,), 0), ((2,), 0), ((3,), 0)]))

    def swapped(draw: st.DrawFn, case: Case) -> Row:
        return {**case.row, (key := pick(draw, list(pools))): draw(pools[key])}

    def nudged(draw: st.DrawFn, case: Case) -> Row:
        row = {**case.attributes, **case.row}
        places = [place for key in ranges for place, _ in variation.integers(row[key], (key,))]
        if not places:
            return swapped(draw, case)
        place = pick(draw, places)
        if len(place) == 2 and draw(st.booleans()):
            return {**case.row, place[0]: tuple(draw(st.permutations(row[place[0]])))}
        return {**case.row, place[0]: variation.replaced(row, [place], pick(draw, [*ranges[place[0]]]))[place[0]]}

    any_size, start = sizes(), st.one_of(*map(st.sampled_from, entries.values()))
    changes = st.lists(
        st.sampled_from([resized, resized, resized, swapped, swapped, nudged, reranked]), min_size=2, max_size=8
    )

    @st.composite
    def varied(draw: st.DrawFn) -> Case:
        case: Case = draw(start)
        for change in draw(changes):
            changed = variation.case_of(spec.name, change(draw, case))
            fits = changed and changed.id != case.id and variation.work(changed) <= MAX_WORK and where(changed)
            if changed and fits and variation.is_valid(changed):
                case = changed
        return case

    return varied()
