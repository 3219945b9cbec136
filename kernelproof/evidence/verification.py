"""Checking a certificate, as a third party would. Each check yields whether it held, and what it found."""

import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import structs

from kernelproof.core.errors import BadInput, require
from kernelproof.core.files import read_bytes
from kernelproof.core.provenance import digest
from kernelproof.datasets import SUITE_VERSION
from kernelproof.datasets.cases.selection import cases_named
from kernelproof.datasets.profile import SHIPPED, read_profile
from kernelproof.evidence.certificate import DENIED, FORMAT, Certificate, assess, lines
from kernelproof.evidence.signing import fingerprints, signature_of, signer
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.results import RESULTS, Results, read_results
from kernelproof.validation.run.settings import Settings

MAX_BYTES = 256 << 20
Findings = Iterator[tuple[bool | None, str]]  # None: it could not be checked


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


def _evidence(certificate: Certificate, folder: Path) -> Findings:
    for name in (RESULTS, "certificate.html"):
        same = (folder / name).is_file() and digest(folder / name) == certificate.digests.get(name)
        yield same, f"{name} {'has its digest' if same else 'is missing, or has been changed'}"


def _conclusion(certificate: Certificate, run: Results) -> Findings:
    changed = run.description.differences(certificate.run, run.description.__struct_fields__)
    yield not changed, f"it differs from its results in {changed}" if changed else "it describes the run in its results"
    stated, found = certificate.assessment, assess(certificate.profile, certificate.required, run)
    follows = all(getattr(stated, key) == getattr(found, key) for key in ("verdict", "passed", "waived"))
    yield follows, f"its verdict {'follows' if follows else 'does not follow'} from the results of the required cases"
    if certificate.assessment.verdict == DENIED:
        yield False, "it records a denial"


def _requirements(certificate: Certificate) -> Findings:
    profile, suite = certificate.profile, certificate.run.suite
    shipped = read_profile(profile.name.lower())[0] if profile.name.lower() in SHIPPED else None
    if shipped and shipped.version == profile.version:
        yield shipped == profile, f"its profile is {'' if shipped == profile else 'not '}the shipped {profile.name}"
    else:
        yield (
            None,
            f"{profile.name} version {profile.version} is not a profile shipped here; read it in the certificate",
        )
    if not 1 <= suite <= SUITE_VERSION:
        yield False, f"its cases are from suite {suite}, which this kernelproof does not know"
        return
    if not {op for each in profile.requires for op in each.ops} <= {*OPERATIONS, "all"}:
        yield None, "its cases are of operations that are not known here, so its list of them is taken as it is"
        return
    missing = {case.id for case in structs.replace(profile, datasets=[]).cases(suite=suite)} - {*certificate.required}
    yield not missing, f"it leaves out {len(missing):,} required case(s)" if missing else "it lists every required case"


def _rerun(certificate: Certificate, run: Results, settings: Settings, sample: int) -> Findings:
    stated = certificate.run
    options = stated.options | settings.options
    declarations = structs.asdict(stated.declarations) | stated.kernel_declarations
    settings = structs.replace(settings, options=options, declarations=declarations, seed=stated.seed, tolerance=None)
    passed = {id for id in certificate.required if id in run.results and run.results[id].status == "pass"}
    ops = {id.partition("/")[0] for id in passed} & OPERATIONS.keys()
    cases = cases_named(id for id in sorted(passed) if id.partition("/")[0] in ops)
    with closing(Checker(structs.replace(settings, retries=0))) as checker:
        here = checker.describe()
        changed = stated.differences(here, ["files"])
        yield not changed, f"this target differs in {changed}" if changed else "this target has the certified files"
        if changed := stated.differences(here, ["libraries", "details"]):
            yield None, f"what it runs on differs in {changed}"
        # Unseeded, so that a vendor cannot know which cases will be tried.
        results = [checker.fixture(case).run() for case in random.SystemRandom().sample(cases, min(sample, len(cases)))]
    wrong = [each for each in results if each.status not in ("pass", "inconclusive")]
    yield bool(results) and not wrong, f"{len(results) - len(wrong):,} of {len(results):,} cases passed again"
    yield from ((False, str(each)) for each in wrong[:5])


def _findings(path: Path, trusted: Path | None, rerun: Settings | None, sample: int) -> Findings:
    content = read_bytes(path, MAX_BYTES)
    yield from _signature(path, content, trusted)
    try:
        found = msgspec.json.decode(content, type=dict).get("format")
        require(found == FORMAT, f"{path}: format {found} is not that of a certificate that this kernelproof reads")
        certificate = msgspec.json.decode(content, type=Certificate)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadInput(f"{path}: {error}") from None
    require(all(id.count("/") > 1 for id in certificate.required), f"{path}: `required` holds what is not an id")
    print(*lines(certificate), "", sep="\n")
    yield from _evidence(certificate, path.parent)
    yield from _conclusion(certificate, run := read_results(path.parent))
    yield from _requirements(certificate)
    if rerun:
        yield from _rerun(certificate, run, rerun, sample)


def verify(path: Path, trusted: Path | None, rerun: Settings | None, sample: int) -> int:
    findings = list[tuple[bool | None, str]]()
    try:
        findings.extend(_findings(path / "certificate.json" if path.is_dir() else path, trusted, rerun, sample))
    except BadInput as error:
        if all(held is not False for held, _ in findings):
            raise
        findings.append((False, str(error)))  # what was changed may no longer be readable
    for held, text in findings:
        print(f"{'note' if held is None else 'ok' if held else 'FAILED':>6}: {text}")
    failed = any(held is False for held, _ in findings)
    print("\nnot verified" if failed else "\nverified")
    return int(failed)
