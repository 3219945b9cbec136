"""Checking a certificate, as a third party would. Each check yields whether it held, and what it found."""

import os
import tempfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import msgspec
from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.core.declarations import flattened
from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.files import read_bytes
from kernelproof.core.provenance import digest, digest_of_ids, environment
from kernelproof.datasets import SUITE_VERSION
from kernelproof.datasets.profile import Profile, read_profile
from kernelproof.evidence.assessment import DENIED, assess
from kernelproof.evidence.certificate import FORMAT, PAGE, Certificate, lines, page
from kernelproof.evidence.rerun import Finding, rerun_on
from kernelproof.evidence.signing import fingerprints, signature_of, signer
from kernelproof.validation.run.identity import PROCESSOR
from kernelproof.validation.run.results import RESULTS, Results, read_results
from kernelproof.validation.run.settings import Settings

MAX_BYTES = 256 << 20
Findings = Iterator[Finding]


def _signature(path: Path, content: bytes, trusted: Path | None) -> Findings:
    keys = fingerprints(trusted) if trusted else None
    if not signature_of(path).exists():
        yield (False if keys else None), "it is unsigned, so anyone could have written it"
    elif not (key := signer(path, content)):
        yield False, "the signature does not fit: one of the two has been changed"
    elif keys:
        yield key in keys, f"it is signed by {key}, which is {'' if key in keys else 'not '}in {trusted}"
    else:
        yield None, f"it is signed by {key}; give --signer to check that this key is trusted"


def _read(path: Path, content: bytes) -> Certificate:
    try:
        found = msgspec.json.decode(content, type=dict).get("format")
        require(found == FORMAT, f"{path}: format {found} is not that of a certificate that this kernelproof reads")
        certificate = msgspec.json.decode(content, type=Certificate)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadInput(f"{path}: {error}") from None
    stated = certificate.assessment
    ids = chain(certificate.required, *stated.obstacles.values(), *stated.waived.values(), *stated.excused.values())
    require(all(id.count("/") > 1 for id in ids), f"{path}: a list of cases holds what is not an id")
    with located(f"{path}: kernel_declarations"):
        scoped = certificate.run.kernel_declarations
        require(flattened(scoped) == scoped, "they are not as a run writes them")
    return certificate


def _digests(certificate: Certificate, folder: Path) -> Findings:
    for name in (RESULTS, PAGE):
        same = (folder / name).is_file() and digest(folder / name) == certificate.digests.get(name)
        yield same, f"{name} {'has its digest' if same else 'is missing, or has been changed'}"


def _profile(profile: Profile, expected: str) -> Findings:
    if expected:
        same = read_profile(expected)[0] == profile
        yield same, f"its profile is {'' if same else 'not '}{expected}"
    elif profile.namesake:
        same = read_profile(profile.namesake)[0] == profile
        yield same, f"its profile is {'' if same else 'not '}the shipped {profile.namesake}"
    else:
        yield None, f"its profile, {profile.name!r}, is the issuer's own; read it in the certificate, or give --profile"


def _whole_profile(certificate: Certificate, expected: str, scratch: Path) -> tuple[Profile, Path]:
    """With the folder of its own datasets, and without any that cannot be had."""
    profile, known = certificate.profile, certificate.run.datasets.values()
    if expected:
        return read_profile(expected)
    at_hand = (os.path.isfile(each) and digest(Path(each)) in known for each in profile.datasets)
    if certificate.run.suite == 1 and all(at_hand):  # release 1 did not keep them
        return profile.checked(), Path()
    names = [f"{number}.yaml" for number in range(len(certificate.datasets))]
    for name, text in zip(names, certificate.datasets, strict=True):
        (scratch / name).write_text(text, "utf-8")
    return structs.replace(profile.checked(), datasets=names), scratch


def _requirements(certificate: Certificate, expected: str, scratch: Path) -> Generator[Finding, None, dict[str, Case]]:
    listed, suite = {*certificate.required}, certificate.run.suite
    limit = 2 * len(listed) + 1000  # or a short certificate could ask for hours of work
    try:
        profile, folder = _whole_profile(certificate, expected, scratch)
        plan = profile.plan(folder, suite=suite)
        required = chain.from_iterable(plan.deepen() for _ in range(profile.depth))
        cases = {case.id: case for case in islice(required, limit)}
    except BadInput as error:
        advice = "If it needs the issuer's data or operations, verify in a copy of that project, with --profile"
        yield False, f"its cases cannot be worked out: {str(error).replace(f'{scratch}/', 'dataset ')}. {advice}"
        return {}
    if missing := len(cases.keys() - listed):
        yield False, f"it leaves out {'at least ' * (len(cases) == limit)}{missing:,} required case(s)"
    elif len(profile.datasets) != len(certificate.profile.datasets):
        yield (None if suite == 1 else False), "the cases of its profile's own datasets are unchecked; give --profile"
    elif extra := len(certificate.required) - len(cases):
        yield False, f"it lists {extra:,} case(s) that the profile does not require"
    else:
        yield True, f"it lists every required case of suite {suite}"
    return cases


