"""Writing the waivers for a run's failures."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput, counted, require
from kernelproof.core.files import MAX_BYTES, read_text, read_yaml, to_yaml
from kernelproof.datasets.cases.conditions import Condition, condition, facts
from kernelproof.datasets.cases.ids import spelled
from kernelproof.datasets.cases.selection import input_elements
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import Result
from kernelproof.validation.triage.waivers import factors, read_waivers, tensor_factors

MAX_FILTERS = 3  # with more, they would describe these failures and not their cause
SMALL_ERROR = 0.1  # where most are so small, the gross ones get an entry of their own, and do not lift the cap
LUCKY = 0.25  # passes for each case of wrong values in a region: a small tensor can be right by chance
HEADROOM = 1.5  # over the largest error seen, since other seeds give other errors


class _Condition(NamedTuple):
    """What all the failures have in common: some values of a factor, or a filter on their shapes."""

    factor: str
    values: Any
    holds: Callable[[Case], bool]


def _shared_values(failed: Sequence[Case], read: Callable[[Case], dict[str, Any]]) -> Iterator[_Condition]:
    def holds(key: str, values: Container[str], case: Case) -> bool:
        return spelled(read(case).get(key)) in values

    rows = [*map(read, failed)]
    for key in (key for key in rows[0] if all(key in row for row in rows)):
        values = {spelled(row[key]): row[key] for row in rows}
        yield _Condition(key, [values[name] for name in sorted(values)], partial(holds, key, values))


def _size_filters(failed: Sequence[Case], others: Sequence[Case]) -> Iterator[str]:
    """Limits and remainders, on each rank, extent and number of elements. Those that say most come first."""
    spec = OPERATIONS[failed[0].op].spec
    for name in (each.name for each in spec.operands if not each.variadic):
        shapes = [facts(case)[name] for case in failed]
        if None in shapes:
            continue
        if any(facts(case)[name] is None for case in others):
            yield f"{name} != None"
        measures = {
            f"{name}[{-back}]": [shape[-back] for shape in shapes] for back in range(1, min(map(len, shapes)) + 1)
        }
        measures |= {f"len({name})": [*map(len, shapes)], f"prod({name})": [*map(prod, shapes)]}
        for measure, sizes in measures.items():
            yield from (f"{measure} >= {min(sizes)}", f"{measure} <= {max(sizes)}")
            for width in (2**power for power in range(1, 9)):
                yield from (f"{measure} % {width} != 0", f"{measure} % {width} == {sizes[0] % width}")


def _shared_sizes(failed: Sequence[Case], others: Sequence[Case]) -> Iterator[_Condition]:
    def holds(test: Condition, case: Case) -> bool:
        try:
            return bool(test(facts(case)))
        except BadInput:
            return False

    for text in _size_filters(failed, others):
        test = partial(holds, condition(text, facts(failed[0])))
        if all(map(test, failed)):
            yield _Condition("filter", text, test)


def _region(failed: Sequence[Case], others: Sequence[Case], strays: float) -> dict[str, Any] | None:
    """A few conditions that every failure meets and at most `strays` others do. The dtype is always one."""
    dtype, *candidates = _shared_values(failed, factors)
    others = [case for case in others if dtype.holds(case)]
    if sum(all(each.holds(case) for each in candidates) for case in others) > strays:
        candidates += [*_shared_values(failed, tensor_factors), *_shared_sizes(failed, others)]
    chosen = [dtype]
    while len(others) > strays:
        best = min(candidates, key=lambda each: sum(map(each.holds, others)))
        left = [case for case in others if best.holds(case)]
        if len(left) == len(others) or sum(each.factor == "filter" for each in (*chosen, best)) > MAX_FILTERS:
            return None
        chosen.append(best)
        others = left
    region = {each.factor: _one_or_many(each.values) for each in chosen if each.factor != "filter"}
    return region | {"filter": " and ".join(each.values for each in chosen if each.factor == "filter")}


def _one_or_many(values: Iterable[Any]) -> Any:
    listed = list(values)
    return listed[0] if len(listed) == 1 else listed


def _cap(failures: Sequence[Result]) -> float | None:
    errors = [each.error for each in failures if each.error is not None]
    return float(f"{HEADROOM * max(*errors, 1e-30):.2g}") if len(errors) == len(failures) else None


def _by_size(failures: list[Result]) -> Iterator[tuple[list[Result], list[Result]]]:
    """The failures of each entry, and others that its region may hold, since its cap keeps them out."""
    small = [each for each in failures if each.error is not None and each.error <= SMALL_ERROR]
    gross = [each for each in failures if each.error is None or each.error > SMALL_ERROR]
    if len(small) >= len(gross) > 0:
        yield small, gross
        yield gross, []
    else:
        yield failures, []


def entries_for(results: Sequence[Result], suite: Sequence[Case], reason: str, expires: date | None) -> Iterator[Any]:
    """For each operation and check. Among the suite's cases, each matches those that failed so, and few others."""
    groups, cases = defaultdict(list), {case.id: case for case in suite}
    for result in sorted(results, key=lambda result: (result.op, result.check, result.elements, result.id)):
        if result.failed:
            groups[result.op, result.check].append(result)
    unsupported = {result.id for result in results if result.status == "unsupported"}
    for failures, over_the_cap in chain.from_iterable(map(_by_size, groups.values())):
        op, check, ids = failures[0].op, failures[0].check, {each.id for each in failures}
        left_out = ids | unsupported | {each.id for each in over_the_cap}
        others = [case for case in suite if case.op == op and case.id not in left_out]
        strays = 0.0
        if check == "values" and all(each.elements for each in failures):
            others = [case for case in others if input_elements(case)]  # an empty tensor passes in any region
            strays = LUCKY * len(ids)
        region = _region([cases[each] for each in sorted(ids)], others, strays) if ids <= cases.keys() else None
        stated = region or {"dtype": _one_or_many(sorted({each.dtype for each in failures})), "cases": sorted(ids)}
        general = {key: stated.pop(key) for key in ("dtype", "fill", "arrangement", "filter", "cases") if key in stated}
        example = f"{counted(len(ids), 'known failure')}, such as: {failures[0].message.splitlines()[0]}"
        entry: dict[str, Any] = {
            "reason": reason or example,
            "expires": expires and str(expires),
            "op": op,
            "check": check,
            "max_error": _cap(failures) if check == "values" else None,
        }
        tensors = {key: stated.pop(key) for key in [*stated] if "." in key}
        entry |= general | {"tensors": tensors, "attributes": stated}
        yield {key: value for key, value in entry.items() if value}


