"""Writing the waivers for a run's failures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from kernelproof.core.case import Case
from kernelproof.core.errors import BadInput
from kernelproof.core.files import read_bytes, read_yaml, to_yaml
from kernelproof.datasets.cases.ids import spelled
from kernelproof.validation.check.result import Result
from kernelproof.validation.triage.waivers import factors, read_waivers


def _conditions(failed: Sequence[Case], others: Sequence[Case]) -> dict[str, list[Any]] | None:
    """The fewest factors whose failing values rule out every other case, if any do. The dtype always stays."""
    values = defaultdict[str, dict[str, Any]](dict)
    for case in failed:
        for key, value in factors(case).items():
            values[key][spelled(value)] = value
    differences = [
        {key for key, value in factors(case).items() if spelled(value) not in values[key]} for case in others
    ]
    if not all(differences):
        return None
    for key in [key for key in values if key != "dtype"]:
        if all(each & values.keys() - {key} for each in differences):
            del values[key]
    return {key: [found[name] for name in sorted(found)] for key, found in values.items()}


def _one_or_many(values: Iterable[Any]) -> Any:
    listed = list(values)
    return listed[0] if len(listed) == 1 else listed


def entries_for(results: Sequence[Result], suite: Sequence[Case], reason: str, expires: date | None) -> Iterator[Any]:
    """One for each operation and check. Among the suite's cases, it matches those that failed so and no others."""
    groups, cases = defaultdict(list), {case.id: case for case in suite}
    for result in sorted(results, key=lambda result: (result.op, result.check, result.elements, result.id)):
        if result.failed:
            groups[result.op, result.check].append(result)
    unsupported = {result.id for result in results if result.status == "unsupported"}
    for (op, check), failures in groups.items():
        ids = {each.id for each in failures}
        others = [case for case in suite if case.op == op and case.id not in ids and case.id not in unsupported]
        conditions = _conditions([cases[each] for each in sorted(ids)], others) if ids <= cases.keys() else None
        listed: dict[str, Any] = {} if conditions else {"cases": sorted(ids)}
        stated: dict[str, Any] = {
            key: _one_or_many(values)
            for key, values in (conditions or {"dtype": sorted({each.dtype for each in failures})}).items()
        }
        general = {key: stated.pop(key) for key in ("dtype", "fill", "arrangement") if key in stated}
        example = f"{len(ids)} known failure{'s' * (len(ids) > 1)}, such as: {failures[0].message.splitlines()[0]}"
        entry: dict[str, Any] = {
            "reason": reason or example,
            "expires": expires and str(expires),
            "op": op,
            "check": check,
        }
        entry |= general | {"attributes": stated} | listed
        yield {key: value for key, value in entry.items() if value}


def add_waivers(path: Path, entries: list[Any]) -> None:
    """What the file holds already stays as it is, comments included."""
    text, margin, count = "waivers:", "  ", 0
    if path.exists():
        count = len(read_waivers(path))
        text = read_bytes(path).decode("utf-8-sig", "replace").rstrip()
        text = text if read_yaml(path, may_be_empty=True) else f"{text}\nwaivers:".lstrip()
        margin = next((line.partition("-")[0] for line in text.splitlines() if line.lstrip().startswith("- ")), margin)
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [text.removesuffix("[]").rstrip(), *(margin + line for line in to_yaml(entries).splitlines()), ""]
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_text(newline.join(lines), "utf-8", newline="")
        if len(read_waivers(draft)) != count + len(entries):
            raise BadInput("the list did not grow")
        draft.replace(path)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None
    except BadInput as error:
        draft.unlink()
        advice = "it must end with its list of `- ` entries; or give --waivers a new file"
        raise BadInput(f"cannot add to {path}: {advice} ({error})") from None
