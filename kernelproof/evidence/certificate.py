"""A certificate: its file, its page and its lines. docs/certification.md describes it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from kernelproof.core.declarations import Declarations
from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import read_text, to_yaml
from kernelproof.core.provenance import digest, now
from kernelproof.core.text import one_line
from kernelproof.datasets.profile import Profile, read_profile
from kernelproof.evidence.assessment import DENIED, Assessment, assess, by_kernel
from kernelproof.evidence.causes import causes
from kernelproof.evidence.rendering import render
from kernelproof.evidence.signing import sign
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.run.results import Description, Results, read_results
from kernelproof.validation.run.settings import Settings
from kernelproof.validation.run.summary import Summary

FORMAT = 1
PAGE = "certificate.html"
SHOWN = 3  # cases for each reason


class Certificate(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    assessment: Assessment
    issued: str
    signed: bool = False  # when it was issued
    profile: Profile
    datasets: list[str] = []  # the text of the profile's own
    run: Description
    digests: dict[str, str]  # of the files beside it
    required: list[str]


def kernels_of(ids: Sequence[str]) -> str:
    dtypes = defaultdict(list)
    for op, dtype in sorted(by_kernel(ids)):
        dtypes[op].append(dtype)
    return ", ".join(f"{op} ({' '.join(own)})" for op, own in dtypes.items())


def lines(certificate: Certificate) -> Iterator[str]:
    found, profile, run = certificate.assessment, certificate.profile, certificate.run
    for title, reasons in (("in the way", found.obstacles), ("waived", found.waived), ("excused", found.excused)):
        for reason, ids in reasons.items():
            yield f"{title}: {reason}"
            if ids:
                yield f"  {len(ids):,} case(s) of {kernels_of(ids)}"
            yield from (f"  {id}" for id in ids[:SHOWN])
    passed = sum(sum(counts.values()) for counts in found.passed.values())
    tally = f"{passed:,} of {len(certificate.required):,} required cases passed, of suite {run.suite}"
    origin = "" if profile.namesake else " (not a shipped one)"
    yield one_line(f"{found.verdict}: {run.target}, profile {profile.name} version {profile.version}{origin}; {tally}")


def _limits(profile: Profile) -> Iterator[tuple[list[str], str]]:
    """For each attribute that it limits, the operations that have it, and the values that it requires."""
    for each in profile.requires:
        ops = [op for name in each.ops for op in (OPERATIONS if name == "all" else [name])]
        for name, values in sorted(each.attributes.items()):
            stated = to_yaml({name: values}, one_line=True).strip()[1:-1]
            yield [op for op in ops if name in OPERATIONS[op].spec.attributes], stated


def page(certificate: Certificate, run: Results) -> bytes:
    """A function of the evidence alone, unless it is a denial, so that `verify` can make it again."""

    def tally(ids: Sequence[str]) -> Counter[str]:
        results = map(run.results.get, ids)
        return Counter("not run" if not each else "fail" if each.failed else each.status for each in results)

    usual, declared = structs.asdict(Declarations()), structs.asdict(certificate.run.declarations)
    return render(
        PAGE,
        certificate=certificate,
        totals=tally(certificate.required),
        tallies={kernel: tally(ids) for kernel, ids in by_kernel(certificate.required).items()},
        causes=causes(run, run.results.values()),
        declared={key: value for key, value in declared.items() if value != usual[key]},
        later={key.partition(" ")[2]: value for each in run.later_loads().values() for key, value in each.items()},
        limits=_limits(certificate.profile.checked()),
        coverage=Summary(each for each in run.results.values() if each.coverage).coverage,
        kernels_of=kernels_of,
    ).encode()


def issue(settings: Settings, key: Path | None) -> int:
    """For the run that has just ended."""
    (profile, datasets), run = read_profile(settings.profile), read_results(folder := Path(settings.out))
    required = {case.id: case for case in profile.cases(datasets)}
    require(required, f"the profile {profile.name} requires no case")
    certificate = Certificate(
        assessment=assess(profile, required, run),
        issued=now(),
        signed=bool(key),
        profile=profile,
        datasets=[read_text(datasets / name) for name in profile.datasets],
        run=run.description,
        digests={run.path.name: digest(run.path)},
        required=sorted(required),
    )
    markup = page(certificate, run)
    digests = {**certificate.digests, PAGE: hashlib.sha256(markup).hexdigest()}
    content = msgspec.json.format(msgspec.json.encode(structs.replace(certificate, digests=digests)), indent=1)
    try:
        (folder / PAGE).write_bytes(markup)
        (path := folder / "certificate.json").write_bytes(content + b"\n")
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
    print("", *lines(certificate), f"{path} lists every case, and {PAGE} is for printing", sep="\n")
    if key:
        sign(path, key)
    return int(certificate.assessment.verdict == DENIED)
