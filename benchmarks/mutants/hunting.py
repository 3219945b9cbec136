"""Looking for a case that fails each mutant: in precommit, under AddressSanitizer, and by differential fuzzing."""

import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from time import monotonic

from benchmarks.guidance.drawing import drawn_cases
from kernelproof.datasets.cases import variation
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.datasets.data.fills import FILLS
from kernelproof.datasets.generation.plan import first_cases
from kernelproof.reference.operation import OPERATIONS
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

from .building import library
from .mutation import sources
from .tape import Recorder, suspects

BATCH = 600  # cases on tape at a time
TIMEOUT = 3  # seconds; a precommit call takes a tenth of that at most
MAX_WORK = 1 << 22  # of a nightly case, which every uncaught mutant has to run unoptimized
SANITIZED_CASES = 250  # for each mutant


@dataclass
class Finding:
    """What a list of cases showed of one mutant."""

    failure: object = None  # the first
    cases: int = 0  # that reach its function
    different: list = field(default_factory=list)  # the ids of those that it passes with other bits


class Bench:
    """One checker for many libraries, since its worker restarts far faster than a new checker starts."""

    def __init__(self, flags=(), **settings):
        self._folder = tempfile.TemporaryDirectory()
        self._path, self._loaded = Path(self._folder.name, "mutant.so"), library(sources(), flags)
        shutil.copy(self._loaded, self._path)
        self._checker = Checker(Settings(target=str(self._path), seed=0, **settings))

    def run(self, path, case):
        if path != self._loaded:
            self._checker.target.restart()
            self._path.unlink()
            shutil.copy(path, self._path)
            self._loaded = path
        return self._checker.run(case)

    def close(self):
        self._checker.close()
        self._folder.cleanup()


@cache
def precommit():
    return [case for case in first_cases([*OPERATIONS]) if not case.valid_twin]  # the checks are not mutated


def _tapes(cases):
    cases = iter(cases)
    with Recorder() as recorder:
        while tape := [recorder.record(case) for case in islice(cases, BATCH)]:
            for track in tape:
                if track.result.failed:
                    raise RuntimeError(f"the unchanged library fails:\n{track.result}")
            yield tape


def hunt(libraries, cases, timeout=TIMEOUT):
    """A finding for each mutant in `libraries`, and the number of cases run."""
    findings, done = {mutant: Finding() for mutant in libraries}, 0
    alive = dict(findings)
    with closing(Bench(timeout=timeout)) as bench, closing(_tapes(cases)) as tapes:
        while alive and (tape := next(tapes, None)):
            for mutant, finding in list(alive.items()):
                tracks = [track for track in tape if track.reaches(mutant)]
                finding.cases += len(tracks)
                for track in suspects(libraries[mutant], tracks):
                    if (result := bench.run(libraries[mutant], track.case)).failed:
                        alive.pop(mutant).failure = result
                        break
                    finding.different.append(result.id)
            done += len(tape)
            print(f"  {done} cases, {len(alive)} mutants left", file=sys.stderr)
    return findings, done


def sanitize(mutants, cases):
    """Each mutant's first failure under AddressSanitizer, in the first cases that reach its function."""
    flags, failures = ("-fsanitize=address",), {}
    tracks = [track._replace(calls=()) for tape in _tapes(cases) for track in tape]
    with closing(Bench(flags, sanitizer="address")) as bench:
        for mutant in mutants:
            path, reaching = library(mutant.sources(), flags), (each for each in tracks if each.reaches(mutant))
            results = (bench.run(path, track.case) for track in islice(reaching, SANITIZED_CASES))
            failures[mutant] = next((result for result in results if result.failed), None)
    return failures


def fuzzed(seconds, seed):
    """Drawn cases, each also with another fill, in turn with the deeper ones that precommit lacks."""
    known, fills = {case.id for case in precommit()}, cycle(FILLS)
    deeper = [case for case in Scope(Settings(depth=3)).cases() if not case.valid_twin]
    rest = [each for each in deeper if each.id not in known and variation.work(each) <= MAX_WORK]
    nightly = iter(sorted(rest, key=lambda case: stable_hash(f"{seed}/{case.id}")))
    for case in drawn_cases(precommit(), bool, seed, monotonic() + seconds):
        refilled = variation.case_of(case.op, {**case.row, "fill": next(fills)})
        valid = [refilled] if refilled and variation.is_valid(refilled) else []
        yield from (case, *valid, *islice(nightly, 2))
