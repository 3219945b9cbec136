"""Putting the zoo's kernels before each judge."""

from contextlib import closing
from pathlib import Path

from kernelproof import BadInput
from kernelproof.validation.fuzzing.fuzzer import Fuzzer
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.scope import Scope
from kernelproof.validation.run.settings import Settings

from .baselines import BASELINES, failures, trials

TARGET = Path(__file__).with_name("target.py")
FUZZ_SECONDS = 5.5  # for each kernel: ten minutes for all the right ones
FALSE_ALARM = "(false alarm)"  # a fault fails, but only in cases that its right twin fails too


def settings_for(specimen, mode="precommit", seed=0, depth=None):
    selection = {"ops": [specimen.op], "dtypes": list(specimen.dtypes), "mode": mode, "depth": depth}
    return Settings(target=str(TARGET), options={"kernel": specimen.name}, seed=seed, **selection)


def failing_results(specimen, mode="precommit", seed=0, depth=None):
    """Kernelproof's failing results. Cases run only as far as these are asked for."""
    settings = settings_for(specimen, "precommit" if mode == "fuzz" else mode, seed, depth)
    checker, tested = Checker(settings), False
    try:
        scope = Scope(settings, checker.target)
        if mode == "fuzz":
            results = Fuzzer(scope.plan, checker.takes, checker.run, checker.watch, seed).results(FUZZ_SECONDS)
        else:
            results = checker.results(case for _ in range(scope.depth) for case in scope.plan.deepen())
        for _, result in results:
            tested |= result.failed or result.status == "pass"
            if result.failed:
                yield result
    finally:
        checker.close()
    if not tested:
        raise BadInput(f"no case tested {specimen.name}")


class Kernelproof:
    """Held to the baselines' rule: a fault is not caught by a case that fails its right twin too."""

    def __init__(self, zoo, mode, seed, depth):
        self.zoo, self.how, self.alarms = zoo, (mode, seed, depth), {}

    def verdict(self, specimen):
        """The check that fails the kernel, FALSE_ALARM or nothing."""
        if specimen.twin not in self.alarms:
            self.alarms[specimen.twin] = list(failing_results(self.zoo[specimen.twin], *self.how))
        alarms, verdict = self.alarms[specimen.twin], ""
        if not specimen.kind:
            return alarms[0].check or alarms[0].status if alarms else ""
        with closing(failing_results(specimen, *self.how)) as results:
            for result in results:
                if all(result.id != alarm.id for alarm in alarms):
                    return result.check or result.status
                verdict = FALSE_ALARM
        return verdict


def supported_cases(specimen, mode):
    """The cases that kernelproof gives the kernel at depth 1."""
    settings = settings_for(specimen, mode, depth=1)
    with closing(Checker(settings)) as checker:
        return [case for case in Scope(settings, checker.target).cases() if checker.takes(case)]


class Baselines:
    """Keeps the trials of one right kernel at a time."""

    def __init__(self, zoo, mode, seed):
        self.zoo, self.mode, self.seed, self._twin = zoo, mode, seed, None

    def verdicts(self, specimen):
        """For each baseline, "fails", FALSE_ALARM or nothing."""
        if self._twin != specimen.twin:
            self._twin, twin = specimen.twin, self.zoo[specimen.twin]
            cases = supported_cases(twin, self.mode)
            self._trials = {each.name: trials(each, cases, self.seed) for each in BASELINES}
            self._alarms = {name: failures(twin, each) for name, each in self._trials.items()}
        return {name: self._verdict(specimen, each, self._alarms[name]) for name, each in self._trials.items()}

    def _verdict(self, specimen, trials, alarms):
        if not specimen.kind:
            return "fails" if alarms else ""
        if failures(specimen, [trial for trial in trials if trial not in alarms], stop=True):
            return "fails"
        return FALSE_ALARM if alarms and failures(specimen, alarms, stop=True) else ""