def add_waivers(path: Path, entries: list[Any]) -> None:
    """What the file holds already stays as it is, comments included."""
    text, margin, count = "waivers:", "  ", 0
    if path.exists():
        count = len(read_waivers(path))
        text = read_text(path).rstrip()
        text = text if read_yaml(path, may_be_empty=True) else f"{text}\nwaivers:".lstrip()
        margin = next((line.partition("-")[0] for line in text.splitlines() if line.lstrip().startswith("- ")), margin)
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [text.removesuffix("[]").rstrip(), *(margin + line for line in to_yaml(entries).splitlines()), ""]
    content = newline.join(lines).encode()
    named = counted(sum(len(each.get("cases", ())) for each in entries), "failure")
    cause = f"{named} fit no region, and their ids would take it past the limit of {MAX_BYTES >> 20} MiB"
    advice = "Fix the largest causes first, or write an entry for a whole operation, with a `max_error`"
    require(len(content) <= MAX_BYTES, f"cannot add to {path}: {cause}. {advice}")
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_bytes(content)
        if len(read_waivers(draft)) != count + len(entries):
            raise BadInput("the list did not grow")
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    except BadInput as error:
        draft.unlink()
        advice = "it must end with its list of `- ` entries; or give --waivers a new file"
        raise BadInput(f"cannot add to {path}: {advice} ({error})") from None
