"""Known failures that do not turn a run red. docs/waivers.md describes the file."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from math import inf
from pathlib import Path
from typing import Any

from msgspec import Struct, structs
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from kernelproof.core.arrangements import ARRANGEMENTS
from kernelproof.core.case import Case
from kernelproof.core.conversion import convert, stated_fields
from kernelproof.core.dtypes import as_dtype
from kernelproof.core.errors import BadInput, choose, counted, located, require
from kernelproof.core.files import Section, read_yaml
from kernelproof.core.text import printable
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
_OF_A_TENSOR = ("dtype", "arrangement", "fill")
_NOT_LIMITS = ("reason", "expires", "details", "versions")


class _Entry(Struct):
    reason: str = ""
    expires: date | None = None
    op: list[str] = []
    dtype: list[str] = []
    check: list[str] = []
    attributes: dict[str, Any] = {}
    operands: list[str] = []
    tensors: dict[str, Any] = {}
    fill: list[str] = []
    arrangement: list[str] = []
    filter: str = ""
    cases: list[str] = []
    message: str = ""
    max_error: float | None = None
    details: dict[str, Any] = {}
    versions: list[Any] = []


class _File(Struct):
    waivers: Any = None
    format: int = 1


def factors(case: Case) -> dict[str, Any]:
    """What a waiver can tell cases of one operation apart by, besides their ids."""
    presented = {"fill": case.row.get("fill", "random"), "arrangement": case.row.get("arrangement", "contiguous")}
    return {"dtype": case.dtype, **presented, **case.attributes}


def tensor_factors(case: Case) -> dict[str, str]:
    """Such as `out.arrangement`, whichever key of the row gave it."""
    slots = (*case.inputs, *case.outputs)
    return {f"{each.name}.{key}": getattr(each, key) for each in reversed(slots) for key in _OF_A_TENSOR}


def _tensor_values(stated: Mapping[str, Any], tensors: Collection[str]) -> Iterator[tuple[str, set[str]]]:
    for name, values in stated.items():
        chosen = choose("key", name, [f"{tensor}.{key}" for tensor in tensors for key in _OF_A_TENSOR])
        key, texts = chosen.partition(".")[2], convert(values, list[str])
        yield chosen, {as_dtype(each).name if key == "dtype" else choose(key, each, _CHOICES[key]) for each in texts}


def _specifier(text: Any) -> SpecifierSet:
    """As pip reads it. A bare version stands for all that begin so."""
    require(isinstance(text, str), f"versions: put {text} in quotes, or 1.10 would be read as 1.1")
    bare = re.fullmatch(r"v?(\d+(?:\.\d+)*)(?:\.\*)?", text.strip())
    try:
        return SpecifierSet(f"=={bare[1]}.*" if bare else text)
    except InvalidSpecifier:
        raise BadInput(f"versions: cannot read {text!r}; write '2.9', or a range such as '>=2.4,<2.10'") from None


class Waiver:
    def __init__(self, section: Section) -> None:
        self.place, entry = section.place, _Entry(**stated_fields(section, _Entry))
        with located(self.place):
            for key, value in section.items():  # a condition left blank must not widen the waiver
                require(value not in (None, "", [], {}) or str(key).lower() == "expires", f"`{key}` has no value")
            require(entry.reason.strip(), "a waiver needs a `reason`")
            limits = (getattr(entry, key) for key in _Entry.__struct_fields__ if key not in _NOT_LIMITS)
            require(any(limits), "this would waive everything; give an op, dtype, check, attributes or cases")
            require(entry.max_error is None or 0 < entry.max_error < inf, "`max_error` must be a positive number")
            self._versions = [_specifier(each) for each in entry.versions]
            chosen = {
                key: {choose(key, each, known) for each in getattr(entry, key)} for key, known in _CHOICES.items()
            }
            chosen["dtype"] = {as_dtype(name).name for name in entry.dtype}
            ops, self._checks = sorted(chosen.pop("op")), chosen.pop("check")
            known = {name for op in ops or OPERATIONS for name in OPERATIONS[op].spec.attributes}
            attributes = {choose("attribute", name, sorted(known)): value for name, value in entry.attributes.items()}
            named = {each.name for op in ops or OPERATIONS for each in OPERATIONS[op].spec.operands}
            self._operands = {choose("operand", name, sorted(named)) for name in entry.operands}
            outputs = {name for op in ops or OPERATIONS for name in OPERATIONS[op].spec.outputs}
            self._tensors = dict(_tensor_values(entry.tensors, sorted(named | outputs)))
            self._filter = condition(entry.filter, known | named) if entry.filter else None
            self.allowed = {
                op: {key: values for key, values in chosen.items() if values} | attribute_values(op, attributes)
                for op in ops or OPERATIONS
                if attributes.keys() <= {*OPERATIONS[op].spec.attributes}
            }
        self.reason = printable(entry.reason)
        self.expires, self.ids, self._message = entry.expires, {*entry.cases}, printable(entry.message)
        self.max_error, self._details = entry.max_error, entry.details
        self.filter_error = ""

    def is_for(self, details: Mapping[str, str]) -> bool:
        """Whether a target with these details is the one meant: each must contain the text given, or one of them."""
        known = {key.lower(): text.lower() for key, text in details.items()}
        return all(
            any(str(each).lower() in known.get(key.lower(), "") for each in convert(texts, list[Any]))
            for key, texts in self._details.items()
        )

    def why_lapsed(self, details: Mapping[str, str]) -> str:
        """Why it does not apply today, to this version of the target. Empty if it does."""
        if self.expires and self.expires < date.today():
            return f"expired on {self.expires}, and no longer applies"
        stated = next((text for key, text in details.items() if key.lower() == "version"), "")
        version = re.search(r"\d+(\.\d+)+", stated) or re.search(r"\d+", stated)
        if not self._versions or (version and any(version[0] in each for each in self._versions)):
            return ""
        found = f"the target's is {version[0]}" if version else "the target's details give none"
        return f"is for version {' or '.join(map(str, self._versions))}, but {found}"

    def covers(self, case: Case) -> bool:
        if (self.ids and case.id not in self.ids) or self._operands - {slot.name for slot in case.inputs}:
            return False
        values = factors(case)
        if not all(spelled(values[key]) in allowed for key, allowed in self.allowed[case.op].items()):
            return False
        if any(tensor_factors(case).get(key) not in allowed for key, allowed in self._tensors.items()):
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

    def why_too_wrong(self, result: Result) -> str:
        if self.max_error is None or (result.error is not None and result.error <= self.max_error):
            return ""
        found = "has no size" if result.error is None else f"is {result.error:g}"
        return f"allows an error of {self.max_error:g}, but this one {found}"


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
    """Those for a target with these `details`. `shipped` is the file of a bridge's known bugs."""

    def __init__(self, waivers: Iterable[Waiver], details: Mapping[str, str] = {}, shipped: Path | None = None) -> None:
        self._seen = {waiver: Counter[str]() for waiver in waivers if waiver.is_for(details)}
        self._lapsed = {waiver: waiver.why_lapsed(details) for waiver in self._seen}
        self._shipped = shipped
        self._by_op = defaultdict(list)
        for waiver in self._seen:
            for op in waiver.allowed:
                self._by_op[op].append(waiver)

    def applied(self, case: Case, result: Result) -> Result:
        near_miss = ""
        for waiver in self._by_op[case.op] if result.failed else ():
            if waiver.covers(case) and waiver.explains(result):
                obstacle = self._lapsed[waiver] or waiver.why_too_wrong(result)
                if not obstacle:
                    return structs.replace(result, status="waived", waiver=waiver.reason)
                near_miss = f"the waiver {waiver.reason!r} {obstacle}"
        if near_miss:
            return structs.replace(result, hint="; ".join(filter(None, [result.hint, near_miss])))
        return result

    def note(self, case: Case, result: Result) -> None:
        for waiver in self._by_op[case.op]:
            if waiver.covers(case):
                self._seen[waiver]["needed" if result.check and waiver.explains(result) else result.status] += 1

    def stale(self, complete: bool, ops: Collection[str], dtypes: Collection[str]) -> Iterator[str]:
        """A run that was not `complete`, or kept to other `ops` or `dtypes`, cannot show that one matches nothing."""
        unneeded = []  # the lines of shipped ones, which span both modes and are not the user's to mend
        for waiver, seen in self._seen.items():
            path, _, line = waiver.place.rpartition(":")
            only_passes = seen["pass"] and not seen["needed"]
            if path == str(self._shipped):
                if only_passes and complete and not self._lapsed[waiver]:
                    unneeded.append(line)
            elif self._lapsed[waiver]:
                yield f"{waiver.place}: this waiver {self._lapsed[waiver]}"
            elif waiver.filter_error and not seen:
                yield f"{waiver.place}: this waiver covers no case, and {waiver.filter_error}"
            elif only_passes:
                yield f"{waiver.place}: this waiver covers only passing cases ({seen['pass']:,} in this run)"
            elif not seen["needed"] and complete and waiver.concerns(ops, dtypes):
                yield f"{waiver.place}: this waiver matches nothing in this run"
        if unneeded:
            shipped = counted(len(unneeded), "shipped waiver")
            yield f"{shipped} covered only passing cases in this run: {self._shipped}:{', '.join(unneeded)}"
