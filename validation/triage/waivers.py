"""Known failures that do not turn a run red. docs/waivers.md describes the file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.case import Case
from kernelproof.core.conversion import convert, stated_fields
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import BadInput, choose, located, require
from kernelproof.core.files import Section, read_yaml
from kernelproof.datasets.cases.conditions import condition, facts
from kernelproof.datasets.cases.ids import spelled
from kernelproof.datasets.cases.selection import attribute_values
from kernelproof.datasets.data.fills import FILLS
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.result import CHECKS, Result

_CHOICES: dict[str, Collection[str]] = {
    "op": OPERATIONS,
    "check": CHECKS,
    "fill": FILLS,
    "arrangement": (*ARRANGEMENTS, "mixed"),
}


_NOT_LIMITS = ("reason", "expires", "details")


class _Entry(Struct):
    reason: str = ""
    expires: date | None = None
    op: list[str] = []
    dtype: list[str] = []
    check: list[str] = []
    attributes: dict[str, Any] = {}
    operands: list[str] = []
    fill: list[str] = []
    arrangement: list[str] = []
    filter: str = ""
    cases: list[str] = []
    message: str = ""
    details: dict[str, Any] = {}


class _File(Struct):
    waivers: Any = None
    format: int = 1


def factors(case: Case) -> dict[str, Any]:
    """What a waiver can tell cases of one operation apart by, besides their ids."""
    presented = {"fill": case.row.get("fill", "random"), "arrangement": case.row.get("arrangement", "contiguous")}
    return {"dtype": case.dtype, **presented, **case.attributes}


class Waiver:
    def __init__(self, section: Section) -> None:
        self.place, entry = section.place, _Entry(**stated_fields(section, _Entry))
        with located(self.place):
            for key, value in section.items():  # a condition left blank must not widen the waiver
                require(value not in (None, "", [], {}) or str(key).lower() == "expires", f"`{key}` has no value")
            require(entry.reason.strip(), "a waiver needs a `reason`")
            limits = (getattr(entry, key) for key in _Entry.__struct_fields__ if key not in _NOT_LIMITS)
            require(any(limits), "this would waive everything; give an op, dtype, check, attributes or cases")
            chosen = {
                key: {choose(key, each, known) for each in getattr(entry, key)} for key, known in _CHOICES.items()
            }
            chosen["dtype"] = {as_dtype(name).name for name in entry.dtype}
            ops, self._checks = sorted(chosen.pop("op")), chosen.pop("check")
            known = {name for op in ops or OPERATIONS for name in OPERATIONS[op].spec.attributes}
            attributes = {choose("attribute", name, sorted(known)): value for name, value in entry.attributes.items()}
            named = {each.name for op in ops or OPERATIONS for each in OPERATIONS[op].spec.operands}
            self._operands = {choose("operand", name, sorted(named)) for name in entry.operands}
            self._filter = condition(entry.filter, known | named) if entry.filter else None
            self.allowed = {
                op: {key: values for key, values in chosen.items() if values} | attribute_values(op, attributes)
                for op in ops or OPERATIONS
                if attributes.keys() <= {*OPERATIONS[op].spec.attributes}
            }
        self.reason, self.expires, self.ids, self._message = entry.reason, entry.expires, {*entry.cases}, entry.message
        self.expired, self._details = self.expires is not None and self.expires < date.today(), entry.details
        self.filter_error = ""

    def is_for(self, details: Mapping[str, str]) -> bool:
        """Whether a target with these details is the one meant: each must contain the text given, or one of them."""
        known = {key.lower(): text.lower() for key, text in details.items()}
        return all(
            any(str(each).lower() in known.get(key.lower(), "") for each in convert(texts, list[Any]))
            for key, texts in self._details.items()
        )

    def covers(self, case: Case) -> bool:
        if (self.ids and case.id not in self.ids) or self._operands - {slot.name for slot in case.inputs}:
            return False
        values = factors(case)
        if not all(spelled(values[key]) in allowed for key, allowed in self.allowed[case.op].items()):
            return False
        try:
            return not self._filter or bool(self._filter(facts(case)))
        except BadInput as error:  # `x[3] > 1` says nothing of a matrix
            self.filter_error = str(error)
            return False

    def concerns(self, ops: Collection[str], dtypes: Collection[str]) -> bool:
        chosen_ops, names = {choose("op", op, OPERATIONS) for op in ops}, {as_dtype(each).name for each in dtypes}
        return any(
            (not ops or op in chosen_ops) and (not names or names & allowed.get("dtype", names))
            for op, allowed in self.allowed.items()
        )

    def explains(self, result: Result) -> bool:
        return (not self._checks or result.check in self._checks) and self._message in result.message


def read_waivers(path: Path, in_target_file: bool = False) -> list[Waiver]:
    """A target file holds its waivers, or names the file that does."""
    document = read_yaml(path, may_be_empty=True)
    if in_target_file:
        listed = next((value for key, value in document.items() if str(key).lower() == "waivers"), None)
        if isinstance(listed, str):
            return read_waivers(path.parent / listed)
    else:
        file = _File(**stated_fields(document, _File))
        require(file.format == 1, f"{path}: format {file.format} needs a newer kernelproof")
        listed = file.waivers
    sections = listed if isinstance(listed, list) else [] if listed is None else [listed]
    for section in sections:
        require(isinstance(section, Section), f"{path}: a waiver is `key: value` lines, not {section!r:.60}")
    return [Waiver(section) for section in sections]


class Waivers:
    def __init__(self, waivers: Iterable[Waiver]) -> None:
        self._seen = {waiver: Counter[str]() for waiver in waivers}
        self._by_op = defaultdict(list)
        for waiver in self._seen:
            for op in waiver.allowed:
                self._by_op[op].append(waiver)

    def applied(self, case: Case, result: Result) -> Result:
        for waiver in self._by_op[case.op] if result.failed else ():
            if not waiver.expired and waiver.covers(case) and waiver.explains(result):
                return structs.replace(result, status="waived", waiver=waiver.reason)
        return result

    def note(self, case: Case, result: Result) -> None:
        for waiver in self._by_op[case.op]:
            if waiver.covers(case):
                self._seen[waiver]["needed" if result.check and waiver.explains(result) else result.status] += 1

    def stale(self, complete: bool, ops: Collection[str], dtypes: Collection[str]) -> Iterator[str]:
        """A run that was not `complete`, or kept to other `ops` or `dtypes`, cannot show that one matches nothing."""
        for waiver, seen in self._seen.items():
            if waiver.expired:
                yield f"{waiver.place}: this waiver expired on {waiver.expires}, and no longer applies"
            elif waiver.filter_error and not seen:
                yield f"{waiver.place}: this waiver covers no case, and {waiver.filter_error}"
            elif seen["pass"] and not seen["needed"]:
                yield f"{waiver.place}: this waiver covers only passing cases ({seen['pass']:,} in this run)"
            elif not seen["needed"] and complete and waiver.concerns(ops, dtypes):
                yield f"{waiver.place}: this waiver matches nothing in this run"