def _conclusion(certificate: Certificate, run: Results, cases: dict[str, Case]) -> Findings:
    described, required = run.description, certificate.required
    changed = described.differences(certificate.run, described.__struct_fields__)
    yield not changed, f"it differs from its results in {changed}" if changed else "it describes the run in its results"
    if changed:
        return
    whole = structs.replace(
        described, mode=f"profile {certificate.profile.name}", shard=(1, 1), selection=digest_of_ids(required)
    )
    if changed := described.differences(whole, ("mode", "shard", "selection")):
        yield False, f"its run differs from a whole one of its profile in {changed}"
    if run.results.keys() - {*required}:
        yield False, "its results have cases that it does not list"
    if not all(id.startswith(f"{each.op}/{each.dtype}/") for id, each in run.results.items()):
        yield False, "its results have cases whose kernel is not that of their id"
    if described.suite > 1 and PROCESSOR not in described.identity:
        yield False, "it does not say what was tested"
    profile = certificate.profile
    with suppress(BadInput):  # which has been reported
        profile = profile.checked()
        follows = certificate.assessment == assess(profile, {id: cases.get(id) for id in required}, run)
        yield (
            follows,
            f"its verdict {'follows' if follows else 'does not follow'} from the results of the required cases",
        )


def _page(certificate: Certificate, run: Results) -> Findings:
    issuer = certificate.run.suite, certificate.run.environment.get("kernelproof")
    if read_bytes(run.path.with_name(PAGE), MAX_BYTES) == page(certificate, run):
        yield True, f"{PAGE} says what the certificate does"
    elif issuer == (SUITE_VERSION, environment()["kernelproof"]):
        yield False, f"{PAGE} does not say what the certificate does"
    else:
        yield None, f"{PAGE} is from another release, so its words are unchecked; go by the lines above"


def _findings(
    path: Path, trusted: Path | None, rerun: Settings | None, sample: int, profile: str, scratch: Path
) -> Findings:
    content = read_bytes(path, MAX_BYTES)
    yield from _signature(path, content, trusted)
    certificate = _read(path, content)
    print("It states:", *lines(certificate), "", sep="\n")
    yield from _digests(certificate, path.parent)
    if certificate.assessment.verdict == DENIED:
        yield False, "it records a denial"
        return
    if not 1 <= (suite := certificate.run.suite) <= SUITE_VERSION:
        yield False, f"its cases are from suite {suite}, which this kernelproof does not know"
        return
    yield from _profile(certificate.profile, profile)
    cases = yield from _requirements(certificate, profile, scratch)
    if not cases and (rerun or suite > 1 or not certificate.profile.datasets):
        yield False, "no required case is known"
        return
    conclusion = [*_conclusion(certificate, run := read_results(path.parent), cases)]
    yield from conclusion
    if all(held for held, _ in conclusion):
        yield from _page(certificate, run)
    if certificate.run.coverage:
        yield None, "its coverage is the issuer's word: it is not measured again"
    if rerun:
        yield from rerun_on(rerun, certificate, run, [*cases.values()], sample)
    else:
        yield None, "no case was run again, so the results are the issuer's word; give --target"


def verify(path: Path, trusted: Path | None, rerun: Settings | None, sample: int, profile: str = "") -> int:
    """`profile` is the one that it must be for, if that is given."""
    findings = list[Finding]()
    path = path / "certificate.json" if path.is_dir() else path
    try:
        with tempfile.TemporaryDirectory() as scratch:
            findings.extend(_findings(path, trusted, rerun, sample, profile, Path(scratch)))
    except BadInput as error:
        if all(held is not False for held, _ in findings):
            raise
        findings.append((False, str(error)))  # what was changed may no longer be readable
    for held, text in findings:
        print(f"{'note' if held is None else 'ok' if held else 'FAILED':>6}: {text}".replace("\n", "\n        "))
    failed = any(held is False for held, _ in findings)
    print("\nnot verified" if failed else "\nverified")
    return int(failed)
