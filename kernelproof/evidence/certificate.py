"""Whether a run meets a profile, and the certificate that says so. docs/certification.md describes it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from kernelproof.core.declarations import for_kernel
from kernelproof.core.errors import BadInput, require
from kernelproof.core.provenance import digest, now
from kernelproof.datasets.profile import Profile, read_profile
from kernelproof.evidence.rendering import render
from kernelproof.evidence.signing import sign
from kernelproof.validation.check.fixture import HAS_SPECIAL_VALUES
from kernelproof.validation.check.result import Result
from kernelproof.validation.run.results import Description, Results, read_results
from kernelproof.validation.run.settings import Settings

FORMAT = 1
CONFORMANT, WITH_WAIVERS, DENIED = "conformant", "conformant with waivers", "denied"
SHOWN = 3  # cases for each reason

Reasons = dict[str, list[str]]  # the cases that each applies to


class Assessment(Struct, frozen=True):
    verdict: str
    passed: dict[str, dict[str, int]]  # by operation and dtype
    obstacles: Reasons
    waived: Reasons
    excused: Reasons


class Certificate(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    assessment: Assessment
    issued: str
    profile: Profile
    run: Description
    digests: dict[str, str]  # of the files beside it
    required: list[str]


def _standing(profile: Profile, result: Result | None) -> tuple[str, str]:
    """The field of an `Assessment` that a required case counts in, and why."""
    if result is None:
        return "obstacles", "not run"
    if result.status == "unsupported":
        if result.hint == HAS_SPECIAL_VALUES and not profile.special_values:
            return "excused", HAS_SPECIAL_VALUES
        return "obstacles", f"unsupported: {result.message}"
    if result.tolerance:
        return "obstacles", "judged by a stated tolerance, not by the derived bound"
    if result.status == "waived":
        return (
            ("waived", result.waiver)
            if profile.waivers
            else ("obstacles", f"waived, which the profile does not allow: {result.waiver}")
        )
    if result.status == "inconclusive":  # which is the data's doing, and not the kernel's
        return "excused", result.message
    return ("passed", "") if result.status == "pass" else ("obstacles", f"{result.status}: {result.check}")


def assess(profile: Profile, required: Sequence[str], run: Results) -> Assessment:
    reasons = defaultdict[str, Reasons](lambda: defaultdict(list))
    passed = defaultdict[str, dict[str, int]](dict)
    for id in required:
        field, reason = _standing(profile, run.results.get(id))
        reasons[field][reason].append(id)
        op, dtype = id.split("/")[:2]
        passed[op][dtype] = passed[op].get(dtype, 0) + (field == "passed")
    stated = run.description.declarations, run.description.kernel_declarations
    declared = [for_kernel(*stated, op, dtype)[0] for op in passed for dtype in passed[op]]
    general = list(dict.fromkeys(objection for each in declared for objection in profile.objections(each)))
    if run.shortfall:
        general.append(f"the run is {run.shortfall}")
    if not reasons["obstacles"]:  # waivers may excuse cases, but not a whole kernel
        general += [
            f"no case of {op} passed in {dtype}" for op in passed for dtype in passed[op] if not passed[op][dtype]
        ]
    obstacles = {**{reason: [] for reason in general}, **reasons["obstacles"]}
    verdict = DENIED if obstacles or not required else WITH_WAIVERS if reasons["waived"] else CONFORMANT
    return Assessment(verdict, dict(passed), obstacles, dict(reasons["waived"]), dict(reasons["excused"]))


def kernels_of(ids: Sequence[str]) -> str:
    dtypes = defaultdict(set)
    for op, dtype, *_ in (id.split("/") for id in ids):
        dtypes[op].add(dtype)
    return ", ".join(f"{op} ({' '.join(sorted(dtypes[op]))})" for op in sorted(dtypes))


def lines(certificate: Certificate) -> Iterator[str]:
    found, profile = certificate.assessment, certificate.profile
    for title, reasons in (("in the way", found.obstacles), ("waived", found.waived), ("excused", found.excused)):
        for reason, ids in reasons.items():
            yield f"{title}: {reason}"
            if ids:
                yield f"  {len(ids):,} case(s) of {kernels_of(ids)}"
            yield from (f"  {id}" for id in ids[:SHOWN])
    passed = sum(sum(counts.values()) for counts in found.passed.values())
    tally = f"{passed:,} of {len(certificate.required):,} required cases passed"
    yield f"{found.verdict}: {certificate.run.target}, profile {profile.name} version {profile.version}; {tally}"


def issue(settings: Settings, key: Path | None) -> int:
    """For the run that has just ended."""
    (profile, datasets), run = read_profile(settings.profile), read_results(folder := Path(settings.out))
    required = sorted(case.id for case in profile.cases(datasets))
    require(required, f"the profile {profile.name} requires no case")
    certificate = Certificate(
        assessment=assess(profile, required, run),
        issued=now(),
        profile=profile,
        run=run.description,
        digests={run.path.name: digest(run.path)},
        required=required,
    )
    page = render("certificate.html", certificate=certificate, kernels_of=kernels_of).encode()
    digests = {**certificate.digests, "certificate.html": hashlib.sha256(page).hexdigest()}
    content = msgspec.json.format(msgspec.json.encode(structs.replace(certificate, digests=digests)), indent=1)
    try:
        (folder / "certificate.html").write_bytes(page)
        (path := folder / "certificate.json").write_bytes(content + b"\n")
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
    print("", *lines(certificate), f"{path} lists every case, and certificate.html is for printing", sep="\n")
    if key:
        sign(path, key)
    return int(certificate.assessment.verdict == DENIED)
