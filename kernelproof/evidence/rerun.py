"""Holding a certificate against a target that is at hand."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

from msgspec import structs

from kernelproof.core.case import Case
from kernelproof.datasets.cases.selection import taking_turns
from kernelproof.evidence.assessment import lacks_special_values
from kernelproof.evidence.certificate import Certificate
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.check.fixture import Fixture
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.identity import PROCESSOR, Identity, differences
from kernelproof.validation.run.results import Results
from kernelproof.validation.run.settings import Settings

SHOWN = 5  # failures
Finding = tuple[bool | None, str]  # None: it could not be checked
_CHANCE = random.SystemRandom()  # unseeded, so that a vendor cannot know what will be tried


def _sample(cases: Sequence[Case], size: int) -> list[Case]:
    """The kernels take turns, so that one with few cases is not missed."""
    kernels = defaultdict(list)
    for case in _CHANCE.sample(cases, len(cases)):
        kernels[case.op, case.dtype].append(case)
    return [*islice(taking_turns(kernels.values()), size)]


def _again(checker: Checker, certificate: Certificate, cases: Iterable[Case], seed: int, how: str) -> Iterator[Finding]:
    results = [checker.waivers.applied(case, Fixture(case, checker.target, seed).run()) for case in cases]
    passed = sum(each.status == "pass" for each in results)
    wrong = [
        each
        for each in results
        if each.status not in ("pass", "inconclusive")
        and not (each.status == "waived" and each.waiver in certificate.assessment.waived)
        and not lacks_special_values(certificate.profile, each)
    ]
    others = len(results) - passed - len(wrong)
    rest = f"; {others:,} showed nothing, or failed as its waivers say" if others else ""
    yield bool(passed) and not wrong, f"{passed:,} of {len(results):,} cases passed {how}{rest}"
    yield from ((False, str(each)) for each in wrong[:SHOWN])
    if wrong and certificate.assessment.waived:
        yield None, "on other data, a waived fault may reach other cases; give the issuer's --waivers"


def _identity(then: Identity, now: Identity, suite: int) -> Iterator[Finding]:
    if suite == 1:
        compared = {key for key in then | now if key.startswith(("files ", "options ")) or (key in then and key in now)}
        then, now = ({key: each[key] for key in each if key in compared} for each in (then, now))
        yield (
            None,
            "release 1 recorded no packages, flags or processor, and only some libraries, so those are not compared",
        )
    elif then.get(PROCESSOR) != now[PROCESSOR]:
        yield None, f"it is for the processor {then.get(PROCESSOR)!r}, and this is {now[PROCESSOR]!r}"
    changed, same = differences(then, now), "has the certified files" if suite == 1 else "is the certified build"
    yield not changed, f"this target differs in {changed}" if changed else f"this target {same}"


def rerun_on(
    settings: Settings, certificate: Certificate, run: Results, cases: Sequence[Case], size: int
) -> Iterator[Finding]:
    """`cases` are those that the profile requires."""
    stated = certificate.run
    declarations = structs.asdict(stated.declarations) | stated.kernel_declarations
    settings = structs.replace(settings, options=stated.options | settings.options, declarations=declarations)
    waived, loaders = {*chain(*certificate.assessment.waived.values())}, run.later_loads()
    claimed, own_seed = [case for case in cases if case.id not in waived], _CHANCE.randrange(1 << 31)
    with closing(Checker(settings)) as checker:
        checker.target.offers(OPERATIONS)  # as a run does, and which may load more
        for case in cases:
            if case.id in loaders:
                Fixture(case, checker.target, stated.seed).run()
        for seed, how in ((stated.seed, "again"), (own_seed, f"on new data, from --seed {own_seed}")):
            yield from _again(checker, certificate, _sample(claimed, size), seed, how)
        yield from _identity(run.record.identity, checker.observer.identity(), stated.suite)
