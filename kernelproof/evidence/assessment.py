"""Whether a run meets a profile. docs/certification.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from kernelproof.core.case import Case
from kernelproof.core.declarations import Declarations, for_kernel
from kernelproof.core.spec import Kernel
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.datasets.profile import Profile
from kernelproof.validation.check.fixture import HAS_SPECIAL_VALUES, TOO_SLOW
from kernelproof.validation.check.judge import judge_for
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.results import Results

CONFORMANT, WITH_WAIVERS, DENIED = "conformant", "conformant with waivers", "denied"
LOOSENED = "inconclusive, since the target's declarations make the bound wider than the values"

Reasons = dict[str, list[str]]  # the cases that each applies to


class Assessment(Struct, frozen=True):
    verdict: str
    passed: dict[str, dict[str, int]]  # by operation and dtype
    obstacles: Reasons
    waived: Reasons
    excused: Reasons


def by_kernel(ids: Sequence[str]) -> dict[Kernel, list[str]]:
    found = defaultdict(list)
    for id in ids:
        found[Kernel(*id.split("/")[:2])].append(id)
    return found


def lacks_special_values(profile: Profile, result: Result) -> bool:
    """Whether the case has an infinity or a NaN, which both the target and the profile do without."""
    return (result.status, result.hint, profile.special_values) == ("unsupported", HAS_SPECIAL_VALUES, False)


def _waiver(profile: Profile, reason: str) -> tuple[str, str]:
    return (
        ("waived", reason) if profile.waivers else ("obstacles", f"waived, which the profile does not allow: {reason}")
    )


def _standing(profile: Profile, run: Results, id: str, case: Case | None) -> tuple[str, str]:
    """The field of an `Assessment` that a required case counts in, and why."""
    if (result := run.results.get(id)) is None:
        return "obstacles", "not run"
    if lacks_special_values(profile, result):
        return "excused", HAS_SPECIAL_VALUES
    if result.status == "unsupported":
        return "obstacles", f"unsupported: {result.message}"
    if result.tolerance or run.description.tolerance:
        return "obstacles", "judged by a stated tolerance, not by the derived bound"
    if case and "judged_rows" in case.row:
        return "obstacles", "only some rows were judged"
    if result.judge == "estimated":
        return "obstacles", "judged by an estimated bound, not by a derived one"
    if result.status == "waived":
        return _waiver(profile, result.waiver)
    if result.status not in ("pass", "inconclusive") or result.check or result.mismatch or result.waiver:
        return "obstacles", f"{result.status}: {result.check}"
    if result.status == "pass":
        return "passed", ""
    if result.hint == TOO_SLOW:
        return "obstacles", result.message
    if run.description.suite > 1 and case:
        usual = judge_for(CaseData(case, run.description.seed), Declarations(accuracy=profile.accuracy))
        if not usual.is_inconclusive:
            return ("waived" if profile.waivers else "obstacles"), LOOSENED
    return "excused", result.message


def _kernel_obstacles(
    profile: Profile, run: Results, kernel: Kernel, ids: Sequence[str], waived: set[str]
) -> Iterator[tuple[str, list[str]]]:
    """Waivers may excuse some cases, but not a kernel."""
    results, is_old = [run.results[id] for id in ids if id in run.results], run.description.suite == 1
    # Suite 1 recorded no slack, and only declarations could make one of its cases inconclusive.
    let_off = [each.id for each in results if each.id in waived or (is_old and each.status == "inconclusive")]
    if len(let_off) > profile.max_waived * len(ids):
        share = f"{len(let_off):,} of the {len(ids):,} cases of {kernel.op} in {kernel.dtype}"
        yield f"{share} are waived, and the profile allows {100 * profile.max_waived:g}%", let_off
    if not any(each.status == "pass" and (is_old or each.shows_something) for each in results):
        yield f"no case of {kernel.op} passed in {kernel.dtype}, of those that a gross error would fail", []


def assess(profile: Profile, required: Mapping[str, Case | None], run: Results) -> Assessment:
    """`required` is by id. Of suite 1, the ids are enough."""
    reasons = defaultdict[str, Reasons](lambda: defaultdict(list))
    for id in (ids := sorted(required)):
        field, reason = _standing(profile, run, id, required[id])
        reasons[field][reason].append(id)
    passes, waived, blocked = ({*chain(*reasons[key].values())} for key in ("passed", "waived", "obstacles"))
    passed = defaultdict[str, dict[str, int]](dict)
    obstacles: Reasons = {
        reason: [] for reason in (run.shortfall and f"the run is {run.shortfall}", run.record.mixture) if reason
    }
    for kernel, own in by_kernel(ids).items():
        passed[kernel.op][kernel.dtype] = len(passes.intersection(own))
        declared, _ = for_kernel(run.description.declarations, run.description.kernel_declarations, *kernel)
        for objection in profile.objections(declared):
            obstacles.setdefault(objection, []).extend(own)
        if blocked.isdisjoint(own):
            obstacles.update(_kernel_obstacles(profile, run, kernel, own, waived))
    obstacles |= reasons["obstacles"]
    verdict = DENIED if obstacles or not required else WITH_WAIVERS if waived else CONFORMANT
    return Assessment(verdict, dict(passed), obstacles, dict(reasons["waived"]), dict(reasons["excused"]))
